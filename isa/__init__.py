"""The instruction set, the chips, and the types in which the assembler and the emulator meet."""

from . import costs, effects, footprint, layouts, mode
from .chip import DEFAULT_CHIP, Chip, Figure, chip_names, load_chip
from .constants import CONSTANTS, PACKINGS
from .diagnostic import (
    CODES,
    AssemblyError,
    Columns,
    Conflict,
    Diagnostic,
    Edit,
    InputError,
    Location,
    Mark,
    Occurrence,
)
from .dtypes import BF16, DTYPES, F16, F32, S4, S8, S16, S32, S64, U8, U16, U32, U64, WORD, Array, DType, Types, signed
from .effects import Fault
from .footprint import Access
from .form import Context, Data, Form, Instruction, Number, Operand, Pointer, Special
from .kernel import (
    REGISTERS,
    Argument,
    Bound,
    Buffer,
    Expression,
    Formula,
    Kernel,
    Parameter,
    Register,
    Requirement,
    Statement,
    Tensor,
    Value,
)
from .machine import (
    AIC,
    AIV,
    ALIGNMENT,
    CACHE_LINE,
    EVENT_IDS,
    L2_BYPASS,
    PIPES,
    PIPES_OF,
    SIGNAL_LIMIT,
    SPACES_OF,
    CoreKind,
    Pipe,
    Space,
    can_flag,
)
from .scalar import printf
from .scalar.alu import HELPERS, Alu, calculate, convert, evaluate
from .scalar.control import CALL_DEPTH, Jump
from .scalar.system import PLACE, UNTIMED, Guard
from .table import ELSEWHERE, FAMILIES, INSTRUCTIONS
from .text import decode_text

__all__ = [
    "AIC", "AIV", "ALIGNMENT", "Access", "Alu", "Argument", "Array", "AssemblyError", "BF16", "Bound", "Buffer",
    "CACHE_LINE", "CALL_DEPTH", "CODES", "CONSTANTS", "Chip", "Columns", "Conflict", "Context", "CoreKind",
    "DEFAULT_CHIP", "DTYPES", "DType", "Data", "Diagnostic", "ELSEWHERE", "EVENT_IDS", "Edit", "Expression", "F16",
    "F32", "FAMILIES", "Fault", "Figure", "Form", "Formula", "Guard", "HELPERS", "INSTRUCTIONS", "InputError",
    "Instruction", "Jump", "Kernel", "L2_BYPASS", "Location", "Mark", "Number", "Occurrence", "Operand", "PACKINGS",
    "PIPES", "PIPES_OF", "PLACE", "Parameter", "Pipe", "Pointer", "REGISTERS", "Register", "Requirement", "S16",
    "S32", "S4", "S64", "S8", "SIGNAL_LIMIT", "SPACES_OF", "Space", "Special", "Statement", "Tensor", "Types", "U16",
    "U32", "U64", "U8", "UNTIMED", "Value", "WORD", "calculate", "can_flag", "chip_names", "convert", "costs",
    "decode_text", "effects", "evaluate", "footprint", "layouts", "load_chip", "mode", "printf", "signed",
]  # fmt: skip
