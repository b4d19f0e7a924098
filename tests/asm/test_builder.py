import itertools
import pickle
import re
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from ascemu.asm.builder.mnemonics import python_name
from ascemu.tools.reference.pages import REGENERATE, stub_is_current
from ascemu.tools.render import render

import ascemu
from ascemu import AssemblyError, Builder
from ascemu.isa import AIC, F16, F32, INSTRUCTIONS, Pipe

LINES = Path(__file__).read_text(encoding="utf-8").split("\n")


def handoff(k, src, dst):
    k.set_flag(src, dst, 0)
    k.wait_flag(src, dst, 0)


def scale(ordered=True):
    k = Builder("scale")
    n, factor = k.param("n", "u32"), k.param("factor", F32, 2.0)
    x, y = k.input("x", "f32", n), k.output("y", "f32", n)
    tile = k.constant("TILE", 256)
    xs = k.buffer("xs", "ub", tile, slots=2)
    k.blocks(2)
    k.require(n % 64 == 0, "n must be a multiple of 64")
    block = k.reg("block")
    k.get_block_idx(block)
    with k.loop(block, k.sizeof(x) // tile, 2) as i:
        slot = xs[i >> 1 & 1]
        k.copy_gm_to_ubuf(slot, x + i * tile, len_burst=tile // 32)
        if ordered:
            handoff(k, Pipe.MTE2, k.PIPE_V)
        k.vmuls.f32(slot, slot, factor, repeat=tile // 256)
        handoff(k, Pipe.V, Pipe.MTE3)
        k.copy_ubuf_to_gm(y + i * tile, slot, len_burst=tile // 32)
        handoff(k, Pipe.MTE3, Pipe.MTE2)
    return k


X = np.arange(512, dtype=np.float32)


def printed(k, **arguments):
    result = ascemu.run(k.build(), arguments)
    assert result.diagnostics == []
    return [float(word) for word in result.stdout.split()]


def program(kernel):
    return {
        core: [(s.instruction, s.form, s.types, s.operands, s.bounds, s.waived) for s in code]
        for core, code in kernel.code.items()
    }


def underlined(mark):
    assert mark.location.text == LINES[mark.location.line - 1]
    assert Path(mark.location.file).samefile(__file__)
    return mark.location.text[slice(*mark.columns)]


@pytest.mark.parametrize("defines", [{}, {"TILE": 512}])
def test_a_built_kernel_runs(defines):
    result = ascemu.run(scale().build(defines=defines), {"x": X, "factor": 3})
    assert result.diagnostics == []
    np.testing.assert_array_equal(result.outputs["y"], 3 * X)


def test_it_prints_as_source_that_assembles_to_the_same_program():
    k = scale()
    built = k.build()
    for text in (str(k), k.source(locations=True), ascemu.listing(built)):
        assert program(ascemu.assemble(text)) == program(built)
    assert program(pickle.loads(pickle.dumps(k)).build()) == program(built)
    origins = [statement.location.origin.line for statement in ascemu.assemble(k.source(True)).code["aiv"]]
    assert origins == [statement.location.line for statement in built.code["aiv"]]


def test_a_finding_points_at_the_python_operands_and_its_fix_is_python_that_works(tmp_path):
    race = next(d for d in ascemu.run(scale(False).build(), {"x": X}).diagnostics if d.code == "race")
    assert [underlined(mark) for mark in race.marks] == ["slot", "slot"]
    assert [mark.location.text.split("(")[0].strip() for mark in race.marks] == ["k.copy_gm_to_ubuf", "k.vmuls.f32"]
    lines = list(LINES)
    for edit in reversed(race.fix):
        lines.insert(edit.before_line - 1, edit.text)
    mended = {"__file__": __file__}
    exec("\n".join(lines), mended)
    assert ascemu.run(mended["scale"](False).build(), {"x": X}).diagnostics == []


def test_a_finding_in_a_helper_names_its_caller():
    def wait(k):
        k.wait_flag(Pipe.V, Pipe.S, 0)

    k = Builder()
    wait(k)
    (found,) = ascemu.run(k.build()).diagnostics
    at = found.marks[0].location
    assert (at.text.strip(), at.caller.text.strip(), at.caller.caller) == (
        "k.wait_flag(Pipe.V, Pipe.S, 0)",
        "wait(k)",
        None,
    )
    assert "called from here" in render(found)


def test_assembly_errors_come_together_and_once_for_each_python_line():
    k = Builder()
    xs, ñ = k.buffer("xs", "ub", 256), k.constant("N", 256)
    for _ in range(3):
        k.vadd.f16(xs, xs + ñ, xs, repeat=ñ)
    k.copy_gm_to_ubuf(
        xs, xs, len_burst=1
    )  # fmt: skip
    k.mad.f32_f16(0, 0, 0, 16, 16, 16)
    k.jmp(k.label("nowhere"))
    with pytest.raises(AssemblyError) as caught:
        k.build()
    found = caught.value.diagnostics
    marked = [underlined(each.marks[0]) for each in found]
    assert marked == ["repeat=ñ", "k.copy_gm_to_ubuf", "k.mad.f32_f16", 'k.label("nowhere")']
    assert found[0].message == "repeat is 256, but its field holds 0 to 255"
    assert found[0].notes[0] == f"N is 256 (line {found[0].lines[0] - 2})"


def test_without_source_text_the_assembly_is_shown():
    scope = {"Builder": Builder}
    exec("k = Builder()\ndef load(): k.ld_ub.u8(k.reg('a'), 1 << 20)\nload()", scope)
    (found,) = ascemu.run(scope["k"].build()).diagnostics
    assert (found.code, found.lines) == ("out-of-bounds", [2])
    assert found.marks[0].location.text.split() == ["ld.ub.u8", "a,", "1048576"]


@pytest.mark.parametrize(
    "formula",
    [
        "a - (b - c)", "a - b - c", "a * (b + c)", "a // (b // c)", "a % b * c", "(a & b) == c", "a & (b == c)",
        "a << c + 1", "(a << c) + 1", "(a | b) & c", "a ^ b | c", "-(a + b) * -3", "- -a", "~a + b", "100 - a",
        "7 // c", "(a < b) < c", "abs(c - a)", "np.int64(3) * a", "(a > b) & (b > c)", "(a < b) | (b < c)",
        "a + (1 << 40) >> 38",
    ],
)  # fmt: skip
def test_operators_mean_what_they_do_in_python(formula):
    k, values = Builder(), {"a": 29, "b": 12, "c": 3}
    names = {"a": k.reg("a", 29), "b": k.param("b", "s32", 12), "c": k.constant("c", 3)}
    k.printf("%ld", eval(formula, {"np": np}, names))
    assert printed(k) == [eval(formula, {"np": np}, values)]


def test_functions_floats_and_conditions():
    k = Builder()
    n, gain = k.param("n", "s32", 10), k.param("gain", "f32", 6.25)
    whole = [k.ceildiv(n, 4), k.align(n, 8), k.minimum(n, 7, 9), k.maximum(n, 7), k.select(n > 3, 1, 2) + 4, ~(n > 3)]
    k.printf("%d " * 9, *whole, -n // 4, k.bits(1.0, F16), k.nd_para(2, src_nd_stride=1))
    k.printf("%f " * 4, k.sqrt(gain), gain / 2, k.to_f32(k.reg(value=3)) / 4, -float("inf"))
    assert printed(k) == [3, 16, 7, 10, 5, 0, -2, 0x3C00, 0x10002, 2.5, 3.125, 0.75, -np.inf]


@pytest.mark.parametrize("span", [(4,), (0,), (2, 9, 3), (5, 2), (5, -1, -2), (1, 3, -1)])
@pytest.mark.parametrize("at_run_time", [False, True])
def test_a_loop_counts_as_range_does(span, at_run_time):
    k = Builder()
    ends = [k.reg(value=end) if at_run_time else end for end in span[:2]]
    with k.loop(*ends, *span[2:]) as i:
        k.printf("%d ", i)
        if at_run_time:
            ends[-1] += 100  # too late to matter
    assert printed(k) == list(range(*span))


def test_conditions_and_jumps_follow_python():
    k, expected = Builder(), []
    value, steps = k.reg("value"), k.reg("steps")
    with k.loop(1, 50) as start:
        k.continue_(start % 3 == 0)
        with k.if_((start > 10) & ~(start == 11)):
            k.break_()
        value.set(start)
        steps.set(0)
        with k.while_(value != 1):
            with k.if_(value & 1):
                value.set(3 * value + 1)
            with k.else_():
                value //= 2
            steps += 1
        k.printf("%d ", steps)
    for number in (1, 2, 4, 5, 7, 8, 10, 11):
        expected.append(0)
        while number != 1:
            number, expected[-1] = 3 * number + 1 if number & 1 else number // 2, expected[-1] + 1
    assert printed(k) == expected


@pytest.mark.parametrize(("gain", "expected"), [(-2.0, [1, 2]), (-0.0, []), (float("nan"), [2])])
def test_conditions_on_floats(gain, expected):
    k = Builder()
    value = k.param("gain", "f32")
    for number, condition in enumerate([value < -1.0, value], 1):
        with k.if_(condition):
            k.printf("%d ", number)
    assert printed(k, gain=gain) == expected


def test_loops_share_registers_but_not_with_a_subroutine():
    k = Builder()
    total, add_three, main = k.reg("total"), k.label("add_three"), k.label("main")
    k.jmp(main)
    k.place(add_three)
    with k.loop(3):
        total += 1
    k.ret()
    k.place(main)
    with k.loop(5):
        k.call(add_three)
    for _ in range(100):
        with k.loop(2), k.scratch(10) as ten:
            total += ten
    k.printf("%d", total)
    assert printed(k) == [15 + 2000]


def test_a_mix_kernel():
    k = Builder("mix", vector_cores=1)
    a, b, c = k.input("a", "f16", 16, 16), k.input("b", "f16", 16, 16), k.output("c", "f32", 16, 16)
    product = k.workspace("product", "f32", 16, 16)
    with k.aic():
        k.load_gm_to_ca.f16(0, a)
        k.load_gm_to_cb.f16(0, b)
        handoff(k, Pipe.MTE2, Pipe.M)
        k.mad[F32, F16](0, 0, 0, 16, 16, 16)
        handoff(k, Pipe.M, Pipe.FIX)
        k.copy_matrix_cc_to_gm.f32(product, 0, n_size=16, m_size=16, dst_stride=None)
        k.ffts_cross_core_sync(Pipe.FIX, k.cross_core_config(2, 0))
    k.wait_flag_dev(0)
    k.copy_gm_to_ubuf(0, product, len_burst=32)
    handoff(k, Pipe.MTE2, Pipe.V)
    k.vrelu["f32"](0, 0, 4)
    handoff(k, Pipe.V, Pipe.MTE3)
    k.copy_ubuf_to_gm(c, 0, len_burst=32)
    left, right = np.random.default_rng(0).integers(-4, 4, (2, 16, 16)).astype(np.float16)
    result = ascemu.run(k.build(), {"a": left, "b": right})
    assert (result.diagnostics, [core.id.kind for core in result.cores]) == ([], [AIC, "aiv"])
    np.testing.assert_array_equal(result.outputs["c"], np.maximum(left @ right.T, 0))


def test_bounds_waivers_and_origins():
    k = Builder()
    xs, _ = k.buffer("xs", "ub", 256), k.buffer("ys", "ub", 256)
    pointer = k.reg("pointer", xs)
    k.vector_dup.f16(pointer + 256, 1)
    with k.waive("out-of-bounds"):
        k.vector_dup.f16(xs + 256, 1)
    with k.origin("model.dsl", 7, "fill(xs)"):
        k.vector_dup.f16(pointer @ xs + 256, 1)
    for kernel in (k.build(), ascemu.assemble(str(k))):
        result = ascemu.run(kernel)
        found, waived = result.diagnostics  # a waiver never hides that an instruction was skipped
        assert (found.code, found.severity, waived.severity) == ("out-of-bounds", "error", "warning")
        assert found.marks[0].location.origin[:3] == ("model.dsl", 7, "fill(xs)")


def test_text_stays_text():
    k, text = Builder('a "name"; /*'), 'say "hi" ; // \\ /* é\n halt\x1b'
    k.comment("one\rhalt /* waive: nothing \\")
    k.printf(text)
    for kernel in (k.build(), ascemu.assemble(k.source(locations=True))):
        assert (kernel.name, ascemu.run(kernel).stdout) == ('a "name"; /*', text)


def doubled(value):
    return list(itertools.accumulate(range(40), lambda total, _: total + total, initial=value))


def in_a_loop(k, section):
    with k.loop(2), section:
        pass


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda k: bool(k.reg() > 1), "Python cannot decide"),
        (lambda k: k.reg() / 2, "with //"),
        (lambda k: k.param("n\nhalt", "u32"), "cannot be a name"),
        (lambda k: k.param("n", "int"), "no type 'int'"),
        (lambda k: k.vadd.f64, "does not take the type .f64"),
        (lambda k: k.vabs.f16([0], 0), "not list"),
        (lambda k: k.vabs.f16("xs", 0), "not a string"),
        (lambda k: k.vabs.f16(0, 0, repeats=1), "did you mean repeat"),
        (lambda k: k.vabs(0, 0), "needs a type suffix"),
        (lambda k: k.mov(k.reg(), 1 << 64), "64 bits"),
        (lambda k: k.else_().__enter__(), "must directly follow"),
        (lambda k: k.break_(), "outside any loop"),
        (lambda k: k.loop(0, 4, 0).__enter__(), "cannot be 0"),
        (lambda k: in_a_loop(k, k.aic()), "two kinds of core"),
        (lambda k: list(k.buffer("xs", "ub", 32)), "cannot iterate"),
        (lambda k: k.buffer("xs", "ub", 1 << 20), "ub"),
        (lambda k: k.mov(k.reg(), k.buffer("xs", "ub", 32)[1]), "no slot 1"),
        (lambda k: [k.reg() for _ in range(32)], "no register is left"),
        (lambda k: doubled(k.reg()), "longer than"),
    ],
)
def test_a_mistake_is_named_at_its_python_line(mistake, message):
    k = Builder()
    with pytest.raises(AssemblyError, match=message) as caught:
        mistake(k)
        k.build()
    at = caught.value.diagnostics[0].marks[0].location
    assert at.text == LINES[at.line - 1]


def test_every_instruction_is_a_method_and_in_the_stub():
    k, stub = Builder(), ascemu.builder.STUB.read_text(encoding="utf-8")
    assert stub_is_current(), f"run {REGENERATE}"
    assert len({python_name(mnemonic) for mnemonic in INSTRUCTIONS}) == len(INSTRUCTIONS)
    for mnemonic, instruction in INSTRUCTIONS.items():
        assert instruction.summary in repr(getattr(k, python_name(mnemonic)))
        assert f" {python_name(mnemonic)}: _" in stub
    with pytest.raises(AttributeError, match="did you mean vadd"):
        k.vaddd(0)


def test_the_examples_in_the_manual_run(capsys):
    for name in ("builder.md", "python.md"):
        page = (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "vmuls.f32 xs, xs, factor, repeat=TILE / 256" in capsys.readouterr().out
    assert [option.name for option in fields(ascemu.emu.Options) if f"`{option.name}`" not in page] == []
    assert [key for key in ascemu.run(ascemu.assemble("halt")).to_dict() if f"`{key}`" not in page] == []


def test_types_and_shapes_may_come_from_a_numpy_array():
    array, k = np.zeros((2, 64), np.float16), Builder()
    k.input("x", array.dtype, array.shape)
    k.param("n", np.uint32)
    k.mad[np.float32, array.dtype](0, 0, 0, 16, 16, 16)
    assert all(text in str(k) for text in (".input x, f16, 2, 64\n", ".param n, u32\n", "mad.f32.f16 "))
    with pytest.raises(AssemblyError, match="there is no type"):
        k.param("m", np.float64)
