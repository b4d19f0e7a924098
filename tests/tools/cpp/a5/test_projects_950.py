import shutil
from pathlib import Path

import pytest
from ascemu.tools.cpp.operators.folders import Folders
from ascemu.tools.cpp.toolchain.uncovered import reason
from ascemu.tools.cpp.toolkit.home import chip_named

PROJECT = Path(__file__).parents[1] / "projects" / "triple"


def test_a_program_runs_on_the_architecture_that_it_was_built_for(compiler, command, monkeypatch):
    monkeypatch.delenv("SOC_VERSION", raising=False)
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)
    build = 'bisheng -xcce --cce-aicore-arch=dav-c310-vec triple.cpp main.cpp -I"$ASCEND_HOME_PATH/include" -o demo'
    ran = command("env", "--json", "report.json", "--", "sh", "-ec", f"{build}; ./demo")
    assert (ran.status, ran.out, ran.findings) == (0, "Ascend950PR_9589 381\n", []), ran.err
    assert "use --chip 950pr" in command("env", "--chip", "910b2", "--", "./demo").err


@pytest.mark.parametrize(
    ("version", "chip"),
    [
        ("Ascend950PR_9589", "950pr"),
        ("Ascend950PR_9599", "950pr_9599"),
        ("ascend950", "950pr"),
        ("Ascend950DT", "950dt_9581"),
    ],
)
def test_soc_versions(version, chip):
    assert chip_named(version) == chip


@pytest.mark.parametrize(("architecture", "own", "other"), [("a2", "arch22", "arch35"), ("a5", "arch35", "arch22")])
def test_an_operator_takes_the_host_code_of_its_architecture(tmp_path, architecture, own, other):
    (tmp_path / "op_kernel").mkdir()
    for folder in (own, other):
        (tmp_path / "op_host" / folder).mkdir(parents=True)
        (tmp_path / "op_host" / folder / "tiling.cpp").write_text("SetTiling")
    folders = Folders(str(tmp_path), architecture)
    assert [Path(file).parent.name for file in folders.host_sources() + folders.left_out()] == [own, other]


def test_the_reason_for_a_missing_name_depends_on_the_architecture():
    assert "other chips than A2" in reason("'Mutex' has not been declared")
    assert reason("'Mutex' has not been declared", "a5") is None
    assert "the 950's API that ascemu does not emulate" in reason("tensor_api/tensor.h: No such file", "a5")


def test_the_build_says_whether_the_compiler_inserts_mem_bar(compiler, command, monkeypatch):
    monkeypatch.delenv("SOC_VERSION", raising=False)
    shutil.copy(Path(__file__).with_name("unfenced.asc"), ".")

    def run(setting, *options):
        build = f"bisheng --npu-arch=dav-3510 -mllvm -cce-vf-auto-sync={setting} unfenced.asc -o demo"
        return command("env", "--json", "report.json", *options, "--", "sh", "-ec", f"{build}; ./demo")

    ran = run("global")
    assert (ran.status, ran.findings) == (0, []), ran.err
    ran = run("false", "--chip", "950pr", "--set", "function.auto_sync=1")
    assert [it["code"] for it in ran.findings] == ["missing-barrier"]
    assert "takes off, fused or global" in run("sometimes").err
