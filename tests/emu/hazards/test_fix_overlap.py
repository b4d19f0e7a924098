"""`fix` against kernels whose flags were written by hand, and on long straight code."""

import re

import numpy as np
import pytest
from ascemu.tools.fix.api import trial_of
from ascemu.tools.fix.mend import mend
from ascemu.tools.fix.trial import Inputs
from ascemu.tools.launch import Request, prepare

import ascemu
from ascemu import kernels

LOOP = """
.param  n, u32
.input  x, f16, n * 4096
.output z, f16, n * 4096
.buffer xs, ub, 8192, slots=3
.buffer zs, ub, 8192, slots=3, at=0x10000
.reg    i, slot
        beq     n, 0, done
next:   copy_gm_to_ubuf xs[SLOT], x + i * 8192, len_burst=256
        vexp.f16 zs[SLOT], xs[SLOT], repeat=32
        copy_ubuf_to_gm z + i * 8192, zs[SLOT], len_burst=256
        add     i, i, 1
        rem     slot, i, 3
        blt     i, n, next
done:
"""


def without_flags(name, folder):
    for path in kernels.find(name).files:
        text = re.sub(r"(?m)^[ \t]*(set|wait)_flag[ \t].*\n", "", path.read_text(encoding="utf-8"))
        (folder / path.name).write_text(text, encoding="utf-8")
    return folder / f"{name}.s"


@pytest.mark.parametrize(
    ("name", "sizes", "defines"),
    [
        ("add", {}, {}),
        ("add", {"n": 60_000}, {"SLOTS": 3}),
        ("gelu", {"n": 100_000}, {}),
        ("softmax", {"rows": 48}, {}),
        ("softmax", {"rows": 4, "cols": 20_000}, {}),
        ("matmul", {"m": 256, "k": 1024, "n": 512}, {}),
    ],
)
def test_flags_that_are_put_back_are_as_fast_as_by_hand(tmp_path, name, sizes, defines):
    blocks = 2 if sizes else None
    job = prepare(Request(name, blocks=blocks, defines=defines), given=sizes)
    by_hand = job.run()
    mended = ascemu.fix(without_flags(name, tmp_path), job.arguments, blocks=blocks, defines=defines)
    assert mended.ok and not mended.before.ok and mended.after.cycles <= 1.03 * by_hand.cycles
    assert all(mended.after.outputs[key].tobytes() == array.tobytes() for key, array in by_hand.outputs.items())


def test_each_slot_gets_an_id_and_other_sizes_stay_clean(tmp_path):
    path = without_flags("add", tmp_path)
    path.write_text(ascemu.fix(path, prepare(Request("add")).arguments).text)
    flags = re.findall(r"(\w+)_flag +PIPE_V, PIPE_MTE2, (\w+)", path.read_text())
    ids = ["EVENT_ID0", "EVENT_ID1"]
    assert flags == [*(("set", id) for id in ids), ("wait", "slot"), ("set", "slot"), *(("wait", id) for id in ids)]
    assert ascemu.hunt(path, runs=30, reference=lambda x, y: x + y).ok


@pytest.mark.parametrize("slot", ["slot", "i % 3"])
def test_a_load_on_the_loops_label_overlaps_too(slot):
    def arguments(tiles):
        return {"x": np.ones(tiles * 4096, "f2")}

    mended = ascemu.fix(LOOP.replace("SLOT", slot), arguments(12))
    assert mended.ok and f"wait_flag PIPE_V, PIPE_MTE2, {slot}" in mended.text
    pipes = mended.after.cores[0].pipes
    assert mended.after.cycles < 0.75 * sum(pipes[name].busy for name in ("MTE2", "V", "MTE3"))
    assert all(ascemu.run(ascemu.assemble(mended.text), arguments(tiles)).ok for tiles in range(6))


def test_the_runs_of_fix_do_not_grow_with_unrolled_code():
    def mended(tiles):
        lines = [f".input x, f16, {tiles * 128}", f".output z, f16, {tiles * 128}", ".buffer xs, ub, 256"]
        for at in range(0, tiles * 256, 256):
            lines += (
                f"copy_gm_to_ubuf xs, x + {at}, len_burst=8",
                "vabs.f16 xs, xs",
                f"copy_ubuf_to_gm z + {at}, xs, len_burst=8",
            )
        inputs = Inputs({"x": np.ones(tiles * 128, "f2")}, None, ascemu.load_chip("910b1"), None, (), {})
        trial, runs = trial_of("\n".join(lines), None, inputs), []
        trial.on_run = lambda: runs.append(1)
        return mend(trial), len(runs)

    (short, few), (long, more) = mended(15), mended(60)
    assert more <= few + 2
    # Each tile needs three pairs, but the first waits for no store.
    assert long.ok and (len(short.edits), len(long.edits)) == (2 * (3 * 15 - 1), 2 * (3 * 60 - 1))
