"""From what the user typed to a launch of a C++ kernel or an operator. `launch.py` does the same for assembly."""

import json
import math
import os
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascemu.emu import Result, type_name
from ascemu.isa import DTYPES, S4, Array, Chip, DType, InputError

from ..common.tensors import TENSOR_SUFFIXES, read_tensor
from ..common.terminal import progress_line
from ..common.values import parse_number, parse_values
from ..launch import Held, Request, choose_chip, random_tensor
from . import function, operators
from .function import CppKernel
from .operators import Operator
from .operators.operator import names_of

_OTHER_TYPES = {"bool": "bool", "f64": "float64", "complex64": "complex64"}
_TYPES = {name: dtype for name, dtype in DTYPES.items() if dtype is not S4}
_TYPES |= {name: DType(name, 8 * np.dtype(it).itemsize, np.dtype(it)) for name, it in _OTHER_TYPES.items()}
_TYPED = re.compile(rf"(?:(.+):)?({'|'.join(_TYPES)})\[([\d, ]*)\]")
"""`x.bin:f16[8,2048]`, or without a file for made-up data."""
_NEXT_TENSOR = re.compile(r",(?![\d, ]*\])")
_TRUTHS = {"true": 1, "false": 0}
_MOST_MADE_UP = 1 << 31
"""Elements."""


@dataclass
class CppJob:
    kernel: CppKernel | Operator
    arguments: dict[str, Any]
    blocks: int | None
    chip: Chip
    options: dict[str, Any]
    seed: int
    random: list[str]
    files: dict[str, str]
    tensors: dict[str, Held]

    def run(self, kernel: None = None, **options: Any) -> Result:
        with progress_line() as progress:
            options = {"progress": progress, **self.options, **options}
            return self.kernel.run(self.arguments, blocks=self.blocks, chip=self.chip, **options)

    def check_golden(self, name: str, golden: Array) -> None:
        if golden.size != math.prod(shape := self.tensors[name].shape):
            raise InputError(f"it has the shape {list(golden.shape)}, but {name} has {list(shape)}")


def prepare_cpp(request: Request) -> CppJob:
    path, chip = os.path.expanduser(request.kernel), choose_chip(request.chip, request.figures)
    include = [os.path.expanduser(folder) for folder in request.include]
    options, load = request.options(), operators.load if os.path.isdir(path) else function.load
    kernel = load(path, request.name, include=include, defines=request.defines, chip=chip)
    job = CppJob(kernel, {}, request.blocks, chip, options, request.seed, [], {path: "the kernel's source"}, {})
    for name, text in request.arguments.items():
        try:
            job.arguments[name] = _value(job, name, text)
        except InputError as error:
            raise InputError(f"--arg {name}: {error}") from None
    role = "input" if isinstance(kernel, Operator) else "inout"
    for name, value in job.arguments.items():
        if isinstance(value, np.ndarray):
            job.tensors[name] = Held(_dtype(value.dtype), value.shape, role)
    if isinstance(kernel, Operator):
        outputs = kernel.plan(job.arguments, chip).node.outputs
        for it in kernel.definition.outputs:
            for name, tensor in zip(names_of(it, len(outputs[it.name])), outputs[it.name], strict=True):
                job.tensors[name] = Held(_dtype(tensor.element.numpy), tensor.shape, "output")
        job.random = [name for name in job.random if name not in outputs]
    return job


def _dtype(numpy: np.dtype[Any]) -> DType:
    if not (found := next((it for it in _TYPES.values() if it.numpy.name == numpy.name), None)):
        raise InputError(f"no kernel takes {type_name(numpy)}")
    return found


def _value(job: CppJob, name: str, text: str) -> Any:
    if isinstance(job.kernel, CppKernel):
        is_tensor = _TYPED.fullmatch(text) or text.lower().endswith(TENSOR_SUFFIXES)
        return _tensor(job, name, text) if is_tensor else None if text == "nullptr" else _number(text)
    definition = job.kernel.definition
    for attribute in definition.attributes:
        if attribute.name == name:
            return _attribute(attribute.type, text)
    for it in (*definition.inputs, *definition.outputs):
        if it.name == name and it.is_list:
            return [_tensor(job, f"{name}[{index}]", part) for index, part in enumerate(_NEXT_TENSOR.split(text))]
        if it.name == name:
            return _tensor(job, name, text)
    return text  # the operator says what it takes


def _number(text: str) -> int | float:
    return _TRUTHS[text.lower()] if text.lower() in _TRUTHS else parse_number(text)


def _attribute(type: str, text: str) -> Any:
    if type == "String":
        return text
    if type == "ListListInt":
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise InputError("write a list of lists as [[1, 2], [3]]") from None
    if not type.startswith("List"):
        return _number(text)
    if not text.strip("[] "):
        return []
    return parse_values(re.sub("true|false", lambda word: str(_TRUTHS[word[0]]), text.lower()))


def _tensor(job: CppJob, name: str, text: str) -> Array:
    if not (typed := _TYPED.fullmatch(text)):
        job.files[text] = f"the input {name}"
        if not text.lower().endswith(".bin"):
            return read_tensor(text, None)
        if isinstance(job.kernel, Operator):
            raise InputError(f"a .bin file holds no type or shape; add them, as in {text}:f16[8,2048]")
        return read_tensor(text, _TYPES["u8"])
    file, dtype, shape = typed[1], _TYPES[typed[2]], tuple(map(int, re.findall(r"\d{1,18}", typed[3])))
    if not file:
        if math.prod(shape) > _MOST_MADE_UP:
            raise InputError(f"made-up data may have at most {_MOST_MADE_UP:,} elements")
        job.random.append(name)
        made = random_tensor(name, dtype, shape, job.seed) if dtype.name != "bool" else None
        return random_tensor(name, _TYPES["s8"], shape, job.seed) < 0 if made is None else made
    job.files[file] = f"the input {name}"
    if (array := read_tensor(file, dtype)).size != math.prod(shape):
        raise InputError(f"{file} has {array.size:,} elements, which is not {list(shape)}")
    return array.reshape(shape)
