"""Control flow."""

from typing import NamedTuple

from ..form import Form, Instruction, Label, Word
from ..machine import BOTH, Pipe
from .alu import TESTS

CALL_DEPTH = 1024


class Jump(NamedTuple):
    kind: str
    """`branch`, `jump`, `call`, `return` or `halt`."""
    python: str = ""
    """A branch's condition, written as for `Alu`."""


class Bare(Form):
    pass


class Goto(Form):
    target: Label


class Branch(Form):
    a: Word
    b: Word
    target: Label


def _define(mnemonic: str, form: type[Form], summary: str, example: str, jump: Jump) -> Instruction:
    return Instruction(mnemonic, (form,), Pipe.S, BOTH, summary, example, function=jump)


_ROUTINE = "call twice\nhalt\ntwice: add x1, x1, x1\nret"
INSTRUCTIONS = (
    *(
        _define(f"b{name}", Branch, f"go to target if {meaning}", f"b{name} x1, 4, done\ndone:", Jump("branch", python))
        for name, (meaning, python) in TESTS.items()
    ),
    _define("jmp", Goto, "go to target", "jmp done\ndone:", Jump("jump")),
    _define("call", Goto, f"go to target, and come back at ret; up to {CALL_DEPTH} deep", _ROUTINE, Jump("call")),
    _define("ret", Bare, "go back to after the last call", _ROUTINE, Jump("return")),
    _define("halt", Bare, "end this core, once its pipes have drained", "halt", Jump("halt")),
)
