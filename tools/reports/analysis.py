"""Why a run takes as long as it does, as data. Every report is drawn from this."""

from collections import Counter
from functools import cached_property
from typing import Any

from ascemu.emu import Result

from .accounting import account, totals
from .advice import Advice, advise
from .critical import CriticalPath
from .lines import Line, by_line
from .resources import Resources
from .slices import lanes_of, left_out, timeline_of

FORMAT = 1


class Analysis:
    """Of a result that was run with `trace=LIMIT`."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.lanes = lanes_of(result)
        self.cores = account(result, self.lanes)
        """For each of `result.cores`, an account of each pipe."""
        self.pipes = totals(self.cores)
        """The same, summed for each kind of core."""
        self.path = CriticalPath(result)
        self.lines = by_line(result, self.pipes, self.path)
        self.resources = Resources(result, self.lanes, self.path)
        self.left_out = left_out(result)
        self._cores = Counter(core.id.kind for core in result.cores)
        self._recorded = Counter(result.cores[index].id.kind for index in {index for index, _ in self.lanes})

    def cores_of(self, line: Line) -> tuple[int, int]:
        """For averages: the cores that could run a line, and those of them that the timeline reaches."""
        return sum(self._cores[kind] for kind in line.kinds) or 1, sum(self._recorded[kind] for kind in line.kinds) or 1

    @cached_property
    def advice(self) -> list[Advice]:
        return advise(self.result, self.lanes, self.path, self.resources)

    def to_dict(self) -> dict[str, Any]:
        result, resources, timeline = self.result, self.resources, timeline_of(self.result)
        return {
            "profile_format": FORMAT,
            "kernel": result.kernel.name,
            "chip": result.chip.name,
            "blocks": result.blocks,
            "cycles": result.cycles,
            "time_us": result.time_us,
            "instructions": result.instructions,
            "events": {"recorded": len(timeline.events), "dropped": timeline.dropped},
            "bound": resources.bound and resources.bound.to_dict(),
            "resources": [resource.to_dict() for resource in resources.all()],
            "roofline": [roof._asdict() for roof in resources.roofline()],
            "advice": [advice.to_dict() for advice in self.advice],
            "critical_path": self.path.to_dict(),
            "pipes": [
                {"core": str(it.kind), "pipe": it.pipe.name, "cores": it.cores, "cycles": it.cycles} | it.to_dict(True)
                for it in self.pipes
            ],
            "lines": [line.to_dict() for line in self.lines],
            "cores": [
                {"name": core.name, "cycles": core.cycles, "pipes": {p.name: it.to_dict() for p, it in own.items()}}
                for core, own in zip(result.cores, self.cores, strict=True)
            ],
            "diagnostics": [diagnostic.to_dict() for diagnostic in result.diagnostics],
        }
