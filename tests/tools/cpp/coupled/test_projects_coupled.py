import shutil
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.toolchain.compiler import BuildError
from ascemu.tools.cpp.toolkit.home import chip_named

import ascemu
from ascemu.isa import InputError

PROJECTS = Path(__file__).parents[1] / "projects"


@pytest.mark.parametrize(
    ("version", "chip"),
    [
        ("Ascend310P1", "310p1"),
        ("ascend310p", "310p3"),
        ("Ascend310B4", "310b4"),
        ("ascend310b", "310b1"),
        ("ascend910", "910a"),
        ("Ascend910PremiumA", "910a"),
        ("Ascend910ProB", "910prob"),
    ],
)
def test_soc_versions(version, chip):
    assert chip_named(version) == chip


def test_the_first_310_names_the_nearest_chip():
    with pytest.raises(InputError, match="no public specification"):
        chip_named("Ascend310")


def test_a_program_runs_on_the_architecture_that_it_was_built_for(compiler, command, monkeypatch):
    monkeypatch.delenv("SOC_VERSION", raising=False)
    shutil.copytree(PROJECTS / "triple", ".", dirs_exist_ok=True)
    build = 'bisheng -xcce --cce-aicore-arch=dav-m200{} triple.cpp main.cpp -I"$ASCEND_HOME_PATH/include" -o demo'
    ran = command("env", "--json", "report.json", "--", "sh", "-ec", f"{build.format('')}; ./demo")
    assert (ran.status, ran.out, ran.findings) == (0, "Ascend310P3 381\n", []), ran.err
    assert "separate vector cores" in command("env", "--", "sh", "-ec", build.format("-vec")).err


def test_an_operator_for_a2_lists_its_obstacles_at_once(compiler):
    with pytest.raises(BuildError) as error:
        ascemu.run(ascemu.load(PROJECTS / "ramp", chip="310p3"), {"x": np.ones(100, "f4")})
    configuration, *calls = error.value.diagnostics
    assert 'AddConfig("ascend310p")' in configuration.help
    assert [(it.message.split()[0], it.lines) for it in calls] == [("DataCopyPad", [11]), ("DataCopyPad", [16])]
