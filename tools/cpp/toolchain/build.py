"""From source files to an executable for each kind of core. Either also serves as the host program."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ascemu.isa import AIC, AIV, CoreKind, Diagnostic, InputError, Mark, decode_text

from ..dialect.kinds import Kind, guessed_kind
from ..dialect.rewrite import DialectError, Function, Rewritten, has_device_code, rewrite
from ..sources import BUILD_FOLDER, HERE, INCLUDE, Sources, read_source
from . import by_name, target
from .cache import cached
from .compiler import BuildError, find_compiler
from .symbols import kept_apart

_DIALECT = ["-std=c++20", "-w", "-fpermissive", "-fno-strict-aliasing", "-fwrapv", "-fsigned-char"]
_WRAPPED = ("printf", "puts", "memcpy", "memmove", "memset")
# Any optimisation would merge or drop scalar accesses. runtime/memory.cpp explains the sanitizer.
_PLAIN = [*_DIALECT, "-O0", "-g1", "-fno-omit-frame-pointer", "-fno-pie", "-ffp-contract=off"]
_PLAIN += ["-fno-trapping-math"]  # so that 0.0 / 0.0 is folded, to the vendor's positive NaN and not to x86's
_PLAIN += [f"-fno-builtin-{name}" for name in _WRAPPED]
_HOOKED = [*_PLAIN, "-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"]
_HOOKED += ["--param=tsan-distinguish-volatile=1"]
_RUNTIME = ["-std=c++20", "-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-U_FORTIFY_SOURCE"]
_LINK = ["-no-pie", "-pthread", *(f"-Wl,--wrap={name}" for name in ("main", "__assert_fail", *_WRAPPED))]
_DEVICE = ["-D__NPU_ARCH__=2201", "-D__CCE_AICORE__=220", "-include", str(INCLUDE / "ascemu" / "prelude.h")]
_CORE = {AIV: ["-D__DAV_VEC__", "-D__DAV_C220_VEC__"], AIC: ["-D__DAV_CUBE__", "-D__DAV_C220_CUBE__"]}
_HOST = ["-include", str(INCLUDE / "ascemu" / "half.h")]
_HEADER_LIMIT = 200
_BUILT_IN = {"ascendcl", "acl_rt", "runtime", "tiling_api", "platform", "c_sec", "nnopbase", "register"}
"""The vendor's libraries, which a build line may name although our runtime takes their place."""


@dataclass(frozen=True)
class Recipe:
    files: Sequence[str]
    include: Sequence[str] = ()
    library_include: Sequence[str] = ()
    """Folders of headers that findings look through, to the line that called into them."""
    defines: Mapping[str, object] = field(default_factory=dict)
    libraries: Sequence[str] = ()
    library_folders: Sequence[str] = ()
    kind: Kind | None = None
    """Of kernels that state none."""
    entry: str = ""
    """A kernel to launch in place of `main`, with any template arguments."""


class Program(NamedTuple):
    executables: dict[CoreKind, Path]
    kernels: list[Function]
    sources: Sources
    file: str

    @property
    def host_kind(self) -> CoreKind:
        return next(iter(self.executables))


class _Unit(NamedTuple):
    """One source file: its text for each kind of core that needs it, or under None if it is for the host only."""

    texts: dict[CoreKind | None, str]
    kernels: list[Function]


def build(recipe: Recipe) -> Program:
    return _Builder(recipe).build()


def kernels_of(recipe: Recipe) -> list[Function]:
    builder = _Builder(recipe)
    return [kernel for file in recipe.files for kernel in builder.translate(file).kernels]


def _as_argument(path: str) -> str:
    return os.path.join(".", path) if path.startswith(("-", "@")) else path


class _Builder:
    def __init__(self, recipe: Recipe) -> None:
        if not recipe.files:
            raise InputError("there is no source file to build")
        for folder in (*recipe.include, *recipe.library_include, *recipe.library_folders):
            if not os.path.isdir(folder):
                raise InputError(f"there is no folder {folder}")
        for name, value in recipe.defines.items():
            if not re.fullmatch(r"[A-Za-z_]\w*(\([\w\s,.]*\))?", name) or "\n" in str(value):
                raise InputError(f"cannot define {name!r}: a macro is NAME or NAME=VALUE, on one line")
        self.recipe = recipe
        self.compiler = find_compiler()
        pto = [Path(folder, "pto") for folder in recipe.include if Path(folder, "pto", "pto-inst.hpp").exists()]
        self.sources = Sources([*map(Path, recipe.library_include), *pto])
        texts = (text for file in recipe.files for text in self.own_texts(file, set()))
        self.by_name = by_name.launched_by_name(texts)
        self.wire = target.wire_headers()
        self.generated = [self.wire, by_name.headers(self.by_name)] if self.by_name else [self.wire]

    def build(self) -> Program:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            units = list(pool.map(self.translate, self.recipe.files))
            kernels = [kernel for unit in units for kernel in unit.kernels]
            cores = [core for core in (AIV, AIC) if any(core in kernel.kind.cores for kernel in kernels)] or [AIV]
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
                return self.link([*kept_apart(device), *host, runtime.result()])

            executables = dict(zip(cores, pool.map(link, cores), strict=True))
        return Program(executables, kernels, self.sources, self.recipe.files[0])

    def translate(self, file: str) -> _Unit:
        raw = read_source(file)
        try:
            source = decode_text(raw)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        if file.endswith(".s"):
            raise InputError(f"{file} is assembly; run it with `ascemu run`")
        # g++ reads no UTF-16, and would take the second byte of some GBK characters for a backslash.
        recoded = source if b"\0" in raw or "\ufffd" in raw.decode(errors="replace") else None
        default = self.recipe.kind or guessed_kind("\n".join(self.own_texts(file, set())))
        if not re.search(r"__global__|__aicore__|__gm__|<<<|kernel_operator|c_api/", source):
            # Host code is built as the vendor builds it, without the device's names, and runs faster without hooks.
            try:
                text = self.preprocess(file, recoded, _HOST)
                if not has_device_code(text):
                    return _Unit({None: self.rewrite(text, default).text}, [])
            except BuildError:
                pass  # it may need the device's macros; if not, the same error comes again

        def for_core(core: CoreKind) -> Rewritten:
            text, kernels = self.rewrite(self.preprocess(file, recoded, _DEVICE + _CORE[core]), default)
            if (entry := self.recipe.entry) and any(k.name == entry_name(entry) for k in kernels):
                text += f'\n# 1 "<kernel name>"\nstatic bool ascemu_exposed = ::ascemu::expose<&{entry}>(&{entry});\n'
            text += "".join(map(by_name.definition, sorted(self.by_name & {k.name for k in kernels})))
            return Rewritten(text, kernels)

        first = default.cores[0]
        text, kernels = for_core(first)
        needed = [core for core in (AIV, AIC) if not kernels or any(core in k.kind.cores for k in kernels)]
        return _Unit({core: text if core is first else for_core(core).text for core in needed}, kernels)

    def own_texts(self, file: str, seen: set[str]) -> Iterator[str]:
        """Of a file, and of the user's headers that it includes."""
        if os.path.realpath(file) in seen or len(seen) > _HEADER_LIMIT:
            return
        seen.add(os.path.realpath(file))
        yield (text := self.sources.text(file))
        for name in re.findall(r'^\s*#\s*include\s*"(.+?)"', text, re.MULTILINE):
            folders = map(str, (os.path.dirname(file), INCLUDE, *self.recipe.include))
            paths = (os.path.join(folder, name) for folder in folders)
            if (path := next(filter(os.path.isfile, paths), None)) and self.sources.is_users(path):
                yield from self.own_texts(path, seen)

    def preprocess(self, file: str, recoded: str | None, flags: list[str]) -> str:
        recipe = self.recipe
        flags = ["-E", "-x", "c++", "-ftrack-macro-expansion=0", "-U_FORTIFY_SOURCE", *_DIALECT, *flags]
        folders = (INCLUDE, *self.generated, *recipe.include, *recipe.library_include)
        flags += [f"-I{_as_argument(str(path))}" for path in folders]
        flags += [
            f"-D{name}={int(value) if isinstance(value, bool) else value}" for name, value in recipe.defines.items()
        ]
        if recoded is None:
            return self.compiler.run([*flags, _as_argument(file)], self.sources)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as copy:
            copy.write(f"#line 1 {json.dumps(file, ensure_ascii=False)}\n{recoded}")
            copy.flush()
            text = self.compiler.run([*flags, f"-iquote{os.path.dirname(file) or '.'}", copy.name], self.sources)
        return text.replace(copy.name, "<recoded>")

    def rewrite(self, text: str, default: Kind) -> Rewritten:
        try:
            return rewrite(text, default)
        except DialectError as error:
            at = self.sources.location(os.fsdecode(error.file.encode("latin-1")), error.line)
            raise BuildError([Diagnostic("compile", "error", str(error), [Mark(at)])]) from None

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
        arguments: list[str | Path] = [*_RUNTIME, f"-I{INCLUDE}", f"-I{self.wire}", "-c", HERE / "runtime" / "all.cpp"]

        def make(out: Path) -> None:
            self.compiler.run([*arguments, "-o", out], self.sources)

        return cached(".o", (self.compiler, _RUNTIME, texts, self.wire.name), make)

    def link(self, objects: list[Path]) -> Path:
        folders = [os.path.abspath(folder) for folder in self.recipe.library_folders]
        libraries = [name for name in self.recipe.libraries if name not in _BUILT_IN]
        flags = [*_LINK, *(f"-L{path}" for path in folders), *(f"-Wl,-rpath,{path}" for path in folders)]
        flags += [f"-l{name}" for name in libraries] + ["-Wl,--defsym=main=0"] * bool(self.recipe.entry)
        stamps = []
        for file in (f"lib{name}.{suffix}" for name in libraries for suffix in ("a", "so")):
            found = self.compiler.run([f"-print-file-name={file}"], self.sources).strip()
            paths = (found, *(os.path.join(folder, file) for folder in folders))
            stamps += [os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)]

        def make(out: Path) -> None:
            self.compiler.run([*objects, *flags, "-o", out], self.sources)

        return cached("", (self.compiler, [path.name for path in objects], flags, stamps), make)


def entry_name(entry: str) -> str:
    """`f` of `space::f<float>`."""
    return entry.partition("<")[0].rpartition(":")[2].strip()
