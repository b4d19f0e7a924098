"""The TextMate grammar, read by a small tokenizer on Python's `re`."""

import json
import re

import pytest
from ascemu.tools.reference.grammar import GRAMMAR, grammar
from ascemu.tools.reference.lookup import example
from ascemu.tools.reference.pages import REGENERATE

import ascemu

DOCUMENT = json.loads(GRAMMAR.read_text(encoding="utf-8"))


def rules_in(rule):
    for inner in rule.get("patterns", []):
        yield from rules_in(DOCUMENT["repository"][inner["include"][1:]]) if "include" in inner else [inner]


def tokens(text):
    """Each piece with its scope. The earliest match wins; at one place a rule's end does, and then the first rule."""
    found, stack = [], [DOCUMENT | {"name": None}]
    for line in text.split("\n"):
        column = 0
        while True:
            top = stack[-1]
            patterns = [(top["end"], None)] if "end" in top else []
            patterns += [(rule.get("match") or rule["begin"], rule) for rule in rules_in(top)]
            matches = [
                (match, rule) for pattern, rule in patterns if (match := re.compile(pattern).search(line, column))
            ]
            match, rule = min(matches, key=lambda pair: pair[0].start(), default=(None, None))
            found.append((line[column : match and match.start()], top.get("name")))
            if not match:
                break
            found.append((match[0], (rule or top).get("name")))
            captures = rule and (rule.get("captures") or rule.get("beginCaptures"))
            found += [(match[int(group)], capture["name"]) for group, capture in (captures or {}).items()]
            column = match.end()
            if not rule:
                stack.pop()
            elif "begin" in rule:
                stack.append(rule)
    return [(piece, scope.removesuffix(".ascemu")) for piece, scope in found if piece and scope]


def test_it_is_current_and_the_command_prints_it(cli):
    assert cli("lsp", "--grammar").out == grammar(REGENERATE), f"run {REGENERATE}"


@pytest.mark.parametrize(
    ("text", "piece", "scope"),
    [
        ("add: VAdd.F16 a, b", "add", "entity.name.label"),
        ("add: VAdd.F16 a, b", "VAdd", "keyword.other.mnemonic"),
        ("mad.f32.f16 c", ".f32.f16", "storage.type"),
        ("ld.gm.u32 X31, x32", "ld.gm", "keyword.other.mnemonic"),
        ("ld.gm.u32 X31, x32", "X31", "variable.language.register"),
        ("ld.gm.u32 X31, x32", "x32", "variable.other"),
        ("mov $1, add", "$1", "variable.language.register"),
        ("mov $1, add", "add", "variable.other"),
        ("mov x1, a ? b : c", "b", "variable.other"),
        ("vadds_mine xs", "vadds_mine", "entity.name.function.macro"),
        (".BUFFER xs, L0A, 32, slots=2", ".BUFFER", "keyword.control.directive"),
        (".BUFFER xs, L0A, 32, slots=2", "L0A", "storage.type.memory"),
        (".BUFFER xs, L0A, 32, slots=2", "slots", "variable.parameter"),
        (".bufer xs", ".bufer", "invalid.illegal.directive"),
        (".macro fill.T dst, count=N", ".T", "variable.parameter"),
        (".macro fill.T dst, count=N", "dst", "variable.parameter"),
        (".macro fill.T dst, count=N", "N", "variable.other"),
        ("set_flag(pipe_v, mte3, event_id0);", "pipe_v", "support.constant.pipe"),
        ("set_flag(pipe_v, mte3, event_id0);", "mte3", "support.constant.pipe"),
        ("set_flag(pipe_v, mte3, event_id0);", "event_id0", "support.constant"),
        (".vf\nvlds.f32 v0, 0, a1, NORM", "a1", "variable.language.register"),
        (".vf\nvlds.f32 v0, 0, a1, NORM", "NORM", "support.constant"),
        (".vf\n.endvf\nvadd.f16 a1, b, c", "a1", "variable.other"),
        (".vf\n.endvf", ".endvf", "keyword.control.directive"),
        (".chip 950pr", ".chip", "keyword.control.directive"),
        ("get_buf MTE2, 0, 0", "MTE2", "support.constant.pipe"),
        ("mov x1, M", "M", "variable.other"),
        ("mov x1, ATOMIC_SUM + atomic_sum", "ATOMIC_SUM", "support.constant"),
        ("mov x1, ATOMIC_SUM + atomic_sum", "atomic_sum", "variable.other"),
        ("mov x1, sizeof(f16)", "sizeof", "support.function"),
        ("mov x1, sizeof(f16)", "f16", "storage.type"),
        ("mov x1, 0xFF_00ull", "0xFF_00ull", "constant.numeric"),
        ("mov x1, -1.5e-3f", "1.5e-3f", "constant.numeric"),
        ('printf "a;b\\n"', "a;b", "string.quoted.double"),
        ('printf "a;b\\n"', "\\n", "constant.character.escape"),
        ("halt ; a", "; a", "comment.line.semicolon"),
        ("halt // a", "// a", "comment.line.double-slash"),
        ("#define N", "#define N", "comment.line.number-sign"),
        ("halt /* a\nmov\n*/ ret", "mov", "comment.block"),
        ("halt /* a\nmov\n*/ ret", "ret", "keyword.other.mnemonic"),
        ("mov x1, \\ ; c\n add\nret", "add", "variable.other"),
        ("mov x1, \\ ; c\n add\nret", "ret", "keyword.other.mnemonic"),
    ],
)
def test_scopes(text, piece, scope):
    assert [its_scope for its_piece, its_scope in tokens(text) if its_piece == piece] == [scope]


def test_every_mnemonic_is_known_in_its_example():
    arch = ascemu.load_chip().arch
    for mnemonic, instruction in arch.instructions.items():
        assert (mnemonic, "keyword.other.mnemonic") in tokens(example(arch, instruction))
