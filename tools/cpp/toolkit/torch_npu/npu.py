"""`torch.npu`."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch

from .runtime import RUNTIME

_HBM, _CUBE_CORES, _VECTOR_CORES = 1, 102, 201
"""acl's numbers for them."""

config = SimpleNamespace(allow_internal_format=False)
"""Tensors are always in the plain format, which both values allow."""


class Stream(torch.Stream):
    def __new__(cls, device: Any = None, priority: int = 0, **existing: Any) -> Any:
        set_device(device)
        return super().__new__(cls, **(existing or {"device": "npu", "priority": priority}))

    @property
    def npu_stream(self) -> int:
        return int(self.stream_id)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)


class Event:
    """It makes one of torch's own, whose `elapsed_time` takes no subclass."""

    def __new__(cls, enable_timing: bool = False, blocking: bool = False) -> Any:
        return torch.Event("npu", enable_timing=enable_timing, blocking=blocking)


class Properties(NamedTuple):
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int


def is_available() -> bool:
    return True


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: Any) -> None:
    index = device if device is None or isinstance(device, int) else torch.device(device).index
    if index and index > 0:
        raise RuntimeError(f"ascemu has one device, npu:0, and no npu:{index}")


@contextmanager
def device(chosen: Any) -> Iterator[None]:
    set_device(chosen)
    yield


def get_device_name(device: Any = None) -> str:
    set_device(device)
    return str(RUNTIME.aclrtGetSocName().decode())


def get_device_properties(device: Any = None) -> Properties:
    cores = [ctypes.c_int64(), ctypes.c_int64()]
    for attribute, count in zip((_CUBE_CORES, _VECTOR_CORES), cores, strict=True):
        RUNTIME.aclrtGetDeviceInfo(0, attribute, ctypes.byref(count))
    return Properties(get_device_name(device), mem_get_info()[1], *(count.value for count in cores))


def mem_get_info(device: Any = None) -> tuple[int, int]:
    set_device(device)
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    RUNTIME.aclrtGetMemInfo(_HBM, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def memory_allocated(device: Any = None) -> int:
    free, total = mem_get_info(device)
    return total - free


def synchronize(device: Any = None) -> None:
    set_device(device)
    if status := RUNTIME.aclrtSynchronizeDevice():
        raise RuntimeError(f"a launch failed with error {status}; ascemu says why when the command ends")


def _stream_of(handle: int, device: Any) -> Stream:
    kind = int(torch._C._autograd.DeviceType.PrivateUse1)
    existing: Stream = Stream(device, stream_id=handle, device_index=0, device_type=kind)
    return existing


def current_stream(device: Any = None) -> Stream:
    return _stream_of(RUNTIME.ascemu_current_stream(), device)


def default_stream(device: Any = None) -> Stream:
    return _stream_of(RUNTIME.ascemu_default_stream(), device)


def set_stream(stream: Stream) -> None:
    RUNTIME.ascemu_set_current_stream(ctypes.c_void_p(stream.stream_id))


@contextmanager
def stream(chosen: Stream | None) -> Iterator[None]:
    before = current_stream()
    set_stream(chosen or before)
    try:
        yield
    finally:
        set_stream(before)


def manual_seed(seed: int) -> None:
    """Random numbers come from the CPU's generator."""
    torch.default_generator.manual_seed(seed)


def get_amp_supported_dtype() -> list[Any]:
    return [torch.float16, torch.bfloat16]


def empty_cache() -> None:
    """Memory goes back to the device as soon as its tensor does."""


def set_compile_mode(jit_compile: bool = False) -> None:
    """It chooses between builds of the vendor's own operators, whose place the CPU takes."""


def _is_in_bad_fork() -> bool:
    return False


manual_seed_all = manual_seed
is_initialized = is_bf16_supported = is_available
