"""The items and late operands that compiled code has yet to append.

A loop issues few distinct *runs* of calls. So the code looks a whole run up at once, by the variables that it depends
on, and leaves the sums of those with constants until a run is first met.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .feed import Item


class Sum(NamedTuple):
    """An operand's value."""

    variable: str
    """The name of one of the generator's, or a number."""
    addend: int = 0

    def __str__(self) -> str:
        return f"{self.variable} + {self.addend}" if self.addend else self.variable


class _Logged(NamedTuple):
    table: Mapping[Any, Item]
    keys: list[Sum]
    """They choose the item from the table. Its key is a tuple, or the value itself if there is one."""


class Run:
    def __init__(self) -> None:
        self._logged: list[_Logged] = []
        self.late: list[Sum] = []

    def __len__(self) -> int:
        return len(self._logged)

    def add(self, table: Mapping[Any, Item], keys: list[Sum]) -> None:
        self._logged.append(_Logged(table, keys))

    @property
    def variables(self) -> list[str]:
        """Those that choose its items."""
        return list(dict.fromkeys(key.variable for it in self._logged for key in it.keys))

    def rename(self, old: str, new: str) -> bool:
        """False if it does not use that variable."""
        is_used = False
        for sums in (self.late, *(it.keys for it in self._logged)):
            for place, (variable, addend) in enumerate(sums):
                if variable == old:
                    sums[place], is_used = Sum(new, addend), True
        return is_used

    def chooser(self) -> Callable[[Any], tuple[Item, ...]]:
        """It gives the items from the values of `variables`: a tuple, or the value itself if there is one."""
        variables = self.variables

        def choose(given: Any) -> tuple[Item, ...]:
            values, items = dict(zip(variables, (given,) if len(variables) == 1 else given, strict=True)), []
            for table, keys in self._logged:
                key = tuple(values[variable] + addend for variable, addend in keys)
                items.append(table[key[0] if len(key) == 1 else key])
            return tuple(items)

        return choose
