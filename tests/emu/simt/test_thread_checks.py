"""What the checks find in SIMT functions, and what they let pass."""

import itertools

import numpy as np
import pytest
from ascemu.emu.threads import machine
from ascemu.emu.threads.flags import traits_of
from ascemu.emu.threads.log import ATOMIC, FENCE, READS, ROW, WRITES, Line
from ascemu.emu.threads.races import races

from ascemu import kernels
from ascemu.asm import assemble, load
from ascemu.emu import run
from ascemu.isa import InputError, Space

HEAD = ".chip 950pr\n.inout g, u32, 128\n.buffer u, ub, 512\n"


def launch(lines, before="", after="", threads=64, **options):
    source = f"{HEAD}{before}\n.simt {threads}\nget_tid_x x1\n{lines}\n.endsimt\n{after}"
    return run(assemble(source), {"g": np.zeros(128, np.uint32)}, chip="950pr", **options)


def named(result):
    """Each finding's code, with the first word of its lines."""
    return [(it.code, *(mark.location.text.split()[0] for mark in it.marks)) for it in result.diagnostics]


def test_the_bundled_gather_agrees_with_numpy():
    bundled = kernels.find("gather_950")
    inputs = bundled.inputs(np.random.default_rng(0), n=70_001, size=333)
    result = run(load(bundled.path), inputs, chip="950pr")
    assert result.diagnostics == [] and result.has_threads
    assert np.array_equal(result.outputs["y"], np.take(inputs["table"], inputs["index"]))


REVERSE = "st.ub.u32 u + x1 * 4, x1\n{}\nld.ub.u32 x2, u + 252 - x1 * 4\nst.gm.u32 g + x1 * 4, x2"


def test_a_barrier_orders_threads():
    result = launch(REVERSE.format("syncthreads"))
    assert result.diagnostics == [] and result.outputs["g"][:64].tolist() == list(range(63, -1, -1))


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (REVERSE.format(""), [("thread-race", "st.ub.u32", "ld.ub.u32")]),
        (REVERSE.format("threadfence"), [("thread-race", "st.ub.u32", "ld.ub.u32")]),
        (REVERSE.format("vote_any x0, 1"), [("thread-race", "st.ub.u32", "ld.ub.u32")]),
        ("st.ub.u32 u + x1 * 4, 1\nvote_any x0, 1\nld.ub.u32 x2, u + (x1 ^ 1) * 4", []),
        ("st.gm.u32 g, x1", [("thread-race", "st.gm.u32", "st.gm.u32")]),
        ("st.gm.u8 g + x1, x1", []),
        ("st.gm.u8 g + x1, x1\nld.gm.u16 x2, g + (x1 & 62)", [("thread-race", "st.gm.u8", "ld.gm.u16")]),
        ("atomic_add.gm.u32 x2, g, 1\natomic_max.gm.u32 x2, g, 1", []),
        (
            "bne x1, 0, on\nst.gm.u32 g, 0\non:\natomic_add.gm.u32 x2, g, 1",
            [("thread-race", "st.gm.u32", "atomic_add.gm.u32")],
        ),
        ("bge x1, 40, on\nsyncthreads\non:", [("deadlock", "syncthreads")]),
        ("bge x1, 40, on\nsyncthreads\njmp end\non:\nsyncthreads\nend:", [("deadlock", "syncthreads", "syncthreads")]),
        ("st.gm.u32 g + x1 * 12, 1", [("out-of-bounds", "st.gm.u32")]),
        ("st.ub.u32 u + x1 * 12, 1", [("out-of-bounds", "st.ub.u32")]),
        ("st.ub.u32 216 * 1024 - 252 + x1 * 4, 1", [("out-of-bounds", "st.ub.u32")]),
        ("ld.gm.u32 x2, x1 * 4", [("out-of-bounds", "ld.gm.u32")]),
        ("ld.gm.u32 x2, g + x1 * 2", [("misaligned", "ld.gm.u32")]),
        ("ld.ub.u32 x2, u", []),
        ("ld.ub.u32 x2, u\nst.gm.u32 g + x1 * 4, x2 + 1", [("uninitialized-read", "ld.ub.u32", "st.gm.u32")]),
        ("ld.ub.u32 x2, u\nsel x2, 1, 5, x2\nst.gm.u32 g + x1 * 4, x2", []),
        ("ld.ub.u32 x2, u\nbeq x2, 0, on\non:", [("uninitialized-read", "ld.ub.u32", "beq")]),
        (
            "bge x1, 8, on\nshuffle_down x2, x1, 1\nst.gm.u32 g + x1 * 4, x2\non:",
            [("uninitialized-read", "shuffle_down", "st.gm.u32")],
        ),
        ("div x2, 1, x1 - 9", [("scalar-fault", "div")]),
        ("assert x1 < 50", [("trap", "assert")]),
    ],
)
def test_findings_inside_one_function(lines, wanted):
    assert named(launch(lines)) == wanted


def test_a_race_names_its_threads_and_its_byte():
    (found,) = launch("bge x1, 2, on\nst.ub.u16 u + 6, x1\non:").diagnostics
    assert found.message == "thread 1 writes u while thread 0 may be writing it"
    assert "byte 6 of u" in found.notes[0]


def test_a_function_is_one_instruction_of_v():
    store, load_ = "st.ub.u32 u + x1 * 4, 1", "ld.ub.u32 x2, u + 252"
    (found,) = (result := launch(store, after=load_)).diagnostics
    assert named(result) == [("race", "st.ub.u32", "ld.ub.u32")]
    assert {edit.before_line for edit in found.fix} == {found.lines[1]}
    assert named(launch(store, after="ld.ub.u32 x2, u + 256")) == []
    assert named(launch(store, after=f"set_flag V, S, 0\nwait_flag V, S, 0\n{load_}")) == []
    assert named(launch(store, after=".simt 1\nld.ub.u32 x2, u + 252\nst.gm.u32 g, x2\n.endsimt")) == []


def test_it_waits_in_its_pipe_for_a_flag_that_is_set_later():
    after = "st.ub.u32 u, 7\nset_flag S, V, 0"
    result = launch("ld.ub.u32 x2, u\nst.gm.u32 g, x2", "wait_flag S, V, 0", after, threads=1)
    assert result.diagnostics == [] and result.outputs["g"][0] == 7


LAST_BLOCK = """
    get_block_idx x2
    st.gm.u32 g + 4 + x2 * 4, 1
    {}
    atomic_add.gm.u32 x3, g, 1
    bne x3, 2, done
    ld.gm.u32 x4, g + 4
    done:
"""


DATA, FLAG = "st.gm.u32 g, 1", "st_dev.u32 1, g + 64"
# Block 0 gives, block 1 passes the flag on, and block 2 takes.
RELAY = """
    get_block_idx x2
    bne x2, 0, take
    {give}
    jmp done
    take: ld_dev.u32 x3, {polled}
    st_dev.u32 x3, g + 64 + x2 * 4
    bne x2, 2, done
    ld.gm.u32 x4, g
    done:
"""


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        ("st.gm.u32 g, 1", ["cross-core-race"]),
        ("atomic_add.gm.u32 x2, g, 1", []),
        (LAST_BLOCK.format("threadfence"), []),
        (LAST_BLOCK.format("threadfence_block"), ["cross-core-race"]),
        (LAST_BLOCK.format(""), ["cross-core-race"]),
        (RELAY.format(give=f"{DATA}\nthreadfence\n{FLAG}", polled="g + 60 + x2 * 4"), []),
        (RELAY.format(give=f"{DATA}\nthreadfence\n{FLAG}", polled="g + 128"), ["cross-core-race"]),
        (RELAY.format(give=f"threadfence\n{DATA}\n{FLAG}", polled="g + 60 + x2 * 4"), ["cross-core-race"]),
        (RELAY.format(give=f"threadfence\n{FLAG}\n{DATA}\nthreadfence", polled="g + 60 + x2 * 4"), ["cross-core-race"]),
    ],
)
def test_between_blocks(lines, codes):
    assert [found.code for found in launch(lines, ".blocks 3", threads=1).diagnostics] == codes


@pytest.mark.parametrize(
    ("second", "codes"),
    [
        ("ld.gm.u32 x2, g", ["stale-cache"]),
        ("ld_dev.u32 x2, g", []),
        ("dcci g\nld.gm.u32 x2, g", []),
        ("ld.gm.u32 x2, g\ndcci g", ["stale-cache"]),
    ],
)
def test_a_load_may_hit_what_an_earlier_function_cached(second, codes):
    after = f"pipe_barrier ALL\nst_dev.u32 1, g\npipe_barrier ALL\n.simt 1\n{second}\n.endsimt"
    assert [found.code for found in launch("ld.gm.u32 x2, g", after=after).diagnostics] == codes


def test_threads_print_in_order():
    assert launch('printf "%d ", x1 + x5', "mov x5, 10", threads=3).stdout == "10 11 12 "


def test_an_endless_loop_is_stopped():
    assert named(launch("again:\njmp again", instruction_limit=1000)) == [("instruction-limit", "jmp")]


def test_an_endless_loop_is_run_on_one_core_only():
    result = launch('bne x1, 0, again\nprintf "here\\n"\nagain:\njmp again', blocks=5, instruction_limit=1000)
    assert named(result) == [("instruction-limit", "jmp")] and result.stdout == "here\n"


@pytest.mark.parametrize(("line", "rounds"), [('printf "."', 1), ("atomic_add.gm.u32 x2, g, 1", 8)])
def test_work_that_threads_do_one_by_one_brings_the_limit_nearer(line, rounds, monkeypatch):
    monkeypatch.setattr(machine, "_MOST_STEPS", 50)
    assert named(launch(f"again:\n{line}\nadd x3, x3, 1\nblt x3, {rounds}, again")) == [("instruction-limit", "blt")]


def test_the_first_accesses_of_an_endless_loop_are_still_checked(monkeypatch):
    monkeypatch.setattr(machine, "_ROWS_OF_ENDLESS", 64)
    result = launch("again:\nst.gm.u32 g + 512, 1\nst.ub.u32 u + 512, 1\njmp again", instruction_limit=100)
    assert sorted(named(result)) == [("instruction-limit", "jmp"), ("out-of-bounds", "st.gm.u32")]


def test_a_poll_that_no_thread_ends_is_refused():
    with pytest.raises(InputError, match="no thread of their block writes"):
        launch("wait: ld_dev.u32 x2, g\nbeq x2, 0, wait")


def test_sorting_finds_a_race_just_when_comparing_all_pairs_does():
    rng = np.random.default_rng(0)
    lines = [Line(None, kind, Space.UB, size) for kind in (READS, WRITES, ATOMIC) for size in (1, 4)]
    for _ in range(400):
        log = np.zeros(rng.integers(2, 9), ROW)
        log["line"], log["thread"] = rng.integers(0, 6, len(log)), rng.integers(0, 3, len(log))
        log["phase"] = np.sort(rng.integers(0, 3, len(log)))
        log["address"] = [rng.integers(12) // lines[line].size * lines[line].size for line in log["line"]]
        wanted = set()
        for (i, a), (j, b) in itertools.combinations(enumerate(log), 2):
            (_, first, _, m), (_, second, _, n) = lines[a["line"]], lines[b["line"]]
            overlap = a["address"] < b["address"] + n and b["address"] < a["address"] + m
            conflict = (first | second) & WRITES and not first == second == ATOMIC
            if overlap and conflict and a["thread"] != b["thread"] and a["phase"] == b["phase"]:
                wanted.add((i, j))
        traits = traits_of(log, lines, 3, across_blocks=False)
        found = {race[:2] for race in races(log, lines, traits, np.arange(len(log)), log["address"])}
        assert found <= wanted and bool(found) == bool(wanted)


def test_a_warp_call_does_not_hide_another_warps_read():
    lines = "ld.gm.u32 x2, g\nvote_any x3, x1\nbne x1, 32, done\nst.gm.u32 g, x1\ndone:"
    assert [it.code for it in launch(lines).diagnostics] == ["thread-race"]


def test_an_assertion_uses_its_condition():
    result = launch("ld.ub.u32 x2, u\nadd x2, x2, 1\nassert x2")
    assert [it.code for it in result.diagnostics] == ["uninitialized-read"]


def test_an_atomic_before_and_a_fence_after_order_nothing():
    result = launch("atomic_add.gm.u32 x2, g, 1\nst.gm.u32 g + 4, x1\nthreadfence")
    assert [it.code for it in result.diagnostics] == ["thread-race"]


HAND_OVER = """
    bne x1, 0, take
    {}
    take: bne x1, 32, done
    {}
    ld.gm.u32 x4, g
    done:
"""
POLL = "ld_dev.u32 x3, g + 64"


@pytest.mark.parametrize(
    ("give", "take", "is_ordered"),
    [
        (f"{DATA}\nthreadfence\n{FLAG}", POLL, True),
        (f"{DATA}\nthreadfence\n{FLAG}", "atomic_add.gm.u32 x3, g + 64, 0\nbeq x3, 0, done", True),
        (f"{DATA}\nthreadfence\n{FLAG}", "atomic_add.gm.u32 x3, g + 64, 1", False),
        (f"{DATA}\nthreadfence\n{FLAG}", "ld_dev.u32 x3, g + 68", False),
        (f"{DATA}\nthreadfence", POLL, False),
        (f"{DATA}\n{FLAG}\nthreadfence", POLL, False),
        (f"threadfence\n{DATA}\n{FLAG}", POLL, False),
    ],
)
def test_only_a_flag_that_is_set_after_the_fence_and_then_polled_orders_two_threads(give, take, is_ordered):
    codes = [it.code for it in launch(HAND_OVER.format(give, take)).diagnostics]
    assert codes == ([] if is_ordered else ["thread-race"])


def test_one_lane_may_set_the_flag_for_its_warp_and_one_may_poll_for_another():
    lines = f"""
        bge x1, 32, take
        st.gm.u32 g + 256 + x1 * 4, 1
        vote_any x0, 1
        bne x1, 0, done
        threadfence
        {FLAG}
        jmp done
        take: bne x1, 32, polled
        {POLL}
        polled: {{}}
        ld.gm.u32 x4, g + 128 + x1 * 4
        done:
    """
    assert named(launch(lines.format("vote_any x0, 1"))) == []
    assert named(launch(lines.format(""))) == [("thread-race", "st.gm.u32", "ld.gm.u32")]


def test_flags_order_just_the_pairs_that_a_search_of_all_paths_does():
    rng = np.random.default_rng(1)
    load, store, atomic, fence = range(4)
    lines = [Line(None, kind, Space.GM, size) for kind, size in ((READS, 4), (WRITES, 4), (ATOMIC, 4), (FENCE, 0))]
    verdicts = []
    for _ in range(400):
        rows = []  # each thread's turn may poll, touches the data, and may fence and set a flag
        for thread in rng.integers(0, 4, rng.integers(2, 5)).tolist():
            turn = [(rng.choice([4, 4, 8]), atomic), (0, rng.choice([load, store])), (0, fence), (4, atomic)]
            rows += [(*step, thread, 0, 0) for step in turn if rng.random() < 0.85]
        # A path goes from an access through a later fence of its thread, and then along threads and flags.
        reached = [set() for _ in rows]
        for (i, a), (j, b) in itertools.combinations(enumerate(rows), 2):
            if a[2] == b[2] and b[1] == fence:
                reached[j].add(i)
            if a[2] == b[2] or (a[1] == b[1] == atomic and a[0] == b[0]):
                reached[j] |= reached[i]
        wanted = {
            (i, j)
            for (i, a), (j, b) in itertools.combinations(enumerate(rows), 2)
            if {a[1], b[1]} in ({store}, {load, store}) and a[2] != b[2] and i not in reached[j]
        }
        log = np.array(rows, ROW)
        accesses = np.flatnonzero(log["line"] != fence)
        traits = traits_of(log, lines, 4, across_blocks=False)
        found = {race[:2] for race in races(log, lines, traits, accesses, log["address"][accesses])}
        assert found <= wanted and bool(found) == bool(wanted)
        verdicts.append(bool(wanted))
    assert 100 < sum(verdicts) < 300


@pytest.mark.parametrize(
    ("before", "slot"), [("", "0"), ("mov x5, 0", "x5"), ("", "x1 / 64"), (".param s, u32, 0", "s")]
)
def test_a_thread_stays_in_the_slot_that_it_names(before, slot):
    before = f".buffer pair, ub, 256, slots=2\n{before}"
    assert named(launch(f"st.ub.u32 pair[{slot}] + x1 * 4, 1", before)) == []
    (found,) = launch(f"st.ub.u32 pair[{slot}] + x1 * 4 + 4, 1", before).diagnostics
    assert "bytes 256 to 259 of pair[0]" in found.message


def test_a_dcci_at_the_end_of_a_function_serves_the_next():
    after = "pipe_barrier ALL\nst_dev.u32 1, g\npipe_barrier ALL\n.simt 1\nld.gm.u32 x2, g\n.endsimt"
    assert named(launch("ld.gm.u32 x2, g\ndcci g", after=after)) == []


@pytest.mark.parametrize(("address", "wanted"), [(216 * 1024 - 4, []), (216 * 1024, ["uninitialized-read"])])
def test_the_threads_cache_overwrites_the_end_of_ub(address, wanted):
    after = f"pipe_barrier ALL\nld.ub.u32 x2, {address}\nst_dev.u32 x2, g"
    result = launch("", f"st.ub.u32 {address}, 7", after)
    assert [it.code for it in result.diagnostics] == wanted


FROM_THE_CUBE = """
.buffer tile, l1, 256
.aic
    copy_gm_to_cbuf_v2 tile, g, 0, 1, 8, PAD_NONE, 0, 8, 8
    set_flag MTE2, MTE1, 0
    wait_flag MTE2, MTE1, 0
    copy_cbuf_to_ubuf u, tile, 0, 1, 8, 0, 0
    set_intra_block MTE1, 1
.aiv
    get_subblockid x9
    bne x9, 0, end
    wait_intra_block {}, 1
"""


@pytest.mark.parametrize(("pipe", "wanted"), [("V", []), ("MTE3", ["cross-core-race"])])
def test_threads_must_wait_for_what_the_cube_core_writes_to_their_ub(pipe, wanted):
    result = launch("ld.ub.u32 x2, u + x1 * 4", FROM_THE_CUBE.format(pipe), "end:")
    assert [it.code for it in result.diagnostics] == wanted
