"""Which cores a kernel runs on."""

import re
from enum import StrEnum

from ascemu.isa import AIC, AIV, INSTRUCTIONS, CoreKind


class Kind(StrEnum):
    VECTOR = "vector"
    CUBE = "cube"
    MIX = "mix"
    MIX_1_1 = "mix-1-1"

    @property
    def cores(self) -> tuple[CoreKind, ...]:
        return {Kind.VECTOR: (AIV,), Kind.CUBE: (AIC,)}.get(self, (AIV, AIC))


MARKS = r"\b(?:__vector__|__cube__)\b|\b(?:__mix__|KERNEL_TASK_TYPE_DEFAULT)\s*\([^)]*\)"
"""How the source states a kind."""

_STATED = {
    "__vector__": Kind.VECTOR, "__cube__": Kind.CUBE, "aiv": Kind.VECTOR, "aic": Kind.CUBE,
    "1,2": Kind.MIX, "1,1": Kind.MIX_1_1, "1,0": Kind.CUBE, "0,1": Kind.VECTOR,
    "AIV_ONLY": Kind.VECTOR, "AIC_ONLY": Kind.CUBE, "MIX_AIV_1_0": Kind.VECTOR, "MIX_AIC_1_0": Kind.CUBE,
    "MIX_AIC_1_1": Kind.MIX_1_1, "MIX_AIC_1_2": Kind.MIX,
}  # fmt: skip
_TURNED_AWAY = r"ASCEND_IS_AI[CV][\s){]*return\b"
_LIBRARY_WORDS = {
    AIC: "Mmad LoadData Fixpipe ASCEND_IS_AIC __DAV_CUBE__ __DAV_C220_CUBE__ __cbuf__ asc_mmad TMATMUL",
    AIV: "VECIN VECOUT VECCALC ASCEND_IS_AIV __DAV_VEC__ __DAV_C220_VEC__ __ubuf__",
}


def declared_kind(code: str) -> Kind | None:
    """The kind that a function's text states."""
    match = re.search(rf"{MARKS}|(?<=__attribute__\(\()ai[cv](?=\))", code)
    if not match:
        return None
    word = re.sub(r"\s|.*\(|\)|.*KERNEL_TYPE_", "", "".join(match[0].split())).removeprefix("KERNEL_TYPE_")
    if word not in _STATED:
        raise ValueError(f"{' '.join(match[0].split())} is no kind of kernel that A2/A3 has")
    return _STATED[word]


def guessed_kind(source: str) -> Kind:
    """For kernels that state none: by the words in their file, where the vendor's compiler goes by the instructions."""
    words = set(re.findall(r"\w+", re.sub(rf"//.*|(?s:/\*.*?\*/)|{_TURNED_AWAY}", "", source)))
    cube, vector = (
        any(word in INSTRUCTIONS and INSTRUCTIONS[word].cores == (core,) for word in words)
        or not words.isdisjoint(_LIBRARY_WORDS[core].split())
        for core in (AIC, AIV)
    )
    return Kind.VECTOR if not cube else Kind.MIX if vector else Kind.CUBE
