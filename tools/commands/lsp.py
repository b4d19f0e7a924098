"""`ascemu lsp`."""

import sys

import click

from ascemu import __version__
from ascemu.isa import InputError

from ..common.terminal import complain
from ..reference.grammar import GRAMMAR


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Use standard input and output, as it always does.")
@click.option("--grammar", is_flag=True, help="Print the TextMate grammar for syntax colours, and start no server.")
def command(grammar: bool) -> None:
    """Serve assembly files to an editor, as a language server.

    It gives errors as you type, hover, completion and go to definition. On open and on save it runs the kernel, and
    offers the fixes of its findings. It needs the extra lsp: pip install ".[lsp]"
    """
    if grammar:
        click.echo(GRAMMAR.read_text(encoding="utf-8"), nl=False)
        return
    try:
        from pygls.lsp.server import LanguageServer  # noqa: F401
    except ImportError:
        raise InputError(
            "pygls 2 or later is not installed; it comes with ascemu's extra: pip install '.[lsp]'"
        ) from None
    from ..lsp.server import serve

    if sys.stdin.isatty():
        complain("ascemu: waiting for an editor's messages on standard input; Ctrl-C ends this")
    sys.exit(serve(__version__))
