"""Run a command in the checkout's own environment, which is made on first use: `python3 tools/dev.py pytest`."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def install(home: Path, python: Path) -> None:
    """Install the checkout, unless that was done for the same dependencies. It works without ensurepip."""
    stamp, wanted = home / "installed", hashlib.sha256(bytes(ROOT) + (ROOT / "setup.cfg").read_bytes()).hexdigest()
    if python.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"installing into {home}", file=sys.stderr)
    pip = [sys.executable, "-m", "pip", "--python", str(python)]
    has_pip = subprocess.run([*pip[:-1], sys.executable, "--version"], capture_output=True).returncode == 0
    if not python.exists() or not has_pip:
        venv.create(home, with_pip=not has_pip, symlinks=os.name != "nt")
    pip = pip if has_pip else [str(python), "-m", "pip"]
    if subprocess.call([*pip, "install", "-q", "--disable-pip-version-check", "-e", ".[test,lint]"], cwd=ROOT):
        sys.exit("the installation failed; see pip's message above")
    # pip compiles nothing of an editable install, and under PYTHONDONTWRITEBYTECODE neither would Python.
    subprocess.call([python, "-m", "compileall", "-qq", "ascemu", "isa", "asm", "emu", "kernels", "tools"], cwd=ROOT)
    stamp.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ascemu needs Python 3.11 or later")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    home = Path(os.environ.get("ASCEMU_VENV") or ROOT / ".venv").absolute()
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    install(home, scripts / ("python.exe" if os.name == "nt" else "python"))
    os.environ["PATH"] = f"{scripts}{os.pathsep}{os.environ.get('PATH', '')}"
    program = shutil.which(sys.argv[1]) or sys.exit(f"there is no command {sys.argv[1]!r}")
    if os.name == "nt":
        sys.exit(subprocess.call([program, *sys.argv[2:]]))
    os.execv(program, [program, *sys.argv[2:]])


if __name__ == "__main__":
    main()
