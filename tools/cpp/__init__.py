"""The C++ front door: the host's g++ builds the user's program, and its intrinsics run on the emulator.

kernel = load("add.asc")
result = kernel.run({"x": x, "y": y, "z": np.zeros_like(x)}, blocks=8)
"""

from .function import CppKernel, load
from .operators import Operator
from .toolchain.compiler import BuildError

__all__ = ["BuildError", "CppKernel", "Operator", "load"]
