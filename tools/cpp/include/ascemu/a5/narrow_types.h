// The floats of 8 and 4 bits. Scalar code only carries them about. One of 4 bits stands for a pair in a byte.
#pragma once
#include "../runtime.h"

namespace ascemu {
template <uint8_t TAG>
struct Narrow {
    static constexpr uint8_t ASCEMU_TAG = TAG;
    uint8_t bits;
};
}

using float8_e4m3_t = ascemu::Narrow<ascemu::E4M3>;
using float8_e5m2_t = ascemu::Narrow<ascemu::E5M2>;
using hifloat8_t = ascemu::Narrow<ascemu::HIF8>;
using float8_e8m0_t = ascemu::Narrow<ascemu::E8M0>;
using float4_e2m1x2_t = ascemu::Narrow<ascemu::E2M1>;
using float4_e1m2x2_t = ascemu::Narrow<ascemu::E1M2>;
