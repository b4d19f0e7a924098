// The hyperbolic functions and their inverses.
// Provides: Sinh Cosh Tanh Asinh Acosh Atanh
#pragma once
#include "library/kernel/elementwise.h"

namespace AscendC::emu::formulas {

// An odd function's Taylor series for |x| < limit, where its closed form cancels, and else that form.
inline Floats odd_series_or(Floats closed, const Floats& x, float limit, std::initializer_list<float> coefficients)
{
    Floats series = polynomial(x * x, coefficients);
    series = std::move(series) * x;
    return select(is_below(abs(x), limit), std::move(series), std::move(closed));
}

// exp(x) / 2, which is finite a little further than exp(x).
inline Floats halved_exp(Floats x)
{
    Floats root = exp(std::move(x) * 0.5f);
    return root * 0.5f * root;
}

inline Floats hyperbolic_sine(Floats x)
{
    Floats closed = halved_exp(x);
    closed = std::move(closed) - halved_exp(-x);
    return odd_series_or(std::move(closed), x, 1, {1, 1.f / 6, 1.f / 120, 1.f / 5040, 1.f / 362880});
}

inline Floats hyperbolic_cosine(Floats x)
{
    Floats large = halved_exp(abs(std::move(x)));
    return 0.25f / large + large;
}

// The reference's own formula, which like the chip's loses relative accuracy near 0. From 10 on it gives 1.
inline Floats hyperbolic_tangent(Floats x)
{
    Floats power = exp(2 * smaller(std::move(x), 10));
    Floats above = power - 1;
    return std::move(above) / (std::move(power) + 1);
}

inline Floats area_sine(Floats x)
{
    Floats closed = with_sign(x, ln(abs(x) + sqrt(x * x + 1)));
    return odd_series_or(std::move(closed), x, 0.25f, {1, -1.f / 6, 3.f / 40, -15.f / 336, 105.f / 3456});
}

inline Floats area_cosine(Floats x) { return 2 * area_sine(sqrt((std::move(x) - 1) * 0.5f)); }

inline Floats area_tangent(Floats x)
{
    return odd_series_or(0.5f * ln((1 + x) / (1 - x)), x, 0.25f, {1, 1.f / 3, 1.f / 5, 1.f / 7, 1.f / 9, 1.f / 11});
}

}  // namespace AscendC::emu::formulas

namespace AscendC {

ASCEMU_ELEMENTWISE(Sinh, hyperbolic_sine)
ASCEMU_ELEMENTWISE(Cosh, hyperbolic_cosine)
ASCEMU_ELEMENTWISE(Tanh, hyperbolic_tangent, .works_in_place = true)
ASCEMU_ELEMENTWISE(Asinh, area_sine)
ASCEMU_ELEMENTWISE(Acosh, area_cosine)
ASCEMU_ELEMENTWISE(Atanh, area_tangent)

}  // namespace AscendC
