"""What the user asks to have built."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ascemu.isa import Edit, InputError

from ..dialect.kinds import Kind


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
    preamble: str = ""
    """A header that device code reads first."""
    system_include: Sequence[str] = ()
    """Folders of headers with no device code, such as torch's, which are not rewritten."""
    host_header: str = ""
    """One of ours that host code reads first. It is precompiled."""
    is_partial: bool = False
    """Whether sources were left out, so that a function which none defines is no error until it is called."""
    notes_margins: bool = False
    """Whether the user's functions report what they compare, which slows them."""
    insertions: Sequence[Edit] = ()
    """Lines to build as if the files had them."""

    def check(self) -> None:
        if not self.files:
            raise InputError("there is no source file to build")
        for folder in (*self.include, *self.library_include, *self.library_folders):
            if not os.path.isdir(folder):
                raise InputError(f"there is no folder {folder}")
        for name, value in self.defines.items():
            if not re.fullmatch(r"[A-Za-z_]\w*(\([\w\s,.]*\))?", name) or "\n" in str(value):
                raise InputError(f"cannot define {name!r}: a macro is NAME or NAME=VALUE, on one line")

    def under(self, folder: str) -> "Recipe":
        """The same, with its relative paths taken from a folder."""

        def joined(paths: Sequence[str]) -> list[str]:
            return [os.path.join(folder, path) for path in paths]

        return replace(
            self,
            files=joined(self.files),
            include=joined(self.include),
            library_include=joined(self.library_include),
            library_folders=joined(self.library_folders),
        )
