"""What a build needs to know about its chip, and the headers that tell C++, which so holds no second copy of it.

| header | holds | from |
| --- | --- | --- |
| ascemu/wire.h | the windows, the tags of arguments, the marks of sites | `wire` |
| ascemu/records.h | the other enums, whose short names only the runtime may see | `wire` |
| ascemu/arch.h | cores in a group, event ids, the line size | the `Architecture` |
| ascemu/choices.h | the keywords of instructions on registers | the `Architecture` |
| ascemu/chip.h | that, and the sizes of the memories | the `Chip` |
"""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import Architecture, Chip, Space

from .. import wire
from ..dialect.functions import choices_header
from ..dialect.kinds import Kind, is_coupled
from ..platform import toolkit_facts
from .cache import cached_folder

_MEMORIES = (Space.UB, Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB)
"""Those that the headers ask about. One that a chip lacks has no bytes."""


class Target(NamedTuple):
    """Chips that C++ cannot tell apart have equal targets, since a folder is named after its contents."""

    arch: Architecture
    common_folder: Path
    """All that the runtime reads, so that it is built once for an architecture."""
    chip_folder: Path

    @property
    def folders(self) -> list[Path]:
        return [self.common_folder, self.chip_folder]


def target_of(chip: Chip) -> Target:
    common = {"ascemu/wire.h": _wire(), "ascemu/records.h": _records(), "ascemu/arch.h": _architecture(chip.arch)}
    if chip.arch.keywords:
        common["ascemu/choices.h"] = choices_header(chip.arch)
    return Target(chip.arch, cached_folder(common), cached_folder({"ascemu/chip.h": _chip(chip)}))


def _wire() -> str:
    addresses = _constants("uint64_t", wire.ADDRESSES)
    return _header("ascemu", *addresses, *(_enum(kind, "uint8_t") for kind in (wire.Tag, wire.SiteMark, wire.Stage)))


def _records() -> str:
    kinds = wire.Record, wire.Failure, wire.Question, wire.Order, wire.Use, wire.Work
    return _header("ascemu", *(_enum(kind, "uint64_t") for kind in kinds))


# The names of facts are in lower case, where a user's macros will not meet them.


def _architecture(arch: Architecture) -> str:
    facts = {
        "vector_cores_per_group": arch.cores[Kind.VECTOR.cores(arch)[0]].per_group,
        "cube_cores_per_group": arch.cores[Kind.CUBE.cores(arch)[0]].per_group,
        "is_coupled": int(is_coupled(arch)),
        "event_ids": min(spec.event_ids for spec in arch.cores.values()),
        "cache_line_bytes": arch.cache_line,
        "system_workspace_bytes": toolkit_facts(arch.name).system_workspace,
    }
    threads = ["#define ASCEMU_HAS_THREADS"] if "simt" in arch.instructions else []
    return _header("ascemu::chip", *_constants("int", facts), *threads)


def _chip(chip: Chip) -> str:
    sizes = {f"{space}_bytes": chip.size(space) if space in chip.arch.alignment else 0 for space in _MEMORIES}
    return _header("ascemu::chip", *_constants("uint32_t", sizes), include='"ascemu/arch.h"')


def _constants(type: str, values: dict[str, int]) -> list[str]:
    return [f"constexpr {type} {name} = {value};" for name, value in values.items()]


def _enum(kind: type[IntEnum], base: str) -> str:
    members = ", ".join(f"{name} = {member.value}" for name, member in kind.__members__.items())
    return f"enum {kind.__name__} : {base} {{ {members} }};"


def _header(namespace: str, *lines: str, include: str = "<stdint.h>") -> str:
    return "\n".join(["#pragma once", f"#include {include}", f"namespace {namespace} {{", *lines, "}", ""])
