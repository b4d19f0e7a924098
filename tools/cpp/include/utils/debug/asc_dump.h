// Printing device memory through a plain pointer.
#pragma once
#include "ascendc/types.h"

namespace AscendC::emu {

template <class T>
void dump(Hardware memory, T* start, uint32_t desc, uint32_t count, uint32_t columns = 8)
{
#if !defined(ASCENDC_DUMP) || ASCENDC_DUMP
    constexpr const char* places[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF"};
    constexpr const char* mnemonics[] = {"dump.gm",  "dump.ub",  "dump.l1", "dump.l0a",
                                         "dump.l0b", "dump.l0c", "dump.bt", "dump.fb"};
    if (memory != Hardware::GM && g_coreType == (memory == Hardware::UB ? AIC : AIV)) return;
    char label[64];
    snprintf(label, sizeof label, "DumpTensor: desc=%u, position=%s,", desc, places[int(memory)]);
    ascemu::dump(mnemonics[int(memory)], start, count, label, columns);
#endif
}

}  // namespace AscendC::emu

#define ASCEMU_DUMP(name, memory)                                \
    template <class T>                                           \
    void name(T* start, uint32_t desc, uint32_t count)           \
    {                                                            \
        using enum AscendC::Hardware;                            \
        AscendC::emu::dump(memory, start, desc, count);          \
    }
ASCEMU_DUMP(asc_dump_gm, GM)
ASCEMU_DUMP(asc_dump_ubuf, UB)
ASCEMU_DUMP(asc_dump_l1buf, L1)
ASCEMU_DUMP(asc_dump_cbuf, L0C)
#undef ASCEMU_DUMP

// Address spaces are erased, so a pointer's value has to tell, and it cannot tell L1 from L0C.
template <class T>
void asc_dump(T* start, uint32_t desc, uint32_t count)
{
    if ((uint64_t)start >= ascemu::GM_WINDOW) asc_dump_gm(start, desc, count);
    else if ASCEND_IS_NOT_AIC asc_dump_ubuf(start, desc, count);
    else ascemu::refuse("on a cube core, name the memory: asc_dump_l1buf or asc_dump_cbuf");
}

inline void asc_time_stamp(uint32_t desc)
{
    printf("desc_id=%u, timestamp=%u\n", desc, AscendC::emu::ask("get_sys_cnt"));
}
// The emulator always profiles, so these marks do nothing.
#define TRACE_START(...)
#define TRACE_STOP(...)
template <pipe_t = PIPE_S, uint16_t = 0>
void asc_mark_stamp(uint16_t = 0)
{
}
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
