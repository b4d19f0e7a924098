"""Scalar arithmetic for all threads at once. The Python of an `Alu` or a branch is rewritten for int64 arrays."""

import ast
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..dtypes import BF16, F16, F32, WORD, Array, DType, Types
from ..scalar.system import PLACE

_NAN = {F32: 0x7FFFFFFF, F16: 0x7FFF, BF16: 0x7FFF}


def real(bits: Array) -> Array:
    return bits.astype(np.uint32).view(np.float32).astype(np.float64)


def single(values: Array) -> Array:
    return np.where(np.isnan(values), _NAN[F32], values.astype(np.float32).view(np.uint32)).astype(np.int64)


def _decode(of: DType, bits: Array) -> Array:
    if of is F32 or of is BF16:
        return real(bits << 32 - of.bits)
    return bits.astype(np.uint16).view(np.float16).astype(np.float64) if of is F16 else bits.astype(of.storage)


def _convert(to: DType, values: Array) -> Array:
    if to is F32:
        return single(values)
    if to.is_float:
        bits = values.astype(np.float32).astype(to.numpy).view(np.uint16)
        return np.where(np.isnan(values), _NAN[to], bits)
    low, high = to.limits
    is_over = values >= float(high + 1)
    inside = np.where(np.isnan(values) | is_over, 0, np.maximum(values, float(low))).astype(to.storage)
    return np.where(is_over, to.storage.type(high), inside)


def _quotient(a: Array, b: Array) -> Array:
    quotient: Array = (a - np.fmod(a, b)) // b
    return quotient


def _pick(pick: np.ufunc, a: Array, b: Array) -> Array:
    """Of two zeros, the negative one is the lesser."""
    zero = np.copysign(0, pick(np.copysign(1, a), np.copysign(1, b)))
    picked: Array = np.where((a == 0) & (b == 0), zero, pick(a, b))
    return picked


_HELPERS: dict[str, Any] = {
    "where": np.where,
    "unsigned": lambda a: a.view(np.uint64),
    "shift_right": lambda a, count: a >> count.astype(a.dtype),
    "quotient": _quotient,
    "float_quotient": np.divide,
    "float_pick": _pick,
    "min": np.minimum,
    "max": np.maximum,
    "convert": _convert,
    "real": real,
    "single": single,
    "math": SimpleNamespace(sqrt=np.sqrt, nan=np.nan),
}


class _ForArrays(ast.NodeTransformer):
    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return self._call("where", node.test, node.body, node.orelse)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) == 1:
            return self.generic_visit(node)
        middle, last = node.comparators
        halves = ast.Compare(node.left, node.ops[:1], [middle]), ast.Compare(middle, node.ops[1:], [last])
        return ast.BinOp(halves[0], ast.BitAnd(), halves[1])

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, ast.BitAnd) and getattr(node.right, "value", None) == WORD:
            return self._call("unsigned", node.left)
        if isinstance(node.op, ast.RShift):  # NumPy will not shift an unsigned number by a signed one
            return self._call("shift_right", node.left, node.right)
        return self.generic_visit(node)

    def _call(self, name: str, *arguments: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(name, ast.Load()), [self.visit(argument) for argument in arguments], [])


@cache
def on_arrays(python: str, types: Types = ()) -> Callable[..., Array]:
    """It takes a, b and c, and the core's place by name. Its result may have any integer type."""
    text = python.format(a="a", b="b", c="c", to="to", of="of")
    tree = _ForArrays().visit(ast.parse(f"lambda a=0, b=0, c=0, *, {', '.join(PLACE)}: {text}", mode="eval"))
    names = {"to": types[0], "of": SimpleNamespace(decode=lambda bits: _decode(types[-1], bits))} if types else {}
    function: Callable[..., Array] = eval(compile(ast.fix_missing_locations(tree), "<simt>", "eval"), _HELPERS | names)
    return function
