"""The CSV tables of the vendor's profiler (github.com/Ascend/msopprof), with only the columns that are modelled."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ascemu.emu import CoreId, Event, Result
from ascemu.isa import AIC, AIV, CORE, Architecture, Jump, Pipe, Statement

from ..common.text import csv_cell
from .accounting import Account
from .analysis import Analysis
from .describe import Operands, stack

# The names of units and cores in this file are the vendor's format, whatever we call them.
_UNITS = {
    AIC: {Pipe.M: "cube", Pipe.MTE1: "mte1", Pipe.MTE2: "mte2", Pipe.MTE3: "mte3", Pipe.FIX: "fixpipe"},
    AIV: {Pipe.V: "vec", Pipe.MTE2: "mte2", Pipe.MTE3: "mte3"},
}
_BANDWIDTHS = {AIC: {Pipe.MTE3, Pipe.FIX}, AIV: {Pipe.MTE2, Pipe.MTE3}, CORE: {Pipe.MTE2, Pipe.MTE3, Pipe.FIX}}
_QUEUES = {
    AIC: {Pipe.MTE1: "mte1", Pipe.MTE2: "mte2", Pipe.MTE3: "mte3", Pipe.M: "cube"},
    AIV: {Pipe.MTE2: "mte2", Pipe.MTE3: "mte3", Pipe.V: "vector"},
}
_UNITS[CORE], _QUEUES[CORE] = _UNITS[AIV] | _UNITS[AIC], _QUEUES[AIC] | _QUEUES[AIV]
_PREFIXES = {AIC: "aic", AIV: "aiv", CORE: "aic"}
_OP_TYPES = {AIC: "cube", AIV: "vector", CORE: "AI Core"}
_PIPES = {Pipe.S: "SCALAR", Pipe.V: "VECTOR", Pipe.M: "CUBE", Pipe.FIX: "FIXP"}
_OWN_WAITS = ("flag", "lock", "barrier", "result", "automatic")
NA = "NA"
Cell = str | int | float


def vendor_tables(profile: Analysis) -> Iterator[tuple[str, str]]:
    """Each file's path within the folder, and its text."""
    result = profile.result
    yield "OpBasicInfo.csv", _csv([_basic_info(result)])
    yield "PipeUtilization.csv", _csv([_utilisation(profile, index) for index in range(len(result.cores))])
    operands = Operands(result)
    for index, core in enumerate(result.cores):
        if (index, Pipe.S) in profile.lanes:
            name, tables = core_name(result.chip.arch, core.id), _Execution(profile, index, operands)
            yield f"simulator/{name}/{name}_instr_exe.csv", _csv(tables.instructions())
            yield f"simulator/{name}/{name}_code_exe.csv", _csv(tables.lines())


def core_name(arch: Architecture, core: CoreId) -> str:
    if core.kind is CORE:
        return f"core{core.block}"
    if core.kind is AIC:
        return f"core{core.block}.cubecore0"
    group, place = (core.block, core.subblock) if core.mixed else divmod(core.block, arch.cores[core.kind].per_group)
    return f"core{group}.veccore{place}"


def _union(spans: Iterable[tuple[float, float]]) -> float:
    """The time that any of the spans covers."""
    total = reach = 0.0
    for start, end in sorted(spans):
        if end > reach:
            total, reach = total + end - max(start, reach), end
    return total


def _cell(value: Cell) -> str:
    if isinstance(value, str):
        return csv_cell(value)
    return f"{value:.6f}" if isinstance(value, float) else str(value)


def _csv(rows: Sequence[Mapping[str, Cell]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(row) for row in rows[:1]] + [list(map(_cell, row.values())) for row in rows])
    return text.getvalue()


def _basic_info(result: Result) -> dict[str, Cell]:
    kinds = [core.id.kind for core in result.cores]
    is_mixed = len(set(kinds)) > 1
    return {
        "Op Name": result.kernel.name,
        "Op Type": "mix" if is_mixed else _OP_TYPES[kinds[0]],
        "Task Duration(us)": float(result.time_us),
        "Block Dim": result.blocks,
        "Mix Block Dim": kinds.count(AIV) if is_mixed else NA,
        "Current Freq": round(result.chip.clock_mhz),
        "Rated Freq": round(result.chip.clock_mhz),
    }


def _utilisation(profile: Analysis, index: int) -> dict[str, Cell]:
    core, clock = profile.result.cores[index], float(profile.result.chip.clock_mhz)
    accounts = profile.cores[index]
    is_whole = not any(part.cause == "unrecorded" for it in accounts.values() for part in it.busy + it.stalled)
    row: dict[str, Cell] = {"block_id": core.id.block}
    if core.id.kind is not CORE:
        row["sub_block_id"] = "cube0" if core.id.kind is AIC else f"vector{core.id.subblock}"
    for kind, spec in profile.result.chip.arch.cores.items():
        own: dict[str, Cell] = {"time(us)": core.cycles / clock, "total_cycles": core.cycles}
        for pipe, name in (_UNITS[kind] | {Pipe.S: "scalar"}).items():
            if pipe not in spec.pipes:
                continue
            busy = core.pipes[pipe.name].busy
            own |= {f"{name}_time(us)": busy / clock, f"{name}_ratio": busy / (core.cycles or 1)}
            if pipe in _BANDWIDTHS[kind]:
                moved = sum(event.traffic.size for event in profile.lanes.get((index, pipe), ()) if event.traffic)
                own[f"{name}_active_bw(GB/s)"] = moved * clock / 1000 / busy if busy and is_whole else NA
        for name, cycles in _scalar_stalls(accounts[Pipe.S], _QUEUES[kind]):
            own[f"scalar_{name}_time(us)"] = cycles / clock if is_whole else NA
        row |= {f"{_PREFIXES[kind]}_{name}": value if kind is core.id.kind else NA for name, value in own.items()}
    return row


def _scalar_stalls(scalar: Account, queues: Mapping[Pipe, str]) -> Iterator[tuple[str, int]]:
    for pipe, name in queues.items():
        yield f"{name}_stall", sum(n for part, n in scalar.stalled.items() if part.what == f"full {pipe.name} queue")
    yield "wait", sum(cycles for part, cycles in scalar.stalled.items() if part.cause in _OWN_WAITS)


class _Execution:
    """One core's instructions, each from its start to its completion."""

    def __init__(self, profile: Analysis, index: int, operands: Operands) -> None:
        result, self.operands = profile.result, operands
        core = result.cores[index]
        self.clock = float(result.chip.clock_mhz)
        code = zip(result.kernel.code.get(core.id.kind, ()), core.counts or (), strict=False)
        self.ran = {statement: (address, count) for address, (statement, count) in enumerate(code) if count}
        self.events: dict[Statement | None, list[Event]] = defaultdict(list)
        for pipe in result.chip.arch.cores[core.id.kind].pipes[1:]:
            for event in profile.lanes.get((index, pipe), ()):
                if event.kind != "unit-flag":
                    self.events[event.statement].append(event)
        self.first = {event.statement: event for event in reversed(profile.lanes[index, Pipe.S]) if event.form}
        self.scalar: dict[Statement | None, int] = defaultdict(int)
        scalar = profile.cores[index][Pipe.S]
        for part, cycles in (scalar.busy + scalar.stalled).items():
            self.scalar[part.statement] += cycles

    def _times(self, statements: Iterable[Statement]) -> dict[str, Cell]:
        statements = list(statements)
        spans = [(event.start, event.end) for statement in statements for event in self.events[statement]]
        scalar = sum(self.scalar[statement] for statement in statements if not self.events[statement])
        return {
            "call_count": sum(self.ran[statement][1] for statement in statements),
            "cycles": round(sum(end - start for start, end in spans)) + scalar,
            "running_time(us)": (_union(spans) + scalar) / self.clock,
        }

    def instructions(self) -> list[dict[str, Cell]]:
        rows: list[dict[str, Cell]] = []
        for statement, (address, _) in self.ran.items():
            event = next(iter(self.events[statement]), self.first.get(statement))
            pipe = event.pipe if event else Pipe.S
            name = "FLOWCTRL" if isinstance(statement.instruction.function, Jump) else _PIPES.get(pipe, pipe.name)
            detail = "".join(f"{key}:{value}," for key, value in self.operands(event).items()) if event else ""
            rows.append(
                {"instr": statement.name, "addr": address, "pipe": name, **self._times([statement]), "detail": detail}
            )
        return rows

    def lines(self) -> list[dict[str, Cell]]:
        lines: dict[tuple[str, int], list[Statement]] = defaultdict(list)
        for statement in self.ran:
            for at in stack(statement.location):
                lines[at.file, at.line].append(statement)
        return [{"code": f"{file}:{line}", **self._times(own)} for (file, line), own in sorted(lines.items())]
