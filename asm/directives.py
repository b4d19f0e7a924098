"""Declarations and sections: everything that a source says besides its instructions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ascemu.isa import (
    AIC,
    AIV,
    DTYPES,
    S4,
    Architecture,
    Argument,
    Columns,
    CoreKind,
    Instruction,
    Location,
    Register,
    Space,
    chips_that,
    routines,
)

from . import habits, limits
from .parse import REGISTER_NAMES
from .problems import Circumstantial, Problem, suggest, twice
from .symbols import Symbol, Symbols
from .syntax import Apply, ExpandedLine, Field
from .terms import Place, Real

T = TypeVar("T")
ROLES = ("input", "output", "inout", "workspace")
_SETTINGS = {".kernel": "name", ".chip": "name", ".blocks": "count", ".mix": "vector_cores"}
_EXPANDED = (".macro", ".endm", ".rept", ".endr", ".if", ".elif", ".else", ".endif", ".include", ".set", ".loc")
_DECLARING = (".param", ".buffer", ".equ", ".default", ".set", ".reg", *(f".{role}" for role in ROLES))


class Label(NamedTuple):
    name: str
    location: Location


class Enclosed(NamedTuple):
    """A routine: its directive, and its own lines and labels."""

    line: ExpandedLine
    instruction: Instruction
    code: "list[ExpandedLine | Label]"
    labels: dict[str, Location]


def take(line: ExpandedLine, *names: str) -> dict[str, Field]:
    """The operands of a directive or a macro by name. A name that ends in `?` is optional."""
    keys = [name.rstrip("?") for name in names]
    given: dict[str, Field] = {}

    def wrong(message: str, field: Field | None = None, help: str = "") -> Problem:
        usage = ", ".join(f"[{name[:-1]}]" if name.endswith("?") else name for name in names)
        return Problem(message, help or f"it is: {line.word} {usage}".strip(), columns=field.columns if field else None)

    for index, field in enumerate(line.fields):
        if not field.key and index and line.fields[index - 1].key:
            raise wrong("an operand without a name cannot follow one with a name", field)
        if not field.key and index >= len(keys):
            raise wrong(f"too many operands for {line.word}", field)
        key = field.key or keys[index]
        if key not in keys:
            raise wrong(f"{line.word} has no operand named {key}", field, suggest(key, keys))
        if key in given:
            raise wrong(f"{key} is given twice", field)
        given[key] = field._replace(key="") if field.key else field
    if missing := [name for name in names if not name.endswith("?") and name not in given]:
        raise wrong(f"{line.word} needs its operand {missing[0]}")
    return given


def text_of(field: Field) -> str:
    if not isinstance(field.node, str):
        raise Problem("a string in double quotes is needed here", columns=field.columns)
    return field.node


def _choice(field: Field, what: str, choices: Mapping[str, T], habit: Callable[[str], str] = habits.type_help) -> T:
    if field.word.lower() not in choices:
        message = f"there is no {what} {field.word}" if field.word else f"a {what} is needed here"
        raise Problem(message, habit(field.word) or "it can be " + ", ".join(choices), columns=field.columns)
    return choices[field.word.lower()]


class ExpandedSource:
    """The source after expansion, with its expressions still to be evaluated."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.core = symbols.arch.usual_kind
        self.code: dict[CoreKind, list[ExpandedLine | Label | Enclosed]] = {kind: [] for kind in symbols.arch.cores}
        self.labels: dict[CoreKind, dict[str, Location]] = {kind: {} for kind in symbols.arch.cores}
        self.targets: dict[tuple[str, int, Columns], Location] = {}
        """Where the label stands that an operand jumps to, by the operand's file, line and columns."""
        self.roles: dict[str, str] = {}
        self.settings: dict[str, tuple[Field, Location]] = {}
        """The operands of `.kernel`, `.chip`, `.blocks` and `.mix`."""
        self.conditions: list[tuple[ExpandedLine, Field, str]] = []
        """Each `.assert` and `.require`, with its condition and its message."""
        self._register_cores: dict[str, CoreKind] = {}
        self._sections: dict[CoreKind, ExpandedLine] = {}
        """The directive that first named each kind of core."""
        self._statements = 0
        self.routine: Enclosed | None = None
        """The one that is open."""
        enclosing = [
            name for name, it in symbols.arch.instructions.items() if issubclass(it.forms[0], routines.Routine)
        ]
        self._handlers: dict[str, Callable[[ExpandedLine], None]] = {
            **{f".{kind}": self._section for kind in symbols.arch.sections},
            **dict.fromkeys(_SETTINGS, self._setting),
            **dict.fromkeys((".equ", ".default"), self._constant),
            **dict.fromkeys((".assert", ".require"), self._condition),
            **{f".{role}": self._tensor for role in ROLES},
            ".param": self._parameter,
            ".buffer": self._buffer,
            ".reg": self._registers,
            ".error": self._error,
            **{f".{name}": self._open for name in enclosing},
            **{f".end{name}": self._close for name in enclosing},
        }

    @property
    def directives(self) -> list[str]:
        return [*self._handlers, *_EXPANDED]

    def label(self, name: str, location: Location) -> None:
        labels = self.routine.labels if self.routine else self.labels[self.core]
        if name in labels:
            raise twice(f"the label {name}", labels[name])
        labels[name] = location
        self.symbols.labels.add(name)
        (self.routine.code if self.routine else self.code[self.core]).append(Label(name, location))

    def instruction(self, line: ExpandedLine) -> None:
        self._statements += 1
        if self._statements > limits.STATEMENTS:
            self.symbols.problems.stop(too_long(), line.location.outermost)
        (self.routine.code if self.routine else self.code[self.core]).append(line)

    def directive(self, line: ExpandedLine) -> None:
        word = line.word.lower()
        try:
            if word not in self._handlers:
                if word[1:] in (AIC, AIV):
                    sections = ", ".join(f".{kind}" for kind in self.symbols.arch.sections)
                    raise Problem(f"{self.symbols.arch.title} has no {word[1:]} cores", f"its sections are {sections}")
                help = habits.DIRECTIVES.get(word) or suggest(word, self.directives)
                raise Problem(f"there is no directive {line.word}", help)
            self._handlers[word](line)
        except Problem:
            self.forget(word, line.fields)
            raise

    def forget(self, word: str, fields: Sequence[Field]) -> None:
        """Keep quiet about the names that a wrong line may have been meant to declare."""
        if word in _DECLARING or (word.startswith(".") and word not in self._handlers and word not in _EXPANDED):
            for field in fields if word == ".reg" else fields[:1]:
                if (name := field.key or field.word) and name not in REGISTER_NAMES:
                    self.symbols.table.setdefault(name, Symbol(name, "constant", None, failed=True))

    def _open(self, line: ExpandedLine) -> None:
        self.check_closed()
        self.routine = Enclosed(line, self.symbols.arch.instructions[line.word[1:].lower()], [], {})
        self.code[self.core].append(self.routine)

    def _close(self, line: ExpandedLine) -> None:
        opening = "." + line.word.lower().removeprefix(".end")
        if not self.routine or self.routine.line.word.lower() != opening:
            raise Problem(f"no {opening} is open here")
        self.routine = None
        take(line)

    def check_closed(self) -> None:
        if self.routine:
            line, self.routine = self.routine.line, None
            problem = Problem(f"this {line.word} has no .end{line.word[1:]}", columns=line.columns)
            self.symbols.problems.add(problem, line.location)

    def _section(self, line: ExpandedLine) -> None:
        self.check_closed()
        arch = self.symbols.arch
        self.core = arch.sections[CoreKind(line.word[1:].lower())].kind
        first = self._sections.setdefault(self.core, line)
        if first.word.lower() != line.word.lower():
            message = f"a kernel for {arch.title} cannot have both {first.word} and {line.word}"
            help = "its cube and vector units run one program: write that, and order the two with flags"
            raise Problem(message, help, notes=[chips_that(lambda other: len(other.cores) > 1)])
        take(line)

    def _setting(self, line: ExpandedLine) -> None:
        word = line.word.lower()
        if word in self.settings:
            raise twice(word, self.settings[word][1])
        (field,) = take(line, _SETTINGS[word]).values()
        self.settings[word] = field, line.location

    def _constant(self, line: ExpandedLine) -> None:
        if len(line.fields) == 1 and (name := line.fields[0].key) not in ("", "name", "value"):
            help = f"write {line.word} {name}, VALUE"
            raise Problem("a value follows its name after a comma", help, columns=line.fields[0].columns)
        given = take(line, "name", "value")
        earlier = self.symbols.table.get(given["name"].word)
        if earlier and earlier.kind == "constant":
            if earlier.location is None:
                earlier.location = line.location
                return
            if line.word.lower() == ".default":
                return
        symbol = self.symbols.declare(given["name"], "constant", line.location)
        symbol.fields, symbol.failed = {"value": given["value"]}, False
        # A predefined name may yet be declared by the user, whose symbol then wins.
        if all(name in self.symbols.table or not self.symbols.is_predefined(name) for name in given["value"].names):
            self.symbols.settle_early(symbol)

    def _condition(self, line: ExpandedLine) -> None:
        given = take(line, "condition", "message?")
        message = text_of(given["message"]) if "message" in given else ""
        self.conditions.append((line, given["condition"], message))

    def _error(self, line: ExpandedLine) -> None:
        raise Circumstantial(text_of(take(line, "message")["message"]) or "the source has an .error here")

    def _parameter(self, line: ExpandedLine) -> None:
        given = take(line, "name", "type", "default?")
        symbol = self.symbols.declare(given.pop("name"), "parameter", line.location)
        if given["type"].word.lower() in DTYPES:
            self._check_offered(given["type"], "type", lambda arch: arch.types)
        dtype = symbol.dtype = _choice(given.pop("type"), "type", {k: t for k, t in DTYPES.items() if t is not S4})
        symbol.value = Real(symbol.name, dtype) if dtype.is_float else Argument(symbol.name)
        symbol.fields, symbol.failed = given, False

    def _tensor(self, line: ExpandedLine) -> None:
        dimensions = [f"dimension{index}?" for index in range(1, min(max(len(line.fields) - 1, 2), 33))]
        given = take(line, "name", "type", *dimensions)
        symbol = self.symbols.declare(given.pop("name"), "tensor", line.location)
        if isinstance(node := given["type"].node, Apply) and node.operator == "[":
            help = f"write {line.word} {symbol.name}, TYPE, DIMENSION, ..."
            raise Problem("dimensions follow the type after commas", help, columns=given["type"].columns)
        self._check_offered(given["type"], "type", lambda arch: arch.types)
        symbol.dtype = _choice(given.pop("type"), "type", self.symbols.arch.types)
        symbol.value = Place(symbol.name, Space.GM, None, Argument(symbol.name))
        symbol.fields, symbol.failed = given, False
        self.roles[symbol.name] = line.word[1:].lower()

    def _buffer(self, line: ExpandedLine) -> None:
        given = take(line, "name", "memory", "size", "slots?", "at?", "align?")
        if len(line.fields) > 3 and not line.fields[3].key:
            raise Problem("say what this is: slots=, at= or align=", columns=line.fields[3].columns)
        symbol = self.symbols.declare(given.pop("name"), "buffer", line.location)
        self._check_offered(given["memory"], "on-chip memory", lambda arch: arch.alignment)
        memories = {space.value: space for space in self.symbols.arch.alignment}
        symbol.space = _choice(given.pop("memory"), "on-chip memory", memories, habits.memory_help)
        symbol.fields, symbol.failed = given, False

    def _check_offered(self, field: Field, what: str, names: Callable[[Architecture], Collection[str]]) -> None:
        """Refuse what only other chips have."""
        arch, word = self.symbols.arch, field.word.lower()
        if word not in names(arch) and (others := chips_that(lambda other: word in names(other))):
            raise Problem(f"{arch.title} has no {what} {field.word}", others, columns=field.columns)

    def _registers(self, line: ExpandedLine) -> None:
        if not line.fields:
            raise Problem(".reg needs a name", "it is: .reg name, x5   or: .reg name, name, ...")
        fields = list(line.fields)
        while fields:
            name = fields.pop(0)
            if name.key:
                raise Problem("a register follows its name after a comma", columns=name.columns)
            register = _register(fields[0]) if fields else None
            fields = fields[1:] if register else fields
            earlier = self.symbols.table.get(name.word)
            if earlier and earlier.kind == "register" and earlier.location and earlier.value == register:
                # The same line in another expansion, or the same name on the other kind of core.
                same_line = earlier.location[:2] == line.location[:2]
                if register or same_line or self._register_cores[name.word] is not self.core:
                    continue
            symbol = self.symbols.declare(name, "register", line.location)
            symbol.value, symbol.fields, symbol.failed = register, {"name": name}, False
            self._register_cores[name.word] = self.core


def _register(field: Field) -> Register | None:
    return field.node if isinstance(field.node, Register) else REGISTER_NAMES.get(field.word)


def too_long() -> Problem:
    return Problem(f"the kernel has more than {limits.STATEMENTS:,} instructions", "use a loop instead of unrolling")
