"""Stores out of L0C, to global memory or L1."""

from collections.abc import Iterator, Mapping
from math import prod
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..copy.atomics import store
from ..copy.overloads import overload
from ..costs import PathCost, TransferCost
from ..dtypes import BF16, F16, F32, S4, S8, S16, S32, U8, U32, U64, DType, Types, field
from ..effects import Effect, Fault, SetMode, Step, Work
from ..footprint import Access, union
from ..form import Context, Data, Form, Instruction, Number, Packing, Pointer, bits
from ..machine import AIC, CoreSpec, Pipe, Space
from ..mode import KEEP_INFINITY, Setting
from ..patterns import (
    BLOCK,
    BYTE,
    L1,
    Gm,
    SetRegister,
    Sid,
    cdiv,
    require,
    require_multiple,
    require_nonzero,
    self_overlap,
    setter,
    space_of,
    transfer,
    up,
)
from .fractals import LINES, RESULT_FRACTAL, UnitMode, unit_flag, unit_flag_faults
from .quantize import LEAKY_RELU, PRELU, QUANTS, Conversion, Quant

ND_PARA = Setting("nd_para")
QUANT_PRE = Setting("quant_pre", None)
LRELU_ALPHA = Setting("lrelu_alpha", None)
FPC = Setting("FPC")

ROW = 64
"""Bytes in a row of a fractal of L0C."""
ELEMENT_LIMIT = 1 << 22
"""The most that one store moves here: all of L0C 128 times over, which takes a source stride of 0."""
PACKINGS = {"nd_para": Packing({"nd_num": (15, 0), "src_nd_stride": (31, 16), "dst_nd_stride": (47, 32)})}


class Columns(NamedTuple):
    """Some columns of the matrix as three axes, with their strides in L0C and in the destination."""

    first: int
    shape: tuple[int, int, int]
    src_strides: tuple[int, int]
    dst_offset: int
    dst_strides: tuple[int, int]
    row_pitch: int


def wrong_quant(number: int, known: Mapping[int, Quant], fitting: Mapping[int, Quant], of: DType, to: DType) -> Fault:
    given = f"{number} ({known[number].name})" if number in known else number
    choices = " or ".join(f"{key} ({quant.name})" for key, quant in fitting.items())
    return Fault("operand-range", f"quant_pre is {given}, but {of} to {to} needs {choices}", "quant_pre")


class Store(Form):
    dst: Gm
    src: Annotated[int, Pointer(Space.L0C, ROW)]
    sid: Sid = 0
    n_size: Annotated[int, bits(12, "columns; without nz2nd_en a multiple of 16 (8 with channel_split, 64 for s4)")]
    m_size: Annotated[int, bits(16, "rows; at most 8192 with nz2nd_en")]
    dst_stride: Annotated[
        int | None,
        bits(32, "not 0: with nz2nd_en, elements from row to row, else blocks from group to group; by default packed"),
    ] = None
    src_stride: Annotated[
        int | None, bits(16, "rows from one column of fractals to the next, a multiple of 16; by default packed")
    ] = None
    unit_flag: UnitMode = 0
    quant_pre: Annotated[int | None, bits(5, "the conversion; by default the suffix's, with a scalar word")] = None
    relu_pre: Annotated[int, Number(0, 3, "for negative values: 0 nothing, 1 ReLU, 2 leaky ReLU, 3 PReLU")] = 0
    channel_split: Annotated[int, bits(1, "1 writes f32 in groups of 8 columns")] = 0
    nz2nd_en: Annotated[int, bits(1, "1 writes row-major matrices, as many as set_nd_para says; 0 writes zN")] = 0

    @classmethod
    def result_type(cls, types: Types) -> DType:
        return types[0]

    @classmethod
    def quant(cls, number: int | None, types: Types) -> Quant:
        source, result = types[-1], cls.result_type(types)
        pair = (None, None) if source is result else (source, S8 if result is U8 else result)
        fitting = {key: quant for key, quant in QUANTS.items() if (quant.source, quant.result) == pair}
        if number is not None and number not in fitting:
            raise wrong_quant(number, QUANTS, fitting, source, result)
        return fitting[max(fitting) if number is None else number]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        known = {name: value for name, value in known.items() if value is not None}
        result = cls.result_type(types)
        cls.quant(known.get("quant_pre"), types)
        require_nonzero(known, "dst_stride", "n_size m_size")
        require_multiple(known, "src_stride", LINES)
        if known.get("channel_split"):
            require(result is F32, "channel_split", f"channel_split is for f32 results, not for {result}")
            for other in ("nz2nd_en", "unit_flag"):
                require(not known.get(other), "channel_split", f"channel_split cannot be combined with {other}")
        if known.get("nz2nd_en"):
            rows = known.get("m_size", 0)
            require(rows <= 8192, "m_size", f"m_size is {rows}, but may be at most 8192 with nz2nd_en")
            if result is S4:
                require_multiple(known, "n_size", 2, "for s4")
                require_multiple(known, "dst_stride", 2, "for s4")
        elif "nz2nd_en" in known:
            unit = 64 if result is S4 else 8 if known.get("channel_split", result is F32) else 16
            require_multiple(known, "n_size", unit, "without nz2nd_en")

    def bind(self, at: Context) -> Effect:
        if not (self.n_size and self.m_size):
            return Work()
        nd_para = at.mode[ND_PARA] if self.nz2nd_en else 1
        if not field(nd_para, 15, 0):
            message, help = "nd_num is 0, so nothing is stored", "even one matrix needs set_nd_para 1 first"
            return Work(faults=[Fault("suspicious-operand", message, "nz2nd_en", help)])
        conversion = self._conversion(at)
        result = conversion.result
        count, src_pitch = field(nd_para, 15, 0), RESULT_FRACTAL * field(nd_para, 31, 16)
        if result is S4 and count > 1:
            require_multiple({"dst_nd_stride": field(nd_para, 47, 32)}, "dst_nd_stride", 2, "for s4")
        dst_pitch = field(nd_para, 47, 32) * result.bits // 8
        parts = list(self._row_major(result) if self.nz2nd_en else self._fractal(result))
        steps = [self._step(at, conversion, part, count, src_pitch, dst_pitch) for part in parts]
        for step in steps:
            at.check(step.reads[0])
        elements = count * self.m_size * self.n_size
        require(elements <= ELEMENT_LIMIT, "", f"the store has {elements} elements; the limit is {ELEMENT_LIMIT}")
        runs = self._runs(result, parts[0], count, dst_pitch)
        faults = self_overlap(runs, "dst_stride", "dst_stride and dst_nd_stride must leave room for what is written")
        if runs.space is Space.GM:
            work = store(at, steps, self._cost(runs, elements * result.bits // 8, 4 * elements))
        else:
            work = Work(steps, PathCost("l0c_to_l1", 4 * elements))
        units = unit_flag(self.unit_flag, union(step.reads[0] for step in steps), 1) if self.unit_flag else None
        return work._replace(faults=(*faults, *unit_flag_faults(self.unit_flag)), unit_flag=units)

    def _conversion(self, at: Context) -> Conversion:
        quant, result = self.quant(self.quant_pre, at.types), self.result_type(at.types)
        word = at.mode.get(QUANT_PRE) if quant.words == "scalar" else 0
        alpha = at.mode.get(LRELU_ALPHA) if self.relu_pre == LEAKY_RELU else 0
        keep_infinity = result not in (F16, BF16) or at.mode.ctrl_bit(KEEP_INFINITY)
        return Conversion(quant, result, self.relu_pre, word, alpha, keep_infinity)

    @property
    def _column_pitch(self) -> int:
        return ROW * (up(self.m_size, LINES) if self.src_stride is None else self.src_stride)

    def _row_major(self, result: DType) -> Iterator[Columns]:
        whole, rest = divmod(self.n_size, LINES)
        pitch, width = (self.dst_stride or self.n_size) * result.bits // 8, LINES * result.bits // 8
        if whole:
            yield Columns(0, (whole, 1, LINES), (self._column_pitch, 0), 0, (width, 0), pitch)
        if rest:
            yield Columns(LINES * whole, (1, 1, rest), (0, 0), width * whole, (0, 0), pitch)

    def _group(self, result: DType) -> tuple[int, int]:
        """In zN: the columns in a group, and the bytes from one group to the next."""
        columns = 8 if self.channel_split else max(LINES, 256 // result.bits)
        return columns, BLOCK * (self.dst_stride or self.m_size * columns * result.bits // 256)

    def _fractal(self, result: DType) -> Iterator[Columns]:
        (group, pitch), column = self._group(result), self._column_pitch
        if self.channel_split:
            whole, rest = divmod(self.n_size, LINES)
            if whole:
                yield Columns(0, (whole, 2, 8), (column, BLOCK), 0, (2 * pitch, pitch), BLOCK)
            if rest:
                yield Columns(LINES * whole, (1, 1, 8), (0, 0), 2 * pitch * whole, (0, 0), BLOCK)
            return
        (whole, rest), merged, width = divmod(self.n_size, group), group // LINES, LINES * result.bits // 8
        if whole:
            yield Columns(0, (whole, merged, LINES), (merged * column, column), 0, (pitch, width), merged * width)
        if rest:
            yield Columns(group * whole, (1, 1, LINES), (0, 0), pitch * whole, (0, 0), width)

    def _step(
        self, at: Context, conversion: Conversion, part: Columns, count: int, src_pitch: int, dst_pitch: int
    ) -> Step:
        shape, result = (count, self.m_size, *part.shape), conversion.result
        start = self.src + part.first // LINES * self._column_pitch
        reads = [Access(Space.L0C, "src", start, at.types[-1].storage, shape, (src_pitch, ROW, *part.src_strides, 4))]
        if conversion.quant.words == "vector":
            start = 128 * field(at.mode[FPC], 15, 8) + 8 * part.first
            reads.append(Access(Space.FB, "", start, U64.storage, (1, 1, *part.shape)))
        if self.relu_pre == PRELU:
            start = 64 * field(at.mode[FPC], 7, 0) + 4 * part.first
            reads.append(Access(Space.FB_RELU, "", start, U32.storage, (1, 1, *part.shape)))
        if result is S4:
            shape = (*shape[:-1], shape[-1] // 2)
        strides = (dst_pitch, part.row_pitch, *part.dst_strides, result.storage.itemsize)
        write = Access(space_of(self, "dst"), "dst", self.dst + part.dst_offset, result.storage, shape, strides)
        if conversion.is_copy:
            return Step(tuple(reads), write)
        return Step(tuple(reads), write, conversion.compute, spread=conversion.spread, undefines=conversion.undefines)

    def _runs(self, result: DType, part: Columns, count: int, dst_pitch: int) -> Access:
        """The destination as rows, or as groups of columns, of which a narrow last one is taken as whole."""
        if self.nz2nd_en:
            shape, strides = (count, self.m_size, self.n_size * result.bits // 8), (dst_pitch, part.row_pitch, 1)
        else:
            group, pitch = self._group(result)
            shape, strides = (1, cdiv(self.n_size, group), self.m_size * part.row_pitch), (0, pitch, 1)
        return Access(space_of(self, "dst"), "dst", self.dst, BYTE, shape, strides)

    def _cost(self, runs: Access, written: int, read: int) -> TransferCost:
        chip_bytes = 0 if written == read else read
        if written == prod(runs.shape):
            return transfer("from_l0c", runs, join=True, chip_bytes=chip_bytes)
        # Bursts have one length, so a last group of half the width makes halves of the others.
        half = runs.shape[-1] // 2
        starts = (np.arange(runs.shape[1])[:, None] * runs.strides[1] + [0, half]).ravel()
        return TransferCost("from_l0c", starts[:-1], half, chip_bytes)


class StoreToL1(Store):
    dst: L1
    nz2nd_en: Annotated[int, Number(0, 0, "only zN can be written to L1")] = 0


class StoreS4(Store):
    @classmethod
    def result_type(cls, types: Types) -> DType:
        return S4


class StoreS4ToL1(StoreToL1, StoreS4):
    pass


class SetAlpha(SetRegister):
    value: Annotated[int, Data(F32, steering=True)]


class SetFpc(SetRegister):
    def bind(self, at: Context) -> Effect:
        return SetMode({FPC: field(self.value, 15, 0)}, clears_units=bool(field(self.value, 63, 63)))


_WORDS = {
    "xm": {"sid": (3, 0), "n_size": (15, 4), "m_size": (31, 16), "dst_stride": (63, 32)},
    "xt": {
        "src_stride": (15, 0), "unit_flag": (33, 32), "quant_pre": (38, 34), "relu_pre": (41, 39),
        "channel_split": (42, 42), "nz2nd_en": (43, 43),
    },
}  # fmt: skip
_NARROW = ((F16, F32), (BF16, F32), (S8, F32), (U8, F32), (F16, S32), (S16, S32), (S8, S32), (U8, S32))
_WIDE = ((F32,), (S32,))


def _store(
    name: str, form: type[Store], types: tuple[Types, ...], summary: str, example: str, *inferred: str
) -> Instruction:
    forms = form, overload(form, "dst src xm xt", **_WORDS)
    return Instruction(name, forms, Pipe.FIX, (AIC,), summary, example, types, inferred=inferred)


INSTRUCTIONS = (
    _store(
        "copy_matrix_cc_to_gm", Store, _WIDE + _NARROW,
        "store m_size x n_size results from L0C to GM, under the atomic mode: row-major, or in zN with groups of 16 "
        "columns (32 for 8-bit results). quant_pre converts: NoQuant; F322F16 and F322BF16, to nearest even; REQ8, "
        "QF322B8_PRE and DEQF16, which scale, and SHIFTS322S16, with the word of set_quant_pre; and the same four "
        "with a V in front, with a word for each column from the fixpipe buffer",
        ".workspace w, f16, 30, 40\nset_nd_para 1\n"
        "copy_matrix_cc_to_gm.f16.f32 w, 0, 0, 40, 30, 40, 32, 0, F322F16, 0, 0, 1",
        "The modes are numbered as in the compiler's header and the sanitizer (pto-isa's stubs follow another chip).",
        "For a negative value, leaky ReLU and PReLU replace the scale with their f32 factor, which also loses its low "
        "13 bits. An s32 or s16 result is then rounded to nearest even.",
        "A NaN that is quantised to an integer counts as 0.",
        f"One store may move at most {ELEMENT_LIMIT} elements; that limit is the emulator's.",
    ),
    _store(
        "copy_matrix_cc_to_cbuf", StoreToL1, _NARROW, "as copy_matrix_cc_to_gm, but to L1, in zN, and never 32-bit",
        "copy_matrix_cc_to_cbuf.f16.f32 0, 0, 0, 48, 32, 32, 32, 0, F322F16, 0, 0, 0",
    ),
    _store(
        "copy_matrix_cc_to_gm_b4", StoreS4, _WIDE,
        "as copy_matrix_cc_to_gm, from the suffix's type to s4 (REQ4, QF322S4_PRE, or either with a V in front), in "
        "groups of 64 columns",
        ".workspace w, u8, 512\nset_quant_pre 0x3F800000\n"
        "copy_matrix_cc_to_gm_b4.s32 w, 0, 0, 64, 16, 16, 16, 0, REQ4, 0, 0, 0",
        "The scaled value is clamped to -16..15, gains the low 5 bits of the offset, and is clamped to -8..7.",
        "Row-major s4 must come to whole bytes: n_size and the destination's strides are even.",
    ),
    _store(
        "copy_matrix_cc_to_cbuf_b4", StoreS4ToL1, _WIDE, "as copy_matrix_cc_to_gm_b4, but to L1 and only in zN",
        "set_quant_pre 0x3F800000\ncopy_matrix_cc_to_cbuf_b4.s32 0, 0, 0, 64, 16, 16, 16, 0, REQ4, 0, 0, 0",
    ),
    setter(
        "set_nd_para", ND_PARA, AIC,
        "set how many matrices a row-major fixpipe store moves, nd_num [15:0], and how far apart they are: "
        "src_nd_stride [31:16] in 1024 bytes, dst_nd_stride [47:32] in elements", "nd_para(2, 4, 1024)",
        "It starts at 0, with which a row-major store writes nothing and draws a warning.",
    ),
    setter(
        "set_quant_pre", QUANT_PRE, AIC,
        "set the word of the scalar quantisation modes: an f32 scale [31:13], whose low 13 bits are dropped; a right "
        "shift less one [35:32]; for s32, whether to shift and clamp to s16 first [36]; an offset [45:37]; and for "
        "8-bit results s8 (1) or u8 (0) [46], whatever the suffix. Those results are round(x * scale), clamped to "
        "-256..255, plus the offset, clamped to the type", "0x3F000000 | (1 << 46)",
        "The register starts undefined.", "The offset is two's complement.",
        "The shift is the field plus one, as in the manual (one sample script omits the one).",
    ),
    Instruction(
        "set_lrelu_alpha", (SetAlpha,), Pipe.S, (AIC,), "set the factor of the fixpipe's leaky ReLU",
        "set_lrelu_alpha 0.125", function=LRELU_ALPHA, inferred=("The register starts undefined.",),
    ),
    Instruction(
        "set_fpc", (SetFpc,), Pipe.S, (AIC,),
        "set where the fixpipe finds its words for each column, 128 * value[15:8], and its PReLU factors, 64 * "
        "value[7:0]. Bit 63 clears all unit flags", "set_fpc 2 << 8", inferred=("The register starts at 0.",),
    ),
)  # fmt: skip
