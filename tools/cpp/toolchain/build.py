"""From source files to an executable for each kind of core. Either also serves as the host program."""

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from ascemu.isa import Chip, CoreKind

from ..dialect.kernels import Function
from ..sources import Sources
from . import by_name
from .compiler import find_compiler, stop_compilers
from .recipe import Recipe
from .steps import Steps
from .symbols import kept_apart
from .target import Target, target_of
from .translation import HOST, Translator, Unit, cores_for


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
def workers() -> Iterator[ThreadPoolExecutor]:
    """Signals go to the main thread, which would otherwise sleep through them."""
    name, signals = f"compile-{uuid4()}", (signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)), name, signal.pthread_sigmask, signals) as pool:
        try:
            yield pool
            pool.shutdown()
        except (KeyboardInterrupt, SystemExit):
            pool.shutdown(wait=False, cancel_futures=True)
            # A job may yet start another compiler. The pool itself does not know a thread whose start was interrupted.
            while alive := [it for it in threading.enumerate() if it.name.startswith(name) and it.is_alive()]:
                stop_compilers()
                alive[0].join(0.05)
            raise


class Builder:
    """It translates at once, so that the kernels are known before anything is compiled."""

    def __init__(self, recipe: Recipe, chip: Chip) -> None:
        recipe.check()
        self.recipe, self.compiler, self.target = recipe, find_compiler(), target_of(chip)
        pto = [Path(folder, "pto") for folder in recipe.include if Path(folder, "pto", "pto-inst.hpp").exists()]
        self.libraries = [*map(Path, (*recipe.library_include, *recipe.system_include)), *pto, *self.target.folders]
        self.sources = Sources(self.libraries, recipe.insertions, chip.arch.name)
        self.steps = Steps(self.compiler, self.target, self.sources)
        host_flags = self.steps.precompile(Path(recipe.host_header)) if recipe.host_header else HOST
        translator = Translator(recipe, self.target, self.compiler, self.sources, host_flags)
        self.by_name = translator.by_name
        with workers() as pool:
            self.units = list(pool.map(translator.translate, recipe.files))
        self.kernels = [kernel for unit in self.units for kernel in unit.kernels]

    def build(self, entry: str = "", cast: str = "") -> Program:
        """`entry` is a kernel to launch in place of `main`, with any template arguments; `cast` picks an overload."""
        units = [self.with_launchers(unit, entry, cast) for unit in self.units]
        cores = cores_for(self.kernels, self.target.arch) or [self.target.arch.usual_kind]
        with workers() as pool:
            runtime = pool.submit(self.steps.runtime)
            jobs = {
                (text, core is None): None for unit in units for core, text in unit.texts.items()
                if core is None or core in cores or unit.kernels
            }  # fmt: skip
            compile = partial(self.steps.compile, notes_margins=self.recipe.notes_margins)
            objects = dict(zip(jobs, pool.map(lambda job: compile(*job), jobs), strict=True))

            def link(core: CoreKind) -> Path:
                # What one file calls in another, it finds in the first that has it, which must be this core's.
                chosen = [(core if core in unit.texts else next(iter(unit.texts)), unit) for unit in units]
                chosen.sort(key=lambda pair: (pair[0] is not core, pair[0] is None))
                device = [objects[unit.texts[key], False] for key, unit in chosen if key]
                host = [objects[unit.texts[key], True] for key, unit in chosen if not key]
                return self.steps.link([*kept_apart(device), *host, runtime.result()], self.recipe, has_main=not entry)

            executables = dict(zip(cores, pool.map(link, cores), strict=True))
        return Program(executables, self.kernels, self.sources, self.target, self.recipe, os.getcwd())

    def with_launchers(self, unit: Unit, entry: str, cast: str = "") -> Unit:
        """Followed by the code that launches its kernels from Python, or by name."""
        names, tail = {kernel.name for kernel in unit.kernels}, ""
        if entry and entry_name(entry) in names:
            address = f"{cast}&{entry}"
            tail = f'\n# 1 "<kernel name>"\nstatic bool ascemu_exposed = ::ascemu::expose<{address}>({address});\n'
        tail += "".join(map(by_name.definition, sorted(self.by_name & names)))
        return Unit({core: text + tail for core, text in unit.texts.items()}, unit.kernels)


def entry_name(entry: str) -> str:
    """`f` of `space::f<float>`."""
    return entry.partition("<")[0].rpartition(":")[2].strip()
