"""Expressions follow C, whether they are folded, worked out at launch or lowered to scalar instructions."""

import random
import struct

import pytest

from ascemu.asm import assemble, listing
from ascemu.isa import AIV, F16, F32, Argument, AssemblyError, Bound, Register, calculate, evaluate


def constant(text):
    return assemble(f".equ V, {text}").constants["V"]


def lowered(source):
    lines = listing(assemble(source)).split(".aiv\n")[1].splitlines()
    return [" ".join(line.partition(" ; ")[0].split()) for line in lines]


def f32_bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3 << 1", 14), ("1 | 2 ^ 3 & 4", 3), ("1 < 2 == 1", 1), ("10 - 3 - 2", 5), ("-7 / 2", -3),
        ("-7 % 2", -1), ("-8 >> 1", -4), ("~0", -1), ("!5", 0), ("0xffffffffffffffff", -1), ("1 << 63", -(2**63)),
        ("0b101 + 0X1F + 010", 46), ("0x1e-1", 29), ("1ULL << 40", 2**40), ("0 ? 1 : 0 ? 2 : 3", 3),
        ("0 && 1 / 0", 0), ("3 || 1 / 0", 1), ("1 ? 2 : 1 / 0", 2), ("min(3, 1, 2) + max(4, 5)", 6),
        ("ceildiv(9, 4)", 3), ("align(33, 32)", 64), ("align(7, 3)", 9), ("abs(-3)", 3), ("sizeof(BF16)", 2),
        ("1e-5", 0.00001), ("1 / 4.0", 0.25), ("2.5f * 2", 5.0), ("-inf", float("-inf")), ("1 / sqrt(16)", 0.25),
        ("1.0 / 0", float("inf")), ("0.5 < 1", 1), ("f16_bits(1.0)", 0x3C00), ("f32(3) / 2", 1.5),
        ("divu(-1, 2)", 2**63 - 1), ("pipe_mte2 + event_id3", 7), ("cross_core_config(2, 4)", 0x421),
        ("nd_para(1, dst_nd_stride=256)", 1 | 256 << 32),
    ],
)  # fmt: skip
def test_constants_fold_as_in_c(text, value):
    folded = constant(text)
    assert (folded, type(folded)) == (value, type(value))


HEAD = ".param n, u32\n.param alpha, f32\n.input x, f16, n\n.buffer pad, ub, 64\n.buffer xs, ub, 100, slots=2\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("mov x1, n", ["mov x1, n"]),
        ("mov x1, 1 + x2 + 2 * 3", ["add x1, x2, 7"]),
        ("mov x1, (x1 + x2) * 4 * 8", ["add $0, x1, x2", "mul x1, $0, 32"]),
        ("mov x1, 5 - x2", ["sub x1, 5, x2"]),
        ("mov x1, x2 + x3 - x2", ["mov x1, x3"]),
        ("mov x1, 1 | x2 | 4", ["or x1, x2, 5"]),
        ("mov x1, x2 < 3 ? x4 : 7", ["slt $0, x2, 3", "sel x1, $0, x4, 7"]),
        ("add x1, x2 / 3, x2 / 3", ["div $0, x2, 3", "add x1, $0, $0"]),
        ("add $1, $0, x2 * 3", ["mul $2, x2, 3", "add $1, $0, $2"]),
        ("ld.gm.u16 x2, x + x1", ["add $0, x, x1", "ld.gm.u16 x2, $0 @ x"]),
        ("ld.ub.u16 x2, xs[1] + 2", ["ld.ub.u16 x2, xs[1] + 2"]),
        ("ld.ub.u16 x2, xs[x3] + 2", ["mul $0, x3, 128", "add $1, $0, 66", "ld.ub.u16 x2, $1 @ xs[x3]"]),
        ("ld.ub.u8 x2, xs[x3 & 1]", ["and $0, x3, 1", "mul $1, $0, 128", "add $2, $1, 64", "ld.ub.u8 x2, $2 @ xs[$0]"]),
        ("mov x1, alpha * 2 + x2", ["fmul $0, alpha, 2.0", "fadd x1, $0, x2"]),
        ("st.ub.f32 0, 1.0 / n", ["fdiv $0, 1.0, n", "st.ub.f32 0, $0"]),
        ("st.ub.f32 0, n + 1", ["add $0, n, 1", "cvt.f32.s64 $1, $0", "st.ub.f32 0, $1"]),
        ("mov x1, f32(x2) * 0.5", ["cvt.f32.s64 $0, x2", "fmul x1, $0, 0.5"]),
        ("st.ub.f16 0, x1 ? 1 : 0.5", [f"sel $0, x1, {0x3C00}, {0x3800}", "st.ub.f16 0, $0"]),
        ("mov x1, x2 ? 8 / x2 : 0", ["beq x2, 0, .L3", "div x1, 8, x2", "jmp .L4", ".L3:", "mov x1, 0", ".L4:"]),
    ],
)  # fmt: skip
def test_lowering_takes_the_fewest_instructions(source, expected):
    assert lowered(HEAD + source) == expected


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("st.ub.f16 0, 1", 0x3C00),
        ("st.ub.bf16 0, -2.0", 0xC000),
        ("st.ub.f16 0, bits(0x7e01)", 0x7E01),
        ("st.ub.s16 0, -1", 0xFFFF),
        ("st.ub.s16 0, 0xffff", 0xFFFF),
        ("st.ub.u8 0, 3.0", 3),
        ("st.ub.f16 0, n", Argument("n", F16)),
        ("st.ub.f16 0, alpha", Argument("alpha", F16)),
        ("st.ub.u16 0, n", Argument("n")),
        ("st.ub.f16 0, x3", Register(3)),
        ("mov x1, 1.5", f32_bits(1.5)),
        ('printf "%d %f %hf %f %x", 2, 2, 2, n, 2.0', (2, f32_bits(2), 0x4000, Argument("n", F32), f32_bits(2))),
    ],
)
def test_values_take_the_type_of_their_operand(source, value):
    (statement,) = assemble(HEAD + source).code[AIV]
    assert list(statement.operands.values())[-1] == value


@pytest.mark.parametrize(
    ("address", "bound"),
    [
        ("xs", Bound("xs")), ("x1 + xs - 2", Bound("xs")), ("xs[1]", Bound("xs", 1)), ("xs / 32", None),
        ("xs + pad", None), ("pad + xs / 32", Bound("pad")), ("64", None), ("x1 @ xs[x2]", Bound("xs", Register(2))),
        ("HALF", Bound("xs")), ("1 ? pad : xs", Bound("pad")),
    ],
)  # fmt: skip
def test_a_pointer_is_bound_to_the_one_name_that_it_adds(address, bound):
    code = assemble(f"{HEAD}.equ HALF, xs + 50\nld.ub.u8 x1, {address}").code[AIV]
    assert code[-1].bounds.get("address") == bound


@pytest.mark.parametrize("sign", "|+")
def test_a_packed_pointer_keeps_its_bound(sign):
    buffers = ".buffer c, l0c, 1024, at=2048\n.buffer bias, bt, 64, at=128\n"
    (mad,) = assemble(f"{buffers}.aic\nmad.f32.f16 c {sign} (bias << 32), 0, 0, 16, 16, 16, 0, 0, 1, 0").code["aic"]
    assert (mad.operands["dst"], mad.bounds) == (2048 | 128 << 32, {"dst": Bound("c")})


def wrap(value):
    return (value + 2**63) % 2**64 - 2**63


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


C = {
    "+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b, "/": quotient,
    "%": lambda a, b: a - quotient(a, b) * b, "&": lambda a, b: a & b, "|": lambda a, b: a | b,
    "^": lambda a, b: a ^ b, "<": lambda a, b: a < b, ">=": lambda a, b: a >= b, "==": lambda a, b: a == b,
}  # fmt: skip


def random_expression(rng, depth):
    """Its text, and a function from the values of p, q and r to its value."""
    if depth == 0:
        leaf = rng.choice(["p", "q", "r", "p", "q", 0, 1, 2, 7, -3, 2**62])
        return f"({leaf})", lambda v: v.get(leaf, leaf)
    (s, a), (t, b), (u, c) = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    sign, count = rng.choice([*C, "+", "-", "*"]), rng.randrange(64)
    return rng.choice(
        [(f"({s} {sign} {t})", lambda v: wrap(C[sign](a(v), b(v))))] * 10
        + [
            (f"({s} ? {t} : {u})", lambda v: b(v) if a(v) else c(v)),
            (f"({s} && {t})", lambda v: int(bool(a(v) and b(v)))),
            (f"({s} || {t})", lambda v: int(bool(a(v) or b(v)))),
            (f"({s} << {count})", lambda v: wrap(a(v) << count)),
            (f"({s} >> {count})", lambda v: a(v) >> count),
            (f"min({s}, {t})", lambda v: min(a(v), b(v))),
            (f"-{s}", lambda v: wrap(-a(v))),
            (f"~{s}", lambda v: ~a(v)),
        ]
    )


def interpret(code, registers):
    index = 0
    while index < len(code):
        name, operands = code[index].instruction.mnemonic, code[index].operands
        inputs = [registers.get(value, value) for key, value in operands.items() if key in "abc"]
        index += 1
        if name == "jmp" or (name == "beq" and inputs[0] == inputs[1]):
            index = operands["target"]
        elif name != "beq":
            registers[operands["rd"]] = calculate(name, *inputs)
    return registers


def test_random_expressions_agree_with_c_at_run_time_and_at_launch():
    rng, compared = random.Random(1), 0
    for _ in range(500):
        text, function = random_expression(rng, 5)
        try:
            code = assemble(f".reg p, x1, q, x2, r, x3\nmov p, {text}").code[AIV]
            launch = assemble(f".param p, s64\n.param q, s64\n.param r, s64\n.param v, s64, {text}")
        except AssemblyError as error:
            assert error.diagnostics[0].message == "division by zero"
            continue
        for _ in range(4):
            values = {name: rng.choice([0, 0, 1, -5, 12, 2**63 - 1]) for name in "pqr"}
            try:
                expected = function(values)
            except ZeroDivisionError:
                continue
            after = interpret(code, {Register(n): values[name] for n, name in enumerate("pqr", 1)})
            assert [after[Register(n)] for n in (1, 2, 3)] == [expected, values["q"], values["r"]], text
            assert evaluate(launch.parameters["v"].default, values) == expected, text
            compared += 1
    assert compared > 1500
