"""From the text of one line, without comments, to its syntax."""

import re
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from ascemu.isa import REGISTERS, WORD, Columns, Register, chip_names, private_cache, signed

from . import habits, limits
from .problems import Problem
from .syntax import Apply, Field, Name, Node, Parsed, apply, names_in, size_of

REGISTER_NAMES = {f"{x}{number}": Register(number) for x in "xX" for number in range(REGISTERS)}
STRING = r'"(?:[^"\\\n]|\\.)*"'
_INTEGER = r"(?i)(0x[0-9a-f_]+|0b[01_]+|[0-9][0-9_]*)(?:ul{0,2}|l{1,2}u?)?"
_FLOAT = r"(?i)((?:[0-9]+\.[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|[0-9]+e[-+]?[0-9]+)f?"
_PLAIN_INTEGER = re.compile(r"(?<![\w.$])(?<![eE][-+])(0x[0-9a-fA-F]{1,15}|[1-9][0-9]{0,17}|0)(?![\w.])")
_CALL = re.compile(r"(\s*(?:[\w.]+\s*:\s*)*[^\W\d][\w.]*\s*)\((.*)\)")
_ESCAPES = dict(zip("ntr0abefv\\\"'", "\n\t\r\0\a\b\x1b\f\v\\\"'", strict=True))
_LOOKALIKES = {"、": ",", "。": ".", "“": '"', "”": '"', "【": "[", "】": "]", "−": "-", "–": "-", "—": "-", "×": "*"}
_HINTS = {
    '"': 'a string ends with another " on the same line',
    "'": "strings take double quotes",
    "\\": "a macro's parameter is used by its plain name, and only a \\ at the end of a line continues it",
    "{": "an array operand is written as its elements, separated by commas",
}


def _span(token: Token) -> Columns:
    start = token.start_pos or 0
    return start, start + len(token)


def _number(text: str) -> int | float:
    if match := re.fullmatch(_FLOAT, text):
        return float(match[1])
    if match := re.fullmatch(_INTEGER, text):
        digits = match[1].lower().replace("_", "")
        base = {"0x": 16, "0b": 2}.get(digits[:2], 10)
        if len(digits) > 100 or (value := int(digits, base)) > WORD:
            raise Problem("this number does not fit in 64 bits")
        return signed(value)
    raise ValueError(text)


def _unescape(match: re.Match[str]) -> str:
    if len(match[1]) > 1:
        return chr(int(match[1][1:], 16))
    if match[1] not in _ESCAPES:
        raise Problem(f"a string cannot hold the escape {match[0]}", "write \\\\ for a backslash")
    return _ESCAPES[match[1]]


class _Reducer(Transformer[Token, Any]):
    """Called as the parser reduces, so that no parse tree is built."""

    def head(self, parts: list[Any]) -> tuple[list[Token], tuple[Any, ...]]:
        return (parts[:-1], parts[-1]) if parts and isinstance(parts[-1], tuple) else (parts, ())

    def label(self, parts: list[Token]) -> Token:
        return parts[0]

    def instruction(self, parts: list[Any]) -> tuple[Any, ...]:
        return parts[0], None, parts[1]

    def macro(self, parts: list[Any]) -> tuple[Any, ...]:
        return tuple(parts)

    def positional(self, parts: list[Any]) -> Field:
        return self.named(["", *parts])

    def named(self, parts: list[Any]) -> Field:
        key, node, bound = parts
        return Field(str(key), node, bound, (0, 0), names_in(node, bound))

    def choice(self, parts: list[Node]) -> Node:
        return apply("?", tuple(parts))

    def binary(self, parts: list[Any]) -> Node:
        return apply(str(parts[1]), (parts[0], parts[2]))

    def unary(self, parts: list[Any]) -> Node:
        return apply(str(parts[0]), (parts[1],))

    def group(self, parts: list[Node]) -> Node:
        return parts[0]

    def number(self, parts: list[Token]) -> Node:
        try:
            return _number(parts[0])
        except ValueError:
            if parts[0].lower() in chip_names(with_aliases=True):
                return str(parts[0])
            help = "numbers look like 42, 0x2a, 0b101 or 1.5e-3, and a name cannot start with a digit"
            raise Problem(f"{parts[0]} is not a number", help, columns=_span(parts[0])) from None

    def string(self, parts: list[Token]) -> Node:
        return re.sub(r"\\(x[0-9a-fA-F]{2}|.)", _unescape, parts[0][1:-1])

    def temporary(self, parts: list[Token]) -> Node:
        if len(parts[0]) > 9 or int(parts[0][1:]) >= limits.TEMPORARIES:
            raise Problem(f"the temporaries are $0 to ${limits.TEMPORARIES - 1}", columns=_span(parts[0]))
        return Register(REGISTERS + int(parts[0][1:]))

    def name(self, parts: list[Token]) -> Node:
        return Name(str(parts[0]))

    def slot(self, parts: list[Any]) -> Node:
        return apply("[", (Name(str(parts[0])), parts[1]))

    def call(self, parts: list[Any]) -> Node:
        return apply("(", tuple(part for part in parts[1:] if part is not None), str(parts[0]))

    def keyword(self, parts: list[Any]) -> Node:
        return apply("=", (parts[1],), str(parts[0]))


def _cache_file(grammar: str) -> str | bool:
    """Where Lark may keep its tables. They are a pickle, so only a folder that nobody else can write will do."""
    if (folder := private_cache()) is None:
        return False
    return str(
        folder / f"grammar-{zlib.crc32(grammar.encode()):08x}-{lark.__version__}-{sys.implementation.cache_tag}.cache"
    )


def _load(start: list[str], transformer: Transformer[Token, Any], more: str = "") -> Lark:
    grammar = (Path(__file__).parent / "grammar.lark").read_text(encoding="utf-8") + more
    options: dict[str, Any] = {"parser": "lalr", "lexer": "basic", "start": start, "transformer": transformer}
    try:
        return Lark(grammar, cache=_cache_file(grammar), **options)
    except OSError:
        return Lark(grammar, **options)


@cache
def _lark() -> Lark:
    return _load(["head", "operand"], _Reducer())


def expression_parser(transformer: Transformer[Token, Any], changes: str = "") -> Lark:
    """For a tool with the assembler's expressions and its own meaning for them. `changes` are added to the grammar.

    It has tables of its own, so that the changes cost the assembler nothing.
    """
    return _load(["expression"], transformer, changes)


def _check_characters(code: str) -> None:
    """Name what an input method or a word processor put in place of plain punctuation."""
    for column, letter in enumerate(re.sub(STRING, lambda match: " " * len(match[0]), code)):
        plain = _LOOKALIKES.get(letter) or unicodedata.normalize("NFKC", letter)
        if " " <= letter <= "~" or letter == "\t" or (letter.isalpha() and not plain.isascii()):
            continue
        name = unicodedata.name(letter, "control character").lower().replace("fullwidth", "full-width")
        help = "delete it"
        if plain.isascii() and plain.isprintable():
            help = "write a plain space instead" if plain == " " else f"write the ASCII {plain!r} instead"
        message = (
            f"{'an' if name[0] in 'aeio' else 'a'} {name} (U+{ord(letter):04X}) can only be in a comment or a string"
        )
        raise Problem(message, help, columns=(column, column + 1))


def _pieces(code: str) -> list[str]:
    """The line cut at the commas that separate operands."""
    if "(" not in code and '"' not in code:
        return code.split(",")
    pieces, start, depth = [], 0, 0
    for match in re.finditer(STRING + "|[(),]", code):
        depth += (match[0] == "(") - (match[0] == ")")
        if match[0] == "," and depth <= 0:
            pieces.append(code[start : match.start()])
            start = match.end()
    return [*pieces, code[start:]]


def _without_call_parentheses(code: str) -> str:
    """`vadd.f16(z, x, y)`, as C has it. They are blanked, so that columns stay as they are."""
    if not (match := _CALL.fullmatch(code)):
        return code
    depth = 0
    for sign in re.findall(STRING + "|[()]", match[2]):
        if (depth := depth + (sign == "(") - (sign == ")")) < 0:  # as in `mov (x1), (2)`
            return code
    return code if depth else f"{match[1]} {match[2]}"


def _explain(error: UnexpectedInput, text: str) -> Problem:
    if isinstance(error, UnexpectedCharacters):
        start = error.pos_in_stream or 0
        return Problem(f"unexpected {error.char!r}", _HINTS.get(error.char, ""), columns=(start, start + 1))
    if not isinstance(error, UnexpectedToken) or error.token.type == "$END":
        bare = re.sub(STRING, "", text)
        missing = [f"a {pair[1]!r}" for pair in ("()", "[]", "?:") if bare.count(pair[0]) > bare.count(pair[1])]
        what = missing[0] if missing and "NUMBER" not in getattr(error, "expected", ()) else "a value"
        return Problem(f"{what} is missing after this", columns=(len(text) - 1, len(text)))
    token, help = error.token, ""
    if habit := habits.syntax_help(re.sub(STRING, "", text)[:200]):  # its searches are quadratic
        help = habit
    elif not text[: token.start_pos].strip() and "NUMBER" not in error.expected:
        help = "a line starts with a label, an instruction or a directive"
    elif token.type in ("NAME", "NUMBER", "STRING", "TEMPORARY"):
        help = "is a comma missing before it?"
    elif token == "=":
        help = "a constant is defined with .equ NAME, VALUE, and equality is tested with =="
    elif token == "[":
        help = "addresses and shapes are written without brackets"
    elif token == ":":
        help = "a named operand is written NAME=VALUE"
    return Problem(f"unexpected {str(token)!r}", help, columns=_span(token))


def _refill(node: Node, numbers: Iterator[int]) -> Node:
    if isinstance(node, Apply):
        return Apply(node.operator, tuple([_refill(part, numbers) for part in node.parts]), *node[2:])
    return next(numbers) if isinstance(node, str) else node


class Parser:
    """Remembers the lines and the operands that it has seen."""

    def __init__(self) -> None:
        self.registers: set[int] = set()
        """Every register and temporary that the source spells out."""
        self.names: set[str] = set()
        self._lines: dict[str, Parsed] = {}
        self._operands: dict[tuple[str, int], Field] = {}
        self._results: dict[tuple[str, str], Any] = {}

    def line(self, code: str) -> Parsed:
        if (parsed := self._lines.get(code)) is None:
            parsed = self._lines[code] = self._line(code)
        return parsed

    def expression(self, text: str) -> Field:
        self._check(text)
        field = self._operand(text, 0)
        if field.key or field.bound:
            raise Problem("this is not an expression")
        return field

    def _check(self, code: str) -> None:
        if len(code) > limits.LINE_LENGTH:
            raise Problem(f"this line is longer than {limits.LINE_LENGTH} characters", columns=(0, 1))
        if not (code.isascii() and code.replace("\t", " ").isprintable()):
            _check_characters(code)
        if "$" in code:
            self.registers.update(REGISTERS + int(number) for number in re.findall(r"\$([0-9]{1,8})", code))

    def _line(self, code: str) -> Parsed:
        self._check(code)
        head, *rest = _pieces(_without_call_parentheses(code) if code.endswith(")") else code)
        labels, statement = self._parse(head.rstrip(), "head", 0)
        word, title, first = statement or (None, None, None)
        fields = [Field("", Name(str(title)), None, _span(title), frozenset())] if title else []
        if first:
            start = len(head) - len(head[_span(title or statement[0])[1] :].lstrip())
            fields.append(self._place(first, start, len(head.rstrip())))
        offset = len(head) + 1
        if rest and not fields:
            raise Problem("unexpected ','", "no comma goes before the first operand", columns=(offset - 1, offset))
        for piece in rest:
            fields.append(self._operands.get((piece, offset)) or self._operand(piece, offset))
            offset += len(piece) + 1
        names = tuple((str(label), _span(label)) for label in labels)
        size = sum([size_of(field.node) for field in fields])
        return Parsed(names, str(word or ""), _span(word) if word else (0, 0), tuple(fields), size)

    def _operand(self, piece: str, offset: int) -> Field:
        text = piece.strip()
        if not text:
            raise Problem("an operand is missing after this comma", columns=(max(offset - 1, 0), offset))
        start = offset + piece.index(text[0])
        field = self._operands[piece, offset] = self._place(
            self._parse(text, "operand", start), start, start + len(text)
        )
        return field

    def _place(self, field: Field, start: int, end: int) -> Field:
        for name in field.names - self.names:
            self.names.add(name)
            if name in REGISTER_NAMES:
                self.registers.add(REGISTER_NAMES[name].number)
        return Field(field.key, field.node, field.bound, (start, end), field.names)

    def _parse(self, text: str, rule: str, offset: int) -> Any:
        """Unrolled code differs mostly in its integers, so the shape around them is parsed, and they are put back."""
        if (text, rule) in self._results or '"' in text or len(parts := _PLAIN_INTEGER.split(text)) == 1:
            return self._parse_exactly(text, rule, offset)
        try:
            shape = self._parse_exactly('""'.join(parts[::2]), rule, offset)
        except Problem:
            return self._parse_exactly(text, rule, offset)  # for the right columns
        field = shape if rule == "operand" else shape[1][2]
        numbers = iter([int(digits, 0) for digits in parts[1::2]])
        node = _refill(field.node, numbers)
        bound = None if field.bound is None else _refill(field.bound, numbers)
        field = Field(field.key, node, bound, field.columns, field.names)
        result = self._results[text, rule] = field if rule == "operand" else (shape[0], (*shape[1][:2], field))
        return result

    def _parse_exactly(self, text: str, rule: str, offset: int) -> Any:
        if (text, rule) not in self._results:
            try:
                self._results[text, rule] = _lark().parse(text, rule)
            except (UnexpectedInput, Problem) as error:
                problem = error if isinstance(error, Problem) else _explain(error, text)
                start, end = problem.columns or (len(text) - len(text.lstrip()), len(text))
                problem.columns = (start + offset, end + offset)
                raise problem from None
        return self._results[text, rule]


def salvage(code: str) -> Parsed:
    """The labels, the first word and the names of a line that has a syntax error."""
    code = unicodedata.normalize("NFKC", code[: limits.LINE_LENGTH])
    match = re.match(r"\s*((?:[\w.]+\s*:\s*)*)([\w.]*)(.*)", code, re.DOTALL)
    assert match
    labels = tuple((label, (0, 0)) for label in re.findall(r"[\w.]+", match[1]))
    fields = tuple(Field("", Name(name), None, (0, 0), frozenset()) for name in re.findall(r"[\w.]+", match[3]))
    return Parsed(labels, match[2], match.span(2), fields, broken=True)
