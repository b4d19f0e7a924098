"""Turns the polls among a core's recorded instructions back into loops.

How often a loop went round depended on the schedule, and unrolled its looks would be plain reads that race. So only
the last round is kept, and it is repeated until it sees what it saw.
"""

from collections.abc import Container, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ascemu.emu import Issue
from ascemu.isa import Space, Statement

_ROUND = 16
"""The most instructions from a look ahead of a loop to that loop's own first look."""


class Executed(NamedTuple):
    issue: Issue
    answer: int | None


class Wait(NamedTuple):
    """What follows a poll: a branch back, while its register compares so with the recorded value."""

    start: int
    """The index of its loop's first instruction."""
    branch: str


class Loops(NamedTuple):
    waits: dict[int, Wait]
    dropped: set[int]


def _spaces(issue: Issue) -> list[Space]:
    return [operand.space for operand in issue.statement.form.operands if operand.space]


def find_loops(run: Sequence[Executed], polling: Container[Statement]) -> Loops:
    """`polling` has the loads that turned out to be polls, beside those that said so."""
    starts: dict[int, int] = {}
    fetch = None
    for index, (issue, _) in enumerate(run):
        if _spaces(issue) == [Space.UB, Space.GM]:
            fetch = index
        elif issue.poll or issue.statement in polling:
            starts[index] = index if fetch is None or Space.GM in _spaces(issue) else fetch

    waits: dict[int, Wait] = {}
    dropped: set[int] = set()
    highest: dict[object, int] = {}
    looks = list(starts)
    for index, following in zip_longest(looks, looks[1:]):
        issue, value = run[index].issue, run[index].answer or 0
        highest[issue.values] = max(highest.get(issue.values, value), value)
        if following is not None and _is_next_round(run, index, following):
            dropped.add(index)
            continue
        # A count may have gone further by the time that the replay looks at it.
        waits[index] = Wait(starts[index], "blt" if 0 < value == highest[issue.values] else "bne")
    # A fetch whose looks all failed goes too, and with it what was computed from it.
    needed = {wait.start for wait in waits.values()}
    for index in list(dropped):
        if starts[index] not in needed:
            dropped.update(at for at in range(starts[index], index) if _spaces(run[at].issue))
    # So does the test ahead of a loop, which has a line of its own.
    for index in starts:
        ahead = (at for at in range(max(index - _ROUND, 0), index) if at not in starts)
        dropped.update(at for at in ahead if _is_same_load(run[at].issue, run[index].issue))
    return Loops(waits, dropped)


def _is_same_load(one: Issue, other: Issue) -> bool:
    return _spaces(one) == [Space.GM] and (one.statement.name, one.values) == (other.statement.name, other.values)


def _is_next_round(run: Sequence[Executed], look: int, following: int) -> bool:
    """Whether the same load is repeated, with nothing written to GM meanwhile."""
    first, second = run[look].issue, run[following].issue
    if (first.statement, first.values) != (second.statement, second.values):
        return False
    between = (issue for issue, _ in run[look + 1 : following] if not issue.statement.form.flushes)
    return not any(_spaces(issue)[:1] == [Space.GM] and not issue.statement.form.has_result() for issue in between)
