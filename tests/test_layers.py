"""Imports run one way. The contracts are in setup.cfg, and apply to the package as it is installed."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PARTS = ("isa", "asm", "emu", "kernels", "tools")

# import-linter compares siblings, so it misses a cycle that passes through a package's own __init__.py.
CHECK = """
import sys

import grimp
from importlinter.cli import lint_imports

status = lint_imports(no_cache=True)
graph = grimp.build_graph("ascemu", cache_dir=None)
for module in sorted(graph.modules):
    for package in graph.find_modules_directly_imported_by(module):
        if module.startswith(f"{package}.") and graph.chain_exists(package, module):
            print(f"{module} imports {package}, which imports it")
            status = 1
sys.exit(status)
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the source with the parts inside `ascemu/`."""
    ignore = shutil.ignore_patterns("__pycache__", "include")
    shutil.copy(ROOT / "setup.cfg", tmp_path)
    shutil.copytree(ROOT / "ascemu", tmp_path / "ascemu", ignore=ignore)
    for part in PARTS:
        shutil.copytree(ROOT / part, tmp_path / "ascemu" / part, ignore=ignore)
    return tmp_path / "ascemu"


def check(package):
    """In a process of its own, where `ascemu` is the copy."""
    command = [sys.executable, "-X", "utf8", "-c", CHECK]
    return subprocess.run(command, cwd=package.parent, capture_output=True, encoding="utf-8")


def test_the_contracts_are_kept(package):
    done = check(package)
    assert done.returncode == 0, done.stdout + done.stderr


PLANTED = {
    "a cycle inside a function": (
        "tools/reports/analysis.py",
        "def late():\n    from . import profile",
        "no cycles BROKEN",
    ),
    "a cycle for types only": (
        "isa/vector/lanes.py",
        "if TYPE_CHECKING:\n    from . import elementwise",
        "no cycles BROKEN",
    ),
    "a cycle through a package": (
        "isa/vector/lanes.py",
        "from . import INSTRUCTIONS",
        "ascemu.isa.vector.lanes imports ascemu.isa.vector, which imports it",
    ),
    "an import sideways": ("kernels/add.py", "import ascemu.asm", "the parts BROKEN"),
    "a file with no layer": ("tools/stray.py", "", "ascemu.tools.stray"),
}


@pytest.mark.parametrize(("name", "text", "complaint"), PLANTED.values(), ids=PLANTED)
def test_a_planted_fault_is_found(package, name, text, complaint):
    with (package / name).open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")
    done = check(package)
    assert done.returncode == 1
    assert complaint in done.stdout
