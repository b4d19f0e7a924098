"""Two profiles side by side. It works on their JSON, so that a saved profile serves as well as a run."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ascemu.isa import InputError, decode_text

from ..common.text import one_line, table
from .analysis import FORMAT
from .slices import CAUSES

FILE_LIMIT = 256 << 20
_LINES = 8


def read_profile(path: str) -> dict[str, Any]:
    try:
        with Path(path).expanduser().open("rb") as file:
            raw = file.read(FILE_LIMIT + 1)
        if len(raw) > FILE_LIMIT:
            raise InputError(f"a saved profile may have at most {FILE_LIMIT >> 20} MiB")
        saved: dict[str, Any] = json.loads(decode_text(raw))
        if saved["profile_format"] != FORMAT:
            raise InputError(f"it has format {saved['profile_format']!r}, and this release reads format {FORMAT}")
        render_comparison(compare(saved, saved))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError(f"{path} is no profile; save one with ascemu profile --json") from None
    return saved


def compare(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Pairs of figures. Those of pipes and lines are cycles on an average core, and lines are matched by their text."""

    def paired(figures: list[dict[str, float]]) -> dict[str, list[float]]:
        return {key: [round(side.get(key, 0), 4) for side in figures] for key in figures[0] | figures[1]}

    sides = before, after
    return {
        "kernels": [f"{side['kernel']} on {side['chip']}" for side in sides],
        "totals": paired(
            [{key: side[key] for key in ("blocks", "cycles", "time_us", "instructions")} for side in sides]
        ),
        "bound": [side["bound"] and side["bound"]["name"] for side in sides],
        "pipes": paired([dict(_pipes(side)) for side in sides]),
        "lines": paired([_lines(side) for side in sides]),
        "advice": [list(dict.fromkeys(advice["code"] for advice in side["advice"])) for side in sides],
        "is_partial": [bool(side["events"]["dropped"]) for side in sides],
    }


def _pipes(profile: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    for pipe in profile["pipes"]:
        name = f"{pipe['core']} {pipe['pipe']}"
        for side, label in (("busy", "busy"), ("stall", "stalled")):
            yield f"{name} {label}", pipe[side] / pipe["cores"]
            for cause, cycles in pipe[f"{side}_by_cause"].items():
                if cause != "work":
                    yield f"{name} {label}: {CAUSES[cause]}", cycles / pipe["cores"]


def _lines(profile: Mapping[str, Any]) -> dict[str, float]:
    found: Counter[str] = Counter()
    for line in profile["lines"]:
        if not line["is_call"]:
            found[" ".join(line["text"].split()) or f"{line['file']}:{line['line']}"] += line["critical"]
    return dict(found)


def _row(name: str, before: float, after: float) -> list[str]:
    change = "" if before == after else f"{after / before - 1:+.1%}" if before else "new"
    digits = 2 if name == "time_us" else 0
    if not math.isfinite(before + after):
        raise ValueError(name)
    return [one_line(name)[:70], f"{before:,.{digits}f}", f"{after:,.{digits}f}", change]


def render_comparison(comparison: Mapping[str, Any]) -> str:
    least = max(comparison["totals"]["cycles"]) / 200

    def changed(pairs: Mapping[str, list[float]]) -> list[str]:
        return [key for key, (before, after) in pairs.items() if abs(after - before) >= max(least, 1)]

    pipes, lines = comparison["pipes"], comparison["lines"]
    moved = sorted(changed(lines), key=lambda key: -abs(lines[key][1] - lines[key][0]))[:_LINES]
    rows = [["", "before", "after", "change"], *(_row(key, *pair) for key, pair in comparison["totals"].items())]
    rows.append(["bound by", *(one_line(name or "nothing") for name in comparison["bound"]), ""])
    for title, pairs, keys in (
        ("Cycles on an average core", pipes, sorted(changed(pipes))),
        ("Cycles on the critical path", lines, moved),
    ):
        if keys:
            rows += [["", "", "", ""], [title, "", "", ""], *(_row(f"  {key}", *pairs[key]) for key in keys)]
    before, after = comparison["advice"]
    notes = [
        f"{label}: {one_line(', '.join(codes))}"
        for label, codes in (
            ("Advice that is settled", [code for code in before if code not in after]),
            ("Advice that remains", [code for code in after if code in before]),
            ("New advice", [code for code in after if code not in before]),
        )
        if codes
    ]
    if any(comparison["is_partial"]):
        notes.append("A run passed the event limit, so its causes and its critical path cover only its start.")
    title = "Before: {}. After: {}.".format(*map(one_line, comparison["kernels"]))
    lines = [title, "", *table(rows, "<>>>")]
    if notes:
        lines += ["", *notes]
    return "\n".join(lines)
