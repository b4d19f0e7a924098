"""The page's tables of stalls, pipes and the critical path."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ascemu.isa import Location

from ..accounting import Account, by_cause
from ..analysis import Analysis
from ..critical import PATH_CAUSES, SCALAR_CODE, Link
from ..describe import hang_text
from ..resources import pipe_name
from .source import Json, Source

_STALLS, _LINKS = 8, 10


class _Stall(NamedTuple):
    pipe: str
    at: Location
    text: str
    """As its slices have it."""

    def to_dict(self, source: Source) -> Json:
        return {"pipe": self.pipe, "at": source.telling_link(self.at), "text": self.text}


def _stalls(profile: Analysis, source: Source, account: Account) -> Counter[_Stall]:
    """Full queues are left out, since they only show that dispatch is well ahead."""
    name = pipe_name(profile.result, account.kind, account.pipe)
    stalls: Counter[_Stall] = Counter()
    for part, cycles in account.stalled.items():
        if part.statement and part.cause != "queue":
            text = source.stall_text(part.cause, part.what, part.source)
            stalls[_Stall(name, part.statement.location, text)] += cycles
    return stalls


def worst_stalls(profile: Analysis, source: Source) -> list[Json]:
    """Those that never end, with their number of cores. Then the longest, in cycles on an average core."""
    result = profile.result
    hung = Counter(
        _Stall(pipe_name(result, result.cores[it.core].id.kind, it.pipe), it.statement.location, hang_text(it))
        for it in profile.hangs
    )
    means = [
        (stall, cycles / account.cores)
        for account in profile.pipes
        for stall, cycles in _stalls(profile, source, account).items()
    ]
    means.sort(key=lambda pair: -pair[1])
    return [
        *(stall.to_dict(source) | {"hungCores": cores} for stall, cores in hung.most_common(_STALLS)),
        *(stall.to_dict(source) | {"cycles": cycles} for stall, cycles in means[:_STALLS]),
    ]


def pipes(profile: Analysis, source: Source) -> Iterator[Json]:
    for account in profile.pipes:
        if account.busy or account.stalled:
            worst = _stalls(profile, source, account).most_common(1)
            yield {
                "name": pipe_name(profile.result, account.kind, account.pipe),
                "cycles": account.cycles,
                "busy": by_cause(account.busy),
                "stalled": by_cause(account.stalled),
                "stalls": [stall.to_dict(source) | {"cycles": cycles} for stall, cycles in worst],
            }


def path(profile: Analysis, source: Source) -> Json:
    links = [
        {
            "pipe": pipe_name(profile.result, link.kind, link.pipe),
            "key": link.cause,
            "cause": PATH_CAUSES[link.cause],
            "name": _name(link),
            "at": link.statement and source.link(link.statement.location),
            "cycles": cycles,
        }
        for link, cycles in profile.path.links.most_common(_LINKS)
    ]
    return {"cycles": profile.path.cycles, "links": links}


def _name(link: Link) -> str:
    if link.statement is None:
        return ""
    return f"before {link.statement.name}" if link.cause == SCALAR_CODE else link.statement.name
