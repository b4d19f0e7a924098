"""The library's elementwise calls against NumPy in f64, without automatic ordering and on dirty memory."""

import math
from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest
from ascemu.tools.cpp.toolchain import library

from ascemu.tools import cpp

BYTES = 16384
LEAST, MOST = -1, -2
UNTOUCHED = 77
SPECIAL = [0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 2.5, np.inf, -np.inf, np.nan]

pytestmark = pytest.mark.usefixtures("compiler")


def hashed(name):
    return reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(name.encode()), 0)


@cache
def program():
    return cpp.load(Path(__file__).parents[1] / "programs" / "library_maths.asc")


def launch(case, x, y=None, room=LEAST, z=UNTOUCHED):
    arrays = [np.resize(np.asarray(it, x.dtype), BYTES // x.itemsize) for it in (x, x if y is None else y, z)]
    arguments = [*(array.view("u1") for array in arrays), hashed(x.dtype.name), hashed(case), x.size, room]
    result = program().run(arguments, auto_sync=False, dirty=True)
    return result, result.outputs["z"].view(x.dtype)


def call(case, x, y=None, room=LEAST):
    result, z = launch(case, x, y, room)
    assert result.diagnostics == []
    assert (z[x.size :] == UNTOUCHED).all()
    return z[: x.size]


@np.vectorize
def lgamma(x):
    return np.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


def digamma(x):
    z = np.where(x < 0, 1 - x, x)
    far = z + 50
    direct = np.log(far) - 1 / (2 * far) - 1 / (12 * far**2) + 1 / (120 * far**4) - sum(1 / (z + k) for k in range(50))
    reflected = np.where(x == np.floor(x), np.nan, direct - np.pi / np.tan(np.pi * (x - np.rint(x))))
    return np.where(x < 0, reflected, np.where(x == 0, -1 / x, direct))


def swish(x, beta=1):
    return x / (1 + np.exp(-beta * x))


def gelu(x):
    return swish(x, np.sqrt(8 / np.pi) * (1 + 0.044715 * x**2))


def faster_gelu_v2(x):
    return x * (np.sign(x) * (-0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2 + 0.5) + 0.5)


class Function(NamedTuple):
    reference: Callable
    low: float
    high: float
    error: float
    """The most for floats, relative to the result or to `floor`, whichever is larger."""
    floor: float = 0
    has_special_values: bool = True
    """Whether infinities and NaN give what the reference gives."""
    half_error: float = 2**-11


HUGE = 3e38
FUNCTIONS = {
    "Sin": Function(np.sin, -65504, 65504, 3e-7),
    "Cos": Function(np.cos, -65504, 65504, 3e-7),
    "Tan": Function(np.tan, -65504, 65504, 5e-7),
    "Asin": Function(np.arcsin, -1, 1, 5e-7),
    "Acos": Function(np.arccos, -1, 1, 5e-7),
    "Atan": Function(np.arctan, -HUGE, HUGE, 4e-7),
    "Sinh": Function(np.sinh, -89, 89, 3e-7),
    "Cosh": Function(np.cosh, -89, 89, 3e-7),
    "Tanh": Function(np.tanh, -HUGE, HUGE, 2e-7, 1),
    "Asinh": Function(np.arcsinh, -65504, 65504, 7e-7),
    "Acosh": Function(np.arccosh, 1, 65504, 7e-7),
    "Atanh": Function(np.arctanh, -1, 1, 4e-7),
    "Exp": Function(np.exp, -87, 88, 3e-7),
    "Exp of 0 terms": Function(np.exp, -87, 88, 6e-8),
    "Exp of 2 terms": Function(lambda x: np.exp(x // 1) * (1 + x % 1 + (x % 1) ** 2 / 2), -87, 88, 3e-7, 0, False),
    "Log": Function(np.log, 0, HUGE, 6e-8),
    "Log2": Function(np.log2, 0, HUGE, 2e-7),
    "Log10": Function(np.log10, 0, HUGE, 2e-7, half_error=1.3e-3),
    "Power of x": Function(lambda x: x**3, -1000, 1000, 1e-5),
    "Power of 3": Function(lambda x: 3**x, -20, 20, 2e-6),
    "Erf": Function(np.vectorize(math.erf), -HUGE, HUGE, 6e-7),
    "Erfc": Function(np.vectorize(math.erfc), -10, 10, 7e-7),
    "Lgamma": Function(lgamma, -1e30, 1e30, 2e-6, 1),
    "Digamma": Function(digamma, -1e30, 1e30, 2e-6, 1),
    "Floor": Function(np.floor, -HUGE, HUGE, 0),
    "Ceil": Function(np.ceil, -HUGE, HUGE, 0),
    "Round": Function(np.rint, -HUGE, HUGE, 0),
    "Trunc": Function(np.trunc, -HUGE, HUGE, 0),
    "Frac": Function(lambda x: x - np.trunc(x), -HUGE, HUGE, 0),
    "Sign": Function(lambda x: 1.0 * (x > 0) - (x < 0), -HUGE, HUGE, 0),
    "ClampMax": Function(lambda x: np.minimum(x, 1.5), -HUGE, HUGE, 0),
    "ClampMin": Function(lambda x: np.maximum(x, 1.5), -HUGE, HUGE, 0),
    "Sigmoid": Function(lambda x: 1 / (1 + np.exp(-x)), -87, HUGE, 2e-7),
    "Silu": Function(swish, -HUGE, HUGE, 2e-7, 1, half_error=1.2e-3),
    "Swish": Function(lambda x: swish(x, 0.5), -HUGE, HUGE, 2e-7, 1, half_error=1.2e-3),
    "Gelu": Function(gelu, -HUGE, HUGE, 2e-7, 1),
    "FasterGelu": Function(lambda x: swish(x, 1.702), -HUGE, HUGE, 2e-7, 1),
    "FasterGeluV2": Function(faster_gelu_v2, -HUGE, HUGE, 2e-7, 1),
}
OF_TWO = {
    "Power": Function(np.power, -10, 10, 1e-5),
    "Fmod": Function(np.fmod, -100, 100, 0),
    "Axpy": Function(lambda x, y: 1.5 * x + y, -10, 10, 1e-6, 1),
    "GeGLU": Function(lambda x, y: x * gelu(y), -10, 10, 4e-7, 1),
    "SwiGLU": Function(lambda x, y: x * swish(y, 0.5), -10, 10, 4e-7, 1),
    "ReGlu": Function(lambda x, y: x * np.maximum(y, 0), -10, 10, 6e-8),
}


def samples(function, dtype, count):
    """A third each: even over the range, even over its part within 10 of zero, and even in the exponent."""
    random, most = np.random.default_rng(0), float(np.finfo(dtype).max)
    low, high = max(function.low, -most), min(function.high, most)
    spread = np.exp(random.uniform(np.log(max(low, 1e-9)), np.log(high), count))
    spread = np.where(-spread >= low, spread * random.choice([-1, 1], count), spread)
    kinds = random.uniform(low, high, count), random.uniform(max(low, -10), min(high, 10), count), spread
    return np.choose(np.arange(count) % 3, kinds).astype(dtype)


def errors(function, got, *inputs):
    """Where the rounded reference is not finite, the result must be the same."""
    with np.errstate(all="ignore"):
        expected = function.reference(*(it.astype("f8") for it in inputs))
        rounded = expected.astype(got.dtype)
        scale = np.maximum(abs(expected), max(function.floor, float(np.finfo(got.dtype).tiny)))
        is_same = (got == rounded) | np.isnan(got) & np.isnan(rounded)
        return np.where(np.isfinite(rounded), abs(got - expected) / scale, np.where(is_same, 0, np.inf))


def assert_close(function, got, *inputs):
    limit = function.error + (function.half_error if got.dtype == "f2" and function.error else 0)
    wrong = ~(errors(function, got, *inputs) <= limit)
    assert not wrong.any(), ([it[wrong] for it in inputs], got[wrong])


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_with_the_least_scratch(name, dtype):
    function = FUNCTIONS[name]
    x = samples(function, dtype, 139)
    if function.has_special_values:
        x[: len(SPECIAL)] = SPECIAL
    assert_close(function, call(name, x), x)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize("name", OF_TWO)
def test_a_function_of_two(name, dtype):
    function = OF_TWO[name]
    x, y = np.random.default_rng(1).uniform(function.low, function.high, (2, 139)).astype(dtype)
    assert_close(function, call(name, x, y), x, y)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize("name", ["Power", "Fmod"])
def test_all_pairs_of_special_values(name, dtype):
    x, y = (it.ravel().astype(dtype) for it in np.meshgrid(SPECIAL, SPECIAL))
    got = call(name, x, y, MOST)
    assert_close(OF_TWO[name], got, x, y)
    with np.errstate(all="ignore"):
        expected = OF_TWO[name].reference(x.astype("f8"), y.astype("f8"))
    assert (np.signbit(got) == np.signbit(expected))[expected == 0].all()


def test_a_remainder_whose_quotient_rounds_up():
    y = np.random.default_rng(2).uniform(0.1, 9, 200).astype("f4")
    x = y * np.arange(1, 2_000_000, 10_000, dtype="f4")
    np.testing.assert_array_equal(call("Fmod", x, y, MOST), np.fmod(x, y))


@pytest.mark.parametrize(("name", "x"), [("Tanh", 1e30), ("Erf", 1e30), ("Cos", 0), ("Sigmoid", 100), ("Sign", 1e-45)])
def test_a_limit_is_exactly_one(name, x):
    assert call(name, np.array([x], "f4")) == 1


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_many_repeats_with_the_most_scratch(dtype):
    x = samples(FUNCTIONS["Erf"], dtype, 4001)
    assert_close(FUNCTIONS["Erf"], call("Erf", x, room=MOST), x)


def test_powers_of_integers_wrap():
    x, y = np.meshgrid([-7, -2, -1, 0, 1, 2, 3, 2**31 - 1], [-3, -2, 0, 1, 2, 5, 21, 2**30 + 1])
    x, y = x.ravel().astype("i4"), y.ravel().astype("i4")
    expected = np.where((y < 0) & (abs(x) != 1), 0, x ** abs(y))
    np.testing.assert_array_equal(call("Power", x, y), expected)
    np.testing.assert_array_equal(call("Power of x", x), x**3)
    np.testing.assert_array_equal(call("Power of 3", abs(y)), np.int32(3) ** abs(y))


def test_xor():
    x, y = np.random.default_rng(3).integers(-(2**15), 2**15, (2, 333)).astype("i2")
    np.testing.assert_array_equal(call("Xor", x, y), x ^ y)


def test_reglu_of_bfloat16():
    x, y = np.random.default_rng(4).uniform(-9, 9, (2, 333)).astype(ml_dtypes.bfloat16)
    np.testing.assert_array_equal(call("ReGlu", x, y), (x.astype("f4") * np.maximum(y.astype("f4"), 0)).astype(x.dtype))


@pytest.mark.parametrize(("dtype", "count"), [("f4", 5), ("f4", 1003), ("f2", 333), ("i4", 64), ("i2", 17)])
def test_progressions(dtype, count):
    np.testing.assert_array_equal(call("Arange", np.zeros(count, dtype)), -7 + 3 * np.arange(count))
    np.testing.assert_array_equal(call("ArithProgression", np.zeros(count, dtype)), 5 + np.arange(count))


X = np.linspace(-3, 3, 200, dtype="f4")


@pytest.mark.parametrize(
    ("case", "reference"),
    [("whole tensors", np.sin), ("two calls on the stack", np.cos), ("reusing", np.sin), ("its own Sigmoid", np.abs)],
)
def test_other_forms(case, reference):
    np.testing.assert_allclose(call(case, X), reference(X), atol=3e-7)


def test_a_source_that_was_given_up_is_undefined():
    assert [it.code for it in launch("reused source", X)[0].diagnostics] == ["uninitialized-read"]


def test_scratch_past_the_most_is_left_alone():
    np.testing.assert_allclose(call("scratch before the source", X), np.tanh(X), atol=3e-7)


@pytest.mark.parametrize(
    ("case", "reference", "found"), [("Tanh in place", np.tanh, []), ("Sin in place", np.sin, ["overlap"])]
)
def test_in_place(case, reference, found):
    result, z = launch(case, X, z=X)
    assert result.ok
    assert [it.code for it in result.diagnostics] == found
    np.testing.assert_allclose(z[: X.size], reference(X), atol=3e-7)


@pytest.mark.parametrize(
    ("case", "room", "code", "words"),
    [
        ("Erf", 736, "out-of-bounds", "Erf needs at least 768 bytes"),
        ("Silu in place", 0, "overlap", "destination of Silu overlaps a source"),
        ("shifted", 0, "overlap", "destination of Tanh overlaps a source"),
        ("scratch on the source", 0, "overlap", "scratch of Tanh overlaps"),
        ("no barrier", LEAST, "missing-barrier", "V reads"),
    ],
)
def test_misuse_is_an_error(case, room, code, words):
    result, _ = launch(case, X, room=room)
    assert not result.ok
    assert any(it.code == code and words in it.message for it in result.diagnostics)


@pytest.mark.parametrize(
    ("text", "is_chosen"),
    [
        ("Exp(a, b, f(1, 2)); Exp<T, false>(a, b, m, 1, {1, 1, 8, 8}); Ceil(a, b); Axpy(a, b, c, n);", False),
        ("Exp<PrimT<T>, 10>(a, b, n);", True),
        ("Ceil (a, b[f(1, 2)], n);", True),
        ("Axpy(a, b, c, tmp, n);", True),
        ("template <class T> T* Pattern(int n); struct PadParams { int left; };", False),
        ("class Cosh { void run() { AscendC::Cosh(a, b, n); } };", True),
        ("ReduceSum<float, AscendC::Pattern::Reduce::AR>(a, b, shape, true);", True),
    ],
)
def test_the_same_names_for_other_things_bring_no_header(text, is_chosen):
    assert bool(library.flags_for(f'# 1 "kernel.asc"\n{text}')) == is_chosen
