// A shape is {B, S, H}, or {B, S, H, H before padding}, unless a function says otherwise.
// Provides: GetLayerNormMaxMinTmpSize GetLayerNormNDTilingInfo GetLayerNormNDTillingInfo GetNormalizeMaxMinTmpSize
// Provides: GetLayerNormGradMaxMinTmpSize GetLayerNormGradNDTilingInfo
// Provides: GetLayerNormGradBetaMaxMinTmpSize GetLayerNormGradBetaNDTilingInfo
// Provides: GetRmsNormMaxMinTmpSize GetRmsNormTilingInfo GetDeepNormMaxMinTmpSize GetDeepNormTilingInfo
// Provides: GetBatchNormMaxMinTmpSize GetBatchNormNDTilingInfo GetGroupNormMaxMinTmpSize GetGroupNormNDTilingInfo
// Provides: GetWelfordUpdateMaxMinTmpSize GetWelfordFinalizeMaxMinTmpSize
#pragma once
#include "library/host/row_queries.h"
#include "library/structs/norms.h"

namespace AscendC {
namespace emu::rows {

inline uint32_t norm_rows(const TensorShape& shape) { return shape.GetDim(0) * shape.GetDim(1); }
inline RowNeeds norm_needs(const TensorShape& shape, uint32_t size) { return norm_needs(shape.GetDim(2), size == 2); }

// The shapes that the vendor's faster code for "basic blocks" takes.
inline bool is_basic_block(uint32_t rows, uint32_t columns)
{
    return rows % 8 == 0 && columns % 64 == 0 && columns < 2048;
}

template <class Tiling>
void set_shape(Tiling& t, const TensorShape& shape, uint32_t unpadded)
{
    t = {};
    t.bLength = shape.GetDim(0), t.sLength = shape.GetDim(1), t.hLength = shape.GetDim(2);
    t.originalHLength = unpadded ? unpadded : t.hLength;
}

template <class Tiling>
void set_sizes(Tiling& t)
{
    t.meanVarSize = t.bLength * t.sLength, t.inputXSize = t.meanVarSize * t.hLength;
    t.lastDimValueBack = 1.0f / t.originalHLength;
}

}  // namespace emu::rows

inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, uint32_t& most, uint32_t& least)
{
    answer(emu::rows::norm_needs(shape, size), emu::rows::norm_rows(shape), most, least);
}

inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t, bool, tiling::LayerNormTiling& t)
{
    emu::rows::set_shape(t, shape, shape.GetDim(3));
    emu::rows::set_sizes(t);
}

// The vendor's older spelling.
inline void GetLayerNormNDTillingInfo(const TensorShape& shape, uint32_t room, uint32_t size, bool reusesSource,
                                      tiling::LayerNormTiling& t)
{
    GetLayerNormNDTilingInfo(shape, room, size, reusesSource, t);
}

// These three take {A, R}.
inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, bool, bool, uint32_t& most,
                                      uint32_t& least)
{
    using namespace emu::rows;
    answer(norm_needs(round_up(shape.GetDim(1), size == 2 ? 16 : 8), size == 2), shape.GetDim(0), most, least);
}

inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t, bool, bool,
                                     tiling::LayerNormSeparateTiling& t)
{
    t = {.aLength = uint32_t(shape.GetDim(0)),
         .rLength = uint32_t(shape.GetDim(1)),
         .rValueBack = 1.0f / shape.GetDim(1)};
}

inline void GetNormalizeMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t size, bool, bool, bool,
                                      uint32_t& most, uint32_t& least)
{
    GetLayerNormMaxMinTmpSize(shape, size, false, true, false, most, least);
}

inline void GetLayerNormGradMaxMinTmpSize(const TensorShape& shape, uint32_t, bool, uint32_t& most, uint32_t& least)
{
    answer(emu::rows::norm_grad_needs(shape.GetDim(2)), emu::rows::norm_rows(shape), most, least);
}

inline void GetLayerNormGradNDTilingInfo(const TensorShape& shape, uint32_t room, uint32_t, bool,
                                         tiling::LayerNormGradTiling& t)
{
    emu::rows::set_shape(t, shape, shape.GetDim(3));
    t.stackBufferSize = room;
}

inline void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, uint32_t& most,
                                              uint32_t& least)
{
    using namespace emu::rows;
    answer(norm_beta_bytes(shape.GetDim(2), size), norm_rows(shape), most, least);
}

inline void GetLayerNormGradBetaNDTilingInfo(const TensorShape& shape, uint32_t room, uint32_t, bool,
                                             tiling::LayerNormGradBetaTiling& t)
{
    emu::rows::set_shape(t, shape, shape.GetDim(3));
    t.stackBufferSize = room, t.bsLength = t.bLength * t.sLength, t.bshLength = t.bsLength * t.hLength;
}

// Those that return a bool say whether the call can take the shape, and the scratch.
inline bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, uint32_t& most, uint32_t& least,
                                    bool isBasic = false)
{
    using namespace emu::rows;
    GetLayerNormMaxMinTmpSize(shape, size, false, most, least);
    return shape.GetDimNum() >= 3 && (!isBasic || is_basic_block(norm_rows(shape), shape.GetDim(2)));
}

inline bool GetRmsNormTilingInfo(const TensorShape& shape, const TensorShape& unpadded, uint32_t room, uint32_t size,
                                 tiling::RmsNormTiling& t, bool isBasic = false)
{
    uint32_t most, least;
    emu::rows::set_shape(t, shape, unpadded.GetDim(2));
    t.reciprocalOfHLength = 1.0f / t.originalHLength;
    return GetRmsNormMaxMinTmpSize(shape, size, most, least, isBasic) && room >= least && t.hLength * size % 32 == 0;
}

inline bool GetDeepNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, bool isBasic, uint32_t& most,
                                     uint32_t& least)
{
    return GetRmsNormMaxMinTmpSize(shape, size, most, least, isBasic);
}

inline bool GetDeepNormTilingInfo(const TensorShape& shape, const TensorShape& unpadded, uint32_t room, uint32_t size,
                                  bool, bool isBasic, tiling::DeepNormTiling& t)
{
    emu::rows::set_shape(t, shape, unpadded.GetDim(2));
    emu::rows::set_sizes(t);
    tiling::RmsNormTiling unused;
    return GetRmsNormTilingInfo(shape, unpadded, room, size, unused, isBasic) && t.hLength <= 2040;
}

inline bool GetBatchNormMaxMinTmpSize(const TensorShape& shape, const TensorShape& unpadded, uint32_t size, bool,
                                      uint32_t& most, uint32_t& least, bool isBasic = false)
{
    using namespace emu::rows;
    uint32_t rows = unpadded.GetDim(0), columns = shape.GetDim(1) * shape.GetDim(2);
    answer(batch_norm_bytes(rows, size), columns * size / 32, most, least);
    return columns * size % 32 == 0 && (!isBasic || is_basic_block(rows, columns));
}

inline bool GetBatchNormNDTilingInfo(const TensorShape& shape, const TensorShape& unpadded, uint32_t room,
                                     uint32_t size, bool, tiling::BatchNormTiling& t, bool isBasic = false)
{
    uint32_t most, least, rows = unpadded.GetDim(0), columns = shape.GetDim(1) * shape.GetDim(2);
    t = {.originalBLength = rows, .meanVarSize = columns, .firstDimValueBack = 1.0f / rows};
    return GetBatchNormMaxMinTmpSize(shape, unpadded, size, false, most, least, isBasic) && room >= least;
}

// These two take {N, C, H, W}.
inline void GetGroupNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t size, bool, uint32_t groups,
                                     tiling::GroupNormTiling& t)
{
    t = {};
    t.n = shape.GetDim(0), t.c = shape.GetDim(1), t.hw = shape.GetDim(2) * shape.GetDim(3);
    t.g = groups, t.d = groups ? t.c / groups : 0;
    t.hwAlignSize = emu::rows::round_up(t.hw, size == 2 ? 16 : 8), t.dhwAlignSize = t.d * t.hwAlignSize;
    t.inputXSize = t.n * t.c * t.hwAlignSize, t.meanVarSize = t.n * t.g, t.factor = 1.0f / (t.d * t.hw);
}

inline void GetGroupNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, uint32_t groups, uint32_t& most,
                                      uint32_t& least)
{
    tiling::GroupNormTiling t;
    GetGroupNormNDTilingInfo(shape, 0, size, false, groups, t);
    emu::rows::answer(emu::rows::group_norm_bytes(t.d, t.hwAlignSize, size), 1, most, least);
}

inline void GetWelfordUpdateMaxMinTmpSize(const TensorShape& shape, uint32_t, uint32_t, bool, bool, uint32_t& most,
                                          uint32_t& least)
{
    emu::rows::answer(emu::rows::WELFORD_UPDATE_BYTES, (shape.GetShapeSize() + 15) / 16, most, least);
}

inline void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& shape, uint32_t, bool, uint32_t& most, uint32_t& least)
{
    emu::rows::answer(emu::rows::WELFORD_FINALIZE_BYTES, (shape.GetShapeSize() + 7) / 8, most, least);
}

}  // namespace AscendC
