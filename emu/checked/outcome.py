"""From a launch that has ended to its result, with the findings that only the end can show."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ascemu.isa import PIPES, CoreKind, Diagnostic, Mark

from ..hazards import deadlock, fixes
from ..hazards.findings import finding
from ..hazards.races import describe_bytes
from ..options import INSTRUCTION_LIMIT
from ..result import CoreResult, PipeTime, Result
from .core import Core

if TYPE_CHECKING:
    from .launch import Launch

_SKIPPING = ("out-of-bounds", "misaligned", "operand-range")
"""Findings that skip an instruction, so that an unwritten output is no news."""


def collect(launch: "Launch", limit: str) -> Result:
    """`limit` is the one that cut the run short, if any did."""
    diagnostics = _diagnostics(launch, limit)
    fixes.propose(launch.kernel, diagnostics, launch.binder.flags)
    return Result(
        kernel=launch.kernel,
        chip=launch.chip,
        blocks=launch.layout.blocks,
        cycles=round(launch.clock.end),
        time_us=launch.clock.time_us,
        instructions=launch.instructions,
        stdout="".join(text for core in launch.cores for text in core.printed),
        cores=[_core_result(launch, core) for core in launch.cores],
        diagnostics=diagnostics,
        counts=_counts(launch),
        parameters=dict(launch.binder.parameters),
        addresses={name: (tensor.address, tensor.size) for name, tensor in launch.tensors.items()},
        waived=len(launch.findings.waived),
        timeline=launch.clock.timeline,
        shared_time=launch.clock.has_shared,
    )


def _diagnostics(launch: "Launch", limit: str) -> list[Diagnostic]:
    if limit:
        _report_limit(launch, limit)
    elif not launch.stuck:
        for statement, found, cores in launch.left_set:
            launch.findings.add(found.code, (statement,), cores, partial(copy, found))
        launch.signals.report_left_set()
    elif not launch.is_aborted:
        deadlock.report(launch, sorted(launch.stuck, key=lambda core: core.index))
    diagnostics = launch.findings.diagnostics()
    if not launch.stuck and not any(found.code in _SKIPPING for found in diagnostics):
        diagnostics += _unwritten(launch)
    return diagnostics


def _report_limit(launch: "Launch", limit: str) -> None:
    where = {core.stopped_at: core for core in reversed(launch.stuck) if core.stopped_at}
    marks = [Mark(at, f"{core.name} stood here") for at, core in reversed(where.items())]
    message = f"the run was stopped after more than {limit}"
    help = "look for a loop that never ends, or raise --instruction-limit"
    help += f" above {INSTRUCTION_LIMIT:,}" * (launch.instructions <= launch.options.instruction_limit)
    found = finding("instruction-limit", message, *marks[:8], help=help)
    launch.findings.add(found.code, (), launch.stuck, lambda: found)


def _unwritten(launch: "Launch") -> Iterator[Diagnostic]:
    for name, declared in launch.kernel.tensors.items():
        tensor = launch.tensors[name]
        if declared.role == "output" and tensor.size and "unwritten-output" not in launch.options.waive:
            edges = np.concatenate([[0], tensor.written().ravel(), [tensor.size]]).reshape(-1, 2)
            if len(gaps := edges[edges[:, 0] < edges[:, 1]]):
                at = Mark(declared.location, "they hold zeros here, and anything on the chip")
                yield finding("unwritten-output", f"nothing wrote {describe_bytes(gaps, name)}", at)


def _counts(launch: "Launch") -> dict[CoreKind, list[int]]:
    totals = {kind: [0] * len(launch.kernel.code.get(kind, ())) for kind in launch.layout.kinds}
    for (kind, progress), alike in Counter((core.id.kind, core.counts) for core in launch.cores).items():
        counts = launch.frontend.counts(kind, progress)
        totals[kind] = [total + count * alike for total, count in zip(totals[kind], counts, strict=True)]
    return totals


def _core_result(launch: "Launch", core: Core) -> CoreResult:
    start, cycles, pipes = launch.clock.results.get(core.index) or (0, 0, {pipe.name: PipeTime() for pipe in PIPES})
    counts = launch.frontend.counts(core.id.kind, core.counts) if launch.options.trace else None
    return CoreResult(core.id, start, cycles, pipes, core.instructions, core.stopped_at, counts, core.state)
