"""Instructions, constants and packed words as attributes. mnemonics.pyi tells editors and type checkers of them."""

import keyword
from functools import cache, partial

from ascemu.isa import lanes

from ..check import find_instruction, usage
from ..problems import Problem, suggest
from .calls import refuse
from .values import Expr, LaneReg, pack, type_word


def python_name(mnemonic):
    return f"{mnemonic}_" if keyword.iskeyword(mnemonic) else mnemonic.replace(".", "_")


@cache
def _instructions(arch):
    return {python_name(mnemonic): instruction for mnemonic, instruction in arch.instructions.items()}


class Mnemonic:
    def __init__(self, arch, emit, instruction, word):
        self._arch, self._emit, self._instruction, self._word = arch, emit, instruction, word

    def __call__(self, /, *operands, **named):
        self._emit(self._word, operands, {name: value for name, value in named.items() if value is not None})

    def __getitem__(self, types):
        word = ".".join([self._word, *map(type_word, types if isinstance(types, tuple) else [types])])
        try:
            find_instruction(self._arch, word, ())
        except Problem as problem:
            refuse(problem.message, problem.help)
        return Mnemonic(self._arch, self._emit, self._instruction, word)

    def __getattr__(self, suffix):
        if suffix.startswith("_"):
            raise AttributeError(suffix)
        return self[tuple(suffix.split("_"))]

    def __dir__(self):
        return ["_".join(map(str, types)) for types in self._instruction.types if types]

    def __repr__(self):
        return f"<{self._word}: {self._instruction.summary}; {usage(self._instruction, self._instruction.forms[0])}>"


class Mnemonics:
    """A subclass has `_arch`, and emits in `_instruction` and `_routine`."""

    def __getattr__(self, name):
        missing = f"the builder has no instruction or method {name}"
        if name.startswith("_"):  # pickle asks for such names before there is an `_arch`
            raise AttributeError(missing)
        arch = self._arch
        if name in arch.routines:
            return partial(self._routine, name)
        if name in lanes.FILES and arch.keywords:
            return tuple(map(LaneReg, lanes.names(name)))
        if instruction := _instructions(arch).get(name):
            return Mnemonic(arch, self._instruction, instruction, instruction.mnemonic)
        if name in arch.constants or name in arch.core_counts:
            return Expr(name, is_constant=name in arch.constants)
        if name in arch.keywords:
            return Expr(name)
        if name in arch.packings:
            return partial(pack, name)
        hint = arch.refusals.get(name) or suggest(name, dir(self))
        raise AttributeError(f"{missing}; {hint}" if hint else missing)

    def __dir__(self):
        arch = self._arch
        return [
            *super().__dir__(),
            *_instructions(arch),
            *arch.constants,
            *arch.core_counts,
            *arch.packings,
            *arch.keywords,
        ]
