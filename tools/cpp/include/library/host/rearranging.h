// Provides: GetBroadCastMaxMinTmpSize GetPadMaxMinTmpSize PadTilingFunc GetUnPadMaxMinTmpSize UnPadTilingFunc
// Provides: GetTransposeMaxMinTmpSize GetTransposeTilingInfo GetTransDataMaxMinTmpSize
// Provides: GetConfusionTransposeMaxMinTmpSize GetConfusionTransposeTilingInfo GetConfusionTransposeOnlyTilingInfo
#pragma once
#include "library/host/row_queries.h"
#include "library/structs/rearranging.h"
#include "library/structs/trans_data.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& src,
                                      const TensorShape& dst, uint32_t size, bool, uint32_t& most, uint32_t& least)
{
    using namespace emu::rows;
    uint32_t sources = src.GetShapeSize(), results = dst.GetShapeSize();
    uint32_t blocks = columns_of(src) == 1 && 1 < sources && sources < results ? column_broadcast_bytes(size) : 0;
    answer(blocks + (size == 1 ? widened_bytes(sources, results) : 0), 1, most, least);
    if (blocks) most += round_up(32 * sources, blocks) - blocks;
}

inline void GetPadMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t& most, uint32_t& least)
{
    using namespace emu::rows;
    answer(PAD_BYTES, uint64_t(rows_of(shape)) * ((columns_of(shape) + 15) / 16), most, least);
}

inline void PadTilingFunc(const TensorShape& shape, const TensorShape& unpadded, uint32_t, uint32_t,
                          tiling::PadTiling& t)
{
    t = {emu::rows::rows_of(shape), emu::rows::columns_of(shape), emu::rows::columns_of(unpadded)};
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape&, uint32_t,
                                  uint32_t& most, uint32_t& least)
{
    emu::rows::answer(0, 1, most, least);
}

inline void UnPadTilingFunc(const TensorShape& shape, uint32_t, uint32_t, tiling::UnPadTiling& t)
{
    t = {emu::rows::rows_of(shape), emu::rows::columns_of(shape)};
}

// The shape is {B, N, S, H / N} for the kinds 1 to 6, and {H, W} for 7.
inline void GetTransposeMaxMinTmpSize(const TensorShape& shape, uint32_t size, uint32_t kind, uint32_t& most,
                                      uint32_t& least)
{
    bool shifts = 3 <= kind && kind <= 6 && shape.GetDim(3) % 16;
    emu::rows::answer(shifts ? 2 * emu::rows::square_bytes(size) : 0, (shape.GetDim(2) + 15) / 16, most, least);
}

inline void GetTransposeTilingInfo(const TensorShape& shape, uint32_t, uint32_t, uint32_t kind,
                                   tiling::ConfusionTransposeTiling& t)
{
    t = {kind, uint32_t(shape.GetDim(0)), uint32_t(shape.GetDim(1)), uint32_t(shape.GetDim(2)),
         uint32_t(shape.GetDim(3))};
}

// The older names.
inline constexpr auto GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
inline constexpr auto GetConfusionTransposeTilingInfo = GetTransposeTilingInfo;
inline void GetConfusionTransposeOnlyTilingInfo(const TensorShape& shape, uint32_t room, uint32_t size,
                                                tiling::ConfusionTransposeTiling& t)
{
    GetTransposeTilingInfo(shape, room, size, 7, t);
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape&, const TensorShape&,
                                      TensorDataType type, const TransDataConfig& config, uint32_t& most,
                                      uint32_t& least)
{
    emu::rows::answer(emu::rows::square_bytes(2), 1, most, least);
    return config.is_supported() && emu::rows::size_of(type) == 2;
}

}  // namespace AscendC
