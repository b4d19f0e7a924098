"""Hover, signature help, completion and navigation."""

import random

import pytest

from ascemu.asm import analyse

types = pytest.importorskip("lsprotocol.types")

LIBRARY = """\
; Fills a buffer.
.macro  fill.T dst, value=0
again:  vector_dup.T dst, value
        bne     x1, 0, again
.endm
.macro  declare name
        .reg    name
.endm
"""
KERNEL = """\
.include "lib.inc"
.param  n, u32, 128
.input  x, f16, n
.default TILE, 4 * 64           ; bytes
.buffer xs, ub, 64
.buffer ys, ub, TILE, slots=2
.reg    row, x7
        declare column
row:    /* 😀 */ VADD.f16 ys[0], ys[1], ys, \\
                repeat=TILE / 256
        fill.f16 ys, value=1
        set_flag(PIPE_V, MTE3, event_id3);
        ld.gm.u32 column, x
        blt     row, n, row
.rept   2, i
        mov     x2, i
.endr
"""


@pytest.fixture
def kernel(editor):
    editor.configure(timeout=1e-9)  # no test here needs a run
    editor.write("lib.inc", LIBRARY)
    return editor.open("k.s", KERNEL)


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("VA‸DD", ["dst = src0 + src1", "Pipe V", "f16 f32 s16 s32", "dst, src0, src1[, repeat", "0 to 255"]),
        ("ld.gm.u‸32", ["ld.gm: "]),
        ("rep‸eat=", ["Operand repeat of VADD.f16: 0 to 255; default 1"]),
        ("‸ys[1]", ["buffer in ub at 0x40, 2 slots of 256 bytes", "Operand src0", "multiple of 32"]),
        ("=TI‸LE", ["constant, 256 (0x100)", ".default TILE, 4 * 64           ; bytes", "Operand repeat"]),
        ("blt     r‸ow", ["register x7"]),
        ("n, r‸ow", ["row: label"]),
        ("row, ‸n", ["u32 parameter, by default 128"]),
        ("column, ‸x", ["input tensor of f16", ".input  x, f16, n"]),
        ("f‸ill.f16", ["; Fills a buffer.\n.macro  fill.T dst, value=0"]),
        ("event_‸id3", ["EVENT_ID3: constant, 3", "of set_flag"]),
        (".buf‸fer", [".buffer name, memory, size"]),
        ("x2, ‸i", ["counter of .rept"]),
    ],
)
def test_hover(kernel, place, expected):
    text = kernel.hover(place)
    assert [part for part in expected if part not in text] == [], text


def test_hover_is_silent_in_comments_and_strings(kernel):
    assert (kernel.hover("; by‸tes"), kernel.hover('"l‸ib')) == (None, None)


def test_every_directive_has_its_words(editor):
    directives = analyse("").vocabulary.directives
    kernel = editor.open("k.s", "".join(f"{word} \n" for word in directives))
    assert [word for word in directives if not kernel.hover(f"‸{word} ")] == []


@pytest.mark.parametrize(
    ("typed", "operand"),
    [
        ("vadd.f16 ‸", "dst"),
        ("vadd.f16 ys, min(ys, ‸", "src0"),
        ("vadd.f16(ys, ys, ‸)", "src1"),
        ("vadd.f16 ys, ys, ys, src0_block_stride=‸", "[src0_block_stride]"),
        ("fill.f16 ys, ‸", "value=0"),
        (".output z, f16, 1, 2, ‸", "[dimension...]"),
    ],
)
def test_signature_help_follows_the_operands(kernel, typed, operand):
    kernel.type(KERNEL + "last: " + typed.replace("‸", ""))
    help = kernel.ask(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpParams, "last: " + typed)
    signature = help.signatures[help.active_signature]
    assert signature.label[slice(*signature.parameters[help.active_parameter].label)] == operand


@pytest.mark.parametrize(
    ("typed", "offered", "not_offered"),
    [
        ("va", "vadd.f16 vadd.s32 mad.f32.f16 ld.gm.u32 halt fill .buffer", "vadd vadd.bf16 TILE"),
        (".b", ".buffer .aic .endm", "halt"),
        ("vadd.f16 ys, ", "xs TILE n row src0= repeat= sizeof VECTOR_CORES x31", "dst= halt fill"),
        ("vadd.f16 ys, ys, ys, repeat=1, ", "dst_block_stride=", "repeat= TILE"),
        ("vadd.f16 ys, ys, ys, repeat=2 * T", "TILE", "dst_block_stride="),
        ("set_flag ", "PIPE_MTE2 MTE2", "TILE"),
        ("set_flag V, MTE3, ", "EVENT_ID0", "MTE2"),
        ("jmp ", "row last", "again TILE"),
        ("mov ", "row column x1", "TILE"),
        ("fill.f16 ys, ", "value= TILE", "dst="),
        (".buffer zs, ", "ub l0c", "gm f16"),
        (".buffer zs, ub, 32, ", "slots= at= align=", "size="),
        (".param m, ", "u32 f16", "ub"),
        (".macro unclosed first, second\nmine: mov x1, ", "first second TILE", "i dst"),
        ("halt ; waive: race, missing-", "missing-barrier", "TILE"),
        ("halt ; v", "", "vadd.f16 TILE"),
        ('printf "', "", "TILE"),
    ],
)
def test_completion_by_context(kernel, typed, offered, not_offered):
    kernel.diagnostics()
    kernel.type(f"{KERNEL}last: {typed}")
    labels = kernel.completions(f"last: {typed}‸").keys()
    assert (set(offered.split()) - labels, set(not_offered.split()) & labels) == (set(), set())


def test_a_completion_replaces_the_whole_dotted_word(editor):
    kernel = editor.open("k.s", "/* 😀 */ mad.f3")
    kernel.apply([kernel.completions("f3‸")["mad.f32.f16"].text_edit])
    assert kernel.text == "/* 😀 */ mad.f32.f16"


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("=TILE‸", (4, "TILE")),
        ("blt     ‸row", (7, "row")),
        ("n, ‸row", (9, "row")),
        ("u32 col‸umn", (8, "column")),
        ("x2, ‸i", (15, "i")),
    ],
)
def test_definition(kernel, place, expected):
    found = kernel.definition(place)
    assert (found.uri, kernel.quote(found.range)) == (kernel.uri, expected)


def test_definitions_in_an_included_file(editor, kernel):
    uri = (editor.folder / "lib.inc").resolve().as_uri()
    macro = kernel.definition("fi‸ll.f16")
    assert (macro.uri, macro.range.start) == (uri, types.Position(1, 8))
    assert kernel.definition('"lib‸.inc').uri == uri
    library = editor.open("lib.inc", LIBRARY)
    assert library.quote(library.definition("dup.T d‸st").range) == (2, "dst")
    assert library.quote(library.definition("0, ag‸ain").range) == (3, "again")
    assert kernel.definition("VA‸DD") is None


def test_definitions_follow_their_lines_while_a_block_is_not_closed(kernel):
    kernel.diagnostics()
    kernel.type("\n\n" + KERNEL + ".if TILE")
    assert kernel.quote(kernel.definition(".if TI‸LE").range) == (6, "TILE")


def test_references(kernel):
    context = types.ReferenceContext(include_declaration=True)
    found = kernel.ask(types.TEXT_DOCUMENT_REFERENCES, types.ReferenceParams, ".default TI‸LE", context=context)
    assert [kernel.quote(location.range) for location in found] == [(4, "TILE"), (6, "TILE"), (10, "TILE")]


def test_half_typed_texts_and_wild_positions_get_answers(editor, kernel):
    chance, whole, hovers = random.Random(0), LIBRARY + KERNEL.partition("\n")[2], 0
    for _ in range(40):
        cut = chance.randrange(len(whole))
        kernel.type(whole[:cut] + chance.choice(["", '"', "\\\n", "(", "/*"]) + whole[cut + chance.randrange(30) :])
        for position in (kernel.position(cut), types.Position(chance.randrange(40), chance.randrange(60))):
            hovers += bool(kernel.hover(position))
            kernel.definition(position)
            kernel.ask(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpParams, position)
    assert hovers > 10


def test_a_source_for_the_950_has_its_registers_keywords_and_directives(editor):
    editor.configure(timeout=1e-9)
    lines = "pset_b32 p0, PAT_ALL", "vlds.f32 v0, 0, 0, NORM", "vcvt.f16.f32 v1, v0, p0, PART_EVEN"
    kernel = editor.open("k.s", "\n".join([".chip 950pr", ".vf", *lines, ".endvf", ""]))
    assert "950pr" in kernel.completions(".chip ‸950pr")
    assert "vector function" in kernel.hover(".v‸f")
    assert "between .vf and .endvf" in kernel.hover("vl‸ds")
    assert "Operand part of" in kernel.hover("PART_‸EVEN")
    assert set(kernel.completions("pset_b32 ‸p0")) == {f"p{number}" for number in range(8)}
    assert {"ROUND_R", "PART_ODD"} <= kernel.completions("p0, ‸PART_EVEN").keys()
    assert "BRC_B32" in kernel.completions("0, ‸NORM")
