"""The passes in order: read and expand, place buffers, settle declarations, then build each core's code."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter
from numbers import Integral, Real
from pathlib import Path

from ascemu.isa import (
    REGISTERS,
    U64,
    WORD,
    Argument,
    Chip,
    Expression,
    Formula,
    InputError,
    Kernel,
    Location,
    Parameter,
    Register,
    Requirement,
    Tensor,
    chip_names,
    load_chip,
    plural,
    signed,
)

from . import limits, terms
from .buffers import Placer
from .check import mixed_core
from .code import Coder
from .directives import ExpandedSource
from .editor import AssemblyEditor
from .macros import Expander
from .parse import REGISTER_NAMES, Parser
from .problems import Circumstantial, Problem, Problems, Reported, suggest
from .source import Reader
from .symbols import Symbol, Symbols
from .syntax import ExpandedLine, Field

Defines = Mapping[str, int | float | str]


def _arguments(expression: Expression | float | None) -> list[str]:
    if isinstance(expression, Formula):
        return [name for part in expression.inputs for name in _arguments(part)]
    return [expression.name] if isinstance(expression, Argument) else []


def _bundled_chip(field: Field) -> Chip:
    name = str(field.node) if isinstance(field.node, str | int) else field.word
    if not name or name.lower().endswith(".toml"):
        raise Problem("a bundled chip is needed here", "there are " + ", ".join(chip_names()), columns=field.columns)
    try:
        return load_chip(name)
    except InputError as error:
        help = str(error).removesuffix(", or a .toml file")
        raise Problem("a bundled chip is needed here", help, columns=field.columns) from None


class Passes:
    """They fill `kernel` as far as they get."""

    def __init__(self, file: str, chip: Chip) -> None:
        self.chip = chip
        self.problems = Problems()
        self.parser = Parser()
        self.reader = Reader(self.parser, self.problems)
        self.symbols = Symbols(chip.arch, self.problems, self.reader.sources)
        self.expanded = ExpandedSource(self.symbols)
        name = "kernel" if file.startswith("<") else Path(file).stem
        self.kernel = Kernel(name, file, {}, vector_cores=mixed_core(chip.arch).per_group, arch=chip.arch)
        self.kernel.sources = self.reader.sources
        self.kernel.editor = AssemblyEditor(self.reader.sources)

    def run(self, text: str, defines: Defines, folders: list[Path], edited: Mapping[str, str]) -> None:
        """Raises `AssemblyError` with all that is wrong: at the end, or sooner if it is pointless to go on."""
        if len(text) > limits.FILE_BYTES:
            self.problems.stop(Problem(f"a source may have at most {limits.FILE_BYTES >> 20} MiB"), None)
        try:
            self._run(text, defines, folders, edited)
        except RecursionError:  # the limits leave room on the stack, unless the caller has used it up
            self.problems.stop(Problem("expressions nest too deep for the room left on Python's stack"), None)
        self.problems.check()

    def named_chip(self) -> Chip | None:
        """By the source's `.chip`, as far as it has been read."""
        with suppress(Problem):
            if setting := self.expanded.settings.get(".chip"):
                return _bundled_chip(setting[0])
        return None

    def _run(self, text: str, defines: Defines, folders: list[Path], edited: Mapping[str, str]) -> None:
        kernel, symbols, expanded = self.kernel, self.symbols, self.expanded
        for name, value in defines.items():
            self._attempt(None, partial(self._define, name, value))
        self.reader.edited = edited
        expander = Expander(self.reader, expanded, folders)
        expander.expand(kernel.file, text)
        expanded.check_closed()
        self._check_defines(defines)
        self._choose_registers()
        for symbol in symbols.of_kind("constant"):
            symbols.settle_early(symbol)
        kernel.buffers = Placer(symbols, self.chip).place_all()
        for kind, settle in (("constant", self._constant), ("parameter", self._parameter), ("tensor", self._tensor)):
            for symbol in symbols.of_kind(kind):
                self._attempt(symbol.location, partial(settle, symbol))
        self._check_defaults()
        for word, (field, location) in expanded.settings.items():
            self._attempt(location, partial(self._setting, word, field))
        for line, field, message in expanded.conditions:
            self._attempt(line.location, partial(self._condition, line, field, message))
        self._build_code(expander.macros)

    def _build_code(self, macros: Collection[str]) -> None:
        kernel, arch = self.kernel, self.chip.arch
        coders = {kind: Coder(self.expanded, core, macros, self.parser.registers) for kind, core in arch.cores.items()}
        for coder in coders.values():
            coder.build()
        for kind in [kind for kind, coder in coders.items() if coder.code] or [arch.usual_kind]:
            kernel.code[kind], kernel.labels[kind] = coders[kind].code, coders[kind].labels

    def _attempt(self, location: Location | None, work: Callable[[], None]) -> None:
        try:
            work()
        except Problem as problem:
            self.problems.add(problem, location)

    def _define(self, name: str, value: object) -> None:
        if not isinstance(name, str) or not name.isidentifier() or name in REGISTER_NAMES:
            raise Problem(f"{name!r} cannot be the name of a define")
        symbol = self.symbols.table[name] = Symbol(name, "constant", None, overridden=True, failed=True)
        try:
            if isinstance(value, str):
                if not value.strip():
                    raise Problem("the value is empty")
                symbol.fields["value"] = self.parser.expression(value)
            elif isinstance(value, Integral):
                if not -(1 << 63) <= int(value) <= WORD:
                    raise Problem("the value does not fit in 64 bits")
                symbol.value = signed(int(value))
            elif isinstance(value, Real):
                symbol.value = float(value)
            else:
                raise Problem(f"the value must be a number or an expression, not {type(value).__name__}")
        except Problem as problem:
            raise Problem(f"in the define {name}: {problem.message}", problem.help) from None
        symbol.failed = False

    def _check_defines(self, defines: Defines) -> None:
        declared = [symbol.name for symbol in self.symbols.of_kind("constant") if symbol.location]
        for name in defines:
            symbol = self.symbols.table.get(name)
            if symbol and not symbol.failed and name not in self.parser.names and not self.problems.diagnostics:
                help = suggest(name, declared) or (declared and "its constants are " + ", ".join(declared[:20]))
                self.problems.add(
                    Circumstantial(f"{name} is given as a define, but the source never uses it", help or ""), None
                )

    def _choose_registers(self) -> None:
        free = [number for number in range(1, REGISTERS) if number not in self.parser.registers]
        for symbol in self.symbols.of_kind("register"):
            if symbol.value is None and free:
                symbol.value = Register(free.pop(0))
            if isinstance(symbol.value, Register):
                self.kernel.register_names[symbol.name] = symbol.value
            else:
                symbol.failed = True
                help = f"x1 to x31 are all taken; share one with .reg {symbol.name}, xN"
                problem = Problem(f"no register is left for {symbol.name}", help, columns=symbol.fields["name"].columns)
                self.problems.add(problem, symbol.location)

    def _constant(self, symbol: Symbol) -> None:
        with suppress(Reported):
            value = terms.plain(self.symbols.lookup(symbol.name))
            if isinstance(value, int | float):
                self.kernel.constants[symbol.name] = value

    def _parameter(self, symbol: Symbol) -> None:
        dtype = symbol.dtype
        assert dtype and symbol.location
        default: Expression | float | None = None
        if (field := symbol.fields.get("default")) and dtype.is_float:
            value = terms.plain(self.symbols.value(field))
            if not isinstance(value, int | float):
                raise Problem("the default of a floating-point parameter must be a constant", columns=field.columns)
            default = float(value)
        elif field:
            default = self.symbols.formula(field, "a parameter's default")
            low, high = dtype.limits
            if isinstance(default, int):
                default = default & WORD if dtype is U64 else default
                if not low <= default <= high:
                    problem = Problem(f"the default is {default}, but {dtype} holds {low} to {high}")
                    raise self.symbols.explained(problem, field)
        self.kernel.parameters[symbol.name] = Parameter(symbol.name, dtype, default, symbol.location)

    def _check_defaults(self) -> None:
        parameters = self.kernel.parameters
        try:
            TopologicalSorter({name: _arguments(entry.default) for name, entry in parameters.items()}).prepare()
        except CycleError as error:
            name = error.args[1][0]
            columns = self.symbols.table[name].fields["default"].columns
            self.problems.add(
                Problem(f"the default of {name} depends on itself", columns=columns), parameters[name].location
            )

    def _tensor(self, symbol: Symbol) -> None:
        assert symbol.dtype and symbol.location
        shape = tuple(self.symbols.formula(field, "a dimension", least=0) for field in symbol.fields.values())
        role = self.expanded.roles[symbol.name]
        self.kernel.tensors[symbol.name] = Tensor(symbol.name, role, symbol.dtype, shape, symbol.location)

    def _setting(self, word: str, field: Field) -> None:
        if word == ".blocks":
            self.kernel.blocks = self.symbols.formula(field, "the number of blocks", least=1)
        elif word == ".mix":
            core = mixed_core(self.chip.arch)
            count = self.symbols.constant(field, f"the number of {core.noun} cores")
            if not 1 <= count <= core.per_group:
                fewer = "".join(f"{number} or " for number in range(1, core.per_group))
                most = plural(core.per_group, f"{core.noun} core")
                raise Problem(f"a block of a mix kernel has {fewer}{most}", columns=field.columns)
            self.kernel.vector_cores = count
        elif word == ".chip":
            _bundled_chip(field)
        elif name := field.node if isinstance(field.node, str) else field.word:
            self.kernel.name = name
        else:
            raise Problem("the kernel needs a name here", columns=field.columns)

    def _condition(self, line: ExpandedLine, field: Field, message: str) -> None:
        written = line.location.text[slice(*field.columns)]
        condition = self.symbols.formula(field, "a condition")
        if condition == 0:
            raise self.symbols.explained(Circumstantial(message or f"{written} does not hold"), field)
        if isinstance(condition, int):
            return
        if line.word.lower() == ".assert":
            help = ".require checks parameters at launch, and the instruction assert checks anything during the run"
            raise Problem("the condition of .assert must be a constant", help, columns=field.columns)
        self.kernel.requirements.append(Requirement(condition, message or f"{written} must hold", line.location))
