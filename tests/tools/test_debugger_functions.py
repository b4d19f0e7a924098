"""The debugger inside the 950's vector functions."""

import numpy as np
import pytest
from ascemu.tools.debugger import Shell

import ascemu
from ascemu import Debugger, InputError
from ascemu.emu import Preload
from ascemu.isa import Space, load_chip

SOURCE = """\
.chip 950pr
.param shift, u32, 0
.input x, f32, 104
.output z, f32, 104
.buffer xs, ub, 512
.buffer zs, ub, 512
.reg round, pass, left, unused
.macro square to, from
        vmul.f32 to, from, from, p0                 ; multiply
        vadds.f32 to, to, 1.0, p0                   ; add
.endm
        copy_gm_to_ubuf_align_v2.f32 xs, x, len_burst=416
        set_flag PIPE_MTE2, PIPE_V, EVENT_ID0
        wait_flag PIPE_MTE2, PIPE_V, EVENT_ID0
        mov unused, 77
again:
.vf                                                 ; function
        mov left, 104                               ; first
        vloop pass, 2
inner:  plt_b32 p0, left, POST_UPDATE               ; mask
        vag_b32 a0, 64
        vld.f32 v0, xs + shift, a0, NORM            ; load
        square v1, v0                               ; macro
        vst.f32 v1, zs, a0, NORM_B32, p0            ; store
        endloop                                     ; last
.endvf
        mov left, 0                                 ; after
        add round, round, 1
        blt round, 2, again
        set_flag PIPE_V, PIPE_MTE3, EVENT_ID0
        wait_flag PIPE_V, PIPE_MTE3, EVENT_ID0
        copy_ubuf_to_gm_align_v2.f32 z, zs, len_burst=416
"""
X = np.arange(104, dtype=np.float32)


def line(comment):
    return next(n for n, text in enumerate(SOURCE.splitlines(), 1) if text.endswith(f"; {comment}"))


def debugger(source=SOURCE, **args):
    return Debugger(ascemu.assemble(source, file="k.s"), {"x": X, **args})


def said(debugger, *commands):
    output = []
    shell = Shell(debugger, output.append)
    for command in commands:
        shell.execute(command)
    return "\n".join(output)


def test_a_breakpoint_stops_in_each_pass_with_the_registers_as_they_stand():
    run, seen = debugger(), []
    run.break_at(line("store"))
    while run.resume().reason == "breakpoint":
        seen.append([run.evaluate(it) for it in ("round", "pass", "left", "unused", "a0", "v1[3]", "p0[39]", "p0[40]")])
    passes = [[0, 40, 77, 0, 3 * 3 + 1, 1, 1], [1, 0, 77, 256, 67 * 67 + 1, 1, 0]]
    assert seen == [[round, *values] for round in (0, 1) for values in passes]
    assert (run.outputs["z"] == X * X + 1).all()
    assert run.cycle == run.result.cycles


def test_a_tail_has_undefined_lanes_until_its_mask_clears_them():
    run = debugger()
    run.break_at("vst", condition="v0[0] == 64")
    run.run()
    assert run.read("v0").tolist() == [*range(64, 104), *[None] * 24]
    assert run.read("v1").tolist() == [*(X[64:] ** 2 + 1), *[0] * 24]
    assert run.read("v9").mask.all()
    assert run.read("zs", 65, "f32").tolist() == [*(X[:64] ** 2 + 1), None]
    text = said(run, "info registers", "print p0", "x/2u32 v0 + 4")
    assert "f32[64] 64.0 65.0 66.0 67.0 ... (lanes 40-63 are undefined)" in text
    assert "p0 = b32[64] with lanes 0-39 on" in text
    assert str(np.float32(65).view(np.uint32)) in text


def test_step_goes_in_and_next_passes():
    run = debugger()
    run.until(line("function"))
    assert run.next().location.line == line("after")
    run.restart()
    run.until(line("function"))
    run.break_at(line("after"))  # which dispatch passes long before V starts
    lines = [run.step().location.line for _ in range(9)]
    assert [lines[0], *lines[5:]] == [line(it) for it in ("first", "macro", "multiply", "add", "store")]
    assert run.reverse_next().location.line == line("macro")
    assert run.next().location.line == line("store")
    assert run.finish().location.line == line("function")
    assert run.function.is_over and run.evaluate("v1[0]") == 64 * 64 + 1
    assert run.step().reason == "complete" and not run.function
    assert run.read("zs", 104).tolist() == (X * X + 1).tolist()


def test_going_back_leaves_a_function_at_its_directive_and_finds_breakpoints_inside():
    run = debugger()
    run.until(line("first"))
    assert run.reverse_step().location.line == line("function") and not run.function
    run.resume()
    run.break_at("inner")
    run.reverse_resume()
    assert (run.evaluate("round"), run.evaluate("left")) == (1, 40)
    run.reverse_resume()
    assert (run.evaluate("round"), run.evaluate("left")) == (1, 104)


def test_a_breakpoint_on_the_directive_is_one_of_dispatch():
    run = debugger()
    point = run.break_at(line("function"))
    while run.resume().reason == "breakpoint":
        assert not run.function
    assert point.hits == 2


def test_watching_a_register_and_a_condition_on_one():
    run = debugger()
    run.break_at(condition="v1[2] == 5", temporary=True)
    assert run.run().location.line == line("store")
    run.watch("v0[1]")
    (hit,) = run.resume().hits
    assert (hit.old.tolist(), hit.new.tolist()) == ([1], [65])
    run.watch("v1")
    (hit,) = run.resume().hits
    assert hit.new.tolist() == [*X[64:] ** 2, *[0] * 24]


def test_a_register_can_be_displayed_before_its_function_has_started():
    assert said(debugger(), "display v0[2]", f"until {line('store')}").endswith("1: v0[2] = 2.0")


def test_ctrl_shows_the_bits_that_only_the_950_has():
    run = debugger()
    assert run.evaluate("$ctrl") == 1 << 60 | 1 << 48 | 1 << 3
    assert "0x1001000000000008" in said(run, "info modes")


def test_complete_takes_a_line_inside_for_its_function():
    text = said(debugger(), f"complete {line('store')}", "x/2 zs")
    assert f"wrote zs (416 bytes at k.s:{line('store')})" in text
    assert "zs as f32[2]\n     [0]  1.0 2.0" in text


def test_a_function_with_a_fault_can_be_followed_up_to_it():
    run = debugger(shift=4)
    run.break_on_finding("misaligned")
    assert run.run().location.line == line("load")
    assert f"ended early, at k.s:{line('load')}: the address is 0x4" in said(run, "next")


@pytest.mark.parametrize(
    ("inside", "command", "words"),
    [
        (False, "print v0", "lives only inside a vector function"),
        (True, "print a3", "nothing has written a3"),
        (True, "print v0[64]", "has 64 lanes of f32"),
        (True, "print v0 * 2", r"write v0\[0\]"),
        (True, "x/65f32 v0", "not within v0"),
        (True, "print ul0", "holds nothing to show"),
        (True, "who v0", "has the writer"),
    ],
)
def test_mistakes_are_named(inside, command, words):
    run = debugger()
    if inside:
        run.until(line("store"))
    with pytest.raises(InputError, match=words):
        said(run, command)


@pytest.mark.parametrize("mnemonic", ["vselr", "vgather2", "vscatter", "vcadd", "vsqz", "vldus", "vstus", "vcvt"])
def test_the_end_of_a_walk_is_what_the_function_leaves_in_a_run(mnemonic):
    example = load_chip("950pr").arch.instructions[mnemonic].example.partition("PAT_ALL\n")[2].removesuffix(".endvf")
    loads = "".join(f"vlds.u8 v{n}, 8192, {256 * n}, NORM\n" for n in range(4))
    stores = "".join(f"vsts.u8 v{n}, 16384, {256 * n}, NORM_B8, p0\n" for n in range(4))
    kernel = ascemu.assemble(f".chip 950pr\n.vf\npset_b8 p0, PAT_ALL\n{loads}{example}{stores}.endvf")
    data = np.random.default_rng(0).integers(0, 256, 12288, np.uint8)
    with_gap = [Preload(Space.UB, 0, data[:8300]), Preload(Space.UB, 8340, data[8340:])]
    run = Debugger(kernel, preload=with_gap)
    run.step()
    run.finish()
    walked = run.read("ub", 18000, "u8")
    assert run.step().reason == "complete"
    assert run.read("ub", 18000, "u8").tolist() == walked.tolist()
