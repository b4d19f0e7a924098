"""Kernels from Python calls. The builder writes assembly, and remembers the Python line of each of its lines."""

from .builder import Builder
from .stub import STUB, stub
from .values import Buffer, Expr, Label, LaneReg, Reg, Tensor, Value

__all__ = ["STUB", "Buffer", "Builder", "Expr", "Label", "LaneReg", "Reg", "Tensor", "Value", "stub"]
