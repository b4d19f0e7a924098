"""`ascemu explain`."""

import re
import sys
import textwrap

import click

from ascemu.isa import CODES, InputError, did_you_mean

from ..common.terminal import has_colour, say, styled
from ..common.text import table
from ..reference.explanations import EXPLANATIONS


@click.command()
@click.argument("code", required=False)
@click.option("--wrong", is_flag=True, help="Print only the wrong example, to save and run.")
@click.option("--right", is_flag=True, help="Print only the right example.")
def command(code: str | None, wrong: bool, right: bool) -> None:
    """Explain a finding, with a wrong and a right example.

    Without CODE it lists them all.

    \b
    Example:
      ascemu explain race
    """
    if (wrong and right) or ((wrong or right) and code is None):
        raise InputError("give a code, and only one of --wrong and --right")
    if code is None:
        say("\n".join(table([[name, *about] for name, about in CODES.items()])))
        return
    name = re.sub(r"^(error|warning)?\[|\]:?$", "", code.strip().lower()).replace("_", "-")  # as pasted from a report
    if name not in CODES:
        raise InputError(f"there is no finding {code!r}{did_you_mean(name, CODES) or '; ascemu explain lists them'}")
    explanation, colour = EXPLANATIONS[name], has_colour(sys.stdout)
    if wrong or right:
        say("\n".join(line for line, _ in explanation.lines(right)))
        return

    def bold(text: str, tint: str | None = None) -> str:
        return styled(text, colour, fg=tint, bold=True)

    parts = [bold(f"{CODES[name].severity}[{name}]: {CODES[name].meaning}"), textwrap.fill(explanation.text, 100)]
    how = f"ascemu exec {explanation.options}".strip() if explanation.is_cpp else explanation.options
    options = f" (run with {how})" if how else ""
    for title, is_right, tint in (("Wrong", False, "red"), ("Right", True, "green")):
        lines = [
            bold(f"  > {line}", tint) if differs else f"    {line}".rstrip()
            for line, differs in explanation.lines(is_right)
        ]
        parts.append("\n".join([bold(f"{title}{options}:"), *lines]))
    on_a_line = "" if explanation.is_cpp else f"write `; waive: {name}` on a line that it names, or "
    parts.append(f"To accept it, {on_a_line}pass --waive {name}.")
    say("\n\n".join(parts))
