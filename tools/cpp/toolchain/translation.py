"""From a source file to plain C++ for each kind of core: preprocessed, rewritten, and kept until an input changes."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import Architecture, CoreKind, Diagnostic, InputError, Mark, decode_text

from ..dialect import left_out
from ..dialect.includes import headers_named
from ..dialect.kernels import Function
from ..dialect.kinds import Kind, guessed_kind, is_coupled
from ..dialect.prototypes import prototypes
from ..dialect.rewrite import Rewritten, has_device_code, rewrite
from ..dialect.tokens import DialectError, line_marks
from ..sources import HERE, INCLUDE, Sources, read_source
from . import by_name, library
from .cache import look_up, scratch_folder, store
from .compiler import BuildError, Compiler
from .insertions import inserted
from .recipe import Recipe
from .target import Target
from .watching import Snapshot, Watcher, is_current

LANGUAGE = ["-std=c++20", "-w", "-fpermissive", "-fno-strict-aliasing", "-fwrapv", "-fsigned-char"]
_PREPROCESS = ["-E", "-x", "c++", "-ftrack-macro-expansion=0", "-U_FORTIFY_SOURCE", *LANGUAGE]
_DIRECTIVES = "-fdirectives-only"
_DEVICE = ["-include", str(INCLUDE / "ascemu" / "prelude.h")]
HOST = ["-include", str(INCLUDE / "ascemu" / "half.h")]
_DEVICE_HINTS = ("__global__", "__aicore__", "__gm__", "<<<", "kernel_operator", "c_api/")
"""A file that has one of these anywhere is not first tried as host code."""
_ENVIRONMENT = ("CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH")
"""The variables that steer g++'s search for headers."""
_HEADER_LIMIT = 200
"""Of the user's headers that are read to guess a kind."""


class Unit(NamedTuple):
    """One source file: its text for each kind of core that needs it, or under None if it is for the host only."""

    texts: dict[CoreKind | None, str]
    kernels: list[Function]


class Translator:
    def __init__(
        self, recipe: Recipe, target: Target, compiler: Compiler, sources: Sources, host_flags: list[str]
    ) -> None:
        """`host_flags` are for preprocessing host code."""
        self.host_flags = host_flags
        self.recipe, self.arch, self.compiler, self.sources = recipe, target.arch, compiler, sources
        self.own_texts = {file: list(self._own_texts(file, set())) for file in recipe.files}
        all_texts = [text for texts in self.own_texts.values() for text in texts]
        self.by_name = by_name.launched_by_name(all_texts)
        generated = [*target.folders, by_name.headers(self.by_name)] if self.by_name else target.folders
        # Kernels also include the basic API's headers without their folder, unless they have one of that name.
        folders = INCLUDE, *generated, *recipe.include, *recipe.library_include, INCLUDE / "basic_api"
        self.folders = [_as_argument(str(folder)) for folder in (*folders, *library.aliases(all_texts))]
        self.defines = [*_macro_flags(recipe.defines), *(f"-isystem{folder}" for folder in recipe.system_include)]
        self.device_flags = [*_DEVICE, "-include", recipe.preamble] if recipe.preamble else _DEVICE

    def translate(self, file: str) -> Unit:
        default = self.recipe.kind or guessed_kind(self.own_texts[file], self.arch)
        surroundings = self.compiler, os.getcwd(), [os.environ.get(name) for name in _ENVIRONMENT]
        flags = self.defines, self.device_flags, self.host_flags, self.recipe.insertions
        key = file, default, self.folders, flags, surroundings, _rules(self.arch)
        if (path := look_up(".json", key)) and (unit := _load(path)):
            return unit
        watcher = Watcher(file, [*self.folders, *self.recipe.system_include], self.defines, self.compiler)
        unit = self._translate(file, default, watcher)
        if snapshot := watcher.snapshot():
            store(".json", key, lambda out: _save(out, unit, snapshot))
        return unit

    def _own_texts(self, file: str, seen: set[str]) -> Iterator[str]:
        """Of a file, and of the user's headers that it includes."""
        if os.path.realpath(file) in seen or len(seen) > _HEADER_LIMIT:
            return
        seen.add(os.path.realpath(file))
        yield (text := self.sources.text(file))
        for header in headers_named(text):
            if header.name and header.is_quoted and header.is_included:
                folders = map(str, (os.path.dirname(file), INCLUDE, *self.recipe.include))
                paths = (os.path.join(folder, header.name) for folder in folders)
                if (path := next(filter(os.path.isfile, paths), None)) and self.sources.is_users(path):
                    yield from self._own_texts(path, seen)

    def _translate(self, file: str, default: Kind, watcher: Watcher) -> Unit:
        raw = read_source(file)
        try:
            source = decode_text(raw)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        if file.endswith(".s"):
            raise InputError(f"{file} is assembly; run it with `ascemu run`")
        # g++ reads no UTF-16, and would take the second byte of some GBK characters for a backslash.
        recoded = source if b"\0" in raw or "\ufffd" in raw.decode(errors="replace") else None

        def preprocessed(flags: list[str]) -> str:
            watcher.note(text := self._preprocess(file, recoded, flags))
            if more := library.flags_for(text):
                watcher.note(text := self._preprocess(file, recoded, [*flags, *more]))
            return text

        def for_core(core: CoreKind) -> Rewritten:
            macros = _macro_flags({**self.arch.macros, **self.arch.cores[core].macros})
            return self._rewrite(preprocessed([*macros, *self.device_flags]), default)

        if not any(hint in source for hint in _DEVICE_HINTS):
            # Host code is built as the vendor builds it, without the device's names, and runs faster without hooks.
            try:
                if not has_device_code(text := preprocessed(self.host_flags)):
                    return Unit({None: self._rewrite(text, default).text}, [])
            except BuildError:
                # It may need the device's macros; if not, the same error comes again.
                watcher.note_failure()

        first = default.cores(self.arch)[0]
        text, kernels = for_core(first)
        needed = cores_for(kernels, self.arch) or Kind.MIX.cores(self.arch)  # any kernel may call a file without one
        return Unit({core: text if core is first else for_core(core).text for core in needed}, kernels)

    def _preprocess(self, file: str, recoded: str | None, flags: list[str]) -> str:
        flags = [*_PREPROCESS, *flags, *(f"-I{folder}" for folder in self.folders), *self.defines]
        if not self.recipe.insertions:
            return self._read(file, recoded, flags)
        text = inserted(self._read(file, recoded, [*flags, _DIRECTIVES]), self.recipe.insertions)
        with scratch_folder() as folder:
            (copy := folder / "inserted").write_text(text, encoding="latin-1")
            return self.compiler.run([*_PREPROCESS, "-fpreprocessed", _DIRECTIVES, copy], self.sources)

    def _read(self, file: str, recoded: str | None, flags: list[str]) -> str:
        if recoded is None:
            return self.compiler.run([*flags, _as_argument(file)], self.sources)
        with scratch_folder() as folder:
            copy = folder / "recoded"
            copy.write_text(f"#line 1 {json.dumps(file, ensure_ascii=False)}\n{recoded}", encoding="utf-8")
            text = self.compiler.run([*flags, f"-iquote{os.path.dirname(file) or '.'}", copy], self.sources)
        return text.replace(str(copy), "<recoded>")

    def _warning(self, text: str) -> str:
        if not is_coupled(self.arch):
            return ""
        paths = {mark.file: os.fsdecode(mark.file.encode("latin-1")) for mark in line_marks(text)}
        users = (file for file, path in paths.items() if self.sources.is_users(path))
        return left_out.warning((file, self.sources.text(paths[file])) for file in users)

    def _rewrite(self, text: str, default: Kind) -> Rewritten:
        try:
            return rewrite(text, default, self.arch, self._warning(text))
        except DialectError as error:
            at = self.sources.location(os.fsdecode(error.file.encode("latin-1")), error.line)
            raise BuildError([Diagnostic("compile", "error", str(error), [Mark(at)])]) from None


def cores_for(kernels: list[Function], arch: Architecture) -> list[CoreKind]:
    """The kinds of core that run any of some kernels."""
    return [core for core in Kind.MIX.cores(arch) if any(core in kernel.kind.cores(arch) for kernel in kernels)]


def _as_argument(path: str) -> str:
    return os.path.join(".", path) if path.startswith(("-", "@")) else path


def _macro_flags(macros: Mapping[str, object]) -> list[str]:
    return [f"-D{name}={int(value) if isinstance(value, bool) else value}" for name, value in macros.items()]


@cache
def _rules(arch: Architecture) -> object:
    """All of ours that shapes a translation, apart from the headers: the code, and what it asks the architecture."""
    code = [path.read_bytes() for folder in ("dialect", "toolchain") for path in sorted((HERE / folder).glob("*.py"))]
    cores = [(spec.kind, spec.noun, spec.macros) for spec in arch.cores.values()]
    declared = prototypes({*arch.instructions, *arch.refusals}, arch)
    return code, cores, declared, arch.usual_kind, arch.macros, arch.alignment, library.provided()


def _save(path: Path, unit: Unit, snapshot: Snapshot) -> None:
    path.write_text(json.dumps({"snapshot": snapshot, "texts": list(unit.texts.items()), "kernels": unit.kernels}))


def _load(path: Path) -> Unit | None:
    """None if it is out of date."""
    try:
        saved = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    if not is_current(saved["snapshot"]):
        return None
    texts = {CoreKind(core) if core else None: text for core, text in saved["texts"]}
    return Unit(texts, [Function.of_json(*kernel) for kernel in saved["kernels"]])
