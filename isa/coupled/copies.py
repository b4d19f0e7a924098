"""The copies of a coupled core."""

from dataclasses import replace
from typing import Annotated

from .. import copy
from ..copy.blocks import BlockCopy, StoreUb
from ..copy.overloads import overload
from ..copy.padded import PaddedLoad, PaddedStore
from ..costs import PathCost
from ..dtypes import BF16, F16, F32, S8, S16, S32, U8, U16, U32
from ..effects import Step, Work
from ..form import Context, Form, Instruction, Number, each
from ..machine import AIC, AIV, Pipe, Space
from ..patterns import BLOCK, L1, Ub
from .offers import Offer

_A2 = {it.mnemonic: it for it in copy.INSTRUCTIONS}


class UbToL1(BlockCopy):
    dst: L1

    def copy(self, at: Context) -> Work:
        src, dst = self.sides()
        path = "ub_to_l1" if dst.space is Space.L1 else "l1_to_ub"
        return Work([Step((src,), dst)], PathCost(path, BLOCK * self.len_burst * self.n_burst))


class L1ToUb(UbToL1):
    dst: Ub
    src: L1


class StoreBlocks(StoreUb):
    byte_mode: Annotated[int, Number(0, 0, "it has no byte-exact copies")] = 0


class TypedLoad(PaddedLoad):
    """Its suffix gives the width that A2 has in the mnemonic."""

    size = 1

    def unpack(self, at: Context) -> Form:
        return _A2[f"{at.instruction.mnemonic}_b{at.types[0].bits}"].forms[0](**vars(self))


class TypedStore(PaddedStore):
    size = 1

    def unpack(self, at: Context) -> Form:
        return _A2[f"{at.instruction.mnemonic}_b{at.types[0].bits}"].forms[0](**vars(self))


_BETWEEN = (
    Instruction(
        "copy_ubuf_to_cbuf", (UbToL1,), Pipe.MTE3, (AIV,), "copy n_burst runs of len_burst blocks from UB to L1",
        "copy_ubuf_to_cbuf 0, 0, 0, 2, 3, 1, 0",
    ),
    Instruction(
        "copy_cbuf_to_ubuf", (L1ToUb,), Pipe.MTE1, (AIC,), "copy n_burst runs of len_burst blocks from L1 to UB",
        "copy_cbuf_to_ubuf 0, 0, 0, 2, 3, 1, 0",
    ),
)  # fmt: skip
_TYPES = each(S8, U8, F16, BF16, S16, U16, F32, S32, U32)
_BYTE_EXACT = (
    Instruction(
        "copy_gm_to_ubuf_align", (TypedLoad,), Pipe.MTE2, (AIV,), "as copy_gm_to_ubuf_align_b8, _b16 or _b32",
        ".workspace w, u8, 64\nset_mov_pad_val 0\ncopy_gm_to_ubuf_align.f16 0, w, 0, 2, 20, 0, 1, 4, 0", _TYPES,
        inferred=("A2's names for the byte-exact copies are accepted too, so that its kernels port.",),
    ),
    Instruction(
        "copy_ubuf_to_gm_align", (overload(TypedStore, "dst src sid n_burst len_burst src_gap dst_gap"),), Pipe.MTE3,
        (AIV,), "as copy_ubuf_to_gm_align_b8, _b16 or _b32, without the paddings",
        ".workspace w, u8, 64\ncopy_ubuf_to_gm_align.f16 w, 0, 0, 2, 20, 0, 4", _TYPES,
    ),
)  # fmt: skip
_STORE = _A2["copy_ubuf_to_gm"]
_PACKED = _STORE.forms[1]
_STORE_BLOCKS = replace(
    _STORE, forms=(StoreBlocks, type(_PACKED.__name__, (_PACKED,), {"usual": StoreBlocks})), inferred=()
)

_COMMON = (
    Offer(copy.INSTRUCTIONS).plus(*_BETWEEN).without("set_atomic_max set_atomic_min", "its atomic copies only add")
)
M300 = _COMMON.plus(*_BYTE_EXACT).without("set_atomic_s8 set_atomic_bf16", "its atomics add f32, f16, s16 and s32")
_OLDER = (
    _COMMON.plus(_STORE_BLOCKS, *_BYTE_EXACT)
    .without("copy_*_align* set_mov_pad_val", "it has no byte-exact copies; copy whole blocks of 32 bytes")
    .without("*nd2nz*", "it cannot reorder on the way to L1; copy each strip of 32 bytes with copy_gm_to_cbuf")
    .without("copy_cbuf_to_gm", "it has no path from L1 to GM; go through UB, with copy_cbuf_to_ubuf")
)
M200 = _OLDER.without("set_atomic_s32 set_atomic_s8 set_atomic_bf16", "its atomics add only f32, f16 and s16")
C100 = _OLDER.without("set_atomic_s* set_atomic_*f16", "its atomics add only f32")
