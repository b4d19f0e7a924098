"""Where a new call can go in C++ text, so that it runs just before the call on some line."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .tokens import Tokens, is_word

_LOOPS = ("for", "while", "do")
_CONTROL = ("if", "switch", *_LOOPS)
_JOINED = ("}", "else", "case", "default")
"""A line that starts with one of these belongs to what stands above it."""
_STATEMENT_ENDS = ("", ";", "{", "}")
_LOOP_PRAGMA = re.compile(r"\s*#\s*pragma\s+((no)?unroll|clang\s+loop|GCC\s+(unroll|ivdep))\b")
_OPEN_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|(?P<open>\Z))", re.DOTALL)


class Insertion(NamedTuple):
    before_line: int
    indent: str
    ending: str
    """A comma joins the new call to a body that has no braces."""


def insertion(text: str, line: int, each_turn: bool) -> Insertion | None:
    """None if no line of its own will do. `each_turn` says that a place ahead of a loop on that line would not."""
    tokens, lines = _tokens(text), text.split("\n")
    if not 0 < line <= len(lines):
        return None
    starts = [0, *accumulate(len(each) + 1 for each in lines)]
    while True:
        first = tokens.first_after(starts[line - 1])
        here, above = tokens.between(first, tokens.first_after(starts[line])), tokens[first - 1]
        opener = here[0] if here else ""
        if opener in _JOINED or _holds_a_function(here) or (each_turn and opener in _LOOPS):
            return None
        gap = text[tokens.start(first - 1) + len(above) if first else 0 : starts[line - 1]]
        if any(comment["open"] is not None for comment in _OPEN_COMMENT.finditer(gap)):
            return None
        indent = lines[line - 1].removesuffix(lines[line - 1].lstrip())
        if above in _STATEMENT_ENDS or _ends_a_label(tokens, first - 1):
            # g++ would not mind, but the vendor's compiler wants a loop directly after its pragma.
            while opener in _LOOPS and line > 1 and _LOOP_PRAGMA.match(lines[line - 2]):
                line -= 1
            return Insertion(line, indent, ";")
        if _ends_a_header(above) and _is_expression(here) and not _stands_for_a_statement(text, opener):
            return Insertion(line, indent, ",")
        _, line = tokens.place(first - 1)  # the statement began further up


def uses_namespace(text: str, line: int, namespace: str) -> bool:
    """Whether a `using namespace` stands at or above a line."""
    tokens = _tokens(text)
    uses = (at for at in tokens.find("using") if tokens.reads(at, "using", "namespace", namespace))
    return any(tokens.place(at)[1] <= line for at in uses)


@lru_cache(4)
def _tokens(text: str) -> Tokens:
    """Every fix in a file asks about the same text."""
    return Tokens(text)


def _holds_a_function(line: list[str]) -> bool:
    """Braces with no statement in them only initialise something."""
    depths = accumulate((token == "{") - (token == "}") for token in line)
    return (
        any(token == ";" and depth > 0 for token, depth in zip(line, depths, strict=True)) and line[0] not in _CONTROL
    )


def _ends_a_label(tokens: Tokens, at: int) -> bool:
    """Unlike the colon of `a ? b : c`."""
    if tokens[at] != ":":
        return False
    while tokens[at] not in ("?", *_STATEMENT_ENDS):
        at -= 1
    return tokens[at] != "?"


def _stands_for_a_statement(text: str, name: str) -> bool:
    """No comma can precede a macro such as `do { ... } while (0)`."""
    start = r"(\{|(do|if|for|while|switch)\b)"
    return bool(re.search(rf"#\s*define\s+{re.escape(name)}(\([^)]*\))?[\s\\]*{start}", text))


def _ends_a_header(token: str) -> bool:
    """Whether the body of an `if`, `else` or loop may follow."""
    return token in (")", "else", "do") or token.startswith("ASCEND_IS_")


def _is_expression(line: list[str]) -> bool:
    """Whether it starts with one name and then an operator, as no declaration does."""
    if not line or line[0] in ("return", *_CONTROL):
        return False
    name = line[1:] if line[0] == "::" else line
    while name[1:2] == ["::"]:
        name = name[2:]
    return len(name) > 1 and is_word(name[0]) and name[1][0] in "(<[.=+-*/|&"
