"""From source files to an executable for each kind of core. Either also serves as the host program."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from ascemu.isa import Chip, CoreKind

from ..dialect.kernels import Function
from ..sources import BUILD_FOLDER, HERE, INCLUDE, Sources
from . import by_name
from .cache import cached
from .compiler import find_compiler, stop_compilers
from .recipe import Recipe
from .symbols import kept_apart
from .target import Target, target_of
from .translation import LANGUAGE, Translator, Unit, cores_for

_WRAPPED = ("printf", "puts", "memcpy", "memmove", "memset")
# Any optimisation would merge or drop scalar accesses. runtime/memory.cpp explains the sanitizer.
_PLAIN = [*LANGUAGE, "-O0", "-g1", "-fno-omit-frame-pointer", "-fno-pie", "-ffp-contract=off"]
_PLAIN += ["-fno-trapping-math"]  # so that 0.0 / 0.0 is folded, to the vendor's positive NaN and not to x86's
_PLAIN += [f"-fno-builtin-{name}" for name in _WRAPPED]
_HOOKED = [*_PLAIN, "-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"]
_HOOKED += ["--param=tsan-distinguish-volatile=1"]
# For runtime/overflow.cpp. -fwrapv would turn the checks off. -ftrapv overrides it, and also keeps g++ from assuming
# that nothing overflows; the checks take the place of its traps.
_HOOKED += ["-ftrapv", "-fsanitize=signed-integer-overflow"]
_RUNTIME = ["-std=c++20", "-O2", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-U_FORTIFY_SOURCE"]
_LINK = ["-no-pie", "-pthread", *(f"-Wl,--wrap={name}" for name in ("main", "__assert_fail", *_WRAPPED))]
_BUILT_IN = {"ascendcl", "acl_rt", "runtime", "tiling_api", "platform", "c_sec", "nnopbase", "register"}
"""The vendor's libraries, which a build line may name although our runtime takes their place."""


class Program(NamedTuple):
    executables: dict[CoreKind, Path]
    kernels: list[Function]
    sources: Sources
    target: Target
    recipe: Recipe
    folder: str
    """Where the recipe's relative paths start."""

    @property
    def file(self) -> str:
        return self.recipe.files[0]

    @property
    def host_kind(self) -> CoreKind:
        return next(iter(self.executables))


def build(recipe: Recipe, chip: Chip) -> Program:
    return Builder(recipe, chip).build()


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        try:
            yield pool
            pool.shutdown()
        except (KeyboardInterrupt, SystemExit):
            (ending := Thread(target=lambda: pool.shutdown(cancel_futures=True))).start()
            while ending.is_alive():  # a job that is under way may yet start another compiler
                stop_compilers()
                ending.join(0.05)
            raise


class Builder:
    """It translates at once, so that the kernels are known before anything is compiled."""

    def __init__(self, recipe: Recipe, chip: Chip) -> None:
        recipe.check()
        self.recipe, self.compiler, self.target = recipe, find_compiler(), target_of(chip)
        pto = [Path(folder, "pto") for folder in recipe.include if Path(folder, "pto", "pto-inst.hpp").exists()]
        self.sources = Sources([*map(Path, recipe.library_include), *pto, *self.target.folders])
        translator = Translator(recipe, self.target, self.compiler, self.sources)
        self.by_name = translator.by_name
        with _pool() as pool:
            self.units = list(pool.map(translator.translate, recipe.files))
        self.kernels = [kernel for unit in self.units for kernel in unit.kernels]

    def build(self, entry: str = "") -> Program:
        """`entry` is a kernel to launch in place of `main`, with any template arguments."""
        units = [self.with_launchers(unit, entry) for unit in self.units]
        cores = cores_for(self.kernels, self.target.arch) or [self.target.arch.usual_kind]
        with _pool() as pool:
            runtime = pool.submit(self.runtime)
            jobs = {
                (text, core is None): None for unit in units for core, text in unit.texts.items()
                if core is None or core in cores or unit.kernels
            }  # fmt: skip
            objects = dict(zip(jobs, pool.map(lambda job: self.compile(*job), jobs), strict=True))

            def link(core: CoreKind) -> Path:
                # What one file calls in another, it finds in the first that has it, which must be this core's.
                chosen = [(core if core in unit.texts else next(iter(unit.texts)), unit) for unit in units]
                chosen.sort(key=lambda pair: (pair[0] is not core, pair[0] is None))
                device = [objects[unit.texts[key], False] for key, unit in chosen if key]
                host = [objects[unit.texts[key], True] for key, unit in chosen if not key]
                return self.link([*kept_apart(device), *host, runtime.result()], has_main=not entry)

            executables = dict(zip(cores, pool.map(link, cores), strict=True))
        return Program(executables, self.kernels, self.sources, self.target, self.recipe, os.getcwd())

    def with_launchers(self, unit: Unit, entry: str) -> Unit:
        """Followed by the code that launches its kernels from Python, or by name."""
        names, tail = {kernel.name for kernel in unit.kernels}, ""
        if entry and entry_name(entry) in names:
            tail = f'\n# 1 "<kernel name>"\nstatic bool ascemu_exposed = ::ascemu::expose<&{entry}>(&{entry});\n'
        tail += "".join(map(by_name.definition, sorted(self.by_name & names)))
        return Unit({core: text + tail for core, text in unit.texts.items()}, unit.kernels)

    def compile(self, text: str, host_only: bool) -> Path:
        flags = _PLAIN if host_only else _HOOKED

        def make(out: Path) -> None:
            out.with_name("unit.ii").write_bytes(text.encode("latin-1"))
            mapped = f"-fdebug-prefix-map={out.parent.resolve()}={BUILD_FOLDER}"
            self.compiler.run([*flags, mapped, "-pipe", "-c", "unit.ii", "-o", out], self.sources, out.parent)

        return cached(".o", (self.compiler, flags, text), make)

    def runtime(self) -> Path:
        headers = (*sorted((INCLUDE / "ascemu").iterdir()), INCLUDE / "acl" / "acl.h", INCLUDE / "runtime" / "rt.h")
        texts = [path.read_bytes() for path in (*sorted((HERE / "runtime").iterdir()), *headers)]
        generated = self.target.common_folder
        arguments: list[str | Path] = [*_RUNTIME, f"-I{INCLUDE}", f"-I{generated}", "-c", HERE / "runtime" / "all.cpp"]

        def make(out: Path) -> None:
            self.compiler.run([*arguments, "-o", out], self.sources, out.parent)

        return cached(".o", (self.compiler, _RUNTIME, texts, generated.name), make)

    def link(self, objects: list[Path], has_main: bool) -> Path:
        folders = [os.path.abspath(folder) for folder in self.recipe.library_folders]
        libraries = [name for name in self.recipe.libraries if name not in _BUILT_IN]
        flags = [*_LINK, *(f"-L{path}" for path in folders), *(f"-Wl,-rpath,{path}" for path in folders)]
        flags += [f"-l{name}" for name in libraries]
        if not has_main:
            flags.append("-Wl,--defsym=main=0")
        stamps = []
        for file in (f"lib{name}.{suffix}" for name in libraries for suffix in ("a", "so")):
            found = self.compiler.run([f"-print-file-name={file}"], self.sources).strip()
            paths = (found, *(os.path.join(folder, file) for folder in folders))
            stamps += [os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)]

        def make(out: Path) -> None:
            self.compiler.run([*objects, *flags, "-o", out], self.sources, out.parent)

        return cached("", (self.compiler, [path.name for path in objects], flags, stamps), make)


def entry_name(entry: str) -> str:
    """`f` of `space::f<float>`."""
    return entry.partition("<")[0].rpartition(":")[2].strip()
