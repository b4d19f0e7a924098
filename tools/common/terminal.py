"""Standard output and error: exit statuses, colour and progress."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self, TextIO

import click

if TYPE_CHECKING:
    from ascemu.emu import Progress

FOUND_ERROR, WRONG_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
_PROGRESS_DELAY = 1.0


def has_colour(stream: TextIO) -> bool:
    """On a terminal, unless NO_COLOR or FORCE_COLOR says otherwise."""
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def styled(text: str, colour: bool, **style: Any) -> str:
    """As `click.style`, if there is colour."""
    return click.style(text, **style) if colour else text


def can_draw(stream: TextIO) -> bool:
    """Whether block characters can be written."""
    return (stream.encoding or "").lower().startswith("utf")


def say(text: str, stream: TextIO | None = None) -> None:
    """Print a line or several. Whatever came from a user must have passed through `harmless`."""
    if text:
        click.echo(text, stream or sys.stdout, color=True)


def complain(text: str) -> None:
    say(text, sys.stderr)


class StatusLine:
    """On a terminal, one line that appears after a delay, and is wiped at the end of the `with`."""

    def __init__(self, delay: float = _PROGRESS_DELAY) -> None:
        self.is_shown = sys.stderr.isatty()
        self._start = time.monotonic()
        self._due, self._longest = delay, 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    def show(self, text: str, period: float = 0.2) -> None:
        """It then stays for at least `period` seconds."""
        if self.is_shown and self.seconds >= self._due:
            self._due, self._longest = self.seconds + period, max(self._longest, len(text))
            click.echo(f"\r{text:{self._longest}}", nl=False, err=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._longest:
            click.echo(f"\r{'':{self._longest + 2}}\r", nl=False, err=True)  # 2 more for the ^C of an interrupt


@contextmanager
def progress_line() -> Iterator[Callable[["Progress"], None] | None]:
    """A run's `progress` option."""

    def show(progress: "Progress") -> None:
        blocks = f"{progress.blocks_done:,} of {progress.blocks:,} blocks done"
        line.show(f"{line.seconds:.0f} s, {progress.instructions:,} instructions, {blocks}")

    with StatusLine(_PROGRESS_DELAY) as line:
        yield show if line.is_shown else None
