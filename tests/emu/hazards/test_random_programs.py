"""The checker against the brute-force graph.

For more seeds: python -m tests.emu.hazards.test_random_programs [a5|310p|310b] 5000
"""

import sys
import traceback
from collections import Counter

import pytest
from ascemu.tools.fix import fix

import ascemu

from .a5_programs import A5Program
from .coupled_programs import Program310B, Program310P
from .programs import Program
from .traced import EVENTS, graph_of, pairs, reported

SEEDS, A5_SEEDS, COUPLED_SEEDS = 70, 30, 16
OTHER_CHIPS = {"a5": A5Program, "310p": Program310P, "310b": Program310B}
MENDABLE = {"race", "missing-barrier"}


def codes(result):
    return {found.code for found in result.diagnostics}


def check(seed, make=Program):
    """Gives what kind of program it was."""
    program = make(seed)
    kernel, graph, options = program.kernel(), program.graph(), {"preload": program.preload, "chip": program.chip}
    result = ascemu.run(kernel, program.args, **options)
    found = reported(result, lambda at: at.line)
    # The 950's programs wait on any pipe, which the graph pairs in dispatch order.
    others = {it.code for it in result.diagnostics if "which wait comes first" not in it.message}
    assert others <= {"deadlock", *(code for code, _ in found)}
    assert ("deadlock" in codes(result)) == graph.hangs
    if graph.hangs:
        return ["hangs"]
    assert pairs(found) == pairs(graph.findings())
    assert pairs(reported(ascemu.run(kernel, program.args, share_work=False, **options))) == pairs(reported(result))
    tally = ["clean" if result.ok else "reported", *{code for code, _ in found}]
    if program.has_polls:
        tally.append("with polls")
    if program.automatic:
        return [*tally, "with automatic ordering"]
    if codes(result) & MENDABLE:
        mended = fix(program.text, program.args, prune=seed % 10 == 0, **options)
        assert not codes(mended.after) & {"deadlock", "flag-left-set"}
        left = [each for each in mended.after.errors if each.code in MENDABLE]
        # Only where a pipe waits for something later in the text may it take more than an insertion.
        assert program.early or not left
        kernel = mended.after.kernel
        result = ascemu.run(kernel, program.args, trace=EVENTS, **options)
        # A trace does not say which loads are polls.
        assert program.has_polls or pairs(reported(result)) == pairs(graph_of(result).findings())
        tally.append("not mended" if left else "mended")
    if result.ok:
        for timing in range(3):
            replayed = ascemu.run(kernel, program.args, replay=timing, **options)
            assert replayed.outputs["g"].tobytes() == result.outputs["g"].tobytes()
        tally.append("replayed")
    return tally


def test_the_checker_agrees_with_the_graph():
    tally = Counter(kind for seed in range(SEEDS) for kind in check(seed))
    kinds = "clean", "race", "missing-barrier", "mended", "replayed", "with polls", "with automatic ordering"
    assert all(tally[kind] for kind in kinds)


def test_the_checker_agrees_with_the_graph_on_the_950():
    tally = Counter(kind for seed in range(A5_SEEDS) for kind in check(seed, A5Program))
    assert all(tally[kind] for kind in ("clean", "race", "cross-core-race", "hangs", "mended", "replayed"))


@pytest.mark.parametrize("make", [Program310P, Program310B])
def test_the_checker_agrees_with_the_graph_on_a_coupled_core(make):
    tally = Counter(kind for seed in range(COUPLED_SEEDS) for kind in check(seed, make))
    assert all(tally[kind] for kind in ("race", "cross-core-race", "mended", "replayed"))


if __name__ == "__main__":
    total, make = Counter(), OTHER_CHIPS.get(sys.argv[1], Program)
    for seed in range(*map(int, sys.argv[1 + (make is not Program) :])):
        try:
            total.update(check(seed, make))
        except AssertionError as error:
            print("seed", seed, "fails at", traceback.extract_tb(error.__traceback__)[-1].line)
            total["failed"] += 1
    print(dict(total.most_common()))
    sys.exit(total["failed"] > 0)
