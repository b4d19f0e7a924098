import json
import shlex
from pathlib import Path

import pytest
from ascemu.tools.reference.explanations import EXPLANATIONS


@pytest.mark.parametrize("code", [code for code, explanation in EXPLANATIONS.items() if explanation.is_cpp])
def test_the_wrong_example_has_the_finding_and_the_right_one_none(compiler, cli, code):
    def codes(which):
        Path("example.asc").write_text(cli("explain", code, which).out)
        cli("exec", "example.asc", "--json", "out.json", *shlex.split(EXPLANATIONS[code].options))
        report = json.loads(Path("out.json").read_text())
        return {found["code"] for part in (*report["launches"], report) for found in part["diagnostics"]}

    assert codes("--wrong") == {code}
    assert codes("--right") == set()
