"""What the checks find at the edges of vector functions, and what they let pass."""

import numpy as np
import pytest
from ascemu.emu.functions import trace
from ascemu.emu.margins import Margins

import ascemu

X = np.arange(1, 257, dtype=np.float32)
SOURCE = """
.chip 950pr
.input x, f32, 256
.output y, f32, 256
.buffer xs, ub, 1024
.buffer ys, ub, 1024
.buffer spare, ub, 1024
.buffer tiles, ub, 256, slots=2
.buffer short, ub, 32
    {before}
    copy_gm_to_ubuf_align_v2.f32 xs, x, len_burst=1024
    copy_gm_to_ubuf_align_v2.f32 ys, x, len_burst=1024
    copy_gm_to_ubuf_align_v2.f32 short, x, len_burst=32
    set_flag MTE2, V, 0
    wait_flag MTE2, V, 0
    {racing}
.vf
    pset_b8 p0, PAT_ALL
    vbr.f32 v0, 0.5
    vbr.s32 v2, 1
    {lines}
.endvf
    set_flag V, MTE3, 0
    wait_flag V, MTE3, 0
    copy_ubuf_to_gm_align_v2.f32 y, ys, len_burst=1024
"""
STORE = "vsts.f32 v0, ys, 0, NORM_B32, p0"
ALL_OFF = "vlds.f32 v1, spare, 0, NORM\nvcmps_gt.f32 p1, v1, 1000.0, p0"
UNDER_MASK = [
    "vsts.f32 v0, ys, 0, NORM_B32, p1",
    "vsstb.f32 v0, ys, 1 << 16, p1",
    "vscatter.f32 v0, ys, v2, p1",
    f"vgather2.f32 v0, xs, v2, p1\n{STORE}",
    f"vsldb.f32 v0, xs, 1 << 16, p1\n{STORE}",
]


def run(lines, racing="", before="", **options):
    return ascemu.run(ascemu.assemble(SOURCE.format(lines=lines, racing=racing, before=before)), {"x": X}, **options)


def codes(lines, **more):
    return [found.code for found in run(lines, **more).diagnostics]


@pytest.mark.parametrize("load", ["vgather2.f32 v0, xs, v2, p1", "vsldb.f32 v0, xs, 1 << 16, p1"])
def test_a_load_with_every_lane_off_gives_zeros(load):
    result = run(f"pset_b8 p1, PAT_ALLF\n{load}\n{STORE}")
    assert result.diagnostics == [] and result.outputs["y"].tolist() == [0] * 64 + X[64:].tolist()


@pytest.mark.parametrize("access", UNDER_MASK)
def test_data_that_turns_lanes_off_counts_as_used(access):
    assert codes(f"{ALL_OFF}\n{access}") == ["uninitialized-read"]
    assert codes(f"{ALL_OFF}\n{access}", racing="copy_gm_to_ubuf_align_v2.f32 spare, x, len_burst=256") == ["race"]


@pytest.mark.parametrize("operands", ["p1, p2, p0", "p2, p1, p0", "p0, p1, p2"])
def test_any_operand_of_pand_trims_a_tail(operands):
    compare = "vlds.f32 v1, short, 0, NORM\nvcmps_lt.f32 p1, v1, 3.0, p0\npset_b32 p2, PAT_VL8"
    result = run(f"{compare}\npand p1, {operands}\n{UNDER_MASK[0]}")
    assert result.diagnostics == [] and result.outputs["y"][:4].tolist() == [0.5, 0.5, 3, 4]


@pytest.mark.parametrize(
    "lines",
    [f"ld.ub.f32 x1, spare\nvbr.f32 v0, x1\n{STORE}", "vlds.u32 v1, spare, 0, NORM\nvscatter.f32 v0, tiles, v1, p0"],
)
def test_undefined_data_may_not_steer_a_function(lines):
    assert codes(lines) == ["uninitialized-read"]


@pytest.mark.parametrize(
    "lines",
    [
        "vsts.f32 v0, tiles[x2], 64, NORM_B32, p0",
        "mov x1, xs\nvsts.f32 v0, x1, 224, NORM_B32, p0",
        "mov x1, xs\nvloop x2, 5\nvsts.f32 v0, x1, 64, NORM_B32, p0, POST_UPDATE\nendloop",
        f"mov x1, xs\nvloop x2, 2\nvlds.f32 v0, x1, -64, NORM, POST_UPDATE\nendloop\n{STORE}",
        "st.ub.f32 xs + 1024 + x2, x2",
    ],
)
def test_an_access_stays_in_its_buffer(lines):
    assert codes(lines) == ["out-of-bounds"]


@pytest.mark.parametrize(
    "lines",
    [
        "vloop x2, 2\nvsts.f32 v0, tiles[x2], 0, NORM_B32, p0\nendloop",
        "vloop x3, 2\nmul x1, x3, 1024\nvloop x2, 4\nvsts.f32 v0, x1, 64, NORM_B32, p0, POST_UPDATE\nendloop\nendloop",
        "pset_b8 p1, PAT_ALLF\nmov x1, 1 << 62\nvsts.f32 v0, x1, 0, NORM_B32, p1",
    ],
)
def test_a_line_may_serve_several_buffers_or_none(lines):
    assert codes(lines) == []


def test_only_a_function_that_reads_the_mask_inherits_it():
    def inherited(lines):
        found = run(f"ld.ub.f32 x1, xs\n{lines}", before="set_atomic_none", dirty=True).diagnostics
        return [it.code for it in found]

    assert inherited(STORE) == []
    assert inherited(f"movp_b32 p0\n{STORE}") == ["inherited-state"]


def test_a_function_cannot_ask_for_its_block():
    with pytest.raises(ascemu.InputError, match="get_block_idx cannot stand between"):
        run("get_block_idx x1")


@pytest.mark.parametrize(
    ("order", "lanes", "expected"),
    [
        ("flush fence load", 16, []),
        ("fence load flush", 8, []),
        ("fence load flush", 16, ["unflushed-store"]),
        ("fence flush load", 16, ["missing-barrier"]),
    ],
)
def test_the_end_of_a_stream_is_stored_only_by_its_flush(order, lanes, expected):
    lines = {
        "flush": "vstas.f32 us0, x1, 0",
        "fence": "mem_bar VST_VLD",
        "load": f"vlds.f32 v1, xs, 0, NORM\npset_b32 p1, PAT_VL{lanes}\nvsts.f32 v1, ys, 0, NORM_B32, p1",
    }
    store = "mov x1, xs\nvstus.f32 us0, 11, v0, x1, POST_UPDATE"
    assert codes("\n".join([store, *map(lines.get, order.split())])) == expected


@pytest.mark.parametrize("first", ["", "ld.ub.s32 x2, 0"])
@pytest.mark.parametrize("argument", ["get_block_idx x1", ""])
def test_an_endless_function_is_tried_only_once(monkeypatch, first, argument):
    stopped, interpret = [], trace.Interpreter.run
    monkeypatch.setattr(trace, "LIMIT", 100)
    monkeypatch.setattr(trace.Interpreter, "run", lambda it: stopped.append(it) or interpret(it))
    kernel = ascemu.assemble(f".chip 950pr\n{argument}\n.vf\n{first}\nagain: bge x1, 0, again\n.endvf")
    assert [found.code for found in ascemu.run(kernel, blocks=8).diagnostics] == ["instruction-limit"]
    assert len(stopped) == (2 if first else 1)


def test_a_hunt_learns_what_a_function_compares():
    margins = Margins()
    run("mov x1, 5\nbne x1, 77, done\ndone:", margins=margins)
    assert {-1: (5, 77)} in margins.closest.values()


CHAINS = [
    "vcmps_gt.f32 p1, v1, 1.0, p1\nvcmps_ne.f32 p1, v1, 3.0, p1\nvcmps_ne.f32 p1, v1, 4.0, p1",
    "vloop x1, 2000\nvcmps_ne.f32 p1, v1, 1.0, p1\nendloop",
    "vcmps_gt.f32 p3, v1, 1.0, p0\npand p1, p3, p1, p0",
    "vcmps_eq.f32 p3, v1, 9.0, p2\npor p1, p1, p3, p0\npmov p1, p1\nvcmps_gt.f32 p1, v1, 1.0, p1",
    "ppack p1, p1, LOWER\npunpack p1, p1, LOWER\nvcmps_gt.f32 p1, v1, 1.0, p1",
]
TAIL = "vlds.f32 v1, short, 0, NORM\npset_b32 p2, PAT_VL8\nvcmps_lt.f32 p1, v1, 3.0, p2"


@pytest.mark.parametrize("chain", CHAINS)
def test_a_tail_trims_a_whole_chain_of_predicates(chain):
    result = run(f"{TAIL}\n{chain}\n{UNDER_MASK[0]}")
    assert result.diagnostics == [] and result.outputs["y"][:4].tolist() == [1, 0.5, 3, 4]


@pytest.mark.parametrize("widen", ["pnot p1, p1, p0", "por p1, p1, p0, p0", "psel p1, p1, p0, p1"])
def test_a_chain_that_turns_lanes_on_again_uses_them(widen):
    assert codes(f"{TAIL}\n{widen}\nvcmps_gt.f32 p1, v1, 1.0, p1\n{UNDER_MASK[0]}") == ["out-of-bounds"]


@pytest.mark.parametrize("lines", [f"vadd.f32 v0, v0, v9, p0\n{STORE}", STORE.replace("v0", "v9")])
def test_a_register_that_nothing_wrote_is_called_one(lines):
    (found,) = run(lines).diagnostics
    assert found.message == "a register that nothing wrote reaches the output y"
    assert "v9" in found.marks[0].location.text
