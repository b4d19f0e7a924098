// The C API's copies on a vector core. A size is in bytes.
#pragma once
#include "c_api/system.h"

namespace AscendC::emu {

// `core` is on_vector or on_cube.
inline uint32_t blocks_in(uint32_t bytes, void core(const char*, Args))
{
    const char* help = "round the size up; between GM and UB, the _align calls move any number of bytes";
    return whole_units(bytes, 32, "bytes", help, g_coreType != (core == on_vector ? AIC : AIV));
}

}  // namespace AscendC::emu

#define ASCEMU_BURSTS(name, core, mnemonic, ...)                                                                      \
    inline void name(void* dst, const void* src, uint32_t count, uint32_t length, uint32_t src_gap, uint32_t dst_gap) \
    {                                                                                                                 \
        asc_emu::core(mnemonic, {dst, src, 0, count, length, src_gap, dst_gap, __VA_ARGS__});                         \
    }                                                                                                                 \
    inline void name(void* dst, const void* src, uint32_t size)                                                       \
    {                                                                                                                 \
        name(dst, src, 1, asc_emu::blocks_in(size, asc_emu::core), 0, 0);                                             \
    }
#define ASCEMU_SYNCED_BURSTS(name, ...) ASCEMU_BURSTS(name, __VA_ARGS__) ASCEMU_SYNCED(name)
ASCEMU_SYNCED_BURSTS(asc_copy_ub2ub, on_vector, "copy_ubuf_to_ubuf")

#if __NPU_ARCH__ == 3510
ASCEMU_SYNCED_BURSTS(asc_copy_ub2l1, on_vector, "copy_ubuf_to_cbuf")
#include "c_api/a5/copies.h"
#else
ASCEMU_SYNCED_BURSTS(asc_copy_gm2ub, on_vector, "copy_gm_to_ubuf")
ASCEMU_SYNCED_BURSTS(asc_copy_ub2gm, on_vector, "copy_ubuf_to_gm")

#define ASCEMU_ALIGNED(name, stem, Unit)                                                                              \
    template <class T>                                                                                                \
    void name(T* dst, const T* src, uint32_t count, uint32_t size, int64_t left, int64_t right, uint32_t src_gap,     \
              uint32_t dst_gap)                                                                                       \
    {                                                                                                                 \
        asc_emu::on_vector(asc_emu::by_width<Unit>(stem "_b8", stem "_b16", stem "_b32"),                             \
                           {dst, src, 0, count, size, left, right, src_gap, dst_gap});                                \
    }                                                                                                                 \
    template <class T>                                                                                                \
    void name(T* dst, const T* src, uint32_t size)                                                                    \
    {                                                                                                                 \
        name(dst, src, 1, size, 0, 0, 0, 0);                                                                          \
    }                                                                                                                 \
    ASCEMU_SYNCED(name)
ASCEMU_ALIGNED(asc_copy_gm2ub_align, "copy_gm_to_ubuf_align", T)
// The vendor stores half, and no other wide type, with the instruction for bytes. So its size may be odd.
template <class T>
using AscemuStoredAs = std::conditional_t<std::is_same_v<T, half>, uint8_t, T>;
ASCEMU_ALIGNED(asc_copy_ub2gm_align, "copy_ubuf_to_gm_align", AscemuStoredAs<T>)
#undef ASCEMU_ALIGNED
#endif

template <class T>
void asc_set_copy_pad_val(T value)
{
    asc_emu::on_vector("set_mov_pad_val", {asc_emu::to_bits(value)});
}
