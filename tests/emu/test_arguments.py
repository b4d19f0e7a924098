"""What a launch accepts as arguments, and what it works out from them."""

import ctypes

import ml_dtypes
import numpy as np
import pytest

from ascemu import InputError, assemble, load_chip
from ascemu.emu import bind_arguments, output_array, resolve_shapes

MATMUL = ".param m, u32\n.param k, u32\n.param n, u32\n.input a, f32, m, k\n.input b, f32, k, n\n.output c, f32, m, n"


def bind(source, blocks=None, **args):
    return bind_arguments(assemble(source), args, blocks, load_chip())


def zeros(*shape):
    return np.zeros(shape, np.float32)


def test_parameters_come_from_dimensions():
    bound = bind(MATMUL, a=zeros(2, 3), b=zeros(3, 5))
    assert bound.parameters == {"m": 2, "k": 3, "n": 5}
    assert (bound.shapes["c"], bound.sizes["c"], bound.blocks) == ((2, 5), 40, 1)


def test_flat_data_and_outputs_give_what_is_left():
    assert bind(MATMUL, a=zeros(6), b=zeros(15), k=3).parameters == {"m": 2, "k": 3, "n": 5}
    bound = bind(MATMUL, a=zeros(6), b=zeros(15), c=zeros(2, 5))
    assert (bound.parameters["k"], set(bound.arrays)) == (3, {"a", "b"})


@pytest.mark.parametrize(
    ("shape", "given", "n"), [("n * 2", (14,), 7), ("n, n", (49,), 7), ("n + 1, 4", (2, 2, 8), 7), ("n", (0,), 0)]
)
def test_formulas_are_solved(shape, given, n):
    assert bind(f".param n, u32, 99\n.input x, f32, {shape}", x=zeros(*given)).parameters == {"n": n}


def test_a_rounded_size_does_not_give_its_parameter():
    source = ".param n, u32\n.input x, f32, align(n, 8)"
    assert bind(source, x=zeros(16), n=9).shapes == {"x": (16,)}
    with pytest.raises(InputError, match="cannot work out n from x"):
        bind(source, x=zeros(16))


def test_defaults_fill_in_and_may_follow_other_parameters():
    source = ".param tiles, u32\n.param tile, u32, 4\n.param last, u32, tiles - 1\n.param eps, f32, 2\n"
    bound = bind(source + ".input x, f32, tiles * tile\n.blocks tiles", x=zeros(12))
    assert (bound.parameters, bound.blocks) == ({"tiles": 3, "tile": 4, "last": 2, "eps": 2.0}, 3)


def test_shapes_resolve_without_the_inputs():
    assert resolve_shapes(assemble(MATMUL), {"m": 2, "b": zeros(3, 5)}, None, load_chip()).shapes["a"] == (2, 3)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"a": zeros(2, 3)}, r"needs an array for b \(f32\[k, n\]\)"),
        ({"a": zeros(2, 3), "B": 1}, "did you mean b"),
        ({"a": zeros(2, 3), "b": zeros(4, 5)}, "b has 20 elements.*k = 3, from a"),
        ({"a": zeros(2, 3), "b": zeros(3, 5), "m": 4}, "a has 6 elements.*m = 4, given"),
        ({"a": zeros(3, 2), "b": zeros(3, 5), "m": 2, "k": 3}, "transposed"),
        ({"a": zeros(6), "b": zeros(15)}, "cannot work out m and k"),
        ({"a": np.zeros((2, 3)), "b": zeros(3, 5)}, "a holds float64, but the kernel declares f32"),
        ({"a": "a.npy", "b": zeros(3, 5)}, "needs an array of f32, not str"),
        ({"a": [[1, 2], [3]], "b": zeros(3, 5)}, "rows of equal length"),
        ({"a": [[1e40]], "b": zeros(1, 5)}, "too large for f32"),
        ({"m": -1}, "u32 holds whole numbers from 0 to 4294967295"),
        ({"m": 1.5}, "whole numbers"),
        ({"m": float("nan")}, "whole numbers"),
        ({"m": "3"}, "needs a number, not str"),
        ({"a": np.broadcast_to(zeros(1), (2**20, 1)), "b": np.broadcast_to(zeros(1), (1, 2**20))}, "910b1 has only"),
    ],
)
def test_wrong_arguments_are_refused_with_the_cause(args, message):
    with pytest.raises(InputError, match=message):
        bind(MATMUL, **args)


def test_tensors_must_fit_this_computer(monkeypatch):
    monkeypatch.setattr("ascemu.emu.arguments.host_memory", lambda: 1 << 20)
    with pytest.raises(InputError, match="this computer"):
        bind(".output z, u8, 1 << 21")


@pytest.mark.parametrize("blocks", [0, 65536, 1.5, "8", True])
def test_block_count_is_checked(blocks):
    with pytest.raises(InputError, match="1 to 65535"):
        bind("halt", blocks)


def test_a_requirement_names_its_line_and_values():
    with pytest.raises(InputError, match=r":2: .*n must be even.*n = 3, given"):
        bind('.param n, u32\n.require n % 2 == 0, "n must be even"', n=3)


def test_layout_and_byte_order_do_not_matter():
    plain = np.arange(6, dtype="<i2").reshape(2, 3)
    for x in (np.asfortranarray(plain), plain.astype(">i2"), plain.tolist(), memoryview(plain), plain[::-1][::-1]):
        assert bind(".input x, s16, 2, 3", x=x).arrays["x"].tobytes() == b"\0\0\1\0\2\0\3\0\4\0\5\0"
    assert np.shares_memory(bind(".input x, s16, 2, 3", x=plain).arrays["x"], plain)


def test_lists_keep_all_64_bits():
    assert bind(".input x, u64, 2", x=[2**64 - 1, 1]).arrays["x"].view("<u8").tolist() == [2**64 - 1, 1]


def test_s4_is_packed_low_half_first():
    kernel = assemble(".inout x, s4, 3")
    data = bind_arguments(kernel, {"x": np.int8([1, -2, -8])}, None, load_chip()).arrays["x"]
    assert data.tolist() == [0xE1, 0x08]
    assert output_array(kernel.tensors["x"], (3,), data).tolist() == [1, -2, -8]
    with pytest.raises(InputError, match="holds 8, but s4 holds -8 to 7"):
        bind(".input x, s4, 1", x=np.int8([8]))


class OnlyDLPack:
    def __init__(self, array, type_code=None):
        self.array, self.type_code = array, type_code

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self):
        capsule = self.array.__dlpack__()
        if self.type_code:
            pointer = ctypes.PYFUNCTYPE(ctypes.POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)
            pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor").contents.code = self.type_code
        return capsule


class Tensor(ctypes.Structure):
    """The start of dlpack.h's DLTensor."""

    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
    ]


def test_dlpack_also_carries_bf16():
    assert bind(".input x, s8, 2", x=OnlyDLPack(np.int8([1, -1]))).arrays["x"].tolist() == [1, 255]
    bits = np.array([1.5], ml_dtypes.bfloat16).view(np.uint16)
    assert bind(".input x, bf16, 1", x=OnlyDLPack(bits, type_code=4)).arrays["x"].tolist() == [0xC0, 0x3F]
