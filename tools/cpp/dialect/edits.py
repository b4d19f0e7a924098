"""Changes to a text, given by token, that leave every line its number."""

from typing import NamedTuple

from .tokens import Tokens


class _Edit(NamedTuple):
    start: int
    end: int
    new: str


class Edits:
    """New text must be on one line. An edit that lies inside another is dropped."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._edits: list[_Edit] = []

    def replace(self, first: int, past: int, new: str) -> None:
        self._edits.append(_Edit(self._tokens.start(first), self._tokens.end(past - 1), new))

    def insert_before(self, at: int, new: str) -> None:
        self._edits.append(_Edit(self._tokens.start(at), self._tokens.start(at), new))

    def insert_after(self, at: int, new: str) -> None:
        self._edits.append(_Edit(self._tokens.end(at), self._tokens.end(at), new))

    def applied(self) -> str:
        text, parts, done = self._tokens.text, [], 0
        # At one position, insertions come first, and then the longest replacement.
        for start, end, new in sorted(self._edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
            if start >= done:
                parts += [text[done:start], new]
                for line in text[start:end].split("\n")[1:]:
                    parts.append("\n" + line if line.startswith("#") else "\n")  # line marks stay
                done = end
        return "".join([*parts, text[done:]])
