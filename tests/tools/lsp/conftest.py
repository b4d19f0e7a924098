import pytest


@pytest.fixture(scope="session")
def shared_editor(tmp_path_factory):
    pytest.importorskip("pygls")
    from tests.tools.lsp.editor import Editor

    editor = Editor(tmp_path_factory.mktemp("workspace"))
    yield editor
    editor.quit()
    assert (editor.status, editor.stderr) == (0, b"")


@pytest.fixture
def editor(shared_editor, tmp_path):
    """With no file open, in a folder whose URI needs escapes."""
    editor = shared_editor
    editor.folder = tmp_path / "my 算子"
    yield editor
    for document in list(editor.documents.values()):
        document.close()
    editor.configure()
    last = editor.open("last.inc", "")
    assert last.diagnostics() == []  # by now, all that the test has caused has arrived
    last.close()
    unread, editor.messages, editor.log = editor.messages, [], []
    assert unread == []
