"""A kernel function called from Python, on NumPy arrays."""

import os
import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ascemu.emu import Result, as_array, import_array, type_name
from ascemu.isa import (
    BLOCK_LIMIT,
    S8,
    U8,
    Array,
    Chip,
    InputError,
    PathName,
    did_you_mean,
    home_chip,
    load_chip,
    path_list,
)

from .dialect.kernels import Function
from .dialect.kinds import Kind
from .runnable import Runnable
from .running.memory import NOWHERE, HostMemory
from .running.session import Invocation, Session, Settings
from .toolchain.build import Builder, Program, entry_name
from .toolchain.recipe import Recipe
from .toolchain.target import Target, target_of
from .wire import DOUBLE, POINTER, TYPES


def load(
    files: PathName | Sequence[PathName],
    name: str | None = None,
    *,
    include: Iterable[PathName] | PathName = (),
    defines: Mapping[str, object] | None = None,
    kind: str | None = None,
    chip: PathName | Chip | None = None,
) -> "CppKernel":
    """Build a `__global__` function, or find it in the cache. Raises `BuildError`.

    `name` may be left out if there is one kernel, and may have template arguments: `add<half, 256>`.
    `kind` is for a kernel that states none: vector, cube, mix or mix-1-1.
    """
    if kind is not None and kind not in tuple(Kind):
        raise InputError(f"kind must be one of {', '.join(Kind)}, not {kind!r}")
    paths = [os.fspath(file) for file in path_list(files)]
    folders = [os.fspath(folder) for folder in path_list(include)]
    recipe = Recipe(paths, folders, defines=dict(defines or {}), kind=Kind(kind) if kind else None)
    return build(recipe, name, load_chip(chip))


def build(recipe: Recipe, name: str | None, chip: Chip) -> "CppKernel":
    builder = Builder(recipe, chip)
    kernels = {kernel.name: kernel for kernel in builder.kernels}
    if name is None and len(kernels) == 1:
        (name,) = kernels
    if name is None or entry_name(name) not in kernels or not re.fullmatch(r"[\w:]+\s*(<.*>)?", name):
        listed = f"; it has {', '.join(kernels)}" if kernels else ""
        if name:
            wanted = f"has no kernel {name!r}"
        else:
            wanted = "needs a kernel's name" if kernels else "has no __global__ function"
        raise InputError(f"{recipe.files[0]} {wanted}{listed}")
    return CppKernel(name, _parameters(kernels[entry_name(name)]), builder.build(name), home_chip(chip))


def _parameters(kernel: Function) -> tuple[str, ...]:
    return tuple(name or f"arg{i}" for i, name in enumerate(kernel.parameters))


@dataclass(frozen=True, repr=False)
class CppKernel(Runnable):
    name: str
    parameters: tuple[str, ...]
    program: Program
    """For the chip that it was loaded for."""
    chip: Chip | None = None
    _other_programs: dict[Target, Program] = field(default_factory=dict, init=False, compare=False)

    def __repr__(self) -> str:
        return f"<C++ kernel {self.name}({', '.join(self.parameters)})>"

    @property
    def argument_names(self) -> list[str]:
        return list(self.parameters)

    @property
    def files(self) -> list[str]:
        return list(self.program.recipe.files)

    def check_blocks(self, blocks: int) -> None:
        if isinstance(blocks, bool) or not isinstance(blocks, int | np.integer) or not 1 <= blocks <= BLOCK_LIMIT:
            raise InputError(f"blocks must be a whole number from 1 to {BLOCK_LIMIT}, not {blocks!r}")

    def launch(self, session: Session, args: Mapping[str, Any] | Sequence[Any], blocks: int | None) -> Result:
        """Arguments go by name or in order: an array, bytes or None for a pointer, a number, or bytes for a struct.

        `outputs` has every array as the kernel left it; those that were passed stay as they are.
        For a chip with other memory sizes than it was loaded for, the kernel is built again on first use.
        """
        blocks = 1 if blocks is None else blocks
        self.check_blocks(blocks)
        passed = _Arguments(session.memory, self.named(args))
        session.call(self._program_for(session.device.chip), Invocation(int(blocks), passed.next))
        result = session.launches[-1]
        for name, (pointer, array) in passed.arrays.items():
            data = session.memory.read(pointer, array.nbytes, NOWHERE)
            # The device ends here, so its own bytes can be the output.
            result.outputs[name] = np.frombuffer(memoryview(data.obj), array.dtype).reshape(array.shape)
        return result

    @cached_property
    def tags(self) -> dict[str, int]:
        """The `Tag` of each parameter. Only the built program knows them, and tells as it asks for the arguments."""
        tags: list[int] = []

        def note(tag: int, size: int) -> bytes:
            tags.append(tag)
            if len(tags) == len(self.parameters):
                raise StopIteration
            return bytes(size)

        if self.parameters:
            with suppress(StopIteration), Session(Settings()) as session:
                session.call(self.program, Invocation(1, note))
        return dict(zip(self.parameters, tags, strict=True))

    def _program_for(self, chip: Chip) -> Program:
        target = target_of(chip)
        if target == self.program.target:
            return self.program
        if target not in self._other_programs:
            recipe, folder = self.program.recipe, self.program.folder
            builder = Builder(recipe if os.getcwd() == folder else recipe.under(folder), chip)
            if (entry_name(self.name), self.parameters) not in ((k.name, _parameters(k)) for k in builder.kernels):
                raise InputError(f"{self.program.file} no longer has {self.name} as it was loaded; load it again")
            self._other_programs[target] = builder.build(self.name)
        return self._other_programs[target]

    def named(self, args: Mapping[str, Any] | Sequence[Any]) -> dict[str, Any]:
        takes = f"{self.name} takes ({', '.join(self.parameters)})"
        if not isinstance(args, Mapping):
            if not isinstance(args, list | tuple) or len(args) != len(self.parameters):
                raise InputError(f"{takes}; pass them as a dict, or as a list of {len(self.parameters)}")
            return dict(zip(self.parameters, args, strict=True))
        for name in args:
            if name not in self.parameters:
                raise InputError(f"{takes}, and no {name!r}{did_you_mean(str(name), self.parameters)}")
        if missing := [name for name in self.parameters if name not in args]:
            raise InputError(f"{takes}; pass {', '.join(missing)} too, and for an output an array of its size")
        return {name: args[name] for name in self.parameters}


class _Arguments:
    def __init__(self, memory: HostMemory, args: dict[str, Any]) -> None:
        self.memory, self.pending = memory, iter(args.items())
        self.arrays: dict[str, tuple[int, Array]] = {}

    def next(self, tag: int, size: int) -> bytes:
        name, value = next(self.pending)
        if tag & POINTER:
            return (0 if value is None else self._place(name, tag & ~POINTER, value)).to_bytes(size, "little")
        if tag not in TYPES and tag != DOUBLE:
            data = value.tobytes() if hasattr(value, "tobytes") else value
            if not isinstance(data, bytes | bytearray) or len(data) != size:
                raise InputError(f"{name} is a struct; pass its {size} bytes, as from struct.pack or a NumPy record")
            return bytes(data)
        if isinstance(value, str | bytes) or np.ndim(value) or not hasattr(value, "__float__"):
            raise InputError(f"{name} needs a number, not {type(value).__name__}")
        if tag == DOUBLE:
            return struct.pack("<d", value)
        dtype = TYPES[tag]
        if not dtype.is_float and not (dtype.limits[0] <= value <= dtype.limits[1] and value == int(value)):
            raise InputError(
                f"{name} is {value}, but {dtype} holds whole numbers from {dtype.limits[0]} to {dtype.limits[1]}"
            )
        return dtype.encode(float(value) if dtype.is_float else int(value)).to_bytes(size, "little")

    def _place(self, name: str, tag: int, value: Any) -> int:
        dtype = TYPES.get(tag)
        if isinstance(value, bytes | bytearray):
            array = np.frombuffer(value, np.uint8)
        elif dtype and dtype not in (U8, S8):  # those also stand for plain bytes, as in GM_ADDR
            array = as_array(name, dtype, value)
        elif not hasattr(value, "__array__") or (array := import_array(name, value)).dtype.hasobject:
            raise InputError(
                f"{name} is a pointer to plain bytes and needs an array of numbers, not {type(value).__name__}"
            )
        array = array.astype(array.dtype.newbyteorder("<"), copy=False) if array.dtype.byteorder == ">" else array
        if not (pointer := self.memory.allocate(array.nbytes, name)):
            raise InputError(
                f"{name} ({array.size:,} of {type_name(array.dtype)}) does not fit the chip's global memory"
            )
        self.memory.write(pointer, np.ravel(array).view(np.uint8).data, NOWHERE)
        self.arrays[name] = pointer, array
        return pointer
