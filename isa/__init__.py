"""The instruction set, the chips, and the types in which the assembler and the emulator meet."""

from typing import TYPE_CHECKING

from . import costs, effects, footprint, lanes, layouts, mode, routines
from .architecture import Architecture
from .chip import (
    DEFAULT_CHIP,
    FIRST_CHIPS,
    Chip,
    Figure,
    chip_names,
    first_chips,
    home_chip,
    load_chip,
    refuse_unspecified,
)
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
from .dtypes import (
    BF16,
    DTYPES,
    E1M2,
    E2M1,
    E4M3,
    E5M2,
    E8M0,
    F16,
    F32,
    HIF8,
    NARROW_FLOATS,
    S4,
    S8,
    S16,
    S32,
    S64,
    U8,
    U16,
    U32,
    U64,
    WORD,
    Array,
    DType,
    Types,
    signed,
)
from .editor import Arm, Editor, Outline, as_instruction, with_lines
from .effects import (
    UNWRITTEN,
    Dependent,
    Exchange,
    Fault,
    Flag,
    Flush,
    Load,
    MemoryFence,
    Print,
    SetMode,
    Signal,
    SignalCounter,
    Step,
    Store,
    Sync,
    Work,
)
from .elsewhere import chips_accepting, chips_that, chips_with
from .exchange import export_array, import_array, is_array, narrowed
from .footprint import Access, common, expand, merge, spans_where, union
from .form import Choice, ConfigWord, Context, Data, Form, Instruction, Number, Operand, Pointer, Reg, Special
from .generations import load_architecture
from .kernel import Buffer, Kernel, Parameter, Requirement, Tensor
from .lanes import (
    BYTES,
    Compute,
    Fence,
    Fetch,
    Flow,
    Gate,
    LaneForm,
    LaneStep,
    Put,
    Streaming,
    Touch,
    Turn,
    VectorFunction,
)
from .machine import AIC, AIV, BLOCK_LIMIT, CORE, L2_BYPASS, PIPES, CoreKind, CoreSpec, Pipe, Scope, Space
from .mode import ATOMIC_OP, ATOMIC_TYPE, COUNTER_MODE, MASK, Mode, Setting
from .routines import Body, with_bodies
from .scalar import printf
from .scalar.alu import HELPERS, Alu, calculate, convert, evaluate
from .scalar.control import CALL_DEPTH, Jump
from .scalar.system import PLACE, UNTIMED, Guard
from .statement import REGISTERS, Argument, Bound, Expression, Formula, Register, Statement, Value
from .text import PathName, decode_text, did_you_mean, listed, nearest_or_all, path_list, plural
from .user_cache import cache_home, private_cache

if TYPE_CHECKING:  # only some chips have threads, so it is imported when it is asked for
    from . import simt

__all__ = [
    "AIC", "AIV", "ALIGNMENT", "ATOMIC_OP", "ATOMIC_TYPE", "Access", "Alu", "Architecture", "Argument", "Arm", "Array",
    "AssemblyError", "BF16", "BLOCK_LIMIT", "BYTES", "Body", "Bound", "Buffer", "CACHE_LINE", "CALL_DEPTH", "CODES",
    "CONSTANTS", "CORE", "CORE_COUNTS", "COUNTER_MODE", "Chip", "Choice", "Columns", "Compute", "ConfigWord",
    "Conflict", "Context", "CoreKind", "CoreSpec", "Cost", "DATA_REGISTERS", "DEFAULT_CHIP", "DTYPES", "DType", "Data",
    "Dependent", "Diagnostic", "E1M2", "E2M1", "E4M3", "E5M2", "E8M0", "ELSEWHERE", "EVENT_IDS", "Edit", "Editor",
    "Exchange", "Expression", "F16", "F32", "FAMILIES", "FIRST_CHIPS", "Fault", "Fence", "Fetch", "Figure", "Flag",
    "Flow", "Flush", "Form", "Formula", "Gate", "Guard", "HELPERS", "HIF8", "INSTRUCTIONS", "InputError", "Instruction",
    "Jump", "Kernel", "L2_BYPASS", "LaneForm", "LaneStep", "Load", "Location", "MASK", "Mark", "MemoryFence", "Mode",
    "NARROW_FLOATS", "Number", "Occurrence", "Operand", "Outline", "PACKINGS", "PIPES", "PIPES_OF", "PLACE",
    "Parameter", "PathCost", "PathName", "Pipe", "Pointer", "Print", "Put", "REGISTERS", "Reg", "Register",
    "Requirement", "S16", "S32", "S4", "S64", "S8", "SIGNAL_LIMIT", "SPACES_OF", "Scope", "SetMode", "Setting",
    "Signal", "SignalCounter", "Space", "Special", "Statement", "Step", "Store", "Stream", "Streaming", "Sync",
    "Tensor", "Touch", "TransferCost", "Turn", "Types", "U16", "U32", "U64", "U8", "UNTIMED", "UNWRITTEN", "Value",
    "VectorCost", "VectorFunction", "WORD", "Work", "as_instruction", "cache_home", "calculate", "can_flag",
    "chip_names", "chips_accepting", "chips_that", "chips_with", "common", "convert", "costs", "decode_text",
    "did_you_mean", "effects", "evaluate", "expand", "export_array", "first_chips", "footprint", "home_chip",
    "import_array", "is_array", "lanes", "layouts", "listed", "load_architecture", "load_chip", "merge", "mode",
    "narrowed", "nearest_or_all", "path_list", "plural", "printf", "private_cache", "refuse_unspecified", "routines",
    "signed", "simt", "spans_where", "union", "with_bodies", "with_lines",
]  # fmt: skip

# A2's facts, under the names that were released. The project itself asks `Chip.arch` or `Kernel.arch`.
_A2 = load_architecture("a2")
INSTRUCTIONS, FAMILIES, ELSEWHERE = _A2.instructions, _A2.families, _A2.refusals
CONSTANTS, PACKINGS, CORE_COUNTS = _A2.constants, _A2.packings, _A2.core_counts
ALIGNMENT, DATA_REGISTERS = _A2.alignment, _A2.data_registers
CACHE_LINE, SIGNAL_LIMIT, EVENT_IDS = _A2.cache_line, _A2.signal_limit, _A2.cores[AIV].event_ids
PIPES_OF = {kind: core.pipes for kind, core in _A2.cores.items()}
SPACES_OF = {kind: core.spaces for kind, core in _A2.cores.items()}


def can_flag(kind: CoreKind, src: Pipe, dst: Pipe) -> bool:
    return (src, dst) in _A2.cores[kind].flags
