"""Writes mnemonics.pyi from the instruction definitions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ascemu.isa import Architecture, Form, Instruction, Operand, load_chip

from .mnemonics import python_name

STUB = Path(__file__).with_name("mnemonics.pyi")
_TYPES = {"result": "Reg", "label": "Label", "text": "str"}
_HEAD = """\
# Generated from the definitions in isa/ by `{command}`.
# ruff: noqa
# fmt: off
# mypy: disable-error-code="overload-cannot-match"
from typing import Generic, TypeVar, overload

from .values import Expr, Label, Reg, Type, Value as V

_F = TypeVar("_F")

def python_name(mnemonic: str) -> str: ...

class _Typed(Generic[_F]):
    def __getitem__(self, types: Type | tuple[Type, ...]) -> _F: ...
"""


def _parameter(operand: Operand, required: bool = False) -> str:
    if operand.role == "values":
        return f"*{operand.name}: V"
    text = f"{operand.name}: {_TYPES.get(operand.role, 'V')}"
    if required or operand.required:
        return text
    return f"{text} | None = None" if operand.default is None else f"{text} = {operand.default!r}"


def _signatures(form: type[Form]) -> Iterator[list[str]]:
    """Python has no required parameter after an optional one, so such a form is given with names and without."""
    operands = form.operands
    first = next((index for index, operand in enumerate(operands) if not operand.required), len(operands))
    late = [index for index, operand in enumerate(operands) if operand.required and index > first]
    if late:
        yield [*map(_parameter, operands[: late[0]]), "*", *map(_parameter, operands[late[0] :])]
    yield [_parameter(operand, index < max(late, default=0)) for index, operand in enumerate(operands)]


def _calls(instruction: Instruction) -> str:
    lists = [", ".join(["self", *each]) for form in instruction.forms for each in _signatures(form)]
    decorator = "    @overload\n" if len(lists) > 1 else ""
    return "".join(f"{decorator}    def __call__({each}) -> None: ...\n" for each in lists)


def _declare(names: Sequence[str], annotation: str) -> str:
    return "".join(
        f"    {'; '.join(f'{n}: {annotation}' for n in names[i : i + 4])}\n" for i in range(0, len(names), 4)
    )


def stub(command: str, arch: Architecture | None = None) -> str:
    """For an architecture, by default that of the default chip.

    Instructions with the same operands, or the same types, share a class, which is named after the first.
    """
    arch = arch or load_chip().arch
    calls: dict[str, str] = {}
    suffixes: dict[tuple[str, ...], str] = {}
    members = ""
    for family, instructions in arch.families.items():
        alike: dict[str, list[str]] = {}
        for instruction in instructions:
            name = python_name(instruction.mnemonic)
            annotation = calls.setdefault(_calls(instruction), f"_{name}")
            if any(instruction.types):
                spellings = [*("_".join(map(str, types)) for types in instruction.types), *instruction.aliases]
                key = tuple(sorted({spelling.replace(".", "_") for spelling in spellings}))
                annotation = f"{suffixes.setdefault(key, f'_{name}_types')}[{annotation}]"
            alike.setdefault(annotation, []).append(name)
        members += f"    # {family}\n" + "".join(_declare(names, annotation) for annotation, names in alike.items())
    members += "    # constants and packed words\n" + _declare([*arch.constants, *arch.core_counts], "Expr")
    for name, (fields, _) in arch.packings.items():
        members += f"    def {name}(self, {', '.join(f'{field}: V = 0' for field in fields)}) -> Expr: ...\n"
    return "\n".join(
        [
            _HEAD.format(command=command),
            "".join(f"class {name}(_Typed[_F]): {': _F; '.join(key)}: _F\n" for key, name in suffixes.items()),
            "".join(f"class {name}:\n{body}" for body, name in calls.items()),
            f"class Mnemonics:\n{members}",
        ]
    )
