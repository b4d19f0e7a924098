"""Operators of several kernels, on one device."""

import ctypes

import ml_dtypes
import numpy as np
import pytest

import ascemu
from ascemu import Device, InputError

N = 4096
BF16 = ml_dtypes.bfloat16


def through_ub(work="", source="f16", result="f16", stored="sizeof(y)", role="output"):
    return ascemu.assemble(f"""
        .input  x, {source}, {N}
        .{role} y, {result}, {N}
        .buffer a, ub, {N * 4}
        .buffer b, ub, {N * 4}
        copy_gm_to_ubuf a, x, len_burst=sizeof(x) / 32
        pipe_barrier ALL
        {work or "copy_ubuf_to_ubuf b, a, len_burst=sizeof(x) / 32"}
        pipe_barrier ALL
        copy_ubuf_to_gm y, b, len_burst={stored} / 32
    """)


DOUBLE = through_ub("vadd.f16 b, a, a, 32")
SQUARE = through_ub("vmul.f16 b, a, a, 32")
X = (np.arange(N) % 23 - 11).astype(np.float16)


def codes(result):
    return [found.code for found in result.diagnostics]


def reads(result):
    traffic = [event.traffic for event in result.timeline.events if event.traffic and not event.traffic.is_write]
    return sum(each.hits for each in traffic), sum(each.misses for each in traffic)


def test_a_second_kernel_reads_what_the_first_left_in_gm_and_finds_it_in_l2():
    device = Device()
    between = device.empty(N, "f16")
    first = device.run(DOUBLE, {"x": X, "y": between}, trace=100)
    second = device.run(SQUARE, {"x": between}, trace=100)
    assert codes(first) == codes(second) == []
    np.testing.assert_array_equal(second.outputs["y"], (2 * X) ** 2)
    assert (reads(first), reads(second)) == ((0, N * 2 // 512), (N * 2 // 512, 0))


def test_a_repeated_launch_is_faster_only_on_the_devices_own_arrays():
    device = Device()
    x = device.array(X)
    cold, warm = (device.run(DOUBLE, {"x": x}).cycles for _ in range(2))
    assert warm < cold == ascemu.run(DOUBLE, {"x": X}).cycles
    again = [device.run(DOUBLE, {"x": X}) for _ in range(2)]
    assert [result.cycles for result in again] == [cold, cold]
    assert again[0].addresses == again[1].addresses


def test_bytes_that_the_first_kernel_left_unwritten_are_found_in_the_second():
    device = Device()
    between = device.empty(N, "f16")
    half = device.run(through_ub(stored="sizeof(y) / 2", role="workspace"), {"x": X, "y": between})
    assert codes(half) == []
    assert codes(device.run(SQUARE, {"x": between})) == ["uninitialized-read"]
    device.write(between.address + N, X[N // 2 :].tobytes())
    assert codes(device.run(SQUARE, {"x": between})) == []


def test_undefined_data_is_traced_to_the_kernel_that_made_it():
    careless = ascemu.assemble(
        f".workspace y, f16, {N}\nvabs.f16 0, 8192, 32\npipe_barrier ALL\ncopy_ubuf_to_gm y, 0, len_burst={N // 16}",
        file="careless.s",
    )
    device = Device()
    between = device.empty(N, "f16")
    assert device.run(careless, {"y": between}).ok
    (found,) = device.run(SQUARE, {"x": between}).diagnostics
    assert found.code == "uninitialized-read"
    assert [mark.location.file for mark in found.marks] == ["careless.s", "<text>"]
    assert found.lines[0] == 2


@pytest.mark.parametrize("options", [{}, {"replay": 0}])
def test_one_array_may_be_input_and_output(options):
    device = Device()
    x = device.array(X)
    before = np.asarray(x)
    results = [device.run(DOUBLE, {"x": x, "y": x}, **options) for _ in range(3)]
    assert [codes(result) for result in results] == [[]] * 3
    np.testing.assert_array_equal(np.asarray(x), 8 * X)
    # What was read earlier stays as it was.
    np.testing.assert_array_equal(before, X)
    np.testing.assert_array_equal(results[0].outputs["y"], 2 * X)


def test_work_in_place_can_race_between_cores():
    shift = ascemu.assemble("""
        .input  x, u8, 1536
        .output y, u8, 1536
        .blocks 2
        get_block_idx x1
        copy_gm_to_ubuf 0, x + 512 + x1 * 512, len_burst=16
        pipe_barrier ALL
        copy_ubuf_to_gm y + x1 * 512, 0, len_burst=16
    """)
    device = Device()
    x, y = (device.array(np.zeros(1536, np.uint8)) for _ in range(2))
    assert codes(device.run(shift, {"x": x, "y": y})) == []
    assert codes(device.run(shift, {"x": x, "y": x})) == ["cross-core-race"]


def test_bf16_stays_on_the_device_between_kernels():
    device, x = Device(), np.random.default_rng(0).normal(size=N).astype(np.float32)
    narrow = device.empty(N, "bf16")
    device.run(through_ub("vconv_f322bf16r b, a, 64", "f32", "bf16"), {"x": x, "y": narrow})
    wide = device.run(through_ub("vconv_bf162f32 b, a, 64", "bf16", "f32"), {"x": narrow}).outputs["y"]
    assert np.asarray(narrow).dtype == BF16
    np.testing.assert_array_equal(wide, x.astype(BF16).astype(np.float32))


def test_s4_is_packed_on_the_device():
    device, x = Device(), (np.arange(N) % 16 - 8).astype(np.int8)
    kernel, packed = through_ub(source="s4", result="s4"), device.array(x, "s4")
    assert device.read(packed.address, 2) == bytes([0x98, 0xBA])
    y = device.empty(N, "s4")
    assert device.run(kernel, {"x": packed, "y": y}).ok
    np.testing.assert_array_equal(np.asarray(y), x)
    with pytest.raises(InputError, match="declared as s4"):
        device.run(kernel, {"x": device.array(x)})


def test_a_freed_array_gives_its_room_back_and_cannot_be_used():
    device = Device(ascemu.load_chip("910b1").with_figures({"memory.gm": 1 << 20}))
    x, large = device.array(X), device.empty(1 << 19, "u8")
    with pytest.raises(InputError, match="global memory"):
        device.empty(1 << 19, "u8")
    device.free(large)
    device.empty(1 << 19, "u8")
    device.free(x)
    for use in (np.asarray, device.free, lambda x: device.run(DOUBLE, {"x": x})):
        with pytest.raises(InputError, match="was freed"):
            use(x)


def test_a_kernel_that_keeps_the_address_of_a_freed_array_is_out_of_bounds():
    device, peek = Device(), ascemu.assemble('.param p, u64\nld.gm.u8 x1, p\nprintf "%d", x1')
    array = device.array([7], "u8")
    assert device.run(peek, {"p": array.address}).stdout == "7"
    device.free(array)
    assert codes(device.run(peek, {"p": array.address})) == ["out-of-bounds"]


def test_an_array_of_another_device_is_refused_though_its_address_is_in_use():
    one, other = Device(), Device()
    mine, theirs = one.array(X), other.array(X)
    assert mine.address == theirs.address
    for use in (one.free, lambda x: one.run(DOUBLE, {"x": x})):
        with pytest.raises(InputError, match="another device"):
            use(theirs)
    assert one.run(DOUBLE, {"x": mine}).ok


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda d: d.empty(-1, "f16"), "whole numbers"),
        (lambda d: d.empty((2, 1.5), "f16"), "whole numbers"),
        (lambda d: d.empty(4, "f17"), "no type 'f17'"),
        (lambda d: d.empty(1 << 60, "f16"), "global memory"),
        (lambda d: d.array(np.zeros(4)), "no type float64"),
        (lambda d: d.array([1, 2]), "no element type"),
        (lambda d: d.array(X, "f32"), "holds f16"),
        (lambda d: d.read(d.allocate("a", 8), -1), "no allocation"),
        (lambda d: d.write(d.allocate("a", 8), np.zeros(8, np.int16)), "holds 16 bytes"),
        (lambda d: d.run(DOUBLE, {"x": X, "y": d.empty(N, "f32")}), "holds f32"),
        (lambda d: d.run(DOUBLE, {"x": X, "y": d.empty(N - 1, "f16")}), "4095 elements"),
        (lambda d: d.run(DOUBLE, X), "must be a dict"),
    ],
)
def test_wrong_use_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt(Device())


class OnlyArray:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


class OnlyInterface:
    def __init__(self, array):
        self.array, self.__array_interface__ = array, array.__array_interface__


class OnlyDlpack:
    """It also exports bf16, as PyTorch does and NumPy does not."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **options):
        if self.array.dtype != BF16:
            return self.array.__dlpack__(**options)
        capsule = self.array.view(np.uint16).__dlpack__()

        class Head(ctypes.Structure):  # of a DLTensor
            _fields_ = [("data", ctypes.c_void_p), ("device", ctypes.c_int32 * 2), ("ndim", ctypes.c_int32),
                        ("code", ctypes.c_uint8)]  # fmt: skip

        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        Head.from_address(pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")).code = 4
        return capsule


class LikeTorch(OnlyDlpack):
    """As a view whose negation is put off, it exports the values before that."""

    def __init__(self, array, is_neg=False):
        self.array, self.is_neg = array, is_neg

    def detach(self):
        return self

    def resolve_neg(self):
        return LikeTorch(-self.array) if self.is_neg else self


def test_a_negation_that_was_put_off_arrives():
    np.testing.assert_array_equal(Device().array(LikeTorch(X, is_neg=True)), -X)


def test_a_tensor_of_the_wrong_type_is_advised_in_its_own_words():
    with pytest.raises(InputError, match=r"\.to\(torch\.float16\)"):
        Device().run(through_ub(source="f16", result="f16"), {"x": LikeTorch(X.astype(np.float32))})


def test_layouts_take_bf16_over_dlpack():
    matrix = np.arange(512).reshape(16, 32).astype(BF16)
    fractals = ascemu.layouts.nd_to_nz(LikeTorch(matrix))
    assert fractals.dtype == BF16 and fractals.ravel().tolist() == [*matrix[:, :16].flat, *matrix[:, 16:].flat]


def test_a_device_array_leaves_over_dlpack():
    np.testing.assert_array_equal(np.from_dlpack(Device().array(X)), X)
    device = Device()
    again = device.array(device.array(X.astype(BF16)))
    assert again.dtype == BF16 and np.asarray(again).tolist() == X.astype(BF16).tolist()


@pytest.mark.parametrize(
    ("wrap", "dtype"), [(OnlyArray, "f16"), (OnlyInterface, "f16"), (OnlyDlpack, "f16"), (OnlyDlpack, "bf16")]
)
def test_inputs_come_by_any_protocol_and_in_any_layout(wrap, dtype):
    strided = np.repeat(X, 2).astype(BF16 if dtype == "bf16" else np.float16)[::2]
    device, kernel = Device(), through_ub(source=dtype, result=dtype)
    for x in (wrap(strided), device.array(wrap(strided))):
        y = device.run(kernel, {"x": x}).outputs["y"]
        assert y.dtype == strided.dtype
        np.testing.assert_array_equal(y.astype(np.float16), X)


def test_odd_arrays_come_back_as_they_went():
    device = Device()
    for host in (X.astype(">f2"), X.reshape(64, 64).T, np.float32(2.5), np.zeros((0, 3), np.int32)):
        back = np.asarray(device.array(host))
        assert back.shape == host.shape
        np.testing.assert_array_equal(back, host)
