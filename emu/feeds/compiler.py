"""Turns a core's code into the source of a Python generator, with registers as local variables.

The generator appends to `log` a `Call` for each instruction that it does not do itself, and between them the count
of those that it does; late operands go to `late`. It yields to end its turn, and when it needs a value.

Control flow is a chain of `if pc <= start:` blocks inside one `while True:` for each loop, so falling through costs
nothing and any statement can be jumped to. Beside register `x5`, `t5` says what its value derives from, and `u5`
holds the load that counts as complete once `x5` is read. Both exist only where a load can reach.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from ascemu.isa import CALL_DEPTH, HELPERS, PLACE, REGISTERS, Alu, Chip, Data, Guard, Jump, Register, signed

from ..decode.binding import Site
from .flow import Flow, Loop, inputs_of, is_load, result_of

END = -1
"""What the generator yields once its core has halted."""
TURN = 1000
"""Entries of `log` after which a turn ends, at the next backward jump."""
SPIN = 100_000
"""Scalar instructions in a row after which a turn ends likewise."""
EXTRA = 32
"""A count in the log holds, from this bit up, the cycles beyond one for each instruction."""
FILE_NAME = "<kernel>"
_NESTING = 12

Code = Generator[int | None, Any, None]


def split_count(count: int) -> tuple[int, int]:
    """The instructions and the cycles that a count in the log stands for."""
    instructions = count & (1 << EXTRA) - 1
    return instructions, instructions + (count >> EXTRA)


class Program:
    """In `stepping` form, the generator also yields each statement's index before it runs it."""

    def __init__(self, sites: Sequence[Site], chip: Chip, stepping: bool = False, limit: int = SPIN) -> None:
        self.sites = sites
        self.flow = Flow([site.statement for site in sites])
        self.leaders = list(range(len(sites) + 1)) if stepping else self.flow.leaders
        writer = _Writer(self, chip, stepping, min(limit, SPIN))
        self._statement_at = writer.statement_at
        names = {**HELPERS, "wrap": signed, **writer.constants}
        exec(compile("\n".join(writer.lines), FILE_NAME, "exec"), names)
        self.start: Callable[..., Code] = names["run"]

    def position(self, code: Any, interrupted_at: int = 0) -> int:
        """The statement that a generator stands at, or that it stood at on some line when it was interrupted."""
        return self._statement_at[(code.gi_frame.f_lineno if code.gi_frame else interrupted_at) - 1]

    def registers(self, code: Any) -> list[int]:
        variables = code.gi_frame.f_locals
        return [signed(variables.get(f"x{number}", 0)) for number in range(REGISTERS)]

    def block_counts(self, code: Any) -> tuple[int, ...]:
        variables = code.gi_frame.f_locals
        return tuple([variables.get(f"h{start}", 0) for start in self.leaders[:-1]])

    def counts(self, block_counts: Sequence[int]) -> list[int]:
        """How often each statement ran."""
        if len(block_counts) == len(self.sites):
            return list(block_counts)
        blocks = zip(pairwise(self.leaders), block_counts, strict=True)
        return [count for (start, end), count in blocks for _ in range(start, end)]

    def counts_until(self, block_counts: Sequence[int], issued: Mapping[int, int], held: int) -> tuple[int, ...]:
        """The same for a core whose dispatch stopped for good at `held`, while its code may have run on.

        `issued` is exact, and so are the blocks that hold such a statement. Others may count too many rounds.
        """
        counts = self.counts(block_counts)
        for start, end in pairwise(self.leaders):
            exact = [index for index in range(start, end) if _is_issued(self.sites[index])]
            count = issued.get(exact[0], 0) if exact else counts[start]
            for index in range(start, end):
                counts[index] = count
                count -= index == held
        reached, todo = set(), [0]
        while todo:
            if (index := todo.pop()) < len(counts) and counts[index] > 0 and index not in reached:
                reached.add(index)
                if index != held or counts[index] > 1:
                    todo += self.flow.successors(index)
        return tuple(count * (index in reached) for index, count in enumerate(counts))


def _is_issued(site: Site) -> bool:
    """Whether it goes into the log each time that it runs."""
    return not isinstance(site.statement.instruction.function, Alu | Jump | Guard)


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


class _Writer:
    def __init__(self, program: Program, chip: Chip, stepping: bool, spin: int) -> None:
        self.spin = spin
        self.sites, self.flow, self.chip, self.stepping = program.sites, program.flow, chip, stepping
        self.block_end = dict(pairwise(program.leaders))
        self.loop_end = _nested(self.flow.loops)
        self.lines: list[str] = []
        self.statement_at: list[int] = []
        self.constants: dict[str, Any] = {}
        self.index = self.depth = 0
        # Within a block: what is yet to be appended or counted, and how often each register may have overflowed.
        self.logged: list[str] = []
        self.late: list[str] = []
        self.counted = 0
        self.carried = False
        self.loose: dict[int, int] = {}
        self.tally = self.rewind = ""
        self.exposed = self.flow.exposed(program.leaders)
        self.has_extra = any(self._extra(site) for site in self.sites)

        statements = self.flow.code
        used = {result_of(s) for s in statements} | {r for s in statements for _, r in inputs_of(s)}
        tagged = {register for state in self.flow.loaded for register in state.derived}
        self.emit(f"def run(core, log, late, {', '.join(PLACE)}):")
        self.depth = 1
        self.emit("pc = n = e = 0; stack = []")
        for name in [f"x{r}" for r in used] + [f"h{start}" for start in self.block_end]:
            self.emit(f"{name} = 0")
        for register in tagged:
            self.emit(f"t{register} = u{register} = None")
        self.loop(Loop(0, len(statements)), whole=True)
        self.index = len(statements)
        self.emit(f"log.append({self.ticks()})")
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
        self.index, self.carried, self.loose = start, True, {}
        if self.stepping:
            self.emit(f"log.append({self.ticks()}); n = e = 0; yield {start}")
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

    def ticks(self) -> str:
        return f"n + (e << {EXTRA})" if self.has_extra else "n"

    def _extra(self, site: Site) -> int:
        function = site.statement.instruction.function
        return (
            int(self.chip[f"scalar.{function.timed_as}"]) - 1 if isinstance(function, Alu) and function.timed_as else 0
        )

    def log_ticks(self) -> None:
        """Put the scalar work so far into the log."""
        if self.carried:
            self.flush()
            self.logged.append(self.ticks() + f" + {self.counted}" * bool(self.counted))
        elif self.counted:
            self.logged.append(str(self.counted))
        self.counted = 0

    def flush(self) -> None:
        for name, items in (("log", self.logged), ("late", self.late)):
            if items:
                self.emit(f"{name}.append({items[0]})" if len(items) == 1 else f"{name} += ({', '.join(items)})")
        if self.logged and self.carried:
            self.emit("n = e = 0" if self.has_extra else "n = 0")
            self.carried = False
        self.logged, self.late = [], []

    def close(self) -> None:
        """Bring the variables up to date, as they must be between blocks."""
        self.flush()
        reads = {register for _, register in inputs_of(self.sites[self.index].statement)}
        for register in sorted(self.loose.keys() & (self.exposed | reads)):
            self.exact(Register(register))
        instructions, extra = split_count(self.counted)[0], self.counted >> EXTRA
        if instructions and not self.tally:
            self.emit(f"n += {instructions}" + (f"; e += {extra}" if extra else ""))
        self.counted = 0

    def exact(self, value: int | Register) -> str:
        """An operand's text, with a register wrapped to 64 bits first."""
        if isinstance(value, Register) and self.loose.pop(value.number, 0):
            name = f"x{value.number}"
            self.emit(f"if {name}.bit_length() > 63: {name} = wrap({name})")
        return _text(value)

    def operands(self, site: Site) -> dict[str, int | Register]:
        given = site.statement.operands
        return {name: site.binder.known(given[name]) for name in "abc" if name in given}  # type: ignore[arg-type]

    def tag(self, site: Site, names: Callable[[str], bool] = lambda name: True) -> str:
        """The text for what some of a statement's inputs derive from; empty if surely from no load."""
        derived = self.flow.loaded[self.index].derived
        tags = sorted({f"t{r}" for name, r in inputs_of(site.statement) if r in derived and names(name)})
        return f"(({' or '.join(tags)}) and core.combine({', '.join(tags)}))" if len(tags) > 1 else "".join(tags)

    def note_reads(self, site: Site) -> None:
        unread = self.flow.loaded[self.index].unread
        for register in sorted(unread & {register for _, register in inputs_of(site.statement)}):
            self.flush()
            self.emit(f"if u{register}: log.append(u{register}); u{register} = None")

    def calculate(self, site: Site) -> None:
        statement = site.statement
        alu: Alu = statement.instruction.function
        self.flush()
        self.counted += 1 + (self._extra(site) << EXTRA)
        values = self.operands(site)
        depth = max((self.loose.get(v.number, 0) for v in values.values() if isinstance(v, Register)), default=0)
        # Wrapping costs more than the arithmetic, so it waits until it matters or the number grows long.
        lazy = alu.modular and depth < 3
        texts = {name: _text(value) if lazy else self.exact(value) for name, value in values.items()}
        types = dict(zip(("to", "of"), (dtype.name.upper() for dtype in statement.types), strict=False))
        python = alu.python.format(**texts, **types)
        if alu.divides and (isinstance(values["b"], Register) or not values["b"]):
            python = f"({python}) if {texts['b']} else core.fail({self.name(site)}, 'division by zero')"
        tag, result = self.tag(site), result_of(statement)
        self.emit(f"x{result} = {python}" if result else python)
        if result:
            masked = alu.masks and any(isinstance(value, int) and value >= 0 for value in values.values())
            self.loose.pop(result, None)
            if looseness := 0 if masked else depth * lazy + alu.overflows:
                self.loose[result] = looseness
            before = self.flow.loaded[self.index]
            if tag or result in before.derived:
                self.emit(f"t{result} = {tag or None}" + (f"; u{result} = None" if result in before.unread else ""))

    def name(self, site: Site) -> str:
        self.constants[f"s{site.index}"] = site
        return f"s{site.index}"

    def issue(self, site: Site) -> None:
        statement = site.statement
        guard = statement.instruction.function if isinstance(statement.instruction.function, Guard) else None
        kinds = {operand.name: operand for operand in statement.form.operands}
        if tag := self.tag(site, lambda name: not kinds[name].is_late or kinds[name].kind[0] == "gm"):
            use = "a branch" if guard else "an address or another operand"
            self.emit(f"if {tag}: core.use({self.name(site)}, {tag}, {use!r})")
        if guard:
            self.close()
            condition = site.binder.known(statement.operands[guard.operand])  # type: ignore[arg-type]
            self.emit(f"if {_text(condition)}: n += 1")
            self.emit("else:")
            self.depth += 1
            self.carried = True
        # The site wraps a key when it first meets it.
        keys, late = [_text(value) for _, value in site.keyed], [self.exact(value) for value in site.late]
        self.log_ticks()
        if tag := self.tag(site, lambda name: kinds[name].is_late and isinstance(kinds[name].kind, Data)):
            self.flush()
            self.emit(f"if {tag}: core.pass_on({tag})")
        if len(keys) == 1:  # indexing a subclass of dict is the slower way
            self.constants[f"g{site.index}"] = site.get
            self.logged.append(f"(g{site.index}({keys[0]}) or {self.name(site)}[{keys[0]}])")
        elif keys:
            self.logged.append(f"{self.name(site)}[{', '.join(keys)}]")
        else:
            self.constants[f"c{site.index}"] = site[()]
            self.logged.append(f"c{site.index}")
        self.late += late
        if self.carried or len(self.logged) > 100 or site.has_result or statement.form.holds_dispatch:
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
            self.emit(
                f"pc = stack.pop() if stack else core.fail({self.name(site)}, 'ret with no call', {len(self.sites)})"
            )
            self.emit(f"if pc <= {index}:")
            self.depth += 1
            self.end_turn(loop)
            self.emit(f"if pc < {loop.start}: break")
            self.emit("continue")
            self.depth -= 1
        elif jump.kind == "call":
            self.emit(f"if len(stack) == {CALL_DEPTH}:")
            self.emit(f" pc = core.fail({self.name(site)}, 'calls nest over {CALL_DEPTH} deep', {len(self.sites)})")
            self.goto("else", loop, f"stack.append({index + 1})")
        else:
            if tag := self.tag(site):
                self.emit(f"if {tag} and core.branch({self.name(site)}, {tag}, {self.views(index)}):")
                self.emit(f" log.append({self.ticks()}); n = e = 0; yield")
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
        pause = f"log.append({self.ticks()}); n = e = 0; yield"
        if self.tally:
            self.emit(f"if h{loop.start} > stop: n += {self.tally}; {pause}; {self.rewind}")
        else:
            self.emit(f"if n > {self.spin} or len(log) > {TURN}: {pause}")


def _text(value: int | Register) -> str:
    return f"x{value.number}" if isinstance(value, Register) else f"({value})"
