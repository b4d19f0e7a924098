"""Proposes the lines that order two instructions."""

from collections.abc import Collection

from ascemu.isa import Diagnostic, Flag, Kernel


def propose(kernel: Kernel, diagnostics: list[Diagnostic], used: Collection[Flag], keep_overlap: bool) -> None:
    """Give each race and missing barrier its fix, and put first those whose fixes may mend the others too.

    `used` has the flags of this run. All fixes hold together, if an edit that several have is made once.
    """
    places = [place for place, diagnostic in enumerate(diagnostics) if diagnostic.conflict]
    if places:
        from .plan import plan  # a clean run need not load it

        planned = plan(kernel, [diagnostics[place] for place in places], used, keep_overlap)
        for place, diagnostic in zip(places, planned, strict=True):
            diagnostics[place] = diagnostic
