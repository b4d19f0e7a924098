"""What a run has compared, for a search that steers its arguments towards the outcomes that it has not met."""

from collections.abc import Hashable

Pair = tuple[int, int]


class Margins:
    """For each place that compares, the closest operands on each side: a below b, equal to it, and above it."""

    def __init__(self) -> None:
        self.closest: dict[Hashable, dict[int, Pair]] = {}
        """By place, and then by the sign of a - b."""
        self.fields: set[Hashable] = set()
        """The places that are no code of the kernel's, but set an operand against an end of its field."""

    def note(self, place: Hashable, a: int, b: int) -> None:
        sides, sign = self.closest.setdefault(place, {}), (a > b) - (a < b)
        known = sides.get(sign)
        if known is None or abs(a - b) < abs(known[0] - known[1]):
            sides[sign] = a, b

    def note_division(self, place: Hashable, a: int, b: int) -> None:
        """A division cuts into tiles: there may be none, and the last may be whole, tiny or nearly whole."""
        if b > 0:
            self.note((place, "quotient"), a, b)
            self.note((place, "remainder"), a % b, 0)
            self.note((place, "shortfall"), a % b, b - 1)

    def note_field(self, place: Hashable, value: int, least: int, most: int) -> None:
        self.fields |= {(place, "least"), (place, "most")}
        self.note((place, "least"), value, least)
        self.note((place, "most"), value, most)
