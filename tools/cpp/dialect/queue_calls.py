"""Spells a queue's calls for a tensor, after the line on which the user allocated it."""

from typing import NamedTuple

from .tokens import Tokens


class QueueCalls(NamedTuple):
    enque: str
    deque: str


def queue_calls(text: str, line: int, queue: str) -> QueueCalls | None:
    """For a tensor that a line names, and that a queue gave earlier in the same block.

    From another block the calls could run more or less often than the allocation, and the names may be out of reach.
    """
    tokens = Tokens(text)
    start = sum(len(each) + 1 for each in text.split("\n")[: line - 1])
    first = tokens.first_after(start)
    named = set(tokens.between(first, tokens.next(first, ";")))
    depth = 0
    for at in reversed(range(first)):
        depth += {"}": 1, "{": -1}.get(tokens[at], 0)
        if depth < 0:
            break
        if depth or tokens[at] != "AllocTensor":
            continue
        dot, bracket = tokens.run_start(at, "template") - 1, tokens.next(at, "(")
        if tokens[dot] != "." or tokens[dot - 1] != queue:
            continue
        begin = dot - 3 if tokens.reads(dot - 3, "this", "->") else dot - 1
        owner = tokens.spelled(begin, dot)
        deque = tokens.spelled(begin, bracket).replace("AllocTensor", "DeQue")
        if tokens[begin - 1] == "=" and (tensor := tokens[begin - 2]) in named and tokens[begin - 3] not in (".", "->"):
            return QueueCalls(f"{owner}.EnQue({tensor})", f"{deque}()")
        if (tensor := tokens[bracket + 1]) != ")" and tensor in named and tokens[bracket + 2] == ")":  # at depth 0
            return QueueCalls(f"{owner}.EnQue({tensor})", f"{deque}({tensor})")
    return None
