"""The bundled kernels for the 950's register unit, against NumPy. Every run starts dirty and must raise no finding."""

import numpy as np
import pytest

from .test_vector_kernels import check, normal


@pytest.mark.parametrize(("n", "blocks"), [(1, None), (129, 2), (50_001, 3), (300_007, None)])
def test_add_950(n, blocks):
    check("add_950", {"x": normal(n, np.float16, 100), "y": normal(n, np.float16, seed=1)}, blocks, "950pr")


@pytest.mark.parametrize(
    ("shape", "blocks"), [((1, 1), None), ((130, 7), None), ((29, 1001), 2), ((3, 4096), 1), ((3, 9001), 2)]
)
def test_softmax_950(shape, blocks):
    x = normal(shape, scale=5, mean=100)
    x[:, 1 : shape[1] // 2] = -np.inf
    check("softmax_950", {"x": x}, blocks, "950pr")
