"""`ascemu.load` and `ascemu.run`, for a kernel in any language. The C++ side is imported only when it is needed."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ascemu import asm, emu
from ascemu.isa import Chip, InputError, Kernel, PathName

from .launch import is_cpp


def load(
    path: PathName,
    *,
    name: str | None = None,
    defines: Mapping[str, Any] | None = None,
    include: Iterable[PathName] | PathName = (),
    chip: PathName | Chip | None = None,
) -> Any:
    """Assemble a `.s` file, or build a C++ file or the folder of an operator project.

    `name` chooses among several kernels or operators. It gives a `Kernel`, a `CppKernel` or an `Operator`.
    """
    if not is_cpp(path):
        if name is not None:
            raise InputError("an assembly file has one kernel; only C++ files and operator projects take a name")
        return asm.load(path, defines=defines, include=include, chip=chip)
    from .cpp import function, operators

    path = os.path.expanduser(path)
    builder = operators.load if os.path.isdir(path) else function.load
    return builder(path, name, include=include, defines=defines, chip=chip)


def run(
    kernel: Any,
    args: Mapping[str, Any] | None = None,
    blocks: int | None = None,
    chip: PathName | Chip | None = None,
    **options: Any,
) -> emu.Result:
    """Run what `load` or `assemble` gave, on a fresh device. The keyword options are the fields of `Options`.

    Whatever the kernel does wrong is in the result's diagnostics; only wrong arguments raise, with `InputError`.
    """
    if not isinstance(kernel, Kernel):
        from .cpp.runnable import Runnable

        if isinstance(kernel, Runnable):
            return kernel.run(args, blocks=blocks, chip=chip, **options)
    return emu.run(kernel, args, blocks, chip, **options)
