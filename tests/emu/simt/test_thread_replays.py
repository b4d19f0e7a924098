"""SIMT functions in a replay and in the debugger."""

import numpy as np
import pytest

import ascemu
from ascemu import Debugger, kernels

REVERSE = """\
.chip 950pr
.param most, u32, 100
.input x, u32, 64
.output z, u32, 64
.inout count, u32, 1
.buffer xs, ub, 256
.buffer zs, ub, 256
        copy_gm_to_ubuf_align_v2 xs, x, len_burst=256
        set_flag MTE2, V, 0
        wait_flag MTE2, V, 0
.simt 64
        get_tid_x x1
        ld.ub.u32 x2, xs + (63 - x1) * 4
        assert x2 < most, "too large"
        st.ub.u32 zs + x1 * 4, x2
        atomic_add.gm.u32 x3, count, 1
        bne x1, 5, done
        printf "five has %d\\n", x2
done:
.endsimt
        set_flag V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm_align_v2 z, zs, len_burst=256
"""
X = np.arange(1, 65, dtype=np.uint32)
ARGS = {"x": X, "count": np.zeros(1, np.uint32)}


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_replay_of_a_correct_kernel_gives_its_values(seed):
    result = ascemu.run(ascemu.assemble(REVERSE), ARGS, blocks=3, replay=seed)
    assert result.outputs["z"].tolist() == X[::-1].tolist()
    assert result.outputs["count"] == 3 * 64
    assert result.stdout == "five has 59\n" * 3


@pytest.mark.parametrize("dropped", ["wait_flag MTE2, V", "wait_flag V, MTE3"])
def test_a_replay_shows_what_a_missing_flag_does(dropped):
    kernel = ascemu.assemble(REVERSE.replace(dropped, ";"))
    assert not ascemu.run(kernel, ARGS, blocks=1, replay=0).outputs["z"].any()


def test_the_debugger_takes_as_many_cycles_as_a_run_of_the_bundled_gather():
    table, index = np.arange(50, dtype=np.float32) * 3, np.arange(3000, dtype=np.uint32) * 7 % 50
    debugger = Debugger(ascemu.load(kernels.find("gather_950").path), {"table": table, "index": index})
    assert debugger.run().cycle == debugger.result.cycles
    assert (debugger.outputs["y"] == table[index]).all()


def test_a_function_is_one_step_and_its_stores_have_their_lines():
    debugger = Debugger(ascemu.assemble(REVERSE), ARGS, blocks=1)
    debugger.break_at("atomic_add")
    assert debugger.run().location.text == ".simt 64"
    debugger.watch("zs")
    assert debugger.read("zs", 1, "u32").mask.all()
    (hit,) = debugger.resume().hits
    assert debugger.read("zs").tolist() == X[::-1].tolist()
    assert [touch.statement.location.line for touch in hit.task.writes] == [15, 16]


def test_a_failed_assertion_stops_the_debugger_and_what_follows_is_not_run():
    debugger = Debugger(ascemu.assemble(REVERSE), {**ARGS, "most": 64}, blocks=1)
    debugger.break_on_finding("trap")
    assert debugger.run().location.text == ".simt 64"
    stop = debugger.resume()
    assert (stop.reason, stop.message) == ("trap", "assertion failed in thread 0: too large, at line 14")
    assert debugger.resume().message == "aborted"
    assert not debugger.who("z").last
