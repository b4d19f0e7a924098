"""What A2's vector instructions were on the 310P and the 910A, where their operands or their names differ."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from ..dtypes import F16, S16, S32, U8, Array, field
from ..effects import Effect, Fault
from ..footprint import Access
from ..form import Bool, ConfigWord, Context, Form, Instruction, Number, bits
from ..machine import Space
from ..mode import KEEP_INFINITY
from ..numerics.arith import Arithmetic, from_f32
from ..vector import INSTRUCTIONS, compact, compare, convert, elementwise, gather, reduce, registers
from ..vector.forms import B16, B32, RepeatStride8, TwoSources, Unused, cost, define, lane_by_lane
from ..vector.lanes import BLOCK, REPEAT, Run, element_count, masked, vector

A2_VECTOR: dict[str, Instruction] = {it.mnemonic: it for it in INSTRUCTIONS}


def changed(mnemonic: str, form: type[Form], **fields: Any) -> Instruction:
    """One of A2's, with other operands."""
    return replace(A2_VECTOR[mnemonic], forms=(form,), **fields)


class SetControlWithoutCounter(registers.SetControl):
    def bind(self, at: Context) -> Effect:
        if field(self.value, 56, 56):
            raise Fault("operand-range", "bit 56 of CTRL asks for counter mode, which the 910A lacks", "value")
        return super().bind(at)


class MovingReduction(reduce.Reduction):
    dst_repeat_stride: Annotated[int, Number(1, 0xFFFF, "not blocks, but the bytes that one repeat can write")] = 1


class ValueAndIndex(MovingReduction):
    def unpack(self, at: Context) -> Form:
        return reduce.Extreme(**vars(self))


class ExtremeWithModes(reduce.Reduction):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0
    order: Annotated[int, bits(1, "VALUE_INDEX or INDEX_VALUE")] = 0

    def unpack(self, at: Context) -> Form:
        return reduce.Extreme(**vars(self))


class SelectByRegister(TwoSources):
    def unpack(self, at: Context) -> Form:
        return compare.Select(**vars(self))


class SelectWithModes(compare.Select):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0


class ConvertWithModes(convert.Convert):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0


class ConvertNibblesWithModes(convert.ConvertNibbles):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0


class SumAndConvertWithModes(convert.MultiplyAndConvert):
    h: Annotated[int, bits(1, "ignored")] = 0


class ScaleToEitherHalf(convert.ScaleToBytes):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0
    high_half: Bool = 0

    def bind(self, at: Context) -> Effect:
        return super().bind(at._replace(instruction=A2_VECTOR[at.instruction.mnemonic + "lh"[self.high_half]]))


class AddAndScale(TwoSources):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0

    def bind(self, at: Context) -> Effect:
        word, keep_infinity = at.mode.get(registers.DEQSCALE), not at.mode.saturates(KEEP_INFINITY, is_asked=True)
        scale = np.float32(F16.decode(word or 0))

        def compute(a: Array, b: Array) -> Array:
            return Arithmetic(F16).relu(from_f32((a + b).astype(np.float32) * scale, F16, keep_infinity))

        runs, dst = masked(at, self.repeat, 64), vector(self, "dst", F16.storage, 64)
        sources = [vector(self, operand, S32.storage, 64) for operand in ("src0", "src1")]
        price = cost("vconv_deq", S32, runs, sources, dst, operations=2)
        work = lane_by_lane(self, at, runs, dst, sources, compute, price)
        return work._replace(steps=[step._replace(undefines=word is None) for step in work.steps])


class PackedGather(gather.Gather):
    config_words = (ConfigWord({"offset_addr": [(31, 0)], "dst_repeat_stride": [(39, 32)], "repeat": [(63, 56)]}),)
    dst_repeat_stride: RepeatStride8 = None


class CountedCompact(compact.OldCompact):
    repeat: Annotated[int, bits(8, "repeats of 256 bytes; unused in counter mode")] = 1
    pattern_mode: Annotated[int, Number(0, 6, "0 by the bits at src1; 1, 2 even or odd lanes; 3 to 6 every fourth")] = 0

    def bind(self, at: Context) -> Effect:
        count = element_count(at)
        return super().bind(at) if count is None else _CountedCompaction(self, at, count).bind()


class _CountedCompaction(compact.Compaction):
    """The count is that of all repeats together, so their lanes are taken as one row."""

    def __init__(self, form: CountedCompact, at: Context, count: int) -> None:
        super().__init__(form, at, None)
        self.lanes = REPEAT // self.dtype.itemsize
        self.run = Run(0, 1, count)
        self.price = cost("vreducev2", at.types[0], masked(at, 1, self.lanes), (self.source,))

    def values(self) -> Access:
        self.require_few_lanes()
        source = self.source
        repeat, lane = np.divmod(np.arange(self.run.width)[None], self.lanes)
        block, place = np.divmod(lane, source.per_block)
        index = BLOCK * (repeat * source.repeat_stride + block * source.block_stride) + place * self.dtype.itemsize
        values = Access.scattered(Space.UB, "src0", source.address, self.dtype, index)
        self.at.check(values)
        return values

    def choices(self) -> Access:
        repeat, byte = np.divmod(np.arange(self.run.grouped(8).width)[None], self.lanes // 8)
        index = BLOCK * self.form.src1_repeat_stride * repeat + byte
        return Access.scattered(Space.UB, "src1", self.form.src1, U8.storage, index)


def plain_sum(form: type[Form]) -> Instruction:
    summary = "the sum of each repeat's enabled lanes, as a balanced tree of neighbours that rounds at every node"
    inferred = tuple(note for note in A2_VECTOR["vcadd"].inferred if not note.startswith("Mode"))
    return changed("vcadd", form, summary=summary, inferred=inferred)


def extremes(form: type[Form], written: str) -> list[Instruction]:
    return [
        changed(
            f"vc{name}", form,
            summary=f"the {word} enabled lane of each repeat, as v{name} orders them, and its first lane as an "
            f"integer. {written}",
            example=f"vc{name}.f16 0, 256, 4", inferred=("The index of a NaN result is that of the first NaN.",),
        )
        for name, word in (("max", "greatest"), ("min", "least"))
    ]  # fmt: skip


def _to_either_half(name: str) -> Instruction:
    low = A2_VECTOR[name + "l"]
    summary = low.summary.replace("in bytes 0 to 15 of each block", "in the half of each block that high_half names")
    example = low.example.replace(low.mnemonic, name)
    return replace(low, mnemonic=name, forms=(ScaleToEitherHalf,), summary=summary, example=example)


ADD_AND_SCALE = define(
    "vadddeqrelu", AddAndScale, ((),), "f16 dst = relu((s32 src0 + s32 src1) * the f16 in DEQSCALE[15:0])",
    "0, 512, 1024, 2", None, "The sum wraps, and is then scaled as by vconv_deq.", setup="set_deqscale.f16 0.5\n",
)  # fmt: skip

C100 = (
    changed(
        "set_ctrl", SetControlWithoutCounter,
        summary=A2_VECTOR["set_ctrl"].summary.replace(" 56: counter mode;", ""),
    ),
    plain_sum(MovingReduction),
    *(changed(name, MovingReduction) for name in ("vcgadd", "vcgmax", "vcgmin", "vcpadd")),
    *extremes(ValueAndIndex, "It writes the value and then the index"),
    changed("vsel", SelectByRegister, summary="dst = src0 where the lane's bit of CMPMASK is 1, else src1"),
    ADD_AND_SCALE,
)  # fmt: skip

M200 = (
    plain_sum(reduce.Reduction),
    *extremes(ExtremeWithModes, "order 0 writes value and index, and 1 index and value. Sets MAX_MIN_CNT"),
    changed("vsel", SelectWithModes),
    changed("vaddrelu", elementwise.BinaryWithModes),
    changed("vsubrelu", elementwise.BinaryWithModes),
    changed("vlrelu", elementwise.WithScalarAndModes),
    *(changed(name, SumAndConvertWithModes) for name in A2_VECTOR if "reluconv_" in name),
    changed("vconv_f162s16r", ConvertWithModes),
    changed("vconv_s162f16", ConvertWithModes),
    changed("vconv_f162s4", ConvertNibblesWithModes),
    define(
        "vcbd_s322s16", ConvertWithModes, ((),), "dst = src from s32 to s16, clamped", "0, 512, repeat=2",
        convert.Conversion(S32, S16), "It acts as A2's vconv_s322s16, since one page describes the Cast of both.",
    ),
    _to_either_half("vconv_deqs162b8"),
    _to_either_half("vconv_vdeqs162b8"),
    ADD_AND_SCALE,
    changed("vgather", PackedGather),
    define(
        "vreduce", CountedCompact, B16 + B32,
        "append the lanes of src0 that the pattern keeps to dst, with no gaps, and count them in RSVD_CNT. The mask "
        "is ignored, but in counter mode it is the number of elements in all repeats together",
        "0, 512, 0, 2, 1, 1, 1, 8, 8, 0", None, "The dst strides are ignored.",
    ),
    replace(
        A2_VECTOR["get_rsvd_cnt"], summary="rd = the number of elements that the last vreduce kept",
        example="vreduce.u32 0, 256, 0, 1, 1, 1, 1, 8, 8, 0\nget_rsvd_cnt x1",
    ),
    replace(
        A2_VECTOR["get_max_min_cnt"], summary="rd = the best value of the last vcmax or vcmin in bits 31:0",
        inferred=("Bits 63:32 hold its position, as on A2; the vendor promises only the value.",),
    ),
    replace(
        A2_VECTOR["get_vms4_sr"],
        summary="rd = the proposals that the last vmrgsort4 took from each list, in 13 bits each",
        example="vmrgsort4.f16 0, 1024, 1152, 1280, 1408, 1, 8, 8, 8, 8, 0, 15\nget_vms4_sr x1",
    ),
)  # fmt: skip
