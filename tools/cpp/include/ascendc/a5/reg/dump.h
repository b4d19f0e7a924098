// Printing a register. Scalar code can only read it from UB, so it goes through the room that is kept for spills.
#pragma once
#include "vectors.h"

namespace AscendC::emu {
inline uint32_t dumps_of_registers = 0;
}

template <class T, ascemu::lanes::IsRegister R>
void asc_dump_reg(R& source, uint32_t desc, uint32_t count)
{
#if !defined(ASCENDC_DUMP) || ASCENDC_DUMP
    using namespace AscendC::emu;
    // Each dump takes another place, since a barrier between stores could hide one that the user has left out.
    constexpr uint32_t PLACES = 24, COLUMNS = 8;
    uint32_t place = dumps_of_registers++ % PLACES;
    if (dumps_of_registers > PLACES && place == 0) mem_bar(VV_ALL);
    T* values = ascemu::Ub(AscendC::TMP_UB_OFFSET + place * REGISTER_BYTES);
    vsts((Vector<Unit<T>>&)source, (Unit<T>*)values, 0, NORM_B8, pset_b8(PAT_ALL));
    mem_bar(VST_LD);
    count = min(count, REGISTER_BYTES / sizeof(T));
    printf("DumpTensor: desc=%u, position=REG, %u elements\n", desc, count);
    for (uint32_t i = 0; i < count; i++) {
        const char* gap = (i + 1) % COLUMNS && i + 1 < count ? " " : "\n";
        printf(std::is_integral_v<T> ? "%d%s" : "%g%s", values[i], gap);
    }
    mem_bar(LD_VST);
#endif
}

template <class T, ascemu::lanes::IsRegister R>
void asc_dump(R& source, uint32_t desc, uint32_t count)
{
    asc_dump_reg<T>(source, desc, count);
}
