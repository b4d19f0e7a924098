"""Chips are data: sizes and timing figures, read from TOML files."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from .architecture import Architecture
from .diagnostic import InputError
from .generations import load_architecture
from .machine import CoreKind, Space
from .text import decode_text, did_you_mean

FOLDER = Path(__file__).parent / "chips"
DEFAULT_CHIP = "910b1"
FORMAT = 1
BASES = ("published", "measured", "fitted", "guessed")
FILE_LIMIT = 1 << 20
FIRST_CHIPS = (DEFAULT_CHIP, "950pr", "310p3", "310b1", "910a")
"""One of each architecture."""
_ALIASES = {"950pr_9589": "950pr", "950": "950pr", "310p": "310p3", "310b": "310b1", "910": "910a"}
_UNSPECIFIED = {
    "310": "the first Ascend 310 has no public specification, so it is not emulated; "
    "the nearest chip is 910a, of the same generation, or 310p3, its successor",
}
_VECTOR_FIGURE = re.compile(
    r"vector\.\w+\.(rate|rate_16|rate_32|latency|fixed|least)"
    r"|register\.\w+\.(latency|issue|special|single)(_int|_8|_16|_32)?"
)


class Figure(NamedTuple):
    value: float
    basis: str
    source: str


@dataclass(frozen=True, eq=False)
class Chip:
    name: str
    figures: Mapping[str, Figure]
    """By dotted key, such as `gm.miss_latency`."""
    arch: Architecture = field(default_factory=load_architecture)

    def __getitem__(self, key: str) -> float:
        return self.figures[key].value

    def get(self, key: str, default: float) -> float:
        return self.figures[key].value if key in self.figures else default

    @property
    def clock_mhz(self) -> float:
        return self["chip.clock_mhz"]

    @property
    def caveat(self) -> str:
        """What every result must say about its cycles; empty for a chip that is well measured."""
        return self.arch.caveat if self.get("chip.provisional", 0) else ""

    def cores(self, kind: CoreKind) -> int:
        return int(self["chip.groups"]) * self.arch.cores[kind].per_group

    def size(self, space: Space) -> int:
        return int(self[f"memory.{space}"])

    def with_figures(self, changes: Mapping[str, float]) -> "Chip":
        """The same chip with some figures changed, to ask "what if"."""
        changed = {key: _figure(self.arch, key, value, "override") for key, value in changes.items()}
        return replace(self, figures={**self.figures, **changed})


def chip_names(with_aliases: bool = False) -> list[str]:
    """The other bundled files hold what the chips of an architecture share."""
    names = sorted((path.stem for path in FOLDER.glob("[0-9]*.toml")), key=_rank)
    return [*names, *_ALIASES] if with_aliases else names


def _rank(name: str) -> tuple[bool, str, int, str]:
    """The default chip's relatives come first."""
    return name < "9" or name in ("910a", "910prob"), name[:3], len(name), name


def load_chip(chip: "str | PathLike[str] | Chip | None" = None) -> Chip:
    """A bundled chip by name, a chip file by path, or the default one."""
    if chip is None:
        return _bundled(DEFAULT_CHIP)
    if isinstance(chip, Chip):
        return chip
    if not isinstance(chip, str | PathLike):
        raise InputError(f"chip must be a name, a path or a Chip, not {type(chip).__name__}")
    name = str(chip).lower().removeprefix("ascend")
    name = _ALIASES.get(name, name)
    if name in chip_names():
        return _bundled(name)
    refuse_unspecified(name)
    if not name.endswith(".toml"):
        raise InputError(f"there is no chip {str(chip)!r}; choose one of {', '.join(chip_names())}, or a .toml file")
    return _read(Path(chip))


def refuse_unspecified(name: str) -> None:
    if name in _UNSPECIFIED:
        raise InputError(_UNSPECIFIED[name])


def first_chips() -> dict[Architecture, Chip]:
    """Each bundled architecture with the first of its chips, the default one first. This loads them all."""
    return {chip.arch: chip for chip in map(load_chip, FIRST_CHIPS)}


def home_chip(chip: Chip) -> Chip | None:
    """Where a kernel that was made for a chip runs by default: there, if the default chip could not run it."""
    return None if chip.arch is load_chip().arch else chip


@cache
def _bundled(name: str) -> Chip:
    document = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    base = _bundled(document["extends"]) if "extends" in document else Chip(name, {})
    if "architecture" in document:
        borrowed = {key: Figure(it.value, "guessed", f"as on {base.arch.title}") for key, it in base.figures.items()}
        base = Chip(name, borrowed, load_architecture(document.pop("architecture")))
    figures = {key: Figure(**entry) for key, entry in _entries(document)}
    sources = document.get("sources", {})
    named = {key: f._replace(source=sources.get(f.source, f.source)) for key, f in figures.items()}
    return Chip(name, {**base.figures, **named}, base.arch)


def _read(path: Path) -> Chip:
    try:
        with path.open("rb") as file:
            raw = file.read(FILE_LIMIT + 1)
        if len(raw) > FILE_LIMIT:
            raise InputError("a chip file may have at most 1 MiB")
        document = tomllib.loads(decode_text(raw))
        if not document:
            raise InputError("it is empty; `ascemu chips 910b1` prints a chip file to start from")
        if document.get("format", FORMAT) != FORMAT:
            raise InputError(f"it has format {document['format']!r}, and this release reads format {FORMAT}")
        extends = document.get("extends", DEFAULT_CHIP)
        if not isinstance(extends, str) or extends.lower() not in (file.stem for file in FOLDER.glob("*.toml")):
            raise InputError(f"extends must be one of {', '.join(chip_names())}, not {extends!r}")
        base = _bundled(extends.lower())
        figures = {key: _figure(base.arch, key, entry, path.name) for key, entry in _entries(document)}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except RecursionError:
        raise InputError(f"{path}: its tables nest too deep") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return Chip(str(document.get("name") or path.stem), {**base.figures, **figures}, base.arch)


def _entries(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, entry in table.items():
        if isinstance(entry, dict) and "value" not in entry:
            if prefix or key != "sources":
                yield from _entries(entry, f"{prefix}{key}.")
        elif prefix or key not in ("format", "extends", "name"):
            yield prefix + key, entry


def _figure(arch: Architecture, key: str, entry: Any, source: str) -> Figure:
    known = _bundled(arch.name).figures
    if key not in known and not _VECTOR_FIGURE.fullmatch(key):
        raise InputError(f"there is no figure {key!r}{did_you_mean(key, known)}")
    entry = entry if isinstance(entry, dict) else {"value": entry}
    if extra := sorted(entry.keys() - set(Figure._fields)):
        raise InputError(f"{key} has {extra[0]!r}, but a figure has only a value, a basis and a source")
    value, basis = entry["value"], entry.get("basis", "guessed")
    low, high, whole = _limits(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise InputError(f"{key} must be a number from {low:g} to {high:g}, not {value!r}")
    if whole and value != math.floor(value):
        raise InputError(f"{key} must be a whole number, not {value!r}")
    if basis not in BASES:
        raise InputError(f"the basis of {key} must be one of {', '.join(BASES)}, not {basis!r}")
    return Figure(value, basis, str(entry.get("source", source)))


def _limits(key: str) -> tuple[float, float, bool]:
    """What the emulator can work with: the least and greatest value, and whether it must be whole."""
    section, name = key.split(".")[0], key.rsplit(".")[-1]
    if section == "memory":
        return 1024, {"gm": 1 << 40, "l2": 1 << 34}.get(name, 1 << 24), True
    if section == "queue" or name in (
        "groups",
        "per_group",
        "write_delay",
        "ports",
        "entry_rate",
        "window",
        "registers",
    ):
        return 1, 256, True
    if section == "register":
        return 0, 1024, True
    if section == "scalar" or key == "banks.bank_span":
        return {"bank_span": 32, "cpp_operands": 0, "queue_call": 0}.get(name, 1), 1 << 24, True
    return (1e-3 if name.startswith(("rate", "requests")) or name.endswith(("mhz", "gbps")) else 0), 1e7, False
