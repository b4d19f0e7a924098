"""As much of a source's text as is needed to put a line in: comments, labels and blocks."""

import re
from collections.abc import Iterator

from ascemu.isa import AIC, AIV, Arm

_COMMENT = r'"(?:[^"\\\n]|\\.)*"|(?:;|//|\#)[^\n]*|/\*(?s:.*?)\*/'
_LABELS = r"[\s\0]*(?:[^\s\0:,]+[\s\0]*:[\s\0]*)*"
_DIRECTIVE = rf"(?i)\.(macro|rept|if|elif|else|endm|endr|endif|{AIC}|{AIV})\b"
_HIDDEN = "\0"


class AssemblyOutline:
    """Lines count from 1."""

    def __init__(self, text: str) -> None:
        self._in_comment: set[int] = set()
        line, counted = 1, 0

        def hide(match: re.Match[str]) -> str:
            nonlocal line, counted
            if match[0][0] == '"':
                return match[0]
            parts = match[0].split("\n")
            if len(parts) > 1:
                line, counted = line + text.count("\n", counted, match.start()), match.start()
                self._in_comment.update(range(line + 1, line + len(parts)))
            return "\n".join(_HIDDEN * len(part) for part in parts)

        self._codes = ["", *re.sub(_COMMENT, hide, text).split("\n"), ""]
        self.arms: list[Arm] = []
        """Where a line would stand that was put in before each."""
        open_arms = [Arm(0, False)]
        for number, code in enumerate(self._codes):
            self.arms.append(open_arms[-1])
            if "." in code and (found := re.match(_DIRECTIVE, code[self._start(number) :])):
                word = found[1].lower()
                if word in ("macro", "rept", "if"):
                    open_arms.append(Arm(number, word != "if" or open_arms[-1].is_repeated))
                elif word.startswith("end") and open_arms[1:]:
                    open_arms.pop()
                else:
                    open_arms[-1] = open_arms[-1]._replace(start=number)
        self._ends = dict(self._routines())

    def _routines(self) -> Iterator[tuple[int, int]]:
        """The first and the last line of each, such as from `.vf` to `.endvf`. To the code around, it is one line."""
        latest: dict[str, int] = {}
        for number, code in enumerate(self._codes):
            if "." in code and (found := re.match(r"\.(\w+)", text := code[self._start(number) :].lower())):
                latest[found[1]] = number
                if text.startswith(".end") and not re.match(_DIRECTIVE, text) and found[1][3:] in latest:
                    yield latest[found[1][3:]], number

    def _start(self, line: int) -> int:
        """The column of what follows the labels."""
        labels = re.match(_LABELS, self._codes[line])
        return labels.end() if labels else 0

    def _is_blank(self, line: int) -> bool:
        return not self._codes[line].replace(_HIDDEN, "").strip()

    def has_label(self, line: int) -> bool:
        return ":" in self._codes[line][: self._start(line)]

    def is_include(self, line: int) -> bool:
        return self._codes[line][self._start(line) :].lower().startswith(".include")

    def indent(self, line: int) -> str:
        own = re.sub(r"[^\t]", " ", self._codes[line][: self._start(line)])
        return own or (self.indent(line + 1) if line in self._ends else "")

    def above(self, line: int) -> int | None:
        """The line to insert before, so as to stand directly above this one and in no comment."""
        while line in self._in_comment:
            line -= 1
            if not self._is_blank(line):
                return None
        return line

    def _last(self, line: int) -> int:
        """Of the lines that backslashes join to this one."""
        while self._codes[line].replace(_HIDDEN, "").rstrip().endswith("\\"):
            line += 1
        return min(line, len(self._codes) - 2)

    def below(self, line: int) -> int | None:
        line = self._last(self._ends.get(line, line))
        while (line := line + 1) in self._in_comment:
            if not self._is_blank(line):
                return None
        return line
