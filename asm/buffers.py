"""Placing named buffers in the on-chip memories."""

from contextlib import suppress
from functools import partial

from ascemu.isa import Buffer, Chip, Space

from . import limits
from .problems import Problem, Reported, Unknown
from .symbols import Symbol, Symbols
from .terms import Place

_LISTED = 24
_ROUNDS = 8


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _describe(buffer: Buffer) -> str:
    size = f"{buffer.end - buffer.address:,} bytes"
    if buffer.slots > 1:
        size += f" ({buffer.slots} slots of {buffer.size:,})"
    return f"{buffer.name} takes {size} at {buffer.address:#x} (line {buffer.location.line})"


class Placer:
    """Buffers with `at=` go first. The rest follow in order, each into the lowest gap that holds it."""

    def __init__(self, symbols: Symbols, chip: Chip) -> None:
        self.symbols, self.chip = symbols, chip
        self._alignment = chip.arch.alignment
        self._gaps = {space: [(0, 1 << 200)] for space in self._alignment}  # open-ended, to tell how much is missing

    def place_all(self) -> dict[str, Buffer]:
        symbols = self.symbols
        declared = symbols.of_kind("buffer")
        if len(declared) > limits.BUFFERS:
            problem = Problem(f"there are more than {limits.BUFFERS} buffers")
            symbols.problems.stop(problem, declared[limits.BUFFERS].location)
        # An at= may name another buffer, and then waits for a round in which that one has its place.
        for chosen in ([symbol for symbol in declared if "at" in symbol.fields], *[declared] * _ROUNDS):
            for symbol in chosen:
                with suppress(Unknown):
                    self._try(symbol)
        symbols.complete = True
        for symbol in declared:
            self._try(symbol)
        buffers = {symbol.name: symbols.buffers[symbol.name] for symbol in declared if symbol.name in symbols.buffers}
        for space in self._alignment:
            self._check_fit(space, [buffer for buffer in buffers.values() if buffer.space is space])
        return buffers

    def _try(self, symbol: Symbol) -> None:
        if symbol.value is None and not symbol.failed:
            with suppress(Reported):
                self.symbols.size(symbol.name)
                self.symbols.resolve(symbol, partial(self._place, symbol))

    def _place(self, symbol: Symbol) -> None:
        constant, fields, space, size = self.symbols.constant, symbol.fields, symbol.space, symbol.size
        assert space and symbol.location and isinstance(size, int)
        slots = constant(fields["slots"], "slots", least=1) if "slots" in fields else 1
        align = self._alignment[space]
        if "align" in fields:
            wanted = constant(fields["align"], "align", least=1)
            if wanted % align and align % wanted:
                message = f"align must be a multiple of {align} in {space}, not {wanted}"
                raise Problem(message, columns=fields["align"].columns)
            align = max(align, wanted)
        pitch = _round_up(size, align)
        extent = pitch * (slots - 1) + size
        gaps = self._gaps[space]
        if "at" in fields:
            address = constant(fields["at"], "a buffer's address", least=0)
            if address % align:
                message = f"{symbol.name} must start at a multiple of {align} in {space}, not at {address:#x}"
                raise self.symbols.explained(Problem(message), fields["at"])
        else:
            address = next(_round_up(low, align) for low, high in gaps if _round_up(low, align) + extent <= high)
        end = _round_up(address + extent, self._alignment[space])
        if extent:
            pieces = (piece for low, high in gaps for piece in ((low, min(high, address)), (max(low, end), high)))
            gaps[:] = [(low, high) for low, high in pieces if low < high]
        self.symbols.buffers[symbol.name] = Buffer(symbol.name, space, address, size, slots, pitch, symbol.location)
        symbol.value = Place(symbol.name, space, None, address)

    def _check_fit(self, space: Space, buffers: list[Buffer]) -> None:
        capacity = self.chip.size(space)
        outside = [buffer for buffer in buffers if buffer.end > capacity]
        if not outside:
            return
        first, needed = outside[0], max(buffer.end for buffer in outside)
        largest = sorted(buffers, key=lambda buffer: buffer.address - buffer.end)[:_LISTED]
        notes = [_describe(buffer) for buffer in sorted(largest, key=lambda buffer: buffer.address)]
        if len(buffers) > _LISTED:
            notes.append(f"and there are {len(buffers) - _LISTED} smaller buffers")
        message = (
            f"{first.name} does not fit: {space} holds {capacity:,} bytes on the {self.chip.name}, "
            f"and its buffers need {needed:,}"
        )
        help = f"free {needed - capacity:,} bytes: use smaller tiles, or let buffers share memory with at="
        columns = self.symbols.table[first.name].fields["size"].columns
        self.symbols.problems.add(Problem(message, help, columns=columns, notes=notes), first.location)
        for buffer in outside:
            self.symbols.table[buffer.name].failed = True
