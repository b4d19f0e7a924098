"""The tools on a coupled core, which runs cube and vector instructions from one program."""

import json

import numpy as np
import pytest
from ascemu.tools.bench import Bench, empty, f16, place
from ascemu.tools.cli import cli
from click.testing import CliRunner

import ascemu

CHIPS = ["310p3", "310b1", "910a"]
SOURCE = """\
.input  x, f16, 256
.output z, f16, 256
.buffer xs, ub, 256
.buffer a, l0a, 512
.buffer b, l0b, 512
.buffer c, l0c, 1024
.blocks 2
        get_block_idx x1
        copy_gm_to_ubuf xs, x + x1 * 256, 0, 1, 8, 0, 0
        load_gm_to_ca.f16 a, x, 0, 1, 1
        load_gm_to_cb.f16 b, x, 0, 1, 1
        set_flag  MTE2, M, 0
        wait_flag MTE2, M, 0
        mad.f32.f16 c, a, b, m=16, k=16, n=16
        set_flag  MTE2, V, 0
        wait_flag MTE2, V, 0
        vadd.f16 xs, xs, xs
        set_flag  V, MTE3, 0
        wait_flag V, MTE3, 0
        copy_ubuf_to_gm z + x1 * 256, xs, 0, 1, 8, 0, 0
"""
X = (np.arange(256) % 7).astype(np.float16)


@pytest.mark.parametrize("chip", CHIPS)
def test_a_replay_and_the_debugger_see_both_units(chip):
    kernel, square = ascemu.assemble(SOURCE, chip=chip), X.reshape(16, 16).astype(np.float32)
    assert (ascemu.run(kernel, {"x": X}, chip=chip, replay=1).outputs["z"] == 2 * X).all()
    debugger = ascemu.Debugger(kernel, {"x": X}, chip=chip)
    debugger.break_at("mad", core="block1")
    assert debugger.run().core == "block1.core"
    assert debugger.resume().cycle == debugger.result.cycles
    assert (debugger.read("c", (16, 16)) == square @ square.T).all()
    assert (debugger.read("xs") == 2 * X[128:]).all()


def test_the_bench_gives_one_core_the_memories_of_both_units():
    ones = f16(np.ones((16, 16)))
    cube = {"a": place("l0a", ones), "b": place("l0b", ones), "c": empty("l0c", "f32", 256)}
    after = Bench("310p3").run("mad.f32.f16 c, a, b, m=16, k=16, n=16\nvadd.f16 x, x, x", x=f16(3), **cube)
    after.expect("c", 16)
    after.expect("x", [6])


def test_the_profile_has_both_units_and_says_that_it_is_uncalibrated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.s").write_text(SOURCE)
    said = CliRunner().invoke(cli, ["profile", "k.s", "--chip", "310b1", "--report", "k.html", "--trace", "k.json"])
    assert all("uncalibrated" in text for text in (said.output, (tmp_path / "k.html").read_text()))
    assert "uncalibrated" in json.loads((tmp_path / "k.json").read_text())["otherData"]["timing_caveat"]
    assert {"mad.f32.f16", "vadd.f16"} <= {
        it["name"] for it in json.loads((tmp_path / "k.json").read_text())["traceEvents"]
    }


def test_a_sweep_and_a_fix_say_that_their_cycles_are_uncalibrated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.s").write_text(SOURCE.replace("set_flag  V", ";").replace("wait_flag V", ";"))
    assert "310B are uncalibrated" in CliRunner().invoke(cli, ["fix", "k.s", "--chip", "310b1", "--write"]).output
    said = CliRunner().invoke(cli, ["sweep", "k.s", "--chip", "310p3,910a", "-j1", "--json", "k.json"])
    caveats = json.loads((tmp_path / "k.json").read_text())["timing_caveats"]
    assert [caveat.split()[3] for caveat in caveats] == ["310P", "910A"]
    assert all(caveat in said.output for caveat in caveats)


def test_blocks_that_take_turns_count_as_one_core(tmp_path):
    (path := tmp_path / "k.s").write_text(SOURCE)
    assert " 1 coupled core " in CliRunner().invoke(cli, ["run", str(path), "--chip", "310b1"]).output
