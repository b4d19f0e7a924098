"""The lines that a builder has so far, and the way from them to a kernel."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ascemu.isa import CODES, AssemblyError, Chip, Columns, CoreKind, Kernel, Location, PathName

from ..assembler import assemble
from ..listing import quote
from ..passes import Defines
from ..problems import suggest
from .calls import BuilderCall, CallFinder, EmittedLine, Key, move_errors, move_kernel, refuse
from .mnemonics import Mnemonics
from .values import Label, LaneReg, expr


def _spell(operand: object) -> str:
    if isinstance(operand, str):
        return quote(operand)
    if isinstance(operand, Label | LaneReg):
        return operand.name
    value = expr(operand)
    return value.text + (value.bound and f" @ {value.bound}")


class Writer(Mnemonics):
    def __init__(self, chip: Chip) -> None:
        self._chip, self._arch = chip, chip.arch
        self._finder = CallFinder()
        self._declarations: list[EmittedLine] = []
        self._code: dict[CoreKind, list[EmittedLine]] = {kind: [] for kind in chip.arch.cores}
        self._core = chip.arch.usual_kind
        self._sections: dict[CoreKind, CoreKind] = {}
        """The block, `aic` or `aiv`, that first named each kind of core."""
        self._waived: tuple[str, ...] = ()
        self._origin: Location | None = None

    def _line(
        self, head: str, operands: Mapping[Key, object], call: BuilderCall | None = None, tail: str = ""
    ) -> EmittedLine:
        """An operand with a number for its key is positional; the number is that of the Python argument."""
        text, spans = head, list[tuple[Key, Columns]]()
        for key, operand in operands.items():
            text += ", " if spans else " "
            start = len(text)
            if isinstance(key, str):
                text += f"{key}="
            text += _spell(operand)
            spans.append((key, (start, len(text))))
        return EmittedLine(text + tail, call or self._finder.here(), tuple(spans), self._origin)

    def _declare(self, directive: str, operands: Mapping[Key, object]) -> None:
        self._declarations.append(self._line(directive, {k: v for k, v in operands.items() if v is not None}))

    def _emit(self, word: str, operands: Mapping[Key, object], call: BuilderCall | None = None) -> None:
        waiver = f"  ; waive: {', '.join(self._waived)}" if self._waived else ""
        self._code[self._core].append(self._line(f"        {word}", operands, call, waiver))

    def _instruction(self, word: str, operands: Sequence[object], named: Mapping[str, object]) -> None:
        for name in named:
            if not name.isidentifier():
                refuse(f"{word} has no operand named {name!r}")
        given: dict[Any, object] = dict(enumerate(operands))
        self._emit(word, given | dict(named))

    def comment(self, text: str) -> None:
        """For the printed source."""
        for part in text.splitlines():
            safe = part.replace("waive:", "waive :")  # which would be taken for a waiver
            self._code[self._core].append(self._line(f"        ; {safe}".rstrip(), {}))

    @contextmanager
    def waive(self, *codes: str) -> Iterator[None]:
        """Findings with these codes are not reported if they involve an instruction of this block."""
        for code in codes:
            if code not in CODES:
                refuse(f"there is no finding {code!r} to waive", suggest(str(code), CODES))
        before, self._waived = self._waived, (*self._waived, *codes)
        try:
            yield
        finally:
            self._waived = before

    @contextmanager
    def origin(self, file: PathName, line: int, text: str = "") -> Iterator[None]:
        """For a compiler: reports on this block also name a line of its input."""
        before, self._origin = self._origin, Location(str(file), int(line), text)
        try:
            yield
        finally:
            self._origin = before

    def _head(self) -> list[EmittedLine]:
        return list(self._declarations)

    def _lines(self) -> list[EmittedLine]:
        lines = self._head()
        for core, code in self._code.items():
            if code:
                lines += [
                    EmittedLine("", code[0].call),
                    EmittedLine(f".{self._arch.cores[core].sections[0]}", code[0].call),
                    *code,
                ]
        return lines

    def source(self, locations: bool = False) -> str:
        """The kernel as a `.s` file. With `locations`, its reports still name the Python lines, or their origins."""
        texts, last = [], None
        for line in self._lines():
            at = line.origin or (line.call.location if locations else None)
            if at != last:
                texts.append(f".loc {quote(at.file)}, {at.line}, {quote(at.text.strip()[:200])}" if at else ".loc")
            texts.append(line.text)
            last = at
        return "\n".join(texts) + "\n"

    def __str__(self) -> str:
        return self.source()

    def build(self, *, defines: Defines | None = None, chip: PathName | Chip | None = None) -> Kernel:
        """Assemble it, or raise `AssemblyError` with all that is wrong. `defines` override its constants.

        `chip` is by default the builder's own.
        """
        lines = self._lines()
        chip = self._chip if chip is None else chip
        try:
            kernel = assemble("\n".join(line.text for line in lines), file="<builder>", defines=defines, chip=chip)
        except AssemblyError as error:
            raise move_errors(error, lines) from None
        move_kernel(kernel, lines, self._finder.sources)
        return kernel
