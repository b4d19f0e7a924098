"""Arithmetic on names in an option, such as `n * 2` in a shape. The assembler reads it, so its rules are the same."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ascemu.asm import assemble
from ascemu.isa import Argument, AssemblyError, Expression, Formula, InputError, evaluate

_NAME = re.compile(r"\b[A-Za-z_]\w*\b(?!\s*\()")
_ALLOWED = re.compile(r"[\w ()+\-*/%<>=!&|^~,?:]{1,1000}", re.ASCII)


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(_NAME.findall(text)))


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Expression:
    if not _ALLOWED.fullmatch(text) or "//" in text or "/*" in text:
        raise InputError(f"{text[:60]!r} is no formula; write whole numbers, names and C's operators")
    # Under other names, since the user's might be those of registers or constants.
    names = {f"name{index}": name for index, name in enumerate(names_in(text))}
    ours = {name: own for own, name in names.items()}
    lines = [*(f".param {own}, s64" for own in names), f".require ({_NAME.sub(lambda it: ours[it[0]], text)}) | zero"]
    try:
        (requirement,) = assemble("\n".join([".param zero, s64", *lines])).requirements
    except AssemblyError as error:
        raise InputError(f"cannot read {text!r}: {error.diagnostics[0].message}") from None

    def renamed(part: Expression) -> Expression:
        if isinstance(part, Formula):
            return Formula(part.mnemonic, tuple(map(renamed, part.inputs)))
        if isinstance(part, Argument):
            return Argument(names[part.name]) if part.name in names else 0
        return part

    return renamed(requirement.condition)


def value_of(text: str, values: Mapping[str, int]) -> int:
    if text.strip().isdecimal() and len(text) < 20:
        return int(text)
    try:
        return evaluate(parse_formula(text), values)
    except KeyError as error:
        raise InputError(f"{error.args[0]} has no value; pass --arg {error.args[0]}=NUMBER") from None
    except ZeroDivisionError:
        raise InputError(f"{text} divides by zero") from None
