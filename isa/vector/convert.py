"""Conversions between types. A name reads source first: `vconv_f322f16r` is f32 to f16, rounded in mode `r`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..dtypes import BF16, DTYPES, F16, F32, S4, S8, S16, S32, U8, U32, U64, Array, DType, field
from ..effects import Effect, Fault, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, bits
from ..machine import Space
from ..mode import KEEP_INFINITY, TRUNCATE_CONVERSIONS
from ..numerics.arith import Arithmetic, from_f32, tabulated
from ..numerics.rounding import to_float, to_integer, to_integral
from .forms import OneSource, RepeatStride8, TwoSources, Unused, arithmetic, cost, define, lane_by_lane
from .lanes import BLOCK, REPEAT, Run, Vector, masked, vector
from .registers import DEQSCALE
from .repeats import Overlap


class Conversion(NamedTuple):
    source: DType
    target: DType
    mode: str = "r"

    def apply(self, saturate: bool, stored: Array) -> Array:
        source, target, mode = self
        if not target.is_float:
            return to_integer(stored, source, target, mode, saturate)
        return to_integral(stored, mode) if source is target else to_float(stored, source, target, mode, not saturate)

    def under(self, at: Context) -> Callable[[Array], Array]:
        """As the control register has it."""
        bit = KEEP_INFINITY if self.target.is_float else TRUNCATE_CONVERSIONS
        saturate = self.target is not F32 and at.mode.saturates(bit, is_asked=True)
        is_quick = self.source is BF16 and self.target is F32
        if self.source.bits == 16 and not is_quick:
            return tabulated(Conversion.apply, self.source, self, saturate)
        return partial(self.apply, saturate)


def _work(
    form: OneSource | TwoSources,
    at: Context,
    timed_as: str,
    widest: DType,
    runs: Sequence[Run],
    dst: Vector,
    sources: Sequence[Vector],
    compute: Callable[..., Array],
) -> Work:
    start = dst.address - dst.address % BLOCK
    rules = {source.operand: Overlap.IN_PLACE for source in sources if source.address == start and source.operand}
    price = cost(timed_as, widest, runs, sources, dst, operations=1)
    return lane_by_lane(form, at, runs, dst, sources, compute, price, rules=rules)


@cache
def _nibbles_as_f16() -> Array:
    """For each byte, its two s4 values as a pair of f16."""
    nibbles = np.arange(256)[:, None] >> np.array([0, 4]) & 15
    pairs: Array = ((nibbles ^ 8) - 8).astype(np.float16).view(np.uint32).ravel()
    return pairs


class Convert(OneSource):
    def bind(self, at: Context) -> Effect:
        conversion: Conversion = at.instruction.function
        source, target, _ = conversion
        widest = target if target.bits > source.bits else source
        lanes = REPEAT // widest.size
        dst, src = vector(self, "dst", target.storage, lanes), vector(self, "src", source.storage, lanes)
        return _work(self, at, "vconv", widest, masked(at, self.repeat, lanes), dst, (src,), conversion.under(at))


class ConvertNibbles(OneSource):
    """Two s4 share a byte, so a pair of lanes is one element on both sides."""

    def bind(self, at: Context) -> Effect:
        conversion: Conversion = at.instruction.function
        runs = masked(at, self.repeat, 128)
        pairs = [run.grouped(2) for run in runs]
        compute: Callable[[Array], Array]
        if conversion.source is S4:
            stored, compute = (U32, U8), _nibbles_as_f16().take
        else:
            stored, compute = (U8, U32), partial(self._pack, conversion.under(at))
        dst, src = vector(self, "dst", stored[0].storage, 64), vector(self, "src", stored[1].storage, 64)
        work = _work(self, at, "vconv", F16, pairs, dst, (src,), compute)
        if all(run.elements == 2 * pair.elements for run, pair in zip(runs, pairs, strict=True)):
            return work
        message = "the mask enables only one of two s4 lanes that share a byte, so both are converted"
        return work._replace(faults=[*work.faults, Fault("suspicious-operand", message, help="enable lanes in pairs")])

    @staticmethod
    def _pack(convert: Callable[[Array], Array], pairs: Array) -> Array:
        nibbles = convert(np.ascontiguousarray(pairs).view(np.float16)).view(np.uint8)
        packed: Array = nibbles[..., ::2] & 15 | nibbles[..., 1::2] << 4
        return packed


class Fused(NamedTuple):
    source: DType
    target: DType
    formula: Callable[[Arithmetic, Array, Array], Array]


class ComputeAndConvert(TwoSources):
    def bind(self, at: Context) -> Effect:
        source, target, formula = at.instruction.function
        # The s16 sum does not wrap.
        between, unit = (S32, Arithmetic(S32)) if source is S16 else (source, arithmetic(at, source))
        convert = Conversion(between, target).under(at)

        def compute(a: Array, b: Array) -> Array:
            values = formula(unit, a.astype(between.storage, copy=False), b.astype(between.storage, copy=False))
            return convert(np.where(np.isnan(values), np.float32(0), values) if source is F32 else values)

        lanes = REPEAT // source.size
        dst = vector(self, "dst", target.storage, lanes)
        sources = [vector(self, operand, source.storage, lanes) for operand in ("src0", "src1")]
        return _work(self, at, "vconv", source, masked(at, self.repeat, lanes), dst, sources, compute)


class MultiplyAndConvert(ComputeAndConvert):
    repeat_stride_mode: Unused = 0
    stride_size_mode: Unused = 0


class SumAndConvert(ComputeAndConvert):
    h: Annotated[int, bits(1, "ignored")] = 0


class Scaled(OneSource):
    dst_repeat_stride: RepeatStride8 = None
    src_repeat_stride: RepeatStride8 = None


def _undefined(work: Work) -> Work:
    """What comes of a DEQSCALE that nothing set."""
    return work._replace(steps=[step._replace(undefines=True) for step in work.steps])


class ScaleToHalf(Scaled):
    def bind(self, at: Context) -> Effect:
        word, keep_infinity = at.mode.get(DEQSCALE), not at.mode.saturates(KEEP_INFINITY, is_asked=True)
        scale = np.float32(F16.decode(word or 0))

        def compute(values: Array) -> Array:
            return from_f32(values.astype(np.float32) * scale, F16, keep_infinity)

        dst, src = vector(self, "dst", F16.storage, 64), vector(self, "src", S32.storage, 64)
        work = _work(self, at, "vconv_deq", S32, masked(at, self.repeat, 64), dst, (src,), compute)
        return _undefined(work) if word is None else work


def _quantize(values: Array, factors: Array) -> Array:
    scales = (factors & 0xFFFFE000).astype(np.uint32).view(np.float32)
    offsets = ((factors >> 37 & 0x1FF).astype(np.int32) ^ 0x100) - 0x100
    shifted = to_integer(values * scales, F32, S16, "r").clip(-256, 255) + offsets
    clamped: Array = np.where(factors >> 46 & 1, shifted.clip(-128, 127), shifted.clip(0, 255))
    return clamped.astype(np.uint8)


class ScaleToBytes(Scaled):
    def bind(self, at: Context) -> Effect:
        from_table, half = at.instruction.function
        word, runs = at.mode.get(DEQSCALE), masked(at, self.repeat, 128)
        # The bytes are not packed: each block of the source gives half a block.
        dst = vector(self, "dst", S16.storage, 128)._replace(address=self.dst + 16 * half, dtype=U8.storage)
        src = vector(self, "src", S16.storage, 128)
        timed_as = "vconv_vdeq" if from_table else "vconv_deq"
        if not from_table or word is None or not runs:
            factor = np.array([word or 0], np.uint64)
            work = _work(self, at, timed_as, S16, runs, dst, (src,), lambda values: _quantize(values, factor))
            return _undefined(work) if word is None else work
        table = Access(Space.UB, "", BLOCK * field(word, 13, 0), U64.storage, (16,))
        factors = Vector("", table.offset, U64.storage, block_stride=0, repeat_stride=0, per_block=16)
        work = _work(self, at, timed_as, S16, runs, dst, (src, factors), _quantize)
        return work._replace(touches=[*work.touches, table])


_PAIRS = {
    "f32 f16": "-rafczo", "f32 bf16": "rafczo", "f32 f32": "rafcz", "f32 s16": "-rafcz", "f32 s32": "rafcz",
    "f32 s64": "rafcz", "f16 f32": "-", "f16 s32": "rafcz", "f16 s16": "rafcz", "f16 s8": "-rafcz",
    "f16 u8": "-rafcz", "f16 s4": "-rafcz", "bf16 f32": "-", "bf16 s32": "rafcz", "s4 f16": "-", "s8 f16": "-",
    "u8 f16": "-", "s16 f16": "-rafcz", "s16 f32": "-", "s32 f32": "-rafcz", "s32 s16": "-", "s32 s64": "-",
    "s64 s32": "-", "s64 f32": "rafcz",
}  # fmt: skip
"""The letters that end the names of each pair. `-` is the name with none, which rounds as `r`."""
_MODES = {
    "r": "to nearest, ties to even",
    "a": "to nearest, ties away from zero",
    "f": "down",
    "c": "up",
    "z": "toward zero",
    "o": "toward zero, with the last bit set if anything was lost",
}
_IN_PLACE = "dst may start where a source does, as long as no repeat reads what an earlier one wrote."


def _conversion(source: DType, target: DType, letters: str, letter: str) -> Instruction:
    mnemonic, mode = f"vconv_{source}2{target}{letter.strip('-')}", letter.replace("-", "r")
    summary, inferred = f"dst = src from {source} to {target}", [_IN_PLACE]
    if letters != "-":
        summary += f", rounded {'to a whole number ' if source is target else ''}{_MODES[mode]}"
    if source is target:
        inferred.append("Every zero result is +0, as the vendor shows for -0.")
    elif source is F32 and target.is_float:
        inferred.append("Results underflow gradually, and overflow to the largest value when rounded toward zero.")
    elif source.is_float and not target.is_float:
        summary += ", then clamped (under CTRL[59], cut to its low bits); NaN gives 0"
        inferred.append("Under CTRL[59], infinity still gives the limit and NaN 0.")
    elif not target.is_float and target.bits < source.bits:
        summary += ", clamped (under CTRL[59], cut to its low bits)"
    if S4 in (source, target):
        summary += "; the even lane is the low nibble"
        inferred.append("A byte with only one of its two lanes enabled is converted whole, with a warning.")
    if mnemonic in ("vconv_f322bf16o", "vconv_f322s16"):
        inferred.append("This name is accepted, though only the CCE prototypes list it.")
    form = ConvertNibbles if S4 in (source, target) else Convert
    return define(mnemonic, form, ((),), summary, "0, 512, repeat=2", Conversion(source, target, mode), *inferred)


def _fused() -> Iterator[Instruction]:
    def one(name: str, form: type[Form], fused: Fused, what: str, *inferred: str) -> Instruction:
        source, target, _ = fused
        summary = f"dst = {what} in {source}, converted to {target} as vconv does in mode r"
        summary += {F32: "; but NaN gives 0", S16: "; the sum does not wrap"}.get(source, "")
        return define(f"{name}conv_{source}2{target}", form, ((),), summary, "0, 512, 1024, 2", fused, *inferred)

    for target in (S8, U8):
        no_relu = "There is no ReLU: the CCE guide's formula shows one, but the published output has negative values."
        yield one("vmul", MultiplyAndConvert, Fused(F16, target, Arithmetic.multiply), "src0 * src1", no_relu)
    sums: dict[str, tuple[str, Any]] = {
        "vaddrelu": ("+", lambda unit, a, b: unit.relu(unit.add(a, b))),
        "vsubrelu": ("-", lambda unit, a, b: unit.relu(unit.subtract(a, b))),
    }
    for name, (sign, formula) in sums.items():
        for source, target in ((F32, F16), (F16, S8), (S16, S8)):
            fused = Fused(source, target, formula)
            yield one(name, SumAndConvert, fused, f"relu(src0 {sign} src1)", "h is ignored; real code passes 0.")


def _to_bytes(from_table: bool, half: int) -> Instruction:
    factor = "entry i % 16 of the 16 u64 at UB address 32 * DEQSCALE[13:0]" if from_table else "DEQSCALE"
    return define(
        f"vconv_{'v' * from_table}deqs162b8{'lh'[half]}", ScaleToBytes, ((),),
        "dst = clamp(round(s16 src * scale), -256, 255) + offset, clamped to 8 bits, in bytes "
        f"{16 * half} to {16 * half + 15} of each block. The factor of lane i is {factor}: bits 31:13 are the top of "
        "the f32 scale, 45:37 the signed offset, and bit 46 chooses s8 over u8",
        "0, 512, repeat=2", (from_table, half),
        "The scale is cut, not rounded, to 10 fraction bits. The product rounds to nearest even and does not wrap.",
        setup="set_deqscale 1024 / 32\n" if from_table else "set_deqscale 0x3f000000 | 1 << 46\n",
    )  # fmt: skip


INSTRUCTIONS = (
    *(
        _conversion(DTYPES[pair.split()[0]], DTYPES[pair.split()[1]], letters, letter)
        for pair, letters in _PAIRS.items()
        for letter in letters
    ),
    *_fused(),
    define(
        "vconv_deq", ScaleToHalf, ((),), "f16 dst = s32 src * the f16 in DEQSCALE[15:0]", "0, 512, repeat=2", None,
        "The product is computed in f32, and then rounded to nearest even.", setup="set_deqscale.f16 0.5\n",
    ),
    *(_to_bytes(from_table, half) for from_table in (False, True) for half in (0, 1)),
)  # fmt: skip
