"""What vector instructions report, what they must not, and how undefined data passes through them."""

import numpy as np
import pytest
from ascemu.tools.bench import empty, f16, f32, place, s16, u8, u32

from ascemu.isa import load_chip

END = load_chip("910b1").size("ub")
ZEROS = "vector_dup.u32 0, 0, 64\npipe_barrier V\n"
ROWS = (
    "set_va_reg_sb VA0, 0, 32, 64, 96, 128, 160, 192, 224\nset_va_reg_sb VA1, 256, 288, 320, 352, 384, 416, 448, 480\n"
)


def counting(count, instruction):
    return f"set_mask_count\nset_vector_mask 0, {count}\n{instruction}\nset_mask_norm"


@pytest.mark.parametrize(
    "source",
    [
        "vadd.f16 0, 0, 0, 4",
        "vadd.f16 0, 256, 256, 4",  # over what an earlier repeat read
        "vadd.f16 0, 0, 256, 4, 1, 1, 1, 16, 16, 16",
        "vadd.f32 0, 1024, 0, 4, 1, 1, 1, 0, 8, 0",
        "vmla.f32 0, 1024, 2048, 4, 1, 1, 1, 0, 8, 8",
        "set_vector_mask 0, 0xffff\nvadds.f16 32, 0, 1",
        "set_vector_mask 0, 0xff\nvabs.f32 0, 0, 4, 0, 0, 1, 1",
        "vconv_f322f16 0, 0, 4",
        "vconv_f162f32 0, 0, 1",
        "set_deqscale 0\nvconv_deqs162b8h 0, 0, 2",
        "vcadd.f16 0, 0, 8",
        "vcgmax.f32 0, 0, 8",
        "vcmpvs_lt.f16 0, 0, 1, 4",
        "vreducev2.u16 0, 0, 0, 4, 1, 1, 8, 0",
        "vreducev2.u16 0, 0, 4096, 4, 1, 0, 8, 0",
        "vgather.u32 0, 0, 4096, 8, 2",
        ROWS + "scatter_vnchwconv_b16 VA0, VA0, 2, 16, 16",
        f"set_vector_mask 0, 0xff\nvabs.f32 0, {END - 32}",
        "vmrgsort4.f32 0, 1032, 2056, 3, -1, 1, 4, 4, 9999, 9999, 0, 3",
        "vcmax.f32 8, 256\nvcadd.f16 2, 256\nvcgadd.f16 16, 256\nvcadd.f16 1, 256, mode=1",
        counting(0xFFFFFFFF, "vcmax.f32 0, 256, 0, 0, 1, 0"),
        counting(0xFFFFFFFF, "vabs.f32 0, 256, 0, 1, 1, 0, 0"),
    ],
)
@pytest.mark.no_values
def test_allowed(bench, source):
    assert bench.run(ZEROS + source).codes == []


@pytest.mark.parametrize(
    ("code", "source"),
    [
        ("overlap", "vadds.f16 32, 0, 1"),
        ("overlap", "vadds.f16 0, 0, 1, 1, 1, 0"),
        ("overlap", "vadds.f16 256, 0, 1, 2"),
        ("overlap", "vadd.f32 0, 0, 1024, 4, 1, 1, 1, 0, 0, 8"),
        ("overlap", "vadd.s16 0, 1024, 0, 4, 1, 1, 1, 0, 8, 0"),
        ("overlap", "vdiv.f32 0, 1024, 0, 4, 1, 1, 1, 0, 8, 0"),
        ("overlap", "vadd.f32 256, 4096, 0, 4"),
        ("overlap", counting(65, "vabs.f32 0, 0, 1, 1, 1, 0, 0")),
        ("overlap", "vconv_f162f32 0, 0, 2"),
        ("overlap", "vconv_f322f16 32, 0"),
        ("overlap", "vcadd.f32 256, 0, 2"),
        ("overlap", "vaxpy.f32.f16 0, 0, 1"),
        ("overlap", "vmla.f32.f16 0, 128, 1024"),
        ("overlap", "vbrcb.u32 0, 0"),
        ("overlap", "vtranspose.u16 32, 0"),
        ("overlap", "vgather.u32 0, 1024, 0"),
        ("overlap", "vgather.u16 0, 0, 1024"),
        ("overlap", "vgatherb.u32 0, 1024, 32"),
        ("overlap", "vbitsort.f32 0, 0, 1024"),
        ("overlap", "vreducev2.u16 256, 0, 0, 2, 1, 7, 8, 0"),
        ("overlap", "vector_dup.u32 4096, 255\npipe_barrier V\nvreducev2.u16 256, 0, 4096, 2, 1, 0, 8, 0"),
        ("overlap", "vmrgsort4.f32 0, 32, 1024, 0, 0, 1, 4, 4, 0, 0, 0, 3"),
        ("suspicious-operand", "vabs.f16 0, 1024, 1, 0, 1"),
        ("suspicious-operand", "set_vector_mask 0, 7\nvconv_f162s4 0, 1024"),
        ("misaligned", "vabs.f16 0, x1 + 16"),
        ("misaligned", "vcmax.f32 x1 + 4, 256"),
        ("misaligned", "vcgadd.f32 x1 + 16, 256"),
        ("misaligned", "vcpadd.f16 x1 + 16, 256"),
        ("misaligned", "get_cmpmask x1 + 8"),
        ("misaligned", "vector_dup.u32 1024, 2\npipe_barrier V\nvgather.u32 0, 1024, 2048"),
        ("misaligned", "vector_dup.u32 1024, 16\npipe_barrier V\nvgatherb.u32 0, 1024, 2048"),
        ("misaligned", "vector_dup.u32 1024, 16\npipe_barrier V\nset_cmpmask 1024\nvsel.f32 0, 256, 512, mode=2"),
        ("misaligned", "vmrgsort4.f32 0, x1 + 1028, 2048, 0, 0, 1, 4, 4, 0, 0, 0, 3"),
        ("out-of-bounds", f"vabs.f32 0, x1 + {END - 32}"),
        ("out-of-bounds", f"set_vector_mask 0, 0\nvabs.f32 0, x1 + {END + 32}"),
        ("out-of-bounds", "vector_dup.u32 1024, -4\npipe_barrier V\nvgather.u32 0, 1024, 2048"),
        *(
            ("out-of-bounds", counting(0xFFFFFFFF, instruction))
            for instruction in (
                "vadd.f16 0, 0, 0", "vadd.f16 0, 0, 0, 1, 2", "vcopy.u16 0, 0, 1, 2, 0", "vcmax.f32 0, 0",
                "vcadd.f32 0, 0, mode=1", "vgather.u32 0, 0, 0", "vreducev2.u16 0, 0, 0, 1, 2, 1", "vcmp_eq.f16 0, 0",
                "vsel.f16 0, 0, 0, mode=1",
            )
        ),
        ("operand-range", counting(0xFFFFFFFF, "vadd.f32 0, 256, 0, 1, 1, 1, 1, 0, 0, 0")),
        ("operand-range", counting(0xFFFFFFFF, "vreducev2.u16 0, 0, 0, 1, 0, 1")),
        ("operand-range", "vshr.s16 0, 256, x1 + 17"),
        ("operand-range", "vmrgsort4.f32 0, 1024, 2048, 0, 0, x1 + 4096, 0x301"),
        ("suspicious-operand", "vmrgsort4.f32 0, 1024, 2048, 3072, 4096, 2, 4, 4, 4, 4, 0, 15"),
        ("uninitialized-read", "vgather.u32 0, 0x8000, 1024"),
        ("uninitialized-read", "vsel.f32 1024, 256, 512, mode=2"),
        ("uninitialized-read", ROWS + "scatter_vnchwconv_b16 VA0, VA2, 1, 32, 0"),
    ],
)  # fmt: skip
@pytest.mark.no_values
def test_reported(bench, code, source):
    assert bench.run(ZEROS + source, expect=code).codes == [code]


def test_a_zero_block_stride_acts_as_one(bench):
    after = bench.run("vcopy.s16 z, x, 1, 0, 1", x=s16(range(128)), z=s16([0] * 128))
    assert after["z"].tolist() == list(range(128))


def test_repeats_that_feed_each_other_still_run_in_order(bench):
    after = bench.run("vadds.s16 x + 256, x, 1, 3", x=s16([0] * 512), expect="overlap")
    assert after["x"][::128].tolist() == [0, 1, 2, 3]


def undefined_lanes(bench, source, **arrays):
    """Where z is undefined afterwards. Only the first 20 of x's 64 values are defined."""
    source = "set_vector_mask 0, 0xfffff\nvector_dup.f32 x, 1\nset_vector_mask -1, -1\n" + source
    source = source.replace("\n", "\npipe_barrier V\n")
    after = bench.run(source, x=empty("ub", "f32", 64), y=f32([2] * 64), z=empty("ub", "f32", 64), **arrays)
    return np.flatnonzero(after.unwritten("z")).tolist()


@pytest.mark.parametrize(
    ("source", "first"),
    [
        ("vadd.f32 z, x, y", 20),
        ("vcmp_lt.f32 y, y\nvsel.f32 z, x, y", 64),
        ("vcmp_eq.f32 y, y\nvsel.f32 z, x, y", 20),
        ("vsel.f32 z, y, y", 0),
        ("vcmp_lt.f32 x, y\nvsel.f32 z, y, y", 24),
        ("set_vector_mask 0, 0xfffff\nvcmp_lt.f32 x, y\nvsel.f32 z, y, y", 20),
        ("set_cmpmask y\nvcmpv_lt.f32 k, x, y\nvsel.f32 z, y, k, mode=1", 24),
        ("vcmpvs_eq.f32 k, y, 2\nvsel.f32 z, y, k, mode=1", 64),
        ("vcmpvs_eq.f32 k, y, 3\nvsel.f32 z, y, k, mode=1", 0),
        ("vcadd.f32 z, x", 0),
        ("set_vector_mask 0, 0xf0f0f\nvcadd.f32 z, x", 1),
        ("set_vector_mask 0, 0xfffff\nvcmax.f32 z, x", 2),
        ("vcgmax.f32 z, x", 2),
        ("vcpadd.f32 z, x", 10),
        ("vreducev2.u32 z, x, 0, 1, 1, 1, 8, 0", 10),
        ("vcmpvs_eq.f32 k, y, 2\nvreducev2.u32 z, x, k, 1, 1, 0, 8, 0", 20),
        ("vbitsort.f32 z, x, y", 0),
        ("vconv_deq z, y", 0),
    ],
)
def test_undefined_data_reaches_only_the_lanes_that_depend_on_it(bench, source, first):
    assert undefined_lanes(bench, source, k=empty("ub", "u8", 32)) == list(range(first, 64))


def test_a_sort_carries_undefined_indices_along(bench):
    assert undefined_lanes(bench, "vbitsort.f32 z, y, x") == list(range(41, 64, 2))


def test_a_merge_is_defined_until_an_undefined_score_is_a_head(bench):
    # x holds ten records of score 1, and then undefined ones. They follow y's four of score 2.
    source = "vmrgsort4.f32 z, y, x, 0, 0, 1, 4, 28, 0, 0, 0, 3"
    assert undefined_lanes(bench, source) == list(range(28, 64))


def test_a_gather_fetches_only_what_its_offsets_name(bench):
    assert undefined_lanes(bench, "vgather.f32 z, k, x", k=u32([0, 76, 80] + [4] * 61)) == [2]


def test_disabled_lanes_may_hang_past_a_buffer(bench):
    source = "set_vector_mask 0, 0b101\nvadds.f16 z, x, 1\nvcmp_eq.f16 x, x\nget_cmpmask k"
    after = bench.run(source, x=place("ub", f16(1, 2, 3)), z=place("ub", f16(0, 0, 0)), k=u8(0))
    assert (after["z"].tolist(), after["k"][0] & 0b101) == ([2, 0, 4], 0b101)


@pytest.mark.parametrize(
    ("source", "byte"), [("vnot.u16 z, x", 0xF5), ("vand.u16 z, x, y", 0x08), ("vor.s16 z, y, x", 0x0E)]
)
def test_bitwise_logic_keeps_the_written_half_of_a_lane(bench, source, byte):
    after = bench.run(
        f"st.ub.u8 x, 0x0A\ndsb\n{source}", x=empty("ub", "u8", 256), y=u8(0x0C), z=empty("ub", "u8", 256)
    )
    assert (after["z"][0], after.unwritten("z")[:2].tolist()) == (byte, [False, True])


def test_a_gather_from_address_zero_takes_whole_addresses(bench):
    arrays = {"k": place("ub", u32(1028, 1024), at=0), "x": place("ub", u32(5, 6), at=1024), "z": u32(0, 0)}
    assert bench.run("set_vector_mask 0, 3\nvgather.u32 z, k, 0", **arrays)["z"].tolist() == [6, 5]
    bench.run("set_vector_mask 0, 3\nvgather.u32 z, k, k", expect="out-of-bounds", **arrays)
