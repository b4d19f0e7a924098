"""A project's host code, built with `host/tiler.cpp` into a program that answers one question each time it runs."""

import json
import signal
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ascemu.emu import Margins
from ascemu.isa import Chip, Diagnostic, InputError, Mark

from ..running.session import TIMEOUT, Session, Settings
from ..toolchain.build import build
from ..toolchain.cache import scratch_folder
from ..toolchain.compiler import BuildError
from ..toolchain.recipe import Recipe
from . import headers
from .definition import Definition, Parameter, Tensors
from .folders import Folders

_STEPS = {"describe": "definition", "types": "type inference", "shapes": "shape inference", "tiling": "tiling"}
_STANDARD_ERROR = 2


class BadTiling(InputError):
    """The host code did not refuse its arguments, but went wrong on them."""


class Node(NamedTuple):
    """One use of an operator."""

    definition: Definition
    inputs: Tensors
    outputs: Tensors
    attributes: Sequence[bytes]


class Tiler:
    def __init__(self, folders: Folders, given: Recipe, chip: Chip) -> None:
        """`given` has the user's header folders and macros."""
        files = [*folders.host_sources(), str(headers.HOST / "tiler.cpp")]
        recipe = Recipe(files, [*given.include, *folders.include(folders.host)], defines=given.defines)
        recipe = replace(recipe, notes_margins=given.notes_margins)
        # Ours rank above the repository's own `op_host`, which the vendor's build does not search.
        later = [*headers.host_folders(), *folders.shared(folders.host)]
        self.left_out = folders.left_out()
        recipe = replace(recipe, library_include=later, host_header=str(headers.ALL), is_partial=bool(self.left_out))
        self.program, self.chip = build(recipe, chip), chip
        self.output = _STANDARD_ERROR
        """A descriptor for what the host code prints."""
        self.margins: Margins | None = None
        """Is told what the host code compares, if it was built for that."""
        self.described = self._run("describe", folders.project.name, b"")

    def ask(self, step: str, node: Node, warnings: list[Diagnostic]) -> dict[str, Any] | None:
        """None if the operator has no function for that step. One that fails raises `BuildError`.

        What is suspicious in one that succeeds is added to `warnings`.
        """
        answer: dict[str, Any] | None = self._run(step, node.definition.name, b"".join(_request(node)))
        misread = list(self._misread(node.definition, answer["reads"])) if answer else []
        if answer and answer["status"]:
            logged = answer["errors"]
            marks = [mark for it in logged for mark in self._marks(it)][:1]
            cause = logged[0]["text"].strip() if logged else "its function returned a failure, and logged no cause"
            message = f"the {_STEPS[step]} of {node.definition.name} failed: {cause}"
            found = Diagnostic("launch", "error", message, marks, [it["text"] for it in logged[1:]])
            if step != "tiling":
                found.help = "inference is skipped when an array is passed for every output"
            found.notes += [it.message for it in misread]
            raise BuildError([found])
        warnings += misread
        return answer

    def _marks(self, place: Mapping[str, Any]) -> list[Mark]:
        sources = self.program.sources
        return [Mark(sources.location(place["file"], place["line"]))] if sources.is_users(place["file"]) else []

    def _misread(self, definition: Definition, reads: Sequence[Mapping[str, Any]]) -> Iterator[Diagnostic]:
        for read in reads:
            if not (it := definition.attributes[read["index"]]).may_be_read_as(read["as"]):
                text = f"{definition.name} declares the attribute {it.name} as {it.type}, but reads it as {read['as']}"
                help = "its bytes are not converted, so the value is garbage; check the type and the index"
                yield Diagnostic("suspicious-operand", "warning", text, self._marks(read), help=help)

    def _run(self, step: str, name: str, request: bytes) -> Any:
        settings = Settings(self.chip, options={"margins": self.margins})
        with scratch_folder() as folder, Session(settings, self.output) as session:
            asked, answered = folder / "request", folder / "answer"
            asked.write_bytes(request)
            status = session.run(self.program, (step, str(asked), str(answered), str(TIMEOUT)))
            if status == -signal.SIGPROF:
                raise BadTiling(f"the {_STEPS[step]} of {name} computed for {TIMEOUT} s, and was stopped as endless")
            for found in session.diagnostics:
                found.message = found.message.replace("the host program", f"the {_STEPS[step]} of {name}")
                if self.left_out:
                    found.notes.append(f"sources for other chips were left out, such as {self.left_out[0]}")
            if session.diagnostics:
                raise BuildError(session.diagnostics)
            if not answered.exists() or status:
                raise BadTiling(f"the {_STEPS[step]} of {name} ended its process, with status {status}")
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
