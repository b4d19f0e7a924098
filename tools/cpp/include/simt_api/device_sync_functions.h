// Barriers and fences.
#pragma once
#include "device_types.h"

inline void asc_syncthreads() { ascemu::simt::barrier(); }
inline void asc_threadfence() { ascemu::simt::fence(ascemu::simt::FENCE); }
inline void asc_threadfence_block() { ascemu::simt::fence(ascemu::simt::FENCE | ascemu::simt::IN_BLOCK); }
