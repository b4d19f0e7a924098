// Parameter structs of other chips, which portable code fills in functions that never run here. A call is refused.
#pragma once
#include "fixpipe.h"

namespace AscendC {

struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct Dn2NzParams {
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

template <CO2Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false, subBlockId = false, isChannelSplit = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    struct {
        uint32_t ndNum, srcNdStride, dstNdStride, dnNum, srcNzMatrixStride, dstDnMatrixStride, srcNzC0Stride;
    } params = {};
};
template <CO2Layout LAYOUT = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<LAYOUT>;

namespace emu {
inline void for_other_chips(const char* name)
{
    if (IS<ON_A2>) ascemu::refuse("%s is for other chips than A2 and A3", name);
    only_on<ON_950>(name, NOT_OFFERED);
}
}  // namespace emu

// Each deduces its struct, so that a list in braces never means one of these.
template <class T, class Params>
void LoadData(const LocalTensor<T>&, const auto&, const Params&) requires std::is_same_v<Params, LoadData2DParamsV2>
{
    emu::for_other_chips("LoadData2DParamsV2");
}

template <class T, class Params>
void DataCopy(const LocalTensor<T>&, const GlobalTensor<T>&, const Params&) requires std::is_same_v<Params, Dn2NzParams>
{
    emu::for_other_chips("Dn2NzParams");
}

template <class T = void, class U = void, const FixpipeConfig& = CFG_ROW_MAJOR, CO2Layout LAYOUT>
void Fixpipe(const auto&, const auto&, const FixpipeParamsArch3510<LAYOUT>&)
{
    emu::for_other_chips("FixpipeParamsArch3510");
}

}  // namespace AscendC
