"""PyTorch under `ascemu env`. The checks of values are in the script, which runs once, since torch is slow to start."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent / "projects" / "triple"


@pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
def test_kernels_run_on_npu_tensors_and_findings_name_python_lines(compiler, command):
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)
    ran = command("env", "--chip", "910b4", "--json", "report.json", "--", sys.executable, "with_torch.py")
    assert ran.report["exit_status"] == 0, ran.err
    assert len(ran.report["launches"]) == 104
    assert [found["code"] for found in ran.findings] == ["stream-race", "unwritten-output"], ran.err
    assert ran.lines("stream-race")[0].startswith("library.launch_triple(")
    assert ran.lines("stream-race")[1].endswith("# stream-race")
    assert [line.endswith("# unwritten-output") for line in ran.lines("unwritten-output")] == [True, True]
    assert "bytes 256 to 287 of half_done" in ran.findings[1]["message"]
