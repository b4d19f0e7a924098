"""Evaluating expressions: C's operators, and the built-in functions."""

import math
from collections.abc import Callable
from functools import partial, reduce

from ascemu.isa import DTYPES, Architecture, DType, Pipe, plural, signed

from . import limits, terms
from .problems import Problem, suggest
from .syntax import Apply, Name, Node
from .terms import Term, binary

OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "<<": "shl", ">>": "shr", "&": "and", "|": "or",
    "^": "xor", "==": "seq", "!=": "sne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge",
}  # fmt: skip


def _ceildiv(a: Term, b: Term) -> Term:
    a, b = terms.integer(a), terms.integer(b)
    if isinstance(a, int) and isinstance(b, int) and b:
        return signed(-(-a // b))
    return binary("div", binary("add", a, binary("sub", b, 1)), b)


def _align(a: Term, b: Term) -> Term:
    if isinstance(b, int) and b > 0 and b & (b - 1) == 0:
        return binary("and", binary("add", terms.integer(a), b - 1), -b)
    return binary("mul", _ceildiv(a, b), b)


def _bits_in(dtype: DType, term: Term) -> Term:
    return terms.pattern(terms.bits_of(term, dtype))


_FUNCTIONS: dict[str, tuple[int, Callable[..., Term]]] = {
    "ceildiv": (2, _ceildiv),
    "align": (2, _align),
    "abs": (1, terms.absolute),
    "sqrt": (1, terms.root),
    "bits": (1, terms.pattern),
    "f32": (1, terms.to_float),
    **{f"{name}_bits": (1, partial(_bits_in, dtype)) for name, dtype in DTYPES.items()},
    **{name: (2, partial(binary, name)) for name in ("divu", "remu", "shru", "sltu", "sleu", "sgtu", "sgeu")},
}


class Evaluator:
    """A subclass says what names mean."""

    def __init__(self, arch: Architecture) -> None:
        self.arch = arch
        self.constants: dict[str, int | float] = {**arch.constants, "inf": math.inf, "nan": math.nan}
        self._depth = 0

    @property
    def functions(self) -> list[str]:
        return [*_FUNCTIONS, *self.arch.packings, "min", "max", "sizeof", "defined"]

    def predefined(self, name: str) -> int | float | None:
        upper = name.upper()
        if upper.startswith(("PIPE_", "EVENT_ID")):
            return self.constants.get(upper)
        return self.constants.get(name.lower() if upper in ("INF", "NAN") else name)

    def lookup(self, name: str) -> Term:
        raise NotImplementedError

    def slot(self, name: str, index: Term) -> Term:
        raise NotImplementedError

    def size(self, name: str) -> Term:
        raise NotImplementedError

    def is_defined(self, name: str) -> bool:
        raise NotImplementedError

    def evaluate(self, node: Node, pipe: bool = False) -> Term:
        """With `pipe`, a short pipe name means the pipe, whatever else has that name."""
        if isinstance(node, Name):
            if pipe and node.text.upper() in Pipe.__members__:
                return Pipe[node.text.upper()].value
            return self.lookup(node.text) if node.value is None else node.value
        if isinstance(node, str):
            raise Problem("a value is needed here, not a string")
        if not isinstance(node, Apply):
            return node
        self._depth += 1
        try:
            if self._depth > limits.EXPRESSION_DEPTH:
                raise Problem(f"this expression nests more than {limits.EXPRESSION_DEPTH} deep")
            return self._apply(node, pipe)
        finally:
            self._depth -= 1

    def _apply(self, node: Apply, pipe: bool) -> Term:
        sign, parts = node.operator, node.parts
        if sign == "(":
            return self._call(node.name, parts)
        if sign == "[":
            return self.slot(_name(parts[0], "only a buffer has slots"), self.evaluate(parts[1]))
        if sign == "=":
            raise Problem(f"this function has no argument named {node.name}", name=node.name)
        first = self.evaluate(parts[0])
        if len(parts) == 1:
            if sign in "+-":
                return first if sign == "+" else terms.negate(first)
            return binary("xor", first, -1) if sign == "~" else binary("seq", first, 0)
        if sign in OPERATORS:
            return binary(OPERATORS[sign], first, self.evaluate(parts[1]))
        test = terms.condition(first)
        if sign == "?":
            if isinstance(test, int):
                return self.evaluate(parts[1] if test else parts[2], pipe)
            return terms.select(test, self.evaluate(parts[1], pipe), self.evaluate(parts[2], pipe))
        if isinstance(test, int):
            return int(bool(test)) if bool(test) == (sign == "||") else terms.truth(self.evaluate(parts[1]))
        second = terms.truth(self.evaluate(parts[1]))
        return terms.select(test, second, 0) if sign == "&&" else terms.select(test, 1, second)

    def _call(self, name: str, arguments: tuple[Node, ...]) -> Term:
        if name in self.arch.packings:
            return self._pack(name, arguments)
        if name in ("min", "max"):
            if len(arguments) < 2:
                raise Problem(f"{name} takes two or more arguments", name=name)
            return reduce(partial(binary, name), [self.evaluate(argument) for argument in arguments])
        if name not in _FUNCTIONS and name not in ("sizeof", "defined"):
            help = suggest(name, self.functions)
            raise Problem(f"there is no function {name}", help, name=name)
        count = _FUNCTIONS[name][0] if name in _FUNCTIONS else 1
        if len(arguments) != count:
            raise Problem(f"{name} takes {plural(count, 'argument')}, not {len(arguments)}", name=name)
        if name == "defined":
            only = arguments[0]
            is_variable = isinstance(only, Name) and only.value is not None
            return int(is_variable or self.is_defined(_name(only, "defined takes a name")))
        if name == "sizeof":
            only = arguments[0]
            only = only.parts[0] if isinstance(only, Apply) and only.operator == "[" else only
            return self.size(_name(only, "sizeof takes a buffer, a tensor or a type"))
        return _FUNCTIONS[name][1](*[self.evaluate(argument) for argument in arguments])

    def _pack(self, name: str, arguments: tuple[Node, ...]) -> Term:
        fields, word = self.arch.packings[name]
        usage = f"it is {name}({', '.join(fields)})"
        if len(arguments) > len(fields):
            raise Problem(f"{name} takes at most {len(fields)} arguments", usage, name=name)
        total: Term = word
        given = set()
        for key, argument in zip(fields, arguments, strict=False):
            if isinstance(argument, Apply) and argument.operator == "=":
                key, argument = argument.name, argument.parts[0]
            if key not in fields or key in given:
                message = f"{key} is given twice" if key in given else f"{name} has no argument named {key}"
                raise Problem(message, usage, name=key)
            given.add(key)
            high, low = fields[key]
            value = terms.plain(terms.integer(self.evaluate(argument)))
            if isinstance(value, int) and not 0 <= value < 2 << (high - low):
                raise Problem(f"{key} is {value}, but its field holds 0 to {(2 << (high - low)) - 1}")
            total = binary("or", total, binary("shl", value, low))
        return total


def _name(node: Node, otherwise: str) -> str:
    if not isinstance(node, Name):
        raise Problem(otherwise)
    return node.text
