"""NDDMA: a copy from GM to UB in up to five dimensions, each with strides in elements and padding at both ends."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Annotated, NamedTuple

from ..costs import TransferCost
from ..dtypes import field
from ..effects import Effect, Step, Work
from ..footprint import Access
from ..form import Context, Form, Instruction, Packing, bits
from ..machine import AIV, Pipe, Space
from ..mode import Mode, Setting
from ..patterns import UNSIGNED, Gm, Sid, Ub, fill, self_overlap, setter
from .bursts import CacheControl, through_l2

CACHE = "nddma"
STRIDES = tuple(Setting(f"the strides of NDDMA's loop {level}") for level in range(5))
PAD_COUNTS = Setting("NDDMA's pad counts")
PAD_VALUE = Setting("NDDMA's pad value", None)
PACKINGS = {
    "nddma_strides": Packing({"src": (59, 20), "dst": (19, 0)}),
    "nddma_pads": Packing(
        {f"{side}{1 + at // 16}": (at + 7, at) for at, side in zip(range(0, 64, 8), ("left", "right") * 4, strict=True)}
    ),
}


class Stretch(NamedTuple):
    """Part of a loop, in bytes: its elements, or the padding at one end, which repeats the nearest of them."""

    size: int
    src_start: int
    src_stride: int
    dst_start: int
    dst_stride: int


class Loop(NamedTuple):
    size: int
    left: int
    right: int
    src_stride: int
    dst_stride: int

    def stretches(self) -> list[Stretch]:
        """The elements come first."""
        size, left, right, src, dst = self
        parts = (
            Stretch(size, 0, src, left * dst, dst),
            Stretch(left, 0, 0, 0, dst),
            Stretch(right, (size - 1) * src, 0, (left + size) * dst, dst),
        )
        return [part for part in parts if part.size]


Size = Annotated[int, bits(20, "elements, without the padding")]


class Gather(Form):
    dst: Ub
    src: Gm
    sid: Sid = 0
    loop0_size: Size
    loop1_size: Size = 1
    loop2_size: Size = 1
    loop3_size: Size = 1
    loop4_size: Size = 1
    loop0_left: Annotated[int, bits(8, "elements of padding before those of loop 0")] = 0
    loop0_right: Annotated[int, bits(8, "elements of padding after them")] = 0
    constant_padding: Annotated[int, bits(1, "1 pads with set_pad_val_nddma, 0 with the nearest element")] = 0
    l2_cache_ctl: CacheControl = 0

    def bind(self, at: Context) -> Effect:
        size: int = at.instruction.function
        loops = list(self._loops(at.mode, size))[::-1]
        if not all(loop.size for loop in loops):
            return Work()
        shape = tuple(loop.left + loop.size + loop.right for loop in loops)
        written = Access(Space.UB, "dst", self.dst, UNSIGNED[size], shape, tuple(loop.dst_stride for loop in loops))
        at.check(written)
        faults = self_overlap(written, "dst", "the strides of set_loop*_stride_nddma must leave room for the padding")
        steps = [self._move(parts, size) for parts in product(*(loop.stretches() for loop in loops))]
        if self.constant_padding:
            steps[1:] = [fill(step.write, at.mode.get(PAD_VALUE)) for step in steps[1:]]
        return Work(steps, self._cost(loops, size, size * prod(shape)), faults=faults, cache=CACHE)

    def _loops(self, mode: Mode, size: int) -> Iterator[Loop]:
        pads = bytes((self.loop0_left, self.loop0_right)) + mode[PAD_COUNTS].to_bytes(8, "little")
        for level, strides in enumerate(STRIDES):
            src, dst = size * field(mode[strides], 59, 20), size * field(mode[strides], 19, 0)
            yield Loop(getattr(self, f"loop{level}_size"), pads[2 * level], pads[2 * level + 1], src, dst)

    def _move(self, parts: tuple[Stretch, ...], size: int) -> Step:
        shape, src_starts, src_strides, dst_starts, dst_strides = zip(*parts, strict=True)
        src = Access(Space.GM, "src", sum(src_starts), UNSIGNED[size], shape, src_strides)
        return Step((src,), Access(Space.UB, "dst", self.dst + sum(dst_starts), UNSIGNED[size], shape, dst_strides))

    def _cost(self, loops: list[Loop], size: int, written: int) -> TransferCost:
        """Thanks to its cache, the order in which it visits GM does not matter, and neither do repeated visits."""
        axes = sorted(((loop.src_stride, loop.size) for loop in loops if loop.src_stride), reverse=True)
        strides, shape = zip(*axes, (size, 1), strict=True)
        read = Access(Space.GM, "src", 0, UNSIGNED[size], shape, strides)
        return through_l2("to_ub", read, self.l2_cache_ctl, join=True)._replace(chip_bytes=written)


class DropCache(Form):
    def bind(self, at: Context) -> Effect:
        return Work(drops_cache=CACHE)


def _of_width(width: int) -> Instruction:
    name = f"nddma_out_to_ub_b{width}"
    return Instruction(
        name, (Gather,), Pipe.MTE2, (AIV,),
        f"copy {width}-bit elements from GM to UB in five nested loops, of which loop 0 is the innermost. With the "
        "strides of set_loop*_stride_nddma it slices, transposes or broadcasts. It reads through a cache of its own, "
        "which only nd_dma_dci empties",
        f".workspace w, u{width}, 4, 8\nset_loop0_stride_nddma nddma_strides(8, 1)\n"
        f"set_loop1_stride_nddma nddma_strides(1, 4)\n{name} 0, w, 0, 4, 8, 1, 1, 1, 0, 0, 0, 0",
        function=width // 8, inferred=("It takes as long as a burst copy of the same bytes.",),
    )  # fmt: skip


INSTRUCTIONS = (
    *map(_of_width, (8, 16, 32)),
    *(
        setter(
            f"set_loop{level}_stride_nddma", strides, AIV,
            f"set the elements from pass to pass of NDDMA's loop {level}, in UB [19:0] and in GM [59:20]",
            "nddma_strides(8, 1)",
        )
        for level, strides in enumerate(STRIDES)
    ),
    setter(
        "set_pad_cnt_nddma", PAD_COUNTS, AIV,
        "set the elements of padding before and after those of NDDMA's loops 1 to 4, a byte for each",
        "nddma_pads(1, 2)", "The register starts at 0.",
    ),
    setter(
        "set_pad_val_nddma", PAD_VALUE, AIV, "set the bits that NDDMA pads with", "0x3C00",
        "The register starts undefined.",
    ),
    Instruction(
        "nd_dma_dci", (DropCache,), Pipe.MTE2, (AIV,), "empty NDDMA's cache, so that it sees earlier writes to GM",
        "nd_dma_dci", inferred=("It takes its turn among the copies of MTE2.",),
    ),
)  # fmt: skip
