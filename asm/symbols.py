"""The names that a source declares. Their values are worked out on demand, so a use may precede its declaration."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import TypeVar

from ascemu.isa import (
    DTYPES,
    Architecture,
    Argument,
    Buffer,
    DType,
    Expression,
    Formula,
    Location,
    Pipe,
    Register,
    Space,
)

from . import habits, limits, terms
from .expr import Evaluator
from .parse import REGISTER_NAMES
from .problems import Problem, Problems, Reported, Unknown, suggest, twice
from .syntax import Field
from .terms import Operation, Place, Term, binary

T = TypeVar("T")


@dataclass(eq=False)
class Symbol:
    name: str
    kind: str
    """`constant`, `variable`, `parameter`, `tensor`, `buffer` or `register`."""
    location: Location | None
    """None for a define that the source does not declare."""
    fields: dict[str, Field] = field(default_factory=dict)
    """The operands of its declaration that wait to be evaluated."""
    value: Term | None = None
    dtype: DType | None = None
    space: Space | None = None
    size: Term | None = None
    overridden: bool = False
    failed: bool = False
    busy: bool = False


class Symbols(Evaluator):
    def __init__(self, arch: Architecture, problems: Problems, sources: Mapping[str, str]) -> None:
        super().__init__(arch)
        self.problems, self.sources = problems, sources
        self.table: dict[str, Symbol] = {}
        self.buffers: dict[str, Buffer] = {}
        """Those that have their place."""
        self.labels: set[str] = set()
        self.complete = False
        """Whether the whole source has been read."""

    def declare(self, name: Field, kind: str, location: Location) -> Symbol:
        """The symbol counts as failed until the caller has understood the rest of its declaration."""
        if not name.word or name.key:
            raise Problem(f"the {kind} needs a name here", columns=name.columns)
        if name.word in REGISTER_NAMES:
            raise Problem(f"{name.word} is a register, and cannot name a {kind}", columns=name.columns)
        if earlier := self.table.get(name.word):
            if earlier.location:
                raise twice(name.word, earlier.location, name.columns)
            earlier.failed = True
            help = "only .equ and .default constants can be overridden"
            if kind == "parameter":
                help += "; pass a parameter as an argument of the run"
            raise Problem(f"{name.word} is given as a define, but it is a {kind}", help, columns=name.columns)
        symbol = self.table[name.word] = Symbol(name.word, kind, location, failed=True)
        return symbol

    def of_kind(self, kind: str) -> list[Symbol]:
        return [symbol for symbol in self.table.values() if symbol.kind == kind and not symbol.failed]

    def is_defined(self, name: str) -> bool:
        return name in self.table

    def is_predefined(self, name: str) -> bool:
        return name in self.arch.core_counts or self.predefined(name) is not None

    def lookup(self, name: str) -> Term:
        symbol = self.table.get(name)
        if symbol is None:
            if name in self.arch.core_counts:
                return Argument(name)
            value = REGISTER_NAMES.get(name) or self.predefined(name)
            if value is None:
                raise self._unknown(name)
            return value
        if symbol.failed:
            raise Reported
        if symbol.kind == "variable":
            raise Problem(f"{name} is used before its first .set", name=name)
        if symbol.value is None:
            if symbol.kind != "constant":
                what = "address" if symbol.kind == "buffer" else "register"
                raise Unknown(f"the {what} of {name} is not chosen yet at this point", name=name)
            symbol.value = self.resolve(symbol, lambda: self.value(symbol.fields["value"]))
        return symbol.value

    def settle_early(self, symbol: Symbol) -> None:
        """Evaluate a constant if what it uses is known already, which keeps long chains of them from recursing."""
        if symbol.value is None and not symbol.failed:
            used = [self.table[name] for name in symbol.fields["value"].names if name in self.table]
            if all(other.value is not None or other.kind == "buffer" for other in used):
                with suppress(Reported, Unknown):
                    self.lookup(symbol.name)

    def resolve(self, symbol: Symbol, work: Callable[[], T]) -> T:
        """Evaluate part of a declaration. What is wrong there is reported there, once."""
        if symbol.busy:
            raise Problem(f"{symbol.name} is defined in terms of itself", name=symbol.name)
        if self._depth > limits.EXPRESSION_DEPTH:
            raise Problem(f"definitions that precede what they use nest more than {limits.EXPRESSION_DEPTH // 3} deep")
        symbol.busy = True
        self._depth += 3  # as costly for Python's stack as three operators
        try:
            return work()
        except Problem as problem:
            if isinstance(problem, Unknown) and not self.complete:
                problem.columns = None
                raise
            if symbol.overridden:
                problem.message = f"in the define {symbol.name}: {problem.message}"
            self.problems.add(problem, None if symbol.overridden else symbol.location)
            symbol.failed = True
            raise Reported from None
        finally:
            symbol.busy = False
            self._depth -= 3

    def slot(self, name: str, index: Term) -> Term:
        place = self.lookup(name)
        if not isinstance(place, Place) or place.space is Space.GM or place.slot is not None:
            raise Problem(f"{name} is not a buffer, so it has no slots", f"for an offset in bytes, write {name} + ...")
        if terms.is_real(index):
            raise Problem("the number of a slot must be an integer")
        buffer, slot = self.buffers[place.name], terms.plain(index)
        if isinstance(slot, int) and not 0 <= slot < buffer.slots:
            has = f"slots 0 to {buffer.slots - 1}" if buffer.slots > 1 else "only slot 0"
            raise Problem(f"there is no slot {slot}: {name} has {has}", f"for an offset in bytes, write {name} + ...")
        return place._replace(slot=slot, address=binary("add", buffer.address, binary("mul", index, buffer.pitch)))

    def size(self, name: str) -> Term:
        symbol = self.table.get(name)
        if symbol is None:
            if name.lower() not in DTYPES:
                raise self._unknown(name)
            if not DTYPES[name.lower()].size:
                raise Problem(f"an element of {name} is half a byte, so it has no sizeof")
            return DTYPES[name.lower()].size
        if symbol.failed:
            raise Reported
        if symbol.kind not in ("buffer", "tensor"):
            raise Problem(f"sizeof takes a buffer, a tensor or a type, but {name} is a {symbol.kind}", name=name)
        if symbol.size is None:
            symbol.size = self.resolve(symbol, lambda: self._measure(symbol))
        return symbol.size

    def _measure(self, symbol: Symbol) -> Term:
        if symbol.dtype is None:
            return self.constant(symbol.fields["size"], "a buffer's size", least=0)
        one: Term = 1
        count = reduce(partial(binary, "mul"), map(self.value, symbol.fields.values()), one)
        if symbol.dtype.size:
            return binary("mul", count, symbol.dtype.size)
        return binary("div", binary("add", count, 1), 2)

    def value(self, operand: Field) -> Term:
        try:
            if operand.bound is not None:
                raise Problem("only a pointer can be followed by @")
            return self.evaluate(operand.node)
        except Problem as problem:
            raise problem.at(operand.columns) from None

    def constant(self, operand: Field, what: str, least: int | None = None) -> int:
        value = terms.plain(self.value(operand))
        if isinstance(value, float):
            raise self.explained(Problem(f"{what} must be an integer, not {value!r}"), operand)
        if not isinstance(value, int):
            message = f"{what} must be a constant, but this is known only at run time"
            raise Problem(message, "use a .default constant, and override it with -D", columns=operand.columns)
        if least is not None and value < least:
            raise self.explained(Problem(f"{what} must be at least {least}, not {value}"), operand)
        return value

    def formula(self, operand: Field, what: str, least: int | None = None) -> Expression:
        """For something that is worked out at launch."""

        def convert(term: Term) -> Expression:
            if isinstance(term, Operation) and term.mnemonic == "mov":
                return convert(term.inputs[0])
            if isinstance(term, Operation) and not term.types:
                return Formula(term.mnemonic, tuple(map(convert, term.inputs)))
            term = terms.plain(term)
            if isinstance(term, int) or (isinstance(term, Argument) and term.name not in self.table):
                return term
            if isinstance(term, Register) or (isinstance(term, Argument) and self.table[term.name].kind == "tensor"):
                raise Problem(f"{what} can depend only on parameters and constants")
            if isinstance(term, Argument) and term.as_type in (None, self.table[term.name].dtype):
                return Argument(term.name)
            raise Problem(f"in {what}, floating-point arithmetic can use only f32 parameters and constants")

        try:
            value = terms.plain(self.value(operand))
            if isinstance(value, int | float):
                return self.constant(operand, what, least)
            if terms.is_real(value):
                raise Problem(f"{what} must be an integer")
            return convert(value)
        except Problem as problem:
            raise problem.at(operand.columns) from None

    def explained(self, problem: Problem, operand: Field) -> Problem:
        """Point at an operand, and say what its constants hold."""
        for name in sorted(operand.names):
            symbol = self.table.get(name)
            if symbol and symbol.kind == "constant" and isinstance(symbol.value, int | float):
                where = "a define" if symbol.overridden or not symbol.location else f"line {symbol.location.line}"
                if symbol.location and symbol.location.caller and not symbol.overridden:
                    where += f" of {symbol.location.file}"
                problem.notes.append(f"{name} is {symbol.value} ({where})")
        return problem.at(operand.columns)

    def _unknown(self, name: str) -> Problem:
        if name in self.labels:
            return Unknown(f"{name} is a label, which only a jump, a branch or a call can use", name=name)
        if name.upper() in Pipe.__members__ and name.isupper() and name.lower() not in self.table:
            help = f"where no pipe is expected, the pipe is written PIPE_{name}"
        elif self.complete:
            known = [*self.constants, *self.arch.core_counts, *self.table]
            help = habits.name_help(name, self.sources) or suggest(name, known)
        else:  # a constant that is tried early mostly finds its names later
            help = ""
        message = f"{name} is not defined" if self.complete else f"{name} is not defined at this point"
        return Unknown(message, help, name=name)
