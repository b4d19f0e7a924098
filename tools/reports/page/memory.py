"""The page's memory map."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ascemu.isa import Space

from ...common.text import harmless
from ..analysis import Analysis
from ..describe import Operands
from .source import Json, Source


def memories(profile: Analysis, source: Source) -> Iterator[Json]:
    """The buffers of each memory, and the ranges that each pipe read and wrote."""
    spaces = profile.result.chip.arch.alignment
    touched: dict[Space, dict[str, set[tuple[int, int]]]] = defaultdict(lambda: defaultdict(set))
    for (_, pipe), events in profile.lanes.items():
        for event in {id(event.writes): event for event in events if event.kind == "work"}.values():
            for verb, accesses in (("reads", event.reads), ("writes", event.writes)):
                for access in accesses:
                    if access.space in spaces and not access.is_empty:
                        touched[access.space][f"{pipe.name} {verb}"].add(access.extent)
    for space in spaces:
        buffers = [
            {"name": buffer.name, "start": buffer.address, "size": buffer.size, "slots": buffer.slots}
            | {"pitch": buffer.pitch, "at": source.link(buffer.location)}
            for buffer in profile.result.kernel.buffers.values()
            if buffer.space is space
        ]
        if buffers or space in touched:
            uses = {name: _merged(spans) for name, spans in sorted(touched[space].items())}
            yield {"name": space.upper(), "size": profile.result.chip.size(space), "buffers": buffers, "uses": uses}


def tensors(profile: Analysis) -> list[Json]:
    operands = Operands(profile.result)
    totals = {name: Counter(size=size) for name, (_, size) in profile.result.addresses.items()}
    for events in profile.lanes.values():
        for traffic in filter(None, (event.traffic for event in events)):
            if found := operands.tensor_at(traffic.address):
                own = totals[found[0]]
                own["written" if traffic.is_write else "read"] += traffic.size
                own["hits"] += 0 if traffic.is_write else traffic.hits
                own["misses"] += traffic.misses
    return [{"name": harmless(name), **own} for name, own in totals.items()]


def _merged(spans: Iterable[tuple[int, int]]) -> list[list[int]]:
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged
