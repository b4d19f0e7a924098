"""The command, the settings, and clients that can do more or less."""

import subprocess
import sys

import pytest

types = pytest.importorskip("lsprotocol.types")

from tests.tools.lsp.editor import Editor  # noqa: E402


def test_without_pygls_only_the_server_is_refused():
    code = "import sys; sys.modules.update(pygls=None, lsprotocol=None); from ascemu.tools.cli import main; main()"
    help, server = (
        subprocess.run([sys.executable, "-c", code, word], capture_output=True, text=True) for word in ("--help", "lsp")
    )
    assert help.returncode == 0 and "\n  lsp " in help.stdout
    assert (server.returncode, server.stdout) == (2, "")
    assert server.stderr.startswith("error: pygls") and "'.[lsp]'" in server.stderr


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"define": {}}, "there is no setting 'define'; did you mean defines?"),
        ({"files": {"k.s": {"timeout": 1}}}, "there is no setting 'timeout'"),
        ({"files": {"": {}}}, "must be a pattern"),
        ({"chip": "z80"}, "there is no chip 'z80'"),
        ({"include": "lib"}, "include must be a list of folders"),
        ({"include": ["nowhere"]}, "there is no such folder"),
        ({"defines": ["N"]}, "defines must be an object"),
        ({"defines": {"N": True}}, "the define N must be a number or an expression, not true"),
        ({"args": {"n": {}}}, "the argument n must be"),
        ({"blocks": 0}, "blocks must be a whole number above 0"),
        ({"timeout": "soon"}, "timeout must be a number"),
    ],
)
def test_a_wrong_setting_is_refused_visibly(editor, settings, reason):
    editor.configure(**settings)
    (refusal,) = editor.open("k.s", "trap").diagnostics()
    assert reason in refusal.message and reason in editor.messages.pop()


def test_settings_are_asked_for_when_the_client_only_says_that_they_changed(editor):
    kernel = editor.open("k.s", "mov x1, N\noops")
    assert len(kernel.diagnostics()) == 2
    editor.settings = {"defines": {"N": "2 * 4"}}
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"another": {"a": 1}}))
    editor.until(lambda: len(editor.published[kernel.uri].diagnostics) == 1)
    editor.settings = None
    assert "constant, 8" in kernel.hover("x1, ‸N")


def test_a_file_that_was_never_saved(editor):
    item = types.TextDocumentItem("untitled:Untitled-1", "asm", 1, "trap")
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    editor.until(lambda: editor.log)
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(item.uri)))
    assert [it.code for it in editor.published[item.uri].diagnostics] == ["trap"]


def test_a_plain_client_that_counts_bytes(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "ub.inc").write_text(".buffer xs, ub, 256\n.input x, f16, 128")
    (tmp_path / "x.bin").write_bytes(bytes(256))
    capabilities = types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=["utf-8"]))
    editor = Editor(tmp_path, capabilities, options={"include": ["lib"], "chip": "910b4", "args": {"x": "x.bin"}})
    try:
        line = "/* 加😀 */ vabs.f16 xs, xs"
        kernel = editor.open("k.s", f'.include "ub.inc"\ncopy_gm_to_ubuf xs, x, len_burst=8\n{line}')
        (race,) = kernel.findings()
        assert race.range.start.character in (line.encode().index(b"xs"), line.encode().rindex(b"xs"))
        assert kernel.hover(race.range.start).startswith("xs: buffer in ub at 0x0, 256 bytes\n\n.buffer xs")
        assert list(kernel.actions(3)[0].edit.changes) == [kernel.uri]
    finally:
        editor.quit(shut_down=False)
    assert (editor.status, editor.stderr) == (1, b"")
