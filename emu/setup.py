"""What a driver is asked to run."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ascemu.isa import Chip, Kernel

from .cores import Layout
from .decode.binding import Binder
from .feeds.compiled import Compiled
from .feeds.feed import Feed
from .feeds.streamed import OpenStream, Streamed
from .memory.gm import Allocation, GlobalMemory
from .options import Options


class Setup(NamedTuple):
    """A kernel with all that it is launched with. Its tensors are in `memory` already."""

    kernel: Kernel
    chip: Chip
    memory: GlobalMemory
    blocks: int
    options: Options
    tensors: Mapping[str, Allocation] = {}
    parameters: Mapping[str, int | float] = {}
    open_stream: OpenStream | None = None
    """For a kernel whose scalar code runs elsewhere."""

    def prepare(self, stepping: bool = False) -> tuple[Layout, Binder, Feed]:
        layout = Layout(self.kernel, self.blocks, self.chip)
        binder = Binder(self.kernel, self.chip, self.parameters, self.tensors, self.options.margins)
        if self.open_stream:
            return layout, binder, Streamed(binder, self.open_stream, stepping)
        return layout, binder, Compiled(binder, layout, stepping, self.options.instruction_limit)


@contextmanager
def running() -> Iterator[None]:
    """Infinities are results here. The collector would only walk the growing logs, which hold no garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        if was_on:
            gc.enable()
