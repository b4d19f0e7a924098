"""What still happens after a fault, and what a waiver may not hide."""

import numpy as np
import pytest

import ascemu

X = np.arange(1, 25, dtype=np.int32)
OVERREAD = """
.input  x, s32, 24
.workspace w, s32, 8
.output z, s32, BLOCKS * 8
.blocks BLOCKS
        get_block_idx x1
        copy_gm_to_ubuf 0, x + x1 * 32 + SHIFT, len_burst=2
        pipe_barrier ALL
        copy_ubuf_to_gm z + x1 * 32, HALF * 32, len_burst=1
"""


def overread(blocks, shift, half, **options):
    kernel = ascemu.assemble(f".equ BLOCKS, {blocks}\n.equ SHIFT, {shift}\n.equ HALF, {half}{OVERREAD}")
    return ascemu.run(kernel, {"x": X}, **options)


@pytest.mark.parametrize("options", [{}, {"share_work": False}, {"replay": 0}])
@pytest.mark.parametrize(("shift", "half"), [(0, 0), (-32, 1)], ids=["past the end", "before the start"])
def test_a_copy_that_reads_outside_delivers_what_is_inside(shift, half, options):
    result = overread(3, shift, half, **options)
    assert [(found.code, found.count) for found in result.diagnostics] == [("out-of-bounds", 1)]
    assert result.outputs["z"].tolist() == X.tolist()


def test_the_bytes_from_outside_are_undefined():
    result = overread(5, 0, 1)
    assert [found.code for found in result.diagnostics] == ["out-of-bounds", "uninitialized-read"]
    assert result.diagnostics[1].blocks == [2, 3, 4]
    assert result.outputs["z"][:16].tolist() == X[8:].tolist()


def test_a_waived_overread_is_clean_because_its_values_are_right():
    result = overread(3, 0, 0, waive=["out-of-bounds"])
    assert (result.diagnostics, result.waived, result.outputs["z"].tolist()) == ([], 1, X.tolist())


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("mov x1, 16\nvector_dup.f16 x1, 1.0", "misaligned"),
        (".workspace w, u8, 32\ncopy_ubuf_to_gm w, 0, len_burst=2", "out-of-bounds"),
        ("mov x1, 256\nvector_dup.f16 0, 1.0, x1", "operand-range"),
        ("wait_flag V, S, 0", "deadlock"),
        ("trap", "trap"),
        ("ret", "scalar-fault"),
        ("again: call again", "scalar-fault"),
        ("div x1, x2, x3", "scalar-fault"),
    ],
)
def test_a_waiver_leaves_a_warning_where_something_did_not_run(source, code):
    on_the_line = ascemu.run(ascemu.assemble(f"{source} ; waive: {code}"))
    for result in (on_the_line, ascemu.run(ascemu.assemble(source), waive=[code])):
        (found,) = result.diagnostics
        assert (found.code, found.severity) == (code, "warning") and "did not run" in found.notes[-1]


def test_overwriting_what_nothing_has_read_hints_at_overlapping_buffers():
    def notes(between):
        source = f"vector_dup.f16 0, 1.0\n{between}\nvector_dup.f16 128, 2.0"
        return " ".join(note for found in ascemu.run(ascemu.assemble(source)).diagnostics for note in found.notes)

    assert "buffers may overlap" in notes("")
    assert "buffers may overlap" not in notes("vabs.f16 1024, 0")
