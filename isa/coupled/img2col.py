"""Image to column on the 310P and the 910A: the first form, fractal by fractal, and the 310P's tiles."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from ..copy.blocks import PADDING
from ..copy.overloads import overload
from ..costs import PathCost
from ..cube import img2col
from ..cube.fractals import FRACTAL, L0A, L0B, LINES
from ..cube.img2col import FMATRIX, WRAP, ImageToA, Sweep
from ..dtypes import F16, S8, U8, Array, field, signed
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, bits, each
from ..machine import AIC, Pipe, Space
from ..patterns import BLOCK, L1, UNSIGNED, Ub, fill, require, space_of

Corner = Annotated[int, Number(-255, 32767, "the first window's corner in the image; negative in the padding")]
Stride = Annotated[int, Number(1, 63, "pixels")]
Extent = Annotated[int, Number(1, 255)]


def _last_corner(sweep: Sweep) -> int:
    return sweep.size + sweep.after - sweep.dilation * (sweep.window - 1) - 1


class FractalsToA(Form):
    dst: L0A
    src: L1
    fetch_w: Annotated[int, Number(0, 254, "the first tap's column in the window")] = 0
    fetch_h: Annotated[int, Number(0, 254, "the first tap's row in the window")] = 0
    left_top_w: Corner = 0
    left_top_h: Corner = 0
    c1_index: Annotated[int, bits(12, "the first plane")] = 0
    stride_w: Stride = 1
    stride_h: Stride = 1
    wk: Extent = 1
    hk: Extent = 1
    dilation_w: Extent = 1
    dilation_h: Extent = 1
    jump_stride: Annotated[int, Number(1, 127, "fractals of dst from one repeat to the next")] = 1
    repeat_mode: Annotated[int, bits(1, "each repeat takes the next tap (0), or the next 16 places (1)")] = 0
    repeat: Annotated[int, bits(8, "fractals")] = 1
    c_size: Annotated[int, Number(0, 0, "1, for images of 4 channels, is not emulated")] = 0

    def bind(self, at: Context) -> Effect:
        if not self.repeat:
            return Work()
        word = at.mode[FMATRIX]
        left, right, top, bottom = (word >> 32).to_bytes(4, "little")
        across = Sweep(field(word, 15, 0), left, right, self.wk, self.stride_w, self.dilation_w)
        down = Sweep(field(word, 31, 16), top, bottom, self.hk, self.stride_h, self.dilation_h)
        help = "give its shape first: set_fmatrix fmatrix(w, h)"
        require(across.size and down.size, "", f"the image is {down.size} x {across.size} pixels", help)
        for axis, sweep in (("w", across), ("h", down)):
            corner, tap = f"left_top_{axis}", f"fetch_{axis}"
            fits = -sweep.before <= getattr(self, corner) <= _last_corner(sweep)
            require(fits, corner, f"{corner} puts the window outside the padded image")
            require(getattr(self, tap) < sweep.window, tap, f"{tap} lies outside the window")
        return self._load(at, down, across)

    def _corners(self, across: Sweep, places: Array) -> tuple[Array, Array]:
        """The row and column of the window at each place. At the right edge it starts the next row."""
        past = places - (_last_corner(across) - self.left_top_w) // self.stride_w - 1
        h = self.left_top_h + np.where(past < 0, 0, 1 + past // across.places) * self.stride_h
        later = past % across.places * self.stride_w - across.before
        return h, np.where(past < 0, self.left_top_w + places * self.stride_w, later)

    def _load(self, at: Context, down: Sweep, across: Sweep) -> Work:
        repeats = np.arange(self.repeat)[:, None]
        h, w = self._corners(across, np.arange(LINES) + LINES * repeats * self.repeat_mode)
        defined = h <= _last_corner(down)
        taps = self.fetch_h * self.wk + self.fetch_w + repeats * (1 - self.repeat_mode)
        plane, tap = np.divmod(taps, self.hk * self.wk)
        h, w = h + tap // self.wk * self.dilation_h, w + tap % self.wk * self.dilation_w
        inside = (h >= 0) & (h < down.size) & (w >= 0) & (w < across.size)
        addresses = signed(self.src) + BLOCK * (((self.c1_index + plane) * down.size + h) * across.size + w)
        space = space_of(self, "dst")
        strides = (FRACTAL * self.jump_stride, *((2, BLOCK) if space is Space.L0B else (BLOCK, 2)))

        def where(rows: Array) -> Access:
            return Access(space, "dst", self.dst, UNSIGNED[2], (self.repeat, LINES, LINES), strides, rows[..., None])

        steps = []
        for rows, value in ((~defined, None), (defined & ~inside, at.mode[PADDING])):
            if rows.any():
                steps.append(fill(where(rows), value))
        if (used := defined & inside).any():
            wraps = 0 < at.mode[WRAP] <= addresses[used].max()
            addresses = addresses % at.mode[WRAP] if wraps else addresses
            start = int(addresses[used].min())
            index = np.where(used, addresses - start, 0)[..., None] + 2 * np.arange(LINES)
            src = Access.scattered(Space.L1, "" if wraps else "src", start, UNSIGNED[2], index, used[..., None])
            steps.append(Step((src,), where(used)))
        return Work(steps, PathCost(f"img2col_{space}", FRACTAL * self.repeat))


class FractalsToB(FractalsToA):
    dst: L0B


class FractalsToUb(FractalsToA):
    dst: Ub


class ImageToUb(ImageToA):
    dst: Ub
    transpose: Annotated[int, Number(0, 0, "nothing is known of a transposed tile in UB")] = 0


_TYPES = each(S8, U8, F16)
_FIRST = (
    "set_fmatrix fmatrix(4, 4, 1, 1, 1, 1)\nimg2col_cbuf_to_{}.f16 0, 0, 0, 0, -1, -1, 0, 1, 1, 3, 3, 1, 1, 1, 0, 9"
)
CONSTANTS = {"CSIZE0": 0, "CSIZE1": 1}
FIRST_FORM = (
    Instruction(
        "img2col_cbuf_to_ca", (FractalsToA,), Pipe.MTE1, (AIC,),
        "write repeat fractals of a convolution's matrix to L0A, each for 16 places of the window and one tap of one "
        f"plane. {img2col.MATRIX}",
        _FIRST.format("ca"), _TYPES,
        inferred=(
            "Rows past the window's last place become undefined.",
            "jump_stride counts in both repeat modes, as the manual has it (AKG's simulator uses it only in mode 1).",
        ),
    ),
    Instruction(
        "img2col_cbuf_to_cb", (FractalsToB,), Pipe.MTE1, (AIC,),
        "as img2col_cbuf_to_ca, but to L0B and with each fractal transposed, so that the places are k",
        _FIRST.format("cb"), each(F16),
    ),
    Instruction(
        "img2col_cbuf_to_ub", (FractalsToUb,), Pipe.MTE1, (AIC,), "as img2col_cbuf_to_ca, but to UB",
        _FIRST.format("ub"), _TYPES,
    ),
)  # fmt: skip

_OPERANDS = "dst src step_k step_m pos_k pos_m stride_w stride_h wk hk dilation_w dilation_h transpose size_channel"


def _shorter(it: Instruction) -> Instruction:
    """The 310P has one image at a time, and no window above 255."""
    setup, _, call = it.example.rpartition("\n")
    operands = call.split(", ")
    example = f"{setup}\n{', '.join(operands[:-4] + operands[-1:])}"
    types = tuple(types for types in it.types if types in (*_TYPES, ()))
    return replace(it, forms=(overload(it.forms[0], _OPERANDS),), example=example, types=types)


_TO_A, _TO_A_S4, _TO_B = (it for it in img2col.INSTRUCTIONS if issubclass(it.forms[0], ImageToA))
_TO_UB = replace(
    _TO_A,
    mnemonic="img2colv2_cbuf_to_ub",
    forms=(ImageToUb,),
    summary="as img2colv2_cbuf_to_ca, but to UB",
    example=_TO_A.example.replace("_ca", "_ub"),
    inferred=("The tile has the layout that it would have in L0A.",),
)
TILES = tuple(map(_shorter, (_TO_A, _TO_A_S4, _TO_B, _TO_UB)))
