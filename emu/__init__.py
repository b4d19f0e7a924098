"""The emulator: values, hazards and cycles."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ascemu.isa import import_array

from .arguments import bind_arguments, output_array, resolve_shapes, unknown_argument
from .arrays import as_array, stored_bytes, stored_values, type_name
from .cores import CoreId
from .decode.binding import Renewal
from .decode.bounds import Extent
from .device import Device, DeviceArray, run
from .feeds.streamed import VARIES, Batch, Contested, Doubt, Issue, OpenStream, Peek, Stream, Verdict
from .hazards.findings import FINDING_LIMIT
from .hazards.wording import describe_bytes
from .margins import Margins
from .memory.gm import POISON, Freed
from .memory.host import host_memory
from .options import INSTRUCTION_LIMIT, SHORTCUTS, Fixing, Options, Preload, Progress, Written
from .result import CoreResult, CoreState, Interrupted, PipeTime, Result
from .timeline import Event, Hang, Timeline, Traffic
from .timing.costs import duration
from .usage import How, Pattern, Usage

__all__ = [
    "threads",
    "INSTRUCTION_LIMIT", "CoreId", "CoreResult", "CoreState", "Device", "DeviceArray", "Event", "Interrupted", "Issue",
    "OpenStream", "Options", "Peek", "PipeTime", "Preload", "Progress", "Result", "Stream", "Timeline", "Traffic",
    "as_array", "bind_arguments", "host_memory", "import_array",
    "output_array", "resolve_shapes", "run", "stored_bytes",
    "stored_values", "type_name", "unknown_argument", "Written", "duration", "SHORTCUTS",
    "Batch", "Contested", "Doubt", "Verdict", "VARIES", "Margins", "Fixing", "FINDING_LIMIT",
    "CoreView", "Happening", "Stepper", "Task", "Touch", "POISON", "Freed", "How", "Pattern", "Usage",
    "describe_bytes", "Extent", "Renewal", "Hang", "SavedMemory", "StreamStepper",
    "Issued", "Trace", "rehearsed", "FunctionView",
]  # fmt: skip

# Only the debugger and the 950 need these, so a normal run does not pay for importing them.
_LATE = {
    "CoreView": "stepper",
    "FunctionView": "stepper",
    "SavedMemory": "stepper",
    "Stepper": "stepper",
    "StreamStepper": "stepper",
    "Happening": "clocked.happening",
    "Task": "clocked.flight",
    "Touch": "clocked.flight",
    "Issued": "functions",
    "Trace": "functions",
    "rehearsed": "functions",
}

if TYPE_CHECKING:
    from . import threads
    from .clocked.flight import Task, Touch
    from .clocked.happening import Happening
    from .functions import Issued, Trace, rehearsed
    from .stepper import CoreView, FunctionView, SavedMemory, Stepper, StreamStepper
else:

    def __getattr__(name: str) -> Any:
        if name not in _LATE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_LATE[name]}", __name__), name)
