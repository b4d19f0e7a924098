"""What a run that the scheduler drives tells of itself."""

from typing import Literal, NamedTuple

from ..memory.local import LocalMemory
from .flight import Task, Touch


class Happening(NamedTuple):
    """One step of a run. `kind` is one of:

    - `tick`: the cycle is over, and nothing more happens until `cycle`.
    - `statement`: the core is about to run the statement at `pc`.
    - `function`: V starts the vector function `task`, on what `memory` holds. One with a fault may come at dispatch.
    - `inside`: a debugger has followed that up to the statement at `pc`, or to its end. Only debuggers make these.
    - `write`: `touch` has just been written by `task`, which may be another core's.
    - `done`: `task` has completed.
    - `print`, `trap`: the core has printed `text`, or has aborted with it.
    - `end`: the core has drained after its last line.
    - `over`: nothing can move any more, whether or not all cores have ended. It comes last.
    """

    kind: Literal["tick", "statement", "function", "inside", "write", "done", "print", "trap", "end", "over"]
    core: int = -1
    task: Task | None = None
    touch: Touch | None = None
    text: str = ""
    cycle: int = 0
    pc: int = -1
    memory: LocalMemory | None = None
