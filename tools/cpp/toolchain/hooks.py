"""Rewrites the assembly of a file, so that the user's functions tell the runtime what they do.

With -fsanitize-coverage g++ puts a call into every basic block, and one before each comparison if it is asked to. The
first is replaced by calls that count the block and its scalar work. Both are dropped from every function that is not
the user's, since our headers charge for their calls themselves.

A counted block gets a symbol that names its source lines, so the linked program says which lines have code.
"""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..sources import Sources
from .scalar_work import CALLBACK, work_in

DUMP = "blocks.txt"
BLOCK_FLAGS = ["-fsanitize-coverage=trace-pc", f"-fdump-tree-sancov_O0={DUMP}"]
COMPARISON_FLAGS = ["-fsanitize-coverage=trace-cmp"]
_KERNEL_MARK = "_ZN6ascemu5enter"
"""`ascemu::enter`, which each kernel calls first."""
_SYMBOL = "ascemu_block"

_FUNCTION = re.compile(r"^;; Function .* \((\S+), funcdef_no=", re.MULTILINE)
_FILE = re.compile(r'\t\.file (\d+) "((?:[^"\\]|\\.)*)"\n')
_PLACE = re.compile(r"\t\.loc (\d+) (\d+)")
_TEXT = re.compile(r"\t\.(?:file|string|ascii)\b.*")
"""A path or a message may hold a function's name, such as `main`."""
_ANY_CALL = re.compile(r"\t.*__sanitizer_cov_trace_.*\n")
_BLOCK_CALL = re.compile(rf"\t.*{CALLBACK}.*\n")
_WORKING = re.compile(r"\t(?!(?:jmp|nop|b)\b)\w")
"""A bare jump, as of a `break`, has no call of its own, and would pass for part of the block before it."""


class BlockLines(NamedTuple):
    """A block has one for each file that its code comes from."""

    starts_function: bool
    file: str
    lines: tuple[int, ...]

    def symbol(self, number: int) -> str:
        """`number` tells it from the others of its object."""
        file = quote(self.file, errors="surrogateescape")
        return f"{_SYMBOL}:{number}:{self.starts_function:d}:{file}:{':'.join(map(str, self.lines))}"

    @classmethod
    def of(cls, symbol: str) -> "BlockLines | None":
        if not symbol.startswith(f"{_SYMBOL}:"):
            return None
        _, _, starts_function, file, *lines = symbol.split(":")
        return cls(starts_function == "1", unquote(file, errors="surrogateescape"), tuple(map(int, lines)))


def hooked(assembly: str, dump: str, counts_blocks: bool) -> str:
    names_and_texts = _FUNCTION.split(dump)
    dumps = dict(zip(names_and_texts[1::2], names_and_texts[2::2], strict=True))
    named = {number: os.fsdecode(ast.literal_eval(f'b"{file}"')) for number, file in _FILE.findall(assembly)}
    is_users = Sources().is_users
    files = {number: file for number, file in named.items() if is_users(file)}

    parts = assembly.split("\t.type\t")
    # The debugging sections at the end name every function, though they use none.
    codes = {part.partition(",")[0]: part.partition("\t.section\t.debug_info")[0] for part in parts[1:]}
    on_device = _reached(codes) or codes
    numbers = iter(range(len(assembly)))

    def rewritten(code: str) -> str:
        name, first = code.partition(",")[0], _PLACE.search(code)
        if name not in on_device or not first or first[1] not in files:
            return _ANY_CALL.sub("", code)
        work = list(work_in(dumps.get(name, "")))
        if work and len(work) != (calls := code.count(CALLBACK)):  # g++ has dropped a block, so they share alike
            work = [sorted(work, key=len)[len(work) // 2]] * calls
        works, blocks = iter(work), _blocks(code, files)

        def replacement(call: re.Match[str]) -> str:
            lines = [call[0].replace(CALLBACK, f"ascemu_{it.name.lower()}") for it in next(works, ())]
            if counts_blocks and (block := next(blocks)):
                lines += [call[0].replace(CALLBACK, _SYMBOL), *(f'"{it.symbol(next(numbers))}":\n' for it in block)]
            return "".join(lines)

        return _BLOCK_CALL.sub(replacement, code)

    return "\t.type\t".join(map(rewritten, parts))


def _reached(codes: Mapping[str, str]) -> set[str]:
    """The file's kernels, and all that they use. Host code would only be slowed."""
    pending = [name for name, code in codes.items() if _KERNEL_MARK in code]
    found = set(pending)
    while pending:
        words = set(re.findall(r"\w+", _TEXT.sub("", codes[pending.pop()])))
        # A constructor or a destructor is called by one name, and defined by another.
        words |= {re.sub(r"([CD])1(?=[EI])", r"\g<1>2", word) for word in words if word.startswith("_Z")}
        pending += (new := (words & codes.keys()) - found)
        found |= new
    return found


def _blocks(code: str, files: Mapping[str, str]) -> Iterator[list[BlockLines]]:
    """For each call in a function. A place belongs to the block of the first instruction that follows it."""
    blocks: list[dict[str, set[int]]] = [defaultdict(set)]
    place, calls = None, 0
    for line in code.splitlines():
        if found := _PLACE.match(line):
            place = found
        elif _WORKING.match(line):
            calls += CALLBACK in line
            if calls > len(blocks):  # the prologue goes with the first
                blocks.append(defaultdict(set))
            if place and place[1] in files:
                blocks[-1][files[place[1]]].add(int(place[2]))
            place = None
        elif line[1:2].isalpha() and line.startswith("\t"):
            place = None
    for number, block in enumerate(blocks):
        yield [BlockLines(not number, file, tuple(sorted(lines))) for file, lines in block.items()]
