#include "add_custom_tiling.h"
#include "add_tiles.h"

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(AddCustomTiling);
    GET_TILING_DATA(plan, tiling);
    AddTiles((__gm__ half*)x, (__gm__ half*)y, (__gm__ half*)z, plan.length);
}
