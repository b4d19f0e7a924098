"""What header libraries and the vendor's build ask of the compiler."""

import re

import pytest
from ascemu.tools.cpp.dialect.kinds import Kind, guessed_kind
from ascemu.tools.cpp.dialect.rewrite import rewrite
from ascemu.tools.cpp.dialect.tokens import DialectError
from ascemu.tools.cpp.toolchain import uncovered

from ascemu.isa import load_chip

A2 = load_chip().arch


@pytest.mark.parametrize(
    ("scenario", "printed"),
    [
        ("specialised", "101 8 4 0 0 22 16 3"),
        ("overloaded", "11 22 33"),
        ("numbered", "32 1056 64 8 5"),
        ("marked", "3"),
        ("packed", ""),
        ("named", ""),
        ("spaced", "0 16 16"),
        pytest.param("filled", "5 " * 4083 + "7 7 0", id="filled"),
        ("twin", "30 30 30 20 30 30"),
    ],
)
def test_correct_programs_have_no_findings(execute, scenario, printed):
    ran = execute("dialect.asc", scenario)
    assert ran.status == 0, ran.err
    assert (ran.out.split(), ran.findings) == (printed.split(), [])


def test_pipe_marks_are_what_orders_a_library(execute):
    assert {d["code"] for d in execute("dialect.asc", "marked", "--no-auto-sync").findings} == {
        "race",
        "missing-barrier",
    }


def test_a_wide_value_that_is_no_packed_word_is_still_reported(execute):
    assert [d["code"] for d in execute("dialect.asc", "unpacked").findings] == ["suspicious-operand"]


def test_a_call_for_another_chip_is_refused_at_its_line(execute):
    ran = execute("dialect.asc", "called")
    assert ran.status == 2 and "Subs is for other chips" in ran.err and "AscendC::Subs<T, true>" in ran.err


def test_the_platform_tells_of_the_chosen_chip(execute):
    ran = execute("dialect.asc", "platform", "--chip", "910b4-1")
    sizes = [(192 << 10) - 256, (512 << 10) - 256, 128 << 10, 168 << 20, 32 << 30]
    assert ran.out.split() == [*map(str, sizes), "40", "20", "0", "16384", "Ascend910B4-1", "3e00", "3fc0"]


@pytest.mark.parametrize(
    ("marks", "taken"),
    [
        ("", []),
        ("ASCEMU_HAVE_TILING", []),
        ("ASCEMU_HAVE_WORKSPACE", ["t"]),
        ("ASCEMU_HAVE_WORKSPACE ASCEMU_HAVE_TILING", ["ascemu_workspace"]),
    ],
)
def test_the_workspace_is_the_last_parameter_or_the_last_but_one(marks, taken):
    text = rewrite(f"{marks} __global__ void k(A<1, 2> x, const __gm__ T*, T* t) {{}}", Kind.VECTOR, A2).text
    assert re.findall(r"take_workspace\((\w+)\)", text) == taken and "ASCEMU" not in text
    assert all(re.search(rf"T\* {name}\b", text) for name in taken)


@pytest.mark.parametrize(
    ("built", "kind"), [("16UL", Kind.MIX), ("(2)", Kind.CUBE), ("3", Kind.VECTOR), ("TILING_KEY_VAR", Kind.VECTOR)]
)
def test_the_kind_for_the_built_key_ranks_above_the_default(built, kind):
    source = f"""__global__ void k() {{
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
        KERNEL_TASK_TYPE(0x10, {built}, KERNEL_TYPE_MIX_AIC_1_2);
        KERNEL_TASK_TYPE(2, {built}, KERNEL_TYPE_AIC_ONLY); }}"""
    text, (kernel,) = rewrite(source, Kind.MIX_1_1, A2)
    assert kernel.kind is kind and "KERNEL_TASK_TYPE" not in text


def test_a_key_must_be_a_number():
    with pytest.raises(DialectError, match="plain number"):
        rewrite("__global__ void k() { KERNEL_TASK_TYPE(KEY, 1, KERNEL_TYPE_AIC_ONLY); }", Kind.VECTOR, A2)


def test_a_registered_matmul_needs_both_kinds_of_core():
    assert guessed_kind(["REGIST_MATMUL_OBJ(&pipe, space, mm);"], A2) is Kind.MIX
    assert guessed_kind(["#define ASCENDC_CUBE_ONLY\nREGIST_MATMUL_OBJ(&pipe, space, mm);"], A2) is Kind.CUBE


def test_a_name_of_another_chip_that_the_user_defines_is_left_alone():
    source = "namespace AscendC { void Neg(int); } void f() { AscendC::Neg(1); }"
    assert rewrite(source, Kind.VECTOR, A2).text == source


def test_only_runtime_calls_that_are_missing_are_refused():
    assert "does not emulate" in uncovered.reason("'aclrtBinaryLoadFromData' was not declared in this scope")
    assert uncovered.reason("'aclrtMalloc' was not declared in this scope") is None
