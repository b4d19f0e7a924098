"""The commands on the README's first screen work as they are typed."""

import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import ascemu

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("kind", "printed"),
    [
        ("a `.s` kernel", "findings  none"),
        ("a C++ file", "10000 of 10000 sums are right"),
        ("an operator project", "length=16384"),
        pytest.param(
            "a PyTorch test", "1 passed", marks=pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
        ),
    ],
)
def test_each_kind_of_user_has_a_command(compiler, command, monkeypatch, kind, printed):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    shutil.copytree(ROOT / "docs" / "examples", "docs/examples")
    Path("kernels").symlink_to(ROOT / "kernels")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    typed = re.search(rf"^\| \[{re.escape(kind)}.*`ascemu (.*)`", readme, re.MULTILINE)[1]
    ran = command(*shlex.split(typed.replace("pytest", f"{shlex.quote(sys.executable)} -m pytest")))
    assert ran.status == 0, ran.err
    assert printed in ran.out
    assert "warning" not in ran.err


def test_a_kernel_beside_a_main_does_not_count_the_hosts_lines_as_unchecked(compiler):
    x = np.ones(10000, np.float16)
    result = ascemu.load(ROOT / "docs" / "examples" / "add.asc").run([x, x, x, len(x)], blocks=8)
    (counts,) = (lines for file, lines in result.lines.items() if file.endswith("add.asc"))
    assert counts[10] == 8 and max(counts) <= 11  # the kernel ends on line 11
