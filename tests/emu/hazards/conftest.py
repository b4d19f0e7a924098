import numpy as np
import pytest

import ascemu


@pytest.fixture
def run():
    """Runs a source, on zeros where no argument is given."""

    def call(text, args=None, **options):
        kernel = ascemu.assemble(text) if isinstance(text, str) else text
        given = (t for t in kernel.tensors.values() if t.role in ("input", "inout"))
        zeros = {tensor.name: np.zeros(tensor.shape, tensor.dtype.numpy) for tensor in given}
        return ascemu.run(kernel, zeros | (args or {}), **options)

    return call
