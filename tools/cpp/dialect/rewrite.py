"""From the vendor's dialect, preprocessed, to plain C++. Every line keeps its number.

Each rule in `_RULES` looks up the rare token that its construct must have, reads the tokens around it, and notes edits.
All rules see the tokens as they came. prelude.h keeps the dialect's words alive through preprocessing.
"""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ascemu.isa import Architecture, Space

from .declarations import Parameter, name_before
from .edits import Edits
from .functions import count_loops, open_scopes
from .includes import is_ours
from .instantiations import rewrite_instantiations
from .kernels import HAVE_TILING, HAVE_WORKSPACE, WORKSPACE_MARK, Function, kernels_in, schedule_modes
from .kinds import Kind, kind_specifiers
from .other_chips import defer_refusals, warn_of_dead_branches
from .overloads import merge_overloads
from .pipe_marks import WITH_PIPES, WITHOUT_PIPES, honour_pipe_marks
from .prototypes import prototypes
from .specializations import rewrite_specializations
from .tokens import Tokens, is_word

PRELUDE_MARK = "ASCEMU_INTRINSICS"

_ON_CHIP = {
    "__ubuf__": Space.UB, "__cbuf__": Space.L1, "__ca__": Space.L0A, "__cb__": Space.L0B, "__cc__": Space.L0C,
    "__biasbuf__": Space.BT, "__fbuf__": Space.FB,
}  # fmt: skip
_ADDRESS_SPACES = ("__gm__", "__ssbuf__", *_ON_CHIP)
_CASTS = {"__ubuf__": ("ub_cast", "Ub"), "__ssbuf__": ("ssbuf_cast", "Ssbuf")}
"""What a `reinterpret_cast` to such a pointer becomes, and the class that a cast in brackets goes through."""
_ERASED_WORDS = (
    *_ADDRESS_SPACES, *WITHOUT_PIPES, WORKSPACE_MARK, HAVE_WORKSPACE, HAVE_TILING,
    "__global__", "always_inline", "__always_inline", "__always_inline__",
)  # fmt: skip
_ERASED_PHRASES = {
    "aicore": ("[ aicore ]", "[ host , aicore ]", "[ aicore , host ]"),
    # Sources declare this built-in themselves, with another result than the prelude's.
    "get_block_idx": ("inline uint32_t get_block_idx ( ) ;", "uint32_t get_block_idx ( ) ;"),
}
"""By the token to look for."""
_AFTER_PARAMETERS = ("const", "noexcept", "override", "requires", "final", "__attribute__")
_WIDE_INTEGERS = ("uint64_t", "int64_t", "uintptr_t", "intptr_t", "size_t", "long")
"""A narrower one drops the window by itself."""
_REGISTER_READS = {"SYS_CNT": '::ascemu::ask("get_sys_cnt", nullptr, 0)', "PC": "0"}


class Rewritten(NamedTuple):
    text: str
    kernels: list[Function]


def has_device_code(text: str) -> bool:
    """Of a file that was preprocessed without the prelude."""
    if PRELUDE_MARK in text:
        return True
    tokens = Tokens(text, is_preprocessed=True)
    return bool(tokens.find("__global__", "__gm__", "__ubuf__", "__aicore__") or _launch_signs(tokens))


def rewrite(text: str, default: Kind, arch: Architecture, warning: str = "") -> Rewritten:
    """`default` is the kind of a kernel when neither it nor its file states one, and each starts with `warning`.

    Raises `DialectError`.
    """
    tokens = Tokens(text, is_preprocessed=True)
    edits, kernels = Edits(tokens), []
    modes = schedule_modes(tokens)
    for kernel, stated, body, workspace in kernels_in(tokens, default, arch):
        if mode := modes.get(body) or modes.get(kernel.name):
            edits.insert_after(body, f" ::ascemu::schedule{mode};")
        # Each kernel first tells the runtime its name and kind.
        opening = f' if (::ascemu::enter(__func__, "{kernel.kind}")) return;{warning}'
        if stated.with_scheduler:
            opening += f' ::ascemu::lack_scheduler("{stated.spelling}", "{stated.with_scheduler}");'
        if workspace:
            opening += f" ::ascemu::take_workspace({_named(tokens, edits, workspace)});"
        edits.insert_after(body, opening)
        kernels.append(kernel)
    for rule in _RULES:
        rule(tokens, edits, arch)
    open_scopes(tokens, edits, arch)
    count_loops(tokens, edits, arch)
    if "simt" in arch.instructions:
        from .threads import rewrite_threads

        rewrite_threads(tokens, edits, arch)
    honour_pipe_marks(tokens, edits)
    defer_refusals(tokens, edits, arch)
    warn_of_dead_branches(tokens, edits, arch)
    merge_overloads(tokens, edits, _ADDRESS_SPACES)
    erased = {at for span in _erased(tokens) for at in span}
    rewrite_specializations(tokens, edits, erased)
    rewrite_instantiations(tokens, edits, erased)
    return Rewritten(edits.applied(), kernels)


def _named(tokens: Tokens, edits: Edits, workspace: Parameter) -> str:
    if workspace.name:
        return tokens[workspace.name.start]
    edits.insert_before(workspace.name.start, " ascemu_workspace")
    return "ascemu_workspace"


def _launches(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """`k<<<blocks, nullptr, stream>>>(...)` becomes a call of `launcher`, which launch.h explains."""
    signs = _launch_signs(tokens)
    erased = {at for span in _erased(tokens) for at in span} if signs else set()
    for at in signs:
        first, closing = _callee_start(tokens, at), at
        while tokens[closing] not in (";", "") and not tokens.reads(closing, ">", ">", ">", "("):
            closing += 1
        if first < 0 or tokens[closing] != ">":
            raise tokens.error(at, "a launch reads kernel<<<blocks, nullptr, stream>>>(...)")
        site = zlib.crc32(repr(tokens.place(first)).encode())
        probe = f"[](auto ascemu_f) -> decltype(ascemu_f({tokens.spelled(first, at, without=erased)})) {{ throw; }}"
        edits.insert_before(first, f"::ascemu::launcher<{site}>({probe}, [](auto&... ascemu_args) {{ ")
        edits.replace(at, at + 1, "(ascemu_args...); }, ")
        edits.replace(closing, closing + 3, ")")


def _launch_signs(tokens: Tokens) -> list[int]:
    return [at for at in tokens.find("<<<") if tokens[at - 1] != "operator"]


def _callee_start(tokens: Tokens, past: int) -> int:
    """Of `(*pointer)`, or of a name with its namespaces and template arguments. -1 if neither ends there."""
    if tokens[past - 1] == ")":
        return tokens.partner(past - 1)
    while tokens[at := name_before(tokens, past)].isidentifier():
        if tokens[at - 1] != "::":
            return at
        past = at - 1
        if tokens[past - 1] in ("else", "do", "return") or not (is_word(tokens[past - 1]) or tokens[past - 1] == ">"):
            return past  # the global namespace
    return -1


def _casts(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """A cast to a UB pointer moves an address into the window, where the pointer can be dereferenced.

    One to an `__ssbuf__` pointer is refused when it runs.
    """
    taken = {"", "type"}  # any trait has a `type`
    for space, (function, through) in _CASTS.items():
        pointers = list(_pointer_types(tokens, space))
        aliases = {_alias(tokens, pointer) for pointer in pointers} - taken
        taken |= aliases
        for target in (*pointers, *(range(at, at + 1) for at in tokens.find(*aliases))):
            before, after = target.start - 1, target.stop
            if tokens.reads(before - 1, "reinterpret_cast", "<") and tokens[after] == ">":
                edits.replace(before - 1, before, f"::ascemu::{function}")
            elif tokens[before] == "(" and tokens[after] == ")" and _is_cast(tokens[before - 1], tokens[after + 1]):
                edits.insert_after(after, f"(::ascemu::{through})")


def _numbers(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """A cast from a UB pointer to an integer takes it out of the window again. Our own headers need it there."""
    for at in tokens.find(*_ub_variables(tokens)):
        operand = tokens.run_start(at, "(", "&")
        last = operand - 2 if tokens[operand - 1] in (")", ">") else operand - 1
        if tokens[last] not in _WIDE_INTEGERS or is_ours(tokens, at):
            continue
        first = tokens.run_start(last, "unsigned", "long", "std", "::")
        number = f"::ascemu::Number<{tokens.spelled(first, last + 1)}>"
        if tokens[first - 1] == "(" and tokens[last + 1] == ")" and _is_cast(tokens[first - 2], tokens[operand]):
            edits.insert_after(last + 1, f"({number})")
        elif tokens.reads(first - 2, "reinterpret_cast", "<") and tokens[last + 1] == ">":
            edits.replace(first - 2, last + 2, f"{number}::of")
        elif tokens[last + 1] == "(":
            is_declaration = tokens[first - 1] in (";", "{", "}", "<") or tokens[tokens.partner(last + 1) + 1] == "["
            if not is_declaration:
                edits.replace(first, last + 1, f"{number}::of")


def _ub_variables(tokens: Tokens) -> Iterator[str]:
    """Names that are declared with `__ubuf__`, or assigned a cast to it. One that has other uses does no harm."""
    names = set()
    for at in tokens.find("__ubuf__"):
        past = _type_end(tokens, at + 1)
        if tokens[past] in ("*", "["):
            names.add(tokens[_type_end(tokens, past + 1) - 1] if tokens[past] == "*" else tokens[past - 1])
        if tokens[(start := tokens.run_start(at, "const", "(", "<", "reinterpret_cast")) - 1] == "=":
            names.add(tokens[start - 2])
    return filter(str.isidentifier, names - {"const"})


def _pointer_types(tokens: Tokens, space: str) -> Iterator[range]:
    """Each `const __ubuf__ T* const`, or the same in another space."""
    for at in tokens.find(space):
        past = _type_end(tokens, at + 1)
        if tokens[past] == "*":
            past += 1
            while tokens[past] == "const" or tokens[past].startswith("__restrict"):
                past += 1
            yield range(tokens.run_start(at, "const", "volatile"), past)


def _type_end(tokens: Tokens, at: int) -> int:
    """Past some words, which may have namespaces and plain template arguments."""
    depth = 0
    while is_word(tokens[at]) or tokens[at] in ("::", "<") or (depth and tokens[at] in (",", ">")):
        depth += {"<": 1, ">": -1}.get(tokens[at], 0)
        at += 1
    return at


def _alias(tokens: Tokens, type: range) -> str:
    """The name that a `using` or `typedef` gives to a type, if it stands in one."""
    if tokens[type.start - 3] == "using" and tokens[type.start - 1] == "=" and tokens[type.stop] == ";":
        return tokens[type.start - 2]
    if tokens[type.start - 1] == "typedef" and tokens[type.stop + 1] == ";":
        return tokens[type.stop]
    return ""


def _is_cast(before: str, after: str) -> bool:
    """Of a type in brackets, which could also be a function's parameter or the operand of `sizeof`."""
    if is_word(before) and before not in ("return", "else", "do"):
        return False
    return after in ("(", "&", "*", "+", "-", "~", "::") or (is_word(after) and after not in _AFTER_PARAMETERS)


def _arrays(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """`__ubuf__ T a[N];` takes the next free piece of its memory."""
    for at in tokens.find(*_ON_CHIP):
        first = tokens.run_start(at, "static", "extern", "volatile")
        if tokens[first - 1] not in (";", "{", "}"):
            continue
        first_name = _type_end(tokens, at + 1) - 1
        shapes, end = _array_declarators(tokens, first_name)
        if first_name <= at + 1 or not shapes or tokens[end] != ";":
            continue
        if (space := _ON_CHIP[tokens[at]]) not in arch.alignment:
            raise tokens.error(at, f"{arch.title} has no memory for {tokens[at]}")
        element = tokens.spelled(at + 1, first_name)
        if "volatile" in tokens.between(first, at):
            element = f"volatile {element}"
        new = ""
        for name, shape in shapes:
            size = "0" if shape.replace(" ", "").startswith("[]") else f"sizeof({element}{shape})"
            address = f'::ascemu::reserve("{tokens[at]}", {size}, {arch.alignment[space]})'
            new += f"static auto& {name} = *reinterpret_cast<{element}(*){shape}>({address}); "
        edits.replace(first, end + 1, new)


def _array_declarators(tokens: Tokens, at: int) -> tuple[list[tuple[str, str]], int]:
    """The names and shapes in `a[2][3], b[4]`, and the index past them."""
    shapes = []
    while tokens[at].isidentifier() and tokens[at + 1] == "[":
        past = at + 1
        while tokens[past] == "[" and tokens[past + 1] != "[":  # two open an attribute
            past = tokens.partner(past) + 1
        shapes.append((tokens[at], tokens.spelled(at + 1, past)))
        at = past + 1 if tokens[past] == "," else past
    return shapes, at


def _assembly(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """The device's inline assembly is known by its register constraint. Only reads of two registers are emulated."""
    for at in tokens.find("asm", "__asm", "__asm__"):
        opening = at + 2 if tokens[at + 1] in ("volatile", "__volatile__") else at + 1
        if tokens[opening] != "(":
            continue
        closing = tokens.partner(opening)
        if {'"l"', '"+l"', '"=l"'}.isdisjoint(tokens.between(opening, closing)):
            continue
        new = '::ascemu::refuse("inline assembly for the device is not emulated")'
        code, operand = Tokens(tokens[opening + 1].strip('"')), opening + 4
        is_read = code.reads(0, "MOV", "%", "0", ",") and code[4] in _REGISTER_READS
        has_output = any(tokens.reads(opening + 2, ":", constraint, "(") for constraint in ('"+l"', '"=l"'))
        if is_read and has_output and tokens.partner(operand) == closing - 1:
            new = f"{tokens.spelled(operand, closing)} = {_REGISTER_READS[code[4]]}"
        edits.replace(at, closing + 1, new)


def _specializations(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """Without address spaces, `template <class T> struct S<__gm__ T> {}` would be no more special than its template."""
    for at in tokens.find(*_ADDRESS_SPACES):
        parameter, first = tokens[at + 1], at - 8
        if (
            any(tokens.reads(first, "template", "<", word, parameter, ">") for word in ("typename", "class"))
            and tokens[at - 3] in ("struct", "class")
            and tokens.reads(at - 1, "<", tokens[at], parameter, ">")
            and tokens[body := tokens.next(at, "{", ";")] == "{"
        ):
            edits.replace(first, tokens.partner(body) + 1, "")


def _erasures(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """What means nothing to g++ goes."""
    for span in _erased(tokens):
        edits.replace(span.start, span.stop, "")


def _erased(tokens: Tokens) -> Iterator[range]:
    yield from kind_specifiers(tokens)
    for at in tokens.find("__schedmode__", *WITH_PIPES):
        if tokens[at + 1] == "(":
            yield range(at, tokens.partner(at + 1) + 1)
    for at in tokens.find(*_ERASED_WORDS):
        yield range(at, at + 1)
    for at in tokens.find(*_ERASED_PHRASES):
        for phrase in map(str.split, _ERASED_PHRASES[tokens[at]]):
            if tokens.reads(first := at - phrase.index(tokens[at]), *phrase):
                yield range(first, first + len(phrase))


def _intrinsics(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """The prelude gets the prototypes of the intrinsics that the file names."""
    for at in tokens.find(PRELUDE_MARK)[:1]:
        edits.replace(at, at + 1, prototypes(tokens.uses, arch))


def _aggregates(tokens: Tokens, edits: Edits, arch: Architecture) -> None:
    """In C++17, unlike C++20, a struct whose only constructor is `S() = default` can still be filled from braces."""
    for at in tokens.find("default"):
        name = at - 4
        if name >= 0 and tokens.reads(name + 1, "(", ")", "=") and tokens[name - 1] not in ("~", "::", "explicit"):
            calls = (it for it in tokens.uses[tokens[name]] if tokens[it + 1] == "(" and tokens[it - 1] != "~")
            if all(it == name for it in calls) and not is_ours(tokens, at):
                edits.replace(name, at + 1, "void ascemu_no_constructor() const {}")


_RULES = (_launches, _casts, _numbers, _arrays, _assembly, _aggregates, _specializations, _erasures, _intrinsics)
