"""A loop's scalar accesses to one line are kept as one record. That must hide no finding, and make none."""

import numpy as np
import pytest

import ascemu

STORES = """
.blocks 4
.inout z, u32, 128
        get_block_idx x1
next:   st.gm.u32 z + x1 * {pitch} + x2 * 4, x1 * 100 + x2
        add x2, x2, 1
        blt x2, 16, next
"""

# The loop reads the 16 words of one line, and a copy overwrites 8 of them behind a flag that is set in one round.
LOADS = """
.inout z, u32, 16
.buffer us, ub, 32
        copy_gm_to_ubuf us, z, len_burst=1
        pipe_barrier ALL
next:   ld.gm.u32 x1, z + x2 * 4
        bne x2, {after}, on
        set_flag S, MTE3, 0
on:     add x2, x2, 1
        blt x2, 16, next
        wait_flag S, MTE3, 0
        copy_ubuf_to_gm z, us, len_burst=1
"""

# The loop writes bytes 64 to 127, while a copy reads 32 bytes.
BESIDE_A_COPY = """
.inout z, u32, 64
        copy_gm_to_ubuf 0, z + {start}, len_burst=1
next:   st.gm.u32 z + 64 + x2 * 4, x2
        add x2, x2, 1
        blt x2, 16, next
"""


def run(source, size):
    return ascemu.run(ascemu.assemble(source), {"z": np.zeros(size, np.uint32)})


def test_cores_that_store_into_lines_of_their_own_are_clean():
    result = run(STORES.format(pitch=128), 128)
    assert not result.diagnostics
    assert result.outputs["z"].reshape(4, 32)[:, :16].tolist() == [[100 * b + i for i in range(16)] for b in range(4)]


def test_cores_whose_runs_of_stores_meet_in_one_line_race():
    assert {error.code for error in run(STORES.format(pitch=68), 128).errors} == {"cross-core-race"}


@pytest.mark.parametrize(("start", "codes"), [(32, []), (33, ["race"]), (127, ["race"]), (128, [])])
def test_a_copy_meets_only_the_lines_that_it_reaches(start, codes):
    result = run(BESIDE_A_COPY.format(start=start), 64)
    assert [error.code for error in result.errors] == codes


@pytest.mark.parametrize(("after", "codes"), [(6, ["race"]), (7, []), (15, [])])
def test_a_flag_in_the_middle_of_a_line_orders_only_the_loads_before_it(after, codes):
    assert [error.code for error in run(LOADS.format(after=after), 16).errors] == codes
