"""`ascemu asm`."""

import click

from ascemu.asm import listing

from ..common.files import STDOUT, check_outputs, write_text
from ..common.text import harmless
from ..launch import Request, load_source, source_files
from .shared.options import source_options


@click.command()
@source_options
@click.option("-o", "--output", default=STDOUT, metavar="FILE", help="Write the listing to a file.")
@click.option("-q", "--quiet", is_flag=True, help="Only check the source.")
def command(request: Request, output: str, quiet: bool) -> None:
    """Check a kernel and print its lowered listing and memory map.

    The listing assembles to the same program. There is no machine code, since the vendor's encoding is not public.
    """
    kernel, chip = load_source(request)
    check_outputs([output], source_files(request, kernel))
    if output != STDOUT or not quiet:
        text = listing(kernel, chip).removesuffix("\n") + "\n"
        write_text(output, harmless(text) if output == STDOUT else text)
