#include "../tiles/tile.h"
#include "widen_key.h"
using namespace AscendC;

template <typename T, uint32_t TIMES>
__global__ __aicore__ void widen(GM_ADDR x, GM_ADDR times, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(WidenTiling);
    GET_TILING_DATA(plan, tiling);
    LocalTensor<half> narrow(TPosition::VECCALC, 0, 256);
    LocalTensor<T> wide(TPosition::VECCALC, 512, 256);
    copy(narrow, global<half>(x), plan.length);
    Cast(wide, narrow, ORIG_DTYPE_Y == DT_FLOAT ? RoundMode::CAST_NONE : RoundMode::CAST_FLOOR, plan.length);
    for (uint32_t i = 0; i < TIMES; ++i) copy(global<T>(y)[i * plan.length], wide, plan.length);
}
