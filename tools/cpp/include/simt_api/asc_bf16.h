// The SIMT API for bfloat16_t.
#pragma once
#include "narrow_functions.h"

using bfloat16x2_t = ascemu::simt::Pair<bfloat16_t>;
ASCEMU_SHORT_FLOAT(bfloat16, bfloat16_t, bfloat16x2_t)
ASCEMU_BOTH_WAYS(half, half, bfloat16, bfloat16_t)
inline bfloat16x2_t __float2bfloat162_rn(float x) { return {x, x}; }
inline bfloat16x2_t __bfloat162bfloat162(const bfloat16_t& x) { return {x, x}; }
