"""The cube's calls and Matmul on coupled cores, against NumPy. Inputs are small whole numbers, so sums are exact."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.toolchain.compiler import BuildError

from ascemu.tools import cpp
from tests.tools.cpp.library.test_matmul import PROGRAMS, TILING, TRANSPOSES, UNTOUCHED, arguments_of, nz, tiles, whole

OLDER = ["310p3", "910a"]
M, N, K = 75, 104, 150

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def program(chip):
    return cpp.load(Path(__file__).with_name("cube.asc"), chip=chip)


def launch(chip, case, a, b, c, bias=None, extra=None, shape=(M, N, K), **fields):
    """These chips read whole blocks, so each input has one to spare."""
    inputs = (it if it is None else np.append(it, np.full(32, 7, it.dtype)) for it in (a, b, bias, extra))
    a, b, bias, extra = inputs
    arguments = arguments_of(case, a, b, c, bias, extra, shape, **{"shareUbSize": 5000} | fields)
    return program(chip).run(arguments, chip=chip, auto_sync=False, dirty=True)


def check(expected, chip, case, a, b, dtype="f4", start=UNTOUCHED, **options):
    c = np.full(np.size(expected) + 64, UNTOUCHED, dtype)
    c[:-64] = start
    result = launch(chip, case, a, b, c, **options)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["c"].astype("f8"), np.append(expected, [UNTOUCHED] * 64))


def words(scales):
    return np.asarray(scales, "f4").view("u4").astype("u8")


class TestByHand:
    a, b, bias = whole(20, 40), whole(32, 40), whole(32)

    @pytest.mark.parametrize("chip", OLDER)
    def test_a_bias_starts_in_l0c_and_the_result_is_narrowed_on_its_way_to_ub(self, chip):
        expected = np.maximum(self.a @ self.b.T + self.bias, 0)
        check(expected, chip, "biased", self.a.astype("f2"), self.b.astype("f2"), "f2", bias=self.bias.astype("f4"))

    def test_each_column_has_its_scale(self):
        scales = 2.0 ** (np.arange(32) % 5 - 2)
        a, b = self.a.astype("i1"), self.b.astype("i1")
        check(self.a @ self.b.T * scales, "310p3", "scaled", a, b, "f2", extra=words(scales))

    @pytest.mark.parametrize(("chip", "case"), [("910a", "first_form"), ("310p3", "second_form")])
    def test_an_image_comes_from_ub_and_is_unfolded(self, chip, case):
        image = whole(33, 16).astype("f2")
        check(((image[:-1] + image[1:]).sum(1) / 2).repeat(32), chip, case, image, None)

    def test_the_310bs_fixpipe_writes_ub(self):
        check(
            np.maximum(self.a @ self.b.T, 0).ravel()[:-1], "310b1", "fixpipe", self.a.astype("f2"), self.b.astype("f2")
        )

    def test_the_older_way_out_of_l0c_names_its_chips(self):
        with pytest.raises(BuildError) as caught:
            launch("310b1", "through_v", None, None, np.zeros(1024, "f4"))
        (found,) = caught.value.diagnostics
        assert "Fixpipe" in found.message and "310p3" in found.help

    def test_every_call_that_the_chip_lacks_is_listed(self):
        with pytest.raises(BuildError) as caught:
            launch("310p3", "lacking", None, None, np.zeros(1024, "f4"))
        found = caught.value.diagnostics
        reasons = ["byte-exact", "no fixpipe", "no bias table", "only 16-bit"]
        assert all(reason in it.message and "310b1" in it.help for reason, it in zip(reasons, found, strict=True))


class TestMatmul:
    a, b, bias = whole(M, K), whole(K, N), 10 * whole(N)

    @pytest.mark.parametrize(
        ("chip", "turns_a", "turns_b"), [*(("310p3", *it) for it in TRANSPOSES), ("910a", 0, 0), ("310b1", 1, 0)]
    )
    @pytest.mark.parametrize(("case", "dtype", "sums"), [("float16", "f2", "f4"), ("int8", "i1", "i4")])
    def test_ragged_shapes_with_a_bias(self, chip, case, dtype, sums, turns_a, turns_b):
        a, b = (self.a.T if turns_a else self.a).astype(dtype), (self.b.T if turns_b else self.b).astype(dtype)
        options = {"bias": self.bias.astype(sums), "transposeA": turns_a, "transposeB": turns_b, "byTile": turns_a}
        check(self.a @ self.b + self.bias, chip, case, a, b, sums, **options)

    def test_an_atomic_store_adds(self):
        check(self.a @ self.b + 3, "910a", "float16", self.a.astype("f2"), self.b.astype("f2"), start=3, atomic=1)

    def test_rows_of_half_are_padded(self):
        result = launch("310p3", "to_half", self.a.astype("f2"), self.b.astype("f2"), np.zeros((M, 112), "f2"))
        assert result.diagnostics == []
        assert (result.outputs["c"].reshape(M, 112)[:, :N] == self.a @ self.b).all()

    @pytest.mark.parametrize("chip", ["310p3", "310b1"])
    def test_nz_in_and_out(self, chip):
        a, b = whole(48, 160), whole(160, 80)
        check(nz(a @ b, 16), chip, "nz", nz(a, 16).astype("f2"), nz(b, 16).astype("f2"), shape=(48, 80, 160))

    @pytest.mark.parametrize("by_column", [False, True])
    @pytest.mark.parametrize(
        ("chip", "case", "dtype"),
        [("310p3", "int8_to_half", "f2"), ("310p3", "int8_to_int8", "i1"), ("310b1", "int8_to_half", "f2")],
    )
    def test_scales(self, chip, case, dtype, by_column):
        a, b, scales = whole(40, 64), whole(64, 96), 0.5 ** (np.arange(96) % 3 * by_column + 1)
        expected = a @ b * scales if dtype == "f2" else np.rint(a @ b * scales).clip(-128, 127)
        options = {"shape": (40, 96, 64), "extra": words(scales) | 1 << 46, "scales": 1 + by_column}
        check(expected, chip, case, a.astype("i1"), b.astype("i1"), dtype, **options)

    def test_the_hosts_tiling_runs_in_the_workspace_that_it_asks_for(self, command):
        request = [300, 520, 96, 2, 1, 0, 0, 1, -1, -1, -1, 1, -1, 0, -1]  # as matmul_tiling.cpp reads it
        Path("requests.txt").write_text(" ".join(map(str, request)))
        ran = command("exec", PROGRAMS / "matmul_tiling.cpp", "--chip", "310p3")
        t = dict(zip(TILING, map(int, ran.out.splitlines()[4].split()), strict=False))
        assert t["usedCoreNum"] == 2 and 0 < t["shareUbSize"] <= 64 << 10
        a, b, bias = whole(t["singleCoreM"], 96), whole(96, t["singleCoreN"]), whole(t["singleCoreN"])
        t |= {"M": len(a), "N": len(bias)}
        check(a @ b + bias, "310p3", "float16", a.astype("f2"), b.astype("f2"), bias=bias.astype("f4"), **t)


@pytest.mark.parametrize(("chip", "layout"), [("310p3", "nd"), ("910a", "nz")])
def test_operands_and_tiles_in_ub(chip, layout):
    a, b, bias = whole(64, 80), whole(80, 128), whole(128)
    expected = tiles(2 * (a @ b + bias), 32, 64).reshape(-1, 32, 64)
    expected = [nz(tile, 16) for tile in expected] if layout == "nz" else expected
    check(
        expected, chip, f"fused_{layout}", a.astype("f2"), b.astype("f2"), bias=bias.astype("f4"), shape=(64, 128, 80)
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"shareUbSize": 0}, "needs SetLocalWorkspace"),
        ({"shareUbSize": 1024}, "needs at least 2048"),
        ({"shape": (M, N - 1, K)}, "multiples of 32 bytes"),
    ],
)
def test_the_310ps_limits_are_kept(fields, words):
    result = launch("310p3", "float16", np.ones((M, K), "f2"), np.ones((K, N), "f2"), np.zeros((M, N), "f4"), **fields)
    assert any(words in error.message for error in result.errors)
