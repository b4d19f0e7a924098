"""Where a core is, the time, printing and aborting."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..dtypes import Array, DType, Types
from ..effects import Effect, Fault, Print, Query, Stop
from ..footprint import Access
from ..form import Context, Form, Instruction, Number, Pointer, Result, Text, Values, Word
from ..machine import AIC, AIV, BOTH, CoreKind, CoreSpec, Pipe, Space
from ..text import plural
from . import printf
from .alu import Alu
from .control import Bare
from .memory import TYPES


class Guard(NamedTuple):
    """The instruction takes effect only while this operand is 0."""

    operand: str


class Get(Form):
    rd: Result

    def bind(self, at: Context) -> Effect:
        return Query(at.instruction.function)


class Printf(Form):
    format: Text
    values: Values = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        wanted, given = len(printf.conversions(known["format"])), known.get("values")
        if isinstance(given, tuple) and wanted != len(given):
            message = f"the format takes {plural(wanted, 'value')}, but is given {len(given)}"
            raise Fault("operand-range", message, "format")

    def bind(self, at: Context) -> Effect:
        return Print(partial(printf.render, self.format))


class Assert(Form):
    holds_dispatch = True
    condition: Word
    format: Text = "the condition is false"
    values: Values = 0

    @classmethod
    def check_constants(cls, known: Mapping[str, Any], types: Types, core: CoreSpec) -> None:
        Printf.check_constants(known, types, core)

    def bind(self, at: Context) -> Effect:
        return Stop("trap", lambda *values: "assertion failed: " + printf.render(self.format, *values).rstrip())


class Trap(Bare):
    holds_dispatch = True

    def bind(self, at: Context) -> Effect:
        return Stop("trap", lambda: "the kernel ran trap")


def _table(title: str, dtype: DType, columns: int, stored: Array, marks: Array) -> str:
    values = zip(stored.view(dtype.numpy), marks, strict=True)
    cells = ["?" if mark else str(value) for value, mark in values]
    width = max(map(len, cells), default=0)
    rows = (" ".join(cell.rjust(width) for cell in cells[i : i + columns]) for i in range(0, len(cells), columns))
    return "".join([f"{title}:\n", *(f"{i * columns:6}: {row}\n" for i, row in enumerate(rows))])


def _dump(space: Space, cores: tuple[CoreKind, ...]) -> Instruction:
    class Dump(Form):
        address: Annotated[int, Pointer(space)]
        count: Annotated[int, Number(0, 1 << 18, "elements")]
        label: Text = ""
        columns: Annotated[int, Number(1, 4096, "elements in a row")] = 8

        def bind(self, at: Context) -> Effect:
            (dtype,) = at.types
            where = space if space is Space.GM else f"{space} {self.address:#x}"
            title = f"{self.label or where} {dtype}[{self.count}]"
            if not self.count:
                return Print(lambda *_: f"{title}:\n")
            access = Access(space, "address", self.address, np.dtype(f"<u{dtype.size}"), (self.count,))
            return Print(partial(_table, title, dtype, self.columns), access)

    summary = f"print elements of {space} as program order leaves them (? if unwritten); takes no time, orders nothing"
    example = ".workspace w, f32, 8\ndump.gm.f32 w, 8" if space is Space.GM else f'dump.{space}.f32 0, 8, "start"'
    return Instruction(f"dump.{space}", (Dump,), Pipe.S, cores, summary, example, TYPES, UNTIMED)


def _get(mnemonic: str, summary: str, function: Alu | str, *inferred: str) -> Instruction:
    return Instruction(mnemonic, (Get,), Pipe.S, BOTH, summary, f"{mnemonic} x1", function=function, inferred=inferred)


UNTIMED = "untimed"
"""The `function` of a debugging aid that the chip does not have."""
PLACE = ("block", "blocks", "subblock", "subblocks")
"""The names that an `Alu` expression may use for the core's place in the launch."""

INSTRUCTIONS = (
    _get("get_block_idx", "rd = this core's block", Alu("block")),
    _get("get_block_num", "rd = the number of blocks", Alu("blocks")),
    _get("get_subblockid", "rd = 0 or 1 on the vector cores of a mix kernel, else 0", Alu("subblock")),
    _get("get_subblockdim", "rd = the vector cores in a block on those of a mix kernel, else 1", Alu("subblocks")),
    _get("get_coreid", "rd = the physical core's number", "core", "Each kind of core is counted from 0."),
    _get("get_sys_cnt", "rd = ticks of the 50 MHz counter at dispatch", "ticks", "The counter is 0 at launch."),
    Instruction(
        "printf", (Printf,), Pipe.S, BOTH, "print as in C; integers have 64 bits, %f reads an f32 and %hf an f16",
        'printf "block %d\\n", x1',
    ),
    Instruction(
        "assert", (Assert,), Pipe.S, BOTH, "abort the task with a message if the condition is 0",
        'assert x1 < 8, "x1 is %d", x1', function=Guard("condition"),
    ),
    Instruction("trap", (Trap,), Pipe.S, BOTH, "abort the task", "beq x1, 0, fine\ntrap\nfine:"),
    _dump(Space.GM, BOTH),
    _dump(Space.UB, (AIV,)),
    *(_dump(space, (AIC,)) for space in (Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB)),
)  # fmt: skip
