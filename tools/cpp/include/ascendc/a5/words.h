// The words and names of the 950's copies, for Ascend C and the C API alike.
#pragma once
#include "../truncation.h"

namespace AscendC::emu {

constexpr uint64_t loop_sizes(uint64_t inner, uint64_t outer) { return inner | outer << 21; }
constexpr uint64_t loop_strides(uint64_t in_gm, uint64_t on_chip) { return in_gm | on_chip << 40; }
constexpr uint64_t nddma_strides(uint64_t src, uint64_t dst) { return src << 20 | (dst & 0xfffff); }

template <class T>
constexpr const char* NDDMA = by_width<T>("nddma_out_to_ub_b8", "nddma_out_to_ub_b16", "nddma_out_to_ub_b32");
constexpr const char* NDDMA_STRIDES[] = {
    "set_loop0_stride_nddma", "set_loop1_stride_nddma", "set_loop2_stride_nddma", "set_loop3_stride_nddma",
    "set_loop4_stride_nddma",
};

}  // namespace AscendC::emu
