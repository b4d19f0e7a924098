// The types and enumerations that the vendor's compiler predefines.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#include "half.h"

// For code that never dereferences a device pointer. It runs faster without the hooks on memory accesses.
#define ASCEMU_UNWATCHED __attribute__((no_sanitize_thread))

using half = _Float16;
using float16_t = _Float16;
using float32_t = float;

struct bfloat16_t {
    uint16_t bits;

    bfloat16_t() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, half>>>
    constexpr bfloat16_t(T value) : bits(round(__builtin_bit_cast(uint32_t, static_cast<float>(value))))
    {
    }
    constexpr operator float() const { return __builtin_bit_cast(float, static_cast<uint32_t>(bits) << 16); }

private:
    static constexpr uint16_t round(uint32_t word)
    {
        return (word & 0x7fffffff) > 0x7f800000 ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
};

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum vpart_t { L128, H128 };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum ConvRelu_t {
    CRMODE_NONE, CRMODE_F32toF16_NONE, CRMODE_F32toF16_RELU, CRMODE_S32toF16_NONE, CRMODE_F16toF32_NONE,
    CRMODE_NONE_RELU, CRMODE_F16_MUL, CRMODE_S32toF16_DEQSCALE_SPR, CRMODE_DEQSCALE_VDEQ8, CRMODE_DEQSCALE_DEQ8,
    CRMODE_DEQSCALE_VDEQ16, CRMODE_DEQSCALE_DEQ16, CRMODE_DEQSCALE_VDEQS16, CRMODE_DEQSCALE_DEQS16,
};
enum csize_t { CSIZE0, CSIZE1 };
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };
enum mem_t { L1, L0A, L0B, L0C, UB, BT };
enum bm_t { BM_DISABLE, BM_ENABLE };
enum addr_cal_mode_t { inc, dec };

enum QuantMode_t {
    NoQuant = 0, F322F16 = 1, F322BF16 = 16,
    VREQ8 = 8, REQ8, VDEQF16 = 10, DEQF16, VSHIFTS322S16 = 12, SHIFTS322S16,
    VREQ4 = 21, REQ4, VQF322B8_PRE = 23, QF322B8_PRE, VQF322S4_PRE = 25, QF322S4_PRE,
    // Modes of other chips, which portable libraries name.
    VQF322HIF8_PRE = 2, QF322HIF8_PRE, VQF322FP8_PRE = 12, QF322FP8_PRE, VQF322F16_PRE = 31, QF322F16_PRE,
    VQF322BF16_PRE = 33, QF322BF16_PRE, VQS322BF16_PRE = 35, QS322BF16_PRE,
#if __NPU_ARCH__ == 3510
    VQF322HIF8_PRE_HYBRID = 4, QF322HIF8_PRE_HYBRID, VQF322F32_PRE = 14, QF322F32_PRE,
#endif
};

namespace __cce_scalar {
using ::addr_cal_mode_t;
using ::dec;
using ::inc;
}
