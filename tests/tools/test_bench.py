"""The test bench and the pytest plugin, as a user meets them."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.asm_tests import AssemblyTest
from ascemu.tools.bench import bf16, empty, f16, f32, from_bits, place, s4, s16, u64

from ascemu import AssemblyError, InputError

ROOT = Path(__file__).parents[2]
FUNCTION = ".chip 950pr ; run: function\n; given: f32 v0 = 1, 2, 3\n; given: b32 p1 = 1, 0, 1\n"


def test_arrays_come_back_in_their_type_and_shape(bench):
    given = {"a": bf16([[1, 2], [3, 4]]), "b": s4(-8, 7, 1), "c": u64(2**64 - 1), "d": place("gm", f32([[1], [2]]))}
    after = bench.run("halt", **given)
    assert [after[name].tolist() for name in given] == [[[1, 2], [3, 4]], [-8, 7, 1], [2**64 - 1], [[1], [2]]]
    assert after["a"].dtype == given["a"].dtype


def test_plain_arrays_are_padded_and_placed_ones_are_not(bench):
    assert bench.run("ld.ub.u16 x1, x + 254\nmov x2, sizeof(x)", x=s16(1)).registers[1:3] == [0, 256]
    assert bench.run("mov x1, x\nmov x2, sizeof(x)", x=place("ub", s16(1), at=0x400)).registers[1:3] == [0x400, 2]


def test_a_cube_memory_implies_a_cube_core(bench):
    assert bench.run("halt", a=place("l0a", f16(1))).result.cores[0].name == "block0.aic"


def test_numbers_are_constants_and_options_reach_the_run(bench):
    after = bench.run("spin: mov x1, N\njmp spin", N=-5, instruction_limit=100, expect="instruction-limit")
    assert "more than 100 instructions" in after.result.errors[0].message
    assert bench.run("mov x1, N * 2", N=-5).registers[1] == -10


def test_unwritten_elements(bench):
    after = bench.run("st.ub.u8 z, 1\nst.ub.s16 z + 2, 0", z=empty("ub", "s16", 3))
    assert after.unwritten("z").tolist() == [True, False, True]
    after.expect("z", [None, 0, None])
    with pytest.raises(AssertionError, match=r"2 +unwritten"):
        after.expect("z", [0, 0], start=1)


def test_a_failure_shows_lane_values_and_bits(bench):
    after = bench.run("halt", z=f16(1, 2, 0.0, np.nan))
    with pytest.raises(AssertionError) as failure:
        after.expect("z", [1, 2.002, -0.0, np.nan])
    assert [line.split()[:5] for line in str(failure.value).splitlines()] == [
        ["z", "differs", "in", "2", "of"],
        ["lane", "got", "bits", "expected", "bits"],
        ["1", "2.0", "0x4000", "2.002", "0x4001"],
        ["2", "0.0", "0x0000", "-0.0", "0x8000"],
    ]
    after.expect("z", from_bits("f16", 0x3C00, 0x4001, 0x8000, 0xFFFF), ulps=1)
    with pytest.raises(AssertionError, match="has 4 elements"):
        after.expect("z", [1, 2])


def test_findings_fail_unless_named_and_keep_the_snippets_lines(bench):
    source = "mov x1, 1\ntrap"
    with pytest.raises(AssertionError, match=r"(?s)error\[trap\].*<bench>:2.*2 \| trap"):
        bench.run(source, x=f16(1), y=f16(2))
    with pytest.raises(AssertionError, match="expected race, but found trap"):
        bench.run(source, expect=["trap", "race"])
    with pytest.raises(AssemblyError, match="<bench>:2: "):
        bench.run("halt\nmoov x1, 1", x=f16(1))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda bench: bench.run("halt", x=np.zeros(3)), "needs arrays of f16"),
        (lambda bench: bench.run("halt", x=[1, 2]), "needs arrays of f16"),
        (lambda bench: bench.run("halt", expect="rase"), "did you mean race"),
        (lambda bench: bench.run("halt", xs=f16(1))["x"], "did you mean xs"),
        (lambda bench: place("l2", f16(1)), "no memory 'l2'"),
        (lambda bench: s16(40000), "-32768 to 32767"),
    ],
)
def test_mistakes_are_named(bench, mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(bench)


def failures(tmp_path, source):
    (tmp_path / "test_it.s").write_text(source)
    return "\n".join(AssemblyTest.read(tmp_path / "test_it.s").failures())


@pytest.mark.parametrize(
    ("source", "holds", "fails", "message"),
    [
        ("; given: s16 x = 1..3, 0 * 2\n; expect: x = 1, ?, 3, 0, {}", "0", "4", ":2: x differs in 1 of 5"),
        ("; given: l1 f32 a[2, 2] at 64 = 1\n; expect: a[3] = 1.0000001 {}", "within 1 ulp", "", "0x3f800001"),
        ("; given: n = 4\n.param n, u32\nmov x1, n // expect: x1 = {}", "4", "-4", "x1 is 4 (0x4), but expected -4"),
        ("fadd x1, 1, 2 ; expect: x1 = {}", "3.0", "3.5", "x1 is 3.0 (0x40400000)"),
        (FUNCTION + "vadd.f32 v2, v0, v0, p1 ; expect: v2 = 2, 0, {}, 0", "6", "7", ":4: v2 differs in 1 of 4"),
        (FUNCTION + "vadd.f32 v2, v0, v0, p1 ; expect: u32 v2[2] = {}", "0x40c00000", "6", "v2 differs in 1 of 1"),
        (FUNCTION + "vcmps_gt.f32 p0, v0, 1.0, p1 ; expect: p0 = 0, {}, 1", "0", "1", "p0 differs in 1 of 3"),
        (FUNCTION + "pnot p2, p1, p0 ; expect: {} p2 = 0, 1, 0, 1", "b32", "", "no line says how wide"),
        (FUNCTION + "vadd.f32 v2, v0, {}, p0 ; expect: v2 = 2, 4", "v0", "v1", "v2 differs in 2 of 2"),
        (FUNCTION + "vbr.s16 v0, 5 ; expect: v0 = {}", "5", "6", "v0 differs in 128 of 128"),
        ("mov x1, 1 ; expect: cycles {} 100", "<", ">", "expected cycles > 100"),
        ('; run: blocks=2\nprintf "a" ; expect: prints "{}"', "aa", "aaa", "which is 'aa'"),
        ("set_flag V, S, 0 ; expect: {}", "flag-left-set", "race", "expected race at line 1, but found flag-left"),
        ("halt\n.aic\ntrap\n; expect: trap at {}", "3", "1", "error[trap]"),
        ("{}\n; expect: clean", "halt", "set_mask_count", "found state-left-set"),
        ('pipe_barrier {} ; expect: error "hardware fault"', "S", "V", "expected an assembly error here"),
    ],
)
def test_expectations_in_comments(tmp_path, source, holds, fails, message):
    assert failures(tmp_path, source.format(holds)) == ""
    assert message in failures(tmp_path, source.format(fails))


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("expect: rase", "did you mean race"),
        ("given: s16 x[3] = 1, 2", "3 elements, but 2 values"),
        ("given: s16 x = 0..99999999999", "at most"),
        ("given: s17 x = 1", "given: .MEMORY. TYPE NAME"),
        ("run: fast", "run takes"),
    ],
)
def test_a_wrong_comment_is_an_error_with_its_line(tmp_path, comment, message):
    with pytest.raises(InputError, match=f"test_it.s:2: .*{message}"):
        failures(tmp_path, f"halt\n; {comment}")


def test_the_examples_in_the_docs_pass_in_another_project(pytester):
    page = (ROOT / "docs/testing.md").read_text(encoding="utf-8")
    python, assembly = (re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL) for kind in ("python", "asm"))
    pytester.makepyfile(test_docs="\n".join(python))
    pytester.makefile(".s", **{f"test_{number}": text for number, text in enumerate(assembly)})
    pytester.makefile(".s", test_x86="movl $1, %eax", test_wrong="; Expect: x1 = 1")
    outcome = pytester.runpytest_subprocess("-p", "ascemu.tools.pytest_plugin")
    outcome.assert_outcomes(passed="".join(python).count("def test_") + len(assembly), failed=1)
    outcome.stdout.fnmatch_lines(["test_wrong.s:1: x1 is 0 (0x0), but expected 1 (0x1)"])


def test_the_plugin_loads_nothing_heavy():
    code = "import sys, ascemu.tools.pytest_plugin; print({'numpy', 'lark', 'click', 'ascemu.isa'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    "comment", ["; Expect: {}", "; expected: {}", ";; expect : {}", "; expect：{}", "; expect {}", "/* expect: {} */"]
)
def test_an_expectation_is_not_passed_over_for_its_spelling(tmp_path, comment):
    source = "; expect the sum to wrap\nmov x1, 4\n" + comment
    (tmp_path / "test_it.s").write_text(source.format("x1 = 5"), encoding="utf-8")
    (failure,) = AssemblyTest.read(tmp_path / "test_it.s").failures()
    assert "x1 is 4 (0x4), but expected 5" in failure
