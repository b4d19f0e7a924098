"""Comparisons, which make arrays of bits, and the selection that uses them. Lane i is bit i % 8 of byte i // 8.

Undefined data is tracked by the byte. A byte of bits counts as undefined only if all its lanes are, so that the
ragged end of a comparison does not spoil the lanes that a later selection uses.
"""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np

from ..dtypes import F16, F32, S32, U8, U16, Array, DType
from ..effects import Dependent, Effect, Step, Work
from ..footprint import Access
from ..form import ConfigWord, Context, Form, Instruction, Number, Pointer, bits, each, require_aligned
from ..machine import Space
from .forms import (
    FLOATS,
    TWO_SOURCES_WORD,
    BlockStride8,
    Repeat,
    RepeatStride8,
    SourceAndScalar,
    Times,
    TwoSources,
    Ub,
    cost,
    define,
    raw,
)
from .lanes import BLOCK, REPEAT, Run, by_lane, lay_out, masked, stride_warnings, unmasked, untouched, vector
from .registers import CMPMASK, register
from .repeats import Overlap, in_order, part

_BYTE = U8.storage
Test = Callable[[Array, Array], Array]


def unpacked(packed: Array, width: int) -> Array:
    """The first `width` bits along the last axis."""
    return np.unpackbits(packed, axis=-1, count=width, bitorder="little").view(bool)


def _packed(lanes: Array) -> Array:
    return np.packbits(lanes, axis=-1, bitorder="little")


def _worst(marks: Sequence[Array]) -> Array:
    return marks[0] if len(marks) == 1 else np.maximum(marks[0], marks[1])


def _by_byte(marks: Array) -> Array:
    least: Array = marks.reshape(*marks.shape[:-1], -1, 8).min(-1)
    return least


def _compare_to_memory(
    form: TwoSources | SourceAndScalar, at: Context, timed_as: str, operands: tuple[str, ...], scalar: DType | None
) -> Work:
    (dtype,) = at.types
    test: Test = at.instruction.function
    lanes = REPEAT // dtype.size
    runs = unmasked(form.repeat, lanes)
    sources = [vector(form, operand, dtype.storage, lanes) for operand in operands]
    price = cost(timed_as, dtype, runs, sources, operations=1)
    if not runs:
        return Work((), price, [untouched("dst", form.dst), *(source.nothing() for source in sources)])
    step = Step(
        tuple(lay_out(runs[0], sources)),
        runs[0].grouped(8).access("dst", form.dst, _BYTE, lanes // 8),
        lambda a, b: _packed(test(by_lane(a, lanes), b if scalar else by_lane(b, lanes))),
        scalar,
        lambda marks, values: _by_byte(by_lane(_worst(marks), lanes)),
    )
    in_place = scalar is not None and sources[0].address == form.dst
    return in_order(at, [step], {"src": Overlap.IN_PLACE} if in_place else {}, {"dst": 8})._replace(cost=price)


class CompareVectors(TwoSources):
    repeat: Times = 1
    dst_block_stride: Annotated[int, bits(8, "unused")] = 1
    dst_repeat_stride: Annotated[int, bits(8, "unused")] = 8

    def bind(self, at: Context) -> Effect:
        return _compare_to_memory(self, at, "vcmpv", ("src0", "src1"), None)


class CompareWithScalar(SourceAndScalar):
    repeat: Times = 1
    dst_block_stride: Annotated[int, bits(16, "unused")] = 1
    dst_repeat_stride: Annotated[int, bits(12, "unused")] = 8

    def bind(self, at: Context) -> Effect:
        return _compare_to_memory(self, at, "vcmpvs", ("src",), at.types[0])


class CompareToRegister(Form):
    config_words = (TWO_SOURCES_WORD,)
    src0: Ub
    src1: Ub
    repeat: Repeat = 1
    dst_block_stride: Annotated[int, bits(8, "unused")] = 1
    src0_block_stride: BlockStride8 = 1
    src1_block_stride: BlockStride8 = 1
    dst_repeat_stride: Annotated[int, bits(8, "unused")] = 8
    src0_repeat_stride: RepeatStride8 = None
    src1_repeat_stride: RepeatStride8 = None

    def bind(self, at: Context) -> Effect:
        (dtype,) = at.types
        lanes = REPEAT // dtype.size
        runs = masked(at, self.repeat, lanes)
        sources = [vector(self, operand, dtype.storage, lanes) for operand in ("src0", "src1")]
        steps, touches = [], [] if runs else [source.nothing() for source in sources]
        for run in runs:
            reads = lay_out(run, sources)
            touches += reads
            steps.append(_update_bits(at.instruction.function, run, [part(read, run.repeats - 1) for read in reads]))
        return Work(steps, cost("vcmp", dtype, runs, sources, operations=1), touches)


def _update_bits(test: Test, run: Run, sources: Sequence[Access]) -> Step:
    """One repeat's results into the enabled bits of CMPMASK."""
    width = run.width
    enabled = run.padded(width + -width % 8)
    changed = _packed(enabled)
    target = run._replace(repeats=1).grouped(8).access("", CMPMASK, _BYTE, 0, Space.REG)

    def compute(a: Array, b: Array, old: Array | int = 0) -> Array:
        merged: Array = _packed(by_lane(test(a, b), width)) & changed | old & ~changed
        return merged

    def spread(marks: Sequence[Array], values: Sequence[Array]) -> Array:
        new = by_lane(_worst(marks), width)
        lanes = marks[2].repeat(8, -1) if len(marks) > 2 else np.empty_like(new)
        np.copyto(lanes[..., :width], new, where=enabled[:width])
        return _by_byte(lanes)

    return Step((*sources, *([] if enabled.all() else [target])), target, compute, None, spread)


class SetCompareMask(Form):
    src: Annotated[int, Pointer(Space.UB, 16)]

    def bind(self, at: Context) -> Effect:
        step = Step((Access(Space.UB, "src", self.src, _BYTE, (16,)),), register(CMPMASK, "u1", 16))
        return Work((step,), cost("set_cmpmask", U8, unmasked(1, 16)))


class GetCompareMask(Form):
    dst: Annotated[int, Pointer(Space.UB, 16)]

    def bind(self, at: Context) -> Effect:
        step = Step((register(CMPMASK, "u1", 16),), Access(Space.UB, "dst", self.dst, _BYTE, (16,)))
        return Work((step,), cost("get_cmpmask", U8, unmasked(1, 16)))


def _choices(packed: Array, like: Array) -> Array:
    """The bits of each repeat, in the shape of its lanes."""
    return unpacked(packed, like[0, 0].size).reshape(-1, *like.shape[1:])


def _select(packed: Array, ones: Array, zeros: Array) -> Array:
    return np.where(_choices(packed, ones), ones, zeros)


def _spread_selected(marks: Sequence[Array], values: Sequence[Array]) -> Array:
    chosen = _select(values[0], marks[1], marks[2])
    of_bits = np.zeros((*chosen.shape[:2], chosen[0, 0].size), np.uint8)
    known = marks[0].repeat(8, -1)[..., : of_bits.shape[2]]
    of_bits[..., : known.shape[2]] = known
    worst: Array = np.maximum(chosen, of_bits.reshape(chosen.shape))
    return worst


class Select(TwoSources):
    config_words = (ConfigWord({**TWO_SOURCES_WORD.fields, "mode": [(49, 48)]}), TWO_SOURCES_WORD)
    mode: Annotated[int, Number(0, 2, "where the bits are: 0 in CMPMASK, 1 at src1, 2 at the address in CMPMASK")] = 0

    def bind(self, at: Context) -> Effect:
        runs = masked(at, self.repeat, REPEAT // at.types[0].size)
        if self.mode == 2 and runs:
            pointer = register(CMPMASK, "<u4", 1)
            return Dependent((pointer,), lambda word: word.item(), lambda to: self._work(at, runs, to), addresses=True)
        return self._work(at, runs)

    def _work(self, at: Context, runs: Sequence[Run], address: int = 0) -> Work:
        require_aligned("the address in CMPMASK", address, BLOCK)
        dtype = raw(at.types[0]).storage
        lanes = REPEAT // dtype.itemsize
        operands = ("dst", "src0") if self.mode == 1 else ("dst", "src0", "src1")
        dst, *sources = vectors = [vector(self, operand, dtype, lanes) for operand in operands]
        price = cost("vsel", at.types[0], runs, sources, dst)
        if not runs:
            return Work((), price, [untouched(operand, getattr(self, operand)) for operand in ("dst", "src0", "src1")])
        steps = []
        for run in runs:
            write, *reads = lay_out(run, vectors)
            if self.mode == 0:
                choices = run.grouped(8).access("", CMPMASK, _BYTE, 0, Space.REG)
            elif self.mode == 1:
                choices = run.grouped(8).access("src1", self.src1, _BYTE, lanes // 8)
                ones = (1,) * (len(write.shape) - 1)
                reads.append(Access(Space.REG, "", CMPMASK, dtype, (run.repeats, *ones), (0,) * len(write.shape)))
            else:
                choices = run.grouped(8).access("", address, _BYTE, lanes // 8)
            steps.append(Step((choices, *reads), write, _select, None, _spread_selected))
        work = in_order(at, steps, {}, {choices.operand: 8})
        return work._replace(cost=price, faults=[*work.faults, *stride_warnings(self, dst, runs)])


_TESTS: dict[str, tuple[str, Test]] = {
    "eq": ("==", np.equal),
    "ne": ("!=", lambda a, b: (a < b) | (a > b)),
    "lt": ("<", np.less),
    "le": ("<=", np.less_equal),
    "gt": (">", np.greater),
    "ge": (">=", np.greater_equal),
}


def _comparisons(name: str) -> tuple[Instruction, ...]:
    sign, test = _TESTS[name]
    types = each(F16, F32, S32) if name == "eq" else FLOATS
    aliases = {f"u8.{suffix[0]}": suffix for suffix in types}
    nan = "; false if either is NaN"
    packed = f"{nan}. The bits are packed from dst on, and the mask is ignored"
    counting = "Counter mode is ignored too, and repeat applies; vendor code leaves that mode first."
    return (
        define(
            f"vcmp_{name}", CompareToRegister, (*FLOATS, (U16,)),
            f"bit i of CMPMASK = src0 {sign} src1 in lane i{nan}. Bits of disabled lanes stay", "0, 256", test,
            "With several repeats the last one wins.", "u16 is accepted, though only the CCE guide lists it.",
        ),
        define(
            f"vcmpv_{name}", CompareVectors, types, f"one bit for each lane = src0 {sign} src1{packed}",
            "0, 512, 1024, 2", test, counting, aliases=aliases,
        ),
        define(
            f"vcmpvs_{name}", CompareWithScalar, types, f"one bit for each lane = src {sign} scalar{packed}",
            "0, 512, 1.5, 2", test, counting, aliases=aliases,
        ),
    )  # fmt: skip


INSTRUCTIONS = (
    *(instruction for name in _TESTS for instruction in _comparisons(name)),
    define("set_cmpmask", SetCompareMask, ((),), "CMPMASK = the 16 bytes at src", "0"),
    define("get_cmpmask", GetCompareMask, ((),), "store the 16 bytes of CMPMASK at dst", "0"),
    define(
        "vsel", Select, FLOATS,
        "dst = src0 where the lane's bit is 1, else src1. Mode 0: every repeat uses the bits of CMPMASK. 1: the bits "
        "are packed from src1 on, and the other value is the low element of CMPMASK. 2: they are packed from the UB "
        "address in CMPMASK[31:0] on",
        "768, 0, 256", None, "A missing barrier after the instruction that set CMPMASK is not reported.",
        setup="vcmp_lt.f16 0, 256\n",
    ),
)  # fmt: skip
