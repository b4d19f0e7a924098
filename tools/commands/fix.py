"""`ascemu fix`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import click

from ascemu import kernels
from ascemu.isa import InputError, plural

from ..common.files import check_outputs, writing
from ..common.terminal import FOUND_ERROR, StatusLine, complain, has_colour, say
from ..common.text import harmless, one_line, table
from ..fix.api import trial_of
from ..fix.mend import Mended, mend
from ..fix.needless import groups, search
from ..fix.rewrite import Rewrite
from ..fix.trial import AssemblyTrial, Inputs, Trial
from ..jobs import prepare_any
from ..launch import Job, Request
from ..render import render_all
from ..reports.summary import lines_never_run
from .shared.options import launch_options

_TINTS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@launch_options
@click.option("-w", "--write", is_flag=True, help="Change the source files, and print no diff.")
@click.option("-o", "--output", metavar="FILE", help="Save the mended kernel there, and print no diff.")
@click.option("--no-prune", is_flag=True, help="Do not test the insertions for need, which takes more runs.")
@click.option("--needless", is_flag=True, help="Change nothing; list the flags and barriers that this run can spare.")
def command(request: Request, write: bool, output: str | None, no_prune: bool, needless: bool) -> None:
    """Insert the flags and barriers that a kernel lacks.

    It runs the kernel, applies the fix of each race and missing barrier, and repeats until none is left. The diff goes
    to standard output. The exit status is 1 if errors remain that no insertion mends.

    \b
    Examples:
      ascemu fix add.s
      ascemu fix add.s --write --arg n=8192
      ascemu fix add.s --needless
      ascemu fix add_custom/ --arg 'x=f16[8,2048]' --arg 'y=f16[8,2048]'
    """
    if [write, output is not None, needless].count(True) > 1:
        raise InputError("give only one of --write, --output and --needless")
    if needless and no_prune:
        raise InputError("--needless inserts nothing, so --no-prune does not go with it")
    job = prepare_any(request)
    if output == "-":
        raise InputError("--output needs a file; without it, the diff goes to standard output")
    check_outputs([output], job.files)
    folders = [Path(folder).expanduser() for folder in request.include]
    inputs = Inputs(job.arguments, job.blocks, job.chip, request.defines, folders, job.options)
    if isinstance(job, Job):
        trial: Trial = AssemblyTrial(inputs, job.kernel)
    else:
        trial = trial_of(request.kernel, request.name, inputs)
    if needless:
        _list_needless(trial, request.format)
        return
    with _counting_runs() as trial.on_run:
        mended = mend(trial, not no_prune)
    files = dict.fromkeys(edit.file for edit in mended.edits)
    rewrites = [Rewrite(file, mended.before.kernel.sources[file], mended.edits) for file in files]
    if output is not None:
        _save_copy(mended, rewrites, output)
    elif write:
        _write(rewrites)
    else:
        _print_diff(rewrites)
    complain(render_all(mended.after.errors, request.format, colour=has_colour(sys.stderr)))
    complain(_verdict(mended, [output] if output else list(files) if write else []))
    if not mended.ok:
        sys.exit(FOUND_ERROR)


@contextmanager
def _counting_runs() -> Iterator[Callable[[], None]]:
    runs = count(1)
    with StatusLine() as line:
        yield lambda: line.show(f"{line.seconds:.0f} s, run {next(runs)}")


def _print_diff(rewrites: list[Rewrite]) -> None:
    colour, is_piped = has_colour(sys.stdout), not sys.stdout.isatty()
    for rewrite in rewrites:
        for line in rewrite.diff():
            shown = one_line(line.removesuffix("\r"))
            shown = click.style(shown, fg=_TINTS[line[0]]) if colour and line[0] in _TINTS else shown
            if is_piped and line.endswith("\r"):  # patch needs the file's own line endings
                shown += "\r"
            say(shown)


def _write(rewrites: list[Rewrite]) -> None:
    for rewrite in rewrites:
        if kernels.FOLDER in Path(rewrite.file).resolve().parents:
            raise InputError(f"{rewrite.file} is bundled with ascemu; take a copy with ascemu kernels copy")
        if not rewrite.is_intact:
            raise InputError(f"{rewrite.file} has changed since it was read, or is no regular file; nothing is written")
    check_outputs([rewrite.file for rewrite in rewrites], {})
    for rewrite in rewrites:
        with writing(rewrite.file) as file:
            file.write(rewrite.content())


def _save_copy(mended: Mended, rewrites: list[Rewrite], output: str) -> None:
    for rewrite in rewrites:
        if rewrite.file != mended.file:
            raise InputError(f"the included file {rewrite.file} must change too, so use --write or the diff")
    with writing(output) as file:
        file.write((rewrites or [Rewrite(mended.file, mended.text, [])])[0].content())


def _verdict(mended: Mended, written: list[str]) -> str:
    before, after, left = mended.before, mended.after, len(mended.after.errors)
    if not mended.edits:
        lines = [f"nothing to insert: no flag or barrier mends {plural(left, 'error')}" if left else "nothing to fix"]
    else:
        done = f"inserted in {', '.join(written)}" if written else "to insert; --write does it"
        lines = [
            f"{plural(len(mended.edits), 'line')} {done}",
            f"before: {plural(len(before.errors), 'error')}, {plural(before.cycles, 'cycle')}",
            f"after:  {plural(left, 'error')}, {plural(after.cycles, 'cycle')}",
        ]
        if after.chip.caveat:
            lines.append(after.chip.caveat)
        if left:
            lines.append("the errors above have the line numbers of the mended source")
    if unchecked := len(lines_never_run(after)):
        lines.append(f"{plural(unchecked, 'line')} never ran, so went unchecked; ascemu coverage shows which")
    return harmless("\n".join(lines))


def _list_needless(trial: Trial, format: str) -> None:
    with _counting_runs() as trial.on_run:
        whole = trial.run()
        candidates = groups(trial) if whole.ok else []
        found, leanest = search(trial, whole, candidates)
    if not whole.ok:
        say(render_all(whole.errors, format, colour=has_colour(sys.stdout)))
        complain("the run is not clean as it is; mend that first")
        sys.exit(FOUND_ERROR)
    if format == "line":
        for lines, cycles, _ in found:
            also = f" (with {', '.join(at.file_line for at in lines[1:])})" if lines[1:] else ""
            say(one_line(f"{lines[0].file_line}: note: needless in this run, costs {plural(cycles, 'cycle')}{also}"))
        return
    tried = f"{len(candidates):,} flag pairs and barriers" if len(candidates) != 1 else "1 flag pair or barrier"
    if not found:
        say(f"this run needs all of its {tried}" if candidates else "this run has no flags or barriers")
        return
    rows = [["cycles", "", "", ""]]
    for lines, cycles, together in found:
        for at in lines:
            lead = [f"{cycles:,}", "" if together else "*"] if at is lines[0] else ["", ""]
            rows.append([*lead, one_line(at.file_line), one_line(" ".join(at.text.split()))[:100]])
    say(f"this run stays clean without any one of these {len(found):,} of its {tried}:\n")
    say("\n".join(table(rows, ">")) + "\n")
    if spare := sum(not each.together for each in found):
        say("* needed once the unmarked ones are gone")
    say(f"without {'the unmarked ones' if spare else 'them'}: {whole.cycles:,} -> {plural(leanest.cycles, 'cycle')}")
    if whole.chip.caveat:
        say(whole.chip.caveat)
    say("other arguments may need them: only this run's sizes, blocks and branches were checked")
