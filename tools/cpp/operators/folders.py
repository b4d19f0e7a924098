"""Where a project keeps its files, and what the vendor's build would put beside them."""

import re
from pathlib import Path

from ascemu.isa import InputError

from ..sources import SIBLINGS
from ..toolchain.cache import cached_links

_SOURCES = ("*.cpp", "*.cc")
_CHIP_FOLDERS = (".", "arch22", "arch32", "ascend910b")
"""Those of `op_host` and `op_kernel` that hold code for A2 and A3."""
_NOT_OURS = re.compile(r"^aclnn_|arch35|_apt$|_plugin$|^fallback_")
"""The names of sources for other chips, and for layers above the operator."""
_REPOSITORY_HEADERS = Path("common", "inc")
_SIBLING = re.compile(rb'#\s*include\s*"\.\./(?:\.\./)*([\w-]+)/')


class Folders:
    def __init__(self, folder: str) -> None:
        self.project = Path(folder)
        self.host, self.kernel = self.project / "op_host", self.project / "op_kernel"
        for needed in (self.host, self.kernel):
            if not needed.is_dir():
                raise InputError(f"{folder} is no operator project: it has no folder {needed.name}")
        above = self.project.resolve().parents
        self.repository = next((path for path in above if (path / _REPOSITORY_HEADERS).is_dir()), None)
        """The collection of operators that the project lies in, if they share headers."""

    @property
    def has_own_api(self) -> bool:
        return (self.project / "op_api").is_dir() or (self.host / "op_api").is_dir()

    def host_sources(self) -> list[str]:
        if not (sources := _sources(self.host)):
            raise InputError(f"{self.host} has no C++ source")
        return [str(path) for path in sources]

    def kernel_source(self, stem: str) -> str:
        """The file that is named after the operator, whatever its capitals and underscores; or else the only one."""
        sources = _sources(self.kernel)
        named = [path for path in sources if squashed(path.stem) == squashed(stem)]
        if not named and len(sources) != 1:
            raise InputError(f"{self.kernel} has no kernel source that is named after {stem}")
        return str((named or sources)[0])

    def include(self, part: Path) -> list[str]:
        folders = [part]
        if self.repository:
            shared = self.repository / _REPOSITORY_HEADERS
            folders += [shared, shared / part.name, self.repository]
        return [str(folder) for folder in folders if folder.is_dir()]

    def siblings(self) -> list[str]:
        """The vendor's build lays all operators' kernel files side by side, each in a folder of the operator's name.

        This gives a header folder from which `../other/x.h` leads to the same file as it does there.
        """
        found: dict[str, Path] = {}
        pending = [self.kernel]
        while pending:
            files = (path for path in pending.pop().rglob("*") if path.suffix in (".h", ".hpp", ".cpp"))
            for name in sorted({name.decode() for file in files for name in _SIBLING.findall(file.read_bytes())}):
                if name not in found and (folder := self._sibling(name)):
                    found[name] = folder
                    pending.append(folder)
        return [str(cached_links(SIBLINGS, found))] if found else []

    def _sibling(self, name: str) -> Path | None:
        near = self.project.resolve().parent
        candidates = [near / name / "op_kernel"]
        if self.repository and name == _REPOSITORY_HEADERS.name:
            candidates.append(self.repository / _REPOSITORY_HEADERS / "op_kernel")
        elif self.repository:
            candidates += sorted(self.repository.glob(f"*/{name}/op_kernel"))
        return next(filter(Path.is_dir, candidates), None)


def squashed(name: str) -> str:
    return name.replace("_", "").lower()


def _sources(folder: Path) -> list[Path]:
    found = (path for chip in _CHIP_FOLDERS for pattern in _SOURCES for path in sorted((folder / chip).glob(pattern)))
    return [path for path in found if not _NOT_OURS.search(path.stem) and not path.name.startswith(".")]
