"""Flags and barriers, within a core and between cores."""

from collections.abc import Mapping
from typing import Annotated, Any

from .dtypes import Types, field
from .effects import Barrier, Effect, Fault, Flag, FlagWithinPipe, SetFlag, Signal, SignalCounter, WaitFlag, WaitSignal
from .form import Bool, Context, Form, Instruction, Packing, PipeName, bits
from .machine import AIC, BOTH, CoreSpec, Pipe, Space

_EARLY = {1: Space.L0A, 2: Space.L0B, 3: Space.L0C, 5: Space.BT}
PACKINGS = {"cross_core_config": Packing({"mode": (5, 4), "id": (11, 8)}, fixed=1)}


def pipe_of(known: Mapping[str, Any], operand: str, core: CoreSpec, *also: Pipe) -> Pipe | None:
    """None if the operand is not known yet."""
    if operand not in known:
        return None
    allowed = {pipe.value: pipe for pipe in (*core.pipes, *also)}
    if known[operand] not in allowed:
        name = {pipe.value: f"PIPE_{pipe.name}" for pipe in Pipe}.get(known[operand], f"pipe {known[operand]}")
        help = "it can be " + ", ".join(pipe.name for pipe in allowed.values())
        raise Fault("operand-range", f"{name} cannot be used here on a {core.noun} core", operand, help)
    return allowed[known[operand]]


def _needless(pipe: Pipe) -> str:
    return f"delete it: {pipe.name} ends each instruction before it starts the next"


class PlainFlag(Form):
    src: PipeName
    dst: PipeName
    id: Annotated[int, bits(3)]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        src, dst = pipe_of(known, "src", core), pipe_of(known, "dst", core)
        if src is not None and dst is not None and (src, dst) not in core.flags:
            if src is dst and src in core.without_barrier:
                raise Fault("operand-range", f"there is no flag from {src.name} to {src.name}", "dst", _needless(src))
            if src is dst:
                raise FlagWithinPipe(src)
            help = "go through a third pipe"
            raise Fault("operand-range", f"there is no flag from {src.name} to {dst.name}", "dst", help)
        if known.get("id", 0) >= core.event_ids:
            raise Fault("operand-range", f"id is {known['id']}, but this chip has ids 0 to {core.event_ids - 1}", "id")

    def bind(self, at: Context) -> Effect:
        effect: Effect = at.instruction.function(Flag(Pipe(self.src), Pipe(self.dst), self.id))
        return effect


class EarlyFlag(Form):
    src: PipeName
    dst: PipeName
    id: Annotated[int, bits(2)]
    memory: Annotated[int, bits(3, "1 L0A, 2 L0B, 3 L0C, 5 BT")]
    virtual: Bool = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if {"src", "dst", "memory"} <= known.keys():
            other = Pipe.FIX if known["memory"] == 3 else Pipe.MTE1
            if known["memory"] not in _EARLY or {known["src"], known["dst"]} != {Pipe.M, other}:
                help = "they join MTE1 and M over L0A (1), L0B (2) or BT (5), and M and FIX over L0C (3)"
                raise Fault("operand-range", "there is no such early flag", "memory", help)

    def bind(self, at: Context) -> Effect:
        flag = Flag(Pipe(self.src), Pipe(self.dst), self.id, _EARLY[self.memory])
        return SetFlag(flag, deferred=not self.virtual) if at.instruction.function is SetFlag else WaitFlag(flag)


class PipeBarrier(Form):
    pipe: PipeName

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        pipe = pipe_of(known, "pipe", core, Pipe.ALL)
        if pipe and pipe in core.without_barrier:
            raise Fault("operand-range", f"this chip has no barrier on PIPE_{pipe.name}", "pipe", _needless(pipe))
        if pipe is Pipe.S:
            help = "scalar accesses keep their order; dsb waits for them"
            raise Fault("operand-range", "a barrier on PIPE_S is a hardware fault", "pipe", help)

    def bind(self, at: Context) -> Effect:
        return Barrier(Pipe(self.pipe))


class CrossCoreSignal(Form):
    pipe: PipeName
    config: Annotated[int, bits(12, "1 | mode << 4 | id << 8, or cross_core_config(mode, id)")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if pipe_of(known, "pipe", core) is Pipe.S:
            raise Fault("operand-range", "PIPE_S cannot send a cross-core signal", "pipe")
        mode = field(known.get("config", 0), 7, 4)
        if mode not in core.signal_modes:
            modes = "; ".join(f"{number} goes from {scope.value}" for number, scope in core.signal_modes.items())
            raise Fault("operand-range", f"the mode is {mode}, which a {core.noun} core cannot send", "config", modes)

    def bind(self, at: Context) -> Effect:
        mode = field(self.config, 5, 4)
        return Signal(Pipe(self.pipe), mode, field(self.config, 11, 8), at.core.signal_modes[mode])


class CrossCoreWait(Form):
    holds_dispatch = True
    id: Annotated[int, bits(4)]

    def bind(self, at: Context) -> Effect:
        return WaitSignal(SignalCounter(self.id))


_PAIR = "set_flag PIPE_MTE2, PIPE_V, EVENT_ID0\nwait_flag PIPE_MTE2, PIPE_V, EVENT_ID0"
_EARLY_PAIR = "hset_flag PIPE_M, PIPE_MTE1, EVENT_ID0, 1, 1\nhwait_flag PIPE_M, PIPE_MTE1, EVENT_ID0, 1, 1"
_MEETING = "ffts_cross_core_sync PIPE_MTE3, cross_core_config(0, 14)\nwait_flag_dev 14"
INSTRUCTIONS = (
    Instruction(
        "set_flag", (PlainFlag,), None, BOTH, "raise a flag once everything ahead of it on src has finished", _PAIR,
        function=SetFlag,
        inferred=(
            "A set that fires before the previous wait has run is held, not lost; double sets count in dispatch order.",
            "A cube core has flags between S and each of its pipes (the guide lists none, the library six).",
        ),
    ),
    Instruction(
        "wait_flag", (PlainFlag,), None, BOTH, "hold dst (dispatch, for S) until the flag is up, then lower it", _PAIR,
        function=WaitFlag,
    ),
    Instruction(
        "hset_flag", (EarlyFlag,), None, (AIC,), "raise an early flag when the next instruction is done with memory",
        _EARLY_PAIR, function=SetFlag,
        inferred=(
            "Early flags are separate flags for each memory. A real set acts as a set_flag after the next instruction "
            "on src that touches the memory; a virtual set, and every wait, acts where it stands.",
        ),
    ),
    Instruction(
        "hwait_flag", (EarlyFlag,), None, (AIC,), "hold dst until an early flag is up, then lower it", _EARLY_PAIR,
        function=WaitFlag,
    ),
    Instruction(
        "pipe_barrier", (PipeBarrier,), None, BOTH,
        "start nothing later on the pipe until all earlier work there has finished; PIPE_ALL holds dispatch for all",
        "pipe_barrier PIPE_V",
    ),
    Instruction(
        "ffts_cross_core_sync", (CrossCoreSignal,), None, BOTH,
        "signal other cores once everything ahead of it on the pipe has finished. Mode 0: all cores of this kind; "
        "1: a block's two vector cores; 2: its cube core to both of them, or both of them to it",
        _MEETING,
        inferred=(
            "A counter that can pass 15 is reported as flag-double-set, and one above 0 at the end as flag-left-set.",
            "In a 1:1 mix kernel the only vector core stands for both.",
        ),
    ),
    Instruction(
        "wait_flag_dev", (CrossCoreWait,), Pipe.S, BOTH,
        "hold dispatch until this core's counter is above 0, then take 1 from it", _MEETING,
    ),
)  # fmt: skip
