"""Which cores a kernel runs on."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from ascemu.isa import Architecture, CoreKind, CoreSpec

from .tokens import Tokens, directives


class Kind(StrEnum):
    VECTOR = "vector"
    CUBE = "cube"
    MIX = "mix"
    MIX_1_1 = "mix-1-1"

    def cores(self, arch: Architecture) -> tuple[CoreKind, ...]:
        """The one that it is named after, or else all, with the usual one first."""
        named = tuple(core for core, spec in arch.cores.items() if spec.noun == self.value)
        return named or (arch.usual_kind, *(core for core in arch.cores if core is not arch.usual_kind))


def is_coupled(arch: Architecture) -> bool:
    """Whether one core has both units, so that a kernel's kind changes nothing."""
    return Kind.VECTOR.cores(arch) == Kind.CUBE.cores(arch)


class Stated(NamedTuple):
    """A kind, and the way in which a source gives it."""

    kind: Kind
    spelling: str = ""

    @property
    def with_scheduler(self) -> str | None:
        """If this spelling launches without the scheduler that cross-core flags need, the one that has it."""
        return _WITH_SCHEDULER.get(self.spelling)


EXTRA_CORES = "asks for the 310P's extra vector cores, which are not emulated; leave it out to use the other cores"
FILE_DEFAULT = "KERNEL_TASK_TYPE_DEFAULT"
"""It also holds for the other kernels of its file."""
_BY_KEY = "KERNEL_TASK_TYPE"
"""The prelude gives it three arguments: its key, the key of this build, and the kind."""
_WORDS = {"__vector__": Kind.VECTOR, "__cube__": Kind.CUBE}
_ATTRIBUTES = {"aiv": Kind.VECTOR, "aic": Kind.CUBE}
_CALLS = ("__mix__", FILE_DEFAULT)
_ARGUMENTS = {
    "1,2": Kind.MIX, "1,1": Kind.MIX_1_1, "1,0": Kind.CUBE, "0,1": Kind.VECTOR,
    "AIV_ONLY": Kind.VECTOR, "AIC_ONLY": Kind.CUBE, "MIX_AIV_1_0": Kind.VECTOR, "MIX_AIC_1_0": Kind.CUBE,
    "MIX_AIC_1_1": Kind.MIX_1_1, "MIX_AIC_1_2": Kind.MIX,
}  # fmt: skip
_TWIN_MIXES = ("MIX_MODE", "MIX_AIC_1_1")
"""Arguments of the CPU twin's `SetKernelMode`."""
_WITH_SCHEDULER = {
    "__vector__": "__mix__(0, 1)",
    "__cube__": "__mix__(1, 0)",
    "KERNEL_TYPE_AIV_ONLY": "KERNEL_TYPE_MIX_AIV_1_0",
    "KERNEL_TYPE_AIC_ONLY": "KERNEL_TYPE_MIX_AIC_1_0",
}


def kind_specifiers(tokens: Tokens) -> Iterator[range]:
    """The tokens that state a kind, and that g++ would not take."""
    for at in tokens.find(*_WORDS):
        yield range(at, at + 1)
    for at in tokens.find(*_CALLS, _BY_KEY):
        if tokens[at + 1] == "(":
            yield range(at, tokens.partner(at + 1) + 1)


def stated_kind(tokens: Tokens, among: Iterable[int], arch: Architecture) -> Stated | None:
    """The first that some tokens state."""
    for at in among:
        token = tokens[at]
        if token in _WORDS:
            return Stated(_WORDS[token], token)
        if token in _ATTRIBUTES and tokens.reads(at - 3, "__attribute__", "(", "(", token, ")"):
            return Stated(_ATTRIBUTES[token], token)
        if token in _CALLS and tokens[at + 1] == "(":
            return _argument(tokens, at, at + 2, arch)
    return None


def kind_of_key(tokens: Tokens, kernel: range, arch: Architecture) -> Stated | None:
    """What a kernel states for the tiling key of this build. It ranks above all else."""
    for at in tokens.find(_BY_KEY):
        if at in kernel and tokens[at + 1] == "(":
            first = tokens.next(at, ",")
            second = tokens.next(first + 1, ",")
            if (built := _literal(tokens, first + 1, second)) is None:  # the key comes at run time
                return None
            if (key := _literal(tokens, at + 2, first)) is None:
                raise tokens.error(at, f"{_BY_KEY} needs its key as a plain number, or a macro for one")
            if key == built:
                return _argument(tokens, at, second + 1, arch)
    return None


def _literal(tokens: Tokens, first: int, past: int) -> int | None:
    text = "".join(tokens.between(first, past)).strip("()").replace("'", "").lower().rstrip("ul")
    try:
        return int(text, 8 if re.fullmatch(r"0\d+", text) else 0)
    except ValueError:
        return None


def _argument(tokens: Tokens, call: int, first: int, arch: Architecture) -> Stated:
    """The kind that a call's arguments give, from a token on."""
    closing = tokens.partner(call + 1)
    argument = "".join(tokens.between(first, closing)).rpartition("KERNEL_TYPE_")[2]
    spelled = f"{tokens[call]}({tokens.spelled(first, closing)})"
    if is_coupled(arch) and argument == "AICORE":
        return Stated(Kind.MIX)
    if argument == "MIX_VECTOR_CORE":
        raise tokens.error(call, f"{spelled} {EXTRA_CORES}")
    if argument not in _ARGUMENTS:
        raise tokens.error(call, f"{spelled} is no kind of kernel that {arch.title} has")
    return Stated(_ARGUMENTS[argument], "__mix__" if tokens[call] == "__mix__" else tokens[closing - 1])


def guessed_kind(texts: Iterable[str], arch: Architecture) -> Kind:
    """For kernels that state none: by the words in their files. The vendor's compiler goes by the instructions."""
    words = {word for text in texts for part in (text, *directives(text)) for word in _telling_words(Tokens(part))}
    used = [spec for spec in arch.cores.values() if not words.isdisjoint(_own_words(spec, arch))]
    if "REGIST_MATMUL_OBJ" in words:  # its vector cores send their work to a cube core
        return Kind.CUBE if "ASCENDC_CUBE_ONLY" in words else Kind.MIX
    if len(used) > 1 or not words.isdisjoint(_TWIN_MIXES):
        return Kind.MIX
    noun = (used[0] if used else arch.cores[arch.usual_kind]).noun
    return Kind(noun) if noun in tuple(Kind) else Kind.MIX


def _telling_words(tokens: Tokens) -> Iterator[str]:
    """All but the test in `if ASCEND_IS_AIV { return; }`, which turns that kind of core away."""
    for word, uses in tokens.uses.items():
        if not word.startswith("ASCEND_IS_") or not all(returns_after(tokens, at) for at in uses):
            yield word


def returns_after(tokens: Tokens, at: int) -> bool:
    while tokens[at + 1] in (")", "{"):
        at += 1
    return tokens[at + 1] == "return"


def _own_words(spec: CoreSpec, arch: Architecture) -> set[str]:
    """Those that only code for one kind of core has."""
    mnemonics = (name for name, instruction in arch.instructions.items() if instruction.cores == (spec.kind,))
    return {*mnemonics, *spec.cpp_names, *spec.macros}
