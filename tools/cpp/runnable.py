"""What a C++ kernel and an operator have in common: each is launched on arrays, in a session of its own."""

from abc import ABC, abstractmethod
from os import PathLike
from typing import Any

from ascemu.emu import Result
from ascemu.isa import DEFAULT_CHIP, Chip, load_chip

from .running.session import TIMEOUT, Session, Settings


class Runnable(ABC):
    name: str

    @abstractmethod
    def launch(self, session: Session, args: Any, blocks: int | None) -> Result:
        """Put the arguments into the session's memory, launch once, and read the outputs back."""

    def run(
        self,
        args: Any = None,
        *,
        blocks: int | None = None,
        chip: str | PathLike[str] | Chip = DEFAULT_CHIP,
        auto_sync: bool = True,
        timeout: int = TIMEOUT,
        **options: Any,
    ) -> Result:
        """`launch` says what the arguments are. The other keywords are those of `ascemu.run`."""
        with Session(Settings(load_chip(chip), auto_sync, timeout, options)) as session:
            return self.launch(session, {} if args is None else args, blocks)
