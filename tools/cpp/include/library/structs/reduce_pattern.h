// Provides: ReducePattern
#pragma once
#include <stdint.h>

namespace AscendC {

// An A is an axis that stays, and an R one that is reduced. A2 has only the first two patterns.
enum class ReducePattern : uint32_t {
    AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA,
};

}  // namespace AscendC
