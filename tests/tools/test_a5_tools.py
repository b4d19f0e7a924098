"""The tools on a source with a vector function."""

import ml_dtypes
import numpy as np
import pytest
from ascemu.tools.bench import Bench, f32, predicate
from ascemu.tools.cli import cli
from click.testing import CliRunner

import ascemu
from ascemu.isa import InputError

SOURCE = """\
.chip 950pr
.input x, f32, 256
.output z, f32, 256
.buffer xs, ub, 1024
.buffer ys, ub, 1024
.buffer zs, ub, 1024
        copy_gm_to_ubuf_align_v2.f32 xs, x, len_burst=1024
.vf
        pset_b32 p0, PAT_ALL
        vloop x1, 4
        vlds.f32 v0, xs, x1 * 64, NORM
        vsts.f32 v0, ys, x1 * 64, NORM_B32, p0
        endloop
        vloop x1, 4
        vlds.f32 v1, ys, x1 * 64, NORM
        vadd.f32 v2, v1, v1, p0
        vsts.f32 v2, zs, x1 * 64, NORM_B32, p0
        endloop
        jmp out
        vbr.f32 v4, 0
out:
.endvf
        copy_ubuf_to_gm_align_v2.f32 z, zs, len_burst=1024
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.s").write_text(SOURCE)
    return lambda *words, typed=None: CliRunner().invoke(cli, words, input=typed).output


def test_isa_goes_by_the_chip_and_names_another_that_has_the_instruction(command):
    assert "repeat" in command("isa", "vadd")
    assert "v0 to v31" in command("isa", "vadd", "--chip", "950pr")
    said = command("isa", "vlds.f32", "--chip", "950pr")
    assert all(words in said for words in ("between .vf and .endvf", "NORM, BRC_B8", ".chip 950pr"))
    assert "input 0" not in command("isa", ".vf", "--chip", "950pr")
    assert "for the 950, add --chip 950pr" in command("isa", "vlds")


def test_fix_keeps_flags_outside_the_function_and_a_barrier_outside_the_loop(command, tmp_path):
    command("fix", "k.s", "--write")
    mended = (tmp_path / "k.s").read_text()
    assert "endloop\n        mem_bar   VST_VLD\n        vloop" in mended
    assert ".endvf\n        set_flag  PIPE_V, PIPE_MTE3" in mended
    x = np.arange(256, dtype=np.float32)
    result = ascemu.run(ascemu.assemble(mended), {"x": x})
    assert not result.diagnostics
    assert (result.outputs["z"] == 2 * x).all()


def test_coverage_counts_the_lines_inside(command):
    said = command("coverage", "k.s")
    assert "    4  16 |" in said
    assert "#####  20 |" in said


@pytest.mark.parametrize("where", ["16", "vadd"])
def test_the_debugger_stops_inside_a_function(command, where):
    said = command("debug", "k.s", typed=f"break {where}\ncontinue\nprint v2[0]\nstep\n")
    assert "Breakpoint 1 at k.s:16." in said
    assert "k.s:8 > k.s:16  vadd.f32 v2, v1, v1, p0" in said
    assert "k.s:8 > k.s:17  vsts.f32" in said


def built(is_fenced):
    k = ascemu.Builder("twice", chip="950pr")
    x, z, xs = k.input("x", "f32", 100), k.output("z", "f32", 100), k.buffer("xs", "ub", 512)
    k.copy_gm_to_ubuf_align_v2.f32(xs, x, len_burst=400)
    k.pipe_barrier(k.PIPE_ALL)
    with k.vf():
        for data in k.v[:2]:
            left = k.reg(value=100)
            with k.vloop(2) as i:
                k.plt_b32(k.p[0], left, k.POST_UPDATE)
                k.vlds.f32(data, xs, i * 64, k.NORM)
                k.vadd.f32(data, data, data, k.p[0])
                k.vsts.f32(data, xs, i * 64, k.NORM_B32, k.p[0])
            if is_fenced:
                k.mem_bar(k.VST_VLD)
    k.pipe_barrier(k.PIPE_ALL)
    k.copy_ubuf_to_gm_align_v2.f32(z, xs, len_burst=400)
    return k


def test_the_builder_writes_a_function_and_its_source_names_the_chip():
    k, x = built(True), np.arange(100, dtype=np.float32)
    for kernel in (k.build(), ascemu.assemble(k.source())):
        result = ascemu.run(kernel, {"x": x})
        assert not result.diagnostics
        assert (result.outputs["z"] == 4 * x).all()


def test_a_finding_in_a_built_function_points_at_python():
    found = ascemu.run(built(False).build(), {"x": np.zeros(100, np.float32)}).errors[0]
    assert "k.vlds.f32" in found.marks[1].location.text
    assert found.fix[0].text.strip() == "k.mem_bar(k.VST_VLD)"


def test_the_bench_gives_and_reads_registers():
    source = "vadd.f32 v2, v0, v1, p1\nvcmps_gt.f32 p2, v2, 20.0, p0"
    after = Bench("950pr").run_function(source, v0=f32(1, 2, 3), v1=f32(10, 20, 30), p1=predicate(4, [1, 0, 1]))
    assert after.vector("v2", "f32").tolist() == [11, 0, 33] + [0] * 61
    assert after.predicate("p2", 4).nonzero()[0].tolist() == [2]
    assert after.predicate("p0", 1).all()
    assert after.codes == []
    after.expect("v2", [11, None, 33])
    after.expect("p2", [False, False, True])
    after.expect("v1", f32(20), start=1)
    assert (after["v2"][2], after["p2"].sum(), after.unwritten("v2").sum()) == (33, 1, 0)


def test_the_bench_refuses_what_is_no_register_value():
    bench = Bench("950pr")
    with pytest.raises(InputError, match="holds 256 bytes"):
        bench.run_function("", v0=f32(range(65)))
    with pytest.raises(InputError, match="910b1 has no vector functions"):
        Bench().run_function("")
    with pytest.raises(InputError, match="needs a predicate"):
        bench.run_function("", p1=f32(1))
    with pytest.raises(AssertionError, match="undefined data"):
        bench.run_function("vadd.f32 v2, v0, v0, p0").vector("v2", "f32")
    with pytest.raises(AssertionError, match="<bench>:2"):
        bench.run_function("vbr.f32 v0, 1\nvlds.f32 v0, 0, 1, NORM")


def test_the_debugger_reads_narrow_floats_and_the_950s_order_of_l0a():
    bundled = ascemu.kernels.find("matmul_mx_950")
    rng = np.random.default_rng(0)
    a, b = rng.integers(-8, 8, (2, 32, 64)).astype(ml_dtypes.float8_e4m3fn)
    ones = np.ones((32, 2)).astype(ml_dtypes.float8_e8m0fnu)
    debugger = ascemu.Debugger(
        ascemu.load(bundled.path), {"a": a, "b": b, "a_scales": ones, "b_scales": ones}, blocks=1
    )
    debugger.run()
    assert (debugger.read("a_slice", (32, 64), "e4m3") == a).all()
    assert debugger.evaluate("a[3, 5] + e4m3(b + 1)") == float(a[3, 5]) + float(b[0, 1])
