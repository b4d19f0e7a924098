"""An operator's `OpDef` for one chip, and the choice among its builds."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ascemu.isa import Chip, Diagnostic, InputError

from ..dialect.kinds import is_coupled
from ..platform import toolkit_facts
from .attributes import Attribute
from .elements import ELEMENTS, ND, Element

_SHOWN_BUILDS = 8
SHAPES = "the computed shapes"
"""The name of the parameter where a kernel writes them, after its outputs."""


class Option(IntEnum):
    """As in `ops::Option`."""

    IGNORE = 0
    OPTIONAL = 1
    REQUIRED = 2
    DYNAMIC = 3
    VIRTUAL = 4


class Tensor(NamedTuple):
    element: Element
    shape: tuple[int, ...]
    format: int = ND
    values: bytes = b""
    """Of an input that inference or tiling reads."""


Tensors = Mapping[str, Sequence[Tensor]]
"""By parameter: one tensor, none for an absent input, or any number for a list."""


class Parameter(NamedTuple):
    name: str
    option: Option = Option.REQUIRED
    types: Sequence[int] = ()
    """One for each build, unless it `takes_any_type` of them."""
    formats: Sequence[int] = ()
    takes_any_type: bool = False
    is_value: bool = False
    """Whether aclnn takes it as an array in the host."""
    is_scalar: bool = False
    is_scalar_list: bool = False
    type_like: str = ""
    shape_like: str = ""
    has_computed_shape: bool = False
    initial: Sequence[float] = ()
    """What an output is filled with before the launch: one value, or one for each of its `types`."""

    @property
    def is_list(self) -> bool:
        return self.option == Option.DYNAMIC

    def filled(self, tensor: Tensor) -> bytes:
        """An output with its `initial` value."""
        by_type = dict(zip(self.types, self.initial, strict=False))
        value = by_type.get(tensor.element.number, self.initial[0])
        return np.full(tensor.shape, value).astype(tensor.element.numpy).tobytes()


class Build(NamedTuple):
    """One column of the definition's lists: a type and a format for each parameter."""

    types: dict[str, int]
    formats: dict[str, int]


class Definition(NamedTuple):
    name: str
    inputs: list[Parameter]
    outputs: list[Parameter]
    attributes: list[Attribute]
    depends_on: set[str]
    """The inputs whose values the host code reads."""
    file: str
    function: str
    """The names of the kernel's source and of its entry."""
    obstacles: Sequence[Diagnostic] = ()
    """What keeps the vendor's build from making it for this chip, but need not keep it from a trial."""

    @classmethod
    def of(cls, described: Mapping[str, Any], chip: Chip) -> "Definition":
        name, configs = described["name"], {config["chip"]: config for config in described["configs"]}
        fitting = toolkit_facts(chip.arch.name).configurations
        socs = sorted(configs.keys() & fitting, key=lambda soc: not f"ascend{chip.name}".startswith(soc))
        obstacles = []
        if not socs:
            others = f"; it has one for {', '.join(configs)}" if configs else ""
            message = f"{name} has no AI Core configuration for {fitting[0]}{others}"
            if not (configs and is_coupled(chip.arch)):
                raise InputError(message)
            socs = list(configs)
            help = f'add AddConfig("{fitting[0]}"); to find any other obstacle, this run took {socs[0]}'
            obstacles.append(Diagnostic("unsupported", "error", message, help=help))
        config = configs[socs[0]]

        def parameters(side: str) -> list[Parameter]:
            by_name = {it["name"]: it for it in described["common"][side] + config[side]}
            return [Parameter(**it) for it in by_name.values()]

        inputs, settings = parameters("inputs"), config["settings"]
        depends_on = {it.name for index, it in enumerate(inputs) if it.is_value or index in described["depends_on"]}
        attributes = [
            Attribute(it["name"], it.get("type", ""), it.get("preset") if it.get("option") == Option.OPTIONAL else None)
            for it in described["attributes"]
        ]
        file, function = settings.get("opFile.value", name), settings.get("opInterface.value", name)
        return cls(name, inputs, parameters("outputs"), attributes, depends_on, file, function, obstacles)

    @property
    def computed(self) -> list[str]:
        """The outputs whose shapes the kernel computes."""
        return [it.name for it in self.outputs if it.has_computed_shape]

    def uneven_lists(self) -> str | None:
        """The DataType lists are the columns of one table, so they should be equally long."""
        listed = (it for it in (*self.inputs, *self.outputs) if it.types and not (it.takes_any_type or it.type_like))
        lengths = {len(it.types): it.name for it in listed}
        if len(lengths) < 2:
            return None
        counts = " and ".join(f"{length} for {name}" for length, name in lengths.items())
        return f"the DataType lists of {self.name} differ in length: {counts}"

    def all_builds(self) -> list[Build]:
        """Where parameters take any of a list of types, they take the same one as far as they can."""
        free = [it for it in (*self.inputs, *self.outputs) if it.takes_any_type]
        wishes = [{it.name: type for it in free} for type in dict.fromkeys(type for it in free for type in it.types)]
        return [build for wanted in wishes or [{}] for build in self._builds(wanted)]

    def builds_for(self, given: Tensors) -> list[Build]:
        """Those that take some tensors' types, with the nearest in format first."""
        types = {name: self._type_of(name, tensors) for name, tensors in given.items() if tensors}
        builds = self._builds(types)
        fitting = [build for build in builds if types.items() <= build.types.items()]
        if not fitting:
            raise InputError(self._refusal(types, builds))
        formats = {name: tensors[0].format for name, tensors in given.items() if tensors}
        return sorted(fitting, key=lambda build: len(formats.items() - build.formats.items()))

    def _type_of(self, name: str, tensors: Sequence[Tensor]) -> int:
        if len({tensor.element for tensor in tensors}) > 1:
            raise InputError(f"the tensors of the list {name} must have one type")
        return tensors[0].element.number

    def _builds(self, wanted: Mapping[str, int]) -> list[Build]:
        parameters = [*self.inputs, *self.outputs]
        builds = []
        for column in range(max((len(it.types) for it in parameters if not it.takes_any_type), default=0) or 1):
            build = Build({}, {})
            for it in parameters:
                if it.type_like in build.types:
                    build.types[it.name] = build.types[it.type_like]
                elif it.takes_any_type and wanted.get(it.name) in it.types:
                    build.types[it.name] = wanted[it.name]
                elif it.types:
                    build.types[it.name] = it.types[min(column, len(it.types) - 1)]
                else:
                    raise InputError(f"{self.name} gives no DataType for {it.name}")
                build.formats[it.name] = it.formats[min(column, len(it.formats) - 1)] if it.formats else ND
            builds.append(build)
        return builds

    def _refusal(self, types: Mapping[str, int], builds: Sequence[Build]) -> str:
        for it in (*self.inputs, *self.outputs):
            allowed = dict.fromkeys([*it.types, *(build.types[it.name] for build in builds)])
            if it.name in types and types[it.name] not in allowed:
                listed = ", ".join(str(ELEMENTS[number]) for number in allowed if number in ELEMENTS)
                return f"{it.name} holds {ELEMENTS[types[it.name]]}, but {self.name} takes {listed or 'no NumPy type'}"

        def spelled(chosen: Mapping[str, int]) -> str:
            return f"({', '.join(str(ELEMENTS.get(chosen[name], 'other')) for name in types)})"

        known = list(dict.fromkeys(spelled(build.types) for build in builds))
        more = ", ..." if len(known) > _SHOWN_BUILDS else ""
        has = f"it has {', '.join(known[:_SHOWN_BUILDS])}{more}"
        return f"{self.name} has no build where ({', '.join(types)}) hold {spelled(types)}; {has}"
