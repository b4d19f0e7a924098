#include "ramp_tiling.h"
#include "tile.h"

extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(RampTiling);
    GET_TILING_DATA(plan, tiling);
    for (uint32_t at = AscendC::GetBlockIdx() * 1024; at < plan.length; at += AscendC::GetBlockNum() * 1024) {  // loops
        uint32_t count = 1024;
        if (plan.length - at < count) {
            count = plan.length - at;  // tail
        }
        if (TILING_KEY_IS(0)) {
            double_tile<float>(x, y, at, count, plan.fault == ONE_LENGTH);  // floats
        } else {
            double_tile<half>(x, y, at, count, plan.fault == HALF_TAIL && at && count < 1024);  // halves
        }
    }
}
