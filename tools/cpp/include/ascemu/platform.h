// The chip's figures, for tiling/platform/platform_ascendc.h.
#pragma once
#include <stdint.h>

namespace ascemu {

// `Platform` of platform.py, field for field.
struct Platform {
    uint64_t cube_cores, vector_cores;
    uint64_t l0a, l0b, l0c, l1, l2, ub, hbm, fb, bt;  // in bytes, with nothing kept back
    uint64_t architecture;                           // as in __NPU_ARCH__
};

// The runtime asks the emulator. A host program that is built without the runtime defines this itself.
Platform platform();

}  // namespace ascemu
