"""Runs a command, and answers every process below it that calls the runtime, one request at a time."""

import os
import secrets
import select
import selectors
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ascemu.isa import InputError

from ..running.session import Session
from ..wire import Channel, Message, Record
from .guest import Guest

OpenSession = Callable[[str | None], Session]
"""Takes the chip that a process asks for, if it does."""
_PATIENCE_SECONDS = 5
_LOOK_SECONDS = 0.02


def run(command: Sequence[str], environment: Mapping[str, str], open_session: OpenSession, output: int | None) -> int:
    """Gives the command's exit status, negative for a signal. `output` is a descriptor for what it prints."""
    name = f"ascemu-{secrets.token_hex(16)}"
    with ExitStack() as stack:
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(f"\0{name}")  # an abstract name, which leaves no file behind
        listener.listen()
        selector = stack.enter_context(selectors.DefaultSelector())
        selector.register(listener, selectors.EVENT_READ)
        stack.callback(_dismiss_all, selector)
        try:
            child = subprocess.Popen(command, env={**os.environ, **environment, "ASCEMU_ENV": name}, stdout=output)
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        stack.callback(_stop, child)
        while True:
            has_ended = child.poll() is not None
            ready = selector.select(0 if has_ended else _LOOK_SECONDS)
            for key, _ in ready:
                if key.data:
                    _serve(selector, key)
                else:
                    _admit(selector, listener.accept()[0], open_session)
            if has_ended:  # the last words of its processes have now been read
                return child.returncode


def _admit(selector: selectors.BaseSelector, link: socket.socket, open_session: OpenSession) -> None:
    """Only the user's own, since a guest's code runs with our rights."""
    process, user, _ = struct.unpack("3i", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    if user != os.geteuid():
        return link.close()
    asked = _variable(process, b"SOC_VERSION")
    selector.register(link, selectors.EVENT_READ, (Channel(link), Guest(lambda built: open_session(built or asked))))


def _variable(process: int, name: bytes) -> str | None:
    """Of the environment that a process started with."""
    with suppress(OSError), open(f"/proc/{process}/environ", "rb") as stream:
        values = dict(entry.partition(b"=")[::2] for entry in stream.read().split(b"\0"))
        return os.fsdecode(values.get(name, b"")) or None
    return None


def _serve(selector: selectors.BaseSelector, key: selectors.SelectorKey) -> None:
    channel, guest = key.data
    try:
        while True:
            record, payload = channel.next()
            if (answer := guest.answer(Record(record), Message.of(payload))) is not None:
                channel.answer(answer)
            if channel.is_drained:
                return
    except EOFError:
        _dismiss(selector, key)


def _dismiss(selector: selectors.BaseSelector, key: selectors.SelectorKey) -> None:
    channel, guest = key.data
    selector.unregister(channel.link)
    channel.link.close()
    guest.close()


def _dismiss_all(selector: selectors.BaseSelector) -> None:
    for key in list(selector.get_map().values()):
        if key.data:
            _dismiss(selector, key)


def _stop(child: subprocess.Popen[bytes]) -> None:
    """With all below it. They get no process group of their own, which would cost them Ctrl-C and the terminal."""
    if child.poll() is not None:
        return
    handles = _freeze(child.pid)
    _signal_all(handles, signal.SIGTERM)
    _signal_all(handles, signal.SIGCONT)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for handle in handles:
        select.select([handle], [], [], max(deadline - time.monotonic(), 0))
    _signal_all(handles, signal.SIGKILL)
    for handle in handles:
        os.close(handle)
    child.kill()
    child.wait()


def _freeze(root: int) -> list[int]:
    """Stops a family, so that none can start another unseen. Unlike its numbers, the handles are never reused."""
    seen: set[int] = set()
    handles: list[int] = []
    while fresh := [process for process in _family(root) if process not in seen]:
        seen.update(fresh)
        for process in fresh:
            with suppress(OSError):
                handles.append(os.pidfd_open(process))
                signal.pidfd_send_signal(handles[-1], signal.SIGSTOP)
    return handles


def _signal_all(handles: Sequence[int], number: int) -> None:
    for handle in handles:
        with suppress(OSError):
            signal.pidfd_send_signal(handle, number)


def _family(process: int) -> list[int]:
    """A process and its descendants."""
    children: dict[int, list[int]] = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            parent = (path / "stat").read_bytes().rpartition(b")")[2].split()[1]
            children.setdefault(int(parent), []).append(int(path.name))
    family = [process]
    for member in family:
        family += children.get(member, ())
    return family
