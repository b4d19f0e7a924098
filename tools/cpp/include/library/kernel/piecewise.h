// Rounding, remainders, signs, bounds, Xor and the library's Axpy.
// Provides: Floor Round Trunc Frac Fmod Sign ClampMax ClampMin Xor Ceil(3) Ceil(4) Axpy(5)
#pragma once
#include "library/kernel/elementwise.h"

namespace AscendC::emu::formulas {

inline Floats fraction(Floats x) { return x - trunc(x); }

// Two products lift even a subnormal past 1. NaN is neither positive nor negative, and gives 0.
inline Floats sign(Floats x)
{
    x = clamp(std::move(x) * 0x1p100f * 0x1p100f, -1, 1) + 0;
    Flags is_number = is_below(x, 2);
    return zero_unless(std::move(is_number), std::move(x));
}

// The leading 12 bits, so that a product of two such parts is exact.
inline Floats leading(Floats x) { return Floats(Ints(std::move(x)) >> 12 << 12); }

// a - trunc(a / b) * b, with the product's rounding error taken off too, as by Dekker.
inline Floats remainder(Floats a, Floats b)
{
    b = smaller(abs(std::move(b)), __FLT_MAX__);
    Floats quotient = trunc(abs(a) / b);
    Floats error = leading(quotient) * leading(b);
    error = std::move(error) - quotient * b;
    error = std::move(error) + leading(quotient) * (b - leading(b));
    error = std::move(error) + (quotient - leading(quotient)) * leading(b);
    error = std::move(error) + (quotient - leading(quotient)) * (b - leading(b));
    Floats rest = abs(a) - std::move(quotient) * b - std::move(error);
    // The quotient may have been rounded up to a whole number.
    rest = rest + zero_unless(has_sign(rest), std::move(b));
    return with_sign(a, std::move(rest));
}

inline Values<int16_t> exclusive_or(Values<int16_t> a, Values<int16_t> b)
{
    Values<int16_t> either = of_two("vor", a, b), neither = of_two("vand", a, b);
    neither = of_one<int16_t>("vnot", neither);
    return of_two("vand", either, neither);
}

template <class T>
void run_xor(const LocalTensor<T>& dst, Source<int16_t> a, Source<int16_t> b, const Extent& extent)
{
    static_assert(SupportType<PrimT<T>, int16_t, uint16_t>(), "on A2, Xor takes int16_t or uint16_t");
    run_as<int16_t>({"Xor", needs::Xor(2)}, LocalTensor<int16_t>(dst.address_), extent, exclusive_or, a, b);
}

}  // namespace AscendC::emu::formulas

namespace AscendC {

ASCEMU_ELEMENTWISE(Floor, floor<float>, .works_in_place = true)
ASCEMU_ELEMENTWISE(Ceil, ceil<float>, .works_in_place = true)
ASCEMU_ELEMENTWISE(Round, rint<float>, .works_in_place = true)
ASCEMU_ELEMENTWISE(Trunc, trunc<float>, .works_in_place = true)
ASCEMU_ELEMENTWISE(Frac, fraction)
ASCEMU_ELEMENTWISE(Sign, sign)
ASCEMU_OF_TWO_TENSORS(Fmod, emu::formulas::run({"Fmod", emu::needs::Fmod(bytes)}, dst, extent, emu::formulas::remainder,
                                               src0, src1))
ASCEMU_OF_TWO_TENSORS(Xor, emu::formulas::run_xor(dst, src0, src1, extent))

// These need none of their scratch.
#define ASCEMU_CLAMP(Name, Bound)                                                                                  \
    template <class T, bool = false>                                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T bound, uint32_t count)                 \
    {                                                                                                              \
        emu::formulas::require_floats<T>();                                                                        \
        Bound<T>(dst, src, bound, count);                                                                          \
    }                                                                                                              \
    template <class T, bool = false>                                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, const T bound,    \
              uint32_t count)                                                                                      \
    {                                                                                                              \
        Name(dst, src, bound, count);                                                                              \
    }
ASCEMU_CLAMP(ClampMax, Mins)
ASCEMU_CLAMP(ClampMin, Maxs)
#undef ASCEMU_CLAMP

// Only for a destination of halves is it more exact than the basic call.
template <class T, class U, bool = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U scalar, const LocalTensor<uint8_t>& scratch,
          uint32_t count)
{
    using emu::formulas::Floats;
    if constexpr (std::is_same_v<T, half> && std::is_same_v<U, half>) {
        auto formula = [=](Floats sum, Floats x) { return std::move(sum) + std::move(x) * float(scalar); };
        emu::formulas::run({"Axpy", emu::needs::Axpy(2), true}, dst, {scratch, count}, formula, dst, src);
    } else {
        Axpy<T, U>(dst, src, scalar, count);
    }
}

}  // namespace AscendC
