import ml_dtypes
import numpy as np
import pytest
from ascemu.tools.common.tensors import read_tensor, write_tensor
from ascemu.tools.compare import Tolerance, compare
from ascemu.tools.launch import random_tensor

import ascemu
from ascemu.isa import E2M1, E4M3, NARROW_FLOATS, InputError

HELD_AS = {
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e8m0": ml_dtypes.float8_e8m0fnu,
    "e2m1": ml_dtypes.float4_e2m1fn,
    "hif8": np.uint8,
    "e1m2": np.uint8,
}


def _copier(name):
    size = 6 * NARROW_FLOATS[name].bits // 8
    source = f"""
        .input x, {name}, 6
        .output z, {name}, 6
        .output raw, u8, {size}
        copy_gm_to_ubuf_align_v2.{name} 0, x, len_burst={size}
        pipe_barrier ALL
        copy_ubuf_to_gm_align_v2 z, 0, len_burst={size}
        copy_ubuf_to_gm_align_v2 raw, 0, len_burst={size}
    """
    return ascemu.assemble(source, chip="950pr")


@pytest.mark.parametrize("name", HELD_AS)
@pytest.mark.parametrize("on_device", [False, True])
def test_a_tensor_goes_in_and_out_in_its_own_type(name, on_device):
    x, device = np.array([1, 2, 3, 4, 9, 15], np.uint8).view(HELD_AS[name]), ascemu.Device("950pr")
    outputs = device.run(_copier(name), {"x": device.array(x, name) if on_device else x}).outputs
    assert (outputs["z"].dtype, outputs["z"].tobytes()) == (x.dtype, x.tobytes())
    assert outputs["raw"].tolist() == ([0x21, 0x43, 0xF9] if name in ("e2m1", "e1m2") else [1, 2, 3, 4, 9, 15])


@pytest.mark.parametrize(
    ("name", "given", "words"),
    [
        ("e4m3", np.zeros(6, np.float32), "ml_dtypes.float8_e4m3fn"),
        ("e4m3", np.zeros(6, ml_dtypes.float8_e5m2), "holds e5m2"),
        ("e4m3", [1000] * 6, "too large"),
        ("e1m2", np.full(6, 16, np.uint8), "0 to 15"),
        ("hif8", [0.5] * 6, "whole numbers"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(name, given, words):
    with pytest.raises(InputError, match=words):
        ascemu.run(_copier(name), {"x": given}, chip="950pr")


@pytest.mark.parametrize("name", HELD_AS)
@pytest.mark.parametrize("suffix", ["npy", "bin"])
def test_random_tensors_survive_a_file(tmp_path, name, suffix):
    dtype, path = NARROW_FLOATS[name], tmp_path / f"x.{suffix}"
    x = random_tensor("x", dtype, (40,), 0)
    write_tensor(path, dtype, x)
    assert x.dtype == HELD_AS[name] and len(set(x.tobytes())) > 3
    assert read_tensor(path, dtype).tobytes() == x.tobytes()


@pytest.mark.parametrize("name", ["e4m3", "e5m2", "e2m1"])
def test_what_numpy_saves_can_be_read(tmp_path, name):
    x = np.array([0.5, -2], HELD_AS[name])
    np.save(tmp_path / "x.npy", x)
    assert read_tensor(tmp_path / "x.npy", NARROW_FLOATS[name]).tolist() == [0.5, -2]


@pytest.mark.parametrize(("dtype", "least"), [(E4M3, 2**-9), (E2M1, 0.5)])
def test_steps_are_counted_across_zero(dtype, least):
    got, want = np.array([least, 0], dtype.numpy), np.array([-least, -0.0], dtype.numpy)
    assert [compare("z", dtype, got, want, Tolerance(ulps)).mismatches for ulps in (1, 2)] == [1, 0]
