"""`ascemu hunt` on assembly. The smallest failing arguments are worked out from the faults that are planted."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import ascemu
from ascemu import InputError

TILES = Path(__file__).with_name("tiles.s")
RAGGED_TAIL, IDLE_BLOCK, NO_ROUNDS, REPEAT_256, DROPPED_TAIL, ENDLESS = range(1, 7)


@pytest.fixture
def hunt(cli):
    def call(source, *options):
        Path("k.s").write_text(source)
        done = cli("hunt", "k.s", "--json", "found.json", *options)
        return done, json.loads(Path("found.json").read_text()) if done.status < 2 else None

    return call


def codes(failure):
    return {found["code"] for found in failure["diagnostics"]}


@pytest.mark.parametrize(
    ("fault", "options", "smallest", "code"),
    [
        (RAGGED_TAIL, [], 1, "out-of-bounds"),
        (RAGGED_TAIL, ["--arg", "n=4096..30000"], 4097, "out-of-bounds"),
        # Shares are multiples of 128, so at 1024 all four blocks have work, and at 1025 the last has none.
        (IDLE_BLOCK, ["--arg", "n=1000..30000"], 1025, "operand-range"),
        (NO_ROUNDS, [], 0, "race"),
        # A share of 255 repeats is 32,640 elements, on each of four blocks.
        (REPEAT_256, [], 4 * 255 * 128 + 1, "operand-range"),
    ],
)
def test_a_planted_fault_is_found_shrunk_and_repeated(hunt, cli, fault, options, smallest, code):
    done, found = hunt(TILES.read_text(), "-D", f"FAULT={fault}", "--runs", 60, *options)
    failure = found["failures"][0]
    assert (done.status, found["runs"], failure["args"], failure["blocks"]) == (1, 60, {"n": smallest}, 4)
    assert code in codes(failure)
    again = cli(*shlex.split(done.out.partition(": ascemu ")[2].partition("\n")[0]))
    assert again.status == 1 and f"error[{code}]" in again.out


def test_a_right_kernel_passes_and_that_is_called_no_proof(hunt):
    done, found = hunt(TILES.read_text(), "--runs", 40)
    assert (done.status, found["failures"], found["warnings"]) == (0, [], [])
    assert "14 of 14 ran" in done.out and "no proof" in done.out and "not compared" in done.out


def test_the_seed_decides_all(hunt):
    tried = [hunt(TILES.read_text(), "--runs", 25, "--seed", seed)[1]["coverage"] for seed in (1, 1, 2)]
    assert tried[0] == tried[1] != tried[2]


@pytest.mark.parametrize(
    "guard",
    [
        "bne n, 23171, ok",
        "bne n * 3 + 7, 69520, ok",
        "bne n * n, 536895241, ok",
        "bne n % 1000, 171, ok\nbne n / 1000, 23, ok",
        "bne n & 1023, 643, ok\nbne n >> 10, 22, ok",
        "beq n / 1000 == 23 && n % 1000 == 171, 0, ok",
        # 45 whole tiles and a tail of 131
        "mov x1, n\nl: ble x1, 512, e\nsub x1, x1, 512\nadd x2, x2, 1\njmp l\ne: bne x1, 131, ok\nbne x2, 45, ok",
    ],
)
def test_one_value_among_30000_is_found(hunt, guard):
    _, found = hunt(f".param n, u32, 100\n.require n >= 1 && n <= 30000\n{guard}\ntrap\nok:\n", "--runs", 200)
    assert [failure["args"] for failure in found["failures"]] == [{"n": 23171}]


def test_requirements_are_kept_in_the_search_and_in_shrinking(hunt):
    source = (
        ".param m, u32\n.param n, u32\n.require m % 48 == 0 && m > 0\n.require n == 2 * m\nblt n, 1000, ok\ntrap\nok:"
    )
    _, found = hunt(source, "--runs", 30)
    assert found["refusals"] == {} and found["failures"][0]["args"] == {"m": 528, "n": 1056}
    _, found = hunt(source, "--runs", 30, "--require", "m % 7 == 0")
    assert found["failures"][0]["args"] == {"m": 672, "n": 1344}


def test_two_sizes_shrink_together(hunt):
    source = ".param m, u32, 900\n.param n, u32, 881\n.require n >= 1\nbne m - n, 19, ok\ntrap\nok:"
    assert hunt(source, "--runs", 1)[1]["failures"][0]["args"] == {"m": 20, "n": 1}


def test_a_small_grid_is_run_whole(hunt):
    done, found = hunt(
        ".param n, u32\n.param scale, f32\nhalt", "--arg", "n=1..7:2", "--arg", "scale=0.5,2", "--blocks", "1,2"
    )
    assert (found["runs"], found["is_complete"]) == (4 * 2 * 2, True) and "every allowed combination" in done.out


def test_blocks_vary_only_where_the_kernel_leaves_them_open(hunt):
    source = "get_block_num x1\nbne x1, 3, ok\ntrap\nok:"
    assert hunt(source)[1]["failures"][0]["blocks"] == 3
    assert hunt(f".blocks 8\n{source}")[1]["failures"] == []
    assert hunt(f".blocks 8\n{source}", "--blocks", "1..8")[1]["failures"][0]["blocks"] == 3


def test_a_tensor_that_is_passed_fixes_its_sizes(hunt):
    np.save("x.npy", np.ones(48, "f2"))
    _, found = hunt(TILES.read_text(), "-D", f"FAULT={RAGGED_TAIL}", "--arg", "x=x.npy")
    assert (found["runs"], found["failures"]) == (1, [])


def test_a_dropped_tail_is_a_warning_and_against_a_reference_a_failure(hunt, cli):
    options = "-D", f"FAULT={DROPPED_TAIL}", "--runs", 30
    done, found = hunt(TILES.read_text(), *options)
    assert (done.status, found["warnings"][0]["args"]) == (0, {"n": 3001})
    Path("golden.py").write_text("def absolute(x):\n    print('noise')\n    return abs(x)\n")
    done, found = hunt(TILES.read_text(), *options, "--reference", "golden.py:absolute")
    assert (done.status, found["failures"][0]["args"]) == (1, {"n": 3001}) and "noise" not in done.out
    again = cli(*shlex.split(done.out.partition(": ascemu ")[2].partition("\n")[0]))
    assert again.status == 1 and "z differs in 1 of 3,001 elements" in again.out


def test_a_long_run_is_no_failure_but_an_endless_one_is(hunt, monkeypatch):
    monkeypatch.setattr("ascemu.emu.checked.watchdog.PATIENCE", 200_000)
    done, found = hunt(".param n, u32, 5\nl: add x1, x1, 1\nblt x1, n, l", "--arg", "n=1..200000", "--runs", 12)
    assert found["failures"] == [] and "stopped for their length" in done.out
    _, found = hunt(TILES.read_text(), "-D", f"FAULT={ENDLESS}", "--runs", 30, "--arg", "n=1..100")
    assert [(it["args"], codes(it)) for it in found["failures"]] == [({"n": 37}, {"instruction-limit"})]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--arg", "q=1..4"], "has no argument 'q'"),
        (["--arg", "n=4..x"], "--arg n: a range is written in whole numbers"),
        (["--arg", "n=-5..-1"], "u32 holds whole numbers from 0"),
        (["--require", "q > 1"], "--require: q is no whole number"),
        (["--require", "n >"], "cannot read 'n >'"),
        (["--require", "n < 0"], "no arguments were found"),
        (["--blocks", "0..4"], "--blocks takes whole numbers from 1"),
        (["--rtol", "1e-3"], "need --reference"),
        (["--reference", "none.py"], "there is no file none.py"),
        (["--reference", "golden.py"], "golden.py has no function reference"),
        (["--reference", "golden.py:fails"], "the reference raised ZeroDivisionError: division by zero (golden.py:1)"),
        (["--reference", "golden.py:wants"], "the reference takes w"),
        (["--reference", "golden.py:silent"], "the reference returned nothing"),
        (["--reference", "golden.py:builtin"], "reading the reference's parameters"),
        (["--reference", "golden.py:imaginary"], "z is complex"),
        (["--no-auto-sync"], "is for C++"),
        (["--json", "k.s"], "k.s"),
    ],
)
def test_a_slip_is_refused_with_its_cause(cli, options, cause):
    shutil.copy(TILES, "k.s")
    Path("golden.py").write_text(
        "fails = lambda: 1 / 0\nwants = lambda w: w\nsilent = lambda: None\n"
        "builtin = dict\nimaginary = lambda x: abs(x) + 1j\n"
    )
    done = cli("hunt", "k.s", "--runs", 3, *options)
    assert done.status == 2 and cause in done.err


def test_from_python():
    found = ascemu.hunt(TILES, {"n": range(16, 5000, 16)}, reference=lambda x: np.minimum(abs(x), 0.9), runs=5)
    assert not found.ok and found.failures[0].args["n"] % 16 == 0
    assert ascemu.hunt(TILES, {"n": {1, 2, 300}}, reference=lambda x: abs(x)).is_complete
    with pytest.raises(InputError, match="no option 'replay'"):
        ascemu.hunt(TILES, replay=1)
