"""A C++ kernel as a subject. It does not declare the shapes of its tensors, so those are given or guessed."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascemu.emu import Margins, Result
from ascemu.isa import Chip, InputError, decode_text

from ..common.lists import split_outside
from ..cpp import CppKernel, Operator
from ..cpp.job import Built, about, check_names, is_tensor, takes_one_value
from ..cpp.running.session import Session, Settings
from ..cpp.shapes import TYPES, Typed
from ..cpp.wire import DOUBLE, POINTER
from ..cpp.wire import TYPES as TAGGED
from ..jobs import AnyJob
from ..launch import Request
from .subject import PLAIN_SIZE, Subject
from .variables import MOST, Point, Variable, changed, is_list, weight

_AMPLE = 1 << 20
"""Bytes, for an array whose size is not known."""
_JUST_AHEAD, _WRAPPED = 4096, 1 << 31
_BY_SIZE = {1: "u8", 2: "f16", 4: "f32", 8: "s64"}
_LITERAL = re.compile(r"(?<![\w.])(0x[0-9a-fA-F]{1,8}|[1-9]\d{0,8})[uUlL]*(?![\w.])")


class CppSubject(Subject):
    kernel: Built

    def __init__(self, request: Request, kernel: Built, chip: Chip, given: Mapping[str, Any]) -> None:
        super().__init__(request, kernel, chip, given)
        check_names(kernel, [*request.arguments, *given], request.arguments.values())
        self._tensors: dict[str, list[Typed]] = {}
        """Those whose type or shape is chosen. An operator's list has several."""
        self._fixed: dict[str, str] = {}
        self._text = "\n".join(decode_text(path.read_bytes()) for path in _sources(kernel))
        self.numbers = {int(digits, 0) for digits in _LITERAL.findall(self._text)}
        for name, text in request.arguments.items():
            with about(name):
                self._sort(name, text)

    def _sort(self, name: str, text: str) -> None:
        parts = split_outside(text)
        tensors = [typed for part in parts if (typed := Typed.of(part)) and not typed.file]
        if len(tensors) == len(parts) and not (parts[1:] and takes_one_value(self.kernel, name)):
            self._tensors[name] = [self._with_ranges(name, typed) for typed in tensors]
        elif os.path.exists(text) or not takes_one_value(self.kernel, name):
            self._fixed[name] = text
        elif parts[1:] and all(is_tensor(part) or part in ("true", "false", "nullptr") for part in parts):
            raise InputError("hunt takes one tensor or truth here; let sizes vary by name, as in f16[rows,cols]")
        elif is_list(text) and not is_tensor(text):
            self._add(Variable.of_text(name, text), 4 * PLAIN_SIZE)
        else:
            self._fixed[name] = text

    def _with_ranges(self, name: str, typed: Typed) -> Typed:
        """A range in a shape is a variable of its own."""
        sizes = list(typed.sizes)
        for axis, size in enumerate(sizes):
            if ".." in size:
                sizes[axis] = f"{name}_{axis}_{len(self.variables)}" if name in self._tensors else f"{name}_{axis}"
                self._add(Variable.of_text(sizes[axis], size), PLAIN_SIZE)
        return typed._replace(sizes=tuple(sizes))

    def _add_sizes(self) -> None:
        """The names in shapes that have no value yet."""
        known = {*self._fixed, *self.given, *(it.name for it in self.variables)}
        for name in dict.fromkeys(name for each in self._tensors.values() for typed in each for name in typed.names):
            if name not in known:
                self._add(Variable(name, range(1, MOST)), PLAIN_SIZE)

    def _typed(self, point: Point) -> dict[str, list[Typed]]:
        """With numbers for sizes."""
        values = self._fixed_numbers(self._fixed) | self.values(point)
        return {
            name: [typed._replace(sizes=tuple(map(str, typed.shape(values)))) for typed in each]
            for name, each in self._tensors.items()
        }

    def arguments(self, point: Point) -> dict[str, str]:
        texts = {
            it.name: it.text(value) for it, value in zip(self.variables, point, strict=True) if it.name != self._blocks
        }
        texts |= {name: ",".join(map(str, each)) for name, each in self._typed(point).items()} | self._fixed
        return {name: texts[name] for name in self.kernel.argument_names if name in texts} | self._fixed

    def size(self, point: Point) -> int:
        tensors = (typed for each in self._typed(point).values() for typed in each)
        return sum(math.prod(typed.shape({})) * typed.dtype.size for typed in tensors)


def _sources(kernel: Built) -> list[Path]:
    """Its files, and in a project the headers beside them."""
    files = [Path(file) for file in kernel.files]
    folders = dict.fromkeys(file.parent for file in files) if isinstance(kernel, Operator) else ()
    return [
        path for path in (*files, *(it for folder in folders for it in sorted(folder.glob("*.h")))) if path.is_file()
    ]


class FunctionSubject(CppSubject):
    start_up = 0.02
    kernel: CppKernel

    def __init__(
        self,
        request: Request,
        kernel: CppKernel,
        chip: Chip,
        given: Mapping[str, Any],
        blocks: str | None,
        required: Sequence[str],
    ) -> None:
        super().__init__(request, kernel, chip, given)
        for name, tag in kernel.tags.items():
            if name not in request.arguments and name not in given:
                self._guess(name, tag)
        self._add_blocks(blocks, kernel.parameters, bool(re.search(r"GetBlockNum|block_num", self._text)))
        self._add_sizes()
        self._require([], required, self._fixed_numbers(self._fixed))
        if self.unsized:
            self._learn_sizes()
        if self.unsized:
            names = ", ".join(self.unsized)
            self.assumptions.append(f"the size of {names} is not known, so no overrun was looked for there")
        if self.assumptions:
            self.assumptions.append("to state a tensor's size, write as in --arg 'x=f16[n]'")

    def _guess(self, name: str, tag: int) -> None:
        dtype = TAGGED.get(tag & ~POINTER)
        if tag & POINTER:
            element = dtype if dtype and dtype.size > 1 else TYPES["f16"]  # bytes stand for anything, as in GM_ADDR
            self._tensors[name] = [Typed(None, element.name, (str(_AMPLE // element.size),))]
            self.unsized.append(name)
        elif tag == DOUBLE or (dtype and dtype.is_float):
            self._fixed[name] = "1.0"
            self.assumptions.append(f"{name} is 1.0")
        elif dtype:
            self._add(Variable.of_type(name, dtype), 4 * PLAIN_SIZE)
        else:
            raise InputError(
                f"{name} is a struct, which hunt cannot make up; pass its bytes with --arg {name}=FILE.bin"
            )

    def _learn_sizes(self) -> None:
        """On round numbers, what a kernel touches of a tensor is mostly a product of some. Double each to see."""
        free = [index for index, it in enumerate(self.variables) if not it.labels]
        if not (start := self.admitted(self.start)) or not (touched := self._touched(start)):
            return
        factors: dict[str, list[int]] = {name: [] for name in self.unsized if name in touched}
        for index in free:
            value = start[index] // 2 if self.variables[index].name == self._blocks else start[index] * 2
            point = changed(start, index, value)
            other = self._touched(point) if value and self.admitted(point) == point else {}
            for name in list(factors):
                if value and other.get(name, 0) * start[index] == touched[name] * value:
                    factors[name].append(index)
                elif other.get(name) != touched[name]:
                    del factors[name]
        for name, indices in factors.items():
            unit, rest = divmod(touched[name], math.prod(start[index] for index in indices))
            element = TAGGED.get(self.kernel.tags[name] & ~POINTER)
            type = element.name if element and element.size > 1 else _BY_SIZE.get(unit, "f16")
            count, odd = divmod(unit, TYPES[type].size)
            names = [self.variables[index].name for index in indices]
            if names and not rest and not odd and all(it.isidentifier() for it in names):
                self._tensors[name] = [Typed(None, type, (*names, str(count)) if count > 1 else tuple(names))]
                self.unsized.remove(name)
                self.assumptions.append(f"{name} is {self._tensors[name][0]}, by what plain runs touched of it")

    def _touched(self, point: Point) -> dict[str, int]:
        """How many bytes of each tensor a run reaches. Empty if it goes wrong."""
        with suppress(InputError), Session(Settings(self.chip, options={"instruction_limit": _AMPLE})) as session:
            job = self.job(point)
            result = self.kernel.launch(session, job.arguments, job.blocks)
            usages = sorted(session.runtime.last_usages, key=lambda usage: usage.high)
            if not any(error.code in ("out-of-bounds", "instruction-limit") for error in result.errors):
                return {usage.name: usage.high for usage in usages}
        return {}

    def run(self, point: Point, margins: Margins | None, limit: int | None) -> tuple[AnyJob, Result]:
        job, result = super().run(point, margins, limit)
        for error in result.errors:
            if self.unsized and error.code == "out-of-bounds" and self._is_beyond_ample(error.message, point, result):
                raise InputError(f"it needs more than the {_AMPLE >> 20} MiB that a tensor of unknown size gets")
        return job, result

    def _is_beyond_ample(self, message: str, point: Point, result: Result) -> bool:
        """Whether larger tensors might have held an access. None would if its offset is below 0, or has wrapped."""
        if stray := re.search(r"(0x\w+), which lies in no tensor", message):
            offsets = [int(stray[1], 16) - start for start, _ in result.addresses.values()]
            has_wrapped = min(map(abs, offsets)) > max(_WRAPPED, weight(point)[0] * _AMPLE)
            return not has_wrapped and not any(-_JUST_AHEAD <= offset < 0 for offset in offsets)
        return bool(re.search(rf" of ({'|'.join(self.unsized)}),", message)) and "bytes -" not in message
