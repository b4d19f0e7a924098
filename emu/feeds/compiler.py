"""Turns a core's code into the source of a Python generator, with registers as local variables.

The generator does arithmetic and branches itself, and fills a `ScalarUnit`'s `items` and `late` with the rest. It
yields to end its turn, and when it needs a value.

Control flow is a chain of `if pc <= start:` blocks inside one `while True:` for each loop, so falling through costs
nothing and any statement can be jumped to. Its other variables are:

- `x5`: register 5. Beside it `t5` is its `Tag`, and `u5` the note that its load is over once `x5` is read. Those two
  exist only where a load can reach.
- `k3_5`: what register 5 held for a run of calls that has not been appended yet.
- `h12`: how often the block that starts at statement 12 has run.
- `n`, `e`: the scalar instructions that no item counts yet, and their cycles beyond one each.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from ascemu.isa import CALL_DEPTH, HELPERS, PLACE, REGISTERS, Alu, Data, Guard, Jump, Register, Space, signed

from ..decode.binding import Binder, Call, Calls
from ..decode.memo import Memo
from ..decode.sites import Site
from .feed import END, TURN, ScalarWork, Tainted, combine
from .flow import Flow, Loop, inputs_of, is_load, result_of
from .runs import Run, Sum

SPIN = 100_000
"""Scalar instructions in a row after which a turn ends, at the next backward jump."""
_NESTING = 12
_RUN = 24
"""The most items in one look-up. Longer runs would be met again less often."""


def _scalar_work(counts: int | tuple[int, int]) -> ScalarWork:
    """From `n`, or from `n` and `e`."""
    instructions, extra = counts if isinstance(counts, tuple) else (counts, 0)
    return ScalarWork(instructions, instructions + extra)


def _nested(loops: Sequence[Loop]) -> dict[int, int]:
    """Where each loop starts and ends, once those that cross have been stretched to nest."""
    ends: dict[int, int] = {}
    outermost: list[int] = []
    for start, end in reversed(loops):
        while outermost and outermost[-1] < end:
            end = max(end, ends[outermost.pop()])
        ends[start] = end
        outermost.append(start)
    return ends


class Writer:
    """Its `lines` define the generator `run`, given the `constants`. In `stepping` form each statement is a block."""

    def __init__(self, sites: Sequence[Site], flow: Flow, binder: Binder, stepping: bool, spin: int) -> None:
        self.sites, self.flow, self.binder, self.stepping, self.spin = sites, flow, binder, stepping, spin
        self.leaders = list(range(len(sites) + 1)) if stepping else flow.leaders
        self.block_end = dict(pairwise(self.leaders))
        self.loop_end = _nested(flow.loops)
        self.lines: list[str] = []
        self.statement_at: list[int] = []
        """For each line."""
        # Equal notes are one object, which makes comparing the cores' batches quick.
        self.work: Memo[Any, ScalarWork] = Memo(_scalar_work)
        self.constants: dict[str, Any] = {**HELPERS, "wrap": signed, "combine": combine, "Tainted": Tainted}
        self.constants["work"] = self.work
        self.index = self.depth = 0
        # Within a block: what is yet to be appended or counted, and how often each register may have overflowed.
        self.run, self.end_of_block = Run(), 0
        self.sums: dict[int, Sum] = {}
        """By temporary: the values for the next call that have not been worked out."""
        self.counted = self.extra = 0
        self.carried = False
        self.loose: dict[int, int] = {}
        self.tally = self.rewind = ""
        self.exposed = self.flow.exposed(self.leaders)
        self.has_extra = any(self._extra(site) for site in self.sites)

        statements = self.flow.code
        used = {result_of(s) for s in statements} | {r for s in statements for _, r in inputs_of(s)}
        tagged = {register for state in self.flow.loaded for register in state.derived}
        self.emit(f"def run(core, items, late, {', '.join(PLACE)}):")
        self.depth = 1
        self.emit("pc = n = e = 0; stack = []")
        for name in [f"x{r}" for r in used] + [f"h{start}" for start in self.block_end]:
            self.emit(f"{name} = 0")
        for register in tagged:
            self.emit(f"t{register} = u{register} = None")
        self.loop(Loop(0, len(statements)), whole=True)
        self.index = len(statements)
        self.emit(f"items.append({self.ticks()})")
        self.emit(f"while True: yield {END}")

    def emit(self, line: str) -> None:
        self.lines.append(" " * self.depth + line)
        self.statement_at.append(self.index)

    def loop(self, loop: Loop, whole: bool = False) -> None:
        self.emit("while True:")
        self.depth += 1
        index = loop.start
        while index < loop.end:
            inner = Loop(index, self.loop_end.get(index, index))
            if inner.end > index and (whole or index != loop.start) and self.depth < 2 * _NESTING:
                self.emit(f"if pc < {inner.end}:")
                self.depth += 1
                self.emit(f"if pc < {index}: pc = {index}")
                self.counted_loop(inner)
                self.emit(f"if pc < {index}:")
                self.emit(f" if pc < {loop.start}: break")
                self.emit(" continue")
                index = inner.end
            else:
                self.emit(f"if pc <= {index}:")
                self.depth += 1
                self.block(index, loop)
                index = self.block_end[index]
            self.depth -= 1
        self.emit("break")
        self.depth -= 1

    def counted_loop(self, loop: Loop) -> None:
        """A loop of plain arithmetic keeps no count of its instructions: that follows from its blocks' counts."""
        if self.stepping or not all(self._is_plain(index, loop) for index in range(*loop)):
            self.loop(loop)
            return
        starts = [index for index in range(*loop) if index in self.block_end]
        self.tally = " + ".join(f"{self.block_end[start] - start} * h{start}" for start in starts)
        self.rewind = f"n -= {self.tally}; stop = h{loop.start} + {self.spin // (loop.end - loop.start)}"
        self.emit(self.rewind)
        self.loop(loop)
        self.emit(f"n += {self.tally}")
        self.tally = ""

    def _is_plain(self, index: int, loop: Loop) -> bool:
        site, jump = self.sites[index], self.flow.jumps.get(index)
        if any(register in self.flow.loaded[index].derived for _, register in inputs_of(site.statement)):
            return False
        if jump:
            return jump.kind in ("branch", "jump") and not index >= self.flow.targets[index] != loop.start
        return isinstance(site.statement.instruction.function, Alu) and not self._extra(site)

    def block(self, start: int, loop: Loop) -> None:
        self.index, self.end_of_block, self.carried, self.loose = start, self.block_end[start], True, {}
        if self.stepping:
            self.emit(f"items.append({self.ticks()}); n = e = 0; yield {start}")
        self.emit(f"h{start} += 1")
        for index in range(start, self.block_end[start]):
            self.index = index
            site = self.sites[index]
            self.note_reads(site)
            if index in self.flow.jumps:
                self.jump(site, loop)
                return
            if isinstance(site.statement.instruction.function, Alu):
                self.calculate(site)
            else:
                self.issue(site)
        self.close()

    def ticks(self, instructions: int = 0, extra: int = 0) -> str:
        """The note for the work that the variables count, and some more."""
        n, e = f"n + {instructions}" if instructions else "n", f"e + {extra}" if extra else "e"
        return f"work[{n}, {e}]" if self.has_extra else f"work[{n}]"

    def _extra(self, site: Site) -> int:
        function = site.statement.instruction.function
        if isinstance(function, Alu) and function.timed_as:
            return int(self.binder.chip[f"scalar.{function.timed_as}"]) - 1
        return 0

    def log_ticks(self) -> None:
        """Put the scalar work so far among the items."""
        if self.carried:
            self.flush()
            self.emit(f"items.append({self.ticks(self.counted, self.extra)}); n = e = 0")
            self.carried = False
        elif self.counted:
            self.run.add({(): self.work[self.counted, self.extra]}, [])
        self.counted = self.extra = 0

    def flush(self) -> None:
        run, self.run = self.run, Run()
        if len(run):
            name, table = f"run{len(self.lines)}", self.binder.runs(run.chooser())
            self.constants[name] = table if run.variables else table[()]
            self.emit(f"items += {name}[{', '.join(run.variables)}]" if run.variables else f"items += {name}")
        if run.late:
            self.emit(f"late += ({', '.join(map(str, run.late))},)")

    def set_aside(self, register: int) -> None:
        """Before a register is written: keep its value for the run."""
        if self.run.rename(f"x{register}", kept := f"k{len(self.run)}_{register}"):
            self.emit(f"{kept} = x{register}")

    def defer_sum(self, site: Site) -> bool:
        """If a statement only adds a constant to a register for the next call's sake, leave that to the run."""
        code, result, values = self.flow.code, result_of(site.statement), self.operands(site).values()
        registers = [value.number for value in values if isinstance(value, Register)]
        if self.stepping or not site.statement.instruction.function.is_sum or len(registers) != 1:
            return False
        if result < REGISTERS or result in self.exposed or registers[0] >= REGISTERS or self.tag(site):
            return False
        is_taken = result in self.flow.loaded[self.index].derived  # its old tag would have to be cleared
        has_call = False
        for index in range(self.index + 1, self.end_of_block):
            function, writes = code[index].instruction.function, result_of(code[index])
            reads = any(register == result for _, register in inputs_of(code[index]))
            if has_call or isinstance(function, Alu | Jump | Guard):
                is_taken |= reads or (not has_call and (writes == registers[0] or not isinstance(function, Alu)))
            else:
                has_call = True
            if is_taken or writes == result:
                break
        if is_taken or not has_call:
            return False
        self.sums[result] = Sum(f"x{registers[0]}", sum(value for value in values if isinstance(value, int)))
        self.loose.pop(result, None)
        return True

    def operand(self, value: int | Register) -> Sum:
        return self.sums.get(value.number, Sum(_text(value))) if isinstance(value, Register) else Sum(_text(value))

    def close(self) -> None:
        """Bring the variables up to date, as they must be between blocks."""
        self.flush()
        reads = {register for _, register in inputs_of(self.sites[self.index].statement)}
        for register in sorted(self.loose.keys() & (self.exposed | reads)):
            self.exact(Register(register))
        if self.counted and not self.tally:
            self.emit(f"n += {self.counted}" + (f"; e += {self.extra}" if self.extra else ""))
        self.counted = self.extra = 0

    def exact(self, value: int | Register) -> str:
        """An operand's text, with a register wrapped to 64 bits first."""
        if isinstance(value, Register) and self.loose.pop(value.number, 0):
            name = f"x{value.number}"
            self.emit(f"if {name}.bit_length() > 63: {name} = wrap({name})")
        return _text(value)

    def operands(self, site: Site) -> dict[str, int | Register]:
        given = site.statement.operands
        return {name: self.binder.known(given[name]) for name in "abc" if name in given}  # type: ignore[arg-type]

    def tag(self, site: Site, names: Callable[[str], bool] = lambda name: True) -> str:
        """The text for what some of a statement's inputs derive from; empty if surely from no load."""
        derived = self.flow.loaded[self.index].derived
        tags = sorted({f"t{r}" for name, r in inputs_of(site.statement) if r in derived and names(name)})
        return f"(({' or '.join(tags)}) and combine({', '.join(tags)}))" if len(tags) > 1 else "".join(tags)

    def note_reads(self, site: Site) -> None:
        unread = self.flow.loaded[self.index].unread
        for register in sorted(unread & {register for _, register in inputs_of(site.statement)}):
            self.flush()
            self.emit(f"if u{register}: items.append(u{register}); u{register} = None")

    def calculate(self, site: Site) -> None:
        statement = site.statement
        alu: Alu = statement.instruction.function
        self.counted += 1
        self.extra += self._extra(site)
        if self.defer_sum(site):
            return
        if result := result_of(statement):
            self.set_aside(result)
        values = self.operands(site)
        if alu.compares or alu.divides:
            self.note_margin(site, is_division=alu.divides)
        depth = max((self.loose.get(v.number, 0) for v in values.values() if isinstance(v, Register)), default=0)
        # Wrapping costs more than the arithmetic, so it waits until it matters or the number grows long.
        lazy = alu.modular and depth < 3
        texts = {name: _text(value) if lazy else self.exact(value) for name, value in values.items()}
        types = dict(zip(("to", "of"), (dtype.name.upper() for dtype in statement.types), strict=False))
        python = alu.python.format(**texts, **types)
        if alu.divides and (isinstance(values["b"], Register) or not values["b"]):
            python = f"({python}) if {texts['b']} else core.fail({self.name(site)}, 'division by zero') or 0"
        tag = self.tag(site)
        self.emit(f"x{result} = {python}" if result else python)
        if result:
            masked = alu.masks and any(isinstance(value, int) and value >= 0 for value in values.values())
            self.loose.pop(result, None)
            if looseness := 0 if masked else depth * lazy + alu.overflows:
                self.loose[result] = looseness
            before = self.flow.loaded[self.index]
            if tag or result in before.derived:
                self.emit(f"t{result} = {tag or None}" + (f"; u{result} = None" if result in before.unread else ""))

    def note_margin(self, site: Site, is_division: bool = False) -> None:
        if margins := self.binder.margins:
            self.constants |= {"compared": margins.note, "divided": margins.note_division}
            a, b = (f"wrap({_text(value)})" for value in self.operands(site).values())
            self.emit(f"{'divided' if is_division else 'compared'}('{site.core.kind}{site.index}', {a}, {b})")

    def name(self, site: Site) -> str:
        self.constants[f"s{site.index}"] = site
        return f"s{site.index}"

    def calls(self, site: Site) -> Calls:
        def make(key: int | tuple[int, ...]) -> Call:
            values = map(signed, key if isinstance(key, tuple) else (key,))
            return Call(site, site.fixed | dict(zip(site.keyed, values, strict=True)), len(site.late))

        return self.binder.calls(make)

    def issue(self, site: Site) -> None:
        statement = site.statement
        guard = statement.instruction.function if isinstance(statement.instruction.function, Guard) else None
        kinds = {operand.name: operand for operand in statement.form.operands}
        if tag := self.tag(site, lambda name: not kinds[name].is_late or kinds[name].space is Space.GM):
            use = "a branch" if guard else "an address or another operand"
            self.emit(f"if {tag}: core.use({self.name(site)}, {tag}, {use!r})")
        if guard:
            self.close()
            condition = self.binder.known(statement.operands[guard.operand])  # type: ignore[arg-type]
            self.emit(f"if {_text(condition)}: n += 1")
            self.emit("else:")
            self.depth += 1
            self.carried = True
        # A key is wrapped only when it is first met, and a late operand when the batch is read.
        if self.stepping:
            for value in site.late:
                self.exact(value)
        keys, late = list(map(self.operand, site.keyed.values())), list(map(self.operand, site.late))
        self.sums.clear()
        self.log_ticks()
        if tag := self.tag(site, lambda name: kinds[name].is_late and isinstance(kinds[name].kind, Data)):
            self.flush()
            self.emit(f"if {tag} and {tag}.taint: items.append(Tainted({tag}.taint))")
        self.run.add(self.calls(site), keys)
        self.run.late += late
        if len(self.run) > _RUN or site.has_result or statement.form.holds_dispatch:
            self.flush()
        if is_load(statement):
            result = result_of(statement)
            self.loose.pop(result, None)
            self.emit(f"x{result}, u{result}, t{result} = yield")
        elif site.has_result or statement.form.holds_dispatch:
            self.emit("yield")
        if guard:
            self.depth -= 1
            self.carried = True

    def jump(self, site: Site, loop: Loop) -> None:
        index, jump = self.index, self.flow.jumps[self.index]
        self.counted += 1
        self.close()
        if jump.kind == "halt":
            self.emit(f"pc = {len(self.sites)}")
        elif jump.kind == "return":
            self.emit("if stack: pc = stack.pop()")
            self.emit(f"else: core.fail({self.name(site)}, 'ret with no call'); pc = {len(self.sites)}")
            self.emit(f"if pc <= {index}:")
            self.depth += 1
            self.end_turn(loop)
            self.emit(f"if pc < {loop.start}: break")
            self.emit("continue")
            self.depth -= 1
        elif jump.kind == "call":
            self.emit(f"if len(stack) == {CALL_DEPTH}:")
            self.emit(f" core.fail({self.name(site)}, 'calls nest over {CALL_DEPTH} deep'); pc = {len(self.sites)}")
            self.goto("else", loop, f"stack.append({index + 1})")
        else:
            if tag := self.tag(site):
                self.emit(f"if {tag} and core.branch({self.name(site)}, {tag}, {self.views(index)}):")
                self.emit(f" items.append({self.ticks()}); n = e = 0; yield")
            if jump.kind == "branch":
                self.note_margin(site)
            texts = {name: _text(value) for name, value in self.operands(site).items()}
            self.goto(f"if {jump.python.format(**texts) or True}", loop)

    def views(self, branch: int) -> str:
        """The scalar state at a branch, as its loop sees it during one stay and as the whole code does.

        If either comes round unchanged, only a change in memory can end the spinning.
        """
        loop, whole = self.flow.steered(branch), Loop(0, len(self.sites))
        if not loop:
            return "()"
        views = {-1: [f"x{register}" for register in self.flow.relevant(whole)]}
        if loop.holds(branch):
            views[loop.start] = [f"x{register}" for register in self.flow.relevant(loop)]
            views[loop.start] += [f"h{start}" for start in self.flow.entrances(loop)]
        return ", ".join(f"({', '.join([str(scope), *names, '*stack'])})" for scope, names in views.items())

    def goto(self, condition: str, loop: Loop, first: str = "") -> None:
        target = self.flow.targets[self.index]
        self.emit(f"{condition}:")
        self.depth += 1
        self.emit(f"pc = {target}" + (f"; {first}" if first else ""))
        if target <= self.index:
            self.end_turn(loop)
            self.emit("continue" if target >= loop.start else "break")
        self.depth -= 1

    def end_turn(self, loop: Loop) -> None:
        pause = f"items.append({self.ticks()}); n = e = 0; yield"
        if self.tally:
            self.emit(f"if h{loop.start} > stop: n += {self.tally}; {pause}; {self.rewind}")
        else:
            self.emit(f"if n > {self.spin} or len(items) > {TURN}: {pause}")


def _text(value: int | Register) -> str:
    return f"x{value.number}" if isinstance(value, Register) else f"({value})"
