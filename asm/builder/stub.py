"""Writes mnemonics.pyi from the instruction definitions."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from pathlib import Path

from ascemu.isa import Architecture, Form, Instruction, LaneForm, Operand, Reg, first_chips, lanes

from .mnemonics import python_name

STUB = Path(__file__).with_name("mnemonics.pyi")
_TYPES = {"result": "Reg", "label": "Label", "text": "str"}
_HEAD = """\
# Generated from the definitions in isa/ by `{command}`.
# ruff: noqa
# fmt: off
# mypy: disable-error-code="overload-cannot-match"
from contextlib import AbstractContextManager
from typing import Generic, TypeVar, overload

from .values import Expr, Label, LaneReg, Reg, Type, Value as V

_F = TypeVar("_F")

def python_name(mnemonic: str) -> str: ...

class _Typed(Generic[_F]):
    def __getitem__(self, types: Type | tuple[Type, ...]) -> _F: ...
"""


def _type(operand: Operand) -> str:
    return "LaneReg" if isinstance(operand.kind, Reg) else _TYPES.get(operand.role, "V")


def _parameter(operand: Operand, required: bool = False) -> str:
    if operand.role == "values":
        return f"*{operand.name}: V"
    text = f"{operand.name}: {_type(operand)}"
    if required or operand.required:
        return text
    return f"{text} | None = None" if operand.default is None else f"{text} = {operand.default!r}"


def _signatures(form: type[Form]) -> Iterator[list[str]]:
    """Python has no required parameter after an optional one, so such a form is given with names and without."""
    operands = form.operands
    if issubclass(form, LaneForm):  # its operands take no names, and keywords that are left out leave no gap
        required = [_parameter(operand) for operand in operands if operand.required]
        yield [*required, *(f"{it.name}: {_type(it)} = ..." for it in operands if not it.required), "/"]
        return
    first = next((index for index, operand in enumerate(operands) if not operand.required), len(operands))
    late = [index for index, operand in enumerate(operands) if operand.required and index > first]
    if late:
        yield [*map(_parameter, operands[: late[0]]), "*", *map(_parameter, operands[late[0] :])]
    yield [_parameter(operand, index < max(late, default=0)) for index, operand in enumerate(operands)]


def _calls(namesakes: Sequence[Instruction]) -> str:
    forms = (form for instruction in namesakes for form in instruction.forms)
    lists = dict.fromkeys(", ".join(["self", *each]) for form in forms for each in _signatures(form))
    decorator = "    @overload\n" if len(lists) > 1 else ""
    return "".join(f"{decorator}    def __call__({each}) -> None: ...\n" for each in lists)


def _declare(names: Sequence[str], annotation: str) -> str:
    return "".join(
        f"    {'; '.join(f'{n}: {annotation}' for n in names[i : i + 4])}\n" for i in range(0, len(names), 4)
    )


def _spellings(instruction: Instruction) -> set[str]:
    """Of its suffixes, as attributes. An empty one means that it may go without."""
    return {"_".join(map(str, types)) for types in instruction.types} | {
        alias.replace(".", "_") for alias in instruction.aliases
    }


class _Classes:
    """Instructions with the same operands, or the same types, share a class, which is named after the first."""

    def __init__(self) -> None:
        self._calls: dict[str, str] = {}
        self._suffixes: dict[tuple[str, ...], str] = {}
        self._mixed: dict[str, str] = {}

    def _call(self, name: str, namesakes: Sequence[Instruction]) -> str:
        return self._calls.setdefault(_calls(namesakes), f"_{name}")

    def annotation(self, name: str, namesakes: Sequence[Instruction]) -> str:
        whole = self._call(name, namesakes)
        calls = {
            spelling: self._call(f"{name}_{spelling}", [it for it in namesakes if spelling in _spellings(it)])
            for spelling in sorted({spelling for it in namesakes for spelling in _spellings(it)})
        }
        plain = calls.pop("", None)
        if not calls:
            return whole
        if not plain and set(calls.values()) == {whole}:
            return f"{self._suffixes.setdefault(tuple(calls), f'_{name}_types')}[{whole}]"
        bases = ", ".join(filter(None, [f"_Typed[{whole}]", plain]))
        body = "; ".join(f"{spelling}: {call}" for spelling, call in calls.items())
        return self._mixed.setdefault(f"({bases}): {body}", f"_{name}_mixed")

    def definitions(self) -> Iterator[str]:
        yield "".join(f"class {name}(_Typed[_F]): {': _F; '.join(key)}: _F\n" for key, name in self._suffixes.items())
        yield "".join(f"class {name}:\n{body}" for body, name in self._calls.items())
        yield "".join(f"class {name}{rest}\n" for rest, name in self._mixed.items())


def _routine(instruction: Instruction) -> str:
    parameters = ", ".join(["self", *map(_parameter, instruction.forms[0].written())])
    return f"    def {instruction.mnemonic}({parameters}) -> AbstractContextManager[None]: ...\n"


def _families(archs: Sequence[Architecture]) -> dict[str, list[list[Instruction]]]:
    """Instructions that share a name stand together, in the family of the first."""
    families: dict[str, list[list[Instruction]]] = {}
    namesakes: dict[str, list[Instruction]] = {}
    for arch in archs:
        for family, instructions in arch.families.items():
            for it in instructions:
                if it.mnemonic in arch.routines or isinstance(it.function, lanes.Looping):  # blocks, not calls
                    continue
                if it.mnemonic not in namesakes:
                    families.setdefault(family, []).append(namesakes.setdefault(it.mnemonic, []))
                namesakes[it.mnemonic].append(it)
    return families


def stub(command: str, arch: Architecture | None = None) -> str:
    """For an architecture, or by default for all the bundled ones, whose namesakes become overloads."""
    archs = [arch] if arch else list(first_chips())
    classes, members = _Classes(), ""
    for family, groups in _families(archs).items():
        alike: dict[str, list[str]] = {}
        for namesakes in groups:
            name = python_name(namesakes[0].mnemonic)
            alike.setdefault(classes.annotation(name, namesakes), []).append(name)
        members += f"    # {family}\n" + "".join(_declare(names, annotation) for annotation, names in alike.items())
    members += "".join(_routine(it) for each in archs for it in each.routines.values())
    if any(each.keywords for each in archs):
        members += _declare(list(lanes.FILES), "tuple[LaneReg, ...]")
    constants = {name: None for each in archs for name in (*each.constants, *each.core_counts, *each.keywords)}
    members += "    # constants and packed words\n" + _declare(list(constants), "Expr")
    # Where two architectures pack one word differently, the first gives the names.
    for name, (fields, _) in ChainMap(*(dict(each.packings) for each in archs)).items():
        members += f"    def {name}(self, {', '.join(f'{field}: V = 0' for field in fields)}) -> Expr: ...\n"
    return "\n".join([_HEAD.format(command=command), *classes.definitions(), f"class Mnemonics:\n{members}"])
