"""`ascemu env`: a project's own commands, on the stand-ins for the toolkit."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent / "projects" / "triple"
needs_cmake = pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("make")), reason="needs cmake and make")
BUILD = 'bisheng -xcce -g triple.cpp main.cpp -I"$ASCEND_HOME_PATH/include" -o demo'


@pytest.fixture
def env(compiler, command, monkeypatch):
    monkeypatch.delenv("SOC_VERSION", raising=False)
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)
    return lambda script, *options: command("env", "--json", "report.json", *options, "--", "sh", "-ec", script)


@needs_cmake
@pytest.mark.parametrize("way, chip", [("language", "910B3"), ("library", "910B3"), ("twin", "910B3")])
def test_a_cmake_project_builds_runs_and_follows_its_headers(env, way, chip):
    shutil.copytree(PROJECT, "我的 算子")
    ran = env(
        f'cmake -S "我的 算子" -B "构 建" -DWAY={way} -DSOC_VERSION=Ascend910B3; cmake --build "构 建"; "构 建/demo"'
    )
    assert (ran.status, ran.out.splitlines()[-1], ran.findings) == (0, f"Ascend{chip} 381", []), ran.err
    if way == "language":
        Path("我的 算子/factor.h").write_text("#define FACTOR 2\n")
        assert env('cmake --build "构 建"; "构 建/demo"').out.endswith(" 254\n")


def test_findings_of_all_processes_come_at_the_end(env):
    ran = env(f"{BUILD}; ./demo 1 & ./demo 1; wait; ./demo; ./demo 3; echo over >&2")
    assert ran.status == 1 and ran.report["exit_status"] == 0
    assert sorted(len(launch["diagnostics"]) for launch in ran.report["launches"]) == [0, 0, 2, 2]
    assert ran.err.startswith("over\nerror[race]") and ran.err.count("error[race]") == 2
    assert ran.lines("stream-race")[1].startswith("aclrtMemcpy(values")
    assert "ascemu: 4 launches, 3 errors; 2 had an error; 2 clean only thanks to automatic ordering" in ran.err


def test_a_built_program(env):
    assert env(BUILD)[:3] == (0, "", "")
    assert env("./demo 7").status == 7
    assert env("kill -KILL $$").status == 137
    assert env("./demo 2 > log").out == ""
    assert Path("log").read_text().startswith("block 0\nblock 1\nAscend")
    assert env("SOC_VERSION=Ascend910B4 ./demo").out == "Ascend910B4 381\n"
    assert env("SOC_VERSION=Ascend910B4 ./demo", "--chip", "910b2").out == "Ascend910B2 381\n"
    assert "build it again" in env("./demo", "--set", "memory.ub=262144").err
    alone = subprocess.run("./demo", capture_output=True, text=True)
    assert alone.returncode == 2 and "ascemu env" in alone.stderr


def test_automatic_ordering_follows_the_compilers_option(env):
    assert [found["code"] for found in env(f"{BUILD} --cce-auto-sync=off; ./demo").findings] == ["missing-barrier"]


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--npu-arch=dav-9999", "dav-9999 is not emulated"),
        ("--npu-soc=Ascend123", "asks for Ascend123"),
        ("--npu-soc=Ascend610", "asks for Ascend610,"),
        ("--cce-pto-auto-enable", "--cce-pto-auto-enable is not emulated"),
        ("-Dfault=", "triple.cpp:13"),
    ],
)
def test_the_compiler_refuses_and_leaves_no_output(env, options, cause):
    ran = env(f"bisheng -xasc -c triple.cpp {options} -o triple.o")
    assert ran.status == 2 and cause in ran.err and not os.path.exists("triple.o")


def test_the_hosts_own_compiler_takes_the_headers(env):
    compile = 'g++ -std=c++17 -Wall -Werror -I"$ASCEND_HOME_PATH/include"'
    ran = env(f"{compile} host_headers.cpp -lascendcl; ./a.out")
    assert ran.status == 0, ran.err
    assert "run-time compilation" in env(f"{compile} -E -include acl/acl_rt_compile.h factor.h").err


def test_graph_capture_is_refused_by_name(env):
    Path("graph.asc").write_text('#include "acl/acl.h"\nvoid replay(aclmdlRI graph, aclrtStream stream) {}\n')
    ran = env("bisheng -c graph.asc")
    assert ran.status == 2 and ran.err.count("error") == 1 and "aclmdlRI belongs to graph capture" in ran.err


def test_sigterm_ends_grandchildren(compiler):
    words = [sys.executable, "-m", "ascemu", "env", "--", "sh", "-c", "sh -c 'echo up; sleep 60; :'; :"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        process.communicate(timeout=20)  # the pipe closes with the last of them
    assert process.returncode == 128 + signal.SIGTERM


def test_a_missing_command_is_named(compiler, command):
    ran = command("env", "--", "no-such-command")
    assert ran.status == 2 and "cannot run no-such-command" in ran.err
