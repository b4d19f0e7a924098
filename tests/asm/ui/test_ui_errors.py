"""Each source here says what must be reported: `; error: TEXT` on the line at fault, and nothing anywhere else.

TEXT is part of the message, the help or a note. `; error at WORDS: TEXT` also says what the carets are under.
"""

import re
from pathlib import Path

import pytest

from ascemu.asm import load
from ascemu.isa import AssemblyError


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.s")), ids=lambda path: path.stem)
def test_errors_are_reported_where_the_source_says(path):
    lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
    expected = {number: match for number, line in lines if (match := re.search("; error(?: at (.+?))?: (.+)", line))}
    with pytest.raises(AssemblyError) as caught:
        load(path)
    diagnostics = caught.value.diagnostics
    assert sorted(diagnostic.lines[0] for diagnostic in diagnostics) == list(expected), str(caught.value)
    for diagnostic in diagnostics:
        location, _, columns = diagnostic.marks[0]
        words, text = expected[location.line].groups()
        assert text in "\n".join([diagnostic.message, diagnostic.help, *diagnostic.notes])
        assert words in (None, location.text[slice(*columns)])
