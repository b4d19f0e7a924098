"""Overloads that stand for an instruction's usual form: packed words, and older or longer operand lists."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..dtypes import WORD, Types, field
from ..effects import Fault
from ..form import Context, Form, Number, Operand
from ..machine import CoreSpec

Fields = Mapping[str, tuple[int, int]]
"""The highest and lowest bit of each operand that a word holds."""


class Overload(Form):
    usual: ClassVar[type[Form]]
    words: ClassVar[Mapping[str, Fields]]

    @classmethod
    def spell_out(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The operands of the usual form that follow from the given ones."""
        values = {name: value for name, value in given.items() if name not in cls.words}
        for word, fields in cls.words.items():
            if word in given:
                values |= {name: field(given[word], *place) for name, place in fields.items()}
        return values

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        values = cls.spell_out(known)
        try:
            for operand in cls.usual.operands:
                if operand.name in values and (reason := operand.misfit(values[operand.name])):
                    raise Fault("operand-range", reason, operand.name)
            cls.usual.check_constants(values, types, core)
        except Fault as fault:
            # Point at the word that the user wrote, not at a field of it.
            fault.operand = next((word for word, held in cls.words.items() if fault.operand in held), fault.operand)
            raise

    def unpack(self, at: Context) -> Form:
        return self.usual(**self.spell_out({operand.name: getattr(self, operand.name) for operand in self.operands}))


def _place(name: str, high: int, low: int) -> str:
    return f"{name} [{high}:{low}]" if high > low else f"{name} [{low}]"


def overload(usual: type[Form], names: str, *extra: Operand, **words: Fields) -> type[Form]:
    """The form with these operands, each taken from `usual`, from `extra` or from the packed `words`.

    A last name that ends in `?` may be left out. So may any that has a default, once operands are named.
    """
    known = {operand.name: operand for operand in (*usual.operands, *extra)}
    for word, fields in words.items():
        about = ", ".join(_place(name, *bits) for name, bits in fields.items())
        known[word] = Operand(word, Number(-(1 << 63), WORD, about), True, None)
    operands = tuple(known[name.rstrip("?")] for name in names.split())
    defaults = {operand.name: operand.default for operand in operands if not operand.required}
    counts = tuple(range(len(operands) - names.endswith("?"), len(operands) + 1))
    members = {"usual": usual, "words": words, "operands": operands, "counts": counts, **defaults}
    return type(("Packed" if words else "Other") + usual.__name__, (Overload,), members)
