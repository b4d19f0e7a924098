"""The protocol's messages, each handed to the file that does the work."""

import os
import signal
import sys
from contextlib import suppress
from operator import attrgetter
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ascemu.isa import InputError, plural

from . import navigation
from .actions import FIX_ALL, quick_fixes, workspace_edit
from .completion import complete
from .hover import hover
from .project import Project
from .settings import SECTION, Settings, is_for_others, own_section
from .signatures import signature_help
from .source import Source


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, because pygls would put partial changes at the wrong line after a form feed.
        super().__init__("ascemu", "", text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.project = Project(self)
        self.initial_settings: Any = None
        self.was_shut_down = False

    def client_has(self, capability: str) -> Any:
        try:
            return attrgetter(capability)(self.client_capabilities)
        except AttributeError:  # it left out a part on the way
            return None

    @property
    def takes_versioned_edits(self) -> bool:
        return bool(self.client_has("workspace.workspace_edit.document_changes"))

    def tell(self, kind: types.MessageType, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"ascemu: {message}"))

    def read(self, uri: str) -> Source:
        """Take an open file's text from pygls."""
        document = self.workspace.get_text_document(uri)
        file = to_fs_path(uri) or f"<{uri}>"
        source = Source(file, uri, document.source, document.version, self.workspace.position_codec)
        self.project.put(source)
        return source

    async def configure(self, configured: Any) -> None:
        """The workspace's settings go over those of the initialization."""
        project, root, refusal = self.project, self.workspace.root_path or os.getcwd(), ""
        try:
            settings = Settings(root, self.initial_settings, configured)
        except InputError as error:
            settings, refusal = Settings(root), f"the settings are refused, and no kernel is run: {error}"
        if (settings.given, refusal) == (project.settings.given, project.refusal):
            return
        if refusal:
            self.tell(types.MessageType.Error, refusal)
        project.configure(settings, refusal)
        await project.refresh()
        for unit in project.units.values():
            project.start_run(unit)

    async def ask_for_settings(self) -> None:
        if self.client_has("workspace.configuration"):
            with suppress(JsonRpcException):  # it has none
                question = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
                for answer in await self.workspace_configuration_async(question):
                    if answer is not None:
                        await self.configure(answer)


server = Server()


@server.feature(types.INITIALIZE)
async def _initialize(params: types.InitializeParams) -> None:
    server.initial_settings = own_section(params.initialization_options)
    await server.configure(None)


@server.feature(types.INITIALIZED)
async def _initialized(params: types.InitializedParams) -> None:
    await server.ask_for_settings()


@server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
async def _settings_changed(params: types.DidChangeConfigurationParams) -> None:
    if is_for_others(params.settings):
        await server.ask_for_settings()
    else:
        await server.configure(own_section(params.settings))


@server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    server.was_shut_down = True


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
async def _opened(params: types.DidOpenTextDocumentParams) -> None:
    source = server.read(params.text_document.uri)
    await server.project.refresh()
    if unit := server.project.units.get(source.uri):
        server.project.start_run(unit)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def _changed(params: types.DidChangeTextDocumentParams) -> None:
    server.read(params.text_document.uri)
    await server.project.refresh()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
async def _saved(params: types.DidSaveTextDocumentParams) -> None:
    project = server.project
    if source := project.opened.get(params.text_document.uri):
        project.touch(source)
        for unit in project.units.values():
            if unit.analysis.diagnostics:  # perhaps for want of this file
                project.touch(unit.main)
        await project.refresh()
        for unit in project.holders(source):
            project.start_run(unit)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
async def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.project.close(params.text_document.uri)
    await server.project.refresh()


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    cursor = await server.project.cursor(params.text_document.uri, params.position)
    kinds = server.client_has("text_document.hover.content_format") or [types.MarkupKind.PlainText]
    return hover(cursor, kinds[0]) if cursor else None


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
async def _completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    cursor = await server.project.cursor(params.text_document.uri, params.position)
    return complete(cursor) if cursor else []


@server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(trigger_characters=[" ", ",", "("]))
async def _signature_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    cursor = await server.project.cursor(params.text_document.uri, params.position)
    return signature_help(cursor) if cursor else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def _definition(params: types.DefinitionParams) -> types.Location | None:
    cursor = await server.project.cursor(params.text_document.uri, params.position)
    return navigation.definition(cursor) if cursor else None


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
async def _references(params: types.ReferenceParams) -> list[types.Location]:
    cursor = await server.project.cursor(params.text_document.uri, params.position)
    return navigation.references(cursor, params.context.include_declaration) if cursor else []


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    project, uri, wanted = server.project, params.text_document.uri, params.context.only
    if uri not in project.opened or (wanted and types.CodeActionKind.QuickFix not in wanted):
        return []
    source = project.opened[uri]
    for unit in project.holders(source):
        run = project.runs.get(unit.main.uri)
        if run and run.outcome.findings and unit.has_closed_files:  # another program may have changed them
            project.touch(unit.main)
    await project.refresh()
    lines = range(params.range.start.line, params.range.end.line + 1)
    actions = []
    for unit in project.holders(source):
        run = project.runs.get(unit.main.uri)
        if run and unit.has_texts_of(run.unit):
            findings = run.outcome.findings
            actions += quick_fixes(unit, findings, source, lines, project.now(unit), server.takes_versioned_edits)
    return actions


@server.command(FIX_ALL)
async def _fix_all(uri: str) -> None:
    project = server.project
    await project.refresh()
    if not (unit := project.units.get(uri)):
        server.tell(types.MessageType.Warning, f"nothing is inserted: {uri} is not open")
        return
    outcome = await project.runner.perform(unit, project.settings.timeout, mend=True)
    project.touch(unit.main)
    await project.refresh()
    current = project.units.get(uri)
    if outcome.failure or not current or not current.has_texts_of(unit):
        server.tell(types.MessageType.Warning, f"nothing is inserted: {outcome.failure or 'the text has changed'}")
        return
    if outcome.edits:
        edit = workspace_edit(current, outcome.edits, server.takes_versioned_edits)
        answer = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "ascemu fix"))
        if not answer.applied:
            server.tell(types.MessageType.Warning, "nothing is inserted: the editor refused the edit")
            return
    left = f"; no insertion mends {plural(len(outcome.findings), 'error')}" if outcome.findings else ""
    server.tell(types.MessageType.Info, f"inserted {plural(len(outcome.edits), 'line')}{left}")


def serve(version: str) -> int:
    """Until the client says exit, or closes our input. Gives the exit status that the protocol asks for."""
    # The protocol gets a descriptor of its own, and whatever else is printed goes to the client's log.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Unwinding would wait for the thread that reads our input. Workers end by themselves when we are gone.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.protocol.server_info.version = version
    server.start_io(sys.stdin.buffer, protocol)
    return 0 if server.was_shut_down else 1
