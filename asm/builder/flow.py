"""Registers, labels, loops, conditions and sections."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from ascemu.isa import AIC, AIV, REGISTERS, Chip, CoreKind

from ..parse import REGISTER_NAMES
from .calls import BuilderCall, EmittedLine, Key, refuse
from .values import Expr, Label, Reg, Value, expr
from .writer import Writer

_BRANCHES = {"==": "beq", "!=": "bne", "<": "blt", "<=": "ble", ">": "bgt", ">=": "bge"}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass
class _Scratch:
    """A register that lasts for one block. Those at the same depth are one and the same."""

    name: str
    call: BuilderCall
    depth: int
    is_shared: bool = True


class _Loop(NamedTuple):
    again: Label
    end: Label


def checked_name(name: str) -> str:
    if not isinstance(name, str) or not name.isidentifier() or name in REGISTER_NAMES:
        refuse(f"{name!r} cannot be a name", "a name is written as in Python, and x0 to x31 are the registers")
    return name


class Flow(Writer):
    def __init__(self, chip: Chip) -> None:
        super().__init__(chip)
        self._declared: set[str] = set()
        self._uses: dict[str, int] = {}
        self._scratch: list[_Scratch] = []
        self._live: list[_Scratch] = []
        self._loops: list[_Loop] = []
        self._open = 0
        self._last_if: tuple[EmittedLine, Label] | None = None

    def _new_name(self, name: str) -> Expr:
        self._declared.add(checked_name(name))
        return Expr(name)

    def _fresh(self, name: str) -> str:
        """No name that the user declares has a dot."""
        self._uses[name] = self._uses.get(checked_name(name), 0) + 1
        return f"{name}.{self._uses[name]}"

    def _own(self, word: str, *operands: object, call: BuilderCall | None = None) -> None:
        """An instruction whose operands are not the arguments of the Python call."""
        keyed: Mapping[Key, object] = {-1 - index: operand for index, operand in enumerate(operands)}
        self._emit(word, keyed, call)

    def _instruction(self, word: str, operands: Sequence[object], named: Mapping[str, object]) -> None:
        if any(isinstance(operand, Label) for operand in (*operands, *named.values())):
            for scratch in self._live:  # the code there may have loops of its own, and come back
                scratch.is_shared = False
        super()._instruction(word, operands, named)

    def _head(self) -> list[EmittedLine]:
        lines = super()._head()
        for each in self._scratch:
            text = f".reg {each.name}"
            if each.is_shared:
                text += f", x{REGISTERS - 1 - each.depth}"
            lines.append(EmittedLine(text, each.call))
        return lines

    # Registers

    def _assign(self, register: Reg, value: Value) -> None:
        self._emit("mov", {-1: register, 0: expr(value)})

    def reg(self, name: str | None = None, value: Value | None = None) -> Reg:
        """A new register for the rest of the kernel. It starts at zero; a `value` is assigned here."""
        is_free = name is not None and name not in self._declared
        register = Reg(self._new_name(name).text if name and is_free else self._fresh(name or "r"), self._assign)
        self._declare(".reg", {0: register})
        if value is not None:
            self._emit("mov", {0: register, 1: expr(value)})
        return register

    @contextmanager
    def scratch(self, value: Value = 0, name: str = "t") -> Iterator[Reg]:
        """A register that is free for others after the block."""
        if len(self._live) == REGISTERS - 1:
            refuse(f"more than {REGISTERS - 1} loops and scratch registers are open at once")
        self._live.append(_Scratch(self._fresh(name), self._finder.here(), len(self._live)))
        self._scratch.append(self._live[-1])
        try:
            with self._block():
                yield Reg(self._live[-1].name, self._assign).set(value)
        finally:
            self._live.pop()

    # Labels

    def label(self, name: str = "label") -> Label:
        return Label(self._fresh(name))

    def place(self, label: Label) -> Label:
        if not isinstance(label, Label):
            refuse(f"place takes a label, not {type(label).__name__}", "make one with the builder's label")
        self._place(label, self._finder.here())
        return label

    def _place(self, label: Label, call: BuilderCall) -> EmittedLine:
        self._code[self._core].append(line := EmittedLine(f"{label.name}:", call, (), self._origin))
        return line

    def _branch(self, condition: Value, holds: bool, target: Label, call: BuilderCall | None = None) -> None:
        test = expr(condition)
        a, sign, b = test.comparison or (test != 0 if test.is_float else test, "!=", 0)
        self._own(_BRANCHES[sign if holds else _OPPOSITES[sign]], a, b, target, call=call)

    # Blocks

    @contextmanager
    def _block(self, loop: _Loop | None = None) -> Iterator[None]:
        loops, self._loops = self._loops, [*self._loops, loop] if loop else self._loops
        self._open += 1
        try:
            yield
        finally:
            self._loops, self._open = loops, self._open - 1

    @contextmanager
    def if_(self, condition: Value) -> Iterator[None]:
        call, end = self._finder.here(), self.label("skip")
        self._branch(condition, False, end)
        with self._block():
            yield
        self._last_if = self._place(end, call), end

    @contextmanager
    def else_(self) -> Iterator[None]:
        code = self._code[self._core]
        if not self._last_if or not code or code[-1] is not self._last_if[0]:
            refuse("else_ must directly follow the block of an if_")
        call, end, otherwise = self._finder.here(), self.label("skip"), code.pop()
        self._own("jmp", end)
        code.append(otherwise)
        with self._block():
            yield
        self._place(end, call)

    @contextmanager
    def while_(self, condition: Value) -> Iterator[None]:
        call, top, loop = self._finder.here(), self.label("while"), _Loop(self.label("next"), self.label("done"))
        self._branch(condition, False, loop.end)
        self._place(top, call)
        with self._block(loop):
            yield
        self._place(loop.again, call)
        self._branch(condition, True, top, call)
        self._place(loop.end, call)

    @contextmanager
    def loop(self, start: Value, stop: Value | None = None, step: Value = 1, *, name: str = "i") -> Iterator[Reg]:
        """Counts as `range` does, in a register that lasts for the block. Only a plain number is a step downward."""
        start, stop = (0, start) if stop is None else (start, stop)
        if any(expr(part).is_float for part in (start, stop, step)):
            refuse("a loop counts in integers")
        if isinstance(step, Integral) and step == 0:
            refuse("the step of a loop cannot be 0")
        call, top, loop = self._finder.here(), self.label("loop"), _Loop(self.label("next"), self.label("done"))
        with ExitStack() as registers:
            limit = registers.enter_context(self._held(expr(stop), "stop"))
            stride = registers.enter_context(self._held(expr(step), "step"))
            counter = registers.enter_context(self.scratch(start, name))
            goes_on = counter > limit if isinstance(step, Integral) and int(step) < 0 else counter < limit
            known = [part for part in (start, stop, step) if isinstance(part, int)]
            if len(known) < 3 or not range(*known):
                self._branch(goes_on, False, loop.end)
            self._place(top, call)
            with self._block(loop):
                yield counter
            self._place(loop.again, call)
            self._own("add", counter, counter, stride, call=call)
            self._branch(goes_on, True, top, call)
            self._place(loop.end, call)

    @contextmanager
    def _held(self, value: Expr, name: str) -> Iterator[Expr]:
        """A loop's bound is worked out once."""
        if value.is_constant or (value.text.isidentifier() and not isinstance(value, Reg)):
            yield value
        else:
            with self.scratch(value, name) as register:
                yield register

    def break_(self, condition: Value | None = None) -> None:
        """Leave the innermost loop, always or if the condition holds."""
        self._jump(condition, self._innermost("break_").end)

    def continue_(self, condition: Value | None = None) -> None:
        self._jump(condition, self._innermost("continue_").again)

    def _innermost(self, what: str) -> _Loop:
        return self._loops[-1] if self._loops else refuse(f"{what} is outside any loop")

    def _jump(self, condition: Value | None, target: Label) -> None:
        if condition is None:
            self._own("jmp", target)
        else:
            self._branch(condition, True, target)

    @contextmanager
    def _routine(self, name: str, /, *operands: Value, **named: Value) -> Iterator[None]:
        call, loops = self._finder.here(), self._loops
        self._instruction(f".{name}", operands, named)
        self._loops = []  # no jump leaves it
        try:
            with self._block():
                yield
        finally:
            self._loops = loops
        self._own(f".end{name}", call=call)

    @contextmanager
    def vloop(self, count: Value, *, name: str = "i") -> Iterator[Reg]:
        """A hardware loop in a vector function. It counts from 0, in a register that lasts for the block."""
        call = self._finder.here()
        with self.scratch(0, name) as index:
            self._emit("vloop", {-1: index, 0: expr(count)}, call)
            yield index
            self._own("endloop", call=call)

    def aic(self) -> AbstractContextManager[None]:
        """The block is code for the cube core."""
        return self._section(AIC)

    def aiv(self) -> AbstractContextManager[None]:
        """The block is code for the vector cores."""
        return self._section(AIV)

    @contextmanager
    def _section(self, section: CoreKind) -> Iterator[None]:
        if section not in self._arch.sections:
            refuse(f"{self._arch.title} has no {section} cores")
        core = self._arch.sections[section].kind
        if self._sections.setdefault(core, section) is not section:
            refuse(f"a kernel for {self._arch.title} cannot have both aic() and aiv()", "its units run one program")
        if self._open and core is not self._core:
            refuse("a loop, a condition or a scratch register cannot span two kinds of core", "give each its own")
        before, self._core = self._core, core
        try:
            yield
        finally:
            self._core = before
