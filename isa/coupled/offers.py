"""What a generation has of one family of instructions, built from what another has."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ..architecture import refusing
from ..dtypes import DType, Types
from ..form import Instruction, Packing

UNDOCUMENTED = "the vendor does not document it well enough for it to be emulated"


@dataclass(frozen=True)
class Offer:
    instructions: tuple[Instruction, ...]
    refusals: Mapping[str, str] = field(default_factory=dict)
    """The intrinsics that it lacks, each with the reason."""
    constants: Mapping[str, int] = field(default_factory=dict)
    packings: Mapping[str, Packing] = field(default_factory=dict)

    def without(self, patterns: str, reason: str) -> "Offer":
        """`patterns` are mnemonics between spaces, in which `*` stands for any text."""
        lacking = dict.fromkeys((it.mnemonic for it in self._matching(patterns)), reason)
        kept = tuple(it for it in self.instructions if it.mnemonic not in lacking)
        return replace(self, instructions=kept, refusals={**self.refusals, **lacking})

    def refusing(self, mnemonics: str, reason: str) -> "Offer":
        """For the vendor's intrinsics that it never had among its instructions."""
        return replace(self, refusals={**self.refusals, **refusing(mnemonics, reason)})

    def taking(self, patterns: str, types: tuple[Types, ...]) -> "Offer":
        """Some instructions take only those of their suffixes that are among these."""
        narrower = [it for it in self._matching(patterns) if not set(it.types) <= set(types)]
        return self.plus(*(_narrowed(it, types) for it in narrower))

    def lacking(self, dtypes: Collection[DType]) -> "Offer":
        """No instruction takes these types."""
        suffixes = {suffix for it in self.instructions for suffix in it.types if set(suffix).isdisjoint(dtypes)}
        return self.taking("*", tuple(suffixes))

    def plus(self, *instructions: Instruction) -> "Offer":
        """Each takes the place of any that has its mnemonic."""
        merged = {it.mnemonic: it for it in (*self.instructions, *instructions)}
        refusals = {name: reason for name, reason in self.refusals.items() if name not in merged}
        return replace(self, instructions=tuple(merged.values()), refusals=refusals)

    def _matching(self, patterns: str) -> list[Instruction]:
        found = []
        for pattern in patterns.split():
            matches = [it for it in self.instructions if fnmatchcase(it.mnemonic, pattern)]
            assert matches, f"no instruction is called {pattern}"
            found += matches
        return found


def _narrowed(instruction: Instruction, types: tuple[Types, ...]) -> Instruction:
    kept = tuple(suffix for suffix in instruction.types if suffix in types)
    aliases = {name: suffix for name, suffix in instruction.aliases.items() if suffix in kept}
    return replace(instruction, types=kept, aliases=aliases)
