"""AscendC::Reg and the register part of the C API, against NumPy."""

import re

import ml_dtypes
import numpy as np
import pytest

import ascemu

from ..conftest import PROGRAMS

PROGRAM = PROGRAMS / "a5_reg.asc"
SCENARIOS = re.findall(r"(?m)^ +SCENARIO\((\w+)\)", PROGRAM.read_text())
RANDOM = np.random.default_rng(950)
F, G = (RANDOM.integers(-400, 400, (2, 128)) / 8).astype(np.float32)
H = (RANDOM.integers(1, 400, 256) / 8).astype(np.float16)
SHORT, OTHER_SHORT = RANDOM.integers(-999, 999, (2, 256), np.int16)
INT, DIVISOR = RANDOM.integers(-(10**6), 10**6, 128, np.int32), RANDOM.integers(1, 99, 128, np.int32)
LONG, OTHER = RANDOM.integers(-(2**63), 2**63, (2, 64), np.int64)
OTHER[::4] = LONG[::4] ^ (OTHER[::4] & 0xFFFFFFFF)  # the low halves must decide
NARROWER = OTHER >> np.arange(64) | 1
COUNTS = np.array([*range(0, 56), 63, 64, 65, 2**32, 32, 0, 0, 0])
PLACES = RANDOM.permutation(32)
BYTES = np.arange(256, dtype=np.uint8)[::-1]
TINY = RANDOM.integers(1, 1 << 24, 64, np.uint32).view(np.float32)
"""Half of them are subnormal."""


@pytest.fixture(scope="module")
def launch(compiler):
    kernel = ascemu.load(PROGRAM, chip="950pr")

    def call(name, a, b=None):
        memory = np.zeros(2560, np.uint8)
        for start, values in ((0, a), (1024, a if b is None else b)):
            memory[start : start + values.nbytes] = np.ascontiguousarray(values).view(np.uint8)
        return kernel.run([memory, np.zeros(512, np.uint8), SCENARIOS.index(name)])

    return call


@pytest.fixture
def run(launch):
    def call(name, a, b=None, dtype=None):
        result = launch(name, a, b)
        assert result.diagnostics == []
        return result.outputs["z"].view(dtype or a.dtype)

    return call


def masked(values, lanes, rest=None):
    """The last three lanes are off."""
    return np.concatenate([values[: lanes - 3], np.zeros(3, values.dtype) if rest is None else rest[lanes - 3 : lanes]])


def woven(*parts):
    return np.stack(np.broadcast_arrays(*parts), axis=-1).reshape(-1)


def toward_zero(a, b):
    return np.array(
        [abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) for x, y in zip(a.tolist(), b.tolist(), strict=False)]
    )


UNSIGNED, OTHER_UNSIGNED = LONG.view(np.uint64), OTHER.view(np.uint64)
SMALL_HALVES = np.arange(1, 2048, 16, dtype=np.uint16).view(np.float16)
POWERS = np.float16(2) ** (np.arange(128) % 20 - 10).astype(np.float16)
SMALL, OTHER_SMALL = RANDOM.integers(-9, 9, (2, 256)).astype(np.float16)
PRODUCTS = (SMALL.astype(np.float32).view(np.complex64) * OTHER_SMALL.astype(np.float32).view(np.complex64))[:64]
EXACT = {
    "add": (F, G, masked(F + G, 64)),
    "merging_max": (SHORT, OTHER_SHORT, masked(OTHER_SHORT, 128, SHORT)),
    "muls": (H, H, masked(H * 3, 128)),
    "axpy": (F, G, masked(F + 2 * G, 64)),
    "mul_dst_add": (F, G, masked(F * G + G, 64)),
    "divide": (INT, DIVISOR, masked(toward_zero(INT, DIVISOR).astype(np.int32), 64)),
    "select": (F, G, masked(np.where(F < 0, G, F), 64, F)),
    "truncate": (F, F, masked(np.ceil(F), 64)),
    "log2": (POWERS, POWERS, masked(np.log2(POWERS), 128)),
    "sum": (INT, INT, np.int32([INT[:61].sum(), 0])),
    "block_max": (F, F, masked(F, 64, np.full(64, -np.inf, np.float32)).reshape(8, 8).max(axis=1)),
    "whole_sqrt": (TINY, TINY, masked(np.sqrt(TINY), 64)),
    "whole_half_sqrt": (SMALL_HALVES, SMALL_HALVES, masked(np.sqrt(SMALL_HALVES), 128)),
    "long_add": (LONG, OTHER, masked(LONG + OTHER, 32)),
    "long_sub": (UNSIGNED, OTHER_UNSIGNED, masked(UNSIGNED - OTHER_UNSIGNED, 64)),
    "long_mul": (LONG, OTHER, masked(LONG * OTHER, 64)),
    "long_div": (LONG, NARROWER[::2], masked(toward_zero(LONG, NARROWER[::2]), 32)),
    "long_axpy": (LONG, OTHER, masked(LONG - 3 * OTHER, 32)),
    "long_min": (LONG, OTHER, masked(np.minimum(LONG, OTHER), 32, LONG)),
    "long_abs": (LONG, LONG, masked(abs(LONG), 32)),
    "long_left": (LONG, COUNTS, masked(np.where(COUNTS < 64, LONG << (COUNTS & 63), 0), 64)),
    "long_right": (LONG, COUNTS, masked(LONG >> np.minimum(COUNTS, 63), 64)),
    "long_rights": (UNSIGNED, UNSIGNED, masked(UNSIGNED >> np.uint64(7), 32)),
    "long_select": (LONG, OTHER, masked(np.maximum(LONG, OTHER), 32, OTHER)),
    "long_sum": (LONG, LONG, np.int64([LONG[:29].sum(), 0])),
    "long_max": (LONG, LONG, np.int64([LONG[:61].max(), LONG[:61].argmax(), 0])),
    "long_arange": (LONG, LONG, 0xFFFFFFF0 + np.arange(32)[::-1]),
    "long_duplicate": (LONG, LONG, masked(np.full(32, -5), 32)),
    "long_interleave": (LONG, OTHER, woven(LONG[16:32], OTHER[16:32])),
    "long_deinterleave": (LONG, OTHER, np.concatenate([LONG[1:32:2], OTHER[1:32:2]])),
    "long_gather": (LONG, PLACES, masked(LONG[PLACES], 32)),
    "long_scatter": (LONG, PLACES, np.concatenate([LONG[:32], masked(LONG, 32)[np.argsort(PLACES)]])),
    "complex_mul": (SMALL, OTHER_SMALL, masked(PRODUCTS, 64).view(np.float32).astype(np.float16)),
    "complex_abs": (F, F, np.pad(np.sqrt(F[:58:2] ** 2 + F[1:58:2] ** 2), (0, 35))),
    "complex_adds": (SMALL, SMALL, (SMALL + np.tile(np.float16([1, 2]), 128))[:250]),
    "half_to_float": (H, H, H[1:128:2].astype(np.float32)),
    "byte_to_int": (BYTES, BYTES, BYTES.view(np.int8)[2::4].astype(np.int32)),
    "float_to_short": (F * 999, F, woven(0, np.floor(F[:64] * 999).clip(-32768, 32767)).astype(np.int16)),
    "float_to_e4m3": (F, F, F[:64].astype(ml_dtypes.float8_e4m3fn).view(np.uint8).astype(np.uint32)),
    "bf16_to_e8m0": (SHORT * 31, SHORT, (SHORT * 31)[:128] >> 7 & 255),
    "e8m0_to_bf16": (BYTES, BYTES, np.uint16([0x7FC0, *BYTES[2::2].astype(int) << 7])),
    "int4_to_half": (BYTES, BYTES, ((woven(BYTES[::4] & 15, BYTES[::4] >> 4) ^ 8).astype(np.float16) - 8)),
    "int_to_long": (INT, INT, INT[:64].astype(np.int64)),
    "long_to_float": (LONG, LONG, LONG.astype(np.float32)),
    "older_names": (SHORT, SHORT, SHORT[[0, 5]].repeat(128)),
    "two_at_once": (SHORT, SHORT, woven(SHORT[1::2], SHORT[::2])),
    "address_registers": (SHORT, SHORT, np.concatenate([SHORT[32:160], SHORT[48:176]])),
    "blocks": (SHORT, SHORT, np.pad(SHORT.reshape(16, 16)[::2].reshape(-1), 32)),
    "streams": (SHORT, SHORT, np.pad(SHORT[3:66], 1)),
    "long_stream": (LONG, LONG, np.pad(LONG[1:51], 3)),
    "squeeze": (SHORT, SHORT, np.pad(SHORT[:128][SHORT[:128] > 0], (0, 1))),
    "masks": (SHORT, OTHER_SHORT, (SHORT & ~OTHER_SHORT)[:16]),
    "c_tail": (F, G, np.pad((F[:100] + G[2]) * 2, (0, 28))),
    "c_convert": (F / 3, F, (F / 3)[:64].astype(np.float16)),
    "c_first": (F, F, np.float32([0, 0, 0, F[1:65][F[1:65] < 0].max(), 0])),
    "c_loops": (F, F, F[:64].reshape(4, 2, 8).transpose(1, 0, 2).reshape(-1)),
}


@pytest.mark.parametrize("name", EXACT)
def test_a_call_gives_what_numpy_does(run, name):
    a, b, expected = EXACT[name]
    assert run(name, a, b, expected.dtype)[: len(expected)].tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("name", "values", "function"),
    [("whole_exp", np.linspace(-105, -80, 64, dtype=np.float32), np.exp), ("whole_ln", TINY, np.log)],
)
def test_a_function_that_keeps_subnormals_is_within_one_ulp(run, name, values, function):
    expected = masked(function(values.astype(float)).astype(np.float32), 64)
    np.testing.assert_array_max_ulp(run(name, values)[:64], expected, 1)


def test_a_division_that_keeps_subnormals_rounds_once(run):
    anything = np.random.default_rng(1).integers(0, 0x7F800000, (2, 64), np.uint32).view(np.float32)
    special = np.resize(np.float32([0, 1e-45, -1e-39, 1, 3e38, np.inf, np.nan, -3]), 64)
    near_one = np.linspace(-3, 3, 64, dtype=np.float32)
    for a, b in ((TINY, near_one), (TINY, TINY[::-1]), (near_one, TINY), anything, (special, special.repeat(8)[:64])):
        with np.errstate(all="ignore"):
            np.testing.assert_array_equal(run("whole_div", a, b)[:64], masked(a / b, 64))


def test_complex_numbers_divide(run):
    a, b = F.view(np.complex64), G.view(np.complex64)
    np.testing.assert_allclose(run("complex_div", a, b), masked(a / b, 64), rtol=1e-6)


def test_a_register_is_printed_as_it_is_in_each_pass(launch):
    result = launch("c_dump", F)
    assert result.diagnostics == []
    assert result.stdout.split("\n")[1::2] == [f"{F[i]:g} {F[i + 1]:g}" for i in range(26)]


def test_a_missing_barrier_is_mended_in_ascend_c(launch):
    (found,) = launch("no_barrier", SHORT).diagnostics
    (edit,) = found.fix
    assert found.code == "missing-barrier" and PROGRAM.read_text().split("\n")[edit.before_line - 1].endswith("early")
    assert edit.text.strip() == "Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();"


def test_an_address_register_without_its_loop_is_refused(run):
    with pytest.raises(ascemu.InputError, match="one `for` loop"):
        run("c_no_loop", F)
