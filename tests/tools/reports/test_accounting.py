from collections import Counter

import pytest
from ascemu.tools.reports.accounting import by_cause, whole
from ascemu.tools.reports.describe import hang_text
from ascemu.tools.reports.slices import BUSY, slices

import ascemu
from ascemu import Profile
from ascemu.isa import PIPES_OF, Pipe

CHIP = ascemu.load_chip()
LATENCY, FLAG = CHIP["vector.vadd.latency"], CHIP["sync.flag_latency"]
# Sources half a round of the bank groups apart, so that a repeat takes one cycle.
VADD = "vadd.f16 0x10000, 0, 0x4100, 64\n"
POLL = """\
.workspace flag, u32, 64
        get_block_idx x1
        beq x1, 0, send
again:  dcci flag, 0
        ld.gm.u32 x2, flag
        bne x2, 7, again
        halt
send:   mov x3, 300
spin:   sub x3, x3, 1
        bgt x3, 0, spin
        st.gm.u32 flag, 7
        dcci flag, 0
"""
RUNS = {
    "add": ("add", {"blocks": 3}),
    "more blocks than cores": ("hello", {"blocks": 100}),
    "cube": ("matmul", {}),
    "mix": ("flash_attention", {}),
    "sorting": ("topk", {"blocks": 48}),
    "poll": (POLL, {"blocks": 2}),
    "deadlock": (VADD + "wait_flag MTE2, V, 0\n" + VADD, {}),
    "nothing": ("; nothing\n", {}),
}


@pytest.fixture(scope="module", params=RUNS)
def profile(request, traced):
    source, options = RUNS[request.param]
    return Profile(traced(source, **options))


def causes(profile, pipe, side, core=0):
    return dict(by_cause(getattr(profile.cores[core][pipe], side)))


def test_parts_add_up_to_the_result(profile):
    for core, listed in zip(profile.result.cores, profile.to_dict()["cores"], strict=True):
        for name, pipe in listed["pipes"].items():
            assert (sum(pipe["busy_by_cause"].values()), sum(pipe["stall_by_cause"].values())) == core.pipes[name]
            assert pipe["idle"] >= 0 and pipe["busy"] + pipe["stall"] + pipe["idle"] == core.cycles
            assert "unrecorded" not in pipe["busy_by_cause"] | pipe["stall_by_cause"]


def test_slices_agree_with_the_clock_before_any_rounding(profile):
    for index, core in enumerate(profile.result.cores):
        for pipe in PIPES_OF[core.id.kind]:
            own = list(slices(profile.lanes.get((index, pipe), [])))
            assert all(a.end <= b.start + 1e-6 for a, b in zip(own, own[1:], strict=False))
            busy = sum(piece.end - piece.start for piece in own if piece.cause in BUSY)
            both = sum(piece.end - piece.start for piece in own)
            assert (busy, both) == pytest.approx((core.pipes[pipe.name].busy, sum(core.pipes[pipe.name])), abs=1)


def test_lines_add_up_to_the_pipes(profile):
    lines = [line for line in profile.lines if not line.is_call]
    times = [time for core in profile.result.cores for time in core.pipes.values()]
    assert sum(line.busy.total() for line in lines) == sum(time.busy for time in times)
    assert sum(line.stalls.total() for line in lines) == sum(time.stall for time in times)


def test_critical_path_covers_the_run_without_a_gap(profile):
    now = 0
    for piece in profile.path.slices:
        assert piece.start == pytest.approx(now)
        now = piece.end
        if piece.cause in ("flag", "cross-core"):
            assert piece.end - piece.start <= 1e-6 + (
                FLAG if piece.cause == "flag" else CHIP["sync.cross_core_latency"]
            )
    assert profile.path.links.total() == profile.result.cycles


def test_a_barrier_exposes_the_drain(traced):
    back_to_back = Profile(traced(VADD * 2))
    assert causes(back_to_back, Pipe.V, "busy") == {"work": 128, "latency": LATENCY}
    apart = Profile(traced(VADD + "pipe_barrier V\n" + VADD))
    assert causes(apart, Pipe.V, "busy") == {"work": 128, "drain": LATENCY, "latency": LATENCY}
    assert apart.lines[1].causes == {"drain": LATENCY} and apart.lines[1].critical == LATENCY


def test_sources_in_the_same_groups_take_two_cycles_a_repeat(traced):
    profile = Profile(traced("vadd.f16 0x10000, 0, 0x4000, 64\n"))
    assert causes(profile, Pipe.V, "busy") == {"work": 64, "bank-conflict": 64, "latency": LATENCY}


def test_a_wait_names_its_flag_and_the_line_that_sets_it(traced):
    profile = Profile(traced(VADD + "set_flag V, MTE3, 5\nwait_flag V, MTE3, 5\n"))
    (stall,) = profile.to_dict()["lines"][2]["stalls"]
    assert (stall["pipe"], stall["waits_for"], stall["released_by"]["line"]) == ("MTE3", "flag V>MTE3 id 5", 2)
    # The add starts in cycle 1, and the wait in cycle 3.
    assert stall["cycles"] == 1 + 64 + LATENCY + FLAG - 3


def test_dispatch_stalls_at_a_full_queue_and_a_barrier(traced):
    profile = Profile(traced(VADD * 40 + "pipe_barrier PIPE_ALL\n"))
    assert {part.what for part in profile.cores[0][Pipe.S].stalled} == {"full V queue", "barrier on V"}


def test_other_cores_are_named(traced):
    assert "poll" in causes(Profile(traced(POLL, blocks=2)), Pipe.S, "stalled", core=1)
    source = ".aic\nwait_flag_dev 3\n.aiv\n" + VADD + "ffts_cross_core_sync V, cross_core_config(2, 3)\n"
    profile = Profile(traced(source))
    (part,) = profile.cores[0][Pipe.S].stalled
    assert (part.what, part.source.location.line) == ("cross-core flag 3", 5)
    assert {profile.result.cores[piece.event.core].id.kind for piece in profile.path.slices} == {"aic", "aiv"}


def test_only_many_cores_contend(add):
    assert "contention" not in causes(Profile(add(blocks=1)), Pipe.MTE2, "busy")
    crowd = Profile(add(48 << 16, 48, TILE=32768))
    assert causes(crowd, Pipe.MTE2, "busy", core=47)["contention"] > 0


def test_macros_and_compiler_lines_count_what_they_lead_to(traced):
    source = (
        f'.macro twice\n{VADD}{VADD}.endm\ntwice\n.loc "m.py", 9, "z = x + y"\ntwice\n.loc\nadd x1, x1 * 3, x2 * 5\n'
    )
    lines = {(line.file, line.number): line for line in Profile(traced(source)).lines}
    assert [lines["k.s", n].causes["work"] for n in (2, 3, 5, 7)] == [128, 128, 128, 128]
    assert [lines["k.s", n].runs for n in (2, 5, 9)] == [2, 1, 1]
    assert lines["k.s", 9].busy == {Pipe.S: 3}
    assert (lines["m.py", 9].text, lines["m.py", 9].causes["work"], lines["m.py", 9].is_call) == (
        "z = x + y",
        128,
        True,
    )


@pytest.mark.parametrize("limit", [1, 50, 400])
def test_totals_stay_exact_past_the_event_limit(add, limit):
    full, cut = Profile(add()), Profile(add(trace=limit))
    assert f"Only the first {limit} of {len(full.result.timeline.events)} events" in str(cut)
    for before, after in zip(full.pipes, cut.pipes, strict=True):
        assert (before.busy.total(), before.stalled.total()) == (after.busy.total(), after.stalled.total())
    assert any("unrecorded" in by_cause(pipe.busy) for pipe in cut.pipes)
    assert cut.path.cycles < full.path.cycles


def hangs(profile):
    return [(hang.core, hang.pipe.name, hang_text(hang), hang.statement.location.line) for hang in profile.hangs]


def test_a_hang_starts_once_its_pipe_is_done_and_holds_what_is_queued_behind_it(traced):
    profile = Profile(traced(VADD + "wait_flag MTE2, V, 0\nvabs.f16 x1 + 256, 0\nvector_dup.f16 0, 1\n"))
    assert hangs(profile) == [(0, "V", "never ends: flag MTE2>V id 0", 2)]
    assert profile.hangs[0].start == 1 + 64 + LATENCY
    assert [line.runs for line in profile.lines] == [1, 1, 0, 0]
    assert "never ends: flag MTE2>V id 0, on V of 1 core" in str(profile) and "Bound by" not in str(profile)


def test_a_loop_that_fills_the_queue_behind_a_hang_ran_only_its_rounds_before_it(traced):
    source = f"set_flag MTE2, V, 0\nagain: wait_flag MTE2, V, 0\n{VADD}add x1, x1, 1\nblt x1, 1000, again\n"
    profile = Profile(traced(source))
    assert [(pipe, text) for _, pipe, text, _ in hangs(profile)] == [
        ("V", "never ends: flag MTE2>V id 0"),
        ("S", "never ends: full V queue"),
    ]
    assert [line.runs for line in profile.lines[:3]] == [1, 2, 1]


def test_a_loop_that_polls_for_ever_hangs_too(traced):
    profile = Profile(traced(POLL.replace("flag, 7", "flag, 8"), blocks=2))
    ((core, pipe, text, line),) = hangs(profile)
    assert (core, pipe, text) == (1, "S", "never ends: another core's write") and line in (4, 5, 6)


def test_the_listing_explains_a_stall_that_is_longer_than_the_run(traced):
    wait = "".join(f"set_flag V, {pipe}, 0\nwait_flag V, {pipe}, 0\n" for pipe in ("MTE2", "MTE3"))
    assert "can exceed the run" in str(Profile(traced(f".macro both\n{wait}.endm\n{VADD}both\n")))
    assert "can exceed the run" not in str(Profile(traced(VADD + wait)))


def test_rounding_keeps_the_total():
    assert whole({"a": 0.4, "b": 0.4, "c": 1.2}, 2) == Counter(a=1, c=1)


def test_a_run_without_a_timeline_is_refused(add):
    with pytest.raises(ascemu.InputError, match="trace="):
        Profile(add(trace=0))
