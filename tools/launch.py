"""From what the user typed to a launch: the chip, the source, and arguments that are read or made up."""

import math
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from ascemu import kernels
from ascemu.asm import analyse, load
from ascemu.emu import SHORTCUTS, Options, Result, resolve_shapes, run, unknown_argument
from ascemu.isa import (
    E8M0,
    NARROW_FLOATS,
    Array,
    Chip,
    DType,
    InputError,
    Kernel,
    decode_text,
    did_you_mean,
    load_chip,
    narrowed,
)

from .common.tensors import TENSOR_SUFFIXES, read_tensor
from .common.terminal import progress_line
from .common.values import parse_number, parse_values

CPP_SUFFIXES = (".cpp", ".cc", ".cce", ".asc")
_KEYWORDS = ("instruction_limit", "warm_l2", "dirty", "waive", "no_shortcuts", "name", "no_auto_sync")
_NO_KERNELS = {
    **dict.fromkeys(CPP_SUFFIXES, "C++, which this command does not take; it is for assembly"),
    **dict.fromkeys(TENSOR_SUFFIXES, "data, not a kernel's source; pass a tensor with --arg NAME=FILE"),
    ".o": "a compiled binary, whose encoding is not public; pass its source",
    ".py": "Python; run it with python, or save the builder's source() as a .s file",
    ".toml": "a chip file; pass it with --chip",
}


@dataclass(frozen=True)
class Request:
    """The options as they were typed. It can be pickled, and varied with `dataclasses.replace`."""

    kernel: str
    chip: str | None = None
    """None leaves it to the kernel."""
    figures: Mapping[str, str] = field(default_factory=dict)
    defines: Mapping[str, str] = field(default_factory=dict)
    include: tuple[str, ...] = ()
    format: str = "full"
    blocks: int | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0
    instruction_limit: int | None = None
    warm_l2: bool = False
    dirty: bool = False
    waive: tuple[str, ...] = ()
    no_shortcuts: bool = False
    name: str | None = None
    """Of a kernel in a C++ file, or of an operator in a project."""
    no_auto_sync: bool = False

    def options(self) -> dict[str, Any]:
        """Keywords for `ascemu.run`, checked."""
        options = {name: getattr(self, name) for name in ("instruction_limit", "warm_l2", "dirty")}
        options["waive"] = [code.strip() for codes in self.waive for code in codes.split(",")]
        options |= dict.fromkeys(SHORTCUTS, not self.no_shortcuts)
        Options.of(options)
        return options | {"auto_sync": False} if self.no_auto_sync else options

    def command(self) -> list[str]:
        """The words of the `ascemu run` that does the same."""
        words = ["ascemu", "run", self.kernel]
        for option, named in {"-D": self.defines, "--set": self.figures, "--arg": self.arguments}.items():
            words += [word for name, text in named.items() for word in (option, f"{name}={text}")]
        for option, values in {"-I": self.include, "--waive": self.waive}.items():
            words += [word for value in values for word in (option, value)]
        plain = Request(self.kernel)
        for name in (
            "name",
            "blocks",
            "chip",
            "seed",
            "instruction_limit",
            "warm_l2",
            "dirty",
            "no_shortcuts",
            "no_auto_sync",
        ):
            if (value := getattr(self, name)) != getattr(plain, name):
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        return words


def request_keywords(what: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The further keywords of a sweep or a hunt, as fields of a `Request`."""
    if unknown := given.keys() - set(_KEYWORDS):
        raise InputError(
            f"{what} has no option {min(unknown)!r}; besides its keywords there are {', '.join(_KEYWORDS)}"
        )
    waive = given.get("waive", ())
    return {**given, "waive": [waive] if isinstance(waive, str) else waive}


class Held(NamedTuple):
    """A tensor of a job."""

    dtype: DType
    shape: tuple[int, ...]
    role: str


@dataclass
class Job:
    """A request made ready to run."""

    kernel: Kernel
    arguments: dict[str, Any]
    blocks: int | None
    chip: Chip
    options: dict[str, Any]
    """Keywords for `ascemu.run`."""
    shapes: dict[str, tuple[int, ...]]
    seed: int
    random: list[str]
    """The inputs that were not passed, and so were made up."""
    files: dict[str, str]
    """Each file that was read, and what it is: for `files.check_outputs`."""

    @property
    def tensors(self) -> dict[str, Held]:
        return {name: Held(it.dtype, self.shapes[name], it.role) for name, it in self.kernel.tensors.items()}

    @property
    def all_arguments(self) -> dict[str, Any]:
        """With the defaults of those that were left out."""
        return self.arguments

    def check_golden(self, name: str, golden: Array) -> None:
        resolve_shapes(self.kernel, self.arguments | {name: golden}, self.blocks, self.chip)

    def run(self, **options: Any) -> Result:
        """With progress on a terminal."""
        with progress_line() as progress:
            options = {"progress": progress, **self.options, **options}
            return run(self.kernel, self.arguments, blocks=self.blocks, chip=self.chip, **options)


def is_cpp(path: object) -> bool:
    """Whether it names a C++ file or an operator project."""
    if not isinstance(path, str | os.PathLike):
        return False
    found = Path(os.path.expanduser(path))
    return found.suffix.lower() in CPP_SUFFIXES or any(os.path.isdir(found / it) for it in ("op_host", "op_kernel"))


def choose_chip(name: str | Chip | None, figures: Mapping[str, str]) -> Chip:
    chip = load_chip(os.path.expanduser(name) if isinstance(name, str) else name)
    changes = {key: _number(f"--set {key}", text) for key, text in figures.items()}
    return chip.with_figures(changes) if changes else chip


def find_source(name: str) -> Path:
    """A file, or else the bundled kernel of that name."""
    path = Path(os.path.expanduser(name))
    if name in kernels.names() and not path.is_file():
        return kernels.find(name).path
    if (path / "op_kernel").is_dir():
        raise InputError(f"{name} is an operator project, which this command does not take; it is for assembly")
    if os.path.lexists(path):
        if what := _NO_KERNELS.get(path.suffix.lower()):
            raise InputError(f"{name} is {what}")
        return path
    nearby = [str(file) for file in path.parent.glob("*.s")] if os.path.isdir(path.parent) else []
    what = "file" if path.suffix or path.name != name else "file or bundled kernel"
    raise InputError(f"there is no {what} {name!r}{did_you_mean(name, [*nearby, *kernels.names()])}")


def load_source(request: Request) -> tuple[Kernel, Chip]:
    if request.name is not None:
        raise InputError("--name is for C++ files and operator projects; an assembly file has one kernel")
    include = [os.path.expanduser(folder) for folder in request.include]
    for folder in include:
        if not os.path.isdir(folder):
            raise InputError(f"-I {folder}: there is no such folder")
    assembled = partial(load, find_source(request.kernel), defines=dict(request.defines), include=include)
    if request.chip is None and not request.figures:
        kernel = assembled()
        chip = load_chip(kernel.chip)
    else:
        chip = choose_chip(request.chip or _named_chip(request, include), request.figures)
        kernel = assembled(chip=chip)
    if not any(text.strip() for text in kernel.sources.values()):  # as a failed generator leaves it
        raise InputError(f"{request.kernel} is empty")
    return kernel, chip


def _named_chip(request: Request, include: list[str]) -> Chip | None:
    """The source may assemble only once the chip's figures are changed, so its errors do not count here."""
    path = find_source(request.kernel)
    if not path.is_file():  # a pipe can be read only once
        return None
    text = decode_text(path.read_bytes())
    return analyse(text, file=str(path), defines=dict(request.defines), include=include).named_chip


class HasFiles(Protocol):
    @property
    def files(self) -> list[str]: ...


def source_files(request: Request, kernel: Kernel | HasFiles) -> dict[str, str]:
    """The files that no output may replace, for `files.check_outputs`."""
    chip = {request.chip: "the chip file"} if request.chip and request.chip.lower().endswith(".toml") else {}
    files = [kernel.file, *kernel.sources] if isinstance(kernel, Kernel) else kernel.files
    return dict.fromkeys(files, "the kernel's source") | chip


def no_argument(kernel: Kernel, name: str) -> InputError:
    if name in kernel.constants:
        return InputError(f"{name} is a constant of {kernel.name}, not an argument; define it, as with -D {name}=VALUE")
    return unknown_argument(kernel, name)


def prepare(request: Request, source: tuple[Kernel, Chip] | None = None, given: Mapping[str, Any] | None = None) -> Job:
    """Assemble, read the arguments, and make up the inputs that are missing. Raises `InputError`.

    `source` is a kernel that is assembled already, and `given` has arguments that are not text.
    """
    if request.no_auto_sync:
        raise InputError("--no-auto-sync is for C++; nothing orders the instructions of assembly automatically")
    options = request.options()
    kernel, chip = source or load_source(request)
    files = source_files(request, kernel)
    arguments = dict(given or {})
    for name, text in request.arguments.items():
        if name in kernel.parameters:
            arguments[name] = _number(f"--arg {name}", text)
        elif name not in kernel.tensors:
            raise no_argument(kernel, name)
        elif (values := _inline(text)) is not None:
            arguments[name] = values
        elif kernel.tensors[name].role == "output" and not os.path.lexists(os.path.expanduser(text)):
            raise InputError(
                f"{name} is an output, and there is no {text}; to save it there, run with --out {name}={text}"
            )
        else:
            arguments[name] = read_tensor(text, kernel.tensors[name].dtype)
            files.setdefault(text, f"the input {name}")
    try:
        resolved = resolve_shapes(kernel, arguments, request.blocks, chip)
    except InputError as error:
        needed = [f"--arg {name}=VALUE" for name, entry in kernel.parameters.items() if entry.default is None]
        if arguments or given is not None or not needed:
            raise
        raise InputError(f"{error}; pass {' '.join(needed)}") from None
    random = [t.name for t in kernel.tensors.values() if t.role in ("input", "inout") and t.name not in arguments]
    if random:
        bundled = kernels.at_path(Path(kernel.file))
        suitable = bundled.inputs(np.random.default_rng(request.seed), **resolved.parameters) if bundled else {}
        for name in random:
            dtype, shape = kernel.tensors[name].dtype, resolved.shapes[name]
            # A -D may have changed the type or the shape that the bundled inputs were made for.
            fits = name in suitable and (suitable[name].dtype, suitable[name].size) == (dtype.numpy, math.prod(shape))
            arguments[name] = suitable[name] if fits else random_tensor(name, dtype, shape, request.seed)
    arguments |= resolved.parameters
    return Job(kernel, arguments, request.blocks, chip, options, resolved.shapes, request.seed, random, files)


def random_tensor(name: str, dtype: DType, shape: tuple[int, ...], seed: int) -> Array:
    """Floats from -1 to 1, signed integers from -8 to 7, unsigned ones from 0 to 15. Each name has its own stream.

    The scales of e8m0 run from 1/4 to 4.
    """
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    if dtype is E8M0:
        return rng.integers(125, 130, shape, np.uint8).view(dtype.numpy)
    if dtype.name in NARROW_FLOATS:
        return narrowed(rng.uniform(-1, 1, shape), dtype)
    if not dtype.is_float:
        low = -8 if dtype.is_signed else 0
        return rng.integers(low, low + 16, shape, np.int8).astype(dtype.numpy)
    values = rng.random(shape, np.float32)
    values *= 2
    values -= 1
    return values.astype(dtype.numpy, copy=False)


def _number(option: str, text: str) -> int | float:
    try:
        return parse_number(text)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _inline(text: str) -> list[Any] | None:
    """A tensor's values, if they are written out and not a file's name."""
    if os.path.lexists(text):
        return None
    try:
        return parse_values(text)
    except InputError:
        if set(text) <= set("0123456789+-.,*e[] "):
            raise
        return None
