"""The instruction set, the chips, and the types in which the assembler and the emulator meet."""

from . import costs, effects, footprint, layouts, mode
from .chip import DEFAULT_CHIP, Chip, Figure, chip_names, load_chip
from .constants import CONSTANTS, PACKINGS
from .costs import Cost, PathCost, Stream, TransferCost, VectorCost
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
from .effects import UNWRITTEN, Dependent, Fault, Flag, Flush, Load, Print, SetMode, Signal, Step, Store, Work
from .footprint import Access, common, expand, merge, union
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
    CORE_COUNTS,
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
from .mode import ATOMIC_OP, ATOMIC_TYPE, COUNTER_MODE, MASK, Mode, Setting
from .outline import Arm, Outline
from .scalar import printf
from .scalar.alu import HELPERS, Alu, calculate, convert, evaluate
from .scalar.control import CALL_DEPTH, Jump
from .scalar.system import PLACE, UNTIMED, Guard
from .table import ELSEWHERE, FAMILIES, INSTRUCTIONS
from .text import decode_text
from .vector.registers import DATA_REGISTERS

__all__ = [
    "AIC", "AIV", "ALIGNMENT", "ATOMIC_OP", "ATOMIC_TYPE", "Access", "Alu", "Argument", "Arm", "Array",
    "AssemblyError", "BF16", "Bound", "Buffer", "CACHE_LINE", "CALL_DEPTH", "CODES", "CONSTANTS", "CORE_COUNTS",
    "COUNTER_MODE", "Chip", "Columns", "Conflict", "Context", "CoreKind", "Cost", "DATA_REGISTERS", "DEFAULT_CHIP",
    "DTYPES", "DType", "Data", "Dependent", "Diagnostic", "ELSEWHERE", "EVENT_IDS", "Edit", "Expression", "F16",
    "F32", "FAMILIES", "Fault", "Figure", "Flag", "Flush", "Form", "Formula", "Guard", "HELPERS", "INSTRUCTIONS",
    "InputError", "Instruction", "Jump", "Kernel", "L2_BYPASS", "Load", "Location", "MASK", "Mark", "Mode", "Number",
    "Occurrence", "Operand", "Outline", "PACKINGS", "PIPES", "PIPES_OF", "PLACE", "Parameter", "PathCost", "Pipe",
    "Pointer", "Print", "REGISTERS", "Register", "Requirement", "S16", "S32", "S4", "S64", "S8", "SIGNAL_LIMIT",
    "SPACES_OF", "SetMode", "Setting", "Signal", "Space", "Special", "Statement", "Step", "Store", "Stream", "Tensor",
    "TransferCost", "Types", "U16", "U32", "U64", "U8", "UNTIMED", "UNWRITTEN", "Value", "VectorCost", "WORD", "Work",
    "calculate", "can_flag", "chip_names", "common", "convert", "costs", "decode_text", "effects", "evaluate",
    "expand", "footprint", "layouts", "load_chip", "merge", "mode", "printf", "signed", "union",
]  # fmt: skip
