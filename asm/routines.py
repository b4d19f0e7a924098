"""The bodies of routines, such as the lines between `.vf` and `.endvf`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeGuard

from ascemu.isa import (
    PLACE,
    REGISTERS,
    Alu,
    Architecture,
    Argument,
    Body,
    Choice,
    Form,
    Instruction,
    Jump,
    Operand,
    Reg,
    Register,
    Statement,
    Value,
    lanes,
    routines,
)

from .check import usage
from .problems import Problem
from .syntax import ExpandedLine, Field

LOOP_DEPTH = 4
_LANE_REGISTER = re.compile(rf"({'|'.join(lanes.FILES)})(0|[1-9]\d?)", re.IGNORECASE)


def check_place(instruction: Instruction, routine: Instruction | None) -> None:
    """`routine` is the one whose body it stands in."""
    mnemonic, function = instruction.mnemonic, instruction.function
    if issubclass(instruction.forms[0], routines.Routine):
        raise Problem(f"{mnemonic} is written as a directive", f"put its lines between .{mnemonic} and .end{mnemonic}")
    if routine is None:
        if "" not in instruction.within:
            inside = instruction.within[0]
            raise Problem(f"{mnemonic} can stand only between .{inside} and .end{inside}")
        return
    form = routine.forms[0]
    assert issubclass(form, routines.Routine)
    is_scalar = isinstance(function, Alu) or (isinstance(function, Jump) and function.kind in ("branch", "jump"))
    message = f"{mnemonic} cannot stand between .{routine.mnemonic} and .end{routine.mnemonic}"
    if not (is_scalar or routine.mnemonic in instruction.within or mnemonic in form.borrows):
        raise Problem(message)
    if isinstance(function, Alu) and function.python in PLACE and not form.knows_place:
        raise Problem(message, f"put it ahead of .{routine.mnemonic}; the lines inside can read its register")


def lane_register(field: Field, is_declared: Callable[[str], bool]) -> tuple[str, str] | None:
    """Its file and its name. The user's own symbol wins."""
    if not (found := _LANE_REGISTER.fullmatch(field.word)) or is_declared(field.word):
        return None
    file, count = found[1].lower(), lanes.FILES[found[1].lower()]
    if int(found[2]) >= count:
        raise Problem(
            f"there is no register {field.word}: they go from {file}0 to {file}{count - 1}", columns=field.columns
        )
    return file, found[0].lower()


def match_lanes(
    instruction: Instruction, line: ExpandedLine, arch: Architecture, is_declared: Callable[[str], bool]
) -> tuple[type[Form], list[tuple[Operand, Field]]]:
    """As `check.match_operands`, for an instruction whose forms differ in the kinds of their operands."""
    kinds: list[str | Choice | None] = []
    for field in line.fields:
        if field.key:
            raise Problem("the operands of an instruction on vector registers take no names", columns=field.columns)
        if register := lane_register(field, is_declared):
            kinds.append(register[0])
        else:
            kinds.append(None if is_declared(field.word) else arch.keywords.get(field.word))
    if not (found := lanes.match_lanes(instruction, kinds)):
        problem = Problem(
            f"these operands do not fit {instruction.mnemonic}", _usage(instruction, instruction.forms[0])
        )
        problem.notes += [_usage(instruction, form).replace("it is", "or", 1) for form in instruction.forms[1:]]
        raise problem
    form, names = found
    operands = {operand.name: operand for operand in form.operands}
    return form, [(operands[name], field) for name, field in zip(names, line.fields, strict=True)]


def _usage(instruction: Instruction, form: type[Form]) -> str:
    def example(operand: Operand) -> str:
        if isinstance(kind := operand.kind, Reg):
            return f"{kind.file}0"
        return next(iter(kind.members)) if isinstance(kind, Choice) else "0"

    examples = ", ".join(example(operand) for operand in form.operands if operand.required)
    return f"{usage(instruction, form)}; as in {examples}"


def check_advance(statement: Statement) -> None:
    if issubclass(form := statement.form, lanes.LaneForm) and statement.operands.get("post", getattr(form, "post", 0)):
        advance = form.advance(statement.instruction)
        value = statement.operands[advance.operand]
        is_changed = advance.fixed or advance.divided or advance.by in statement.operands
        is_address_register = isinstance(value, str)
        if is_changed and not is_address_register and not (isinstance(value, Register) and value.number < REGISTERS):
            message = f"POST_UPDATE changes {advance.operand}, so that must be an x register"
            raise Problem(message, columns=statement.columns[advance.operand])


def wrong_loops(code: Sequence[Statement]) -> Iterator[tuple[Statement, Problem]]:
    opened: list[int] = []
    around: list[tuple[int, ...]] = []
    for index, statement in enumerate(code):
        around.append(tuple(opened))
        if not isinstance(looping := statement.instruction.function, lanes.Looping):
            continue
        if looping.opens:
            opened.append(index)
            if len(opened) > LOOP_DEPTH:
                yield statement, Problem(f"hardware loops may nest {LOOP_DEPTH} deep", "make the outer one a branch")
        elif not opened:
            yield statement, Problem("no loop is open here")
        else:
            opened.pop()
    yield from ((code[index], Problem("this loop has no endloop")) for index in opened)
    around.append(tuple(opened))
    for index, statement in enumerate(code):
        if isinstance(target := statement.operands.get("target"), int) and around[target] != around[index]:
            yield statement, Problem("a jump cannot enter or leave a hardware loop")


def _is_variable(value: object) -> TypeGuard[Value]:
    return isinstance(value, Argument) or (isinstance(value, Register) and value.number < REGISTERS)


def body_of(code: Sequence[Statement], labels: dict[str, int]) -> Body:
    """A register is an input unless the text surely writes it first."""
    inputs: dict[Value, None] = {}
    written: list[set[Value]] = [{Register(0)}]
    has_jumped = False
    for statement in code:
        results = []
        for operand in statement.form.operands:
            given = statement.operands.get(operand.name)
            for value in given if isinstance(given, tuple) else (given,):
                if operand.role == "result" and isinstance(value, Register):
                    results.append(value)
                elif _is_variable(value) and value not in written[-1]:
                    inputs[value] = None
        function = statement.instruction.function
        has_jumped |= isinstance(function, Jump)
        if isinstance(function, lanes.Looping):  # a loop may not run at all
            written = [*written, {*written[-1], *results}] if function.opens else written[:-1] or written
        elif not has_jumped:
            written[-1].update(results)
    if len(inputs) > routines.MOST_INPUTS:
        raise Problem(
            f"a routine may use at most {routines.MOST_INPUTS} registers, parameters and tensors from outside"
        )
    return Body(code, list(inputs), labels)
