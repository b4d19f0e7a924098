"""Random vector functions against a plain model: one access at a time, and a graph of all that orders them."""

import os
import random
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest

import ascemu
from ascemu.emu import Preload

SEEDS = int(os.environ.get("ASCEMU_FUZZ", 100))
WORDS, LANES = 256, 64
START = np.arange(WORDS, dtype=np.int32) * 7 + 1
FENCES = {
    "VV_ALL": ("VLD VST", "VLD VST"),
    "VS_ALL": ("VLD VST", "LD ST"),
    "SV_ALL": ("LD ST", "VLD VST"),
    **{
        name: name.split("_")
        for name in ("VST_VLD", "VLD_VST", "VST_VST", "VST_LD", "VLD_ST", "VST_ST", "ST_VLD", "LD_VST", "ST_VST")
    },
}


class Line(NamedTuple):
    kind: str
    text: str
    words: range = range(0)
    target: int | None = None
    sources: tuple = ()

    @property
    def register(self):
        return {"VLD": self.target, "VST": self.sources and self.sources[0]}.get(self.kind)


def generate(rng):
    lines = [Line("VBR", f"vbr.s32 v{number}, {number}", target=number) for number in range(3)]
    for _ in range(rng.randint(2, 9)):
        a, b, c = (rng.randrange(3) for _ in range(3))
        at, word, fence = rng.choice([0, 32, 64, 128, 192]), rng.choice([3, 40, 130]), rng.choice([*FENCES])
        whole, one = range(at, at + LANES), range(word, word + 1)
        weighted = [
            (5, Line("VLD", f"vlds.s32 v{a}, 0, {at}, NORM", whole, a)),
            (5, Line("VST", f"vsts.s32 v{a}, 0, {at}, NORM_B32, p0", whole, sources=(a,))),
            (3, Line("ADD", f"vadd.s32 v{a}, v{b}, v{c}, p0", target=a, sources=(b, c))),
            (1, Line("LD", f"ld.ub.s32 x1, {4 * word}", one)),
            (1, Line("ST", f"st.ub.s32 {4 * word}, 5", one)),
            (5, Line(fence, f"mem_bar {fence}")),
        ]
        lines += rng.choices([line for _, line in weighted], [weight for weight, _ in weighted])
    return lines


def in_order(lines):
    memory, registers = START.copy(), {}
    for line in lines:
        if line.kind == "VBR":
            registers[line.target] = np.full(LANES, line.target, np.int32)
        elif line.kind == "VLD":
            registers[line.target] = memory[line.words]
        elif line.kind == "ADD":
            registers[line.target] = sum(registers[source] for source in line.sources)
        elif line.kind in ("VST", "ST"):
            memory[line.words] = registers[line.sources[0]] if line.sources else 5
    return memory


def closure(edges, count):
    reach = np.zeros((count, count), bool)
    for earlier, later in sorted(edges, key=lambda edge: edge[1]):
        reach[:, later] |= reach[:, earlier]
        reach[earlier, later] = True
    return reach


def unordered(lines):
    """The conflicts that nothing could order, and those that only a chain through the pairwise rules would."""
    pairs, makers, flows = list(combinations(range(len(lines)), 2)), {}, set()
    for place, line in enumerate(lines):
        flows |= {(makers[source], place) for source in line.sources}
        makers[line.target] = place
    fenced = {
        (a, b)
        for a, b in pairs
        for fence in (FENCES[line.kind] for line in lines[a:b] if line.kind in FENCES)
        if lines[a].kind in fence[0].split() and lines[b].kind in fence[1].split()
    }
    pairwise = {
        (a, b)
        for a, b in pairs
        if lines[a].kind == "LD"
        or {lines[a].kind, lines[b].kind} <= {"LD", "ST"}
        or (lines[a].register is not None and lines[a].register == lines[b].register)
    }
    descends = closure(flows, len(lines))
    stores = [place for place, line in enumerate(lines) if line.kind == "VST"]
    counts = [line.kind != "VLD" or descends[place, stores].any() for place, line in enumerate(lines)]
    conflicts = {
        (a, b)
        for a, b in pairs
        if counts[a] and counts[b] and set(lines[a].words) & set(lines[b].words)
        and {lines[a].kind, lines[b].kind} & {"VST", "ST"}
    }  # fmt: skip
    strict, generous = closure(flows | fenced, len(lines)), closure(flows | fenced | pairwise, len(lines))
    return {it for it in conflicts if not generous[it]}, {it for it in conflicts - pairwise if not strict[it]}


def run(body, **options):
    kernel = ascemu.assemble(f".chip 950pr\n.vf\npset_b8 p0, PAT_ALL\n{body}\n.endvf")
    return ascemu.run(kernel, preload=[Preload("ub", 0, START)], keep_state=True, **options)


def test_findings_and_values_are_those_of_the_model():
    wrong = 0
    for seed in range(SEEDS):
        lines = generate(random.Random(seed))
        result = run("\n".join(line.text for line in lines))
        sure, possible = unordered(lines)
        found = {tuple(mark.location.line - 4 for mark in it.marks) for it in result.diagnostics}
        assert {it.code for it in result.diagnostics} <= {"missing-barrier"}
        assert found <= possible and (found or not sure), seed
        memory = np.frombuffer(result.cores[0].state.memory["ub"], np.int32)[:WORDS]
        assert memory.tolist() == in_order(lines).tolist(), seed
        wrong += bool(sure)
    assert SEEDS // 10 < wrong < SEEDS * 4 // 5


STORE_THEN_LOAD = (
    "vbr.s32 v0, 1\nvsts.s32 v0, 0, 0, NORM_B32, p0\nvlds.s32 v1, 0, 0, NORM\nvsts.s32 v1, 0, 64, NORM_B32, p0"
)


def test_a_compiler_that_inserts_the_fences_is_a_figure_of_the_chip():
    assert [it.code for it in run(STORE_THEN_LOAD).diagnostics] == ["missing-barrier"]
    assert run(STORE_THEN_LOAD, chip=ascemu.load_chip("950pr").with_figures({"function.auto_sync": 1})).ok


@pytest.mark.parametrize(("lanes", "codes"), [(8, []), (9, ["race"])])
def test_a_tail_may_overlap_what_a_copy_is_writing(lanes, codes):
    source = f"""
        .chip 950pr
        .input x, s32, 8
        copy_gm_to_ubuf_align_v2.s32 32, x, len_burst=32
        .vf
        mov x1, {lanes}
        plt_b32 p0, x1, POST_UPDATE
        vlds.s32 v0, 0, 0, NORM
        vadd.s32 v0, v0, v0, p0
        vsts.s32 v0, 512, 0, NORM_B32, p0
        .endvf
    """
    result = ascemu.run(ascemu.assemble(source), {"x": START[:8]}, preload=[Preload("ub", 0, START)])
    assert [it.code for it in result.diagnostics] == codes
