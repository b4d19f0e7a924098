"""The 310B's fixpipe. It is A2's, with a path to UB and the vendor's longer lists of operands."""

from dataclasses import replace
from typing import Annotated, Any

from ..copy.overloads import overload
from ..costs import PathCost
from ..cube import fixpipe
from ..cube.fixpipe import ND_PARA, Store
from ..cube.fractals import LINES
from ..dtypes import field
from ..effects import Effect, SetMode, Work
from ..form import Context, Form, Instruction, Number, Operand, Packing, Pointer
from ..machine import AIC, Pipe, Space
from ..patterns import BLOCK, SetRegister, require, require_multiple

PACKINGS = {"loop3_para": Packing({"matrices": (15, 0), "src_stride": (31, 16), "dst_stride": (63, 32)})}


class StoreToUb(Store):
    dst: Annotated[int, Pointer(Space.UB, BLOCK)]

    def bind(self, at: Context) -> Effect:
        work = super().bind(at)
        if isinstance(work, Work) and isinstance(work.cost, PathCost):
            return work._replace(cost=work.cost._replace(path="l0c_to_ub"))
        return work


class SetLoop(SetRegister):
    def bind(self, at: Context) -> Effect:
        count, src, dst = field(self.value, 15, 0), field(self.value, 31, 16), field(self.value, 63, 32)
        if count < 2:
            return SetMode({ND_PARA: count})
        require(src % LINES == 0, "value", f"the matrices are {src} rows apart in L0C, which is no multiple of 16")
        require(dst < 1 << 16, "value", f"the matrices are {dst} elements apart, but at most 65535 are emulated")
        return SetMode({ND_PARA: count | src // LINES << 16 | dst << 32})


_HEAD = "dst src sid n_size m_size dst_stride src_stride clip_relu_pre unit_flag quant_pre relu_pre channel_split"
_TAILS = ("nz2nd_en c0_pad_en", "nz2nd_en quant_post relu_post clip_relu_post eltwise_op eltwise_antq_en c0_pad_en")
_UNUSED = {"clip_relu_pre", *_TAILS[1].split()[1:]}
_EXTRA = [Operand(name, Number(0, 0, "not emulated"), False, 0) for name in sorted(_UNUSED)]


def _longer(usual: type[Store], tail: str) -> type[Form]:
    """In these, the stride between groups of columns counts elements."""

    def unpack(self: Any, at: Context) -> Form:
        values = {operand.name: getattr(self, operand.name) for operand in self.operands}
        if not self.nz2nd_en:
            per_block = 8 * BLOCK // usual.result_type(at.types).bits
            require_multiple(values, "dst_stride", per_block, "elements, which are one block")
            values["dst_stride"] //= per_block
        return usual(**values)

    form = overload(usual, f"{_HEAD} {tail}", *_EXTRA)
    return type(form.__name__, (form,), {"unpack": unpack})


def _with_longer_forms(it: Instruction) -> Instruction:
    usual = it.forms[0]
    assert issubclass(usual, Store)
    note = (
        "A2's operands are accepted, so that its kernels port. The vendor's own lists have 14 or 19 operands, and in "
        "them dst_stride always counts elements."
    )
    return replace(it, forms=(usual, *(_longer(usual, tail) for tail in _TAILS)), inferred=(*it.inferred, note))


_STORES = [it for it in fixpipe.INSTRUCTIONS if issubclass(it.forms[0], Store)]
_TO_UB = Instruction(
    "copy_matrix_cc_to_ub", (StoreToUb,), Pipe.FIX, (AIC,), "as copy_matrix_cc_to_gm, but to UB",
    "copy_matrix_cc_to_ub.f16.f32 0, 0, 0, 48, 32, 32, 32, 0, F322F16, 0, 0, 0", _STORES[0].types,
)  # fmt: skip
INSTRUCTIONS = (
    *map(_with_longer_forms, (*_STORES, _TO_UB)),
    Instruction(
        "set_loop3_para", (SetLoop,), Pipe.S, (AIC,),
        "as set_nd_para, with the matrices apart by rows of 64 bytes in L0C [31:16], and by elements of the "
        "destination [63:32]", "set_loop3_para loop3_para(2, 64, 1024)",
        inferred=("It writes the same register as set_nd_para, and is held to that one's ranges.",),
    ),
)  # fmt: skip
