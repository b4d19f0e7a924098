"""Help for what people write out of habit from C, Ascend C, NumPy and other assemblers."""

import re
from collections.abc import Mapping

from ascemu.isa import DTYPES

_TYPES = {"half": "f16", "float": "f32", "int": "s32", "unsigned": "u32", "int4b": "s4"}
_KINDS = {"float": "f", "fp": "f", "bfloat": "bf", "int": "s", "i": "s", "uint": "u"}
_MEMORIES = {
    **{theirs: f"write {ours}" for theirs, ours in {"ubuf": "ub", "cbuf": "l1", "ca": "l0a", "cb": "l0b"}.items()},
    "cc": "write l0c",
    "gm": "global memory is declared with .input, .output or .workspace",
}
_SPELLINGS = {
    "li mv movi": "mov rd, a",
    "j b br goto": "jmp label",
    "jal bl": "call label",
    "beqz jz cbz": "beq a, 0, label",
    "bnez jnz cbnz": "bne a, 0, label",
    "cmp": "a branch that compares by itself, such as blt a, b, label",
    "addi inc": "add rd, a, b",
    "sll slli lsl": "shl rd, a, b",
    "sra srai asr": "shr rd, a, b",
    "srl srli lsr": "shru rd, a, b",
    "mod": "rem rd, a, b",
    "lw lh lb ldr load": "ld.ub.TYPE or ld.gm.TYPE rd, address",
    "sw sh sb sd str store": "st.ub.TYPE or st.gm.TYPE address, a",
    "exit end return": "halt",
}
_INSTRUCTIONS = {word: f"write {ours}" for words, ours in _SPELLINGS.items() for word in words.split()}
DIRECTIVES = {
    ".ifdef": "write .if defined(NAME)",
    ".ifndef": "write .if !defined(NAME)",
    ".define": "write .equ",
    **dict.fromkeys((".vf", ".simt"), "it belongs to the 950: write .chip 950pr, or pass --chip 950pr"),
    **dict.fromkeys((".text", ".section", ".globl", ".global"), "leave it out: a core starts at its first instruction"),
    **dict.fromkeys((".data", ".word", ".byte"), "data comes in through .input tensors and .param values"),
}
ASCEND_C = "assembly uses the CCE intrinsics, which ascemu isa lists; Ascend C runs with ascemu exec"


def type_name(word: str) -> str:
    """Ours for a type of C or NumPy, such as `half`, `int32_t` or `float16`; else nothing."""
    word = word.lower().removesuffix("_t")
    match = re.fullmatch(r"([a-z]+)(\d+)", word)
    name = _KINDS.get(match[1], "?") + match[2] if match else _TYPES.get(word, "")
    return name if name in DTYPES else ""


def type_help(word: str) -> str:
    return (name := type_name(word)) and f"write {name}"


def memory_help(word: str) -> str:
    return _MEMORIES.get(word.lower().strip("_"), "")


def instruction_help(word: str) -> str:
    return _INSTRUCTIONS.get(word.lower(), "")


def is_ascend_c(word: str) -> bool:
    return bool(re.fullmatch(r"([A-Z][a-z\d]+){2,}", word))


def syntax_help(text: str) -> str:
    """For a piece of a line that does not parse."""
    if scoped := re.search(r"(\w+)::(\w+)", text):
        return ASCEND_C if scoped[1] == "AscendC" else f"write plain {scoped[2]}"
    if (cast := re.search(r"\(\s*(\w+)[\w\s*]*\)\s*[\w(]", text)) and (type_name(cast[1]) or memory_help(cast[1])):
        return "leave out the cast; the instruction's suffix gives the type"
    return "an address is a sum, such as x2 + 4" if re.search(r"\b\d+\(", text) else ""


def name_help(name: str, sources: Mapping[str, str]) -> str:
    """For a name that is not defined."""
    if re.fullmatch(r"[xXrR][0-9]+", name):
        return "the registers are x0 to x31"
    if any(re.search(rf"(?m)^[ \t]*#define[ \t]+{re.escape(name)}\b", text) for text in sources.values()):
        return f"# starts a comment, so #define does nothing; write .equ {name}, VALUE"
    return ""
