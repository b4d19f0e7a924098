"""Which lanes of a result are undefined when only 32 bytes of a source have been written, and what is refused."""

import numpy as np
import pytest
from ascemu.isa.regvec import arithmetic, compare, convert, fused, reduce, shuffle
from ascemu.tools.bench import Bench, empty, place

from ascemu.isa import AssemblyError

NONE, TAIL, ALL = np.s_[:0], np.s_[32:], np.s_[:]


def in_function(lines, base):
    """v0 is loaded from the 32 bytes, and p1 has just those on. v1 is defined, and v2 is not."""
    return f"""
        .vf
        pset_b8 p0, PAT_ALL
        pset_b8 p1, PAT_VL32
        vbr.u8 v1, 0
        vlds.u8 v0, {base}, NORM
        {lines}
        vsts.u8 v3, result, 0, NORM_B8, p0
        .endvf
    """


def bench_run(lines, base="0, 256"):
    """No buffer bounds a load from base 0."""
    short = place("ub", np.ones(32, np.uint8), at=256)
    return Bench("950pr").run(in_function(lines, base), result=empty("ub", "u8", 256, at=0), short=short)


@pytest.mark.parametrize(
    ("lines", "undefined"),
    [
        ("vadd.f32 v3, v0, v1, p1", NONE),
        ("vadd.f32 v3, v1, v0, p0", TAIL),
        ("vadd.f32 v3, v1, v1, p1, MODE_MERGING", TAIL),
        ("vmula.f32 v3, v1, v1, p1", np.s_[:32]),
        ("vmull.u32 v4, v3, v0, v1, p0", TAIL),
        ("vaddc.u32 p2, v4, v0, v1, p0\nvaddcs.u32 p3, v3, v1, v1, p2, p0", TAIL),
        ("vaddc.u32 p2, v4, v0, v1, p0\nvaddcs.u32 p3, v3, v1, v1, p2, p1", NONE),
        ("vcmp_lt.f32 p2, v0, v1, p0\nvsel.f32 v3, v1, v1, p2", TAIL),
        ("vcmp_lt.f32 p2, v0, v1, p1\nvsel.f32 v3, v0, v1, p2", NONE),
        ("vsel.f16 v3, v1, v0, p1", TAIL),
        ("vcvt.f32.f16 v3, v0, p1, PART_ODD", NONE),
        ("vcvt.f32.f16 v3, v0, p0, PART_ODD", TAIL),
        ("vcvt.u8.u32 v4, v0, p0, PART_P2\nvor.u32 v3, v4, v1, p0", np.s_[34::4]),
        ("vcadd.f32 v3, v0, p1", NONE),
        ("vcadd.f32 v3, v0, p0", np.s_[:4]),
        ("vcmax.f16 v3, v0, p0", np.s_[:4]),
        ("vcgmax.f32 v3, v0, p0", np.s_[4:32]),
        ("vcpadd.f32 v3, v0, p0", np.s_[16:128]),
        ("vmov.u8 v3, v1\ndhistv2 v3, v0, p1, Bin_N0", NONE),
        ("vmov.u8 v3, v1\ndhistv2 v3, v0, p0, Bin_N0", ALL),
        ("vdup.f32 v3, v0, p0, POS_LOWEST", NONE),
        ("vdup.f32 v3, v0, p1, POS_HIGHEST", np.s_[:32]),
        ("vselr.u32 v3, v0, v1", NONE),
        ("vselr.u32 v3, v1, v0", TAIL),
        ("vci.s32 v4, 0, DEC_ORDER\nvselr.u32 v3, v0, v4", np.s_[:224]),
        ("vintlv.u8 v3, v4, v1, v0", np.s_[65::2]),
        ("vdintlv.u16 v4, v3, v0, v1", np.s_[16:128]),
        ("vpack.u8.u16 v3, v0, HIGHER", np.s_[144:]),
        ("vunpack.s32.s16 v3, v0, LOWER", np.s_[64:]),
    ],
)
def test_undefined_data_reaches_just_the_lanes_that_depend_on_it(lines, undefined):
    assert np.flatnonzero(bench_run(lines).unwritten("result")).tolist() == list(range(256))[undefined]
    if undefined == NONE:
        assert bench_run(lines, "short, 0").codes == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("vadd.f32 v3, v0, v1, p0, MODE_MERGING_SRC0", "MODE_MERGING or MODE_ZEROING"),
        ("vcadd.f32 v3, v0, p0, MODE_MERGING", "must be MODE_ZEROING"),
        ("vmov.f32 v3, v0, p0, MODE_ZEROING", "must be MODE_MERGING"),
        ("vexp.bf16 v3, v0, p0", "does not take"),
        ("vcvt.f32.f16 v3, v0, p0", "needs PART_EVEN or PART_ODD"),
        ("vcvt.f32.e4m3 v3, v0, p0, PART_EVEN", "PART_P0 to PART_P3"),
        ("vcvt.f32.s32 v3, v0, p0, ROUND_R, PART_EVEN", "takes no part"),
        ("vcvt.f32.f16 v3, v0, p0, ROUND_R, PART_EVEN", "does not round"),
        ("vcvt.f32.s32 v3, v0, p0, ROUND_R, RS_ENABLE", "neither"),
        ("vcvt.e4m3.f32 v3, v0, p0, ROUND_Z, PART_P0", "only ROUND_R"),
        ("vtrc.f32 v3, v0, ROUND_O, p0", "takes only"),
    ],
)
def test_a_choice_that_does_not_apply_is_refused(line, reason):
    with pytest.raises(AssemblyError) as refused:
        bench_run(line)
    assert reason in refused.value.diagnostics[0].message


@pytest.mark.no_values
def test_each_example_of_a_computation_runs_clean():
    for family in (arithmetic, compare, convert, fused, reduce, shuffle):
        for instruction in family.INSTRUCTIONS:
            assert Bench("950pr").run(instruction.example).codes == []
