"""What `analyse` tells of right and wrong sources."""

import random
from pathlib import Path

import pytest

from ascemu.asm import analyse, assemble
from ascemu.isa import AIV, AssemblyError, InputError

SOURCE = """\
.kernel row
.equ    repeat, 2
.buffer xs, ub, 256 * repeat
.reg    row
.macro  fill.T xs, count=repeat
again:  vector_dup.T xs, 0, repeat=count
        bne     row, 0, again
.endm
row:    fill.f16 xs
        FILL.f32 xs + sizeof(xs) /* xs */ - 256
        blt     row, repeat, row
.if 0
        printf  "row", repeat
.endif
.rept repeat, xs
        mov     row, xs
.endr
.aic
row:    jmp     row
"""


def places(marks):
    return [(mark.location.line, mark.columns[0]) for mark in marks]


def test_symbols_have_their_definitions_and_uses():
    analysis = analyse(SOURCE)
    assert analysis.diagnostics == []
    assert [(it.name, it.kind, *places([it.at]), places(it.uses)) for it in analysis.symbols] == [
        ("repeat", "constant", (2, 8), [(3, 22), (5, 25), (11, 21), (13, 23), (15, 6)]),
        ("xs", "buffer", (3, 8), [(9, 17), (10, 17), (10, 29)]),
        ("row", "register", (4, 8), [(7, 16), (11, 16), (16, 16)]),
        ("again", "label", (6, 0), [(7, 24)]),
        ("row", "label", (9, 0), [(11, 29)]),
        ("row", "label", (19, 0), [(19, 16)]),
        ("fill", "macro", (5, 8), [(9, 8), (10, 8)]),
    ]


def test_a_wrong_source_still_gives_the_rest():
    source = ".equ N, 4\ntop: mov x1, N + M\nmov x2, (\nmov x3, N\njmp top"
    analysis = analyse(source)
    assert [found.lines for found in analysis.diagnostics] == [[2], [3]]
    assert [statement.location.line for statement in analysis.kernel.code[AIV]] == [4, 5]
    assert {it.name: places(it.uses) for it in analysis.symbols} == {"N": [(2, 13), (4, 8)], "top": [(5, 4)]}
    with pytest.raises(AssemblyError) as caught:
        assemble(source)
    assert caught.value.diagnostics == analysis.diagnostics


def test_uses_cross_files_and_follow_unsaved_texts(tmp_path):
    library = tmp_path / "lib.inc"
    library.write_text(".equ OLD, 1")
    analysis = analyse('.include "lib.inc"\nmov x1, NEW', include=tmp_path, edited={str(library): "\n.equ NEW, 2"})
    (symbol,) = analysis.symbols
    assert (symbol.at.location[:2], symbol.uses[0].location[:2]) == ((str(library), 2), ("<text>", 2))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".if 1", "has no .endif"),
        ("/* open", "never closed"),
        (".macro m\nm\n.endm\nm", "nest more than"),
        ("mov 1, 1\n" * 60, "stopped after 50 errors"),
    ],
    ids=["block", "comment", "recursion", "flood"],
)
def test_a_mistake_that_ends_assembly_does_not_raise(source, message):
    analysis = analyse(source)
    assert message in analysis.diagnostics[-1].message
    assert analysis.kernel.sources == {"<text>": source}


def test_half_typed_sources_never_raise_and_marks_stand_on_their_names():
    text, chance = SOURCE + (Path(__file__).parent / "everything.s").read_text(), random.Random(0)
    checked = 0
    for _ in range(60):
        start = chance.randrange(len(text))
        for symbol in analyse(text[:start] + text[start + chance.randint(1, 12) :]).symbols:
            for location, _, columns in [symbol.at, *symbol.uses]:
                if columns:
                    assert location.text[slice(*columns)].lower().startswith(symbol.name.lower())
                    checked += 1
    assert checked > 1000


def test_a_wrong_argument_raises():
    with pytest.raises(InputError, match="there is no chip"):
        analyse("halt", chip="none")


def test_unsaved_texts_are_found_by_their_real_paths(tmp_path):
    (tmp_path / "src").mkdir()
    library = (tmp_path / "lib.inc").resolve()
    library.write_text(".equ N, 1")
    analysis = analyse('.include "../lib.inc"', file=str(tmp_path / "src" / "k.s"), edited={str(library): ".equ N, 2"})
    assert analysis.kernel.constants == {"N": 2}


def test_a_fragment_has_only_the_errors_that_no_includer_could_put_right():
    source = """\
.buffer xs, ub, TILE
.assert defined(TILE)
.error "set TILE first"
jmp     done
mad.f32.f16 0, 0, 0, 16, 16, 16
vabs.f16 0, 0, repeat=256
mov     x1, (
"""
    assert [found.lines for found in analyse(source).diagnostics] == [[line] for line in range(1, 8)]
    assert [found.lines for found in analyse(source, fragment=True).diagnostics] == [[6], [7]]


def test_a_macro_that_an_argument_names_is_not_listed_under_the_parameter():
    symbols = analyse(".macro outer name\n.macro name\n.endm\n.endm\nouter inner").symbols
    assert [symbol.name for symbol in symbols] == ["outer"]
