"""What `info` shows."""

from collections.abc import Sequence
from itertools import groupby

from ascemu.emu import CoreView
from ascemu.isa import (
    ATOMIC_OP,
    ATOMIC_TYPE,
    COUNTER_MODE,
    MASK,
    REGISTERS,
    WORD,
    Mode,
    Space,
    effects,
    lanes,
    mode,
    plural,
)

from ..common.text import table
from ..render import render_all
from .expressions import Undefined
from .formats import and_so_on, number
from .views import SHOWN, Lines, Views, mask_text, some


class Info(Views):
    def pipes(self, limit: int | None = SHOWN) -> Lines:
        debugger, core = self.debugger, self.debugger.cores[self.debugger.core.index]
        yield f"{core.name} at cycle {debugger.cycle}, oldest first:"
        for pipe, tasks in debugger.queues.items():
            if pipe == "S":
                at = self._at(core)
                yield "S: " + ", ".join(filter(None, [at and f"at {at}", debugger.state(core)]))
                continue
            yield f"{pipe}: {plural(len(tasks), 'instruction') if tasks else 'idle'}"
            rows = [[self.place(task), task.statement.name, debugger.status(task)] for task in tasks]
            yield from some(table(rows), limit)

    def flags(self) -> Lines:
        core, rows = self.debugger.core, []
        syncs = [(task.effect, task) for task in core.tasks]
        queued = [(it.flag, type(it), task) for it, task in syncs if isinstance(it, effects.SetFlag | effects.WaitFlag)]
        for flag in sorted({*core.flags, *(flag for flag, _, _ in queued)}, key=str):
            count = core.flags.get(flag, 0)
            row = [str(flag), "down" if count < 1 else "up" if count == 1 else f"up {count} times"]
            for kind in effects.SetFlag, effects.WaitFlag:
                lines = [self.source.name(self.debugger.line_of(t)) for f, k, t in queued if f == flag and k is kind]
                row.append(and_so_on(lines, 3))
            rows.append(row)
        for counter in sorted(core.signals, key=lambda it: (it.kind, it.number)):
            rows.append([f"{counter.kind}, id {counter.number}", f"count {max(core.signals[counter], 0)}", "", ""])
        locks = [(it, task) for it, task in syncs if isinstance(it, effects.GetLock | effects.ReleaseLock)]
        for id in sorted({it.id for it, _ in locks}):
            row = [f"lock {id}", "in use"]
            for side in effects.ReleaseLock, effects.GetLock:
                tasks = [task for it, task in locks if it.id == id and isinstance(it, side)]
                row.append(and_so_on([self.source.name(self.debugger.line_of(task)) for task in tasks], 3))
            rows.append(row)
        header = ["flag", "state", "sets in flight", "waits in flight"]
        yield from table([header, *rows]) if rows else [f"{core.name} has used no flag yet."]

    def registers(self, wanted: Sequence[str] = (), everything: bool = False) -> Lines:
        debugger, rows = self.debugger, []
        inner = [name for name in wanted if debugger.scope.is_lane_register(name)]
        if debugger.function and not wanted:
            walk = debugger.function.walk
            inner = sorted(walk.registers, key=lambda name: (name[0] == "p", int(name[1:])))
            inner += [name for name in lanes.names("a") if walk.scalar(name) is not None]
        has_scalars = not (debugger.function and self.source.out_of_reach)
        if has_scalars and not wanted:
            for index in range(1, REGISTERS):
                names = ", ".join(name for name, it in debugger.kernel.register_names.items() if it.number == index)
                value = debugger.core.register(index)
                if names or value or everything:
                    rows.append([f"x{index}", names, str(value), hex(value & WORD)])
        for name in (name for name in wanted if name not in inner):
            found = debugger.evaluate(name)
            rows.append([name, "", number(found), hex(found & WORD) if isinstance(found, int) else ""])
        lines = table(rows, "<<><") + table([self._lane_row(name.removeprefix("$").lower()) for name in inner])
        yield from lines or ["All registers are 0." if has_scalars else "No register has been written yet."]

    def _lane_row(self, name: str) -> list[str]:
        text, function = self.lanes(name, 4), self.debugger.function
        held = function.walk.registers.get(name) if function else None
        return [name, f"from {self.source.name(held.writer.location)}" if held else "", text]

    def modes(self) -> Lines:
        core, scope = self.debugger.core, self.debugger.scope
        now, rows = Mode(core.settings), []
        is_vector = Space.REG in scope.spec.spaces
        atomic = mode.ATOMIC_TYPES[now[ATOMIC_TYPE]]
        texts = {
            MASK: f"{now[MASK] >> 64:#x}, {now[MASK] & WORD:#x}: {mask_text(now)}",
            COUNTER_MODE: "counter" if now[COUNTER_MODE] else "normal",
            ATOMIC_TYPE: str(atomic or "none"),
            ATOMIC_OP: mode.ATOMIC_OPS[now[ATOMIC_OP]],
            mode.CTRL: hex(now.whole_ctrl(scope.arch.ctrl_apart)),
        }
        masking = [MASK, COUNTER_MODE] if is_vector else []
        written = [it for it in core.settings if it not in scope.arch.ctrl_apart]
        for setting in dict.fromkeys([*masking, ATOMIC_TYPE, mode.CTRL, *written]):
            setter = core.setters.get(setting)
            where = f"set at {self.source.name(setter.location)}" if setter else ""
            rows.append([setting.name.removeprefix("the "), texts.get(setting, hex(now[setting])), where])
        if is_vector:
            for name in scope.arch.data_registers:
                try:
                    rows.append([name.upper(), hex(int(self.debugger.evaluate(f"${name}"))), "as V has left it so far"])
                except Undefined:
                    continue
        yield f"{scope.core.name}, as its next instruction will see them:"
        yield from some(table(rows), None)

    def cores(self) -> Lines:
        debugger = self.debugger
        started, rows = [core for core in debugger.cores if core.is_started], []

        def standing(core: CoreView) -> tuple[str, str, str]:
            return "*" if core.index == debugger.core.index else "", self._at(core), debugger.state(core)

        for (star, at, state), alike in groupby(started, standing):
            first, *others = alike
            if others:
                rows.append(
                    [star, f"{first.index}-{others[-1].index}", f"{first.name} to {others[-1].name}", at, state]
                )
            else:
                rows.append([star, str(first.index), first.name, at, state])
        yield from table(rows, "<>")
        if rest := debugger.core_count - len(started):
            yield f"{plural(rest, 'more core')} will start as these end."

    def symbols(self) -> Lines:
        scope = self.debugger.scope
        kernel, stepper = scope.kernel, scope.stepper
        rows = [[name, "parameter", number(value)] for name, value in stepper.parameters.items()]
        for name, tensor in kernel.tensors.items():
            address = stepper.addresses[name][0] + scope.start(name)
            rows.append([name, tensor.role, f"{tensor.dtype}{list(stepper.shapes[name])} at {address:#x}"])
        for name, buffer in scope.buffers.items():
            slots = f"{buffer.slots} slots of " if buffer.slots > 1 else ""
            rows.append([name, f"in {buffer.space.name}", f"{slots}{buffer.size} bytes at {buffer.address:#x}"])
        rows += [[name, "constant", number(value)] for name, value in kernel.constants.items()]
        yield from table(rows) or ["The kernel declares nothing."]

    def points(self) -> Lines:
        rows = []
        for point in self.debugger.points:
            kind, hits = point.noun.lower(), plural(point.hits, "hit")
            if point.is_temporary:
                kind += " (once)"
            if not point.is_enabled:
                kind += " (disabled)"
            if point.ignore > 0:
                hits += f", ignores the next {point.ignore}"
            rows.append([str(point.number), kind, self.point(point), hits])
        yield from table(rows) or ["No breakpoints or watchpoints."]

    def findings(self, format: str) -> Lines:
        gap = "" if format == "line" else "\n"
        for index, found in enumerate(self.debugger.findings, 1):
            yield f"Finding {index}: {render_all([found], format)}{gap}"
        yield "`break finding N` stops at one." if self.debugger.findings else "A normal run has no findings."
