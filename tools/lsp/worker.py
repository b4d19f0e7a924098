"""The process that runs a kernel for the server: a pickled `Task` comes in, and a pickled `Outcome` goes out.

A process can be stopped at any point and takes its memory with it, which a thread cannot.
"""

import os
import pickle
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascemu.asm import assemble
from ascemu.isa import Diagnostic, Edit, InputError, load_chip

from ..fix import fix
from ..launch import Job, Request, prepare


class Task(NamedTuple):
    request: Request
    texts: Mapping[str, str]
    """As the editor has them, by their names in `Kernel.sources`."""
    mend: bool
    """Whether to do what `ascemu fix` does, instead of a plain run."""


class Outcome(NamedTuple):
    findings: Sequence[Diagnostic] = ()
    """After mending, the errors that are left."""
    edits: Sequence[Edit] = ()
    failure: str = ""
    """Why the task could not be done."""


def perform(task: Task) -> Outcome:
    request = task.request
    try:
        chip = load_chip(request.chip) if request.chip else None
        file, defines, include = request.kernel, request.defines, request.include
        kernel = assemble(task.texts[file], file=file, defines=defines, include=include, chip=chip, edited=task.texts)
        try:
            job = prepare(request, (kernel, chip or load_chip(kernel.chip)), given={})
        except InputError as error:
            return Outcome(failure=f'{error}\nhelp: a run takes its arguments from the settings "args" and "blocks"')
        return _mend(request, job) if task.mend else Outcome(job.run().diagnostics)
    except InputError as error:
        return Outcome(failure=str(error))
    except MemoryError:
        return Outcome(failure='this computer ran out of memory\nhelp: choose smaller tensors with the setting "args"')


def _mend(request: Request, job: Job) -> Outcome:
    unsaved = Outcome(failure="it works on the saved files, so save the kernel and what it includes first")
    if not os.path.isfile(request.kernel):
        return unsaved
    mended = fix(
        request.kernel,
        job.arguments,
        blocks=job.blocks,
        chip=job.chip,
        defines=request.defines,
        include=request.include,
    )
    if mended.before.kernel.sources != job.kernel.sources:
        return unsaved
    return Outcome(mended.after.errors, mended.edits)


def _exit_with_server() -> None:
    """The server keeps our input open, so its end means that nobody waits for the outcome."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    task = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    pickle.dump(perform(task), sys.stdout.buffer)
