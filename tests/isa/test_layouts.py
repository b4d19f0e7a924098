import itertools
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from ascemu import InputError, layouts


def cdiv(value, unit):
    return (value + unit - 1) // unit


def nz(r, c, rows, columns, c0):
    return (c // c0 * 16 * cdiv(rows, 16) + r) * c0 + c % c0


def zz(r, c, rows, columns, c0):
    return ((r // 16 * cdiv(columns, c0) + c // c0) * 16 + r % 16) * c0 + c % c0


def zn(r, c, rows, columns, c0):
    return ((r // c0 * cdiv(columns, 16) + c // 16) * 16 + c % 16) * c0 + r % c0


@pytest.mark.parametrize("offset", [nz, zz, zn])
@pytest.mark.parametrize(
    ("dtype", "given", "c0"),
    [(np.int8, None, 32), (np.float16, None, 16), (ml_dtypes.bfloat16, None, 16), (np.float32, None, 8),
     (np.int32, 16, 16), (np.int8, 64, 64), (ml_dtypes.int4, None, 64)],
)  # fmt: skip
def test_matrix_layouts(offset, dtype, given, c0):
    matrices = np.random.default_rng(0).integers(1, 8, (2, 35, 70)).astype(dtype)
    laid_out = getattr(layouts, f"nd_to_{offset.__name__}")(matrices, given)
    assert laid_out.dtype == dtype and laid_out.shape[-2:] == (16, c0) and laid_out.flags.c_contiguous
    expected = np.zeros((2, laid_out[0].size), dtype)
    for r, c in itertools.product(range(35), range(70)):
        expected[:, offset(r, c, 35, 70, c0)] = matrices[:, r, c]
    assert laid_out.tobytes() == expected.tobytes()
    back = getattr(layouts, f"{offset.__name__}_to_nd")(expected.ravel(), matrices.shape, given)
    assert back.shape == matrices.shape and back.tobytes() == matrices.tobytes()


def test_image_layouts():
    nchw = np.arange(1, 2 * 11 * 3 * 4 + 1, dtype=np.float32).reshape(2, 11, 3, 4)
    nhwc, planes = np.zeros((2, 3, 4, 11), np.float32), np.zeros((2, 2, 3, 4, 8), np.float32)
    for n, c, h, w in np.ndindex(nchw.shape):
        nhwc[n, h, w, c] = planes[n, c // 8, h, w, c % 8] = nchw[n, c, h, w]
    for got, expected in [
        (layouts.nchw_to_nhwc(nchw), nhwc),
        (layouts.nhwc_to_nchw(nhwc), nchw),
        (layouts.nchw_to_nc1hwc0(nchw), planes),
        (layouts.nhwc_to_nc1hwc0(nhwc), planes),
        (layouts.nc1hwc0_to_nchw(planes.ravel(), nchw.shape), nchw),
        (layouts.nc1hwc0_to_nhwc(planes, nhwc.shape), nhwc),
        (layouts.nchw_to_nc1hwc0(nchw[0]), planes[0]),
    ]:
        np.testing.assert_array_equal(got, expected, strict=True)


def test_s4_has_the_even_element_in_the_low_half():
    assert layouts.pack_s4([[1, -1, -8], [7, 0, 2]]).tolist() == [[0xF1, 0x08], [0x07, 0x02]]
    assert layouts.pack_s4(np.array([-2, 3], ml_dtypes.int4)).tolist() == [0x3E]
    assert layouts.unpack_s4([0xF1, 0x78]).tolist() == [1, -1, -8, 7]
    every = np.arange(256, dtype=np.uint8)
    np.testing.assert_array_equal(layouts.pack_s4(layouts.unpack_s4(every)), every, strict=True)


def test_results_share_no_memory_with_their_argument():
    matrix = np.zeros((16, 16), np.float16)
    assert not np.shares_memory(layouts.nd_to_nz(matrix), matrix)
    assert not np.shares_memory(layouts.nz_to_nd(matrix, (16, 16)), matrix)


def test_empty_matrices():
    assert layouts.zz_to_nd(layouts.nd_to_zz(np.zeros((0, 5), np.int8)), (0, 5)).shape == (0, 5)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: layouts.nd_to_nz(np.zeros(4, np.int8)), "at least 2 axes"),
        (lambda: layouts.nd_to_nz(np.zeros((4, 4))), "no type like float64"),
        (lambda: layouts.nd_to_zz(np.zeros((4, 4)), 0), "c0 must be"),
        (lambda: layouts.nz_to_nd(np.zeros(256, np.float32), (16, 8)), "takes 128 elements with c0 = 8"),
        (lambda: layouts.zn_to_nd(np.zeros(256, np.float16), 256), "shape must be"),
        (lambda: layouts.nc1hwc0_to_nchw(np.zeros(16, np.float16), (1, -1, 1)), "shape must be"),
        (lambda: layouts.pack_s4([8]), "8 does not fit"),
        (lambda: layouts.pack_s4([0.5]), "must be integers"),
        (lambda: layouts.unpack_s4([256]), "must be bytes"),
    ],
)
def test_refusals(call, reason):
    with pytest.raises(InputError, match=reason):
        call()


def test_the_manual_runs_and_names_every_helper():
    page = (Path(__file__).parents[2] / "docs" / "layouts.md").read_text(encoding="utf-8")
    assert all(name in page for name in layouts.__all__)
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, {})
