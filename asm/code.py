"""From the lines of one kind of core to its statements."""

from collections.abc import Collection, Set
from typing import Any

from ascemu.isa import (
    F16,
    F32,
    Argument,
    Bound,
    Choice,
    CoreSpec,
    Data,
    Fault,
    Form,
    Instruction,
    LaneForm,
    Number,
    Operand,
    Pipe,
    Pointer,
    Reg,
    Register,
    Space,
    Statement,
    Types,
    Value,
    printf,
    routines,
)

from . import check, limits, terms
from .directives import Enclosed, ExpandedSource, Label, take, text_of, too_long
from .lower import Lowering
from .problems import Problem, Unknown, suggest
from .routines import body_of, check_advance, check_place, match_lanes, wrong_loops
from .syntax import Apply, ExpandedLine, Field, Name, Node
from .terms import Operation, Place, Real, Term


class Coder:
    def __init__(
        self,
        expanded: ExpandedSource,
        core: CoreSpec,
        macros: Collection[str],
        reserved: Set[int],
        routine: Enclosed | None = None,
    ) -> None:
        """With a `routine`, it is for the body of that."""
        self.routine = routine
        self._declared = routine.labels if routine else expanded.labels[core.kind]
        self.expanded, self.core, self.macros, self.reserved = expanded, core, macros, reserved
        self.symbols, self.problems = expanded.symbols, expanded.symbols.problems
        self.arch = expanded.symbols.arch
        self.code: list[Statement] = []
        self.labels: dict[str, int] = {}
        self._jumps: list[tuple[dict[str, Any], str, str]] = []
        self._words: dict[str, tuple[Instruction, Types]] = {}
        self._equal: dict[tuple[str, int], Statement] = {}
        self._mov = self.arch.instructions["mov"]

    def build(self) -> None:
        wrong: set[tuple[object, ...]] = set()  # a line that is expanded many times is reported once
        for line in self.routine.code if self.routine else self.expanded.code[self.core.kind]:
            if isinstance(line, Enclosed):
                self._enclosed(line)
                continue
            if isinstance(line, Label):
                self.labels[line.name] = len(self.code)
                continue
            if wrong and line.location[:2] in wrong:
                continue
            before = self.problems.count
            try:
                self._statement(line)
            except Problem as problem:
                self.problems.add(problem.at(line.columns), line.location)
            if self.problems.count > before:
                wrong.add(line.location[:2])
            if len(self.code) > limits.STATEMENTS:
                self.problems.stop(too_long(), line.location.outermost)
        for operands, name, label in self._jumps:
            operands[name] = self.labels[label]

    def _enclosed(self, routine: Enclosed) -> None:
        line, inner = routine.line, Coder(self.expanded, self.core, self.macros, self.reserved, routine)
        form = routine.instruction.forms[0]
        assert issubclass(form, routines.Routine)
        try:
            check.check_core(self.arch, routine.instruction, self.core)
            before = self.problems.count
            inner.build()
            if self.problems.count == before:
                for statement, problem in wrong_loops(inner.code):
                    self.problems.add(problem.at(statement.columns[""]), statement.location)
            body = body_of(inner.code, inner.labels)
            written = {it.name: it for it in form.written()}
            given = take(line, *(name if it.required else f"{name}?" for name, it in written.items()))
            inside = {"body": body, **{routines.input_name(at): value for at, value in enumerate(body.inputs)}}
            pairs = [(written[name], field) for name, field in given.items()]
            if made := self._with_operands(line, routine.instruction, form, (), pairs, inside):
                self.code.append(made)
        except Problem as problem:
            self.problems.add(problem.at(line.columns), line.location)

    def _statement(self, line: ExpandedLine) -> None:
        key = line.word, id(line.fields)  # the parser gives equal lines the same fields
        if (same := self._equal.get(key)) and same.columns[""] == line.columns:
            shared = same.instruction, same.form, same.types, same.operands
            self.code.append(Statement(*shared, line.location, same.bounds, same.columns, line.waived))
            return
        before = len(self.code), len(self._jumps)
        statement = self._new_statement(line)
        if statement:
            if before == (len(self.code), len(self._jumps)):
                self._equal[key] = statement
            self.code.append(statement)

    def _new_statement(self, line: ExpandedLine) -> Statement | None:
        """What its operands need is emitted on the way."""
        if line.word not in self._words:
            found = check.find_instruction(self.arch, line.word, self.macros)
            check.check_core(self.arch, found[0], self.core)
            check_place(found[0], self.routine and self.routine.instruction)
            self._words[line.word] = found
        instruction, types = self._words[line.word]
        if issubclass(instruction.forms[0], LaneForm):
            form, pairs = match_lanes(instruction, line, self.arch, self.symbols.is_defined)
        else:
            form, pairs = check.match_operands(instruction, line)
        return self._with_operands(line, instruction, form, types, pairs, {})

    def _with_operands(
        self,
        line: ExpandedLine,
        instruction: Instruction,
        form: type[Form],
        types: Types,
        pairs: list[tuple[Operand, Field]],
        operands: dict[str, Any],
    ) -> Statement | None:
        bounds: dict[str, Bound] = {}
        columns = {"": line.columns}
        statement = Statement(instruction, form, types, operands, line.location, bounds, columns, line.waived)
        lowering = Lowering(self.arch, self.code, line, self.reserved)
        failed = False
        for operand, field in pairs:
            name = operand.name
            columns[name] = lowering.columns = field.columns
            node, kind = field.node, operand.kind
            if type(node) is int and type(kind) is Number and kind.low <= node <= kind.high and field.bound is None:
                operands[name] = node  # by far the commonest operand
                continue
            try:
                if isinstance(operand.kind, Pointer):
                    operands[name] = self._pointer(operand, operand.kind, field, lowering, bounds)
                elif field.bound is not None:
                    raise Problem("only a pointer can be followed by @")
                elif isinstance(kind, Reg):
                    operands[name] = field.word.lower()
                elif isinstance(kind, Choice):
                    operands[name] = kind.members[field.word]
                elif role := operand.role:
                    operands[name] = self._special(role, name, field, lowering, operands)
                else:
                    term = self._number(operand, field, statement)
                    if instruction is self._mov and isinstance(term, Operation) and "rd" in operands:
                        lowering.into(operands["rd"], term)
                        return None
                    operands[name] = lowering.value(term)
            except Problem as problem:
                self.problems.add(self.symbols.explained(problem, field), line.location)
                failed = True
        if failed:
            return None
        self._check(statement, pairs)
        if self.routine:
            check_advance(statement)
        return statement

    def _check(self, statement: Statement, pairs: list[tuple[Operand, Field]]) -> None:
        if statement.form.check_constants.__func__ is Form.check_constants.__func__:  # type: ignore[attr-defined]
            return
        if fault := check.check_constants(self.symbols.arch, statement, self.core):
            problem = Problem(fault.message, fault.help, notes=filter(None, [fault.note]))
            blamed = next((field for operand, field in pairs if operand.name == fault.operand), None)
            raise self.symbols.explained(problem, blamed) if blamed else problem

    def _number(self, operand: Operand, field: Field, statement: Statement) -> Term:
        term = self.symbols.evaluate(field.node)
        if isinstance(operand.kind, Data):
            dtype = operand.kind.dtype or (statement.types[-1] if statement.types else None)
            return terms.bits_of(term, dtype) if dtype else _word(term)
        if not isinstance(term, int):
            term = _word(term) if statement.instruction is self._mov or isinstance(term, Real) else term
            term = terms.plain(terms.integer(term))
        if isinstance(term, int) and (reason := operand.misfit(check.as_seen(operand, term))):
            about = operand.kind.about
            raise Problem(reason, about and f"{operand.name}: {about}")
        return term

    def _special(self, role: str, name: str, field: Field, lowering: Lowering, operands: dict[str, Any]) -> Any:
        if role == "text":
            return text_of(field)
        if role == "label":
            label, at = self._label(field.node), lowering.line.location
            self._jumps.append((operands, name, label))
            self.expanded.targets[at.file, at.line, field.columns] = self._declared[label]
            return 0
        if role == "pipe":
            if isinstance(field.node, str):
                raise Problem("a pipe is needed here, not a string", "write PIPE_V, or in Python the builder's PIPE_V")
            try:
                return lowering.value(terms.integer(self.symbols.evaluate(field.node, pipe=True)))
            except Unknown as problem:
                problem.help = "the pipes are " + ", ".join(Pipe.__members__) + ", with or without PIPE_"
                raise
        term = self.symbols.evaluate(field.node)
        if role == "result":
            if not isinstance(term, Register):
                raise Problem(f"{name} receives the result, so it must be a register")
            return term
        earlier = operands.get(name, ())
        conversion = _conversion(operands, len(earlier))
        if conversion and conversion[-1] in printf.FLOAT_LETTERS:
            return (*earlier, lowering.value(terms.bits_of(term, F16 if conversion[:-1] == "h" else F32)))
        return (*earlier, lowering.value(_word(term)))

    def _label(self, node: Node) -> str:
        if not isinstance(node, Name):
            raise Problem("a label is needed here")
        label, labels = node.label or node.text, self.expanded.labels
        if label in self._declared:
            return label
        if self.routine and label in labels[self.core.kind]:
            raise Problem(f"the label {label} is outside this {self.routine.line.word}, and no jump can leave it")
        if any(label in defined for defined in labels.values()):
            raise Problem(f"the label {label} is not in the code of the {self.core.noun} core")
        if any(name.startswith(label + ".") for name in labels[self.core.kind]):
            raise Unknown(f"there is no label {label} here", "a label in a macro or a .rept is local to it")
        raise Unknown(f"there is no label {node.text}", suggest(node.text, self._declared))

    def _pointer(
        self, operand: Operand, kind: Pointer, field: Field, lowering: Lowering, bounds: dict[str, Bound]
    ) -> Value:
        term = terms.integer(self.symbols.evaluate(field.node))
        node = field.node
        if field.bound is not None:
            named = self.symbols.evaluate(field.bound)
            if not isinstance(named, Place):
                raise Problem("a tensor, a buffer or a slot must follow @")
            place = _named_place(operand, kind.space, named)
        elif kind.packed and isinstance(node, Apply) and node.operator == "|":
            places = [_named_place(operand, kind.space, self.symbols.evaluate(part)) for part in _ored(node)]
            named_ones = [place for place in places if place]
            place = named_ones[0] if len(named_ones) == 1 else None
        else:
            place = _named_place(operand, kind.space, term)
            if place and self._scales_a_place(node, kind.space):  # as in ping + (pong - ping) * x1
                place = None
        if place:
            bounds[operand.name] = Bound(place.name, None if place.slot is None else lowering.value(place.slot))
        return lowering.value(term)

    def _scales_a_place(self, node: Node, space: Space) -> bool:
        """Whether a product or a choice within a sum holds an address, which the sum's term no longer shows."""
        if not isinstance(node, Apply) or node.operator not in ("+", "-", "*", "?"):
            return False
        if node.operator in ("*", "?") and any(self._shows_a_place(part, space) for part in node.parts):
            return not self._shows_a_place(node, space)
        return any(self._scales_a_place(part, space) for part in node.parts)

    def _shows_a_place(self, node: Node, space: Space) -> bool:
        if not isinstance(node, Name | Apply):
            return False
        try:
            parts = terms.parts_of(terms.integer(self.symbols.evaluate(node))).parts
        except Problem:  # a float, or the side of a choice that is not taken
            return False
        return any(isinstance(part, Place) and part.space is space for part, _ in parts)


def _ored(node: Node) -> list[Node]:
    if isinstance(node, Apply) and node.operator == "|":
        return [leaf for part in node.parts for leaf in _ored(part)]
    return [node]


def _word(term: Term) -> Term:
    """As a register would hold it."""
    if isinstance(term, Real):
        return Argument(term.name)
    return terms.bits_of(term, F32) if terms.is_real(term) else term


def _conversion(operands: dict[str, Any], index: int) -> str:
    text = next((value for value in operands.values() if isinstance(value, str)), "")
    try:
        return printf.conversions(text)[index]
    except (Fault, IndexError):  # the form's own check says what is wrong
        return ""


def _named_place(operand: Operand, space: Space, term: Term) -> Place | None:
    """The one tensor or buffer that a pointer is an offset from."""
    if isinstance(term, Place) and term.space is space:
        return term
    places = [(part, factor) for part, factor in terms.parts_of(term).parts if isinstance(part, Place)]
    for place, factor in places:
        # The distance between two buffers is a plain number, wherever they lie.
        balance = sum([count for other, count in places if other.space is place.space])
        if place.space is not space and factor == 1 and balance:
            what = "a tensor in gm" if place.space is Space.GM else f"a buffer in {place.space}"
            raise Problem(f"{operand.name} is an address in {space}, but {place.name} is {what}", name=place.name)
    own = [(place, factor) for place, factor in places if place.space is space]
    return own[0][0] if len(own) == 1 and own[0][1] == 1 else None
