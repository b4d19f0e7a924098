// The queries cannot tell whether rows are in NZ, so they allow for a copy of them.
// Provides: GetSoftMaxMaxTmpSize GetSoftMaxMinTmpSize SoftMaxTilingFunc IsBasicBlockInSoftMax
// Provides: GetLogSoftMaxMaxTmpSize GetLogSoftMaxMinTmpSize LogSoftMaxTilingFunc
// Provides: GetSoftMaxFlashMaxTmpSize GetSoftMaxFlashMinTmpSize SoftMaxFlashTilingFunc
// Provides: GetSoftMaxFlashV2MaxTmpSize GetSoftMaxFlashV2MinTmpSize SoftMaxFlashV2TilingFunc
// Provides: GetSoftMaxFlashV3MaxMinTmpSize SoftMaxFlashV3TilingFunc
// Provides: GetSoftMaxGradMaxTmpSize GetSoftMaxGradMinTmpSize SoftMaxGradTilingFunc
#pragma once
#include "library/host/row_queries.h"
#include "library/structs/softmax.h"

namespace AscendC {
namespace emu::rows {

// As the vendor's, it is 0 for elements that are neither halves nor floats.
inline uint32_t softmax_bytes(const TensorShape& shape, const RowNeeds& needs, uint32_t size, bool wants_most)
{
    uint32_t most, least;
    answer(needs, rows_of(shape), most, least);
    return size != 2 && size != 4 ? 0 : wants_most ? most : least;
}

inline RowNeeds softmax_needs(const TensorShape& shape, bool is_update = false)
{
    return softmax_needs(columns_of(shape), true, is_update);
}

inline RowNeeds softmax_grad_needs(const TensorShape& shape) { return softmax_grad_needs(columns_of(shape), true); }

}  // namespace emu::rows

#define ASCEMU_SOFTMAX_QUERIES(Name, needs, ...)                                                                      \
    inline uint32_t Get##Name##MaxTmpSize(const TensorShape& shape, uint32_t size, __VA_ARGS__)                       \
    {                                                                                                                 \
        return softmax_bytes(shape, emu::rows::needs, size, true);                                                    \
    }                                                                                                                 \
    inline uint32_t Get##Name##MinTmpSize(const TensorShape& shape, uint32_t size, __VA_ARGS__)                       \
    {                                                                                                                 \
        return softmax_bytes(shape, emu::rows::needs, size, false);                                                   \
    }
ASCEMU_SOFTMAX_QUERIES(SoftMax, softmax_needs(shape), bool)
ASCEMU_SOFTMAX_QUERIES(LogSoftMax, softmax_needs(shape), bool)
ASCEMU_SOFTMAX_QUERIES(SoftMaxFlash, softmax_needs(shape, isUpdate), bool isUpdate, bool)
ASCEMU_SOFTMAX_QUERIES(SoftMaxFlashV2, softmax_needs(shape, isUpdate), uint32_t, bool isUpdate, bool = false,
                       bool = false)
ASCEMU_SOFTMAX_QUERIES(SoftMaxGrad, softmax_grad_needs(shape), bool, bool)
#undef ASCEMU_SOFTMAX_QUERIES

inline void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t, uint32_t& most,
                                           uint32_t& least, bool, bool = false)
{
    using namespace emu::rows;
    answer(softmax_v3_needs(columns_of(shape)), rows_of(shape), most, least);
}

inline void SoftMaxFlashTilingFunc(const TensorShape& shape, uint32_t size, uint32_t room, tiling::SoftMaxTiling& t,
                                   bool isUpdate = false)
{
    using namespace emu::rows;
    t = softmax_tiling(rows_of(shape), softmax_needs(shape, isUpdate), size, room);
}

inline void SoftMaxTilingFunc(const TensorShape& shape, uint32_t size, uint32_t room, tiling::SoftMaxTiling& t)
{
    SoftMaxFlashTilingFunc(shape, size, room, t);
}

inline void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t, uint32_t sumSize, uint32_t room,
                                     tiling::SoftMaxTiling& t, bool isUpdate, bool = false, bool = false)
{
    SoftMaxFlashTilingFunc(shape, sumSize, room, t, isUpdate);
}

inline void SoftMaxFlashV3TilingFunc(const TensorShape& shape, uint32_t, uint32_t sumSize, uint32_t room,
                                     tiling::SoftMaxTiling& t, bool, bool = false)
{
    using namespace emu::rows;
    t = softmax_tiling(rows_of(shape), softmax_v3_needs(columns_of(shape)), sumSize, room);
}

inline void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t size, uint32_t room, tiling::SoftMaxTiling& t,
                                  bool = false)
{
    using namespace emu::rows;
    t = softmax_tiling(rows_of(shape), softmax_grad_needs(shape), size, room);
}

inline void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t size, uint32_t room, tiling::LogSoftMaxTiling& t)
{
    using namespace emu::rows;
    t = softmax_tiling<tiling::LogSoftMaxTiling>(rows_of(shape), softmax_needs(shape), size, room);
}

inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& t, uint32_t size = 2)
{
    return t.splitM % 8 == 0 && t.tailM % 8 == 0 && t.splitK % 64 == 0 && t.splitK * size >= 256 && t.splitK < 2048;
}

}  // namespace AscendC
