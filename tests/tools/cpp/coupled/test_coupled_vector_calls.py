"""Ascend C's vector calls on the coupled chips against NumPy, without automatic ordering and on dirty memory.

The chips that have each call are those of the vendor's API pages.
"""

from functools import cache, reduce
from pathlib import Path

import numpy as np
import pytest
from numpy import float16, float32, int8, int16, int32, uint8, uint16

import ascemu

pytestmark = pytest.mark.usefixtures("compiler")

OLDEST, P, B = ALL = "910a", "310p3", "310b1"
X, Y = np.random.default_rng(0).integers(-20, 21, (2, 4096)).astype(float16)
N = 300
x, y = X[:N], Y[:N]


def joined(*arrays):
    return np.concatenate([np.ascontiguousarray(array).ravel().view(uint8) for array in arrays])


def scattered():
    into = np.zeros(3 * N, float16)
    into[2::3] = X[1::3][:N]
    return into


def in_order(dtype):
    order = np.argsort(-X[:96], kind="stable")
    return joined(X[order].astype(dtype), Y.view(np.uint32)[order])


def softmax(rows):
    powers = np.exp(rows - rows.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


EXACT = {
    "arithmetic": (ALL, np.maximum(2 * (x + y) + 3 * x, 0) + float16(0)),
    "many_repeats": (ALL, float16([33001 / 16])),
    "casts": (ALL, np.floor(x / 4).astype(int32)),
    "select": (ALL, np.where(np.resize(X[:128] < Y[:128], N), x, y)),
    "extremes": (ALL, joined(x.max(), uint16(x.argmax()), x.min(), uint16(x.argmin()))),
    "blocks": (ALL, X[:256].reshape(16, 16).sum(1)),
    "transpose": (ALL, X[:256].reshape(16, 16).T),
    "proposals": ((OLDEST, P), np.sort(X[:32])[::-1]),
    "select_scalar": ((P, B), np.where(x > 0, x, float16(7))),
    "select_tensors": ((P, B), np.where(x > y, x, y)),
    "gather": ((P, B), scattered()),
    "compact": ((P, B), x[1::2]),
    "narrow": ((P, B), (x.astype(int32) * 2000).clip(-32768, 32767).astype(int16)),
    "fused": ((P, B), joined(x[:16] * (x * y + float16(0))[:16] + y[:16], (x * y + float16(0))[16:])),
    "spread": ((P,), joined(X[:24].repeat(16), X.view(float32)[:16].reshape(2, 8).T.repeat(8))),
    "padding": ((P,), X[:48].reshape(3, 16)[:, ::-1]),
    "image": ((P,), X[:96].reshape(2, 3, 16).swapaxes(1, 2)),
    "interpolate": ((P,), Y[:128] * X[0] + Y[128:256] * X[1]),
    "dequant": ((P,), np.maximum(x / 2, 0) + float16(0)),
    "quant": ((P,), np.pad((2 * X[:32] + 1).astype(int8).reshape(2, 16), ((0, 0), (16, 0)))),
    "order": ((P,), joined(uint16(X[:128].argmax()), X[:128].max())),
    "sort_halves": ((P,), in_order(float16)),
    "sort_floats": ((P,), in_order(float32)),
    "packed_words": ((P,), joined(*sorted(X[1:32:2].reshape(2, 8), key=lambda proposal: -proposal[4]))),
    "bytes": ((B,), X.view(uint8)[1::3][:N]),
    "shift": ((B,), x.view(int16) >> 3),
    "plain_cast": ((B,), x),
    "AscendQuant": ((OLDEST, P), (2 * X[:320] + 1).astype(int8)),
    "Floor": ((P, B), np.floor(x / 4)),
    "Sum": ((P,), X[:256].reshape(4, 64)[:, :60].sum(1)),
    "TopK": ((P,), np.sort(X[:96])[:-17:-1]),
}
ROUNDED = {
    "Sigmoid": ((OLDEST, P), 1 / (1 + np.exp(-x.astype(float)))),
    "SoftMax": ((P, B), softmax(X[:256].reshape(4, 64).astype(float)).ravel()),
    "Sin": ((P,), np.sin(x.astype(float))),
}


@cache
def kernel(chip):
    return ascemu.load(Path(__file__).parent / "vector.asc", chip=chip)


def run(chip, case):
    which = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
    result = kernel(chip).run([joined(X), joined(Y), np.zeros(8192, uint8), which], auto_sync=False, dirty=True)
    assert result.diagnostics == []
    return result.outputs["z"]


def on_their_chips(cases):
    return pytest.mark.parametrize(("case", "chip"), [(case, chip) for case in cases for chip in cases[case][0]])


@on_their_chips(EXACT)
def test_a_call_writes_its_result_and_nothing_else(case, chip):
    want = joined(EXACT[case][1])
    np.testing.assert_array_equal(run(chip, case), np.pad(want, (0, 8192 - len(want))))


@on_their_chips(ROUNDED)
def test_the_high_level_library_is_as_close_as_a_half_can_be(case, chip):
    want = ROUNDED[case][1]
    np.testing.assert_allclose(run(chip, case).view(float16)[: len(want)], want, rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize(
    ("chip", "case", "lacking", "having"),
    [
        (OLDEST, "select_tensors", "a Select in mode 1 or 2", P),
        (OLDEST, "fused", "MulAddDst", B),
        (OLDEST, "narrow", "vmuls works on f16, f32", P),
        (OLDEST, "SoftMax", "SoftMax", B),
        (P, "shift", "vshr", B),
        (P, "bytes", "a Gather of bytes", B),
        (P, "ReduceSum", "ReduceSum", "910b1"),
        (B, "proposals", "ProposalConcat", OLDEST),
        (B, "order", "ORDER_INDEX_VALUE", P),
        (B, "Sigmoid", "Sigmoid", OLDEST),
    ],
)
def test_a_call_that_the_chip_lacks_is_refused_with_those_that_have_it(chip, case, lacking, having):
    with pytest.raises(ascemu.AssemblyError) as caught:
        run(chip, case)
    first = caught.value.diagnostics[0]
    assert first.message.startswith(lacking)
    assert f"--chip {having}" in first.help
    assert f"--chip {chip}" not in first.help


@pytest.mark.parametrize(("chip", "sizes"), [("910b1", "0 800"), (P, "1600 1600")])
def test_the_host_asks_for_room_for_proposals(command, chip, sizes):
    Path("ask.cpp").write_text("""
        #include <stdio.h>
        #include "tiling/tiling_api.h"
        int main()
        {
            platform_ascendc::PlatformAscendC chip;
            printf("%u %u", AscendC::GetConcatTmpSize(chip, 100, 2), AscendC::GetSortTmpSize(chip, 100, 2));
        }
    """)
    assert command("exec", "ask.cpp", "--chip", chip).out == sizes
