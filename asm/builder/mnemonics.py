"""Instructions, constants and packed words as attributes. mnemonics.pyi tells editors and type checkers of them."""

import keyword
from functools import cache, partial

from ascemu.isa import CONSTANTS, CORE_COUNTS, ELSEWHERE, INSTRUCTIONS, PACKINGS

from ..check import find_instruction, usage
from ..problems import Problem, suggest
from .sites import refuse
from .values import Expr, pack, type_word


def python_name(mnemonic):
    return mnemonic.replace(".", "_") + "_" * keyword.iskeyword(mnemonic)


@cache
def _instructions():
    return {python_name(mnemonic): instruction for mnemonic, instruction in INSTRUCTIONS.items()}


class Mnemonic:
    def __init__(self, emit, instruction, word):
        self._emit, self._instruction, self._word = emit, instruction, word

    def __call__(self, /, *operands, **named):
        self._emit(self._word, operands, {name: value for name, value in named.items() if value is not None})

    def __getitem__(self, types):
        word = ".".join([self._word, *map(type_word, types if isinstance(types, tuple) else [types])])
        try:
            find_instruction(word, ())
        except Problem as problem:
            refuse(problem.message, problem.help)
        return Mnemonic(self._emit, self._instruction, word)

    def __getattr__(self, suffix):
        if suffix.startswith("_"):
            raise AttributeError(suffix)
        return self[tuple(suffix.split("_"))]

    def __dir__(self):
        return ["_".join(map(str, types)) for types in self._instruction.types if types]

    def __repr__(self):
        return f"<{self._word}: {self._instruction.summary}; {usage(self._instruction, self._instruction.forms[0])}>"


class Mnemonics:
    def __getattr__(self, name):
        if instruction := _instructions().get(name):
            return Mnemonic(self._instruction, instruction, instruction.mnemonic)
        if name in CONSTANTS or name in CORE_COUNTS:
            return Expr(name, is_constant=name in CONSTANTS)
        if name in PACKINGS:
            return partial(pack, name)
        hint = "" if name.startswith("_") else ELSEWHERE.get(name) or suggest(name, dir(self))
        raise AttributeError(f"the builder has no instruction or method {name}" + (hint and f"; {hint}"))

    def __dir__(self):
        return [*super().__dir__(), *_instructions(), *CONSTANTS, *CORE_COUNTS, *PACKINGS]
