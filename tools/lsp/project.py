"""The open files, their units and their latest runs, and the diagnostics that come of them.

All of this is touched on the event loop alone. Assembly takes place on a thread, and a run in a process.
"""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity
from pygls.lsp.server import LanguageServer

from ascemu.isa import plural

from .cursor import Cursor
from .diagnostics import ASSEMBLER, RUN, Shown, notice, show
from .runner import Runner
from .settings import Settings
from .source import Source
from .unit import Unit, assemble_all, is_fragment
from .worker import Outcome


class Run(NamedTuple):
    unit: Unit
    """As it was then."""
    outcome: Outcome


class Project:
    """Its tables go by URI."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self.settings = Settings("")
        self.refusal = ""
        """What is wrong with the client's settings. The defaults then stand in for them, and nothing is run."""
        self.runner = Runner()
        self.opened: dict[str, Source] = {}
        self.units: dict[str, Unit] = {}
        self.runs: dict[str, Run] = {}
        self._running: dict[str, asyncio.Task[None]] = {}
        self._published: dict[str, types.PublishDiagnosticsParams] = {}
        self._changed: set[str] = set()
        """The paths of the files that the units may be wrong about."""
        self._assembling = asyncio.Lock()

    def put(self, source: Source) -> None:
        self.opened[source.uri] = source
        self.touch(source)

    def touch(self, source: Source) -> None:
        """Have the units that hold a file assembled anew, which also reads their closed files again."""
        self._changed.add(source.path)

    def close(self, uri: str) -> None:
        if source := self.opened.pop(uri, None):
            self.touch(source)
            self._forget_run(uri)

    def configure(self, settings: Settings, refusal: str) -> None:
        self.settings, self.refusal = settings, refusal
        for source in self.opened.values():
            self.touch(source)
            self._forget_run(source.uri)

    async def refresh(self) -> None:
        """Bring the units and the diagnostics up to date. Keystrokes that come meanwhile share the next assembly."""
        # The client may cancel a request that waits here, and the work is needed all the same.
        await asyncio.shield(self._refresh())

    async def _refresh(self) -> None:
        async with self._assembling:
            if not self._changed:
                return
            while self._changed:
                changed, self._changed = self._changed, set()
                self.units = await asyncio.to_thread(assemble_all, {**self.opened}, self.settings, self.units, changed)
            self._publish()

    def holders(self, source: Source) -> list[Unit]:
        """The units that hold a file, its own first."""
        units = [unit for unit in self.units.values() if source.path in unit.by_path]
        return sorted(units, key=lambda unit: unit.main.uri != source.uri)

    def now(self, unit: Unit) -> dict[str, Source]:
        """The files as they are, by their paths."""
        return {source.path: source for source in self.opened.values()} | unit.by_path

    async def cursor(self, uri: str, position: types.Position) -> Cursor | None:
        await self.refresh()
        source = self.opened.get(uri)
        if not source or not (units := self.holders(source)):
            return None
        return Cursor(units[0], source, position, self.now(units[0]))

    def start_run(self, unit: Unit) -> None:
        """In place of any that has not ended. The last run's findings stay until this one has its own."""
        uri = unit.main.uri
        if uri not in self.opened or is_fragment(unit.main) or self.refusal:
            return
        self._stop_run(uri)
        if not unit.analysis.diagnostics:
            self._running[uri] = asyncio.create_task(self._run(unit))

    async def _run(self, unit: Unit) -> None:
        outcome = await self.runner.perform(unit, self.settings.timeout)
        await self.refresh()
        self.runs[unit.main.uri] = Run(unit, outcome)
        self._publish()
        verdict = outcome.failure.partition("\n")[0] or plural(len(outcome.findings), "finding")
        self._server.window_log_message(
            types.LogMessageParams(types.MessageType.Info, f"run of {unit.main.name}: {verdict}")
        )

    def _stop_run(self, uri: str) -> None:
        if running := self._running.pop(uri, None):
            running.cancel()

    def _forget_run(self, uri: str) -> None:
        self._stop_run(uri)
        self.runs.pop(uri, None)

    def _shown(self, unit: Unit) -> Iterator[Shown]:
        now = self.now(unit)
        if self.refusal:
            yield notice(unit.main, self.refusal, Severity.Error, ASSEMBLER)
        for error in unit.analysis.diagnostics:
            yield from show(unit, error, now)
        if run := self.runs.get(unit.main.uri):
            if run.outcome.failure:
                yield notice(unit.main, f"not checked by a run: {run.outcome.failure}", Severity.Information, RUN)
            is_stale = not unit.has_texts_of(run.unit)
            for finding in run.outcome.findings:
                yield from show(run.unit, finding, now, is_stale=is_stale)

    def _publish(self) -> None:
        """For the open files alone: what is wrong in another also shows at the line that leads there."""
        if self._changed:  # the assembly that is due will do it
            return
        lists: dict[str, list[types.Diagnostic]] = {uri: [] for uri in (*self._published, *self.opened)}
        for unit in self.units.values():
            for source, diagnostic in self._shown(unit):
                if source.uri in self.opened and diagnostic not in lists[source.uri]:
                    lists[source.uri].append(diagnostic)
        for uri, diagnostics in lists.items():
            version = self.opened[uri].version if uri in self.opened else None
            params = types.PublishDiagnosticsParams(uri, diagnostics, version)
            if params != self._published.get(uri):
                self._server.text_document_publish_diagnostics(params)
            self._published[uri] = params
            if uri not in self.opened:
                del self._published[uri]
