"""Each flag pair and barrier of the bundled kernels is removed in turn.

The test takes a seeded sample. For all of them: python -m tests.hazards.test_mutants [KERNEL...]
"""

import random
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from ascemu.tools.fix.mend import mend
from ascemu.tools.fix.needless import groups
from ascemu.tools.fix.trial import AssemblyTrial, Inputs, without
from ascemu.tools.launch import random_tensor

from ascemu import assemble, kernels, load
from ascemu.emu import resolve_shapes
from ascemu.isa import load_chip, with_lines

from .traced import EVENTS, graph_of, pairs, reported, trace

MARK = " ; removed"
_LINE = [({"TILE": 256}, {"n": 2500})]
_NORM = [({"TILE": 256}, {"rows": 20, "cols": 100})]
_CUBE_TILES = {"TILE_M": 32, "TILE_N": 64, "PANEL": 128}
_ATTENTION = {"heads": 5, "queries": 24, "keys": 130, "dim": 16}
SHAPES = {
    **dict.fromkeys(["add", "add_f32", "add_single", "add_f32_single", "relu", "gelu", "sigmoid", "tanh"], _LINE),
    "sum": _LINE,
    "layernorm": _NORM,
    "rmsnorm": _NORM,
    "softmax": [*_NORM, ({"TILE": 256}, {"rows": 4, "cols": 700})],
    **dict.fromkeys(["matmul", "matmul_bf16", "matmul_s8"], [(_CUBE_TILES, {"m": 80, "k": 300, "n": 100})]),
    "conv2d": [({"TILE_M": 32, "TILE_N": 16}, {"batch": 3, "height": 8, "width": 8, "channels": 32, "filters": 32})],
    **dict.fromkeys(["flash_attention", "flash_attention_serial"], [({"TILE_KEYS": 32}, _ATTENTION)]),
    "topk": [({}, {"rows": 6, "n": 1500})],
    "nchw_to_nhwc": [({}, {"n": 3, "c": 40, "h": 20, "w": 20})],
}
"""Defines and parameters: small, but with enough tiles on each of two blocks to use every slot again."""


def trials(name):
    for defines, parameters in SHAPES.get(name, [({}, {})]):
        bundled, chip = kernels.find(name), load_chip("910b1")
        trial = AssemblyTrial(
            Inputs(None, 2 if name in SHAPES else None, chip, defines, (), {}), load(bundled.path, defines=defines)
        )
        resolved = resolve_shapes(trial.kernel, parameters, trial.inputs.blocks, chip)
        given = (tensor for tensor in trial.kernel.tensors.values() if tensor.role in ("input", "inout"))
        inputs = {
            tensor.name: random_tensor(tensor.name, tensor.dtype, resolved.shapes[tensor.name], 0) for tensor in given
        }
        trial.inputs.args = (
            inputs | bundled.inputs(np.random.default_rng(0), **resolved.parameters) | resolved.parameters
        )
        yield trial


class Mutant(AssemblyTrial):
    """Some lines carry a mark, which follows them as fixes are inserted, and their instructions are left out."""

    def __init__(self, trial, lines):
        texts = {file: text.split("\n") for file, text in trial.kernel.sources.items()}
        for at in lines:
            texts[at.file][at.line - 1] += MARK
        marked = {file: "\n".join(text) for file, text in texts.items()}
        super().__init__(trial.inputs, replace(trial.kernel, sources=marked))

    def assemble(self, edits):
        texts = {
            file: with_lines(text, [e for e in edits if e.file == file]) for file, text in self.kernel.sources.items()
        }
        kernel = assemble(texts[self.file], file=self.file, defines=self.inputs.defines, edited=texts)
        return without(kernel, lambda at: at.text.endswith(MARK))


def judge(trial, whole, lines):
    mutant = Mutant(trial, lines)
    result, graph = trace(mutant)
    assert pairs(reported(result)) == pairs(graph.findings())
    if result.ok:
        return "clean"
    if not any(found.conflict for found in result.errors):
        return "reported"
    mended = mend(mutant)
    assert not any(found.conflict for found in mended.after.errors)
    if not mended.ok:  # the lines also ordered something between cores
        assert {found.code for found in mended.after.errors} <= {"cross-core-race", "stale-cache"}
        return "reported"
    for name, array in whole.outputs.items():
        assert mended.after.outputs[name].tobytes() == array.tobytes()
    return "mended"


def mutate(name, sample=None):
    tally = Counter()
    for trial in trials(name):
        whole, graph = trace(trial)
        assert whole.ok and not graph.findings()
        found = groups(trial)
        for lines in random.Random(name).sample(found, min(sample or len(found), len(found))):
            tally[judge(trial, whole, lines)] += 1
    return tally


@pytest.mark.parametrize("name", ["add", "sum", "matmul"])
def test_mutants_are_reported_and_mended_or_are_clean(name):
    assert mutate(name, sample=2)["mended"]


@pytest.mark.parametrize("name", ["add", "softmax", "matmul"])
def test_a_kernel_with_no_synchronisation_at_all_is_mended(name):
    trial = next(trials(name))
    whole = trial.run(trace=EVENTS)
    bare = Mutant(trial, [at for lines in groups(trial) for at in lines])
    mended = mend(bare, prune=False)
    assert mended.ok and not mended.before.ok
    assert not any("PIPE_ALL" in edit.text for edit in mended.edits)
    assert not graph_of(bare.run(mended.edits, trace=EVENTS)).findings()
    for output, array in whole.outputs.items():
        assert bare.run(mended.edits, replay=1).outputs[output].tobytes() == array.tobytes()


if __name__ == "__main__":
    total = Counter()
    for each in sys.argv[1:] or kernels.names():
        total += (counts := mutate(each))
        print(each, dict(counts), flush=True)
    print("all", dict(total))
