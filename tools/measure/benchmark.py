"""How quick the emulator is, with values, hazards and cycles all on."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np

from ascemu import kernels
from ascemu.asm import assemble, load
from ascemu.emu import SHORTCUTS, Result, resolve_shapes, run
from ascemu.isa import Array, InputError, Kernel, load_chip

from .. import front

FOLDER = kernels.FOLDER / "benchmarks"
NO_SHORTCUTS: dict[str, Any] = dict.fromkeys(SHORTCUTS, False)


def _softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(1, keepdims=True))
    shares: Array = powers / powers.sum(1, keepdims=True)
    return shares


def _generator(seed: int) -> Array:
    total = 0
    for _ in range(1_000_000):
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
        if seed & 1:
            total += seed
    return np.array([total])


def _by_element(x: Array, y: Array) -> Array:
    return np.array([(a if a > 0 else 0) + b for a, b in zip(x.tolist(), y.tolist(), strict=True)], np.int32)


def _pair(dtype: type, count: int) -> tuple[Array, Array]:
    x, y = (np.random.default_rng(1).standard_normal((2, count), np.float32) * 100).astype(dtype)
    return x, y


def _table_and_index() -> tuple[Array, Array]:
    table, index = kernels.find("gather_950").inputs(np.random.default_rng(1), n=1_000_000, size=1_000_000).values()
    return table, index


class CppWorkload(NamedTuple):
    """Its kernel takes two inputs, and an output that is like the first."""

    kernel: str
    chip: str
    blocks: int
    inputs: Callable[[], tuple[Array, Array]]
    plain: Callable[[Array, Array], Array]


class Workload(NamedTuple):
    kernel: str
    defines: dict[str, int]
    plain: Callable[..., Array]
    tolerance: float = 0


WORKLOADS = {
    "add_large_tiles": Workload("add", {}, lambda x, y: x + y),
    "add_small_tiles": Workload("add", {"TILE": 256, "TILES": 680}, lambda x, y: x + y),
    "softmax": Workload("softmax", {}, _softmax, 1e-6),
    "matmul": Workload("matmul", {}, lambda a, b: a.astype(np.float32) @ b.astype(np.float32).T, 1e-3),
    "scalar_loop": Workload("scalar_loop", {}, _generator),
    "register_add": Workload("register_add", {}, lambda x, y: x + y),
}
CPP_WORKLOADS = {
    "cpp_small_tiles": CppWorkload("queue_add", "910b1", 48, partial(_pair, np.float16, 48 * 680 * 128), np.add),
    "cpp_scalar_accesses": CppWorkload("by_element", "910b1", 48, partial(_pair, np.int32, 48 * 2048), _by_element),
    "cpp_register_add": CppWorkload("register_add", "950pr", 64, partial(_pair, np.float32, 1 << 22), np.add),
    "cpp_simt_gather": CppWorkload("gather", "950pr", 64, _table_and_index, lambda table, index: table[index]),
}
FULL_SIZES = {
    "flash_attention": {"heads": 8, "queries": 4096, "keys": 4096, "dim": 128},
    "matmul": {"m": 6144, "k": 6144, "n": 6144},
}
GROWTH = {
    "instructions": ("rounds", "ROUNDS", 5000),
    "tensor size": ("add", "TILES", 17),
    "blocks": ("blocks", "BLOCKS", 4800),
    "unordered accesses": ("unordered", "COUNT", 1000),
}
"""A kernel, the constant that makes it grow, and that constant's first value."""
OPERATORS: dict[str, dict[str, int]] = {
    "topk": {},
    "flash_attention": {},
    "softmax": {"rows": 4001, "cols": 1000},
}


def _arguments(kernel: Kernel, **given: int) -> dict[str, Any]:
    rng = np.random.default_rng(1)
    given |= {name: 12345 for name, parameter in kernel.parameters.items() if parameter.default is None}
    shapes = resolve_shapes(kernel, given, None, load_chip(kernel.chip)).shapes
    arrays = {t.name: np.empty(shapes[t.name], t.dtype.numpy) for t in kernel.tensors.values() if t.role == "input"}
    for array in arrays.values():  # in pieces, so that making them does not count as the peak of memory
        for piece in np.array_split(array.reshape(-1), array.size // (1 << 20) + 1):
            piece[:] = rng.standard_normal(len(piece), np.float32)
    return given | arrays


def best_of(*functions: Callable[[], Any], times: int = 3) -> list[tuple[float, Any]]:
    """The least seconds that each takes, with its value. They run in turn, so that a busy spell hits all alike."""
    best = [(float("inf"), None)] * len(functions)
    for _ in range(times):
        for index, function in enumerate(functions):
            start = time.perf_counter()
            value = function()
            best[index] = min(time.perf_counter() - start, best[index][0]), value
    return best


def against_numpy(name: str) -> tuple[float, float, int]:
    """Our seconds, those of plain NumPy or Python for the same maths, and the instructions run."""
    file, defines, plain, tolerance = WORKLOADS[name]
    kernel = load(FOLDER / f"{file}.s", defines=defines)
    arguments = _arguments(kernel)
    (theirs, wanted), (ours, result) = best_of(partial(plain, **arguments), partial(run, kernel, arguments))
    (got,) = result.outputs.values()
    _check(name, result, np.allclose(got, wanted, 0, tolerance) if tolerance else np.array_equal(got, wanted))
    return ours, theirs, result.instructions


def simt_gather() -> tuple[float, float, int]:
    """As `against_numpy`."""
    table, index = _table_and_index()
    launch = partial(run, load(kernels.find("gather_950").path), {"table": table, "index": index})
    (theirs, wanted), (ours, result) = best_of(lambda: table[index], launch)
    _check("simt_gather", result, np.array_equal(result.outputs["y"], wanted))
    return ours, theirs, result.instructions


def cpp_against_numpy(name: str) -> tuple[float, float, int]:
    """As `against_numpy`, without the build."""
    file, chip, blocks, inputs, plain = CPP_WORKLOADS[name]
    kernel, arrays = front.load(FOLDER / f"{file}.asc", chip=chip), inputs()
    launch = partial(kernel.run, [*arrays, np.zeros_like(arrays[0])], blocks=blocks)
    (theirs, wanted), (ours, result) = best_of(partial(plain, *arrays), launch)
    _check(name, result, np.array_equal([*result.outputs.values()][-1], wanted))
    return ours, theirs, result.instructions


def _check(name: str, result: Result, is_right: bool) -> None:
    if not (result.ok and is_right):
        raise InputError(f"the benchmark {name} gave a wrong result")


def at_full_size(name: str) -> tuple[float, int]:
    """Seconds and instructions, for one run."""
    kernel = load(kernels.find(name).path)
    ((seconds, result),) = best_of(partial(run, kernel, _arguments(kernel, **FULL_SIZES[name])), times=1)
    _check(name, result, all(np.isfinite(output).all() for output in result.outputs.values()))
    return seconds, result.instructions


def with_and_without_shortcuts(name: str) -> tuple[float, float]:
    if name in OPERATORS:
        kernel = load(kernels.find(name).path)
    else:
        kernel = load(FOLDER / f"{WORKLOADS[name].kernel}.s", defines=WORKLOADS[name].defines)
    launch = partial(run, kernel, _arguments(kernel, **OPERATORS.get(name, {})))
    (quick, _), (slow, _) = best_of(launch, partial(launch, **NO_SHORTCUTS))
    return quick, slow


def start_up() -> tuple[float, float]:
    """Seconds for the whole process of running hello, and for one that only imports NumPy."""
    commands = ["-m", "ascemu", "run", "hello"], ["-c", "import numpy"]
    processes = (
        partial(subprocess.run, [sys.executable, *words], capture_output=True, check=True) for words in commands
    )
    (ours, _), (theirs, _) = best_of(*processes, times=7)
    return ours, theirs


def assembling() -> float:
    """Seconds for 10,000 lines that all differ."""
    lines = (
        (
            f"vadd.f16 {n % 500 * 256}, 0, 256, {n % 199 + 1}, 1, 1, 1, 8, 8, 8",
            f"add x1, x2, {n}",
            f"l{n}: beq x1, {n}, l{n}",
        )
        for n in range(3334)
    )
    return best_of(partial(assemble, "\n".join(line for three in lines for line in three)))[0][0]


def _measured_alone(file: str, defines: dict[str, int]) -> tuple[float, int, int]:
    import resource  # not on Windows

    kernel = load(FOLDER / f"{file}.s", defines=defines)
    ((seconds, result),) = best_of(partial(run, kernel, _arguments(kernel)), times=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak, sum(size for _, size in result.addresses.values())


def growth(name: str) -> Iterator[tuple[str, float, int, int]]:
    """At one and at ten times the size: the size, seconds, the process's peak bytes, and the tensors' bytes."""
    file, constant, first = GROWTH[name]
    for value in (first, 10 * first):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            yield f"{constant}={value}", *fresh.submit(_measured_alone, file, {constant: value}).result()
