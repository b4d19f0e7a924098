"""The library's quantisation and masks against NumPy, without automatic ordering and on dirty memory."""

from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16

from ascemu.tools import cpp

BYTES = 16384
LEAST, MOST = -1, -2

pytestmark = pytest.mark.usefixtures("compiler")
either_room = pytest.mark.parametrize("room", [LEAST, MOST])


@pytest.fixture
def random():
    return np.random.default_rng(5)


@cache
def program():
    return cpp.load(Path(__file__).parents[1] / "programs" / "library_quant.asc")


def padded(*arrays):
    """Each at the start of its share of a buffer."""
    return np.frombuffer(b"".join(it.tobytes().ljust(BYTES // len(arrays), b"\x55") for it in arrays), "u1")


def launch(case, types, x, ys, shape, other=0, room=LEAST):
    names = [reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, it.encode()[::-1], 0) for it in (types, case)]
    z = x if "in place" in case else np.zeros(0)
    arguments = [padded(x), padded(*ys), padded(z), *names, *shape, other, room]
    return program().run(arguments, auto_sync=False, dirty=True)


def assert_gives(result, expected):
    """And nothing else is written."""
    assert result.diagnostics == []
    bits = f"u{expected.itemsize}"
    np.testing.assert_array_equal(result.outputs["z"].view(bits), padded(expected).view(bits))


def quantized(x, scale, offset):
    return np.rint(np.float16(x) * np.float16(scale) + np.float16(offset)).clip(-128, 127).astype("i1")


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    ("case", "count"), [("quant", 777), ("quant on the stack", 777), ("quant by a configuration", 64)]
)
def test_quant_by_scalars(random, case, count, dtype):
    x = random.uniform(-70, 70, 777).astype(dtype)
    assert_gives(launch(case, dtype, x, [x], (1, 777)), quantized(x, 2.5, 0.9)[:count])


@either_room
@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("shape", [(11, 32), (3, 352)])
def test_quant_by_channels(random, shape, dtype, room):
    x, ys = random.uniform(-70, 70, shape).astype(dtype), random.uniform(-3, 3, (2, shape[1])).astype(dtype)
    assert_gives(launch("quant by scales", dtype, x, ys, shape, room=room), quantized(x, ys[0], 0.9))
    assert_gives(launch("quant by both", dtype, x, ys, shape, room=room), quantized(x, *ys))
    result = launch("quant in place", dtype, x, ys, shape, room=room)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["z"].view("i1")[: x.size], quantized(x, *ys).ravel())


@pytest.mark.parametrize("types", ["float16 uint64", "float32 bfloat16", "bfloat16 float32"])
@pytest.mark.parametrize(
    ("case", "shape", "count", "counted_as", "room"),
    [
        ("dequant", (5, 8), 5, (5, 8), LEAST),
        ("dequant", (7, 152), 147, (7, 152), LEAST),
        ("dequant", (7, 152), 147, (7, 152), MOST),
        ("dequant", (1, 96), 32, (3, 32), LEAST),
        ("dequant of many rows", (1, 96), 32, (1, 96), 0),
        ("dequant of all", (3, 48), 48, (3, 48), LEAST),
    ],
)
def test_dequant(random, types, case, shape, count, counted_as, room):
    to, by = types.split()
    x = random.integers(-9999, 9999, counted_as).astype("i4")
    scale = random.uniform(-2, 2, count).astype(bfloat16 if by == "bfloat16" else "f4")
    y = scale.view("u4") + np.uint64(1 << 46) if by == "uint64" else scale
    pitch = x.shape[1] + (0 if to == "float32" else -x.shape[1] % 16)
    expected = padded(np.zeros(0)).view(to)[: len(x) * pitch].reshape(-1, pitch).copy()
    expected[:, :count] = x[:, :count].astype("f4") * scale.astype("f4")
    assert_gives(launch(case, types, x, [y], shape, count, room), expected)


def test_dequant_by_a_scalar(random):
    x = random.integers(-9999, 9999, (5, 48)).astype("i4")
    expected = (x.astype("f4") * np.float32(0.75)).astype(bfloat16)
    assert_gives(launch("dequant by a scalar", "bfloat16 float32", x, [x], x.shape, 48), expected)


@pytest.mark.parametrize(
    "types", ["float16 int8 False", "float16 int4 True", "bfloat16 int4 False", "bfloat16 int8 True"]
)
@pytest.mark.parametrize(
    ("shape", "groups", "room"), [((6, 384), 1, LEAST), ((42, 64), 2, LEAST), ((42, 192), 3, MOST)]
)
def test_antiquant(random, types, shape, groups, room):
    to, source, is_transposed = types.split()
    axis, wide = int(is_transposed == "True"), "f2" if to == "float16" else "f4"
    x = random.integers(-8, 8, shape).astype("i1")
    stored = x[:, ::2] & 15 | x[:, 1::2] << 4 if source == "int4" else x
    ys = random.uniform(-2, 2, (2, shape[0], groups) if axis else (2, groups, shape[1])).astype(to)
    scale, offset = ys.astype(wide).repeat(shape[axis] // groups, axis + 1)
    x = x.astype(wide)
    for case, expected in [
        ("antiquant", (x + offset) * scale),
        ("antiquant by scales", x * scale),
        ("antiquant by scalars", (x + 3) * 0.75),
    ]:
        assert_gives(launch(case, types, stored, ys, shape, groups, room), expected.astype(to))


def test_a_transposed_antiquant_to_half_needs_no_scratch(random):
    x, ys = random.integers(0, 8, (3, 64)).astype("i1"), random.uniform(1, 2, (2, 3, 1)).astype("f2")
    result = launch("antiquant", "float16 int4 True", x[:, ::2] | x[:, 1::2] << 4, ys, x.shape, 1, room=0)
    assert_gives(result, (x.astype("f2") + ys[1]) * ys[0])


@pytest.mark.parametrize("types", ["float16 bool", "float16 int32", "float32 uint8", "float32 uint16"])
@pytest.mark.parametrize(
    ("shape", "pitch", "room"), [((7, 96), 96, LEAST), ((21, 48), 64, MOST), ((2, 592), 608, LEAST)]
)
def test_select(random, types, shape, pitch, room):
    dtype, flags = types.split()
    x = random.choice([np.nan, np.inf, -0.0, 1.5, 7], shape).astype(dtype)
    mask = random.choice([0, 0, 1, 128, 2**15, -(2**31)], (shape[0], pitch)).astype(flags)
    is_zero, scalar = mask[:, : shape[1]] == 0, x.dtype.type(-5)
    assert_gives(launch("select", types, x, [mask], shape, pitch, room), np.where(is_zero, x, scalar))
    assert_gives(launch("select a scalar first", types, x, [mask], shape, pitch, room), np.where(is_zero, scalar, x))


@pytest.mark.parametrize(
    ("case", "types", "shape", "pitch", "has_bits"),
    [
        ("drop out", "float16 bool", (5, 96), 96, False),
        ("drop out", "float32 uint8", (5, 24), 32, False),
        ("drop out", "float32 uint8", (5, 72), 9, True),
        ("drop out", "float16 bool", (5, 176), 32, True),
        ("drop out by padded bits", "float32 uint8", (5, 24), 32, True),
    ],
)
def test_drop_out(random, case, types, shape, pitch, has_bits):
    x = random.uniform(-9, 9, shape).astype(types.split()[0])
    mask = random.integers(0, 256 if has_bits else 2, (shape[0], pitch)).astype("u1")
    kept = np.unpackbits(mask, axis=1, bitorder="little") if has_bits else mask
    assert_gives(launch(case, types, x, [mask], shape, pitch), np.where(kept[:, : shape[1]], x * 4, 0))


@pytest.mark.parametrize(
    ("case", "types", "shape", "other", "room", "code", "words"),
    [
        ("quant", "float16", (1, 64), 0, 480, "out-of-bounds", "AscendQuant needs at least 512"),
        ("select", "float16 bool", (1, 64), 64, 992, "out-of-bounds", "Select needs at least 1024"),
        ("quant by both", "float16", (2, 48), 0, LEAST, "trap", "scaleCount must be a multiple of 32"),
        ("dequant", "float16 uint64", (2, 8), 9, LEAST, "trap", "calCount from 1 to n"),
        ("antiquant", "float16 int8 False", (5, 32), 2, LEAST, "trap", "groups must divide k"),
        ("select", "float16 bool", (2, 64), 32, LEAST, "trap", "no shorter than the source's"),
    ],
)
def test_misuse_is_an_error(case, types, shape, other, room, code, words):
    x = np.zeros(0)
    assert any(
        it.code == code and words in str(it) for it in launch(case, types, x, [x], shape, other, room).diagnostics
    )
