"""`ascemu env`."""

import sys
from typing import Any

import click

from ascemu.emu import Result
from ascemu.isa import Diagnostic

from ..common.files import check_outputs, is_stdout, spare_sources
from ..common.terminal import FOUND_ERROR, complain
from ..cpp.running.session import Session, Settings
from ..cpp.toolkit import home, server
from ..launch import choose_chip
from ..reports.summary import counted
from .shared.hosts import device_options, key_of, settings_of, show_findings, show_launch, write_launches
from .shared.options import format_option

_SIGNALLED = 128


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND [ARGUMENT...]")
@click.option("--chip", metavar="NAME|FILE", help="A bundled chip, or a chip file.  [default: what the project names]")
@device_options
@format_option
@click.option("-v", "--verbose", is_flag=True, help="Show a line about each launch, as it ends.")
def command(words: tuple[str, ...], **given: Any) -> None:
    """Run a command with stand-ins for the vendor's toolkit.

    It finds bisheng, ASCEND_HOME_PATH, the CMake packages and torch_npu, and every launch of its processes runs on the
    emulator. Findings are reported at the end. The status is the command's, or 1 if that is 0 and an error was found.

    \b
    Example:
      ascemu env -- bash run.sh
      ascemu env -- pytest tests
    """
    json_file = given["json_file"]
    check_outputs([json_file], {})
    spare_sources(json_file)
    report = _Report(given)
    report.open_session(None)  # so that a wrong option is refused before anything runs
    home.lay_out()
    environment = home.environment(given["chip"], given["figures"])
    output = sys.stderr.fileno() if is_stdout(json_file) else None
    try:
        status = server.run(words, environment, report.open_session, output)
    finally:
        report.show()
    if json_file:
        write_launches(json_file, report.launches, status, report.of_hosts)
    sys.exit(_SIGNALLED - status if status < 0 else status or report.status)


class _Report:
    """Of all processes."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.given = given
        self.launches: list[Result] = []
        self._sessions: list[list[Diagnostic]] = []

    @property
    def of_hosts(self) -> list[Diagnostic]:
        return [found for diagnostics in self._sessions for found in diagnostics]

    @property
    def status(self) -> int:
        is_clean = all(result.ok for result in self.launches) and not any(it.is_error for it in self.of_hosts)
        return 0 if is_clean else FOUND_ERROR

    def open_session(self, asked: str | None) -> Session:
        chip = choose_chip(self.given["chip"] or home.chip_named(asked), self.given["figures"])
        session = _Reporting(settings_of(self.given, chip), self)
        self._sessions.append(session.diagnostics)
        return session

    def show(self) -> None:
        """A finding that several launches have is shown once."""
        first: dict[object, Diagnostic] = {}
        for found in (*(found for result in self.launches for found in result.diagnostics), *self.of_hosts):
            first.setdefault(key_of(found) if found.marks else found.message, found)
        show_findings(list(first.values()), self.given["format"])
        count = len(self.launches)
        if not (first or count):
            return
        text = f"ascemu: {count:,} {'launch' if count == 1 else 'launches'}, {counted(list(first.values()))}"
        if failed := sum(not result.ok for result in self.launches):
            text += f"; {failed:,} had an error"
        if waived := sum(result.waived for result in self.launches):
            text += f"; {waived:,} waived"
        if automatic := sum(result.ok and bool(result.auto_ordered) for result in self.launches):
            text += f"; {automatic:,} clean only thanks to automatic ordering (--no-auto-sync shows where)"
        complain(text)


class _Reporting(Session):
    def __init__(self, settings: Settings, report: _Report) -> None:
        super().__init__(settings)
        self._report = report

    def on_launch(self, result: Result) -> None:
        self._report.launches.append(result)
        if self._report.given["verbose"]:
            show_launch(len(self._report.launches), result)
