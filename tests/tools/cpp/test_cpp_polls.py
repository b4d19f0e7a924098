"""A load is a poll only if it waits, whichever core comes first."""

import json
import shlex
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent / "programs" / "polls.asc"
POLLS, LOOKS = range(9), range(10, 18)
LATE = pytest.mark.parametrize("late_block", [0, 1], ids=["the first look succeeds", "it fails"])


def codes_of_launches(cli, late_block, ways):
    cli("exec", PROGRAM, "--json", "out.json", "--", late_block, *ways)
    launches = json.loads(Path("out.json").read_text())["launches"]
    return dict(zip(ways, ([found["code"] for found in launch["diagnostics"]] for launch in launches), strict=True))


@LATE
def test_polls_order_the_data(compiler, cli, late_block):
    assert codes_of_launches(cli, late_block, POLLS) == {how: [] for how in POLLS}


@LATE
def test_other_looks_race(compiler, cli, late_block):
    assert codes_of_launches(cli, late_block, LOOKS) == {how: ["cross-core-race"] for how in LOOKS}


def test_a_loop_on_a_copy_that_is_never_fetched_again_hangs(compiler, cli):
    assert "deadlock" in codes_of_launches(cli, 1, [18])[18]


@LATE
@pytest.mark.parametrize("how", [*POLLS, 10])
def test_a_saved_launch_keeps_its_polls(compiler, cli, late_block, how):
    said = cli("exec", PROGRAM, "--save-launch", "saved.s", "--", late_block, how).err
    command = shlex.split(said.partition("replay it with: ")[2].splitlines()[0])
    findings = cli(*command[1:], "--format", "line", "-q").out.splitlines()
    assert ["[cross-core-race]" in line for line in findings] == ([] if how in POLLS else [True])
