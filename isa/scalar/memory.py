"""Scalar loads and stores, and the data cache in front of global memory."""

from typing import Annotated

from ..dtypes import BF16, DTYPES, F16, F32, S4, S8, S16, S32
from ..effects import Barrier, Effect, Flush, Load, Query, SetMode, Store, Work
from ..footprint import Access
from ..form import Bool, Context, Data, Form, Instruction, Number, Pointer, Result, Word, bits, each, require_aligned
from ..machine import AIV, BOTH, Pipe, Space
from ..mode import Setting
from .control import Bare

STORE_ATOMIC = Setting("the scalar atomic configuration")
Gm = Annotated[int, Pointer(Space.GM)]
Ub = Annotated[int, Pointer(Space.UB)]
Element = Annotated[int, Data()]
Offset = Annotated[int, Number(-32768, 32767, "bytes")]


def _element(at: Context, space: Space, address: int) -> Access:
    if space is Space.UB:
        require_aligned("address", address, at.types[0].size)
    return Access(space, "address", address, f"<u{at.types[0].size}", (1,))


class LoadUb(Form):
    rd: Result
    address: Ub

    def bind(self, at: Context) -> Effect:
        return Load(_element(at, Space.UB, self.address), at.types[0])


class StoreUb(Form):
    address: Ub
    value: Element

    def bind(self, at: Context) -> Effect:
        return Store(_element(at, Space.UB, self.address))


class LoadGm(Form):
    is_cached = True
    rd: Result
    address: Gm

    def bind(self, at: Context) -> Effect:
        return Load(_element(at, Space.GM, 0), at.types[0], cached=True)


class StoreGm(Form):
    address: Gm
    value: Element

    def bind(self, at: Context) -> Effect:
        return Store(_element(at, Space.GM, 0), cached=True)


class LoadDevice(LoadGm):
    is_cached = False
    offset: Offset = 0

    def bind(self, at: Context) -> Effect:
        return Load(_element(at, Space.GM, self.offset), at.types[0])


class StoreDevice(Form):
    value: Element
    address: Gm
    offset: Offset = 0

    def bind(self, at: Context) -> Effect:
        return Store(_element(at, Space.GM, self.offset))


class StoreAtomic(Form):
    value: Element
    address: Gm

    def bind(self, at: Context) -> Effect:
        (dtype,) = at.types
        return Store(
            _element(at, Space.GM, 0),
            atomic=f"add.{dtype}",
            combine=lambda old, new: dtype.encode(dtype.decode(old) + dtype.decode(new)),
        )


class SetAtomicConfig(Form):
    type: Annotated[int, Number(0, 6, "none, f32, f16, s16, s32, s8, bf16")]
    op: Annotated[int, bits(2, "0 is add")] = 0

    def bind(self, at: Context) -> Effect:
        return SetMode({STORE_ATOMIC: self.type | self.op << 3})


class GetAtomicConfig(Form):
    rd: Result

    def bind(self, at: Context) -> Effect:
        return Query(at.mode[STORE_ATOMIC])


class CleanCache(Form):
    flushes = True
    address: Gm
    entire: Bool = 0
    type: Annotated[int, Number(0, 2, "0 all, 1 UB, 2 GM")] = 0

    def bind(self, at: Context) -> Effect:
        return Work() if self.type == 1 else Flush(bool(self.entire))  # scalar accesses to UB are not cached


class Fence(Form):
    kind: Annotated[int, bits(2, "0 all, 1 GM, 2 UB")] = 0

    def bind(self, at: Context) -> Effect:
        return Barrier(Pipe.S)


class Hint(Bare):
    address: Word

    def bind(self, at: Context) -> Effect:
        return Work()


class RangeHint(Hint):
    offset: Word = 0


class CodeHint(Hint):
    n: Word = 0


TYPES = each(*(dtype for dtype in DTYPES.values() if dtype is not S4))
_NATURAL = ("A scalar access must be aligned to its size.",)
_WORD = ".workspace word, u32, 1\n"
_IGNORED = "; accepted and ignored"
INSTRUCTIONS = (
    Instruction(
        "ld.ub", (LoadUb,), Pipe.S, (AIV,), "rd = one element of UB; signed integers are sign-extended",
        "st.ub.u32 0, 7\nld.ub.u32 x1, 0", TYPES, inferred=_NATURAL,
    ),
    Instruction("st.ub", (StoreUb,), Pipe.S, (AIV,), "store one element in UB", "st.ub.f16 0, 1.5", TYPES),
    Instruction(
        "ld.gm", (LoadGm,), Pipe.S, BOTH, "rd = one element of GM, through the scalar cache",
        _WORD + "st.gm.u32 word, 7\nld.gm.u32 x1, word", TYPES,
        inferred=(*_NATURAL, "The scalar cache never evicts a line, since no program may rely on that."),
    ),
    Instruction(
        "st.gm", (StoreGm,), Pipe.S, BOTH, "store one element in the scalar cache, until dcci or the core's end",
        _WORD + "st.gm.u32 word, 7", TYPES,
    ),
    Instruction(
        "ld_dev", (LoadDevice,), Pipe.S, BOTH, "rd = one element of GM, past the scalar cache",
        _WORD + "st_dev.u32 7, word, 0\nld_dev.u32 x1, word, 0", TYPES,
    ),
    Instruction(
        "st_dev", (StoreDevice,), Pipe.S, BOTH, "store one element in GM, past the scalar cache",
        _WORD + "st_dev.u32 7, word, 0", TYPES,
    ),
    Instruction(
        "st_atomic", (StoreAtomic,), Pipe.S, BOTH, "add value to one element of GM, atomically",
        _WORD + "st.gm.s32 word, 7\ndcci word\nset_st_atomic_cfg ATOMIC_S32, ATOMIC_SUM\nst_atomic.s32 1, word",
        each(F32, F16, S16, S32, S8, BF16),
        inferred=("It acts at once and in the suffix's type; the chip adds at the line's next dcci.",),
    ),
    Instruction(
        "set_st_atomic_cfg", (SetAtomicConfig,), Pipe.S, BOTH, "choose the type and operation of st_atomic",
        "set_st_atomic_cfg ATOMIC_F32, ATOMIC_SUM",
        inferred=("It may be left set: the vendor asks for no reset, and its start-up code makes none on this chip.",),
    ),
    Instruction("get_st_atomic_cfg", (GetAtomicConfig,), Pipe.S, BOTH, "rd = type | op << 3", "get_st_atomic_cfg x1"),
    Instruction(
        "dcci", (CleanCache,), Pipe.S, BOTH, "write back and drop the cache line that holds address, or all lines",
        _WORD + "st.gm.u32 word, 7\ndcci word, SINGLE_CACHE_LINE",
    ),
    Instruction(
        "dsb", (Fence,), Pipe.S, BOTH, "hold dispatch until earlier scalar accesses are complete", "dsb DSB_ALL",
        inferred=("Every kind waits for all scalar accesses, and orders them before later work on other pipes.",),
    ),
    Instruction("dc_preload", (RangeHint,), Pipe.S, BOTH, "prefetch data" + _IGNORED, "dc_preload 0, 0"),
    Instruction("preload", (CodeHint,), Pipe.S, BOTH, "prefetch instructions" + _IGNORED, "preload 0, 1"),
    Instruction(
        "set_ffts_base_addr", (Hint,), Pipe.S, BOTH, "prepare cross-core flags" + _IGNORED, "set_ffts_base_addr 0"
    ),
)  # fmt: skip
