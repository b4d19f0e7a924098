// What the vendor's compiler gives every kernel without an #include.
#pragma once
#include <assert.h>
#include <stdio.h>

#include "ascemu/chip.h"  // generated from the chip's figures
#include "launch.h"
#include "twin.h"
#if __NPU_ARCH__ == 3510
#include "a5/moves.h"
#include "a5/narrow_types.h"
#include "a5/registers.h"
#include "a5/ssbuf.h"
#endif

// These survive preprocessing, and rewrite.py acts on them.
#define __global__ __global__
#define __vector__ __vector__
#define __cube__ __cube__
#define __schedmode__(mode) __schedmode__(mode)
#define __mix__(...) __mix__(__VA_ARGS__)
#define KERNEL_TASK_TYPE_DEFAULT(type) KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type) KERNEL_TASK_TYPE(key, TILING_KEY_VAR, type)
#define __kfc_workspace__ __kfc_workspace__
#define __inout_pipe__(...) __inout_pipe__(__VA_ARGS__)
#define __in_pipe__(...) __in_pipe__(__VA_ARGS__)
#define __out_pipe__(...) __out_pipe__(__VA_ARGS__)
#define __sync_alias__ __sync_alias__
#define __check_sync_alias__ __check_sync_alias__
#define __gm__ __gm__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__
#define __biasbuf__ __biasbuf__
#ifdef HAVE_WORKSPACE
ASCEMU_HAVE_WORKSPACE
#endif
#ifdef HAVE_TILING
ASCEMU_HAVE_TILING
#endif

#define __aicore__
#define __callee__
#if __NPU_ARCH__ == 3510
#define __ssbuf__ __ssbuf__
#else
#define __ssbuf__
#endif
#define __sync_noalias__
#define __disable_kernel_type_autoinfer__
// Every variable is private to its core here.
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__
#define __host__
#define __host_aicore__
#define __tf__
#define __in__
#define __out__
#define __inout__
#define __forceinline__ inline
#define __cce_get_tile_ptr(tile) (tile)

// rewrite.py puts here a prototype for each instruction that the program names, made from its definition:
//     void vadd(Arg dst, Arg src0, Arg src1, Arg repeat = {}, ...);        int64_t get_ctrl();
// The count of arguments selects the overload, and the pointers' types the suffix. Those that follow are the
// intrinsics whose C++ spelling differs from their assembly.
ASCEMU_INTRINSICS

namespace ascemu {
// By this the runtime tells our headers from the user's.
extern __attribute__((weak)) const char PRELUDE_PATH[] = __FILE__;
}

#if __NPU_ARCH__ == 3510
constexpr uint64_t ASC_UB_SIZE = ascemu::chip::ub_bytes - 8192, ASC_L1_SIZE = ascemu::chip::l1_bytes;
#elif __NPU_ARCH__ == 2201
constexpr uint64_t ASC_UB_SIZE = ascemu::chip::ub_bytes - 256, ASC_L1_SIZE = ascemu::chip::l1_bytes - 256;
#else
constexpr uint64_t ASC_UB_SIZE = ascemu::chip::ub_bytes, ASC_L1_SIZE = ascemu::chip::l1_bytes;
#endif
constexpr uint64_t ASC_L0A_SIZE = ascemu::chip::l0a_bytes, ASC_L0B_SIZE = ascemu::chip::l0b_bytes;
constexpr uint64_t ASC_L0C_SIZE = ascemu::chip::l0c_bytes, ASC_BT_SIZE = ascemu::chip::bt_bytes;

#ifndef TILING_KEY_VAR
inline constexpr ascemu::twin::Key TILING_KEY_VAR;
#endif

inline const int64_t& block_idx = ascemu::place.block;
inline const int64_t& block_num = ascemu::place.blocks;
inline int64_t get_block_idx() { return ascemu::place.block; }
inline int64_t get_block_num() { return ascemu::place.blocks; }
inline int64_t get_subblockid() { return ascemu::place.subblock; }
inline int64_t get_subblockdim() { return ascemu::place.subblocks; }

inline void dcci(ascemu::Arg address, ascemu::Arg entire, ascemu::Arg type = {})
{
    ascemu::Arg args[] = {address, entire, type};
    ascemu::issue("dcci", args, 3);
    ascemu::expect_look();
}

template <class T>
std::remove_cv_t<T> ld_dev(T* address, int16_t offset = 0)
{
    ascemu::Look look;
    ascemu::Arg args[] = {address, offset};
    uint64_t bits = ascemu::ask("ld_dev", args, 2);
    return *reinterpret_cast<std::remove_cv_t<T>*>(&bits);
}

template <class T>
void st_dev(std::type_identity_t<T> value, T* address, int16_t offset = 0)
{
    if ((uint64_t)address + offset == ascemu::SIGNAL_ADDRESS) {
        // The scalar unit's own way to signal. The instruction needs a pipe, so this one also waits for MTE3.
        ascemu::Arg signal[] = {PIPE_MTE3, value};
        return ascemu::issue("ffts_cross_core_sync", signal, 2);
    }
    ascemu::Arg args[] = {value, address, offset};
    ascemu::issue("st_dev", args, 3);
}

template <class T>
void st_atomic(std::type_identity_t<T> value, T* address)
{
    ascemu::Arg args[] = {value, address};
    ascemu::issue("st_atomic", args, 2);
}

template <class T>
void set_va_reg_sb(ub_addr8_t va, T* at)
{
    ascemu::Arg args[] = {va, at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]};
    ascemu::issue("set_va_reg_sb", args, 9);
}

template <class T, class List, class... Rest>
void vmrgsort4(T* dst, List* lists, Rest... rest)
{
    ascemu::Arg args[] = {dst, lists[0], lists[1], lists[2], lists[3], rest...};
    ascemu::issue("vmrgsort4", args, 5 + sizeof...(Rest));
}

template <class First, class... Rest>
int printf(const char* format, First first, Rest... rest)
{
    constexpr auto narrow = [](uint8_t tag) { return tag == ascemu::F16 || tag == ascemu::BF16; };
    if constexpr (!(narrow(ascemu::tag_of<First>()) || ... || narrow(ascemu::tag_of<Rest>()))) {
        if (!ascemu::on_core) return fprintf(stdout, format, first, rest...);
    }
    ascemu::Arg args[] = {ascemu::printable(first), ascemu::printable(rest)...};
    return ascemu::print(format, args, 1 + sizeof...(Rest));
}

namespace cce {
using ::printf;
}

// The empty pack makes these give way to any other that fits as well, such as a library's own template.
template <class A, class B, class... None>
constexpr auto min(A a, B b, None...) -> std::enable_if_t<!sizeof...(None), std::decay_t<decltype(b < a ? b : a)>>
{
    return b < a ? b : a;
}

template <class A, class B, class... None>
constexpr auto max(A a, B b, None...) -> std::enable_if_t<!sizeof...(None), std::decay_t<decltype(a < b ? b : a)>>
{
    return a < b ? b : a;
}

constexpr uint64_t get_imm(uint64_t x) { return x; }
constexpr uint64_t sbitset0(uint64_t x, int64_t bit) { return x & ~(1ull << (bit & 63)); }
constexpr uint64_t sbitset1(uint64_t x, int64_t bit) { return x | 1ull << (bit & 63); }
constexpr int64_t sff1(uint64_t x) { return x ? __builtin_ctzll(x) : -1; }
constexpr int64_t sff0(uint64_t x) { return sff1(~x); }
constexpr int64_t bcnt1(uint64_t x) { return __builtin_popcountll(x); }
constexpr int64_t bcnt0(uint64_t x) { return bcnt1(~x); }
constexpr int64_t clz(uint64_t x) { return x ? __builtin_clzll(x) : 64; }
constexpr int64_t sflbits(int64_t x) { return x == 0 || x == -1 ? -1 : __builtin_clrsbll(x); }

int64_t conv_f322s32r(float x);
int64_t conv_f322s32a(float x);
int64_t conv_f322s32f(float x);
int64_t conv_f322s32c(float x);
half conv_f322f16o(float x);

#if __NPU_ARCH__ == 3510
#include "a5/threads.h"
#endif
