"""An operator's kernel for one build and one tiling key, with all that the vendor's build would generate for it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ascemu.isa import Chip, Diagnostic, InputError, plural

from ..dialect.kernels import Function
from ..toolchain.build import Builder, Program
from ..toolchain.cache import cached_folder
from ..toolchain.compiler import BuildError
from ..toolchain.recipe import Recipe
from . import headers
from .definition import SHAPES, Build, Definition
from .elements import ELEMENTS, FORMATS, OTHER_ELEMENTS
from .folders import Folders, squashed
from .templates import Instance, instance_for

_ALWAYS = {"ASCEMU_OPERATOR": 1, "HAVE_WORKSPACE": 1, "HAVE_TILING": 1}
_PREAMBLE = "generated_for_operator.h"


class BuiltKernel(NamedTuple):
    program: Program
    instance: Instance
    text: str
    """Preprocessed."""

    def missing_branch(self, key: int) -> str | None:
        """A note, if each `TILING_KEY_IS` names a number and none names the key."""
        named = re.findall(rf"\(\s*{key}UL\s*==\s*\(([^)]*)\)", re.sub(r"(?m)^#.*", "", self.text))
        numbers = [re.fullmatch(r"\s*(0|[1-9]\d*)[uUlL]*\s*", it) for it in named]
        keys = sorted({int(it[1]) for it in numbers if it})
        if not keys or not all(numbers) or key in keys:
            return None
        return f"the tiling chose the key {key}, but TILING_KEY_IS names only {', '.join(map(str, keys))}"


class KernelSource:
    def __init__(self, folders: Folders, given: Recipe, definition: Definition, described: Mapping[str, Any]) -> None:
        """`given` has the user's header folders and macros, and `described` the tiling classes."""
        include = [
            *given.include,
            *folders.include(folders.kernel),
            *folders.shared(folders.kernel),
            *folders.siblings(),
        ]
        files = [folders.kernel_source(definition.file)]
        self.recipe = replace(given, files=files, include=include, library_include=headers.kernel_folders())
        self.definition, self.described = definition, described

    def build(self, build: Build, key: int, chip: Chip) -> BuiltKernel:
        defines = {**_ALWAYS, "TILING_KEY_VAR": f"{key}UL", **dict(_macros(build))}
        recipe = replace(self.recipe, defines={**defines, **self.recipe.defines}, preamble=self._preamble(key, ""))
        builder = Builder(recipe, chip)
        text = next(iter(builder.units[0].texts.values()))
        instance = instance_for(key, text)
        if instance.kind or instance.tiling_struct:
            recipe = replace(recipe, kind=instance.kind, preamble=self._preamble(key, instance.tiling_struct))
            builder = Builder(recipe, chip)
        arguments = f"<{', '.join(instance.arguments.values())}>" if instance.arguments else ""
        entry, cast = self._entry(builder), ""
        if sum(kernel.name == entry.name for kernel in builder.kernels) > 1:  # a template and a plain function
            cast = f"(void (*)({', '.join('uint8_t*' for _ in entry.parameters)}))"
        try:
            return BuiltKernel(builder.build(entry.name + arguments, cast), instance, text)
        except BuildError as error:
            for found in error.diagnostics:
                if re.match(r"'AscemuDefaultTiling' (was not declared|does not name)", found.message):
                    raise BuildError([self._unregistered(found)]) from None
            raise

    def _unregistered(self, found: Diagnostic) -> Diagnostic:
        name, others = self.definition.name, ", ".join(dict(self.described["registered"]))
        text = f"GET_TILING_DATA has no struct to read, since no tiling class is registered for {name}"
        help = f"add REGISTER_TILING_DATA_CLASS({name}, its class) to the host, or REGISTER_TILING_DEFAULT here"
        notes = [f"classes are registered for {others}"] if others else []
        return Diagnostic("compile", "error", text, found.marks, notes, help)

    def _entry(self, builder: Builder) -> Function:
        definition, kernels = self.definition, builder.kernels
        named = [kernel for kernel in kernels if squashed(kernel.name) == squashed(definition.function)]
        if not named and len(kernels) != 1:
            raise InputError(f"{self.recipe.files[0]} has no __global__ function named after {definition.function}")
        kernel = (named or kernels)[0]
        wanted = [it.name for it in (*definition.inputs, *definition.outputs)]
        wanted += [SHAPES, "workspace", "tiling"] if definition.computed else ["workspace", "tiling"]
        if len(kernel.parameters) != len(wanted):
            has = plural(len(kernel.parameters), "parameter")
            raise InputError(f"{kernel.name} has {has}, but {definition.name} passes ({', '.join(wanted)})")
        return kernel

    def _preamble(self, key: int, struct: str) -> str:
        numbers = {f"DT_{element.name}": element.number for element in ELEMENTS.values()}
        numbers |= {f"DT_{name}": number for name, number in OTHER_ELEMENTS.items()}
        numbers |= {f"FORMAT_{name}": number for name, number in FORMATS.items()}
        lines = ["#include <stdint.h>", '#include "kernel_tiling/kernel_tiling.h"', "#define ASCENDC_TPL_KERNEL"]
        lines += [f"#define {prefix}{name} {number}" for name, number in numbers.items() for prefix in ("", "C_")]
        lines += map(_twin, self.described["classes"])
        registered, name = dict(self.described["registered"]), self.definition.name
        if struct := struct or registered.get(f"{name}_{key}") or registered.get(name, ""):
            lines.append(f"struct {struct};\nusing AscemuDefaultTiling = {struct};")
        return str(cached_folder({_PREAMBLE: "\n".join([*lines, ""])}) / _PREAMBLE)


def _macros(build: Build) -> Iterator[tuple[str, object]]:
    for name, number in build.types.items():
        if number in ELEMENTS:
            yield f"DTYPE_{name.upper()}", ELEMENTS[number].cpp
        yield f"ORIG_DTYPE_{name.upper()}", number
        yield f"FORMAT_{name.upper()}", build.formats[name]


def _twin(tiling_class: Mapping[str, Any]) -> str:
    """The plain struct that a kernel reads for a tiling class of the host."""
    members = []
    for field in tiling_class["fields"]:
        count = f"[{field['count']}]" if field["count"] else ""
        members.append(f"{field['type'].rpartition(':')[2]} {field['name']}{count};")
    return f"struct alignas(8) {tiling_class['name']} {{ {' '.join(members)} }};"
