"""Names, addresses and typed values, as one core of a stopped run sees them."""

import re
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from ascemu.emu import CoreView, FunctionView, Stepper, Touch, stored_values
from ascemu.isa import (
    BYTES,
    MASK,
    REGISTERS,
    U8,
    Array,
    Buffer,
    CoreSpec,
    DType,
    InputError,
    Mode,
    Space,
    did_you_mean,
    lanes,
    layouts,
)

from .expressions import Address, Expression, Number, Undefined, Value
from .subject import Subject

Masked = np.ma.MaskedArray[Any, Any]
LAYOUTS = {"nz": layouts.nz_to_nd, "zz": layouts.zz_to_nd, "zn": layouts.zn_to_nd}
BUILT_IN = ("cycle", "core", "block", "blocks", "subblock", "mask", "ctrl")
"""Names that every kernel has, besides the data registers of its architecture."""
_LANE_REGISTER = re.compile(rf"\$?({'|'.join(lanes.FILES)})(0|[1-9]\d{{0,3}})", re.IGNORECASE)


class CoreScope:
    def __init__(self, subject: Subject, stepper: Stepper, core: CoreView, cycle: int) -> None:
        self.stepper, self.core, self.cycle = stepper, core, cycle
        self.kernel, self.chip, self.arch = subject.kernel, subject.chip, subject.kernel.arch
        self._subject = subject

    @property
    def buffers(self) -> dict[str, Buffer]:
        """The kernel's, and those that C++ has laid out for this core alone or only for now."""
        common = self.kernel.buffers
        # One that has no name goes by a description, which cannot be typed.
        own = (it for it in self.core.buffers.values() if " " not in it.name)
        return common | {it.name: it for it in own if it.name.partition("[")[0] not in common}

    def start(self, tensor: str) -> int:
        """The offset that a tensor's name stands for."""
        return self._subject.starts.get(tensor, 0)

    @property
    def spec(self) -> CoreSpec:
        return self.arch.cores[self.core.id.kind]

    def lookup(self, name: str) -> Value:
        """The kernel's own names win over the built-in ones, which can always be reached with a `$`."""
        kernel, bare = self.kernel, name.removeprefix("$")
        if name in kernel.register_names:
            return self.core.register(kernel.register_names[name].number)
        if name in self.stepper.parameters or name in kernel.constants:
            return {**kernel.constants, **self.stepper.parameters}[name]
        if name in kernel.tensors:
            return Address(Space.GM, name, self.start(name), self.stepper.addresses[name][1])
        if buffer := self.buffers.get(name):
            return Address(buffer.space, "", buffer.address, buffer.address + buffer.size)
        if self._has(f"{name}[0]"):
            return self.lookup(f"{name}[0]")
        if name[0] == "&":
            return self.stepper.addresses[name[1:]][0]
        if re.fullmatch(r"[xX]\d\d?", bare) and int(bare[1:]) < REGISTERS:
            return self.core.register(int(bare[1:]))
        if bare.isdecimal():
            return self.core.register(REGISTERS + int(bare))
        if bare.lower() in BUILT_IN or bare.lower() in self.arch.data_registers:
            return self._built_in(bare.lower())
        if bare.lower() in list(Space):
            return Address(Space(bare.lower()), "", 0)
        if name in self.arch.constants:
            return int(self.arch.constants[name])
        if bare != name and bare in kernel.register_names:
            return self.lookup(bare)
        if self.is_lane_register(name):
            return self._lane_register(bare.lower())
        hint = did_you_mean(name, [*self.names(), *BUILT_IN, *self.arch.data_registers])
        raise InputError(f"there is no symbol {name}{self._subject.source.out_of_reach}{hint}")

    def is_lane_register(self, name: str) -> bool:
        return bool(self.arch.routines and _LANE_REGISTER.fullmatch(name)) and name not in self.names()

    def is_inner(self, expression: Expression) -> bool:
        """Whether it has a value only inside a vector function."""
        return any(map(self.is_lane_register, expression.names))

    def _lane_register(self, name: str) -> Value:
        if name[0] == "u":
            raise InputError(f"{name} holds nothing to show, since unaligned loads and stores move their bytes at once")
        if not isinstance(self.core, FunctionView):
            raise Undefined(f"{name} lives only inside a vector function; break at a line of one, or step into it")
        if name[0] != "a" and (name in self.core.walk.registers or name in lanes.names(name[0])):
            return Address(Space.REG, "", 0, BYTES, register=name)
        if (offset := self.core.walk.scalar(name)) is None:
            raise Undefined(f"nothing has written {name} in this vector function")
        return offset

    def lane_type(self, register: str) -> DType:
        """That of its last writer. One of 4 bits shows as bytes."""
        assert isinstance(self.core, FunctionView)
        held = self.core.walk.registers.get(register)
        return held.dtype if held and held.dtype.size else U8

    def _lanes(self, register: str) -> tuple[Array, Array]:
        self._lane_register(register)  # which raises outside a function
        assert isinstance(self.core, FunctionView)
        held = self.core.walk.registers.get(register)
        return (held.data, held.undefined) if held else (np.zeros(BYTES, np.uint8), np.ones(BYTES, bool))

    def names(self) -> list[str]:
        """The kernel's own."""
        kernel = self.kernel
        return [*kernel.register_names, *self.stepper.parameters, *kernel.constants, *kernel.tensors, *self.buffers]

    def _has(self, name: str) -> bool:
        return name in self.kernel.tensors or name in self.stepper.parameters or name in self.buffers

    def _built_in(self, name: str) -> int:
        if name in self.arch.data_registers:
            offset, size = self.arch.data_registers[name]
            data, undefined = self.read(Address(Space.REG, "", offset), size)
            if undefined.all():
                raise Undefined(f"nothing has written {name.upper()}")
            return int.from_bytes(data.tobytes(), "little")
        mode, id = Mode(self.core.settings), self.core.id
        values = {"cycle": self.cycle, "core": self.core.index, "block": id.block, "blocks": self.stepper.blocks}
        values |= {"subblock": id.subblock, "mask": mode[MASK], "ctrl": mode.whole_ctrl(self.arch.ctrl_apart)}
        return values[name]

    def index(self, name: str, indices: list[int]) -> Value:
        if self._has(member := f"{name}[{indices[0]}]"):  # of a list, as operators take them
            return self.index(member, indices[1:]) if indices[1:] else self.lookup(member)
        if self._has(f"{name}[0]"):
            raise Undefined(f"there is no {member}")
        if buffer := self.buffers.get(name):
            if len(indices) > 1 or not 0 <= indices[0] < buffer.slots:
                help = f"an index picks a slot; for an element write f32({name} + BYTES)"
                raise Undefined(f"{name} has no slot {', '.join(map(str, indices))}, only {buffer.slots} ({help})")
            start = buffer.address + indices[0] * buffer.pitch
            return Address(buffer.space, "", start, start + buffer.size)
        if name not in self.kernel.tensors:
            found = self.lookup(name)  # which says so if there is no such name
            if isinstance(found, Address) and found.register:
                return self._lane(found, indices)
            raise InputError(f"{name} is no buffer or tensor, so it takes no index")
        dtype, whole = self.kernel.tensors[name].dtype, self.stepper.shapes[name]
        shape = (prod(whole),) if len(indices) == 1 else whole
        if len(indices) != len(shape) or not all(0 <= i < size for i, size in zip(indices, shape, strict=True)):
            raise Undefined(f"{name} has the shape {list(whole)}, and no element {indices}")
        bits = int(np.ravel_multi_index(indices, shape)) * dtype.bits
        if bits % 8:
            raise Undefined(f"element {indices} of {name} shares its byte; look at the one before it")
        return Address(Space.GM, name, self.start(name) + bits // 8, self.stepper.addresses[name][1], dtype)

    def _lane(self, whole: Address, indices: list[int]) -> Address:
        dtype = self.lane_type(whole.register)
        if len(indices) > 1 or not 0 <= indices[0] < BYTES // dtype.size:
            lane = ", ".join(map(str, indices))
            raise Undefined(f"{whole.register} has {BYTES // dtype.size} lanes of {dtype}, and no lane {lane}")
        return whole._replace(offset=indices[0] * dtype.size, element=dtype)

    def load(self, address: Address, dtype: DType) -> Number:
        data, undefined = self.read(self.locate(address), dtype.bytes_for(1))
        if undefined.any():
            raise Undefined(f"{self.name(self.locate(address))} holds undefined data")
        value: Number = stored_values(dtype, data, 1)[0].item()
        return value

    def locate(self, value: Value) -> Address:
        """A bare number is an address in a tensor if it can be, and else in the core's UB."""
        if isinstance(value, float):
            raise InputError(f"{value} is no address")
        if isinstance(value, Address) and (value.tensor or value.space is not Space.GM):
            return value
        number = value.offset if isinstance(value, Address) else value
        for name, (start, size) in self.stepper.addresses.items():
            if 0 <= number - start < size:
                return Address(Space.GM, name, number - start, size)
        if isinstance(value, int) and Space.UB in self.spec.spaces and 0 <= value < self.size(Space.UB):
            return Address(Space.UB, "", value)
        raise InputError(f"{number:#x} lies in no tensor; for an address on chip name the memory, as in l1 + 512")

    def size(self, space: Space, tensor: str = "") -> int:
        return self.stepper.addresses[tensor][1] if tensor else self.chip.size(space)

    def check(self, address: Address, size: int) -> None:
        space, tensor, offset = address[:3]
        if not tensor and space not in self.spec.spaces:
            raise InputError(f"{self.core.name} has no {space.name}; choose a core of another kind")
        limit = BYTES if address.register else self.size(space, tensor)
        if size < 1 or offset < 0 or offset + size > limit:
            reach = f"bytes {offset} to {offset + size - 1} are" if size > 0 else f"a size of {size} is"
            raise Undefined(f"{reach} not within {address.register or tensor or space.name}, which has {limit} bytes")

    def read(self, address: Address, size: int) -> tuple[Array, Array]:
        self.check(address, size)
        if address.register:
            data, undefined = (
                it[address.offset : address.offset + size].copy() for it in self._lanes(address.register)
            )
            return data, undefined
        if address.tensor:
            return self.stepper.read(address.tensor, address.offset, size)
        return self.core.read(address.space, address.offset, size)

    def extent(self, address: Address, dtype: DType, shape: tuple[int, ...], layout: str) -> tuple[int, int]:
        """The elements that a shape takes up, and those in a line of a fractal."""
        if layout != "nd" and layout not in LAYOUTS:
            raise InputError(f"there is no layout {layout}; there are nd, {', '.join(LAYOUTS)}")
        line = 16 if address.space is Space.L0C else 256 // dtype.bits
        if layout == "nd":
            return prod(shape), line
        if len(shape) != 2:
            raise InputError(f"the layout {layout} needs rows and columns, as in 32x64")
        tile = (line, 16) if layout == "zn" else (16, line)
        return prod(-(-size // edge) * edge for size, edge in zip(shape, tile, strict=True)), line

    def values(self, address: Address, dtype: DType, shape: tuple[int, ...], layout: str) -> Masked:
        """Masked where they are undefined."""
        if min(shape, default=0) < 1:
            raise InputError(f"cannot show {'x'.join(map(str, shape)) or 'no'} elements")
        count, line = self.extent(address, dtype, shape, layout)
        data, undefined = self.read(address, dtype.bytes_for(count))
        unknown = np.repeat(undefined, 2)[:count] if not dtype.size else undefined.reshape(count, -1).any(1)
        arrays = stored_values(dtype, data, count), unknown
        both = [it.reshape(shape) if layout == "nd" else LAYOUTS[layout](it, shape, line) for it in arrays]
        return np.ma.MaskedArray(both[0], both[1])

    def name(self, address: Address) -> str:
        """As the source would write it."""
        base, start = next(self._holders(address), (address.space.value, 0))
        offset = address.offset - start
        if offset < 0:
            return f"{base} - {-offset}"
        return f"{base} + {offset if base != address.space else hex(offset)}" if offset else base

    def _holders(self, address: Address) -> Iterator[tuple[str, int]]:
        if address.register:
            yield address.register, 0
        if address.tensor:
            yield address.tensor, self.start(address.tensor)
        if address.space is Space.REG:
            for name, (start, size) in self.arch.data_registers.items():
                if 0 <= address.offset - start < size:
                    yield name.upper(), start
        for buffer in self.buffers.values():
            if buffer.space is address.space and buffer.address <= address.offset < buffer.end:
                slot = (address.offset - buffer.address) // buffer.pitch
                yield (
                    f"{buffer.name}[{slot}]" if buffer.slots > 1 else buffer.name,
                    buffer.address + slot * buffer.pitch,
                )

    def describe(self, touch: Touch) -> str:
        size = int((touch.spans[:, 1] - touch.spans[:, 0]).sum())
        pieces = f" in {len(touch.spans)} pieces" if len(touch.spans) > 1 else ""
        line = f" at {self._subject.source.name(touch.statement.location)}" if touch.statement else ""
        return f"{self.name(Address(touch.space, touch.tensor, int(touch.spans[0, 0])))} ({size} bytes{pieces}{line})"


def overlap(touch: Touch, address: Address, size: int) -> Array:
    """The spans of a touch within some bytes. The caller sees to it that on-chip ones are of the same core."""
    if touch.space is not address.space or touch.tensor != address.tensor:
        return touch.spans[:0]
    spans = touch.spans
    if spans[0, 0] >= address.offset + size or spans[-1, 1] <= address.offset:
        return spans[:0]
    clipped: Array = spans.clip(address.offset, address.offset + size)
    return clipped[clipped[:, 0] < clipped[:, 1]]
