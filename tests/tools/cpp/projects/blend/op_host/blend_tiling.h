#pragma once
#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Extent)
TILING_DATA_FIELD_DEF(uint8_t, lists);
TILING_DATA_FIELD_DEF(uint32_t, length);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(BlendTiling)
TILING_DATA_FIELD_DEF(bool, hasBias);
TILING_DATA_FIELD_DEF_STRUCT(Extent, extent);
TILING_DATA_FIELD_DEF_ARR(float, 3, weights);
TILING_DATA_FIELD_DEF(int64_t, offset);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Blend, BlendTiling)
}  // namespace optiling
