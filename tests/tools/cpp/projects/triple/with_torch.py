"""What test_torch_npu.py runs under `ascemu env`. A line that must be in a finding ends in a comment with its code."""

import copy
import ctypes
import io
import os
import subprocess

import pytest
import torch_npu  # before torch, which imports it too

# isort: split
import torch

TORCH = os.path.dirname(torch.__file__)


def build(source, *more):
    subprocess.run(["bisheng", "-shared", "-fPIC", "-xasc", source, *more, "-o", f"{source}.so"], check=True)
    return os.path.abspath(f"{source}.so")


library = ctypes.CDLL(path := build("triple.cpp"))
os.remove(path)  # as projects that compile on demand do


def launch(blocks, x, y):
    pointers = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (x, y))
    library.launch_triple(blocks, torch.npu.current_stream(), *pointers, 0)


def through_ctypes():
    for _ in range(100):
        x = torch.randn(128, device="npu")
        y = torch.empty_like(x)
        launch(2, x, y)
        assert torch.equal(y.cpu(), 3 * x.cpu())


def as_an_operator():
    include = [f"-I{TORCH}/include", f"-I{os.path.dirname(torch_npu.__file__)}/include"]
    torch.ops.load_library(build("extension.asc", *include, "-ltorch_npu"))  # which brings torch's libraries
    assert torch.ops.demo.tripled(torch.arange(192.0).npu()).tolist() == list(range(0, 576, 3))


def torchs_own_operators():
    def work(x):
        y = torch.empty(6, 8, device=x.device)
        y[:, :3], y[:, 3:] = x.t()[:, :3], 2
        y[y > 5] = -1
        picked = torch.cat([y[::2].half().float(), y.softmax(1)]) @ y.t()
        return picked.sum(0), picked.argmax().item(), x.unfold(1, 2, 2).clone(), torch.conv1d(x[None], x[None, :, :2])

    x = torch.arange(24.0).reshape(4, 6)
    torch.testing.assert_close(work(x.npu()), work(x), check_device=False)
    assert "npu:0" in repr(x.to("npu")) and x.npu().is_npu
    assert not x.t().npu().is_contiguous() and torch.empty_like(x.t().npu()).is_contiguous()

    layer = torch.nn.Linear(6, 2)
    twin = copy.deepcopy(layer).npu()
    layer(x).sum().backward(), twin(x.npu()).sum().backward()
    assert torch.equal(twin.weight.grad.cpu(), layer.weight.grad)
    torch.save(x.npu(), saved := io.BytesIO())
    assert torch.equal(torch.load(io.BytesIO(saved.getvalue())).cpu(), x)
    assert torch.equal(x.pin_memory().npu(non_blocking=True).cpu(), x)


def queries():
    chip = torch.npu.get_device_properties("npu:0")
    assert (chip.name, chip.cube_core_num, chip.vector_core_num) == ("Ascend910B4", 20, 40)
    with pytest.raises(RuntimeError, match="one device"):
        torch.zeros(1, device="npu:1")


def submodules():
    from torch_npu.testing.common_utils import create_common_tensor
    from torch_npu.utils.cpp_extension import NpuExtension

    assert {"own", "torch", "torch_npu"} <= set(NpuExtension("name", [], libraries=["own"]).libraries)
    here, there = create_common_tensor(["float16", 2, (2, 3)], -1, 1)
    assert there.is_npu and torch.equal(there.cpu(), here)
    with pytest.raises(ImportError, match=r"torch_npu\.contrib is a part of the vendor's package"):
        import torch_npu.contrib  # noqa: F401


def ordered_streams():
    x, y, side = torch.ones(64, device="npu"), torch.empty(64, device="npu"), torch.npu.Stream()
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        start.record()
        launch(1, x, y)
        end.record()
    x.record_stream(side)
    del x
    torch.npu.current_stream().wait_event(end)
    assert y.sum().item() == 192 and start.elapsed_time(end) > 0


def faults():
    x, y = torch.ones(128).npu(), torch.zeros(128).npu()
    with torch.npu.stream(torch.npu.Stream()):
        launch(2, x, y)
    y.sum()  # stream-race
    torch.npu.synchronize()

    half_done = torch.empty(128, device="npu")  # unwritten-output
    launch(1, x, half_done)
    half_done.view(2, 64)[:, :8].t()[:, 0].cpu()
    half_done.view(2, 64)[:, :8].cpu()  # unwritten-output


for step in (through_ctypes, as_an_operator, torchs_own_operators, queries, submodules, ordered_streams, faults):
    step()
