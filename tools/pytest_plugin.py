"""The `bench` fixture, and `test_*.s` files as tests.

pytest loads this into every project in the environment, so it imports nothing heavy until it is used.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .bench import Bench

_MARK = re.compile(rb"(?i)(?:;|//|#|/\*)\s*(?:given|expect) ?(?::|\xef\xbc\x9a)")  # or a full-width colon
_SIZE_LIMIT = 1 << 24


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "the chip that the bench and test_*.s files run on, by name or as a .toml file"
    parser.getgroup("ascemu").addoption("--ascemu-chip", default="910b1", metavar="CHIP", help=about)


@pytest.fixture(scope="session")
def bench(pytestconfig: pytest.Config) -> "Bench":
    """Runs a few lines of Ascend assembly on arrays in on-chip memory."""
    from .bench import Bench

    return Bench(pytestconfig.getoption("ascemu_chip"))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".s":
        return None
    if not file_path.name.startswith("test_") and not parent.session.isinitpath(file_path):
        return None
    try:
        with file_path.open("rb") as file:
            raw = file.read(_SIZE_LIMIT)
    except OSError:
        return None
    # Other projects have .s files too, for other machines. Dropping zeros lets the search see UTF-16.
    return AssemblyFile.from_parent(parent, path=file_path) if _MARK.search(raw.replace(b"\0", b"")) else None


class AssemblyFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield AssemblyItem.from_parent(self, name=self.path.stem)


class AssemblyItem(pytest.Item):
    def runtest(self) -> None:
        from ascemu.isa import InputError

        from .asm_tests import AssemblyTest

        try:
            failures = list(AssemblyTest.read(self.path, self.config.getoption("ascemu_chip")).failures())
        except InputError as error:
            failures = [str(error)]
        if failures:
            pytest.fail("\n\n".join(failures), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.name
