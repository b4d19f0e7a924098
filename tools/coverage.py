"""How often each source line ran."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby

from ascemu.emu import Result
from ascemu.isa import Jump, Kernel, Location, Statement

from .common.terminal import styled
from .common.text import one_line

NEVER = "#####"
"""As gcov marks them."""
_CONTEXT = 2


def line_counts(result: Result) -> dict[str, dict[int, int]]:
    """For each file, and each of its lines that has code: how often it ran, over all cores.

    A line in a macro counts over all its uses. A call counts as its first instruction, but at least once if any ran.
    """
    if result.lines is not None:
        return result.lines
    kernel = result.kernel
    counts: dict[str, Counter[int]] = defaultdict(Counter, {kernel.file: Counter()})
    for kind in kernel.code:
        previous: Statement | None = None
        firsts: dict[int, Location] = {}
        for statement, count in result.counted(kind):
            at = statement.location
            is_start = not (previous and previous.location == at and _leads_on(previous, statement))
            counts[at.file][at.line] += count if is_start else 0
            while call := at.caller:
                first = firsts.setdefault(id(call), statement.location)
                # The rounds of a .rept outside any macro share one location for the call.
                comes_again = not call.caller and first == statement.location and _is_repeated(kernel, call)
                is_entry = is_start and (first is statement.location or comes_again)
                lines = counts[call.file]
                lines[call.line] = lines[call.line] + count if is_entry else max(lines[call.line], min(count, 1))
                at = call
            previous = statement
    return {file: dict(sorted(lines.items())) for file, lines in counts.items()}


def never_run(counts: Mapping[str, Mapping[int, int]]) -> list[tuple[str, int]]:
    return [(file, line) for file, lines in counts.items() for line, count in lines.items() if not count]


def missed_spans(lines: Mapping[int, int]) -> list[str]:
    """Such as `12-15`, where no line with code in between has run."""
    runs = [[line for line, _ in run] for missed, run in groupby(lines.items(), lambda at: not at[1]) if missed]
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def _is_repeated(kernel: Kernel, at: Location) -> bool:
    outline = kernel.editor.outline(at.file)
    return outline is not None and outline.arms[at.line].is_repeated


def _leads_on(previous: Statement, statement: Statement) -> bool:
    """Whether two statements of one line belong together, the first working out an operand."""
    has_jump = any(isinstance(each.instruction.function, Jump) for each in (previous, statement))
    return has_jump or previous.feeds_next


def listing(file: str, text: str, counts: dict[int, int], only_missed: bool, colour: bool) -> Iterator[str]:
    """A file with each line's count in front of it."""
    lines = text.removesuffix("\n").split("\n")
    missed = [line for line, count in counts.items() if not count]
    near = {line + step for line in missed for step in range(-_CONTEXT, _CONTEXT + 1)}
    shown = [line for line in range(1, len(lines) + 1) if not only_missed or line in near]
    if shown:
        yield styled(one_line(file), colour, bold=True)
    width, digits = max(len(NEVER), len(f"{max(counts.values(), default=0):,}")), len(str(len(lines)))
    for before, line in zip([0, *shown], shown, strict=False):
        if before and line > before + 1:
            yield f"{'...':>{width}}"
        count = "" if line not in counts else f"{counts[line]:,}" if counts[line] else NEVER
        row = f"{count:>{width}}  {line:>{digits}} | {one_line(lines[line - 1]).expandtabs()}".rstrip()
        yield styled(row, colour and count == NEVER, fg="red")
