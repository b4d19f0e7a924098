// DataCopy of slices, between GM and UB.
#pragma once
#include "copy.h"

namespace AscendC {

struct SliceInfo {
    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

namespace emu {

// One side of a sliced copy: pieces along the first dimension, and rows along the others.
struct Slices {
    const SliceInfo* info;
    ShapeInfo fallback;
    uint32_t dimensions;

    uint32_t rows(uint32_t d) const { return (info[d].endIndex - info[d].startIndex) / (info[d].stride + 1) + 1; }
    uint32_t rows() const
    {
        uint32_t count = 1;
        for (uint32_t d = 1; d < dimensions; ++d) count *= rows(d);
        return count;
    }
    uint32_t pieces(uint32_t block) const
    {
        uint32_t span = info->endIndex - info->startIndex + 1 + info->stride;
        uint32_t pitch = info->burstLen * block + info->stride;
        if (span % pitch > info->stride && g_coreType != AIC) {
            ascemu::report({.code = "suspicious-operand", .help = "let endIndex be the last element of a burst"},
                           "a slice holds whole bursts of %u elements, so it leaves out the last %u of each row",
                           info->burstLen * block, span % pitch - info->stride);
        }
        return span / pitch;
    }
    // On the side of UB, in blocks.
    uint32_t gap(uint32_t block) const
    {
        return whole_units(info->stride, block, "elements", "a slice's stride in UB must be whole blocks of 32 bytes",
                           g_coreType != AIC);
    }
    uint64_t offset(uint32_t row) const
    {
        uint64_t at = info->startIndex, pitch = 1;
        for (uint32_t d = 1; d < dimensions; row /= rows(d++)) {
            pitch *= info->shapeValue ? info[d - 1].shapeValue : fallback.shape[d - 1];
            at += pitch * (info[d].startIndex + row % rows(d) * (info[d].stride + 1));
        }
        return at;
    }
};

}  // namespace emu

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstInfo[],
              const SliceInfo srcInfo[], uint32_t dimensions = 1)
{
    constexpr uint32_t size = sizeof(PrimT<T>);
    emu::Slices to{dstInfo, dst.GetShapeInfo(), dimensions}, from{srcInfo, src.GetShapeInfo(), dimensions};
    for (uint32_t row = 0; row < from.rows(); ++row) {
        emu::load_bytes(dst.pointer() + to.offset(row), src.pointer() + from.offset(row), from.pieces(32 / size),
                        srcInfo->burstLen * 32, srcInfo->stride * size, to.gap(32 / size));
    }
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstInfo[],
              const SliceInfo srcInfo[], uint32_t dimensions = 1)
{
    constexpr uint32_t size = sizeof(PrimT<T>);
    emu::Slices to{dstInfo, dst.GetShapeInfo(), dimensions}, from{srcInfo, src.GetShapeInfo(), dimensions};
    for (uint32_t row = 0; row < from.rows(); ++row) {
        emu::store_bytes(dst.pointer() + to.offset(row), src.pointer() + from.offset(row), from.pieces(32 / size),
                         srcInfo->burstLen * 32, from.gap(32 / size), dstInfo->stride * size);
    }
}

}  // namespace AscendC
