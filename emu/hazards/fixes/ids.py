"""Which event ids are free, and where."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ascemu.isa import CoreKind, CoreSpec, Flag, Pipe, Statement, effects

from .spots import Paths, gap_after, gap_before

_Key = tuple[CoreKind, int, int, int]


class Hold(NamedTuple):
    """Between these gaps a flag is in use."""

    low: int
    high: int
    is_wide: bool
    """Whether anything stands between the set and the wait. Pairs that are not wide can share an id anywhere."""


_ALWAYS = Hold(0, 1 << 62, True)


class Ids:
    def __init__(self, used: Collection[Flag], cores: Mapping[CoreKind, CoreSpec]) -> None:
        self._cores = cores
        self._used = [flag for flag in used if not flag.memory]
        self._users: dict[_Key, list[Hold]] = defaultdict(list)
        self._ours: dict[_Key, list[Hold]] = defaultdict(list)
        self._computed: set[tuple[CoreKind, int, int]] = set()
        self._stalls: dict[tuple[CoreKind, int], list[int]] = defaultdict(list)

    def read(self, core: CoreKind, code: Sequence[Statement], paths: Paths) -> None:
        """A flag is free outside its pairs if they all run in turn. Any other is taken throughout."""
        opened: dict[_Key, int] = {}
        computed, raised = set(), set()
        for index, statement in enumerate(code):
            function, operands = statement.instruction.function, statement.operands
            if statement.instruction.pipe is Pipe.FIX and operands.get("unit_flag"):
                self._stalls[core, Pipe.FIX].append(index)
            if statement.form.holds_dispatch and isinstance(held := operands.get("pipe"), int):
                self._stalls[core, held].append(index)  # the other core may be waiting for something later
            if (function is not effects.SetFlag and function is not effects.WaitFlag) or "memory" in operands:
                continue
            src, dst, id = operands["src"], operands["dst"], operands["id"]
            if function is effects.SetFlag:
                raised.add((src, dst, id))
            elif isinstance(dst, int) and isinstance(id, int) and (src, dst, id) not in raised:
                self._stalls[core, dst].append(index)
            if not (isinstance(src, int) and isinstance(dst, int) and isinstance(id, int)):
                computed.add((src, dst))
                continue
            key = core, src, dst, id
            start = opened.pop(key, None)
            if function is effects.SetFlag and start is None:
                opened[key] = index
            elif (
                function is effects.WaitFlag
                and start is not None
                and paths.alternate(gap_before(start), gap_before(index))
            ):
                self._users[key].append(Hold(gap_before(start) + 1, gap_after(index) - 1, index > start + 1))
            else:
                self._users[key].append(_ALWAYS)
        for key in opened:
            self._users[key].append(_ALWAYS)
        for given in computed:
            sources, targets = ([pipe] if isinstance(pipe, int) else self._cores[core].pipes for pipe in given)
            self._take_used(core, sources, targets)

    def may_stall(self, core: CoreKind, pipe: Pipe, start: int, end: int) -> bool:
        """Whether between two statements, maybe round a loop, a pipe can wait for something later in the text."""
        stalls = self._stalls[core, pipe]
        between = bisect_left(stalls, end) - bisect_left(stalls, start + 1)
        return (between + len(stalls) if start >= end else between) > 0

    def read_run(self, core: CoreKind) -> None:
        """For code that cannot be read: whatever the run used is taken."""
        for flag in self._used:
            self._users[core, flag.src, flag.dst, flag.id] = [_ALWAYS]

    def _take_used(self, core: CoreKind, sources: Sequence[int], targets: Sequence[int]) -> None:
        for flag in self._used:
            if flag.src in sources and flag.dst in targets:
                self._computed.add((core, flag.src, flag.dst))
                self._users[core, flag.src, flag.dst, flag.id] = [_ALWAYS]

    def free(self, src: Pipe, dst: Pipe, holds: Mapping[CoreKind, Hold], reserved: Collection[int]) -> Iterator[int]:
        """First those that the kernel never names. Computed ids mostly count up, so the highest is then the safest."""
        step = -1 if any((core, src, dst) in self._computed for core in holds) else 1
        count = min(self._cores[core].event_ids for core in holds)
        ids = sorted(range(count)[::step], key=lambda id: any(self._users[core, src, dst, id] for core in holds))
        for id in ids:
            if id not in reserved and not any(
                (new.is_wide or old.is_wide) and old.low <= new.high and new.low <= old.high
                for core, new in holds.items()
                for table in (self._ours, self._users)
                for old in reversed(table[core, src, dst, id])
            ):
                yield id

    def take(self, flag: Flag, holds: Mapping[CoreKind, Hold]) -> None:
        for core, hold in holds.items():
            # The gaps on both sides of a label may be one place in the text.
            self._ours[core, flag.src, flag.dst, flag.id].append(Hold(hold.low - 2, hold.high + 2, hold.is_wide))
