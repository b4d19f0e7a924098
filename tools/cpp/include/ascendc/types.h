// Ascend C's constants, enumerations and type traits.
#pragma once
#include <cstdint>

#include "ascemu/chip.h"
#include "ascemu/data_format.h"
#include "truncation.h"

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256, BYTE_PER_FRACTAL = 512, CUBE_MAX_SIZE = 256;
constexpr int32_t DEFAULT_C0_SIZE = 32, DEFAULT_BLOCK_SIZE = 256, BLOCK_CUBE = 16, ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8, MAX_REPEAT_TIMES = 255, BRCB_BROADCAST_NUMBER = 8;
constexpr int32_t CACHE_LINE_SIZE = ascemu::chip::cache_line_bytes;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2, DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8, ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint8_t PAD_SIZE = 4, MRG_SORT_ELEMENT_LEN = 4, VDEQ_TENSOR_SIZE = 16, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr int32_t K_MAX_DIM = 8;
constexpr uint64_t FULL_MASK = ~0ull, MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};
constexpr uint32_t TOTAL_UB_SIZE = emu::IS_950 ? ASC_UB_SIZE : ascemu::chip::ub_bytes;
constexpr uint32_t TOTAL_L1_SIZE = ascemu::chip::l1_bytes - (emu::IS<emu::ON_A2> ? 128 : 0);
constexpr uint32_t TOTAL_L0A_SIZE = ascemu::chip::l0a_bytes, TOTAL_L0B_SIZE = ascemu::chip::l0b_bytes;
constexpr uint32_t TOTAL_L0C_SIZE = ascemu::chip::l0c_bytes, RESERVED_WORKSPACE = ascemu::SYSTEM_WORKSPACE_BYTES;
// Select and AddDeqRelu keep intermediate values in the last 8 KiB of UB.
constexpr uint32_t TMP_UB_SIZE = 8 << 10, TMP_UB_OFFSET = max(ascemu::chip::ub_bytes, TMP_UB_SIZE) - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM,
    C2PIPE2LOCAL, MAX,
};
using QuePosition = TPosition;

constexpr Hardware GetPhyType(TPosition position)
{
    using enum TPosition;
    switch (position) {
        case GM: return Hardware::GM;
        case CO2: return emu::IS_COUPLED ? Hardware::UB : Hardware::GM;
        case C1: return emu::HAS_FIXPIPE ? Hardware::L1 : Hardware::UB;
        case A1: case B1: case SHM: case TSCM: return Hardware::L1;
        case A2: return Hardware::L0A;
        case B2: return Hardware::L0B;
        case CO1: return Hardware::L0C;
        case C2: return emu::HAS_FIXPIPE ? Hardware::BIAS : Hardware::L0C;
        case C2PIPE2GM: return emu::HAS_FIXPIPE ? Hardware::FIXBUF : Hardware::UB;
        default: return Hardware::UB;
    }
}

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };
enum class RoundMode : uint8_t {
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD,
#if __NPU_ARCH__ == 3510
    CAST_HYBRID, UNKNOWN = 0xff,
#endif
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

template <class T, class U>
using IsSameType = std::is_same<T, U>;
template <bool CONDITION, class T, class U>
using Conditional = std::conditional<CONDITION, T, U>;

template <class T, class... Allowed>
constexpr bool SupportType()
{
    return (std::is_same_v<T, Allowed> || ...);
}

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = emu::BITS<T>;
};

}  // namespace AscendC
