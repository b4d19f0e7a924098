"""Runs a routine on a group's memory."""

from collections.abc import Sequence

import numpy as np

from ascemu.isa import Access, Array, Statement, effects

from ..memory.gm import Cause, Origins
from ..memory.local import LocalMemory


def run_routine(
    routine: effects.Routine, memory: LocalMemory, rows: slice, origins: Origins
) -> Sequence[tuple[int, int]]:
    """Gives what `routine.run` does.

    Taints are followed only if it can meet one, and looked for only until it has been seen to be clean.
    """
    for space, end in routine.reach.items():
        memory.reserve(space, end)
    data = {space: memory.data[space][rows] for space in routine.reach}
    taints = {space: memory.taints[space][rows] for space in routine.reach}
    key = id(routine), rows.start

    def is_tainted(access: Access) -> bool:
        return bool(_under(access, taints[access.space]).any())

    def taint_of(statement: Statement, is_register: bool) -> int:
        return origins.taint(statement, Cause.UNSET if is_register else Cause.UNWRITTEN)

    if memory.views.get(key) == (routine, memory.version):
        routine.run(data, None, None)
    elif routine.undefines or any(map(is_tainted, routine.reads)):
        memory.version += 1
        return routine.run(data, taints, taint_of)
    else:
        routine.run(data, None, None)
        for write in routine.writes:
            if write.index is None:
                _under(write, taints[write.space])[...] = 0
            else:
                taints[write.space][:, write.offset + write.index] = 0
        memory.views[key] = routine, memory.version
    return ()


def _under(access: Access, memory: Array) -> Array:
    if access.index is not None:
        return memory[:, access.offset + access.index]
    return np.lib.stride_tricks.as_strided(
        memory[:, access.offset :], (len(memory), *access.shape), (memory.strides[0], *access.strides)
    )
