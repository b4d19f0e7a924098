"""A pytest plugin that fails the session if some instruction ran in no test under tests/isa.

An instruction counts when a passing test got a result in which its count is above zero. These do not count: a run
that found an error (the instruction may have been skipped), a definition's own example, and a test that is marked
`no_values`. Nothing is checked unless all of tests/isa was selected and every test passed.

What ran travels on the test's report, which is how it gets from an xdist worker to the controller.
"""

from functools import cache
from unittest.mock import patch

import pytest

from ascemu.emu import Result
from ascemu.isa import chip_names, load_architecture, load_chip


def pytest_configure(config):
    config.addinivalue_line("markers", "no_values: it checks no result of an instruction, so it tests no mnemonic")
    config.pluginmanager.register(Ledger(config.rootpath / "tests" / "isa"))


def defined():
    """Every instruction of every bundled chip. Architectures may share one."""
    return {each for name in chip_names() for each in load_chip(name).arch.instructions.values()}


def _identity(instruction):
    """One that a chip offers for fewer types is still the same instruction."""
    return instruction.mnemonic, instruction.forms, instruction.pipe, instruction.summary


def _code(source):
    """The words of a source, but for its directives."""
    return tuple(word for line in source.split("\n") if not line.lstrip().startswith(".") for word in line.split())


@cache
def _examples():
    return {_code(instruction.example) for instruction in defined()}


def ran_in(result):
    """Each as the name of its architecture and its mnemonic."""
    kernel = result.kernel
    if any(error.code != "trap" for error in result.errors):  # that one is what `trap` is for
        return set()
    if _code(kernel.sources.get(kernel.file, "")) in _examples():
        return set()
    return {
        (kernel.arch.name, statement.instruction.mnemonic)
        for kind in result.counts
        for statement, count in result.counted(kind)
        if count
    }


class Ledger:
    def __init__(self, folder):
        self.folder = folder
        self.is_whole = True
        self.current = set()
        """What the test in hand ran."""
        self.tested = None
        """The instructions of all reports so far; None until one carries any record."""
        self.verdict = None

    # In the process that collects and runs the tests

    def pytest_deselected(self, items):
        if any(self.folder in item.path.parents for item in items):
            self.is_whole = False

    def pytest_collection_finish(self, session):
        files = {*self.folder.rglob("test_*.py"), *self.folder.rglob("test_*.s")}
        picks_tests = session.config.getoption("lf", False) or any("::" in arg for arg in session.config.args)
        if picks_tests or files - {item.path for item in session.items}:
            self.is_whole = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        self.current = set()
        if self.folder not in item.path.parents or item.get_closest_marker("no_values"):
            return (yield)
        results, init = [], Result.__init__

        def keep(result, *args, **named):
            init(result, *args, **named)
            results.append(result)

        with patch.object(Result, "__init__", keep):
            outcome = yield
        self.current = {name for result in results for name in ran_in(result)}
        return outcome

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        if self.is_whole and report.when == "call":
            report.mnemonics = sorted(self.current)
        return report

    # In the process that reports

    def pytest_runtest_logreport(self, report):
        if report.passed and hasattr(report, "mnemonics"):
            self.tested = self.tested or set()
            self.tested.update(_identity(load_architecture(arch).instructions[name]) for arch, name in report.mnemonics)

    def pytest_sessionfinish(self, session, exitstatus):
        if self.tested is None or exitstatus != pytest.ExitCode.OK or hasattr(session.config, "workerinput"):
            return
        if untested := sorted({it.mnemonic for it in defined() if _identity(it) not in self.tested}):
            self.verdict = f"FAILED: no test under tests/isa ran {', '.join(untested)}"
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        else:
            self.verdict = f"each of the {len(set(map(_identity, defined())))} instructions ran in a test"

    def pytest_terminal_summary(self, terminalreporter):
        if self.verdict:
            terminalreporter.write_line(self.verdict, red=self.verdict.startswith("FAILED"))
