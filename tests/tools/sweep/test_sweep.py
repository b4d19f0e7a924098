import csv
import json
import multiprocessing
import os
import pickle
import pty
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from ascemu.tools.sweep import dask_executor, parse_axis

import ascemu
from ascemu import InputError

TILES = """\
.param  tiles, u32, 2
.input  x, f16, 128
.output y, f16, 128
.default STEP, 1
.buffer xs, ub, 256 * STEP
        copy_gm_to_ubuf xs, x, len_burst=8
        beq     tiles, 0, store
loop:   pipe_barrier ALL
        vadds.f16 xs, xs, 1
        pipe_barrier ALL
        add     x1, x1, STEP
        blt     x1, tiles, loop
        ble     tiles, 100, store
        printf  "many"
store:  copy_ubuf_to_gm y, xs, len_burst=8
"""
"""Only the loop's barriers order the store after the load."""
TOO_LARGE = 4096
needs_fork = pytest.mark.skipif(
    multiprocessing.get_all_start_methods()[0] != "fork", reason="a new process could not import this file"
)


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiles.s").write_text(TILES)


def rows(path="out.csv"):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def statuses(sweep):
    return [outcome.status for outcome in sweep.outcomes]


def test_a_sweep_finds_the_race_of_a_loop_that_runs_zero_times(cli):
    assert cli("run", "tiles.s").status == 0
    status, out, _ = cli("sweep", "tiles.s", "--arg", "tiles=0..3", "-D", "STEP=1,2", "--json", "out.json")
    assert status == 1
    assert out.count("error[race]") == 1
    assert "at 2 of 8 points: whenever tiles is 0\n" in out
    assert "never ran: tiles.s: 14\n" in out
    (race,) = json.loads(Path("out.json").read_text())["findings"]
    assert ([at["line"] for at in race["locations"]], race["points"]) == ([6, 15], [0, 1])
    again = cli(*shlex.split(out.partition("shown for: ascemu ")[2].partition("\n")[0]))
    assert (again.status, "error[race]" in again.out) == (1, True)


def test_points_are_ranked_as_single_runs_time_them_and_coverage_adds_up():
    sweep = ascemu.sweep("tiles.s", {"tiles": [6, 0, 2]}, defines={"STEP": [1, 2]})
    assert [tuple(each.point.values()) for each in sweep.ranking] == [(2, 2), (2, 1), (6, 2), (6, 1)]
    for each in sweep.outcomes:
        kernel = ascemu.load("tiles.s", defines={"STEP": each.point["STEP"]})
        single = ascemu.run(kernel, {"tiles": each.point["tiles"], "x": np.zeros(128, np.float16)})
        assert (each.cycles, each.instructions) == (single.cycles, single.instructions)
    lines = sweep.coverage["tiles.s"]
    assert (lines[6], lines[9], lines[14]) == (6, 6 + 3 + 2 + 1, 0)
    assert sweep.findings[0].points == [{"tiles": 0, "STEP": 1}, {"tiles": 0, "STEP": 2}]


def test_every_kind_of_axis(cli):
    for name, value in (("a", 0), ("b", 1)):
        np.save(name, np.full(128, value, np.float16))
    options = "--arg x=a.npy,b.npy --blocks 1,2 --chip 910b1,910b4 --set chip.clock_mhz=900,1800 --seed 3 --csv out.csv"
    assert cli("sweep", "tiles.s", *options.split()).status == 1
    table = rows()
    assert len({(r["x"], r["blocks"], r["chip"], r["chip.clock_mhz"]) for r in table}) == len(table) == 16
    assert {(r["blocks"], r["codes"]) for r in table} == {("1", ""), ("2", "cross-core-race")}
    assert float(table[0]["time_us"]) > float(table[4]["time_us"])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2,0x10,2", [1, 2, 16]),
        ("-1..2,9", [-1, 0, 1, 2, 9]),
        ("3..1", [3, 2, 1]),
        ("0..10:4", [0, 4, 8]),
        ("8..0:-4", [8, 4, 0]),
        ("3..50:*4", [3, 12, 48]),
        ("0.5,min(A, 2),B*2", [0.5, "min(A, 2)", "B*2"]),
    ],
)
def test_lists_and_ranges(text, values):
    assert parse_axis("define", "N", text).values == values


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--arg tiles=0..99999999999999999999", "at most 100,000 points"),
        ("--arg tiles=1..1000 -D STEP=1..101", "101,000 points (1,000 of tiles x 101 of STEP)"),
        ("--arg tiles=1..4:0", "never leads"),
        ("--arg tiles=0..4:*2", "from at least 1"),
        ("--arg tiles=0.5..4", "whole numbers"),
        ("--arg tiles=1,,2", "missing"),
        ("--arg tiles=a,b", "not a number"),
        ("--arg tile=1,2", "did you mean tiles"),
        ("-D STEPS=1,2", "did you mean STEP"),
        ("--chip 910b1,910z", "910z"),
        ("--blocks 0..2", "from 1"),
        ("--seed -1", "from 0"),
        ("--waive racy", "cannot waive"),
        ("--json tiles.s", "the kernel's source"),
        ("--json out.csv", "another output"),
    ],
)
def test_a_slip_is_refused_before_any_work(cli, options, message):
    Path("out.csv").write_text("older results")
    status, out, err = cli("sweep", "tiles.s", "--csv", "out.csv", *options.split())
    assert (status, out, message in err) == (2, "", True), err
    assert (Path("out.csv").read_text(), Path("tiles.s").read_text()) == ("older results", TILES)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--arg tiles=1,2", 0),
        ("--arg tiles=0,1 --waive race", 0),
        (f"-D STEP={TOO_LARGE},1", 2),
        (f"-D STEP={TOO_LARGE},1 --allow-refused", 0),
        (f"-D STEP={TOO_LARGE},1 --arg tiles=0", 1),
        ("--arg tiles=-1,-2 --allow-refused", 2),
        ("-D STEP=1,0 --instruction-limit 1000", 1),
    ],
)
def test_exit_status(cli, options, expected):
    assert cli("sweep", "tiles.s", *options.split()).status == expected


def test_refusals_for_one_reason_are_merged():
    sweep = ascemu.sweep("tiles.s", {"tiles": [-2, -1, 1]}, defines={"STEP": [1, TOO_LARGE, 2 * TOO_LARGE]})
    assert [[each.index for each in failure.outcomes] for failure in sweep.failures] == [[0, 3], [1, 2, 4, 5, 7, 8]]
    assert (sweep.best.index, sweep.ok) == (6, False)
    assert "whenever STEP is one of 4096, 8192" in str(sweep)


def test_text_in_the_csv_is_no_formula_and_no_terminal_command(cli):
    Path("say.s").write_text('.param cycles, s32\n.default A, 1\n.require cycles > 0, "\\x1b[2J"\nmov x1, A\n')
    os.rename("say.s", "=say.s")
    _, out, err = cli("sweep", "=say.s", "--arg", "cycles=-1,1", "-D", "A=-PIPE_V,-2", "--csv", "-")
    table = list(csv.DictReader(out.splitlines()))
    assert [(row["arg:cycles"], row["A"]) for row in table[:2]] == [("-1", "'-PIPE_V"), ("-1", "-2")]
    assert table[0]["message"].startswith("'=say.s:3: \\x1b[2J")
    assert "\x1b" not in out + err and "2 refused" in err


class Backwards(Executor):
    """It ends its points in the opposite order, once it has them all."""

    def __init__(self, count):
        self.count, self.calls = count, []

    def submit(self, *call):
        self.calls.append((Future(), pickle.loads(pickle.dumps(call))))
        if len(self.calls) == self.count:
            for future, (function, *arguments) in reversed(self.calls):
                future.set_result(function(*arguments))
        return self.calls[-1][0]


def outputs(**how):
    sweep = ascemu.sweep("tiles.s", {"tiles": range(3)}, defines={"STEP": [1, 2, TOO_LARGE]}, csv="out.csv", **how)
    return sweep.to_dict(), str(sweep), Path("out.csv").read_text()


def test_the_result_does_not_depend_on_where_or_in_what_order_points_run():
    expected = outputs(jobs=1)
    with ThreadPoolExecutor(3) as threads:
        for how in ({"jobs": 3}, {"executor": threads}, {"executor": Backwards(9)}):
            assert outputs(**how) == expected


def test_a_local_dask_cluster_gives_the_same_and_listens_on_loopback_alone():
    pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    expected = outputs(jobs=1)
    with dask_executor("local", 1) as executor:
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        assert {socket.laddr.ip for each in family for socket in each.net_connections()} == {"127.0.0.1"}
        assert outputs(executor=executor) == expected
        scheduler = executor._client.cluster.scheduler
        # From another folder than the worker's, and by the scheduler's address.
        os.mkdir("inner")
        os.rename("tiles.s", "inner/moved.s")
        os.chdir("inner")
        with dask_executor(scheduler.address) as remote:
            assert statuses(ascemu.sweep("moved.s", {"tiles": [0, 1]}, executor=remote)) == ["error", "ok"]


def test_without_dask_the_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = cli("sweep", "tiles.s", "--dask", "local")
    assert (status, "[dask]" in err) == (2, True)


def fragile(arguments, result):
    if arguments["tiles"] == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    if arguments["tiles"] == 4:
        raise KeyError("oops")


@needs_fork
@pytest.mark.parametrize("own_pool", [False, True])
def test_a_point_that_kills_its_worker_fails_alone(own_pool):
    with ProcessPoolExecutor(2) as pool:
        how = {"executor": pool} if own_pool else {"jobs": 2}
        sweep = ascemu.sweep("tiles.s", {"tiles": range(1, 7)}, check=fragile, csv="out.csv", **how)
    assert statuses(sweep) == [row["status"] for row in rows()] == ["ok", "crashed", "ok", "crashed", "ok", "ok"]
    assert "signal 9" in sweep.outcomes[1].message
    assert sweep.outcomes[3].message.startswith("KeyError: 'oops'")
    assert multiprocessing.active_children() == []


def test_rows_are_on_disk_as_points_end_and_outlast_an_interrupt():
    def interrupt(sweep):
        assert len(rows()) == len(sweep.outcomes)
        if len(rows()) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ascemu.sweep("tiles.s", {"tiles": range(1, 7)}, csv="out.csv", progress=interrupt, executor=Backwards(6))
    points = [int(row["point"]) for row in rows()]
    assert (len(points), points) == (3, sorted(points))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_worker_outlives_a_sweep_that_is_killed(number, status):
    Path("spin.s").write_text(".param n, u64\nagain: add x1, x1, 1\nblt x1, n, again\n")
    options = f"spin.s --arg n=1,{1 << 60},{1 << 61} --instruction-limit {1 << 62} -j 2 --csv out.csv"
    command = [sys.executable, "-m", "ascemu", "sweep", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as child:
        try:
            while child.poll() is None and not (Path("out.csv").exists() and rows()):
                time.sleep(0.05)
            child.send_signal(number)
            child.communicate(timeout=60)  # it ends only when the workers have closed the pipe too
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
    assert child.returncode == status


def test_ctrl_c_on_a_terminal_keeps_what_is_done_and_ends_the_workers():
    Path("spin.s").write_text(".param n, u64\nagain: add x1, x1, 1\nblt x1, n, again\n")
    options = f"spin.s --arg n=1,{1 << 60} --instruction-limit {1 << 62} -j 1 --csv out.csv"
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "ascemu", "sweep", *options.split()]
    # A shell starts a background job with SIGINT ignored.
    session = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, text=True, **session) as child:
        try:
            os.close(theirs)
            shown = b""
            while b"1 of 2 points: 1 ok" not in shown:
                shown += os.read(ours, 1000)
            os.killpg(child.pid, signal.SIGINT)
            out = child.communicate(timeout=60)[0]  # it ends only when the worker has closed the pipe too
            shown += os.read(ours, 10_000)
        finally:
            os.close(ours)
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
    assert (child.returncode, b"Traceback" in shown) == (130, False)
    assert "1 of 2 points: 1 ok" in out
    assert [(row["n"], row["status"]) for row in rows()] == [("1", "ok")]


def filler(REPEAT):
    k = ascemu.Builder("fill")
    y, xs = k.output("y", "f16", 256), k.buffer("xs", "ub", 1024)
    k.vector_dup.f16(xs, 0, 2)
    k.pipe_barrier(k.PIPE_V)
    k.vector_dup.f16(xs, k.constant("VALUE", 1), REPEAT)
    k.pipe_barrier(k.PIPE_ALL)
    k.copy_ubuf_to_gm_align_b16(y, xs, len_burst=512)
    return k


def all_ones(arguments, result):
    assert (result.outputs["y"] == 1).all(), "not all ones"


def test_builders_functions_and_kernels_with_a_check():
    with ThreadPoolExecutor(1) as threads:
        made = ascemu.sweep(filler, defines={"REPEAT": np.array([1, 2, 256])}, check=all_ones, executor=threads)
        assert statuses(made) == ["error", "ok", "refused"]
        assert made.findings[0].diagnostic.message.startswith("the check failed: not all ones")
        assert "k.vector_dup.f16" in made.failures[0].diagnostic.marks[0].location.text
        built = ascemu.sweep(filler(2), defines={"VALUE": [1, 2]}, check=all_ones, executor=threads)
        assert statuses(built) == ["ok", "error"]
    assert statuses(ascemu.sweep(filler(2).build(), chip=["910b1", "910b2"], executor=Backwards(2))) == ["ok"] * 2


def test_an_array_is_one_tensor_for_all_points():
    def check(arguments, result):
        return (result.outputs["y"] == 5 + arguments["tiles"]).all()

    with ThreadPoolExecutor(1) as threads:
        arguments = {"x": np.full(128, 5, np.float16), "tiles": (1, 3)}
        assert ascemu.sweep("tiles.s", arguments, check=check, executor=threads).ok


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ({"tiles": []}, {}, "no values"),
        ({"tiles": range(1 << 70)}, {}, "at most 100,000"),
        ({"tiles": np.arange(3)}, {}, "pass a list"),
        ({"x": [1.0, 2.0]}, {}, "x is a tensor"),
        ({}, {"jobs": 0}, "number of jobs"),
        ({}, {"trace": 1}, "no option 'trace'"),
    ],
)
def test_wrong_use_from_python(arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        ascemu.sweep("tiles.s", arguments, **keywords)


@needs_fork
def test_the_example_in_the_manual_runs(capsys):
    page = (Path(__file__).parents[3] / "docs" / "sweeps.md").read_text(encoding="utf-8")
    exec(page.partition("```python\n")[2].partition("```")[0], {"__name__": "__main__"})
    assert "4 points: 4 ok" in capsys.readouterr().out


def test_coverage_of_a_built_kernel_names_python_lines():
    def say(k):
        k.printf("large")

    k = ascemu.Builder()
    with k.if_(k.param("n", "u32") > 5):
        say(k)
    with ThreadPoolExecutor(1) as threads:
        ((file, counts),) = ascemu.sweep(k, {"n": [1, 6, 7]}, executor=threads).coverage.items()
    lines = Path(file).read_text(encoding="utf-8").split("\n")
    assert {lines[line - 1].strip()[:8]: count for line, count in counts.items()} == {
        "k.printf": 2,
        "with k.i": 3,
        "say(k)": 2,
    }
