"""Writes to another core's on-chip memory, and copies with a cache of their own."""

from functools import partial

import numpy as np
import pytest
from ascemu.emu.data.stale import StaleBytes
from ascemu.emu.decode.binding import Renewal
from ascemu.emu.memory.gm import Origins

from ascemu.isa import Access, Space

from .a5_chip import codes, run

X = np.arange(3 * 4 * 128, dtype=np.float16).reshape(3, 4, 128)
TILES = """
.input x, f16, 3, 4, 128
.output y, f16, 3, 4, 128
.buffer tile, l1, 256
.buffer half, ub, 128
.blocks 3
.aic
        get_block_idx x1
again:  get_buf MTE2, 0
        copy_gm_to_cbuf tile, x + (x1 * 4 + x2) * 256, 0, 1, {loaded}, 0, 0
        rls_buf MTE2, 0
        get_buf MTE1, 0
        wait_intra_block {free_on}, 1
        wait_intra_block {free_on}, 17
        push_mte1 half, tile, 256, 2
        rls_buf MTE1, 0
        set_intra_block MTE1, 0
        set_intra_block MTE1, 16
        add x2, x2, 1
        blt x2, 4, again
        wait_intra_block MTE1, 1
        wait_intra_block MTE1, 17
.aiv
        get_block_idx x1
        get_subblockid x3
        set_intra_block MTE3, 1
again:  wait_intra_block {full_on}, 0
        copy_ubuf_to_gm y + (x1 * 4 + x2) * 256 + x3 * 128, half, len_burst=4
        set_intra_block MTE3, 1
        add x2, x2, 1
        blt x2, 4, again
"""


def tiles(loaded=8, free_on="MTE1", full_on="MTE3", **options):
    return run(TILES.format(loaded=loaded, free_on=free_on, full_on=full_on), {"x": X}, **options)


@pytest.mark.parametrize("options", [{}, {"share_work": False}, {"batch_data": False}, {"replay": 0}, {"replay": 5}])
def test_each_vector_core_gets_its_half(options):
    result = tiles(**options)
    assert codes(result) == []
    np.testing.assert_array_equal(result.outputs["y"], X)


def test_undefined_bytes_stay_undefined_on_the_way():
    (found,) = tiles(loaded=7).diagnostics
    assert (found.code, found.lines, found.count) == ("uninitialized-read", [15, 28], 12)


@pytest.mark.parametrize("wrong", [{"free_on": "FIX"}, {"full_on": "V"}])
def test_a_wait_on_the_wrong_pipe_leaves_a_race(wrong):
    (race,) = (found for found in tiles(**wrong).diagnostics if found.code == "cross-core-race")
    assert race.message == "block0.aiv0 reads its half while block0.aic may be writing it"
    assert (race.lines, race.blocks) == ([15, 28], [0, 1, 2])
    assert "set_intra_block on PIPE_MTE1 after (1) and wait_intra_block on PIPE_MTE3 before (2)" in race.help


FILLED = ".aic\n{}\n.aiv\nget_subblockid x1\nvector_dup.f16 0, 1.0\nset_flag V, MTE3, 0\nwait_flag V, MTE3, 0\n"


def test_both_vector_cores_write_the_same_bytes_of_l1():
    (race,) = run(FILLED.format("halt") + "push_mte3 x1 * 16, 0, 32").diagnostics
    assert race.message == "block0.aiv1 writes block0.aic's L1 while block0.aiv0 may be writing it"
    assert "bytes 16 to 31 of L1" in race.notes[0]


def test_a_write_reaches_a_core_that_has_ended():
    result = run(FILLED.format("halt") + "push_mte3 x1 * 32, 0, 32", keep_state=True)
    assert codes(result) == []
    assert result.cores[0].state.memory[Space.L1][:66].view(np.float16).tolist() == [1] * 32 + [0]


def test_two_writes_of_one_core_race_as_its_own_would():
    source = ".aic\npush_mte1 0, 0, 32, 0\npush_fix 0, 0, 32, {}\n.aiv\nhalt"
    assert codes(run(source.format(1))) == []
    (race,) = run(source.format(0)).diagnostics
    assert race.code == "race" and race.fix


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [
        (".mix 1\n.aic\npush_fix 0, 0, 32, 1\n.aiv\nhalt", "operand-range", "a block of this kernel has only 1"),
        (".aic\npush_fix 0, 0, 32, 0", "operand-range", "UB of vector core 0, but a block of this kernel has none"),
        (".aiv\npush_mte3 0, 0, 32", "operand-range", "L1 of the cube core"),
        (".buffer b, ub, 32\n.aic\npush_fix b, 0, 64, 0\n.aiv\nhalt", "out-of-bounds", "of b, which has 32 bytes"),
    ],
)
def test_a_write_to_nowhere(source, code, message):
    (found,) = run(source).diagnostics
    assert found.code == code and message in found.message


@pytest.mark.parametrize(
    ("written", "between", "expected"), [(0, "", ["stale-cache"]), (0, "drop_cache", []), (32, "", [])]
)
def test_a_copy_engine_keeps_what_it_has_read(written, between, expected):
    source = f"""
        .inout x, f16, 128
        cached_load 0, x
        pipe_barrier ALL
        copy_ubuf_to_gm x + {written}, 0, len_burst=1
        pipe_barrier ALL
        {between}
        cached_load 32, x
    """
    assert codes(run(source, {"x": X[0, 0]})) == expected


@pytest.mark.parametrize("is_renewed_first", [True, False])
def test_what_another_core_has_written_is_not_left_from_an_earlier_tile(is_renewed_first):
    stale = StaleBytes(Origins())
    renew = partial(stale.renew, [Renewal(Space.UB, 64, 72)], 1, False)
    write = partial(stale.spare, Access(Space.UB, "dst", 60, np.uint8, (8,)).on_peer(0))
    for step in (renew, write) if is_renewed_first else (write, renew):
        step()
    assert [lease.stale for lease in stale.leases] == [0b11110000]


@pytest.mark.parametrize(
    ("sends", "waits", "wanted"),
    [
        ("FIX | FIX", "V | V", []),
        ("FIX | MTE1", "V | V", ["suspicious-operand"]),
        ("FIX | FIX", "V | MTE3", ["suspicious-operand"]),
        ("S | FIX", "S | V", []),
        ("FIX | pipe_barrier ALL | MTE1", "V | set_flag V, MTE3, 0 | wait_flag V, MTE3, 0 | MTE3", []),
    ],
)
def test_an_intra_block_flag_belongs_to_one_pipe_at_a_time(sends, waits, wanted):
    def lines(steps, mnemonic):
        return "\n".join(step if " " in step else f"{mnemonic} {step}, 1" for step in steps.split(" | "))

    first_only = "get_subblockid x1\nbne x1, 0, end"
    source = f".aic\n{lines(sends, 'set_intra_block')}\n.aiv\n{first_only}\n{lines(waits, 'wait_intra_block')}\nend:"
    assert list(codes(run(source))) == wanted
