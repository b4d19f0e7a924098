"""A debugger for kernels: `Debugger` from Python, and `Shell` for gdb's kind of commands."""

from .inspection import Write, Writers
from .points import Hit, Point
from .session import Debugger
from .shell import Shell
from .standing import Stop

__all__ = ["Debugger", "Hit", "Point", "Shell", "Stop", "Write", "Writers"]
