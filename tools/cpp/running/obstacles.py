"""What a kernel asks for that its chip lacks. A launch skips each such call and goes on, so as to list them all."""

from ascemu.isa import Architecture, Diagnostic, Location, Mark, chips_that

from ..toolchain.compiler import BuildError
from ..wire import Message


class Obstacles:
    def __init__(self, arch: Architecture) -> None:
        self._arch = arch
        self._found: dict[tuple[str, int, str], Diagnostic] = {}

    def add(self, at: Location, message: str, help: str, code: str = "unsupported") -> None:
        found = Diagnostic(code, "error", message, [Mark(at)], help=help)
        self._found.setdefault((at.file, at.line, message), found)

    def add_record(self, at: Location, message: Message) -> None:
        """From a `Record.LACKING`."""
        call, reason = message.data.decode().split("\0")
        help = chips_that(lambda arch: arch.macros["__NPU_ARCH__"] in message.words)
        self.add(at, f"{call} is not available on {self._arch.title}: {reason}", help)

    def refuse(self, *more: Diagnostic) -> None:
        """End the run if there are any. Whatever else the launch found or computed may only follow from the gaps."""
        if self._found:
            raise BuildError([*self._found.values(), *more]) from None
