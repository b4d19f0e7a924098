import signal
from typing import NamedTuple

import pytest

pytest_plugins = ["pytester", "tests.isa.every_mnemonic"]

# A shell starts a background job with Ctrl-C ignored, and the tests that send it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def terminal_width(monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `ascemu ARGUMENTS` in this process, in an empty folder."""
    from ascemu.tools.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def call(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Outcome(exit.value.code or 0, *capsys.readouterr())

    return call
