"""What a C++ kernel and an operator have in common: each is launched on arrays, in a session of its own."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ascemu.emu import Result
from ascemu.isa import Chip, PathName, load_chip

from .running.session import TIMEOUT, Session, Settings

if TYPE_CHECKING:
    from .debugging.subject import CppSubject


class Runnable(ABC):
    name: str
    chip: Chip | None
    """As `Kernel.chip`."""

    @abstractmethod
    def launch(self, session: Session, args: Any, blocks: int | None) -> Result:
        """Put the arguments into the session's memory, launch once, and read the outputs back."""

    def run(
        self,
        args: Any = None,
        *,
        blocks: int | None = None,
        chip: PathName | Chip | None = None,
        auto_sync: bool = True,
        timeout: int = TIMEOUT,
        **options: Any,
    ) -> Result:
        """`launch` says what the arguments are. The other keywords are those of `ascemu.run`."""
        with Session(Settings(load_chip(self.chip if chip is None else chip), auto_sync, timeout, options)) as session:
            return self.launch(session, {} if args is None else args, blocks)

    def named(self, args: Any) -> Mapping[str, Any]:
        """The arguments by name, for a kernel that also takes them in order."""
        return args if isinstance(args, Mapping) else {}

    def subject(self, args: Any, blocks: int | None, chip: Chip, options: Mapping[str, Any]) -> "CppSubject":
        """For `ascemu.Debugger`. The options are the keywords of `run`."""
        from .debugging.subject import CppSubject  # a normal run has no use for the debugger

        options = dict(options)
        settings = Settings(chip, options.pop("auto_sync", True), options.pop("timeout", TIMEOUT), options)
        return CppSubject(lambda session: self.launch(session, args, blocks), self.named(args), settings)
