"""From an operator's arguments to its launch: the build, the outputs, the tiling, and the kernel's parameters."""

import math
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ascemu.emu import How, Usage
from ascemu.isa import BLOCK_LIMIT, Chip, Diagnostic, InputError, Location, plural

from ..platform import toolkit_facts
from ..running.memory import NOWHERE, HostMemory
from ..running.session import Invocation, Session
from ..toolchain.compiler import BuildError
from ..toolchain.recipe import Recipe
from .definition import SHAPES, Build, Definition, Option, Parameter, Tensor, Tensors
from .elements import ELEMENTS, UNDEFINED, Element
from .fields import fields_of
from .folders import Folders
from .kernel import BuiltKernel, KernelSource
from .tiler import BadTiling, Node, Tiler

_UNKNOWN = Tensor(Element(UNDEFINED, "UNDEFINED", "", ""), ())

Pointers = Mapping[str, Sequence[int]]
"""Where each of some `Tensors` lies."""


class Plan(NamedTuple):
    node: Node
    kernel: BuiltKernel
    key: int
    blocks: int
    is_batch: bool
    workspace: int
    """Bytes, with the system's part."""
    data: bytes
    warnings: list[Diagnostic]
    """About the host code."""

    def launch(
        self, session: Session, pointers: Pointers, workspace: int, stream: int | None = None, at: Location = NOWHERE
    ) -> int:
        """Gives acl's status. `stream` and `at` are those of a host program's call."""
        memory, definition = session.memory, self.node.definition
        for found in (*definition.obstacles, *self.warnings):
            session.report(replace(found))
        tensors, own, words = {**self.node.inputs, **self.node.outputs}, [], []
        for it in (*definition.inputs, *definition.outputs):
            if it.initial:
                for tensor, pointer in zip(tensors[it.name], pointers[it.name], strict=True):
                    memory.write(pointer, it.filled(tensor), at)
            if it.is_list:
                own.append(place(memory, f"the list {it.name}", _list(tensors[it.name], pointers[it.name])))
                words.append(own[-1])
            else:
                words.append(pointers[it.name][0] if pointers[it.name] else 0)
        words += pointers.get(SHAPES, ())
        own.append(place(memory, "tiling", self.data))
        pending = iter([*words, workspace, own[-1]])

        def argument(tag: int, size: int) -> bytes:
            return struct.pack("<Q", next(pending))[:size].ljust(size, b"\0")

        call = Invocation(self.blocks, argument, stream, at, self.is_batch, self.shown())
        try:
            status = session.call(self.kernel.program, call)
        except BuildError as error:
            raise BuildError([*definition.obstacles, *error.diagnostics]) if definition.obstacles else error from None
        self._explain_workspace(session.launches[-1].diagnostics)
        self._explain_tiling(session.launches[-1].diagnostics)
        self._check_inputs(session, pointers)
        for pointer in own:
            memory.free(pointer, at)
        return status

    def _explain_workspace(self, diagnostics: Sequence[Diagnostic]) -> None:
        kept = toolkit_facts(self.kernel.program.target.arch.name).system_workspace
        if self.workspace > kept:
            return
        for found in diagnostics:
            if re.search(r"lies in no tensor|\bof workspace,", found.message):
                found.notes.append(
                    f"the tiling asked for {self.workspace:,} bytes of workspace, and the kernel's part starts "
                    f"{kept >> 20} MiB in; a tiling must add that much, mostly GetLibApiWorkSpaceSize(), to what its "
                    "kernel uses"
                )

    def _explain_tiling(self, diagnostics: Sequence[Diagnostic]) -> None:
        """Reading past the tiling data may also give an error about undefined values, at the same line."""
        places = [it.lines for it in diagnostics if re.search(r"\bof tiling(_\d+)?,", it.message)]
        for found in diagnostics:
            if found.lines in places:
                passed = plural(len(self.data), "byte")
                found.notes.append(f"the tiling function passed {passed}; it says how many with SetDataSize")

    def _check_inputs(self, session: Session, pointers: Pointers) -> None:
        """An input may be written only where it shares its memory with an output."""

        def reads(side: Tensors, name: str) -> list[Usage]:
            places = zip(side[name], pointers[name], strict=True)
            return [usage for it, pointer in places for usage in session.memory.usages(pointer, size_of(it), How.READ)]

        inputs, outputs = self.node.inputs, self.node.outputs
        writes = [usage for usage in session.runtime.last_usages if usage.how in (How.WRITE, How.ATOMIC)]
        of_outputs = [usage for name in outputs for usage in reads(outputs, name)]
        for name in inputs:
            own = [it for it in reads(inputs, name) if not any(_overlap(it, other) for other in of_outputs)]
            if any(it.clash(write) is not None for it in own for write in writes):
                text = f"the kernel of {self.node.definition.name} writes its input {name}, which is no output"
                help = "the caller counts on its old values; to work in place, declare an output of the same name"
                session.report(Diagnostic("suspicious-operand", "warning", text, help=help))

    def shown(self) -> dict[str, Any]:
        template, fields = self.kernel.instance.arguments, fields_of(self.data, self.kernel.text)
        return {"key": self.key, "template": template, "workspace": self.workspace, "fields": fields}


def _overlap(one: Usage, other: Usage) -> bool:
    return one.address == other.address and one.low < other.high and other.low < one.high


def reserve(memory: HostMemory, name: str, size: int) -> int:
    """As `aclrtMalloc` would."""
    if not (pointer := memory.allocate(size, name, padding=-size % 32 + 32)):
        raise InputError(f"{name} needs {size:,} bytes, which do not fit the chip's global memory")
    return pointer


def place(memory: HostMemory, name: str, data: bytes) -> int:
    memory.write(pointer := reserve(memory, name, len(data)), data, NOWHERE)
    return pointer


def size_of(tensor: Tensor) -> int:
    return math.prod(tensor.shape) * tensor.element.numpy.itemsize


def _list(tensors: Sequence[Tensor], pointers: Sequence[int]) -> bytes:
    """As `ListTensorDesc` reads it."""
    headers: list[int] = []
    for index, tensor in enumerate(tensors):
        headers += [(index or len(tensors)) << 32 | len(tensor.shape), *(tensor.shape or [0])]
    words = [8 + 8 * len(headers), *headers, *pointers]
    return struct.pack(f"<{len(words)}Q", *words)


class Planner:
    """One operator on one chip."""

    def __init__(self, folders: Folders, given: Recipe, name: str | None, chip: Chip) -> None:
        folders = folders.on(chip.arch.name)
        self.tiler, self.chip = Tiler(folders, given, chip), chip
        described = {it["name"]: it for it in self.tiler.described["operators"]}
        if not described:
            raise InputError(f"{folders.host} defines no operator: none of its sources has OP_ADD")
        if name not in described and (name or len(described) > 1):
            wanted = f"has no operator {name!r}" if name else "needs an operator's name"
            raise InputError(f"{folders.project} {wanted}; it has {', '.join(described)}")
        self.definition = Definition.of(described[name or next(iter(described))], chip)
        self._source = KernelSource(folders, given, self.definition, self.tiler.described)
        self._kernels: dict[str, BuiltKernel] = {}
        self._last: tuple[Node, Plan] | None = None
        """A command plans once to learn the outputs, and again to launch."""

    def plan(self, inputs: Tensors, attributes: Mapping[str, Any], outputs: Tensors) -> Plan:
        """Outputs that are left out are inferred, and attributes take their defaults."""
        definition = self.definition
        values = {it.name: attributes.get(it.name, it.default) for it in definition.attributes}
        missing = [it.name for it in definition.inputs if it.option != Option.OPTIONAL and not inputs.get(it.name)]
        if missing := missing + [name for name, value in values.items() if value is None]:
            raise InputError(f"{definition.name} needs {', '.join(missing)} too")
        inputs = {it.name: inputs.get(it.name, ()) for it in definition.inputs}
        known = {**{it.name: inputs[it.name] for it in definition.outputs if it.name in inputs}, **outputs}
        unknown = [it for it in definition.outputs if it.name not in known]
        blanks = {it.name: [_UNKNOWN] * self._count(it, inputs) for it in unknown}
        node = Node(definition, inputs, known | blanks, [it.encoded(values[it.name]) for it in definition.attributes])
        if not (self._last and self._last[0] == node):
            self._last = node, self._plan(node, known, unknown)
        return self._last[1]

    def _plan(self, node: Node, known: Tensors, unknown: Sequence[Parameter]) -> Plan:
        definition, inputs, warnings = self.definition, node.inputs, []
        blanks = {it.name: node.outputs[it.name] for it in unknown}
        if uneven := definition.uneven_lists():
            help = "give each parameter one type for each build; here a short list repeats its last"
            warnings.append(Diagnostic("suspicious-operand", "warning", uneven, help=help))
        build = self._choose(definition.builds_for({**inputs, **known}), node, unknown, warnings)
        for name, tensors in blanks.items():
            if build.types[name] not in ELEMENTS:
                raise InputError(f"for these inputs {name} has a type that NumPy lacks")
            blanks[name] = [Tensor(ELEMENTS[build.types[name]], ())] * len(tensors)
        node = node._replace(inputs=_formatted(inputs, build), outputs=_formatted({**known, **blanks}, build))
        if unknown:
            node = node._replace(outputs={**node.outputs, **self._shaped(node, unknown, warnings)})
        return self._tile(node, build, warnings)

    def small_outputs(self, node: Node) -> Iterator[Diagnostic]:
        """Warnings only, since aclnn needs no inference, and so many projects leave theirs unfinished."""
        try:
            inferred = self._inferred("shapes", node, [])
        except InputError:
            return
        for name, outputs in inferred.items():
            for tensor, output in zip(node.outputs[name], outputs, strict=True):
                if min(shape := output["shape"], default=0) >= 0 and math.prod(shape) > math.prod(tensor.shape):
                    text = f"{name} has the shape {list(tensor.shape)}, but {self.definition.name} infers {shape}"
                    yield Diagnostic("suspicious-operand", "warning", text)

    def _count(self, output: Parameter, inputs: Tensors) -> int:
        """A list of outputs is as long as the first list of inputs."""
        if not output.is_list:
            return 1
        for it in self.definition.inputs:
            if it.is_list:
                return len(inputs[it.name])
        raise InputError(f"the length of the list {output.name} is not known; pass an array for each of its tensors")

    def _inferred(self, step: str, node: Node, warnings: list[Diagnostic]) -> dict[str, list[dict[str, Any]]]:
        if not (answer := self.tiler.ask(step, node, warnings)):
            return {}
        flat = iter(answer["outputs"])
        return {it.name: [next(flat) for _ in node.outputs[it.name]] for it in self.definition.outputs}

    def _choose(
        self, builds: list[Build], node: Node, unknown: Sequence[Parameter], warnings: list[Diagnostic]
    ) -> Build:
        def undecided() -> list[str]:
            return [it.name for it in unknown if len({build.types[it.name] for build in builds}) > 1]

        try:
            inferred = self._inferred("types", node, warnings) if unknown else {}
        except BuildError as error:
            if undecided():
                raise
            help = "the inputs' types leave only one for each output, and that was taken"
            warnings.append(replace(error.diagnostics[0], code="suspicious-operand", severity="warning", help=help))
            return builds[0]
        if inferred:
            types = {name: inferred[name][0]["type"] for name in undecided()}
            builds = [build for build in builds if types.items() <= build.types.items()] or builds
        if names := undecided():
            raise InputError(f"{self.definition.name} infers no type for {names[0]}; pass an array for it too")
        return builds[0]

    def _shaped(self, node: Node, unknown: Sequence[Parameter], warnings: list[Diagnostic]) -> Tensors:
        inferred, shaped = self._inferred("shapes", node, warnings), {}
        for it in unknown:
            if inferred:
                shapes = [tuple(output["shape"]) for output in inferred[it.name]]
            else:
                shapes = [tensor.shape for tensor in node.inputs.get(it.shape_like, ())]
            if not shapes or any(size < 0 for shape in shapes for size in shape):
                array = "an array of its largest size" if it.has_computed_shape else "an array for it"
                raise InputError(f"{self.definition.name} infers no shape for {it.name}; pass {array} too")
            shaped[it.name] = [node.outputs[it.name][0]._replace(shape=shape) for shape in shapes]
        return shaped

    def _tile(self, node: Node, build: Build, warnings: list[Diagnostic]) -> Plan:
        name = self.definition.name
        if not (tiling := self.tiler.ask("tiling", node, warnings)):
            raise InputError(f"{name} has no tiling function for this chip")
        key, blocks = tiling["key"], tiling["blocks"]
        if not 1 <= blocks <= BLOCK_LIMIT:
            raise BadTiling(f"the tiling of {name} chose {blocks} blocks, but a launch has 1 to {BLOCK_LIMIT}")
        if (which := repr((build, key))) not in self._kernels:
            self._kernels[which] = self._source.build(build, key, self.chip)
        is_batch, workspace = tiling["schedule_mode"] == 1, sum(tiling["workspaces"][:1])
        return Plan(node, self._kernels[which], key, blocks, is_batch, workspace, bytes(tiling["data"]), warnings)


def _formatted(tensors: Tensors, build: Build) -> Tensors:
    return {name: [it._replace(format=build.formats[name]) for it in each] for name, each in tensors.items()}
