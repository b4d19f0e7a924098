"""A built program in use: the processes that serve its cores, and those that find its lines."""

from functools import cached_property
from subprocess import DEVNULL

from ascemu.isa import CoreKind

from ..toolchain.build import Program
from .processes import Process
from .resolver import Resolver
from .tracing import Lines


class Loaded:
    def __init__(self, program: Program, output: int | None) -> None:
        """`output` is a descriptor for what its processes print."""
        self.program, self.output = program, output
        self.resolvers = {
            core: Resolver(path, program.sources, program.file, is_cached=True)
            for core, path in program.executables.items()
        }
        self._servers: dict[CoreKind, Process] = {}

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.program)

    def start_host(self, arguments: list[str]) -> Process:
        return Process(self.program.executables[self.program.host_kind], arguments, self.output)

    def server(self, core: CoreKind) -> Process:
        if core not in self._servers:
            executable = self.program.executables[core]
            # The host runs the static constructors too, and what they print must not come twice.
            self._servers[core] = Process(executable, [f"ascemu-{core}"], DEVNULL, {"ASCEMU_SERVE": "1"})
        return self._servers[core]

    def stop_servers(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def close(self) -> None:
        self.stop_servers()
        for resolver in self.resolvers.values():
            resolver.close()
