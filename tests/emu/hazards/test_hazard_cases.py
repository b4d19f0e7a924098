import json
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.fix import fix

import ascemu
from ascemu.isa import DTYPES

CASES = {path.stem: json.loads(path.read_text()) for path in sorted((Path(__file__).parent / "cases").glob("*.json"))}
MENDABLE = [
    name
    for name, case in CASES.items()
    if case.get("fixable", True) and {"race", "missing-barrier"} & {d["code"] for d in case.get("diagnostics", [])}
]


def source(name):
    return (Path(__file__).parent / "cases" / f"{name}.s").read_text()


def array(spec):
    dtype = DTYPES[spec["dtype"]].numpy
    if "fill" in spec:
        return np.full(spec["size"], spec["fill"], dtype)
    return np.array([value or 0 for value in spec["values"]]).astype(dtype)


def launch(case):
    args = {name: array(value) if isinstance(value, dict) else value for name, value in case.get("args", {}).items()}
    return {"args": args, "blocks": case.get("blocks", 1), "chip": case.get("chip", "910b1")}


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_findings_and_no_others(name):
    case = CASES[name]
    result = ascemu.run(ascemu.assemble(source(name)), **launch(case))
    wanted = case.get("diagnostics", [])
    for want in wanted:
        assert any(d.code == want["code"] and set(want.get("lines", [])) <= set(d.lines) for d in result.diagnostics)
    found = {d.code for d in result.diagnostics if d.is_error or d.code == "state-left-set"}
    assert found <= {want["code"] for want in wanted} | set(case.get("also", []))
    for output, spec in case.get("expect", {}).items():
        want, got = array(spec), result.outputs[output].ravel()
        matters = np.array([value is not None for value in spec.get("values", want)])
        room = case["ulps"] * np.spacing(want) if "ulps" in case else 0
        assert (abs(got.astype(float) - want.astype(float)) <= room)[matters].all()


@pytest.mark.parametrize("name", MENDABLE)
def test_the_first_proposal_is_a_complete_cure(name):
    lines = source(name).split("\n")
    for edit in reversed(ascemu.run(ascemu.assemble(source(name)), **launch(CASES[name])).diagnostics[0].fix):
        lines.insert(edit.before_line - 1, edit.text)
    assert ascemu.run(ascemu.assemble("\n".join(lines)), **launch(CASES[name])).ok
    assert fix(source(name), **launch(CASES[name])).text == "\n".join(lines)
