"""The fixpipe's instructions: its stores for each destination, their packed form, and the registers that steer them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from ..copy.overloads import Overload
from ..cube import fixpipe as a2
from ..cube.fixpipe import LRELU_ALPHA, ROW
from ..dtypes import BF16, E4M3, F16, F32, HIF8, S8, S32, U8, WORD, field
from ..effects import Effect, SetMode
from ..form import Context, Form, Instruction, Number, Packing, Pointer
from ..machine import AIC, Pipe, Space
from ..patterns import Gm, SetRegister, setter
from .fixpipe import CHANNEL, LOOP3, Store, StoreToL1, StoreToUb

PACKINGS = {"loop3_para": Packing({"matrices": (15, 0), "src_stride": (31, 16), "dst_stride": (63, 32)})}


class Packed(Overload):
    usual = Store
    counts = (4,)
    words: ClassVar[Mapping[str, Mapping[str, tuple[int, int]]]] = {
        "xm": {"sid": (3, 0), "n_size": (15, 4), "m_size": (31, 16), "dst_stride": (63, 32)},
        "xt": {
            "src_stride": (15, 0), "l2_cache_ctl": (19, 16), "quant_top": (29, 29), "clip_relu_pre": (31, 30),
            "unit_flag": (33, 32), "quant_pre": (38, 34), "relu_pre": (41, 39), "channel_split": (42, 42),
            "nz2nd_en": (43, 43), "quant_post": (61, 44), "nz2dn_en": (62, 62),
        },
    }  # fmt: skip
    dst: Gm
    src: Annotated[int, Pointer(Space.L0C, ROW)]
    xm: Annotated[int, Number(-(1 << 63), WORD, "as on A2")]
    xt: Annotated[
        int, Number(-(1 << 63), WORD, "as on A2, with l2_cache_ctl [19:16], bit 5 of quant_pre [29] and nz2dn_en [62]")
    ]

    @classmethod
    def spell_out(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        values = super().spell_out(given)
        if "quant_top" in values:
            values["quant_pre"] |= values.pop("quant_top") << 5
        return values


class SetReluAlpha(SetRegister):
    def bind(self, at: Context) -> Effect:
        return SetMode({LRELU_ALPHA: field(self.value, 31, 0)})


_WIDE = ((F32,), (S32,))
_TYPES = (*_WIDE, *((to, F32) for to in (F16, BF16, S8, U8, E4M3, HIF8)), *((to, S32) for to in (F16, BF16, S8, U8)))


def _stores(
    name: str, forms: tuple[type[Form], ...], summary: str, example: str, *inferred: str
) -> Iterator[Instruction]:
    """A store that takes two types, and the one whose results are s4."""
    example = "set_quant_pre 0x3F800000\n" + example
    yield Instruction(
        name, forms, Pipe.FIX, (AIC,), summary, example.format(f"{name}.f16.f32"), _TYPES, inferred=inferred
    )
    to_s4 = type(f"{forms[0].__name__}S4", (forms[0], a2.StoreS4), {})
    summary = f"as {name}, from the suffix's type to s4, in groups of 64 columns"
    yield Instruction(f"{name}_s4", (to_s4,), Pipe.FIX, (AIC,), summary, example.format(f"{name}_s4.s32"), _WIDE)


INSTRUCTIONS = (
    *_stores(
        "copy_matrix_cc_to_gm", (Store, Packed),
        "store m_size x n_size results from L0C to GM, under the atomic mode: row-major, column-major, or in zN. "
        "quant_pre has A2's modes without the shifts, and scales to floats with QF322F32_PRE, QF322F16_PRE, "
        "QF322BF16_PRE, QS322BF16_PRE, QF322FP8_PRE (e4m3) and QF322HIF8_PRE (ties away from zero), or the same with a "
        "V in front. Unless CTRL[48] is set, narrower floats saturate and NaN becomes 0, but for e4m3 under CTRL[50]",
        ".workspace w, u8, 2048\n{} w, 0, 0, 64, 16",
        "A scaled value is rounded to f32 first, and then to its type. A2's notes hold too.",
    ),
    *_stores("copy_matrix_cc_to_cbuf", (StoreToL1,), "as copy_matrix_cc_to_gm, but to L1", "{} 0, 0, 0, 64, 16"),
    *_stores(
        "copy_matrix_cc_to_ub", (StoreToUb,),
        "as copy_matrix_cc_to_gm, but to the UB of a vector core of the group, or half to each at the same address",
        "{} 0, 0, 0, 64, 16, sub_block_id=1\n.aiv\nhalt",
        "A row or column that ends inside a block leaves the rest of that block alone.",
    ),
    setter(
        "set_loop3_para", LOOP3, AIC,
        "set how many matrices a row- or column-major fixpipe store moves [15:0], and how far apart they are: in rows "
        "of 64 bytes in L0C [31:16], and in elements of the destination [63:32]", "loop3_para(2, 64, 1024)",
        "It starts at 0, with which such a store writes nothing and draws a warning.",
    ),
    setter(
        "set_channel_para", CHANNEL, AIC, "set the step between the rows that a column-major store reads [63:48]",
        "1 << 48", "It starts at 0, which such a store refuses.",
    ),
    Instruction(
        "set_relu_alpha", (SetReluAlpha,), Pipe.S, (AIC,),
        "set the factor of the fixpipe's leaky ReLU from the bits of an f32 [31:0]", "set_relu_alpha 0x3E000000",
        inferred=("It writes the same register as set_lrelu_alpha.",),
    ),
    *(it for it in a2.INSTRUCTIONS if it.mnemonic in ("set_quant_pre", "set_lrelu_alpha", "set_fpc")),
)  # fmt: skip
