"""The 950 with the simplest work for each pipe: A2's, and made-up copies. Its rules do not depend on the work."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from ascemu.isa.form import Form, Instruction, Pointer, bits

import ascemu
from ascemu.isa import AIC, AIV, Access, Pipe, Space, Step, Work, load_architecture, load_chip


def _pushing(source, target):
    class Push(Form):
        """To one peer, or with 2 the first half to one and the second half to the other."""

        dst: Annotated[int, Pointer(target)]
        src: Annotated[int, Pointer(source)]
        size: Annotated[int, bits(16)]
        peer: Annotated[int, bits(2)] = 0

        def bind(self, at):
            def step(start, size, peer):
                write = Access(target, "dst", self.dst, np.uint8, (size,)).on_peer(peer)
                return Step((Access(source, "src", self.src + start, np.uint8, (size,)),), write)

            half = self.size // 2
            return Work([step(0, half, 0), step(half, half, 1)] if self.peer == 2 else [step(0, self.size, self.peer)])

    return (Push,)


class _CachedLoad(Form):
    dst: Annotated[int, Pointer(Space.UB)]
    src: Annotated[int, Pointer(Space.GM)]

    def bind(self, at):
        read, write = Access(Space.GM, "src", 0, np.uint8, (32,)), Access(Space.UB, "dst", self.dst, np.uint8, (32,))
        return Work([Step((read,), write)], cache="NDDMA")


class _DropCache(Form):
    def bind(self, at):
        return Work(drops_cache="NDDMA")


_MADE_UP = (
    Instruction("push_mte1", _pushing(Space.L1, Space.UB), Pipe.MTE1, (AIC,), "", ""),
    Instruction("push_fix", _pushing(Space.L0C, Space.UB), Pipe.FIX, (AIC,), "", ""),
    Instruction("push_mte3", _pushing(Space.UB, Space.L1), Pipe.MTE3, (AIV,), "", ""),
    Instruction("cached_load", (_CachedLoad,), Pipe.MTE2, (AIV,), "", ""),
    Instruction("drop_cache", (_DropCache,), Pipe.MTE2, (AIV,), "", ""),
)
_REAL = load_chip("950pr")
_FAMILIES = {**load_architecture().families, "sync": _REAL.arch.families["sync"], "made up": _MADE_UP}
CHIP = replace(_REAL, arch=replace(_REAL.arch, families=_FAMILIES, refusals={}, library={}))


def run(source, args=None, **options):
    return ascemu.run(ascemu.assemble(source, chip=CHIP), args, chip=CHIP, **options)


def codes(result):
    return [found.code for found in result.diagnostics]
