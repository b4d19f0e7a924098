"""Builds torch_npu/backend.cpp for the torch that a guest has, which need not be in our own environment."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..sources import INCLUDE, Sources
from ..toolchain.cache import cached
from ..toolchain.compiler import find_compiler
from . import home

_SOURCE = Path(__file__).parent / "torch_npu" / "backend.cpp"


def main(arguments: Sequence[str]) -> int:
    """Takes torch's folder, its version, and its C++ ABI as 0 or 1. Prints the library's path."""
    folder, version, abi = arguments
    compiler, libraries = find_compiler(), os.path.join(folder, "lib")
    flags = ["-std=c++20", "-w", "-O0", "-fPIC", "-shared", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", f"-I{INCLUDE}"]
    flags += [f"-I{folder}/include", str(_SOURCE), f"-L{libraries}", "-lc10", "-ltorch_cpu", *home.link_flags()]

    def make(out: Path) -> None:
        compiler.run([*flags, "-o", out], Sources(), out.parent)

    print(cached(".so", (compiler, flags, version, _SOURCE.read_bytes()), make))
    return 0
