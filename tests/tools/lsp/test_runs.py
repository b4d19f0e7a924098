"""Runs on open and on save, their findings, and the fixes."""

import pytest

import ascemu

types = pytest.importorskip("lsprotocol.types")

# Nothing orders the load before vabs, nor vabs before the store.
RACY = """\
.input  x, f16, 128
.output z, f16, 128
.buffer xs, ub, 256
.buffer zs, ub, 256
\tcopy_gm_to_ubuf xs, x, len_burst=8
\tvabs.f16 zs, xs
\tcopy_ubuf_to_gm z, zs, len_burst=8
\tprintf "Content-Length: 3\\r\\n\\r\\n"
"""
ENDLESS = "again: add x1, x1, 1\njmp again\n"


def codes(kernel):
    """What the emulator itself finds in the editor's text."""
    arguments = {"x": [1.0] * 128}
    return [found.code for found in ascemu.run(ascemu.assemble(kernel.text), arguments).diagnostics]


def test_a_race_is_shown_and_its_fix_mends_it(editor):
    kernel = editor.open("k.s", "\ufeff" + RACY.replace("\n", "\r\n"))
    load, store = kernel.findings()
    assert [(it.code, kernel.quote(it.range)) for it in (load, store)] == [("race", (6, "xs")), ("race", (7, "zs"))]
    assert [(kernel.quote(it.location.range), it.message[4:]) for it in load.related_information] == [
        ((5, "xs"), "MTE2 writes"),
        ((6, "xs"), "V reads"),
    ]
    assert kernel.actions(4) == []
    fix, _ = kernel.actions(6)
    assert (fix.kind, list(fix.diagnostics)) == ("quickfix", [load])
    editor.apply(fix.edit)
    flag = "PIPE_MTE2, PIPE_V, EVENT_ID0\r\n"
    assert f"len_burst=8\r\n\tset_flag  {flag}\twait_flag {flag}\tvabs" in kernel.text
    kernel.save()
    assert [kernel.quote(it.range) for it in kernel.findings()] == [(9, "zs")]


def test_one_action_inserts_everything(editor):
    kernel = editor.open("k.s", RACY)
    kernel.findings()
    assert codes(kernel) == ["race", "race"]
    editor.execute(kernel.actions(7)[-1])
    assert (editor.messages.pop(), codes(kernel)) == ("ascemu: inserted 4 lines", [])
    kernel.save()
    assert kernel.findings() == []


def test_findings_follow_their_lines_but_are_not_mended_after_a_change(editor):
    kernel = editor.open("k.s", RACY)
    kernel.findings()
    everything = kernel.actions(6)[-1]
    kernel.type("; new\n" + RACY.replace("\tvabs", "\tmov x1, 1\n\tvabs"))
    moved = kernel.diagnostics()
    assert [kernel.quote(it.range) for it in moved] == [(8, "xs"), (9, "zs")]
    assert all("save to run again" in it.message and "before line" not in it.message for it in moved)
    assert [kernel.actions(line) for line in (6, 8)] == [[], []]
    editor.execute(everything)
    assert "save the kernel" in editor.messages.pop() and "set_flag" not in kernel.text
    kernel.type(RACY.replace("z, zs", "z, xs"))
    assert [kernel.quote(it.range) for it in kernel.diagnostics()] == [(6, "xs")]
    kernel.type(RACY)
    assert len(kernel.actions(6)) == 2


def test_saving_an_included_file_runs_its_kernel_and_fixes_go_into_it(editor):
    library = editor.open("lib.inc", "")
    kernel = editor.open("k.s", '.include "lib.inc"')
    library.type(RACY)
    library.save()
    editor.until(lambda: editor.published.get(kernel.uri) and editor.published[kernel.uri].diagnostics)
    assert [it.message[:13] for it in kernel.diagnostics()] == ["in lib.inc:6:", "in lib.inc:7:"]
    editor.apply(library.actions(6)[0].edit)
    assert codes(library) == ["race"]


def test_no_fix_goes_into_a_closed_file_that_has_changed(editor):
    editor.write("lib.inc", RACY)
    kernel = editor.open("k.s", '.include "lib.inc"')
    kernel.findings()
    assert len(kernel.actions(1)) == 3
    editor.write("lib.inc", "\n" + RACY)
    assert kernel.actions(1) == []


def test_a_kernel_that_needs_arguments_says_so_and_takes_them_from_the_settings(editor):
    kernel = editor.open("k.s", ".param n, u32\nget_block_idx x1\nassert x1 + n < LIMIT\n.default LIMIT, 100")
    (notice,) = kernel.findings()
    assert notice.severity == types.DiagnosticSeverity.Information
    assert notice.message.startswith("not checked by a run") and '"args"' in notice.message
    editor.configure(args={"n": 0}, blocks=2, files={"k.*": {"args": {"n": 4}, "defines": {"LIMIT": 5}}, "j.s": {}})
    assert [(it.code, it.range.start.line) for it in kernel.findings()] == [("trap", 2)]


def test_an_endless_run_is_stopped(editor):
    editor.configure(timeout=0.5)
    (notice,) = editor.open("k.s", ENDLESS).findings()
    assert "stopped after 0.5 s" in notice.message


def test_a_save_supersedes_a_run_and_typing_does_not_wait_for_one(editor):
    kernel = editor.open("k.s", ENDLESS)
    for _ in range(3):  # more than there are places for runs
        kernel.save()
        assert kernel.diagnostics() == []
    kernel.type("oops")
    assert (len(kernel.diagnostics()), editor.log) == (1, [])
    kernel.type("trap")
    kernel.save()
    assert [it.code for it in kernel.findings()] == ["trap"]
