"""Where lanes change their width: each wide lane goes with one of the narrow lanes that share its bytes."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from ..dtypes import Array, DType
from ..form import Choice
from ..lanes import BYTES, Compute, Flow, Gate
from .common import IN_ORDER
from .lanewise import quiet

HALF_PARTS = Choice("Part", {"PART_EVEN": 0, "PART_ODD": 1}, ("EVEN", "ODD"))
QUARTER_PARTS = Choice("Part_T", {f"PART_P{n}": n for n in range(4)}, tuple(f"P{n}" for n in range(4)))
Part = Annotated[int, HALF_PARTS]


class Parts(NamedTuple):
    """Elements of 4 bits go in pairs, so then a lane has two on either side."""

    target: DType
    source: DType
    part: int = 0

    @property
    def ratio(self) -> int:
        return max(self.target.bits, self.source.bits) // min(self.target.bits, self.source.bits)

    def step(self, inputs: Sequence[str], formula: Callable[..., Array], scalar: DType | None = None) -> list[Compute]:
        """To `dst`, under `mask`, which belongs to the inputs' lanes. The formula sees and gives stored lanes."""
        ratio, part, is_widening = self.ratio, self.part, self.target.bits > self.source.bits
        paired = 2 if min(self.target.bits, self.source.bits) == 4 else 1
        reads, writes = (dtype.bits * paired // 8 for dtype in (self.source, self.target))
        span = max(reads, writes)
        first = part * reads if is_widening else 0

        def compute(*arrays: Array) -> Array:
            sources = [array.view(self.source.storage) for array in arrays[: len(inputs)]]
            if is_widening:
                sources = [np.ascontiguousarray(source[..., part::ratio]) for source in sources]
            lanes = np.ascontiguousarray(formula(*sources, *arrays[len(inputs) + 1 :])).view(f"<u{writes}")
            if not (is_on := arrays[len(inputs)][..., first::span]).all():
                lanes = lanes * is_on
            return lanes if writes == span else lanes.astype(f"<u{span}") << (8 * writes * part)

        starts = IN_ORDER - IN_ORDER % span + first
        is_written = (IN_ORDER % span // writes == part) if writes < span else np.ones(BYTES, bool)
        places = np.where(is_written[:, None], starts[:, None] + np.arange(reads), -1)
        flows = [Flow(name, gate=Gate("mask", reads, is_on_input=True), sources=places) for name in inputs]
        flows.append(Flow("mask", sources=places[:, :1]))
        return [Compute((*inputs, "mask"), ("dst",), quiet(compute), flows, scalar)]
