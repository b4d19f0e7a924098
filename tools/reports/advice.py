"""What to try next. Each rule looks at the run itself, and says how many cycles of the critical path are at stake."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ascemu.emu import Event, Result
from ascemu.isa import Location, Pipe, Statement, listed, plural

from ..common.text import byte_size
from .banks import Remedy, find_remedy
from .critical import SCALAR_CODE, CriticalPath
from .describe import Operands, place
from .resources import SATURATED, Resources, Use, block_slots, has_finished, is_whole, pipe_name
from .slices import Lanes

_WORTH = 0.05
"""The share of a core's time below which a loss is not worth a word."""
_BRIEF = 1000
"""Fewer cycles than these are lost in the time of a launch."""
_LARGE_TILE = 16 << 10
_ROUNDS = 3
"""A statement that is on the critical path this often is in a loop."""
_SEARCHES, _PLACES = 3, 4
_FLOW = (Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.V, Pipe.FIX, Pipe.MTE3)
"""The pipes in the order in which data passes them."""


class Advice(NamedTuple):
    code: str
    title: str
    text: str
    cycles: int
    """At stake on the critical path. Another bound may keep a change from saving them all."""
    locations: Sequence[Location] = ()
    remedy: Remedy | None = None

    def to_dict(self) -> dict[str, Any]:
        found = self._asdict() | {"locations": [at.to_dict() for at in self.locations]}
        return found | {"remedy": self.remedy and self.remedy._asdict()}


def advise(result: Result, lanes: Lanes, path: CriticalPath, resources: Resources) -> list[Advice]:
    """What has most at stake comes first."""
    if not path.cycles or not has_finished(result):
        return []
    it = _Advisor(result, lanes, path, resources)
    rules = [it.cores, it.balance, it.overlap, it.tiles, it.bursts, it.alignment, it.bypass, it.banks, it.barriers]
    rules += [it.lines, it.automatic, it.scalar]
    return sorted((advice for rule in rules for advice in rule()), key=lambda advice: -advice.cycles)


class _Advisor:
    def __init__(self, result: Result, lanes: Lanes, path: CriticalPath, resources: Resources) -> None:
        self.result, self.lanes, self.path, self.resources = result, lanes, path, resources
        self.chip, self.uses = result.chip, resources.uses
        self.memory = max(resources.hbm.share, resources.l2.share)

    def _share(self, cycles: float) -> str:
        return f"{cycles / self.path.cycles:.0%}"

    def _heavy(self, test: Callable[[Use], object]) -> dict[Statement, Use]:
        """The statements that pass a test, if together they take a noticeable part of their cores' time."""
        found = {statement: use for statement, use in self.uses.items() if test(use)}
        share = sum(use.occupancy / self.resources.core_time[use.kind] for use in found.values())
        return dict(sorted(found.items(), key=lambda item: -item[1].occupancy)) if share >= _WORTH else {}

    def _on_path(self, statements: Iterable[Statement], *causes: str) -> int:
        wanted = set(statements)
        return sum(n for link, n in self.path.links.items() if link.statement in wanted and link.cause in causes)

    def _advice(
        self, code: str, title: str, text: str, cycles: float, where: Iterable[Statement | None] = ()
    ) -> Advice:
        places = {place(it.location, self.result.kernel): it.location for it in where if it}
        return Advice(code, title, text, round(cycles), list(places.values())[:_PLACES])

    def cores(self) -> Iterator[Advice]:
        blocks, slots = self.result.blocks, block_slots(self.result)
        launch = self.chip["launch.per_block_us"] * self.chip.clock_mhz * blocks
        # Twice the blocks must win back their launch, and there must be rounds of work to share.
        is_long = self.result.cycles / 2 > 2 * launch and max(self.path.visits.values()) >= _ROUNDS
        if blocks <= slots * 3 // 4 and is_long and self.memory < SATURATED:
            text = f"The launch has {plural(blocks, 'block')}, and the chip runs {slots} at once. "
            text += "Split the work by get_block_idx, and raise the number of blocks."
            yield self._advice(
                "more-cores", "Use more cores", text, self.path.cycles * (1 - max(blocks / slots, self.memory))
            )

    def balance(self) -> Iterator[Advice]:
        times: dict[int, int] = defaultdict(int)
        for core in self.result.cores:
            times[core.id.block] = max(times[core.id.block], core.cycles)
        slots = min(len(times), block_slots(self.result))
        lost = self.result.cycles - sum(times.values()) / slots
        if lost < max(3 * _WORTH * self.result.cycles, _BRIEF):
            return
        slow, fast = (pick(times, key=times.__getitem__) for pick in (max, min))
        counts = {core.instructions for core in self.result.cores if core.id.kind is self.result.cores[0].id.kind}
        if len(times) > slots and len(times) % slots:
            text = (
                f"{len(times):,} blocks take turns on {slots} cores, and the last turn has only {len(times) % slots}. "
            )
            text += f"Launch {slots} blocks, or a multiple."
        elif len(counts) > 1 or not any(use.contention > 1 for use in self.uses.values()):
            text = f"Block {slow} takes {times[slow]:,} cycles and block {fast} takes {times[fast]:,}. "
            text += "The launch lasts as long as its slowest block: share the work evenly."
        else:
            return  # equal work, and only the queue for memory sets the cores apart
        stake = lost if is_whole(self.result) else lost * self.path.cycles / self.result.cycles
        yield self._advice("uneven-cores", "Balance the cores", text, stake)

    def overlap(self) -> Iterator[Advice]:
        """The critical path keeps returning from a later pipe to an earlier one, which waited for its only buffer."""
        returns: dict[int, list[tuple[Event, Event]]] = defaultdict(list)
        time: dict[int, float] = defaultdict(float)
        before = None
        for start, end, cause, event in self.path.slices:
            if cause in ("cross-core", "poll"):
                before = None
                continue
            time[event.core] += end - start
            if event.kind == "work":
                if before and before.core == event.core and _FLOW.index(before.pipe) > _FLOW.index(event.pipe):
                    returns[event.core].append((before, event))
                before = event
        ranked = sorted(returns, key=time.__getitem__)
        for kind, core in {self.result.cores[core].id.kind: core for core in ranked}.items():
            work = [e for pipe in _FLOW for e in self.lanes.get((core, pipe), ()) if e.kind == "work"]
            occupancy: dict[Pipe, float] = defaultdict(float)
            targets: dict[Statement | None, set[int]] = defaultdict(set)
            for event in work:
                occupancy[event.pipe] += event.free - event.start
                targets[event.statement].update(access.offset for access in event.writes[:1])
            single = [(late, early) for late, early in returns[core] if len(targets[early.statement]) == 1]
            lost = time[core] - max(occupancy.values())
            if len(single) >= _ROUNDS - 1 and lost >= 2 * _WORTH * self.path.cycles:
                user, filler = pair = statistics.mode((late.pipe, early.pipe) for late, early in single)
                single = [(late, early) for late, early in single if (late.pipe, early.pipe) == pair]
                noun = self.chip.arch.cores[kind].noun
                text = f"On the {noun} cores {filler.name} starts on a tile only once {user.name} is done "
                text += f"with the one before, {len(single):,} times on the critical path. Double buffer: give the "
                text += "tile's buffers slots=2, with a flag id for each slot, so that the pipes work side by side."
                where = (event.statement for late, early in single for event in (early, late))
                yield self._capped(self._advice("no-overlap", "Overlap copies and compute", text, lost, where))

    def _capped(self, advice: Advice) -> Advice:
        """No change of schedule makes a run shorter than its traffic takes."""
        text = advice.text
        if self.memory >= SATURATED:
            text += f" Memory is {self.memory:.0%} busy already, which limits the gain."
        return advice._replace(text=text, cycles=min(advice.cycles, round(self.path.cycles * max(1 - self.memory, 0))))

    def tiles(self) -> Iterator[Advice]:
        small = {s: use for s, use in self.uses.items() if 0 < use.bytes <= _LARGE_TILE * 3 / 4 * use.runs}
        small = {s: use for s, use in small.items() if self.path.visits[s]}
        cycles = self._on_path(small, "latency")
        cores = Counter(core.id.kind for core in self.result.cores)
        rounds = max((use.runs / cores[use.kind] for use in small.values()), default=0)
        if cycles >= 3 * _WORTH * self.path.cycles and max(rounds, len(small) / 4) >= _ROUNDS:
            size = sum(use.bytes for use in small.values()) / sum(use.runs for use in small.values())
            text = f"Copies move {byte_size(size)} on average, and waiting out their latency is {self._share(cycles)} "
            text += f"of the critical path. It is paid once a copy, whatever the size: move {byte_size(_LARGE_TILE)} "
            text += "or more at a time."
            yield self._capped(self._advice("small-tiles", "Use larger tiles", text, cycles, small))

    def bursts(self) -> Iterator[Advice]:
        line = self.chip.arch.l2_line
        if short := self._heavy(
            lambda use: use.reads_gm and use.runs < use.bursts and use.bytes <= use.bursts * line / 2
        ):
            length = sum(use.bytes for use in short.values()) / sum(use.bursts for use in short.values())
            text = f"Bursts have {length:.0f} bytes on average. Each takes one of the core's "
            text += f"{self.chip['gm.requests_in_flight']:.0f} requests in flight, which could carry {line}. "
            text += "Make the tile wider, or join adjacent rows into one burst."
            cycles = self._on_path(short, "work", "contention") * (1 - length / line)
            if cycles >= _WORTH / 2 * self.path.cycles:
                yield self._advice("small-bursts", "Use longer bursts", text, cycles, short)

    def alignment(self) -> Iterator[Advice]:
        if off := self._heavy(lambda use: use.reads_gm and use.misses and 4 * use.unaligned >= use.runs):
            boundary = int(self.chip["gm.burst_alignment"])
            count, runs = sum(use.unaligned for use in off.values()), sum(use.runs for use in off.values())
            text = f"In {count:,} of {plural(runs, 'load')}, bursts start off a {boundary}-byte boundary of GM. "
            text += "If one line misses L2, all of theirs do, even those that a neighbour has just fetched. "
            text += f"Pad rows, and cut tiles, to multiples of {boundary} bytes."
            fetched = self.chip.arch.l2_line * sum(use.misses + use.hits for use in off.values())
            wasted = max(1 - sum(use.bytes for use in off.values()) / fetched, 0)
            cycles = self._on_path(off, "work", "contention") * wasted
            if cycles >= _WORTH / 5 * self.path.cycles:
                yield self._advice("unaligned-bursts", "Align the bursts", text, cycles, off)

    def lines(self) -> Iterator[Advice]:
        line = self.chip.arch.l2_line
        for reads in (True, False):
            waiting = [it for it, use in self.uses.items() if use.line_wait and use.reads_gm == reads]
            if (cycles := self._on_path(waiting, "same-line")) < max(_WORTH * self.path.cycles, _BRIEF):
                continue
            text = f"Cores {'read' if reads else 'write'} the same {line}-byte lines of GM at once, and take turns for "
            text += f"{self._share(cycles)} of the critical path. "
            if reads:
                text += "Let each core start at its own part of the common data, and wrap round."
                yield self._advice("same-line-reads", "Stagger the reads", text, cycles, waiting)
            else:
                text += f"Gather results in UB and store them together, or pad each core's part to {line} bytes."
                yield self._advice("same-line-writes", "Give each core its own lines", text, cycles, waiting)

    def automatic(self) -> Iterator[Advice]:
        """The wait itself is short. What it costs is that the scalar unit and the pipe take turns."""
        waits = [piece.event for piece in self.path.slices if piece.cause == "automatic"]
        cycles = sum(event.end - event.start for event in waits)
        if len(waits) >= _ROUNDS and cycles >= max(3 * _WORTH * self.path.cycles, _BRIEF):
            text = f"Scalar accesses wait for the calls before them for {self._share(cycles)} of the critical path, "
            text += "behind flags that the compiler inserts. Read the values before the loop, or spread them with Brcb."
            where = (event.statement for event in waits)
            yield self._advice("automatic-ordering", "Take GetValue out of the loop", text, cycles, where)

    def bypass(self) -> Iterator[Advice]:
        """Loads that are never hit again fill L2, and so push dirty lines out."""
        evicted = self.resources.evicted * self.chip.arch.l2_line
        cost = evicted * self.chip["gm.eviction_cost"] * self.chip.clock_mhz / 1000
        cost /= self.chip["gm.hbm_gbps"]
        tensors: dict[str, list[Statement]] = defaultdict(list)
        operands = Operands(self.result)
        for statement, use in self.uses.items():
            if use.reads_gm and not use.bypasses and (found := operands.tensor_at(use.address)):
                tensors[found[0]].append(statement)
        once = {
            name: loads
            for name, loads in tensors.items()
            if 10 * sum(self.uses[s].hits for s in loads) < sum(self.uses[s].misses for s in loads)
        }
        cycles = min(cost, self.path.of("contention"))
        if once and cycles >= _WORTH * self.path.cycles:
            text = f"Evicting {byte_size(evicted)} of written lines takes "
            text += f"{cost / self.resources.hbm_time:.0%} of HBM's busy time, while the loads of {listed(once)} "
            text += "hardly ever hit L2. Add L2_BYPASS to their addresses, so that they push nothing out."
            yield self._advice("l2-bypass", "Bypass L2", text, cycles, (s for loads in once.values() for s in loads))

    def banks(self) -> Iterator[Advice]:
        """A line of a macro is taken with all its uses."""
        vector = sum(use.occupancy for use in self.uses.values() if use.pipe is Pipe.V)
        lines: dict[tuple[str, int], dict[Statement, Use]] = defaultdict(dict)
        for statement, use in sorted(self.uses.items(), key=lambda item: -item[1].conflict):
            lines[statement.location.file, statement.location.line][statement] = use
        lost = {key: sum(use.conflict for use in uses.values()) for key, uses in lines.items()}
        proposed = []
        for key in sorted(lines, key=lambda key: -lost[key])[:_SEARCHES]:
            statement, use = next(iter(lines[key].items()))
            if lost[key] < max(_WORTH * vector, _WORTH / 5 * self.resources.core_time[use.kind], 1):
                return
            remedy = find_remedy(self.result, self.uses, statement)
            if remedy and remedy.is_of_buffers and remedy.moves in proposed:
                continue
            proposed.append(remedy and remedy.moves)
            text = f"Bank conflicts make {statement.name} take {use.occupancy / (use.occupancy - use.conflict):.2f} "
            text += f"times as long. {self._remedy(remedy)}"
            cycles = self._on_path(lines[key], "bank-conflict")
            if cycles < self.path.cycles / 100:
                if remedy is None:
                    continue
                text += " Little of this is on the critical path, so it frees V more than it shortens the run."
            yield self._advice("bank-conflict", "Avoid a bank conflict", text, cycles, lines[key])._replace(
                remedy=remedy
            )

    def _remedy(self, remedy: Remedy | None) -> str:
        if remedy is None:
            return "No shift of one operand avoids them: they come from its strides, or from reading one place twice."
        buffers = self.result.kernel.buffers if remedy.is_of_buffers else {}
        if remedy.stride:
            change = f"Pad the rows of {remedy.stride[0]} to a block stride of {remedy.stride[1]}"
        else:
            is_declared = buffers and not self.result.kernel.has_loose_buffers
            moves = [
                f"{name} up by {by:,} bytes" + (f" (at={buffers[name].address + by:#x})" if is_declared else "")
                for name, by in remedy.moves.items()
            ]
            if len(moves) > 6:
                moves[6:] = [f"{len(moves) - 6} more (see --json)"]
            change = f"Move {listed(moves)}"
        room = "" if remedy.fits else " UB has no room for that, so shrink the tiles a little first."
        left = f"{remedy.after / remedy.before:.0%}" if remedy.after else "none"
        whose = "the kernel's" if buffers else "this instruction's"
        return f"{change}: in the bank model that leaves {left} of {whose} conflicts.{room}"

    def barriers(self) -> Iterator[Advice]:
        links = [link for link, _ in self.path.links.most_common() if link.cause in ("drain", "mask")]
        cycles = sum(self.path.links[link] for link in links)
        if cycles >= 3 * _WORTH * self.path.cycles:
            pipe = pipe_name(self.result, links[0].kind, links[0].pipe)
            text = f"Barriers and mask writes wait for {pipe} to drain for {self._share(cycles)} of the critical path. "
            text += "Each costs an instruction's latency: give instructions more work, put independent ones between "
            text += "two barriers, and move mask writes out of loops."
            yield self._advice(
                "barriers", "Drain the pipe less often", text, cycles, (link.statement for link in links)
            )

    def scalar(self) -> Iterator[Advice]:
        cycles = sum(n for (_, pipe), n in self.path.by_pipe().items() if pipe is Pipe.S)
        if cycles >= max(8 * _WORTH * self.path.cycles, _BRIEF):
            links = [link for link, _ in self.path.links.most_common() if link.pipe is Pipe.S]
            text = f"The scalar unit has {self._share(cycles)} of the critical path, and the pipes wait for it. "
            text += "Move address arithmetic out of loops, replace scalar loops by repeats, strides and bursts, "
            text += "and scalar accesses to GM by copies."
            where = (link.statement for link in links[:4] if link.cause != SCALAR_CODE)
            yield self._advice("scalar-bound", "Issue fewer instructions", text, cycles, where)
