"""Sweeps from Python, and the checks that come before any sweep."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from itertools import islice
from typing import Any

import numpy as np

from ascemu.emu import Result
from ascemu.isa import InputError, Kernel, PathName, is_array

from ..common.files import check_outputs
from ..jobs import AnyKernel
from ..launch import Request, choose_chip, no_argument, request_keywords, source_files
from .grid import POINT_LIMIT, Axis, Grid
from .point import Made, Template
from .running import Sweep

_TRIES = 64
_LEAST = {"seed": 0, "blocks": 1}


def sweep(
    kernel: PathName | Made | Callable[..., Made],
    args: Mapping[str, Any] | None = None,
    *,
    defines: Mapping[str, Any] | None = None,
    blocks: int | Iterable[int] | None = None,
    chip: PathName | Iterable[PathName] | None = None,
    figures: Mapping[str, Any] | None = None,
    seed: int | Iterable[int] = 0,
    include: PathName | Iterable[PathName] = (),
    check: Callable[[dict[str, Any], Result], object] | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    csv: PathName | None = None,
    progress: Callable[[Sweep], None] | None = None,
    **options: Any,
) -> Sweep:
    """Run a kernel at every point of a grid. A list or a range is an axis; an array is a tensor for all points.

    `kernel` is a file, an operator's folder, a bundled kernel's name, a `Kernel`, a `Builder`, or a function that
    makes one of the last two from the defines. `check(arguments, result)` judges each run that found no error.
    """
    options = request_keywords("a sweep", options)
    is_file = isinstance(kernel, str | os.PathLike)
    if not (is_file or isinstance(kernel, Made) or callable(kernel)):
        raise InputError(f"the kernel must be a file, a Kernel, a Builder or a function, not {type(kernel).__name__}")
    tensors = {name: value for name, value in (args or {}).items() if _is_tensor(value) or _is_tensors(value)}
    axes = [_axis("arg", name, value) for name, value in (args or {}).items() if name not in tensors]
    axes += [_axis("define", name, value) for name, value in (defines or {}).items()]
    axes += [_axis("figure", name, value) for name, value in (figures or {}).items()]
    plain = {"blocks": (blocks, None), "chip": (chip, None), "seed": (seed, 0)}
    axes += [_axis(kind, kind, value) for kind, (value, default) in plain.items() if value is not default]
    folders = tuple(_axis("include", "include", include).values)
    if isinstance(kernel, str | os.PathLike):
        template = Template(Request(os.fspath(kernel), include=folders, **options), None, tensors, check)
    else:
        template = Template(Request("", **options), kernel, tensors, check)
    result, path = Sweep(template, Grid(axes)), None if csv is None else os.fspath(csv)
    # Only a worker calls the user's function, which may bring its process down.
    sample = first_kernel(template, axes) if is_file or isinstance(kernel, Made) else None
    for name, value in (args or {}).items():
        if isinstance(sample, Kernel) and name in tensors and name in sample.parameters:
            raise InputError(f"{name} is a parameter; to sweep it, pass a list and not {type(value).__name__}")
    check_outputs([path], vet(template, axes, sample))
    result.run(executor, jobs, path, progress)
    return result


def _is_tensor(value: object) -> bool:
    return not isinstance(value, np.generic) and is_array(value)


def _is_tensors(value: object) -> bool:
    """As an operator takes for a list of tensors."""
    return isinstance(value, list | tuple) and bool(value) and all(map(_is_tensor, value))


def _axis(kind: str, name: str, given: Any) -> Axis:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    values = [given] if is_one else list(islice(given, POINT_LIMIT + 1))
    if len(values) > POINT_LIMIT:
        raise InputError(f"{name} has too many values: a grid may have at most {POINT_LIMIT:,} points")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    values = [os.fspath(value) if isinstance(value, os.PathLike) else value for value in values]
    for value in values:
        if not isinstance(value, str if kind in ("chip", "include") else int | float | str):
            raise InputError(f"a value of {name} is a {type(value).__name__}; an axis has numbers or names")
    return Axis(kind, name, sorted(values) if isinstance(given, set | frozenset) else values)


def first_kernel(template: Template, axes: Iterable[Axis]) -> AnyKernel:
    """The kernel at some point where it assembles. If a spread of points has none, the source itself is wrong."""
    grid = Grid(axis for axis in axes if axis.kind in ("define", "figure", "chip"))
    failures: list[InputError] = []
    for index in sorted({step * (grid.size - 1) // (_TRIES - 1) for step in range(_TRIES)}):
        try:
            return template.load(template.at(grid.settings(index))[0])[0]
        except InputError as error:
            failures.append(error)
    raise failures[0]


def vet(template: Template, axes: Sequence[Axis], kernel: "AnyKernel | None") -> dict[str, str]:
    """Refuse what is plainly a slip, before any work. The result has the files that no output may replace."""
    request = template.request
    request.options()
    files = source_files(request, kernel) if kernel else {}
    files |= {text: f"the input {name}" for name, text in request.arguments.items()}
    names = [*template.given, *request.arguments]
    for kind, name, values in axes:
        if kind == "arg":
            names.append(name)
        for value in values:
            if kind == "chip":
                choose_chip(value, {})
                files |= {value: "a chip file"} if value.lower().endswith(".toml") else {}
            elif kind in _LEAST and not (isinstance(value, int) and value >= _LEAST[kind]):
                raise InputError(f"{kind} takes whole numbers from {_LEAST[kind]}, not {value!r}")
            elif kind == "arg" and isinstance(value, str):
                files[value] = f"the input {name}"
            elif kind == "blocks" and kernel and not isinstance(kernel, Kernel):
                kernel.check_blocks(value)
            elif kind == "arg" and isinstance(kernel, Kernel) and name in kernel.tensors:
                raise InputError(f"{name} is a tensor; pass an array for all points, or a list of files")
    if kernel is not None and not isinstance(kernel, Kernel):
        from ..cpp.job import check_names

        shapes = [value for axis in axes if axis.kind == "arg" for value in axis.values if isinstance(value, str)]
        check_names(kernel, names, [*request.arguments.values(), *shapes])
        return files
    for name in names:
        # A define may decide which arguments there are, so a name that the source has somewhere is left to the points.
        if kernel and name not in {*kernel.parameters, *kernel.tensors} and not _is_declared(name, kernel):
            raise no_argument(kernel, name)
    return files


def _is_declared(name: str, kernel: Kernel) -> bool:
    declaration = re.compile(rf"\.(param|input|output|inout|workspace)\s+{re.escape(str(name))}\s*,")
    return any(declaration.search(text) for text in kernel.sources.values())
