"""No instruction goes without a test."""

import ast
import re
from importlib import import_module
from pathlib import Path

from ascemu.isa import INSTRUCTIONS, Instruction

HERE = Path(__file__)
STATEMENT = re.compile(r"^[ \t]*(?:\w+:[ \t]*)?(\w+)(\.\w+)?", re.MULTILINE)


def mnemonics_in(text):
    """Those that start a line, so that the word `and` in a sentence is none."""
    return {name for word, suffix in STATEMENT.findall(text) for name in (word, word + suffix)}


def strings_in(value):
    if isinstance(value, str | Instruction):
        yield str(value)
    elif isinstance(value, list | tuple | set | dict | type({}.items()) | type({}.keys())):
        for item in value:
            yield from strings_in(item)


def texts_of(path, root):
    """A test file's string literals, and the values that its tests are parametrized with."""
    if path.suffix == ".s":
        yield path.read_text(encoding="utf-8")
        return
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            yield node.value
    module = import_module(".".join(path.relative_to(root).with_suffix("").parts))
    for name, test in vars(module).items():
        for mark in getattr(test, "pytestmark", ()) if name.startswith("test_") else ():
            cases = set(strings_in(mark.args[1])) if mark.name == "parametrize" else set()
            if not cases >= INSTRUCTIONS.keys():  # a test of all at once knows nothing about any one
                yield from cases


def untested(paths, root):
    seen = {name for path in paths for text in texts_of(path, root) for name in mnemonics_in(text)}
    return sorted(INSTRUCTIONS.keys() - seen)


def test_every_mnemonic_is_in_an_instruction_test():
    paths = [path for suffix in ("py", "s") for path in HERE.parent.rglob(f"test_*.{suffix}") if path != HERE]
    assert untested(paths, HERE.parents[2]) == []


def test_only_statements_and_parameters_count(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "test_sample.py"
    path.write_text(
        '"""xor"""\n'
        "import pytest\n"
        "@pytest.mark.parametrize('name', ['su' + 'b'])\n"
        "def test_it(name):\n"
        "    return min(1, 2) and 'top: ld.ub.u8 x1, 0 ; or mul'\n"
    )
    assert INSTRUCTIONS.keys() - set(untested([path], tmp_path)) == {"sub", "ld.ub"}
