"""The debugger's expressions: the assembler's operators, over what a stopped run holds."""

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ascemu.isa import DTYPES, DType, InputError, Space, calculate

LENGTH_LIMIT, DEPTH_LIMIT = 1000, 40


class Address(NamedTuple):
    """A byte of a memory."""

    space: Space
    tensor: str
    """In GM, the tensor that `offset` counts from."""
    offset: int
    end: int | None = None
    """Of the buffer, slot or tensor that it was reached from."""
    element: DType | None = None
    """Set for `tensor[i]`, which stands for its value wherever a number is wanted."""


Number = int | float
Value = Number | Address


class Scope(Protocol):
    def lookup(self, name: str) -> Value: ...

    def index(self, name: str, indices: list[int]) -> Address: ...

    def load(self, address: Address, dtype: DType) -> Number: ...


class Undefined(InputError):
    """The expression has no value just now, though it may have one later."""


class Node(NamedTuple):
    """`kind` is an operator, or `number`, `name`, `index` or `call` with that `value`."""

    kind: str
    value: Number | str = 0
    parts: tuple["Node", ...] = ()


_TOKEN = re.compile(r"\s*(0[xX]\w*|\.?\d(?:[eE][-+]\d|[\w.])*|\$\w+|[^\W\d][\w.]*|\|\||&&|<<|>>|[=!<>]=|\S)")
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_LEVEL = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_INTEGER = dict(zip("+ - * / % & | ^ << >>".split(), "add sub mul div rem and or xor shl shr".split(), strict=True))  # noqa: SIM905
_FLOAT = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_TESTS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_HINTS = {
    "=": "; compare with ==, since a run cannot be changed",
    "&": "; a buffer or a tensor is its own address",
    **dict.fromkeys("*[", "; to read memory, write f16(ADDRESS) with its type, or use x"),
}
_FUNCTIONS: dict[str, tuple[int, Callable[..., Number]]] = {
    "min": (2, min),
    "max": (2, max),
    "abs": (1, abs),
    "isnan": (1, lambda a: int(a != a)),
    "ceildiv": (2, lambda a, b: -(-a // b)),
    "align": (2, lambda a, b: -(-a // b) * b),
}


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > LENGTH_LIMIT:
            raise InputError(f"an expression may have {LENGTH_LIMIT} characters, and this has {len(text)}")
        self.text, self.tokens, self.depth = text.strip(), ["", *reversed(_TOKEN.findall(text))], 0

    def take(self, token: str) -> bool:
        if found := self.tokens[-1] == token:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.error(repr(token) if token else "an operator")

    def error(self, wanted: str) -> InputError:
        found = f"has {self.tokens[-1]!r}" if self.tokens[-1] else "ends"
        hint = _HINTS.get(self.tokens[-1], "")
        return InputError(f"the expression {self.text!r} {found} where {wanted} should be{hint}")

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > DEPTH_LIMIT:
            raise InputError(f"an expression may be {DEPTH_LIMIT} operators deep")

    def choice(self) -> Node:
        depth = self.depth
        self.deeper()
        node = self.binary(0)
        if self.take("?"):
            yes = self.choice()
            self.expect(":")
            node = Node("?", 0, (node, yes, self.choice()))
        self.depth = depth
        return node

    def binary(self, least: int) -> Node:
        depth, node = self.depth, self.factor()
        while _LEVEL.get(self.tokens[-1], -1) >= least:
            self.deeper()
            sign = self.tokens.pop()
            node = Node(sign, 0, (node, self.binary(_LEVEL[sign] + 1)))
        self.depth = depth
        return node

    def factor(self) -> Node:
        token = self.tokens[-1]
        if self.take("("):
            node = self.choice()
            self.expect(")")
            return node
        if token in ("-", "+", "~", "!"):
            self.deeper()
            sign = {"~": "^", "!": "=="}.get(self.tokens.pop(), token)
            return Node(sign, 0, (Node("number", -(token == "~")), self.factor()))
        if re.match(r"\.?\d", token) or token in ("inf", "nan"):
            return Node("number", _number(self.tokens.pop()))
        if not re.match(r"\$?\w", token):
            raise self.error("a value")
        self.tokens.pop()
        for kind, opening, closing in (("index", "[", "]"), ("call", "(", ")")):
            if self.take(opening):
                parts = [self.choice()]
                while self.take(","):
                    parts.append(self.choice())
                self.expect(closing)
                return _checked(Node(kind, token, tuple(parts)))
        return Node("name", token)


def _number(text: str) -> Number:
    try:
        return int(text) if text.isdigit() else int(text, 0)
    except ValueError:
        try:
            return float(text)
        except ValueError:
            raise InputError(f"{text} is not a number") from None


def _checked(node: Node) -> Node:
    name = str(node.value)
    if node.kind == "call":
        if name not in (*_FUNCTIONS, *DTYPES, "sizeof"):
            raise InputError(f"there is no function {name}; there are {', '.join(_FUNCTIONS)}, sizeof and the types")
        count = _FUNCTIONS[name][0] if name in _FUNCTIONS else 1
        if len(node.parts) != count:
            raise InputError(f"{name} takes {'one argument' if count == 1 else 'two arguments'}")
    return node


class Expression:
    """Parsed once, and evaluated by walking the tree: the user's text never reaches Python's `eval`."""

    def __init__(self, text: str) -> None:
        parser = _Parser(text)
        self.text, self._tree = text.strip(), parser.choice()
        parser.expect("")

    def __str__(self) -> str:
        return self.text

    @property
    def names(self) -> set[str]:
        found, todo = set(), [self._tree]
        while todo:
            node = todo.pop()
            found |= {str(node.value)} if node.kind in ("name", "index") else set()
            todo += node.parts
        return found

    def value(self, scope: Scope) -> Value:
        return _evaluate(self._tree, scope)

    def number(self, scope: Scope) -> Number:
        return _as_number(self._tree, scope)


def _loaded(node: Node, scope: Scope) -> Value:
    value = _evaluate(node, scope)
    return scope.load(value, value.element) if isinstance(value, Address) and value.element else value


def _as_number(node: Node, scope: Scope) -> Number:
    return _plain(_loaded(node, scope), scope)


def _plain(value: Value, scope: Scope) -> Number:
    """An address as the kernel's registers would hold it."""
    if not isinstance(value, Address):
        return value
    return value.offset + (int(_plain(scope.lookup(f"&{value.tensor}"), scope)) if value.tensor else 0)


def _whole(value: Number, what: str) -> int:
    if not isinstance(value, int):
        raise InputError(f"{what} needs a whole number, not {value}")
    return value


def _evaluate(node: Node, scope: Scope) -> Value:
    kind, value, parts = node
    if kind == "number":
        assert not isinstance(value, str)
        return value
    if kind == "name":
        return scope.lookup(str(value))
    if kind == "index":
        return scope.index(str(value), [_whole(_as_number(part, scope), "an index") for part in parts])
    if kind == "?":
        return _evaluate(parts[1] if _as_number(parts[0], scope) else parts[2], scope)
    if kind in ("&&", "||"):
        return int((all if kind == "&&" else any)(_as_number(part, scope) for part in parts))
    try:
        if kind == "call":
            return _call(str(value), parts, scope)
        return _binary(kind, _loaded(parts[0], scope), _loaded(parts[1], scope), scope)
    except ZeroDivisionError:
        raise Undefined("division by zero") from None
    except OverflowError:
        raise Undefined("a number is too large") from None


def _call(name: str, parts: tuple[Node, ...], scope: Scope) -> Number:
    if name in _FUNCTIONS:
        return _FUNCTIONS[name][1](*(_as_number(part, scope) for part in parts))
    value = _evaluate(parts[0], scope)
    if name == "sizeof":
        if not isinstance(value, Address) or value.end is None:
            raise InputError("sizeof takes a buffer or a tensor")
        return value.end - value.offset
    dtype = DTYPES[name]
    if isinstance(value, Address):
        return scope.load(value, dtype)
    if not dtype.is_float and not math.isfinite(value):
        raise Undefined(f"{value} has no value as {dtype}")
    return dtype.decode(dtype.encode(value))


def _binary(sign: str, left: Value, right: Value, scope: Scope) -> Value:
    if sign == "+" and isinstance(right, Address):
        left, right = right, left
    if sign in ("+", "-") and isinstance(left, Address) and not isinstance(right, Address):
        return left._replace(offset=left.offset + _whole(right, "an address") * (1 if sign == "+" else -1))
    a, b = _plain(left, scope), _plain(right, scope)
    if sign in _TESTS:
        return int(_TESTS[sign](a, b))
    if sign in _FLOAT and (isinstance(a, float) or isinstance(b, float)):
        return float(_FLOAT[sign](a, b))
    a, b = _whole(a, sign), _whole(b, sign)
    if a >> 64 > 0 and sign in (">>", "&") and b >= 0:  # the mask has 128 bits
        return a >> b if sign == ">>" else a & b
    return calculate(_INTEGER[sign], a, b)
