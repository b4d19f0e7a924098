"""Arithmetic, logic and comparisons on registers."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from ascemu.tools.bench import Bench

from ..vector import exact
from .computing import (
    AT_REST,
    BY_OPERAND,
    EXPOSE,
    SATURATING,
    TYPES,
    array,
    masked,
    random,
    random_bits,
    register,
    run,
    same,
)

INTEGERS = ["s8", "u8", "s16", "u16", "s32", "u32"]
FLOATS = ["f16", "f32"]
NUMBERS = [*INTEGERS, *FLOATS, "bf16"]
NAN, INF = math.nan, math.inf


def cases(table):
    return [(mnemonic, name, formula) for mnemonic, (names, formula) in table.items() for name in names]


def in_f64(function):
    return lambda a: function(a.astype(np.float64))


UNARY = {
    "vabs": (["s8", "s16", "s32", *FLOATS], np.abs),
    "vneg": (["s8", "s16", "s32", *FLOATS], np.negative),
    "vnot": (INTEGERS, np.invert),
    "vexp": (["f32"], in_f64(np.exp)),
    "vln": (FLOATS, in_f64(np.log)),
    "vsqrt": (FLOATS, in_f64(np.sqrt)),
    "vrelu": (["s32", *FLOATS], lambda a: np.where(a > 0, a, 0)),
}
BINARY = {
    "vadd": (NUMBERS, np.add),
    "vsub": (NUMBERS, np.subtract),
    "vmul": (NUMBERS, np.multiply),
    "vdiv": (["f32"], np.divide),
    "vmod": (INTEGERS[2:], np.mod),
    "vmax": (NUMBERS, np.maximum),
    "vmin": (NUMBERS, np.minimum),
    "vand": (INTEGERS, np.bitwise_and),
    "vor": (INTEGERS, np.bitwise_or),
    "vxor": (INTEGERS, np.bitwise_xor),
    "vprelu": (FLOATS, lambda a, b: np.where(a > 0, a, a * b)),
    "vabsdif": (FLOATS, lambda a, b: np.abs(a - b)),
}
WITH_SCALAR = {f"{it}s": BINARY[it] for it in ("vadd", "vmul", "vmax", "vmin")} | {"vlrelu": BINARY["vprelu"]}


@pytest.mark.parametrize(("mnemonic", "name", "formula"), cases(UNARY | BINARY | WITH_SCALAR))
def test_live_lanes_follow_numpy_and_the_others_are_zero(mnemonic, name, formula):
    a, b, bits = random(name, 0), random(name, 1), random_bits()
    operand, more = (
        ("", ()) if mnemonic in UNARY else ("v1,", (b,)) if mnemonic in BINARY else ("3,", (array(name, 3),))
    )
    got, _ = run(f"{mnemonic}.{name} v3, v0, {operand} p1, MODE_ZEROING", a, b, mask=bits)
    with np.errstate(all="ignore"):
        same(got, name, masked(array(name, formula(a, *more)), bits))


def test_a_merge_keeps_the_lanes_that_are_off():
    a, b, bits = random("f32", 0), random("f32", 1), random_bits()
    got, _ = run("vmov.f32 v3, v1\nvmul.f32 v3, v0, v0, p1, MODE_MERGING", a, b, mask=bits)
    same(got, "f32", np.where(bits[::4], a * a, b))


@pytest.mark.parametrize(
    ("line", "a", "b", "plain", "saturated"),
    [
        ("vadd.f16", [65504, INF, 6e-8], [65504, -INF, 6e-8], [INF, NAN, 1.2e-7], [65504, 0, 1.2e-7]),
        ("vadd.f32", [3e38, NAN], [3e38, 1], [INF, NAN], [INF, NAN]),
        ("vadd.bf16", [3e38, NAN], [3e38, 1], [INF, NAN], [INF, NAN]),
        ("vadd.s16", [-32768, 32767], [-32768, 32767], [0, -2], [-32768, 32767]),
        ("vsub.u8", [1, 9], [2, 2], [255, 7], [0, 7]),
        ("vmul.s32", [-(2**31), 2**31 - 1], [-(2**31), 2**31 - 1], [0, 1], [2**31 - 1] * 2),
        ("vmul.u32", [2**32 - 1], [2**32 - 1], [1], [2**32 - 1]),
        ("vmax.f16", [-0.0, 0, NAN, -INF], [0, -0.0, 1, -INF], [0, 0, NAN, -INF], [0, 0, 0, -65504]),
        ("vmin.f32", [-0.0, 0, 1, INF], [0, -0.0, NAN, INF], [-0.0, -0.0, NAN, INF], [-0.0, -0.0, NAN, INF]),
        ("vdiv.f16", [1, 0, 1e-5, 0.01], [-0.0, 0, 1e-4, 1000], [-INF, NAN, 0, 0], [-65504, 0, 0, 0]),
        ("vdiv.s32", [-7, 7, 5, -(2**31)], [2, -2, 0, -1], [-3, -3, -1, -(2**31)], [-3, -3, -1, -(2**31)]),
        ("vdiv.u16", [65535, 5], [2, 0], [32767, 65535], [32767, 65535]),
        ("vmod.s16", [-7, 7, 5, -32768], [3, -3, 0, -1], [2, -2, 0, 0], [2, -2, 0, 0]),
        ("vprelu.f16", [0, -0.0, -0.0, INF], [NAN, INF, 2, 0], [0, NAN, -0.0, INF], [0, 0, -0.0, 65504]),
        ("vexp.f16", [12, -10, -INF, 1], None, [INF, 0, 0, math.e], [65504, 0, 0, math.e]),
        ("vexp.f32", [-88, 89], None, [0, INF], [0, INF]),
        ("vln.f16", [-0.0, -1, 1e-5, 1], None, [-INF, NAN, -INF, 0], [-65504, 0, -65504, 0]),
        ("vsqrt.f32", [-0.0, 1e-40, -1, INF], None, [-0.0, 0, NAN, INF], [-0.0, 0, NAN, INF]),
        ("vneg.f16", [0, -0.0, INF, NAN], None, [-0.0, 0, -INF, NAN], [-0.0, 0, -65504, 0]),
        ("vabs.s8", [-128, -5], None, [-128, 5], [-128, 5]),
        ("vrelu.f16", [-0.0, NAN, INF, -INF], None, [0, NAN, INF, 0], [0, 0, 65504, 0]),
    ],
)  # fmt: skip
def test_special_values_with_and_without_saturation(line, a, b, plain, saturated):
    name = line.split(".")[1]
    for ctrl, expected in ((AT_REST, plain), (SATURATING, saturated)):
        lines = f"{line} v3, v0, {'v1,' if b else ''} p1"
        got, _ = run(lines, register(name, *a), register(name, *b or a), ctrl=ctrl)
        same(got, name, register(name, *expected))


def test_ctrl_starts_with_bits_60_48_and_3():
    after = Bench("950pr").run(f"get_ctrl x1\nset_ctrl {BY_OPERAND}\nget_ctrl x2\nset_ctrl x1")
    assert after.registers[1:3] == [0x1001000000000008, 0x0001000000000008]
    assert after.codes == []


@pytest.mark.parametrize("name", INTEGERS)
@pytest.mark.parametrize(("mnemonic", "direction"), [("vshl", 1), ("vshr", -1)])
def test_a_shift_may_pass_the_width_or_go_backwards(name, mnemonic, direction):
    def shifted(counts):
        pairs = zip(a.tolist(), (direction * counts).tolist(), strict=True)
        return [exact.wrap(x << n if n >= 0 else x >> -n, TYPES[name]) for x, n in pairs]

    a = random(name, 0)
    counts = np.resize(np.arange(-40, 41), a.size)
    lines = f"{mnemonic}.{name} v3, v0, v1, p1\n{mnemonic}s.{name} v4, v0, 37 * x1 - 3 * (x1 ^ 1), p1"
    by_lanes, by_scalar = run(lines, a, array(name, counts))
    same(by_lanes, name, shifted(counts))
    same(by_scalar, name, shifted(np.repeat([-3, 37], a.size // 2)))


@pytest.mark.parametrize("name", ["s32", "u32"])
def test_vmull_gives_both_halves(name):
    a, b, bits = random(name, 0), random(name, 1), random_bits()
    halves = run(f"vmull.{name} v3, v4, v0, v1, p1", a, b, mask=bits)
    products = a.astype(object) * b.astype(object)
    for got, shift in zip(halves, (0, 32), strict=True):
        same(got, "u32", masked(array("u32", products >> shift & 0xFFFFFFFF), bits))


@pytest.mark.parametrize(("stem", "operation"), [("vadd", operator.add), ("vsub", operator.sub)])
def test_carries_make_arithmetic_of_64_bits(stem, operation):
    a, b = random("u64", 0, 2), random("u64", 1, 2)
    b[:8] = a[:8]
    b[8:16] = ~a[8:16]
    split = "vdintlv.u32 v5, v6, v0, v0\nvdintlv.u32 v7, v8, v1, v1"
    chain = f"{split}\n{stem}c.u32 p3, v5, v5, v7, p1\n{stem}cs.u32 p2, v6, v6, v8, p3, p1\nvintlv.u32 v3, v4, v5, v6"
    got, carries = run(f"{chain}\n{EXPOSE}", a, b)
    same(got, "u64", operation(a, b))
    expected = a + b < a if stem == "vadd" else a >= b
    assert carries.view("u4").reshape(2, 2, 32)[:, 0].ravel().tolist() == expected.tolist()


@pytest.mark.parametrize("name", [*FLOATS, "bf16"])
def test_a_fused_product_and_sum_round_once(name):
    dtype = TYPES[name]
    a, b, c = (random(name, seed) for seed in range(3))
    c[::2] = -(a * b)[::2]
    # A product that lies on a tie, and an addend too small for f64 to notice in f32 and bf16.
    a[:2], b[:2] = 1 + 2.0 ** -exact.FORMATS[dtype][0], 1.5
    c[:2] = np.array([1, -1]) * (2.0**-24 if name == "f16" else 2.0**-100)

    def fused(*arrays):
        rows = zip(*(it.astype(np.float64).tolist() for it in arrays), strict=True)
        return [exact.to_float(Fraction(x) * Fraction(y) + Fraction(z), dtype) for x, y, z in rows]

    lines = f"vmov.u8 v3, v2\nvmula.{name} v3, v0, v1, p1\nvmov.u8 v4, v0\nvmadd.{name} v4, v1, v2, p1"
    for got in run(lines, a, b, c):
        same(got, name, fused(a, b, c))
    if name != "bf16":
        got, _ = run(f"vmov.u8 v3, v2\nvaxpy.{name} v3, v0, 1.5, p1", a, b, c)
        same(got, name, fused(a, np.full(a.size, 1.5), c))


def test_a_fused_product_does_not_overflow_by_itself():
    sources = register("f32", 3e38, INF, 0, -0.0), register("f32", 3e38, 1, INF, 1), register("f32", -INF, 1, 1, -0.0)
    got, _ = run("vmov.u8 v3, v2\nvmula.f32 v3, v0, v1, p1", *sources)
    same(got, "f32", register("f32", -INF, INF, NAN, -0.0))


def test_vmula_wraps_integers():
    a, b, c = (random("s16", seed) for seed in range(3))
    same(run("vmov.u8 v3, v2\nvmula.s16 v3, v0, v1, p1", a, b, c)[0], "s16", a * b + c)


@pytest.mark.parametrize(("name", "part", "lanes"), [("f32", "EVEN", np.s_[:]), ("f16", "ODD", np.s_[1::2])])
def test_vexpdif_subtracts_in_f32(name, part, lanes):
    a, b, bits = random(name, 0), random(name, 1), random_bits()
    got, _ = run(f"vexpdif.f32.{name} v3, v0, v1, p1, PART_{part}", a, b, mask=bits)
    powers = np.exp((a.astype("f4") - b.astype("f4")).astype("f8"))
    same(got, "f32", np.where(bits[:: a.itemsize], powers, 0)[lanes])


def test_vmulscvt_rounds_ties_away():
    got, _ = run("vmulscvt.f16.f32 v3, v0, 0.5, p1, PART_ODD", register("f32", 4098, -4098, 1e6, 3))
    same(got, "f16", register("f16", 0, 2050, 0, -2050, 0, INF, 0, 1.5))


@pytest.mark.parametrize("name", ["u8", "s16", "f16", "bf16", "u32", "f32"])
@pytest.mark.parametrize("relation", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_a_comparison_sets_the_lowest_bit_of_a_live_lane(name, relation):
    values = array(name, [0, 1, 2, -1, -0.0, NAN, INF] if TYPES[name].is_float else [0, 1, 2, -1])
    a, b = np.random.default_rng(0).choice(values, (2, 512 // values.itemsize))
    bits = random_bits()
    for stem, operand, right in (("vcmp", "v1", b), ("vcmps", "1", values[1])):
        lines = f"{stem}_{relation}.{name} p2, v0, {operand}, p1\nvsel.{name} v3, v0, v1, p2\n{EXPOSE}"
        chosen, predicate = run(lines, a, b, mask=bits)
        with np.errstate(all="ignore"):
            truths = getattr(operator, relation)(a, right) & bits[:: a.itemsize]
        assert predicate.view(f"u{a.itemsize}").tolist() == truths.tolist()
        same(chosen, name, np.where(truths, a, b))
