"""Runs by the clock: a clean kernel cannot tell them from a normal run, and a race shows what it allows."""

import numpy as np
import pytest

import ascemu
from ascemu import layouts
from ascemu.emu import Options, Stepper

HANDOFF = """\
.macro handoff from, to
    set_flag  from, to, 0
    wait_flag from, to, 0
.endm
"""
RNG = np.random.default_rng(0)
X = np.arange(1, 129, dtype=np.float16)
A, B = RNG.integers(-4, 5, (2, 64, 32)).astype(np.float16), RNG.integers(-4, 5, (2, 32, 64)).astype(np.float16)
ORDER = RNG.permutation(128)
VECTOR = ".input x, f16, 128\n.output z, f16, 128\n.buffer xs, ub, 256\n.buffer zs, ub, 256\n"


def matmul(chain, size=64):
    """The sum of two products, with the operands already in the cube's layouts."""
    source = f"""
    .equ N, {size}
    .input a, f16, 64 * N
    .input b, f16, 64 * N
    .output z, f32, N * N
    .buffer a1, l1, 128 * N
    .buffer b1, l1, 128 * N
    .buffer a0, l0a, 128 * N
    .buffer b0, l0b, 128 * N
    .buffer c, l0c, 4 * N * N
    .macro product i, unit=0
        mad.f32.f16 c, a0 + i * 64 * N, b0 + i * 64 * N, N, 32, N, 0, 0, unit, 0, 0, 0, i == 0
    .endm
    .macro store unit=0
        copy_matrix_cc_to_gm.f32 z, c, 0, N, N, N * 2, N, unit, 0, 0, 0, 0
    .endm
    .aic
        copy_gm_to_cbuf a1, a, 0, 1, N * 4, 0, 0, 0
        copy_gm_to_cbuf b1, b, 0, 1, N * 4, 0, 0, 0
        handoff MTE2, MTE1
        load_cbuf_to_ca.f16 a0, a1, 0, N / 4, 1, 0, 0, 0, 0
        load_cbuf_to_cb.f16 b0, b1, 0, N / 4, 1, 0, 0, 0, 0
        handoff MTE1, M
    """ + chain.replace(";", "\n")
    a, b = A[:, :size], B[:, :, :size]
    args = {"a": layouts.nd_to_zz(a).ravel(), "b": layouts.nd_to_zn(b).ravel()}
    return source, args, layouts.nd_to_nz((a.astype(np.float32) @ b).sum(0), 16).ravel()


CLEAN = {
    "unit flag": matmul("product 0, 2; product 1, 3; store 3"),
    "large mads in a chain": matmul("product 0; product 1; handoff M, FIX; store"),
    "early flag": matmul(
        "product 0; hset_flag M, FIX, 0, 3, 0; product 1; hwait_flag M, FIX, 0, 3, 0; store",
    ),
    "a fill that sets the fill register": (
        """
        .output z, f16, 32
        .buffer tile, l1, 64
        .aic
            set_l0_set_value_h 1
            create_cbuf_matrix.f16 tile, fill_config(1, 1, 0), 3
            set_l1_2d.f16 tile + 32, fill_config(1, 1, 0)
            handoff MTE2, MTE3
            copy_cbuf_to_gm z, tile, 0, 1, 2, 0, 0
        """,
        {},
        np.full(32, 3),
    ),
    "gather": (
        VECTOR
        + """
        .input offsets, u32, 128
        .buffer where, ub, 512
            copy_gm_to_ubuf xs, x, len_burst=8
            copy_gm_to_ubuf where, offsets, len_burst=16
            handoff MTE2, V
            vgather.u16 zs, where, xs, 8, 1
            handoff V, MTE3
            copy_ubuf_to_gm z, zs, len_burst=8
        """,
        {"x": X, "offsets": (2 * ORDER).astype(np.uint32)},
        X[ORDER],
    ),
    "cross-core flag": (
        VECTOR
        + """
        .workspace mail, f16, 128
        .blocks 8
            get_block_idx x1
            copy_gm_to_ubuf xs, x + x1 * 32, len_burst=1
            handoff MTE2, MTE3
            copy_ubuf_to_gm mail + x1 * 32, xs, len_burst=1
            ffts_cross_core_sync MTE3, cross_core_config(0, 1)
            wait_flag_dev 1
            copy_gm_to_ubuf zs, mail + (7 - x1) * 32, len_burst=1
            handoff MTE2, MTE3
            copy_ubuf_to_gm z + x1 * 32, zs, len_burst=1
        """,
        {"x": X},
        X.reshape(8, 16)[::-1].ravel(),
    ),
    "atomics": (
        """
        .input x, f16, 128
        .inout z, f16, 128
        .buffer xs, ub, 256
        .blocks 8
            copy_gm_to_ubuf xs, x, len_burst=8
            handoff MTE2, MTE3
            set_atomic_f16
            set_atomic_add
            copy_ubuf_to_gm z, xs, len_burst=8
            set_atomic_none
        """,
        {"x": X, "z": X},
        9 * X,
    ),
    "more blocks than cores": (
        """
        .output z, s32, 300 * 16
        .buffer zs, ub, 256
        .blocks 300
            get_block_idx x1
            vector_dup.s32 zs, x1
            handoff V, MTE3
            copy_ubuf_to_gm z + x1 * 64, zs, len_burst=2
        """,
        {},
        np.repeat(np.arange(300), 16),
    ),
    "scalar accesses": (
        VECTOR
        + """
            copy_gm_to_ubuf xs, x, len_burst=8
            handoff MTE2, S
            mov x1, 0
        again:
            ld.ub.f16 x2, xs + 254 - x1
            st.gm.f16 z + x1, x2
            add x1, x1, 2
            blt x1, 256, again
        """,
        {"x": X},
        X[::-1],
    ),
}
COMPACT = """
    .output z, u32, 1
    vector_dup.u32 0, 7
    vector_dup.u32 256, 0x01010101
    pipe_barrier V
    {before}
    vreducev2.u32 512, 0, 256, 1, 1, 0, 8, 0
    {between}
    get_rsvd_cnt x1
    st.gm.u32 z, x1
    {after}
"""
PARK, RELEASE = "wait_flag MTE2, V, 0", "set_flag MTE2, V, 0"
CLEAN["the count of a compaction"] = COMPACT.format(before="", between="", after=""), {}, np.array([8])
CLEAN["the same behind a wait"] = COMPACT.format(before=PARK, between=RELEASE, after=""), {}, np.array([8])
CLEAN["the counts of a merge that stops early"] = (
    """
    .output z, u64, 1
    vector_dup.f32 0, 1
    vector_dup.f32 256, 2
    pipe_barrier V
    vmrgsort4.f32 512, 0, 256, 0, 0, 1, 5, 3, 0, 0, 1, 3
    get_vms4_sr x1
    st.gm.u64 z, x1
    """,
    {},
    np.array([3 << 16]),
)
POLL = (
    VECTOR
    + """
    .inout ready, u32, 16
    .workspace mail, f16, 128
    .blocks 2
        get_block_idx x1
        bne x1, 0, poll
        copy_gm_to_ubuf xs, x, len_burst=8
        handoff MTE2, MTE3
        copy_ubuf_to_gm mail, xs, len_burst=8
        handoff MTE3, S
        st.gm.u32 ready, 1
        dcci ready, 0, 2
        halt
    poll:
        dcci ready, 0, 2
        ld.gm.u32 x2, ready
        beq x2, 0, poll
        copy_gm_to_ubuf zs, mail, len_burst=8
        handoff MTE2, MTE3
        copy_ubuf_to_gm z, zs, len_burst=8
    """,
    {"x": X, "ready": np.zeros(16, np.uint32)},
    X,
)


def by_the_clock(kernel, args):
    stepper = Stepper(kernel, args, None, ascemu.load_chip("910b1"), Options())
    with stepper.running():
        assert list(stepper.happenings)[-1].kind == "over"
    return stepper


@pytest.mark.parametrize("name", [*CLEAN, "poll"])
def test_a_clean_kernel_gives_the_same_outputs_under_any_timing(name):
    source, args, expected = CLEAN.get(name, POLL)
    kernel = ascemu.assemble(HANDOFF + source)
    for seed in (None, 0, 1, 2, 3):
        result = ascemu.run(kernel, args, replay=seed)
        assert result.diagnostics == []
        assert result.outputs["z"].tolist() == expected.tolist(), seed


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_kernel_takes_the_same_cycles_and_instructions(name):
    kernel, args = ascemu.assemble(HANDOFF + CLEAN[name][0]), CLEAN[name][1]
    result, stepper = ascemu.run(kernel, args), by_the_clock(kernel, args)
    assert (stepper.cycle, stepper.instructions) == (result.cycles, result.instructions)


def test_a_poll_really_spins_and_ends_within_a_round_of_the_normal_run():
    kernel = ascemu.assemble(HANDOFF + POLL[0])
    result, stepper = ascemu.run(kernel, POLL[1]), by_the_clock(kernel, POLL[1])
    assert stepper.instructions > result.instructions
    assert abs(stepper.cycle - result.cycles) <= result.chip["scalar.cache_miss"] + 3


def replayed(source, args, seeds=(0,)):
    kernel = ascemu.assemble(HANDOFF + source)
    results = [ascemu.run(kernel, args, replay=seed) for seed in seeds]
    return {found.code for found in results[0].diagnostics}, [result.outputs["z"].tolist() for result in results]


def test_a_read_that_overtakes_its_load_sees_the_old_bytes():
    source = """
        vector_dup.f16 xs, 7
        handoff V, MTE2
        copy_gm_to_ubuf xs, x, len_burst=8
        pipe_barrier V
        vadd.f16 zs, xs, xs
        handoff V, MTE3
        copy_ubuf_to_gm z, zs, len_burst=8
    """
    codes, outputs = replayed(VECTOR + source, {"x": X}, range(30))
    assert codes == {"race"}
    assert outputs[0] == [14] * 128
    assert {tuple(output) for output in outputs} == {(14,) * 128, tuple(2 * X)}


def test_a_write_that_overtakes_a_store_is_stored():
    source = """
        vector_dup.f16 zs, 1
        pipe_barrier V
        copy_gm_to_ubuf xs, x, len_burst=8
        handoff MTE2, MTE3
        handoff V, MTE3
        copy_ubuf_to_gm z, zs, len_burst=8
        vector_dup.f16 zs, 2
    """
    assert replayed(VECTOR + source, {"x": X}) == ({"race"}, [[2] * 128])


def test_small_mads_without_a_barrier_lose_the_first_product():
    source, args, _ = matmul("product 0; product 1; handoff M, FIX; store", 16)
    second = A[1, :16].astype(np.float32) @ B[1, :, :16]
    assert replayed(source, args) == ({"missing-barrier"}, [second.ravel().tolist()])


def test_a_cache_line_that_two_cores_write_keeps_one_store():
    codes, (output,) = replayed(
        ".inout z, u32, 16\n.blocks 2\nget_block_idx x1\nst.gm.u32 z + x1 * 4, 5", {"z": [0] * 16}
    )
    assert codes == {"cross-core-race"}
    assert sorted(output[:2]) == [0, 5]


def test_a_hang_and_a_trap_end_a_replay():
    assert replayed(".inout z, u32, 1\nwait_flag V, S, 0\nst.gm.u32 z, 5", {"z": [1]}) == ({"deadlock"}, [[1]])
    assert replayed(".inout z, u32, 1\ntrap\nst.gm.u32 z, 5", {"z": [1]}) == ({"trap"}, [[1]])


def test_a_register_whose_producer_is_released_only_after_the_read_hangs_both_drivers():
    source = COMPACT.format(before=PARK, between="", after=RELEASE).replace(".output", ".inout")
    assert replayed(source, {"z": [1]}) == ({"deadlock"}, [[1]])


DUMPS = """
    copy_gm_to_ubuf xs, x, len_burst=8
    dump.ub.f16 xs, 2, "loaded"
    dump.ub.f16 zs, 2, "before"
    {sync}
    vadd.f16 zs, xs, xs
    dump.ub.f16 zs, 2, "sum"
    printf "then\\n"
    handoff V, MTE3
    dump.gm.f16 z, 2, "early"
    copy_ubuf_to_gm z, zs, len_burst=8
    dump.gm.f16 z, 2, "stored"
"""


def with_and_without_dumps(sync):
    source = HANDOFF + VECTOR + DUMPS.format(sync=sync)
    return [ascemu.assemble(text) for text in (source, source.replace("dump.", "; dump."))]


def test_a_dump_shows_program_order_however_late_the_pipes_are():
    kernel, _ = with_and_without_dumps("handoff MTE2, V")
    shown = {"loaded": "1.0 2.0", "before": "? ?", "sum": "2.0 4.0", "early": "? ?", "stored": "2.0 4.0"}
    expected = "".join(f"{k} f16[2]:\n     0: {row}\n" + "then\n" * (k == "sum") for k, row in shown.items())
    for seed in (None, 0, 1, 2):
        assert ascemu.run(kernel, {"x": X}, replay=seed).stdout == expected


def test_a_dump_disturbs_no_timing():
    def times(kernel):
        result, stepper = ascemu.run(kernel, {"x": X}, trace=1000), by_the_clock(kernel, {"x": X})
        events = [(it.statement.location.line, it.start, it.end) for it in result.timeline.events if it.kind == "work"]
        return result.cycles, result.instructions, result.cores[0].pipes, events, stepper.cycle, stepper.instructions

    with_dumps, without = map(times, with_and_without_dumps("handoff MTE2, V"))
    assert with_dumps == without
    assert len(without[3]) == 3


def test_a_dump_neither_hides_a_race_nor_makes_one():
    for sync, codes in (("", ["race"]), ("handoff MTE2, V", [])):
        results = [ascemu.run(kernel, {"x": X}, replay=0) for kernel in with_and_without_dumps(sync)]
        assert [found.code for found in results[0].diagnostics] == codes
        assert results[0].to_dict()["diagnostics"] == results[1].to_dict()["diagnostics"]
        assert results[0].outputs["z"].tolist() == results[1].outputs["z"].tolist()


def test_a_replay_goes_on_after_a_gather_that_its_offsets_have_skipped():
    source = """
        .output z, u32, 8
        vector_dup.u32 1024, 0x7000000
        pipe_barrier ALL
        vgather.u32 0, 1024, 2048
        vector_dup.u32 0, 5
        pipe_barrier ALL
        copy_ubuf_to_gm z, 0, len_burst=1
    """
    result = ascemu.run(ascemu.assemble(source), replay=0)
    assert [found.code for found in result.diagnostics] == ["out-of-bounds"]
    assert result.outputs["z"].tolist() == [5] * 8


LONG_WAIT = """
.inout g, s32, 32
.blocks 2
        get_block_idx x1
        beq x1, 0, spin
work:   vexp.f32 0, 0, 255
        pipe_barrier ALL
        add x2, x2, 1
        blt x2, 220, work
        st_dev.s32 7, g
        halt
spin:
        mov x3, 0
pause:  add x3, x3, 1
        blt x3, 250, pause
        ld_dev.s32 x5, g
        beq x5, 0, spin
        st_dev.s32 x5, g + 64
"""


def test_a_replay_spins_for_as_long_as_the_writer_works():
    result = ascemu.run(ascemu.assemble(LONG_WAIT), {"g": np.zeros(32, np.int32)}, replay=0)
    assert result.diagnostics == [] and result.outputs["g"][16] == 7


def test_a_replay_that_is_cut_short_says_so():
    result = ascemu.run(ascemu.assemble(LONG_WAIT), {"g": np.zeros(32, np.int32)}, replay=0, instruction_limit=10_000)
    (found,) = result.diagnostics
    assert found.code == "instruction-limit" and "replay was stopped" in found.message
