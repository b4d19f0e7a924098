"""ascemu's stand-in for torch_npu. It runs in the project's own Python, and needs only torch there."""

import atexit
import ctypes
import os
import subprocess
import sys
from types import FrameType


def _autoload() -> None:
    """`import torch` calls it, and so imports this package. If this package came first, that happens just below."""


import torch  # noqa: E402

from . import npu  # noqa: E402
from .runtime import RUNTIME  # noqa: E402

__version__ = torch.__version__.partition("+")[0]
_NOT_THE_USERS = tuple(os.path.dirname(file) + os.sep for file in (torch.__file__, __file__))


def _locate(buffer: int, room: int) -> int:
    """For findings: the innermost line outside torch. Its file goes into the buffer."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(_NOT_THE_USERS):
        frame = frame.f_back
    if not frame:
        return 0
    file = os.fsencode(os.path.abspath(frame.f_code.co_filename))[:room]
    ctypes.memmove(buffer, file, len(file))
    return frame.f_lineno or 0


_LOCATOR = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)(_locate)


def _load_backend() -> None:
    abi = str(int(torch.compiled_with_cxx11_abi()))
    command = ["ascemu-torch-backend", os.path.dirname(torch.__file__), torch.__version__, abi]
    built = subprocess.run(command, stdout=subprocess.PIPE)
    if built.returncode:
        raise ImportError(f"ascemu's backend does not build for torch {torch.__version__}; see the error above")
    # Extensions link only torch_npu and count on it to bring torch's libraries, which this one needs in turn.
    ctypes.CDLL(os.path.join(os.path.dirname(torch.__file__), "lib", "libtorch_python.so"), ctypes.RTLD_GLOBAL)
    torch.utils.rename_privateuse1_backend("npu")
    torch.ops.load_library(os.fsdecode(built.stdout.removesuffix(b"\n")))
    torch._register_device_module("npu", npu)
    torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
    RUNTIME.ascemu_set_locator(_LOCATOR)
    atexit.register(RUNTIME.ascemu_set_locator, None)


def _refusal(name: str) -> str:
    is_operator = name.startswith("torch_npu.npu_")
    reason = "is one of the vendor's own operators" if is_operator else "is a part of the vendor's package"
    return f"{name} {reason}, which ascemu does not emulate"


def __getattr__(name: str) -> object:
    raise AttributeError(_refusal(f"torch_npu.{name}"))


class _LastFinder:
    """It is asked for the modules that no other finder has."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.startswith("torch_npu."):
            raise ModuleNotFoundError(_refusal(name))


sys.meta_path.append(_LastFinder())
_load_backend()
