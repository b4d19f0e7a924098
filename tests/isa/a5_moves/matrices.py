"""The cube's layouts, spelled out for the tests, and data for them."""

import numpy as np
from ascemu.tools.bench import place


def nz(matrix, line=None):
    """As (column of fractals, row, element), padded with zeros to whole fractals."""
    line = line or 32 // matrix.itemsize
    padded = np.pad(matrix, [(0, -matrix.shape[0] % 16), (0, -matrix.shape[1] % line)])
    return np.ascontiguousarray(padded.reshape(len(padded), -1, line).swapaxes(0, 1))


def from_nz(fractals, rows, columns):
    return fractals.swapaxes(0, 1).reshape(fractals.shape[1], -1)[:rows, :columns]


def paired(codes):
    """Elements of 4 bits, two to a byte."""
    return codes[..., 0::2] | codes[..., 1::2] << 4


def drawn(dtype, *shape, below=100):
    return np.random.default_rng(shape).integers(0, below, shape).astype(dtype)


def filled(space, dtype, *shape):
    """A destination that shows what was left alone."""
    return place(space, np.full(shape, 111, dtype))
