"""`ascemu.Profile`: an analysis that shows itself, in a terminal or a notebook."""

from .analysis import Analysis
from .listing import render
from .notebook import fragment


class Profile(Analysis):
    """Of a result that was run with `trace=LIMIT`."""

    def __str__(self) -> str:
        return render(self)

    def _repr_html_(self) -> str:
        return fragment(self.result, self)
