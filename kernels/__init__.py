"""The bundled kernels.

Each is `NAME.s`, whose first comment describes it. A `NAME.py` beside it may offer `inputs(rng, **parameters)`, which
gives suitable input arrays by name, and `reference(**arguments)`, which gives the outputs as NumPy computes them.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ascemu.isa import Array, InputError, nearest_or_all

if TYPE_CHECKING:
    from numpy.random import Generator

__all__ = ["FOLDER", "Bundled", "at_path", "find", "names"]

FOLDER = Path(__file__).resolve().parent
_INCLUDE = re.compile(r'^\s*\.include\s+"([^"]+)"', re.MULTILINE | re.IGNORECASE)


class Bundled(NamedTuple):
    name: str

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.name}.s"

    @property
    def source(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @property
    def description(self) -> str:
        comment = re.search(r"^;+ *(.+)", self.source, re.MULTILINE)
        return comment[1].strip() if comment else ""

    @property
    def files(self) -> list[Path]:
        """The source, then every file that it includes."""
        files = [self.path]
        for path in files:
            included = (path.parent / name for name in _INCLUDE.findall(path.read_text(encoding="utf-8")))
            files += [file for file in dict.fromkeys(included) if file not in files]
        return files

    def inputs(self, rng: "Generator", **parameters: int | float) -> dict[str, Array]:
        """Arrays that suit the kernel, or none if any will do."""
        make = self._function("inputs")
        return dict(make(rng, **_accepted(make, parameters))) if make else {}

    def reference(self, **arguments: Any) -> Any:
        """What the outputs should be, given the input arrays and the parameters."""
        compute = self._function("reference")
        if compute is None:
            raise InputError(f"{self.name} has no NumPy reference")
        return compute(**_accepted(compute, arguments))

    def _function(self, name: str) -> Callable[..., Any] | None:
        if not self.path.with_suffix(".py").exists():
            return None
        return getattr(import_module(f".{self.name}", __name__), name, None)


def _accepted(function: Callable[..., Any], given: Mapping[str, Any]) -> Mapping[str, Any]:
    parameters = inspect.signature(function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return given
    return {name: value for name, value in given.items() if name in parameters}


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.s"))


def find(name: str) -> Bundled:
    stem = name.removesuffix(".s")
    if stem not in names():
        raise InputError(f"there is no bundled kernel {name!r}{nearest_or_all(stem, names())}")
    return Bundled(stem)


def at_path(path: Path) -> Bundled | None:
    """The bundled kernel that a file is, or is an unchanged copy of."""
    if path.stem in names() and path.is_file():
        bundled = Bundled(path.stem)
        if path.stat().st_size == bundled.path.stat().st_size and path.read_bytes() == bundled.path.read_bytes():
            return bundled
    return None
