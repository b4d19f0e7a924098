import numpy as np
import pytest
from ascemu.tools.bench import empty

from tests.isa.regvec.moving import drawn, drawn_bits, packed, run, spare

LOAD = "vlds.u8 v0, x, 0, NORM\nplds p1, m, 0, NORM"


@pytest.mark.parametrize(
    ("dist", "width", "kept"),
    [("NORM_B8", 1, 1), ("NORM_B16", 2, 2), ("NORM_B32", 4, 4), ("PK_B16", 2, 1), ("PK_B32", 4, 2), ("PK_B64", 8, 4),
     ("PK4_B32", 4, 1)],
)  # fmt: skip
def test_live_lanes_are_stored_in_their_places(dist, width, kept):
    x, bits, wanted = drawn(256, width), drawn_bits(), spare(512, kept)
    np.copyto(wanted[32 // kept :][: len(x)], x.astype(wanted.dtype), where=bits[::width])
    named = {"x": x, "m": packed(bits), "z": spare(512, kept)}
    run(f"{LOAD}\nvsts.u16 v0, z, 16, {dist}, p1", **named).expect("z", wanted)
    run(f"{LOAD}\nvsts.u16 v0, z, 8, {dist}, p1", **named, expect="misaligned")


@pytest.mark.parametrize("width", [1, 2, 4])
def test_the_first_lane_is_stored_whatever_the_mask(width):
    x, wanted = drawn(256, width), spare(256, width)
    wanted[[3, 6]] = x[0]
    store = f"vsts.u{8 * width} v0, x1, 3, ONEPT_B{8 * width}, p1, POST_UPDATE"
    lines = f"{LOAD}\nmov x1, z + {3 * width}\n{store}\n{store}"
    run(lines, x=x, m=np.zeros(32, np.uint8), z=spare(256, width)).expect("z", wanted)


@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("store", ["vsts.u8 v0, v1, z, 0", "vag_b8 a0, 1\nvst.u8 v0, v1, z, a0"])
def test_two_registers_are_interleaved_whatever_the_mask(width, store):
    x = drawn(512, width)
    lines = f"{LOAD}\nvlds.u8 v1, x, 256, NORM\n{store}, INTLV_B{8 * width}, p1"
    run(lines, x=x, m=np.zeros(32, np.uint8), z=spare(512, width)).expect("z", x.reshape(2, -1).T.ravel())


@pytest.mark.parametrize(("post", "firsts"), [("", [1]), (", POST_UPDATE", [0, 1])])
def test_strided_blocks_are_stored_whole_or_not_at_all(post, firsts):
    x, wanted = drawn(256), spare(1024).reshape(-1, 32)
    for first in firsts:
        wanted[[first, first + 6, first + 21]] = x.reshape(8, 32)[[0, 2, 7]]
    store = f"vsstb.f16 v0, x1, 3 << 16 | 1, p1{post}"
    bits = np.isin(np.arange(256), [0, 70, 254])
    run(f"{LOAD}\nmov x1, z\n{store}\n{store}", x=x, m=packed(bits), z=spare(1024)).expect("z", wanted)


@pytest.mark.parametrize(("size", "width"), [(1, 2), (2, 2), (4, 4)])
def test_a_scatter_stores_the_low_bytes_of_live_lanes(size, width):
    x, bits, wanted = drawn(256, width), drawn_bits(), spare(1024, size)
    index = np.random.default_rng(2).permutation(len(wanted))[: len(x)].astype(x.dtype)
    wanted[index[bits[::width]]] = x[bits[::width]].astype(wanted.dtype)
    lines = f"{LOAD}\nvlds.u8 v1, i, 0, NORM\nvscatter.u{8 * size} v0, z, v1, p1"
    run(lines, x=x, i=index, m=packed(bits), z=spare(1024, size)).expect("z", wanted)


def test_a_store_may_end_at_the_end_of_ub_only_with_its_live_lanes():
    lines = "vbr.s32 v0, 1\npset_b32 p1, PAT_VL8\nvsts.s32 v0, 262144 - 32, 0, NORM_B32, p1"
    assert run(lines).codes == []
    run(lines.replace("VL8", "VL16"), expect="out-of-bounds")


def test_a_stored_lane_that_is_undefined_is_reported_when_it_leaves_the_core():
    lines = "vlds.u32 v0, x, 0, NORM\nvsts.u16 v0, z, 0, PK_B32, p0"
    out = "set_flag V, MTE3, 0\nwait_flag V, MTE3, 0\ncopy_ubuf_to_gm_align_v2 y, z, len_burst=128"
    named = {"x": empty("ub", "u32", 64), "z": spare(128), "y": empty("gm", "u8", 128)}
    run(lines, out, **named, expect="uninitialized-read")
