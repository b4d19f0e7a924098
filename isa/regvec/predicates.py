"""Predicates: making them, and working on them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from typing import Annotated

import numpy as np

from ..dtypes import BF16, F16, F32, S16, S32, U16, U32, Array
from ..effects import Fault
from ..form import Choice, Context, Data, Instruction, bits, each
from ..lanes import BYTES, Advance, Compute, Flow, Gate, LaneForm, LaneStep, Post, PredicateIn, PredicateOut, VectorIn
from ..mode import MASK
from .access import bytes_of
from .common import IN_ORDER, Half, define

_COUNTS = (1, 2, 3, 4, 8, 16, 32, 64, 128)
_NUMBERS = {name: number for number, name in enumerate(("ALL", *(f"VL{n}" for n in _COUNTS), "M3", "M4", "H", "Q"))}
_NUMBERS["ALLF"] = 15
PATTERNS = Choice("Pat", {f"PAT_{name}": number for name, number in _NUMBERS.items()}, tuple(_NUMBERS))


def _predicate(is_on: Array, width: int) -> Array:
    """From a truth for each byte: each lane gets the bit of its lowest."""
    lanes: Array = is_on & (IN_ORDER % width == 0)
    return lanes.view(np.uint8)


@cache
def _lane_numbers(width: int) -> Array:
    """At each lane's lowest byte. No count is above what the other bytes have."""
    return np.where(IN_ORDER % width == 0, IN_ORDER // width, U32.limits[1]).astype(np.uint32)


def _first(count: Array | int, width: int) -> Array:
    lanes: Array = _lane_numbers(width) < count
    return lanes.view(np.uint8)


def _pattern(number: int, width: int) -> Array:
    lanes = BYTES // width
    counts = {"ALL": lanes, "H": lanes // 2, "Q": lanes // 4, "ALLF": 0} | {f"VL{n}": n for n in _COUNTS}
    name = next((name for name, known in _NUMBERS.items() if known == number), None)
    if name is None:
        raise Fault("operand-range", f"there is no pattern {number}", "pattern")
    if name in counts:
        return _first(counts[name], width)
    return _predicate(IN_ORDER // width % {"M3": 3, "M4": 4}[name] == 0, width)


def moved(source: str, output: str, places: Array) -> Compute:
    """Each bit of the output comes from a place in the source, or is 0 where that is -1."""
    is_taken = places >= 0
    flow = Flow(source, sources=places[:, None])

    def move(value: Array) -> Array:
        result: Array = value[..., places] * is_taken
        return result

    return Compute((source,), (output,), move, [flow], limit=move)


def unpacked(source: str, output: str, numbers: Array) -> list[LaneStep]:
    """`numbers` has, for each bit of the output, the number of a bit among the source's bytes."""
    return [moved(source, output, numbers // 8), bit_of_each(output, numbers)]


def bit_of_each(register: str, numbers: Array) -> Compute:
    """Each byte of the register holds the byte in which its bit lies, and is cut down to that bit."""
    shifts = (numbers % 8).astype(np.uint8)
    return Compute((register,), (register,), lambda value: value >> shifts & 1, [Flow(register)])


class SetPattern(LaneForm):
    is_returned = True
    dst: PredicateOut
    pattern: Annotated[int, PATTERNS]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        predicate = _pattern(self.pattern, at.instruction.function)
        return [Compute((), ("dst",), lambda: predicate)]


class FirstLanes(LaneForm):
    is_returned = True
    dst: PredicateOut
    count: Annotated[int, Data(U32)]
    post: Post

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute((), ("dst",), lambda count: _first(count, at.instruction.function), scalar=U32)]

    @classmethod
    def advance(cls, instruction: Instruction) -> Advance:
        return Advance("count", "", fixed=-BYTES // instruction.function)


class FromMask(LaneForm):
    settings = (MASK,)
    is_returned = True
    dst: PredicateOut

    def steps(self, at: Context) -> Sequence[LaneStep]:
        word = at.mode[MASK]
        predicate = np.array([word >> byte // at.instruction.function & 1 for byte in range(BYTES)], np.uint8)
        return [Compute((), ("dst",), lambda: predicate)]


class FromVector(LaneForm):
    dst: PredicateOut
    src: VectorIn
    part: Annotated[int, bits(5, "0 to 15 for a type of 16 bits")]

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = at.types[0].size
        if self.part >= 8 * width:
            raise Fault("operand-range", f"part is {self.part}, but this type has 0 to {8 * width - 1}", "part")
        return unpacked("src", "dst", (self.part * BYTES + IN_ORDER) // width)


def _masked(function: Callable[..., Array], *sources: str) -> list[LaneStep]:
    flows = [*(Flow(source, gate=Gate("mask", 1)) for source in sources), Flow("mask")]
    is_on_by_itself = function(*[np.uint8(0)] * len(sources)) & 1

    def limit(*values: Array) -> Array:
        result: Array = reduce(np.bitwise_or, values[:-1], is_on_by_itself) & values[-1]
        return result

    return [
        Compute((*sources, "mask"), ("dst",), lambda *values: function(*values[:-1]) & values[-1], flows, limit=limit)
    ]


class Copy(LaneForm):
    dst: PredicateOut
    src: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [Compute(("src",), ("dst",), np.asarray, [Flow("src")], limit=np.asarray)]


class Unary(Copy):
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _masked(at.instruction.function, "src")


class Binary(LaneForm):
    dst: PredicateOut
    src0: PredicateIn
    src1: PredicateIn
    mask: PredicateIn

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return _masked(at.instruction.function, "src0", "src1")


def _all_of(src0: Array, src1: Array, mask: Array) -> Array:
    result: Array = src0 & src1 & mask
    return result


class Both(Binary):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        """A bit that is defined and off decides the result, so any operand can trim a tail off the others."""
        names = "src0", "src1", "mask"

        def spread(taints: Sequence[Array], values: Sequence[Array]) -> Array:
            off0, off1, off2 = ((taint == 0) & (value == 0) for taint, value in zip(taints, values, strict=True))
            result: Array = np.maximum(np.maximum(taints[0], taints[1]), taints[2]) * ~(off0 | off1 | off2)
            return result

        gate = Gate("mask", 1)
        flows = Flow("src0", gate=gate, trimmed_by="src1"), Flow("src1", gate=gate, trimmed_by="src0"), Flow("mask")
        return [Compute(names, ("dst",), _all_of, flows, spread=spread, limit=_all_of)]


class Select(Binary):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        flows = Flow("src0", gate=Gate("mask", 1)), Flow("src1", gate=Gate("mask", 1, is_inverted=True)), Flow("mask")
        return [
            Compute(
                ("mask", "src0", "src1"), ("dst",), np.where, flows, limit=lambda mask, src0, src1: src0 & mask | src1
            )
        ]


class Pack(Copy):
    half: Half

    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [moved("src", "dst", np.where(self.half == IN_ORDER // (BYTES // 2), IN_ORDER * 2 % BYTES, -1))]


class Unpack(Pack):
    def steps(self, at: Context) -> Sequence[LaneStep]:
        return [moved("src", "dst", np.where(IN_ORDER % 2, -1, (self.half * BYTES + IN_ORDER) // 2))]


class Interleave(LaneForm):
    dst0: PredicateOut
    dst1: PredicateOut
    src0: PredicateIn
    src1: PredicateIn

    @staticmethod
    def order(lanes: int) -> Array:
        """For each lane of both outputs, its place among those of both inputs."""
        return np.arange(2 * lanes).reshape(2, -1).T.ravel()

    def steps(self, at: Context) -> Sequence[LaneStep]:
        width = at.instruction.function
        places = bytes_of(self.order(BYTES // width), width).reshape(2, BYTES)

        def compute(src0: Array, src1: Array) -> tuple[Array, Array]:
            both = np.concatenate(np.broadcast_arrays(src0, src1), -1)
            return both[..., places[0]], both[..., places[1]]

        flows = [
            Flow(f"src{source}", sources=np.where(row // BYTES == source, row % BYTES, -1)[:, None], output=output)
            for output, row in enumerate(places)
            for source in (0, 1)
        ]
        return [Compute(("src0", "src1"), ("dst0", "dst1"), compute, flows, limit=compute)]


class Deinterleave(Interleave):
    @staticmethod
    def order(lanes: int) -> Array:
        return np.arange(2 * lanes).reshape(-1, 2).T.ravel()


_LOWEST_BIT = "Only the lowest bit of a lane is set."


def _by_width(width: int) -> Iterator[Instruction]:
    size = f"b{8 * width}"
    yield define(
        f"pset_{size}", (SetPattern,),
        "dst = a pattern of lanes: ALL, none (ALLF), the first so many (VL), every third or fourth (M), or the first "
        "half (H) or quarter (Q)",
        f"pset_{size} p1, PAT_VL8", function=width, inferred=(_LOWEST_BIT,) if width > 1 else (),
    )  # fmt: skip
    yield define(
        f"pge_{size}", (SetPattern,), f"as pset_{size}", f"pge_{size} p1, PAT_VL8", function=width,
        inferred=("The vendor's manual does not describe it; pto-isa uses it in the place of pset.",),
    )  # fmt: skip
    yield define(
        f"plt_{size}", (FirstLanes,),
        "dst = the first count lanes; then take one register's lanes from count, down to 0",
        f"mov x1, 100\nplt_{size} p1, x1, POST_UPDATE", function=width, inferred=(_LOWEST_BIT,) if width > 1 else (),
    )  # fmt: skip
    yield define(
        f"pintlv_{size}", (Interleave,), "dst0 and then dst1 = the lanes of src0 and src1 in turn",
        f"pintlv_{size} p1, p2, p0, p0", function=width,
    )  # fmt: skip
    yield define(
        f"pdintlv_{size}", (Deinterleave,), "dst0 = the even lanes of src0 and then src1, and dst1 = the odd ones",
        f"pdintlv_{size} p1, p2, p0, p0", function=width,
    )  # fmt: skip
    if width > 1:
        summary = "every bit of lane i of dst = bit i of MASK, which set_vector_mask sets"
        yield define(f"movp_{size}", (FromMask,), summary, f"movp_{size} p1", function=width)


_UNDER_MASK = "bit by bit, and 0 where the mask is off"
INSTRUCTIONS = (
    *(instruction for width in (1, 2, 4) for instruction in _by_width(width)),
    define("pand", (Both,), f"dst = src0 & src1, {_UNDER_MASK}", "pand p1, p0, p0, p0"),
    define("por", (Binary,), f"dst = src0 | src1, {_UNDER_MASK}", "por p1, p0, p0, p0", function=np.bitwise_or),
    define("pxor", (Binary,), f"dst = src0 ^ src1, {_UNDER_MASK}", "pxor p1, p0, p0, p0", function=np.bitwise_xor),
    define("pnot", (Unary,), f"dst = ~src, {_UNDER_MASK}", "pnot p1, p0, p0", function=np.invert),
    define("pmov", (Unary, Copy), f"dst = src, {_UNDER_MASK}", "pmov p1, p0", function=np.asarray),
    define("psel", (Select,), "dst = src0 where the mask is on and src1 elsewhere, bit by bit", "psel p1, p0, p0, p0"),
    define(
        "ppack", (Pack,), "one half of dst = the even bits of src", "ppack p1, p0, LOWER",
        inferred=("The other half becomes 0.",),
    ),
    define("punpack", (Unpack,), "the even bits of dst = one half of src, and the odd bits 0", "punpack p1, p0, LOWER"),
    define(
        "movvp", (FromVector,),
        "every bit of lane i of dst = bit i of one part of src, which has as many bits as dst has lanes",
        "vbr.s32 v0, 5\nmovvp.u32 p1, v0, 3", each(U16, S16, F16, BF16, U32, S32, F32),
    ),
)  # fmt: skip
