"""Where a new call can go in C++ text, so that it runs just before the call on some line."""

import re
from typing import NamedTuple

_NOT_CODE = re.compile(r'//.*|(?s:/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)\'|(?m:^[ \t]*#(?:.*\\\n)*.*)')
_CONTROL = re.compile(r"\s*(?:if|for|while|do|switch)\b")
_LOOP = re.compile(r"\s*(?:for|while|do)\b")
_JOINED = re.compile(r"\s*(?:\}|else\b|case\b|default\b)")
_STATEMENT_END = re.compile(r"(?:^|[;{}]|(?<!:):)$")
_HEADER_END = re.compile(r"(?:\)|\belse|\bdo|\bASCEND_IS_\w+)$")
_EXPRESSION = re.compile(r"\s*(?!return\b)[\w:]+\s*[(<\[.=+\-*/|&]")


class Insertion(NamedTuple):
    before_line: int
    indent: str
    ending: str
    """A comma joins the new call to a body that has no braces."""


def insertion(text: str, line: int, each_turn: bool) -> Insertion | None:
    """None if no line of its own will do. `each_turn` says that a place ahead of a loop on that line would not."""
    code = _NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
    if not 0 < line <= len(code):
        return None
    while True:
        here, above = code[line - 1], "\n".join(code[: line - 1]).rstrip()
        last = above.rpartition("\n")[2]
        is_function = "{" in here and ";" in here.partition("{")[2] and not _CONTROL.match(here)
        if _JOINED.match(here) or is_function or (each_turn and _LOOP.match(here)):
            return None
        indent = here[: len(here) - len(here.lstrip())]
        if _STATEMENT_END.search(last):
            return Insertion(line, indent, ";")
        if _HEADER_END.search(last) and _EXPRESSION.match(here) and not _CONTROL.match(here):
            return Insertion(line, indent, ",")
        line = above.count("\n") + 1  # the statement began further up


def uses_namespace(text: str, line: int, namespace: str) -> bool:
    """Whether a `using namespace` stands at or above a line."""
    return bool(re.search(rf"\busing\s+namespace\s+{namespace}\b", "\n".join(text.split("\n")[:line])))
