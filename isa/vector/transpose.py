"""Transposes: of one packed matrix, and of 16 blocks anywhere in UB that the VA registers point at."""

from typing import Annotated, Any

import numpy as np

from ..costs import VectorCost
from ..dtypes import U8, U16, U32, Array, DType
from ..effects import Dependent, Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Bool, Context, Form, Instruction, Number, bits
from ..machine import Space
from .forms import B16, Ub, constant, define
from .lanes import BLOCK
from .registers import VA, register
from .repeats import Overlap, in_order

Va = Annotated[int, bits(3, "VA0 to VA7")]
VaPair = Annotated[int, Number(0, 6, "a VA register; it and the next hold 16 block numbers")]
Stride = Annotated[int, bits(16, "32-byte blocks by which each repeat moves all 16 on")]
_RULES = {"src": Overlap.SHUFFLES}


def _block_numbers(number: int, count: int = 8) -> Access:
    return register(VA + 16 * number, "<u2", count)


class Transpose(Form):
    dst: Ub
    src: Ub

    def bind(self, at: Context) -> Effect:
        read = Access(Space.UB, "src", self.src, U16.storage, (1, 16, 16), (512, 2, BLOCK))
        write = Access(Space.UB, "dst", self.dst, U16.storage, (1, 16, 16))
        return in_order(at, [Step((read,), write)], _RULES)._replace(cost=VectorCost("vtranspose", U16, 1))


class SetAddresses(Form):
    va: Va
    addr0: Ub
    addr1: Ub
    addr2: Ub
    addr3: Ub
    addr4: Ub
    addr5: Ub
    addr6: Ub
    addr7: Ub

    def bind(self, at: Context) -> Effect:
        addresses = {operand.name: getattr(self, operand.name) for operand in self.operands[1:]}
        for name, address in addresses.items():
            if address >= BLOCK << 16:
                raise Fault("operand-range", f"{name} is {address:#x}, but a block number has only 16 bits", name)
        step = constant(_block_numbers(self.va), *(address // BLOCK for address in addresses.values()))
        return Work((step,), VectorCost("set_va_reg_sb", U16, 1))


class LoadAddresses(Form):
    va: Va
    src: Ub
    part: Annotated[int, bits(1, "L128 or H128")] = 0

    def bind(self, at: Context) -> Effect:
        read = Access(Space.UB, "src", self.src + 16 * self.part, U16.storage, (8,))
        return Work((Step((read,), _block_numbers(self.va)),), VectorCost("vld_va_reg", U16, 1))


def _swapped(values: Array) -> Array:
    return values.swapaxes(-1, -2).reshape(values.shape)


class TransposeBlocks(Form):
    dst: VaPair
    src: VaPair
    repeat: Annotated[int, bits(8)] = 1
    dst_stride: Stride = 0
    src_stride: Stride = 0

    def bind(self, at: Context) -> Effect:
        dtype: DType = at.instruction.function
        price = VectorCost("vnchwconv", dtype, self.repeat)
        if not self.repeat:
            return Work((), price)

        def build(numbers: tuple[bytes, bytes]) -> Work:
            write, read = (self._rows(*side, dtype.storage) for side in zip(("dst", "src"), numbers, strict=True))
            step = Step((read,), write, _swapped, spread=lambda marks, values: _swapped(marks[0]))
            return in_order(at, [step], _RULES)._replace(cost=price)

        lists = (_block_numbers(self.dst, 16), _block_numbers(self.src, 16))
        return Dependent(lists, lambda dst, src: (dst.tobytes(), src.tobytes()), build, addresses=True)

    def _rows(self, operand: str, numbers: bytes, dtype: np.dtype[Any]) -> Access:
        """One side as (repeat, block, element)."""
        stride = BLOCK * getattr(self, operand + "_stride")
        starts = BLOCK * np.frombuffer(numbers, np.uint16).astype(np.int64)
        starts += 16 * getattr(self, operand + "_high_half", 0) + (stride if self.repeat == 1 else 0)
        shape = (self.repeat, 16, min(16, BLOCK // dtype.itemsize))
        gaps = np.diff(starts)
        if gaps[0] > 0 and (gaps == gaps[0]).all():
            return Access(Space.UB, operand, int(starts[0]), dtype, shape, (stride, int(gaps[0]), dtype.itemsize))
        index = stride * np.arange(self.repeat)[:, None, None] + starts[:, None] + dtype.itemsize * np.arange(shape[2])
        return Access.scattered(Space.UB, operand, 0, dtype, index)


class TransposeHalfBlocks(TransposeBlocks):
    dst_high_half: Bool = 0
    src_high_half: Bool = 0


def _through_registers(form: type[Form], dtype: DType, rule: str) -> Instruction:
    rows = (", ".join(str(BLOCK * (8 * number + block)) for block in range(8)) for number in range(4))
    return define(
        f"scatter_vnchwconv_b{dtype.bits}", form, ((),),
        f"transpose the 16 blocks S that src points at into the 16 blocks D of dst: {rule}. The mask is ignored. "
        "When repeat is 1 the strides are added once, so pass 0",
        "VA0, VA2, 1, 0, 0", dtype, "Only the Ascend C page says that a single repeat adds the strides once.",
        setup="".join(f"set_va_reg_sb VA{number}, {row}\n" for number, row in enumerate(rows)),
    )  # fmt: skip


INSTRUCTIONS = (
    define("vtranspose", Transpose, B16, "transpose one packed 16 x 16 matrix, also in place, with no mask", "0, 512"),
    define(
        "set_va_reg_sb", SetAddresses, ((),), "put the block numbers of eight byte addresses in a VA register",
        "VA0, 0, 32, 64, 96, 128, 160, 192, 224",
    ),
    define(
        "vld_va_reg", LoadAddresses, ((),), "load eight u16 block numbers (address / 32) from UB into a VA register",
        "VA0, 0, L128", None, "L128 takes the 16 bytes at src and H128 those at src + 16, going by how it is used.",
    ),
    _through_registers(TransposeBlocks, U16, "D[k][j] = S[j][k]"),
    _through_registers(TransposeBlocks, U32, "D[2k + j / 8][j % 8] = S[j][k]"),
    _through_registers(TransposeHalfBlocks, U8, "D[k][16 * dst_high_half + j] = S[j][16 * src_high_half + k]"),
)  # fmt: skip
