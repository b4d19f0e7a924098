"""A finding's fix as a code action, and inserted lines as the protocol's edits."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from lsprotocol import types

from ascemu.isa import Diagnostic, Edit

from .diagnostics import show
from .source import Source
from .unit import Unit

FIX_ALL = "ascemu.fix"
"""A command, with the kernel's URI. It takes many runs, so it is worked out only once it is chosen."""


def quick_fixes(
    unit: Unit, findings: Iterable[Diagnostic], source: Source, lines: range, now: Mapping[str, Source], versioned: bool
) -> list[types.CodeAction]:
    """For the findings that are shown on some lines of a file. They must be of the unit's very texts."""
    actions = []
    for finding in findings:
        shown = [it.diagnostic for it in show(unit, finding, now) if it.source.path == source.path]
        here = [diagnostic for diagnostic in shown if diagnostic.range.start.line in lines]
        if finding.fix and here:
            edit = workspace_edit(unit, finding.fix, versioned)
            actions.append(types.CodeAction(_title(finding), types.CodeActionKind.QuickFix, here, edit=edit))
    if actions:
        title = f"Insert all flags and barriers that {unit.main.name} lacks"
        command = types.Command(title, command=FIX_ALL, arguments=[unit.main.uri])
        actions.append(types.CodeAction(title, types.CodeActionKind.QuickFix, command=command))
    return actions


def _title(finding: Diagnostic) -> str:
    mnemonics = dict.fromkeys(edit.text.split()[0] for edit in finding.fix)
    lines = " and ".join(map(str, dict.fromkeys(finding.lines)))
    noun = "lines" if len(set(finding.lines)) > 1 else "line"
    return f"Insert {' and '.join(mnemonics)} for the {finding.code} of {noun} {lines}"


def workspace_edit(unit: Unit, edits: Iterable[Edit], versioned: bool) -> types.WorkspaceEdit:
    """A client that takes `versioned` edits refuses them if the text has changed meanwhile."""
    inserted: dict[Source, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for edit in edits:
        inserted[unit.sources[edit.file or unit.main.file]][edit.before_line - 1].append(edit.text)
    changes = {
        source: [_insertion(source, line, texts) for line, texts in places.items()]
        for source, places in inserted.items()
    }
    if not versioned:
        return types.WorkspaceEdit(changes={source.uri: own for source, own in changes.items()})
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(source.uri, source.version), [*own])
            for source, own in changes.items()
        ]
    )


def _insertion(source: Source, line: int, texts: list[str]) -> types.TextEdit:
    text = source.line_end.join(texts)
    if line < len(source.lines):
        return types.TextEdit(source.range(line, 0, 0), text + source.line_end)
    last, end = len(source.lines) - 1, len(source.lines[-1])  # it has no line end
    return types.TextEdit(source.range(last, end, end), source.line_end + text)
