"""The TextMate grammar of the assembly language, generated from the definitions.

Its patterns keep to what Oniguruma and Python's `re` have in common.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ascemu.asm import Vocabulary, analyse
from ascemu.isa import REGISTERS, Architecture, LaneForm, Pipe, first_chips, lanes

GRAMMAR = Path(__file__).with_name("ascemu.tmLanguage.json")
Rule = dict[str, Any]
Vocabularies = Mapping[Architecture, Vocabulary]
"""A grammar cannot read `.chip`, so it knows the words of all chips."""

_NAME = r"\.?[^\W\d][\w.]*"
_START, _END = r"(?<![\w.$])", r"(?![\w.])"
_SUFFIX = r"((?:\.\w*)*)"
_NUMBER = (
    r"(?i:(?:0x[0-9a-f_]+|0b[01_]+|[0-9][0-9_]*)(?:ul{0,2}|l{1,2}u?)?"
    r"|(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|[0-9]+e[-+]?[0-9]+)f?)"
)
# A block comment that runs on to the next line ends the statement too.
_STATEMENT_END = r"$|(?=/\*(?!.*\*/))"


def _one_of(words: Iterable[str], *, any_case: bool = False) -> str:
    """Longer words come first, so that a dotted mnemonic is not taken for a shorter one with a suffix."""
    choices = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
    return f"(?i:{choices})" if any_case else f"(?:{choices})"


def _token(scope: str, pattern: str) -> Rule:
    return {"name": f"{scope}.ascemu", "match": pattern}


def _word(scope: str, pattern: str) -> Rule:
    return _token(scope, f"{_START}(?:{pattern}){_END}")


def _scopes(*scopes: str) -> Rule:
    """For the groups of a pattern, in order."""
    return {str(number): {"name": f"{scope}.ascemu"} for number, scope in enumerate(scopes, 1)}


def _statement(head: str, scopes: Rule, *first: Rule) -> Rule:
    """`first` are rules for its operands that win over the usual ones."""
    patterns = [*first, {"include": "#operands"}]
    return {"begin": head + _END, "beginCaptures": scopes, "end": _STATEMENT_END, "patterns": patterns}


def _functions(arch: Architecture, label: Rule) -> Iterator[Rule]:
    """Only inside one are `v0` and `NORM` special."""
    on_registers = [it for it in arch.instructions.values() if issubclass(it.forms[0], LaneForm)]
    registers = (name for file in lanes.FILES for name in lanes.names(file))
    statement = _statement(
        f"({_one_of((it.mnemonic for it in on_registers), any_case=True)}){_SUFFIX}",
        _scopes("keyword.other.mnemonic", "storage.type"),
        _word("variable.language.register", _one_of(registers, any_case=True)),
        _word("support.constant", _one_of(arch.keywords)),
    )
    for name in sorted({name for it in on_registers for name in it.within}):
        yield {
            "begin": rf"((?i:\.{name})){_END}",
            "beginCaptures": _scopes("keyword.control.directive"),
            "end": rf"(?=(?i:\.end{name}){_END})",
            "patterns": [{"include": "#comments"}, label, statement, {"include": "#statements"}],
        }


def _statements(vocabularies: Vocabularies) -> list[Rule]:
    instructions = [it for arch in vocabularies for it in arch.instructions.values()]
    with_pipes = {
        it.mnemonic for it in instructions for form in it.forms for operand in form.operands if operand.role == "pipe"
    }
    others = {it.mnemonic for it in instructions} - with_pipes
    directives = {word for vocabulary in vocabularies.values() for word in vocabulary.directives}
    spaces = {space for arch in vocabularies for space in arch.alignment}
    instruction = _scopes("keyword.other.mnemonic", "storage.type")
    memories = _word("storage.type.memory", _one_of(spaces, any_case=True))
    return [
        _statement(
            rf"((?i:\.macro))[ \t]+([^\W\d]\w*){_SUFFIX}",
            _scopes("keyword.control.directive", "entity.name.function.macro", "variable.parameter"),
            _word("variable.parameter", rf"{_NAME}(?=\s*(?:[,=;#\\]|//|/\*|$))"),
            {"begin": "=", "end": rf"(?=,)|{_STATEMENT_END}", "patterns": [{"include": "#operands"}]},
        ),
        _statement(r"((?i:\.buffer))", _scopes("keyword.control.directive"), memories),
        _statement(f"({_one_of(directives, any_case=True)})", _scopes("keyword.control.directive")),
        _statement(r"(\.[\w.]+)", _scopes("invalid.illegal.directive")),
        _statement(
            f"({_one_of(with_pipes, any_case=True)}){_SUFFIX}",
            instruction,
            _word("support.constant.pipe", _one_of(Pipe.__members__, any_case=True)),
        ),
        _statement(f"({_one_of(others, any_case=True)}){_SUFFIX}", instruction),
        # What a macro expects is not known here, and in lower case these are likelier to be symbols.
        _statement(
            rf"([^\W\d]\w*){_SUFFIX}",
            _scopes("entity.name.function.macro", "storage.type"),
            _word("support.constant.pipe", _one_of(Pipe.__members__)),
        ),
    ]


def _operands(vocabularies: Vocabularies) -> list[Rule]:
    pipes = {f"PIPE_{name}" for name in Pipe.__members__}
    caseless = {name for it in vocabularies.values() for name in it.caseless}
    exact = {name for arch, it in vocabularies.items() for name in (*it.constants, *arch.core_counts)} - caseless
    functions = {name for it in vocabularies.values() for name in it.functions}
    types = {name for arch in vocabularies for name in arch.types}
    registers = _one_of((f"x{number}" for number in range(REGISTERS)), any_case=True)
    return [
        {"include": "#comments"},
        {
            "begin": r"\\(?=\s*(?:[;#]|//|/\*|$))",
            "beginCaptures": {"0": {"name": "punctuation.separator.continuation.ascemu"}},
            "end": "^",
            "patterns": [{"include": "#comments"}],
        },
        {
            "name": "string.quoted.double.ascemu",
            "begin": '"',
            "end": '"|$',
            "patterns": [_token("constant.character.escape", r"\\(?:x[0-9a-fA-F]{2}|.)")],
        },
        _word("variable.parameter", rf"{_NAME}(?=\s*=(?!=))"),
        _word("support.function", rf"{_one_of(functions)}(?=\s*\()"),
        _word("variable.language.register", rf"{registers}|\$[0-9]+"),
        _word("support.constant.pipe", _one_of(pipes, any_case=True)),
        _word("support.constant", f"{_one_of(caseless - pipes, any_case=True)}|{_one_of(exact)}"),
        _word("storage.type", _one_of(types, any_case=True)),
        _word("constant.numeric", _NUMBER),
        _word("variable.other", _NAME),
        _token("keyword.operator", r"[-+*/%<>=!&|^~?:@]"),
        _token("punctuation.separator", ","),
    ]


def grammar(regenerate: str) -> str:
    """As JSON. `regenerate` is the command that writes it anew."""
    vocabularies = {arch: analyse("", chip=chip).vocabulary for arch, chip in first_chips().items()}
    comments = [
        _token("comment.line.semicolon", ";.*"),
        _token("comment.line.double-slash", "//.*"),
        _token("comment.line.number-sign", "#.*"),
        {"name": "comment.block.ascemu", "begin": r"/\*", "end": r"\*/"},
    ]
    label = {"match": rf"({_NAME})\s*(:)", "captures": _scopes("entity.name.label", "punctuation.separator")}
    functions = [rule for arch in vocabularies for rule in _functions(arch, label)]
    repository = {"comments": comments, "statements": _statements(vocabularies), "operands": _operands(vocabularies)}
    document = {
        "comment": f"Generated from the definitions in isa/ by `{regenerate}`.",
        "name": "Ascend assembly",
        "scopeName": "source.ascemu",
        "fileTypes": ["s", "inc"],
        "patterns": [{"include": "#comments"}, label, *functions, {"include": "#statements"}],
        "repository": {name: {"patterns": rules} for name, rules in repository.items()},
    }
    return json.dumps(document, indent=2) + "\n"
