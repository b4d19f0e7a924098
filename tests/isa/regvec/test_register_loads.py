import numpy as np
import pytest
from ascemu.tools.bench import empty, place

from ascemu.isa import AssemblyError
from tests.isa.regvec.moving import drawn, drawn_bits, packed, run, spare

KEEP = "vsts.u8 v0, z, 0, NORM_B8, p0"
DISTRIBUTIONS = [
    ("NORM", 1, 32, lambda x: x[:256]),
    *((f"BRC_B{8 * n}", n, n, lambda x: np.full(256 // x.itemsize, x[0])) for n in (1, 2, 4)),
    *((f"US_B{8 * n}", n, 32, lambda x: x[: 128 // x.itemsize].repeat(2)) for n in (1, 2)),
    *((f"DS_B{8 * n}", n, 32, lambda x: x[: 512 // x.itemsize : 2].copy()) for n in (1, 2)),
    *((f"UNPK_B{8 * n}", n, 32, lambda x: x[: 128 // x.itemsize].astype(f"<u{2 * x.itemsize}")) for n in (1, 2, 4)),
    ("UNPK4_B8", 1, 32, lambda x: x[:64].astype("<u4")),
    ("BLK", 1, 32, lambda x: np.tile(x[:32], 8)),
    ("E2B_B16", 2, 16, lambda x: x[:8].repeat(16)),
    ("E2B_B32", 4, 32, lambda x: x[:8].repeat(8)),
]


@pytest.mark.parametrize(("dist", "width", "align", "wanted"), DISTRIBUTIONS, ids=[row[0] for row in DISTRIBUTIONS])
def test_each_distribution_at_its_least_alignment(dist, width, align, wanted):
    x = drawn(1024, width)
    after = run(f"vlds.u{8 * width} v0, x, {align // width}, {dist}\n{KEEP}", x=x, z=spare(256))
    after.expect("z", wanted(x[align // width :]).view(np.uint8))
    if align > 1:
        run(f"vlds.u8 v0, x, {align // 2}, {dist}\n{KEEP}", x=x, z=spare(256), expect="misaligned")


@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("load", ["vlds.u8 v0, v1, x, 0", "vag_b8 a0, 1\nvld.u8 v0, v1, x, a0"])
def test_two_registers_take_elements_in_turn(width, load):
    x = drawn(512, width)
    lines = f"{load}, DINTLV_B{8 * width}\n{KEEP}\nvsts.u8 v1, z, 256, NORM_B8, p0"
    run(lines, x=x, z=spare(512, width)).expect("z", np.concatenate([x[0::2], x[1::2]]))


@pytest.mark.parametrize(("suffix", "step"), [("e2m1", 64), ("e4m3", 64), ("bf16", 32), ("f32", 16), ("s64", 8)])
def test_post_update_loads_first_and_counts_elements(suffix, step):
    x = drawn(512)
    lines = f"""
        mov x2, x + 128
        vloop x1, 3
        vlds.{suffix} v0, x2, -{step}, NORM, POST_UPDATE
        vsts.u8 v0, z, x1 * 256, NORM_B8, p0
        endloop
    """
    run(lines, x=x, z=spare(768)).expect("z", np.concatenate([x[128:384], x[64:320], x[:256]]))


@pytest.mark.parametrize("width", [1, 2, 4])
def test_an_address_register_follows_the_loops_outermost_first(width):
    x, unit = drawn(2048), 32 // width
    lines = f"""
        vloop x1, 2
        vloop x2, 2
        vloop x3, 2
        vloop x4, 3
        vag_b{8 * width} a0, {unit}, {17 * unit}, {7 * unit}, {2 * unit}
        vag_b{8 * width} a1, {96 * unit}, {48 * unit}, {24 * unit}, {8 * unit}
        vld.u8 v0, x, a0, NORM
        vst.u8 v0, z, a1, NORM_B8, p0
        endloop
        endloop
        endloop
        endloop
    """
    starts = [32 * (a + 17 * b + 7 * c + 2 * d) for a, b, c, d in np.ndindex(2, 2, 2, 3)]
    run(lines, x=x, z=spare(24 * 256)).expect("z", np.concatenate([x[start : start + 256] for start in starts]))


def test_one_stride_belongs_to_the_innermost_loop():
    x = drawn(512)
    lines = """
        vloop x1, 2
        vloop x2, 2
        vag_b8 a0, 256
        vld.u8 v0, x, a0, NORM
        vsts.u8 v0, z, x1 * 512 + x2 * 256, NORM_B8, p0
        endloop
        endloop
    """
    run(lines, x=x, z=spare(1024)).expect("z", np.tile(x, 2))


def test_strided_blocks_move_whole_or_become_zero():
    x, bits = drawn(1024), np.isin(np.arange(256), [0, 63, 100, 255])
    lines = f"plds p1, m, 0, NORM\nvsldb.u8 v0, x, 3 << 16 | 2, p1\n{KEEP}"
    wanted = x.reshape(-1, 32)[2:26:3] * np.array([1, 1, 0, 1, 0, 0, 0, 1], np.uint8)[:, None]
    run(lines, x=x, m=packed(bits), z=spare(256)).expect("z", wanted)


def test_strided_blocks_advance_by_the_repeat_stride():
    x = drawn(256)
    lines = f"mov x1, x\nvsldb.f32 v1, x1, 5, p0, POST_UPDATE\nvsldb.f32 v0, x1, 5, p0, POST_UPDATE\n{KEEP}"
    run(lines, x=x, z=spare(256)).expect("z", np.tile(x[160:192], 8))


def test_a_block_that_is_off_may_lie_past_the_end_of_ub():
    x = drawn(32)
    lines = f"pset_b8 p1, PAT_VL32\nvsldb.u8 v0, x, 0xffff << 16, p1\n{KEEP}"
    run(lines, x=x, z=spare(256)).expect("z", np.pad(x, (0, 224)))
    run(lines.replace("VL32", "VL64"), x=x, z=spare(256), expect="out-of-bounds")


@pytest.mark.parametrize(
    ("gather", "size", "width"),
    [("vgather2.s8", 1, 2), ("vgather2.f16", 2, 2), ("vgather2.f32", 4, 4), ("vgather2_bc.s16", 2, 4)],
)
def test_a_gather_widens_with_zeros_and_skips_wild_indices_that_are_off(gather, size, width):
    x, bits = drawn(1024, size), drawn_bits()
    is_on, index = bits[::width], drawn(256, width, seed=1) % len(x)
    lines = f"plds p1, m, 0, NORM\nvlds.u8 v1, i, 0, NORM\n{gather} v0, x, v1, p1\n{KEEP}"
    wild = np.where(is_on, index, np.iinfo(index.dtype).max)
    after = run(lines, x=x, i=wild, m=packed(bits), z=spare(256, width))
    after.expect("z", (x[index] * is_on).astype(index.dtype))


def test_a_gather_past_the_end_of_ub_is_reported():
    run(f"vbr.s32 v1, 65536\nvgather2.f32 v0, 0, v1, p0\n{KEEP}", z=spare(256), expect="out-of-bounds")


@pytest.mark.parametrize(("mask", "blocks"), [("", 8), (", p1", 3)])
def test_blocks_are_gathered_by_their_bytes(mask, blocks):
    x, index = drawn(1024), np.array([3, 0, 31, 3, 9, 8, 7, 20], np.uint32)
    lines = f"pset_b32 p1, PAT_VL3\nvlds.u32 v1, i, 0, NORM\nvgatherb.f16 v0, x, v1{mask}\n{KEEP}"
    wanted = np.pad(x.reshape(-1, 32)[index[:blocks]].ravel(), (0, 256 - 32 * blocks))
    run(lines, x=x, i=place("ub", index * 32), z=spare(256)).expect("z", wanted)
    run(lines, x=x, i=index * 16, z=spare(256), expect="misaligned")


@pytest.mark.parametrize(("dist", "size"), [("NORM", 40), ("UNPK_B16", 20), ("US_B16", 20), ("DS_B16", 78)])
def test_a_tail_needs_only_the_bytes_of_its_live_lanes(dist, size):
    def tail(lanes, **named):
        lines = (
            f"mov x1, {lanes}\nplt_b32 p1, x1, POST_UPDATE\nvlds.u8 v0, x, 0, {dist}\nvsts.u8 v0, z, 0, NORM_B32, p1"
        )
        return run(lines, x=place("ub", drawn(size)), z=empty("ub", "u32", 64), **named)

    after = tail(10)
    assert after.codes == [] and not after.unwritten("z")[:10].any()
    assert tail(64, expect="out-of-bounds").unwritten("z")[10]


def test_a_load_past_the_end_of_ub_is_reported_although_it_is_not_used():
    run("vlds.u8 v0, 262144 - 256, 0, DS_B8", expect="out-of-bounds")


@pytest.mark.parametrize(
    "line",
    [
        "vlds.u8 v0, 0, 0, DINTLV_B8",
        "vlds.u8 v0, v1, 0, 0, NORM",
        "vlds.u8 v0, 0, 0, SPLT4CHN_B8",
        "vsts.u8 v0, 0, 0, INTLV_B8, p0",
        "vsts.u8 v0, 0, 0, MRG2CHN_B8, p0",
    ],
)
def test_a_distribution_that_does_not_fit_is_refused(line):
    with pytest.raises(AssemblyError, match="cannot have the distribution"):
        run(line)
