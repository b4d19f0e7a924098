"""The helper in C gives the bits of the NumPy path, and nothing depends on its being there."""

import os
import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from ascemu.isa.a5_moves.products import NarrowProduct
from ascemu.isa.cube.products import Product
from ascemu.isa.numerics import arith, native
from ascemu.isa.numerics.native import library
from ascemu.isa.vector import reduce
from ascemu.isa.vector.lanes import Run

import ascemu
from ascemu import kernels
from ascemu.emu import resolve_shapes
from ascemu.isa import BF16, E2M1, E4M3, E5M2, F16, F32, load_chip

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")

EVERY_F16 = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
OPERATIONS = ("add", "subtract", "multiply", "divide", "maximum", "minimum")


def forget():
    library.load.cache_clear()
    native._ufunc.cache_clear()


@pytest.fixture(scope="module", params=["this processor", "a plain one"])
def helper(request):
    """Without AVX2 the vectors are narrower and f16 is converted by hand, as on every processor but x86."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ASCEMU_NATIVE", raising=False)
        if request.param == "a plain one":
            if platform.machine() != "x86_64":
                pytest.skip("this processor's build is the plain one")
            patch.setattr(library, "OPTIONS", (*library.OPTIONS, "-march=x86-64"))
        forget()
        assert library.load() is not None
        yield
    forget()


@pytest.fixture
def same_bits(helper, monkeypatch):
    def check(function, *arguments):
        with np.errstate(all="ignore"):
            monkeypatch.setattr(native, "WORTHWHILE", float("inf"))
            want, work = function(*arguments), native._work
            monkeypatch.setattr(native, "WORTHWHILE", 0)
            got = function(*arguments)
        assert native._work > work, "the helper was not asked"
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        np.testing.assert_array_equal(got.view(f"u{got.itemsize}"), want.view(f"u{want.itemsize}"))

    return check


def edges(dtype):
    """Zeros, subnormals, the least normal, around 1, the greatest, infinity and NaN, in both signs."""
    bits, fraction = np.dtype(f"u{dtype.size}").type, {F16: 10, BF16: 7, F32: 23}[dtype]
    one, infinity = dtype.encode(1), dtype.encode(np.inf)
    magnitudes = [0, 1, 3, (1 << fraction) - 1, 1 << fraction, dtype.encode(0.5), one, one + 1, infinity - 1]
    magnitudes = np.array([*magnitudes, infinity, infinity + 1, infinity + (1 << fraction) - 1], bits)
    return np.concatenate([magnitudes, magnitudes | bits(1 << dtype.bits - 1)]).view(dtype.storage)


def random_bits(rng, dtype, *shape):
    return rng.integers(0, 256, (*shape[:-1], shape[-1] * dtype.storage.itemsize), np.uint8).view(dtype.storage)


@pytest.mark.parametrize("saturate", [False, True])
@pytest.mark.parametrize("name", OPERATIONS)
def test_every_f16_against_the_edges_and_against_others(same_bits, name, saturate):
    operation = getattr(arith.Arithmetic(F16, saturate), name)
    same_bits(operation, EVERY_F16, edges(F16)[[0, 1, 7, 8, 9, 12, 22], None])
    same_bits(operation, edges(F16), edges(F16)[:, None])
    same_bits(operation, EVERY_F16, np.random.default_rng(1).permutation(EVERY_F16))
    same_bits(operation, EVERY_F16[:-1], EVERY_F16[1:])  # their sums are ties


@pytest.mark.parametrize("dtype", [F16, F32])
@pytest.mark.parametrize("name", OPERATIONS)
def test_any_length_and_stride(same_bits, name, dtype):
    operation = getattr(arith.Arithmetic(dtype), name)
    a, b = random_bits(np.random.default_rng(2), dtype, 2, 30, 999)
    same_bits(operation, edges(dtype), edges(dtype)[:, None])
    for index in (np.s_[:], np.s_[0, :1], np.s_[0, :13], np.s_[1, ::-3], np.s_[:, 5:40]):
        same_bits(operation, a[index], b[index])
        same_bits(operation, a[index], b[0, :1])


@pytest.mark.parametrize("keep_infinity", [False, True])
def test_rounding_to_f16_at_and_around_every_tie(same_bits, keep_infinity):
    steps = np.append(EVERY_F16[:0x7C00].astype(np.float32), np.float32(65536))
    ties = ((steps[:-1] + steps[1:]) / 2).view(np.int32)
    near = np.concatenate([steps, *((ties + ulps).view(np.float32) for ulps in (-1, 0, 1))])
    for values in (near, -near[::3], near[::-3], edges(F32), random_bits(np.random.default_rng(3), F32, 99_999)):
        same_bits(arith.from_f32, values, F16, keep_infinity)


def test_exp(same_bits):
    rng = np.random.default_rng(4)
    # Of a million values, some dozens lie so close to a tie that the helper's own estimate cannot decide.
    spread, small = rng.uniform(-106, 90, 1_000_003).astype(np.float32), rng.standard_normal(99_999, np.float32)
    for values in (spread, spread[:5000:-7], small, edges(F32), random_bits(rng, F32, 99_999)):
        same_bits(arith.Arithmetic(F32).through_f64, np.exp, values)


def rows_to_reduce(dtype):
    rng, shape = np.random.default_rng(9), (3, 21, 128)
    normal = arith.from_f32(rng.standard_normal(shape, np.float32) * 9000, dtype)
    few = [rng.choice(edges(dtype)[choice], shape) for choice in ([0, 12], [0, 1, 12, 13], [8, 9, 20, 21], np.s_[:])]
    return normal, normal[::2, ::2], random_bits(rng, dtype, *shape), *few


UNITS = [arith.Arithmetic(F32), arith.Arithmetic(F16), arith.Arithmetic(F16, saturate=True)]


@pytest.mark.parametrize("unit", UNITS, ids=str)
def test_trees(same_bits, unit):
    for values in rows_to_reduce(unit.dtype):
        for width, size in ((128, 128), (128, 2), (64, 8), (64, 64), (37, 16), (1, 64)):
            run = Run(0, values.shape[1], width)
            same_bits(reduce._sums, unit, run, size, values)
            same_bits(reduce._extremes, True, unit, run, size, values)
            same_bits(reduce._extremes, False, unit, run, size, values)


@pytest.mark.parametrize("greatest", [False, True])
@pytest.mark.parametrize("unit", UNITS, ids=str)
def test_the_best_of_a_row_and_its_place(same_bits, unit, greatest):
    for values in rows_to_reduce(unit.dtype):
        for rows in (values, values[..., :1], values[..., :3], values[..., 5:42], values.reshape(len(values), -1)):
            same_bits(reduce._best_words, unit, rows, greatest)


def factors(rng, dtype, kind, *shape):
    if kind == "bits":
        return random_bits(rng, dtype, *shape)
    values = rng.standard_normal(shape, np.float32)
    if kind == "cancelling":  # what is left of the small ones shows the order of the additions
        values = np.where(rng.random(shape) < 0.15, np.sign(values) * 32768, values / 4096)
    if kind == "tiny":
        values = np.where(rng.random(shape) < 0.9, 0 * values, values * (1e-6 if dtype is F16 else 1e-23))
    stored = arith.from_f32(values, dtype)
    return np.where(rng.random(shape) < 0.003, rng.choice(edges(dtype), shape), stored) if kind == "edges" else stored


def starts(rng, kind, cores, m, n):
    """From zero, from L0C, and from a bias."""
    shapes = [(cores, -(-n // 16), rows, 16) for rows in (m + -m % 16 if m > 1 else 1, 1)]
    return [(), *((factors(rng, F32, kind, *shape),) for shape in shapes)]


@pytest.mark.parametrize("kind", ["normal", "cancelling", "tiny", "edges", "bits"])
@pytest.mark.parametrize(("dtype", "hf32"), [(F16, False), (BF16, False), (F32, False), (F32, True)])
def test_mad(same_bits, dtype, hf32, kind):
    rng, line = np.random.default_rng(5), 32 // dtype.size
    for cores, m, k, n in ((1, 16, 16, 16), (2, 1, 77, 40), (1, 150, 131, 20), (3, 30, 1, 5)):
        steps = -(-k // line)
        a = factors(rng, dtype, kind, cores, -(-m // 16), steps, 16 if m > 1 else 1, line).swapaxes(2, 3)
        b = factors(rng, dtype, kind, cores, steps, -(-n // 16), 16, line)
        for start in starts(rng, kind, cores, m, n):
            same_bits(Product(dtype, m, k, n, hf32).compute, a, b, *start)


def test_mad_in_place(same_bits):
    rng, product = np.random.default_rng(10), Product(F16, 140, 150, 30)
    a, b = factors(rng, F16, "edges", 2, 9, 10, 16, 16).swapaxes(2, 3), factors(rng, F16, "edges", 2, 10, 2, 16, 16)

    def accumulate(start):
        c = start.copy()
        return product.compute(a, b, c) if product.in_place(a, b, c, out=c) is None else c

    same_bits(accumulate, factors(rng, F32, "edges", 2, 2, 144, 16))


def test_omp_num_threads_limits_the_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert native.threads(24) == 1


def test_mad_on_several_threads(same_bits, monkeypatch):
    monkeypatch.setattr(native, "threads", lambda wanted: 3)
    a, b = (factors(np.random.default_rng(seed), F16, "normal", 7, 8, 8, 16, 16) for seed in (6, 7))
    same_bits(Product(F16, 128, 128, 128).compute, a.swapaxes(2, 3), b)


@pytest.mark.parametrize(("dtype", "is_scaled"), [(E4M3, False), (E5M2, False), (E5M2, True), (E2M1, True)])
def test_mad_of_narrow_floats(same_bits, dtype, is_scaled):
    rng = np.random.default_rng(8)
    for m, k, n in ((1, 128, 16), (40, 70, 20)):
        steps, rows, columns = -(-k * dtype.bits // 256), (-(-m // 16), 16 if m > 1 else 1), (-(-n // 16), 16)
        a, b = random_bits(rng, dtype, 2, *rows, steps, 32), random_bits(rng, dtype, 2, steps, *columns, 32)
        a, b = (np.where(rng.random(codes.shape) < 0.99, codes & 0xFB, codes) for codes in (a, b))  # few NaN
        scales = [rng.integers(100, 150, (2, *lines, 2, 2), np.uint8) for lines in (rows, columns) if is_scaled]
        for start in starts(rng, "normal", 2, m, n):
            same_bits(NarrowProduct(dtype, dtype, m, k, n, is_scaled).compute, a, b, *scales, *start)


@pytest.mark.parametrize("name", ["matmul", "flash_attention", "softmax"])
def test_a_kernel_gives_the_same_run(monkeypatch, name):
    kernel, runs = ascemu.load(kernels.find(name).path), []
    rng, shapes = np.random.default_rng(11), resolve_shapes(kernel, {}, None, load_chip()).shapes
    inputs = [tensor for tensor in kernel.tensors.values() if tensor.role == "input"]
    arguments = {it.name: rng.standard_normal(shapes[it.name]).astype(it.dtype.numpy) for it in inputs}
    for worthwhile in (0, float("inf")):
        monkeypatch.setattr(native, "WORTHWHILE", worthwhile)
        result = ascemu.run(kernel, arguments)
        runs.append((result.cycles, result.diagnostics, [array.tobytes() for array in result.outputs.values()]))
    assert runs[0] == runs[1]


LARGE_SUM = """
import numpy as np
from ascemu.isa import F16
from ascemu.isa.numerics import arith, native
ones = np.ones(native.WORTHWHILE, np.float16)
assert (arith.Arithmetic(F16).add(ones, ones) == 2).all()
print(native.ufunc("add", "eee", 0) is not None)
"""


def start_sum(cache, **variables):
    environment = os.environ | {"ASCEMU_CACHE": str(cache), "ASCEMU_NATIVE": ""} | variables
    command = [sys.executable, "-c", LARGE_SUM]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def quick_compiler(tmp_path):
    """Stands in for the compiler by copying a library that it has built before, and counts its builds."""
    forget()
    script = tmp_path / "quick-cc"
    script.write_text(
        '#!/bin/sh\nwhile [ $# != 0 ] && [ "$1" != -o ]; do shift; done\n'
        f'if [ $# = 0 ]; then echo "$VERSION"; else cp "{library.load()._name}" "$2"; echo >> "$0.log"; fi\n'
    )
    script.chmod(0o700)
    return script


def test_it_is_built_once_for_each_compiler_and_again_if_damaged(tmp_path, monkeypatch, quick_compiler):
    def builds():
        library.load.cache_clear()
        assert library.load() is not None
        return quick_compiler.with_suffix(".log").read_text().count("\n")

    monkeypatch.setenv("ASCEMU_CC", str(quick_compiler))
    monkeypatch.setenv("ASCEMU_CACHE", str(tmp_path / "cache"))
    assert (builds(), builds()) == (1, 1)
    (built,) = (tmp_path / "cache" / "native").iterdir()
    start = built.read_bytes()[:5000]
    built.unlink()  # this process has it mapped
    built.write_bytes(start)
    assert builds() == 2
    monkeypatch.setenv("VERSION", "another")
    assert builds() == 3
    forget()


def test_processes_may_build_it_at_once(tmp_path, quick_compiler):
    children = [start_sum(tmp_path / "cache", ASCEMU_CC=str(quick_compiler)) for _ in range(3)]
    assert [child.communicate()[0] for child in children] == ["True\n"] * 3
    assert len(list((tmp_path / "cache" / "native").iterdir())) == 1


@pytest.mark.parametrize(
    "obstacle", ["switched off", "no compiler", "a failing compiler", "no cache", "a shared cache"]
)
def test_numpy_silently_does_the_work_without_it(tmp_path, monkeypatch, capfd, obstacle):
    monkeypatch.setenv("ASCEMU_CACHE", str(tmp_path))
    monkeypatch.setenv("ASCEMU_NATIVE", "0" if obstacle == "switched off" else "")
    monkeypatch.setenv("ASCEMU_CC", {"no compiler": "no-such-cc", "a failing compiler": "false"}.get(obstacle, ""))
    monkeypatch.setattr(native, "WORTHWHILE", 0)
    if obstacle == "no cache":
        (tmp_path / "native").write_text("a file in the way")
    elif obstacle == "a shared cache":
        (tmp_path / "native").mkdir()
        (tmp_path / "native").chmod(0o777)
    forget()
    assert arith.Arithmetic(F16).add(np.float16([1, 2]), np.float16([3, 4])).tolist() == [4, 6]
    assert native.ufunc("add", "eee", 0) is None
    forget()
    assert (list(tmp_path.glob("native/*")), *capfd.readouterr()) == ([], "", "")


def test_a_small_run_neither_builds_nor_loads_it(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "ascemu", "run", "add"]
    done = subprocess.run(command, env=os.environ | {"ASCEMU_CACHE": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0
    assert "numerics.native\n" in done.stderr and "native.library" not in done.stderr
    assert not (tmp_path / "native").exists()
