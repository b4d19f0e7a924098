"""What each directive means, in words. The assembler says which there are."""

from typing import NamedTuple

from ascemu.isa import Architecture


class Directive(NamedTuple):
    operands: str
    """With a comma between them, and those that may be left out in brackets."""
    meaning: str


_TENSOR = "name, type, [dimension...]"
_DIRECTIVES = {
    ".kernel": Directive("name", "the kernel's name; by default the file's"),
    ".chip": Directive("name", "the bundled chip that it is assembled for and runs on, unless another is asked for"),
    ".param": Directive("name, type, [default]", "a scalar argument"),
    ".input": Directive(_TENSOR, "a tensor in global memory that the kernel reads"),
    ".output": Directive(_TENSOR, "a tensor in global memory that the kernel writes"),
    ".inout": Directive(_TENSOR, "a tensor in global memory that the kernel reads and writes"),
    ".workspace": Directive(_TENSOR, "a tensor in global memory for the kernel's own use"),
    ".blocks": Directive("count", "the default number of blocks; 1 when absent"),
    ".require": Directive("condition, [message]", "refuse a launch unless the condition holds"),
    ".buffer": Directive("name, memory, size, [slots=], [at=], [align=]", "an on-chip buffer; its size is in bytes"),
    ".mix": Directive("vector_cores", "how many vector cores a block of this mix kernel has"),
    ".equ": Directive("name, value", "a constant, or a name for any expression"),
    ".default": Directive("name, value", "a constant, unless it is already defined"),
    ".set": Directive("name, value", "a variable of the assembler, which later lines may set again"),
    ".reg": Directive("name, [register or name...]", "a name for a register, or names for registers that are free"),
    ".assert": Directive("condition, [message]", "stop the assembly unless the condition holds"),
    ".error": Directive("message", "stop the assembly"),
    ".loc": Directive("[file], [line], [text]", "reports on what follows also name this line of a compiler's input"),
    ".include": Directive("file", "the lines of a file that lies beside this one, or in an include folder"),
    ".macro": Directive("name, [parameter...]", "a macro, up to .endm; each call has its own labels"),
    ".endm": Directive("", "the end of a .macro"),
    ".rept": Directive("count, [counter]", "repeat the lines up to .endr; the counter starts at 0"),
    ".endr": Directive("", "the end of a .rept"),
    ".if": Directive("condition", "assemble what follows only if the constant condition holds"),
    ".elif": Directive("condition", "another arm of an .if"),
    ".else": Directive("", "the last arm of an .if"),
    ".endif": Directive("", "the end of an .if"),
}


def find_directive(arch: Architecture, word: str) -> Directive | None:
    sections = {
        f".{kind}": Directive("", f"what follows is for {core.noun} cores") for kind, core in arch.sections.items()
    }
    routines = {}
    for name, instruction in arch.routines.items():
        operands = (it.name if it.required else f"[{it.name}]" for it in instruction.forms[0].written())
        routines[f".{name}"] = Directive(", ".join(operands), instruction.summary)
        routines[f".end{name}"] = Directive("", f"the end of a .{name}")
    return (_DIRECTIVES | sections | routines).get(word.lower())
