"""Stores out of L0C to GM, L1 or the UB of a vector core: in fractals, by rows or by columns."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from ..copy.atomics import store
from ..costs import PathCost
from ..cube import fixpipe as a2
from ..cube.fixpipe import ELEMENT_LIMIT, LRELU_ALPHA, QUANT_PRE, ROW
from ..cube.fractals import LINES, UnitMode, unit_flag, unit_flag_faults
from ..cube.quantize import LEAKY_RELU, Quant
from ..dtypes import BF16, E4M3, F16, HIF8, S4, S8, U8, DType, Types, field
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access, union
from ..form import Context, Form, Number, Pointer, bits
from ..machine import CoreSpec, Space
from ..mode import KEEP_INFINITY, KEEP_NAN, Setting
from ..patterns import BYTE, L1, Gm, Sid, Ub, require, require_multiple, self_overlap, space_of, up
from .between import SubBlock
from .bursts import CacheControl, avoiding_l2
from .quantize import HYBRID, QUANTS, WITHOUT_SHIFT, Conversion, KeepingNan, default_for

LOOP3 = Setting("loop3_para")
CHANNEL = Setting("channel_para")
BY_ROWS = 1
"""A value of dual_dst_ctl. 2 splits by columns."""

Off = Annotated[int, bits(64, "only 0 is emulated")]
_LATER_STAGES = (
    "clip_relu_pre", "quant_post", "relu_post", "clip_relu_post", "loop_enhance_en", "eltwise_op", "eltwise_antq_en",
    "loop_enhance_merge_en", "c0_pad_en", "wino_post_en", "broadcast_en",
)  # fmt: skip


class Matrices(NamedTuple):
    """How many a store moves, and the bytes from one to the next."""

    number: int
    src_pitch: int
    dst_pitch: int


class Head(Form):
    """The operands ahead of those in which the destinations differ."""

    dst: Gm
    src: Annotated[int, Pointer(Space.L0C, ROW)]
    sid: Sid = 0
    n_size: Annotated[int, bits(12, "columns; in fractals a multiple of 16 (8 with channel_split, 64 for s4)")]
    m_size: Annotated[int, bits(16, "rows; at most 8192 with nz2nd_en")]
    dst_stride: Annotated[
        int | None, bits(32, "elements from row to row, column to column or group to group, not 0; by default packed")
    ] = None
    src_stride: Annotated[
        int | None, bits(16, "rows from one column of fractals to the next, a multiple of 16; by default packed")
    ] = None


class Store(Head, a2.Store):
    l2_cache_ctl: CacheControl = 0
    clip_relu_pre: Off = 0
    unit_flag: UnitMode = 0
    quant_pre: Annotated[int | None, bits(6, "the conversion; by default a cast, or else with a scalar word")] = None
    relu_pre: Annotated[int, Number(0, 3, "for negative values: 0 nothing, 1 ReLU, 2 leaky ReLU, 3 PReLU")] = 0
    channel_split: Annotated[int, bits(1, "1 writes f32 in groups of 8 columns")] = 0
    nz2nd_en: Annotated[int, bits(1, "1 writes row-major matrices, as many as set_loop3_para says")] = 0
    quant_post: Off = 0
    relu_post: Off = 0
    clip_relu_post: Off = 0
    loop_enhance_en: Off = 0
    eltwise_op: Off = 0
    eltwise_antq_en: Off = 0
    loop_enhance_merge_en: Off = 0
    c0_pad_en: Off = 0
    wino_post_en: Off = 0
    broadcast_en: Off = 0
    nz2dn_en: Annotated[int, bits(1, "1 writes column-major matrices, from the rows that set_channel_para picks")] = 0

    @classmethod
    def quant(cls, number: int | None, types: Types) -> Quant:
        require(number not in HYBRID.values(), "quant_pre", "hybrid rounding is not emulated, since it is unpublished")
        source, result = types[-1], cls.result_type(types)
        wanted = {(source, S8 if result is U8 else result), *([(None, None)] if source is result else [])}
        fitting = {key: quant for key, quant in QUANTS.items() if (quant.source, quant.result) in wanted}
        if number is not None and number not in fitting:
            raise a2.wrong_quant(number, QUANTS, fitting, source, result)
        return fitting[default_for(fitting) if number is None else number]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        known = {name: value for name, value in known.items() if value is not None}
        for name in _LATER_STAGES:
            require(not known.get(name), name, f"{name} is not emulated, so it must be 0")
        if known.get("nz2dn_en"):
            for other in ("nz2nd_en", "channel_split"):
                require(not known.get(other), "nz2dn_en", f"nz2dn_en cannot be combined with {other}")
            require(cls.result_type(types) is not S4, "nz2dn_en", "nz2dn_en is not emulated for s4")
        if known.get("nz2dn_en", 1):  # columns may have any number
            known.pop("nz2nd_en", None)
        known.pop("unit_flag", None)  # only A2 forbids it with channel_split
        super().check_constants(known, types, core)

    def bind(self, at: Context) -> Effect:
        if not (self.n_size and self.m_size):
            return Work()
        result = self.result_type(at.types)
        word = at.mode[LOOP3] if self.nz2nd_en or self.nz2dn_en else 1
        matrices = Matrices(field(word, 15, 0), ROW * field(word, 31, 16), field(word, 63, 32) * result.bits // 8)
        if not matrices.number:
            message, help = "the number of matrices is 0, so nothing is stored", "even one needs set_loop3_para 1 first"
            return Work(faults=[Fault("suspicious-operand", message, help=help)])
        if result is S4 and matrices.number > 1:
            require_multiple({"dst_stride": field(word, 63, 32)}, "dst_stride", 2, "in set_loop3_para for s4")
        work = self.work(at, matrices)
        units = unit_flag(self.unit_flag, union(step.reads[0] for step in work.steps), 1) if self.unit_flag else None
        return work._replace(faults=(*work.faults, *unit_flag_faults(self.unit_flag)), unit_flag=units)

    def work(self, at: Context, matrices: Matrices) -> Work:
        conversion, elements = self._conversion(at), matrices.number * self.m_size * self.n_size
        result, row_step = conversion.result, 1
        if self.nz2dn_en:
            row_step = field(at.mode[CHANNEL], 63, 48)
            require(row_step, "nz2dn_en", "the step from row to row is 0", "it needs set_channel_para 1 << 48 first")
            require(row_step == 1 or not self.unit_flag, "unit_flag", "the unit flag needs a step of 1 between rows")
            steps, runs = self._column_major(at, conversion, matrices, row_step)
        else:
            parts = list(self._row_major(result) if self.nz2nd_en else self._fractal(result))
            steps = [self._step(at, conversion, part, *matrices) for part in parts]
            runs = self._runs(result, parts[0], matrices.number, matrices.dst_pitch)
        for step in steps:
            at.check(step.reads[0])
        require(elements <= ELEMENT_LIMIT, "", f"the store has {elements} elements; the limit is {ELEMENT_LIMIT}")
        faults = self_overlap(runs, "dst_stride", "dst_stride and set_loop3_para must leave room for what is written")
        if runs.space is Space.GM:
            cost = avoiding_l2(self._cost(runs, elements * result.bits // 8, 4 * elements), self.l2_cache_ctl)
            return store(at, steps, cost)._replace(faults=faults)
        # At most 64 elements leave in a cycle, and a quarter of that when rows are skipped.
        amount = elements * max(result.size, 2) * (4 if row_step > 1 else 1)
        return Work(steps, PathCost(f"l0c_to_{runs.space}", amount), faults=faults)

    def _conversion(self, at: Context) -> Conversion:
        quant, result = self.quant(self.quant_pre, at.types), self.result_type(at.types)
        word = at.mode.get(QUANT_PRE) if quant.words == "scalar" else 0
        alpha = at.mode.get(LRELU_ALPHA) if self.relu_pre == LEAKY_RELU else 0
        keep_infinity = result not in (F16, BF16, E4M3, HIF8) or not at.mode.saturates(KEEP_INFINITY)
        kind = KeepingNan if result is E4M3 and at.mode.ctrl_bit(KEEP_NAN) else Conversion
        return kind(quant, result, self.relu_pre, word and word & WITHOUT_SHIFT, alpha, keep_infinity)

    def _group(self, result: DType) -> tuple[int, int]:
        columns, _ = super()._group(result)
        return columns, (self.dst_stride or self.m_size * columns) * result.bits // 8

    def _column_major(
        self, at: Context, conversion: Conversion, matrices: Matrices, row_step: int
    ) -> tuple[list[Step], Access]:
        """The steps, and the destination as runs of bytes."""
        size = conversion.result.size
        pitch, steps = size * (self.dst_stride or self.m_size), []
        for part in self._row_major(conversion.result):
            by_rows = self._step(at, conversion, part, *matrices)
            src, *tables = by_rows.reads
            reads = (_rows_last(src, (src.strides[0], ROW * row_step, *src.strides[2:])), *map(_rows_last, tables))
            strides = (matrices.dst_pitch, size, LINES * pitch, 0, pitch)
            write = _rows_last(by_rows.write, strides, self.dst + pitch * part.first)
            steps.append(by_rows._replace(reads=reads, write=write))
        shape = (matrices.number, self.n_size, size * self.m_size)
        return steps, Access(space_of(self, "dst"), "dst", self.dst, BYTE, shape, (matrices.dst_pitch, pitch, 1))


def _rows_last(access: Access, strides: tuple[int, ...] = (), offset: int | None = None) -> Access:
    """With the second axis at the end, since an atomic store needs a packed last axis."""
    shape, strides = ((it[0], *it[2:], it[1]) for it in (access.shape, strides or access.strides))
    return Access(
        access.space, access.operand, access.offset if offset is None else offset, access.dtype, shape, strides
    )


class StoreToL1(Store):
    dst: L1


class UbHead(Head):
    dst: Ub
    dual_dst_ctl: Annotated[
        int, Number(0, 2, "halves go to vector cores 0 and 1: 1 splits the rows, 2 the columns")
    ] = 0
    sub_block_id: SubBlock = 0


class StoreToUb(Store):
    operands = (*UbHead.operands, *Store.operands[len(Head.operands) + 1 :])
    dual_dst_ctl = sub_block_id = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        super().check_constants(known, types, core)
        if split := known.get("dual_dst_ctl"):
            is_copy = cls.quant(known.get("quant_pre"), types).result is None and not known.get("nz2dn_en")
            require(is_copy, "dual_dst_ctl", "a store to both vector cores can neither convert nor have nz2dn_en")
            operand, unit = ("m_size", 2) if split == BY_ROWS else ("n_size", 2 * LINES)
            require_multiple(known, operand, unit, "to be split between the vector cores")

    def work(self, at: Context, matrices: Matrices) -> Work:
        steps = []
        for peer, part in self._shares():
            work = Store.work(part, at, matrices)
            steps += [step._replace(write=step.write.on_peer(peer)) for step in work.steps]
        return work._replace(steps=steps)  # the halves are written at once, so they cost as much as one

    def _shares(self) -> Iterator[tuple[int, Store]]:
        if not self.dual_dst_ctl:
            yield self.sub_block_id, self
            return
        half = {"src_stride": up(self.m_size, LINES) if self.src_stride is None else self.src_stride}
        if self.dual_dst_ctl == BY_ROWS:
            half["m_size"], skip = self.m_size // 2, ROW * self.m_size // 2
        else:
            half["n_size"], skip = self.n_size // 2, self._column_pitch * self.n_size // (2 * LINES)
        for peer in (0, 1):
            yield peer, type(self)(**vars(self) | half | {"src": self.src + peer * skip})
