// Provides: GetTopKMaxMinTmpSize TopKTilingFunc GetSortTmpSize GetConcatTmpSize
// Provides: GetSortMaxMinTmpSize SortConfig SortType
#pragma once
#include "library/host/row_queries.h"
#include "library/structs/top_k.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

// These two say whether TopK can take the shape.
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter, bool,
                                 bool hasLabels, TopKMode mode, bool, uint32_t size, uint32_t& most, uint32_t& least)
{
    bool is_small = mode == TopKMode::TOPK_NSMALL;
    emu::rows::answer(emu::rows::top_k_bytes(outter, inner, is_small, hasLabels, size), 1, most, least);
    if (is_small && outter > 1) most += (outter - 1) * inner * (size + (hasLabels ? 0 : 4));
    return outter > 0 && inner > 0 && inner % 32 == 0 && inner <= (is_small ? 32 : 4096) && (size == 2 || size == 4);
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                           uint32_t size, bool hasLabels, TopKMode mode, bool isLargest, tiling::TopkTiling& t)
{
    uint32_t most, least;
    if (!GetTopKMaxMinTmpSize(platform, inner, outter, false, hasLabels, mode, isLargest, size, most, least)) {
        return false;
    }
    t = {.tmpLocalSize = int32_t(least / size), .allDataSize = inner * outter, .sortRepeat = uint32_t(inner / 32),
         .kAlignFourBytes = (k + 7) / 8 * 8, .kAlignTwoBytes = (k + 15) / 16 * 16};
    return 1 <= k && k <= inner;
}

// Concat has work only where it makes proposals of 8 elements. The vendor answers for the 310B as for those chips.
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t size)
{
    NpuArch chip = platform.GetCurNpuArch();
    return chip == NpuArch::DAV_2201 || chip == NpuArch::DAV_3510 ? 0 : 8 * size * count;
}

// The full Sort merges through a copy of its proposals, or of its records of 8 bytes.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t size)
{
    uint32_t proposals = GetConcatTmpSize(platform, count, size);
    return proposals ? proposals : 8 * count;
}

// The Sort that takes a configuration is a later chip's. Hosts for both ask this, so it answers for A2's Sort.
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false, hasSrcIndex = false, hasDstIndex = false;
};
inline void GetSortMaxMinTmpSize(const TensorShape& shape, TensorDataType, TensorDataType, bool, const SortConfig&,
                                 uint32_t& most, uint32_t& least)
{
    emu::rows::answer(8 * emu::rows::round_up(shape.GetShapeSize(), 32), 1, most, least);
}

}  // namespace AscendC
