"""Which instruction, types and form a line means, and whether the hardware could take it."""

from collections.abc import Collection, Mapping
from typing import Any

from ascemu.isa import (
    DTYPES,
    WORD,
    Architecture,
    CoreSpec,
    Fault,
    Form,
    Instruction,
    Number,
    Operand,
    Pointer,
    Statement,
    Types,
    chips_accepting,
    chips_with,
    plural,
)

from . import habits
from .problems import Circumstantial, Problem, Unknown, suggest
from .syntax import ExpandedLine, Field


def mixed_core(arch: Architecture) -> CoreSpec:
    """The kind of core that `.mix` counts: that of which a block has the most."""
    return max(arch.cores.values(), key=lambda core: core.per_group)


def find_instruction(arch: Architecture, word: str, macros: Collection[str]) -> tuple[Instruction, Types]:
    parts = word.lower().split(".")
    for length in range(min(len(parts), 3), 0, -1):
        if instruction := arch.instructions.get(".".join(parts[:length])):
            return instruction, _types(arch, instruction, parts[length:])
    stem = parts[0]
    if stem in arch.refusals:
        raise Problem(f"{stem} is not available on {arch.title}: {arch.refusals[stem]}", chips_with(stem))
    if stem in macros:
        raise Problem(f"the macro {stem} is called before its definition", "move the definition up")
    if relatives := [mnemonic for mnemonic in arch.instructions if mnemonic.startswith(stem + ".")]:
        raise Problem(f"there is no instruction {'.'.join(parts[:2])}", "there are " + ", ".join(relatives))
    name = word.partition(".")[0]
    help = chips_with(stem) or _nearest(arch, word, macros)
    raise Unknown(f"there is no instruction or macro {name}", help, name=name)


def _nearest(arch: Architecture, word: str, macros: Collection[str]) -> str:
    name, known = word.partition(".")[0], [*arch.instructions, *macros]
    stem = name.lower()
    if habits.is_ascend_c(name):
        return suggest(stem, known, 0.85) or habits.ASCEND_C
    if (count := sum(mnemonic.startswith(stem + "_") for mnemonic in arch.instructions)) > 2:
        return f"{count} names start with {stem}_, and ascemu isa {stem} lists them"
    return habits.instruction_help(stem) or suggest(stem, known) or suggest(word, arch.instructions)


def _types(arch: Architecture, instruction: Instruction, names: list[str]) -> Types:
    suffix = ".".join(names)
    if suffix in instruction.aliases:
        return instruction.aliases[suffix]
    if all(name in arch.types for name in names):
        types = tuple(arch.types[name] for name in names)
        for spelling in (types, types[:1] if len(types) == 2 and types[0] is types[1] else types):
            if spelling in instruction.types:
                return spelling
    mnemonic = instruction.mnemonic
    choices = ", ".join("".join(f".{dtype}" for dtype in types) or "none" for types in instruction.types)
    if instruction.types == ((),):
        raise Problem(f"{mnemonic} takes no type suffix", f"write plain {mnemonic}")
    message = f"{mnemonic} does not take the type .{suffix}" if suffix else f"{mnemonic} needs a type suffix"
    if lacking := [name for name in names if name in DTYPES and name not in arch.types]:
        message += f": {arch.title} has no {lacking[0]}"
    ours = ".".join(habits.type_name(name) or name for name in names)
    if f".{ours}" in choices.split(", "):
        raise Problem(message, f"write .{ours}")
    is_known = names and all(name in DTYPES for name in names)
    others = chips_with(mnemonic, tuple(DTYPES[name] for name in names)) if is_known else ""
    raise Problem(message, f"it takes {choices}", notes=filter(None, [others]))


def check_core(arch: Architecture, instruction: Instruction, core: CoreSpec) -> None:
    if core.runs(instruction.cores):
        return
    other = next((arch.cores[kind] for kind in instruction.cores if kind in arch.cores), None)
    if other is None:
        raise Problem(f"{instruction.mnemonic} runs on no kind of core that {arch.title} has")
    message = f"{instruction.mnemonic} runs only on a {other.noun} core, but this is {core.noun} code"
    raise Circumstantial(message, f"put it after .{other.kind}")


def usage(instruction: Instruction, form: type[Form]) -> str:
    names = ", ".join(operand.name if operand.required else f"[{operand.name}]" for operand in form.operands)
    return f"it is: {instruction.mnemonic} {names}".strip()


def match_operands(instruction: Instruction, line: ExpandedLine) -> tuple[type[Form], list[tuple[Operand, Field]]]:
    """The form, and the operand that each field stands for. A `values` operand comes once for each value."""
    positional = [field for field in line.fields if not field.key]
    named = line.fields[len(positional) :]
    if any(not field.key for field in named):
        stray = next(field for field in named if not field.key)
        raise Problem("an operand without a name cannot follow one with a name", columns=stray.columns)
    usual = instruction.form_for(len(positional), bool(named))
    try:
        return usual, _match(instruction, usual, positional, named)
    except Problem as problem:
        first = problem
    if named:
        for form in instruction.forms[1:]:
            try:
                return form, _match(instruction, form, positional, named)
            except Problem:
                continue
    first.notes += [
        usage(instruction, form).replace("it is", "or", 1) for form in instruction.forms if form is not usual
    ]
    raise first


def _match(
    instruction: Instruction, form: type[Form], positional: list[Field], named: tuple[Field, ...]
) -> list[tuple[Operand, Field]]:
    operands, mnemonic = form.operands, instruction.mnemonic
    pairs = list(zip(operands, positional, strict=False))
    if extra := positional[len(operands) :]:
        if not operands or operands[-1].role != "values":
            most = f"at most {plural(len(operands), 'operand')}" if operands else "no operands"
            given = f"{len(positional)} {'is' if len(positional) == 1 else 'are'} given"
            message = f"{mnemonic} takes {most}, but {given}"
            raise Problem(message, usage(instruction, form), columns=(extra[0].columns[0], extra[-1].columns[1]))
        pairs += [(operands[-1], field) for field in extra]
    rest = {operand.name: operand for operand in operands[len(positional) :]}
    for field in named:
        if field.key not in rest:
            names = [operand.name for operand in operands]
            if field.key in names:
                raise Problem(f"{field.key} is given twice", usage(instruction, form), columns=field.columns)
            help = suggest(field.key, names) or usage(instruction, form)
            raise Problem(f"{mnemonic} has no operand named {field.key}", help, columns=field.columns, name=field.key)
        pairs.append((rest.pop(field.key), field))
    if missing := [name for name, operand in rest.items() if operand.required]:
        noun = "operands" if len(missing) > 1 else "operand"
        raise Problem(f"{mnemonic} needs its {noun} {', '.join(missing)}", usage(instruction, form))
    return pairs


def as_seen(operand: Operand, value: int) -> int:
    """A constant as the form gets it."""
    kind = operand.kind
    return value & WORD if isinstance(kind, Pointer) or (isinstance(kind, Number) and kind.high >= 1 << 63) else value


def check_constants(arch: Architecture, statement: Statement, core: CoreSpec) -> Fault | None:
    """What the form objects to, judging by the operands that are known now."""
    given: Mapping[str, Any] = statement.operands
    known: dict[str, Any] = {}
    for operand in statement.form.operands:
        value = given.get(operand.name, () if operand.role == "values" else operand.default)
        if isinstance(value, int):
            known[operand.name] = as_seen(operand, value)
        elif value is None or isinstance(value, str | tuple):
            known[operand.name] = value
    try:
        statement.form.check_constants(known, statement.types, core)
    except Fault as fault:
        fault.note = chips_accepting(arch, statement, known)
        return fault
    return None
