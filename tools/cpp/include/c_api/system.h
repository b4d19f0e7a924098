// The C API's synchronisation, atomics, cache calls, registers and bit functions.
#pragma once
#include "ascendc/truncation.h"
#if __NPU_ARCH__ == 3510
#include "c_api/a5/system.h"
#endif

namespace asc_emu = AscendC::emu;

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC

inline void asc_sync_pipe(pipe_t pipe) { asc_emu::issue("pipe_barrier", {pipe}); }
inline void asc_sync() { asc_sync_pipe(PIPE_ALL); }
inline void asc_sync_vec() { asc_sync(); }
inline void asc_sync_notify(pipe_t src, pipe_t dst, int id) { asc_emu::issue("set_flag", {src, dst, id}); }
inline void asc_sync_wait(pipe_t src, pipe_t dst, int id) { asc_emu::issue("wait_flag", {src, dst, id}); }
inline void asc_sync_data_barrier(mem_dsb_t kind) { asc_emu::issue("dsb", {kind}); }

// `name_sync` is `name`, and then a barrier on all pipes.
#define ASCEMU_SYNCED(name)                \
    template <class... A>                  \
    void name##_sync(A... arguments)       \
    {                                      \
        name(arguments...);                \
        asc_sync();                        \
    }

#define ASCEMU_AFTER_COPIES(name, pipe, other)                           \
    inline void name(int id)                                             \
    {                                                                    \
        asc_sync_notify(pipe, other, id), asc_sync_notify(pipe, PIPE_V, id); \
        asc_sync_wait(pipe, other, id), asc_sync_wait(pipe, PIPE_V, id); \
        asc_sync_pipe(pipe);                                             \
    }
ASCEMU_AFTER_COPIES(asc_sync_mte2, PIPE_MTE2, PIPE_MTE3)
ASCEMU_AFTER_COPIES(asc_sync_mte3, PIPE_MTE3, PIPE_MTE2)
#undef ASCEMU_AFTER_COPIES

#if __NPU_ARCH__ == 3510
#define ASCEMU_AWAIT(pipe, id) asc_emu::issue("wait_flag_dev", {pipe, id})
#else
#define ASCEMU_AWAIT(pipe, id) asc_emu::issue("wait_flag_dev", {id})
#endif
#define ASCEMU_BETWEEN_CORES(name, mode)                                                          \
    inline void name##_arrive(pipe_t pipe, int64_t id) { asc_emu::signal_cores(pipe, mode, id); } \
    inline void name##_wait(pipe_t pipe, int64_t id) { ASCEMU_AWAIT(pipe, id); }
ASCEMU_BETWEEN_CORES(asc_sync_inter, 0)
ASCEMU_BETWEEN_CORES(asc_sync_subblock, 1)
ASCEMU_BETWEEN_CORES(asc_sync_block, 2)
#undef ASCEMU_BETWEEN_CORES
#undef ASCEMU_AWAIT

inline void asc_init()
{
    asc_emu::on_vector("set_atomic_none");
    asc_emu::on_vector("set_mask_norm");
    asc_emu::on_vector("set_vector_mask", {~0ull, ~0ull});
}

#define ASCEMU_ATOMIC(op, name, type)                                           \
    inline void asc_set_atomic_##op##_##name()                                  \
    {                                                                           \
        asc_emu::issue("set_atomic_" #op), asc_emu::issue("set_atomic_" #type); \
    }
#define ASCEMU_ATOMICS(name, type) \
    ASCEMU_ATOMIC(add, name, type) \
    ASCEMU_ATOMIC(max, name, type) \
    ASCEMU_ATOMIC(min, name, type)
ASCEMU_ATOMICS(int8, s8)
ASCEMU_ATOMICS(int16, s16)
ASCEMU_ATOMICS(int, s32)
ASCEMU_ATOMICS(float16, f16)
ASCEMU_ATOMICS(bfloat, bf16)
ASCEMU_ATOMICS(float, f32)
#undef ASCEMU_ATOMICS
#undef ASCEMU_ATOMIC
inline void asc_set_atomic_none() { asc_emu::issue("set_atomic_none"); }

union asc_store_atomic_config {
    uint64_t config = 0;
    struct { uint64_t atomic_type : 3, atomic_op : 2; };
};
inline void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op)
{
    asc_emu::issue("set_st_atomic_cfg", {type, op});
}
inline void asc_get_store_atomic_config(asc_store_atomic_config& into)
{
    into.config = asc_emu::ask("get_st_atomic_cfg");
}

inline void asc_dcci_single(const volatile void* address) { dcci(address, SINGLE_CACHE_LINE); }
inline void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL); }
inline void asc_dcci_entire_ub() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_UB); }
inline void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT); }
inline void asc_dcci_entire_atomic() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC); }
inline void asc_datacache_preload(uint64_t* address, int64_t offset)
{
    asc_emu::issue("dc_preload", {address, offset});
}
// UB is not cached, and there is no instruction cache to fill.
inline void asc_ub_dcci_single(const volatile void*) {}
inline void asc_icache_preload(const void*, int64_t) {}
inline int64_t asc_get_icache_preload_status() { return 0; }
inline int64_t asc_get_program_counter() { return 0; }

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline int64_t asc_get_core_id() { return asc_emu::ask("get_coreid"); }
inline int64_t asc_get_system_cycle() { return asc_emu::ask("get_sys_cnt"); }
inline int64_t asc_get_ctrl() { return asc_emu::ask("get_ctrl"); }
inline void asc_set_ctrl(uint64_t value) { asc_emu::issue("set_ctrl", {value}); }
inline void asc_get_arch_ver(uint32_t& version) { version = asc_emu::CORE_VERSION; }
constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

namespace AscendC::emu {
inline uint64_t ffts_base;
}
inline void asc_set_ffts_base_addr(uint64_t address)
{
    asc_emu::issue("set_ffts_base_addr", {asc_emu::ffts_base = address});
}
inline int64_t asc_get_ffts_base_addr() { return asc_emu::ffts_base; }

constexpr int64_t asc_clz(uint64_t word) { return clz(word); }
constexpr int64_t asc_ffs(uint64_t word) { return sff1(word); }
constexpr int64_t asc_ffz(uint64_t word) { return sff0(word); }
constexpr int64_t asc_popc(uint64_t word) { return bcnt1(word); }
constexpr int64_t asc_zero_bits_cnt(uint64_t word) { return bcnt0(word); }
constexpr int64_t asc_sflbits(int64_t word) { return sflbits(word); }
constexpr uint64_t asc_set_nthbit(uint64_t word, int64_t bit) { return sbitset1(word, bit); }
constexpr uint64_t asc_clear_nthbit(uint64_t word, int64_t bit) { return sbitset0(word, bit); }
