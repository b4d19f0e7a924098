"""Seeded fuzzing: whatever assembles must run to a result, and bad chip files must be refused in words.

Set ASCEMU_FUZZ to a larger number of seeds for a longer hunt.
"""

import contextlib
import json
import os
import random
import re

import numpy as np
import pytest
from ascemu.tools.commands.chips import chip_file

import ascemu
from ascemu import kernels
from ascemu.emu import resolve_shapes
from ascemu.isa import INSTRUCTIONS, PIPES_OF, Alu, Data, Jump, Number, Pointer, load_chip

SEEDS = range(int(os.environ.get("ASCEMU_FUZZ", 4)))
WILD = [0, 1, 2, 8, 16, 31, 32, 255, 256, 4095, 65535, 196608, 2**31, 2**32 - 1, 2**44, 2**63 - 1, -1, -32, -(2**63)]
HEAD = ".inout t, u8, 16384\n.output z, u8, 4096\n"


def operand(rng, kind, core):
    if isinstance(kind, Pointer) and kind.space == "gm":
        return rng.choice(["t", "z", "t + x30 * 512", "t + 64 + L2_BYPASS", "t + x30 * x30 * 4", "x1"])
    if rng.random() < 0.04 and isinstance(kind, Pointer | Number | Data):
        return f"x{rng.randint(1, 6)}"
    if isinstance(kind, Pointer):
        return rng.choice([0, 0, 1024, 2048, 8192, "x30 * 1024"])
    if isinstance(kind, Number):
        value = rng.choice([0, 0, 1, 1, 1, 2, 3, 8, 16, 17, 64, kind.high if rng.random() < 0.1 else 1])
        return min(max(value, kind.low), kind.high)
    if isinstance(kind, Data):
        return rng.choice([0, 1, "x7"])
    choices = {"result": ["x7", "x8", "x1", "x0"], "label": ["top", "end"], "text": ['"text"'], "values": [""]}
    return rng.choice(choices.get(kind.role) or [pipe.name for pipe in PIPES_OF[core]] + ["ALL"])


def random_line(rng, core):
    """A line that assembles."""
    fitting = [each for each in INSTRUCTIONS.values() if core in each.cores]
    rare = [each for each in fitting if not isinstance(each.function, Alu) and not each.mnemonic.startswith("vconv")]
    ordering = [
        each for each in fitting if each.pipe is None or isinstance(each.function, Jump) or "." in each.mnemonic
    ]
    while True:
        instruction = rng.choice(rng.choice([fitting, rare, rare, ordering]))
        operands = (str(operand(rng, each.kind, core)) for each in rng.choice(instruction.forms).operands)
        name = ".".join([instruction.mnemonic, *map(str, rng.choice(instruction.types))])
        line = f"{name} {', '.join(filter(None, operands))}"
        with contextlib.suppress(ascemu.AssemblyError):
            ascemu.assemble(f"{HEAD}.{core}\ntop: {line}\nend:")
            return line


def random_program(rng):
    lines = [HEAD]
    for core in rng.choice([["aiv"], ["aiv"], ["aic"], ["aic", "aiv"]]):
        lines += [f".{core}", "get_block_idx x30", *(f"mov x{n}, {rng.choice(WILD)}" for n in range(1, 7))]
        body = ["top:", *(random_line(rng, core) for _ in range(rng.randint(1, 14))), "end:"]
        lines += [re.sub(r"\b(top|end)\b", rf"\1_{core}", line) for line in body]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_with_wild_operands(seed):
    rng = random.Random(seed)
    for _ in range(15):
        source = random_program(rng)
        options = rng.choice([{}, {}, {"trace": 100}, {"replay": 1}, {"dirty": True}, {"share_work": False}])
        args, blocks = {"t": np.arange(16384).astype(np.uint8)}, rng.choice([1, 3])
        try:
            result = ascemu.run(ascemu.assemble(source), args, blocks=blocks, instruction_limit=300, **options)
        except Exception as error:
            error.add_note(f"{source}\n{options} on {blocks} blocks")
            raise
        assert json.loads(json.dumps(result.to_dict()))["cycles"] > 0
        assert all(time.busy + time.stall <= core.cycles for core in result.cores for time in core.pipes.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_shortcuts_change_nothing_in_random_programs(seed):
    rng, compared = random.Random(-1 - seed), 0
    args = {"t": np.arange(16384).astype(np.uint8)}
    for _ in range(10):
        # Filled memories and a second round reach the paths for defined data.
        source = random_program(rng).replace("top_aiv:", "copy_gm_to_ubuf 0, t, len_burst=500\ntop_aiv:")
        source = source.replace("end_aiv:", "add x29, x29, 1\nblt x29, 3, top_aiv\nend_aiv:")
        kernel, seen = ascemu.assemble(source), []
        for options in ({"share_work": False}, {}, {"batch_data": False}):
            result = ascemu.run(kernel, args, blocks=3, instruction_limit=2000, **options)
            found = {(each.code, *sorted(each.lines)) for each in result.diagnostics}
            seen.append((found, [array.tobytes() for array in result.outputs.values()], result.stdout, result.cycles))
        if not any(code in ("cross-core-race", "instruction-limit") for found, *_ in seen for code, *_ in found):
            assert seen[0] == seen[1] == seen[2], source
            compared += 1
    assert compared


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_kernels(seed):
    rng, ran = random.Random(seed), 0
    for _ in range(12):
        bundled = kernels.find(rng.choice(kernels.names()))
        lines = bundled.source.splitlines()
        at = rng.choice([n for n, line in enumerate(lines) if line[:1] not in ";"])
        lines[at] = rng.choice(["", lines[at - 1], re.sub(r"\b\d+\b", lambda _: str(rng.choice(WILD)), lines[at])])
        with contextlib.suppress(ascemu.InputError):
            kernel = ascemu.assemble("\n".join(lines), include=[kernels.FOLDER])
            shapes = resolve_shapes(kernel, {}, 2, load_chip()).shapes
            args = {t.name: np.zeros(shapes[t.name], t.dtype.numpy) for t in kernel.tensors.values()}
            ran += ascemu.run(kernel, args, blocks=2, instruction_limit=1500).instructions > 0
    assert ran


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_chip_files(seed, tmp_path):
    rng, lines, refused = random.Random(seed), chip_file(load_chip()).splitlines(), 0
    kernel = ascemu.load(kernels.find("add").path)
    args = dict.fromkeys("xy", np.ones(3000, np.float16))
    values = [*map(str, WILD), "0.5", "1e-3", "nan", "inf", '"8"', "true", "[1]", "{}", "1979-05-27", ""]
    for _ in range(25):
        changed = lines.copy()
        at = rng.randrange(len(lines) // 2)
        changed[at] = re.sub(r"(?<== )[\d.]+", rng.choice(values), lines[at], count=1)[
            : rng.choice([30, 999, 999, 999])
        ]
        (tmp_path / "chip.toml").write_text("\n".join(changed))
        try:
            assert ascemu.run(kernel, args, blocks=2, chip=tmp_path / "chip.toml").cycles > 0
        except ascemu.InputError:
            refused += 1
    assert 0 < refused < 25
