"""Ordering on the 950: A2's flags, with buffer locks, flags between two cores, and waits that hold only one pipe."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from . import sync
from .dtypes import Types
from .effects import SIGNAL_IDS, Effect, Fault, GetLock, ReleaseLock, Signal, SignalCounter, WaitSignal
from .form import Context, Form, Instruction, PipeName, bits
from .machine import AIV, BOTH, CoreSpec, Pipe, Scope

_INTRA_BLOCK_MODE = 4


class OnPipe(Form):
    pipe: PipeName

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        sync.pipe_of(known, "pipe", core)


class BufferLock(OnPipe):
    id: Annotated[int, bits(5)]
    mode: Annotated[int, bits(1, "0: the get waits for earlier releases; 1: it does not")] = 0

    def bind(self, at: Context) -> Effect:
        effect: Effect = at.instruction.function(Pipe(self.pipe), self.id, self.mode)
        return effect


class IntraBlock(OnPipe):
    id: Annotated[int, bits(5, "0 to 15; the cube core adds 16 to mean vector core 1")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        super().check_constants(known, types, core)
        if core.kind is AIV and known.get("id", 0) >= SIGNAL_IDS:
            message = f"id is {known['id']}, but a {core.noun} core has ids 0 to {SIGNAL_IDS - 1}"
            raise Fault("operand-range", message, "id", f"only the cube core adds {SIGNAL_IDS}, to mean vector core 1")


class IntraBlockSignal(IntraBlock):
    def bind(self, at: Context) -> Effect:
        peer, id = divmod(self.id, SIGNAL_IDS)
        return Signal(Pipe(self.pipe), _INTRA_BLOCK_MODE, id, Scope.PAIR, peer)


class IntraBlockWait(IntraBlock):
    holds_dispatch = True

    def bind(self, at: Context) -> Effect:
        peer, id = divmod(self.id, SIGNAL_IDS)
        return WaitSignal(SignalCounter(id, peer), Pipe(self.pipe))


class CrossCorePipeWait(OnPipe):
    holds_dispatch = True
    id: Annotated[int, bits(4)]

    def bind(self, at: Context) -> Effect:
        return WaitSignal(SignalCounter(self.id), Pipe(self.pipe))


class CrossCoreWaitOfDispatch(sync.CrossCoreWait):
    counts = (1,)


_A2 = {instruction.mnemonic: instruction for instruction in sync.INSTRUCTIONS}
_LOCKED = "get_buf PIPE_MTE2, 0, 0\nrls_buf PIPE_MTE2, 0, 0\nget_buf PIPE_V, 0, 0\nrls_buf PIPE_V, 0, 0"
_MEETING = "ffts_cross_core_sync PIPE_MTE3, cross_core_config(0, 14)\nwait_flag_dev PIPE_MTE2, 14"
_PAIRED = ".aic\nset_intra_block PIPE_FIX, 3\nset_intra_block PIPE_FIX, 16 + 3\n.aiv\nwait_intra_block PIPE_V, 3"
_IN_TURN = "The n-th wait that a core dispatches on a counter takes its n-th signal, even if they hold different pipes."
INSTRUCTIONS = (
    *(_A2[name] for name in ("set_flag", "wait_flag", "hset_flag", "hwait_flag")),
    replace(_A2["pipe_barrier"], example="pipe_barrier PIPE_MTE2"),
    Instruction(
        "get_buf", (BufferLock,), None, BOTH,
        "take a buffer lock: in mode 0, hold the pipe until every earlier rls_buf of the id is complete", _LOCKED,
        function=GetLock,
        inferred=(
            "It does not wait for releases on its own pipe, unless another pipe has released the lock since.",
            "A lock that is still held when the kernel ends is reported as lock-misuse.",
            "It takes as long as a flag to pass from pipe to pipe.",
        ),
    ),
    Instruction(
        "rls_buf", (BufferLock,), None, BOTH,
        "release a buffer lock once the pipe's earlier work, and the id's earlier releases, have finished", _LOCKED,
        function=ReleaseLock,
        inferred=("In neither mode does it hold back what follows it on its pipe.",),
    ),
    replace(_A2["ffts_cross_core_sync"], example=_MEETING),
    Instruction(
        "wait_flag_dev", (CrossCorePipeWait, CrossCoreWaitOfDispatch), None, BOTH,
        "hold the pipe (dispatch, for S) until this core's counter is above 0, then take 1 from it", _MEETING,
        inferred=(_IN_TURN, "With the id alone, as on A2/A3, it holds dispatch."),
    ),
    Instruction(
        "set_intra_block", (IntraBlockSignal,), None, BOTH,
        "signal one core of the other kind in this block, once everything ahead of it on the pipe has finished",
        _PAIRED,
        inferred=("In a 1:1 mix kernel, ids 0 to 15 reach the only vector core, and the others reach no one.",),
    ),
    Instruction(
        "wait_intra_block", (IntraBlockWait,), None, BOTH,
        "hold the pipe (dispatch, for S) until the counter of that core's signals is above 0, then take 1 from it",
        _PAIRED, inferred=(_IN_TURN,),
    ),
)  # fmt: skip
