"""What the generations with coupled cores share: one kind of core, which runs cube and vector instructions alike."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import permutations

from ..architecture import Architecture
from ..coupled import Offer
from ..dtypes import DType
from ..form import Packing
from ..machine import AIC, AIV, CORE, CoreSpec, Pipe, Space
from .a2 import ARCHITECTURE as A2

_NO_PATH = {(Pipe.M, Pipe.MTE3), (Pipe.MTE3, Pipe.M), (Pipe.V, Pipe.FIX), (Pipe.FIX, Pipe.V)}
_LATER = "it belongs to a later generation of chips"


def coupled_core(pipes: tuple[Pipe, ...], spaces: tuple[Space, ...], event_ids: int) -> CoreSpec:
    return CoreSpec(
        kind=CORE,
        noun="coupled",
        roles=(AIC, AIV),
        per_group=1,
        pipes=pipes,
        spaces=(Space.UB, Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.REG, *spaces),
        flags=frozenset(permutations(pipes, 2)) - _NO_PATH,
        event_ids=event_ids,
        signal_modes={},
        automatic=A2.cores[AIV].automatic,
        forwarding=A2.cores[AIC].forwarding,
    )


def coupled_architecture(
    name: str,
    title: str,
    core: CoreSpec,
    offers: Mapping[str, Offer],
    macros: Mapping[str, int],
    lacking_types: Collection[DType] = (),
) -> Architecture:
    offers = {family: offer.lacking(lacking_types) for family, offer in offers.items()}
    refusals = dict.fromkeys(A2.refusals, _LATER)
    constants = dict(A2.constants)
    packings: dict[str, Packing] = {}
    for offer in offers.values():
        refusals |= offer.refusals
        constants |= offer.constants
        packings |= offer.packings
    own = {it.mnemonic for offer in offers.values() for it in offer.instructions}
    return replace(
        A2,
        name=name,
        title=title,
        families={family: offer.instructions for family, offer in offers.items()},
        refusals={mnemonic: reason for mnemonic, reason in refusals.items() if mnemonic not in own},
        constants=constants,
        packings=packings,
        cores={CORE: core},
        usual_kind=CORE,
        core_counts=dict.fromkeys(A2.core_counts, CORE),
        alignment={space: bytes for space, bytes in A2.alignment.items() if space in core.spaces},
        macros={"__CCE__": 1, **macros},
        types={name: dtype for name, dtype in A2.types.items() if dtype not in lacking_types},
        library={it.mnemonic: it for it in A2.families["vector"]},
        caveat=f"cycles on {title} are uncalibrated, since no measurements are public",
        described_by=A2,
    )
