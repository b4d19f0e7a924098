"""What is said when a command fails or is interrupted."""

import sys

from .common.terminal import has_colour, styled
from .common.text import harmless, one_line, table


def describe_failure(error: BaseException, format: str = "full") -> str:
    if isinstance(error, KeyboardInterrupt):
        return _describe_interrupt(error)
    # Late, so that `ascemu --version` starts without NumPy.
    from ascemu.isa import AssemblyError

    from .render import render_all

    colour = has_colour(sys.stderr)
    if isinstance(error, AssemblyError):
        return render_all(error.diagnostics, format, colour=colour, assembly=True)
    message = str(error)
    if isinstance(error, MemoryError):
        message = "this computer ran out of memory; try smaller tensors or fewer blocks"
    elif isinstance(error, OSError):
        message = f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
    return f"{styled('error', colour, fg='red', bold=True)}: {harmless(message)}"


def _describe_interrupt(interrupt: KeyboardInterrupt) -> str:
    """Cores that stood at the same line share a row."""
    cores: dict[tuple[str, str], list[str]] = {}
    for name, at in getattr(interrupt, "positions", {}).items():
        where = (at.file_line, " ".join(at.text.split())[:100]) if at else ("past its last line", "")
        cores.setdefault(where, []).append(name)
    rows = [
        [names[0] + (f" and {len(names) - 1} more" if names[1:] else ""), *map(one_line, where)]
        for where, names in cores.items()
    ]
    return "\n".join(["interrupted" + ("; the cores stood at:" if rows else ""), *(f"  {row}" for row in table(rows))])
