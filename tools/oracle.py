"""The user's Python reference, which says what a kernel's outputs should be."""

import inspect
import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

import numpy as np

from ascemu.emu import Result
from ascemu.isa import BF16, F16, Array, DType, InputError, import_array, nearest_or_all

from .compare import Comparison, Tolerance, compare
from .launch import Held

_DEFAULT_NAME = "reference"
_LOOSE = {F16: 4e-3, BF16: 3e-2}
"""Four steps of the type at 1.0. Wider types get `_LOOSE_F32`, since the order of a sum moves it by many."""
_LOOSE_F32 = 1e-4


class WrongSize(InputError):
    pass


class Oracle(NamedTuple):
    function: Callable[..., Any]
    tolerance: Tolerance | None = None
    """By default one that suits each output's type."""

    def check(self, arguments: Mapping[str, Any], tensors: Mapping[str, Held], result: Result) -> list[Comparison]:
        """One for each output that the reference gives."""
        comparisons = []
        for name, expected in self._expected(arguments, tensors, result).items():
            dtype, got = tensors[name].dtype, result.outputs[name]
            if expected.size != got.size:
                raise WrongSize(
                    f"{name} has the shape {list(got.shape)}, but the reference gives {list(expected.shape)}"
                )
            if "c" in (dtype.numpy.kind, expected.dtype.kind):
                raise InputError(f"a reference is compared in real numbers, but {name} is complex")
            with np.errstate(all="ignore"):
                comparisons.append(compare(name, dtype, got, expected, self.tolerance or _default_for(dtype)))
        return comparisons

    def _expected(self, arguments: Mapping[str, Any], tensors: Mapping[str, Held], result: Result) -> dict[str, Array]:
        shaped = {name: _as_declared(value, tensors.get(name)) for name, value in arguments.items()}
        with _users_code("reading the reference's parameters"):
            parameters = inspect.signature(self.function).parameters
        if not any(it.kind is it.VAR_KEYWORD for it in parameters.values()):
            shaped = {name: value for name, value in shaped.items() if name in parameters}
        for name, it in parameters.items():
            if name not in shaped and it.default is it.empty and it.kind not in (it.VAR_KEYWORD, it.VAR_POSITIONAL):
                raise InputError(f"the reference takes {name}, but the kernel's arguments are {', '.join(arguments)}")
        with _users_code("the reference"), np.errstate(all="ignore"):
            answer = self.function(**shaped)
        if answer is None or (isinstance(answer, Mapping | tuple) and not answer):
            raise InputError("the reference returned nothing; return an array, or a dict of them by the outputs' names")
        if not isinstance(answer, Mapping):
            # Every array of a plain C++ kernel is an output, and by custom the real ones stand last.
            arrays = answer if isinstance(answer, tuple) else (answer,)
            if len(arrays) > len(result.outputs):
                raise InputError(
                    f"the reference returned {len(arrays)} arrays, for {', '.join(result.outputs) or 'none'}"
                )
            answer = dict(zip(list(result.outputs)[-len(arrays) :], arrays, strict=True))
        for name in answer:
            if name not in result.outputs:
                hint = nearest_or_all(str(name), result.outputs)
                raise InputError(f"the reference returned {name!r}, which is no output{hint}")
        return {name: _numbers(name, value) for name, value in answer.items()}


def load_function(text: str) -> Callable[..., Any]:
    """From `FILE.py`, whose function is named `reference`, or `FILE.py:NAME`."""
    file, _, name = text.rpartition(":") if not text.endswith(".py") and ".py:" in text else (text, "", _DEFAULT_NAME)
    if not os.path.isfile(path := os.path.expanduser(file)):
        raise InputError(f"--reference: there is no file {file}")
    sys.path.append(os.path.dirname(os.path.abspath(path)))  # for the modules beside it
    with _users_code(file):
        names = runpy.run_path(path, run_name="ascemu_reference")
    if not callable(function := names.get(name)):
        raise InputError(f"{file} has no function {name}; name another as in {file}:NAME")
    found: Callable[..., Any] = function
    return found


@contextmanager
def _users_code(what: str) -> Iterator[None]:
    """What it prints must not land in JSON on standard output."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            at
            for at in frames
            if at.filename != __file__ and not at.filename.startswith(("<", sys.prefix, sys.base_prefix))
        ]
        where = f" ({os.path.basename(own[-1].filename)}:{own[-1].lineno})" if own else ""
        raise InputError(f"{what} raised {type(error).__name__}: {error}{where}") from None


def _as_declared(value: Any, tensor: Held | None) -> Any:
    """Values that were typed out, or come from a `.bin` file, have no shape yet."""
    if tensor is None or np.size(value) != np.prod(tensor.shape):
        return value
    return np.asarray(value, tensor.dtype.numpy).reshape(tensor.shape)


def _numbers(name: str, value: Any) -> Array:
    array = import_array(f"the reference's {name}", value) if hasattr(value, "dtype") else np.asarray(value, object)
    with _users_code(f"reading the reference's {name}"):
        return array.astype(np.float64) if array.dtype.kind in "OUS" else array


def _default_for(dtype: DType) -> Tolerance:
    if not dtype.is_float and dtype.numpy.kind != "f":
        return Tolerance()
    return Tolerance(rtol=_LOOSE.get(dtype, _LOOSE_F32), atol=_LOOSE.get(dtype, _LOOSE_F32))
