"""Which overlaps are errors and which only warnings, against a model that takes one lane at a time."""

import random
from collections import Counter
from typing import NamedTuple

import pytest
from ascemu.tools.bench import f16, s32

import ascemu

FILL = "vector_dup.u32 0, 0, 64\npipe_barrier V\n"


def severities(source):
    found = ascemu.run(ascemu.assemble(FILL + source), {}).diagnostics
    assert {each.code for each in found} <= {"overlap"}
    return [each.severity for each in found]


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        ("vconv_f162f32 0, 512, 4", "warning"),
        ("vconv_f162f32 0, 480, 4", "error"),
        ("vconv_s42f16 0, 192", "warning"),
        ("vadd.f32 0, 0, 32, 2, 1, 2, 2, 8, 16, 16", "warning"),
        ("vadd.f32 32, 64, 0", "error"),  # harmless to src0, but not to src1
        ("vadd.f32 0, 1024, 32, 2, 1, 1, 1, 0, 8, 0", "error"),  # only the same bytes accumulate
        ("vand.u16 0, 32, 64", "warning"),
        ("vcadd.f32 224, 0", "warning"),
        ("vcmax.f32 128, 0", "warning"),
        ("vsel.f32 0, 32, 1024, mode=1", "warning"),
        ("vsel.f16 0, 1024, 0, mode=1", "error"),
        ("vgather.u32 0, 32, 1024", "warning"),
        ("vgather.u32 32, 0, 1024", "error"),
        ("vgatherb.u32 0, 224, 1024", "warning"),
        ("vgatherb.u32 0, 192, 1024", "error"),
        ("vreducev2.u32 0, 32, 0, 1, 1, 1, 8, 0", "warning"),
        ("vreducev2.u32 32, 0, 0, 1, 1, 7, 8, 0", "error"),
        ("vtranspose.u16 0, 32", "error"),
        ("vbitsort.f32 0, 128, 1024", "error"),
        ("vaxpy.f32.f16 0, 128, 1", "error"),
        ("vbrcb.u32 0, 224", "error"),
    ],
)
def test_idioms(source, severity):
    assert severities(source) == [severity]


def test_a_warning_does_not_hide_an_error_on_its_line():
    source = "again:\nvadds.f16 x1, 32, 1\npipe_barrier V\nadd x1, x1, 64\nblt x1, 128, again"
    assert severities(source) == ["error", "warning"]


def test_harmless_overlaps_give_the_values_of_separate_buffers(bench):
    after = bench.run("vconv_f162s32z x, x + 512, 4", x=f16([0] * 256 + list(range(256))))
    assert after["x"].view("i4").tolist() == list(range(256))
    after = bench.run("vadd.s32 x, x, x + 32, 1, 1, 2, 2", x=s32(range(128)))
    assert after["x"][:64].tolist() == [2 * (i // 8 * 16 + i % 8) + 8 for i in range(64)]


class Operand(NamedTuple):
    address: int
    size: int
    block_stride: int
    repeat_stride: int

    def bytes(self, repeat, lane):
        block, within = divmod(lane * self.size, 32)
        start = self.address + 32 * (repeat * self.repeat_stride + block * self.block_stride) + within
        return set(range(start, start + self.size))


def verdict(repeats, is_in_place):
    """Each repeat is a list of lanes, and each lane the bytes that it reads and those that it then writes."""
    written, is_spoiled, is_fed, is_partial = set(), False, False, False
    for lanes in repeats:
        reads, writes = (set().union(*side) for side in zip(*lanes, strict=True))
        is_fed |= bool(reads & written)
        is_partial |= bool(reads & writes) and reads != writes and not is_in_place
        for read, write in lanes:
            is_spoiled |= bool(read & written)
            written |= write
    if is_fed or (is_partial and is_spoiled):
        return ["error"]
    return ["warning"] if is_partial else []


# The bytes of a source lane and of a result, and the lanes that go into one result.
SHAPES = {
    "vabs.f16": (2, 2, 1), "vabs.f32": (4, 4, 1), "vconv_f162f32": (2, 4, 1), "vconv_f322f16": (4, 2, 1),
    "vconv_u82f16": (1, 2, 1), "vconv_s642s32": (8, 4, 1), "vcgadd.f32": (4, 4, 8), "vcpadd.f16": (2, 2, 2),
    "vcadd.f32": (4, 4, 64), "vcmpvs_lt.f32": (4, 1, 8),
}  # fmt: skip


def random_case(rng):
    name, (size, result, group) = rng.choice(list(SHAPES.items()))
    count, repeat, is_masked = 256 // max(size, result), rng.randint(1, 3), "vcmp" not in name
    src = Operand(32 * rng.randrange(10), size, rng.choice([0, 1, 1, 1, 2]), rng.choice([0, 1, 4, 8, 8, 16]))
    dst = Operand(32 * rng.randrange(10), result, rng.choice([1, 1, 2]), rng.choice([0, 1, 4, 8, 8, 16]))
    mask = rng.choice([2**count - 1, 2 ** rng.randint(1, count) - 1, rng.getrandbits(count) | 1])
    setup, rows = f"set_vector_mask {mask >> 64}, {mask % 2**64}", [mask if is_masked else -1] * repeat
    if is_masked and rng.random() < 0.25:
        last = rng.randint(1, count)
        setup = f"set_mask_count\nset_vector_mask 0, {(repeat - 1) * count + last}"
        rows = [-1] * (repeat - 1) + [2**last - 1]
    strides = f"src_block_stride={src.block_stride}, src_repeat_stride={src.repeat_stride}"
    if group == 1:
        strides += f", dst_block_stride={dst.block_stride}, dst_repeat_stride={dst.repeat_stride}"

    def written(number, lane, enabled):
        if group == 1:
            return dst.bytes(number, lane)
        if lane != max(other for other in enabled if other // group == lane // group):
            return set()
        start = dst.address + (number * count + lane) // group * result
        return set(range(start, start + result))

    repeats = []
    for number, row in enumerate(rows):
        enabled = [lane for lane in range(count) if row >> lane & 1]
        repeats.append([(src.bytes(number, lane), written(number, lane, enabled)) for lane in enabled])
    line = f"{name} {dst.address}, {src.address}, {'' if is_masked else '0, '}repeat={repeat}, {strides}"
    is_in_place = dst.address == src.address and not name.startswith("vabs")
    return f"{setup}\n{line}\nset_mask_norm", verdict(repeats, is_in_place)


def test_random_operands_agree_with_the_model():
    rng, seen = random.Random(0), Counter()
    for _ in range(400):
        source, expected = random_case(rng)
        assert severities(source) == expected, source
        seen[tuple(expected)] += 1
    assert min(seen[()], seen["warning",], seen["error",]) > 40
