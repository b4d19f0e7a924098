"""Loads and fills of L0A, L0B and L1, where a coupled core has other operands than A2."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from ..copy.overloads import overload
from ..costs import PathCost
from ..cube import loads
from ..cube.fractals import FRACTAL, L0A, L0B
from ..dtypes import F16, S16, U16
from ..effects import Effect, Work
from ..footprint import Access
from ..form import Context, Data, Form, Instruction, Number, Operand, bits, each
from ..machine import AIC, Pipe, Space
from ..patterns import L1, UNSIGNED, fill, space_of

_WHOLE = [it for it in loads.INSTRUCTIONS if issubclass(it.forms[0], loads.FractalLoad) and it.types != ((),)]
_NO_GAP = Operand("dst_gap", Number(0, 0, "the 910A writes fractals one after another"), False, 0)


def _without_gap(it: Instruction) -> Instruction:
    usual, older = it.forms
    every, short = (" ".join(operand.name for operand in form.operands) for form in it.forms)
    return replace(it, forms=(overload(usual, every, _NO_GAP), older, overload(usual, f"{short} addr_cal_mode")))


def _without_sid(it: Instruction) -> Instruction:
    shorter = overload(it.forms[0], "dst src base_idx repeat src_stride dst_gap transpose addr_cal_mode")
    return replace(it, forms=(*it.forms, shorter))


C100 = tuple(map(_without_gap, _WHOLE))
M300 = tuple(_without_sid(it) for it in _WHOLE if it.pipe is Pipe.MTE1)


class FillA(Form):
    typed_by_value = (F16,)
    dst: L0A
    repeat: Annotated[int, bits(8, "fractals of 512 bytes")]
    value: Annotated[int, Data(steering=True)]

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        space = space_of(self, "dst")
        dst = Access(space, "dst", self.dst, UNSIGNED[2], (self.repeat * FRACTAL // 2,))
        path = "fill_l1" if space is Space.L1 else f"l1_to_{space}"
        return Work([fill(dst, self.value)], PathCost(path, self.repeat * FRACTAL))


class FillB(FillA):
    dst: L0B


class FillL1(FillA):
    dst: L1


def _fills() -> Iterator[Instruction]:
    for memory, form, pipe in (("ca", FillA, Pipe.MTE1), ("cb", FillB, Pipe.MTE1), ("cbuf", FillL1, Pipe.MTE2)):
        name, summary = f"create_{memory}_matrix", "fill repeat fractals, one after another, with value"
        yield Instruction(name, (form,), pipe, (AIC,), summary, f"{name}.f16 0, 2, 0.5", each(F16, S16, U16))


FILLS = tuple(_fills())
