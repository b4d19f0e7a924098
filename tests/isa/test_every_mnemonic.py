"""The check in every_mnemonic.py, tried on a small project with a few instructions."""

import os
from pathlib import Path

import pytest

TESTS = """
import pytest

import ascemu
from ascemu.isa import INSTRUCTIONS

def test_runs(bench):
    assert bench.run("sub x1, 5, 3").result.cores[0].state.registers[1] == 2

def test_names():
    assert "xor x1, 1, 1"

def test_assembles():
    assert ascemu.assemble("mul x1, 2, 3")

def test_jumps_over(bench):
    bench.run("jmp end\\nor x1, 1, 2\\nend: halt")

def test_runs_the_example(bench):
    bench.run(INSTRUCTIONS["vadd"].example)

def test_is_refused(bench):
    bench.run("mov x2, 3\\nvabs.f16 x2, 0", expect="misaligned")

@pytest.mark.no_values
def test_fuzzes(bench):
    bench.run("and x1, 1, 2")

@pytest.mark.xfail
def test_fails(bench):
    bench.run("min x1, 1, 2")
    assert False
"""
UNTESTED = ["and", "max", "min", "mul", "or", "vabs", "vadd", "xor"]


@pytest.fixture
def session(pytester, monkeypatch):
    """Runs pytest on a project whose chip has only the given instructions."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    pytester.makeini("[pytest]\naddopts = -p every_mnemonic")
    files = {
        "tests/isa/test_sample": TESTS,
        "tests/isa/test_more": "def test_nothing(): pass",
        "tests/test_elsewhere": "def test_it(bench): bench.run('max x1, 1, 2')",
    }
    pytester.makepyfile(**files)

    def run(mnemonics, *arguments):
        pytester.makeconftest(
            "import every_mnemonic\nfrom ascemu.isa import INSTRUCTIONS\n"
            f"every_mnemonic.defined = lambda: {{INSTRUCTIONS[name] for name in {mnemonics}}}"
        )
        return pytester.runpytest_subprocess(*arguments)

    return run


@pytest.mark.parametrize("workers", [0, 2])
def test_only_what_ran_in_a_passing_test_of_values_counts(session, workers):
    outcome = session(["sub", *UNTESTED], f"-n{workers}")
    outcome.assert_outcomes(passed=9, xfailed=1)
    assert outcome.ret == 1
    assert f"FAILED: no test under tests/isa ran {', '.join(UNTESTED)}" in outcome.outlines


def test_the_session_passes_when_all_ran(session):
    outcome = session(["sub", "jmp"])
    assert outcome.ret == 0
    assert "each of the 2 instructions ran in a test" in outcome.outlines


@pytest.mark.parametrize(
    "subset",
    [
        "-k not(test_runs)",
        "tests/isa/test_more.py",
        "tests/isa/test_more.py tests/isa/test_sample.py::test_names",
    ],
)
def test_a_subset_is_not_judged(session, subset):
    assert session(["sub"], *subset.split()).ret == 0
