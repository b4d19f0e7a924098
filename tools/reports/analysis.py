"""Why a run takes as long as it does, as data. Every report is drawn from this."""

from collections import Counter
from functools import cached_property
from typing import Any

from ascemu.emu import Result

from .accounting import account, by_cause, totals
from .advice import Advice, advise
from .critical import CriticalPath
from .hangs import hangs_of
from .lines import Line, by_line
from .resources import Resource, Resources, has_finished
from .slices import CAUSES, lanes_of, left_out, timeline_of

FORMAT = 1
_WORTH_NAMING = 0.05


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
        self.hangs = hangs_of(result)
        self.lines = by_line(result, self.pipes, self.path, self.hangs)
        self.resources = Resources(result, self.lanes, self.path)
        self.left_out = left_out(result)
        caveat = result.chip.caveat
        self.caveat = caveat and f"{caveat[0].upper()}{caveat[1:]}."
        self._cores = Counter(core.id.kind for core in result.cores)
        self._recorded = Counter(result.cores[index].id.kind for index in {index for index, _ in self.lanes})

    def cores_of(self, line: Line) -> tuple[int, int]:
        """For averages: the cores that could run a line, and those of them that the timeline reaches."""
        return sum(self._cores[kind] for kind in line.kinds) or 1, sum(self._recorded[kind] for kind in line.kinds) or 1

    @property
    def bound(self) -> Resource | None:
        """Nothing bounds a run that did not finish."""
        return self.resources.bound if has_finished(self.result) else None

    @property
    def shortfall(self) -> str:
        """A sentence on what keeps the bound below its peak, if it is a pipe."""
        bound = self.bound
        own = next((it for it in self.pipes if self.resources.pipes.get((it.kind, it.pipe)) is bound), None)
        if bound is None or own is None:
            return ""
        busy = own.busy.total()
        lost = [
            f"{cycles / busy:.0%} {CAUSES[cause]}"
            for cause, cycles in by_cause(own.busy).most_common()
            if cause != "work" and cycles >= _WORTH_NAMING * busy
        ]
        of_which = f" (of that {', '.join(lost)})" if lost else ""
        rate = min(bound.share * own.cycles / (busy or 1), 1)
        share = busy / (own.cycles or 1)
        return f"It is busy {share:.0%} of the time{of_which}, and then at {rate:.0%} of peak."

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
            **({"timing_caveat": result.chip.caveat} if result.chip.caveat else {}),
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
