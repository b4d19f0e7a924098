"""The bundled kernels on coupled cores, against NumPy. Every run starts dirty and must raise no finding."""

import numpy as np
import pytest

from .test_vector_kernels import check, normal


@pytest.mark.parametrize(
    ("chip", "n", "blocks"), [("310p3", 16, None), ("310p3", 50_001, 2), ("910a", 527, None), ("310b1", 20_015, None)]
)
def test_add_coupled(chip, n, blocks):
    check("add_coupled", {"x": normal(n, np.float16, 100), "y": normal(n, np.float16, seed=1)}, blocks, chip)


@pytest.mark.parametrize(
    ("name", "chip", "shape", "blocks"),
    [
        ("matmul_coupled", "310p3", (1, 16, 16), None),
        ("matmul_coupled", "310p3", (130, 150, 131), 3),
        ("matmul_coupled", "910a", (200, 272, 144), 1),
        ("matmul_coupled", "910a", (17, 17, 17), None),
        ("matmul", "310b1", (130, 150, 131), None),
    ],
)
def test_matmul(name, chip, shape, blocks):
    """Small whole numbers make every sum exact."""
    (m, k, n), random = shape, np.random.default_rng(0)
    a, b, bias = (random.integers(-3, 4, size) for size in ((m, k), (k, n), n))
    check(name, {"a": a.astype("f2"), "b": b.astype("f2"), "bias": bias.astype("f4")}, blocks, chip)
