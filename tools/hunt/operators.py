"""An operator as a subject. Its definition lists the types, and its own tiling takes each shape."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ascemu.emu import Margins, Result
from ascemu.isa import Chip, Diagnostic, InputError, plural

from ..cpp import BuildError, Operator
from ..cpp.operators.definition import Option
from ..cpp.operators.elements import ELEMENTS
from ..cpp.operators.tiler import BadTiling
from ..cpp.shapes import Typed, dtype_of
from ..jobs import AnyJob
from ..launch import Request
from .cpp import CppSubject
from .variables import Point, Variable, changed

_ANY = "any"
_TYPE, _RANK = "(types)", "(rank)"
_PLAIN_SHAPES = ((16384,), (128, 128), (4, 64, 64), (2, 2, 64, 64))
"""Of each rank, one that hardly any kernel finds hard."""


class OperatorSubject(CppSubject):
    start_up = 0.08
    kernel: Operator

    def __init__(
        self,
        request: Request,
        kernel: Operator,
        chip: Chip,
        given: Mapping[str, Any],
        blocks: str | None,
        required: Sequence[str],
    ) -> None:
        kernel.check_blocks(blocks)
        super().__init__(request, kernel, chip, given)
        definition, passed = kernel.definition, {*request.arguments, *given}
        self._tiler = kernel.planner(chip).tiler
        self._open = [it for it in definition.inputs if it.name not in passed]
        """The inputs that all get one shape."""
        if any(it.name in passed for it in definition.inputs):
            self._open = [it for it in self._open if it.option != Option.OPTIONAL]
        for it in self._open:
            if it.name in definition.depends_on and it.option != Option.OPTIONAL:
                raise InputError(f"the host code reads the values of {it.name}; pass them with --arg {it.name}=FILE")
        self._open = [it for it in self._open if it.name not in definition.depends_on]
        model = next((self._tensors[it.name][0].sizes for it in definition.inputs if it.name in self._tensors), None)
        if self._open and model is None and any(it.name in passed for it in definition.inputs):
            raise InputError(f"pass {self._open[0].name} too; its sizes may be names, as in 'f16[rows,cols]'")
        self._dimensions = [f"d{axis}" for axis in range(len(_PLAIN_SHAPES))] if self._open and model is None else []
        for it in self._open:
            self._tensors[it.name] = [Typed(None, _ANY, model or tuple(self._dimensions))] * (2 if it.is_list else 1)
            if it.option == Option.OPTIONAL:
                self._add(Variable.of_labels(f"({it.name})", ["absent", "present"]), 0)
        if len(self._open) + bool(model) > 1:
            names = ", ".join(it.name for it in self._open)
            self.assumptions.append(
                f"all inputs have one shape; if that is wrong for {names}, write as in --arg 'x=f16[m,k]'"
            )
        self._add_attributes(passed)
        self._types = self._type_choices()
        self._add(Variable.of_labels(_TYPE, [",".join(dict.fromkeys(it.values())) for it in self._types]), 0)
        self._ranks = list(range(1, len(self._dimensions) + 1))
        if self._dimensions:
            self._add(Variable.of_labels(_RANK, list(map(str, self._ranks))), 0)
        self._add_sizes()
        if self._dimensions:
            self._choose_ranks()
        self._require([], required, self._fixed_numbers(self._fixed))

    def _add_attributes(self, passed: set[str]) -> None:
        """Which numbers an attribute may be is nowhere declared, so only truths are varied unasked."""
        for it in self.kernel.definition.attributes:
            if it.name in passed:
                continue
            if it.type == "Bool":
                self._add(Variable.of_labels(it.name, ["true", "false"] if it.default else ["false", "true"]), 0)
            elif it.default is None and it.type == "Float":
                self._fixed[it.name] = "1.0"
                self.assumptions.append(f"{it.name} is 1.0")
            elif it.default is None:
                raise InputError(f"{self.kernel.name} needs the attribute {it.name}; pass a value, or a range as 1..8")

    def _type_choices(self) -> list[dict[str, str]]:
        """For the tensors whose type is left open, from the builds that suit the others."""
        stated = {name: each[0].type for name, each in self._tensors.items()}
        choices = []
        for build in self.kernel.definition.all_builds():
            types = {name: dtype_of(ELEMENTS[it].numpy).name for name, it in build.types.items() if it in ELEMENTS}
            if all(name in types and type in (_ANY, types[name]) for name, type in stated.items()):
                choices.append({name: types[name] for name, type in stated.items() if type == _ANY})
        if not choices and _ANY in stated.values():
            raise InputError(f"{self.kernel.name} has no build for these types that NumPy has too")
        return [it for at, it in enumerate(choices) if it not in choices[:at]] or [{}]

    def _choose_ranks(self) -> None:
        """A tiling for one rank rarely checks it. Keep the ranks with the fewest findings on a plain shape."""
        index = next(at for at, it in enumerate(self.variables) if it.name == _RANK)
        points = {rank: self._plain(changed(self.start, index, rank - 1), rank) for rank in self._ranks}
        findings, refusals = {}, []
        for rank, point in points.items():
            try:
                findings[rank] = len({found.code for found in self.run(point, None, None)[1].diagnostics})
            except InputError as error:
                refusals.append(error)
        if not findings:
            if not self.fault_in(refusals[1]):
                raise refusals[1]
            findings = {2: 0}
        self._ranks = [rank for rank, count in findings.items() if count == min(findings.values())]
        self.variables[index] = Variable.of_labels(_RANK, list(map(str, self._ranks)))
        self.start = changed(points[self._ranks[0]], index, 0)
        if left_out := [str(rank) for rank in points if rank not in self._ranks]:
            self.assumptions.append(
                f"no input has the rank {' or '.join(left_out)}, where even a plain shape goes wrong"
            )

    def _plain(self, point: Point, rank: int) -> Point:
        sizes = dict(
            zip(self._dimensions, (1,) * (len(self._dimensions) - rank) + _PLAIN_SHAPES[rank - 1], strict=True)
        )
        return tuple(sizes.get(it.name, value) for it, value in zip(self.variables, point, strict=True))

    def _unused(self, point: Point) -> list[str]:
        """The dimensions beyond a point's rank."""
        return self._dimensions[: -self._ranks[self.values(point)[_RANK]]] if self._dimensions else []

    def admitted(self, point: Point, keeping: int | None = None) -> Point | None:
        if not (found := super().admitted(point, keeping)):
            return None
        unused = self._unused(found)
        return tuple(1 if it.name in unused else value for it, value in zip(self.variables, found, strict=True))

    def _typed(self, point: Point) -> dict[str, list[Typed]]:
        values, tensors = self.values(point), super()._typed(point)
        for it in self._open:
            tensors[it.name] = [
                typed._replace(sizes=typed.sizes[len(self._unused(point)) :]) for typed in tensors[it.name]
            ]
        types = self._types[values[_TYPE]]
        return {
            name: [typed._replace(type=types.get(name, typed.type)) for typed in each]
            for name, each in tensors.items()
            if values.get(f"({name})", 1)
        }

    def run(self, point: Point, margins: Margins | None, limit: int | None) -> tuple[AnyJob, Result]:
        with open(os.devnull, "wb") as nowhere:  # a tiling may log each of hundreds of calls
            self._tiler.margins, self._tiler.output = margins, nowhere.fileno()
            return super().run(point, margins, limit)

    def fault_in(self, error: InputError) -> list[Diagnostic]:
        """A tiling may refuse a shape, but not crash on it or ask for a launch that cannot be."""
        if isinstance(error, BadTiling):
            return [Diagnostic("launch", "error", str(error))]
        return [it for it in error.diagnostics if it.code == "crash"] if isinstance(error, BuildError) else []

    def describe(self, points: Sequence[Point]) -> list[str]:
        lines = super().describe(points)
        if not self._dimensions:
            return lines
        shapes = {
            self._typed(point)[self._open[0].name][0].shape({})
            for point in points
            if self._open[0].name in self._typed(point)
        }
        counts = [math.prod(shape) for shape in shapes] or [0]
        others = [line for line in lines if line.partition(":")[0] not in self._dimensions]
        return [f"{plural(len(shapes), 'shape')}, of {min(counts):,} to {max(counts):,} elements", *others]
