import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session", autouse=True)
def cpp_cache(request, tmp_path_factory):
    """Builds are kept with pytest's own cache, and not in the user's."""
    if "ASCEMU_CACHE" in os.environ:
        yield
        return
    cache = getattr(request.config, "cache", None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCEMU_CACHE", str(cache.mkdir("ascemu") if cache else tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def compiler(cpp_cache):
    from ascemu.tools.cpp.toolchain.compiler import find_compiler

    from ascemu.isa import InputError

    try:
        return find_compiler()
    except InputError as error:
        pytest.skip(str(error))


class Ran(NamedTuple):
    status: int
    out: str
    err: str
    report: dict

    @property
    def findings(self):
        return [d for launch in self.report["launches"] for d in launch["diagnostics"]] + self.report["diagnostics"]

    def lines(self, code):
        """The text of the lines that the only finding of a code names."""
        (finding,) = (d for d in self.findings if d["code"] == code)
        return [Path(at["file"]).read_text().split("\n")[at["line"] - 1].strip() for at in finding["locations"]]


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs `ascemu ARGUMENTS` in an empty folder, and also captures what its child processes print."""
    from ascemu.tools.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def call(*arguments):
        report = tmp_path / "report.json"
        report.unlink(missing_ok=True)
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Ran(exit.value.code or 0, *capfd.readouterr(), json.loads(report.read_text()) if report.exists() else {})

    return call


@pytest.fixture
def execute(compiler, command):
    """Runs one of the programs beside the tests, with one argument that picks what it does."""

    def call(name, scenario="", *options):
        shutil.copy(PROGRAMS / name, name)
        shutil.copy(PROGRAMS / "host.h", "host.h")
        return command("exec", name, "--json", "report.json", *options, "--", scenario)

    return call
