from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from numpy import float32, int8, int16, int32, int64, uint8, uint32

import ascemu

HERE = Path(__file__).parent
E4M3, E5M2 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2
X, Y = (np.random.default_rng(0).normal(0, 9, (2, 512))).astype(float32)
N = 300


def bytes_of(array):
    return np.ascontiguousarray(array).ravel().view(uint8)


def x(dtype, count=N):
    return X.view(dtype)[:count]


def y(dtype, count=N):
    return Y.view(dtype)[:count]


def two(first, second, start):
    return np.concatenate([first, np.zeros(start - len(first), first.dtype), second])


def scattered():
    into = np.zeros(3 * N, int16)
    into[1::3] = x(int16)
    return into


ZIPPED, JOINED = np.stack([x(int16), y(int16)], 1).ravel(), np.concatenate([x(int16), y(int16)])
PRODUCTS = (x(uint32, 100).astype(np.uint64) * y(uint32, 100)).view(uint32)
VECTOR_CASES = {
    0: (X + Y)[:N] * 2,
    1: x(int8) + y(int8),
    2: 3 - X[:N],
    3: X[:N] / 4,
    4: X[5] - Y[:N],
    5: X[:N] * Y[3],
    6: x(uint8) + uint8(200),
    7: -X[:N],
    8: x(uint32) & y(uint32),
    9: np.floor(X[:N]),
    10: X[:N].astype(E4M3),
    11: x(int8).astype(int32),
    12: np.full(50, 0x123456789A, int64),
    13: two(ZIPPED[:N], ZIPPED[N:], 304),
    14: two(JOINED[::2], JOINED[1::2], 304),
    15: scattered(),
    16: np.packbits(X[:256] < Y[1], bitorder="little"),
    17: two(PRODUCTS[::2], PRODUCTS[1::2], 128),
    19: x(int64, 75) + y(int64, 75),
    20: np.append(x(uint8, 72).reshape(3, 24)[:, :20], np.full(4, 9, uint8)),
    21: x(uint8, 768).reshape(3, 4, 64)[:, :2, :32],
    22: np.pad(x(int16, 35).reshape(5, 7).T, ((0, 1), (1, 2)), "edge"),
    23: x(int64, 24).reshape(4, 6).T,
    24: x(int16, 35).reshape(5, 7).T,
    25: x(uint8, 400).reshape(4, 100)[:, :32],
}


@pytest.fixture(scope="module")
def vector(compiler):
    kernel = ascemu.load(HERE / "vector.asc", chip="950pr")
    return lambda what: kernel.run([bytes_of(X), bytes_of(Y), np.zeros(2048, uint8), what])


@pytest.mark.parametrize("what", VECTOR_CASES)
def test_a_call_writes_its_result_and_nothing_else(vector, what):
    result, want = vector(what), bytes_of(VECTOR_CASES[what])
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["z"], np.pad(want, (0, 2048 - len(want))))


def test_a_call_outside_the_lock_races(vector):
    assert {found.code for found in vector(30).diagnostics} == {"race"}


def test_a_conversion_that_is_not_emulated_is_refused(vector):
    with pytest.raises(ascemu.AssemblyError, match="Cast from s8 to bf16 with CAST_NONE is not emulated"):
        vector(18)


def whole_numbers(seed, *shape):
    """Small enough for every type, and for exact sums."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(float32)


A, B = whole_numbers(1, 32, 64), whole_numbers(2, 48, 64)
SCALES = np.random.default_rng(3).integers(125, 130, (80, 2)).astype(uint8)


@pytest.fixture(scope="module")
def by_hand(compiler):
    kernel = ascemu.load(HERE / "cube.asc", name="by_hand", chip="950pr")

    def run(what, a=A):
        operands = (a.astype(E4M3), B.astype(E5M2), SCALES)
        return kernel.run([*map(bytes_of, operands), np.zeros(32 * 48, float32), what])

    return run


SCALED = np.concatenate([A, B]) * (2.0 ** (SCALES - 127.0)).repeat(32, 1)


@pytest.mark.parametrize(
    ("what", "a", "want"),
    [(0, A, A @ B.T), (1, A.T, B @ A.T), (2, A, SCALED[:32] @ SCALED[32:].T), (3, A, A @ B.T)],
    ids=["by rows", "by columns", "with scales", "through the vector cores"],
)
def test_products(by_hand, what, a, want):
    result = by_hand(what, a)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["c"], want.ravel())


def test_a_vector_core_must_wait_for_the_fixpipe(by_hand):
    assert "cross-core-race" in {found.code for found in by_hand(4).diagnostics}


@pytest.fixture(scope="module")
def by_library(compiler):
    return ascemu.load(HERE / "cube.asc", name="by_library", chip="950pr")


@pytest.mark.parametrize("is_turned", [0, 1])
@pytest.mark.parametrize("types", [(E4M3, E5M2, ml_dtypes.bfloat16), (np.float16,) * 3, (float32,) * 3])
def test_matmul_with_ragged_tiles_and_a_bias(by_library, types, is_turned):
    m, n, k = 70, 53, 75
    a, b, bias = whole_numbers(4, m, k), whole_numbers(5, n, k), whole_numbers(6, n)
    stored = (a.T, b.T, bias) if is_turned else (a, b, bias)
    operands = [bytes_of(array.astype(dtype)) for array, dtype in zip(stored, types, strict=True)]
    result = by_library.run([*operands, np.zeros(m * n, float32), m, n, k, np.dtype(types[0]).itemsize, is_turned])
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["c"], (a @ b.T + bias).ravel())


@pytest.fixture(scope="module")
def with_scales(compiler):
    return ascemu.load(HERE / "cube.asc", name="with_scales", chip="950pr")


@pytest.mark.parametrize("is_turned", [0, 1])
@pytest.mark.parametrize("bits", [8, 4])
def test_matmul_with_mx_scales(with_scales, bits, is_turned):
    m, n, k = 70, 54, 320
    a, b = (whole_numbers(seed, count, k).clip(-4, 4) for seed, count in ((8, m), (9, n)))
    powers = np.random.default_rng(10).integers(-2, 3, (m + n, k // 32))
    pairs = np.split((powers + 127).astype(uint8).view(int16), [m])
    scales = np.concatenate([bytes_of(it.T if is_turned else it) for it in pairs])
    types = (E4M3, E5M2) if bits == 8 else (ml_dtypes.float4_e2m1fn,) * 2
    operands = [bytes_of((it.T if is_turned else it).astype(dtype)) for it, dtype in zip((a, b), types, strict=True)]
    if bits == 4:
        operands = [it[::2] | it[1::2] << 4 for it in operands]
    result = with_scales.run([*operands, scales, np.zeros(m * n, float32), m, n, k, bits, is_turned])
    scaled = np.concatenate([a, b]) * (2.0**powers).repeat(32, 1)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["c"], (scaled[:m] @ scaled[m:].T).ravel())


def test_matmul_serves_a_vector_core_whose_operand_has_padded_rows(compiler):
    kernel = ascemu.load(HERE / "cube.asc", name="served", chip="950pr")
    a, b = whole_numbers(7, 2, 31, 31)
    result = kernel.run([a.astype("f2"), b.astype("f2"), np.zeros((31, 31), float32), np.zeros(16 << 20, uint8)])
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["c"], a @ b)
