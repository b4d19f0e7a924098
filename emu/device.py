"""A chip whose global memory and L2 last from one launch to the next."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from ascemu.isa import (
    BLOCK_LIMIT,
    DEFAULT_CHIP,
    S4,
    UNWRITTEN,
    Array,
    Chip,
    Diagnostic,
    DType,
    InputError,
    Kernel,
    Location,
    PathName,
    Space,
    export_array,
    import_array,
    is_array,
    load_chip,
)

from .arguments import Arguments, bind_arguments, output_array
from .arrays import as_array, stored_bytes, stored_values, type_name
from .checked.launch import Launch
from .feeds.streamed import OpenStream
from .hazards.checker import describe_undefined
from .memory.gm import Allocation, GlobalMemory
from .options import Options
from .result import Result
from .setup import Setup, running
from .timing.l2 import L2

ChipLike = PathName | Chip


class DeviceArray:
    """A tensor that stays in a device's global memory. Pass it for any tensor; `np.asarray` reads it."""

    def __init__(
        self,
        device: "Device",
        allocation: Allocation,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        is_s4: bool,
        element: DType | None = None,
    ) -> None:
        """`element` is needed only where NumPy's type does not tell it."""
        self.device, self.allocation, self.shape, self.dtype, self.is_s4 = device, allocation, shape, dtype, is_s4
        self.element = element or (S4 if is_s4 else _element(dtype, device.chip.arch.types))

    @property
    def address(self) -> int:
        return self.allocation.address

    @property
    def is_freed(self) -> bool:
        return self.allocation not in self.device.memory.allocations

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """A copy, which later launches leave alone; with `copy=False` a read-only view."""
        if self.is_freed:
            raise InputError("this array was freed")
        view = stored_values(self.element, self.allocation.data, math.prod(self.shape)).reshape(self.shape)
        view.flags.writeable = False
        return np.array(view, dtype, copy=copy is not False)

    def __dlpack__(self, *, copy: bool | None = None, **_: Any) -> Any:
        """A copy too. This is how `torch.as_tensor` reads it."""
        if copy is False:
            raise BufferError("an array leaves the device only as a copy")
        return export_array(self.__array__())

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # this computer's memory

    def __repr__(self) -> str:
        where = "freed" if self.is_freed else f"at {self.address:#x}"
        return f"<DeviceArray {self.element}{list(self.shape)} {where}>"


def _element(dtype: DTypeLike | DType, types: Mapping[str, DType]) -> DType:
    """A name is the assembler's if it can be, so `u8` is a byte. A NumPy type is never s4."""
    try:
        name = str(dtype) if str(dtype) in types else type_name(np.dtype(cast(DTypeLike, dtype)))
    except TypeError:
        name = repr(dtype)
    if name not in types:
        raise InputError(f"a device has no type {name}; there are {', '.join(types)}")
    return types[name]


class Device:
    def __init__(self, chip: ChipLike = DEFAULT_CHIP) -> None:
        self.chip = load_chip(chip)
        self.memory = GlobalMemory(self.chip.size(Space.GM))
        self.l2 = L2(int(self.chip["memory.l2"]), self.chip.arch.l2_line)
        self._fetched: set[tuple[str, str]] = set()
        """The kernels whose code is in its caches, by file and name."""

    def empty(self, shape: int | Iterable[int], dtype: DTypeLike | DType) -> DeviceArray:
        """Its bytes count as unwritten."""
        sizes, element = list(shape) if isinstance(shape, Iterable) else [shape], _element(dtype, self.chip.arch.types)
        if not all(isinstance(size, Integral) and size >= 0 for size in sizes):
            raise InputError(f"a shape has whole numbers from 0, unlike {shape!r}")
        sizes = [int(size) for size in sizes]
        allocation = self._allocate("an array", element.bytes_for(math.prod(sizes)), "workspace")
        return DeviceArray(self, allocation, tuple(sizes), element.numpy, element is S4, element)

    def array(self, values: Any, dtype: DTypeLike | DType | None = None) -> DeviceArray:
        """A copy of anything that `run` takes for a tensor. Only a list, or int8 meant as s4, needs `dtype`."""
        if dtype is None and not is_array(values):
            raise InputError(f"a {type(values).__name__} has no element type; give one, as in array(values, 'f16')")
        if dtype is None:
            values = import_array("the array", values)
        element = _element(values.dtype if dtype is None else dtype, self.chip.arch.types)
        host = as_array("the array", element, values)
        data = stored_bytes("the array", element, host)
        array = self.empty(host.shape, element)
        array.allocation.put(0, data)
        return array

    def allocate(self, name: str, size: int, padding: int = 0, dirty: bool = False) -> int:
        """A kernel that reaches into the `padding` bytes after it gets a warning instead of an error."""
        allocation = self._allocate(name, size + padding, "workspace", dirty=dirty)
        allocation.padding = padding
        return allocation.address

    def free(self, what: int | DeviceArray, at: Location | None = None) -> None:
        """A later use is reported with the line `at`."""
        if isinstance(what, DeviceArray):
            self._check(what, "the array")
        allocation, offset = self._find(what.address if isinstance(what, DeviceArray) else what, 0)
        if offset:
            raise InputError(f"the address is {offset} bytes into {allocation.name}, not its start")
        self._free(allocation, at)

    def write(self, address: int, data: bytes | memoryview, where: Array | None = None) -> None:
        """`where` has a truth for each byte, and leaves the others as they are."""
        flat = np.frombuffer(data, np.uint8)
        allocation, offset = self._find(address, len(flat))
        if where is None:
            return allocation.put(offset, flat)
        before, taints = allocation.get(offset, len(flat))
        allocation.put(offset, np.where(where, flat, before), taints * ~where)

    def copy(self, to: int, source: int, size: int) -> None:
        """Bytes that are unwritten or undefined stay so."""
        (target, offset), (origin, start) = self._find(to, size), self._find(source, size)
        if self.undefined(source, size):
            target.undefined_by = origin.undefined_by
        target.put(offset, *origin.get(start, size))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.view(address, size))

    def view(self, address: int, size: int) -> memoryview:
        """The bytes without a copy. They change with the next launch."""
        allocation, offset = self._find(address, size)
        return allocation.data[offset : offset + size].data.toreadonly()

    def unwritten(self, address: int, size: int) -> Array:
        """The spans of some bytes that nothing has written, counted from the start of their allocation."""
        allocation, offset = self._find(address, size)
        return allocation.unwritten(offset, offset + size)

    def undefined(self, address: int, size: int, where: Array | None = None) -> Diagnostic | None:
        """A finding if a kernel has stored undefined data in some bytes."""
        allocation, offset = self._find(address, size)
        if allocation.taints is None:
            return None
        taint = int(allocation.taints[offset : offset + size].max(initial=0, where=True if where is None else where))
        if taint <= UNWRITTEN or allocation.undefined_by is None:
            return None
        return describe_undefined(self.memory.origins.origin(taint), allocation.undefined_by, allocation.name)

    def run(
        self, kernel: Kernel, args: Mapping[str, Any] | None = None, *, blocks: int | None = None, **options: Any
    ) -> Result:
        chosen = Options.of(options)
        with self.bound(kernel, args, blocks, chosen) as (arguments, tensors):
            setup = Setup(kernel, self.chip, self.memory, arguments.blocks, chosen, tensors, arguments.parameters)
            result = self._launch(setup, tensors.values())
            kept = {id(value.allocation) for value in (args or {}).values() if isinstance(value, DeviceArray)}
            for name, declared in kernel.tensors.items():
                if declared.role in ("output", "inout"):
                    data = tensors[name].data.copy() if id(tensors[name]) in kept else tensors[name].writable()
                    result.outputs[name] = output_array(declared, arguments.shapes[name], data)
        return result

    def run_streams(self, kernel: Kernel, blocks: int, open_stream: OpenStream, **options: Any) -> Result:
        """Run cores whose instructions come from outside. `kernel.code` collects the statements that they issue.

        A replay opens each core's stream a second time.
        """
        chosen = Options.of(options)
        if not 1 <= blocks <= BLOCK_LIMIT:
            raise InputError(f"a launch has 1 to {BLOCK_LIMIT} blocks, not {blocks}")
        if chosen.warm_l2:
            for allocation in self.memory.allocations:
                self.l2.warm(allocation, False)
        setup = Setup(kernel, self.chip, self.memory, blocks, chosen, open_stream=open_stream)
        result = self._launch(setup, self.memory.allocations)
        result.addresses = {each.name: (each.address, each.size) for each in self.memory.allocations}
        return result

    def _checked(self, setup: Setup) -> Result:
        result, kernel = Launch(setup, self.l2).run(), setup.kernel
        if not setup.options.warm_l2 and (kernel.file, kernel.name) not in self._fetched:
            ran = max((sum(map(bool, counts)) for counts in result.counts.values()), default=0)
            together = self.chip["launch.cold_us"] * (1 - 1 / len(result.cores))
            result.launch = "cold"
            result.cold_start_us = round(ran * self.chip["launch.cold_statement_us"] + together, 4)
            result.time_us = round(result.time_us + result.cold_start_us, 4)
        self._fetched.add((kernel.file, kernel.name))
        return result

    def _launch(self, setup: Setup, tensors: Iterable[Allocation]) -> Result:
        if setup.options.replay is None:
            return self._checked(setup)
        from .clocked.run import ClockedRun  # most runs have no use for it

        before = {tensor: tensor.get(0, tensor.size) for tensor in tensors}
        result = self._checked(setup)
        for tensor, contents in before.items():
            tensor.put(0, *contents)
        if setup.open_stream:  # the result's kernel keeps the statements of the first run
            setup = setup._replace(kernel=replace(setup.kernel, code={kind: [] for kind in setup.kernel.code}))
        # A loop that polls really spins here, and one that the first run found hung never ends.
        limit = 10 * result.instructions + 20_000 * len(result.cores)
        has_ended = not any(core.stopped_at for core in result.cores)
        if has_ended and result.ok:  # each core may spin for as long as the others work
            limit += result.cycles * len(result.cores)
        if given := setup.options.instruction_limit:
            limit = given if has_ended else min(limit, given)
        with running():
            clocked = ClockedRun(setup, setup.options.replay or 0)
            if not clocked.finish(limit) and has_ended:
                message = f"the replay was stopped after {limit:,} instructions, so the outputs are incomplete"
                help = "a replay spins through every poll; --instruction-limit N lets it run N"
                result.diagnostics.append(Diagnostic("instruction-limit", "error", message, help=help))
        result.stdout = "".join(text for core in clocked.cores for text in core.printed)
        return result

    @contextmanager
    def bound(
        self, kernel: Kernel, args: Mapping[str, Any] | None, blocks: int | None, options: Options
    ) -> Iterator[tuple[Arguments, dict[str, Allocation]]]:
        """A launch's arguments, with its tensors in global memory for the time being."""
        if not isinstance(kernel, Kernel):
            raise InputError(
                f"the kernel must come from ascemu.load or ascemu.assemble, not be a {type(kernel).__name__}"
            )
        if kernel.arch is not self.chip.arch:
            help = f"assemble it with chip={self.chip.name!r}"
            raise InputError(f"{kernel.name} was assembled for {kernel.arch.title}, and not for this chip; {help}")
        if isinstance(args, Mapping):
            kept = {name: value for name, value in args.items() if isinstance(value, DeviceArray)}
            args = {**args, **{name: self._check(value, name).__array__(copy=False) for name, value in kept.items()}}
        else:
            kept = {}
        arguments = bind_arguments(kernel, args, blocks, self.chip)
        tensors: dict[str, Allocation] = {}
        own, end = [], self.memory.end
        try:
            for name, declared in kernel.tensors.items():
                if given := kept.get(name):
                    if given.element.bits != declared.dtype.bits:
                        raise InputError(f"{name} is declared as {declared.dtype}; make its array with that type")
                    tensors[name] = allocation = given.allocation
                    # One array may be passed for several tensors, to work in place.
                    names = [other for other, its in tensors.items() if its is allocation]
                    roles = {kernel.tensors[other].role for other in names}
                    allocation.name = "/".join(names)
                    allocation.role = next(role for role in ("inout", "output", "workspace", "input") if role in roles)
                else:
                    contents = arguments.arrays.get(name) if declared.role in ("input", "inout") else None
                    tensors[name] = self._allocate(name, arguments.sizes[name], declared.role, contents, options.dirty)
                    own.append(tensors[name])
                if options.warm_l2:
                    self.l2.warm(tensors[name], declared.role != "input")
            yield arguments, tensors
        finally:
            for allocation in own:
                self._free(allocation)
            if all(allocation.address < end for allocation in self.memory.allocations[-1:]):
                self.memory.end = end  # or the table of L2's lines would grow with each launch

    def _check(self, array: DeviceArray, name: str) -> DeviceArray:
        if array.device is not self:
            raise InputError(f"{name} belongs to another device; use that device's run, or pass np.asarray of it")
        if array.is_freed:
            raise InputError(f"{name} was freed")
        return array

    def _allocate(
        self, name: str, size: int, role: str, contents: Array | None = None, dirty: bool = False
    ) -> Allocation:
        allocation = self.memory.allocate(name, size, role, contents, dirty)
        self.l2.cover(self.memory.end)
        return allocation

    def _free(self, allocation: Allocation, at: Location | None = None) -> None:
        self.memory.free(allocation, at)
        self.l2.forget(allocation)

    def _find(self, address: int, size: int) -> tuple[Allocation, int]:
        allocation = self.memory.nearest(address)
        if allocation is None or size < 0 or not 0 <= address - allocation.address <= allocation.size - size:
            raise InputError(f"no allocation holds {size} bytes at {address:#x}")
        return allocation, address - allocation.address


def run(
    kernel: Kernel,
    args: Mapping[str, Any] | None = None,
    blocks: int | None = None,
    chip: ChipLike | None = None,
    **options: Any,
) -> Result:
    """Run a kernel on a fresh device. The keyword options are the fields of `Options`.

    Whatever the kernel does wrong is in the result's diagnostics; only wrong arguments raise, with `InputError`.
    """
    return Device(load_chip(getattr(kernel, "chip", None) if chip is None else chip)).run(
        kernel, args, blocks=blocks, **options
    )
