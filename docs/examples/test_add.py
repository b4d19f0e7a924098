"""A PyTorch test, written as for a card. Run it with `ascemu env -- pytest test_add.py`."""

import ctypes
import subprocess
from pathlib import Path

import torch
import torch_npu  # noqa: F401


def test_add(tmp_path):
    source, library = Path(__file__).with_name("add.asc"), tmp_path / "add.so"
    subprocess.run(["bisheng", "--npu-arch=dav-2201", "-shared", "-fPIC", source, "-o", library], check=True)

    x, y = torch.randn(2, 10_000).half()
    tensors = x.npu(), y.npu(), torch.empty_like(x, device="npu")
    pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]
    ctypes.CDLL(library).launch_add(torch.npu.current_stream(), *pointers, x.numel())
    assert torch.equal(tensors[2].cpu(), x + y)
