"""The few lines that follow a run: outputs, time, how busy each pipe was, and what was found."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ascemu.emu import Result, type_name
from ascemu.isa import Array, CoreKind, Diagnostic, Location, plural

from ..common.terminal import styled
from ..common.text import one_line, table
from ..coverage import missed_spans, never_run

_BAR = 20
_NOTICEABLE = 0.2
_FIRST = 4
_RANGES = 6
_WIDTH, _FIELD_LINES = 100, 8
_CHUNK = 1 << 20


def summary(
    result: Result, *, random: Sequence[str] = (), seed: int = 0, colour: bool = False, unicode: bool = True
) -> str:
    """`random` names the inputs that were made up from `seed`."""
    values = [f"{name} = {value}" for name, value in result.parameters.items()]
    title = ", ".join([f"{result.kernel.name} on {result.chip.name}", plural(result.blocks, "block"), *values])
    times = [f"{plural(result.cycles, 'cycle')}, {task_time(result)}, {plural(result.instructions, 'instruction')}"]
    if (cold := result.cold_start_us) > _NOTICEABLE * result.time_us:
        times.append(f"{cold:,.2f} us of that is for fetching code; --warm-l2 times a repeated launch")
    if result.shared_time:
        times.append("cores that ran alike were timed together; --no-shortcuts times each")
    if result.chip.caveat:
        times.append(result.chip.caveat)
    if result.has_threads:
        times.append("the time of SIMT functions is a rough estimate, since the vendor publishes no figures for it")
    if result.uses_library:
        times.append("calls of the high-level library take the time of our own implementation, not the vendor's")
    sections = {
        "inputs": [f"random data (seed {seed}) for {', '.join(random)}; pass your own with --arg"] if random else [],
        "tiling": _tiling(result.tiling) if result.tiling else [],
        "outputs": table([_describe(result, name) for name in result.outputs]),
        "time": times,
        "pipes": [
            line for kind in result.chip.arch.cores for line in _pipes(result, kind, "█░·" if unicode else "#-.")
        ],
        "not run": _never_ran(result),
        "findings": [_verdict(result)],
    }
    lines = [styled(one_line(title), colour, bold=True)]
    for label, section in sections.items():
        lines += [f"  {'' if index else label:9} {one_line(line)}" for index, line in enumerate(section)]
    lines[-1] = styled(lines[-1], colour, fg="red" if result.errors else "yellow" if result.diagnostics else "green")
    return "\n".join(lines)


def task_time(result: Result) -> str:
    return f"{result.time_us:,.2f} us for a {result.launch} launch"


def _tiling(tiling: Mapping[str, Any]) -> list[str]:
    chosen = [f"key {tiling['key']}", *(f"{name} = {value}" for name, value in tiling["template"].items())]
    chosen.append(f"{plural(tiling['workspace'], 'byte')} of workspace")
    return [", ".join(chosen), *textwrap.wrap(", ".join(_fields(tiling["fields"])), _WIDTH, max_lines=_FIELD_LINES)]


def _fields(fields: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield f"{prefix}{name}=[{','.join(map(str, value[:_FIRST]))}{',...' if len(value) > _FIRST else ''}]"
        else:
            yield f"{prefix}{name}={value}"


def lines_never_run(result: Result) -> list[Location]:
    """Source lines of which no instruction ran on any core, in order. A macro's line counts over all its uses."""
    if result.lines is not None:
        return [Location(file, line) for file, line in never_run(result.lines)]
    places: dict[tuple[str, int], Location] = {}
    ran = set()
    for kind in result.kernel.code:
        for statement, count in result.counted(kind):
            for at in reversed(statement.location.chain):
                places.setdefault((at.file, at.line), at)
                if count:
                    ran.add((at.file, at.line))
    return [places[key] for key in sorted(places.keys() - ran)]


def _never_ran(result: Result) -> list[str]:
    if result.lines is not None:
        files = [_missed(file, spans) for file, lines in result.lines.items() if (spans := missed_spans(lines))]
        if len(files) > _RANGES:
            files[_RANGES:] = [f"and lines of {plural(len(files) - _RANGES, 'other file')}; see ascemu coverage"]
        return files
    lines = lines_never_run(result)
    own = [at.line for at in lines if at.file == result.kernel.file]
    ranges = list(_ranges(own))
    if len(ranges) > _RANGES:
        ranges[_RANGES:] = ["..."]
    parts = []
    if own:
        parts.append(f"{'lines' if len(own) > 1 else 'line'} {', '.join(ranges)}")
    if elsewhere := len(lines) - len(own):
        parts.append(f"{plural(elsewhere, 'line')} of included files")
    return [f"{' and '.join(parts)} never ran, so went unchecked"] if lines else []


def _missed(file: str, spans: list[str]) -> str:
    noun = "line" if len(spans) == 1 and spans[0].isdigit() else "lines"
    listed = ", ".join(spans if len(spans) <= 2 * _RANGES else [*spans[: 2 * _RANGES], "..."])
    return f"{file}: {noun} {listed} never ran, so went unchecked"


def _ranges(numbers: list[int]) -> Iterator[str]:
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        yield f"{first}-{rest[-1]}" if rest else str(first)


def _describe(result: Result, name: str) -> list[str]:
    array = result.outputs[name]
    flat = array.reshape(-1)
    first = " ".join(map(_number, flat[:_FIRST].tolist())) + (" ..." if flat.size > _FIRST else "")
    declared = result.kernel.tensors.get(name)  # a C++ kernel declares none
    kind = f"{declared.dtype if declared else type_name(array.dtype)}{list(array.shape)}"
    return [name, kind, first, _statistics(flat) if flat.size > _FIRST else ""]


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.5g}"


def _statistics(flat: Array) -> str:
    if flat.dtype.kind in "iu":
        return f"min {flat.min()}, max {flat.max()}"
    ends, nans = [], 0
    with np.errstate(invalid="ignore"):
        for start in range(0, flat.size, _CHUNK):
            part = flat[start : start + _CHUNK].astype(np.float32)
            nans += int(np.isnan(part).sum())
            ends += [np.fmin.reduce(part), np.fmax.reduce(part)]
    if nans == flat.size:
        return "all NaN"
    return f"min {np.nanmin(ends):.5g}, max {np.nanmax(ends):.5g}" + (f", {nans:,} NaN" if nans else "")


def _pipes(result: Result, kind: CoreKind, shades: str) -> list[str]:
    """Each pipe's share of the time for which the cores of one kind ran."""
    cores = [core for core in result.cores if core.id.kind is kind]
    total = sum(core.cycles for core in cores)
    if not total:
        return []
    spec = result.chip.arch.cores[kind]
    used = min(len(cores), result.chip.cores(kind))  # further blocks take turns on these
    rows = [["", plural(used, f"{spec.noun} core"), "busy", "stalled"]]
    for pipe in spec.pipes:
        times = [core.pipes[pipe.name] for core in cores if pipe.name in core.pipes]
        busy, stall = sum(time.busy for time in times) / total, sum(time.stall for time in times) / total
        if busy or stall:
            bar = (shades[0] * round(busy * _BAR)).ljust(round((busy + stall) * _BAR), shades[1]).ljust(_BAR, shades[2])
            rows.append([pipe.name, bar, f"{busy:.1%}", f"{stall:.1%}"])
    rows[0][0] = "    "  # as wide as MTE2, so that the two kinds of core line up
    return table(rows, "<<>>")


def counted(diagnostics: Sequence[Diagnostic]) -> str:
    errors = sum(diagnostic.is_error for diagnostic in diagnostics)
    counts = {"error": errors, "warning": len(diagnostics) - errors}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count) or "no findings"


def _verdict(result: Result) -> str:
    codes = ", ".join(dict.fromkeys(diagnostic.code for diagnostic in result.diagnostics))
    return (f"{counted(result.diagnostics)} ({codes})" if result.diagnostics else "none") + provisos(result)


def provisos(result: Result) -> str:
    """What a count of findings leaves out."""
    text = f"; {result.waived:,} waived" if result.waived else ""
    if result.ok and result.auto_ordered:
        pairs = plural(result.auto_ordered, "pair")
        text += f"; clean only thanks to automatic ordering, of {pairs} of lines (--no-auto-sync shows them)"
    return text
