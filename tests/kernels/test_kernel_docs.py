"""The table of cycles in the docs is that of today's kernels and timing model."""

import re
from pathlib import Path

import numpy as np
import pytest

import ascemu
from ascemu import kernels

PAGE = (Path(__file__).parents[2] / "docs" / "kernels.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", sorted(set(kernels.names()) - {"hello"}))
def test_each_kernel_is_listed_with_its_cycles_at_its_default_shape(name):
    kernel = ascemu.load(kernels.find(name).path)
    if kernel.chip:  # the table of cycles is the 910B1's
        assert f"`{name}`" in PAGE
        return
    shapes = ascemu.emu.resolve_shapes(kernel, {}, None, ascemu.load_chip()).shapes
    result = ascemu.run(kernel, {t.name: np.ones(shapes[t.name], t.dtype.numpy) for t in kernel.tensors.values()})
    listed = re.search(rf"^\| `{name}` \|[^|]*\| ([\d,]+) \|", PAGE, re.MULTILINE)
    assert result.diagnostics == []
    assert int(listed[1].replace(",", "")) == pytest.approx(result.cycles, rel=0.01)
