// AscendC::Reg, the 950's calls on vector registers. docs/a5/registers-in-cpp.md lists what it covers.
#pragma once
#include "reg/arithmetic.h"
#include "reg/cast.h"
#include "reg/dump.h"
#include "reg/functions.h"
#include "reg/loads.h"
#include "reg/masks.h"
#include "reg/reduce.h"
#include "reg/shuffles.h"
#include "reg/stores.h"

namespace AscendC {

namespace MicroAPI = Reg;

template <auto FUNCTION, class... Args>
void VF_CALL(Args&&... args)
{
    if ASCEND_IS_AIV asc_vf_call<FUNCTION>(args...);
}

template <SpecialPurposeReg>
int64_t GetSpr()
{
    return emu::ask_vector("get_ar");
}

namespace Reg {

using AscendC::GetSpr;

template <SpecialPurposeReg>
void ClearSpr()
{
    sprclr(SPR_AR);
}

template <MemType EARLIER, MemType LATER>
void LocalMemBar()
{
    using enum MemType;
    constexpr auto is = [](MemType earlier, MemType later) { return EARLIER == earlier && LATER == later; };
    if constexpr (is(VEC_STORE, VEC_LOAD)) mem_bar(VST_VLD);
    else if constexpr (is(VEC_LOAD, VEC_STORE)) mem_bar(VLD_VST);
    else if constexpr (is(VEC_STORE, VEC_STORE)) mem_bar(VST_VST);
    else if constexpr (is(VEC_ALL, VEC_ALL)) mem_bar(VV_ALL);
    else if constexpr (is(VEC_STORE, SCALAR_LOAD)) mem_bar(VST_LD);
    else if constexpr (is(VEC_LOAD, SCALAR_STORE)) mem_bar(VLD_ST);
    else if constexpr (is(VEC_STORE, SCALAR_STORE)) mem_bar(VST_ST);
    else if constexpr (is(VEC_ALL, SCALAR_ALL)) mem_bar(VS_ALL);
    else if constexpr (is(SCALAR_STORE, VEC_LOAD)) mem_bar(ST_VLD);
    else if constexpr (is(SCALAR_LOAD, VEC_STORE)) mem_bar(LD_VST);
    else if constexpr (is(SCALAR_STORE, VEC_STORE)) mem_bar(ST_VST);
    else if constexpr (is(SCALAR_ALL, VEC_ALL)) mem_bar(SV_ALL);
    else static_assert(EARLIER != EARLIER, "the chip has no barrier between these two kinds of access");
}

}  // namespace Reg
}  // namespace AscendC
