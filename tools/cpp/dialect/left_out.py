"""Code that a coupled core loses to an `#ifdef __DAV_VEC__`. Preprocessing leaves no trace of it, so a kernel that was
written for A2 would do nothing and look clean."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if(?:n?def)?|elif|else|endif)\b((?:\\\r?\n|.)*)", re.MULTILINE)
_KIND = re.compile(r"(!\s*(?:defined\s*)?\(?\s*)?\b(__DAV_(C\d+_)?(?:VEC|CUBE)__)")
_CHIP = re.compile(r"__NPU_ARCH__|__CCE_AICORE__|__DAV_[CM]\d+__")
_RETURN = re.compile(r"\s*return\b")
_HELP = "its one program serves both units, so take the test away, or choose by the chip with __NPU_ARCH__"


@dataclass
class _Chain:
    """An #if, with its other branches so far."""

    knows_chip: bool
    """Whether it, or one around it, asks for the chip. Then its author has thought of others."""
    macro: str = ""
    line: int = 0
    is_of_one_chip: bool = False
    """Then an #else is for the other chips, and not for the other kind of core."""


def left_out(text: str) -> Iterator[tuple[str, int]]:
    """The macro and the line of each test for one kind of core, in a file as the user wrote it."""
    chains: list[_Chain] = []
    for directive in _CONDITIONAL.finditer(text):
        word, condition = directive.groups()
        if word.startswith("if"):
            chains.append(_Chain(bool(chains) and chains[-1].knows_chip))
        if not chains:
            continue
        chain = chains[-1]
        chain.knows_chip |= bool(_CHIP.search(condition))
        if word == "endif":
            chains.pop()
            if chain.macro and not chain.knows_chip:
                yield chain.macro, chain.line
        elif word == "else":
            if chain.is_of_one_chip:
                chain.macro = ""
        elif not chain.macro and (kind := _KIND.search(condition)):
            is_taken = word == "ifndef" or bool(kind[1])
            only_returns = bool(_RETURN.match(text, directive.end()))
            if is_taken == only_returns:  # either way the work is lost
                chain.macro, chain.is_of_one_chip = kind[2], bool(kind[3])
                chain.line = text.count("\n", 0, directive.start()) + 1


def warning(files: Iterable[tuple[str, str]]) -> str:
    """A statement for the start of each kernel, about the first such test in some files' names and texts."""
    for file, text in files:
        for macro, line in left_out(text):
            message = f"the code for {macro} at {file}:{line} is left out: a coupled core does not define that macro"
            finding = f'{{.code = "suspicious-operand", .help = "{_HELP}"}}'
            return f' ::ascemu::report({finding}, "%s", {json.dumps(message, ensure_ascii=False)});'
    return ""
