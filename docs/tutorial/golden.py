import numpy as np


def reference(x):
    return {"y": np.maximum(2 * x, 0)}
