"""Operator projects: a folder with `op_host/` and `op_kernel/`, built and launched as the vendor's toolkit would.

The project's host code is built into a program of its own, the *tiler*, which describes the operator and runs its
inference and tiling functions. Their answers make a *plan*, and the kernel is built for the plan's types and key.
"""

from .operator import Operator, load

__all__ = ["Operator", "load"]
