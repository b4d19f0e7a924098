"""Vector functions, and the keywords that their instructions take."""

from collections.abc import Iterator

from ascemu.isa import Architecture, Choice, Reg

from .edits import Edits
from .tokens import NESTING_LIMIT, Tokens


def open_scopes(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """Libraries call a `__simd_vf__` function directly, so it opens its own scope, at the line of its caller."""
    if not arch.keywords:
        return
    for at in tokens.find("__simd_vf__"):
        edits.replace(at, at + 1, "__attribute__((noinline))")
        while tokens[at] not in ("{", ";", ""):
            at = tokens.partner(at) + 1 if tokens[at] == "(" else at + 1
        if tokens[at] == "{":
            edits.insert_after(at, " ::ascemu::lanes::Scope ascemu_function(__builtin_frame_address(0));")


def count_loops(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """On the chip an address register follows the hardware's loops. Here it is given their variables."""
    if not arch.keywords:
        return
    for name, instruction in arch.instructions.items():
        first = instruction.forms[0].operands[:1]
        if first and first[0].kind == Reg("a", "out") and tokens.find(name):
            for at, indices in _in_loops(tokens, name):
                edits.replace(at, at + 1, f"::ascemu::lanes::counted_by<{instruction.function}>({', '.join(indices)})")


def _in_loops(tokens: Tokens, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each use of a name, with the variables of the `for` loops around it, outermost first."""
    variables: dict[int, str] = {}
    ends: dict[int, int] = {}
    for at in tokens.find("for", name):
        ends = {loop: end for loop, end in ends.items() if end > at}
        if tokens[at] == name:
            yield at, [variables[loop] for loop in ends]
        elif tokens[assignment := tokens.next(at, "=", ";", ":")] == "=":
            variables[at], ends[at] = tokens[assignment - 1], _statement_end(tokens, at)
            if len(ends) > NESTING_LIMIT:
                raise tokens.error(at, f"loops may nest at most {NESTING_LIMIT} deep")


def _statement_end(tokens: Tokens, at: int) -> int:
    while tokens[at] not in ("{", ";", ""):
        at = tokens.partner(at) + 1 if tokens[at] == "(" else at + 1
    return tokens.partner(at) if tokens[at] == "{" else at


def choices(arch: Architecture) -> list[Choice]:
    """C++ tells them apart by their places here."""
    return list(dict.fromkeys(arch.keywords.values()))


def choices_header(arch: Architecture) -> str:
    lines = ["#pragma once", "#include <type_traits>"]
    for number, choice in enumerate(choices(arch)):
        name, members = choice.name, choice.members
        named = zip(choice.enumerators or members, members.values(), strict=True)
        lines.append(f"enum class {name} {{ {', '.join(f'{word} = {value}' for word, value in named)} }};")
        lines.append(f"constexpr unsigned ascemu_choice({name}) {{ return {number}; }}")
        lines += [f"constexpr std::integral_constant<{name}, {name}({it})> {word};" for word, it in members.items()]
        for alias, value in zip(choice.type_names, members.values(), strict=False):
            lines.append(f"using {alias} = std::integral_constant<{name}, {name}({value})>;")
    return "\n".join([*lines, ""])
