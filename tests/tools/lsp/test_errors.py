"""Errors as you type."""

import shutil

import pytest

from ascemu import kernels


def quotes(document):
    return [document.quote(diagnostic.range) for diagnostic in document.diagnostics()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mov x1, 1\n\tmov\tx2, oops + 1\n", (2, "oops")),
        ("mov x1, 1\r\n\r\nmov x2, oops\r\n", (3, "oops")),
        ("mov x1, 1\rmov x2, oops", (2, "oops")),
        ("\ufeffmov x2, oops", (1, "oops")),
        ("/* 😀 加 */ mov x2, /* 😀 */ oops", (1, "oops")),
        ("; a\fb\u2028c\nmov x2, oops", (2, "oops")),
        ("add x1, \\ ; 😀\n\tx2, \\\n   /* c */ 1 + oops\n", (3, "oops")),
        ("add x1, \\\n  x2, 1, 2, \\\n  3", (2, "2, \\\n  3")),
        ("mov x1，1", (1, "，")),
        ("halt\n  .if 1 ; never closed", (2, ".if")),
    ],
    ids=["tabs", "crlf", "cr", "bom", "astral", "form feed", "continued", "across lines", "wide comma", "block"],
)
def test_an_error_covers_what_is_wrong(editor, text, expected):
    assert quotes(editor.open("k.s", text)) == [expected]


def test_errors_come_and_go_with_the_text_and_the_file(editor):
    kernel = editor.open("k.s", ".equ N, 256\nvabs.f16 0, 0, N\nvaddd.f16 0, 0, 0")
    too_big, unknown = kernel.diagnostics()
    assert too_big.message.startswith("repeat is 256, but its field holds 0 to 255\nnote: N is 256 (line 1)")
    assert unknown.message.endswith("help: did you mean vadd?")
    for end in range(len("vadd.f16 0, 0, 0") + 1):
        kernel.type(".equ N, 255\nvabs.f16 0, 0, N\n" + "vadd.f16 0, 0, 0"[:end])
    assert kernel.diagnostics() == []
    kernel.type("oops")
    assert quotes(kernel) == [(1, "oops")]
    kernel.close()
    editor.until(lambda: not editor.published[kernel.uri].diagnostics)


def test_a_second_definition_points_at_the_first(editor):
    kernel = editor.open("k.s", "  .equ N, 1 ; one\n.equ N, 2")
    (error,) = kernel.diagnostics()
    (related,) = error.related_information
    assert (kernel.quote(error.range), kernel.quote(related.location.range)) == ((2, "N"), (1, ".equ N, 1"))
    assert (related.location.uri, related.message) == (kernel.uri, "first defined here")


def test_an_error_in_a_macro_also_shows_at_the_call(editor):
    kernel = editor.open("k.s", ".macro fill count\nvector_dup.f16 0, 0, count\n.endm\nfill 1\n  fill 256")
    assert quotes(kernel) == [(2, "count"), (5, "fill 256")]


def test_an_included_file_is_read_from_the_editor_while_it_is_open(editor):
    saved = "\nmov x1, oops\n"
    path = editor.write("lib.inc", saved)
    kernel = editor.open("src/k.s", '.include "../lib.inc"\n')
    (error,) = kernel.diagnostics()
    assert kernel.quote(error.range) == (1, '.include "../lib.inc"')
    assert error.message.startswith("in lib.inc:2: oops is not defined")
    assert error.related_information[0].location.uri == path.resolve().as_uri()
    library = editor.open("lib.inc", saved)
    assert quotes(library) == [(2, "oops")]
    library.type("mov x1, 1")
    assert (kernel.diagnostics(), library.diagnostics()) == ([], [])
    library.close()
    assert len(kernel.diagnostics()) == 1


def test_a_missing_file_is_found_once_it_is_saved(editor):
    kernel = editor.open("k.s", '.include "lib.inc"')
    assert quotes(kernel) == [(1, '"lib.inc"')]
    editor.open("lib.inc", "halt").save()
    assert kernel.diagnostics() == []


def test_a_fragment_alone_has_only_its_own_errors(editor):
    editor.configure(defines={"UNUSED": 1})
    fragment = editor.open("lib.inc", ".buffer xs, ub, TILE\nits_includers_macro xs\njmp done\nmov x1, (")
    assert quotes(fragment) == [(4, "(")]


def test_the_bundled_fragments_are_clean_alone(editor):
    shutil.copytree(kernels.FOLDER, editor.folder)
    paths = sorted(editor.folder.glob("*.inc"))
    assert paths
    for path in paths:
        fragment = editor.open(path.name, path.read_text(encoding="utf-8"))
        assert fragment.diagnostics() == [], path.name
        fragment.close()
