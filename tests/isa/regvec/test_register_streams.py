"""Unaligned loads and stores, and the squeezes that feed them."""

import numpy as np
import pytest
from ascemu.tools.bench import empty, place

from ascemu.isa import AssemblyError
from tests.isa.regvec.moving import drawn, drawn_bits, packed, run, spare


@pytest.mark.parametrize("width", [1, 2, 4, 8])
@pytest.mark.parametrize("count", [5, 32])
def test_streams_copy_between_any_two_elements(width, count):
    x, wanted, t = drawn(2048, width), spare(1024, width), f"u{8 * width}"
    wanted[3:][: 3 * count] = x[7:][: 3 * count]
    lines = f"""
        mov x1, x + {7 * width}
        mov x2, z + {3 * width}
        vldas.{t} ul0, x1
        vloop x3, 3
        vldus.{t} v0, ul0, x1, {count}, POST_UPDATE
        vstus.{t} us0, {count}, v0, x2, POST_UPDATE
        endloop
        vstas.{t} us0, x2, 0, POST_UPDATE
    """
    run(lines, x=x, z=spare(1024, width)).expect("z", wanted)


def test_streams_follow_an_address_register():
    x, wanted = drawn(1024, 4), spare(1024, 4)
    wanted[3:131] = x[5:133]
    lines = """
        vloop x1, 2
        vag_b32 a0, 64
        vlda.f32 ul0, x + 20, a0
        vldu.f32 v0, ul0, a0, x + 20, 0
        vstu.f32 us0, a0, v0, z + 12, POST_UPDATE
        endloop
        vsta.f32 us0, z + 12, a0
    """
    run(lines, x=x, z=spare(1024, 4)).expect("z", wanted)


def test_streams_may_be_steered_by_hand():
    x, wanted = drawn(1024), spare(512)
    wanted[1:266] = x[9:274]
    lines = """
        vldas.u8 ul0, x + 9
        vldus.u8 v0, ul0, x + 9
        vldus.u8 v1, ul0, x + 265
        vstus.u8 us0, 256, v0, z + 1
        vstus.u8 us0, 0, v0, z + 64
        vstus.u8 us0, 9, v1, z + 257
        vstas.u8 us0, z, 266
    """
    run(lines, x=x, z=spare(512)).expect("z", wanted)


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ("vldus.f32 v1, ul0, 4", "uninitialized-read"),
        ("vldas.f32 ul1, 4\nvldus.f32 v1, ul0, 4", "uninitialized-read"),
        ("vldas.f32 ul0, 4\nvldus.f32 v1, ul0, 36", "uninitialized-read"),
        ("vldas.f32 ul0, 4\nvldus.f32 v1, ul0, 4\nvldus.f32 v1, ul0, 132", "uninitialized-read"),
        ("vldas.f32 ul0, 2\nvldus.f32 v1, ul0, 2", "misaligned"),
        ("vstus.f32 us0, 3, v0, 2", "misaligned"),
        ("vstus.f32 us0, 3, v0, 262140", "out-of-bounds"),
        ("vstus.f32 us0, 3, v0, 0", "unflushed-store"),
        ("vstus.f32 us0, 3, v0, 0\nvstas.f32 us1, 12, 0", "unflushed-store"),
        ("vstus.f32 us0, 3, v0, 0\nvstas.f32 us0, 0, 0", "unflushed-store"),
        ("vstus.f32 us0, 3, v0, 0\nvstus.f32 us0, 8, v0, 64", "unflushed-store"),
        ("vstus.f32 us0, 3, v0, 0\nvstus.f32 us0, 0, v0, 12", "unflushed-store"),
        ("mov x1, 0\npstu.u32 us0, p0, x1", "unflushed-store"),
        ("vstus.f32 us0, 3, v0, 0\nvstus.f32 us0, 5, v0, 12", None),
    ],
)
def test_misuse_of_a_stream(lines, code):
    codes = [code] if code else []
    assert run(f"vbr.f32 v0, 1\n{lines}", expect=codes).codes == codes


def test_a_store_of_more_than_a_register_is_refused():
    with pytest.raises(AssemblyError, match="a register holds 64"):
        run("vstus.f32 us0, 65, v0, 0")


@pytest.mark.parametrize("width", [1, 2, 4])
def test_a_squeeze_closes_up_and_its_inverse_counts(width):
    x, bits, t = drawn(256, width), drawn_bits(), f"u{8 * width}"
    lines = f"""
        vlds.u8 v0, x, 0, NORM
        plds p1, m, 0, NORM
        vsqz.{t} v1, v0, p1, MODE_NO_STORED
        vusqz.{t} v2, p1
        vsts.u8 v1, y, 0, NORM_B8, p0
        vsts.u8 v2, z, 0, NORM_B8, p0
    """
    after, is_on = run(lines, x=x, m=packed(bits), y=spare(256, width), z=spare(256, width)), bits[::width]
    after.expect("y", np.pad(x[is_on], (0, (~is_on).sum())))
    after.expect("z", [int(is_on[:lane].sum()) for lane in range(len(x))])


@pytest.mark.parametrize("width", [1, 2, 4])
def test_ar_counts_the_bytes_of_a_compaction(width):
    x, t = drawn(768, width), f"u{8 * width}"
    bits = np.concatenate([drawn_bits(1), np.zeros(256, bool), drawn_bits(2)])
    lines = f"""
        sprclr SPR_AR
        vloop x1, 3
        vlds.u8 v0, x, x1 * 256, NORM
        plds p1, m, x1 * 32, NORM
        vsqz.{t} v1, v0, p1, MODE_STORED
        vstur.{t} us0, v1, z, POST_UPDATE
        endloop
        vstar.{t} us0, z
        sprsts SPR_AR, n, 4
    """
    after = run(lines, "get_ar x5", x=x, m=packed(bits), z=spare(768, width), n=spare(12, 4))
    kept = x[bits[::width]]
    after.expect("z", np.concatenate([kept, spare(768 - kept.nbytes, width)]))
    after.expect("n", [0xEEEEEEEE, kept.nbytes, 0xEEEEEEEE])
    assert after.registers[5] == kept.nbytes


def test_ar_outlives_a_function_until_it_is_cleared():
    again = "vbr.s32 v0, 7\npset_b32 p1, PAT_VL3\nvsqz.s32 v1, v0, p1, MODE_STORED\nvstur.s32 us0, v1, z, POST_UPDATE"
    again += "\nvstar.s32 us0, z"
    later = f".vf\n{again}\n.endvf\nget_ar x5\n.vf\nsprclr SPR_AR\n.endvf\nget_ar x6"
    after = run(f"sprclr SPR_AR\n{again}", later, z=np.zeros(8, np.int32))
    after.expect("z", [7] * 6 + [0] * 2)
    assert after.registers[5:7] == [24, 0]


@pytest.mark.parametrize(("pattern", "undefined"), [("VL8", []), ("M4", list(range(2, 16)))])
def test_undefined_lanes_move_with_a_squeeze(pattern, undefined):
    lines = f"""
        vbr.s32 v0, 1
        pset_b32 p1, PAT_VL8
        vsts.s32 v0, x, 0, NORM_B32, p1
        mem_bar VST_VLD
        vlds.s32 v0, x, 0, NORM
        pset_b32 p1, PAT_{pattern}
        vsqz.s32 v1, v0, p1
        vsts.s32 v1, z, 0, NORM_B32, p0
    """
    after = run(lines, x=empty("ub", "s32", 64), z=empty("ub", "s32", 64))
    assert np.flatnonzero(after.unwritten("z")).tolist() == undefined


def test_a_filter_may_read_past_its_data_under_a_tail():
    x = np.array([5, -1, 7, 0, -3, 9, 2, -8, 4, -4], np.int32)
    lines = """
        sprclr SPR_AR
        mov x1, 10
        plt_b32 p1, x1, POST_UPDATE
        vlds.s32 v0, x, 0, NORM
        vcmps_gt.s32 p2, v0, 0, p1
        vsqz.s32 v1, v0, p2, MODE_STORED
        vstur.s32 us0, v1, z, POST_UPDATE
        vstar.s32 us0, z
    """
    after = run(lines, x=place("ub", x), z=empty("ub", "s32", 5))
    after.expect("z", [5, 7, 9, 2, 4])
    assert after.codes == []


@pytest.mark.parametrize(
    ("order", "is_right"),
    [("cscs", True), ("cns", True), ("csc", True), ("ccss", False), ("ccs", False), ("css", False), ("ns", False)],
)
def test_counted_squeezes_alternate_with_their_stores(order, is_right):
    lines = {
        "c": "vsqz.s32 v1, v0, p1, MODE_STORED",
        "n": "vsqz.s32 v2, v0, p1, MODE_NO_STORED",
        "s": "vstur.s32 us0, v1, z, POST_UPDATE",
    }
    middle = "\n".join(lines[letter] for letter in order)
    whole = f"sprclr SPR_AR\nvbr.s32 v0, 7\npset_b32 p1, PAT_VL3\n{middle}\nvstar.s32 us0, z"
    codes = [] if is_right else ["squeeze-order"]
    assert run(whole, z=spare(64, 4), expect=codes).codes[:1] == codes
