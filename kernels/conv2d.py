"""A convolution as a sum over the taps of its window, rounded once. Any inputs will do."""

import numpy as np

from ascemu.isa import Array


def reference(
    x: Array,
    w: Array,
    bias: Array,
    stride: int = 1,
    dilation: int = 1,
    pad_h: int | None = None,
    pad_w: int | None = None,
) -> dict[str, Array]:
    span = [dilation * (size - 1) + 1 for size in w.shape[1:3]]
    pads = [(size - 1) // 2 if pad is None else pad for size, pad in zip(span, (pad_h, pad_w), strict=True)]
    padded = np.pad(x.astype(np.float64), [(pad, pad) for pad in (0, *pads, 0)])
    height, width = padded.shape[1] - span[0] + 1, padded.shape[2] - span[1] + 1
    y = bias.astype(np.float64)
    for i, j in np.ndindex(w.shape[1:3]):
        seen = padded[:, i * dilation :, j * dilation :][:, :height:stride, :width:stride]
        y = y + seen @ w[:, i, j].astype(np.float64).T
    return {"y": y.astype(x.dtype)}
