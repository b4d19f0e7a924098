"""`NpuExtension`, for a `setup.py`."""

from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parents[1])


def NpuExtension(name: str, sources: list[str], *more: Any, **options: Any) -> Any:
    """torch's `CppExtension`, with the headers and the library of torch_npu."""
    ours = {
        "include_dirs": f"{PYTORCH_NPU_INSTALL_PATH}/include",
        "library_dirs": f"{PYTORCH_NPU_INSTALL_PATH}/lib",
        "libraries": "torch_npu",
    }
    options |= {option: [*options.get(option, ()), value] for option, value in ours.items()}
    return CppExtension(name, sources, *more, **options)
