"""The vector instructions of the 910A, the 310P and the 310B that differ from A2's, by the vendor's API pages."""

import numpy as np
import pytest
from ascemu.tools.bench import Bench, empty, f16, f32, s8, s16, s32, u8, u16, u32

import ascemu
from ascemu.isa import AssemblyError, load_chip

OLDEST, P, B = Bench("910a"), Bench("310p3"), Bench("310b1")
INF = np.inf
RANDOM = np.random.default_rng(0)
X, Y = RANDOM.integers(-40, 40, (2, 256))


def chip_of(bench):
    return bench.chip if isinstance(bench, Bench) else None


def counting(count, lines):
    return f"set_mask_count\nset_vector_mask 0, {count}\n{lines}\nset_mask_norm"


@pytest.mark.no_values
@pytest.mark.parametrize("bench", [OLDEST, P, B], ids=chip_of)
def test_the_examples_that_differ_run_clean(bench):
    arch, usual = load_chip(bench.chip).arch, load_chip("910b1").arch.instructions
    for instruction in arch.families["vector"]:
        if instruction is usual.get(instruction.mnemonic):
            ascemu.assemble(instruction.example, chip=bench.chip)
        else:
            assert bench.run(instruction.example).codes == [], instruction


@pytest.mark.parametrize(
    ("chip", "source", "reason", "having"),
    [
        ("910a", "set_mask_count", "no counter mode", "310p3"),
        ("910a", "vadd.s16 0, 0, 0", "s32", "310p3"),
        ("910a", "vcmax.f32 0, 0", "f16", "310p3"),
        ("910a", "vmaxs.f16 0, 0, 1", "only two vectors", "310b1"),
        ("910a", "vconv_s162f16 0, 0", "lacks this conversion", "310p3"),
        ("910a", "vscatter.f16 0, 0, 0", "no gathers or scatters", "310p3"),
        ("310p3", "vconv_f322f16r 0, 0", "this rounding", "310b1"),
        ("310p3", "vconv_s322s16 0, 0", "vcbd_s322s16", "310b1"),
        ("310p3", "vshl.s16 0, 0, 1", "no vector shifts", "310b1"),
        ("310p3", "viou.f16 0, 0, 0", "does not document", ""),
        ("310b1", "vconcat.f16 0, 0", "not proposals", "910a"),
        ("310b1", "vconv_deq 0, 0", "no scale", "310p3"),
        ("310b1", "vcmax.f16 0, 0, order=INDEX_VALUE", "only the orders", ""),
        ("310b1", "vshr.s16 0, 0, 1, round=1", "round is 1", ""),
        ("910a", "vcadd.f16 0, 0, 1, 0", "dst_repeat_stride is 0", ""),
    ],
)
def test_what_a_chip_lacks_is_refused_with_the_reason(chip, source, reason, having):
    with pytest.raises(AssemblyError) as caught:
        ascemu.assemble(source, chip=chip)
    (found,) = caught.value.diagnostics
    words = " ".join([found.message, found.help, *found.notes])
    assert reason in words
    assert having in words.partition("chips that have it")[2]


def test_ctrl_cannot_give_the_910a_a_counter_mode():
    after = OLDEST.run("set_ctrl 1 << 53\nvadd.s32 z, z, z\nset_ctrl 1 << 48", z=s32([2**30] * 64))
    assert after["z"].tolist() == [2**31 - 1] * 64
    OLDEST.run("set_ctrl 1 << 56", expect="operand-range")


@pytest.mark.parametrize("bench", [OLDEST, P, B], ids=chip_of)
@pytest.mark.parametrize(
    ("name", "size", "fold"),
    [("vcadd", 128, np.sum), ("vcgadd", 16, np.sum), ("vcpadd", 2, np.sum), ("vcgmax", 16, np.max),
     ("vcgmin", 16, np.min)],
)  # fmt: skip
def test_reductions_take_six_operands(bench, name, size, fold):
    after = bench.run(f"{name}.f16 z, x, 2, 1, 1, 8", x=f16(X), z=f16([0] * (256 // size)))
    assert after["z"].tolist() == fold(X.reshape(-1, size), 1).tolist()


@pytest.mark.parametrize(
    ("bench", "flags", "value_at"), [(OLDEST, "", 0), (P, ", 0, 0, 0", 0), (P, ", 0, 0, 1", 1), (B, ", 0", 0)]
)
@pytest.mark.parametrize(("name", "best"), [("vcmax", np.argmax), ("vcmin", np.argmin)])
def test_extremes_give_a_value_and_its_first_lane(bench, flags, value_at, name, best):
    z = bench.run(f"{name}.f16 z, x, 2, 1, 1, 8{flags}", x=f16(X), z=f16([0] * 4))["z"]
    lanes = best(X.reshape(2, 128), 1)
    assert z[value_at::2].tolist() == X[lanes + [0, 128]].tolist()
    assert z.view(np.uint16)[1 - value_at :: 2].tolist() == lanes.tolist()


def test_the_310p_keeps_the_best_value_of_all_repeats():
    after = P.run("vcmax.f32 z, x, 4\nget_max_min_cnt x1", x=f32(X), z=f32([0] * 8))
    assert after.registers[1] & 0xFFFFFFFF == np.float32(X.max()).view(np.uint32)


@pytest.mark.parametrize(("bench", "more"), [(OLDEST, ""), (P, ", 0, 0, 0")])
def test_vsel_takes_the_same_bits_for_each_repeat(bench, more):
    source = f"set_cmpmask bits\npipe_barrier V\nvsel.f16 z, x, y, 2, 1, 1, 1, 8, 8, 8{more}"
    after = bench.run(source, bits=u8([0b0110] * 16), x=f16(X), y=f16(Y), z=f16([0] * 256))
    assert after["z"].tolist() == np.where(np.isin(np.arange(256) % 8, (1, 2)), X, Y).tolist()


@pytest.mark.parametrize(
    ("line", "source", "target", "expected"),
    [
        ("vaddrelu.s16 z, x, y, 1, 1, 1, 1, 8, 8, 8, 0, 0", s16, s16, np.maximum(X + Y, 0)),
        ("vsubrelu.f16 z, x, y, 1, 1, 1, 1, 8, 8, 8, 0, 0", f16, f16, np.maximum(X - Y, 0)),
        ("vlrelu.f16 z, x, 0.5, 1, 1, 1, 8, 8, 0, 0", f16, f16, np.where(X < 0, X / 2, X)),
        *(
            (f"v{name}reluconv_{pair} z, x, y, 1, 1, 1, 1, 4, 8, 8, 0, 0, 0", *types, np.maximum(X + sign * Y, 0))
            for name, sign in (("add", 1), ("sub", -1))
            for pair, types in {"f322f16": (f32, f16), "f162s8": (f16, s8), "s162s8": (s16, s8)}.items()
        ),
        ("vconv_f162s16r z, x, 1, 1, 1, 8, 8, 0, 0", f16, s16, X),
        ("vconv_s162f16 z, x, 1, 1, 1, 8, 8, 0, 0", s16, f16, X),
        ("vconv_f162s4 z, x, 1, 1, 1, 2, 8, 0, 0", f16, u8, (X.clip(-8, 7) & 15).reshape(-1, 2) @ [1, 16]),
    ],
)
def test_the_310p_has_two_more_operands_that_must_be_zero(line, source, target, expected):
    after = P.run(line, x=source(X), y=source(Y), z=target([0] * 128))
    assert after["z"][:64].tolist() == expected[:64].tolist()


def test_vcbd_clamps():
    after = P.run("set_vector_mask 0, 7\nvcbd_s322s16 z, x", x=s32(-5, 40000, -40000), z=s16(0, 0, 0))
    assert after["z"].tolist() == [-5, 32767, -32768]


@pytest.mark.parametrize("bench", [OLDEST, P], ids=chip_of)
def test_vadddeqrelu_adds_scales_and_drops_what_is_negative(bench):
    after = bench.run("set_deqscale.f16 0.25\nvadddeqrelu z, x, y, 4", x=s32(X), y=s32(Y), z=f16([0] * 256))
    assert after["z"].tolist() == np.maximum((X + Y) / 4, 0).tolist()


@pytest.mark.parametrize("half", [0, 1])
def test_the_last_operand_of_a_quantisation_names_the_half_of_each_block(half):
    word = 0x40000000 | 3 << 37 | 1 << 46  # times 2, plus 3, signed
    table = np.array([word + (lane << 37) for lane in range(16)], np.uint64)
    source = f"""
        set_deqscale {word}
        vconv_deqs162b8 z, x, 1, 1, 1, 8, 8, 0, 0, {half}
        set_deqscale table / 32
        vconv_vdeqs162b8 w, x, 1, 1, 1, 8, 8, 0, 0, {half}
    """
    after = P.run(source, x=s16(X), table=table, z=s8([9] * 256), w=s8([9] * 256))
    for name, offsets in (("z", 3), ("w", 3 + np.arange(16))):
        halves = after[name].reshape(8, 2, 16)
        assert halves[:, half].tolist() == (2 * X[:128].reshape(8, 16) + offsets).tolist()
        assert (halves[:, 1 - half] == 9).all()


@pytest.mark.parametrize(("bench", "kind"), [(P, f16), (P, s32), (B, s8), (B, f16), (B, f32)])
def test_a_scatter_undoes_a_gather(bench, kind):
    x, order = kind(X), RANDOM.permutation(256)
    suffix = f"{x.dtype.kind.replace('i', 's')}{8 * x.itemsize}"
    lines = f"vgather.{suffix} y, offsets, x\npipe_barrier V\nvscatter.{suffix} offsets, y, z"
    blank = kind([99] * 256)
    after = bench.run(counting(200, lines), x=x, offsets=u32(order * x.itemsize), y=blank, z=blank)
    assert after["y"].tolist() == [*X[order[:200]], *[99] * 56]
    assert after["z"].tolist() == np.where(np.isin(np.arange(256), order[:200]), X, 99).tolist()


@pytest.mark.parametrize(
    ("bench", "offsets", "table", "code"),
    [(P, (2, 2), "z", "overlap"), (P, (2, 0), "x", "overlap"), (P, (0, 3), "z", "misaligned"),
     (P, (0, 1 << 20), "z", "out-of-bounds"), (B, (0, 1 << 17), "0", "operand-range")],
)  # fmt: skip
def test_the_offsets_of_a_scatter_are_checked(bench, offsets, table, code):
    source = f"set_vector_mask 0, 3\nvscatter.f16 offsets, x, {table}"
    bench.run(source, expect=code, x=f16(1, 2), offsets=u32(*offsets), z=f16(0, 0))


def test_vreduce_counts_the_elements_of_all_repeats_together():
    bits = RANDOM.integers(0, 2, (3, 256)).astype(bool)  # a block for each repeat
    lines = """
        vreduce.f32 odd, x, bits, 1, 1, 1, 2, 8, 4, 0
        vreduce.f32 kept, x, bits, 1, 1, 1, 0, 8, 4, 1
        get_rsvd_cnt x1
    """
    packed = np.packbits(bits, bitorder="little")
    after = P.run(counting(150, lines), x=f32(X), bits=packed, odd=f32([99] * 80), kept=f32([99] * 150))
    lanes = np.concatenate([X[0:64], X[32:96], X[64:86]])
    kept = lanes[bits[:, :64].ravel()[:150]]
    assert after["odd"].tolist() == [*lanes[1::2], *[99] * 5]
    assert after["kept"].tolist() == [*kept, *[99] * (150 - len(kept))]
    assert after.registers[1] == len(kept)


@pytest.mark.parametrize(
    ("mode", "right", "block"),
    [(0, 0, [1] * 8), (0, 1, [8] * 8), (1, 0, [8, 7, 6, 5, 4, 3, 2, 1]), (1, 1, [8, 7, 6, 5, 4, 3, 2, 1]),
     (2, 0, [0, 8, 7, 6, 5, 4, 3, 2]), (2, 1, [7, 6, 5, 4, 3, 2, 1, 0])],
)  # fmt: skip
@pytest.mark.parametrize("stride", [1, 2])
def test_vpadding_reads_whole_blocks_and_masks_what_it_writes(mode, right, block, stride):
    source = f"set_vector_mask 0, 0x7fd\nvpadding.s32 z, x, 1, {stride}, 1, 8, 8, 0, 0, {mode}, {right}"
    z = P.run(source, x=s32([*range(1, 9), *range(-1, -9, -1)]), z=s32([99] * 24))["z"].reshape(3, 8)
    assert z[0].tolist() == [block[0], 99, *block[2:]]
    assert z[stride].tolist() == [-it for it in block[:3]] + [99] * 5


@pytest.mark.parametrize(("suffix", "kind"), [("s8", s8), ("f16", f16), ("f32", f32)])
def test_v4dtrans_goes_from_planes_to_pixels_and_back(suffix, kind):
    source = f"v4dtrans.{suffix} y, x, 64, 3, 0\npipe_barrier V\nv4dtrans.{suffix} z, y, 64, 3, 1"
    after = P.run(source, x=kind(X[:192]), y=kind([0] * 192), z=kind([0] * 192))
    assert after["y"].tolist() == X[:192].reshape(3, 64).T.ravel().tolist()
    assert after["z"].tolist() == X[:192].tolist()
    P.run(f"v4dtrans.{suffix} 0, 1024, 4, 3", expect="operand-range")


@pytest.mark.parametrize("weighs_blocks", [0, 1])
def test_vbi_sums_weighted_blocks(weighs_blocks):
    picks, weights = RANDOM.integers(0, 16, (2, 3, 8)), RANDOM.integers(-4, 5, 48)
    source = f"""
        set_vector_mask 0, (1 << 48) - 1
        vadds.s32 addresses, addresses, x
        pipe_barrier V
        set_vector_mask 0xff, -1
        vbi.f16 z, addresses, weights, 3, {weighs_blocks}, 1, 144, 2
    """
    after = P.run(source, x=f16(X), addresses=s32(32 * picks.ravel()), weights=f16(weights), z=f16([99] * 288))
    factors = weights.reshape(2, 3, 8, 1) if weighs_blocks else weights[:6].reshape(2, 3, 1, 1)
    sums = (X.reshape(16, 16)[picks] * factors).sum(1).reshape(2, 128)
    assert after["z"].reshape(2, 144).tolist() == [[*row[:72], *[99] * 72] for row in sums]


@pytest.mark.parametrize(("bench", "suffix", "kind"), [(OLDEST, "f16", f16), (P, "f16", f16), (P, "f32", f32)])
def test_proposals_are_built_sorted_merged_and_taken_apart(bench, suffix, kind):
    scores, step = kind(X[:64] // 4), 16 * 8 * kind(0).itemsize
    source = f"""
        vconcat.{suffix} p, scores, 4, 4
        vconcat.{suffix} p, labels, 4, 5
        pipe_barrier V
        vbitsort.{suffix} p, p, 4
        pipe_barrier V
        vextract.{suffix} groups, p, 4, 5
        vmrgsort4.{suffix} merged, p, p + {step}, p + {2 * step}, p + {3 * step}, 1, 16, 16, 16, 16, 0, 15
    """
    after = bench.run(
        source, scores=scores, labels=kind(range(64)), p=kind([7] * 512), groups=kind([0] * 64), merged=kind([0] * 512)
    )
    within = np.argsort(-scores.reshape(4, 16), axis=1, kind="stable") + np.arange(0, 64, 16)[:, None]
    assert after["groups"].tolist() == within.ravel().tolist()
    order = np.argsort(-scores, kind="stable")
    assert after["merged"].reshape(64, 8).tolist() == [[7, 7, 7, 7, scores[at], at, 7, 7] for at in order]


def test_a_merge_of_proposals_that_stops_early_counts_in_13_bits():
    lists = np.zeros((6, 8), np.float16)
    lists[:, 4] = 9, 5, 1, 8, 7, 6
    source = "vmrgsort4.f16 z, p, p + 48, p, p, 1, 3, 3, 0, 0, 1, 3\nget_vms4_sr x1"
    after = P.run(source, p=lists, z=f16([99] * 48))
    assert after["z"][4::8].tolist() == [9, 8, 7, 6, 99, 99]
    assert after.registers[1] == 1 | 3 << 13


def test_fields_that_nothing_wrote_do_not_spoil_the_scores():
    source = "vconcat.f16 p, x\npipe_barrier V\nvbitsort.f16 p, p\npipe_barrier V\nvextract.f16 x, p, 1, {}\n"
    source += "set_flag V, MTE3, 0\nwait_flag V, MTE3, 0\ncopy_ubuf_to_gm out, x, 0, 1, 1, 0, 0"
    named = {"x": f16(X[:16]), "p": empty("ub", "f16", 128), "out": empty("gm", "f16", 16)}
    after = P.run(source.format(4), **named)
    assert (after.codes, after["out"].tolist()) == ([], sorted(X[:16], reverse=True))
    assert P.observe(source.format(5), named).codes == ["uninitialized-read"]


@pytest.mark.parametrize(
    ("name", "test"),
    [("eq", np.equal), ("ne", np.not_equal), ("lt", np.less), ("le", np.less_equal), ("gt", np.greater),
     ("ge", np.greater_equal)],
)  # fmt: skip
def test_on_the_310b_a_disabled_lane_compares_as_zero(name, test):
    source = f"set_vector_mask 0, 0xffff0f\nvcmpv_{name}.f32 z, x, y, 2\nvcmpvs_{name}.s16 w, shorts, 3, 2"
    x, y = X // 8, Y // 8
    after = B.run(source, x=f32(x), y=f32(y), shorts=s16(x), z=u8([255] * 16), w=u8([255] * 32))
    for result, lanes, holds in (("z", 64, test(x, y)[:128]), ("w", 128, test(x, 3))):
        enabled = np.isin(np.arange(len(holds)) % lanes, [*range(4), *range(8, 24)])
        assert after[result].tolist() == np.packbits(holds & enabled, bitorder="little").tolist()


@pytest.mark.parametrize(
    ("name", "kind", "first", "rest"),
    [("vcgadd.f32", f32, 6, [0] * 7), ("vcpadd.f32", f32, 6, [0] * 31), ("vcgmax.f32", f32, 4, [-INF] * 7),
     ("vcgmax.f16", f16, 4, [-65504] * 7), ("vcgmin.f32", f32, 2, [INF] * 7), ("vcgmin.f16", f16, 2, [65504] * 7)],
)  # fmt: skip
def test_on_the_310b_a_block_with_no_enabled_lane_gets_a_result(name, kind, first, rest):
    after = B.run(f"set_vector_mask 0, 3\n{name} z, x", x=kind(2, 4, 50), z=kind([99] * (len(rest) + 2)))
    assert after["z"].tolist() == [first, *rest, 99]


def test_the_310b_has_more_integer_types():
    source = """
        set_vector_mask 0, 7
        vabs.s16 magnitudes, x
        vshr.s16 shifted, x, 1
        vmla.u16 sums, y, y
        vconv_s322f16 halves, words
        set_cmpmask.u32 0b101
        vsel.f16 chosen, halves, chosen
    """
    zeros = s16(0, 0, 0)
    after = B.run(
        source, x=s16(-3, 7, -32767), y=u16(3, 256, 257), words=s32(2049, 2051, -9), magnitudes=zeros, shifted=zeros,
        sums=u16(1, 1, 1), halves=f16(0, 0, 0), chosen=f16(5, 5, 5),
    )  # fmt: skip
    assert after["magnitudes"].tolist() == [3, 7, 32767]
    assert after["shifted"].tolist() == [-2, 3, -16384]
    assert after["sums"].tolist() == [10, 1, 514]
    assert after["halves"].tolist() == [2048, 2052, -9]
    assert after["chosen"].tolist() == [2048, 5, -9]
