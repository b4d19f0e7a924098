"""Wraps some lines in a kernel, runs it, and judges the findings."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from ascemu.asm import assemble
from ascemu.emu import Options, Preload, run, stored_values
from ascemu.isa import (
    CODES,
    DEFAULT_CHIP,
    Architecture,
    AssemblyError,
    Chip,
    CoreKind,
    InputError,
    Kernel,
    Location,
    Mark,
    Space,
    did_you_mean,
    load_chip,
    with_bodies,
)

from ..render import render_all
from .after import After
from .arrays import Placed, padded, place
from .registers import Frame, framed

_OPTIONS = {option.name for option in fields(Options)} - {"preload", "keep_state"}
_FUNCTION = ".function"
"""Marks the inside of a vector function. It travels among the keywords, under a name that no buffer can have."""


class Bench:
    def __init__(self, chip: str | Chip = DEFAULT_CHIP, file: str = "<bench>", include: Sequence[str] = ()) -> None:
        self.chip = chip
        self.file = file
        self.include = include

    def run(
        self,
        source: str,
        /,
        *,
        expect: str | Collection[str] = (),
        chip: str | Chip | None = None,
        blocks: int | None = None,
        core: str | None = None,
        args: Mapping[str, Any] | None = None,
        **named: Any,
    ) -> After:
        """Run some lines. It fails on an error finding that `expect` does not name, or a named one that is absent.

        Each further keyword names a buffer (an array, `place` or `empty`), a constant (a number), or is one of
        `ascemu.run`'s options. `args` is for what the lines themselves declare with `.param` or `.input`.
        """
        __tracebackhide__ = True
        expected = {expect} if isinstance(expect, str) else set(expect)
        if unknown := expected - CODES.keys():
            code = min(unknown)
            raise InputError(f"there is no finding {code!r}{did_you_mean(code, CODES)}")
        options = {name: named.pop(name) for name in _OPTIONS & named.keys()}
        options["function"] = named.pop(_FUNCTION, False)
        after = self.observe(source, named, chip=chip, blocks=blocks, core=core, args=args, **options)
        if unexpected := [error for error in after.result.errors if error.code not in expected]:
            raise AssertionError(f"the run found an error\n{render_all(unexpected)}")
        if absent := sorted(expected - set(after.codes)):
            raise AssertionError(f"expected {', '.join(absent)}, but found {', '.join(after.codes) or 'nothing'}")
        return after

    def run_function(self, source: str, /, **named: Any) -> After:
        """Like `run`, for the inside of a vector function. Keywords such as `v0` and `p1` give registers their values.

        `p0` has every lane on, unless it is given. The result reads and checks registers by their names too.
        """
        __tracebackhide__ = True
        return self.run(source, **{**named, _FUNCTION: True})

    def observe(
        self,
        source: str,
        named: Mapping[str, Any],
        *,
        chip: str | Chip | None = None,
        blocks: int | None = None,
        core: str | None = None,
        args: Mapping[str, Any] | None = None,
        function: bool = False,
        **options: Any,
    ) -> After:
        """Like `run`, but it does not judge the findings. With `function`, like `run_function`."""
        __tracebackhide__ = True
        chip = load_chip(chip or self.chip)
        if function and not chip.arch.routines:
            raise InputError(f"the {chip.name} has no vector functions; choose a chip that has, such as 950pr")
        frame, named = framed(source, named) if function else (Frame(), named)
        constants = {name: value for name, value in named.items() if isinstance(value, int | float | np.number)}
        placed = {name: _padded(value) for name, value in named.items() if name not in constants}
        header = [f".equ {name}, {value + 0}" for name, value in constants.items()]
        header += [_declare(name, item) for name, item in placed.items()]
        if core not in (None, *chip.arch.sections):
            kinds = " or ".join(f"'{kind}'" for kind in chip.arch.sections)
            raise InputError(f"core must be {kinds}, not {core!r}")
        spaces = [item.space for item in placed.values()]
        spec = chip.arch.sections[CoreKind(core)] if core else chip.arch.cores[_kind_for(chip.arch, spaces)]
        if len(chip.arch.cores) > 1:
            header.append(f".{spec.kind}")
        header += frame.before
        kernel = self._assemble(header, "\n".join([source, *frame.after]), chip)
        if not any(kernel.code.values()):  # with no instruction at all, the assembler picks the usual kind
            kernel.code = {spec.kind: []}
        arguments, preload = dict(args or {}), []
        for name, (space, dtype, shape, data, _) in placed.items():
            if data is not None and space is Space.GM:
                arguments[name] = stored_values(dtype, data, math.prod(shape))
            elif data is not None:
                preload.append(Preload(space, kernel.buffers[name].address, data))
        options |= {"preload": preload, "keep_state": True}
        return After(run(kernel, arguments, blocks=blocks, chip=chip, **options), placed)

    def _assemble(self, header: list[str], source: str, chip: str | Chip) -> Kernel:
        """Declarations go in front of the user's lines; afterwards those get their own numbers back."""
        __tracebackhide__ = True

        def own(at: Location) -> Location:
            at = at._replace(caller=at.caller and own(at.caller))
            if at.file != self.file:
                return at
            return at._replace(line=at.line - len(header)) if at.line > len(header) else at._replace(file="<given>")

        def reword(text: str) -> str:
            return re.sub(r"(?<=\bline )\d+", lambda line: str(max(int(line[0]) - len(header), 0)), text)

        try:
            kernel = assemble("\n".join([*header, source]), file=self.file, include=self.include, chip=chip)
        except AssemblyError as error:
            for found in error.diagnostics:
                found.marks = [Mark(own(at), reword(note), columns) for at, note, columns in found.marks]
                found.message, found.notes = reword(found.message), list(map(reword, found.notes))
            raise error.with_traceback(None) from None
        for code in kernel.code.values():
            for statement in with_bodies(code):
                statement.location = own(statement.location)
        for declared in (kernel.parameters, kernel.tensors, kernel.buffers):
            _relocate(declared, own)
        kernel.requirements = [each._replace(location=own(each.location)) for each in kernel.requirements]
        kernel.sources[self.file] = source
        return kernel


def _kind_for(arch: Architecture, spaces: Sequence[Space]) -> CoreKind:
    """The usual kind of core, unless one of the memories belongs to another."""
    foreign = set(spaces) - set(arch.cores[arch.usual_kind].spaces)
    return next((kind for kind, core in arch.cores.items() if foreign & set(core.spaces)), arch.usual_kind)


def _relocate(declared: dict[str, Any], own: Callable[[Location], Location]) -> None:
    declared.update({name: item._replace(location=own(item.location)) for name, item in declared.items()})


def _padded(value: Any) -> Placed:
    return value if isinstance(value, Placed) else padded(place("ub", value))


def _declare(name: str, placed: Placed) -> str:
    if placed.space is Space.GM:
        role = "output" if placed.data is None else "inout"
        return f".{role} {name}, {placed.dtype}, {', '.join(map(str, placed.shape or (1,)))}"
    return f".buffer {name}, {placed.space}, {placed.size}" + ("" if placed.at is None else f", at={placed.at}")
