"""Ascend C and the C API against NumPy. Each program is built once, and holds many cases."""

from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.toolchain import uncovered

from ascemu.tools import cpp

PROGRAMS = Path(__file__).parent / "programs"
BYTES = 32768
random = np.random.default_rng(7)
X, Y = random.uniform(-4, 4, (2, BYTES // 4)).astype("f4")
WHOLE, OTHER = random.integers(-9, 10, (2, BYTES))
ODD = np.arange(128) % 2

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def program(name):
    return cpp.load(PROGRAMS / f"ascendc_{name}.asc")


def launch(name, case, *arrays, **options):
    hashed = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
    return program(name).run([*arrays, hashed], **options)


def codes(result):
    return sorted({diagnostic.code for diagnostic in result.diagnostics})


def texts(result):
    return [mark.location.text.strip() for mark in result.diagnostics[0].marks]


def launch_vector(case, x=X, y=Y, **options):
    x, y = (np.resize(array, BYTES // array.itemsize) for array in (x, y))
    return launch("vector", case, x, y, np.zeros(BYTES, "u1"), **options)


def vector(case, dtype="f4", x=X, y=Y):
    result = launch_vector(case, x, y)
    assert result.diagnostics == []
    return result.outputs["z"].view(dtype)


def assert_rows(z, pitch, *rows, rtol=1e-6):
    """Each row starts at a multiple of the pitch, and nothing else is written."""
    expected = np.zeros(z.size)
    for index, row in enumerate(rows):
        expected[index * pitch :][: np.size(row)] = np.ravel(row)
    np.testing.assert_allclose(z, expected, rtol=rtol, atol=rtol)


def relu(x):
    return np.maximum(x, 0)


class TestVector:
    def test_unary(self):
        x, a = X[:100], abs(X[:100])
        assert_rows(vector("unary"), 128, a, a**0.5, np.log(a), np.exp(x), relu(x), 1 / a, a**-0.5, rtol=4e-3)

    def test_binary(self):
        x, y = X[:100], Y[:100]
        rows = x + y, x - y, x * y, x / y, np.maximum(x, y), np.minimum(x, y), relu(x + y), relu(x - y)
        assert_rows(vector("binary"), 128, *rows)

    def test_with_scalar(self):
        x = X[:100]
        assert_rows(vector("with_scalar"), 128, x + 2, x * 2, x.clip(0.5), x.clip(None, 0.5), np.maximum(x, x / 4))

    def test_accumulating(self):
        x, y = X[:128], Y[:128]
        assert_rows(vector("accumulating"), 128, 3 * x + y, x * x + y, x * y + y, relu(x * y + y))

    def test_bitwise(self):
        x, y = WHOLE[:128].astype("i2"), OTHER[:128].astype("i2")
        assert_rows(vector("bitwise", "i2", x, y), 128, x & y, x | y, ~x, x << 2, x >> 2, (x + 2) >> 2)

    def test_masks_by_count_and_bits_stay_set(self):
        x, y = WHOLE[:256].astype("f2"), OTHER[:256].astype("f2")
        every_other_block = x.reshape(8, 2, 16)[:, 0].ravel()
        rows = (x + y)[:70], (x + y)[128:198], (every_other_block + y[:128]) * ODD, abs(x[:128]) * ODD, x[:200] + 1
        assert_rows(vector("masks", "f2", x, y), 128, *rows)

    def test_operators(self):
        z = vector("operators")
        assert_rows(z[:128], 0, ((X + Y) * Y)[:128])
        assert_rows(z[128:].view("u1"), 0, np.packbits((X < Y)[:128], bitorder="little"))

    def test_casts(self):
        x = X[:200]
        assert_rows(vector("casts", "i4"), 256, np.floor(x), np.ceil(x), np.trunc(x), np.rint(x.astype("f2")))

    def test_int4_offsets_count_nibbles(self):
        assert_rows(vector("int4", "f2", WHOLE.astype("f2")), 0, WHOLE[128:384].clip(-8, 7))

    def test_narrowing(self):
        x, y = WHOLE[:256].astype("f2"), OTHER[:256].astype("f2")
        assert_rows(vector("narrowing", "i1", x, y), 256, relu(x + y), relu(x - y), x * y)

    def test_add_deq_relu_beyond_its_scratch_area(self):
        z = vector("add_deq_relu", "f2", WHOLE.astype("i4"), OTHER.astype("i4"))
        assert_rows(z, 0, relu(WHOLE + OTHER)[:2200] / 2)

    def test_dequantize(self):
        x = 2 * WHOLE[:128].reshape(8, 16)
        z = vector("dequantize", "i1", x.astype("i2"))
        assert_rows(z, 0, np.hstack([x // 2 + 3, x * (np.arange(16) % 3)]))

    def test_select(self):
        x, y = X[:256], Y[:256]
        first_repeats_bits = np.tile((x > y)[:64], 4)
        rows = np.maximum(x, y)[:250], np.where(first_repeats_bits, x, y), np.where(x <= 0.5, x, 7)[:250]
        assert_rows(vector("select"), 256, *rows, np.minimum(x, y)[:64])

    def test_partial_reductions(self):
        x = WHOLE[:256].astype("f4").reshape(4, 64)
        rows = x[:, :50].sum(1), x.min(1), x.reshape(-1, 8).max(1), x[:2].reshape(-1, 2).sum(1)
        assert_rows(vector("partial_reductions", x=x), 64, *rows)

    def test_sums(self):
        assert_rows(vector("sums", x=WHOLE.astype("f4")), 8, WHOLE[:8000].sum(), WHOLE[:8000].sum())

    @pytest.mark.parametrize("x", [X, np.sort(X), WHOLE.astype("f4")], ids=["random", "last", "ties"])
    def test_extremes_and_their_first_indices(self, x):
        z = vector("extremes", x=x)
        for row, count in enumerate((1, 50, 64, 200, 2048, 2120, 8191)):
            found = z[4 * row], z.view("u4")[4 * row + 1], z[4 * row + 2], z[4 * row + 3]
            assert found == (x[:count].max(), x[:count].argmax(), x[:count].min(), 0)
        masked = np.where(np.arange(8192) % 8 < 5, x[:8192], np.inf)
        assert (z[28], z.view("u4")[29]) == (masked.min(), masked.argmin())

    def test_half_extreme(self):
        x = X.astype("f2").repeat(2)
        x[15001] = 9
        z = vector("half_extreme", "f2", x)
        assert (z[0], z.view("u2")[1]) == (9, 15001)

    def test_fills(self):
        x, ramp = WHOLE[:128].astype("i4"), np.arange(128)
        rows = [7] * 100, 8 * ODD, x[:16].repeat(8), x.reshape(8, 2, 8)[:, 0], 5 + ramp, 133 + ramp[:22]
        assert_rows(vector("fills", "i4", x), 128, *rows, ramp * (ramp % 64 < 20), ramp * ODD)

    def test_gathers(self):
        x, blocks = np.arange(8192, dtype="i4") * 3, abs(OTHER[:150])
        z = vector("gathers", "i4", x, (32 * blocks).astype("u4"))
        assert_rows(z, 256, x[8 * blocks + 2], x.reshape(-1, 8)[blocks[:16]])

    def test_gather_mask(self):
        x, keep = np.arange(128, dtype="i4") + 1, WHOLE[:128] > 0
        z = vector("gather_mask", "i4", x, np.packbits(keep, bitorder="little"))
        assert_rows(z, 64, x[1::2], [64, keep[:100].sum()], x[:100][keep[:100]])

    def test_bilinear_interpolation(self):
        x, blocks = WHOLE[:16384].astype("f2"), abs(OTHER[:32])
        terms = x.reshape(-1, 16)[blocks].reshape(2, 2, 128) * x[8192:8196].reshape(2, 2, 1)
        assert_rows(vector("bilinear", "f2", x, (32 * blocks).astype("u4")), 0, terms.sum(1))

    def test_transposes(self):
        x = np.arange(512, dtype="f2")
        wide = x.reshape(16, 32).T
        assert_rows(vector("transposes", "f2", x), 256, x[:256].reshape(16, 16).T, wide[:16], wide[16:], wide[:16])

    @pytest.mark.parametrize(
        ("case", "dtype", "shape"),
        [
            ("to_nhwc", "f2", (2, 3, 144)),
            ("to_nchw", "f4", (2, 72, 3)),
            ("bytes_to_nhwc", "u1", (1, 3, 32)),
            ("bytes_to_nchw", "u1", (2, 64, 5)),
        ],
    )
    def test_image_transposes(self, case, dtype, shape):
        x = np.arange(np.prod(shape)).astype(dtype)
        assert_rows(vector(case, dtype, x), 0, x.reshape(shape).swapaxes(1, 2))

    def test_full_sort(self):
        z, order = vector("sort"), np.argsort(-X[:288])
        assert (z[:288].tolist(), z.view("u4")[288:576].tolist()) == (X[order].tolist(), order.tolist())

    def test_merge_stops_when_a_list_runs_out(self):
        z, last = vector("merge"), max(X[:32].min(), X[32:64].min())
        merged = -np.sort(-X[:64][X[:64] >= last])
        assert z[:2].tolist() == [(X[:32] >= last).sum(), (X[32:64] >= last).sum()]
        assert z[8::2][: merged.size].tolist() == merged.tolist()

    def test_layouts(self):
        assert_rows(vector("layouts"), 64, X[:64] + 1, [2 * 16 + 3, 2 * 16 + 1])

    def test_c_api(self):
        x, y = X[:100], Y[:100]
        rows = x - y, x - 2, [3] * 100, np.floor(x), X[:128].reshape(2, 64).max(1), X[:128].reshape(2, 64) * Y[:64]
        assert_rows(vector("c_api"), 128, *rows, np.minimum(x, y)[:64])

    def test_only_tensor_calls_are_ordered_automatically(self):
        assert codes(launch_vector("c_api_has_no_automatic_sync")) == ["missing-barrier"]
        assert codes(launch_vector("unary", auto_sync=False)) == ["missing-barrier"]

    def test_a_rounding_that_the_chip_lacks_is_refused(self):
        with pytest.raises(cpp.BuildError, match="from f32 to s32 has no CAST_NONE; try CAST_RINT"):
            launch_vector("bad_rounding")

    def test_a_repeat_count_that_wraps_is_reported(self):
        assert codes(launch_vector("repeat_256")) == ["suspicious-operand"]

    def test_printing(self):
        lines = launch_vector("dump", np.array([3, -1, 4, 1], "i4")).stdout.splitlines()
        assert lines[0].startswith("DumpTensor: desc=5, position=UB")
        assert [line.split() for line in lines[1:]] == [["0:", "3", "-1", "4", "1"], ["0", "1.500000"]]


RAMP = np.arange(1, 1025, dtype="i4")


def launch_pipes(case, **options):
    return launch("pipes", case, RAMP, 0 * RAMP, 0 * RAMP, **options)


def pipes(case, **options):
    result = launch_pipes(case, **options)
    assert result.diagnostics == []
    return result.outputs["to"]


class TestPipes:
    @pytest.mark.parametrize("case", ["queues", "pools", "own_pool", "reset", "bound", "in_place", "scalars", "spill"])
    def test_correct_kernels_raise_no_finding(self, case):
        assert_rows(pipes(case), 0, 2 * RAMP[:384])

    def test_a_missing_queue_is_a_race_at_the_users_lines(self):
        result = launch_pipes("no_enque")
        assert codes(result) == ["missing-barrier", "race"]  # the loads now race with each other too
        assert texts(result) == ["DataCopy(a, x[at], TILE);", "Add(b, a, a, TILE);"]

    @pytest.mark.parametrize(
        ("case", "advice"),
        [("no_free", "FreeTensor missing"), ("no_deque", "DeQue missing"), ("too_large", "200704 bytes of 196608")],
    )
    def test_misuse_stops_the_launch(self, case, advice):
        assert any(d.code == "trap" and advice in d.message for d in launch_pipes(case).diagnostics)

    def test_findings_name_the_queue_and_an_overrun_is_a_warning(self):
        assert any("V reads in[0] while MTE2" in found.message for found in launch_pipes("no_enque").diagnostics)
        (found,) = (found for found in launch_pipes("overrun").diagnostics if found.code == "suspicious-operand")
        assert found.message == "dst reaches bytes 32 to 287 of out[0], which has 256 bytes" and not found.is_error

    def test_strided_copies(self):
        assert_rows(pipes("strided"), 16, RAMP[:8], RAMP[24:32], RAMP[48:56])

    def test_padded_copies(self):
        assert_rows(pipes("padded"), 8, [-7, 1, 2, 3, 4, 5, -7, -7], [-7, 7, 8, 9, 10, 11, -7])

    def test_to_and_from_fractals(self):
        matrix = np.pad(RAMP.view("i2")[:640].reshape(16, 40)[:, :24], ((0, 0), (0, 8)))
        assert_rows(pipes("fractals").view("i2"), 512, matrix.reshape(16, 2, 16).swapaxes(0, 1), matrix)

    def test_slices(self):
        chosen = np.zeros((4, 30), bool)
        chosen[1::2, 3:11] = chosen[1::2, 16:24] = True
        assert_rows(pipes("slices"), 0, RAMP[:120] * chosen.ravel())

    def test_atomic_add(self):
        assert_rows(pipes("atomic", blocks=4), 0, RAMP[:32].reshape(4, 8).sum(0))

    def test_tiling_and_cache_calls(self):
        assert_rows(pipes("tiling"), 16, [1], [6])

    @pytest.mark.parametrize(
        ("case", "values"),
        [
            ("tensor_list", [2, 7, 11]),
            ("placed", [8192, 16384, 8, 4096]),
            ("scalar_helpers", [3, 8, 3, 64, 7, 3, 1, 0]),
        ],
    )
    def test_scalar_results(self, case, values):
        assert_rows(pipes(case), 0, values)

    @pytest.mark.parametrize("case", ["hardware_sync", "software_sync", "flags", "pairs"])
    def test_cores_meet(self, case):
        assert_rows(pipes(case, blocks=4), 32, RAMP[:32], np.roll(RAMP[:32], -8))

    def test_cores_take_turns(self):
        assert_rows(pipes("turns", blocks=3), 0, [123123])

    @pytest.mark.parametrize(("case", "code"), [("no_sync", "cross-core-race"), ("lonely_wait", "deadlock")])
    def test_cores_that_fail_to_meet(self, case, code):
        assert codes(launch_pipes(case, blocks=2)) == [code]


A, B = WHOLE[: 32 * 64].reshape(32, 64), OTHER[: 64 * 288]
B48 = B[: 64 * 48].reshape(64, 48)


def launch_cube(case, dtype="f2", extra=bytes(32 * 48 * 4)):
    return launch("cube", case, A.astype(dtype), B.astype(dtype), extra, np.zeros(32 * 288, "f2"))


def cube(case, result_type, *arguments):
    result = launch_cube(case, *arguments)
    assert result.diagnostics == []
    return result.outputs["c"].view(result_type)


class TestCube:
    @pytest.mark.parametrize("case", ["plain", "c_api", "size_without_padding", "older_rows"])
    def test_product(self, case):
        assert_rows(cube(case, "f4"), 0, A @ B48)

    def test_a_missing_flag_is_a_race(self):
        assert codes(launch_cube("no_flag")) == ["race"]

    def test_four_bit_elements(self):
        a, b = WHOLE[:2048].clip(-8, 7).reshape(2, 16, 64)
        nibbles = np.stack([a, b]).ravel() & 15
        assert_rows(cube("nibbles", "i4", "f2", (nibbles[::2] | nibbles[1::2] << 4).astype("u1")), 0, a @ b.T)

    @pytest.mark.parametrize("case", ["fractal_relu", "through_l1", "older_fractals"])
    def test_fractals_with_relu(self, case):
        assert_rows(cube(case, "f2"), 0, relu(A @ B48).astype("f2").reshape(32, 3, 16).swapaxes(0, 1))

    def test_bias(self):
        assert_rows(cube("bias", "f4", "f2", np.arange(64, dtype="f2")), 0, A @ B48 + np.arange(48))

    def test_one_scale(self):
        assert_rows(cube("scaled", "f2", "i1"), 0, (A @ B[:4096].reshape(64, 64) / 4).astype("f2"))

    def test_more_scales_than_the_fixpipe_buffer_holds(self):
        scales = 2.0 ** -(np.arange(288, dtype="f4") % 5)
        z = cube("scaled_by_column", "f2", "i1", scales.view("u4").astype("u8"))
        assert_rows(z, 0, (A @ B.reshape(64, 288) * scales).astype("f2"))

    def test_fill(self):
        assert_rows(cube("filled", "f4"), 0, np.full((32, 64), 2) @ B48)

    @pytest.mark.parametrize("case", ["convolution", "packed_convolution"])
    def test_convolution(self, case):
        image = np.pad(A.ravel()[:512].reshape(4, 8, 16), ((1, 0), (1, 0), (0, 0)), constant_values=1)
        patches = [image[h : h + 2, w : w + 2].ravel() for h in range(4) for w in range(8)]
        assert_rows(cube(case, "f4"), 0, patches @ B48)

    def test_each_kind_of_core_skips_the_others_calls(self):
        assert_rows(cube("then_vector_cores", "f4"), 0, abs(A @ B48))


class TestRefusals:
    def test_the_high_level_library(self, tmp_path):
        source = tmp_path / "soft.asc"
        source.write_text('#include "kernel_operator.h"\n__global__ __vector__ void k() { AscendC::Conv3D(); }\n')
        with pytest.raises(cpp.BuildError, match="Conv3D belongs to Ascend C's high-level library"):
            cpp.load(source)

    @pytest.mark.parametrize(
        ("message", "reason"),
        [
            ("lib/matmul_intf.h: No such file or directory", "high-level"),
            ("'Conv3D' in namespace 'AscendC' does not name a template type", "high-level"),
            ("'AscendC::Reg' has not been declared", "other chips"),
            ("'LoadImageToLocal' was not declared in this scope", "needs an instruction"),
        ],
    )
    def test_reasons(self, message, reason):
        assert reason in uncovered.reason(message)

    def test_a_users_own_mistake_keeps_its_message(self):
        assert uncovered.reason("'Summ' was not declared in this scope") is None
        assert uncovered.reason("data_utils.h: No such file or directory") is None
