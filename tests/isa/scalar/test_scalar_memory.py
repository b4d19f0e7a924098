"""Scalar loads and stores, and the data cache."""

import pytest
from ascemu.tools.bench import f16, f32, place, s8, s32, u8, u32

BYTES = u8(0x80, 0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87)
LOADED = {
    "u8": 0x80,
    "s8": -0x80,
    "u16": 0x8180,
    "s16": 0x8180 - 2**16,
    "f16": 0x8180,
    "bf16": 0x8180,
    "u32": 0x83828180,
    "s32": 0x83828180 - 2**32,
    "f32": 0x83828180,
    "u64": 0x8786858483828180 - 2**64,
    "s64": 0x8786858483828180 - 2**64,
}


@pytest.mark.parametrize(("mnemonic", "space"), [("ld.ub", "ub"), ("ld.gm", "gm"), ("ld_dev", "gm")])
def test_loads_extend_the_sign_of_signed_integers_only(bench, mnemonic, space):
    source = "\n".join(f"{mnemonic}.{dtype} x{i}, data" for i, dtype in enumerate(LOADED, 1))
    assert bench.run(source, data=place(space, BYTES)).registers[1:12] == list(LOADED.values())


@pytest.mark.parametrize(
    ("line", "space"),
    [("st.ub.u16 data + 2, x1", "ub"), ("st.gm.u16 data + 2, x1", "gm"), ("st_dev.u16 x1, data + 4, -2", "gm")],
)
def test_a_store_writes_the_low_bytes_and_no_others(bench, line, space):
    after = bench.run(f"mov x1, 0x11223344\n{line}", data=place(space, BYTES))
    after.expect("data", [0x80, 0x81, 0x44, 0x33, 0x84, 0x85, 0x86, 0x87])


def test_a_stored_constant_is_converted_and_a_register_is_not(bench):
    after = bench.run("st.ub.f16 z, 2\nmov x1, 0x3E00\nst.ub.f16 z + 2, x1", z=f16(0, 0))
    after.expect("z", [2, 1.5])


@pytest.mark.parametrize(("offset", "code"), [(2, "misaligned"), (8, "out-of-bounds")])
def test_a_faulty_store_is_skipped(bench, offset, code):
    after = bench.run(f"mov x1, {offset}\nst.ub.u32 z + x1, -1", z=place("ub", u32(1, 2)), expect=code)
    after.expect("z", [1, 2])


def test_a_cached_line_goes_stale_until_dcci(bench):
    source = "ld.gm.u32 x1, word\nst_dev.u32 9, word, 0\n{}\nld.gm.u32 x2, word"
    word = place("gm", u32(5))
    assert bench.run(source.format(""), word=word, expect="stale-cache").registers[1:3] == [5, 5]
    assert bench.run(source.format("dcci word, SINGLE_CACHE_LINE"), word=word).registers[1:3] == [5, 9]


@pytest.mark.parametrize(("entire", "second", "expect"), [(0, 0, "stale-cache"), (1, 8, ())])
def test_dcci_writes_back_one_line_or_all(bench, entire, second, expect):
    source = f"""
        st.gm.u32 words, 7
        st.gm.u32 words + 64, 8
        dcci words + 60, {entire}
        ld_dev.u32 x1, words, 0
        ld_dev.u32 x2, words, 64
    """
    assert bench.run(source, words=place("gm", u32([0] * 32)), expect=expect).registers[1:3] == [7, second]


def test_dsb_orders_a_store_before_a_copy(bench):
    source = "st.ub.u32 z, 7\n{}\ncopy_ubuf_to_gm out, z, 0, 1, 1, 0, 0"
    arrays = {"z": u32(0), "out": place("gm", u32([1] * 8))}
    bench.run(source.format(""), **arrays, expect="race")
    bench.run(source.format("dsb DSB_UB"), **arrays).expect("out", [7, 0, 0, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("dtype", "start", "value", "total"), [("s32", s32(10), -3, -2), ("f32", f32(0.5), 0.25, 1.5), ("s8", s8(1), 2, 9)]
)
def test_st_atomic_adds_from_every_block(bench, dtype, start, value, total):
    source = f"set_st_atomic_cfg ATOMIC_{dtype.upper()}, ATOMIC_SUM\nst_atomic.{dtype} {value}, total"
    bench.run(source, total=place("gm", start), blocks=4).expect("total", [total])


def test_the_atomic_configuration_reads_back(bench):
    after = bench.run("get_st_atomic_cfg x1\nset_st_atomic_cfg ATOMIC_BF16, ATOMIC_SUM\nget_st_atomic_cfg x2")
    assert after.registers[1:3] == [0, 6]
    assert after.codes == []


@pytest.mark.parametrize("line", ["dc_preload word, 0", "preload 0, n=2", "set_ffts_base_addr word"])
def test_hints_change_nothing(bench, line):
    after = bench.run(f"{line}\nst_dev.u32 9, word, 0\nld.gm.u32 x1, word", word=place("gm", u32(5)))
    assert (after.registers[1], after.codes) == (9, [])
