"""`ascemu.hunt`, and the choice of a subject for a request."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ascemu.isa import InputError, PathName, path_list

from ..compare import Tolerance
from ..launch import Request, is_cpp, load_source, request_keywords
from ..oracle import Oracle
from .search import Hunt
from .subject import AssemblySubject, Subject


def subject_of(request: Request, given: Mapping[str, Any], blocks: str | None, required: Sequence[str]) -> Subject:
    request.options()
    if not is_cpp(request.kernel):
        return AssemblySubject(request, *load_source(request), given, blocks, required)
    from ..cpp import Operator
    from ..cpp.job import load_cpp
    from .cpp import FunctionSubject
    from .operators import OperatorSubject

    kernel, chip = load_cpp(request, notes_margins=True)
    if isinstance(kernel, Operator):
        return OperatorSubject(request, kernel, chip, given, blocks, required)
    return FunctionSubject(request, kernel, chip, given, blocks, required)


def hunt(
    kernel: PathName,
    args: Mapping[str, Any] | None = None,
    *,
    blocks: int | Iterable[int] | None = None,
    require: str | Iterable[str] = (),
    reference: Callable[..., Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    runs: int | None = None,
    seed: int = 0,
    chip: PathName | None = None,
    defines: Mapping[str, Any] | None = None,
    include: PathName | Iterable[PathName] = (),
    **options: Any,
) -> Hunt:
    """Look for arguments on which a kernel fails, and make each such set as small as it can be.

    `kernel` is a file, an operator's folder or a bundled kernel's name. In `args`, a number or an array is fixed, a
    range or a set has the values to choose from, and a string is read as on the command line.
    """
    if not isinstance(kernel, str | os.PathLike):
        raise InputError(f"hunt takes a kernel's path, not a {type(kernel).__name__}")
    options = request_keywords("a hunt", options)
    if runs is not None and (not isinstance(runs, int) or runs < 1):
        raise InputError(f"runs must be a whole number from 1, not {runs!r}")
    tolerance = None if rtol is None and atol is None else Tolerance(0, rtol or 0, atol or 0)
    if tolerance and reference is None:
        raise InputError("rtol and atol need a reference")
    texts = {
        name: _text(value) for name, value in (args or {}).items() if isinstance(value, str | range | set | int | float)
    }
    given = {name: value for name, value in (args or {}).items() if name not in texts}
    request = Request(
        os.fspath(kernel),
        None if chip is None else os.fspath(chip),
        defines=defines or {},
        include=tuple(os.fspath(folder) for folder in path_list(include)),
        arguments=texts,
        seed=seed,
        **options,
    )
    counts = None if blocks is None else _text(blocks if isinstance(blocks, int | range) else set(blocks))
    subject = subject_of(request, given, counts, [require] if isinstance(require, str) else list(require))
    found = Hunt(subject, Oracle(reference, tolerance) if reference else None)
    found.search(runs)
    return found


def _text(value: str | range | set[Any] | float) -> str:
    if isinstance(value, range | set) and not value:
        raise InputError(f"{value!r} has no values to choose from")
    if isinstance(value, range):
        return f"{value[0]}..{value[-1]}:{value.step}"
    if isinstance(value, set):
        return ",".join(map(str, sorted(value)))
    return str(int(value) if isinstance(value, bool) else value)
