"""`ACLRT_LAUNCH_KERNEL(name)(blocks, stream, ...)`, for which the vendor's build generates aclrtlaunch_NAME.h."""

import re
from collections.abc import Iterable
from pathlib import Path

from .cache import folder

_INCLUDED = re.compile(r'^\s*#\s*include\s*["<]aclrtlaunch_([A-Za-z_]\w{0,200})\.h[">]', re.MULTILINE | re.ASCII)
_HEADER = '#pragma once\n#include "ascemu/by_name.h"\nASCEMU_BY_NAME({})\n'


def launched_by_name(texts: Iterable[str]) -> set[str]:
    return {name for text in texts for name in _INCLUDED.findall(text)}


def headers(names: Iterable[str]) -> Path:
    """A folder with the header of each."""
    path = folder() / "include"
    path.mkdir(exist_ok=True)
    for name in names:
        header, text = path / f"aclrtlaunch_{name}.h", _HEADER.format(name)
        if not header.exists() or header.read_text() != text:
            header.write_text(text)
    return path


def definition(name: str) -> str:
    """What the header calls, for the end of the kernel's file."""
    return (
        f'\n# 1 "<launch by name>"\nextern "C" void ascemu_launch_{name}(int64_t blocks, const ascemu::Passed* values, '
        f"size_t count) {{ ascemu::launch_passed<&{name}>(&{name}, blocks, values, count); }}\n"
    )
