"""The bound on what a run keeps of `printf`'s output."""

STDOUT_LIMIT = 16 << 20


class Allowance:
    def __init__(self) -> None:
        self._used = 0

    def take(self, text: str) -> str | None:
        """What to keep for a text: itself, a notice for the one that passes the limit, and None after that."""
        if self._used > STDOUT_LIMIT:
            return None
        self._used += len(text)
        return text if self._used <= STDOUT_LIMIT else f"\n[output past {STDOUT_LIMIT >> 20} MiB is dropped]\n"
