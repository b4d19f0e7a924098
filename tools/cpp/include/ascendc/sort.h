// Sorting. A sorted list holds 8-byte records of a score and an index, in descending order. On the 310P and the 910A
// it holds proposals of 8 elements, for which the calls are in coupled/vector.h.
#pragma once
#include "copy.h"
#include "gather.h"

namespace AscendC {

namespace emu {

constexpr bool HAS_PROPOSALS = IS<ON_910A, ON_310P>;
// The fields of a proposal that Sort uses. A half is too narrow for an index, so its label holds the high 16 bits.
constexpr int32_t LOW_INDEX = 1, SCORE = 4, LABEL = 5;

template <class T>
void label(const LocalTensor<T>& proposals, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& spare,
           int32_t repeat)
{
    LocalTensor<T> labels = indices.ReinterpretCast<T>();
    if (sizeof(PrimT<T>) == 4) return ProposalConcat(proposals, labels, repeat, LABEL), barrier(PIPE_V);
    uint64_t kept;
    for (uint8_t part : {1, 2}) {
        GatherMask(spare, labels, part, true, 32 * repeat, {1, 1, 8, 0}, kept), barrier(PIPE_V);
        ProposalConcat(proposals, spare, repeat, part == 1 ? LOW_INDEX : LABEL), barrier(PIPE_V);
    }
}

inline bool has_records(const char* call)
{
    return only_on<ON_A2, ON_950, ON_310B>(call, "it sorts proposals, with RpSort16 and MrgSort4");
}

}  // namespace emu

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int32_t repeat)
{
    if (!emu::has_records("Sort32")) return;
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

namespace emu {

template <class T>
void merge(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& p)
{
    // A list that takes no part need not have memory.
    auto list = [&](const LocalTensor<T>& tensor, int i) {
        return (p.validBit >> i & 1 ? tensor : src.src1).pointer();
    };
    const uint16_t* lengths = p.elementLengths;
    tracked("vmrgsort4",
            {dst.pointer(), list(src.src1, 0), list(src.src2, 1), list(src.src3, 2), list(src.src4, 3),
             p.repeatTimes, lengths[0], lengths[1], lengths[2], lengths[3], p.ifExhaustedSuspension, p.validBit});
}

}  // namespace emu

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& p)
{
    if (emu::has_records("MrgSort with a MrgSort4Info")) emu::merge(dst, src, p);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)
{
    constexpr int bits = emu::HAS_PROPOSALS ? 13 : 16;
    uint64_t taken = emu::ask_vector("get_vms4_sr");
    for (uint16_t* count : {&first, &second, &third, &fourth}) *count = taken % (1 << bits), taken >>= bits;
}

template <class T, bool STOPS = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[], uint32_t taken[],
             uint16_t valid, int32_t repeat)
{
    if (!emu::offered<emu::ON_310P>("MrgSort with a list of lengths")) return;
    emu::merge(dst, src, MrgSort4Info(lengths, STOPS, valid, repeat));
    if (!STOPS) return;
    uint16_t counts[4];
    GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
    for (int i = 0; i < 4; ++i) taken[i] = counts[i];
}

template <class T>
constexpr uint32_t GetSortLen(uint32_t records)
{
    return records * 8 / (emu::HAS_PROPOSALS ? 1 : sizeof(PrimT<T>));
}

template <class T>
constexpr uint32_t GetSortOffset(uint32_t records)
{
    return GetSortLen<T>(records);
}

// Scores need packing only to become proposals.
template <class T>
void Concat(LocalTensor<T>& packed, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t repeat)
{
    packed = emu::HAS_PROPOSALS ? work : src;
    if (!emu::offered<emu::ON_310P>("Concat")) return;
    if constexpr (emu::HAS_PROPOSALS) ProposalConcat(work, src, repeat, emu::SCORE);
}

template <class T, bool IS_FULL>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& work, int32_t repeat)
{
    if (!emu::offered<emu::ON_310P>("Sort")) return;
    if constexpr (emu::HAS_PROPOSALS) {
        if (indices.GetSize()) emu::label(scores, indices, dst, repeat);
        RpSort16(dst, scores, repeat);
    } else {
        Sort32(dst, scores, indices, repeat);
    }
    constexpr uint32_t group = emu::HAS_PROPOSALS ? 16 : 32;
    for (uint32_t total = group * repeat, run = group; IS_FULL && run < total; run *= 4) {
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
            emu::merge(dst[GetSortOffset<T>(start)], {list(0), list(1), list(2), list(3)}, info);
        }
    }
    if (IS_FULL) emu::barrier(PIPE_V);
}

template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& sorted,
             int32_t repeat)
{
    constexpr uint8_t first_of_two = 1, second_of_two = 2, first_of_four = 3, second_of_four = 4;
    uint64_t kept;
    GatherMaskParams params{1, repeat, 8, 0};
    if (!emu::offered<emu::ON_310P>("Extract")) return;
    if constexpr (emu::HAS_PROPOSALS) {
        ProposalExtract(scores, sorted, repeat, emu::SCORE);
        if (!indices.GetSize()) return;
        emu::barrier(PIPE_V);
        LocalTensor<T> labels = indices.template ReinterpretCast<T>();
        if (sizeof(PrimT<T>) == 4) return ProposalExtract(labels, sorted, repeat, emu::LABEL);
        return GatherMask(labels, sorted, second_of_four, false, 0, params, kept);
    }
    GatherMask(scores, sorted, sizeof(PrimT<T>) == 2 ? first_of_four : first_of_two, false, 0, params, kept);
    emu::barrier(PIPE_V);
    GatherMask(indices, sorted.template ReinterpretCast<uint32_t>(), second_of_two, false, 0, params, kept);
}

}  // namespace AscendC
