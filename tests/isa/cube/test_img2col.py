from dataclasses import dataclass, replace

import numpy as np
import pytest
from ascemu.tools.bench import empty, place

import ascemu
from ascemu import layouts
from tests.isa.copy.bytewise import UNDEFINED, check_moves, draw, last_work, pattern, up

PAD = 0x1234ABAB


@dataclass
class Load:
    """An img2col, with a model of it that goes element by element. Pairs are (height, width)."""

    mnemonic: str
    bits: int
    image: tuple
    channels: int
    tile: tuple
    position: tuple = (0, 0)
    window: tuple = (1, 1)
    stride: tuple = (1, 1)
    dilation: tuple = (1, 1)
    before: tuple = (0, 0)
    after: tuple = (0, 0)
    transpose: int = 0
    second: int = 0
    repeat: tuple = (0, 1, 0)

    def places(self, axis):
        padded = self.image[axis] + self.before[axis] + self.after[axis]
        return len(range(0, padded - self.dilation[axis] * (self.window[axis] - 1), self.stride[axis]))

    def lines(self):
        shape = (self.image[1], self.image[0], self.before[1], self.after[1], self.before[0], self.after[0])
        ninth = [size >> 8 for size in self.window]
        pairs = (self.tile, self.position, self.stride, [size & 255 for size in self.window], self.dilation, ninth)
        operands = ", ".join(f"{width}, {height}" for height, width in pairs)
        return f"""
            {"set_fmatrix_b" if self.second else "set_fmatrix"} fmatrix{shape}
            set_padding {PAD}
            set_l3d_rpt l3d_rpt{self.repeat}
            {self.mnemonic} dst, src, {operands}, {self.transpose}, {self.second}, {self.channels}
        """

    def model(self):
        c0, (height, width) = 256 // self.bits, self.image
        places = list(np.ndindex(self.places(0), self.places(1)))
        taps = [
            (first, count, kh, kw, c)
            for first in range(0, self.channels, c0)
            for count in [min(c0, self.channels - first)]
            for kh, kw, c in np.ndindex(*self.window, count)
        ]
        advance, times, mode = self.repeat
        rows = [
            self.position[0] + 16 * j * advance + i for j in range(1 if mode else times) for i in range(self.tile[0])
        ]
        columns = [
            self.position[1] + c0 * j * advance + i for j in range(times if mode else 1) for i in range(self.tile[1])
        ]
        if "_cb." in self.mnemonic:
            shape = (up(len(rows), c0), up(len(columns), 16))
        else:
            shape = (up(len(rows), 16), up(len(columns), 16 if self.transpose else c0))
        model = {}
        for r, c in np.ndindex(shape):
            if "_cb." in self.mnemonic:
                to = ((r // c0 * (shape[1] // 16) + c // 16) * 16 + c % 16) * c0 + r % c0
            elif self.transpose:
                to = ((c // 16 * (shape[0] // c0) + r // c0) * 16 + c % 16) * c0 + r % c0
            else:
                to = ((r // 16 * (shape[1] // c0) + c // c0) * 16 + r % 16) * c0 + c % c0
            source = UNDEFINED
            if r < len(rows) and c < len(columns) and rows[r] < len(places) and columns[c] < len(taps):
                (ho, wo), (first, count, kh, kw, channel) = places[rows[r]], taps[columns[c]]
                h = ho * self.stride[0] + kh * self.dilation[0] - self.before[0]
                w = wo * self.stride[1] + kw * self.dilation[1] - self.before[1]
                inside = 0 <= h < height and 0 <= w < width
                source = (
                    (first * height * width + (h * width + w) * count + channel) * self.bits // 8 if inside else None
                )
            for byte in range(max(self.bits // 8, 1)):
                address = to * self.bits // 8 + byte
                padding = pattern(PAD, 4 if self.bits == 32 else 2, address)
                model[address] = source if source is UNDEFINED else padding if source is None else source + byte
        return model

    def check(self, bench, rng):
        return check_moves(bench, rng, self.lines(), "l0b" if "_cb." in self.mnemonic else "l0a", "l1", self.model())


KINDS = [
    ("img2colv2_cbuf_to_ca_s4", 4, 0),
    ("img2colv2_cbuf_to_ca.s8", 8, 0),
    ("img2colv2_cbuf_to_ca.f16", 16, 0),
    ("img2colv2_cbuf_to_ca.f32", 32, 0),
    ("img2colv2_cbuf_to_ca.bf16", 16, 1),
    ("img2colv2_cbuf_to_ca.f32", 32, 1),
    ("img2colv2_cbuf_to_cb.f16", 16, 0),
    ("img2colv2_cbuf_to_cb.f32", 32, 1),
]


@pytest.mark.parametrize(("mnemonic", "bits", "transpose"), KINDS)
def test_random_convolutions(bench, mnemonic, bits, transpose):
    rng, c0 = np.random.default_rng(bits + transpose), 256 // bits
    for turn in range(10):
        pairs = [tuple(draw(rng, span, span)) for span in [(5, 8), (1, 3), (1, 2), (1, 2), (0, 2), (0, 2)]]
        planes, first_row, rows, lines, advance = draw(rng, (0, 2), (0, 5), (1, 2), (1, 2), (0, 2))
        rest = int(rng.choice([t for t in (4, 8, 16, 32) if t < c0])) if turn % 3 == 0 or not planes else 0
        load = Load(
            mnemonic, bits, pairs[0], planes * c0 + rest, (16 * rows - (bits == 32) * turn, c0 * lines), (0, 0),
            *pairs[1:], transpose, turn % 2, (advance, 2, turn % 2) if turn > 5 else (0, 1, 0),
        )  # fmt: skip
        width = load.channels * load.window[0] * load.window[1]
        load.position = (first_row, c0 * draw(rng, (0, (width - 1) // c0))[0])
        load.check(bench, rng)


@pytest.mark.parametrize(("mnemonic", "bits", "transpose"), KINDS)
def test_a_1_by_1_window_moves_a_matrix_without_a_gather(bench, mnemonic, bits, transpose):
    columns = 2 * 256 // bits
    load = Load(mnemonic, bits, (1, 48), 2 * columns, (32, columns), (16, columns // 2), transpose=transpose)
    (step,) = last_work(load.check(bench, np.random.default_rng(0))).steps
    assert step.reads[0].index is None


@pytest.mark.parametrize(("mnemonic", "bits", "transpose"), KINDS)
def test_a_tile_may_end_at_a_ragged_edge(bench, mnemonic, bits, transpose):
    Load(mnemonic, bits, (5, 5), 4, (9, 36), window=(3, 3), transpose=transpose).check(bench, np.random.default_rng(0))


def test_a_window_of_more_than_255(bench):
    load = Load("img2colv2_cbuf_to_ca.f16", 16, (1, 260), 16, (3, 32), (0, 16 * 256), window=(1, 258))
    load.check(bench, np.random.default_rng(0))


def test_addresses_wrap(bench):
    memory = np.arange(1024, dtype=np.uint16)
    lines = """
        set_fmatrix fmatrix(16, 1)
        set_l1_3d_size 1024
        img2colv2_cbuf_to_ca.f16 z, x + 896, 16, 16, size_channel=16
    """
    after = bench.run(lines, x=place("l1", memory, at=0), z=empty("l0a", "u16", 256))
    assert after["z"].tolist() == [*range(448, 512), *range(192)]


def test_a_convolution_on_several_blocks(bench):
    rng = np.random.default_rng(1)
    images, weights = rng.integers(-9, 9, (3, 4, 4, 32), np.int8), rng.integers(-9, 9, (3, 3, 32, 16), np.int8)
    lines = """
        get_block_idx x1
        copy_gm_to_cbuf 0, x + x1 * 512, len_burst=16
        pipe_barrier PIPE_ALL
        set_fmatrix fmatrix(4, 4, 1, 1, 1, 1)
        img2colv2_cbuf_to_ca.s8 0, 0, 288, 16, wk=3, hk=3, size_channel=32
        pipe_barrier PIPE_ALL
        mad.s32.s8 0, 0, w, 16, 288, 16, unit_flag=3
        copy_matrix_cc_to_gm.s32 z + x1 * 1024, 0, 0, 16, 16, unit_flag=3
    """
    after = bench.run(
        lines, blocks=3, x=place("gm", images), w=place("l0b", layouts.nd_to_zn(weights.reshape(288, 16))),
        z=empty("gm", "s32", (3, 4, 4, 16)),
    )  # fmt: skip
    padded = np.pad(images.astype(int), ((0, 0), (1, 1), (1, 1), (0, 0)))
    expected = sum(padded[:, h : h + 4, w : w + 4] @ weights[h, w] for h, w in np.ndindex(3, 3))
    np.testing.assert_array_equal(after["z"], expected)


USUAL = Load("img2colv2_cbuf_to_ca.f16", 16, (8, 8), 32, (16, 16))


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"tile": (16, 8)}, "operand-range"),
        ({"tile": (8, 16)}, "operand-range"),
        ({"window": (9, 1)}, "operand-range"),
        ({"tile": (65520, 65520), "repeat": (1, 255, 0)}, "out-of-bounds"),
        ({"image": (0, 0)}, "suspicious-operand"),
    ],
)
@pytest.mark.no_values
def test_findings(bench, changes, code):
    after = bench.run(replace(USUAL, **changes).lines(), dst=empty("l0a", "u8", 512), src=0, expect=code)
    assert after.codes == [code] and after.unwritten("dst").all()


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (replace(USUAL, position=(0, 8)).lines(), "pos_k is 8"),
        (replace(USUAL, channels=19).lines(), "leaves 3 channels"),
        (replace(USUAL, stride=(0, 1)).lines(), "stride_h is 0"),
        (replace(USUAL, mnemonic="img2colv2_cbuf_to_ca.s8", transpose=1).lines(), "16- and 32-bit"),
        (replace(USUAL, mnemonic="img2colv2_cbuf_to_cb.s8").lines(), "does not take"),
        ("set_l1_3d_size 512", "at least 1024"),
    ],
)
def test_refusals(lines, reason):
    with pytest.raises(ascemu.AssemblyError, match=reason):
        ascemu.assemble(f".equ dst, 0\n.equ src, 0\n.aic\n{lines}")
