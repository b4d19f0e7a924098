"""Flags, barriers and cross-core signals: what each orders, and what it does not."""

import pytest
from ascemu.tools.bench import empty, f16, place, s32

from ascemu import AssemblyError

LOAD = "copy_gm_to_ubuf xs, x, 0, 1, 8, 0, 0"
DOUBLE = "vadd.s32 zs, xs, xs"


def arrays():
    return {"x": place("gm", s32(range(64))), "xs": empty("ub", "s32", 64), "zs": empty("ub", "s32", 64)}


@pytest.mark.parametrize(
    "between",
    [
        "set_flag PIPE_MTE2, PIPE_V, EVENT_ID7\nwait_flag PIPE_MTE2, PIPE_V, EVENT_ID7",
        "set_flag MTE2, S, 0\nwait_flag MTE2, S, 0",
        "set_flag MTE2, MTE3, 0\nwait_flag MTE2, MTE3, 0\nset_flag MTE3, V, 0\nwait_flag MTE3, V, 0",
        "pipe_barrier PIPE_ALL",
    ],
)
def test_what_orders_a_load_before_arithmetic(bench, between):
    bench.run(f"{LOAD}\n{between}\n{DOUBLE}", **arrays()).expect("zs", range(0, 128, 2))


@pytest.mark.parametrize(
    "between", ["", "pipe_barrier PIPE_MTE2", "pipe_barrier PIPE_V", "dsb", "set_flag V, MTE2, 0\nwait_flag V, MTE2, 0"]
)
def test_what_does_not(bench, between):
    assert bench.run(f"{LOAD}\n{between}\n{DOUBLE}", **arrays(), expect="race").codes == ["race"]


def test_a_wait_may_come_before_its_set(bench):
    source = f"wait_flag MTE2, V, 0\n{DOUBLE}\n{LOAD}\nset_flag MTE2, V, 0"
    bench.run(source, **arrays()).expect("zs", range(0, 128, 2))


def test_a_barrier_orders_one_pipe(bench):
    source = "vadd.s32 y, x, x\n{}\nvadd.s32 z, y, y"
    given = {"x": s32(3), "y": s32(0), "z": s32(0)}
    bench.run(source.format(""), **given, expect="missing-barrier")
    bench.run(source.format("pipe_barrier PIPE_V"), **given).expect("z", [12])


@pytest.mark.parametrize(
    ("source", "code", "lines"),
    [
        ("wait_flag MTE2, V, 0", "deadlock", [1]),
        ("set_flag MTE2, V, 1\nwait_flag MTE2, V, 0", "deadlock", [2]),
        ("wait_flag V, S, 0\nset_flag V, S, 0", "deadlock", [1]),
        ("set_flag V, MTE3, 0", "flag-left-set", [1]),
        ("set_flag V, S, 0\nset_flag V, S, 0\nwait_flag V, S, 0\nwait_flag V, S, 0", "flag-double-set", [1, 2]),
        ("mov x1, 8\nset_flag V, S, x1", "operand-range", [2]),
        ("wait_flag_dev 3", "deadlock", [1]),
        ("ffts_cross_core_sync MTE3, cross_core_config(0, 3)", "flag-left-set", [1]),
        (".aic\nhset_flag M, MTE1, 0, 1, 1\nhwait_flag M, MTE1, 0, 2, 1", "deadlock", [3]),
    ],
)
def test_unmatched_flags(bench, source, code, lines):
    assert set(lines) <= set(bench.run(source, expect=code).result.errors[0].lines)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("set_flag V, V, 0", "no flag from V to V"),
        ("set_flag M, V, 0", "PIPE_M cannot be used"),
        (".aic\nset_flag M, MTE3, 0", "no flag from M to MTE3"),
        ("pipe_barrier PIPE_S", "hardware fault"),
        (".aic\nhset_flag M, FIX, 0, 1", "no such early flag"),
        ("ffts_cross_core_sync PIPE_S, 1", "cannot send"),
    ],
)
def test_what_the_hardware_lacks_does_not_assemble(bench, source, reason):
    with pytest.raises(AssemblyError, match=reason):
        bench.run(source)


def test_an_early_flag_covers_the_instruction_behind_it(bench):
    source = """
        {}
        load_cbuf_to_ca.f16 a, staged, 0, 1, 1
        {}
        mad.f32.f16 c, a, b, m=16, k=16, n=16
    """
    ones = f16([1] * 256)
    given = {"staged": place("l1", ones), "a": empty("l0a", "f16", 256), "b": place("l0b", ones)}
    given["c"] = empty("l0c", "f32", 256)
    wait = "hwait_flag MTE1, M, 0, 1, 0"
    bench.run(source.format("hset_flag MTE1, M, 0, 1, 0", wait), **given).expect("c", 16)
    bench.run(source.format("hset_flag MTE1, M, 0, 1, 1", wait), **given, expect="race")


def test_mode_0_joins_all_cores_of_a_kind(bench):
    source = """
        get_block_idx x1
        st_dev.s32 x1 + 10, words + x1 * 4, 0
        pipe_barrier PIPE_ALL
        {}
        ld_dev.s32 x2, words + (x1 + 1) % 3 * 4, 0
    """
    given = {"words": place("gm", s32(0, 0, 0)), "blocks": 3}
    after = bench.run(source.format("ffts_cross_core_sync MTE3, cross_core_config(0, 5)\nwait_flag_dev 5"), **given)
    assert [after.on(block).registers[2] for block in range(3)] == [11, 12, 10]
    bench.run(source.format(""), **given, expect="cross-core-race")


def test_mode_1_joins_the_two_vector_cores(bench):
    source = """
    .aic
        halt
    .aiv
        get_subblockid x1
        st_dev.s32 x1 + 10, words + x1 * 4, 0
        dsb
        ffts_cross_core_sync MTE3, cross_core_config(1, 0)
        wait_flag_dev 0
        ld_dev.s32 x2, words + (1 - x1) * 4, 0
    """
    after = bench.run(source, words=place("gm", s32(0, 0)))
    assert [after.on(core).registers[2] for core in ("block0.aiv0", "block0.aiv1")] == [11, 10]


def test_mode_2_goes_from_both_vector_cores_to_the_cube_core_and_back(bench):
    source = """
    .aic
        wait_flag_dev 1
        ld_dev.s32 x1, words, 0
        ld_dev.s32 x2, words, 4
        st_dev.s32 x1 + x2, words, 8
        dsb
        ffts_cross_core_sync FIX, cross_core_config(2, 2)
    .aiv
        get_subblockid x1
        st_dev.s32 x1 + 10, words + x1 * 4, 0
        dsb
        ffts_cross_core_sync MTE3, cross_core_config(2, 1)
        wait_flag_dev 2
        ld_dev.s32 x2, words, 8
    """
    after = bench.run(source, words=place("gm", s32(0, 0, 0)))
    assert [after.on(core).registers[2] for core in ("block0.aiv0", "block0.aiv1")] == [21, 21]


def test_a_meeting_of_more_blocks_than_cores_hangs(bench):
    source = "ffts_cross_core_sync MTE3, cross_core_config(0, 0)\nwait_flag_dev 0"
    assert bench.run(source, core="aic", blocks=20, chip="910b4").codes == []
    assert bench.run(source, core="aic", blocks=21, chip="910b4", expect="deadlock").codes == ["deadlock"]
