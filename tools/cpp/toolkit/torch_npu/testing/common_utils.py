"""Data for tests."""

from collections.abc import Sequence
from typing import Any

import torch

_PLAIN_FORMATS = (-1, 0, 2)
"""Any, NCHW and ND."""


def get_npu_device() -> str:
    return "npu:0"


def create_common_tensor(item: Sequence[Any], minValue: float, maxValue: float, device: Any = None) -> tuple[Any, Any]:
    """Equal random tensors on the CPU and on the device. `item` is a NumPy type, a format's number and a shape."""
    import numpy as np  # torch itself does not need it

    dtype, format, shape = item
    if format not in _PLAIN_FORMATS:
        raise RuntimeError(f"ascemu keeps tensors in the plain format, and has none of the format {format}")
    values = torch.from_numpy(np.random.uniform(minValue, maxValue, shape).astype(dtype))
    return values, values.to(device or get_npu_device())
