"""Tiling bytes by the names of their struct's fields, for the summary. A struct that is not plain gives none."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from .elements import ELEMENTS

_TYPES = {element.cpp: element.numpy_name for element in reversed(ELEMENTS.values()) if element.name != "BF16"}
_TYPES |= {"int": "int32", "unsigned": "uint32", "size_t": "uint64", "char": "int8"}
_READ_AS = re.compile(r"AscemuDefaultTiling\s*=\s*([\w:]+)|ascemu::load\(\(([\w:]+)\s*\*\)")
_MEMBER = re.compile(r"([\w:]+)\s+(\w+)\s*(?:\[\s*(\w+)\s*\])?\s*(?:=.*|\{.*\})?", re.DOTALL)
_DEEPEST = 8
_ALIGNER = " "
"""The name of a member of no size, which aligns its struct."""


def fields_of(data: bytes, text: str) -> dict[str, Any]:
    """`text` is the preprocessed kernel. Of the structs that it reads, the last that has the data's size is taken."""
    for layout in reversed(_layouts(text)):
        if 0 <= len(data) - layout.itemsize < 8:
            plain: dict[str, Any] = _plain(np.frombuffer(data, layout, 1)[0])
            return plain
    return {}


@lru_cache(maxsize=16)
def _layouts(text: str) -> list[np.dtype[Any]]:
    layouts = (_layout(match[1] or match[2], text, _DEEPEST) for match in _READ_AS.finditer(text))
    return [layout for layout in layouts if layout is not None and layout.names]


def _layout(name: str, text: str, depth: int) -> np.dtype[Any] | None:
    name = name.rpartition(":")[2]
    if name in _TYPES:
        return np.dtype(_TYPES[name])
    body = re.search(rf"(?:struct|class)\s+(alignas\(8\)\s+)?{name}\s*\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", text)
    if not body or not depth:
        return None
    members: list[tuple[str, Any, tuple[int, ...]]] = [(_ALIGNER, np.int64, (0,))] if body[1] else []
    for declaration in filter(str.strip, re.sub(r"(?m)^#.*|public\s*:", "", body[2]).split(";")):
        member = _MEMBER.fullmatch(declaration.strip())
        if not member or (layout := _layout(member[1], text, depth - 1)) is None:
            return None
        count = re.match(r"(\d+)", member[3] or "") or re.search(rf"\b{member[3]}\s*=\s*(\d+)[uUlL]*;", text)
        if member[3] and not count:
            return None
        members.append((member[2], layout, (int(count[1]),) if member[3] and count else ()))
    return np.dtype(members, align=True)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [_plain(item) for item in value]
    if value.dtype.names:
        return {name: _plain(value[name]) for name in value.dtype.names if name != _ALIGNER}
    if value.dtype.kind == "f":
        return float(str(value)) if np.isfinite(value) else str(value)  # the shortest digits; JSON has no infinity
    return value.item()
