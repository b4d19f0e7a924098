"""The headers that are written from Python's definitions, so that C++ holds no second copy of them."""

from enum import IntEnum
from pathlib import Path

from .. import wire
from .cache import cached_folder


def wire_headers() -> Path:
    """A folder with ascemu/wire.h, and with ascemu/records.h, whose short names only the runtime may see."""
    constants = (f"constexpr uint64_t {name} = {value:#x};" for name, value in wire.ADDRESSES.items())
    public = _header("ascemu", *constants, _enum(wire.Tag, "uint8_t"), _enum(wire.SiteMark, "uint8_t"))
    private = _header("ascemu", *(_enum(kind, "uint64_t") for kind in (wire.Record, wire.Failure, wire.Question)))
    return cached_folder({"ascemu/wire.h": public, "ascemu/records.h": private})


def _enum(kind: type[IntEnum], base: str) -> str:
    members = ", ".join(f"{name} = {member.value}" for name, member in kind.__members__.items())
    return f"enum {kind.__name__} : {base} {{ {members} }};"


def _header(namespace: str, *lines: str) -> str:
    return "\n".join(["#pragma once", "#include <stdint.h>", f"namespace {namespace} {{", *lines, "}", ""])
