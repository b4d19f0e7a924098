"""An instruction-level emulator and assembler for the Ascend AI Core (A2/A3, 950, 310P, 310B, 910A)."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_here = Path(__file__).parent
if not (_here / "isa").is_dir():  # a checkout: the parts stand beside us
    __path__.append(str(_here.parent))

# Names are imported on first use, because pytest loads our plugin into every project in the environment.
_NAMES = {
    "asm": ("assemble", "listing"),
    "asm.builder": ("Builder",),
    "emu": ("Device", "Result"),
    "isa": ("AssemblyError", "Chip", "Diagnostic", "InputError", "Kernel", "chip_names", "load_chip"),
    "tools.front": ("load", "run"),
    "tools.debugger": ("Debugger",),
    "tools.reports.profile": ("Profile",),
    "tools.sweep": ("sweep",),
    "tools.hunt": ("hunt",),
    "tools.fix": ("fix", "needless"),
}
_MODULES = {name: name for name in ("asm", "emu", "isa", "kernels", "tools")}
_MODULES |= {"builder": "asm.builder", "layouts": "isa.layouts"}

__all__ = [
    "AssemblyError", "Builder", "Chip", "Device", "Diagnostic", "InputError", "Kernel", "Result", "__version__",
    "assemble", "builder", "chip_names", "kernels", "layouts", "listing", "load", "load_chip", "run", "sweep",
    "Debugger", "Profile", "fix", "needless", "hunt",
]  # fmt: skip

if TYPE_CHECKING:
    from . import kernels
    from .asm import assemble, builder, listing
    from .emu import Device, Result
    from .isa import AssemblyError, Chip, Diagnostic, InputError, Kernel, chip_names, layouts, load_chip
    from .tools import Debugger, Profile, fix, hunt, load, needless, run, sweep

    Builder = builder.Builder
else:

    def _as_html(result: Any) -> str:
        return import_module(".tools.reports.notebook", __name__).fragment(result)

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f".{_MODULES[name]}", __name__)
        for part, names in _NAMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f".{part}", __name__), name)
                if part in ("emu", "tools.front"):  # for notebooks; emu may not import tools itself
                    import_module(".emu", __name__).Result._repr_html_ = _as_html
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
