"""A listing assembles to the program that it lists, and no damage to a source gives a traceback."""

import random
import re
from pathlib import Path

import pytest

from ascemu.asm import assemble, listing
from ascemu.isa import INSTRUCTIONS, AssemblyError, load_chip

SOURCE = (Path(__file__).parent / "everything.s").read_text(encoding="utf-8")


def program(kernel):
    code = {
        core: [(s.instruction, s.form, s.types, s.operands, s.bounds, s.waived, s.location.origin) for s in statements]
        for core, statements in kernel.code.items()
    }
    tables = (kernel.parameters.values(), kernel.tensors.values(), kernel.buffers.values(), kernel.requirements)
    declared = [entry[:-1] for table in tables for entry in table]
    return code, declared, kernel.name, kernel.blocks, kernel.vector_cores, kernel.register_names


def check_round_trip(kernel):
    assert program(assemble(listing(kernel))) == program(kernel)


def test_a_listing_assembles_to_the_same_program():
    check_round_trip(assemble(SOURCE))


def test_the_example_of_every_instruction_makes_the_round_trip():
    for instruction in INSTRUCTIONS.values():
        check_round_trip(assemble(f".{instruction.cores[-1]}\n{instruction.example}"))


def test_the_memory_map_counts_shared_bytes_once():
    text = listing(assemble(".buffer a, l0a, 8192, slots=2\n.buffer b, l0a, 512, at=a"), load_chip())
    assert ";   l0a: 16,384 bytes of 65,536 (25%)\n;     0x00000 to 0x04000  a  2 x 8,192\n" in text


def mutate(rng, tokens):
    extras = [*'()[]@=,:?"\\$.\n\0，', "/*", "1e999", "0x", "nan", "1 << 63", "-1", "0", "2.5", "$0", "x31", ".endm"]
    tokens = list(tokens)
    for _ in range(rng.randint(1, 2)):
        at, other = rng.randrange(len(tokens)), rng.choice(rng.choice([tokens, extras]))
        tokens[at] = rng.choice(["", other, other, f"{tokens[at]} {rng.choice('+-*/|<')} {other}"])
    return "".join(tokens)


@pytest.mark.parametrize("seed", range(2))
def test_a_damaged_source_is_refused_or_still_makes_the_round_trip(seed):
    rng, tokens, accepted = random.Random(seed), re.findall(r" *(?:[\w.]+|\S|\n)", SOURCE), 0
    for _ in range(100):
        try:
            kernel = assemble(mutate(rng, tokens))
        except AssemblyError as error:
            assert error.diagnostics and all(
                diagnostic.message and diagnostic.marks for diagnostic in error.diagnostics
            )
        else:
            check_round_trip(kernel)
            accepted += 1
    assert 0 < accepted < 100


def test_the_examples_of_the_manual_assemble():
    manual = (Path(__file__).parents[2] / "docs" / "assembly.md").read_text(encoding="utf-8")
    add, fills, _ = map(assemble, re.findall(r"```asm\n(.*?)```", manual, re.DOTALL))
    assert add.name == "add"
    assert [s.name for s in fills.code["aiv"][1::2]] == [f"vector_dup.{t}" for t in ("f32", "f16", "u16", "f16")]
