"""Comparisons, selection, reductions and compaction, with random operands, against the lane-by-lane model."""

import operator

import pytest

from ascemu.isa import U16

from . import exact
from .model import DST, EXTRA, SRC0, SRC1, Operand, cases, check, line, strides, typed, types_of

COMPARISONS = """
    vcmp_eq vcmp_ne vcmp_lt vcmp_le vcmp_gt vcmp_ge vcmpv_eq vcmpv_ne vcmpv_lt vcmpv_le vcmpv_gt vcmpv_ge
    vcmpvs_eq vcmpvs_ne vcmpvs_lt vcmpvs_le vcmpvs_gt vcmpvs_ge
""".split()  # noqa: SIM905


def holds(name, a, b):
    return a == a and b == b and getattr(operator, name.split(".")[0][-2:])(a, b)


@pytest.mark.parametrize("name", typed(*COMPARISONS[6:]))
def test_compare_to_memory(name):
    (dtype,) = types_of(name)
    lanes = 256 // dtype.size
    for case in cases(name, lanes, 1):
        a, b = case.source(SRC0), None if name.startswith("vcmpvs") else case.source(SRC1)

        def model(ub, case=case, a=a, b=b):
            for repeat in range(case.repeat):
                values = [
                    [ub.get(s.at(repeat, i * dtype.size), dtype) if s else 1 for s in (a, b)] for i in range(lanes)
                ]
                bits = sum(holds(name, *pair) << lane for lane, pair in enumerate(values))
                ub.put_bits(DST + repeat * lanes // 8, lanes // 8, bits)

        ignored = Operand(DST, 3, 5)
        check(
            case,
            line(name, DST, SRC0, SRC1 if b else 1, case.repeat, *strides(ignored, a, *[b] * bool(b))),
            model,
            dtype,
        )


@pytest.mark.parametrize("name", typed(*COMPARISONS[:6]))
def test_compare_to_register(name):
    (dtype,) = types_of(name)
    for case in cases(name, 256 // dtype.size, 2):
        a, b = case.source(SRC0), case.source(SRC1)

        def model(ub, case=case, a=a, b=b):
            bits = int.from_bytes(ub.data[EXTRA : EXTRA + 16], "little")
            for repeat, lanes in enumerate(case.enabled()):
                for lane in lanes:
                    pair = [ub.get(s.at(repeat, lane * dtype.size), dtype) for s in (a, b)]
                    bits = bits & ~(1 << lane) | holds(name, *pair) << lane
            ub.data[DST : DST + 16] = bits.to_bytes(16, "little")

        instruction = line(name, SRC0, SRC1, case.repeat, *strides(Operand(0, 1, 8), a, b))
        check(case, instruction, model, dtype, f"set_cmpmask {EXTRA}", after=f"get_cmpmask {DST}")


@pytest.mark.parametrize("mode", [0, 1, 2])
@pytest.mark.parametrize("name", typed("vsel"))
def test_select(name, mode):
    (dtype,) = types_of(name)
    size = dtype.size
    for case in cases(f"{name} {mode}", 256 // size, 5):
        dst, a, b = case.destination(), case.source(SRC0), case.source(SRC1)

        def prepare(data):
            data[EXTRA : EXTRA + 4] = (EXTRA + 64).to_bytes(4, "little") if mode == 2 else data[EXTRA : EXTRA + 4]

        def model(ub, case=case, dst=dst, a=a, b=b):
            register = int.from_bytes(ub.data[EXTRA : EXTRA + 16], "little")
            for repeat, lanes in enumerate(case.enabled()):
                for lane in lanes:
                    byte = (SRC1 if mode == 1 else EXTRA + 64) + (repeat * case.lanes + lane) // 8
                    bit = ub.bits(byte, 1) >> lane % 8 & 1 if mode else register >> lane & 1
                    one = ub.bits(a.at(repeat, lane * size), size)
                    other = register % 256**size if mode == 1 else ub.bits(b.at(repeat, lane * size), size)
                    ub.put_bits(dst.at(repeat, lane * size), size, one if bit else other)

        instruction = line(name, DST, SRC0, SRC1, case.repeat, *strides(dst, a, b), mode)
        used = range(EXTRA, EXTRA + (case.lanes // 8, size, 4)[mode])
        check(case, instruction, model, dtype, f"set_cmpmask {EXTRA}", prepare=prepare, setup_reads=used)


def tree_sum(case, values, dtype):
    """None stands for a disabled lane."""
    while len(values) > 1:
        pairs = ([v for v in pair if v is not None] for pair in zip(values[::2], values[1::2], strict=True))
        values = [case.rounded(sum(pair, -0.0), dtype) if pair else None for pair in pairs]
    return values[0]


def best_of(name, values):
    """The value and its position."""
    present = [(value, i) for i, value in enumerate(values) if value is not None]
    nans = [pair for pair in present if pair[0] != pair[0]]
    return nans[0] if nans else (max if "max" in name else min)(present, key=lambda pair: exact.ordered(pair[0]))


def rows_of(ub, case, src, dtype):
    for repeat, lanes in enumerate(case.enabled()):
        values = {lane: ub.get(src.at(repeat, lane * dtype.size), dtype) for lane in lanes}
        yield [values.get(lane) for lane in range(case.lanes)]


@pytest.mark.parametrize("name", typed("vcadd", "vcgadd", "vcpadd", "vcgmax", "vcgmin"))
def test_reduction(name):
    (dtype,) = types_of(name)
    lanes = 256 // dtype.size
    size = {"vca": lanes, "vcg": lanes // 8, "vcp": 2}[name[:3]]
    for case in cases(name, lanes, 6):
        src, stride = case.source(SRC0), case.choice([0, 1, 1, 3])

        def model(ub, case=case, src=src, stride=stride):
            for repeat, row in enumerate(rows_of(ub, case, src, dtype)):
                for slot in range(lanes // size):
                    group = row[slot * size : (slot + 1) * size]
                    if any(value is not None for value in group):
                        value = tree_sum(case, group, dtype) if "add" in name else best_of(name, group)[0]
                        place = repeat * stride * lanes // size + slot
                        ub.put(DST + place * dtype.size, dtype, case.rounded(value, dtype))

        check(case, line(name, DST, SRC0, case.repeat, stride, *strides(src)), model, dtype)


@pytest.mark.parametrize("name", typed("vcadd"))
def test_total_in_acc_val(name):
    (dtype,) = types_of(name)
    for case in cases(name + " total", 256 // dtype.size, 5):
        src = case.source(SRC0)

        def model(ub, case=case, src=src):
            total = -0.0
            for row in rows_of(ub, case, src, dtype):
                total = case.rounded(total + tree_sum(case, row, dtype), dtype)
            ub.register = dtype.encode(total)

        check(case, line(name, DST, SRC0, case.repeat, 1, *strides(src), 1), model, dtype, after="get_acc_val x2")


@pytest.mark.parametrize("order", range(4))
@pytest.mark.parametrize("name", typed("vcmax", "vcmin"))
def test_extreme(name, order):
    (dtype,) = types_of(name)
    size = dtype.size
    for case in cases(f"{name} {order}", 256 // size, 3):
        src, stride = case.source(SRC0), case.choice([0, 1, 1, 3])

        def model(ub, case=case, src=src, stride=stride):
            rows = list(rows_of(ub, case, src, dtype))
            for repeat, row in enumerate(rows):
                value, index = best_of(name, row)
                bits, width = dtype.encode(case.rounded(value, dtype)), (2 * size, 2 * size, size, 4)[order]
                word = (bits | index << 8 * size, index | bits << 8 * size, bits, index)[order]
                ub.put_bits(DST + repeat * stride * width, width, word)
            value, index = best_of(name, [value for row in rows for value in row])
            ub.register = dtype.encode(case.rounded(value, dtype)) | index << 32

        instruction = line(name, DST, SRC0, case.repeat, stride, *strides(src), order)
        check(case, instruction, model, dtype, after="get_max_min_cnt x2")


@pytest.mark.parametrize("pattern", range(8))
@pytest.mark.parametrize("name", ["vreducev2.f16", "vreducev2.u32", "vreduce.u16"])
def test_compaction(name, pattern):
    size = types_of(name)[0].size
    for case in cases(f"{name} {pattern}", 256 // size, 1 if pattern else 6):
        src, bits_stride = case.source(SRC0), case.choice([0, 1, 2])

        def model(ub, case=case, src=src, bits_stride=bits_stride):
            ub.register = 0
            for repeat in range(case.repeat):
                for i in range(case.mask if case.counting and "v2" in name else case.lanes):
                    value = ub.bits(src.at(repeat, i * size), size)
                    fixed = [None, i % 2 == 0, i % 2 == 1, *(i % 4 == rest for rest in range(4)), True][pattern]
                    if fixed if pattern else ub.bits(SRC1 + 32 * repeat * bits_stride + i // 8, 1) >> i % 8 & 1:
                        ub.put_bits(DST + ub.register * size, size, value)
                        ub.register += 1

        fields = [src.block_stride, pattern, src.repeat_stride, bits_stride]
        fields = fields if "v2" in name else [3, *fields[:2], 5, *fields[2:]]
        check(case, line(name, DST, SRC0, SRC1, case.repeat, *fields), model, U16, after="get_rsvd_cnt x2")
