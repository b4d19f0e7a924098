"""`TestCase` and `run_tests`."""

import unittest
from typing import Any

import torch

run_tests = unittest.main


class TestCase(unittest.TestCase):
    def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3) -> None:
        """Every element must be within the tolerance, absolute plus relative. `prec16` is that of 16-bit floats."""
        x, y = torch.as_tensor(x).cpu(), torch.as_tensor(y).cpu()
        tolerance = prec16 if x.dtype in (torch.float16, torch.bfloat16) else prec
        tolerance *= x.is_floating_point()
        torch.testing.assert_close(x, y, rtol=tolerance, atol=tolerance, equal_nan=True)
