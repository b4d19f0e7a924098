"""Explicit specialisations inside a class, which C++17 allows and g++ does not. Each becomes a constrained template:

    template <int CORE = AIV> void run(T x);
    template <> void run<AIC>(T y) {}      ->      template <int CORE = AIV> requires (CORE == AIC) void run(T y) {}

A function takes over the defaults of its primary template, and those types of parameters that the call deduces from, so
that the two differ only by the constraint. A class becomes a partial specialisation.
"""

from collections.abc import Iterator
from typing import NamedTuple

from .declarations import Parameter, name_before, parameters, parameters_opening
from .edits import Edits
from .tokens import Tokens


class _Template(NamedTuple):
    at: int
    own: list[Parameter]
    """Its template parameters."""
    name: int
    arguments: list[range]
    """Those after its name."""
    inputs: list[Parameter] | None
    """None for a class."""


def rewrite_specializations(tokens: Tokens, edits: Edits, erased: set[int]) -> None:
    for members in _classes_with_specializations(tokens):
        templates = [template for at in members if (template := _read(tokens, at))]
        for special in (template for template in templates if not template.own):
            alike = [it for it in templates if it.own and it.at < special.at and _may_specialize(tokens, special, it)]
            if alike:  # or else g++ says what is wrong
                primary = max(alike, key=lambda it: _likeness(tokens, special, it))
                _Constrainer(tokens, edits, erased, primary).apply(special)


def _classes_with_specializations(tokens: Tokens) -> Iterator[list[int]]:
    """Of each, the word `template` of all its member templates."""
    scopes: list[tuple[int, list[int]]] = []
    for at in tokens.find("{", "}", "template"):
        if tokens[at] == "{":
            scopes.append((at, []))
        elif scopes and tokens.reads(at, "template", "<"):
            scopes[-1][1].append(at)
        elif scopes and tokens[at] == "}":
            brace, members = scopes.pop()
            if any(tokens[member + 2] == ">" for member in members):
                head = tokens.between(tokens.previous(brace, ";", "{", "}") + 1, brace)
                if not {"struct", "class", "union"}.isdisjoint(head):
                    yield members


def _read(tokens: Tokens, at: int) -> _Template | None:
    if (end := tokens.angle_partner(at + 1)) is None:
        return None
    inputs = None
    if tokens[end + 1] in ("struct", "class", "union"):
        name = end + 2
    elif (opening := parameters_opening(tokens, end + 1)) < tokens.next(end, ";", "{"):
        name, inputs = name_before(tokens, opening), parameters(tokens, opening, tokens.partner(opening))
    else:
        return None
    closing = tokens.angle_partner(name + 1) if tokens[name + 1] == "<" else None
    arguments = [range(it.type.start, it.rest.stop) for it in parameters(tokens, name + 1, closing)] if closing else []
    return _Template(at, parameters(tokens, at + 1, end), name, arguments, inputs)


def _may_specialize(tokens: Tokens, special: _Template, primary: _Template) -> bool:
    return (
        tokens[special.name] == tokens[primary.name]
        and len(special.inputs or ()) == len(primary.inputs or ())
        and len(special.arguments) <= len(primary.own)
        and not primary.arguments
        and not any("." in tokens.between(it.type.start, it.type.stop) for it in primary.own)  # a pack
    )


def _likeness(tokens: Tokens, special: _Template, primary: _Template) -> int:
    """Among overloads, the primary template is the one that spells most of the same types."""
    pairs = zip(special.inputs or (), primary.inputs or (), strict=True)
    return sum(len({tokens[at] for at in one.type} & {tokens[at] for at in other.type}) for one, other in pairs)


class _Constrainer:
    def __init__(self, tokens: Tokens, edits: Edits, erased: set[int], primary: _Template) -> None:
        self.tokens, self.edits, self.erased, self.primary = tokens, edits, erased, primary
        # New names, since a specialisation is free to use the old ones for something else.
        self.names = [f"ascemu_t{primary.at}_{number}" for number in range(len(primary.own))]
        self.renamed = {tokens[it.name.start]: new for it, new in zip(primary.own, self.names, strict=True) if it.name}

    def apply(self, special: _Template) -> None:
        is_class = special.inputs is None
        head, conditions = [], list(self._adopt_inputs(special))
        deduced = {self.tokens[at] for it in self.primary.inputs or () for at in it.type}
        for number, (own, name) in enumerate(zip(self.primary.own, self.names, strict=True)):
            head.append(f"{self._of_primary(own.type)} {name} {'' if is_class else self._of_primary(own.rest)}")
            if number < len(special.arguments):
                value = self._spelled(special.arguments[number])
            elif own.rest and not (own.name and self.tokens[own.name.start] in deduced):
                value = self._of_primary(own.rest[1:])
            else:
                continue
            is_type = len(own.type) == 1 and self.tokens[own.type.start] in ("class", "typename")
            conditions.append(f"__is_same({name}, {value})" if is_type else f"{name} == ({value})")
        constraint = " && ".join(f"({condition})" for condition in conditions) or "true"
        static = "static " if self._is_static(self.primary) and not self._is_static(special) else ""
        self.edits.replace(special.at, special.at + 3, f"template <{', '.join(head)}> requires ({constraint}) {static}")
        if self.tokens[special.name + 1] == "<" and (closing := self.tokens.angle_partner(special.name + 1)):
            self.edits.replace(special.name + 1, closing + 1, f"<{', '.join(self.names)}>" if is_class else "")

    def _adopt_inputs(self, special: _Template) -> Iterator[str]:
        """Gives a condition for each type that it replaces."""
        for given, general in zip(special.inputs or (), self.primary.inputs or (), strict=True):
            if any(self.tokens[at] in self.renamed for at in general.type):
                type = self._of_primary(general.type)
                self.edits.replace(given.type.start, given.type.stop, f"{type} ")
                yield f"__is_same(void({type}), void({self._spelled(given.type)}))"
            if self.tokens[general.rest.start] == "=":
                self.edits.insert_before(given.rest.stop, f" {self._of_primary(general.rest)}")

    def _is_static(self, template: _Template) -> bool:
        return "static" in self.tokens.between(template.at, template.name)

    def _spelled(self, span: range) -> str:
        return self.tokens.spelled(span.start, span.stop, without=self.erased)

    def _of_primary(self, span: range) -> str:
        return self.tokens.spelled(span.start, span.stop, without=self.erased, renamed=self.renamed)
