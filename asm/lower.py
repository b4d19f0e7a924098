"""Turning the run-time parts of operands into scalar instructions."""

from collections.abc import Iterator, Set
from itertools import count

from ascemu.isa import REGISTERS, Architecture, Argument, Register, Statement, Types, Value

from . import limits, terms
from .problems import Problem
from .syntax import ExpandedLine
from .terms import Operation, Term


class Lowering:
    """For one line. Each intermediate value gets its own temporary, and equal ones are computed once."""

    def __init__(self, arch: Architecture, code: list[Statement], line: ExpandedLine, reserved: Set[int]) -> None:
        self.arch, self.code, self.line = arch, code, line
        self._free: Iterator[int] = (number for number in count(REGISTERS) if number not in reserved)
        self._known: dict[Operation, Register] = {}
        self.columns = line.columns
        """Of the operand that is being lowered."""

    def value(self, term: Term) -> Value:
        if not isinstance(term, Operation):
            term = terms.plain(term)
            if isinstance(term, (int, Register, Argument)):
                return term
            assert isinstance(term, Operation), term
        result = self._known.get(term)
        if result is None:
            result = self._known[term] = self.into(None, term)
        return result

    def into(self, result: Register | None, term: Term) -> Register:
        """Only the last instruction writes the result, so the term may read that register. None takes a temporary."""
        if not isinstance(term, Operation):
            mnemonic, inputs = "mov", [self.value(term)]
        elif term.mnemonic == "sel" and any(isinstance(arm, Operation) and arm.may_fault for arm in term.inputs[1:]):
            result = result or self._temporary()
            self._branch(result, *term.inputs)
            return result
        else:
            mnemonic, inputs = term.mnemonic, [self.value(part) for part in term.inputs]
        result = result or self._temporary()
        self._emit(mnemonic, result, *inputs, types=term.types if isinstance(term, Operation) else ())
        return result

    def _temporary(self) -> Register:
        number = next(self._free)
        if number >= REGISTERS + limits.TEMPORARIES:
            raise Problem(f"this line needs more than {limits.TEMPORARIES} temporaries")
        return Register(number)

    def _branch(self, result: Register, test: Term, yes: Term, no: Term) -> None:
        """As in C, the side that is not taken must not divide by zero."""
        leave = self._emit("beq", self.value(test), 0)
        known = dict(self._known)
        self.into(result, yes)
        finish = self._emit("jmp")
        leave["target"], self._known = len(self.code), dict(known)
        self.into(result, no)
        finish["target"], self._known = len(self.code), known

    def _emit(self, mnemonic: str, *values: Value, types: Types = ()) -> dict[str, Value]:
        instruction = self.arch.instructions.get(mnemonic)
        if instruction is None:
            reason = self.arch.refusals.get(mnemonic, f"{self.arch.title} does not have it")
            raise Problem(f"this needs {mnemonic} at run time, which is not available: {reason}")
        form = instruction.forms[0]
        operands = {operand.name: value for operand, value in zip(form.operands, values, strict=False)}
        columns = dict.fromkeys(["", *operands], self.columns)
        self.code.append(
            Statement(instruction, form, types, operands, self.line.location, {}, columns, self.line.waived)
        )
        return operands
