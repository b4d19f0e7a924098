// The trigonometric functions and their inverses. The coefficients are minimax fits of the relative error.
// Provides: Sin Cos Tan Asin Acos Atan
#pragma once
#include "library/kernel/elementwise.h"

namespace AscendC::emu::formulas {

// Pi, under a name that no program defines as a macro.
constexpr float HALF_TURN = 3.14159265f;

// For |x| <= pi / 2. The last coefficient is raised a little, so that the peak reaches 1.
inline Floats near_sine(Floats x)
{
    Floats ratio = polynomial(x * x, {1, -0.1666666f, 0.008333056f, -0.00019808847f, 2.606e-06f});
    return clamp(std::move(ratio) * std::move(x), -1, 1);
}

// x - n * pi. All parts of pi but the last have 8 bits, so their products are exact for |x| <= 65504.
inline Floats reduced(Floats x, const Floats& n)
{
    for (float part : {0x1.92p1f, 0x1.fcp-11f, -0x1.58p-20f, 0x1.1p-29f, 0x1.68c234p-38f}) x = std::move(x) - n * part;
    return x;
}

inline Floats sine(Floats x)
{
    Floats n = rint(x * (1 / HALF_TURN));
    Floats rest = reduced(std::move(x), n);
    rest = negated_if_odd(to_int(std::move(n)), std::move(rest));
    return near_sine(std::move(rest));
}

inline Floats cosine(Floats x)
{
    Floats n = floor(x * (1 / HALF_TURN)) + 0.5f;
    Floats rest = reduced(std::move(x), n);
    rest = negated_if_odd(to_int(std::move(n)) + 1, std::move(rest));
    return near_sine(std::move(rest));
}

inline Floats tangent(Floats x)
{
    Floats above = sine(x);
    return std::move(above) / cosine(std::move(x));
}

// For |x| <= 1.
inline Floats near_arctangent(Floats x)
{
    Floats square = x * x;
    x = std::move(x) * polynomial(square, {1, 0.82511497f, 0.08982129f, -0.002920375f});
    return std::move(x) / polynomial(square, {1, 1.1584464f, 0.27600795f});
}

inline Floats positive_arctangent(Floats x)
{
    Floats angle = near_arctangent(smaller(x, 1 / x));
    return select(is_below(std::move(x), 1), angle, HALF_TURN / 2 - angle);
}

inline Floats arctangent(Floats x) { return with_sign(x, positive_arctangent(abs(x))); }
inline Floats arcsine(Floats x) { return 2 * near_arctangent(x / (1 + sqrt((1 - x) * (1 + x)))); }
inline Floats arccosine(Floats x) { return 2 * positive_arctangent(sqrt((1 - x) / (1 + x))); }

}  // namespace AscendC::emu::formulas

namespace AscendC {

ASCEMU_ELEMENTWISE_REUSING(Sin, sine)
ASCEMU_ELEMENTWISE_REUSING(Cos, cosine)
ASCEMU_ELEMENTWISE(Tan, tangent)
ASCEMU_ELEMENTWISE(Asin, arcsine)
ASCEMU_ELEMENTWISE(Acos, arccosine)
ASCEMU_ELEMENTWISE(Atan, arctangent)

}  // namespace AscendC
