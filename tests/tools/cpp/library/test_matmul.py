"""Matmul against NumPy. Inputs are small whole numbers, so sums are exact in every type."""

from functools import cache, reduce
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16

from ascemu.tools import cpp

PROGRAMS = Path(__file__).parents[1] / "programs"
LAYOUTS = [f"{it}LayoutInfo{axis}" for it in "ABC" for axis in "BSNGD"]
TILING = f"""
    usedCoreNum M N Ka Kb singleCoreM singleCoreN singleCoreK baseM baseN baseK depthA1 depthB1 stepM stepN isBias
    transLength iterateOrder shareMode shareL1Size shareL0CSize shareUbSize batchM batchN singleBatchM singleBatchN
    stepKa stepKb depthAL1CacheUB depthBL1CacheUB dbL0A dbL0B dbL0C {" ".join(LAYOUTS)} BatchNum mxTypePara
""".split()
OPTIONS = ["transposeA", "transposeB", "atomic", "scales", "hf32", "byTile", "sequential", "batchA", "batchB"]
M, N, K = 75, 106, 150
UNTOUCHED = 99
TRANSPOSES = list(product([False, True], repeat=2))

pytestmark = pytest.mark.usefixtures("compiler")


def whole(*shape):
    return np.random.default_rng(shape).integers(-4, 5, shape)


A, B, BIAS = whole(M, K), whole(K, N), 10 * whole(N)


@cache
def program(name):
    return cpp.load(PROGRAMS / f"matmul_{name}.asc")


def arguments_of(case, a, b, c, bias=None, extra=None, shape=(M, N, K), base=(32, 64, 64), **fields):
    (m, n, k), bases = shape, dict(zip(["baseM", "baseN", "baseK"], base, strict=True))
    shapes = {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": m, "singleCoreN": n, "singleCoreK": k}
    fields = shapes | bases | {"isBias": bias is not None} | fields
    options = np.array([fields.pop(name, 0) for name in TILING + OPTIONS], "i4")
    assert not fields
    hashed = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
    return [*(it if it is None else np.ascontiguousarray(it) for it in (a, b, bias, extra, c)), options, hashed]


def launch(*given, blocks=0, workspace_words=17 << 18, **fields):
    """It runs on a cube core alone, or else as a mix kernel of some blocks."""
    arguments = arguments_of(*given, **fields)
    if blocks:
        workspace = np.ones(workspace_words, "i4")  # as if an earlier launch had left its first message
        return program("mix").run([*arguments, workspace], blocks=blocks, auto_sync=False, dirty=True)
    return program("cube").run(arguments, dirty=True)


def check(expected, case, a, b, bias=None, dtype="f4", start=UNTOUCHED, **options):
    c = np.full(np.size(expected) + 64, UNTOUCHED, dtype)
    c[:-64] = np.ravel(start)
    result = launch(case, a, b, c, bias, **options)
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["c"].astype("f8"), np.append(expected, [UNTOUCHED] * 64))


def check_half(expected, case="float16", a=A, b=B, bias=BIAS, **options):
    check(expected, case, a.astype("f2"), b.astype("f2"), bias if bias is None else bias.astype("f4"), **options)


def nz(matrix, width):
    return matrix.reshape(len(matrix), -1, width).swapaxes(0, 1)


def tiles(matrix, height, width, order=None):
    """Packed one after another; by default down each column first."""
    order = order or [(i, j) for j in range(-(-matrix.shape[1] // width)) for i in range(-(-len(matrix) // height))]
    return np.concatenate([matrix[i * height :][:height, j * width :][:, :width].ravel() for i, j in order])


def findings(result):
    return [(it.code, it.severity) for it in result.diagnostics]


def texts(result):
    return " ".join(mark.location.text for it in result.diagnostics for mark in it.marks)


class TestCube:
    @pytest.mark.parametrize(("left", "right"), TRANSPOSES)
    @pytest.mark.parametrize("dtype", [np.float16, bfloat16, np.float32, np.int8])
    def test_types_and_transposes(self, dtype, left, right):
        sums = "i4" if dtype is np.int8 else "f4"
        a, b = (A.T if left else A).astype(dtype), (B.T if right else B).astype(dtype)
        options = {"transposeA": left, "transposeB": right, "base": (48, 80, 32), "stepKa": 2, "stepKb": 2}
        check(A @ B + BIAS, np.dtype(dtype).name, a, b, BIAS.astype(sums), sums, **options)

    @pytest.mark.parametrize("right", [False, True])
    def test_int4(self, right):
        a, b = ((it[:, ::2] & 15 | it[:, 1::2] << 4).astype("u1") for it in (A, B.T if right else B))
        check(A @ B + BIAS, "int4", a, b, BIAS.astype("i4"), "i4", transposeB=right)

    @pytest.mark.parametrize("base", [(16, 16, 16), (128, 256, 256), (16, 2048, 16)])
    def test_tiles_of_any_size(self, base):
        check_half(A @ B, bias=None, base=base)

    @pytest.mark.parametrize("out", [np.float16, bfloat16])
    def test_narrow_results_with_a_bias_of_half(self, out):
        inputs = (it.astype("f2") for it in (A, B, BIAS))
        check((A @ B + BIAS).astype("f4").astype(out).astype("f8"), f"float16_{np.dtype(out)}", *inputs, out)

    @pytest.mark.parametrize("by_column", [False, True])
    @pytest.mark.parametrize(("source", "out"), [("float16", "int8"), ("int8", "float16"), ("int8", "int8")])
    def test_scales(self, source, out, by_column):
        scales = (1 + np.arange(N) % 3 * by_column).astype("f4") / 4
        words = scales.view("u4").astype("u8") | 1 << 46
        expected = (A @ B + BIAS) * scales
        expected = expected.round().clip(-128, 127) if out == "int8" else expected
        inputs = A.astype(source), B.astype(source), BIAS.astype("i4" if source == "int8" else "f4")
        check(expected, f"{source}_{out}", *inputs, out, extra=words, scales=1 + by_column)

    def test_hf32_drops_low_bits(self):
        a = (A * (1 + 2**-14)).astype("f4")
        check(A @ B, "float32", a, B.astype("f4"), hf32=True)

    @pytest.mark.parametrize(("left", "right"), [(False, False), (True, True)])
    @pytest.mark.parametrize(("dtype", "line", "group"), [("float16", 16, 16), ("float32", 8, 8), ("int8", 32, 16)])
    def test_nz(self, dtype, line, group, left, right):
        a, b = whole(96, 160), whole(160, 96)
        inputs = nz(a.T if left else a, line).astype(dtype), nz(b.T if right else b, line).astype(dtype)
        options = {"shape": (96, 96, 160), "base": (64, 64, 64), "transposeA": left, "transposeB": right}
        check(nz(a @ b, group), f"nz_{dtype}", *inputs, dtype="i4" if dtype == "int8" else "f4", **options)

    def test_aligned_rows(self):
        check_half(np.pad(A @ B + BIAS, [(0, 0), (0, 6)]), "aligned")

    def test_vector_and_scalar(self):
        check_half(A[0] @ B + BIAS, "vector", A[0], shape=(1, N, K))
        check_half(2 * B.sum(0) + BIAS, "scalar", shape=(1, N, K))

    @pytest.mark.parametrize(("atomic", "combine"), [(1, np.add), (2, np.maximum), (3, np.minimum)])
    def test_atomics(self, atomic, combine):
        check_half(combine(A @ B + BIAS, 7), start=7, atomic=atomic, byTile=atomic == 2)

    @pytest.mark.parametrize(
        ("fields", "order"),
        [
            ({}, "00 10 20 01 11 21 02 12 22"),
            ({"iterateOrder": 1}, "00 01 02 10 11 12 20 21 22"),
            ({"stepM": 2, "stepN": 2}, "00 01 10 11 20 21 02 12 22"),
        ],
    )
    def test_order_of_tiles(self, fields, order):
        expected = tiles(A @ B + BIAS, 32, 48, [tuple(map(int, it)) for it in order.split()])
        check_half(expected, base=(32, 48, 64), sequential=True, **fields)

    def test_partial_output(self):
        parts = [A[:32, k : k + 64] @ B[k : k + 64, :64] for k in range(0, K, 64)]
        check_half(parts, "partial", bias=None, singleCoreM=32, singleCoreN=64, byTile=True, sequential=True)

    def test_partial_sums(self):
        check_half(A @ B + BIAS, "partial_sums", base=(80, 112, 16))

    @pytest.mark.parametrize(("case", "keeps"), [("upper", np.less_equal), ("lower", np.greater_equal)])
    def test_triangles(self, case, keeps):
        is_kept = keeps(np.arange(M)[:, None] // 32, np.arange(N) // 48)
        check_half(np.where(is_kept, A @ B + BIAS, UNTOUCHED), case, base=(32, 48, 64))

    def test_corner_of_larger_matrices(self):
        check_half(np.pad(A[:20, :40] @ B[:40, :30], [(0, 0), (0, 70)], constant_values=UNTOUCHED), "corner")

    def test_rows_too_long_for_one_load(self):
        a = whole(3, 70000)
        check_half(a[:, :K] @ B + BIAS, "long_rows", a, shape=(3, N, K), Ka=70000)

    def test_constant_tiling(self):
        check_half(tiles(A @ B + BIAS, 32, 48), "constant", sequential=True)

    def test_callbacks(self):
        a, b = whole(32, 96), whole(96, 64)
        expected = np.maximum(a.reshape(32, 3, 32)[:, ::-1].reshape(32, 96) @ b, 0)
        check_half(expected, "callbacks", a, b, None, shape=(32, 64, 96), base=(16, 32, 32))

    def test_the_kernels_own_buffers(self):
        check_half(A @ B + BIAS, "own_l1", base=(64, 64, 64), stepKa=16, stepKb=16)
        check_half(A @ B + BIAS, "own_l0c", base=(80, 32, 64))

    def test_sparse(self):
        a, kept = whole(M, 192), whole(N, 48, 2)
        places = np.array([[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]])[whole(N, 48) % 6]
        b = np.zeros((N, 48, 4))
        np.put_along_axis(b, places, kept, 2)
        index = ((places - [0, 1]).reshape(N, -1, 4) << [0, 2, 4, 6]).sum(2).astype("u1")
        options = {
            "extra": nz(np.pad(index, [(0, -N % 16), (0, 0)]), 8),
            "shape": (M, N, 192),
            "stepKa": 2,
            "stepKb": 2,
        }
        inputs = a.astype("i1"), kept.astype("i1"), BIAS.astype("i4")
        check(a @ b.reshape(N, -1).T + BIAS, "sparse", *inputs, "i4", transposeB=True, **options)

    @pytest.mark.parametrize(
        ("layout", "groups"),
        [("NORMAL", (4, 2, 4)), ("BSNGD", (4, 4, 4)), ("SBNGD", (1, 4, 4)), ("BNGS1S2", (4, 4, 1))],
    )
    def test_batches(self, layout, groups):
        """The groups are those of A, B and C. One that has fewer is broadcast, or for C summed."""
        (ga, gb, gc), (m, n, k) = groups, (20, 40, 24)
        a, b, bias = whole(ga, m, k), whole(gb, n, k), whole(gc, 1, n)
        c = (a.repeat(4 // ga, 0) @ b.repeat(4 // gb, 0).swapaxes(1, 2)).reshape(gc, -1, m, n).sum(1) + bias
        axes = [(1, rows, 1, count, columns) for count, rows, columns in (a.shape, b.shape, c.shape)]
        fields = dict(zip(LAYOUTS, np.ravel(axes), strict=True)) | {"batchA": ga, "batchB": gb, "transposeB": True}
        if layout in ("BSNGD", "SBNGD"):
            a, b, c = (it.swapaxes(0, 1) for it in (a, b, c))
        check_half(c, layout, a, b, bias, shape=(m, n, k), base=(16, 32, 16), **fields)

    def test_basic_blocks(self):
        a, b = whole(32, 96), whole(96, 64)
        check_half(a @ b, "basic", a, b, None, shape=(32, 64, 96), base=(16, 32, 32))

    def test_two_objects_read_one_matrix_in_two_ways(self):
        a, b = whole(64, 64), whole(64, 32)
        check_half([a @ b, a.T @ b], "two_objects", a, b, None, shape=(64, 32, 64), base=(32, 32, 64))

    def test_the_lowest_event_ids_stay_free(self):
        check_half(A @ B + BIAS, "own_flags")

    def test_a_race_after_the_call_is_found(self):
        c = np.zeros((M, N), "f4")
        result = launch("reads_its_result", A.astype("f2"), B.astype("f2"), c, extra=c)
        assert findings(result) == [("race", "error")]
        assert "too soon" in texts(result)

    @pytest.mark.parametrize(
        ("case", "options", "code", "words"),
        [
            ("no_iterate", {}, "trap", "must follow an Iterate"),
            ("partial_sums", {}, "trap", "one tile"),
            ("no_operands", {}, "trap", "SetTensorA"),
            ("no_bias", {"isBias": 1}, "trap", "enableSetBias"),
            ("float16", {"base": (256, 256, 16)}, "trap", "must fit L0C"),
            ("float16", {"base": (0, 0, 0)}, "trap", "needs a tiling"),
            ("float16_int8", {}, "trap", "SetQuantScalar"),
            ("never_transposed", {"transposeA": 1}, "suspicious-operand", "A is transposed"),
        ],
    )
    def test_misuse(self, case, options, code, words):
        (found,) = launch(case, A.astype("f2"), B.astype("f2"), np.zeros((M, N), "f4"), **options).diagnostics
        assert found.code == code
        assert words in found.message


class TestMix:
    @staticmethod
    def check(case, expect, shape=(M, N, K), blocks=1, b=None, **options):
        """`expect` is given each vector core's product."""
        m, n, k = shape
        a, plain, bias = whole(2 * blocks, m, k), whole(k, n), options.pop("bias", whole(n))
        expected = [expect(it @ plain + (0 if bias is None else bias)) for it in a]
        check_half(expected, case, a, b(plain) if b else plain, bias, shape=shape, blocks=blocks, **options)

    @pytest.mark.parametrize("options", [{"blocks": 2}, {"byTile": True}, {"byTile": True, "base": (128, 256, 64)}])
    def test_each_core_has_its_own_product(self, options):
        self.check("plain", lambda c: c, **options)

    def test_one_core_takes_more_answers_than_the_other_could_count(self):
        a = whole(2, M, K)
        check_half(
            [np.full((M, N), UNTOUCHED), a[1] @ B + BIAS], "one_client", a, base=(16, 16, 80), byTile=1, blocks=1
        )

    def test_more_requests_than_the_ring_holds(self):
        self.check("many_without_waiting", lambda c: 80 * c, (16, 24, 20), start=0)

    @pytest.mark.parametrize("case", ["tiles_to_ub", "tiles_ahead"])
    def test_tiles_in_ub_are_packed(self, case):
        self.check(case, lambda c: 2 * tiles(c, 16, 32), (M, N, 20), base=(16, 32, 32))

    @pytest.mark.parametrize("by_tile", [False, True])
    def test_whole_result_in_ub(self, by_tile):
        self.check("matrix_in_ub", lambda c: 2 * c, (M, 104, K), byTile=by_tile)

    def test_tile_to_gm_and_ub(self):
        self.check("to_both", lambda c: 2 * c, (20, 40, K))

    def test_operands_from_ub(self):
        self.check("from_ub", lambda c: 2 * c, (40, 72, 50), start=0)

    @pytest.mark.parametrize("case", ["own_flag", "large_operand"])
    def test_what_lies_beside_a_call_is_left_alone(self, case):
        self.check(case, lambda c: c, (40, 72, 50))

    @pytest.mark.parametrize("case", ["waits_late", "tiles_to_gm"])
    def test_a_later_call_waits(self, case):
        self.check(case, lambda c: 2 * c, (40, 72, 50), start=0)

    def test_a_store_ahead_of_the_call_is_seen(self):
        self.check("stored_operand", lambda c: c, (40, 72, 50))

    def test_operands_through_l1(self):
        self.check("through_l1", lambda c: 2 * c, (40, 80, 96), b=lambda b: nz(b, 16), bias=None, start=0)

    @pytest.mark.parametrize("case", ["joint", "dual_master"])
    def test_shared_operands_are_multiplied_once(self, case):
        check_half(A @ B + BIAS, case, start=0, atomic=1, blocks=1)

    @pytest.mark.parametrize(("case", "factor"), [("batch", 1), ("batch_to_ub", 2), ("loops", 2)])
    def test_batches(self, case, factor):
        a, b, bias = whole(6, 20, 30), whole(6, 30, 40), whole(6, 1, 40)
        check_half(factor * (a @ b + bias), case, a, b, bias, shape=(20, 40, 30), batchA=6, batchB=6, blocks=1)

    @pytest.mark.parametrize(
        ("case", "code", "words"),
        [
            ("never_waits", "cross-core-race", "too soon"),
            ("tile_too_soon", "race", "too soon"),
            ("half_joint", "trap", ""),
            ("never_ends", "cross-core-race", "too soon"),
            ("enlisted_elsewhere", "trap", "IterateAll"),
            ("small_operand", "out-of-bounds", "IterateAll"),
        ],
    )
    def test_mistakes_are_found(self, case, code, words):
        result = self.launch(case)
        assert {it.code for it in result.diagnostics if it.severity == "error"} == {code}
        assert words in texts(result)

    @pytest.mark.parametrize(
        ("case", "words"),
        [
            ("no_workspace", "has no workspace"),
            ("small_workspace", "SetWorkspace gave"),
            ("its_flag", "also Matmul's"),
            ("all_of_ub", "last 128 bytes"),
        ],
    )
    def test_doubtful_use_is_a_warning(self, case, words):
        assert any(it.severity == "warning" and words in it.message for it in self.launch(case).diagnostics)

    def test_a_small_system_workspace_stops_the_launch(self):
        result = self.launch("plain", workspace_words=256)
        assert any(it.code == "trap" and "GetLibApiWorkSpaceSize" in it.message for it in result.diagnostics)

    @staticmethod
    def launch(case, **options):
        arrays = whole(2, 32, K).astype("f2"), B.astype("f2"), np.zeros(9999, "f4")
        return launch(case, *arrays, shape=(32, N, K), blocks=1, **options)


def test_host_tilings_keep_the_references_limits(command):
    plain = {"cores": 24, "type": 1, "left": 0, "right": 0, "bias": 1, "baseM": -1, "baseN": -1, "singleM": -1}
    plain |= {"alignN": -1, "mostN": -1, "splitsK": 0, "l1": -1}
    random = np.random.default_rng(3)

    def request(m, n, k, **changes):
        return {"m": m, "n": n, "k": k} | plain | changes

    def drawn():
        left, right = random.integers(2, size=2)
        changes = {"cores": random.integers(1, 49), "type": random.choice([0, 1, 2, 29]), "left": left, "right": right}
        return request(*(2 ** random.uniform(0, 13, 3)).astype(int), **changes)

    requests = [
        request(512, 512, 64, baseM=32, baseN=48),
        request(2560, 128, 512, singleM=128),
        request(16, 3000, 64, alignN=192),
        request(16, 3000, 64, mostN=200, cores=4),
        request(16, 16, 1024, splitsK=1, bias=0),
        request(640, 1024, 512, cores=48),
        request(512, 512, 512, l1=40000),
        request(512, 512, 128, cores=2, bias=0),
        *(drawn() for _ in range(200)),
    ]
    impossible = [request(512, 512, 64, baseM=256, baseN=256), request(12, 64, 64, baseM=32), request(0, 16, 16)]
    Path("requests.txt").write_text("\n".join(" ".join(map(str, it.values())) for it in requests + impossible))
    ran = command("exec", PROGRAMS / "matmul_tiling.cpp")
    lines = ran.out.splitlines()
    one, laid_out, normal, fused = (dict(zip(TILING, map(int, lines.pop(0).split()), strict=True)) for _ in range(4))
    fields = ["usedCoreNum", "singleCoreM", "singleCoreN", "singleCoreK", "iterateOrder", "baseN", "baseK"]
    assert [one[name] for name in fields] == [1, 100, 200, 300, 1, 64, 32]
    assert one["baseM"] in (32, 48)
    assert [laid_out[name] for name in LAYOUTS] == [2, 100, 3, 4, 300, 2, 200, 3, 1, 300, 2, 100, 3, 4, 200]
    assert (laid_out["BatchNum"], normal["ALayoutInfoB"], normal["BLayoutInfoB"], normal["BatchNum"]) == (12, 6, 3, 6)
    assert lines[len(requests) :] == ["", "", ""]
    assert "exceeds L0C" in ran.err
    tilings = [dict(zip([*TILING, "down", "across", "l1"], map(int, it.split()), strict=True)) for it in lines[:-3]]
    for asked, t in zip(requests, tilings, strict=True):
        size, (m, n, k) = {0: 4, 1: 2, 2: 1, 29: 0.5}[asked["type"]], (t["baseM"], t["baseN"], t["baseK"])
        assert (t["down"], t["across"]) == (-(-t["M"] // t["singleCoreM"]), -(-t["N"] // t["singleCoreN"]))
        assert t["usedCoreNum"] == min(t["down"] * t["across"] * -(-t["Ka"] // t["singleCoreK"]), asked["cores"])
        assert t["down"] * t["across"] <= asked["cores"] or asked["mostN"] > 0
        assert m % 16 == n % 16 == k % 16 == 0
        assert max(m * t["dbL0A"], n * t["dbL0B"]) * k * size <= 64 << 10
        assert m * n * 4 * t["dbL0C"] <= 128 << 10
        assert (m * t["depthA1"] + n * t["depthB1"]) * k * size <= t["l1"] <= 512 << 10
        assert t["depthA1"] == 2 * t["stepM"] * t["stepKa"]
    fixed, single, aligned, bounded, split, even, small, halves = tilings[:8]
    assert (fixed["baseM"], fixed["baseN"], single["singleCoreM"], aligned["singleCoreN"] % 192) == (32, 48, 128, 0)
    assert bounded["singleCoreN"] <= 200
    assert split["singleCoreK"] < 1024
    assert 640 % even["singleCoreM"] == 1024 % even["singleCoreN"] == even["usedCoreNum"] % 2 == 0
    assert small["l1"] <= 40000
    # As the vendor's two introductory samples say of their own tilings.
    assert (halves["down"], halves["across"], fused["singleCoreM"], fused["singleCoreN"]) == (2, 1, 512, 64)
