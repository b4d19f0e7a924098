"""The emulator: values, hazards and cycles."""

from .arguments import bind_arguments, host_memory, output_array, resolve_shapes, unknown_argument
from .arrays import as_array, stored_bytes, stored_values, type_name
from .device import Device, DeviceArray, run
from .options import INSTRUCTION_LIMIT, Options, Preload, Progress, Written
from .result import CoreId, CoreResult, CoreState, Interrupted, PipeTime, Result
from .stream import Issue, OpenStream, Peek, Stream
from .timeline import Event, Timeline, Traffic
from .timing.costs import duration

__all__ = [
    "INSTRUCTION_LIMIT", "CoreId", "CoreResult", "CoreState", "Device", "DeviceArray", "Event", "Interrupted", "Issue",
    "OpenStream", "Options", "Peek", "PipeTime", "Preload", "Progress", "Result", "Stream", "Timeline", "Traffic",
    "as_array", "bind_arguments", "host_memory", "output_array", "resolve_shapes", "run", "stored_bytes",
    "stored_values", "type_name", "unknown_argument", "Written", "duration",
]  # fmt: skip
