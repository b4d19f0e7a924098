"""Fills, copies, gathers, transposes and sorts, with random operands, against the lane-by-lane model."""

import numpy as np
import pytest

from ascemu.isa import U16, U32

from .model import DST, SRC0, SRC1, cases, check, line, strides, typed, types_of


@pytest.mark.parametrize("name", typed("vector_dup", "vcopy", "vbrcb"))
def test_move(name):
    (dtype,) = types_of(name)
    size = dtype.size
    for case in cases(name, 256 // size, 2):
        dst, src = case.destination(), case.source(SRC0)

        def model(ub, case=case, dst=dst, src=src):
            rows = case.enabled()
            if "vbrcb" in name or ("vcopy" in name and case.counting):
                rows = [range(case.lanes if "vbrcb" in name else case.mask)] * case.repeat
            for repeat, lanes in enumerate(rows):
                for byte in (lane * size for lane in lanes):
                    address = SRC0 + (8 * repeat + byte // 32) * size if "vbrcb" in name else src.at(repeat, byte)
                    ub.put_bits(
                        dst.at(repeat, byte), size, dtype.encode(77) if "dup" in name else ub.bits(address, size)
                    )

        fields = [*strides(dst), case.repeat] if "vbrcb" in name else [case.repeat, *strides(dst, src)]
        check(case, line(name, DST, 77 if "dup" in name else SRC0, *fields), model, dtype)


@pytest.mark.parametrize("name", ["vgather.f16", "vgather.u32", "vgatherb.u16", "vgatherb.f32"])
def test_gather(name):
    in_blocks = name.startswith("vgatherb")
    size = 32 if in_blocks else types_of(name)[0].size
    for case in cases(name, 256 // size, 5):
        dst = case.destination()
        dst.block_stride = dst.block_stride if in_blocks else 1

        def prepare(data, case=case):
            offsets = [size * case.randrange(2048 // size) for _ in range(512)]
            data[SRC0 : SRC0 + 2048] = np.array(offsets, np.uint32).tobytes()

        def model(ub, case=case, dst=dst):
            for repeat, lanes in enumerate([range(8)] * case.repeat if in_blocks else case.enabled()):
                for lane in lanes:
                    offset = ub.get(SRC0 + 4 * (repeat * case.lanes + lane), U32)
                    ub.put_bits(dst.at(repeat, lane * size), size, ub.bits(SRC1 + offset, size))

        instruction = line(name, DST, SRC0, SRC1, dst.repeat_stride, *[dst.block_stride] * in_blocks, case.repeat)
        check(case, instruction, model, U16, prepare=prepare)


@pytest.mark.parametrize("name", ["scatter_vnchwconv_b8", "scatter_vnchwconv_b16", "scatter_vnchwconv_b32"])
def test_transpose_through_registers(name):
    size = int(name.split("_b")[1]) // 8
    for case in cases(name, 128, 6):
        to, origin = (
            [base + 32 * block for block in (range(0, 32, 2) if case.contiguous else case.sample(range(40), 16))]
            for base in (DST, SRC0)
        )
        moves, halves = [case.choice([0, 1, 40]) for _ in "ds"], [case.getrandbits(1) * (size == 1) for _ in "ds"]

        def model(ub, case=case, to=to, origin=origin, moves=moves, halves=halves):
            for repeat in [1] if case.repeat == 1 else range(case.repeat):
                for j in range(16):
                    for k in range(8 if size == 4 else 16):
                        value = ub.bits(origin[j] + 32 * repeat * moves[1] + 16 * halves[1] + k * size, size)
                        row, column = (2 * k + j // 8, j % 8) if size == 4 else (k, j)
                        ub.put_bits(to[row] + 32 * repeat * moves[0] + 16 * halves[0] + column * size, size, value)

        before = "\n".join(line("set_va_reg_sb", f"VA{i}", *(to + origin)[8 * i : 8 * i + 8]) for i in range(4))
        check(case, line(name, "VA0", "VA2", case.repeat, *moves, *halves * (size == 1)), model, U16, before)


def rank(dtype, record):
    score = dtype.decode(record)
    return (0, score) if score == score else (-1 if record >> 8 * dtype.size - 1 & 1 else 1, 0)


@pytest.mark.parametrize("name", typed("vbitsort"))
def test_sort(name):
    (dtype,) = types_of(name)
    for case in cases(name, 128, 4):

        def model(ub, case=case):
            for start in range(0, 32 * case.repeat, 32):
                group = range(start, start + 32)
                records = [ub.bits(SRC0 + i * dtype.size, dtype.size) | ub.bits(SRC1 + 4 * i, 4) << 32 for i in group]
                records.sort(key=lambda record: rank(dtype, record), reverse=True)
                for i, record in zip(group, records, strict=True):
                    ub.put_bits(DST + 8 * i, 8, record)

        check(case, line(name, DST, SRC0, SRC1, case.repeat), model, dtype)


@pytest.mark.parametrize("name", typed("vmrgsort4"))
def test_merge(name):
    (dtype,) = types_of(name)
    for case in cases(name, 128, 12):
        lengths, starts = [case.randrange(20) for _ in range(4)], [SRC0 + 8 * 33 * i for i in range(4)]
        repeat, exhausted, valid = 1, case.getrandbits(1), case.choice([3, 7, 15])
        if case.contiguous:
            lengths, starts, repeat, exhausted, valid = [9] * 4, [SRC0 + 72 * i for i in range(4)], 3, 0, 15
        lists = list(zip(starts, lengths, strict=True))[: valid.bit_length()]

        def prepare(data, lists=lists, case=case):
            for start, length in lists if case.getrandbits(1) else ():  # unsorted lists are merged too
                records = [bytes(data[start + 8 * i : start + 8 * i + 8]) for i in range(length)]
                records.sort(key=lambda record: rank(dtype, int.from_bytes(record, "little")), reverse=True)
                data[start : start + 8 * length] = b"".join(records)

        def model(ub, lists=lists, repeat=repeat, exhausted=exhausted):
            total = 8 * sum(length for _, length in lists)
            for shift in range(0, repeat * total, total):
                left = [[ub.bits(start + shift + 8 * i, 8) for i in range(length)] for start, length in lists]
                ub.register = 0
                for address in range(DST + shift, DST + shift + total, 8):
                    heads = {number: rank(dtype, records[0]) for number, records in enumerate(left) if records}
                    number = max(heads, key=heads.get)
                    ub.put_bits(address, 8, left[number].pop(0))
                    ub.register += 1 << 16 * number
                    if exhausted and not left[number]:
                        break

        packed = [sum(length << 16 * i for i, length in enumerate(lengths)), repeat | valid << 8 | exhausted << 12]
        fields = case.choice([packed, [repeat, *lengths, exhausted, valid]])
        check(case, line(name, DST, *starts, *fields), model, dtype, after="get_vms4_sr x2", prepare=prepare)
