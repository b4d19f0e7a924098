"""A test bench for instruction semantics: put arrays in any memory, run a few lines, and look at what they left."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from ascemu.asm import assemble
from ascemu.emu import Options, Preload, Result, as_array, run, stored_bytes, stored_values, type_name
from ascemu.isa import (
    BYTES,
    CODES,
    DEFAULT_CHIP,
    DTYPES,
    NARROW_FLOATS,
    S4,
    Architecture,
    Array,
    AssemblyError,
    Chip,
    CoreKind,
    DType,
    InputError,
    Kernel,
    Location,
    Mark,
    Space,
    did_you_mean,
    lanes,
    load_chip,
    with_bodies,
)

from .compare import Tolerance, compare
from .render import render_all

PADDING = 256
"""A plain array is padded to whole repeats of a vector instruction."""
_TYPES = DTYPES | NARROW_FLOATS
_OPTIONS = {option.name for option in fields(Options)} - {"preload", "keep_state"}
_FILES = {name: file for file in "pv" for name in lanes.names(file)}
_MOVES = {
    "p": ("plds {0}, {0}.given, 0, NORM", "psts {0}, {0}.left, 0, NORM"),
    "v": ("vlds.u8 {0}, {0}.given, 0, NORM", "pset_b8 p0, PAT_ALL\nvsts.u8 {0}, {0}.left, 0, NORM_B8, p0"),
}
"""How a register of each file is filled, and how it is kept. Predicates are kept first, which frees p0."""
_FRAME = ".frame"


class _Frame(NamedTuple):
    """Lines around the user's. It travels among the keywords, under a name that no buffer can have."""

    before: Sequence[str] = ()
    after: Sequence[str] = ()


class Placed(NamedTuple):
    space: Space
    dtype: DType
    shape: tuple[int, ...]
    data: Array | None
    """Bytes, with any padding."""
    at: int | None = None

    @property
    def size(self) -> int:
        return (math.prod(self.shape) * self.dtype.bits + 7) // 8 if self.data is None else self.data.size


def place(space: str, array: Any, at: int | None = None, dtype: str | None = None) -> Placed:
    """An array in any memory, at its exact size. A list needs `dtype`, and so does s4 that is held as int8."""
    __tracebackhide__ = True
    name = dtype or type_name(np.asarray(array).dtype).replace("int4", "s4")
    if dtype is None and (name not in _TYPES or not hasattr(array, "dtype")):
        wanted = f"arrays of {', '.join(DTYPES)}, such as f16(1, 2) or s32(range(8))"
        raise InputError(f"the bench needs {wanted}, not {name if hasattr(array, 'dtype') else type(array).__name__}")
    values = as_array("the array", _dtype(name), array)
    return Placed(_space(space, at), _dtype(name), values.shape, stored_bytes("the array", _dtype(name), values), at)


def empty(space: str, dtype: str, shape: int | Sequence[int], at: int | None = None) -> Placed:
    """Room that nothing has written yet."""
    return Placed(_space(space, at), _dtype(dtype), tuple(int(size) for size in np.atleast_1d(shape)), None, at)


def from_bits(dtype: str, *patterns: Any) -> Array:
    """An array with the given bit patterns, such as `from_bits("f16", 0x7C01)`."""
    wanted = _dtype(dtype)
    return _maker(f"u{max(wanted.bits, 8)}")(*patterns).view(wanted.numpy)


def predicate(width: int, on: Sequence[Any]) -> Array:
    """The bits of a predicate for lanes of `width` bytes. Those past the end of `on` are off."""
    if len(on) * width > BYTES:
        raise InputError(f"a predicate has {BYTES // width} lanes of {width} bytes, not {len(on)}")
    bits = np.zeros(BYTES, bool)
    bits[: len(on) * width : width] = on
    return np.packbits(bits, bitorder="little")


def _register(name: str, value: Any) -> Placed:
    placed = place("ub", value)
    if _FILES[name] == "p" and (placed.dtype.name, placed.size) != ("u8", BYTES // 8):
        raise InputError(f"{name} needs a predicate, such as predicate(4, [1, 0, 1])")
    if placed.size > BYTES:
        raise InputError(f"{name} holds {BYTES} bytes, not {placed.size}")
    return padded(placed)


def _dtype(name: str) -> DType:
    if str(name) not in _TYPES:
        raise InputError(f"there is no type {name!r}; there are {', '.join(_TYPES)}")
    return _TYPES[str(name)]


def _space(name: str, at: int | None) -> Space:
    spaces = (Space.GM, *load_chip().arch.alignment)
    if name not in spaces:
        raise InputError(f"there is no memory {name!r}; there are {', '.join(spaces)}")
    if name == Space.GM and at is not None:
        raise InputError("a tensor's address in gm cannot be chosen")
    return Space(name)


def _maker(name: str) -> Callable[..., Array]:
    def make(*values: Any) -> Array:
        dtype = _dtype(name)
        given = values[0] if len(values) == 1 and np.ndim(values[0]) else values
        array = np.asarray(given).astype(dtype.numpy) if hasattr(given, "dtype") else as_array(name, dtype, given)
        if dtype is not S4:
            return array
        import ml_dtypes

        return array.astype(ml_dtypes.int4)  # so that the bench can tell it from s8

    make.__name__ = name
    make.__doc__ = f"An array of {name}, from numbers or from one sequence of them."
    return make


f16, bf16, f32 = map(_maker, ("f16", "bf16", "f32"))
s4, s8, s16, s32, s64 = map(_maker, ("s4", "s8", "s16", "s32", "s64"))
u8, u16, u32, u64 = map(_maker, ("u8", "u16", "u32", "u64"))


class After:
    """What a run left behind. Registers and on-chip memory are the first core's; `on` picks another."""

    def __init__(self, result: Result, placed: Mapping[str, Placed], core: int | None = None) -> None:
        self.result = result
        self._placed = placed
        self._cores = result.cores if core is None else [result.cores[core]]

    def __repr__(self) -> str:
        return repr(self.result)

    def on(self, core: int | str) -> "After":
        """Another core's view, by its index in `result.cores` or a name such as `block1.aiv`."""
        names = [each.name for each in self.result.cores]
        if isinstance(core, str) and core not in names:
            raise InputError(f"there is no core {core!r}; there are {', '.join(names)}")
        return After(self.result, self._placed, names.index(core) if isinstance(core, str) else core)

    @property
    def registers(self) -> list[int]:
        """`x0` to `x31`, signed."""
        return next(core.state.registers for core in self._cores if core.state)

    @property
    def cycles(self) -> int:
        return self.result.cycles

    @property
    def stdout(self) -> str:
        return self.result.stdout

    @property
    def codes(self) -> list[str]:
        """The code of each kind of finding, warnings included, in alphabetical order."""
        return sorted({diagnostic.code for diagnostic in self.result.diagnostics})

    def __getitem__(self, name: str) -> Array:
        """A buffer or an output, in the type and shape that it was given. s4 comes as int8."""
        if name in self.result.outputs:
            return self.result.outputs[name]
        placed, data = self._bytes(name, "memory")
        return stored_values(placed.dtype, data.copy(), math.prod(placed.shape)).reshape(placed.shape)

    def vector(self, name: str, dtype: str) -> Array:
        """All lanes of a vector register after `run_function`."""
        return stored_values(_dtype(dtype), self._left(name, "v"), BYTES * 8 // _dtype(dtype).bits)

    def predicate(self, name: str, width: int) -> Array:
        """For each lane of so many bytes, whether a predicate register has it on after `run_function`."""
        return np.unpackbits(self._left(name, "p"), count=BYTES, bitorder="little")[::width].astype(bool)

    def _left(self, name: str, file: str) -> Array:
        if _FILES.get(name) != file or f"{name}.left" not in self._placed:
            raise InputError(f"{name!r} is no such register of the lines that run_function ran")
        if self.unwritten(f"{name}.left")[: BYTES // 8 if file == "p" else BYTES].all():
            raise AssertionError(f"{name} holds undefined data")
        return self[f"{name}.left"]

    def unwritten(self, name: str) -> Array:
        """For each element of an on-chip buffer, whether it holds undefined data."""
        if name in self.result.kernel.tensors:
            raise InputError(f"{name} is in gm, where unwritten bytes show as the finding unwritten-output")
        placed, marks = self._bytes(name, "unwritten")
        each = marks.reshape(-1, placed.dtype.size).any(axis=1) if placed.dtype.size else marks.repeat(2)
        return np.asarray(each, bool)[: math.prod(placed.shape)].reshape(placed.shape)

    def expect(self, name: str, values: Any, ulps: int = 0, start: int | None = None) -> None:
        """Fail unless the elements have these values, to the bit or within `ulps`. Any NaN matches any NaN.

        One number stands for all elements, and None for any value. With `start`, the values cover only a part.
        """
        __tracebackhide__ = True
        got, tensors = self[name], self.result.kernel.tensors
        dtype = tensors[name].dtype if name in tensors else self._placed[name].dtype
        wanted = np.asarray(values, None if hasattr(values, "dtype") else object)
        wanted = (np.broadcast_to(wanted, got.size) if wanted.ndim == 0 and start is None else wanted).reshape(-1)
        part = slice(start or 0, (start or 0) + wanted.size)
        if part.stop > got.size or (start is None and wanted.size != got.size):
            raise AssertionError(f"{name} has {got.size} elements, but the expected values end at {part.stop}")
        care = np.array([value is not None for value in wanted], bool) if wanted.dtype == object else None
        if wanted.dtype != dtype.numpy:
            wanted = as_array("the expectation", dtype, [0 if v is None else v for v in wanted.tolist()])
        marks = None if name in tensors else self.unwritten(name).reshape(-1)[part]
        got = got if start is None else got.reshape(-1)[part]
        tolerance = Tolerance(ulps, signed_zero=True)
        found = compare(name, dtype, got, wanted, tolerance, care=care, unwritten=marks, start=part.start, shown=8)
        if not found.ok:
            raise AssertionError(str(found))

    def _bytes(self, name: str, what: str) -> tuple[Placed, Array]:
        if name not in self._placed:
            names = [*self._placed, *self.result.outputs]
            raise InputError(f"{name!r} is no output, and was not given to the bench{did_you_mean(name, names)}")
        placed, address = self._placed[name], self.result.kernel.buffers[name].address
        for core in self._cores:
            if core.state and placed.space in core.state.memory:
                return placed, getattr(core.state, what)[placed.space][address : address + placed.size]
        raise InputError(f"{name} is in {placed.space}, which {self._cores[0].name} does not have")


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
        for code in sorted(expected - CODES.keys()):
            raise InputError(f"there is no finding {code!r}{did_you_mean(code, CODES)}")
        options = {name: named.pop(name) for name in _OPTIONS & named.keys()}
        after = self.observe(source, named, chip=chip, blocks=blocks, core=core, args=args, **options)
        if unexpected := [error for error in after.result.errors if error.code not in expected]:
            raise AssertionError(f"the run found an error\n{render_all(unexpected)}")
        if absent := sorted(expected - set(after.codes)):
            raise AssertionError(f"expected {', '.join(absent)}, but found {', '.join(after.codes) or 'nothing'}")
        return after

    def run_function(self, source: str, /, **named: Any) -> After:
        """Like `run`, for the inside of a vector function. Keywords such as `v0` and `p1` give registers their values.

        `p0` has every lane on, unless it is given. `After.vector` and `After.predicate` read what the lines left.
        """
        __tracebackhide__ = True
        given = {name: named.pop(name) for name in list(named) if name in _FILES}
        given.setdefault("p0", predicate(1, [True] * BYTES))
        words = {word.lower() for word in re.findall(r"\w+", source)}
        used = [name for name in _FILES if name in words or name in given]
        loads = [_MOVES[_FILES[name]][0].format(name) for name in given]
        stores = [_MOVES[_FILES[name]][1].format(name) for name in used]
        named |= {f"{name}.given": _register(name, value) for name, value in given.items()}
        named |= {f"{name}.left": empty("ub", "u8", BYTES) for name in used}
        named[_FRAME] = _Frame([".vf", *loads], [*stores, ".endvf"])
        return self.run(source, **named)

    def observe(
        self,
        source: str,
        named: Mapping[str, Any],
        *,
        chip: str | Chip | None = None,
        blocks: int | None = None,
        core: str | None = None,
        args: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> After:
        """Like `run`, but it does not judge the findings."""
        __tracebackhide__ = True
        frame, named = named.get(_FRAME, _Frame()), {name: it for name, it in named.items() if name != _FRAME}
        constants = {name: value for name, value in named.items() if isinstance(value, int | float | np.number)}
        placed = {name: _padded(value) for name, value in named.items() if name not in constants}
        header = [f".equ {name}, {value + 0}" for name, value in constants.items()]
        header += [_declare(name, item) for name, item in placed.items()]
        chip = load_chip(chip or self.chip)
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


def padded(placed: Placed) -> Placed:
    """With zeros behind it, up to a whole repeat."""
    if placed.data is None:
        return placed
    return placed._replace(data=np.pad(placed.data, (0, -placed.size % PADDING if placed.size else PADDING)))


def _declare(name: str, placed: Placed) -> str:
    if placed.space is Space.GM:
        role = "output" if placed.data is None else "inout"
        return f".{role} {name}, {placed.dtype}, {', '.join(map(str, placed.shape or (1,)))}"
    return f".buffer {name}, {placed.space}, {placed.size}" + ("" if placed.at is None else f", at={placed.at}")
