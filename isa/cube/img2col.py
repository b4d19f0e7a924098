"""Image to column: a tile of a convolution's left matrix, gathered from an NC1HWC0 image in L1."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..copy.blocks import PADDING
from ..costs import PathCost
from ..dtypes import Array, DType, Types, field, signed
from ..effects import Effect, Fault, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Packing, bits
from ..machine import AIC, CoreSpec, Pipe, Space
from ..mode import Setting
from ..patterns import (
    BLOCK,
    L1,
    UNSIGNED,
    SetRegister,
    cdiv,
    fill,
    require,
    require_multiple,
    require_nonzero,
    setter,
    space_of,
    up,
)
from .fractals import FRACTAL, L0A, L0B, LINES, LOAD_TYPES, element_type, line_elements

FMATRIX = Setting("the image shape (fmatrix)")
FMATRIX_B = Setting("the second image shape (fmatrix_b)")
REPEATS = Setting("the img2col repeat register", 1 << 16)
WRAP = Setting("the img2col wrap address")
PACKINGS = {
    "fmatrix": Packing(
        {"w": (15, 0), "h": (31, 16), "left": (39, 32), "right": (47, 40), "top": (55, 48), "bottom": (63, 56)}
    ),
    "l3d_rpt": Packing({"rpt_stride": (15, 0), "rpt_times": (23, 16), "rpt_mode": (24, 24)}),
}


class Sweep(NamedTuple):
    """How the window moves along the image's height or width."""

    size: int
    before: int
    after: int
    window: int
    stride: int
    dilation: int

    @property
    def places(self) -> int:
        return (self.size + self.before + self.after - self.dilation * (self.window - 1) - 1) // self.stride + 1

    def pixels(self, places: Array, taps: Array) -> tuple[Array, Array]:
        """The coordinate under each tap at each place, and whether it lies in the image."""
        coordinate = (places * self.stride - self.before)[:, None] + taps * self.dilation
        return coordinate, (coordinate >= 0) & (coordinate < self.size)


def _positions(first: int, count: int, times: int, advance: int, length: int) -> Array:
    """`times` runs of `count` positions, `advance` apart, in an array of `length` whose other entries are -1."""
    runs = (first + advance * np.arange(times)[:, None] + np.arange(count)).ravel()[:length]
    return np.concatenate([runs, np.full(length - len(runs), -1)])


def _gather(operand: str, dtype: np.dtype[Any], addresses: Array, lanes: Array) -> Access:
    """The read of L1, with strides where those describe it, as they do when the image is a plain matrix."""
    if not lanes.all():
        start = int(addresses[lanes].min())
        return Access.scattered(Space.L1, operand, start, dtype, np.where(lanes, addresses - start, 0), lanes)
    start = int(addresses.flat[0])
    strides = tuple(int(addresses.take(1, axis, mode="clip").flat[0]) - start for axis in range(addresses.ndim))
    regular = Access(Space.L1, operand, start, dtype, addresses.shape, strides)
    if np.array_equal(regular.addresses(), addresses):
        return regular
    start = int(addresses.min())
    return Access.scattered(Space.L1, operand, start, dtype, addresses - start)


class ImageToA(Form):
    dst: L0A
    src: L1
    step_k: Annotated[int, bits(16, "columns of the tile; whole lines, unless it reaches the last column")]
    step_m: Annotated[int, bits(16, "rows of the tile; a multiple of 16, unless it reaches the last row or is 32-bit")]
    pos_k: Annotated[int, bits(16, "the tile's first column, at the start of a line")] = 0
    pos_m: Annotated[int, bits(15, "the tile's first row")] = 0
    stride_w: Annotated[int, bits(6, "pixels, not 0")] = 1
    stride_h: Annotated[int, bits(6, "pixels, not 0")] = 1
    wk: Annotated[int, bits(8, "the window's width")] = 1
    hk: Annotated[int, bits(8, "the window's height")] = 1
    dilation_w: Annotated[int, bits(8, "pixels from tap to tap")] = 1
    dilation_h: Annotated[int, bits(8, "pixels from tap to tap")] = 1
    filter_w: Annotated[int, bits(1, "1 adds 256 to wk")] = 0
    filter_h: Annotated[int, bits(1, "1 adds 256 to hk")] = 0
    transpose: Annotated[int, bits(1, "1 writes the tile transposed; 16- and 32-bit types only")] = 0
    fmatrix_ctrl: Annotated[int, bits(1, "1 takes the image's shape from set_fmatrix_b")] = 0
    size_channel: Annotated[int, bits(16, "channels: whole lines, then a packed plane of 4, 8, 16 or 32 if any")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        dtype = element_type(types)
        line = line_elements(dtype)
        require_nonzero(known, "stride_w stride_h", "step_k step_m size_channel")
        require_multiple(known, "pos_k", line, f"for {dtype}")
        if known.get("transpose"):
            require(dtype.bits >= 16, "transpose", f"transpose is for 16- and 32-bit types, not for {dtype}")
        if (rest := known.get("size_channel", 0) % line) not in (0, 4, 8, 16, 32):
            allowed = ", ".join(str(count) for count in (0, 4, 8, 16, 32) if count < line)
            message = f"size_channel leaves {rest} channels over a multiple of {line}, but may leave only {allowed}"
            raise Fault("operand-range", message, "size_channel")

    def transposes(self) -> bool:
        return bool(self.transpose)

    def repeats(self, at: Context) -> int:
        return at.mode[REPEATS]

    def padding(self, at: Context) -> int:
        return at.mode[PADDING]

    def bind(self, at: Context) -> Effect:
        word, repeats = at.mode[FMATRIX_B if self.fmatrix_ctrl else FMATRIX], self.repeats(at)
        left, right, top, bottom = (word >> 32).to_bytes(4, "little")
        across = Sweep(field(word, 15, 0), left, right, self.wk + 256 * self.filter_w, self.stride_w, self.dilation_w)
        down = Sweep(field(word, 31, 16), top, bottom, self.hk + 256 * self.filter_h, self.stride_h, self.dilation_h)
        if 0 in (self.step_k, self.step_m, self.size_channel, across.window, down.window, field(repeats, 23, 16)):
            return Work()
        if not (across.size and down.size):
            message = f"the image is {down.size} x {across.size} pixels, so nothing is loaded"
            help = f"give its shape first: set_fmatrix{'_b' * self.fmatrix_ctrl} fmatrix(w, h)"
            return Work(faults=[Fault("suspicious-operand", message, help=help)])
        require(across.places > 0, "wk", "the window is wider than the padded image")
        require(down.places > 0, "hk", "the window is higher than the padded image")
        return self._load(at, element_type(at.types), down, across, repeats)

    def _load(self, at: Context, dtype: DType, down: Sweep, across: Sweep, repeats: int) -> Work:
        line = line_elements(dtype)
        height, width = down.places * across.places, self.size_channel * down.window * across.window
        if self.pos_k + self.step_k < width:
            require_multiple(vars(self), "step_k", line, f"unless the tile reaches the last of the {width} columns")
        if self.pos_m + self.step_m < height and dtype.bits < 32:
            require_multiple(vars(self), "step_m", LINES, f"unless the tile reaches the last of the {height} rows")
        advance, times = field(repeats, 15, 0), field(repeats, 23, 16)
        times_m, times_k = (1, times) if field(repeats, 24, 24) else (times, 1)
        # The columns that move together, as one element of the patterns.
        group = 1 if self.transposes() else self.size_channel % line or line
        dst = self.tile(at, dtype, times_m * self.step_m, times_k * self.step_k, group)
        at.check(dst)
        count = dst.shape[0] * dst.shape[1]
        rows = _positions(self.pos_m, self.step_m, times_m, LINES * advance, count)
        count = dst.shape[2] * dst.shape[3] * dst.shape[4]
        columns = _positions(self.pos_k // group, cdiv(self.step_k, group), times_k, line * advance // group, count)
        columns *= group
        defined = ((rows >= 0) & (rows < height))[:, None] & (columns >= 0) & (columns < width)
        addresses, inside = self._locate(dtype, down, across, rows, columns)

        def where(lanes: Array) -> Access:
            return Access(dst.space, "dst", dst.offset, dst.dtype, dst.shape, dst.strides, lanes.reshape(dst.shape))

        steps = [] if defined.all() else [fill(dst, None)]
        if (padding := defined & ~inside).any():
            steps.append(fill(where(padding), self.padding(at), min(max(dtype.size, 2), dst.dtype.itemsize)))
        if (used := defined & inside).any():
            wrap = at.mode[WRAP]
            wraps = 0 < wrap <= addresses[used].max()
            addresses = (addresses % wrap if wraps else addresses).reshape(dst.shape)
            steps.append(
                Step((_gather("" if wraps else "src", dst.dtype, addresses, used.reshape(dst.shape)),), where(used))
            )
        return Work(steps, PathCost(f"img2col_{dst.space}", defined.size * dst.dtype.itemsize))

    def tile(self, at: Context, dtype: DType, rows: int, columns: int, group: int) -> Access:
        """The fractals that are written, with two axes for the tile's rows and three for its columns."""
        space, line, size = space_of(self, "dst"), line_elements(dtype), group * dtype.bits // 8
        if not self.transposes():
            shape = (cdiv(rows, LINES), LINES, cdiv(columns, line), 1, line // group)
            strides = (FRACTAL * shape[2], BLOCK, FRACTAL, 0, size)
        elif space is Space.L0A:
            shape = (up(rows, LINES) // line, line, cdiv(columns, LINES), LINES // line, line)
            strides = (FRACTAL, size, FRACTAL * shape[0], BLOCK * line, BLOCK)
        else:
            shape = (cdiv(rows, line), line, cdiv(columns, LINES), LINES // line, line)
            strides = (FRACTAL * shape[2], size, FRACTAL, BLOCK * line, BLOCK)
        return Access(space, "dst", self.dst, UNSIGNED.get(size, f"V{size}"), shape, strides)

    def _locate(self, dtype: DType, down: Sweep, across: Sweep, rows: Array, columns: Array) -> tuple[Array, Array]:
        """The address of each row and column of the matrix, and whether it is a pixel rather than padding."""
        line = line_elements(dtype)
        planes, rest = divmod(self.size_channel, line)
        plane, within = np.divmod(columns, down.window * across.window * line)
        channels = np.where(plane < planes, line, rest or line)
        tap, channel = np.divmod(within, channels)
        h, h_inside = down.pixels(rows // across.places, tap // across.window)
        w, w_inside = across.pixels(rows % across.places, tap % across.window)
        element = plane * (down.size * across.size * line) + (h * across.size + w) * channels + channel
        return signed(self.src) + element * dtype.bits // 8, h_inside & w_inside


class ImageToB(ImageToA):
    dst: L0B
    transpose: Annotated[int, bits(1, "ignored")] = 0

    def transposes(self) -> bool:
        return True


class SetWrap(SetRegister):
    value: Annotated[int, bits(64, "an address in L1 of at least 1024, or 0 for none")]

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        value = known.get("value", 0)
        require(not 0 < value < 1024, "value", f"the size is {value}, but must be 0 or at least 1024")


MATRIX = (
    "The NC1HWC0 image at src, shaped by set_fmatrix, defines a matrix with a row for each place of the window and a "
    "column for each (plane, tap row, tap column, channel); pixels outside the image take the value of set_padding"
)
INFERRED = (
    "Steps and positions count elements (the manual says bytes; all code disagrees).",
    "Whole fractals are written; their parts outside the tile or the matrix become undefined.",
    "A last plane of fewer channels than a line is packed, pixel after pixel (documented only for 4 channels alone).",
)
_EXAMPLE = "set_fmatrix fmatrix(4, 4, 1, 1, 1, 1)\n{0} 0, 0, {1}, 16, 0, 0, 1, 1, 3, 3, 1, 1, 0, 0, 0, 0, {1}"
_SHAPE = "width [15:0], height [31:16], and padding left [39:32], right [47:40], top [55:48] and bottom [63:56]"
INSTRUCTIONS = (
    Instruction(
        "img2colv2_cbuf_to_ca", (ImageToA,), Pipe.MTE1, (AIC,),
        f"write a tile of a convolution's matrix to L0A in zZ. {MATRIX}. A transposed tile has step_m rounded up to "
        "16 columns, so mad.f32 then needs k_direction_align",
        _EXAMPLE.format("img2colv2_cbuf_to_ca.f16", 16), LOAD_TYPES, inferred=INFERRED,
    ),
    Instruction(
        "img2colv2_cbuf_to_ca_s4", (ImageToA,), Pipe.MTE1, (AIC,), "as img2colv2_cbuf_to_ca, for 4-bit elements",
        _EXAMPLE.format("img2colv2_cbuf_to_ca_s4", 64),
    ),
    Instruction(
        "img2colv2_cbuf_to_cb", (ImageToB,), Pipe.MTE1, (AIC,),
        f"write a tile of a convolution's matrix to L0B in nZ, its rows being k and its columns n. {MATRIX}",
        _EXAMPLE.format("img2colv2_cbuf_to_cb.f16", 16), tuple(types for types in LOAD_TYPES if types[0].bits >= 16),
    ),
    setter("set_fmatrix", FMATRIX, AIC, f"set the image of img2col: {_SHAPE}", "fmatrix(4, 4, 1, 1, 1, 1)"),
    setter("set_fmatrix_b", FMATRIX_B, AIC, f"set the image for fmatrix_ctrl = 1: {_SHAPE}", "fmatrix(32, 1)"),
    setter(
        "set_l3d_rpt", REPEATS, AIC,
        "make img2col join rpt_times [23:16] tiles, each rpt_stride [15:0] fractals further down (rpt_mode [24] = 0) "
        "or to the right (1)", "l3d_rpt(1, 2, 0)",
        "rpt_times starts at 1, as samples never set it.",
        "Repeated tiles are joined along the axis of the repeat (documented only when transposing).",
    ),
    Instruction(
        "set_l1_3d_size", (SetWrap,), Pipe.S, (AIC,), "make img2col's source addresses wrap to 0 at this L1 address",
        "set_l1_3d_size 0x10000", function=WRAP,
    ),
)  # fmt: skip
