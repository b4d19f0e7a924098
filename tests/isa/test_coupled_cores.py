"""What sets the 310P, the 310B and the 910A apart, by the vendor's architecture pages and platform files."""

import numpy as np
import pytest

import ascemu
from ascemu.isa import CORE, AssemblyError, InputError, Space, load_chip

CHIPS = ("310p3", "310b1", "910a")
DOUBLE = """
.input  x, f16, 16
.output z, f16, 16
.buffer xs, ub, 32
{section}
        copy_gm_to_ubuf xs, x, 0, 1, 1, 0, 0
        set_flag  MTE2, V, 3
        wait_flag MTE2, V, 3
        set_vector_mask 0, 0xffff
        vadd.f16 xs, xs, xs
        {between}
        vadd.f16 xs, xs, xs
        set_flag  V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z, xs, 0, 1, 1, 0, 0
"""


def double(chip, section="", between="pipe_barrier V"):
    kernel = ascemu.assemble(DOUBLE.format(section=section, between=between), chip=chip)
    return ascemu.run(kernel, {"x": np.arange(16, dtype=np.float16)}, chip=chip)


def refusal(source, chip):
    with pytest.raises(AssemblyError) as caught:
        ascemu.assemble(source, chip=chip)
    return " ".join([str(caught.value), *caught.value.diagnostics[0].notes])


@pytest.mark.parametrize(
    ("name", "cores", "mhz", "ub", "l0c"),
    [("910a", 32, 1000, 256, 256), ("310p3", 8, 1060, 256, 256), ("310b1", 1, 1224, 248, 128)],
)
def test_the_sizes_are_the_vendors(name, cores, mhz, ub, l0c):
    chip = load_chip(name)
    sizes = [chip.size(space) >> 10 for space in (Space.UB, Space.L0C, Space.L1)]
    assert (chip.cores(CORE), chip.clock_mhz, sizes) == (cores, mhz, [ub, l0c, 1024])


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("section", ["", ".aic", ".aiv"])
def test_one_section_holds_all_pipes_and_results_say_that_time_is_uncalibrated(chip, section):
    result = double(chip, section)
    assert result.outputs["z"].tolist() == list(range(0, 64, 4))
    assert not result.diagnostics
    assert [core.name for core in result.cores] == ["block0.core"]
    assert ("FIX" in result.cores[0].pipes) == (chip == "310b1")
    assert "uncalibrated" in result.to_dict()["timing_caveat"]


@pytest.mark.parametrize(
    ("chip", "codes"), [("310p3", ["missing-barrier"]), ("910a", ["missing-barrier"]), ("310b1", [])]
)
def test_only_the_310b_keeps_vector_instructions_in_order(chip, codes):
    assert [error.code for error in double(chip, between="").errors] == codes


@pytest.mark.parametrize(
    ("chip", "source", "reason", "having", "lacking"),
    [
        ("910a", "set_flag MTE2, V, 4", "ids 0 to 3", "310p3", "910a"),
        ("310p3", "set_flag M, FIX, 0", "PIPE_FIX", "310b1", "910a"),
        ("310p3", ".input x, bf16, 16", "no type bf16", "910b1", "910a"),
        ("910a", "vector_dup.bf16 0, 0", "has no bf16", "910b1", "310p3"),
        ("310p3", ".buffer b, bt, 64", "no on-chip memory bt", "310b1", "910a"),
        ("310p3", "copy_gm_to_ubuf_align_b16 0, 0", "byte-exact", "910b1", "910a"),
        ("310b1", "wait_flag_dev 0", "poll", "910b1", "310p3"),
        ("310b1", ".aic\n.aiv", "both .aic and .aiv", "950pr", "910a"),
    ],
)
def test_what_a_chip_lacks_is_refused_with_the_chips_that_have_it(chip, source, reason, having, lacking):
    text = refusal(source, chip)
    assert reason in text and f"--chip {having}" in text and f"--chip {lacking}" not in text


def test_an_event_id_that_is_known_only_at_run_time_names_the_other_chips_too():
    (error,) = ascemu.run(ascemu.assemble(".chip 910a\n.param id, s32, 4\nset_flag MTE2, V, id")).errors
    assert error.code == "operand-range" and any("--chip 310p3" in note for note in error.notes)


def test_the_first_310_is_refused_with_the_nearest_chip():
    with pytest.raises(InputError, match="no public specification.*910a"):
        load_chip("Ascend310")
    assert "no public specification" in refusal(".chip 310", None)


def test_a_listing_and_a_built_kernel_assemble_again():
    kernel = double("310p3").kernel
    assert list(ascemu.assemble(ascemu.listing(kernel), chip="310p3").code) == [CORE]
    builder = ascemu.Builder(chip="910a")
    with builder.aic():
        builder.pipe_barrier(builder.PIPE_V)
    assert [it.name for it in builder.build().code[CORE]] == ["pipe_barrier"]
