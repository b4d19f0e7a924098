"""The headers of the high-level library that a file needs, so that it pays for no others.

Each header in include/library/ lists its names in lines that start with `// Provides:`. A file that uses one of those
is preprocessed again, with generated headers that bring in the chosen ones.

A name that the basic API has too is listed with its number of arguments, and if need be of template arguments:
`Ceil(3)`, `Exp<2>(3)`. A namespace with a common name is listed with its member: `Pattern::Reduce`.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from ..dialect.includes import headers_named
from ..dialect.tokens import line_marks
from ..sources import INCLUDE, LIBRARY
from .cache import cached_folder

_SIDES = ("kernel", "host", "structs")
_VENDORS_PATH = re.compile(r"(lib|adv_api|impl)(/(?!hccl|conv)\w+)+\.h", re.ASCII)
_SHARED_CALL = re.compile(r"\b(Axpy|Ceil|Exp)\s*(?:<([^{};<>]*(?:<[^{};<>]*>[^{};<>]*)*)>\s*)?\(")
_SCOPED = re.compile(r"\b(AscendC|Pattern)\s*::\s*(?=(\w+))")
_DEFINED = re.compile(r"\b(?:struct|class|enum)\s+(\w+)\s*(?:\{|:(?!:))")
"""A program's own type, which one of ours would make ambiguous."""
_PUNCTUATION = re.compile(r"[][(){},;]")


@cache
def provided() -> dict[str, list[str]]:
    """By header, its names."""
    paths = sorted((INCLUDE / LIBRARY).rglob("*.h"))
    lines = {path: re.findall(r"(?m)^// Provides:(.*)", path.read_text("utf-8")) for path in paths}
    return {path.relative_to(INCLUDE).as_posix(): " ".join(lines[path]).split() for path in paths}


def _shared_calls(text: str) -> Iterator[str]:
    """Each call of a name that the basic API has too, spelled as in `// Provides:`."""
    for call in _SHARED_CALL.finditer(text):
        depth, arguments = 1, 1
        for sign in _PUNCTUATION.finditer(text, call.end()):
            depth += (sign[0] in "([{") - (sign[0] in ")]}")
            if not depth or sign[0] == ";":
                break
            if depth == 1 and sign[0] == ",":
                arguments += 1
        yield f"{call[1]}({arguments})"
        if call[2]:
            yield f"{call[1]}<{call[2].count(',') + 1}>({arguments})"


def flags_for(preprocessed: str) -> list[str]:
    """Those that bring in what the text names. There are none if it names nothing."""
    marks = line_marks(preprocessed)
    ends = [*(mark.end for mark in marks), len(preprocessed)]
    text = "".join(
        preprocessed[start:end]
        for mark, (start, end) in zip(marks, pairwise(ends), strict=True)
        if not mark.is_system and not os.fsdecode(mark.file.encode("latin-1")).startswith(str(INCLUDE))
    )
    words = {*re.findall(r'"[^"\n]*"|\w+', text)} - {*_DEFINED.findall(text)}
    for scope, name in _SCOPED.findall(text):
        words.add(name if scope == "AscendC" else f"{scope}::{name}")
    words.update(_shared_calls(text))
    chosen = [header for header, names in provided().items() if words.intersection(names)]
    return ["-DASCEMU_LIBRARY", f"-I{cached_folder(including(chosen))}"] if chosen else []


def including(headers: Collection[str]) -> dict[str, str]:
    """The generated headers that bring in some of the library's."""
    sides = {side: [it for it in headers if it.startswith(f"{LIBRARY}/{side}/")] for side in _SIDES}
    return {f"ascemu/chosen/{side}.h": "".join(f'#include "{it}"\n' for it in own) for side, own in sides.items()}


def aliases(texts: Iterable[str]) -> list[Path]:
    """A folder in which each of the vendor's library headers that the texts include leads to ours, if there are any."""
    names = {header.name or "" for text in texts for header in headers_named(text) if header.is_included}
    headers = {
        name: f'#include "{_ours(name)}"\n'
        for name in sorted(names)
        if _VENDORS_PATH.fullmatch(name) and not (INCLUDE / name).exists()
    }
    return [cached_folder(headers)] if headers else []


def _ours(vendors: str) -> str:
    if "matmul" in vendors and not re.search(
        r"(matmul|bmm)_tiling", vendors
    ):  # its other tiling headers are a kernel's
        return "lib/matmul_intf.h"
    return "tiling/tiling_api.h" if "tiling" in vendors else "kernel_operator.h"
