"""Fits the timing model's free figures to the calibration kernels: `python -m ascemu.tools.measure.fit`.

It makes one step of Gauss-Newton from the chips' present figures, and prints the result for the chip files. Repeat that
until they stand still. It also solves the same problem without each family of whole kernels, and writes those figures
to `held_out.toml`.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import NamedTuple

import numpy as np

from ascemu.isa import DEFAULT_CHIP, Array, load_chip

from ..common.files import write_text
from .calibration import HELD_OUT, Case, Figures, cases, points


class Free(NamedTuple):
    prior: float
    """What it falls back to where no kernel shows it. For a mechanism that a single family shows, that is none."""
    step: float
    """A change that is small, but well above the model's own noise."""
    is_cpp_only: bool = False


FREE = {
    "launch.per_block_us": Free(0.1, 0.01),
    "launch.cold_us": Free(0, 1),
    "scalar.ub_load": Free(10, 2, True),
    "scalar.ub_load_next": Free(10, 2, True),
    "scalar.queue_call": Free(10, 3, True),
    "sync.automatic": Free(8, 6, True),
    "gm.hit_latency": Free(185, 15),
    "gm.miss_latency": Free(440, 30),
    "gm.full_load_slowdown": Free(0.4, 0.05),
    "gm.l2_gbps": Free(3900, 200),
    "gm.line_write": Free(0, 10, True),
    "gm.bypass_request": Free(128, 15),
    "gm.crowded_request": Free(128, 30),
    "vector.vmrgsort4.refill": Free(0, 6),
    "910b4:gm.l2_gbps": Free(3900, 200, True),
    "910b4:gm.hbm_gbps": Free(1032, 60, True),
}
_PULL = 0.01
"""A step away from the prior weighs as much as this relative error in one figure."""
_TYPICAL = 0.05
"""Errors beyond this count less than their square, so that one stubborn kernel does not bend the rest."""


def present() -> dict[str, float]:
    return {key: load_chip(key.rpartition(":")[0] or DEFAULT_CHIP)[key.rpartition(":")[2]] for key in FREE}


def _errors(job: tuple[Case, Figures]) -> Array:
    return np.log([point.predicted / point.measured for point in points(*job)])


def _solve(errors: Array, slopes: Array, start: Figures) -> dict[str, float]:
    """`slopes` has the change of each error for a step of each figure."""
    to_prior = np.array([(free.prior - start[key]) / free.step for key, free in FREE.items()])
    steps = np.zeros(len(FREE))
    for _ in range(20):
        weights = np.sqrt(_TYPICAL / np.maximum(abs(errors + slopes @ steps), _TYPICAL))
        rows = np.vstack([slopes * weights[:, None], _PULL * np.eye(len(FREE))])
        steps = np.linalg.lstsq(rows, np.concatenate([-errors * weights, _PULL * to_prior]))[0]
    values = {key: max(start[key] + step * FREE[key].step, 0) for key, step in zip(FREE, steps, strict=True)}
    # Cycles and bytes are whole, and at least one.
    return {
        key: max(round(value), 1) if FREE[key].step > 1 else round(float(value), 3) for key, value in values.items()
    }


def main() -> None:
    start, all_cases = present(), list(cases().values())
    # A kernel that is timed in cycles uses no GM and no launch.
    pairs = [
        (case, key)
        for case, key in product(all_cases, FREE)
        if "cycles" not in case.measured and (case.is_cpp or not FREE[key].is_cpp_only)
    ]
    with ProcessPoolExecutor() as pool:
        errors = dict(zip(cases(), pool.map(_errors, [(case, start) for case in all_cases]), strict=True))
        moved = pool.map(_errors, [(case, start | {key: start[key] + FREE[key].step}) for case, key in pairs])
        slopes = {name: np.zeros((len(own), len(FREE))) for name, own in errors.items()}
        for (case, key), after in zip(pairs, moved, strict=True):
            slopes[case.name][:, list(FREE).index(key)] = after - errors[case.name]

    def without(family: str | None) -> dict[str, float]:
        kept = [case.name for case in all_cases if case.whole != family]
        return _solve(np.concatenate([errors[it] for it in kept]), np.vstack([slopes[it] for it in kept]), start)

    lines = ["# Written by tools/measure/fit.py: the figures of a fit without each family of whole kernels."]
    for family in sorted({case.whole for case in all_cases} - {""}):
        lines += ["", f"[{family}]", *(f'"{key}" = {value}' for key, value in without(family).items())]
    write_text(HELD_OUT, "\n".join([*lines, ""]))
    for key, value in without(None).items():
        print(f"{key:28}{start[key]:10g} -> {value:g}")


if __name__ == "__main__":
    main()
