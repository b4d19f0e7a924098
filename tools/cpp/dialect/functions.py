"""Vector functions, and the keywords that their instructions take."""

from ascemu.isa import Architecture, Choice

from .edits import Edits
from .tokens import Tokens


def open_scopes(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """Libraries call a `__simd_vf__` function directly, so it opens its own scope, at the line of its caller."""
    for at in tokens.find("__simd_vf__") if arch.keywords else ():
        edits.replace(at, at + 1, "__attribute__((noinline))")
        while tokens[at] not in ("{", ";", ""):
            at = tokens.partner(at) + 1 if tokens[at] == "(" else at + 1
        if tokens[at] == "{":
            edits.insert_after(at, " ::ascemu::lanes::Scope ascemu_function(__builtin_frame_address(0));")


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
