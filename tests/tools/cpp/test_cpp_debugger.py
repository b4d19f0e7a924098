"""The debugger and replays, on C++ kernels and operator projects."""

import gc
import os
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.debugger import Shell

import ascemu
from ascemu import Debugger, InputError

FILE = Path(__file__).parent / "programs" / "debugged.asc"
PROJECTS = Path(__file__).parent / "projects"
RACE, HANG, CRASH, UNEVEN, HASTY = range(1, 6)
X = np.arange(1, 385, dtype="f4").reshape(6, 64)
A, B = np.random.default_rng(1).integers(1, 9, (2, 4, 16)).astype("f4")

pytestmark = pytest.mark.usefixtures("compiler")


@cache
def kernel(name):
    return ascemu.load(PROJECTS / "blend" if name == "Blend" else FILE, name=name)


def line(comment):
    return next(n for n, text in enumerate(FILE.read_text().splitlines(), 1) if text.endswith(f"// {comment}"))


def lines(*comments):
    return [line(comment) for comment in comments]


def scale(fault=0, blocks=2, **options):
    return Debugger(kernel("scale"), {"x": X, "y": -X, "factor": 3, "fault": fault}, blocks=blocks, **options)


def said(debugger, *commands):
    output = []
    shell = Shell(debugger, output.append)
    for command in commands:
        shell.execute(command)
    return "\n".join(output)


def stops(debugger):
    """Of breakpoints, from here to the end."""
    while (stop := debugger.resume()).reason == "breakpoint":
        yield stop


def descendants(pid):
    """Those that still run."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
        except OSError:
            continue
        if state != "Z":
            parents[int(stat.parent.name)] = int(parent)
    children = {child for child, parent in parents.items() if parent == pid}
    return children | {child for child, parent in parents.items() if parent in children}


@pytest.mark.parametrize("options", [{}, {"warm_l2": True}])
def test_the_end_is_that_of_a_normal_run_however_often_it_starts(options):
    debugger = scale(share_time=False, **options)
    for _ in range(2):
        debugger.restart()
        np.testing.assert_array_equal(debugger.outputs["y"], -X, strict=True)
        stop = debugger.run()
        assert (stop.reason, stop.cycle) == ("finished", debugger.result.cycles)
        np.testing.assert_array_equal(debugger.outputs["y"], 3 * X, strict=True)
        assert debugger.stdout == "block 0 is done\nblock 1 is done\n"
    debugger.restart()
    np.testing.assert_array_equal(debugger.result.outputs["y"], 3 * X)


def test_next_goes_by_lines_and_rounds_and_back_again():
    debugger = scale()
    wanted = lines(*["load", "finish"] * 3, "rest twice", "rest twice", "print")
    assert debugger.where().location.line == line("construct")
    forwards = [debugger.next() for _ in wanted]
    assert [stop.location.line for stop in forwards] == wanted
    backwards = [debugger.reverse_next() for _ in wanted[1:]]
    assert [(stop.location, stop.cycle) for stop in backwards] == [(it.location, it.cycle) for it in forwards[-2::-1]]


def test_step_enters_the_users_functions_and_finish_leaves_them():
    debugger = scale()
    debugger.next()
    assert [debugger.step().location.line for _ in range(2)] == lines("copy in", "hand over")
    frames = [row.split()[:3] for row in said(debugger, "backtrace").splitlines()]
    assert frames == [
        ["#0", "Load", f"debugged.asc:{line('hand over')}"],
        ["#1", "scale", f"debugged.asc:{line('load')}"],
    ]
    assert debugger.finish().location.line == line("finish")
    assert debugger.reverse_step().location.line == line("hand over")
    assert f"=> {line('hand over'):4}          inputs.EnQue(xs);" in said(debugger, "list")


@pytest.mark.parametrize(
    ("where", "comments"),
    [
        (line("scale"), ["scale"] * 3),
        (f"debugged.asc:{line('finish')}", ["finish"] * 3),
        ("DataCopy", ["copy in", "copy out"] * 3),
        ("AscendC::Muls", ["scale"] * 3),
        ("vmuls", ["scale"] * 3),
        ("Rest", ["rest twice"] * 2),
        ("scale", ["construct"]),
        (line("allocate"), ["allocate"]),  # only the third tile waits for a buffer
    ],
)
def test_a_breakpoint_stops_once_in_each_round(where, comments):
    debugger = scale()
    debugger.break_at(where, core=1)
    assert [(stop.core, stop.location.line) for stop in stops(debugger)] == [
        ("block1.aiv", n) for n in lines(*comments)
    ]


@pytest.mark.parametrize(("asked", "given"), [("plain", "allocate"), ("its second line", "scale")])
def test_a_line_without_an_instruction_gives_way_to_another(asked, given):
    output = said(scale(), f"break {line(asked)}")
    assert output.startswith(f"Line {line(asked)} issues no instruction, so line {line(given)} takes its place.")
    assert f"Breakpoint 1 at debugged.asc:{line(given)}" in output


def test_what_cannot_be_honoured_is_refused():
    debugger = scale()
    never = lines("never called", "not taken", "not taken either", "hang", "after the return")
    refusals = {f"break {number}": "never gets there" for number in never} | {
        "break Abs": "no line that issues an instruction in this launch calls 'Abs'",
        "break 1000": "no line 1000",
        "break 0": "no line 0",
        "print tile": "C\\+\\+ variables are out of reach",
        f"break {line('load')} if tile == 1": "C\\+\\+ variables are out of reach",
        "print x5": "no registers",
        "watch x5": "no registers",
        "info registers": "no registers",
    }
    for command, words in refusals.items():
        with pytest.raises(InputError, match=words):
            said(debugger, command)
    assert debugger.points == []
    with pytest.raises(InputError, match="no option 'colour'"):
        scale(colour=True)


def test_buffers_and_tensors_have_their_names_and_types():
    debugger = scale()
    debugger.select(1)
    debugger.until(line("hand over"))
    assert debugger.read("inputs[0]").mask.all() and len(debugger.queues["MTE2"]) == 1
    debugger.complete(line("copy in"))
    np.testing.assert_array_equal(debugger.read("inputs[0]"), X[3], strict=True)
    np.testing.assert_array_equal(debugger.read("x"), X, strict=True)
    assert debugger.evaluate("x[2, 5] * factor") == X[2, 5] * 3
    assert "2 slots of 256 bytes" in said(debugger, "info buffers")
    assert "MTE2 to V, id 0" in said(debugger, "info flags")


def test_a_buffer_that_differs_between_cores_is_each_cores_own():
    debugger = scale(UNEVEN)
    debugger.run()
    for core, tile in enumerate([X[1], X[4]]):
        debugger.select(core)
        assert debugger.evaluate("sizeof(inputs[1])") == 256 * (core + 1)
        np.testing.assert_array_equal(debugger.read("inputs[1]", 64), tile)


def test_a_watchpoint_names_the_writer_forwards_and_backwards():
    debugger = scale()
    debugger.watch("y[4, 0]")
    stop = debugger.run()
    (hit,) = stop.hits
    assert (stop.core, hit.old[0], hit.new[0]) == ("block1.aiv", -X[4, 0], 3 * X[4, 0])
    assert debugger.resume().reason == "finished"
    assert debugger.who("y[4, 0]").last[0].task.statement.location.line == line("copy out")
    assert debugger.reverse_resume().cycle == stop.cycle


def test_a_race_stops_at_its_two_lines_once():
    debugger = scale(RACE)
    debugger.break_on_finding("race")
    assert [stop.location.line for stop in stops(debugger)] == lines("scale", "copy out")


def test_a_race_may_lead_to_a_line_that_a_normal_run_misses():
    debugger = scale(HASTY, blocks=1)
    assert line("too early") not in [it.location.line for it in debugger.result.kernel.code["aiv"]]
    debugger.break_at("pipe_barrier")
    assert [stop.location.line for stop in stops(debugger)] == lines("too early", "either way")


def test_a_hang_and_a_crash_stop_at_their_lines():
    debugger = scale(HANG)
    assert "waits for the flag MTE3 to S, id 7 (no set is dispatched)" in said(debugger, "run")
    assert debugger.where().location.line == line("hang")
    stop = scale(CRASH).run()
    assert (stop.reason, stop.location.line) == ("trap", line("crash")) and "null pointer" in stop.message


def test_a_mix_kernel_really_spins_until_its_flag_comes():
    debugger = Debugger(kernel("relay"), [np.zeros(48, "i4")])
    with pytest.raises(InputError, match=r"block0\.aic does not run"):
        debugger.until(line("answer"))
    debugger.break_at(line("raise"))
    debugger.break_at(line("spin"), core="aiv1")
    debugger.break_at(line("answer"), core="aiv1")
    seen = [stop.location.line for stop in stops(debugger)]
    assert seen[:2] == lines("spin", "spin") and seen[-1] == line("answer") and seen.count(line("raise")) == 1
    assert debugger.outputs["words"][::16].tolist() == [7, 8, 8]


def test_an_operator_shows_its_lists_and_its_tiling():
    debugger = Debugger(kernel("Blend"), {"xs": [A, B], "weights": [2, -3]}, share_time=False)
    assert debugger.read("y").mask.all()
    np.testing.assert_array_equal(debugger.read("xs[1]"), B, strict=True)
    assert [debugger.evaluate(it) for it in ("xs[1, 2, 3]", "tiling.extent.length", "weights[1]")] == [B[2, 3], 64, -3]
    debugger.break_at("tile.h:17", core=0)
    assert [[Path(at.file).name for at in debugger.backtrace] for _ in stops(debugger)] == [["blend.cpp", "tile.h"]] * 3
    np.testing.assert_array_equal(debugger.outputs["y"], 2 * A - 3 * B, strict=True)
    assert debugger.cycle == debugger.result.cycles


def test_processes_end_with_the_debugger():
    before = descendants(os.getpid())
    with scale() as debugger:
        debugger.next(3)
        debugger.reverse_next()
        assert descendants(os.getpid()) - before
    assert not descendants(os.getpid()) - before
    with pytest.raises(InputError, match="closed"):
        debugger.run()
    said(scale(), "break DataCopy", "run")
    gc.collect()
    assert not descendants(os.getpid()) - before


SCALE = [FILE, "--name=scale", "--blocks=2", "--arg=x=x.npy", "--arg=y=f32[6,64]", "--arg=factor=3"]


@pytest.mark.parametrize(("ending", "status"), [(None, 0), (signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_the_command_leaves_no_process_behind(tmp_path, ending, status):
    np.save(tmp_path / "x.npy", X)
    words = [sys.executable, "-m", "ascemu", "debug", *SCALE, "--arg=fault=0", "-ex", "next", "-ex", "echo ready"]
    with subprocess.Popen(words, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert "ready\n" in child.stdout
        assert (started := descendants(child.pid))
        if ending:
            child.send_signal(ending)
        else:
            print("quit", file=child.stdin, flush=True)
        assert child.wait() == status
    assert [pid for pid in started if Path(f"/proc/{pid}").exists()] == []


def test_a_seed_changes_the_timing_and_not_the_values(command):
    np.save("x.npy", X)
    script = ["--arg=fault=0", "--batch", "-ex", "run", "-ex", "assert y[5, 63] == 3 * 384"]
    plain, varied = (command("debug", *SCALE, *script, "--replay", seed) for seed in (0, 5))
    assert (plain.status, varied.status) == (0, 0) and "block 1 is done\n" in plain.out
    assert plain.out.splitlines()[-2] != varied.out.splitlines()[-2]  # with the last cycle


def replayed(command, *words):
    """The status and y, without a replay and with two."""
    for replay in (), ("--replay", 0), ("--replay", 3):
        ran = command("run", *words, "--out=y=y.npy", *replay)
        yield ran.status, np.load("y.npy")


def test_a_replay_shows_what_a_kernels_race_does(command):
    np.save("x.npy", X)
    assert [(it, (y == 3 * X).all()) for it, y in replayed(command, *SCALE, "--arg=fault=0")] == [(0, True)] * 3
    racy = [(it, (y == 3 * X).all()) for it, y in replayed(command, *SCALE, f"--arg=fault={RACE}")]
    assert racy == [(1, True), (1, False), (1, False)]


def test_a_replay_shows_what_an_operators_race_does(command):
    np.save("a.npy", A)
    np.save("b.npy", B)
    words = ["--name=Blend", "--arg=xs=a.npy,b.npy", "--arg=weights=2,-3"]
    clean = [(it, (y == 2 * A - 3 * B).all()) for it, y in replayed(command, PROJECTS / "blend", *words)]
    assert clean == [(0, True)] * 3
    for folder in "blend", "tiles":
        shutil.copytree(PROJECTS / folder, folder)
    header = Path("tiles/op_kernel/tile.h")
    header.write_text(header.read_text().replace("AscendC::PipeBarrier<PIPE_ALL>();", ""))
    racy = [(it, (y == 2 * A - 3 * B).all()) for it, y in replayed(command, "blend", *words)]
    assert racy == [(1, True), (1, False), (1, False)]


def test_assembly_is_debugged_without_the_cpp_side():
    script = (
        "import ascemu, sys; ascemu.Debugger(ascemu.assemble('halt')).run(); print('ascemu.tools.cpp' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize("what", [1, 2], ids=["called", "in a scope"])
def test_stepping_through_a_vector_function(what):
    x = np.arange(64, dtype="f4")
    registers = ascemu.load(FILE.with_name("registers.asc"), chip="950pr")
    with Debugger(registers, {"x": x, "z": -x, "n": 64, "what": what}, blocks=1) as debugger:
        debugger.until("vf")
        assert "vector_bool" in debugger.step().location.text
        assert "vsts" in debugger.next(3).location.text
        assert debugger.read("p0").all()
        assert debugger.read("v1").tolist() == (x * x if what == 1 else x + x).tolist()
        assert "#0  ?" not in said(debugger, "backtrace")
        debugger.finish()
        assert debugger.function.is_over
        assert debugger.resume().reason == "finished"
        assert (debugger.outputs["z"] == (x * x if what == 1 else 3 * x)).all()


def test_simt_functions_wait_in_their_pipe_and_run_again_on_the_way_back():
    file = FILE.with_name("simt.asc")
    queued = ascemu.load(file, name="queued", chip="950pr")
    with Debugger(queued, {"out": np.zeros(1, "i4"), "factor": 3, "is_set": True}, blocks=1) as debugger:
        with pytest.raises(InputError, match="in a SIMT function"):
            debugger.break_at(file.read_text().splitlines().index("    *value *= factor;") + 1)
        debugger.watch("ub", 1, "s32")
        assert [stop.hits[0].new[0] for stop in stops(debugger)] == [7, 14, 42]
        assert (debugger.outputs["out"], debugger.stdout) == (42, "7% 14% ")
        assert debugger.reverse_resume().hits[0].old[0] == 14
