"""A launch as an assembly file: what each core issued, unrolled, with the device memory that it started from."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascemu.emu import Batch, CoreId, Doubt, Issue, Stream, Verdict
from ascemu.isa import (
    L2_BYPASS,
    CoreKind,
    CoreSpec,
    Data,
    InputError,
    Operand,
    Pipe,
    Pointer,
    Space,
    Statement,
    routines,
)

from ...common.files import check_outputs, write_text, writing
from ..dialect.kinds import Kind
from .cores import LaunchRequest
from .memory import Block, HostMemory
from .saved_polls import Executed, find_loops

LINE_LIMIT = 200_000


class Recording:
    def __init__(self, request: LaunchRequest, memory: HostMemory) -> None:
        self.request, self.memory = request, memory
        self.contents = {block: bytes(memory.device.read(block.address, block.size)) for block in memory.blocks}
        self.runs: dict[CoreId, list[Executed]] = {}
        self._polling: set[Statement] = set()
        self._used: dict[Block, str] = {}
        self._count = 0

    def record(self, core: CoreId, stream: Stream) -> Stream:
        run = self.runs[core] = []
        answer = None
        while True:
            try:
                item = stream.send(answer)
            except StopIteration:
                return
            if isinstance(item, Verdict) and item.is_poll and run:
                self._polling.add(run[-1].issue.statement)
            if not isinstance(item, Batch | Issue) or self._count > LINE_LIMIT:
                answer = yield item
                continue
            for issue in item.issues() if isinstance(item, Batch) else [item]:
                if issubclass(form := issue.statement.form, routines.Routine):
                    noun = "vector" if issubclass(form, routines.VectorRoutine) else "SIMT"
                    raise InputError(f"a launch with a {noun} function cannot be saved as assembly")
                self._require_own(issue.statement)
                run.append(Executed(issue, None))
                self._count += 1
                answer = yield issue
                run[-1] = Executed(issue, answer.value if isinstance(answer, Doubt) else answer)

    def _require_own(self, statement: Statement) -> None:
        arch = self.memory.device.chip.arch
        own = arch.instructions.get(statement.instruction.mnemonic)
        if not own or statement.form not in own.forms or statement.types not in own.types:
            raise InputError(
                f"this launch cannot be saved as assembly: on {arch.title}, A2's {statement.name} only stands in for "
                f"the library code that {statement.location.file}:{statement.location.line} calls"
            )

    def save(self, path: Path, protected: dict[str, str]) -> str:
        """Returns the command that replays it."""
        if self._count > LINE_LIMIT:
            raise InputError(f"cannot save the launch: it has more than {LINE_LIMIT:,} instructions; use fewer blocks")
        code = [line for core in self.request.kind.cores(self.memory.device.chip.arch) for line in self._section(core)]
        files = {block: path.with_name(f"{path.stem}.{name}.bin") for block, name in self._used.items()}
        check_outputs(map(str, [path, *files.values()]), protected)
        arguments = [word for block, file in files.items() for word in ("--arg", f"{self._used[block]}={file}")]
        command = shlex.join(["ascemu", "run", str(path), "--chip", self.memory.device.chip.name, *arguments])
        head = [
            f"; One launch of {self.request.name}, unrolled. Branches and scalar arithmetic are fixed as they came out",
            "; on the saved inputs. To replay it:",
            f";   {command}".replace("\n", " "),
            f".kernel {_symbol(self.request.name)}",
            *(f".inout {name}, u8, {block.size}" for block, name in self._used.items()),
            f".blocks {self.request.blocks}",
        ]
        if self.request.kind is Kind.MIX_1_1:
            head.append(".mix 1")
        for block, file in files.items():
            with writing(file) as stream:
                # What the launch itself has added is a constant.
                stream.write(self.contents.get(block) or self.memory.device.read(block.address, block.size))
        write_text(path, "\n".join([*head, *code, ""]))
        return command

    def _section(self, kind: CoreKind) -> Iterator[str]:
        cores = sorted(core for core in self.runs if core.kind is kind)
        labels = {core: core.name.replace(".", "_") for core in cores}
        yield from (
            "",
            f".{self.memory.device.chip.arch.cores[kind].sections[0]}",
            "        get_block_idx x1",
            "        get_subblockid x2",
        )
        yield from (f"        beq x1 * 2 + x2, {2 * core.block + core.subblock}, {labels[core]}" for core in cores)
        yield "        halt"
        for core in cores:
            yield f"{labels[core]}:"
            yield from self._lines(self.runs[core], labels[core], kind)
            yield from (".loc", "        halt")

    def _lines(self, run: list[Executed], label: str, kind: CoreKind) -> Iterator[str]:
        place, ordering = None, _AutoSync(self.memory.device.chip.arch.cores[kind])
        loops = find_loops(run, self._polling)
        starts = {wait.start for wait in loops.waits.values()}
        for index, (issue, answer) in enumerate(run):
            statement = issue.statement
            if index in loops.dropped:
                continue
            if statement.location[:2] != place:
                place = statement.location[:2]
                yield f".loc {_quoted(place[0])}, {place[1]}, {_quoted(statement.location.text.strip()[:200])}"
            if statement.auto_sync:
                yield from (f"        {line} ; automatic" for line in ordering.before(issue))
            words = self._operands(issue)
            if index in starts:
                yield f"{label}_{index}:"
                if statement.form.is_cached:
                    yield f"        dcci {words[-1]}, SINGLE_CACHE_LINE"
            waiver = " ; waive: flag-left-set, flag-double-set" if statement.is_for_one else ""
            yield f"        {statement.name} {', '.join(words)}{waiver}".rstrip()
            if wait := loops.waits.get(index):
                yield f"        {wait.branch} x3, {answer or 0}, {label}_{wait.start}"

    def _operands(self, issue: Issue) -> list[str]:
        form = issue.statement.form
        named = form is issue.statement.instruction.forms[0] and None in issue.values
        words = ["x3"] if form.has_result() else []
        for operand, value in zip(form.inputs(), issue.values, strict=False):
            if value is not None:
                word = self._operand(operand, value, issue)
                words.append(f"{operand.name}={word}" if named else word)
        return words

    def _operand(self, operand: Operand, value: Any, issue: Issue) -> str:
        kind = operand.kind
        if isinstance(value, str):
            return _quoted(value)
        if isinstance(kind, Pointer) and kind.space is Space.GM:
            address = value % L2_BYPASS
            block = next((b for b in self.contents if b.address <= address <= b.address + b.size), None)
            if not block:
                return hex(value)
            name = self._used.setdefault(block, f"gm_{block.name}")
            offset = f" + {address - block.address}" if address > block.address else ""
            return name + offset + (" + L2_BYPASS" if value > address else "")
        if isinstance(kind, Data) and (dtype := kind.dtype or issue.statement.types[-1]):
            return repr(dtype.decode(value))
        if operand.role == "pipe" and value in tuple(Pipe):
            return f"PIPE_{Pipe(value).name}"
        return hex(value) if isinstance(kind, Pointer) or value >> 16 > 0 else str(value)


class _AutoSync:
    """Assembly has no automatic ordering, so this spells it out, whether or not the instructions depend."""

    def __init__(self, core: CoreSpec) -> None:
        self.core = core
        self.unordered: set[tuple[Pipe, Pipe]] = set()

    def before(self, issue: Issue) -> Iterator[str]:
        pipe = issue.statement.instruction.pipe
        if pipe is None or not any(isinstance(operand.kind, Pointer) for operand in issue.statement.form.operands):
            return
        for src, dst in sorted(pair for pair in self.unordered if pair[1] is pipe):
            self.unordered.remove((src, dst))
            last = self.core.event_ids - 1
            flags = [f"{verb}_flag PIPE_{src.name}, PIPE_{dst.name}, EVENT_ID{last}" for verb in ("set", "wait")]
            yield from [f"pipe_barrier PIPE_{src.name}"] if src is dst else flags
        self.unordered |= {pair for pair in self.core.automatic if pair[0] is pipe}


def _symbol(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
    return '"' + "".join(escapes.get(char, char if char.isprintable() else "?") for char in text) + '"'
