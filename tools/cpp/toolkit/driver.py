"""`bisheng`, the vendor's compiler. Its object is one core's build, which serves the host, with the device code."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ascemu.isa import FIRST_CHIPS, Architecture, Chip, InputError, load_chip

from ...common.files import write_text, writing
from ..dialect.kinds import Kind, is_coupled
from ..dialect.tokens import line_marks
from ..platform import toolkit_facts
from ..toolchain.build import Builder, workers
from ..toolchain.cache import cached_folder, scratch_folder
from ..toolchain.compiler import find_compiler
from ..toolchain.recipe import Recipe
from ..toolchain.symbols import with_note
from ..toolchain.translation import Unit
from . import home
from .device_code import DeviceCode
from .flags import Flags, parse

_HOST_LIBRARIES = ("ATen", "torch/torch.h", "pybind11", "Python.h")
"""A folder with one of these has much code, and none for the device."""
_TWO_MEANINGS = "Ascend910B"
_WARNING = (
    f"warning: {_TWO_MEANINGS} is taken for the 910b1, but to the vendor's compiler it is a chip of the 910A's kind; "
    "write Ascend910B1 for the first, or Ascend910ProB for the second"
)


def main(arguments: Sequence[str]) -> int:
    flags = parse(arguments)
    compiler = find_compiler().path
    if not flags.is_for_device:
        has_files = any(not word.startswith("-") for word in flags.words)
        is_linking = has_files and {"-c", "-E", "-S"}.isdisjoint(flags.words)
        return subprocess.call([compiler, *flags.words, *(home.link_flags() if is_linking else ())])
    if not flags.for_linker or (flags.is_compile_only and not flags.sources):
        raise InputError("there is no file to build")
    if flags.is_compile_only and flags.output and len(flags.sources) > 1:
        raise InputError("with -c, -o names the object of one source file")
    chip = _chip(flags)
    if flags.kind is Kind.VECTOR and is_coupled(chip.arch):
        raise InputError(
            f"{flags.architecture}-vec is for separate vector cores, which are not emulated on {chip.arch.title}"
        )
    objects = {source: _compile(source, flags, chip) for source in flags.sources}
    if flags.is_compile_only:
        for source, path in objects.items():
            with writing(_object_name(source, flags)) as out:
                out.write(path.read_bytes())
        return 0
    with scratch_folder() as scratch:  # a link that fails then leaves the old output as it was
        words = [str(objects.get(word, word)) for word in flags.for_linker]
        if status := subprocess.call([compiler, *words, *home.link_flags(), "-o", scratch / "linked"]):
            return status
        with writing(output := flags.output or "a.out") as out:
            out.write((scratch / "linked").read_bytes())
        if os.path.isfile(output):
            shutil.copymode(scratch / "linked", output)
    return 0


def _chip(flags: Flags) -> Chip:
    """`ascemu env --chip` ranks above the chip that the build names, which ranks above its architecture."""
    named = flags.chip or os.environ.get("SOC_VERSION")
    if flags.chip == _TWO_MEANINGS and not (home.chosen_chip() or flags.architecture):
        print(_WARNING, file=sys.stderr)
    if chip := home.chosen_chip() or (load_chip(home.chip_named(named)) if named else None):
        if flags.architecture not in (None, *_names(chip.arch)):
            raise InputError(f"the build asks for {flags.architecture}, but {chip.name} is a {_names(chip.arch)[0]}")
        return chip
    for chip in map(load_chip, FIRST_CHIPS):
        if flags.architecture in (None, *_names(chip.arch)):
            return chip
    known = sorted({_names(load_chip(name).arch)[0] for name in FIRST_CHIPS})
    raise InputError(f"the architecture {flags.architecture} is not emulated; choose one of {', '.join(known)}")


def _names(arch: Architecture) -> tuple[str, str]:
    return f"dav-{arch.macros['__NPU_ARCH__']}", toolkit_facts(arch.name).target


def _object_name(source: str, flags: Flags) -> str:
    return flags.output or Path(source).with_suffix(".o").name


def _compile(source: str, flags: Flags, chip: Chip) -> Path:
    builder = Builder(_recipe(source, flags), chip)
    (unit,) = builder.units
    if flags.by_name:
        builder.by_name = {kernel.name for kernel in unit.kernels if not kernel.is_template}
    if flags.wants_dependencies:
        _write_dependencies(source, flags, unit)
    texts = builder.with_launchers(unit, "").texts
    with workers() as pool:
        paths = list(pool.map(lambda core: builder.steps.compile(texts[core], not core, for_guest=True), texts))
    objects = {core: path.read_bytes() for core, path in zip(texts, paths, strict=True) if core}
    if not objects:
        return paths[0]
    libraries = [str(folder) for folder in builder.libraries]
    named = chip.name if flags.chip or chip.arch is not load_chip().arch else ""
    target = builder.target.chip_folder.name
    code = DeviceCode(
        builder.recipe.files[0],
        objects,
        unit.kernels,
        libraries,
        target,
        named,
        flags.auto_sync,
        flags.function_auto_sync,
    )
    return with_note(paths[0], "ascemu", code.packed())


def _recipe(source: str, flags: Flags) -> Recipe:
    def usable(folders: list[str]) -> list[str]:
        """A compiler passes over missing ones, and the toolkit's are built in."""
        return [it for it in folders if os.path.isdir(it) and not Path(it).is_relative_to(home.folder() / "include")]

    own, libraries = usable(flags.include), usable(flags.system_include)
    of_host = [it for it in (*own, *libraries) if any(Path(it, name).exists() for name in _HOST_LIBRARIES)]
    forced = "".join(f'#include "{header}"\n' for header in flags.forced)
    return Recipe(
        [os.path.abspath(source)],
        [it for it in own if it not in of_host],
        [it for it in libraries if it not in of_host],
        flags.defines,
        kind=flags.kind,
        preamble=str(cached_folder({"forced.h": forced}) / "forced.h") if forced else "",
        system_include=of_host,
    )


def _write_dependencies(source: str, flags: Flags, unit: Unit) -> None:
    """As a rule for make."""
    marks = (mark for text in unit.texts.values() for mark in line_marks(text) if mark.is_entry)
    files = dict.fromkeys([os.path.abspath(source), *(os.fsdecode(mark.file.encode("latin-1")) for mark in marks)])
    made = _object_name(source, flags)
    needed = " \\\n  ".join(_for_make(file) for file in files if os.path.isfile(file))
    rule = f"{flags.dependency_target or _for_make(made)}: {needed}\n"
    write_text(flags.dependency_file or Path(made).with_suffix(".d"), rule)


def _for_make(path: str) -> str:
    return path.replace("$", "$$").replace("#", "\\#").replace(" ", "\\ ")
