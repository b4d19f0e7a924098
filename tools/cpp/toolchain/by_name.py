"""`ACLRT_LAUNCH_KERNEL(name)(blocks, stream, ...)`, for which the vendor's build generates aclrtlaunch_NAME.h."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..dialect.includes import headers_named
from .cache import cached_folder

_FILE = re.compile(r"aclrtlaunch_([A-Za-z_]\w{0,200})\.h", re.ASCII)
_HEADER = '#pragma once\n#include "ascemu/by_name.h"\nASCEMU_BY_NAME({})\n'


def launched_by_name(texts: Iterable[str]) -> set[str]:
    files = (header.name or "" for text in texts for header in headers_named(text) if header.is_included)
    return {match[1] for file in files if (match := _FILE.fullmatch(file))}


def headers(names: Iterable[str]) -> Path:
    """A folder with the header of each."""
    return cached_folder({f"aclrtlaunch_{name}.h": _HEADER.format(name) for name in sorted(names)})


def definition(name: str) -> str:
    """What the header calls, for the end of the kernel's file."""
    return (
        f'\n# 1 "<launch by name>"\nextern "C" void ascemu_launch_{name}(ascemu::Grid grid, const ascemu::Passed* all, '
        f"size_t count) {{ ascemu::launch_passed<&{name}>(&{name}, grid, all, count); }}\n"
    )
