"""The debugger as Python sees it. The command line is a thin layer over this."""

import weakref
from collections.abc import Mapping
from typing import Any, Self

from ascemu.emu import DeviceArray, Result
from ascemu.isa import Chip, Diagnostic, Kernel, PathName, load_chip

from .backwards import Backwards
from .forwards import Forwards
from .motion import Motion
from .subject import Assembled, Debuggable, Subject


def _subject_of(
    kernel: Kernel | Debuggable, args: Any, blocks: int | None, chip: Chip, options: Mapping[str, Any]
) -> Subject:
    if isinstance(kernel, Debuggable):
        return kernel.subject(args, blocks, chip, options)
    if isinstance(args, Mapping):  # going back runs the kernel again, so it must not change a device's arrays
        args = {name: it.__array__(copy=True) if isinstance(it, DeviceArray) else it for name, it in args.items()}
    return Assembled(kernel, args, blocks, chip, options)


class Debugger(Forwards, Backwards):
    """A launch that stands before its first instruction. It adds moving and stopping to what `Inspector` can tell.

    The arguments are those of `ascemu.run`. A `replay` seed above 0 varies the timing, as it does there. Methods that
    move give a `Stop`. Mistakes raise `InputError`. Ctrl-C raises `KeyboardInterrupt` and leaves it usable.
    The processes of a C++ kernel end with `close`, at the end of a `with`, or when the debugger is collected.
    """

    def __init__(
        self,
        kernel: Kernel | Debuggable,
        args: Mapping[str, Any] | None = None,
        *,
        blocks: int | None = None,
        chip: PathName | Chip | None = None,
        replay: int = 0,
        **options: Any,
    ) -> None:
        chosen = load_chip(getattr(kernel, "chip", None) if chip is None else chip)
        subject = _subject_of(kernel, {} if args is None else args, blocks, chosen, options)
        weakref.finalize(self, subject.close)
        try:
            super().__init__(Motion(subject, replay))
        except BaseException:
            subject.close()
            raise

    def close(self) -> None:
        """It can still be looked at, but moves no more."""
        self._motion.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def result(self) -> Result:
        """Of a normal run on the same arguments, which is where findings come from."""
        return self._subject.result

    @property
    def findings(self) -> list[Diagnostic]:
        return self.result.diagnostics
