"""What a run on the bench has left behind, and checks of it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ascemu.emu import Result, as_array, stored_values
from ascemu.isa import BYTES, U8, Array, DType, InputError, did_you_mean, lanes

from ..compare import Tolerance, compare
from .arrays import Placed, dtype_named, place
from .registers import FILES, last_writer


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
        """A buffer or an output, in the type and shape that it was given. s4 comes as int8.

        After `run_function`, also a register, as its last writer has it: a vector's lanes, or a predicate's truths.
        """
        if self._is_register(name):
            values = self._lanes(name, self._lane_type(name))[0]
            return values > 0 if FILES[name] == "p" else values
        if name in self.result.outputs:
            return self.result.outputs[name]
        placed, data = self._bytes(name, "memory")
        return stored_values(placed.dtype, data.copy(), math.prod(placed.shape)).reshape(placed.shape)

    def vector(self, name: str, dtype: str) -> Array:
        """All lanes of a vector register after `run_function`."""
        return self._left(name, "v", dtype_named(dtype))

    def predicate(self, name: str, width: int) -> Array:
        """For each lane of so many bytes, whether a predicate register has it on after `run_function`."""
        if width not in (1, 2, 4, 8):
            raise InputError(f"a lane has 1, 2, 4 or 8 bytes, not {width}")
        return self._left(name, "p", dtype_named(f"u{8 * width}")) > 0

    def _left(self, name: str, file: str, dtype: DType) -> Array:
        if FILES.get(name) != file or f"{name}.left" not in self._placed:
            raise InputError(f"{name!r} is no such register of the lines that run_function ran")
        values, undefined = self._lanes(name, dtype)
        if undefined.all():
            raise AssertionError(f"{name} holds undefined data")
        return values

    def _is_register(self, name: str) -> bool:
        return name in FILES and f"{name}.left" in self._placed

    def _lane_type(self, name: str) -> DType:
        """For a predicate, the unsigned type that is as wide as its lanes."""
        writer, given = last_writer(self.result.kernel, name), self._placed.get(f"{name}.given")
        if FILES[name] == "v" and (types := writer.types if writer else given and (given.dtype,)):
            return types[0]
        if FILES[name] == "p" and writer and (width := lanes.lane_width(writer.instruction, writer.types)):
            return dtype_named(f"u{8 * width}")
        if not (writer or given):
            raise AssertionError(f"no line writes {name}")
        how = "vector(name, type)" if FILES[name] == "v" else "predicate(name, width)"
        raise InputError(f"no line says how wide the lanes of {name} are; give it a type, or read it with {how}")

    def _lanes(self, name: str, dtype: DType) -> tuple[Array, Array]:
        """A register's, and for each whether it is undefined. A predicate's are 0 or 1."""
        data, marks = self[f"{name}.left"], self.unwritten(f"{name}.left")
        if FILES[name] == "p":
            bits = np.unpackbits(data, count=BYTES, bitorder="little")[:: dtype.size]
            return bits, marks[: BYTES // 8].repeat(8)[:: dtype.size]
        each = _by_element(marks, dtype)
        return stored_values(dtype, data, len(each)), each

    def unwritten(self, name: str) -> Array:
        """For each element of an on-chip buffer, or each lane of a register, whether it holds undefined data."""
        if self._is_register(name):
            return self._lanes(name, self._lane_type(name))[1]
        if name in self.result.kernel.tensors:
            raise InputError(f"{name} is in gm, where unwritten bytes show as the finding unwritten-output")
        placed, marks = self._bytes(name, "unwritten")
        return _by_element(marks, placed.dtype)[: math.prod(placed.shape)].reshape(placed.shape)

    def expect(self, name: str, values: Any, ulps: int = 0, start: int | None = None, dtype: str | None = None) -> None:
        """Fail unless the elements have these values, to the bit or within `ulps`. Any NaN matches any NaN.

        One number stands for all elements, and None for any value. With `start`, the values cover only a part.
        A register's values are those of its first lanes. They have the type `dtype`, or that of their array, or that of
        its last writer. For a predicate that type only gives the width of a lane.
        """
        __tracebackhide__ = True
        tensors = self.result.kernel.tensors
        if self._is_register(name):
            if dtype is None and FILES[name] == "v" and hasattr(values, "dtype"):
                dtype = place("ub", values).dtype.name
            element = dtype_named(dtype) if dtype else self._lane_type(name)
            got, undefined = self._lanes(name, element)
            element, start = U8 if FILES[name] == "p" else element, start or (0 if np.ndim(values) else start)
        elif dtype:
            raise InputError(f"{name} is no register of a vector function, so it has a type already")
        else:
            got, undefined = self[name], np.zeros(0, bool) if name in tensors else self.unwritten(name)
            element = tensors[name].dtype if name in tensors else self._placed[name].dtype
        wanted = np.asarray(values, None if hasattr(values, "dtype") else object)
        wanted = (np.broadcast_to(wanted, got.size) if wanted.ndim == 0 and start is None else wanted).reshape(-1)
        part = slice(start or 0, (start or 0) + wanted.size)
        if part.stop > got.size or (start is None and wanted.size != got.size):
            raise AssertionError(f"{name} has {got.size} elements, but the expected values end at {part.stop}")
        care = np.array([value is not None for value in wanted], bool) if wanted.dtype == object else None
        if wanted.dtype != element.numpy:
            wanted = as_array("the expectation", element, [0 if v is None else v for v in wanted.tolist()])
        marks = None if name in tensors else undefined.reshape(-1)[part]
        got = got if start is None else got.reshape(-1)[part]
        tolerance = Tolerance(ulps, signed_zero=True)
        found = compare(name, element, got, wanted, tolerance, care=care, unwritten=marks, start=part.start, shown=8)
        if not found.ok:
            raise AssertionError(str(found))

    def _bytes(self, name: str, what: str) -> tuple[Placed, Array]:
        if name not in self._placed:
            if name in FILES and self.result.kernel.arch.routines:
                help = "to see one, run the inside of a vector function with run_function, or with `run: function`"
                raise InputError(f"{name} is no register of these lines; {help}")
            names = [*(it.partition(".")[0] for it in self._placed), *self.result.outputs]
            raise InputError(f"{name!r} is no output, and was not given to the bench{did_you_mean(name, names)}")
        placed, address = self._placed[name], self.result.kernel.buffers[name].address
        for core in self._cores:
            if core.state and placed.space in core.state.memory:
                return placed, getattr(core.state, what)[placed.space][address : address + placed.size]
        raise InputError(f"{name} is in {placed.space}, which {self._cores[0].name} does not have")


def _by_element(marks: Array, dtype: DType) -> Array:
    """From a mark for each byte."""
    return np.asarray(marks.reshape(-1, dtype.size).any(axis=1) if dtype.size else marks.repeat(2), bool)
