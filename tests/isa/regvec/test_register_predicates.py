import numpy as np
import pytest
from ascemu.tools.bench import empty

from tests.isa.regvec.moving import drawn, drawn_bits, packed, run, spare

A, B, C = (drawn_bits(seed) for seed in (1, 2, 3))
OFF = np.zeros(128, bool)


def results(*programs, **named):
    """The bits that each program leaves in p1. It finds A, B and C in p4, p5 and p6."""
    lines = [f"plds p{4 + i}, m, {32 * i}, NORM" for i in range(3)]
    lines += [f"{program}\npsts p1, z, {32 * i}, NORM" for i, program in enumerate(programs)]
    after = run("\n".join(lines), m=packed([A, B, C]), z=spare(32 * len(programs)), **named)
    assert not after.unwritten("z").any()
    return np.unpackbits(after["z"][: 32 * len(programs)], bitorder="little").reshape(-1, 256).astype(bool)


@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("name", ["pset", "pge"])
def test_patterns(name, width):
    lanes = range(256 // width)
    wanted = {"ALL": lanes, "ALLF": [], "M3": lanes[::3], "M4": lanes[::4]}
    wanted |= {"H": lanes[: 128 // width], "Q": lanes[: 64 // width]}
    wanted |= {f"VL{n}": lanes[:n] for n in (1, 2, 3, 4, 8, 16, 32, 64, 128)}
    got = results(*(f"{name}_b{8 * width} p1, PAT_{pattern}" for pattern in wanted))
    assert [np.flatnonzero(bits[::width]).tolist() for bits in got] == [list(on) for on in wanted.values()]


@pytest.mark.parametrize("width", [1, 2, 4])
def test_a_count_runs_down_to_zero(width):
    step, lanes = f"plt_b{8 * width} p1, x1, POST_UPDATE", 256 // width
    got = results(f"mov x1, {lanes + 5}\n{step}", step, step)
    assert [np.flatnonzero(bits[::width]).tolist() for bits in got] == [list(range(lanes)), [0, 1, 2, 3, 4], []]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("pand p1, p4, p5, p6", A & B & C),
        ("por p1, p4, p5, p6", (A | B) & C),
        ("pxor p1, p4, p5, p6", (A ^ B) & C),
        ("pnot p1, p4, p6", ~A & C),
        ("pmov p1, p4, p6", A & C),
        ("pmov p1, p4", A),
        ("psel p1, p4, p5, p6", (A & C) | (B & ~C)),
        ("ppack p1, p4, LOWER", np.concatenate([A[::2], OFF])),
        ("ppack p1, p4, HIGHER", np.concatenate([OFF, A[::2]])),
        ("punpack p1, p4, LOWER", np.stack([A[:128], OFF], 1).ravel()),
        ("punpack p1, p4, HIGHER", np.stack([A[128:], OFF], 1).ravel()),
        ("plds p1, m, 16, US", A[128:].repeat(2)),
        ("plds p1, m, 32, DS", np.concatenate([B, C])[::2]),
        ("mov x1, m\nplds p1, x1, 64, NORM, POST_UPDATE\nplds p1, x1, 0, NORM", C),
        ("vloop x1, 2\nvag_b32 a0, 8\npld p1, m, a0, NORM\nendloop", B),
        ("vlds.u8 v0, m, 0, NORM\nmovvp.u16 p1, v0, 3", B[128:].repeat(2)),
        ("vlds.u8 v0, m, 0, NORM\nmovvp.u32 p1, v0, 9", C[64:128].repeat(4)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bit_by_bit(line, wanted):
    assert results(line)[0].tolist() == wanted.tolist()


@pytest.mark.parametrize("width", [1, 2, 4])
def test_interleaving_moves_whole_lanes(width):
    a, b, size = A.reshape(-1, width), B.reshape(-1, width), 8 * width
    got = results(f"pintlv_b{size} p1, p2, p4, p5", "pmov p1, p2", f"pdintlv_b{size} p1, p2, p4, p5", "pmov p1, p2")
    assert got.ravel().tolist() == np.concatenate([np.hstack([a, b]), a[::2], b[::2], a[1::2], b[1::2]], None).tolist()


@pytest.mark.parametrize("width", [2, 4])
def test_the_old_mask_becomes_a_predicate_each_time_it_changes(width):
    lines = (
        f"plds p2, m, 0, NORM\nmovp_b{8 * width} p1\nvbr.s32 v0, 1\nvsts.u8 v0, y, 0, NORM_B8, p2\npsts p1, z, 0, NORM"
    )
    after = run(
        lines,
        "add x9, x9, 1\nblt x9, 2, again\nset_vector_mask -1, -1",
        "again: set_vector_mask 6, 0x8001 + x9 * 2",
        m=packed(A),
        y=spare(256),
        z=spare(32),
    )
    after.expect("z", packed(np.isin(np.arange(256 // width), [0, 1, 15, 65, 66]).repeat(width)))


def test_predicates_are_stored_whole_or_by_their_even_bits():
    lines = """
        plds p1, m, 0, NORM
        mov x1, z
        psts p1, x1, 48, NORM, POST_UPDATE
        psts p1, x1, 0, PK
        vloop x2, 2
        vag_b16 a0, 8
        pst p1, z + 64, a0, PK
        endloop
    """
    wanted = np.concatenate([packed(A), spare(16), *[packed(A[::2])] * 3])
    run(lines, m=packed(A), z=spare(96)).expect("z", wanted)


@pytest.mark.parametrize("width", [2, 4])
def test_a_stream_takes_a_bit_for_each_lane(width):
    t, size = f"u{8 * width}", 32 // width
    lines = f"""
        mov x1, z + {size}
        vloop x2, 2
        plds p1, m, x2 * 32, NORM
        pstu.{t} us0, p1, x1
        endloop
        vstas.{t} us0, x1, 0
    """
    wanted = np.concatenate([spare(size), packed(A[::width]), packed(B[::width]), spare(size)])
    run(lines, m=packed([A, B]), z=spare(4 * size)).expect("z", wanted)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("plds p1, 16, 0, NORM", "misaligned"),
        ("plds p1, 8, 0, US", "misaligned"),
        ("psts p0, 16, 0, NORM", "misaligned"),
        ("psts p0, 8, 0, PK", "misaligned"),
        ("psts p0, 262144, 0, NORM", "out-of-bounds"),
        ("plds p1, 0, 0, BLK", "operand-range"),
        ("vbr.s32 v0, 0\nmovvp.u16 p1, v0, 16", "operand-range"),
    ],
)
def test_wrong_operands(line, code):
    run(line, expect=code)


@pytest.mark.parametrize(
    ("line", "undefined"),
    [
        ("pand p1, p2, p3, p0", [0]),
        ("por p1, p2, p0, p3", [0]),
        ("psel p1, p0, p2, p3", list(range(1, 32))),
        ("ppack p1, p2, HIGHER", list(range(16, 32))),
    ],
)
def test_undefined_bits_go_only_where_they_matter(line, undefined):
    lines = f"plds p2, m, 0, NORM\npset_b8 p3, PAT_VL8\n{line}\npsts p1, z, 0, NORM"
    after = run(lines, m=empty("ub", "u8", 32), z=drawn(32))
    assert np.flatnonzero(after.unwritten("z")).tolist() == undefined
