"""The debugger's expressions: the assembler's operators, over what a stopped run holds."""

import math
import operator
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from ascemu.asm import expression_parser
from ascemu.isa import DTYPES, NARROW_FLOATS, DType, InputError, Space, calculate

LENGTH_LIMIT, DEPTH_LIMIT = 1000, 40
TYPES = DTYPES | NARROW_FLOATS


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
    register: str = ""
    """A vector or predicate register, if `offset` counts from that."""


Number = int | float
Value = Number | Address


class Scope(Protocol):
    def lookup(self, name: str) -> Value: ...

    def index(self, name: str, indices: list[int]) -> Value: ...

    def load(self, address: Address, dtype: DType) -> Number: ...


class Undefined(InputError):
    """The expression has no value just now, though it may have one later."""


class Node(NamedTuple):
    """`kind` is an operator, or `number`, `name`, `index` or `call` with that `value`."""

    kind: str
    value: Number | str = 0
    parts: tuple["Node", ...] = ()
    depth: int = 0
    """How many operators and brackets its deepest part stands under."""
    chain: int = 0
    """The operators on its left edge, outside any brackets: 2 in `a * b + c`. An operand after them is under all."""


_GRAMMAR = r"""
%override TEMPORARY: /\$\w+/                                      // also $cycle and its kin
%override ?argument: expression                                   // none has a name
%extend factor: NAME "[" expression ("," expression)+ "]" -> slot   // an element of a tensor
"""
_WANTED = {"NUMBER": "a value", "RPAR": "')'", "RSQB": "']'", "COLON": "':'"}
"""What an error asks for: the first of these tokens that could have come next."""
_INTEGER = dict(zip("+ - * / % & | ^ << >>".split(), "add sub mul div rem and or xor shl shr".split(), strict=True))  # noqa: SIM905
_FLOAT = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_TESTS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_UNARY = {"-": ("-", 0), "+": ("+", 0), "~": ("^", -1), "!": ("==", 0)}
"""Each as a binary operator and its left operand."""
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


def _number(text: str) -> Number:
    """Not as the assembler reads it: the mask has 128 bits, so there is no limit and no wrapping."""
    try:
        return int(text) if text.isdigit() else int(text, 0)
    except ValueError:
        try:
            return float(text)
        except ValueError:
            raise InputError(f"{text} is not a number") from None


class _Reducer(Transformer[Token, Node]):
    """Called as the parser reduces, with the rules of the assembler's grammar."""

    def choice(self, parts: list[Node]) -> Node:
        test, yes, no = parts
        return Node("?", 0, (test, yes, no), max(test.depth, yes.depth + 1, no.depth + 1))

    def binary(self, parts: list[Any]) -> Node:
        left, sign, right = parts
        chain = left.chain + 1
        return Node(str(sign), 0, (left, right), max(left.depth, chain + right.depth), chain)

    def unary(self, parts: list[Any]) -> Node:
        written, operand = parts
        sign, left = _UNARY[written]
        return Node(sign, 0, (Node("number", left), operand), operand.depth + 1, operand.chain + 1)

    def group(self, parts: list[Node]) -> Node:
        return parts[0]._replace(depth=parts[0].depth + 1, chain=0)

    def number(self, parts: list[Token]) -> Node:
        return Node("number", _number(str(parts[0])))

    def string(self, parts: list[Token]) -> Node:
        raise InputError(f"a value is needed here, not the string {parts[0]}")

    def name(self, parts: list[Token]) -> Node:
        name = str(parts[0])
        return Node("number", float(name)) if name in ("inf", "nan") else Node("name", name)

    temporary = name

    def slot(self, parts: list[Any]) -> Node:
        name, *indices = parts
        return Node("index", str(name), tuple(indices), 1 + max(index.depth for index in indices))

    def call(self, parts: list[Any]) -> Node:
        name, arguments = str(parts[0]), tuple(part for part in parts[1:] if part is not None)
        if name not in (*_FUNCTIONS, *TYPES, "sizeof"):
            raise InputError(f"there is no function {name}; there are {', '.join(_FUNCTIONS)}, sizeof and the types")
        count = _FUNCTIONS[name][0] if name in _FUNCTIONS else 1
        if len(arguments) != count:
            raise InputError(f"{name} takes {'one argument' if count == 1 else 'two arguments'}")
        return Node("call", name, arguments, 1 + max(argument.depth for argument in arguments))


@cache
def _lark() -> Lark:
    return expression_parser(_Reducer(), _GRAMMAR)


def _check_depth(depth: int) -> None:
    if depth >= DEPTH_LIMIT:
        raise InputError(f"an expression may be {DEPTH_LIMIT} operators deep")


def _parse(text: str) -> Node:
    if len(text) > LENGTH_LIMIT:
        raise InputError(f"an expression may have {LENGTH_LIMIT} characters, and this has {len(text)}")
    # Brackets that are never closed make no tree to measure.
    _check_depth(max(accumulate((letter in "([") - (letter in ")]") for letter in text), default=0))
    parser: Any = _lark().parse_interactive(" ".join(text.split()))  # Lark gives its methods no types
    try:
        tree: Node = parser.resume_parse()
    except (UnexpectedCharacters, UnexpectedToken) as error:
        token = error.char if isinstance(error, UnexpectedCharacters) else str(error.token)
        accepted = parser.accepts()
        wanted = next((words for name, words in _WANTED.items() if name in accepted), "an operator")
        found = f"has {token!r}" if token else "ends"
        hint = _HINTS.get(token, "")
        raise InputError(f"the expression {text.strip()!r} {found} where {wanted} should be{hint}") from None
    _check_depth(tree.depth)
    return tree


class Expression:
    """Parsed once, and evaluated by walking the tree: the user's text never reaches Python's `eval`."""

    def __init__(self, text: str) -> None:
        self.text, self._tree = text.strip(), _parse(text)

    def __str__(self) -> str:
        return self.text

    @property
    def names(self) -> set[str]:
        found, todo = set(), [self._tree]
        while todo:
            node = todo.pop()
            if node.kind in ("name", "index"):
                found.add(str(node.value))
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
    if value.register:
        raise InputError(f"{value.register} has many lanes; write {value.register}[0] for one of them")
    return value.offset + (int(_plain(scope.lookup(f"&{value.tensor}"), scope)) if value.tensor else 0)


def _whole(value: Number, what: str) -> int:
    if not isinstance(value, int):
        raise InputError(f"{what} needs a whole number, not {value}")
    return value


def _evaluate(node: Node, scope: Scope) -> Value:
    kind, value, parts = node.kind, node.value, node.parts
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
    dtype = TYPES[name]
    if isinstance(value, Address):
        return scope.load(value, dtype)
    if name in NARROW_FLOATS:
        raise InputError(f"{name} takes an address, and reads an element there")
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
