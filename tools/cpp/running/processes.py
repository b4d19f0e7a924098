"""The user's processes: starting them, making sure that they end, and saying why one failed."""

import os
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ascemu.isa import Diagnostic, InputError, Location, Mark

from ..wire import Channel, Failure, Message, in_gm

_GRACE_SECONDS = 5
_UB_REACH = 1 << 18


class Process:
    """The operating system also ends it if the emulator dies."""

    def __init__(
        self, executable: Path, arguments: Sequence[str], output: int | None, environment: Mapping[str, str] = {}
    ) -> None:
        self.is_server = "ASCEMU_SERVE" in environment
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                self.child = subprocess.Popen(
                    arguments,
                    executable=executable,
                    env={**os.environ, **environment, "ASCEMU_SOCKET": str(theirs.fileno())},
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL if self.is_server else None,
                    stdout=output,
                    process_group=0 if self.is_server else None,
                )
            except OSError as error:
                ours.close()
                help = "set ASCEMU_CACHE to a folder from which programs may run"
                raise InputError(f"cannot run the built program {executable}: {error.strerror}; {help}") from None
        self.channel = Channel(ours)

    def fork(self, output: int) -> Channel:
        """Have a server start a process for one core, with a descriptor for its standard output."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):  # then the core's channel ends at once
            socket.send_fds(self.channel.link, [b"."], [theirs.fileno(), output], socket.MSG_NOSIGNAL)
        return Channel(ours)

    def close(self) -> None:
        """A server ends and reaps its cores once its socket closes."""
        self.channel.link.close()
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(_GRACE_SECONDS if self.is_server else 0)
        if self.child.returncode is None:
            (os.killpg if self.is_server else os.kill)(self.child.pid, signal.SIGKILL)
            self.child.wait()


def describe(message: Message, at: Location, on_core: bool, seconds: int = 0) -> Diagnostic:
    """The last words of a process."""
    failure, number, address = message.words
    who, text, help = "the kernel" if on_core else "the host program", message.data.decode(errors="replace"), ""
    code = "scalar-fault" if on_core else "crash"
    if failure == Failure.SILENT:
        code, text = "instruction-limit", f"the kernel computed for {seconds} s without an intrinsic or a memory access"
        help = "this is probably an endless loop; if it is not, raise --timeout"
    elif failure == Failure.ASSERTED:
        text = f"assertion failed in the host program: {text}"
    elif failure == Failure.NO_KERNEL:
        text = "this launch is missing from the build for one kind of core; move it out of #if on the core's kind"
    elif failure == Failure.CRASHED:
        cause, help = _cause(number, address, on_core)
        text = f"{who} crashed: {cause}"
    return Diagnostic(code, "error", text.rstrip(), [Mark(at)] if at.line else [], help=help)


def _cause(number: int, address: int, on_core: bool) -> tuple[str, str]:
    if number == signal.SIGFPE:
        return "an integer division by zero", ""
    if number == signal.SIGABRT:
        return "it called abort, or threw an exception that nothing caught", ""
    if number != signal.SIGSEGV:
        return f"signal {signal.Signals(number).name}", ""
    if in_gm(address):
        return "it dereferenced a pointer into device memory", "copy the bytes with aclrtMemcpy"
    if on_core and address < _UB_REACH:
        help = "if that is meant as an address in UB, cast it here with (__ubuf__ T*); L1 and L0 allow no scalar access"
        return f"it dereferenced {f'the address {address:#x}' if address else 'a null pointer'}", help
    if address < 4096:
        return "it dereferenced a null pointer", ""
    return "it dereferenced a wild pointer, or overflowed its stack", ""
