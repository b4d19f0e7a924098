from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.reports.summary import summary

from ascemu.tools import cpp

PROGRAM = Path(__file__).parent / "programs" / "automatic.asc"
X = np.arange(3, 67, dtype=np.float32)


@pytest.fixture(scope="module")
def relies(compiler):
    return cpp.load(PROGRAM, "relies")


def test_the_summary_says_when_a_launch_relies_on_it(relies):
    result = relies.run([X, X])
    assert result.diagnostics == [] and "clean only thanks to automatic ordering" in summary(result)
    without = relies.run([X, X], auto_sync=False)
    assert not without.ok and "automatic ordering" not in summary(without)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_replay_keeps_that_order(relies, seed):
    expected = (X + 3) * 2
    expected[1] = expected[63]
    assert relies.run([X, X], replay=seed).outputs["z"].tolist() == expected.tolist()


def test_it_never_excuses_a_stale_cache(compiler):
    assert [found.code for found in cpp.load(PROGRAM, "stale").run([X, X]).diagnostics] == ["stale-cache"]
