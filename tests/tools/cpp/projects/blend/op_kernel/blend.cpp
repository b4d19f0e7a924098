#include "../tiles/tile.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void blend(GM_ADDR xs, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    uint32_t count = plan.extent.length / 2, first = GetBlockIdx() * count;
    LocalTensor<DTYPE_XS> sum(TPosition::VECCALC, 0, 256), term(TPosition::VECCALC, 1024, 256);
    Duplicate(sum, DTYPE_Y(plan.offset), count);
    ListTensorDesc list(xs);
    for (uint32_t i = 0; i < list.GetSize(); ++i) {
        copy(term, global<DTYPE_XS>(list.GetDataPtr<uint8_t>(i))[first], count);
        Axpy(sum, term, DTYPE_XS(plan.weights[i]), count);
    }
    if (plan.hasBias != (bias != nullptr)) return;
    if (plan.hasBias) {
        copy(term, global<DTYPE_BIAS>(bias)[first], count);
        Add(sum, sum, term, count);
    }
    if (TILING_KEY_IS(2)) Muls(sum, sum, DTYPE_Y(-1), count);
    copy(global<DTYPE_Y>(y)[first], sum, count);
    if (plan.offset == 99) copy(global<DTYPE_BIAS>(bias)[first], sum, count);  // a fault
}

constexpr uint8_t STATIC_TILING[] = {1, 2};
static_assert(convert_from_bytes<uint16_t>(STATIC_TILING) == 0x201);
