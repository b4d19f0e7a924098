import os

import ml_dtypes
import numpy as np
import pytest
from ascemu.tools.common.files import check_outputs, writing
from ascemu.tools.common.tensors import read_tensor, write_tensor

from ascemu import InputError
from ascemu.isa import BF16, DTYPES, F16, S4, S16


@pytest.mark.parametrize("suffix", ["npy", "bin"])
@pytest.mark.parametrize("dtype", DTYPES.values(), ids=str)
def test_every_type_makes_the_round_trip(tmp_path, dtype, suffix):
    array = np.arange(6).reshape(2, 3).astype(dtype.numpy)
    write_tensor(tmp_path / f"x.{suffix}", dtype, array)
    back = read_tensor(tmp_path / f"x.{suffix}", dtype)
    assert back.dtype == array.dtype
    assert back.tolist() == (array if suffix == "npy" else array.ravel()).tolist()


def test_files_are_what_numpy_and_the_vendor_write(tmp_path):
    values = np.array([1.5, -2], ml_dtypes.bfloat16)
    np.save(tmp_path / "theirs.npy", values)
    assert read_tensor(tmp_path / "theirs.npy", BF16).tolist() == [1.5, -2]
    write_tensor(tmp_path / "ours.npy", BF16, values)
    assert np.load(tmp_path / "ours.npy").view(ml_dtypes.bfloat16).tolist() == [1.5, -2]
    write_tensor(tmp_path / "ours.bin", BF16, values)
    assert (tmp_path / "ours.bin").read_bytes() == b"\xc0\x3f\x00\xc0"
    write_tensor(tmp_path / "s4.bin", S4, np.int8([1, -2]))
    assert (tmp_path / "s4.bin").read_bytes() == b"\xe1"


def test_fortran_order_and_big_endian(tmp_path):
    np.save(tmp_path / "x.npy", np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3)))
    assert read_tensor(tmp_path / "x.npy", S16).tolist() == [[0, 1, 2], [3, 4, 5]]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "x.npy", np.array([Trap(tmp_path / "sprung")], object))
    with pytest.raises(InputError, match="pickled"):
        read_tensor(tmp_path / "x.npy", F16)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("x.npy", lambda good: good[:-1], "cut short"),
        ("x.npy", lambda good: good + good, "more than one array"),
        ("x.npy", lambda good: good[:20], "header is damaged"),
        ("x.npy", lambda good: good.replace(b"(4,), }" + b" " * 14, b"(400000000000000,), }"), "cut short"),
        ("x.npy", lambda good: good.replace(b"<f2", b"<i2"), "holds s16, but the kernel declares f16"),
        ("x.npy", lambda good: b"", "empty"),
        ("x.npz", lambda good: b"PK\x03\x04" + good, "zip archive"),
        ("x.csv", lambda good: b"1,2\n", "not in NumPy's .npy format"),
        ("x.bin", lambda good: b"abc", "3 bytes are no whole number of f16"),
        ("x.bin", lambda good: b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, name, change, message):
    np.save(tmp_path / "good.npy", np.zeros(4, np.float16))
    (tmp_path / name).write_bytes(change((tmp_path / "good.npy").read_bytes()))
    with pytest.raises(InputError, match=message):
        read_tensor(tmp_path / name, F16)


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "z.bin"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), writing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("z.bin", b"old")]


def test_links_and_permissions_survive_a_write(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with writing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["link.s"], "it is the source"),
        (["a", "./a"], "another output"),
        (["-", "-"], "another output"),
        (["."], "a folder"),
        (["new/a"], "no folder new"),
        ([""], "empty"),
    ],
)
def test_outputs_are_checked_beforehand(tmp_path, monkeypatch, outputs, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.s").touch()
    (tmp_path / "link.s").symlink_to("k.s")
    with pytest.raises(InputError, match=message):
        check_outputs(outputs, {"k.s": "the source"})
