"""Without a limit, a run goes on while it makes progress, and is stopped once it long has not."""

import numpy as np
import pytest
from ascemu.emu.checked import watchdog

import ascemu

HEAD = ".input x, u8, 32 * 4000\n.buffer xs, ub, 32\n"
COPY = "copy_gm_to_ubuf xs, x + {}, len_burst=1\npipe_barrier MTE2\n"


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE", 20_000)


def run(code, **options):
    return ascemu.run(ascemu.assemble(HEAD + code), {"x": np.zeros(32 * 4000, np.uint8)}, **options)


def loop(address, rounds=4000):
    return f"again: {COPY.format(address)}add x1, x1, 1\nblt x1, {rounds}, again"


@pytest.mark.parametrize("address", ["x1 * 32", "(3999 - x1) * 32", "(x1 % 40 * 100 + x1 / 40) * 32"])
def test_a_walk_through_a_tensor_finishes(address):
    assert run(loop(address)).diagnostics == []


def test_stores_between_earlier_ones_are_progress():
    store = "copy_ubuf_to_gm x + (x1 % 3999 * 4 + x1 / 3999) * 8, xs, len_burst=1\npipe_barrier MTE3"
    result = run(f"again: {store}\nadd x1, x1, 1\nblt x1, 11000, again")
    assert "instruction-limit" not in [found.code for found in result.diagnostics]


def test_blocks_that_end_are_progress():
    assert run(loop(0, rounds=20), blocks=1000, share_work=False).diagnostics == []


@pytest.mark.parametrize(
    "code",
    [loop(0, 1 << 60), loop("x1 % 4000 * 32", 1 << 60), loop("x1 * 32", 1 << 60), "again: add x1, x1, 1\njmp again"],
    ids=["in place", "round a tensor", "out of a tensor", "arithmetic"],
)
def test_an_endless_loop_is_stopped(code):
    (found,) = [found for found in run(code).diagnostics if found.code == "instruction-limit"]
    assert "without progress" in found.message and found.lines


def test_reading_on_beyond_a_tensor_is_no_progress():
    assert run(loop("x1 * 32", 1 << 60)).instructions < 5 * 10_000


def test_a_signal_is_an_effort_on_each_core():
    code = "again: ffts_cross_core_sync MTE3, cross_core_config(0, 1)\nwait_flag_dev 1\njmp again"
    assert run(code, blocks=8).instructions < 3 * 1000


def test_a_limit_takes_the_place_of_patience():
    assert [found.code for found in run(loop(0)).diagnostics] == ["instruction-limit"]
    assert run(loop(0), instruction_limit=16_000).diagnostics == []
    assert "more than 10,000 instructions" in run(loop("x1 * 32"), instruction_limit=10_000).diagnostics[0].message
