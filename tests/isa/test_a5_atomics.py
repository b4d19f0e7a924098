"""The 950's scalar atomics."""

import numpy as np
import pytest
from ascemu.tools.bench import Bench, place

import ascemu


@pytest.mark.parametrize(
    ("line", "dtype", "old", "new"),
    [
        ("fetch_add.s32 x1, word, -9", np.int32, -2, -11),
        ("fetch_add.u32 x1, word, 3", np.uint32, 0xFFFF_FFFF, 2),
        ("fetch_max.s64 x1, word, -3", np.int64, 5, 5),
        ("fetch_max.u32 x1, word, 0x80000000", np.uint32, 5, 0x8000_0000),
        ("fetch_min.s32 x1, word, -3", np.int32, 5, -3),
        ("fetch_exch.u64 x1, word, 7", np.uint64, 1 << 40, 7),
        ("fetch_cas.u32 x1, word, 4, 9", np.uint32, 4, 9),
        ("fetch_cas.u32 x1, word, 5, 9", np.uint32, 4, 4),
    ],
)
def test_an_atomic_gives_what_it_found(line, dtype, old, new):
    after = Bench("950pr").run(line, word=place("gm", np.array([old], dtype)))
    assert (after.registers[1], after["word"].tolist()) == (old, [new])


def launch(lines, **options):
    source = f".chip 950pr\n.inout g, u32, 64\n.blocks 4\n{lines}"
    result = ascemu.run(ascemu.assemble(source), {"g": np.zeros(64, np.uint32)}, **options)
    return [it.code for it in result.diagnostics], result.outputs["g"]


@pytest.mark.parametrize("options", [{}, {"replay": 1}])
def test_each_block_draws_its_own_ticket(options):
    codes, g = launch("fetch_add.u32 x1, g, 1\nst_dev.u32 x1, g + 4 + x1 * 4\nfetch_add.f32 x2, g + 32, 0.5", **options)
    assert codes == [] and g[:5].tolist() == [4, 0, 1, 2, 3] and g.view(np.float32)[8] == 2


COUNT = "ld_dev.u32 x2, g + 128\nst_dev.u32 x2 + 1, g + 128"


def test_a_spin_lock_orders_what_it_guards():
    codes, g = launch(f"spin: fetch_cas.u32 x1, g, 0, 1\nbne x1, 0, spin\n{COUNT}\nfetch_exch.u32 x1, g, 0")
    assert codes == [] and g[32] == 4


@pytest.mark.parametrize(
    "lines",
    [
        f"fetch_cas.u32 x1, g, 0, 1\n{COUNT}\nfetch_exch.u32 x1, g, 0",
        f"spin: fetch_cas.u32 x1, g, 0, 1\nbne x1, 0, spin\nfetch_exch.u32 x1, g, 0\n{COUNT}",
        "fetch_add.u32 x1, g, 1\nld_dev.u32 x2, g",
    ],
)
def test_an_atomic_by_itself_orders_nothing(lines):
    assert set(launch(lines)[0]) == {"cross-core-race"}


def test_a_lock_that_is_never_released_is_a_deadlock():
    assert launch("spin: fetch_cas.u32 x1, g, 0, 1\nbne x1, 0, spin")[0] == ["deadlock"]
