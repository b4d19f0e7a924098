"""Hands a unit to a worker process, and waits a limited time for the outcome."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress

from . import worker
from .unit import Unit
from .worker import Outcome, Task

_AT_ONCE = 2
"""An editor that restores a session opens many kernels together."""


class Runner:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(_AT_ONCE)

    async def perform(self, unit: Unit, seconds: float, *, mend: bool = False) -> Outcome:
        """Cancelling this ends the process."""
        task = Task(unit.request, unit.analysis.kernel.sources, mend)
        try:
            async with self._places, asyncio.timeout(seconds):
                return await _in_process(task)
        except TimeoutError:
            help = 'raise the setting "timeout", or choose a smaller run with "args"'
            return Outcome(failure=f"it was stopped after {seconds:g} s\nhelp: {help}")
        except OSError as error:
            return Outcome(failure=f"its process failed: {error.strerror or error}")


async def _in_process(task: Task) -> Outcome:
    # It imports from where the server does. Without -P, modules in the user's folder would come first.
    command = [sys.executable, "-P", "-c", f"from {worker.__name__} import main; main()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, env=environment)
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps(task))
        answer = await process.stdout.read()
        status = await process.wait()
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if status:
        return Outcome(failure=f"its process ended with status {status}; the server's log may say why")
    outcome: Outcome = pickle.loads(answer)
    return outcome
