"""Where a project keeps its files, and what the vendor's build would put beside them."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ascemu.isa import InputError

from ..platform import toolkit_facts
from ..sources import SIBLINGS, read_source
from ..toolchain.cache import cached_links

_SOURCES = ("*.cpp", "*.cc")
_OTHER_LAYERS = re.compile(r"^aclnn_|_plugin$|^fallback_|^\.")
"""The names of sources that are left out."""
_REGISTERED = re.compile(rb"\bIMPL_OP(?:_OPTILING|_INFERSHAPE)?\s*\(\s*(\w+)\s*\)")
_REPOSITORY_HEADERS = Path("common", "inc")
_GRAPH_COMPILER = re.compile(rb"proto\.h|operator_reg\.h")
_QUOTED = re.compile(rb'#\s*include\s*"([^"\n\0]+)"')
_SIBLING = re.compile(rb'#\s*include\s*"\.\./(?:\.\./)*([\w-]+)/')


class Folders:
    def __init__(self, folder: str, architecture: str = "a2") -> None:
        self.project, self._facts = Path(folder), toolkit_facts(architecture)
        self.host, self.kernel = self.project / "op_host", self.project / "op_kernel"
        for needed in (self.host, self.kernel):
            if not needed.is_dir():
                raise InputError(f"{folder} is no operator project: it has no folder {needed.name}")
        above = self.project.resolve().parents
        self.repository = next((path for path in above if (path / _REPOSITORY_HEADERS).is_dir()), None)
        """The collection of operators that the project lies in, if they share headers."""

    def on(self, architecture: str) -> "Folders":
        return Folders(str(self.project), architecture)

    @property
    def has_own_api(self) -> bool:
        return (self.project / "op_api").is_dir() or (self.host / "op_api").is_dir()

    def host_sources(self) -> list[str]:
        """With those that the project borrows, since the vendor's build links all operators' host code together."""
        if not (sources := self._sources(self.host)):
            raise InputError(f"{self.host} has no C++ source")
        # Type inference may lie with the graph's code, of which the rest needs the graph compiler.
        graph = sorted(self.project.glob("op_graph/*infer*.cpp"))
        sources += [path for path in graph if not _GRAPH_COMPILER.search(read_source(str(path)))]
        if not any(re.search(rb"SetTiling\b|\.\s*Tiling\s*\(", read_source(str(path))) for path in sources):
            sources += self._registering_elsewhere()
        seen = {path.resolve() for path in sources}
        pending = list(sources)
        while pending:
            for header in self._included(pending.pop()):
                if (path := header.resolve()) in seen:
                    continue
                seen.add(path)
                pending.append(header)
                source = path.with_suffix(".cpp")
                is_borrowed = self.host.name in path.parts and not path.is_relative_to(self.project.resolve())
                if is_borrowed and source not in seen and source.is_file() and self._is_ours(source):
                    seen.add(source)
                    sources.append(source)
                    pending.append(source)
        return [str(path) for path in sources]

    def left_out(self) -> list[str]:
        """The host's sources for other chips."""
        paths = (path for pattern in _SOURCES for path in sorted(self.host.rglob(pattern)))
        others = re.compile(self._facts.of_others)
        return [str(path) for path in paths if others.search(str(path.relative_to(self.host).with_suffix("")))]

    def _registering_elsewhere(self) -> list[Path]:
        """The sources in folders beside the project that register a function for an operator of its name."""
        project, found = self.project.resolve(), []
        for folder in sorted(project.parent.glob(f"*/{self.host.name}")):
            if folder.parent != project:
                for path in self._sources(folder):
                    names = (match[1].decode() for match in _REGISTERED.finditer(read_source(str(path))))
                    if squashed(project.name) in map(squashed, names):
                        found.append(path)
        return found

    def _included(self, file: Path) -> Iterator[Path]:
        for name in _QUOTED.findall(read_source(str(file))):
            paths = (Path(folder, os.fsdecode(name)) for folder in (str(file.parent), *self.include(self.host)))
            yield from islice(filter(os.path.isfile, paths), 1)

    def kernel_source(self, stem: str) -> str:
        """The file that is named after the operator, whatever its capitals and underscores; or else the only one."""
        sources = self._sources(self.kernel)
        named = [path for path in (*sources, *self.kernel.glob("*.cpp")) if squashed(path.stem) == squashed(stem)]
        if not named and len(sources) != 1:
            raise InputError(f"{self.kernel} has no kernel source that is named after {stem}")
        return str((named or sources)[0])

    def include(self, part: Path) -> list[str]:
        folders = [part, self.repository / _REPOSITORY_HEADERS, self.repository] if self.repository else [part]
        return [str(folder) for folder in folders]

    def shared(self, part: Path) -> list[str]:
        """The repository's headers for the host or for kernels."""
        folders = [self.repository / _REPOSITORY_HEADERS / part.name] if self.repository else []
        return [str(folder) for folder in folders if folder.is_dir()]

    def siblings(self) -> list[str]:
        """The vendor's build lays all operators' kernel files side by side, each in a folder of the operator's name.

        This gives header folders from which `../other/x.h` leads to the same file as it does there.
        """
        found: dict[str, Path] = {}
        pending = [self.kernel]
        while pending:
            files = (path for path in pending.pop().rglob("*") if path.suffix in (".h", ".hpp", ".cpp"))
            for name in sorted({name.decode() for file in files for name in _SIBLING.findall(file.read_bytes())}):
                if name not in found and (folder := self._sibling(name)):
                    found[name] = folder
                    pending.append(folder)
        if not found:
            return []
        (deeper := cached_links(SIBLINGS, found) / SIBLINGS).mkdir(exist_ok=True)  # for `../../other` from a subfolder
        return [str(deeper.parent), str(deeper)]

    def _sibling(self, name: str) -> Path | None:
        near = self.project.resolve().parent
        candidates = [near / name / "op_kernel"]
        if self.repository and name == _REPOSITORY_HEADERS.name:
            candidates.append(self.repository / _REPOSITORY_HEADERS / "op_kernel")
        elif self.repository:
            candidates += sorted(self.repository.glob(f"*/{name}/op_kernel"))
        return next(filter(Path.is_dir, candidates), None)

    def _sources(self, folder: Path) -> list[Path]:
        folders = [folder / chip for chip in (".", *self._facts.folders)]
        found = (path for it in folders for pattern in _SOURCES for path in sorted(it.glob(pattern)))
        return list(filter(self._is_ours, found))

    def _is_ours(self, source: Path) -> bool:
        return not (re.search(self._facts.of_others, source.stem) or _OTHER_LAYERS.search(source.stem))


def squashed(name: str) -> str:
    return name.replace("_", "").lower()
