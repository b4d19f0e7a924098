"""Fills of L1, L0A and L0B with one value."""

from collections.abc import Iterator
from typing import Annotated

from ..costs import PathCost
from ..dtypes import BF16, F16, F32, S16, S32, U16, U32, WORD, DType, field
from ..effects import Effect, SetMode, Work
from ..form import Context, Data, Form, Instruction, Number, Packing, Pointer, each
from ..machine import AIC, Pipe, Space
from ..mode import Setting
from ..patterns import BLOCK, L1, UNSIGNED, bursts, fill, retyped, space_of
from .fractals import FRACTAL

FILL_VALUE = Setting("the fill value", None)
_TYPES = each(F16, BF16, S16, U16, F32, S32, U32)
_ENDINGS = {"h": (F16, "0.5"), "bf16": (BF16, "0.5"), "ui": (U32, "0x3F800000")}
"""Types that the vendor spells in a name, each with a value for the examples."""


_BY_VALUE = (F16, U32)
"""The vendor overloads these on a half or a 32-bit pattern, whatever they fill."""
PACKINGS = {"fill_config": Packing({"repeat": (14, 0), "block_num": (30, 16), "dst_gap": (46, 32)})}


def _register(value: int, dtype: DType) -> dict[Setting, int]:
    return {FILL_VALUE: (value & 0xFFFF) * 0x10001 if dtype.bits == 16 else value & 0xFFFFFFFF}


class Fill(Form):
    dst: L1
    config: Annotated[
        int, Number(-(1 << 63), WORD, "repeat [14:0], block_num [30:16], dst_gap [46:32], or fill_config(...)")
    ]

    def bind(self, at: Context) -> Effect:
        return self.filled(at.types[0], at.mode.get(FILL_VALUE))

    def filled(self, dtype: DType, value: int | None) -> Work:
        repeat, count, gap = (field(self.config, low + 14, low) for low in (0, 16, 32))
        if not (repeat and count):
            return Work()
        space = space_of(self, "dst")
        unit, path = (BLOCK, "fill_l1") if space is Space.L1 else (FRACTAL, f"l1_to_{space}")
        dst = retyped(bursts(self, "dst", repeat, unit * count, unit * (count + gap)), UNSIGNED[dtype.size])
        return Work([fill(dst, value)], PathCost(path, unit * count * repeat))


class Create(Fill):
    typed_by_value = _BY_VALUE
    value: Annotated[int, Data(steering=True)]

    def bind(self, at: Context) -> Effect:
        dtype = at.types[0] if at.types else at.instruction.function
        return self.filled(dtype, self.value)._replace(changes=_register(self.value, dtype))


def _of_memory(space: Space, name: str) -> Iterator[Instruction]:
    in_l1 = space is Space.L1
    pointer = Pointer(space, BLOCK if in_l1 else FRACTAL)

    class FillMemory(Fill):
        dst: Annotated[int, pointer]

    class CreateMatrix(Create):
        dst: Annotated[int, pointer]

    pipe, unit = (Pipe.MTE2, "blocks of 32 bytes") if in_l1 else (Pipe.MTE1, "fractals")
    summary = f"fill repeat runs of block_num {unit} in {space.name}, with dst_gap of them between runs, with"
    config = "0, fill_config(2, 1, 1)"
    yield Instruction(
        name, (CreateMatrix,), pipe, (AIC,), f"{summary} value", f"{name}.f16 {config}, 0.5", _TYPES,
        inferred=("The value also goes to the register that set_l0_set_value_* writes.",),
    )  # fmt: skip
    for ending, (dtype, example) in _ENDINGS.items():

        class CreateTyped(CreateMatrix):
            value: Annotated[int, Data(dtype, steering=True)]

        typed = f"{name}_{ending}"
        yield Instruction(
            typed, (CreateTyped,), pipe, (AIC,), f"the same as {name}.{dtype}", f"{typed} {config}, {example}",
            function=dtype,
        )  # fmt: skip
    yield Instruction(
        f"set_{space}_2d", (FillMemory,), pipe, (AIC,), f"{summary} the low 16 or 32 bits of the fill register",
        f"set_l0_set_value_h 0.5\nset_{space}_2d.f16 {config}", _TYPES,
        inferred=("It runs on MTE2, as the sanitizer and real kernels have it; one page says MTE1.",) if in_l1 else (),
    )  # fmt: skip


def _setter(ending: str, dtype: DType, example: str) -> Instruction:
    class SetFillValue(Form):
        value: Annotated[int, Data(dtype, steering=True)]

        def bind(self, at: Context) -> Effect:
            return SetMode(_register(self.value, dtype))

    name, summary = f"set_l0_set_value_{ending}", f"write a value of type {dtype} to the fill register of set_*_2d"
    inferred = (
        ("The fill register starts undefined, and a 16-bit value goes to both its halves.",) if dtype is F16 else ()
    )
    return Instruction(name, (SetFillValue,), Pipe.S, (AIC,), summary, f"{name} {example}", inferred=inferred)


INSTRUCTIONS = (
    *_of_memory(Space.L1, "create_cbuf_matrix"),
    *_of_memory(Space.L0A, "create_ca_matrix"),
    *_of_memory(Space.L0B, "create_cb_matrix"),
    *(_setter(ending, dtype, example) for ending, (dtype, example) in _ENDINGS.items()),
)
