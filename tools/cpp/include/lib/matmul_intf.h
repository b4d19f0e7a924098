// Many kernels include this and use none of it, so Matmul is read only if the program names some part of it.
#pragma once
#include "kernel_operator.h"
#ifdef ASCEMU_NAMES_MATMUL
#include "library/kernel/matmul/interface.h"
#include "library/kernel/matmul/session.h"
#endif

// No page lists these, but shipped operators count on this header for them. The first two narrow as the vendor's do.
namespace AscendC {
constexpr uint16_t CeilDiv(uint16_t value, uint16_t unit) { return DivCeil(value, unit); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return AlignUp(value, unit); }
template <class T>
constexpr T Ceil(T value, T unit)
{
    return (value + unit - 1) / unit;
}
template <class T>
constexpr T CeilAlign(T value, T unit)
{
    return Ceil(value, unit) * unit;
}
}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}
