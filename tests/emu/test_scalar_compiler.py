"""Compiled scalar code against a plain interpreter, on random programs with tangled control flow."""

import random

import numpy as np
import pytest

import ascemu

REGISTERS = range(1, 7)
OPERATIONS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "shl": lambda a, b: a << b if 0 <= b < 64 else 0,
    "shr": lambda a, b: a >> b if 0 <= b < 64 else -(a < 0),
    "min": min,
    "max": max,
}
BRANCHES = {"beq": int.__eq__, "bne": int.__ne__, "blt": int.__lt__, "bge": int.__ge__}


def wrapped(value):
    return (value + 2**63) % 2**64 - 2**63


def random_program(rng):
    """Each backward jump spends some of x9, so every program ends."""
    size, program = rng.randint(4, 30), []

    def operand():
        return rng.choice([*(f"x{r}" for r in REGISTERS), 0, 1, 3, -1, 63, 2**62 + 12345, -(2**63), 0x7FFFFFFF])

    kinds = rng.choice([["alu"] * 4 + ["branch"], ["alu"] * 5 + ["branch"] * 3 + ["print", "memory", "call", "ret"]])
    for index in range(size):
        kind, target, result = rng.choice(kinds), rng.randint(0, size), f"x{rng.choice(REGISTERS)}"
        if kind == "alu":
            lines = [(rng.choice(list(OPERATIONS)), result, operand(), operand())]
        elif kind == "print":
            lines = [("printf", '"%d "', operand())]
        elif kind == "memory":
            lines = [("st.ub.s64", 0, operand()), ("ld.ub.s64", result, 0)]
        elif kind == "ret":
            lines = [("ble", "x8", 0, f"l{index + 1}"), ("sub", "x8", "x8", 1), ("ret",)]
        else:
            lines = [("add", "x9", "x9", 1), ("bge", "x9", 200, f"l{index + 1}")] if target <= index else []
            if kind == "call":
                lines += [("add", "x8", "x8", 1), ("call", f"l{target}")]
            else:
                lines += [(rng.choice(list(BRANCHES)), operand(), operand(), f"l{target}")]
        program += [(f"l{index}:",), *lines]
    return [*program, (f"l{size}:",)]


def interpret(program):
    labels = {line[0][:-1]: index for index, line in enumerate(program) if line[0].endswith(":")}
    registers, stack, printed, counts = dict.fromkeys((f"x{r}" for r in range(10)), 0), [], "", [0] * len(program)
    pc = memory = 0
    while pc < len(program):
        name, *operands = program[pc]
        values = [registers.get(operand, operand) for operand in operands]
        counts[pc] += 1
        pc += 1
        if name in OPERATIONS:
            registers[operands[0]] = wrapped(OPERATIONS[name](*values[1:]))
        elif name in (*BRANCHES, "ble") and BRANCHES.get(name, int.__le__)(*values[:2]):
            pc = labels[operands[2]]
        elif name == "call":
            stack.append(pc)
            pc = labels[operands[0]]
        elif name == "ret":
            pc = stack.pop()
        elif name == "printf":
            printed += f"{values[1]} "
        elif name == "st.ub.s64":
            memory = values[1]
        elif name == "ld.ub.s64":
            registers[operands[0]] = memory
    ran = [count for count, line in zip(counts, program, strict=True) if not line[0].endswith(":")]
    return list(registers.values()), printed, ran


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_match_an_interpreter(seed):
    rng = random.Random(seed)
    for _ in range(40):
        program = random_program(rng)
        registers, printed, counts = interpret(program)
        source = "\n".join(f"{name} {', '.join(map(str, operands))}" for name, *operands in program)
        kernel = ascemu.assemble(source)
        result = ascemu.run(kernel, keep_state=True)
        by_line = {s.location.line: count for s, count in zip(kernel.code["aiv"], result.counts["aiv"], strict=True)}
        assert result.cores[0].state.registers[:10] == registers, source
        assert (result.stdout, list(by_line.values()), result.instructions) == (printed, counts, sum(counts)), source
        assert result.diagnostics == []


def test_a_long_plain_loop_takes_a_cycle_an_instruction():
    result = ascemu.run(ascemu.assemble("again: add x1, x1, 1\nblt x1, 300000, again"))
    assert (result.instructions, result.cycles) == (600_000, 600_000)


def test_loops_nest_deeper_than_python_allows():
    depth = 25
    heads = [f"l{n}: add x31, x31, 1" for n in range(depth)]
    tails = [f"add x{n + 1}, x{n + 1}, 1\nblt x{n + 1}, 2, l{n}" for n in reversed(range(depth))]
    result = ascemu.run(ascemu.assemble("\n".join(heads + tails)), keep_state=True)
    # Loop n goes back once in all, and then runs the heads from n on again.
    assert result.cores[0].state.registers[31] == depth + sum(depth - n for n in range(depth))


@pytest.mark.parametrize("body", ["", "add x1, x1, 1", "vector_dup.f16 0, 0\npipe_barrier V", "ld.ub.u8 x1, 0"])
def test_an_endless_loop_meets_the_limit(body):
    result = ascemu.run(ascemu.assemble(f"again: {body}\njmp again"), blocks=3, instruction_limit=5000)
    assert [found.code for found in result.diagnostics] == ["instruction-limit"]
    assert 5000 < result.instructions < 25_000


def test_an_operand_that_has_overflowed_wraps(bench):
    source = "mov x1, 1 << 62\nmul x2, x1, 4\nvector_dup.u16 z + x2, 7, x2 + 1\nmov x2, 0"
    assert bench.run(source, z=np.zeros(128, np.uint16))["z"].tolist() == [7] * 128
