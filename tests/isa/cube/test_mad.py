import math

import numpy as np
import pytest
from ascemu.tools.bench import empty, f32, from_bits, place, s32

import ascemu
from ascemu import layouts
from ascemu.isa import DTYPES
from tests.isa.copy.bytewise import draw, last_work, reads, up, writes


def multiply(bench, lines, a, b, start=None, c0=None, **named):
    """Run lines on a, b and c, laid out with garbage in their padding. Gives C and the run."""
    (m, _), (_, n) = a.shape, b.shape
    dtype = "s32" if a.dtype == np.int8 else "f32"

    def laid_out(layout, matrix):
        data, is_data = layout(matrix, c0), layout(np.ones(matrix.shape, bool), c0 or 32 // matrix.itemsize)
        data[~is_data] = 7 if dtype == "s32" else math.nan
        return layouts.pack_s4(data) if c0 == 64 else data

    left = laid_out(layouts.nd_to_zz, a)
    c = empty("l0c", dtype, up(m, 16) * up(n, 16)) if start is None else place("l0c", layouts.nd_to_nz(start, 16))
    named = {
        "a": place("l0a", left[:, :, 0] if m == 1 else left),
        "b": place("l0b", laid_out(layouts.nd_to_zn, b)),
    } | named
    after = bench.run(lines, c=c, blocks=2, **named).on(1)
    return layouts.nz_to_nd(after["c"], (m, n), 16), after


def stepwise(a, b, start):
    """Each line of k summed exactly with the accumulator, then rounded."""
    result, c0 = start.copy(), 32 // a.itemsize
    for i, j in np.ndindex(result.shape):
        products = a[i].astype(float) * b[:, j].astype(float)
        for low in range(0, len(products), c0):
            result[i, j] = math.fsum([float(result[i, j]), *products[low : low + c0]])
    return result


def unwritten(after, shape):
    return layouts.nz_to_nd(after.unwritten("c"), shape, 16)


@pytest.mark.parametrize("mnemonic", ["mad.f32.f16", "mad.f32.bf16", "mad.f32", "mad.s32.s8", "mad_s4"])
@pytest.mark.parametrize("begin", ["zero", "l0c", "bias"])
def test_ragged_products(bench, mnemonic, begin):
    rng, dtype = np.random.default_rng(len(mnemonic + begin)), DTYPES[mnemonic.replace("_", ".").split(".")[-1]]
    for m in (1, 16, 19):
        k, n = draw(rng, (1, 140), (1, 35))
        k = up(k, 2 if dtype.bits == 4 else 1)
        if dtype.is_float:
            a, b = (rng.normal(size=shape).astype(dtype.numpy) for shape in [(m, k), (k, n)])
            old, bias = (rng.normal(size=shape).astype(np.float32) for shape in [(m, n), up(n, 16)])
        else:
            a, b = (rng.integers(*dtype.limits, shape, np.int8, True) for shape in [(m, k), (k, n)])
            old, bias = (rng.integers(-1 << 30, 1 << 30, shape, np.int32) for shape in [(m, n), up(n, 16)])
        start = {"zero": 0 * abs(old), "l0c": old, "bias": np.tile(bias[:n], (m, 1))}[begin]
        flags = {"zero": "1, 1", "l0c": "0, 0", "bias": "1, 0"}[begin]
        line = f"{mnemonic} c + (128 << 32), a, b, {m}, {k}, {n}, 0, 0, {flags}"
        c0 = 256 // dtype.bits
        c, after = multiply(bench, line, a, b, old, c0, bias=place("bt", bias, at=128))
        np.testing.assert_array_equal(c, stepwise(a, b, start) if dtype.is_float else start + a.astype(int) @ b)
        rows, columns = np.indices((up(m, 16), up(n, 16)))
        np.testing.assert_array_equal(unwritten(after, rows.shape), (rows >= m) | (columns >= n))
        work, depth = last_work(after), up(k, c0) * dtype.bits // 8
        assert reads(work, "l0a") == set(range(depth * (1 if m == 1 else up(m, 16))))
        assert reads(work, "l0b") == set(range(depth * up(n, 16)))
        assert reads(work, "bt") == (set(range(128, 128 + bias.nbytes)) if begin == "bias" else set())
        assert writes(work, "l0c") == set(range(4 * rows.size))


@pytest.mark.parametrize(
    ("operands", "start"),
    [
        ("c, a, b, 2, 3, 4", 0),
        ("c, a, b, 2, 3, 4, 0", 10),
        ("c, a, b, 2, 3, 4, 1", 0),
        ("c, a, b, bias, 2, 3, 4, 0, 0, 1, 0", 100),
        ("c + (64 << 32), a, b, 2, 3, 4, 0, 0, 0, 0, 0, 1, 0", 100),
        ("c, a, b, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0", 10),
        ("c, a, b, bias, 2, 3, 4, 0, 0, 0, 0, 0, 1, 0", 100),
        ("c, a, b, 2 | 3 << 12 | 4 << 24 | 1 << 63", 0),
        ("c + (64 << 32), a, b, 2 | 3 << 12 | 4 << 24 | 1 << 62", 100),
    ],
)
def test_forms(bench, operands, start):
    a, b, old = np.ones((2, 3), np.int8), np.ones((3, 4), np.int8), np.full((2, 4), 10, np.int32)
    c, _ = multiply(bench, f"mad.s32.s8 {operands}", a, b, old, bias=place("bt", s32([100] * 16), at=64))
    assert c.tolist() == [[start + 3] * 4] * 2


def test_the_sum_is_rounded_after_each_line_of_k(bench):
    a, b = np.zeros((2, 32), np.float16), np.ones((32, 1), np.float16)
    a[0, [0, 1, 2]] = a[1, [0, 1, 16]] = 1, 2.0**-24, 2.0**-24
    assert multiply(bench, "mad.f32.f16 c, a, b, 2, 32, 1", a, b)[0].tolist() == [[1 + 2.0**-23], [1]]


def test_special_values_stay_ieee_with_one_nan(bench):
    a, b = np.array([[math.inf], [2.0**-24]], np.float16), np.array([[-1, 0, 2.0**-24]], np.float16)
    c, _ = multiply(bench, "set_ctrl 0\nmad.f32.f16 c, a, b, 2, 1, 3", a, b)
    assert c[0].view(np.uint32).tolist() == [0xFF800000, 0x7FFFFFFF, 0x7F800000]
    assert c[1].tolist() == [-(2.0**-24), 0, 2.0**-48]


def test_every_f16_value_enters_exactly(bench):
    for half in from_bits("f16", range(65536)).reshape(2, 2048, 16):
        finite = np.where(np.isfinite(half), half, 1)
        c, _ = multiply(bench, "mad.f32.f16 c, a, b, 2048, 16, 16", finite, np.eye(16, dtype=np.float16))
        np.testing.assert_array_equal(c, finite.astype(np.float32))


def test_integers_saturate(bench):
    a, b = np.array([[100], [-100]], np.int8), np.array([[100]], np.int8)
    c, _ = multiply(bench, "mad.s32.s8 c, a, b, 2, 1, 1, 0", a, b, s32(2**31 - 5, -(2**31) + 5).reshape(2, 1))
    assert c.tolist() == [[2**31 - 1], [-(2**31)]]


@pytest.mark.parametrize(
    ("ctrl", "expected"),
    [
        (0, [0x3F800800, 0x3F801800, 0xBF800801, 0x3F8007FF, 0x00400000, 0x7F7FFFFF, 0x7FFFFFFF]),
        (1, [0x3F800000, 0x3F802000, 0xBF801000, 0x3F800000, 0, 0x7F800000, 0x7FFFFFFF]),
        (3, [0x3F801000, 0x3F802000, 0xBF801000, 0x3F800000, 0, 0x7F800000, 0x7FFFFFFF]),
    ],
)
def test_hf32(bench, ctrl, expected):
    values = from_bits("f32", 0x3F800800, 0x3F801800, 0xBF800801, 0x3F8007FF, 0x00400000, 0x7F7FFFFF, 0x7FFFFFFF)
    one = np.ones((1, 1), np.float32)
    for a, b in [(values[:, None], one), (one, values[None])]:
        c, _ = multiply(bench, f"set_ctrl {ctrl} << 46\nmad.f32 c, a, b, {len(a)}, 1, {b.shape[1]}", a, b)
        assert c.view(np.uint32).ravel().tolist() == expected


@pytest.mark.parametrize("operands", ["32, 20, 16, 0, 1, 0, 1", "32 | 20 << 12 | 16 << 24 | 1 << 58 | 1 << 63"])
def test_k_direction_align_skips_a_fractal_in_each_row(bench, operands):
    a, b = (np.random.default_rng(0).integers(-9, 9, shape).astype(np.float32) for shape in [(32, 20), (20, 16)])
    wide = place("l0a", layouts.nd_to_zz(np.pad(a, ((0, 0), (0, 12)), constant_values=math.nan)))
    after = bench.run(
        f"mad.f32 c, a, b, {operands}", a=wide, b=place("l0b", layouts.nd_to_zn(b)), c=empty("l0c", "f32", (32, 16))
    )
    np.testing.assert_array_equal(after["c"], a @ b)
    assert reads(last_work(after), "l0a") == {*range(1536), *range(2048, 3584)}


@pytest.mark.parametrize(("k", "rows", "columns"), [(16, 0, 0), (17, 16, 16)])
def test_undefined_elements_mark_the_sums_that_they_enter(bench, k, rows, columns):
    # The second fractal of A's second row, and that of B's second column, are never written.
    lines = f"""
        create_ca_matrix.f16 0, fill_config(1, 3), 1
        create_cb_matrix.f16 0, fill_config(1, 3), 1
        pipe_barrier PIPE_ALL
        mad.f32.f16 c, 0, 0, 32, {k}, 32
    """
    after = bench.run(lines, c=empty("l0c", "f32", 1024))
    i, j = np.indices((32, 32))
    np.testing.assert_array_equal(unwritten(after, (32, 32)), (i >= 32 - rows) | (j >= 32 - columns))


def test_an_unwritten_accumulator_or_bias_marks_the_result(bench):
    ones = np.ones((16, 16), np.float16)
    for source in (0, 1):
        _, after = multiply(bench, f"mad.f32.f16 c, a, b, 16, 16, 16, 0, 0, {source}, 0", ones, ones)
        assert after.unwritten("c").all()


def test_ragged_padding_travels_silently_on_several_blocks(bench):
    rng = np.random.default_rng(5)
    a, b = (rng.normal(size=shape).astype(np.float16) for shape in [(3, 30, 70), (70, 40)])
    lines = """
        get_block_idx x1
        copy_gm_to_cbuf_multi_nd2nz_b16 0, a + x1 * 4200, 0, 1, 30, 70, 0, 70, 32, 1, 0
        copy_gm_to_cbuf_multi_nd2nz_b16 8192, b, 0, 1, 70, 40, 0, 40, 80, 1, 0
        pipe_barrier PIPE_ALL
        load_cbuf_to_ca.f16 0, 0, 0, 5, 2, 0, 0, 0, 0
        load_cbuf_to_ca.f16 5 * 512, 0, 1, 5, 2, 0, 0, 0, 0
        load_cbuf_to_cb.f16 0, 8192, 0, 5, 1, 2, 0, 1, 0
        load_cbuf_to_cb.f16 512, 8192, 5, 5, 1, 2, 0, 1, 0
        load_cbuf_to_cb.f16 1024, 8192, 10, 5, 1, 2, 0, 1, 0
        pipe_barrier PIPE_ALL
        mad.f32.f16 0, 0, 0, 30, 70, 40, 3, 0, 0, 1
        set_nd_para 1
        copy_matrix_cc_to_gm.f32 c + x1 * 4800, 0, 0, 40, 30, 40, 32, 3, 0, 0, 0, 1
    """
    after = bench.run(lines, a=place("gm", a), b=place("gm", b), c=empty("gm", "f32", (90, 40)), core="aic", blocks=3)
    assert after.codes == []
    np.testing.assert_array_equal(after["c"], stepwise(a.reshape(90, 70), b, np.zeros((90, 40), np.float32)))


@pytest.mark.parametrize(("m", "k", "n"), [(1, 64, 16), (19, 128, 20), (16, 100, 16)])
def test_sparse_product(bench, m, k, n):
    rng = np.random.default_rng(k)
    a, kept = (rng.integers(-128, 128, shape, np.int8) for shape in [(m, k), (k // 2, n)])
    index, expected = rng.integers(0, 3, kept.shape, np.uint8), np.tile(np.arange(n), (m, 1))
    for p, j in np.ndindex(kept.shape):
        expected[:, j] += a[:, 4 * (p // 2) + p % 2 + int(index[p, j])].astype(int) * int(kept[p, j])
    values, fields = layouts.nd_to_zn(kept), layouts.nd_to_zn(index).reshape(-1, 4)
    lines = f"""
        load_cbuf_to_cb_sp 1024, values + (8192 << 32), 0, {values.size // 512}
        pipe_barrier PIPE_ALL
        mad_sp c, a, 1024, {m}, {k}, {n}, 0, 1, 0
    """
    after = bench.run(
        lines, a=place("l0a", layouts.nd_to_zz(a)), values=place("l1", values), bias=place("bt", s32(range(32))),
        index=place("l1", (fields @ [1, 4, 16, 64]).astype(np.uint8), at=8192),
        c=empty("l0c", "s32", up(m, 16) * up(n, 16)), blocks=2,
    )  # fmt: skip
    np.testing.assert_array_equal(layouts.nz_to_nd(after["c"], (m, n), 16), expected)
    assert not unwritten(after, (m, n)).any()
    assert after.codes == (["suspicious-operand"] if k % 64 else [])


def test_a_sparse_product_needs_its_indices(bench):
    ones = np.ones(1024, np.int8)
    after = bench.run(
        "mad_sp c, a, b, 16, 64, 16", a=place("l0a", ones), b=place("l0b", ones), c=empty("l0c", "s32", 256)
    )
    assert after.unwritten("c").all()


@pytest.mark.parametrize(
    ("m", "n", "codes"), [(48, 48, ["missing-barrier"]), (47, 79, ["missing-barrier"]), (32, 80, [])]
)
def test_a_small_mad_needs_a_barrier(bench, m, n, codes):
    lines = f"mad.f32.f16 0, 0, 0, {m}, 16, {n}, 1\nmad.f32.f16 0, 0, 0, {m}, 16, {n}, 0"
    assert bench.run(lines, core="aic", expect=codes).codes == codes


STORE = "copy_matrix_cc_to_cbuf.f16.f32 0, 0, 0, 32, 17, unit_flag="


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        (f"mad.f32.f16 0, 0, 0, 17, 16, 17, unit_flag=3\n{STORE}3", []),
        (f"{STORE}3\nmad.f32.f16 0, 0, 0, 17 | 16 << 12 | 17 << 24 | 3 << 55 | 1 << 63", []),
        (f"mad.f32.f16 0, 0, 0, 17, 16, 17, unit_flag=2\n{STORE}3", ["deadlock"]),
        (f"mad.f32.f16 0, 0, 0, 17, 16, 16, unit_flag=3\n{STORE}3", ["deadlock"]),
        (f"mad.f32.f16 0, 0, 0, 17, 16, 17, unit_flag=3\n{STORE}2", ["flag-left-set"]),
        (f"mad.f32.f16 0, 0, 0, 17, 16, 17, unit_flag=3\n{STORE}0", ["flag-left-set", "race"]),
        ("mad.f32.f16 0, 0, 0, 17, 16, 17, unit_flag=3\npipe_barrier PIPE_ALL\nset_fpc 1 << 63", []),
        ("mad.f32.f16 0, 0, 0, 17, 16, 17, unit_flag=1", ["suspicious-operand"]),
    ],
)
def test_the_unit_flag(bench, lines, codes):
    assert bench.run(lines, core="aic", expect=codes).codes == codes


@pytest.mark.parametrize(
    ("lines", "steps"),
    [("mad.f32.f16", 8), ("mad.s32.s8", 4), ("mad_s4", 2), ("mad_sp", 2), ("mad.f32", 32)],
)
@pytest.mark.no_values
def test_cost(bench, lines, steps):
    cost = last_work(bench.run(f"{lines} 0, 0, 0, 17, 128, 48", core="aic")).cost
    assert (cost.amount, cost.operations) == (2 * 3 * steps, 2 * 17 * 128 * 48)


@pytest.mark.no_values
def test_hf32_runs_twice_as_fast(bench):
    exact, fast = (bench.run(f"set_ctrl {on} << 46\nmad.f32 0, 0, 0, 64, 64, 64", core="aic").cycles for on in (0, 1))
    assert exact - fast == 4 * 4 * (16 - 8)


@pytest.mark.parametrize(
    ("operands", "code"),
    [
        ("c + (32 << 32), 0, 0, 16, 16, 16, 0, 0, 1, 0", "misaligned"),
        ("c + (1024 << 32), 0, 0, 16, 16, 16, 0, 0, 1, 0", "out-of-bounds"),
        ("c, 0, 0, 17, 16, 16", "out-of-bounds"),
        ("c, 0, 0, 4095, 4095, 4095", "out-of-bounds"),
        ("c, 0, 0, 16, 0, 16", None),
    ],
)
def test_a_faulty_or_empty_mad_changes_nothing(bench, operands, code):
    after = bench.run(f"mad.f32.f16 {operands}", c=place("l0c", f32([5] * 256)), expect=code or ())
    assert after["c"].tolist() == [5] * 256


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("mad_s4 0, 0, 0, 16, 63, 16", "multiple of 2"),
        ("mad.f32.f16 0, 0, 0, 16, 16, 16, 1, 0, 0, 0, 0, 0, 1", "feat_offset is 1"),
        ("mad.f16 0, 0, 0, 16, 16, 16", "does not take"),
    ],
)
def test_refusals(line, reason):
    with pytest.raises(ascemu.AssemblyError, match=reason):
        ascemu.assemble(f".aic\n{line}")


def test_a_named_bias_address_leaves_the_flags_their_defaults(bench):
    line = "mad.s32.s8 c, a, b, m=2, k=3, n=4, bt_addr=bias, cmatrix_source=1, cmatrix_init_val=0"
    a, b = np.ones((2, 3), np.int8), np.ones((3, 4), np.int8)
    c, _ = multiply(bench, line, a, b, bias=place("bt", s32(range(16)), at=64))
    assert c.tolist() == [[3, 4, 5, 6]] * 2


def in_pairs(a, b):
    """The documented order, in plain floats."""
    result, c0 = np.zeros((len(a), b.shape[1]), np.float32), 32 // a.itemsize
    for i, j in np.ndindex(result.shape):
        products = (a[i].astype(float) * b[:, j].astype(float)).tolist()
        for low in range(0, len(products), c0):
            step, total = products[low : low + c0], 0.0
            for pair in range(0, len(step), 2):
                total += math.fsum(step[pair : pair + 2])
            result[i, j] = total + float(result[i, j])
    return result


@pytest.mark.parametrize(("dtype", "hf32"), [("bf16", 0), ("f32", 0), ("f32", 1)])
@pytest.mark.parametrize("apart", [10, 44, 48, 52, 60])
def test_the_order_within_a_step_is_fixed(bench, dtype, hf32, apart):
    # Large products that cancel leave whatever the order of the additions has spared of the small ones.
    rng, line = np.random.default_rng(apart), 32 // DTYPES[dtype].size
    steps = rng.integers(128, 256, (20, 3, line)) / 128
    steps[..., :2] = np.array([1, -1]) * 2.0**apart
    a = rng.permuted(steps, axis=-1).reshape(20, -1).astype(DTYPES[dtype].numpy)
    b = np.tile(rng.integers(128, 256, 5) / 128, (3 * line, 1)).astype(a.dtype)
    c, _ = multiply(bench, f"set_ctrl {hf32} << 46\nmad.f32.{dtype} c, a, b, 20, {3 * line}, 5", a, b)
    np.testing.assert_array_equal(c, in_pairs(a, b))


def test_the_order_within_a_step_is_fixed_in_f16(bench):
    rng = np.random.default_rng(16)
    a, b = (rng.integers(1024, 2048, shape) * 2.0**-24 for shape in ((20, 48), (48, 5)))
    a[:, 3::16], a[:, 8::16], b[3::16], b[8::16] = 2048, -2048, 512, 512
    a, b = a.astype(np.float16), b.astype(np.float16)
    c, _ = multiply(bench, "mad.f32.f16 c, a, b, 20, 48, 5", a, b)
    np.testing.assert_array_equal(c, in_pairs(a, b))


def test_a_sum_of_negative_zeros_is_positive(bench):
    a, b = np.full((2, 2), -0.0, np.float32), np.ones((2, 1), np.float32)
    c, _ = multiply(bench, "mad.f32 c, a, b, 2, 2, 1, 0", a, b, f32(-0.0, -0.0).reshape(2, 1))
    assert c.view(np.uint32).tolist() == [[0], [0]]


def test_a_negative_sum_that_underflows_keeps_its_sign(bench):
    c, _ = multiply(bench, "mad.f32 c, a, b, 2, 1, 1", f32(-1e-30, 1e-30).reshape(2, 1), f32(1e-30).reshape(1, 1))
    assert c.view(np.uint32).tolist() == [[0x80000000], [0]]
