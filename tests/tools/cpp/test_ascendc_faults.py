"""Mistakes in Ascend C that pass in silence on a chip. What a call orders is taken from the vendor's library for A2."""

from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.cpp.dialect.kinds import Kind
from ascemu.tools.cpp.dialect.rewrite import rewrite

from ascemu.isa import load_chip
from ascemu.tools import cpp


@pytest.fixture(scope="module")
def launch(compiler):
    program = cpp.load(Path(__file__).parent / "programs" / "ascendc_faults.asc")

    def run(case, words=(0,), **options):
        hashed = reduce(lambda rest, byte: (byte + 31 * rest) % 2**32, reversed(case.encode()), 0)
        return program.run([np.resize(np.array(words, "i4"), 1024), 65536, hashed], **options)

    return run


def codes(result):
    return sorted({found.code for found in result.diagnostics})


def only_warning(result, code):
    (found,) = result.diagnostics
    assert (found.code, found.severity) == (code, "warning")
    assert found.marks[0].location.text.endswith("// reported")
    return found


def test_automatic_ordering_leaves_out_a_global_set_value(launch):
    assert "race" in codes(launch("set_value"))
    assert codes(launch("bracket_value")) == []


@pytest.mark.parametrize("case", ["set_value_after_bracket", "copy_then_set_value"])
def test_brackets_do_not_lend_it_their_ordering(launch, case):
    assert "race" in codes(launch(case))


def test_a_flag_within_a_pipe_is_answered_in_cpp(launch):
    (found,) = launch("flag_within_pipe").diagnostics
    assert found.help == "within one pipe, use pipe_barrier(PIPE_V);"


@pytest.mark.parametrize(("taken", "flags"), [(5, [5, 5]), (6, [0, 0, 0, 0])])
def test_a_fix_goes_through_a_third_pipe_rather_than_take_a_reserved_id(launch, taken, flags):
    (race,) = launch("ids_taken", [taken]).diagnostics
    assert [sync.flag.id for sync in race.syncs.values()] == flags


def test_a_sync_all_outlasts_the_clearing_of_its_workspace_by_every_core(launch):
    result = launch("each_clears", [7], blocks=4)
    assert codes(result) == ["cross-core-race"]
    assert all("harmless there" in found.notes[-1] and "host" in found.help for found in result.diagnostics)
    assert result.outputs["memory"][:32:8].tolist() == [2] * 4


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("index_of_one_repeat", ["race"]),
        ("masked_index_of_one_repeat", ["race"]),
        ("index_of_two_repeats", []),
        ("value_of_one_repeat", []),
        ("deep_sum", ["race"]),
        ("shallow_sum", []),
        ("reduction_after_store", ["race"]),
        ("transposed_bytes", ["race"]),
        ("transpose_between", ["race"]),
    ],
)
def test_a_call_orders_a_copy_only_if_the_vendors_does(launch, case, expected):
    assert codes(launch(case)) == expected


@pytest.mark.parametrize(
    ("case", "expected"),
    [("full_sort", []), ("add_deq_relu", []), ("whole_index", []), ("ragged_index", ["missing-barrier"])],
)
def test_a_call_ends_in_a_barrier_only_if_the_vendors_does(launch, case, expected):
    assert codes(launch(case, auto_sync=False)) == expected


@pytest.mark.parametrize(
    ("case", "message", "help"),
    [
        ("copy_in", "the last 4 of 12", "DataCopyPad"),
        ("copy_out", "the last 15 of 15", "DataCopyPad"),
        ("copy_within", "the last 1 of 9", "round the count up"),
        ("c_copy", "32 bytes, so it leaves out the last 8 of 40", "_align"),
        ("compare", "the last 36 of 100", "256 bytes"),
        ("compare_scalar", "the last 63 of 63", "256 bytes"),
        ("wide_mask", "each leaves out 64", "more repeats"),
        ("burst_length", "blockLen is 65537, but has only 16 bits and becomes 1", "several calls"),
        ("row_pitch", "srcDValue is 65552", "several calls"),
        ("repeat_stride", "dstRepStride is 264, but has only 8 bits and becomes 8", "several calls"),
        ("fill_stride", "dstRepStride is 264", "several calls"),
        ("index_repeats", "repeat is 257", "several calls"),
        ("reserved_id", "event id 6 is reserved", "0 to 5"),
        ("no_scheduler", "a __vector__ kernel", "__mix__(0, 1)"),
        ("raw_without_scheduler", "a __vector__ kernel", "__mix__(0, 1)"),
    ],
)
def test_suspicious_operands(launch, case, message, help):
    found = only_warning(launch(case), "suspicious-operand")
    assert message in found.message and help in found.help


@pytest.mark.parametrize(
    ("kind", "warns"),
    [
        ("__vector__", True),
        ("__cube__", True),
        ("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY)", True),
        ("KERNEL_TASK_TYPE_DEFAULT(AscendC::KERNEL_TYPE_AIC_ONLY)", True),
        ("__mix__(0, 1)", False),
        ("__mix__(1, 0)", False),
        ("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0)", False),
        ("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_0)", False),
        ("", False),
    ],
)
def test_which_kinds_of_kernel_lack_the_scheduler(kind, warns):
    source = f"__global__ {kind} void k() {{}}" if kind.startswith("__") else f"__global__ void k() {{ {kind}; }}"
    assert ("lack_scheduler" in rewrite(source, Kind.VECTOR, load_chip("910b1").arch).text) == warns


@pytest.mark.parametrize(
    ("case", "message", "printed"),
    [
        ("product", "65536 * 65536 does not fit int32_t, and wraps to 0", 0),
        ("sum", f"wraps to {-(2**31)}", 0),
        ("difference", "does not fit int64_t", 2**63 - 65536),
        ("negation", f"0 - {-(2**31)}", -(2**31)),
    ],
)
def test_signed_overflow_is_reported_and_wraps(launch, case, message, printed):
    result = launch(case)
    assert message in only_warning(result, "integer-overflow").message
    assert int(result.stdout) == printed


def test_overflow_in_host_code_only_wraps(compiler, command):
    Path("host.asc").write_text(
        "__global__ __vector__ void k() {}\n"
        'int main(int count, char**) { k<<<1, nullptr, nullptr>>>(); printf("%d", INT32_MAX + count); }\n'
    )
    ran = command("exec", "host.asc", "--json", "report.json")
    assert (ran.status, ran.out, ran.findings) == (0, str(-(2**31)), [])


@pytest.mark.parametrize("case", ["harmless", "odd_half_store"])
def test_near_misses_are_clean(launch, case):
    assert launch(case).diagnostics == []


@pytest.mark.parametrize(
    ("case", "words", "blocks", "code"),
    [
        ("counters", range(1024), 2, "uninitialized-read"),
        ("counters", [3], 2, "suspicious-operand"),
        ("pairs", [7], 2, "uninitialized-read"),
        ("unwritten_counters", [0], 1, "uninitialized-read"),
    ],
)
def test_uncleared_counters_are_named_first(launch, case, words, blocks, code):
    first = launch(case, words, blocks=blocks).diagnostics[0]
    assert first.code == code and "nobody cleared the counters" in first.message


@pytest.mark.parametrize(
    "refusals",
    [
        {
            "Muls(t, t, 0.5, 8)": "the scalar of Muls must have the tensor's element type",
            "Adds(t, t, 2, 64, 1, {1, 1, 8, 8})": "the scalar of Adds",
            "Duplicate(t, 1, 8)": "the scalar of Duplicate",
            "Select(t, t, t, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8)": "the scalar of Select",
            "SetCtrlSpr<60, 60>(1)": "only bit 48",
        },
        {
            "TQue<TPosition::VECIN, 0>().AllocTensor<float>()": "call AllocTensor(tensor)",
            "TQue<TPosition::VECIN, 0>().DeQue<float>()": "call DeQue(tensor)",
            "TQue<TPosition::VECIN, 1>().AllocTensor(t)": "call AllocTensor<T>()",
            "TQue<TPosition::VECIN, 1>().DeQue(t)": "call DeQue<T>()",
            "TBuf<> b; TPipe().InitBuffer(b, 1, 32)": "a TBuf has one buffer",
        },
        {
            "BinaryRepeatParams p{.dstBlkStride = 2}": "have constructors",
            "Abs(t, t, 64, 1, {1, 1})": "have constructors",
        },
    ],
)
def test_what_the_vendors_declarations_reject_does_not_build(compiler, tmp_path, refusals):
    head = '#include "kernel_tensor.h"\nusing namespace AscendC;\n__global__ void k() { LocalTensor<float> t;\n'
    (tmp_path / "k.asc").write_text(head + "".join(f"{line};\n" for line in refusals) + "}")
    with pytest.raises(cpp.BuildError) as error:
        cpp.load(tmp_path / "k.asc")
    said = {found.marks[0].location.text[:-1]: found.message + found.help for found in error.value.diagnostics}
    assert {line: words for line, words in refusals.items() if words not in said.get(line, "")} == {}, said
