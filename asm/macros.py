"""Expansion: macros, `.rept`, `.if`, `.include` and `.set`. What is left goes to the directives, in order."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import InputError, Location

from . import limits, terms
from .directives import ExpandedSource, take, text_of
from .parse import REGISTER_NAMES
from .problems import Problem, Reported, Unknown, twice
from .source import Block, Body, Reader, SourceLine, read_text
from .syntax import Apply, ExpandedLine, Field, Name, Node, names_in, size_of, substitute


class Frame(NamedTuple):
    """What holds for the lines of one expansion."""

    scope: Mapping[str, Node]
    caller: Location | None
    waived: frozenset[str]
    files: tuple[str, ...]
    """The real paths of the includes that led here."""
    depth: int = 0


class Macro(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    parameters: dict[str, Node | None]
    """With their defaults."""
    body: Body
    labels: frozenset[str]
    scope: Mapping[str, Node]
    location: Location


Run = Iterator[tuple[SourceLine | Block, Frame]]


def _run(body: Body, frame: Frame) -> Run:
    return ((item, frame) for item in body)


def _labels(body: Body) -> frozenset[str]:
    found: set[str] = set()
    for item in body:
        if not isinstance(item, Block):
            found.update(name for name, _ in item.parsed.labels)
        elif item.kind == ".if":
            found.update(*(_labels(arm) for _, arm in item.arms))
    return frozenset(found)


class Expander:
    def __init__(self, reader: Reader, expanded: ExpandedSource, folders: Sequence[Path]) -> None:
        self.reader, self.expanded, self.folders = reader, expanded, folders
        self.symbols, self.problems = expanded.symbols, expanded.symbols.problems
        self.macros: dict[str, Macro | None] = {}
        """None for one whose heading is wrong."""
        self._variables: dict[str, Node] = {}
        self._mnemonics = {mnemonic.partition(".")[0] for mnemonic in self.symbols.arch.instructions}
        self._labels: dict[int, frozenset[str]] = {}
        self._origin: Location | None = None
        self._lines = self._size = self._expansions = 0

    def expand(self, file: str, text: str) -> None:
        files = () if "\0" in file else (os.path.realpath(file),)
        stack = [_run(self.reader.read(file, text), Frame({}, None, frozenset(), files))]
        while stack:  # not recursive, so that nesting cannot overflow Python's stack
            for item, frame in stack[-1]:
                inner = self._block(item, frame) if isinstance(item, Block) else self._statement(item, frame)
                if inner:
                    stack.append(inner)
                    break
            else:
                stack.pop()

    def _locate(self, source: SourceLine, frame: Frame) -> Location:
        location = source.location
        if frame.caller or self._origin:
            location = Location(location.file, location.line, location.text, frame.caller, self._origin)
        self._spend(location, 1, source.parsed.size)
        return location

    def _spend(self, location: Location, lines: int, size: int = 0) -> None:
        self._lines += lines
        self._size += size
        if self._lines > limits.EXPANDED_LINES or self._size > limits.EXPANDED_SIZE:
            limit = f"{limits.EXPANDED_LINES:,} lines or {limits.EXPANDED_SIZE:,} parts of expressions"
            problem = Problem(f"the source expands to more than {limit}", "use a loop instead of unrolling")
            self.problems.stop(problem, location.outermost)

    def _line(self, source: SourceLine, frame: Frame, location: Location, keep_first: bool = False) -> ExpandedLine:
        """Put arguments and variables in place. A first operand that is being declared keeps its name."""
        parsed, scope = source.parsed, frame.scope
        word, fields = parsed.word, parsed.fields
        if scope or self._variables:
            fields = tuple(
                [
                    self._fill(field, scope, {} if keep_first and field is fields[0] else self._variables)
                    if field.names
                    else field
                    for field in fields
                ]
            )
        if scope and word[0] != ".":
            first, *rest = word.split(".")
            first = first if first.lower() in self._mnemonics else self._spelling(first, scope)
            word = ".".join([first, *(self._spelling(part, scope) for part in rest)])
        return ExpandedLine(
            location, word, parsed.columns, fields, source.waived | frame.waived if frame.waived else source.waived
        )

    @staticmethod
    def _spelling(part: str, scope: Mapping[str, Node]) -> str:
        meaning = scope.get(part)
        return meaning.text if isinstance(meaning, Name) else part

    def _fill(self, field: Field, scope: Mapping[str, Node], variables: Mapping[str, Node]) -> Field:
        meanings = {name: variables[name] for name in field.names if name in variables}
        meanings.update({name: scope[name] for name in field.names if name in scope})
        if not meanings:
            return field
        try:
            node = substitute(field.node, meanings)
            bound = None if field.bound is None else substitute(field.bound, meanings)
        except Problem as problem:
            raise problem.at(field.columns) from None
        self._size += size_of(node) - size_of(field.node)
        return Field(field.key, node, bound, field.columns, names_in(node, bound))

    def _statement(self, source: SourceLine, frame: Frame) -> Run | None:
        parsed, location = source.parsed, self._locate(source, frame)
        for name, columns in parsed.labels:
            meaning = frame.scope.get(name, Name(name))
            try:
                if not isinstance(meaning, Name):
                    raise Problem(f"{name} is used as a label, so its argument must be a name")
                self.expanded.label(meaning.label or meaning.text, location)
            except Problem as problem:
                self.problems.add(problem.at(columns), location)
        word = parsed.word.lower()
        if not word and not parsed.broken:
            return None
        try:
            if parsed.broken:
                self.expanded.forget(word, parsed.fields)
                raise Reported
            line = self._line(source, frame, location, keep_first=word == ".set")
            if word == ".include":
                return self._include(line, frame)
            if word == ".set":
                self._set(line)
            elif word == ".loc":
                self._loc(line)
            elif word[0] == ".":
                self.expanded.directive(line)
            elif self.macros and (name := line.word.lower().partition(".")[0]) in self.macros:
                return self._call(self.macros[name], line, frame)
            else:
                self.expanded.instruction(line)
        except Problem as problem:
            self.problems.add(problem.at(parsed.columns), location)
            self.problems.skipped_code |= word == ".include" or word.partition(".")[0] in self.macros
        return None

    def _block(self, block: Block, frame: Frame) -> Run | None:
        for source, body in block.arms:
            location = self._locate(source, frame)
            try:
                if block.kind == ".macro":
                    self._define(source, body, frame, location)
                    return None
                if source.parsed.broken:
                    raise Reported
                line = self._line(source, frame, location)
                if block.kind == ".rept":
                    return self._repeat(line, source, body, frame)
                if line.word.lower() == ".else" or self._holds(take(line, "condition")["condition"]):
                    return _run(body, frame)
            except Problem as problem:
                self.problems.add(problem.at(source.parsed.columns), location)
                self.problems.skipped_code |= block.kind != ".macro"
                break
        return None

    def _holds(self, condition: Field) -> bool:
        test = terms.condition(self.symbols.value(condition))
        if not isinstance(test, int):
            message = "a condition of .if must be a constant, but this is known only at run time"
            raise Problem(message, "use a branch such as beq", columns=condition.columns)
        return bool(test)

    def _locals(self, labels: frozenset[str]) -> dict[str, Node]:
        if labels:
            self._expansions += 1
        return {name: Name(name, f"{name}.{self._expansions}") for name in labels}

    def _repeat(self, line: ExpandedLine, source: SourceLine, body: Body, frame: Frame) -> Run:
        given = take(line, "count", "counter?")
        count = self.symbols.constant(given["count"], "the count of .rept", least=0)
        if count > limits.REPEATS:
            problem = Problem(f"the count of .rept is {count}, but may be at most {limits.REPEATS:,}", "use a loop")
            raise self.symbols.explained(problem, given["count"])
        counter = _new_name(source.parsed.fields[line.fields.index(given["counter"])]) if "counter" in given else ""
        if id(body) not in self._labels:
            self._labels[id(body)] = _labels(body)
        labels = self._labels[id(body)]
        self._spend(line.location, count, count * (len(labels) + len(frame.scope)))

        def run() -> Run:
            for index in range(count):
                scope = {**frame.scope, **self._locals(labels)}
                if counter:
                    scope[counter] = Name(counter, value=index)
                yield from _run(body, Frame(scope, frame.caller, line.waived, frame.files, frame.depth))

        return run()

    def _define(self, source: SourceLine, body: Body, frame: Frame, location: Location) -> None:
        if not source.parsed.fields:
            raise Reported
        title, *fields = source.parsed.fields
        name, *suffixes = self._spelling(title.word, frame.scope).split(".")
        if earlier := self.macros.get(name.lower()):
            raise twice(f"the macro {name}", earlier.location, title.columns)
        if not name or name.lower() in self._mnemonics:
            what = "an instruction" if name else "a directive"
            raise Problem(f"a macro cannot be named like {what}", columns=title.columns)
        self.macros[name.lower()] = None
        if source.parsed.broken:
            raise Reported
        parameters: dict[str, Node | None] = {}
        for field in fields:
            key = _new_name(field._replace(key="", node=Name(field.key)) if field.key else field)
            if key in parameters or key in suffixes:
                raise Problem(f"there are two parameters named {key}", columns=field.columns)
            parameters[key] = field.node if field.key else None
        self.macros[name.lower()] = Macro(name, tuple(suffixes), parameters, body, _labels(body), frame.scope, location)

    def _call(self, macro: Macro | None, line: ExpandedLine, frame: Frame) -> Run:
        if macro is None:
            raise Reported
        title = ".".join([macro.name, *macro.suffixes])
        suffixes = line.word.split(".")[1:]
        if len(suffixes) != len(macro.suffixes):
            raise Problem(f"this macro is called as {title}")
        names = [name if default is None else f"{name}?" for name, default in macro.parameters.items()]
        given = take(line, *names)
        scope = {**macro.scope, **self._locals(macro.labels)}
        scope.update(zip(macro.suffixes, map(Name, suffixes), strict=True))
        for name, default in macro.parameters.items():
            if name in given and given[name].bound is not None:
                raise Problem("an argument of a macro cannot have @", columns=given[name].columns)
            if name in given:
                scope[name] = self._folded(given[name])
            elif default is not None:  # it may use the parameters before it
                scope[name] = substitute(default, {**self._variables, **scope})
        return _run(macro.body, self._enter(line, frame, scope, frame.files))

    def _folded(self, argument: Field) -> Node:
        """Arithmetic on plain numbers is done now, so that it does not pile up in a macro that calls itself."""
        if isinstance(argument.node, Apply) and not argument.names:
            with suppress(Problem):  # it may never be used
                value = self.symbols.evaluate(argument.node)
                if isinstance(value, int | float):
                    return value
        return argument.node

    def _enter(self, line: ExpandedLine, frame: Frame, scope: Mapping[str, Node], files: tuple[str, ...]) -> Frame:
        if frame.depth == limits.NESTING:
            help = "a macro that calls itself needs an .if that ends the recursion"
            problem = Problem(f"macros and includes nest more than {limits.NESTING} deep", help, columns=line.columns)
            self.problems.stop(problem, line.location._replace(caller=line.location.outermost))
        self._spend(line.location, 0, len(scope))
        return Frame(scope, line.location, line.waived, files, frame.depth + 1)

    def _include(self, line: ExpandedLine, frame: Frame) -> Run:
        field = take(line, "file")["file"]
        name = text_of(field)
        folders = [Path(line.location.file).parent, *self.folders]
        path = next((folder / name for folder in folders if os.path.exists(folder / name)), None)
        if path is None:
            notes = ["looked in " + ", ".join(map(str, folders))]
            raise Problem(f"cannot find {name!r}", columns=field.columns, notes=notes)
        real, file = os.path.realpath(path), str(path)
        if real in frame.files:
            chain = " includes ".join(Path(step).name for step in (*frame.files[frame.files.index(real) :], real))
            raise Problem(f"the includes form a cycle: {chain}", columns=field.columns)
        if file not in self.reader.bodies:
            try:
                text = read_text(path)
            except InputError as error:
                raise Problem(str(error), columns=field.columns) from None
            self.reader.read(file, text)
        return _run(self.reader.bodies[file], self._enter(line, frame, {}, (*frame.files, real)))

    def _set(self, line: ExpandedLine) -> None:
        given = take(line, "name", "value")
        name = given["name"].word
        symbol = self.symbols.table.get(name)
        if symbol is None or symbol.kind != "variable":
            symbol = self.symbols.declare(given["name"], "variable", line.location)
        symbol.failed = True
        self._variables.pop(name, None)
        try:
            self._variables[name] = Name(name, value=self.symbols.value(given["value"]))
        except Unknown:  # such as a buffer's address; each use evaluates it, once all is known
            self._variables[name] = given["value"].node
        symbol.failed = False

    def _loc(self, line: ExpandedLine) -> None:
        if not line.fields:
            self._origin = None
            return
        given = take(line, "file", "line", "text?")
        number = self.symbols.constant(given["line"], "a line number", least=0)
        self._origin = Location(text_of(given["file"]), number, text_of(given["text"]) if "text" in given else "")


def _new_name(field: Field) -> str:
    if not field.word or field.key or "." in field.word:
        raise Problem("a name is needed here", columns=field.columns)
    if field.word in REGISTER_NAMES:
        raise Problem(f"{field.word} is a register; choose another name", columns=field.columns)
    return field.word
