"""The two-step call that the vendor's build generates for an operator: its header, and the answers to it.

A call's arguments arrive as 64-bit words, as `aclnn/acl_meta.h` lays them out.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascemu.emu import How
from ascemu.isa import Array, AssemblyError, Chip, Diagnostic, InputError, Location, Mark

from ..running.session import Session
from ..toolchain.cache import cached_folder
from ..wire import GM_WINDOW, Message, Record
from .definition import Definition, Option, Parameter, Tensor
from .elements import BLOCKED_FORMATS, ELEMENTS, Element
from .operator import Operator
from .plan import Plan, Planner, place, size_of

_INVALID = 161002
"""`ACLNN_ERR_PARAM_INVALID`."""
_ATTRIBUTE_TYPES = {
    "Bool": "bool", "Int": "int64_t", "Float": "double", "String": "const char*",
    "ListBool": "const aclBoolArray*", "ListInt": "const aclIntArray*", "ListFloat": "const aclFloatArray*",
}  # fmt: skip
_ABSENT = -1

Words = Iterator[int]


class _Held(NamedTuple):
    tensor: Tensor
    where: int | bytes
    """A pointer, or the values of an array in the host."""


class _Prepared(NamedTuple):
    plan: Plan
    held: dict[str, list[_Held]]


class Aclnn:
    def __init__(self, operators: Sequence[Operator], chip: Chip) -> None:
        for operator in operators:
            if operator.folders.has_own_api:
                raise InputError(
                    f"{operator.name} has a hand-written op_api layer, which ascemu does not emulate; "
                    f"run the operator itself, with ascemu run {operator.folders.project}"
                )
            if computed := operator.definition.computed:
                raise InputError(
                    f"the kernel computes the shape of {computed[0]}, which only ascemu run gives back, not aclnn"
                )
        self._planners = [operator.planner(chip) for operator in operators]
        self._prepared: dict[int, _Prepared] = {}
        self._count = 0

    def headers(self) -> Path:
        """A folder with each operator's `aclnn_NAME.h`."""
        texts = {}
        for number, definition in enumerate(planner.definition for planner in self._planners):
            name = f"aclnn_{_snake(definition.name)}.h"
            texts[name] = _header(number, definition)
            texts[f"aclnnop/{name}"] = f'#include "../{name}"\n'
        return cached_folder(texts)

    def answer(self, session: Session, record: Record, message: Message, at: Location) -> int | bytes:
        """As on the chip, a call that is refused gives the program a status. The cause is reported too."""
        try:
            if record == Record.EXECUTE:
                return self._execute(session, at, *message.words)
            words = (word for (word,) in struct.iter_unpack("<q", message.data))
            prepared = _prepare(session, self._planners[message.words[0]], words, at)
        except AssemblyError as error:
            if error.diagnostics[0].code != "launch":
                raise
            found = error.diagnostics[0]
        except InputError as error:
            found = Diagnostic("launch", "error", str(error))
        else:
            self._count += 1
            self._prepared[self._count] = prepared
            return struct.pack("<3Q", 0, prepared.plan.workspace, self._count)
        found.marks.append(Mark(at, "it is called here"))
        session.report(found)
        return _INVALID if record == Record.EXECUTE else struct.pack("<3Q", _INVALID, 0, 0)

    def _execute(self, session: Session, at: Location, executor: int, workspace: int, size: int, stream: int) -> int:
        if executor not in self._prepared:
            raise InputError("this executor has run already, or is none; each call needs its own GetWorkspaceSize")
        (plan, held), memory = self._prepared.pop(executor), session.memory
        if plan.workspace and (size < plan.workspace or not workspace):
            given = f"{size:,}" if workspace else "a null pointer"
            raise InputError(f"{plan.node.definition.name} needs {plan.workspace:,} bytes of workspace, not {given}")
        block = memory.holding(workspace) if plan.workspace else None
        if block and (room := block.address + block.size + GM_WINDOW - workspace) < plan.workspace:
            needs = f"{plan.node.definition.name} needs {plan.workspace:,} bytes of workspace"
            raise InputError(f"{needs}, but the allocation {block.name} has only {room:,}")
        own = []

        def pointer(name: str, where: int | bytes) -> int:
            if isinstance(where, int):
                return where
            own.append(place(memory, name, where))
            return own[-1]

        pointers = {name: [pointer(name, it.where) for it in each] for name, each in held.items()}
        status = plan.launch(session, pointers, workspace, stream, at)
        is_idle = all(usage.how in (How.READ, How.WRITE_BACK) for usage in session.runtime.last_usages)
        if is_idle and (note := plan.kernel.missing_branch(plan.key)):
            text = f"the kernel of {plan.node.definition.name} wrote nothing"
            session.report(Diagnostic("unwritten-output", "warning", text, [Mark(at)], [note]))
        for each in own:
            memory.free(each, at)
        return status


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _own_outputs(definition: Definition) -> list[Parameter]:
    """One that has an input's name is that input, changed in place."""
    return [it for it in definition.outputs if all(it.name != other.name for other in definition.inputs)]


def _cpp_type(parameter: Parameter) -> str:
    if parameter.is_scalar or parameter.is_scalar_list:
        return "const aclScalar*" if parameter.is_scalar else "const aclScalarList*"
    if parameter.is_value and parameter.types[0] in ELEMENTS:
        kind = ELEMENTS[parameter.types[0]].numpy.kind
        return _ATTRIBUTE_TYPES["ListBool" if kind == "b" else "ListInt" if kind in "iu" else "ListFloat"]
    return "const aclTensorList*" if parameter.is_list else "const aclTensor*"


def _header(number: int, definition: Definition) -> str:
    for it in definition.attributes:
        if it.type not in _ATTRIBUTE_TYPES:
            raise InputError(f"aclnn has no type for the attribute {it.name} of {definition.name}")
    types = [*map(_cpp_type, definition.inputs), *(_ATTRIBUTE_TYPES[it.type] for it in definition.attributes)]
    types += map(_cpp_type, _own_outputs(definition))
    declared = "".join(f"{type} a{index}, " for index, type in enumerate(types))
    passed = "".join(f", a{index}" for index in range(len(types)))
    return f"""#pragma once
#include "aclnn/acl_meta.h"
inline aclnnStatus aclnn{definition.name}GetWorkspaceSize({declared}uint64_t* size, aclOpExecutor** executor)
{{
    return ascemu::prepare({number}, size, executor{passed});
}}
inline aclnnStatus aclnn{definition.name}(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream)
{{
    return ascemu::execute_operator(executor, workspace, size, stream);
}}
"""


def _prepare(session: Session, planner: Planner, words: Words, at: Location) -> _Prepared:
    definition = planner.definition
    held = {it.name: _read_parameter(it, words) for it in definition.inputs}
    attributes = {it.name: _read_attribute(it.type, words) for it in definition.attributes}
    outputs = {it.name: _read_parameter(it, words) for it in _own_outputs(definition)}
    for it in _own_outputs(definition):
        if it.option != Option.OPTIONAL and not outputs[it.name]:
            raise InputError(f"{definition.name} needs {it.name} too")
    _convert_host_arrays(definition, held)
    _check_formats(definition, held | outputs)

    def described(name: str, it: _Held) -> Tensor:
        if name not in definition.depends_on:
            return it.tensor
        values = it.where if isinstance(it.where, bytes) else session.memory.read(it.where, size_of(it.tensor), at)
        return it.tensor._replace(values=bytes(values))

    def tensors(side: dict[str, list[_Held]]) -> dict[str, list[Tensor]]:
        return {name: [described(name, it) for it in each] for name, each in side.items()}

    given = {name: value for name, value in attributes.items() if value is not None}
    plan = planner.plan(tensors(held), given, tensors(outputs))
    plan.warnings.extend(planner.small_outputs(plan.node))
    return _Prepared(plan, held | outputs)


def _check_formats(definition: Definition, held: dict[str, list[_Held]]) -> None:
    for it in (*definition.inputs, *definition.outputs):
        for format in (each.tensor.format for each in held[it.name]):
            if format in BLOCKED_FORMATS and format not in it.formats:
                raise InputError(f"{definition.name} does not take {it.name} in the format {BLOCKED_FORMATS[format]}")


def _convert_host_arrays(definition: Definition, held: dict[str, list[_Held]]) -> None:
    """To the type that goes with the tensors on the device, unless a build takes the one that they have."""
    on_device = {name: [each[0].tensor] for name, each in held.items() if each and isinstance(each[0].where, int)}
    builds = definition.builds_for(on_device)
    for name in held.keys() - on_device.keys():
        for index, (tensor, values) in enumerate(held[name]):
            if isinstance(values, bytes) and all(build.types[name] != tensor.element.number for build in builds):
                element = _element(name, builds[0].types[name])
                array = np.frombuffer(values, tensor.element.numpy).astype(element.numpy)
                held[name][index] = _Held(tensor._replace(element=element), array.tobytes())


def _read_list(words: Words, read: Callable[[Words], Any]) -> list[Any] | None:
    count = next(words)
    return None if count == _ABSENT else [read(words) for _ in range(count)]


def _read_float(words: Words) -> float:
    return float(np.int64(next(words)).view(np.float64))


def _read_attribute(type: str, words: Words) -> Any:
    read = _read_float if type.endswith("Float") else next
    if type != "String":
        return _read_list(words, read) if type.startswith("List") else read(words)
    letters = _read_list(words, next)
    return None if letters is None else bytes(letter & 255 for letter in letters).decode(errors="surrogateescape")


def _read_parameter(parameter: Parameter, words: Words) -> list[_Held]:
    """Each is sent as a list: a tensor or a scalar as one of no or one item."""
    name, type = parameter.name, _cpp_type(parameter)
    if "Tensor" in type:
        return _read_list(words, lambda words: _read_tensor(name, words)) or []
    if "Scalar" in type:
        values = _read_list(words, lambda words: _read_scalar(name, words))
    else:
        values = _read_list(words, _read_float if "Float" in type else next)
    if values is None:
        return []
    array = np.array(values, np.float32 if "Float" in type else None if "Scalar" in type else np.int64)
    element = next(it for it in ELEMENTS.values() if it.numpy_name == array.dtype.name)
    return [_Held(Tensor(element, array.shape), array.tobytes())]


def _element(name: str, number: int) -> Element:
    if number not in ELEMENTS:
        raise InputError(f"{name} has the aclDataType {number}, which ascemu does not emulate")
    return ELEMENTS[number]


def _read_scalar(name: str, words: Words) -> Array:
    element = _element(name, next(words))
    scalar: Array = np.frombuffer(struct.pack("<q", next(words)), element.numpy)[0]
    return scalar


def _read_tensor(name: str, words: Words) -> _Held:
    number, format, pointer, offset = islice(words, 4)
    element, shape, strides = _element(name, number), _read_list(words, next) or [], _read_list(words, next)
    storage = _read_list(words, next)
    if min(shape, default=0) < 0:
        raise InputError(f"{name} has the shape {shape}, but no size may be negative")
    for axis, stride in enumerate(strides or ()):
        if shape[axis] > 1 and all(shape) and stride != math.prod(shape[axis + 1 :]):
            raise InputError(f"{name} has the strides {strides}, but ascemu takes only contiguous tensors")
    if storage and math.prod(shape) > math.prod(storage):
        raise InputError(f"{name} has the shape {shape}, which is larger than its storage shape {storage}")
    return _Held(Tensor(element, tuple(shape), format), pointer + offset * element.numpy.itemsize)
