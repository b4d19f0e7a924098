"""What an object file carries for the cores. Any linker may link the host, so they are linked at a launch."""

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import Chip, CoreKind, InputError

from ..dialect.kernels import Function
from ..sources import INCLUDE, Sources
from ..toolchain.build import Program
from ..toolchain.cache import cached
from ..toolchain.compiler import find_compiler
from ..toolchain.recipe import Recipe
from ..toolchain.steps import Steps
from ..toolchain.symbols import kept_apart
from ..toolchain.target import target_of
from ..toolchain.translation import cores_for


class DeviceCode(NamedTuple):
    """Of one source file."""

    file: str
    objects: Mapping[CoreKind, bytes]
    kernels: Sequence[Function]
    libraries: Sequence[str]
    """The folders of headers that are not the user's."""
    target: str
    """Equal for chips that C++ cannot tell apart."""
    chip: str
    """Its name, if the build named one, or an architecture that the default chip does not have."""
    auto_sync: bool
    function_auto_sync: bool | None = None

    def packed(self) -> bytes:
        """As one line, since a linker puts those of several files end to end."""
        objects = {core: base64.b64encode(zlib.compress(data, 1)).decode() for core, data in self.objects.items()}
        return json.dumps({**self._asdict(), "objects": objects, "interface": _interface()}).encode() + b"\n"


def unpacked(lines: bytes) -> list[DeviceCode]:
    files = []
    for saved in map(json.loads, lines.splitlines()):
        if saved.pop("interface") != _interface():
            raise InputError(f"{saved['file']} was compiled by another release of ascemu; build it again")
        objects = {CoreKind(core): zlib.decompress(base64.b64decode(data)) for core, data in saved["objects"].items()}
        kernels = [Function.of_json(*kernel) for kernel in saved["kernels"]]
        files.append(DeviceCode(**saved | {"objects": objects, "kernels": kernels}))
    return files


def linked(files: Sequence[DeviceCode], chip: Chip) -> Program:
    target = target_of(chip)
    for code in files:
        if code.target != target.chip_folder.name:
            cure = f"build it again, or use --chip {code.chip}" if code.chip else "build it again"
            raise InputError(f"{code.file} was compiled for other memory sizes than those of {chip.name}; {cure}")
    sources = Sources(Path(folder) for code in files for folder in code.libraries)
    steps, kernels = Steps(find_compiler(), target, sources), [kernel for code in files for kernel in code.kernels]
    executables = {}
    for core in cores_for(kernels, chip.arch):
        # What one file calls in another, it finds in the first that has it, which must be this core's.
        ordered = sorted(files, key=lambda code: core not in code.objects)
        objects = [_stored(code.objects.get(core) or next(iter(code.objects.values()))) for code in ordered]
        executables[core] = steps.link_core(kept_apart(objects))
    return Program(executables, kernels, sources, target, Recipe([code.file for code in files]), os.getcwd())


def _interface() -> str:
    """Of the headers through which compiled code calls the runtime."""
    texts = (path.read_bytes() for path in sorted((INCLUDE / "ascemu").rglob("*.h")))
    return hashlib.sha256(b"".join(texts)).hexdigest()


def _stored(data: bytes) -> Path:
    def make(out: Path) -> None:
        out.write_bytes(data)

    return cached(".o", data, make)
