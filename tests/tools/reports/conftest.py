from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.launch import Request, prepare

import ascemu

ADD = Path(__file__).with_name("add.s")
EVENTS = 1_000_000


@pytest.fixture(scope="session")
def traced():
    """Runs source text, or a bundled kernel by name, with a timeline."""

    def run(source, args=None, *, file="k.s", trace=EVENTS, **options):
        if source.isidentifier():
            return prepare(Request(source, blocks=options.pop("blocks", None))).run(trace=trace, **options)
        return ascemu.run(ascemu.assemble(source, file=file), args, trace=trace, **options)

    return run


@pytest.fixture(scope="session")
def add():
    def run(size=1 << 17, blocks=2, chip="910b1", trace=EVENTS, **defines):
        x = np.zeros(size // 2, np.float16)
        kernel = ascemu.load(ADD, defines={name: str(value) for name, value in defines.items()})
        return ascemu.run(kernel, {"x": x, "y": x}, blocks=blocks, chip=chip, trace=trace)

    return run


@pytest.fixture
def add_file(tmp_path):
    (tmp_path / "add.s").write_text(ADD.read_text())
    return "add.s", "--arg", "n=65536"
