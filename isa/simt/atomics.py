"""Atomics of threads. Each gives the value that it found."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..dtypes import F32, S32, S64, U32, U64, DType
from ..form import Form, Instruction, Result, each
from ..scalar.memory import Element, Gm, Ub
from .function import define


class Atomic(NamedTuple):
    combine: Callable[..., Any]
    """From the old number and those of the operands to the new one."""


class InGm(Form):
    rd: Result
    address: Gm
    value: Element


class InUb(InGm):
    address: Ub


class SwapInGm(Form):
    rd: Result
    address: Gm
    compare: Element
    value: Element


class SwapInUb(SwapInGm):
    address: Ub


def _both(name: str, formula: str, combine: Callable[..., Any], *types: DType) -> Iterator[Instruction]:
    forms, operands = ((SwapInGm, SwapInUb), "0, 1") if name == "cas" else ((InGm, InUb), "1")
    heads = ".workspace word, u32, 1\nst_dev.u32 0, word\n", ".buffer word, ub, 32\nst.ub.u32 word, 0\n"
    for space, form, head in zip(("gm", "ub"), forms, heads, strict=True):
        mnemonic, own = f"atomic_{name}.{space}", [it for it in types if space == "gm" or it.size == 4]
        yield define(
            mnemonic, form, f"rd = old, an element of {space.upper()}, which at once becomes {formula}",
            f"{mnemonic}.u32 x1, word, {operands}", Atomic(combine), head + "pipe_barrier PIPE_ALL\n", types=each(*own),
            inferred=("Threads take their turns in the order of their numbers; the chip promises no order.",),
        )  # fmt: skip


_INTEGERS = S32, U32, S64, U64
INSTRUCTIONS = (
    *_both("add", "old + value", lambda old, value: old + value, *_INTEGERS, F32),
    *_both("sub", "old - value", lambda old, value: old - value, *_INTEGERS, F32),
    *_both("exch", "value", lambda old, value: value, *_INTEGERS, F32),
    *_both("max", "the greater of old and value", max, *_INTEGERS, F32),
    *_both("min", "the lesser of old and value", min, *_INTEGERS, F32),
    *_both("and", "old & value", lambda old, value: old & value, *_INTEGERS),
    *_both("or", "old | value", lambda old, value: old | value, *_INTEGERS),
    *_both("xor", "old ^ value", lambda old, value: old ^ value, *_INTEGERS),
    *_both("inc", "old + 1, or 0 if old >= value", lambda old, value: 0 if old >= value else old + 1, U32, U64),
    *_both(
        "dec", "old - 1, or value if old is 0 or greater than that",
        lambda old, value: old - 1 if 0 < old <= value else value, U32, U64,
    ),
    *_both(
        "cas", "value if it equals compare",
        lambda old, compare, value: value if old == compare else old, *_INTEGERS, F32,
    ),
)  # fmt: skip
