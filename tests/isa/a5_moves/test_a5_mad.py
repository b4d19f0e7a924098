import ml_dtypes
import numpy as np
import pytest
from ascemu.tools.bench import empty, place
from ascemu.tools.launch import random_tensor

import ascemu
from ascemu import kernels
from tests.isa.a5_moves.matrices import drawn, from_nz, nz, paired

# Codes with their values: e1m2 counts in quarters, and hif8 has fewer fraction bits the further it is from 1.
HIF8 = {0x00: 0, 0x08: 1, 0x0C: 1.5, 0x10: 2, 0x18: 0.5, 0x20: 4, 0x88: -1, 0x99: -0.5625, 0x40: 16}
E1M2 = {code: (code % 8) / (4 if code < 8 else -4) for code in range(16)}
ML = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2, "e2m1": ml_dtypes.float4_e2m1fn}
PLAIN = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "s8": np.int8}


def _factor(name, *shape):
    """As it is stored, and its values. They are coarse, so that every sum is exact in f32."""
    rng = np.random.default_rng([*shape, *name.encode()])
    if name in ("hif8", "e1m2"):
        table = HIF8 if name == "hif8" else E1M2
        stored = rng.choice(list(table), shape).astype(np.uint8)
        values = np.vectorize(table.get, [float])(stored)
    else:
        stored = (rng.integers(-12, 13, shape) / 2).astype((ML | PLAIN)[name])
        values, stored = stored.astype(float), stored.view(np.uint8) if name in ML else stored
    return paired(stored) if name in ("e2m1", "e1m2") else stored, values


def _c(after, m, n):
    return from_nz(after["c"], m, n)


def _room(m, n, dtype="f32"):
    return empty("l0c", dtype, (-(-n // 16), m + -m % 16, 16))


@pytest.mark.parametrize("types", ["f16", "bf16", "f32", "s8", "e4m3", "e5m2", "e4m3.e5m2", "e5m2.e4m3", "hif8"])
def test_mad_reads_a_in_nz_order_and_accumulates(bench, types):
    (a, left), (b, right) = _factor(types.split(".")[0], 37, 70), _factor(types.split(".")[-1], 21, 70)
    result = "s32" if types == "s8" else "f32"
    source = f"""
        mad.{result}.{types} c, a, b, 37, 70, 21, 0, 0, 0, 1
        pipe_barrier M
        mad.{result}.{types} c, a, b, 37 | 70 << 12 | 21 << 24
    """
    after = bench.run(source, a=place("l0a", nz(a)), b=place("l0b", nz(b)), c=_room(37, 21, result))
    assert (_c(after, 37, 21) == 2 * left @ right.T).all()
    undefined = from_nz(after.unwritten("c"), 48, 32)
    assert not undefined[:37, :21].any() and undefined[37:].all() and undefined[:, 21:].all()


@pytest.mark.parametrize("disable_gemv", [0, 1])
def test_one_row_is_a_plain_vector_unless_that_is_turned_off(bench, disable_gemv):
    (a, left), (b, right), bias = _factor("e4m3", 1, 96), _factor("e4m3", 16, 96), drawn(np.float32, 16)
    source = f"mad.f32.e4m3 c, a, b, bias, 1, 96, 16, 0, {disable_gemv}, 1, 0"
    given = {"a": place("l0a", nz(a) if disable_gemv else a), "b": place("l0b", nz(b)), "bias": place("bt", bias)}
    assert (_c(bench.run(source, **given, c=_room(1, 16)), 1, 16) == left @ right.T + bias).all()


def _with_ctrl(bits, line):
    return f"get_ctrl x1\nset_ctrl x1 | {bits}\n{line}\nset_ctrl x1"


def test_a_control_bit_makes_fp8_hif8(bench):
    (a, left), (b, right) = _factor("hif8", 16, 32), _factor("hif8", 16, 32)
    source = _with_ctrl(1 << 45, "mad.f32.e4m3 c, a, b, 16, 32, 16")
    after = bench.run(source, a=place("l0a", a), b=place("l0b", b), c=_room(16, 16))
    assert (_c(after, 16, 16) == left @ right.T).all()


@pytest.mark.parametrize(("bits", "want"), [(0, 1 + 2**-11), (1 << 46, 1), (3 << 46, 1 + 2**-10)])
def test_hf32_keeps_ten_fraction_bits(bench, bits, want):
    a, b = np.full((16, 8), 1 + 2**-11, np.float32), np.eye(16, 8, dtype=np.float32)
    source = _with_ctrl(bits, "mad.f32 c, a, b, 16, 8, 16")
    assert bench.run(source, a=place("l0a", a), b=place("l0b", b), c=_room(16, 16))["c"][0, 0, 0] == want


def test_the_rate_depends_on_the_type(bench):
    def cycles(suffix, mnemonic="mad"):
        long, short = (
            bench.run(f"{mnemonic}.f32.{suffix} 0, 0, 0, 64, {k}, 64", core="aic").cycles for k in (256, 128)
        )
        return long - short

    assert [cycles("f32"), cycles("f16"), cycles("e4m3"), cycles("e2m1", "mad_mx")] == [2048, 128, 64, 32]


def _scale_blocks(codes):
    """For each 16 rows, a block for each pair of columns."""
    padded = np.pad(codes, [(0, -len(codes) % 16), (0, 0)])
    return np.ascontiguousarray(padded.reshape(-1, 16, codes.shape[1] // 2, 2).swapaxes(1, 2))


@pytest.mark.parametrize("types", ["e4m3.e4m3", "e5m2.e4m3", "e2m1.e2m1", "e1m2.e2m1", "e2m1.e1m2"])
@pytest.mark.parametrize("m", [1, 20])
def test_each_32_elements_share_a_scale(bench, types, m):
    (a, left), (b, right) = _factor(types[:4], m, 128), _factor(types[5:], 40, 128)
    of_a, of_b = 126 + drawn(np.uint8, m, 4, below=3), 125 + drawn(np.uint8, 56, 8, below=4)
    source = f"""
        load_cbuf_to_ca_mx a / 16, of_a, 0, 0, {-(-m // 16)}, {1 if m == 1 else 2}, 2, 2
        load_cbuf_to_cb_mx b / 16, of_b, 1, 1, 3, 2, 4, 2
        set_flag MTE1, M, 0
        wait_flag MTE1, M, 0
        mad_mx.f32.{types} c, a, b, {m}, 128, 40
    """
    after = bench.run(
        source,
        a=place("l0a", a if m == 1 else nz(a), at=2048),
        b=place("l0b", nz(b), at=1024),
        of_a=place("l1", np.resize(of_a, 32) if m == 1 else _scale_blocks(of_a)),
        of_b=place("l1", _scale_blocks(of_b)),
        c=_room(m, 40),
    )
    left, right = (it * 2.0 ** (codes.repeat(32, 1) - 127.0) for it, codes in ((left, of_a), (right, of_b[16:, 2:6])))
    assert (_c(after, m, 40) == left @ right.T).all()
    assert not from_nz(after.unwritten("c"), m, 40).any()


def test_scales_are_checked_like_any_other_data(bench):
    given = {"a": place("l0a", drawn(np.uint8, 1024)), "b": place("l0b", drawn(np.uint8, 1024)), "c": _room(16, 16)}
    product = "mad_mx.f32.e4m3 c, a, b, 16, 64, 16"
    assert bench.run(product, **given).unwritten("c").all()
    bench.run(f"load_cbuf_to_ca_mx 0, 0, x_step=1, y_step=1\n{product}", **given, expect="race")
    bench.run("mad_mx.f32.e4m3 0, 512, 0, 16, 64, 16", core="aic", expect="misaligned")
    assert bench.run("mad_mx.f32.e4m3 0, 0, 0, 16, 32, 16", core="aic").codes == ["suspicious-operand"]


@pytest.mark.parametrize(("m", "k", "n", "blocks"), [(1, 64, 1, 1), (300, 448, 530, 4), (256, 512, 256, None)])
def test_the_bundled_product_matches_numpy(m, k, n, blocks):
    bundled = kernels.find("matmul_mx_950")
    kernel = ascemu.load(bundled.path)
    shapes = {"a": (m, k), "b": (n, k), "a_scales": (m, k // 32), "b_scales": (n, k // 32)}
    arrays = {name: random_tensor(name, kernel.tensors[name].dtype, shape, 0) for name, shape in shapes.items()}
    result = ascemu.run(kernel, arrays, blocks=blocks, dirty=True)
    assert result.diagnostics == []
    np.testing.assert_allclose(result.outputs["c"], bundled.reference(**arrays)["c"], rtol=1e-6, atol=1e-4)
