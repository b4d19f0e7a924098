"""An operator's attributes, and their bytes as its host code reads them."""

import struct
from collections.abc import Callable, Sequence
from itertools import accumulate
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import InputError


def _boolean(value: Any) -> bytes:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise TypeError
    return struct.pack("<?", value)


def _float(value: Any) -> bytes:
    if not isinstance(value, Real):
        raise TypeError
    return struct.pack("<f", value)


def _string(value: Any) -> bytes:
    return str.encode(value, errors="surrogateescape") + b"\0"


def _items(value: Any) -> Sequence[Any]:
    if isinstance(value, str | bytes):
        raise TypeError
    return list(value)


def _list_of(encode: Callable[[Any], bytes]) -> Callable[[Any], bytes]:
    return lambda value: struct.pack("<Q", len(items := _items(value))) + b"".join(map(encode, items))


def _lists(value: Any) -> bytes:
    lists = [_list_of(_integer)(item) for item in _items(value)]
    offsets = list(accumulate(map(len, lists), initial=8 + 8 * len(lists)))[:-1]
    return struct.pack(f"<{1 + len(lists)}Q", len(lists), *offsets) + b"".join(lists)


class _Sort(NamedTuple):
    noun: str
    encode: Callable[[Any], bytes]
    read_as: tuple[str, ...]
    """The ways in which host code may read it; see `ascemu_read_as`. Real operators read integers at any width."""


_integer = struct.Struct("<q").pack
_SORTS = {
    "Bool": _Sort("true or false", _boolean, ("an integer",)),
    "Int": _Sort("a whole number of 64 bits", _integer, ("an integer",)),
    "Float": _Sort("a number that fits a float", _float, ("a float",)),
    "String": _Sort("a string", _string, ("text",)),
    "ListBool": _Sort("a list of true and false", _list_of(_boolean), ("a list", "a list of integers")),
    "ListInt": _Sort("a list of whole numbers", _list_of(_integer), ("a list", "a list of integers")),
    "ListFloat": _Sort("a list of numbers", _list_of(_float), ("a list", "a list of floats")),
    "ListListInt": _Sort("a list of lists of whole numbers", _lists, ("a list",)),
}


class Attribute(NamedTuple):
    name: str
    type: str
    """As `OpAttrDef` spells it: `Float`, `ListInt`."""
    default: Any
    """None if it must be given."""

    def may_be_read_as(self, way: str) -> bool:
        """An empty way is a type of which we know nothing."""
        return not way or way in _SORTS[self.type].read_as

    def encoded(self, value: Any) -> bytes:
        if self.type not in _SORTS:
            raise InputError(f"the operator's definition gives no type for the attribute {self.name}")
        try:
            return _SORTS[self.type].encode(value)
        except (TypeError, OverflowError, struct.error):
            raise InputError(f"the attribute {self.name} needs {_SORTS[self.type].noun}, not {value!r:.60}") from None
