// The error function, the logarithm of the gamma function, and their kin. The coefficients are minimax fits.
// Provides: Erf Erfc Lgamma Digamma
#pragma once
#include "library/kernel/trigonometric.h"

namespace AscendC::emu::formulas {

// A rational function, which has passed 1 by the time that x is 4.
inline Floats error_function(Floats x)
{
    x = clamp(std::move(x), -4, 4);
    Floats square = x * x;
    x = std::move(x) *
        polynomial(square, {1.1283791f, 0.19354516f, 0.053101763f, 0.0038833502f, 0.00028456634f, 1.9867855e-06f});
    x = std::move(x) / polynomial(square, {1, 0.5048575f, 0.115350045f, 0.015207263f, 0.0011855733f, 3.7420232e-05f});
    return clamp(std::move(x), -1, 1);
}

// exp(-x * x) times a rational function. The square is taken in two parts, of which the larger is exact.
inline Floats error_complement(Floats x)
{
    Floats a = smaller(abs(x), 10.2f);
    Floats tail = polynomial(a, {1, 1.2372754f, 0.7303106f, 0.22855921f, 0.03263996f});
    tail = std::move(tail) / polynomial(a, {1, 2.365655f, 2.3996587f, 1.3229347f, 0.40513718f, 0.057852123f});
    Floats coarse = rint(a * 256) * (1.f / 256);
    tail = std::move(tail) * exp((coarse - a) * (coarse + a));
    tail = std::move(tail) * exp(-coarse * coarse);
    return select(has_sign(std::move(x)), 2 - tail, tail);
}

// Below 8, a rational function with the zeros of lgamma(z + 1). Above, Stirling's series.
inline Floats positive_log_gamma(const Floats& z, const Floats& log)
{
    Floats near = polynomial(z, {0.5772156f, 0.67317885f, 0.19746102f, 0.012935099f, 4.4466502e-05f});
    near = std::move(near) / polynomial(z, {1, 1.5911356f, 0.74889684f, 0.111474454f, 0.0037655605f});
    near = std::move(near) * z * (z - 1) - log;
    Floats far = polynomial(1 / z, {0.41893853f, 1.f / 12, 0, -1.f / 360});
    far = std::move(far) + (z - 0.5f) * (log - 1);
    return select(is_below(z, 8), std::move(near), std::move(far));
}

// Negative numbers are reflected. From -2^24 down they are all poles.
inline Floats log_gamma(Floats x)
{
    Floats z = abs(larger(x, -0x1p24f)), log = ln(z);
    Floats direct = positive_log_gamma(z, log);
    Floats reflected = std::move(log) + ln(abs(near_sine((z - rint(z)) * HALF_TURN)) * (1 / HALF_TURN));
    reflected = -(std::move(reflected) + direct);
    return select(has_sign(std::move(x) + 0), std::move(reflected), std::move(direct));
}

// digamma(|x| + 1), less 1 / x for positive x, and less pi * cot(pi * x) for negative x.
inline Floats digamma(Floats x)
{
    Floats turn = x - rint(x);
    Floats cotangent = near_sine((0.5f - abs(turn)) * HALF_TURN);
    cotangent = std::move(cotangent) * (turn / turn);  // NaN at a pole
    cotangent = std::move(cotangent) / near_sine(std::move(turn) * HALF_TURN);
    Floats step = select(has_sign(x + 0), std::move(cotangent) * HALF_TURN, 1 / x);
    Floats z = abs(std::move(x)) + 1;
    Floats series = polynomial(1 / z, {0, -0.50000155f, -0.08329017f, -0.00040070075f, 0.010083672f, -0.0039420184f,
                                       0.000118558295f, 0.00021658141f});
    return ln(std::move(z)) + std::move(series) - std::move(step);
}

}  // namespace AscendC::emu::formulas

namespace AscendC {

ASCEMU_ELEMENTWISE(Erf, error_function)
ASCEMU_ELEMENTWISE(Erfc, error_complement)
ASCEMU_ELEMENTWISE_REUSING(Lgamma, log_gamma)
ASCEMU_ELEMENTWISE_REUSING(Digamma, digamma)

}  // namespace AscendC
