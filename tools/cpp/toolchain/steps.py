"""The calls of g++ that follow translation, each with its place in the cache."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..sources import BUILD_FOLDER, HERE, INCLUDE, Sources
from . import hooks, scalar_work
from .cache import cached
from .compiler import BuildError, Compiler
from .recipe import Recipe
from .symbols import without_constructors
from .target import Target
from .translation import HOST, LANGUAGE

_WRAPPED = ("printf", "puts", "memcpy", "memmove", "memset")
# Any optimisation would merge or drop scalar accesses. runtime/memory.cpp explains the sanitizer.
_PLAIN = [*LANGUAGE, "-O0", "-g1", "-fno-omit-frame-pointer", "-ffp-contract=off"]
_PLAIN += ["-fno-trapping-math"]  # so that 0.0 / 0.0 is folded, to the vendor's positive NaN and not to x86's
_PLAIN += [f"-fno-builtin-{name}" for name in _WRAPPED]
_HOOKED = [*_PLAIN, "-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"]
_HOOKED += ["--param=tsan-distinguish-volatile=1"]
# For runtime/overflow.cpp. -fwrapv would turn the checks off. -ftrapv overrides it, and also keeps g++ from assuming
# that nothing overflows; the checks take the place of its traps.
_HOOKED += ["-ftrapv", "-fsanitize=signed-integer-overflow"]
_HOOKED += hooks.BLOCK_FLAGS
_RUNTIME = ["-std=c++20", "-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-U_FORTIFY_SOURCE"]
_WRAPS = ["-pthread", *(f"-Wl,--wrap={name}" for name in ("main", "__assert_fail", *_WRAPPED))]
_LINK = ["-no-pie", *_WRAPS]
_BIND_NOW = "-Wl,-z,now"
"""Then symbols are bound once in the server, and not again in each core that it forks."""
_NO_MAIN = "-Wl,--defsym=main=0"
_FOR_GUESTS = ["-fPIC", "-ffunction-sections", "-fdata-sections"]
"""An object may then go into a shared library, and a core's executable can leave its host code out."""
_PRECOMPILED = ("acl", "ascemu", "platform", "tiling")
"""The folders of `INCLUDE` that a precompiled header may read, beside its own."""
SHARED_RUNTIME = "libascemu.so"
BUILT_IN = """
    ascendcl acl_rt runtime tiling_api platform c_sec nnopbase register graph_base unified_dlog ascendalog
    ascendc_runtime error_manager profapi ge_common_base mmpa ascend_dump runtime_camodel npu_drv
""".split()  # noqa: SIM905
"""The vendor's libraries, which a build line may name although our runtime takes their place."""


@cache
def _hook_rules() -> list[bytes]:
    return [Path(str(module.__file__)).read_bytes() for module in (hooks, scalar_work)]


class Steps(NamedTuple):
    compiler: Compiler
    target: Target
    sources: Sources

    def precompile(self, header: Path) -> list[str]:
        """Gives the flags that use it. Where they cannot, as under a macro that it mentions, g++ reads the header."""
        text, flags = f'#include "{HOST[-1]}"\n#include "{header}"\n', [*_PLAIN, "-fno-pie"]
        read = [*header.parent.glob("*.h"), *(path for it in _PRECOMPILED for path in (INCLUDE / it).rglob("*.h"))]
        inputs = self.compiler, flags, text, [path.read_bytes() for path in sorted(read)]

        def write(out: Path) -> None:
            out.write_bytes(os.fsencode(text))

        def make(out: Path) -> None:
            self.compiler.run([*flags, f"-I{INCLUDE}", "-x", "c++-header", stub, "-o", out], self.sources, out.parent)

        stub = cached(".h", inputs, write)
        cached(".h.gch", inputs, make)
        return [*flags, "-fno-working-directory", "-fpch-preprocess", "-include", str(stub)]

    def compile(self, text: str, host_only: bool, for_guest: bool = False, notes_margins: bool = False) -> Path:
        flags = [*(_PLAIN if host_only else _HOOKED), *(_FOR_GUESTS if for_guest else ["-fno-pie"])]
        if notes_margins:
            flags += hooks.COMPARISON_FLAGS

        def make(out: Path) -> None:
            out.with_name("unit.ii").write_bytes(text.encode("latin-1"))
            mapped = f"-fdebug-prefix-map={out.parent.resolve()}={BUILD_FOLDER}"
            if host_only and not notes_margins:
                self.compiler.run([*flags, mapped, "-pipe", "-c", "unit.ii", "-o", out], self.sources, out.parent)
                return
            assembly = self.compiler.run([*flags, mapped, "-S", "unit.ii", "-o", "-"], self.sources, out.parent)
            dump = out.with_name(hooks.DUMP)  # there is none for a file without functions
            blocks = dump.read_text("latin-1") if dump.exists() else ""
            out.with_name("unit.s").write_text(hooks.hooked(assembly, blocks, counts_blocks=not for_guest), "latin-1")
            self.compiler.run([mapped, "-c", "unit.s", "-o", out], self.sources, out.parent)

        return cached(".o", (self.compiler, flags, text, _hook_rules()), make)

    def runtime(self) -> Path:
        return self._runtime(["-c"], ".o")

    def shared_runtime(self) -> Path:
        return self._runtime(["-DASCEMU_GUEST", "-fPIC", "-shared", f"-Wl,-soname,{SHARED_RUNTIME}", *_WRAPS], ".so")

    def _runtime(self, flags: list[str], suffix: str) -> Path:
        headers = (*sorted((INCLUDE / "ascemu").glob("*.h")), INCLUDE / "acl" / "acl.h", INCLUDE / "runtime" / "rt.h")
        headers += (*sorted((INCLUDE / "ascemu" / "a5").glob("*_calls.h")),)
        texts = [path.read_bytes() for path in (*sorted((HERE / "runtime").iterdir()), *headers)]
        generated = self.target.common_folder
        arguments = [*_RUNTIME, *flags, f"-I{INCLUDE}", f"-I{generated}", str(HERE / "runtime" / "all.cpp")]

        def make(out: Path) -> None:
            self.compiler.run([*arguments, "-o", out], self.sources, out.parent)

        return cached(suffix, (self.compiler, _RUNTIME, flags, texts, generated.name), make)

    def link(self, objects: Sequence[Path], recipe: Recipe, has_main: bool) -> Path:
        folders = [os.path.abspath(folder) for folder in recipe.library_folders]
        libraries = [name for name in recipe.libraries if name not in BUILT_IN]
        flags = [*_LINK, *(f"-L{path}" for path in folders), *(f"-Wl,-rpath,{path}" for path in folders)]
        flags += [f"-l{name}" for name in libraries]
        flags.append("-Wl,--unresolved-symbols=ignore-all" if recipe.is_partial else _BIND_NOW)
        if not has_main:
            flags.append(_NO_MAIN)
        stamps = []
        for file in (f"lib{name}.{suffix}" for name in libraries for suffix in ("a", "so")):
            found = self.compiler.run([f"-print-file-name={file}"], self.sources).strip()
            paths = (found, *(os.path.join(folder, file) for folder in folders))
            stamps += [os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)]

        def make(out: Path) -> None:
            self.compiler.run([*objects, *flags, "-o", out], self.sources, out.parent)

        return cached("", (self.compiler, [path.name for path in objects], flags, stamps), make)

    def link_core(self, objects: Sequence[Path]) -> Path:
        """Only what launches reach in a guest's objects, so that none of the host's libraries is needed."""
        runtime, flags = self.runtime(), [*_LINK, _NO_MAIN, "-Wl,--gc-sections", "-Wl,--allow-multiple-definition"]

        def make(out: Path) -> None:
            try:
                self.compiler.run([*objects, runtime, *flags, "-o", out], self.sources, out.parent)
            except BuildError:
                # Static constructors may call such a library, as those of TORCH_LIBRARY do. The chip runs none at all.
                bare = map(without_constructors, objects)
                self.compiler.run([*bare, runtime, *flags, "-o", out], self.sources, out.parent)

        return cached("", (self.compiler, [path.name for path in (*objects, runtime)], flags), make)
