"""Where points run: in local processes, on any `concurrent.futures` executor, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any

from ascemu.isa import InputError

from .grid import Grid
from .point import Report, Template, crashed

Reports = Generator[Report, None, None]
JOB_LIMIT = 256
_IN_FLIGHT = 1024
_CONNECT_SECONDS = 10


def processors() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, JOB_LIMIT)


def _serve(template: Template, line: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            line.send(template(*line.recv()))


def _end_with_parent() -> None:
    """Even in the middle of a point, and however the parent ended."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


class _Worker:
    """It has one point at a time, so its death blames that point alone. `ProcessPoolExecutor` would lose them all."""

    def __init__(self, template: Template) -> None:
        self.line, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(template, theirs), daemon=True)
        self.process.start()
        theirs.close()
        self.index = 0

    def give(self, grid: Grid, index: int) -> None:
        self.index = index
        with suppress(OSError):  # if it has just died, reading tells
            self.line.send((index, grid.settings(index)))

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.line.close()

    def obituary(self) -> str:
        self.process.join(5)
        code = self.process.exitcode or 0
        if code >= 0:
            return f"its worker process exited with status {code}"
        hint = "; it may have run out of memory" if code == -9 else ""
        return f"its worker process was ended by signal {-code}{hint}"


def in_processes(template: Template, grid: Grid, indices: Sequence[int], jobs: int | None) -> Reports:
    waiting, workers = deque(indices), list[_Worker]()
    try:
        while waiting or workers:
            while waiting and len(workers) < (jobs or processors()):
                workers.append(_Worker(template))
                workers[-1].give(grid, waiting.popleft())
            ready = wait([worker.line for worker in workers])
            for worker in [worker for worker in workers if worker.line in ready]:
                try:
                    report, lives = worker.line.recv(), True
                except (EOFError, OSError):
                    report, lives = crashed(worker.index, worker.obituary()), False
                if lives and waiting:
                    worker.give(grid, waiting.popleft())
                else:
                    worker.stop()
                    workers.remove(worker)
                yield report
    finally:
        for worker in workers:
            worker.stop()


def on_executor(template: Template, grid: Grid, executor: Executor, jobs: int | None) -> Reports:
    """If a point breaks the executor for good, local processes do the rest, and find out which point it was."""
    waiting, lost = deque(range(grid.size)), list[int]()
    running: dict[Future[Report], int] = {}
    done: SimpleQueue[Future[Report]] = SimpleQueue()
    try:
        while running or (waiting and not lost):
            if waiting and not lost and len(running) < (jobs or _IN_FLIGHT) and done.empty():
                index = waiting.popleft()
                try:
                    future = executor.submit(template, index, grid.settings(index))
                except BrokenExecutor:
                    lost.append(index)
                    continue
                running[future] = index
                future.add_done_callback(done.put)
                continue
            index = running.pop(future := done.get())
            try:
                report = future.result()
            except BrokenExecutor:
                lost.append(index)
                continue
            except (Exception, CancelledError) as error:
                # Dask's own message has addresses, which differ from run to run.
                report = crashed(index, "it killed its workers" if type(error).__name__ == "KilledWorker" else error)
            yield report
    finally:
        for future in running:
            future.cancel()
    yield from in_processes(template, grid, sorted([*lost, *waiting]), None)


@contextmanager
def dask_executor(address: str = "local", jobs: int | None = None) -> Iterator[Executor]:
    """For the scheduler at an address, or for `local`: a cluster of `jobs` workers that listens on loopback alone."""
    try:
        import distributed
    except ImportError:
        raise InputError("Dask is not installed; it comes with ascemu's extra: pip install '.[dask]'") from None
    dask: Any = distributed  # it is only partly annotated
    with ExitStack() as stack:
        scheduler = address
        if address == "local":
            cluster = dask.LocalCluster(
                host="127.0.0.1",
                n_workers=jobs or processors(),
                threads_per_worker=1,
                memory_limit=0,  # a share of the memory would refuse a large point that fits
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                worker_dashboard_address=None,
                preload=["import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"],  # Ctrl-C is for us
                silence_logs=logging.CRITICAL,
            )
            scheduler = stack.enter_context(cluster)
        try:
            client = dask.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        yield stack.enter_context(client).get_executor(pure=False)
