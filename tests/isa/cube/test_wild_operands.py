"""Whatever the operands of a copy or cube instruction are, the run ends with values or findings."""

import random

import pytest

import ascemu
from ascemu.isa import CODES, FAMILIES, Number, Pointer

SETTERS = {
    "aiv": ["set_mov_pad_val"],
    "aic": ["set_fmatrix", "set_l3d_rpt", "set_nd_para", "set_quant_pre", "set_fpc", "set_padding"],
}


def word(rng):
    return sum(rng.choice([0, 0, 1, 1, 1, 2, 4, 16, 32, 0xFFFF]) << shift for shift in range(0, 64, 16))


def operand_text(rng, operand):
    kind = operand.kind
    if isinstance(kind, Pointer):
        return "w" if kind.space == "gm" else rng.choice([0, 0, 0, 1024, 1024, 65024, 32, -1024, 1 << 40])
    if not isinstance(kind, Number) or kind.high >> 63:
        return word(rng) if isinstance(kind, Number) else 1
    usual = [operand.default] * 6 if operand.default is not None else [16, 32, 64] * 2
    return min(rng.choice([*usual, 0, 1, 2, 3, 16, rng.randint(0, kind.high), kind.high]), kind.high)


def random_lines(rng, instruction):
    core = rng.choice(instruction.cores)
    lines = [".workspace w, u8, 65536", f".{core}", *(f"{setter} {word(rng)}" for setter in SETTERS[core])]
    lines += rng.choice([[], [], ["set_atomic_f16"], ["set_atomic_s32"]])
    suffix = "".join(f".{dtype}" for dtype in rng.choice(instruction.types))
    operands = [operand_text(rng, operand) for operand in rng.choice(instruction.forms).operands]
    lines += [f"mov x{number}, {text}" for number, text in enumerate(operands, 1)]
    return "\n".join([*lines, f"{instruction}{suffix} " + ", ".join(f"x{n + 1}" for n in range(len(operands)))])


@pytest.mark.parametrize(
    "instruction", [each for each in FAMILIES["copy"] + FAMILIES["cube"] if len(each.forms[0].operands) > 1], ids=str
)
@pytest.mark.no_values
def test_random_operands_give_findings_and_no_exception(instruction):
    rng = random.Random(instruction.mnemonic)
    for _ in range(4):
        result = ascemu.run(ascemu.assemble(random_lines(rng, instruction)), blocks=rng.choice([1, 2]))
        assert all(found.code in CODES and found.message for found in result.diagnostics)
