"""An editor for the tests: pygls's client, talking to a real `ascemu lsp` over standard input and output."""

import asyncio
import re
import sys
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import default_converter

PATIENCE = 120
"""Seconds after which a test gives up, instead of hanging."""
CAPABILITIES = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    ),
    workspace=types.WorkspaceClientCapabilities(
        apply_edit=True,
        configuration=True,
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
    ),
)


def _converter():
    """lsprotocol would take a code action that has a command for a bare command."""
    converter = default_converter()
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda action, _: converter.structure(action, types.CodeAction)
    )
    return converter


class Document:
    """A file and the editor's text of it. Positions count UTF-16 units, as the protocol does by default."""

    def __init__(self, editor, path, text):
        self.editor, self.path, self.text = editor, path, text
        self.uri, self.version = path.as_uri(), 1
        self.id = types.TextDocumentIdentifier(self.uri)

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def offset(self, position):
        return max(offset for offset in range(len(self.text) + 1) if self.position(offset) == position)

    def at(self, marked):
        """The position of the ‸ in a piece of the text."""
        return self.position(self.text.index(marked.replace("‸", "")) + marked.index("‸"))

    def quote(self, range):
        """The line's number, from 1, and the text in the range."""
        return range.start.line + 1, self.text[self.offset(range.start) : self.offset(range.end)]

    def type(self, text):
        self.text, self.version = text, self.version + 1
        identifier = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.editor.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))

    def apply(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            text = text[: self.offset(edit.range.start)] + edit.new_text + text[self.offset(edit.range.end) :]
        self.type(text)

    def save(self):
        self.path.write_bytes(self.text.encode())
        self.editor.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))

    def close(self):
        del self.editor.documents[self.uri]
        self.editor.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def diagnostics(self):
        """Once the server has caught up: it answers a request only after it has published."""
        self.ask(types.TEXT_DOCUMENT_HOVER, types.HoverParams, types.Position(0, 0))
        published = self.editor.published[self.uri]
        assert published.version == self.version
        return list(published.diagnostics)

    def findings(self):
        """The diagnostics once the next run of this kernel has ended."""
        lead = f"run of {self.path.name}:"
        self.editor.until(lambda: any(line.startswith(lead) for line in self.editor.log))
        self.editor.log[:] = [line for line in self.editor.log if not line.startswith(lead)]
        return self.diagnostics()

    def ask(self, method, kind, place, **more):
        position = self.at(place) if isinstance(place, str) else place
        return self.editor.request(method, kind(text_document=self.id, position=position, **more))

    def hover(self, place):
        answer = self.ask(types.TEXT_DOCUMENT_HOVER, types.HoverParams, place)
        return answer and answer.contents.value

    def completions(self, place):
        return {item.label: item for item in self.ask(types.TEXT_DOCUMENT_COMPLETION, types.CompletionParams, place)}

    def definition(self, place):
        return self.ask(types.TEXT_DOCUMENT_DEFINITION, types.DefinitionParams, place)

    def actions(self, line):
        """Lines count from 1."""
        start = types.Position(line - 1, 0)
        params = types.CodeActionParams(self.id, types.Range(start, start), types.CodeActionContext([]))
        return list(self.editor.request(types.TEXT_DOCUMENT_CODE_ACTION, params))


class Editor:
    def __init__(self, root: Path, capabilities=CAPABILITIES, options=None):
        self.folder, self.settings = root, None
        self.documents, self.published, self.messages, self.log = {}, {}, [], []
        self.status = None
        self._loop = asyncio.new_event_loop()
        self.client = client = LanguageClient("tests", "1", converter_factory=_converter)
        client.server_exit = self._server_exit
        handlers = {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self.published.update({params.uri: params}),
            types.WINDOW_SHOW_MESSAGE: lambda params: self.messages.append(params.message),
            types.WINDOW_LOG_MESSAGE: lambda params: self.log.append(params.message),
            types.WORKSPACE_CONFIGURATION: lambda params: [self.settings],
            types.WORKSPACE_APPLY_EDIT: lambda params: self.apply(params.edit),
        }
        for method, handler in handlers.items():
            client.feature(method)(handler)
        self._wait(client.start_io(sys.executable, "-m", "ascemu", "lsp", "--stdio"))
        params = types.InitializeParams(capabilities, root_uri=root.as_uri(), initialization_options=options)
        self.request(types.INITIALIZE, params)
        client.initialized(types.InitializedParams())

    async def _server_exit(self, process):
        self.status, self.stderr = process.returncode, await process.stderr.read()

    def _wait(self, work):
        return self._loop.run_until_complete(asyncio.wait_for(work, PATIENCE))

    def request(self, method, params):
        async def send():
            return await self.client.protocol.send_request_async(method, params)

        return self._wait(send())

    def until(self, condition):
        async def poll():
            while not condition():
                await asyncio.sleep(0.005)

        self._wait(poll())

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def open(self, name, text):
        document = Document(self, self.write(name, text), text)
        self.documents[document.uri] = document
        item = types.TextDocumentItem(document.uri, "asm", document.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return document

    def configure(self, **settings):
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"ascemu": settings}))

    def apply(self, edit):
        for uri, edits in (edit.changes or {}).items():
            self.documents[uri].apply(edits)
        for change in edit.document_changes or []:
            document = self.documents[change.text_document.uri]
            assert change.text_document.version == document.version
            document.apply(change.edits)
        return types.ApplyWorkspaceEditResult(applied=True)

    def execute(self, action):
        params = types.ExecuteCommandParams(action.command.command, action.command.arguments)
        self.request(types.WORKSPACE_EXECUTE_COMMAND, params)

    def quit(self, shut_down=True):
        if shut_down:
            self.request(types.SHUTDOWN, None)
        self.client.exit(None)
        self._wait(self.client.stop())
        self._loop.close()
