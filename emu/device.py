"""A chip whose global memory and L2 last from one launch to the next."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ascemu.isa import DEFAULT_CHIP, DTYPES, UNWRITTEN, Array, Chip, Diagnostic, InputError, Kernel, Space, load_chip

from .arguments import Arguments, bind_arguments, output_array
from .core import describe_undefined
from .gm import BASE, LINE, Allocation, GlobalMemory
from .launch import Launch, running
from .options import Options
from .result import Result
from .stream import OpenStream
from .timing.l2 import L2

ChipLike = str | PathLike[str] | Chip


class DeviceArray:
    """A tensor that stays in a device's global memory. Pass it for any tensor; `np.asarray` reads it."""

    def __init__(self, device: "Device", allocation: Allocation, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.device, self.allocation, self.shape, self.dtype = device, allocation, shape, dtype

    @property
    def address(self) -> int:
        return self.allocation.address

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        view = self.allocation.data.view(self.dtype).reshape(self.shape)
        view.flags.writeable = False
        return np.array(view, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<DeviceArray {self.dtype}{list(self.shape)} at {self.address:#x}>"


class Device:
    def __init__(self, chip: ChipLike = DEFAULT_CHIP) -> None:
        self.chip = load_chip(chip)
        self.memory = GlobalMemory(self.chip.size(Space.GM))
        self.l2 = L2(int(self.chip["memory.l2"]))

    def empty(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
        """Its bytes count as unwritten."""
        shape = (shape,) if isinstance(shape, int) else tuple(shape)
        element = DTYPES[dtype].numpy if isinstance(dtype, str) and dtype in DTYPES else np.dtype(dtype)
        if element.hasobject or min(shape, default=0) < 0:
            raise InputError(f"a device cannot hold an array of {element} with the shape {shape}")
        allocation = self._allocate("an array", element.itemsize * int(np.prod(shape, dtype=object)), "workspace")
        return DeviceArray(self, allocation, shape, element.newbyteorder("=") if element.byteorder == ">" else element)

    def array(self, values: ArrayLike) -> DeviceArray:
        host = np.asarray(values)
        array = self.empty(host.shape, host.dtype)
        array.allocation.put(0, np.ascontiguousarray(host, array.dtype).reshape(-1).view(np.uint8))
        return array

    def allocate(self, name: str, size: int) -> int:
        return self._allocate(name, size, "workspace").address

    def free(self, what: int | DeviceArray) -> None:
        allocation, offset = self._find(what if isinstance(what, int) else what.address, 0)
        if offset:
            raise InputError(f"the address is {offset} bytes into {allocation.name}, not its start")
        self._free(allocation)

    def write(self, address: int, data: bytes) -> None:
        allocation, offset = self._find(address, len(data))
        allocation.put(offset, np.frombuffer(data, np.uint8))

    def read(self, address: int, size: int) -> bytes:
        allocation, offset = self._find(address, size)
        return allocation.data[offset : offset + size].tobytes()

    def undefined(self, address: int, size: int) -> Diagnostic | None:
        """A finding if a kernel has stored undefined data in some bytes."""
        allocation, offset = self._find(address, size)
        mark = 0 if allocation.marks is None else int(allocation.marks[offset : offset + size].max(initial=0))
        if mark <= UNWRITTEN or allocation.undefined_by is None:
            return None
        return describe_undefined(self.memory.origins.statement(mark), allocation.undefined_by, allocation.name)

    def run(
        self, kernel: Kernel, args: Mapping[str, Any] | None = None, *, blocks: int | None = None, **options: Any
    ) -> Result:
        chosen = Options.of(options)
        with self.bound(kernel, args, blocks, chosen) as (arguments, tensors):
            launch = Launch(
                kernel, self.chip, self.memory, self.l2, tensors, arguments.parameters, arguments.blocks, chosen
            )
            before = {name: t.data.copy() for name, t in tensors.items()} if chosen.replay is not None else {}
            result = launch.run()
            if chosen.replay is not None:
                for name, data in before.items():
                    tensors[name].writable()[:] = data
                self._replay(result, tensors, chosen)
            kept = {id(value.allocation) for value in (args or {}).values() if isinstance(value, DeviceArray)}
            for name, declared in kernel.tensors.items():
                if declared.role in ("output", "inout"):
                    data = tensors[name].data.copy() if id(tensors[name]) in kept else tensors[name].writable()
                    result.outputs[name] = output_array(declared, arguments.shapes[name], data)
        return result

    def _replay(self, result: Result, tensors: Mapping[str, Allocation], options: Options) -> None:
        from .clocked import ClockedRun  # most runs have no use for it

        launch = result.kernel, self.chip, self.memory, tensors, result.parameters, result.blocks
        with running():
            clocked = ClockedRun(*launch, options, options.replay or 0)
            # A loop that polls really spins here, and one that the first run found hung never ends.
            limit = min(options.instruction_limit, 10 * result.instructions + 20_000 * len(result.cores))
            while clocked.instructions < limit and (core := clocked.next_core()):
                clocked.execute(core)
        result.stdout = "".join(text for core in clocked.cores for text in core.printed)

    def run_streams(self, kernel: Kernel, blocks: int, open_stream: OpenStream, **options: Any) -> Result:
        """Run cores whose instructions come from outside. `kernel.code` collects the statements that they issue."""
        chosen = Options.of(options)
        if not 1 <= blocks <= 65535:
            raise InputError(f"a launch has 1 to 65535 blocks, not {blocks}")
        for allocation in self.memory.allocations if chosen.warm_l2 else ():
            self.l2.warm(*allocation.lines, False)
        result = Launch(kernel, self.chip, self.memory, self.l2, {}, {}, blocks, chosen, open_stream).run()
        result.addresses = {each.name: (each.address, each.size) for each in self.memory.allocations}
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
        arguments = bind_arguments(kernel, args or {}, blocks, self.chip)
        tensors: dict[str, Allocation] = {}
        own = []
        try:
            for name, declared in kernel.tensors.items():
                given = (args or {}).get(name)
                if isinstance(given, DeviceArray):
                    if (
                        given.allocation not in self.memory.allocations
                        or given.allocation.size != arguments.sizes[name]
                    ):
                        raise InputError(f"{name} was freed, belongs to another device, or is not packed as declared")
                    # One array may be passed as both an input and an output.
                    role = "inout" if given.allocation in tensors.values() else declared.role
                    tensors[name] = given.allocation
                    tensors[name].name, tensors[name].role = name, role
                else:
                    contents = arguments.arrays.get(name) if declared.role in ("input", "inout") else None
                    tensors[name] = self._allocate(name, arguments.sizes[name], declared.role, contents)
                    own.append(tensors[name])
                if options.warm_l2:
                    self.l2.warm(*tensors[name].lines, declared.role != "input")
            yield arguments, tensors
        finally:
            for allocation in own:
                self._free(allocation)

    def _allocate(self, name: str, size: int, role: str, contents: Array | None = None) -> Allocation:
        allocation = self.memory.allocate(name, size, role, contents)
        self.l2.cover((self.memory.end - BASE) // LINE)
        return allocation

    def _free(self, allocation: Allocation) -> None:
        self.memory.free(allocation)
        self.l2.forget(*allocation.lines)

    def _find(self, address: int, size: int) -> tuple[Allocation, int]:
        allocation = self.memory.nearest(address)
        if allocation is None or not 0 <= address - allocation.address <= allocation.size - size:
            raise InputError(f"no allocation holds {size} bytes at {address:#x}")
        return allocation, address - allocation.address


def run(
    kernel: Kernel,
    args: Mapping[str, Any] | None = None,
    blocks: int | None = None,
    chip: ChipLike = DEFAULT_CHIP,
    **options: Any,
) -> Result:
    """Run a kernel on a fresh device. The keyword options are the fields of `Options`.

    Whatever the kernel does wrong is in the result's diagnostics; only wrong arguments raise, with `InputError`.
    """
    return Device(chip).run(kernel, args, blocks=blocks, **options)
