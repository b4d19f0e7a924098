// What operators' kernels take from the vendor's base library; see operators/headers.py.
#pragma once
#include "kernel_operator.h"

namespace Ops::Base {

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

template <class T>
constexpr T FloorDiv(T value, T divisor)
{
    return value / divisor;
}

template <class T>
constexpr T CeilDiv(T value, T divisor)
{
    return value / divisor + (value % divisor > 0);
}

template <class T>
constexpr T FloorAlign(T value, T unit)
{
    return value / unit * unit;
}

template <class T>
constexpr T CeilAlign(T value, T unit)
{
    return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
