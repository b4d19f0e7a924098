"""The steps of a traced run, for the brute-force graph. Footprints come from each form, element by element."""

from unittest.mock import patch

import numpy as np
from ascemu.emu.checked.group import Group
from ascemu.isa.mode import Mode

from ascemu.isa import Context, Pipe, Pointer, Register, Space, effects

from .graph import LINE, Graph, Step

CODES = ("race", "missing-barrier", "cross-core-race", "stale-cache", "flag-double-set")
EVENTS = 1_000_000


def reported(result, line=lambda at: at):
    found = (each for each in result.diagnostics if each.code in CODES)
    return {(each.code, frozenset(line(mark.location) for mark in each.marks)) for each in found}


def pairs(findings):
    """Two lines that race in their latest rounds need not also be named for a stale line of an earlier round."""
    racing = {lines for code, lines in findings if code.endswith("race")}
    return {(code, lines) for code, lines in findings if code != "stale-cache" or lines not in racing}


def trace(trial):
    """A traced run and its graph. A trace lacks the footprints that depend on data, so those are noted."""
    performed, perform = {}, Group._on_pipe

    def note(group, entry, *rest):
        performed.update({(index, entry.number): entry.op.effect for index in group.indices})
        perform(group, entry, *rest)

    with patch.object(Group, "_on_pipe", note):
        result = trial.run(trace=EVENTS)
    return result, graph_of(result, performed)


def graph_of(result, performed=None):
    assert not result.timeline.dropped
    events = [{} for _ in result.cores]
    for event in result.timeline.events:
        if event.form is not None:
            events[event.core].setdefault(event.number, event)
    known = {}
    return Graph(
        {
            (core.id.kind.value, core.id.block, core.id.subblock): _steps(result, core.id.kind, each, known, performed)
            for core, each in zip(result.cores, events, strict=True)
        }
    )


def _bits(access):
    if access.is_empty:
        return 0
    starts = access.addresses()
    starts = starts.ravel() if access.lanes is None else starts[np.broadcast_to(access.lanes, starts.shape)]
    touched = np.zeros(starts.max() + access.dtype.itemsize + _ROOM, bool)
    touched[(starts[:, None] + np.arange(access.dtype.itemsize) + _ROOM).ravel()] = True
    return int.from_bytes(np.packbits(touched, bitorder="little").tobytes(), "little")


_ROOM = 1 << 15
"""For offsets below a GM operand."""


def _first_use(code, load):
    """The index of the first statement below a load that reads its register."""
    register = code[load].operands["rd"]
    for index in range(load + 1, len(code)):
        inputs = [value for name, value in code[index].operands.items() if name != "rd"]
        if any(register in (value if isinstance(value, tuple) else [value]) for value in inputs):
            return index
    return len(code)


def _steps(result, kind, events, known, performed):
    code = result.kernel.code[kind]
    index_of = {statement: index for index, statement in enumerate(code)}
    settings, steps, unused = {}, [], []
    for _, event in sorted(events.items()):
        statement, index = event.statement, index_of[event.statement]
        key = event.form, frozenset(settings.items())
        if key not in known:
            at = Context(
                statement.instruction,
                statement.types,
                result.chip.arch.cores[kind],
                Mode(settings),
                lambda access: None,
            )
            known[key] = event.form.resolve(at), {}
        effect, prints = known[key]
        if isinstance(effect, effects.Dependent):
            effect = performed[event.core, event.number]
        settings = {**settings, **getattr(effect, "changes", {})}
        step, reads, writes = _step(statement, effect)
        assert Pipe[step.pipe] in result.chip.arch.cores[kind].pipes
        step.large |= Pipe[step.pipe] in result.chip.arch.cores[kind].in_order and step.kind == "work"
        step.peer = next((write.peer for write in writes), None)
        late = [operand for operand in statement.form.operands if operand.is_late]
        address = next((v for o, v in zip(late, event.values, strict=False) if isinstance(o.kind, Pointer)), 0)
        address &= (1 << 44) - 1
        below = [(start, name) for name, (start, _) in result.addresses.items() if start <= address]
        start, tensor = max(below, default=(0, ""))
        for accesses, footprint in ((reads, step.reads), (writes, step.writes)):
            for access in accesses:
                if access.space not in (Space.REG, Space.SPARSE):
                    if access not in prints:
                        prints[access] = _bits(access)
                    name, shift = (f"gm:{tensor}", address - start) if access.space is Space.GM else (access.space, 0)
                    footprint[name] = footprint.get(name, 0) | prints[access] << shift >> _ROOM
        if isinstance(effect, effects.Flush):
            step.flush = "all" if effect.entire else (f"gm:{tensor}", (address - start) // LINE)
        step.uses = tuple(load for load, at, use in unused if not at < index < use)
        unused = [entry for entry in unused if entry[0] not in step.uses]
        if isinstance(effect, effects.Load) and isinstance(statement.operands["rd"], Register):
            unused.append((step, index, _first_use(code, index)))
        steps.append(step)
    return steps


def _step(statement, effect):
    """With its reads and its writes."""
    line, own = statement.location, (statement.instruction.pipe or Pipe.S).name
    match effect:
        case effects.Work(steps=parts, unit_flag=unit) if parts or own != "S":
            step = Step(line, own, "work", atomic=effect.atomic, large=effect.drains)
            if unit:
                step.units, step.flips = tuple(unit.units.tolist()), unit.flips
            return step, [*effect.touches, *(read for p in parts for read in p.reads)], [p.write for p in parts]
        case effects.Load(access, _, cached):
            return Step(line, "S", "access", cached=cached), [access], []
        case effects.Store(access, cached, atomic):
            return Step(line, "S", "access", cached=cached, atomic=atomic), [], [access]
        case effects.Flush():
            step = Step(line, "S", "access")
        case effects.SetFlag(flag):
            step = Step(line, flag.src.name, "set", flag=flag)
        case effects.WaitFlag(flag):
            step = Step(line, flag.dst.name, "wait", flag=flag)
        case effects.Barrier(Pipe.ALL):
            step = Step(line, "S", "drain")
        case effects.Barrier(pipe):
            step = Step(line, pipe.name, "fence" if pipe is Pipe.S else "barrier")
        case effects.Signal(pipe, mode, id, _, peer):
            step = Step(line, pipe.name, "signal", flag=(mode, id + 16 * (peer or 0)))
        case effects.WaitSignal((id, peer), pipe):
            step = Step(line, pipe.name, "await", flag=id if peer is None else (4, id + 16 * peer))
        case effects.GetLock(pipe, id, mode):
            step = Step(line, pipe.name, "get", flag=(id, mode))
        case effects.ReleaseLock(pipe, id, mode):
            step = Step(line, pipe.name, "release", flag=(id, mode))
        case _:
            step = Step(line, "S", "other")
    return step, [], []
