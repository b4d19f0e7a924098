"""The time of a C++ kernel's own code, worked out by hand."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import ascemu

FIGURES = {"float": 100, "float_divide": 1000, "queue_call": 10_000, "ub_load": 10}
CHIP = ascemu.load_chip().with_figures({f"scalar.{key}": n for key, n in FIGURES.items()} | {"sync.automatic": 30})
LOOP = 2
"""An increment and a branch."""

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def kernel():
    return ascemu.load(Path(__file__).parent / "programs" / "scalar_work.asc")


def launch(which, rounds, **options):
    return kernel().run([np.zeros(1, "f4"), which, rounds], chip=CHIP, **options)


def a_round(which, **options):
    return (launch(which, 200, **options).cycles - launch(which, 100, **options).cycles) / 100


@pytest.mark.parametrize(
    ("which", "cycles"),
    [
        pytest.param(0, 2 * 100, id="arithmetic in float"),
        pytest.param(1, 1000, id="a function costs only its body"),
        pytest.param(2, 3, id="a sum that grows evenly, a division and a conversion"),
        pytest.param(3, 2 * 10_000 + 2, id="two calls of a queue, and their flags"),
    ],
)
def test_a_round_costs_what_an_optimiser_would_leave(which, cycles):
    assert a_round(which) == cycles + LOOP


def test_a_scalar_access_waits_for_the_vector_call_before_it():
    mask, work, latency = 2, 1, 22
    assert a_round(4) == pytest.approx(LOOP + mask + work + latency + 30 + 10, abs=2)
    assert a_round(4, auto_sync=False) < 30
    profile = ascemu.Profile(launch(4, 100, trace=10_000))
    assert "automatic-ordering" in [advice.code for advice in profile.advice]
    assert "automatic ordering behind V" in str(profile)


def test_dependent_vector_calls_get_a_barrier():
    assert (a_round(5), a_round(5, auto_sync=False)) == (1 + 22, 1 + LOOP)
