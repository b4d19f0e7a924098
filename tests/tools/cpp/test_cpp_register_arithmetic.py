import numpy as np

import ascemu

from .conftest import PROGRAMS


def test_computations_take_the_vendors_spellings(compiler):
    x = (np.arange(64, dtype=np.float32) - 10) * 2000.25
    kernel = ascemu.load(PROGRAMS / "register_arithmetic.asc", chip="950pr")
    result = kernel.run([x, np.zeros((4, 64), np.float32)])
    assert result.diagnostics == []
    counts = np.arange(1, 65, dtype=np.float32)
    expected = [
        x.clip(None, 65504).astype(np.float16),
        np.floor(x) * 2,
        np.where(x > 0, counts * x, counts),
        x[-1] - x / 2,
    ]
    np.testing.assert_array_equal(result.outputs["z"].reshape(4, 64), expected)
