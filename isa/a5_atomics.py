"""The 950's scalar atomics in GM. Each gives the value that it found, and passes the scalar cache by."""

from .dtypes import F32, S32, S64, U32, U64, DType
from .effects import Effect, Exchange
from .footprint import Access
from .form import Context, Form, Instruction, each
from .machine import BOTH, Pipe, Space
from .simt import atomics

_OF_THREADS = {instruction.mnemonic: instruction for instruction in atomics.INSTRUCTIONS}


def _bind(at: Context) -> Effect:
    (dtype,), atomic = at.types, at.instruction.function

    def combine(*bits: int) -> int:
        return dtype.encode(atomic(*map(dtype.decode, bits)))

    return Exchange(Access(Space.GM, "address", 0, f"<u{dtype.size}", (1,)), dtype, combine)


class Fetch(atomics.InGm):
    def bind(self, at: Context) -> Effect:
        return _bind(at)


class FetchIfEqual(atomics.SwapInGm):
    def bind(self, at: Context) -> Effect:
        return _bind(at)


def _define(name: str, form: type[Form], operands: str, *types: DType) -> Instruction:
    model, mnemonic = _OF_THREADS[f"atomic_{name}.gm"], f"fetch_{name}"
    return Instruction(
        mnemonic, (form,), Pipe.S, BOTH, model.summary,
        f".workspace word, u32, 1\nst_dev.u32 0, word\n{mnemonic}.u32 x1, word, {operands}", each(*types),
        function=model.function.combine,
        inferred=(
            "The name is ours. It orders other accesses only as a poll does, where a loop waits for its result.",
            "One that changes nothing counts as a read.",
        ),
    )  # fmt: skip


INSTRUCTIONS = (
    *(_define(name, Fetch, "1", S32, U32, S64, U64, F32) for name in ("add", "max", "min")),
    _define("exch", Fetch, "1", U32, U64),
    _define("cas", FetchIfEqual, "0, 1", U32, U64),
)
