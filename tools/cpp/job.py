"""From what the user typed to a launch of a C++ kernel or an operator. `launch.py` does the same for assembly."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascemu.emu import Result
from ascemu.isa import Array, Chip, InputError, did_you_mean

from ..common.lists import parse_item, split_outside
from ..common.tensors import TENSOR_SUFFIXES, read_tensor
from ..common.terminal import progress_line
from ..common.values import parse_values
from ..launch import Held, Request, choose_chip, random_tensor, source_files
from . import function
from .function import CppKernel
from .operators import Operator
from .operators.folders import Folders
from .operators.operator import names_of
from .shapes import TYPES, Typed, dtype_of, size_names
from .toolchain.recipe import Recipe

Built = CppKernel | Operator
_TRUTHS = {"true": 1, "false": 0}
_MOST_MADE_UP = 1 << 31
"""Elements."""


@dataclass
class CppJob:
    kernel: Built
    arguments: dict[str, Any]
    blocks: int | None
    chip: Chip
    options: dict[str, Any]
    seed: int
    random: list[str]
    files: dict[str, str]
    tensors: dict[str, Held]

    def run(self, **options: Any) -> Result:
        with progress_line() as progress:
            options = {"progress": progress, **self.options, **options}
            return self.kernel.run(self.arguments, blocks=self.blocks, chip=self.chip, **options)

    @property
    def all_arguments(self) -> dict[str, Any]:
        """With the defaults of attributes that were left out, and None for absent inputs."""
        if isinstance(self.kernel, CppKernel):
            return self.arguments
        definition = self.kernel.definition
        defaults = {it.name: None for it in definition.inputs} | {it.name: it.default for it in definition.attributes}
        return defaults | self.arguments

    def check_golden(self, name: str, golden: Array) -> None:
        if golden.size != math.prod(shape := self.tensors[name].shape):
            raise InputError(f"it has the shape {list(golden.shape)}, but {name} has {list(shape)}")


def load_built(path: str, name: str | None, given: Recipe, chip: Chip) -> Built:
    """`given` has all but the files."""
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        return Operator(Folders(path), given, name, chip)
    return function.build(replace(given, files=[path]), name, chip)


def load_cpp(request: Request, notes_margins: bool = False) -> tuple[Built, Chip]:
    chip, include = choose_chip(request.chip, request.figures), [os.path.expanduser(it) for it in request.include]
    given = Recipe([], include, defines=request.defines, notes_margins=notes_margins)
    return load_built(request.kernel, request.name, given, chip), chip


def prepare_cpp(request: Request, kernel: Built, chip: Chip, given: Mapping[str, Any]) -> CppJob:
    """`given` has arguments that are not text."""
    files = source_files(request, kernel)
    job = CppJob(kernel, dict(given), request.blocks, chip, request.options(), request.seed, [], files, {})
    sizes = {}
    for name in size_names(request.arguments.values()):
        with about(name):
            value = number(request.arguments[name]) if name in request.arguments else given.get(name)
            if isinstance(value, int):
                sizes[name] = value
            elif value is not None:
                raise InputError("it is part of a shape, and must be a whole number")
    for name, text in request.arguments.items():
        with about(name):
            job.arguments[name] = _value(job, name, text, sizes)
    # A name that the kernel does not have only ties shapes together.
    for name in sizes.keys() - set(kernel.argument_names):
        del job.arguments[name]
    role = "input" if isinstance(kernel, Operator) else "inout"
    for name, value in job.arguments.items():
        if isinstance(value, np.ndarray):
            job.tensors[name] = Held(dtype_of(value.dtype), value.shape, role)
    if isinstance(kernel, Operator):
        outputs = kernel.plan(job.arguments, chip).node.outputs
        for it in kernel.definition.outputs:
            for name, tensor in zip(names_of(it, len(outputs[it.name])), outputs[it.name], strict=True):
                job.tensors[name] = Held(dtype_of(tensor.element.numpy), tensor.shape, "output")
        job.random = [name for name in job.random if name not in outputs]
    return job


def check_names(kernel: Built, names: Iterable[str], texts: Iterable[str]) -> None:
    """Each must be an argument, or stand in a shape among the texts."""
    known = [*kernel.argument_names, *size_names(texts)]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f"; it takes {', '.join(kernel.argument_names) or 'none'}"
            raise InputError(f"{kernel.name} has no argument {name!r}{hint}")


def takes_one_value(kernel: Built, name: str) -> bool:
    """Whether a comma or two dots in its text can only part one value from the next."""
    if isinstance(kernel, CppKernel):
        return True
    definition = kernel.definition
    lists = [it.name for it in (*definition.inputs, *definition.outputs) if it.is_list]
    return name not in lists + [it.name for it in definition.attributes if it.type not in ("Int", "Float", "Bool")]


def is_tensor(text: str) -> bool:
    return bool(Typed.of(text)) or text.lower().endswith(TENSOR_SUFFIXES)


@contextmanager
def about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"--arg {name}: {error}") from None


def _value(job: CppJob, name: str, text: str, sizes: Mapping[str, int]) -> Any:
    if isinstance(job.kernel, CppKernel):
        if is_tensor(text):
            return _tensor(job, name, text, sizes)
        return None if text == "nullptr" else number(text)
    definition = job.kernel.definition
    for attribute in definition.attributes:
        if attribute.name == name:
            return _attribute(attribute.type, text)
    for it in (*definition.inputs, *definition.outputs):
        if it.name == name and it.is_list:
            return [_tensor(job, f"{name}[{index}]", part, sizes) for index, part in enumerate(split_outside(text))]
        if it.name == name:
            return _tensor(job, name, text, sizes)
    return text  # the operator says what it takes


def number(text: str) -> int | float:
    return _TRUTHS[text.lower()] if text.lower() in _TRUTHS else parse_item(text)


def _attribute(type: str, text: str) -> Any:
    if type == "String":
        return text
    if type == "ListListInt":
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise InputError("write a list of lists as [[1, 2], [3]]") from None
    if not type.startswith("List"):
        return number(text)
    if not text.strip("[] "):
        return []
    return parse_values(re.sub("true|false", lambda word: str(_TRUTHS[word[0]]), text.lower()))


def _tensor(job: CppJob, name: str, text: str, sizes: Mapping[str, int]) -> Array:
    if not (typed := Typed.of(text)):
        job.files[text] = f"the input {name}"
        if not text.lower().endswith(".bin"):
            return read_tensor(text, None)
        if isinstance(job.kernel, Operator):
            raise InputError(f"a .bin file holds no type or shape; add them, as in {text}:f16[8,2048]")
        return read_tensor(text, TYPES["u8"])
    file, dtype, shape = typed.file, typed.dtype, typed.shape(sizes)
    if not file:
        if math.prod(size or 1 for size in shape) > _MOST_MADE_UP:
            raise InputError(f"made-up data may have at most {_MOST_MADE_UP:,} elements")
        job.random.append(name)
        if dtype.name == "bool":
            return random_tensor(name, TYPES["s8"], shape, job.seed) < 0
        return random_tensor(name, dtype, shape, job.seed)
    job.files[file] = f"the input {name}"
    if (array := read_tensor(file, dtype)).size != math.prod(shape):
        raise InputError(f"{file} has {array.size:,} elements, which is not {list(shape)}")
    return array.reshape(shape)
