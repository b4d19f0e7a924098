"""A result as HTML for notebooks. It has no script, since notebooks drop those."""

from collections.abc import Iterator
from html import escape

from ascemu.emu import Result

from ..common.text import harmless
from ..render import render_all
from .analysis import Analysis
from .slices import EVENT_LIMIT, coverage
from .summary import summary

_COLUMNS, _STEP, _ROW, _LEFT = 240, 3, 18, 130
_BUSY, _STALLED = "#2f7fd1", "#f0b44c"


def fragment(result: Result, profile: Analysis | None = None) -> str:
    """The summary and the findings; with a timeline also the block that ended last, the bound and the advice."""
    text = "\n\n".join(filter(None, [summary(result), render_all(result.diagnostics)]))
    parts = [f'<pre style="line-height:1.3">{escape(text)}</pre>']
    if result.timeline is None:
        parts.append(f"<p><small>Run with <code>trace={EVENT_LIMIT:_}</code> to see the timeline.</small></p>")
        return f"<div>{''.join(parts)}</div>"
    profile = profile or Analysis(result)
    parts += _timeline(profile)
    notes = [profile.left_out]
    if bound := profile.bound:
        notes.append(f"Bound by {bound.name}: {bound}; {profile.resources.why}. {profile.shortfall}")
    parts += [f"<p>{escape(note)}</p>" for note in notes if note]
    items = [f"<li><b>{advice.title}.</b> {escape(harmless(advice.text))}</li>" for advice in profile.advice]
    return f'<div style="max-width:860px">{"".join(parts)}<ol>{"".join(items)}</ol></div>'


def _timeline(profile: Analysis) -> Iterator[str]:
    if not profile.path.slices:
        return
    cores = profile.result.cores
    last, end = cores[profile.path.slices[-1].event.core], profile.path.cycles
    lanes = [key for key in profile.lanes if cores[key[0]].id.block == last.id.block]
    width, height = _LEFT + _COLUMNS * _STEP, _ROW * (len(lanes) + 1)
    yield f'<svg viewBox="0 0 {width} {height}" width="{width}" style="max-width:100%" font-size="11" '
    yield 'font-family="sans-serif" fill="currentColor" role="img" aria-label="Timeline of the pipes">'
    for row, (core, pipe) in enumerate(lanes):
        floor = _ROW * (row + 1) - 2
        yield f'<text y="{floor - 4}">{cores[core].name} {pipe.name}</text>'
        busy, stalled = coverage(profile.lanes[core, pipe], last.start, end, _COLUMNS)
        for colour, shares in ((_STALLED, map(sum, zip(busy, stalled, strict=True))), (_BUSY, busy)):
            outline = "".join(f"V{floor - share * (_ROW - 3):.1f}h{_STEP}" for share in shares)
            yield f'<path fill="{colour}" d="M{_LEFT} {floor}{outline}V{floor}z"/>'
    yield f'<text y="{height - 4}"><tspan fill="{_BUSY}">■</tspan> busy '
    yield f'<tspan fill="{_STALLED}">■</tspan> stalled</text>'
    yield f'<text x="{_LEFT}" y="{height - 4}">{last.start:,}</text>'
    yield f'<text x="{width}" y="{height - 4}" text-anchor="end">{end:,} cycles</text></svg>'
