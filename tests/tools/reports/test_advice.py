import numpy as np
import pytest

import ascemu
from ascemu import Profile
from ascemu.isa import Pipe

SIZE = 12 << 20
STEPS = {
    "start": {"blocks": 1},
    "more-cores": {"blocks": 48},
    "small-tiles": {"TILE": 32768},
    "no-overlap": {"SLOTS": 2},
    "l2-bypass": {"BYPASS": 1},
    "bank-conflict": {"TILE": 32512, "SKEW": 256},
}


@pytest.fixture(scope="module")
def tuning(add):
    """The steps of the vendor's add_high_performance sample, each on top of the last.

    The sample has tensors of 128 MiB and an L2 of 192 MiB; here both are scaled down alike.
    """
    chip = ascemu.load_chip().with_figures({"memory.l2": SIZE * 3 // 2})
    profiles, settings = {}, {}
    for step, change in STEPS.items():
        settings |= change
        tile = settings.get("TILE", 8192)
        profiles[step] = Profile(add(SIZE // (48 * 32768) * 48 * tile if tile > 8192 else SIZE, chip=chip, **settings))
    return profiles


def codes(profile):
    return [advice.code for advice in profile.advice]


def busy(profile, pipe):
    return np.mean([core.pipes[pipe].busy for core in profile.result.cores])


def test_more_cores_divide_the_time_until_memory_is_the_bound(tuning):
    one, all_cores = tuning["start"], tuning["more-cores"]
    assert 15 < one.result.cycles / all_cores.result.cycles < 40  # well short of 48, as on silicon
    assert busy(one, "V") / busy(all_cores, "V") == pytest.approx(48, rel=0.01)
    assert (one.resources.bound.name, all_cores.resources.bound.name) == ("MTE2", "HBM")


def test_larger_tiles_cut_the_scalar_load_and_vector_times(tuning):
    small, large = tuning["more-cores"], tuning["small-tiles"]
    assert busy(large, "S") < 0.4 * busy(small, "S")
    assert busy(large, "V") == pytest.approx(0.81 * busy(small, "V"), rel=0.05)
    assert busy(large, "MTE2") < busy(small, "MTE2")
    assert large.result.cycles < small.result.cycles


def test_double_buffering_overlaps_the_pipes(tuning):
    def overlap(profile):
        core = np.mean([core.cycles for core in profile.result.cores])
        return sum(busy(profile, pipe) for pipe in ("MTE2", "V", "MTE3")) / core

    assert overlap(tuning["small-tiles"]) <= 1
    assert overlap(tuning["no-overlap"]) > 1.15
    assert overlap(tuning["l2-bypass"]) > 1.15


def test_bypassing_l2_saves_the_evictions(tuning):
    cached, bypassing = tuning["no-overlap"], tuning["l2-bypass"]
    assert 0.6 < bypassing.result.cycles / cached.result.cycles < 0.8
    assert cached.resources.evicted > 0 == bypassing.resources.evicted


def test_conflict_free_addresses_halve_the_vector_time_but_hardly_the_run(tuning):
    before, after = tuning["l2-bypass"], tuning["bank-conflict"]
    assert 0.5 < busy(after, "V") / busy(before, "V") < 0.6
    assert after.result.cycles == pytest.approx(before.result.cycles, rel=0.05)


@pytest.mark.parametrize(("before", "step"), list(zip(STEPS, list(STEPS)[1:], strict=False)))
def test_advice_names_the_next_step_until_it_is_taken(tuning, before, step):
    assert step in codes(tuning[before])
    assert step not in codes(tuning[step])


def test_advice_starts_with_more_cores_and_ends_with_nothing(tuning):
    assert codes(tuning["start"])[0] == "more-cores"
    assert codes(tuning["bank-conflict"]) == []


def remedy_of(profile):
    return next(advice for advice in profile.advice if advice.code == "bank-conflict").remedy


def conflicts(profile):
    return sum(line.causes["bank-conflict"] for line in profile.lines)


@pytest.mark.parametrize("places", [(0, 0x2000, 0x4000), (0, 0x10100, 0x2020), (0x20, 0x8000, 0x10040)])
def test_the_proposed_buffer_addresses_do_avoid_the_conflict(traced, places):
    def run(at):
        return Profile(
            traced("".join(f".buffer {n}, ub, 8192, at={a}\n" for n, a in at.items()) + "vadd.f16 c, a, b, 32\n")
        )

    at = dict(zip("abc", places, strict=True))
    remedy = remedy_of(before := run(at))
    after = run({name: address + remedy.moves.get(name, 0) for name, address in at.items()})
    assert (conflicts(before), conflicts(after)) == (remedy.before, remedy.after)
    assert remedy.after < remedy.before / 10 and remedy.fits


def test_plain_addresses_get_an_offset_for_an_operand(traced):
    at = {"dst": 0x10000, "src0": 0, "src1": 0x4000}
    remedy = remedy_of(Profile(traced("vadd.f16 {dst}, {src0}, {src1}, 32\n".format(**at))))
    moved = {name: address + remedy.moves.get(name, 0) for name, address in at.items()}
    assert conflicts(Profile(traced("vadd.f16 {dst}, {src0}, {src1}, 32\n".format(**moved)))) == 0


def test_a_stride_within_one_group_is_to_be_padded(traced):
    assert remedy_of(Profile(traced("vabs.f16 0x10000, 0, 16, 1, 16, 8, 1\n"))).stride == ("src", 17)


def test_a_full_ub_is_mentioned(add):
    (advice,) = (it for it in Profile(add(TILE=32768, SLOTS=2)).advice if it.code == "bank-conflict")
    assert not advice.remedy.fits and "no room" in advice.text


@pytest.mark.parametrize(
    ("offset", "bursts", "blocks", "expected"),
    [(0, 256, 2, ["small-bursts"]), (32, 32, 16, ["unaligned-bursts"]), (0, 32, 16, [])],
)
def test_bursts(traced, offset, bursts, blocks, expected):
    source = f".input x, u8, 1 << 18\ncopy_gm_to_ubuf 0, x + {offset}, 0, {bursts}, {blocks}, {32 - blocks}, 0\n"
    assert codes(Profile(traced(source, {"x": np.zeros(1 << 18, np.uint8)}))) == expected


def test_uneven_cores(traced):
    loop = "again: vadd.f16 0x10000, 0, 0x4100, 64\nsub x1, x1, 1\nbgt x1, 0, again\n"
    assert "Block 47 takes" in Profile(traced("get_block_idx x1\nmul x1, x1, 2\n" + loop, blocks=48)).advice[0].text
    assert "the last turn has only 2" in Profile(traced("mov x1, 40\n" + loop, blocks=50)).advice[0].text
    assert codes(Profile(traced("mov x1, 9\n" + loop, blocks=48))) == []


def test_barriers_and_scalar_loops(traced):
    short = Profile(traced("vadd.f16 0x10000, 0, 0x4100\npipe_barrier V\n" * 8))
    assert codes(short) == ["barriers"]
    scalar = Profile(traced("again: add x1, x1, 1\nblt x1, 1000, again\n"))
    assert codes(scalar) == ["scalar-bound"]
    assert scalar.path.by_pipe() == {("aiv", Pipe.S): 2000}


def test_the_roofline_counts_one_add_for_six_bytes(add):
    result = add(SKEW=256)
    (roof,) = Profile(result).resources.roofline()
    assert (roof.operations, roof.per_byte) == (1 << 16, pytest.approx(1 / 6))
    assert roof.peak_gops == pytest.approx(128 * 48 * 1.85)


@pytest.mark.parametrize(
    ("copy", "code"),
    [("copy_ubuf_to_gm z + {}, 0", "same-line-writes"), ("copy_gm_to_ubuf 0, z + {}", "same-line-reads")],
)
def test_cores_at_one_line_are_told_to_part(copy, code):
    source = ".workspace z, u8, 16 << 9\n.blocks 16\nget_block_idx x1\n"
    source += f".rept 32\n{copy}, len_burst=1\npipe_barrier ALL\n.endr"
    together, apart = (
        Profile(ascemu.run(ascemu.assemble(source.format(f"x1 * {step}")), trace=10_000)) for step in (32, 512)
    )
    assert code in codes(together) and code not in codes(apart)
    assert "waiting for other cores at a line" in str(together)
