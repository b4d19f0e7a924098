"""The time of the 950's vector functions against its rules, worked out by hand from the figures in the chip file."""

import pytest
from ascemu.emu.timing.costs import duration
from ascemu.emu.timing.functions import function_cycles
from ascemu.tools.commands.chips import chip_file
from ascemu.tools.reports.analysis import Analysis
from ascemu.tools.reports.listing import render
from ascemu.tools.reports.summary import summary

import ascemu
from ascemu.isa import F16, F32, S32, Stream, VectorCost, costs, load_chip

CHIP = load_chip("950pr")
AROUND = 23 + 12
Port = costs.Port


def busy(body, chip=CHIP):
    source = f".chip 950pr\n.vf\npset_b32 p0, PAT_ALL\n{body}\n.endvf"
    return ascemu.run(ascemu.assemble(source), chip=chip).cores[0].pipes["V"].busy


def each_pass(body, chip=CHIP):
    short, long = (busy(f"vbr.f32 v0, 1\nvloop x1, {count}\n{body}\nendloop", chip) for count in (100, 200))
    return (long - short) / 100


def each_of(mnemonic, dtype=F32, port=Port.ARITHMETIC, blocks=()):
    """Cycles for each of many that are independent."""
    timed = costs.Timed(costs.Operation(mnemonic, (dtype,), port, blocks=blocks), ())
    return (function_cycles([timed] * 400, CHIP) - function_cycles([timed] * 200, CHIP)) / 200


def test_a_result_is_forwarded_before_its_latency_is_over():
    load, add, store = 9 - 3, 7 - 3, 9
    body = "vlds.f32 v0, 0, 0, NORM\nvadd.f32 v1, v0, v0, p0\nvsts.f32 v1, 0, 0, NORM_B32, p0"
    assert busy(body) == AROUND + load + add + store


def test_a_chain_goes_at_its_latency_and_independent_work_at_the_rate_of_the_ports():
    assert each_pass("vadd.f32 v0, v0, v0, p0") == 7 - 4
    assert each_pass("vmul.f32 v0, v0, v0, p0") == 8 - 4
    assert each_pass("vadd.f32 v1, v0, v0, p0") == 1 / 2


@pytest.mark.parametrize(
    ("mnemonic", "dtype", "cycles"),
    [("vadd", S32, 1), ("vmax", S32, 0.5), ("vexp", F32, 2), ("vexp", F16, 4), ("vcadd", F32, 1), ("vsqz", F32, 5)],
)
def test_rates_go_by_instruction_and_type(mnemonic, dtype, cycles):
    assert each_of(mnemonic, dtype) == cycles


def test_blocks_in_one_bank_take_turns():
    in_a_row, in_one_group = tuple(range(8)), tuple(range(0, 64, 8))
    assert each_of("vsts", port=Port.STORE, blocks=in_a_row) == 1
    assert each_of("vsstb", port=Port.STORE, blocks=in_one_group) == 8
    assert each_of("vsldb", port=Port.LOAD, blocks=in_one_group) == 4


def test_short_inner_loops_start_no_faster_than_their_interval():
    inner = "vbr.f32 v2, 1\nvloop x2, {}\nvadd.f32 v1, v0, v0, p0\nendloop"
    assert each_pass(inner.format(2)) == 7
    assert each_pass(inner.format(2) + "\n" + inner.format(3)) == 2 * 7


def test_mem_bar_holds_only_the_class_that_it_names():
    body = "vlds.f32 v0, 0, 0, NORM\nvsts.f32 v0, 0, 0, NORM_B32, p0\nmem_bar {}"
    assert each_pass(body.format("VST_VLD")) == (9 - 3) + 9 + 8
    assert each_pass(body.format("VST_VST")) == 9 + 8


def test_passes_overlap_only_as_far_as_the_window_and_the_registers_reach():
    body = "vbr.f32 v0, 1\n" + "vadd.f32 v0, v0, v0, p0\n" * 7
    assert 8 / 2 <= each_pass(body) < 8
    assert each_pass(body, chip=CHIP.with_figures({"function.window": 1})) > 6 * 3
    assert each_pass(body, chip=CHIP.with_figures({"function.registers": 2})) > 6 * 3


@pytest.mark.parametrize("repeats", [1, 100, 250])
def test_a_stand_in_for_a_library_function_costs_what_its_loop_would(repeats):
    cost = VectorCost("vadd", F32, repeats, (Stream("src0", 0), Stream("src1", 0)), Stream("dst", 0))
    assert duration(cost, CHIP).occupancy == AROUND + (2 * repeats - 1) + (9 - 3) + (7 - 3) + 9


@pytest.mark.parametrize(("chip", "is_said"), [("950pr", True), ("910b1", False)])
def test_results_say_that_the_cycles_are_less_certain(chip, is_said):
    result = ascemu.run(ascemu.assemble("mov x1, 1", chip=chip), chip=chip, trace=1000)
    profile = Analysis(result)
    for said in (summary(result), render(profile), str(result.to_dict()), str(profile.to_dict())):
        assert ("less certain" in said) is is_said


def test_the_printed_chip_file_reads_back(tmp_path):
    (tmp_path / "own.toml").write_text(chip_file(CHIP))
    chip = load_chip(tmp_path / "own.toml")
    assert (chip.arch, chip.figures) == (CHIP.arch, CHIP.figures)


@pytest.mark.parametrize(
    "function", [".vf\nvloop x1, 99\nvbr.f32 v0, 1\nendloop\n.endvf", ".simt 64\nmov x1, 1\n.endsimt"]
)
def test_a_profile_counts_a_function_as_work_of_v(function):
    assert Analysis(ascemu.run(ascemu.assemble(f".chip 950pr\n{function}"), trace=1000)).bound.name == "V"
