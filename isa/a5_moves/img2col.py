"""Image to column, as on A2 but for its result: that is in NZ order, with a stride from the repeat register."""

from collections.abc import Mapping
from typing import Annotated, Any

from ..copy.blocks import PADDING
from ..copy.overloads import overload
from ..cube import img2col as a2
from ..cube.fractals import FRACTAL, L0B, LINES, line_elements
from ..dtypes import DType, Types, field
from ..footprint import Access
from ..form import Context, Instruction, Packing, bits
from ..machine import AIC, CoreSpec, Pipe
from ..mode import Setting
from ..patterns import BLOCK, UNSIGNED, cdiv, require, setter, space_of
from .loads import TYPES

REPEATS_B = Setting("the second img2col repeat register", a2.REPEATS.start)
PADDING_B = Setting("the second padding register")
PACKINGS = {
    "fmatrix": a2.PACKINGS["fmatrix"],
    "l3d_rpt": Packing(a2.PACKINGS["l3d_rpt"].fields | {"dst_stride": (47, 32), "dst_start": (63, 48)}),
}


class ImageToA(a2.ImageToA):
    transpose: Annotated[int, bits(1, "1 writes the tile transposed")] = 0
    fmatrix_ctrl: Annotated[int, bits(1, "1 obeys set_fmatrix_b, set_l3d_rpt_b and set_padding_b")] = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        super().check_constants({**known, "transpose": 0}, types, core)

    def repeats(self, at: Context) -> int:
        return at.mode[REPEATS_B if self.fmatrix_ctrl else a2.REPEATS]

    def padding(self, at: Context) -> int:
        word = at.mode[PADDING_B if self.fmatrix_ctrl else PADDING]
        require(not field(word, 33, 32), "", "padding by channel (bits 33:32 of the padding register) is not emulated")
        return word

    def tile(self, at: Context, dtype: DType, rows: int, columns: int, group: int) -> Access:
        word, line, size = self.repeats(at), line_elements(dtype), group * dtype.bits // 8
        stride, pitch = field(word, 47, 32), FRACTAL * field(word, 47, 32)
        if self.transposes():
            shape, strides = (cdiv(rows, line), line, cdiv(columns, LINES), 1, LINES), (pitch, size, FRACTAL, 0, BLOCK)
            across, down = shape[0], shape[2]
        else:
            shape = (cdiv(rows, LINES), LINES, cdiv(columns, line), 1, line // group)
            strides, across, down = (FRACTAL, BLOCK, pitch, 0, size), shape[2], shape[0]
        message = f"the result is {down} fractals high, but its columns of fractals are {stride} apart"
        require(across == 1 or stride >= down, "dst", message, "give dst_stride in bits 47:32 of set_l3d_rpt")
        start = self.dst + FRACTAL * field(word, 63, 48)
        return Access(space_of(self, "dst"), "dst", start, UNSIGNED.get(size, f"V{size}"), shape, strides)


class ImageToB(ImageToA):
    dst: L0B
    transpose: Annotated[int, bits(1, "ignored")] = 0

    def transposes(self) -> bool:
        return True


_WORDS = {
    "config0": {"step_k": (15, 0), "step_m": (31, 16), "pos_k": (47, 32), "pos_m": (63, 48)},
    "config1": {
        "stride_w": (5, 0), "stride_h": (11, 6), "wk": (19, 12), "hk": (27, 20), "dilation_w": (35, 28),
        "dilation_h": (43, 36), "filter_w": (44, 44), "filter_h": (45, 45), "transpose": (46, 46),
        "fmatrix_ctrl": (47, 47), "size_channel": (63, 48),
    },
}  # fmt: skip


def _load(name: str, form: type[ImageToA], layout: str) -> Instruction:
    return Instruction(
        name, (form, overload(form, "dst src config0 config1", **_WORDS)), Pipe.MTE1, (AIC,),
        f"write a tile of a convolution's matrix to {layout}, with the dst_stride of set_l3d_rpt. {a2.MATRIX}",
        "set_fmatrix fmatrix(4, 4, 1, 1, 1, 1)\nset_l3d_rpt l3d_rpt(0, 1, 0, 1)\n"
        f"{name}.f16 0, 0, 16, 16, 0, 0, 1, 1, 3, 3, 1, 1, 0, 0, 0, 0, 16",
        TYPES, inferred=a2.INFERRED,
    )  # fmt: skip


INSTRUCTIONS = (
    _load("img2colv2_cbuf_to_ca", ImageToA, "L0A in NZ order"),
    _load("img2colv2_cbuf_to_cb", ImageToB, "L0B in nZ, its rows being k and its columns n"),
    *(it for it in a2.INSTRUCTIONS if it.mnemonic in ("set_fmatrix", "set_fmatrix_b")),
    setter(
        "set_l3d_rpt", a2.REPEATS, AIC,
        "make img2col join rpt_times [23:16] tiles, each rpt_stride [15:0] fractals further down (rpt_mode [24] = 0) "
        "or to the right (1). The result's columns of fractals are dst_stride [47:32] fractals apart, and start "
        "dst_start [63:48] fractals past dst", "l3d_rpt(1, 2, 0, 2)",
    ),
    setter("set_l3d_rpt_b", REPEATS_B, AIC, "as set_l3d_rpt, for fmatrix_ctrl = 1", "l3d_rpt(1, 2, 0, 2)"),
    setter("set_padding_b", PADDING_B, AIC, "as set_padding, for img2col with fmatrix_ctrl = 1", "0x3C00"),
)  # fmt: skip
