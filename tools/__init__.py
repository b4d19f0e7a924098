"""What users see: the command line, reports, the test bench and the reference."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # for `ascemu.sweep`, which is imported on first use
    from .debugger import Debugger as Debugger
    from .fix.api import fix as fix
    from .fix.api import needless as needless
    from .front import load as load
    from .front import run as run
    from .hunt.api import hunt as hunt
    from .reports.profile import Profile as Profile
    from .sweep.api import sweep as sweep
