// The SIMT API for half.
#pragma once
#include "narrow_functions.h"

using half2 = ascemu::simt::Pair<half>;
ASCEMU_SHORT_FLOAT(half, half, half2)
ASCEMU_ROUNDED(__float2half, half, float, ro)
