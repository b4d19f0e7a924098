"""A kernel as source text again: lowered, with its memory map, and assembling to the same program."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ascemu.isa import (
    F16,
    F32,
    WORD,
    Argument,
    Body,
    Bound,
    Chip,
    Choice,
    CoreKind,
    Data,
    DType,
    Expression,
    Formula,
    InputError,
    Kernel,
    LaneForm,
    Location,
    Operand,
    Pipe,
    Reg,
    Register,
    Space,
    Statement,
    Value,
    chip_names,
    printf,
    routines,
)

from .check import mixed_core
from .expr import OPERATORS

_SIGNS = {mnemonic: sign for sign, mnemonic in OPERATORS.items()}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_PIPES = {pipe.value: pipe.name for pipe in Pipe}


def listing(kernel: Kernel, chip: Chip | None = None) -> str:
    """With a chip, the memory map also says how full each memory is."""
    if not isinstance(kernel, Kernel):
        raise InputError(f"listing takes a kernel from load or assemble, not {type(kernel).__name__}")
    parts = [_declarations(kernel), _memory_map(kernel, chip), *(_code(kernel, core) for core in kernel.code)]
    return "\n\n".join(text for part in parts if (text := "\n".join(part))) + "\n"


def quote(text: str) -> str:
    return (
        '"' + "".join(_ESCAPES.get(c) or (f"\\x{ord(c):02x}" if c < " " or "~" < c < "\xa0" else c) for c in text) + '"'
    )


def _integer(value: int) -> str:
    return str(value) if -(1 << 24) < value < 1 << 24 else hex(value & WORD)


def _float(bits: int, dtype: DType) -> str:
    """The shortest decimal that gives these bits."""
    value = dtype.decode(bits)
    for digits in range(1, 10):
        short = float(f"{value:.{digits}g}")
        if dtype.encode(short) == bits:
            return repr(short)
    return f"bits({bits:#x})"


def _formula(expression: Expression, real: bool = False, outer: bool = True) -> str:
    if not isinstance(expression, Formula):
        if isinstance(expression, Argument):
            return expression.name
        return _float(expression, F32) if real else _integer(expression)
    mnemonic, inputs = expression
    is_float = mnemonic.startswith("f")
    parts = [
        _formula(part, real and index > 0 if mnemonic == "sel" else is_float, False)
        for index, part in enumerate(inputs)
    ]
    name = mnemonic[1:] if is_float else mnemonic
    if sign := _SIGNS.get(name) or _SIGNS.get("s" + name):
        text = f" {sign} ".join(parts)
    elif name in ("sel", "neg"):
        text = "{} ? {} : {}".format(*parts) if name == "sel" else f"-{parts[0]}"
    else:
        return f"{name}({', '.join(parts)})"
    return text if outer else f"({text})"


def _declarations(kernel: Kernel) -> Iterator[str]:
    yield f".kernel {kernel.name if kernel.name.isascii() and kernel.name.isidentifier() else quote(kernel.name)}"
    if kernel.chip and kernel.chip.name in chip_names():
        yield f".chip {kernel.chip.name}"
    for name, dtype, default, _ in kernel.parameters.values():
        shown = [] if default is None else [repr(default) if isinstance(default, float) else _formula(default)]
        yield ", ".join([f".param {name}", dtype.name, *shown])
    for name, role, dtype, shape, _ in kernel.tensors.values():
        yield ", ".join([f".{role} {name}", dtype.name, *map(_formula, shape)])
    yield f".blocks {_formula(kernel.blocks)}"
    if kernel.vector_cores < mixed_core(kernel.arch).per_group:
        yield f".mix {kernel.vector_cores}"
    for condition, message, _ in kernel.requirements:
        yield f".require {_formula(condition)}, {quote(message)}"
    for name, register in kernel.register_names.items():
        yield f".reg {name}, {register}"
    for name, space, address, size, slots, pitch, _ in kernel.buffers.values():
        text = f".buffer {name}, {space}, {size}, at={address:#x}"
        if slots > 1:
            text += f", slots={slots}"
        least = kernel.arch.alignment[space]
        if pitch - size >= least:  # it had align=; any that gives this pitch and allows this address will do
            aligns = range(least, pitch + 1, least)
            align = next((n for n in aligns if n > pitch - size and pitch % n == address % n == 0), pitch)
            text += f", align={align}"
        yield text


def _memory_map(kernel: Kernel, chip: Chip | None) -> Iterator[str]:
    if kernel.buffers:
        yield "; Memory map"
    for space in kernel.arch.alignment:
        buffers = sorted((b for b in kernel.buffers.values() if b.space is space), key=lambda buffer: buffer.address)
        used = reached = 0
        for buffer in buffers:
            used += max(buffer.end - max(buffer.address, reached), 0)
            reached = max(reached, buffer.end)
        if buffers:
            share = f" of {chip.size(space):,} ({used / chip.size(space):.0%})" if chip else ""
            yield f";   {space}: {used:,} bytes{share}"
        width = max((len(buffer.name) for buffer in buffers), default=0)
        for buffer in buffers:
            size = f"{buffer.slots} x {buffer.size:,}" if buffer.slots > 1 else f"{buffer.size:,}"
            yield f";     {buffer.address:#07x} to {buffer.end:#07x}  {buffer.name:{width}}  {size}"


def _code(kernel: Kernel, core: CoreKind) -> Iterator[str]:
    yield f".{kernel.arch.cores[core].sections[0]}"
    yield from _statements(kernel, kernel.code[core], kernel.labels.get(core, {}))


def _statements(kernel: Kernel, code: Sequence[Statement], taken: Mapping[str, int]) -> Iterator[str]:
    names: dict[int, list[str]] = {}
    for name, index in taken.items():
        names.setdefault(index, []).append(name)
    for statement in code:
        for operand in statement.form.operands:
            target = statement.operands.get(operand.name)
            if operand.role == "label" and isinstance(target, int) and target not in names:
                name = f".L{target}"
                while name in taken:
                    name += "_"
                names[target] = [name]
    labels = {index: found[0] for index, found in names.items()}
    origin: Location | None = None
    previous: Location | None = None
    for index, statement in enumerate(code):
        yield from (f"{name}:" for name in names.get(index, ()))
        location = statement.location
        if location.origin != origin:
            origin = location.origin
            text = f", {quote(origin.text)}" if origin and origin.text else ""
            yield f".loc {quote(origin.file)}, {origin.line}{text}" if origin else ".loc"
        comments = [f"line {location.outermost.line}"] if location.outermost != previous else []
        comments += ["waive: " + ", ".join(sorted(statement.waived))] if statement.waived else []
        previous = location.outermost
        text = "        " + format_statement(statement, kernel, labels)
        yield f"{text:71} ; {' ; '.join(comments)}" if comments else text
        if isinstance(body := statement.operands.get("body"), Body):
            yield from _statements(kernel, body.code, body.labels)
            yield f"        .end{statement.name}"
    yield from (f"{name}:" for name in names.get(len(code), ()))
    if origin:
        yield ".loc"


def format_statement(statement: Statement, kernel: Kernel, labels: Mapping[int, str] | None = None) -> str:
    """One lowered statement as source. `labels` names the targets of jumps, by their index."""
    form, given = statement.form, statement.operands
    if issubclass(form, routines.Routine | LaneForm):  # neither has names for its operands
        is_routine = issubclass(form, routines.Routine)
        written = form.written() if issubclass(form, routines.Routine) else form.operands
        shown = [_operand(statement, it, given[it.name], kernel, labels) for it in written if it.name in given]
        return f"{f'.{statement.name}' if is_routine else statement.name:7} {', '.join(shown)}".rstrip()
    texts: list[str] = []
    keys: list[str] = []
    run = 0  # how many operands are given without a gap, and can do without names
    for position, operand in enumerate(statement.form.operands):
        if operand.name not in statement.operands:
            continue
        value = statement.operands[operand.name]
        if isinstance(value, tuple):
            shown = _values(statement, value)
        else:
            shown = [quote(value) if isinstance(value, str) else _operand(statement, operand, value, kernel, labels)]
        if position == len(keys):
            run += len(shown)
        texts += shown
        keys += [operand.name] * len(shown)
    if run == len(texts) and statement.instruction.form_for(run) is not statement.form:
        run = max(run - 1, 0)
    texts[run:] = [f"{key}={text}" for key, text in zip(keys[run:], texts[run:], strict=True)]
    return f"{statement.name:7} {', '.join(texts)}".rstrip()


def _value(value: Value, dtype: DType | None = None) -> str:
    """`dtype` is what the assembler converts this operand to."""
    if isinstance(value, Register):
        return str(value)
    if isinstance(value, Argument):
        return value.name if value.as_type in (None, dtype) else f"{value.as_type}_bits({value.name})"
    if dtype and dtype.is_float:
        return _float(value, dtype)
    return _integer(int(dtype.decode(value)) if dtype else value)


def _values(statement: Statement, values: tuple[Value, ...]) -> list[str]:
    text = next((value for value in statement.operands.values() if isinstance(value, str)), "")
    types = [
        (F16 if c[:-1] == "h" else F32) if c[-1] in printf.FLOAT_LETTERS else None for c in printf.conversions(text)
    ]
    return [_value(value, dtype) for value, dtype in zip(values, types, strict=False)]


def _operand(
    statement: Statement, operand: Operand, value: Any, kernel: Kernel, labels: Mapping[int, str] | None
) -> str:
    kind, role = operand.kind, operand.role
    if isinstance(kind, Reg):
        return str(value)
    if isinstance(kind, Choice):
        return next(name for name, member in kind.members.items() if member == value)
    if isinstance(value, int) and role == "label":
        return (labels or {}).get(value, f".L{value}")
    if isinstance(value, int) and role == "pipe" and value in _PIPES:
        return _PIPES[value]
    if isinstance(kind, Data):
        return _value(value, kind.dtype or (statement.types[-1] if statement.types else None))
    if operand.space and operand.name in statement.bounds:
        return _pointer(value, statement.bounds[operand.name], operand.space, kernel)
    if operand.space and isinstance(value, Argument) and value.name in kernel.tensors:
        return f"bits({value.name})"  # the bare name would bind it to the tensor
    return _value(value)


def _pointer(value: Value, bound: Bound, space: Space, kernel: Kernel) -> str:
    name = bound.name if bound.slot is None else f"{bound.name}[{_value(bound.slot)}]"
    if value == Argument(bound.name):
        return name
    slot = bound.slot or 0
    if space is not Space.GM and isinstance(value, int) and isinstance(slot, int):
        buffer = kernel.buffers[bound.name]
        offset = value - buffer.address - slot * buffer.pitch
        return f"{name} {'-' if offset < 0 else '+'} {_integer(abs(offset))}" if offset else name
    return f"{_value(value)} @ {name}"
