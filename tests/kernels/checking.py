"""Runs a bundled kernel on a dirty chip, and compares it with its NumPy reference."""

from functools import cache

import numpy as np

import ascemu
from ascemu import kernels


@cache
def built(name, chip="910b1", **defines):
    return ascemu.load(kernels.find(name).path, defines=defines, chip=chip)


def checker(tolerances, equal_nan):
    """`tolerances` has (rtol, atol) for the kernels that are not exact."""

    def check(name, arguments, blocks=None, chip="910b1", **defines):
        result = ascemu.run(built(name, chip, **defines), arguments, blocks=blocks, chip=chip, dirty=True)
        assert result.diagnostics == []
        with np.errstate(all="ignore"):
            expected = kernels.find(name).reference(**arguments)
        assert result.outputs.keys() == expected.keys()
        rtol, atol = tolerances.get(name, (0, 0))
        for key, want in expected.items():
            got = result.outputs[key]
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            np.testing.assert_allclose(got.astype(np.float64), want.astype(np.float64), rtol, atol, equal_nan)
        return result

    return check
