"""An operator called from Python, on NumPy arrays."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ascemu.emu import Result, describe_bytes, import_array
from ascemu.isa import Array, Chip, Diagnostic, InputError, PathName, did_you_mean, home_chip, load_chip, path_list

from ..runnable import Runnable
from ..running.memory import UNWRITTEN_HELP
from ..running.session import Session
from ..toolchain.recipe import Recipe
from ..wire import GM_WINDOW
from .definition import SHAPES, Definition, Parameter, Tensor
from .elements import element_of
from .folders import Folders
from .plan import Plan, Planner, place, reserve, size_of
from .tiler import Tiler

_MOST_DIMENSIONS = 25
"""Of a `gert::Shape`."""
_SHAPE_BYTES = 72
"""Of a shape that a kernel computes: its rank and eight sizes."""
_WIDE_SIZES = 1 << 31
"""A mark in that rank."""


def load(
    folder: PathName,
    name: str | None = None,
    *,
    include: Iterable[PathName] | PathName = (),
    defines: Mapping[str, object] | None = None,
    chip: PathName | Chip | None = None,
) -> "Operator":
    """Build a project's host code, or find it in the cache. `name` may be left out if it has one operator."""
    folders = [os.fspath(it) for it in path_list(include)]
    given = Recipe([], folders, defines=dict(defines or {}))
    return Operator(Folders(os.path.expanduser(folder)), given, name, load_chip(chip))


def load_all(folder: str, include: list[str], defines: Mapping[str, object], chip: Chip) -> list["Operator"]:
    folders, given = Folders(os.path.expanduser(folder), chip.arch.name), Recipe([], include, defines=defines)
    names = [it["name"] for it in Tiler(folders, given, chip).described["operators"]]
    return [Operator(folders, given, name, chip) for name in names or [None]]


class Operator(Runnable):
    """Its kernel is built on first use, for each combination of types and tiling key."""

    def __init__(self, folders: Folders, given: Recipe, name: str | None, chip: Chip) -> None:
        self.folders, self._given, self._folder = folders, given, os.getcwd()
        self._planners = [Planner(folders, given, name, chip)]
        self.name, self.chip = self.definition.name, home_chip(chip)

    def __repr__(self) -> str:
        return f"<operator {self.name}({', '.join(_argument_names(self.definition))})>"

    @property
    def definition(self) -> Definition:
        return self._planners[0].definition

    @property
    def argument_names(self) -> list[str]:
        return [*_argument_names(self.definition), *(it.name for it in self.definition.outputs)]

    @property
    def files(self) -> list[str]:
        """Its sources, but for their headers."""
        folders = self.folders.on(self._planners[0].chip.arch.name)
        return [*folders.host_sources(), folders.kernel_source(self.definition.file)]

    def planner(self, chip: Chip) -> Planner:
        if os.getcwd() != self._folder:  # its relative paths start at the old one
            self.folders = Folders(os.path.join(self._folder, self.folders.project))
            self._given, self._folder = self._given.under(self._folder), os.getcwd()
            self._planners = [Planner(self.folders, self._given, self.name, chip)]
        if not (found := next((planner for planner in self._planners if _is_same(planner.chip, chip)), None)):
            self._planners.append(found := Planner(self.folders, self._given, self.name, chip))
        return found

    def plan(self, args: Mapping[str, Any], chip: Chip) -> Plan:
        planner = self.planner(chip)
        definition = planner.definition
        if not isinstance(args, Mapping):
            raise InputError(f"pass the arguments of {self.name} as a dict, by their names")
        known = self.argument_names
        for name in args:
            if name not in known:
                takes = f"{self.name} takes ({', '.join(_argument_names(definition))})"
                raise InputError(f"{takes}, and no {name!r}{did_you_mean(str(name), known)}")

        def tensors(parameters: Iterable[Parameter]) -> dict[str, list[Tensor]]:
            given = (it for it in parameters if args.get(it.name) is not None)
            return {it.name: [_tensor(it.name, array, definition) for array in _arrays(it, args)] for it in given}

        return planner.plan(tensors(definition.inputs), args, tensors(definition.outputs))

    def check_blocks(self, blocks: object) -> None:
        if blocks is not None:
            raise InputError(f"the tiling function of {self.name} chooses its blocks; leave them out")

    def launch(self, session: Session, args: Mapping[str, Any], blocks: int | None) -> Result:
        """Arguments are the inputs and attributes by name. An array for an output only lends its shape and type.

        Tensor `i` of a list of outputs is `outputs["name[i]"]`.
        """
        self.check_blocks(blocks)
        plan, memory = self.plan(args, session.device.chip), session.memory
        definition, pointers = plan.node.definition, {}
        for it in definition.inputs:
            named = zip(names_of(it, len(plan.node.inputs[it.name])), _arrays(it, args), strict=True)
            pointers[it.name] = [place(memory, name, array.tobytes()) for name, array in named]
        outputs: dict[str, tuple[Tensor, int]] = {}
        for it in definition.outputs:
            tensors = dict(zip(names_of(it, len(each := plan.node.outputs[it.name])), each, strict=True))
            if not pointers.get(it.name):  # or else it is an input too
                pointers[it.name] = [reserve(memory, name, size_of(tensor)) for name, tensor in tensors.items()]
            outputs |= dict(zip(tensors, zip(each, pointers[it.name], strict=True), strict=True))
        if definition.computed:
            pointers[SHAPES] = [reserve(memory, SHAPES, _SHAPE_BYTES * len(definition.computed))]
        plan.launch(session, pointers, reserve(memory, "workspace", plan.workspace))
        result = session.launches[-1]
        for name, (tensor, pointer) in outputs.items():
            if name in definition.computed:
                slot = pointers[SHAPES][0] - GM_WINDOW + _SHAPE_BYTES * definition.computed.index(name)
                tensor = tensor._replace(shape=_computed_shape(session, name, tensor, slot))
            result.outputs[name] = _read_back(session, plan, name, tensor, pointer - GM_WINDOW)
        result.diagnostics += session.diagnostics
        return result


def names_of(parameter: Parameter, count: int) -> list[str]:
    """Of its tensors."""
    return [f"{parameter.name}[{index}]" if parameter.is_list else parameter.name for index in range(count)]


def _is_same(one: Chip, other: Chip) -> bool:
    return (one.name, one.figures) == (other.name, other.figures)


def _argument_names(definition: Definition) -> list[str]:
    return [*(it.name for it in definition.inputs), *(it.name for it in definition.attributes)]


def _arrays(parameter: Parameter, args: Mapping[str, Any]) -> list[Array]:
    name, value = parameter.name, args.get(parameter.name)
    if value is None:
        return []
    if parameter.is_list and not isinstance(value, list | tuple):
        raise InputError(f"{name} is a list of tensors, and needs a list of arrays")
    arrays = []
    for item in value if parameter.is_list else [value]:
        if not hasattr(item, "dtype"):
            raise InputError(f"{name} needs an array, since its type chooses the build, not {type(item).__name__}")
        array = import_array(name, item)
        arrays.append(array.astype(array.dtype.newbyteorder("<")) if array.dtype.byteorder == ">" else array)
    return arrays


def _tensor(name: str, array: Array, definition: Definition) -> Tensor:
    if array.ndim > _MOST_DIMENSIONS:
        raise InputError(f"{name} has {array.ndim} dimensions, but a tensor has at most {_MOST_DIMENSIONS}")
    values = array.tobytes() if name in definition.depends_on else b""
    return Tensor(element_of(name, array.dtype), array.shape, values=values)


def _computed_shape(session: Session, name: str, room: Tensor, address: int) -> tuple[int, ...]:
    """That of the room for the output, if the kernel gave none that fits."""
    rank, *sizes = np.frombuffer(session.device.view(address, _SHAPE_BYTES), "<u8").tolist()
    rank &= ~_WIDE_SIZES
    if len(session.device.unwritten(address, 8 + 8 * min(rank, len(sizes)))):
        code, text = "unwritten-output", f"the kernel did not write the shape of {name}"
    elif rank > len(sizes):
        code, text = "out-of-bounds", f"the kernel gave {name} {rank} dimensions, but a shape has at most {len(sizes)}"
    elif math.prod(sizes[:rank]) > math.prod(room.shape) or max(sizes[:rank], default=0) >> 32:
        code, text = "out-of-bounds", f"the kernel gave {name} the shape {sizes[:rank]}, beyond its {list(room.shape)}"
    else:
        return tuple(sizes[:rank])
    session.report(Diagnostic(code, "error", text))
    return room.shape


def _read_back(session: Session, plan: Plan, name: str, tensor: Tensor, address: int) -> Array:
    """Unlike a host program's buffer, an output has no padding, so undefined data in it is an error."""
    device, size = session.device, size_of(tensor)
    if found := device.undefined(address, size):
        session.report(found)
    if len(gaps := device.unwritten(address, size)):
        text = f"nothing wrote {describe_bytes(gaps, name)}"
        notes = [note] if (note := plan.kernel.missing_branch(plan.key)) else []
        session.report(Diagnostic("unwritten-output", "warning", text, [], notes, UNWRITTEN_HELP))
    return np.frombuffer(device.view(address, size), tensor.element.numpy).reshape(tensor.shape).copy()
