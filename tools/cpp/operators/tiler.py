"""A project's host code, built with `host/tiler.cpp` into a program that answers one question each time it runs."""

import json
import struct
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ascemu.isa import Chip, Diagnostic, InputError, Mark

from ..running.session import Session, Settings
from ..toolchain.build import build
from ..toolchain.cache import cached_folder
from ..toolchain.compiler import BuildError
from ..toolchain.recipe import Recipe
from .definition import Definition, Parameter, Tensors
from .folders import Folders

_HOST = Path(__file__).parent / "host"
_HEADERS = """
    register/op_def_registry.h register/op_def.h register/op_impl_registry.h register/tilingdata_base.h
    register/op_impl_kernel_registry.h graph/types.h graph/utils/type_utils.h graph/ge_error_codes.h securec.h
    exe_graph/runtime/tiling_context.h exe_graph/runtime/tiling_parse_context.h exe_graph/runtime/infer_shape_context.h
    exe_graph/runtime/infer_datatype_context.h exe_graph/runtime/shape.h exe_graph/runtime/storage_shape.h
    exe_graph/runtime/tensor.h exe_graph/runtime/runtime_attrs.h platform/platform_infos_def.h platform/platform_info.h
    platform/platform_ascendc.h
"""
_BASE_HEADERS = """
    log/log.h util/math_util.h util/platform_util.h util/shape_util.h infershape_elewise_util.h
    infershape_broadcast_util.h
"""
"""The vendor's base library, which projects reach by several paths."""
_BASE_FOLDERS = ("", "op_host/", "op_common/", "op_common/op_host/")
_STEPS = {"describe": "definition", "types": "type inference", "shapes": "shape inference", "tiling": "tiling"}
_STANDARD_ERROR = 2


class Node(NamedTuple):
    """One use of an operator."""

    definition: Definition
    inputs: Tensors
    outputs: Tensors
    attributes: Sequence[bytes]


class Tiler:
    def __init__(self, folders: Folders, given: Recipe, chip: Chip) -> None:
        """`given` has the user's header folders and macros."""
        names = [*_HEADERS.split(), *(folder + name for folder in _BASE_FOLDERS for name in _BASE_HEADERS.split())]
        ours = cached_folder(dict.fromkeys(names, '#include "ascemu/operator/all.h"\n'))
        files, include = [*folders.host_sources(), str(_HOST / "tiler.cpp")], folders.include(folders.host)
        recipe = Recipe(files, [*given.include, *include], [str(ours), str(_HOST)], given.defines)
        self.program, self.chip = build(recipe, chip), chip
        self.described = self._run("describe", folders.project.name, b"")

    def ask(self, step: str, node: Node) -> dict[str, Any] | None:
        """None if the operator has no function for that step. One that fails raises `BuildError`."""
        answer: dict[str, Any] | None = self._run(step, node.definition.name, b"".join(_request(node)))
        if answer and answer["status"]:
            logged = answer["errors"]
            marks = [Mark(self.program.sources.location(it["file"], it["line"])) for it in logged[:1]]
            cause = logged[0]["text"].strip() if logged else "its function returned a failure, and logged no cause"
            message = f"the {_STEPS[step]} of {node.definition.name} failed: {cause}"
            raise BuildError([Diagnostic("launch", "error", message, marks, [it["text"] for it in logged[1:]])])
        return answer

    def _run(self, step: str, name: str, request: bytes) -> Any:
        with tempfile.TemporaryDirectory() as folder, Session(Settings(self.chip), _STANDARD_ERROR) as session:
            asked, answered = Path(folder, "request"), Path(folder, "answer")
            asked.write_bytes(request)
            status = session.run(self.program, (step, str(asked), str(answered)))
            for found in session.diagnostics:
                found.message = found.message.replace("the host program", f"the {_STEPS[step]} of {name}")
            if session.diagnostics:
                raise BuildError(session.diagnostics)
            if not answered.exists() or status:
                raise InputError(f"the {_STEPS[step]} of {name} ended its process, with status {status}")
            return json.loads(answered.read_text(errors="replace"), strict=False)


def _request(node: Node) -> Iterator[bytes]:
    yield _counted(node.definition.name.encode())
    yield from _anchors(node.definition.inputs, node.inputs)
    yield from _anchors(node.definition.outputs, node.outputs)
    yield _words(len(node.attributes))
    yield from map(_counted, node.attributes)


def _anchors(parameters: Sequence[Parameter], tensors: Mapping[str, Any]) -> Iterator[bytes]:
    yield _words(len(parameters))
    for parameter in parameters:
        yield _words(len(tensors[parameter.name]))
        for tensor in tensors[parameter.name]:
            yield _words(tensor.element.number, tensor.format, len(tensor.shape), *tensor.shape)
            yield _counted(tensor.values)


def _words(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}q", *words)


def _counted(data: bytes) -> bytes:
    return _words(len(data)) + data
