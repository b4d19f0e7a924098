// Sorting. A sorted list holds 8-byte records of a score and an index, in descending order.
#pragma once
#include "copy.h"
#include "gather.h"

namespace AscendC {

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int32_t repeat)
{
    emu::tracked("vbitsort", {dst.pointer(), scores.pointer(), indices.pointer(), repeat});
}

template <class T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;

    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}
};

struct MrgSort4Info {
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;

    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[], bool stops, uint16_t valid, int64_t repeatTimes)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(stops), validBit(valid),
          ASCEMU_FIELD(repeatTimes) {}
};

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& p)
{
    // A list that takes no part need not have memory.
    auto list = [&](const LocalTensor<T>& tensor, int i) {
        return (p.validBit >> i & 1 ? tensor : src.src1).pointer();
    };
    const uint16_t* lengths = p.elementLengths;
    emu::tracked("vmrgsort4",
                 {dst.pointer(), list(src.src1, 0), list(src.src2, 1), list(src.src3, 2), list(src.src4, 3),
                  p.repeatTimes, lengths[0], lengths[1], lengths[2], lengths[3], p.ifExhaustedSuspension, p.validBit});
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)
{
    uint64_t taken = emu::ask_vector("get_vms4_sr");
    first = taken, second = taken >> 16, third = taken >> 32, fourth = taken >> 48;
}

template <class T, bool STOPS = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[], uint32_t taken[],
             uint16_t valid, int32_t repeat)
{
    MrgSort(dst, src, MrgSort4Info(lengths, STOPS, valid, repeat));
    if (!STOPS) return;
    uint64_t counts = emu::ask_vector("get_vms4_sr");
    for (int i = 0; i < 4; ++i) taken[i] = uint16_t(counts >> 16 * i);
}

template <class T>
constexpr uint32_t GetSortLen(uint32_t records)
{
    return records * 8 / sizeof(PrimT<T>);
}

template <class T>
constexpr uint32_t GetSortOffset(uint32_t records)
{
    return GetSortLen<T>(records);
}

// Scores need no packing on this chip.
template <class T>
void Concat(LocalTensor<T>& packed, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t)
{
    packed = src;
}

template <class T, bool IS_FULL>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& work, int32_t repeat)
{
    Sort32(dst, scores, indices, repeat);
    for (uint32_t total = 32 * repeat, run = 32; IS_FULL && run < total; run *= 4) {
        emu::barrier(PIPE_V);
        DataCopy(work, dst, GetSortLen<T>(total));
        emu::barrier(PIPE_V);
        for (uint32_t start = 0; start + run < total; start += 4 * run) {
            MrgSort4Info info;
            for (uint32_t i = 0; i < 4 && start + i * run < total; ++i) {
                info.elementLengths[i] = min(run, total - start - i * run);
                info.validBit |= 1 << i;
            }
            auto list = [&](uint32_t i) { return work[GetSortOffset<T>(start + i * run)]; };
            MrgSort(dst[GetSortOffset<T>(start)], {list(0), list(1), list(2), list(3)}, info);
        }
    }
    if (IS_FULL) emu::barrier(PIPE_V);
}

template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& sorted,
             int32_t repeat)
{
    constexpr uint8_t first_of_two = 1, second_of_two = 2, first_of_four = 3;
    uint64_t kept;
    GatherMaskParams params{1, repeat, 8, 0};
    GatherMask(scores, sorted, sizeof(PrimT<T>) == 2 ? first_of_four : first_of_two, false, 0, params, kept);
    emu::barrier(PIPE_V);
    GatherMask(indices, sorted.template ReinterpretCast<uint32_t>(), second_of_two, false, 0, params, kept);
}

}  // namespace AscendC
