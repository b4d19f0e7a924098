"""Scalar arithmetic and control flow. Inputs are loaded from UB, so that the assembler cannot fold them."""

import math
import operator

import numpy as np
import pytest
from ascemu.tools.bench import empty, f32, s64, u32

LOW, HIGH = -(2**63), 2**63 - 1
NAN, INF = math.nan, math.inf


def apply(bench, mnemonic, rows, given="s64", gives="s64"):
    """One run that applies an instruction to each row of inputs."""
    inputs = {"s64": s64, "f32": f32}[given](rows)
    size, lines = inputs.itemsize, []
    for row, values in enumerate(rows):
        lines += [f"ld.ub.{given} x{i + 2}, ins + {(row * len(values) + i) * size}" for i in range(len(values))]
        lines += [f"{mnemonic} x1, {', '.join(f'x{i + 2}' for i in range(len(values)))}"]
        lines += [f"st.ub.{gives} outs + {row * int(gives[1:]) // 8}, x1"]
    return bench.run("\n".join(lines), ins=inputs, outs=empty("ub", gives, len(rows)))


INTEGER = {
    "mov": [(LOW, LOW), (-1, -1)],
    "add": [(2, 3, 5), (HIGH, 1, LOW), (-1, -1, -2)],
    "sub": [(2, 3, -1), (LOW, 1, HIGH)],
    "mul": [(-4, 5, -20), (2**32, 2**32, 0), (HIGH, 2, -2)],
    "div": [(7, 2, 3), (-7, 2, -3), (7, -2, -3), (-7, -2, 3), (LOW, -1, LOW), (HIGH, 1, HIGH)],
    "rem": [(7, 2, 1), (-7, 2, -1), (7, -2, 1), (LOW, -1, 0)],
    "divu": [(7, 2, 3), (-1, 2, HIGH), (5, -1, 0), (-1, 1, -1)],
    "remu": [(7, 2, 1), (-1, 10, 5), (-2, -1, -2)],
    "and": [(0b1100, 0b1010, 0b1000), (-1, LOW, LOW)],
    "or": [(0b1100, 0b1010, 0b1110), (LOW, HIGH, -1)],
    "xor": [(0b1100, 0b1010, 0b0110), (-1, HIGH, LOW)],
    "shl": [(3, 4, 48), (1, 63, LOW), (1, 64, 0), (1, -1, 0)],
    "shr": [(48, 4, 3), (-7, 1, -4), (-1, 64, -1), (5, 64, 0)],
    "shru": [(48, 4, 3), (-1, 1, HIGH), (-1, 0, -1), (-1, 64, 0)],
    "min": [(2, 3, 2), (1, -1, -1)],
    "max": [(2, 3, 3), (1, -1, 1)],
    "sel": [(1, 5, 6, 5), (0, 5, 6, 6), (LOW, 5, 6, 5)],
}


@pytest.mark.parametrize("mnemonic", INTEGER)
def test_integer_arithmetic_wraps_at_64_bits(bench, mnemonic):
    rows = INTEGER[mnemonic]
    apply(bench, mnemonic, [row[:-1] for row in rows]).expect("outs", [row[-1] for row in rows])


@pytest.mark.parametrize("mnemonic", INTEGER)
def test_constant_operands_give_the_same(bench, mnemonic):
    rows = INTEGER[mnemonic]
    source = "\n".join(f"{mnemonic} x{i + 1}, {', '.join(map(str, row[:-1]))}" for i, row in enumerate(rows))
    assert bench.run(source).registers[1 : len(rows) + 1] == [row[-1] for row in rows]


@pytest.mark.parametrize("mnemonic", ["div", "rem", "divu", "remu"])
def test_division_by_zero_is_a_finding(bench, mnemonic):
    after = bench.run(f"ld.ub.u32 x1, zero\n{mnemonic} x2, 1, x1", zero=u32(0), expect="scalar-fault")
    assert after.result.errors[0].lines == [2]


def test_x0_stays_zero(bench):
    assert bench.run("mov x0, 5\nadd x1, x0, 1").registers[:2] == [0, 1]


PAIRS = [(1, 2), (2, 2), (3, 2), (-1, 2), (2, -1)]
TESTS = [
    ("seq", "beq", [0, 1, 0, 0, 0]),
    ("sne", "bne", [1, 0, 1, 1, 1]),
    ("slt", "blt", [1, 0, 0, 1, 0]),
    ("sle", "ble", [1, 1, 0, 1, 0]),
    ("sgt", "bgt", [0, 0, 1, 0, 1]),
    ("sge", "bge", [0, 1, 1, 0, 1]),
    ("sltu", "bltu", [1, 0, 0, 0, 1]),
    ("sleu", "bleu", [1, 1, 0, 0, 1]),
    ("sgtu", "bgtu", [0, 0, 1, 1, 0]),
    ("sgeu", "bgeu", [0, 1, 1, 1, 0]),
]


@pytest.mark.parametrize(("compare", "branch", "truth"), TESTS)
def test_comparisons_and_branches(bench, compare, branch, truth):
    apply(bench, compare, PAIRS).expect("outs", truth)
    source = f"""
    next:   ld.ub.s64 x2, pairs + x1 * 16
            ld.ub.s64 x3, pairs + x1 * 16 + 8
            mov x4, 1
            {branch} x2, x3, taken
            mov x4, 0
    taken:  st.ub.u8 outs + x1, x4
            add x1, x1, 1
            blt x1, 5, next
    """
    bench.run(source, pairs=s64(PAIRS), outs=empty("ub", "u8", 5)).expect("outs", truth)


def test_jmp_skips_and_halt_ends(bench):
    after = bench.run("jmp on\nmov x1, 1\non: mov x2, 2\nhalt\nmov x3, 3")
    assert after.registers[1:4] == [0, 2, 0]


def test_call_and_ret_nest(bench):
    source = """
            mov x1, 5
            mov x2, 1
            call factorial
            halt
    factorial:
            beq x1, 0, done
            mul x2, x2, x1
            sub x1, x1, 1
            call factorial
            add x3, x3, 1
    done:   ret
    """
    assert bench.run(source).registers[1:4] == [0, 120, 5]


@pytest.mark.parametrize("source", ["ret", "again: call again"])
def test_unbalanced_calls_are_a_finding(bench, source):
    assert bench.run(source, expect="scalar-fault").result.errors[0].lines == [1]


def float_pairs():
    edges = [0.0, -0.0, 1.0, -3.0, 1e-45, 3e38, INF, -INF, NAN]
    random = np.random.default_rng(1).standard_normal((10, 2)).tolist()
    return [(a, b) for a in edges for b in edges[::2]] + random


@pytest.mark.parametrize(
    ("mnemonic", "function"),
    [("fadd", operator.add), ("fsub", operator.sub), ("fmul", operator.mul), ("fdiv", operator.truediv)],
)
def test_float_arithmetic_is_ieee_single(bench, mnemonic, function):
    with np.errstate(all="ignore"):
        expected = function(*f32(float_pairs()).T)
    apply(bench, mnemonic, float_pairs(), "f32", "f32").expect("outs", expected)


@pytest.mark.parametrize(
    ("mnemonic", "rows"),
    [
        ("fmin", [(1, 2, 1), (0.0, -0.0, -0.0), (NAN, 1, NAN), (1, NAN, NAN)]),
        ("fmax", [(1, 2, 2), (-0.0, 0.0, 0.0), (NAN, 1, NAN), (1, NAN, NAN)]),
        ("fneg", [(1.5, -1.5), (0.0, -0.0), (-INF, INF)]),
        ("fabs", [(-1.5, 1.5), (-0.0, 0.0), (2, 2)]),
        ("fsqrt", [(6.25, 2.5), (2, 1.4142135), (-0.0, -0.0), (-1, NAN), (INF, INF)]),
    ],
)
def test_float_edges(bench, mnemonic, rows):
    apply(bench, mnemonic, [row[:-1] for row in rows], "f32", "f32").expect("outs", [row[-1] for row in rows])


@pytest.mark.parametrize(
    ("mnemonic", "truth"),
    [
        ("feq", [0, 1, 0, 0]),
        ("fne", [1, 0, 1, 1]),
        ("flt", [1, 0, 0, 0]),
        ("fle", [1, 1, 0, 0]),
        ("fgt", [0, 0, 1, 0]),
        ("fge", [0, 1, 1, 0]),
    ],
)
def test_float_comparisons(bench, mnemonic, truth):
    apply(bench, mnemonic, [(-2, -1), (0.0, -0.0), (2, 1), (NAN, NAN)], "f32").expect("outs", truth)


@pytest.mark.parametrize(
    ("types", "given", "gives", "rows"),
    [
        ("s32.f32", "f32", "s64", [(2.9, 2), (-2.9, -2), (3e9, 2**31 - 1), (-INF, -(2**31)), (NAN, 0)]),
        ("u32.f32", "f32", "s64", [(-1, 0), (3e9, 3_000_000_000), (5e9, 2**32 - 1)]),
        ("s64.f32", "f32", "s64", [(-(2.0**40), -(2**40)), (1e30, HIGH)]),
        ("u64.f32", "f32", "u64", [(2.0**63, 2**63), (1e30, 2**64 - 1)]),
        ("f16.f32", "f32", "u16", [(1, 0x3C00), (1 + 2**-11, 0x3C00), (1 + 3 * 2**-11, 0x3C02), (1e6, 0x7C00)]),
        ("bf16.f32", "f32", "u16", [(1 + 2**-8, 0x3F80), (1 + 3 * 2**-8, 0x3F82), (-2, 0xC000)]),
        ("f32.s64", "s64", "f32", [(-7, -7), (2**24 + 1, 2**24), (2**60 + 2**36 + 1, 2**60 + 2**37)]),
        ("f32.u64", "s64", "f32", [(-1, 2.0**64)]),
        ("f32.s32", "s64", "f32", [(0xFFFFFFFF, -1)]),
        ("f32.u32", "s64", "f32", [(0xFFFFFFFF, 2**32)]),
        ("f32.f16", "s64", "f32", [(0xBE00, -1.5), (1, 2**-24)]),
        ("f32.bf16", "s64", "f32", [(0x4049, 3.140625)]),
    ],
)
def test_cvt(bench, types, given, gives, rows):
    apply(bench, f"cvt.{types}", [row[:1] for row in rows], given, gives).expect("outs", [row[1] for row in rows])


def test_a_float_constant_gives_its_f32_bits(bench):
    assert bench.run("mov x1, 1.5\nfadd x2, x1, 1").registers[1:3] == [0x3FC00000, 0x40200000]
