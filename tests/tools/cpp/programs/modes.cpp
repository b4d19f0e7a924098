#include "kernel_operator.h"
using namespace AscendC;

// Bit i of `restored` puts the i-th mode back.
__global__ __cube__ void modes(uint32_t restored)
{
    SetHF32Mode(HF32Mode::ENABLE);
    SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
    SetMMLayoutTransform(true);
    SetSaturationFlag<SaturationMode::FLOAT>(true);
    SetSaturationFlag<SaturationMode::INT>(true);
    SetSaturationFlag<SaturationMode::CAST>(false);
    if (restored & 1) SetHF32Mode(HF32Mode::DISABLE);
    if (restored & 2) SetHF32TransMode(HF32TransMode::NEAREST_EVEN);
    if (restored & 4) SetMMLayoutTransform(false);
    if (restored & 8) SetSaturationFlag<SaturationMode::FLOAT>(false);
    if (restored & 16) SetSaturationFlag<SaturationMode::INT>(false);
    if (restored & 32) SetSaturationFlag<SaturationMode::CAST>(true);
}
