"""Where the 310B's tensor calls do something else than A2's instructions, which otherwise stand for them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from ..dtypes import F16, F32, S16, S32, U8, U16, U32, Array, DType, Types
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Data, Form, Instruction, Number, bits, each
from ..machine import AIV, CoreSpec, Pipe
from ..vector import compare, convert, elementwise, gather, reduce
from ..vector.forms import FLOATS, Repeat, SourceAndScalar, TwoSources, arithmetic, cost, define
from ..vector.lanes import REPEAT, Run, by_lane, lay_out, masked, unmasked, untouched, vector
from ..vector.registers import CMPMASK, register
from ..vector.repeats import Overlap, in_order
from . import older_forms, rearranging
from .older_forms import A2_VECTOR, changed


def _widened(values: Array, run: Run, lanes: int, absent: float = 0) -> Array:
    """(core, repeat, lane) with all the lanes of a repeat, and `absent` in those that are not enabled."""
    whole = np.full((*values.shape[:2], lanes), absent, values.dtype)
    np.copyto(whole[..., : run.width], by_lane(values, run.width), where=run.padded(run.width))
    return whole


def _masked_comparison(
    form: TwoSources | SourceAndScalar, at: Context, operands: tuple[str, ...], scalar: DType | None
) -> Work:
    (dtype,) = at.types
    lanes = REPEAT // dtype.size
    runs = masked(at, form.repeat, lanes)
    sources = [vector(form, operand, dtype.storage, lanes) for operand in operands]
    price = cost("vcmpvs" if scalar else "vcmpv", dtype, runs, sources, operations=1)
    if not runs:
        return Work((), price, [untouched("dst", form.dst), *(source.nothing() for source in sources)])

    def step(run: Run) -> Step:
        def compute(a: Array, b: Array) -> Array:
            holds = at.instruction.function(by_lane(a, run.width), b if scalar else by_lane(b, run.width))
            return np.packbits(_widened(holds, run, lanes), axis=-1, bitorder="little")

        def spread(marks: Sequence[Array], values: Sequence[Array]) -> Array:
            worst = _widened(np.maximum(marks[0], marks[len(sources) - 1]), run, lanes, absent=255)
            by_byte = worst.reshape(*worst.shape[:2], -1, 8).min(-1)  # as on A2, only if all its lanes are undefined
            return np.where(run.grouped(8).padded(lanes // 8), by_byte, np.uint8(0))

        write = Run(run.first, run.repeats, lanes // 8).access("dst", form.dst, U8.storage, lanes // 8)
        return Step(tuple(lay_out(run, sources)), write, compute, scalar, spread)

    rules = {"src": Overlap.IN_PLACE} if sources[0].address == form.dst else {}
    return in_order(at, [step(run) for run in runs], rules, {"dst": 8})._replace(cost=price)


class MaskedCompare(compare.CompareVectors):
    repeat: Repeat = 1

    def bind(self, at: Context) -> Effect:
        return _masked_comparison(self, at, ("src0", "src1"), None)


class MaskedCompareWithScalar(compare.CompareWithScalar):
    repeat: Repeat = 1

    def bind(self, at: Context) -> Effect:
        return _masked_comparison(self, at, ("src",), at.types[0])


class FillCompareMask(Form):
    word: Annotated[int, Data(U32)]

    def bind(self, at: Context) -> Effect:
        step = Step((), register(CMPMASK, "<u4", 4), lambda word: word, U32)
        return Work((step,), cost("set_cmpmask", U8, unmasked(1, 16)))


class FilledReduction(reduce.Reduction):
    """A block or a pair with no enabled lane gets a result too."""

    def bind(self, at: Context) -> Effect:
        source = self._source(at)
        (results, fold), empty = at.instruction.function
        dtype = source.dtype
        count = results or source.lanes // 2
        size, pitch, unit = source.lanes // count, count * dtype.size, arithmetic(at, dtype)
        absent = np.clip(empty, -65504, 65504) if dtype is F16 else empty

        def step(run: Run, read: Access) -> Step:
            def compute(values: Array) -> Array:
                return _widened(fold(unit, run, size, values), run.grouped(size), count, absent)

            def spread(marks: Sequence[Array], values: Sequence[Array]) -> Array:
                return reduce.tree(np.maximum, _widened(marks[0], run, source.lanes), size)

            whole = Run(run.first, run.repeats, count)
            write = whole.access("dst", self.dst, dtype.storage, self.dst_repeat_stride * pitch)
            return Step((read,), write, compute, spread=spread)

        steps = [step(run, read) for run, read in zip(source.runs, source.reads, strict=True)]
        return self._work(at, source, pitch, steps, size)


class ValueFirst(reduce.Extreme):
    order: Annotated[int, bits(2, "VALUE_INDEX or ONLY_VALUE")] = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        if known.get("order", 0) % 2:
            raise Fault("operand-range", "the 310B has only the orders VALUE_INDEX and ONLY_VALUE", "order")


class TruncatingShift(elementwise.RoundingShift):
    round: Annotated[int, Number(0, 0, "the 310B does not round")] = 0


class ShortGather(gather.Gather):
    has_short_indices = True


class ShortScatter(rearranging.Scatter):
    has_short_indices = True


def _comparisons(name: str) -> tuple[Instruction, ...]:
    def masking(mnemonic: str, form: type[Form], types: tuple[Types, ...]) -> Instruction:
        summary = A2_VECTOR[mnemonic].summary.replace("the mask is ignored", "a disabled lane gives 0")
        aliases = {f"u8.{suffix[0]}": suffix for suffix in types}
        return changed(mnemonic, form, types=types, aliases=aliases, summary=summary, inferred=())

    return (
        masking(f"vcmpv_{name}", MaskedCompare, FLOATS),
        masking(f"vcmpvs_{name}", MaskedCompareWithScalar, each(F16, F32, S16, U16, S32, U32)),
    )


def _filled(mnemonic: str, empty: float, words: str) -> Instruction:
    usual = A2_VECTOR[mnemonic]
    summary = re.sub(r"stays? unwritten", words, usual.summary)
    return changed(mnemonic, FilledReduction, function=(usual.function, empty), summary=summary)


_SHORT = "In a type of 8 or 16 bits an offset reaches 65,536 elements, and a repeat has 128 lanes"
_GATHERED = A2_VECTOR["vgather"].types + rearranging.B8
_SCATTER = rearranging.scatter(ShortScatter, with_bytes=True)

INSTRUCTIONS = (
    *(instruction for name in ("eq", "ne", "lt", "le", "gt", "ge") for instruction in _comparisons(name)),
    Instruction(
        "set_cmpmask.u32", (FillCompareMask,), Pipe.V, (AIV,),
        "each word of CMPMASK = word. It stands for the scalar, or the address of the bits, that Select is given",
        "set_cmpmask.u32 0x3c003c00",
    ),
    replace(A2_VECTOR["vsel"], example="set_cmpmask.u32 0xff00\nvsel.f16 768, 0, 256"),
    older_forms.plain_sum(reduce.Reduction),
    *older_forms.extremes(ValueFirst, "order 0 writes value and index, and 2 the value"),
    _filled("vcgadd", 0, "are 0"),
    _filled("vcpadd", 0, "gives 0"),
    _filled("vcgmax", -np.inf, "are -65504 in f16 and -inf in f32"),
    _filled("vcgmin", np.inf, "are 65504 in f16 and inf in f32"),
    changed("vshr", TruncatingShift, summary="dst = src >> scalar, arithmetic for signed types"),
    replace(
        A2_VECTOR["vabs"], types=each(F16, F32, S16), summary="dst = the magnitude of src",
        inferred=("The least s16 stays as it is.",),
    ),
    replace(
        A2_VECTOR["vmla"], types=each(F16, F32, S16, U16, S32, U32),
        summary="dst = src0 * src1 + dst; the product is rounded first, and integers wrap",
        inferred=("The product is rounded as on A2, though the registers' own instruction may be fused.",),
    ),
    define(
        "vconv_s322f16", convert.Convert, ((),), "dst = src from s32 to f16, rounded to nearest, ties to even",
        "0, 512, repeat=2", convert.Conversion(S32, F16),
    ),
    changed(
        "vgather", ShortGather, types=_GATHERED, aliases={f"{suffix[0]}.u32": suffix for suffix in _GATHERED},
        summary=f"{A2_VECTOR['vgather'].summary}. {_SHORT}",
    ),
    replace(_SCATTER, summary=f"{_SCATTER.summary}. {_SHORT}"),
)  # fmt: skip
