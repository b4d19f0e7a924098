#pragma once
#include <cstdint>

enum Fault { NONE, ONE_LENGTH, HALF_TAIL, NO_BLOCKS };

struct RampTiling {
    uint32_t length, fault;
};
