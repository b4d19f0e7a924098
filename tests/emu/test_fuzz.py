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
from ascemu.emu import Options, Preload, Stepper, resolve_shapes
from ascemu.isa import INSTRUCTIONS, PIPES_OF, Alu, Choice, Data, Jump, Number, Pointer, Reg, Space, load_chip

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


def wild_operand(rng, kind, old):
    """In place of the text `old`. The registers from x20 on hold wild values, which only the run can know."""
    if isinstance(kind, Reg):
        return f"{kind.file}{rng.randrange(3)}"
    if isinstance(kind, Choice):
        return rng.choice(list(kind.members))
    if not isinstance(kind, Pointer | Number | Data):
        return old
    if rng.random() < 0.35:
        return f"x{rng.randint(20, 25)}"
    if isinstance(kind, Number):
        return str(min(max(rng.choice(WILD), kind.low), kind.high))
    return rng.choice([str(rng.choice(WILD)), f"{old} + {rng.choice([1, 32, 512, -32])}"])


def wild_example(rng, instruction):
    """Its example, which gives it all that it needs, with another type or some other operands."""
    lines = instruction.example.splitlines()
    for at, line in enumerate(lines):
        name, _, rest = line.partition(" ")
        if not f"{name}.".startswith(f"{instruction.mnemonic}."):
            continue
        if rng.random() < 0.4:
            name = ".".join([instruction.mnemonic, *map(str, rng.choice(instruction.types))])
        fields, operands = re.split(r", (?![^(]*\))", rest) if rest else [], instruction.forms[0].written()
        for index in sorted(rng.sample(range(len(operands)), min(len(operands), rng.randint(1, 2)))):
            each = operands[index]
            if index < len(fields) and "=" not in fields[index]:
                fields[index] = wild_operand(rng, each.kind, fields[index])
            elif "vf" not in instruction.within and f"{each.name}=" not in rest:
                fields.append(f"{each.name}={wild_operand(rng, each.kind, '0')}")
        lines[at] = f"{name} {', '.join(fields)}"
    return [f".{instruction.cores[-1]}", *(f"mov x{n}, {rng.choice(WILD)}" for n in range(20, 26)), *lines]


def runs_or_is_refused(rng, lines, chip):
    """Gives whether it ran."""
    source = "\n".join(lines)
    options = rng.choice([{}, {}, {"trace": 100}, {"replay": 1}, {"dirty": True}])
    try:
        kernel = ascemu.assemble(source, chip=chip)
        spaces = {space for kind in kernel.code for space in chip.arch.cores[kind].spaces} & {Space.UB, Space.L1}
        preload = [Preload(space, 0, np.arange(8192).astype(np.uint8)) for space in spaces]
        result = ascemu.run(
            kernel, ones_for(kernel, chip), blocks=2, preload=preload, instruction_limit=5000, **options
        )
        assert json.loads(json.dumps(result.to_dict()))["cycles"] >= 0
    except ascemu.InputError:
        return False
    except Exception as error:
        error.add_note(f"{source}\n{options} on the {chip.name}")
        raise
    return True


def ones_for(kernel, chip):
    shapes = resolve_shapes(kernel, {}, 2, chip).shapes
    return {it.name: np.ones(shapes[it.name], it.dtype.numpy) for it in kernel.tensors.values()}


def own_instructions(chip):
    return [each for name, each in chip.arch.instructions.items() if each is not INSTRUCTIONS.get(name)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "count"), [("950pr", 60), ("310p3", 15), ("310b1", 10), ("910a", 10)])
def test_the_other_chips_examples_with_wild_operands(name, count, seed):
    rng, chip = random.Random(seed), load_chip(name)
    chosen = rng.choices(own_instructions(chip), k=count)
    assert sum(runs_or_is_refused(rng, wild_example(rng, each), chip) for each in chosen) > count // 3


STRAY_LINES = [
    ".vf", ".endvf", ".simt 33", ".simt x1, x2", ".endsimt", "vloop x1, 3", "endloop", ".chip", ".chip 310p3", ".aic",
    ".aiv", "out:", "beq x1, 0, out", "call out", "halt", ".equ v0, 1", ".equ NORM, 3", "mov x1, v0", "syncthreads",
]  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["950pr", "310p3"])
def test_stray_directives_in_and_around_functions_and_sections(name, seed):
    rng, chip, ran = random.Random(seed), load_chip(name), 0
    for each in rng.choices(own_instructions(chip), k=30):
        lines = [f".chip {name}", f".{each.cores[-1]}", *each.example.splitlines()]
        for stray in rng.choices(STRAY_LINES, k=rng.randint(1, 2)):
            at = rng.randint(1, len(lines))
            lines[at : at + rng.choice([0, 0, 1])] = [stray]
        ran += runs_or_is_refused(rng, lines, chip)
    assert ran < 30


DEPENDENT_HEAD = """
.input x, f32, 3 * 1024
.input k, u32, 3 * 1024
.output z, u32, 3 * 1024
.buffer xs, ub, 4096
.buffer ks, ub, 4096
.buffer zs, ub, 4096
.equ BITS, ks
.equ OFFSETS, ks + 1024
.equ BLOCKS, ks + 2048
.equ ROWS, ks + 3072
.equ POINTER, ks + 3584
    get_block_idx x30
    vector_dup.u32 zs, 0, 16
    pipe_barrier V
    copy_gm_to_ubuf xs, x + x30 * 4096, len_burst=128
    copy_gm_to_ubuf ks, k + x30 * 4096, len_burst=128
    set_flag MTE2, V, 0
    wait_flag MTE2, V, 0
"""
DEPENDENT_TAIL = """
    set_flag V, MTE3, 0
    wait_flag V, MTE3, 0
    copy_ubuf_to_gm z + x30 * 4096, zs, len_burst=128
"""


def dependent_data(rng, kernel, are_alike):
    """Scores, and the bits, offsets, block numbers and address that steer each of three blocks."""
    xs, ks = kernel.buffers["xs"].address, kernel.buffers["ks"].address
    steering = [
        [
            rng.integers(0, 1 << 32, 256) * rng.choice([0, 1, 1, 1]),
            4 * rng.integers(0, 1024, 256),
            32 * rng.integers(0, 128, 256),
            (xs // 32 + rng.integers(0, 96, 256)).astype(np.uint16).view(np.uint32),
            np.full(128, ks + 32 * rng.integers(0, 16)),
        ]
        for _ in range(3)
    ]
    k = np.concatenate([part for block in range(3) for part in steering[0 if are_alike else block]])
    return {"x": rng.normal(size=3072).astype(np.float32), "k": k.astype(np.uint32)}


def dependent_work(rng):
    """Some lines, and the instruction that reads the register which they fill."""
    n, dst, src = rng.randint(1, 4), f"zs + {512 * rng.randrange(4)}", f"xs + {256 * rng.randrange(8)}"
    lists = ", ".join(f"xs + {1024 * i + 8 * rng.randrange(64)}" for i in range(4))
    lengths = ", ".join(str(rng.randint(0, 48)) for _ in range(4))
    rows = [", ".join(f"{dst} + {32 * (8 * half + i)}" for i in range(8)) for half in range(2)]
    addresses = f"set_va_reg_sb VA0, {rows[0]}\nset_va_reg_sb VA1, {rows[1]}\n"
    addresses += f"vld_va_reg VA2, ROWS + {32 * n}, L128\nvld_va_reg VA3, ROWS, H128\n"
    pattern, exhausted = rng.choice([0, 0, 0, 1, 5]), rng.choice([0, 1, 1])
    compact = f"vreducev2.u{rng.choice([16, 32])} {dst}, {src}, BITS, {n}, 1, {pattern}, 8, {rng.randint(0, 2)}"
    merge = f"vmrgsort4.f32 {dst}, {lists}, 1, {lengths}, {exhausted}, {rng.choice([3, 7, 15])}"
    choices = [
        *[(compact, "get_rsvd_cnt"), (merge, "get_vms4_sr")] * 2,
        (f"vgather.u32 {dst}, OFFSETS, xs, 8, {n}", None),
        (f"vgatherb.u32 {dst}, BLOCKS, xs, 8, 1, {n}", None),
        (f"set_cmpmask POINTER\nvsel.f32 {dst}, {src}, xs, {n}, mode=2", None),
        (f"{addresses}scatter_vnchwconv_b{rng.choice([16, 32])} VA0, VA2, {n}, {16 * (n > 1)}, 1", None),
        (f"vcmax.f32 {dst}, {src}, {n}", "get_max_min_cnt"),
        (f"vcadd.f32 {dst}, {src}, {n}, mode=1", "get_acc_val"),
    ]
    return rng.choice(choices)


def dependent_program(rng):
    lines, getters = [DEPENDENT_HEAD], {}
    for _ in range(rng.randint(2, 6)):
        work = [dependent_work(rng) for _ in range(rng.randint(1, 3))]
        getters |= {getter: None for _, getter in work if getter}
        body = [f"{text}\npipe_barrier V" for text, _ in work]
        if rng.random() < 0.4:  # V is parked meanwhile, and a query may end the turn before it is released
            body = ["wait_flag MTE2, V, 1", *body, rng.choice(["", "get_sys_cnt x2"]), "set_flag MTE2, V, 1"]
        lines += body
        lines += [f'{getter} x1\nprintf "{getter} %d\\n", x1' for getter in getters if rng.random() < 0.7]
    return "\n".join([*lines, DEPENDENT_TAIL])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_drivers_agree_on_instructions_that_depend_on_data(seed):
    rng = random.Random(seed)
    for _ in range(3):
        source, blocks = dependent_program(rng), rng.choice([1, 3])
        kernel = ascemu.assemble(source)
        args = dependent_data(np.random.default_rng(seed), kernel, are_alike=rng.random() < 0.5)
        checked = ascemu.run(kernel, args, blocks=blocks)
        assert checked.errors == [], source
        for timing in (0, 1 + seed):
            replayed = ascemu.run(kernel, args, blocks=blocks, replay=timing)
            assert replayed.stdout == checked.stdout, source
            assert replayed.outputs["z"].tobytes() == checked.outputs["z"].tobytes(), source
        stepper = Stepper(kernel, args, blocks, load_chip(), Options())
        with stepper.running():
            assert list(stepper.happenings)[-1].kind == "over"
        assert (stepper.cycle, stepper.instructions) == (checked.cycles, checked.instructions), source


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
