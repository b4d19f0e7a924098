"""Declarations, macros, files and limits."""

import pytest

from ascemu.asm import assemble, listing, load
from ascemu.emu import run
from ascemu.isa import AIC, AIV, F32, AssemblyError, InputError, Register, evaluate


def moved(source, **options):
    """The last operand of each instruction."""
    return [list(statement.operands.values())[-1] for statement in assemble(source, **options).code[AIV]]


def refusal(source, **options):
    with pytest.raises(AssemblyError) as caught:
        assemble(source, **options)
    (diagnostic,) = caught.value.diagnostics
    return diagnostic


def addresses(source):
    return {name: buffer.address for name, buffer in assemble(source).buffers.items()}


def test_declarations():
    kernel = assemble("""
        .kernel demo
        .INPUT  x, F16, m, k * 2
        .param  m, u32
        .param  k, u32, m + 1
        .param  scale, f32, 1
        .workspace w, s4, sizeof(x)
        .blocks ceildiv(m, 16)
        .require m % 16 == 0, "whole tiles"
        .mix 1
    """)
    values = {"m": 32, "k": 3}
    assert (kernel.name, kernel.vector_cores, kernel.code) == ("demo", 1, {AIV: []})
    assert [evaluate(size, values) for size in (*kernel.tensors["x"].shape, *kernel.tensors["w"].shape)] == [32, 6, 384]
    assert (evaluate(kernel.blocks, values), evaluate(kernel.parameters["k"].default, values)) == (2, 33)
    assert repr(kernel.parameters["scale"].default) == "1.0"
    (requirement,) = kernel.requirements
    assert [evaluate(requirement.condition, {"m": m}) for m in (32, 33)] == [1, 0]


def test_sections_alternate_and_keep_their_own_labels():
    kernel = assemble("halt\n.aic\nend: jmp end\n.aiv\njmp end\nend:")
    assert kernel.labels == {AIC: {"end": 0}, AIV: {"end": 2}}
    assert [kernel.code[core][-1].operands["target"] for core in (AIC, AIV)] == [0, 2]
    assert list(assemble(".aic\nhalt").code) == [AIC]


def test_user_symbols_win_except_where_a_pipe_is_expected():
    source = """
        .equ A, inc + 1
        .equ inc, 5
        .equ min, 7
        .equ v, 3
        add: mov x1, min(min, A) + v
        pipe_barrier v
        jmp add
    """
    assert moved(source) == [9, 1, 0]


def test_suffixes_and_named_operands():
    load_, mad = assemble(".aic\nLD.GM.F32 X1, address=8\nmad.f32.f32 0, 0, 0, m=16, k=8, n=16").code[AIC]
    assert (load_.name, load_.operands) == ("ld.gm.f32", {"rd": Register(1), "address": 8})
    assert mad.types == (F32,)
    assert load_.columns == {"": (0, 9), "rd": (10, 12), "address": (14, 23)}


def test_names_of_an_overload_select_it():
    by_count, by_name, usual = assemble(
        "copy_gm_to_ubuf 0, 0, 0x10010\ncopy_gm_to_ubuf 0, 0, config=0x10010\ncopy_gm_to_ubuf 0, 0, len_burst=1"
    ).code[AIV]
    assert by_count.form is by_name.form is not usual.form


def test_buffers_take_the_lowest_gap_around_fixed_ones():
    source = """
        .buffer a, ub, 100
        .buffer big, ub, 512
        .buffer small, ub, 64
        .buffer wide, ub, 8, align=512
        .buffer fixed, ub, 64, at=256
        .buffer twin, ub, 64, at=256
        .buffer part, ub, 32, at=big + 64
        .buffer other, l0a, 1, slots=2
        .buffer next, l0a, sizeof(other)
    """
    expected = {"a": 0, "big": 320, "small": 128, "wide": 1024, "fixed": 256, "twin": 256, "part": 384}
    assert addresses(source) == expected | {"other": 0, "next": 1024}


def test_an_overfull_memory_lists_who_takes_what():
    diagnostic = refusal(".buffer a, l0a, 32768\n.buffer b, l0a, 16896, slots=2")
    assert "65,536" in diagnostic.message and "66,560" in diagnostic.message
    assert diagnostic.notes == [
        "a takes 32,768 bytes at 0x0 (line 1)",
        "b takes 33,792 bytes (2 slots of 16,896) at 0x8000 (line 2)",
    ]


def test_picked_registers_avoid_all_that_the_source_names():
    kernel = assemble(".reg i, j\n.reg k, x3\nmov x1, i\n.if 0\nmov x4, 0\n.endif")
    assert kernel.register_names == {"i": Register(2), "j": Register(5), "k": Register(3)}


def test_macro_arguments_are_whole_expressions_with_defaults_and_names():
    source = """
        .equ N, 1
        .macro twice value, more=value + 1
            mov x1, value * 2 + more
        .endm
        twice N + 2
        TWICE more=0, value=5
    """
    assert moved(source) == [10, 10]


def test_macros_take_types_mnemonics_pipes_and_labels():
    source = """
        .macro go.T op, pipe, out
            op.T 0, 0, 0
            pipe_barrier pipe
        again:
            beq x1, 0, again
            jmp out
        .endm
        go.f16 vadd, V, again
        again: go.f32 vmul, MTE2, again
    """
    code = assemble(source).code[AIV]
    assert [code[0].name, code[4].name] == ["vadd.f16", "vmul.f32"]
    assert moved(source) == [0, 1, 2, 4, 0, 4, 6, 4]


def test_rept_set_and_if():
    source = """
        .set total, 0
        .rept 4, i
            .set total, total + i
            .if i == 0
                mov x1, -1
            .elif i % 2
                here: jmp here
            .else
                mov x1, total
            .endif
        .endr
        mov x1, total
    """
    assert moved(source) == [-1, 1, 3, 3, 6]


def test_a_variable_can_walk_through_a_buffer():
    source = ".buffer a, ub, 64\n.buffer b, ub, 64\n.set p, b\n.rept 2\nld.ub.u8 x1, p\n.set p, p + 8\n.endr"
    assert moved(source) == [64, 72]


def test_a_macro_can_call_itself():
    assert moved(".macro down n\n.if n\nmov x1, n\ndown n - 1\n.endif\n.endm\ndown 60") == list(range(60, 0, -1))


def test_long_chains_of_constants():
    chain = "".join(f".equ C{i + 1}, C{i} + 1\n" for i in range(1000))
    assert assemble(f".equ C0, sizeof(f16)\n{chain}.buffer b, ub, C1000").buffers["b"].size == 1002


def test_defines():
    source = ".default A, 1\n.equ B, 2\n.default B, 3\n.if defined(C)\nmov x1, C\n.endif\nmov x1, A + B"
    assert moved(source) == [3]
    assert moved(source, defines={"A": "B * 2", "B": 10, "C": 1.0}) == [0x3F800000, 30]
    assert refusal(".default TILE, 1", defines={"TILES": 2}).help == "did you mean TILE?"
    assert "it is a parameter" in refusal(".param n, u32\nmov x1, n", defines={"n": 2}).message
    for wrong in ("1 +", "", "nowhere", None, 1 << 64):
        assert refusal(".default A, 1\nmov x1, A", defines={"A": wrong}).message.startswith("in the define A")


def test_locations_waivers_and_origins():
    source = '.macro m\nhalt ; waive: race\n.endm\n.loc "k.py", 7\nm // waive: deadlock, overlap\n.loc\nhalt'
    inner, outer = assemble(source, file="k.s").code[AIV]
    assert (inner.location[:3], inner.location.caller.line) == (("k.s", 2, "halt ; waive: race"), 5)
    assert (inner.location.origin[:2], outer.location.origin) == (("k.py", 7), None)
    assert (inner.waived, outer.waived) == ({"race", "deadlock", "overlap"}, set())


def test_errors_point_at_the_operand_and_explain_it():
    diagnostic = refusal(".equ N, 32768\n.macro m r\nvadd.f16 0, 0, 0, r / 128\n.endm\nm N")
    ((location, _, columns),) = diagnostic.marks
    assert (location.text[slice(*columns)], location.caller.line) == ("r / 128", 5)
    assert (diagnostic.code, diagnostic.notes) == ("assembly", ["N is 32768 (line 1)"])


def test_includes_are_found_beside_the_file_and_then_in_the_folders(tmp_path):
    for name, text in {
        "k.s": '.include "sub/a.inc"\nmov x1, A + B + C',
        "sub/a.inc": '.include "b.inc"\n.include "c.inc"\n.equ A, 1',
        "sub/b.inc": ".equ B, 10",
        "lib/b.inc": ".equ B, 20",
        "lib/c.inc": ".equ C, 100",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    kernel = load(tmp_path / "k.s", include=[tmp_path / "lib"])
    assert (kernel.name, kernel.code[AIV][0].operands["a"], len(kernel.sources)) == ("k", 111, 4)


def test_files_that_cannot_be_used(tmp_path):
    (tmp_path / "a.s").write_text('.include "b.s"')
    (tmp_path / "b.s").write_text('.include "a.s"')
    (tmp_path / "binary.s").write_bytes(bytes(range(256)))
    for name, reason in {"a.s": "a.s includes b.s includes a.s", "binary.s": "not a text", "no.s": "No such"}.items():
        with pytest.raises(AssemblyError, match=reason):
            load(tmp_path / name)
    assert "not a regular file" in refusal(f'.include "{tmp_path.as_posix()}"').message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-be"])
def test_files_as_editors_save_them(tmp_path, encoding):
    text = '; 加法，注释\r\n\f\tMOV\tX1,\t/* 一\x0b*/ 2 # 二\r\n/* a\r\nb */ printf "你好，;#"\r\n\x1a'
    (tmp_path / "k.s").write_bytes(text.encode(encoding))
    mov, printf = load(tmp_path / "k.s").code[AIV]
    assert (mov.location.line, mov.operands["a"]) == (2, 2)
    assert (printf.location.line, printf.operands["format"]) == (4, "你好，;#")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("mov x1, " + "-" * 3000 + "1", "nests more than 128"),
        ("mov x1, 1" + "+1" * 5000, "longer than 8192"),
        ("mov x1, " + "9" * 5000, "64 bits"),
        (".macro m\nm\nm\n.endm\nm", "nest more than 64"),
        (".macro m a\nm a + a\n.endm\nm x1", "more than 2048 parts"),
        (".if 1\n" * 100, "nest more than 64"),
        (".rept 1 << 40\n.endr", "at most 100,000"),
        (".rept 100000\n.rept 100000\n.endr\n.endr", "expands to more than"),
        (".set a, x1\n.rept 99\n.set a, a * a\n.endr", "more than 2048 parts"),
        ("".join(f".equ C{i}, C{i + 1}\n" for i in range(60)) + ".equ C60, 0", "nest more than"),
        ("\n" * 400_000, "more than 300,000 lines"),
    ],
    ids=lambda value: value[:20],
)
def test_runaway_sources_meet_a_limit(source, reason):
    assert reason in refusal(source).message


def test_a_flood_of_errors_is_cut_short():
    with pytest.raises(AssemblyError) as caught:
        assemble("mov 1, 1\n" * 1000)
    assert [d.message for d in caught.value.diagnostics[50:]] == ["stopped after 50 errors"]


@pytest.mark.parametrize("state", ["private", "shared", "damaged", "blocked"])
def test_the_grammar_cache_is_used_only_when_it_is_safe(tmp_path, monkeypatch, state):
    from ascemu.asm.parse import _lark

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("ASCEMU_CACHE", raising=False)
    folder = tmp_path / "ascemu"
    if state == "blocked":
        folder.write_text("a file in the way")
    elif state == "shared":
        folder.mkdir()
        folder.chmod(0o777)
    for _ in range(2):
        _lark.cache_clear()
        assert moved("mov x1, 2 + 3") == [5]
        files = list(tmp_path.glob("ascemu/*"))
        if state == "damaged":
            files[0].write_bytes(files[0].read_bytes()[:500])
    assert len(files) == (state in ("private", "damaged"))


@pytest.mark.parametrize(("chip", "groups"), [("910b1", 24), ("910b4", 20)])
def test_core_counts_are_the_chips(chip, groups):
    result = run(assemble('.blocks VECTOR_CORES\n.equ GROUPS, CUBE_CORES\nprintf "%d,", GROUPS + 1'), chip=chip)
    assert result.stdout == f"{groups + 1}," * 2 * groups


def test_a_backslash_continues_a_line():
    source = "mov x1, 1 + \\ ; one\n   2 + \\\n   4 ; waive: race\nmov x2, 8 ; not this \\\nmov x3, 9"
    assert moved(source) == [7, 8, 9]
    first, second, _ = assemble(source).code[AIV]
    assert (first.location.line, first.waived, second.location.line) == (1, {"race"}, 4)
    ((location, _, columns),) = refusal("add x1, 2, \\\n    nothing").marks
    assert (location.line, location.text[slice(*columns)]) == (1, "nothing")
    assert refusal("mov x1, 1 \\").marks[0][0].line == 1


@pytest.mark.parametrize(
    ("call", "plain"),
    [
        ("top: set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);", "set_flag MTE2, V, 0"),
        ("vadd.f16 (0, 256, max(256, 512), repeat=(1 + 1));", "vadd.f16 0, 256, 512, repeat=2"),
        ("set_mask_norm();", "set_mask_norm"),
        ('printf(":) %d", 1);', 'printf ":) %d", 1'),
        ("mov (x1), (2)", "mov x1, 2"),
        (".macro put a, b\nmov a, b\n.endm\nput(x1, 2)", "mov x1, 2"),
    ],
)
def test_operands_may_stand_in_parentheses_as_in_c(call, plain):
    (one,), (other,) = assemble(call).code[AIV], assemble(plain).code[AIV]
    assert (one.name, one.operands) == (other.name, other.operands)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: load(None), "a path is needed"),
        (lambda: load("mov x1, 1\nhalt"), "assemble takes the text"),
        (lambda: assemble("halt", defines=["A"]), "must be a dict"),
        (lambda: listing("add.s"), "from load or assemble"),
    ],
)
def test_wrong_use_from_python_is_an_input_error(use, message):
    with pytest.raises(InputError, match=message):
        use()


def test_paths_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/n.inc").write_text(".equ N, 3")
    (tmp_path / "k.s").write_text('.include "n.inc"')
    assert load("~/k.s", include="~/lib").constants == {"N": 3}
