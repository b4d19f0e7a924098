"""From the vendor's dialect, preprocessed, to plain C++. Every line keeps its number."""

import json
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ascemu.isa import ALIGNMENT, Space

from .kinds import MARKS, Kind, declared_kind
from .prototypes import prototypes

PRELUDE_MARK = "ASCEMU_INTRINSICS"

_SPACES = {
    "__ubuf__": Space.UB, "__cbuf__": Space.L1, "__ca__": Space.L0A, "__cb__": Space.L0B, "__cc__": Space.L0C,
    "__biasbuf__": Space.BT, "__fbuf__": Space.FB,
}  # fmt: skip
_ON_CHIP = "|".join(_SPACES)
_LINE_MARK = re.compile(r'^# (\d+) "(.*)"([ \d]*)$', re.MULTILINE)
_LITERAL = re.compile(
    r"""R"([^(\s"]{0,16})\(.*?\)\1"|"(?:[^"\\\n]|\\.)*"|(?<!\w)\d\w*(?:'\w+)+|'(?:[^'\\\n]|\\.)+'|\n\#[^\n]*""",
    re.DOTALL,
)
_BRACKET = re.compile(r"[][(){}]")
_DROPPED = re.compile(
    rf"\b(?:__gm__|{_ON_CHIP}|__global__|(?:__)?always_inline(?:__)?)\b|{MARKS}"
    r"|\[\s*(?:host\s*,\s*)?aicore\s*(?:,\s*host\s*)?\]"
    r"|(?:\binline\s+)?\buint32_t\s+get_block_idx\s*\(\s*\)\s*;"
)
_TYPE = r"[\w\s:,<>]*"
_POINTER_TO_UB = re.compile(rf"(?:const\s+|volatile\s+)*__ubuf__\b{_TYPE}\*(?:\s|const\b|__restrict\w*)*")
_UB_ALIAS = re.compile(
    rf"\busing\s+(\w+)\s*=\s*{_POINTER_TO_UB.pattern};|\btypedef\s+{_POINTER_TO_UB.pattern}(\w+)\s*;"
)
_EXPRESSION = re.compile(r"\s*(?!(?:const|noexcept|override|requires|final|__attribute__)\b|->)(?:[\w(&*+~-]|::)")
_ARRAY = re.compile(
    rf"(?<=[;{{}}])\s*((?:(?:static|extern|volatile)\s+)*)({_ON_CHIP})\s+([\w\s:<>]+?)\s+"
    r"((?:\w+\s*(?:\[[^\];]*\]\s*)+,?\s*)+);"
)
_ASM = re.compile(r"\b(?:asm|__asm__|__asm)\b\s*(?:volatile|__volatile__)?\s*\(")


class Function(NamedTuple):
    """A kernel that a file defines."""

    name: str
    kind: Kind
    parameters: tuple[str, ...]
    """Their names; empty for one that has none."""


class Rewritten(NamedTuple):
    text: str
    kernels: list[Function]


class DialectError(Exception):
    def __init__(self, message: str, file: str, line: int) -> None:
        super().__init__(message)
        self.file, self.line = file, line


def has_device_code(text: str) -> bool:
    """Of a file that was preprocessed without the prelude."""
    return PRELUDE_MARK in text or bool(re.search(r"\b__(global|gm|ubuf|aicore)__\b|(?<!operator)<<<", _code(text)))


def rewrite(text: str, default: Kind) -> Rewritten:
    """`default` is the kind of a kernel when neither it nor its file states one."""
    source = _Source(text)
    kernels = list(source.kernels(default))
    source.launches()
    source.casts()
    source.arrays()
    source.assembly()
    source.specializations()
    for match in _DROPPED.finditer(source.code):
        source.replace(match.start(), match.end(), "")
    if (at := source.code.find(PRELUDE_MARK)) >= 0:
        source.replace(at, at + len(PRELUDE_MARK), prototypes(set(re.findall(r"\w+", source.code))))
    return Rewritten(source.edited(), kernels)


def _code(text: str) -> str:
    """The text with spaces for literals, directives and system headers, so that patterns see only code."""
    parts, start, is_system = [], 0, True
    for mark in (*_LINE_MARK.finditer(text), None):
        part = text[start : mark.start() if mark else len(text)]
        parts.append(" " * len(part) if is_system else _LITERAL.sub(lambda match: " " * len(match[0]), part))
        if mark:
            parts.append(" " * len(mark[0]))
            start, is_system = mark.end(), "3" in mark[3].split()
    return "".join(parts)


class _Source:
    def __init__(self, text: str) -> None:
        self.text, self.code = text, _code(text)
        self.edits: list[tuple[int, int, str]] = []
        self.marks = list(_LINE_MARK.finditer(text))

    def replace(self, start: int, end: int, new: str) -> None:
        self.edits.append((start, end, new))

    def edited(self) -> str:
        """An edit inside another is dropped."""
        parts, done = [], 0
        for start, end, new in sorted(self.edits, key=lambda edit: (edit[0], edit[1] > edit[0], -edit[1])):
            if start >= done:
                lines = re.findall(r"\n(?:#[^\n]*)?", self.text[start:end])
                parts += [self.text[done:start], new, *lines]
                done = end
        return "".join([*parts, self.text[done:]])

    def place(self, at: int) -> tuple[str, int]:
        mark = self.marks[bisect_right(self.marks, at, key=lambda mark: mark.start()) - 1]
        return mark[2], int(mark[1]) + self.text.count("\n", mark.end(), at) - 1

    def closing(self, at: int) -> int:
        """The position of the bracket that closes the one at a position."""
        depth = 0
        for match in _BRACKET.finditer(self.code, at):
            depth += 1 if match[0] in "([{" else -1
            if depth == 0:
                return match.start()
        raise DialectError(f"this {self.code[at]!r} is never closed", *self.place(at))

    def before(self, at: int) -> int:
        """The position past the last character before one that is not a space."""
        while at and self.code[at - 1].isspace():
            at -= 1
        return at

    def word_before(self, at: int) -> str:
        start = end = self.before(at)
        while start and (self.code[start - 1].isalnum() or self.code[start - 1] == "_"):
            start -= 1
        return self.code[start:end]

    def kernels(self, default: Kind) -> Iterator[Function]:
        """Each kernel first tells the runtime its name and kind."""
        code = self.code
        stated = re.search(r"\bKERNEL_TASK_TYPE_DEFAULT\s*\([^)]*\)", code)
        declared: dict[str, Kind] = {}
        for match in re.finditer(r"\b__global__\b", code):
            start = max(code.rfind(char, 0, match.start()) for char in ";}") + 1
            opening = code.find("(", match.end())
            while (
                opening >= 0 and self.word_before(opening).startswith("__") and self.word_before(opening).endswith("__")
            ):
                opening = code.find("(", self.closing(opening))
            body = re.compile("[{;]").search(code, self.closing(opening)) if opening >= 0 else None
            if not body:
                raise DialectError("__global__ must begin a function", *self.place(match.start()))
            name = self.word_before(
                self.callee(opening) + len(re.split(r"[\s<]", code[self.callee(opening) : opening])[0])
            )
            end = self.closing(body.start()) if body[0] == "{" else body.start()
            try:
                kind = declared_kind(code[start:end]) or declared.get(name) or (stated and declared_kind(stated[0]))
            except ValueError as error:
                raise DialectError(str(error), *self.place(match.start())) from None
            if kind:
                declared[name] = kind
            if body[0] == "{":
                self.replace(body.end(), body.end(), f' if (::ascemu::enter(__func__, "{kind or default}")) return;')
                yield Function(name, kind or default, _names(code[opening + 1 : self.closing(opening)]))

    def callee(self, end: int) -> int:
        """Where the name that ends at a position starts, with its namespaces and template arguments."""
        code, at = self.code, self.before(end)
        while True:
            if code[at - 1] in ">)":
                angles = rounds = 0
                while at:
                    at -= 1
                    rounds += (code[at] == ")") - (code[at] == "(")
                    angles += 0 if rounds else (code[at] == ">") - (code[at] == "<")
                    if angles == rounds == 0:
                        break
                if code[at] == "(":
                    return at
                at = self.before(at)
            at -= len(self.word_before(at))
            if not code.endswith("::", 0, self.before(at)):
                return at
            at = self.before(at) - 2
            if not (code[at - 1].isalnum() or code[at - 1] in "_>"):
                return at

    def launches(self) -> None:
        for match in re.finditer("<<<", self.code):
            if self.word_before(match.start()) == "operator":
                continue
            end = re.compile(r">>>(?=\s*\()|;").search(self.code, match.end())
            if not end or end[0] == ";":
                raise DialectError(
                    "a launch reads kernel<<<blocks, nullptr, stream>>>(...)", *self.place(match.start())
                )
            start = self.callee(match.start())
            site = zlib.crc32(repr(self.place(start)).encode())
            callee = _DROPPED.sub("", re.sub(r"\n(?:#.*)?", " ", self.text[start : match.start()]))
            probe = f"[](auto ascemu_f) -> decltype(ascemu_f({callee})) {{ throw; }}"
            self.replace(start, start, f"::ascemu::launcher<{site}>({probe}, [](auto&... ascemu_args) {{ ")
            self.replace(match.start(), match.end(), "(ascemu_args...); }, ")
            self.replace(end.start(), end.end(), ")")

    def casts(self) -> None:
        """A cast to a UB pointer moves an address into the window, where the pointer can be dereferenced."""
        aliases = {match[1] or match[2] for match in _UB_ALIAS.finditer(self.code)} - {"type"}
        target = "|".join([_POINTER_TO_UB.pattern, *(rf"{alias}\s*" for alias in sorted(aliases))])
        for match in re.finditer(rf"\(\s*(?:{target})\)", self.code):
            is_cast = self.word_before(match.start()) in ("", "return", "else", "do")
            if is_cast and _EXPRESSION.match(self.code, match.end()):
                self.replace(match.end(), match.end(), "(::ascemu::Ub)")
        for match in re.finditer(rf"reinterpret_cast(?=\s*<\s*(?:{target})>)", self.code):
            self.replace(match.start(), match.end(), "::ascemu::ub_cast")

    def arrays(self) -> None:
        """`__ubuf__ T a[N];` takes the next free piece of its memory."""
        for match in _ARRAY.finditer(self.code):
            storage, qualifier, element, declarators = (" ".join(part.split()) for part in match.groups())
            element = "volatile " * ("volatile" in storage) + element
            new = ""
            for name, shape in re.findall(r"(\w+)\s*((?:\[[^\]]*\]\s*)+)", declarators):
                size = "0" if re.match(r"\[\s*\]", shape) else f"sizeof({element}{shape})"
                address = f'::ascemu::reserve("{qualifier}", {size}, {ALIGNMENT[_SPACES[qualifier]]})'
                new += f"static auto& {name} = *reinterpret_cast<{element}(*){shape}>({address}); "
            self.replace(match.start(1), match.end(), new)

    def assembly(self) -> None:
        """The device's inline assembly is known by its register constraint."""
        for match in _ASM.finditer(self.code):
            end = self.closing(match.end() - 1)
            text = self.text[match.end() : end]
            if not re.search(r'"[+=]?l"', text):
                continue
            if read := re.fullmatch(r'\s*"\s*MOV\s+%0\s*,\s*(SYS_CNT|PC)\b[^"]*"\s*:\s*"[+=]l"\s*(\(.*\))\s*', text):
                new = f"{read[2]} = " + ('::ascemu::ask("get_sys_cnt", nullptr, 0)' if read[1] == "SYS_CNT" else "0")
            else:
                new = f"::ascemu::refuse({json.dumps('inline assembly for the device is not emulated')})"
            self.replace(match.start(), end + 1, new)

    def specializations(self) -> None:
        """Without address spaces, `struct S<__gm__ T>` would be no more special than its template."""
        head = r"\btemplate\s*<\s*(?:typename|class)\s+(\w+)\s*>\s*(?:struct|class)\s+\w+\s*"
        for match in re.finditer(rf"{head}<\s*(?:__gm__|{_ON_CHIP})\s+\1\s*>[^{{;]*\{{", self.code):
            self.replace(match.start(), self.closing(match.end() - 1) + 1, "")


def _names(parameters: str) -> tuple[str, ...]:
    while (flat := re.sub(r"<[^<>]*>|\([^()]*\)|\[[^][]*\]", " ", parameters)) != parameters:
        parameters = flat
    words = [re.findall(r"\w+|[*&]", part.partition("=")[0]) for part in parameters.split(",")]
    return tuple(
        part[-1] if len(part) > 1 and part[-1].isidentifier() else "" for part in words if part not in ([], ["void"])
    )
