"""Tables in which the readers of the log keep what they have worked out."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

LIMIT = 50_000


class Memo(dict[Key, Value]):
    """Makes a value when it is first asked for. Once full it starts afresh, so a long run needs no more memory."""

    def __init__(self, make: Callable[[Key], Value]) -> None:
        self._make = make

    def __missing__(self, key: Key) -> Value:
        if len(self) >= LIMIT:
            self.clear()
        value = self[key] = self._make(key)
        return value
