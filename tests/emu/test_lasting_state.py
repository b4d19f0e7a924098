"""What a kernel leaves in CTRL for the next one, and what it takes over from the last."""

import pytest

import ascemu

STORE = """\
set_vector_mask -1, -1
vector_dup.u32 0, 0
pipe_barrier ALL
copy_ubuf_to_gm z, 0, len_burst=1
"""


def findings(source, **options):
    return ascemu.run(ascemu.assemble(source + "\n.workspace z, u32, 8"), {}, **options).diagnostics


def summary(source, **options):
    return [(found.code, found.lines) for found in findings(source, **options)]


def flip(bit):
    return f"get_ctrl x1\nset_ctrl x1 ^ 1 << {bit}\n"


@pytest.mark.parametrize("dirty", [False, True])
@pytest.mark.parametrize(
    ("bit", "state", "cure"),
    [
        (46, "HF32 on", "clears bit 46"),
        (47, "HF32 rounding", "clears bit 47"),
        (48, "f16 and bf16 results saturating", "sets bit 48"),
        (51, "direction of mad", "clears bit 51"),
        (53, "integer arithmetic", "clears bit 53"),
        (56, "counter mode", "set_mask_norm"),
        (59, "conversions", "clears bit 59"),
        (62, "CTRL[62]", "clears bit 62"),
    ],
)
def test_a_changed_bit_is_blamed_on_its_own_line(bit, state, cure, dirty):
    (found,) = findings(flip(bit) + flip(3) + flip(3), dirty=dirty)
    assert (found.code, found.severity, found.lines) == ("state-left-set", "warning", [2])
    assert state in found.message and cure in found.help
    assert findings(flip(bit) + flip(bit), dirty=dirty) == []


def test_one_line_that_leaves_several_states_names_them_all():
    (found,) = findings("set_ctrl 7 << 46 | 1 << 56")
    assert all(state in found.message for state in ("counter mode", "HF32 on", "HF32 rounding"))
    (found,) = findings("set_ctrl -1")
    assert found.message.endswith("more") and len(found.message) < 200


def test_cores_that_part_keep_their_own_setters():
    source = flip(46) + "get_block_idx x2\nbeq x2, 0, end\n" + flip(46) + flip(46) + "end:"
    assert [(found.lines, found.blocks) for found in findings(source, blocks=2)] == [([2], [0]), ([8], [1])]


def test_registers_that_every_user_sets_first_may_be_left():
    source = "set_vector_mask 0, 1\nset_deqscale 1\nset_atomic_max\nset_st_atomic_cfg ATOMIC_F32, ATOMIC_SUM"
    assert findings(source) == []


def test_passing_atomics_through_takes_no_blame():
    assert summary("set_atomic_f32\nset_atomic_max\n" + flip(51) * 2) == [("state-left-set", [1, 2])]


@pytest.mark.parametrize("passing", [flip(51) * 2, "\n\nget_ctrl x1\nset_ctrl x1 & ~(1 << 51)\n"])
def test_passing_fields_through_does_not_set_them(passing):
    assert summary(passing + STORE, dirty=True) == [("inherited-state", [6]), ("inherited-state", [8])]
    assert findings("set_mask_norm\nset_atomic_none\n" + passing + STORE, dirty=True) == []


def test_a_whole_word_or_a_changed_field_is_set():
    assert findings("set_ctrl 1 << 48\n" + STORE, dirty=True) == []
    assert findings("set_mask_norm\nget_ctrl x1\nset_ctrl x1 & ~(7 << 6)\n" + STORE, dirty=True) == []


def test_putting_a_saved_word_back_brings_back_what_was_inherited():
    source = "set_mask_norm\nget_ctrl x9\nset_atomic_none\n" + flip(46) + "set_ctrl x9\n"
    assert summary(source + STORE, dirty=True) == [("inherited-state", [10])]
