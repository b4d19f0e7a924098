// The C API's copies on the 950's vector cores. Lengths count bytes, and strides run from start to start.
#pragma once
#include "ascendc/a5/words.h"
#include "c_api/system.h"

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_KEEP = 4, NOTALLOC_CLEAN, NOTALLOC_DROP,
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM, NORMAL_LAST_VICTIM, NORMAL_PERSISTENT, NOTALLOC_CLEAN = 4,
};

// `cache` is a number, or one of the modes above.
template <class T>
void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t count, uint32_t size, int64_t left, int64_t right,
                          bool is_constant, asc_emu::Arg cache, uint64_t src_stride, uint32_t dst_stride)
{
    asc_emu::on_vector("copy_gm_to_ubuf_align_v2",
                       {dst, src, 0, count, size, left, right, is_constant, cache, src_stride, dst_stride});
}

template <class T>
void asc_copy_ub2gm_align(T* dst, const T* src, uint32_t count, uint32_t size, asc_emu::Arg cache, uint64_t dst_stride,
                          uint32_t src_stride)
{
    asc_emu::on_vector("copy_ubuf_to_gm_align_v2", {dst, src, 0, count, size, cache, dst_stride, src_stride});
}

template <class T>
void asc_copy_gm2ub_align(T* dst, const T* src, uint32_t size)
{
    asc_copy_gm2ub_align(dst, src, 1, size, 0, 0, false, 0, 0, 0);
}

template <class T>
void asc_copy_ub2gm_align(T* dst, const T* src, uint32_t size)
{
    asc_copy_ub2gm_align(dst, src, 1, size, 0, 0, 0);
}

inline void asc_copy_gm2ub(void* dst, const void* src, uint32_t count, uint32_t size, uint64_t src_stride,
                           uint32_t dst_stride)
{
    asc_copy_gm2ub_align((uint8_t*)dst, (uint8_t*)src, count, size, 0, 0, false, 0, src_stride, dst_stride);
}

inline void asc_copy_ub2gm(void* dst, const void* src, uint32_t count, uint32_t size, uint64_t dst_stride,
                           uint32_t src_stride)
{
    asc_copy_ub2gm_align((uint8_t*)dst, (uint8_t*)src, count, size, 0, dst_stride, src_stride);
}

inline void asc_copy_gm2ub(void* dst, const void* src, uint32_t size) { asc_copy_gm2ub(dst, src, 1, size, 0, 0); }
inline void asc_copy_ub2gm(void* dst, const void* src, uint32_t size) { asc_copy_ub2gm(dst, src, 1, size, 0, 0); }

ASCEMU_SYNCED(asc_copy_gm2ub)
ASCEMU_SYNCED(asc_copy_ub2gm)
ASCEMU_SYNCED(asc_copy_gm2ub_align)
ASCEMU_SYNCED(asc_copy_ub2gm_align)

// A setter of one register.
#define ASCEMU_SETTER(name, core, mnemonic) \
    inline void name(uint64_t value) { asc_emu::core(mnemonic, {value}); }
ASCEMU_SETTER(asc_set_gm2ub_pad, on_vector, "set_pad_val_outtoub")

// The two loops around the copies of one path. The last arguments are `src` and `dst`, with the one in GM first.
#define ASCEMU_LOOPS(path, core, ending, ...)                                                \
    inline void asc_set_##path##_loop_size(uint64_t inner, uint64_t outer)                   \
    {                                                                                        \
        asc_emu::core("set_loop_size_" ending, {asc_emu::loop_sizes(inner, outer)});         \
    }                                                                                        \
    inline void asc_set_##path##_loop1_stride(uint64_t src, uint64_t dst)                    \
    {                                                                                        \
        asc_emu::core("set_loop1_stride_" ending, {asc_emu::loop_strides(__VA_ARGS__)});     \
    }                                                                                        \
    inline void asc_set_##path##_loop2_stride(uint64_t src, uint64_t dst)                    \
    {                                                                                        \
        asc_emu::core("set_loop2_stride_" ending, {asc_emu::loop_strides(__VA_ARGS__)});     \
    }
ASCEMU_LOOPS(gm2ub, on_vector, "outtoub", src, dst)
ASCEMU_LOOPS(ub2gm, on_vector, "ubtoout", dst, src)
ASCEMU_LOOPS(gm2l1, on_cube, "outtol1", src, dst)
#undef ASCEMU_LOOPS

union asc_ndim_pad_count_config {
    uint64_t config = 0;
    struct {
        uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count, loop3_lp_count, loop3_rp_count,
            loop4_lp_count, loop4_rp_count;
    };
};

template <class T>
void asc_ndim_copy_gm2ub(T* dst, const T* src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3,
                         uint32_t size4, int64_t left, int64_t right, bool is_constant, asc_emu::Arg cache)
{
    static_assert(sizeof(T) <= 4, "asc_ndim_copy_gm2ub moves elements of 1, 2 or 4 bytes");
    asc_emu::on_vector(asc_emu::NDDMA<T>,
                       {dst, src, 0, size0, size1, size2, size3, size4, left, right, is_constant, cache});
}

#define ASCEMU_NDDMA_STRIDE(level)                                                                \
    inline void asc_set_ndim_loop##level##_stride(uint64_t dst, uint64_t src)                     \
    {                                                                                             \
        asc_emu::on_vector(asc_emu::NDDMA_STRIDES[level], {asc_emu::nddma_strides(src, dst)});    \
    }
ASCEMU_NDDMA_STRIDE(0) ASCEMU_NDDMA_STRIDE(1) ASCEMU_NDDMA_STRIDE(2) ASCEMU_NDDMA_STRIDE(3) ASCEMU_NDDMA_STRIDE(4)
#undef ASCEMU_NDDMA_STRIDE

inline void asc_ndim_copy_dci() { asc_emu::on_vector("nd_dma_dci"); }
inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& counts)
{
    asc_emu::on_vector("set_pad_cnt_nddma", {counts.config});
}

template <class T>
void asc_set_ndim_pad_value(T value)
{
    asc_emu::on_vector("set_pad_val_nddma", {asc_emu::to_bits(value)});
}
