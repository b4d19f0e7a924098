"""The 950's rules, case by case: locks, waits that hold one pipe, and a vector pipe that keeps its order."""

import numpy as np
import pytest
from ascemu.tools.fix import fix
from ascemu.tools.reports.profile import Profile

import ascemu
from ascemu.isa import AssemblyError, Pipe

from .a5_chip import CHIP, codes, run

HEAD = ".input x, f16, 128\n.output y, f16, 128\n.buffer xs, ub, 256\n"
WORK = {
    "MTE2": "copy_gm_to_ubuf xs, x, len_burst=8",
    "V": "vabs.f16 xs, xs",
    "MTE3": "copy_ubuf_to_gm y, xs, len_burst=8",
}
X = -np.arange(128, dtype=np.float16)


def locked(pipe, id=0, mode=0):
    return f"get_buf {pipe}, {id}, {mode}\n{WORK[pipe]}\nrls_buf {pipe}, {id}, {mode}\n"


@pytest.mark.parametrize("replay", [None, 0, 3])
def test_one_lock_orders_three_pipes_round_a_loop(replay):
    source = HEAD + "again:\n" + "".join(map(locked, WORK)) + "add x1, x1, 1\nblt x1, 3, again"
    result = run(source, {"x": X}, replay=replay)
    assert codes(result) == []
    assert result.outputs["y"].tolist() == list(range(128))


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (locked("V", id=1), {"race"}),
        (locked("V", mode=1), {"race"}),
        ("get_buf V, 0, 0\nrls_buf V, 0, 0\n" + WORK["V"] + "\nget_buf V, 0, 1\nrls_buf V, 0, 1\n", set()),
        (locked("MTE2") + locked("V"), {"missing-barrier"}),
        (locked("V") + locked("MTE2") + locked("V"), set()),
        ("get_buf V, 0, 1\nrls_buf V, 0, 1\n" + locked("MTE2"), set()),
    ],
    ids=["other id", "mode 1 waits not", "mode 1 as a set", "one pipe", "there and back", "mode 1 passes on"],
)
def test_what_a_lock_orders(middle, expected):
    assert set(codes(run(HEAD + locked("MTE2") + middle + locked("MTE3"), {"x": X}))) == expected


def test_a_lock_on_s_holds_dispatch():
    source = HEAD + locked("MTE2") + 'get_buf S, 0\nld.ub.u16 x1, xs + 2\nrls_buf S, 0\nprintf "%x", x1\n'
    for replay in None, 0:
        result = run(source + locked("MTE3"), {"x": X}, replay=replay)
        assert (codes(result), result.stdout) == ([], "bc00")


@pytest.mark.parametrize(
    ("source", "message", "inserted"),
    [
        ("get_buf V, 3\nget_buf MTE2, 3\nrls_buf MTE2, 3", "MTE2 takes lock 3 while V", "rls_buf PIPE_V, 3, 0"),
        ("rls_buf V, 3, 1", "V releases lock 3, which is not held", "get_buf PIPE_V, 3, 1"),
        ("get_buf V, 3\nrls_buf MTE2, 3", "taken on V but released on MTE2", None),
        ("get_buf V, 3, 0\nrls_buf V, 3, 1", "taken in mode 0 but released in mode 1", None),
        ("get_buf V, 3", "ends with lock 3 held", None),
    ],
)
def test_misuse_of_a_lock(source, message, inserted):
    (found,) = run(source).diagnostics
    assert found.code == "lock-misuse" and message in found.message
    assert [" ".join(edit.text.split()) for edit in found.fix] == ([inserted] if inserted else [])
    if inserted:
        assert fix(source + "\n", chip="950pr").ok


def test_a_stall_on_a_lock_names_its_release():
    result = run(HEAD + "".join(map(locked, WORK)), {"x": X}, trace=1000)
    load = next(event for event in result.timeline.events if event.kind == "work")
    stall = next(event for event in result.timeline.events if event.kind == "lock" and event.pipe is Pipe.V)
    assert stall.end == load.end + CHIP["sync.flag_latency"]
    assert stall.source.statement.location.line == 6
    assert "lock 0 from MTE2" in str(Profile(result))


def test_a_deadlock_through_a_lock_names_the_release():
    source = "wait_flag V, MTE2, 0\nget_buf MTE2, 1\nrls_buf MTE2, 1\nget_buf V, 1\nset_flag V, MTE2, 0\nrls_buf V, 1"
    (found,) = run(source, trace=100).diagnostics
    assert found.code == "deadlock"
    assert "the release of lock 1 at line 3 is held on MTE2 behind line 1" in found.notes


def test_v_keeps_its_order_and_has_no_barrier():
    source = "vector_dup.f16 0, 3.0\nvmul.f16 0, 0, 0\nset_flag V, S, 0\nwait_flag V, S, 0\nld.ub.u16 x1, 0\n"
    for replay in None, 0, 1:
        result = run(source + 'printf "%x", x1', replay=replay)
        assert (codes(result), result.stdout) == ([], "4880")
    with pytest.raises(AssemblyError, match="no barrier on PIPE_V"):
        ascemu.assemble("pipe_barrier PIPE_V", chip="950pr")
    assert codes(run("mov x1, PIPE_V\npipe_barrier x1")) == ["operand-range"]


HANDOVER = """
.input x, f16, 128
.workspace w, f16, 128
.aic
copy_gm_to_cbuf 0, x, 0, 1, 8, 0, 0
set_flag MTE2, MTE3, 0
wait_flag MTE2, MTE3, 0
copy_cbuf_to_gm w, 0, 0, 1, 8, 0, 0
{send}
.aiv
{wait}
copy_gm_to_ubuf 0, w, len_burst=8
"""
BOTH = "set_intra_block MTE3, 2\nset_intra_block MTE3, 18"
BY_MODE_2 = "ffts_cross_core_sync MTE3, cross_core_config(2, 2)"


@pytest.mark.parametrize(
    ("send", "wait", "expected"),
    [
        (BOTH, "wait_intra_block MTE2, 2", []),
        (BOTH, "wait_intra_block S, 2", []),
        (BOTH, "wait_intra_block V, 2", ["cross-core-race"]),
        (BOTH, "wait_intra_block V, 2\nset_flag V, MTE2, 0\nwait_flag V, MTE2, 0", []),
        (BOTH, "wait_intra_block V, 2\nget_buf V, 0\nrls_buf V, 0\nget_buf MTE2, 0\nrls_buf MTE2, 0", []),
        (BOTH, "wait_intra_block V, 2\npipe_barrier ALL", []),
        (BOTH.replace("MTE3", "S"), "wait_intra_block MTE2, 2", ["cross-core-race"]),
        ("pipe_barrier ALL\n" + BOTH.replace("MTE3", "S"), "wait_intra_block MTE2, 2", []),
        (BY_MODE_2, "wait_flag_dev MTE2, 2", []),
        (BY_MODE_2, "wait_flag_dev 2", []),
        (BY_MODE_2, "wait_flag_dev MTE3, 2", ["cross-core-race"]),
        (BOTH + "\nset_intra_block FIX, 20", "wait_intra_block MTE2, 2", ["flag-left-set"]),
    ],
)
def test_a_wait_for_another_core_holds_only_its_pipe(send, wait, expected):
    assert codes(run(HANDOVER.format(send=send, wait=wait), {"x": X})) == expected


@pytest.mark.parametrize(
    ("send", "note"),
    [
        ("set_intra_block MTE3, 2", "only block0.aic can send it, with id 18"),
        (BY_MODE_2, "a signal on cross-core flag 2, from line 9, has not been taken"),
    ],
)
def test_a_wait_that_no_signal_ends_is_explained(send, note):
    found = run(HANDOVER.format(send=send, wait="wait_intra_block MTE2, 2"), {"x": X}, trace=100).diagnostics[0]
    assert found.code == "deadlock" and "MTE2 waits for intra-block flag 2" in found.marks[0].note
    assert note in found.notes


@pytest.mark.parametrize(
    "then", ["", "pipe_barrier ALL", "set_flag V, S, 0\nwait_flag V, S, 0", "vector_dup.f16 0, 1.0\n" * 80]
)
def test_dispatch_goes_past_a_wait_on_a_pipe(then):
    """The signal that V waits for comes only after one that MTE3 sends later in the text."""
    source = f"""
        .blocks 2
        .aic
        wait_intra_block S, 1
        wait_intra_block S, 17
        set_intra_block FIX, 0
        set_intra_block FIX, 16
        .aiv
        wait_intra_block {{}}, 0
        set_intra_block MTE3, 1
        {then}
        printf "."
    """
    for replay in None, 0:
        result = run(source.format("V"), replay=replay)
        assert (codes(result), result.stdout) == ([], "....")
        assert result.cycles > 2 * CHIP["sync.cross_core_latency"]
    assert codes(run(source.format("S"))) == ["deadlock"]


def test_an_intra_block_counter_overflows_unless_the_consumer_answers():
    loop = "again{0}: {1}\nadd x1, x1, 1\nblt x1, 20, again{0}\n"
    send, wait = "set_intra_block FIX, 0\nset_intra_block FIX, 16", "wait_intra_block V, 0"
    source = ".aic\n" + loop.format(0, send) + ".aiv\n" + loop.format(1, wait)
    assert set(codes(run(source))) == {"flag-double-set"}
    send, wait = send + "\nwait_intra_block FIX, 1\nwait_intra_block FIX, 17", wait + "\nset_intra_block V, 1"
    assert codes(run(".aic\n" + loop.format(0, send) + ".aiv\n" + loop.format(1, wait))) == []


def test_a_vector_core_has_16_intra_block_ids():
    with pytest.raises(AssemblyError, match="ids 0 to 15"):
        ascemu.assemble("set_intra_block MTE3, 16", chip="950pr")
