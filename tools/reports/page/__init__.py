"""The HTML report: one file with its data, style and scripts, which asks nothing of the network.

The modules here make the data, each for one part of the page. The scripts in `../assets` show it.
"""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path

from ...common.text import harmless
from ...compare import Comparison
from ..analysis import Analysis
from ..hangs import is_deadlocked
from ..resources import has_finished
from . import findings, memory, tables
from .lanes import SLICE_LIMIT, DrawnLanes
from .source import Json, Source

_ASSETS = Path(__file__).parent.parent / "assets"
_SCRIPTS = ("common", "lanes", "painter", "timeline", "input", "source", "details", "panels", "charts", "main")


def page(profile: Analysis, slice_limit: int = SLICE_LIMIT, *, comparisons: Sequence[Comparison] = ()) -> str:
    """`comparisons` are those of the run's outputs with what was expected."""
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    data = json.dumps(_data(profile, slice_limit, comparisons), separators=(",", ":"))
    parts = {
        "title": html.escape(harmless(profile.result.kernel.name)),
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": _asset("page.css"),
        "data": data.replace("<", "\\u003c"),  # so that no text can end its element
        "script": script,
    }
    return _asset("page.html").format_map(parts)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _data(profile: Analysis, slice_limit: int, comparisons: Sequence[Comparison]) -> Json:
    result, resources = profile.result, profile.resources
    source = Source(profile)
    lanes = DrawnLanes(profile, source, slice_limit)
    ending = "finished"
    if not has_finished(result):
        ending = "hung" if is_deadlocked(result) else "stopped"
    bound, why = profile.bound, f"{resources.why}. {profile.shortfall}"
    notes = profile.caveat, profile.left_out, *source.notes, *lanes.notes, findings.left_out(result)
    return {
        "chip": result.chip.name,
        "blocks": result.blocks,
        "ending": ending,
        "cycles": result.cycles,
        "time": result.time_us,
        "launch": result.launch,
        "instructions": result.instructions,
        "parameters": [f"{name} = {value}" for name, value in result.parameters.items()],
        "bound": bound and {"name": bound.name, "share": bound.share, "why": why},
        "matches": [harmless(it.name) for it in comparisons if it.ok],
        "findings": findings.listed(profile, source, lanes, comparisons),
        "stalls": tables.worst_stalls(profile, source),
        "advice": [it.to_dict() | {"locations": list(map(source.link, it.locations))} for it in profile.advice],
        "pipes": list(tables.pipes(profile, source)),
        "path": tables.path(profile, source),
        "resources": [{"name": it.name, "share": it.share, "text": str(it)} for it in resources.all()],
        "roofs": [roof._asdict() for roof in resources.roofline()],
        "slopes": {"HBM": resources.hbm.peak, "L2": resources.l2.peak},
        "memory": list(memory.memories(profile, source)),
        "tensors": memory.tensors(profile),
        "notes": [note for note in notes if note],
        **lanes.to_dict(),
        **source.to_dict(),
    }
