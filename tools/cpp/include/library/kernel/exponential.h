// Logarithms, powers, and the exponential by its Taylor series.
// Provides: Log Log2 Log10 Power Exp<2>(3) Exp<3>(3) Exp(4)
#pragma once
#include "library/kernel/elementwise.h"

namespace AscendC::emu::formulas {

inline Floats binary_logarithm(Floats x) { return ln(std::move(x)) * 1.44269504f; }

template <class T>
Values<T> decimal_logarithm(Values<T> x) { return ln(std::move(x)) * T(0.43429448f); }

// The series is for the fraction only. Past 200 either way the result is 0 or infinite.
template <int TERMS>
Floats taylor_exp(Floats x)
{
    if (!TERMS) return exp(std::move(x));
    x = clamp(std::move(x), -200, 200);
    Floats whole = floor(x);
    x = std::move(x) - whole;
    Floats sum = x * (1.f / max(TERMS, 1)) + 1;
    for (int term = TERMS - 1; term > 0; --term) sum = std::move(sum) * x * (1.f / term) + 1;
    return exp(std::move(whole)) * std::move(sum);
}

// exp(y * ln |x|), with the signs and special cases of C's pow.
inline Floats power(Floats x, Floats y)
{
    Floats log = ln(abs(x));
    Floats size = zero_unless(is_nonzero(y), log * y);
    size = exp(zero_unless(is_nonzero(log), std::move(size)));
    Flags is_finite = is_below(abs(std::move(log)), 1000);

    // From 2^24 on, infinity included, every exponent is even.
    y = clamp(std::move(y), -0x1p24f, 0x1p24f);
    Flags is_negative = has_sign(std::move(x));
    Flags is_root = is_nonzero(y - trunc(y)) * is_negative;
    Ints not_a_number = std::move(is_finite) * is_root * INT32_MAX;
    size = Floats(larger(Ints(std::move(size)), std::move(not_a_number)));
    return negated_if_odd((std::move(is_negative) - std::move(is_root)) * to_int(std::move(y)), std::move(size));
}

inline Flags differs(Ints a, int32_t b)
{
    Ints sign = clamp(std::move(a) - b, -1, 1);
    return sign * sign;
}

// By squaring, for `bits` bits of the exponent. Products wrap. A negative exponent gives 0, unless the base is 1 or -1.
inline Ints whole_power(Ints base, Ints exponent, int bits)
{
    Ints result = 1 - differs(base, 1) * differs(base, -1) * (exponent >> 31);
    for (int bit = 0; bit < bits; ++bit) {
        if (bit) base = base * base;
        result = std::move(result) * ((base - 1) * (exponent << (31 - bit) >> 31) + 1);
    }
    return result;
}

template <class T>
void run_power(const LocalTensor<T>& dst, Source<PrimT<T>> base, Source<PrimT<T>> exponent, const Extent& extent)
{
    static_assert(SupportType<PrimT<T>, half, float, int32_t>(), "on A2, Power takes half, float or int32_t");
    constexpr bool is_integer = std::is_integral_v<PrimT<T>>;
    Elementwise call{"Power", needs::Power(base.is_scalar || exponent.is_scalar, is_integer, sizeof(PrimT<T>))};
    // Hosts often ask about two tensors, whichever form the kernel calls.
    call.need.least = needs::Power(false, is_integer, sizeof(PrimT<T>)).least;
    if constexpr (is_integer) {
        int bits = exponent.is_scalar ? 32 - __builtin_clz(max(exponent.scalar, 0) | 1) : 31;
        auto formula = [=](Ints x, Ints y) { return whole_power(std::move(x), std::move(y), bits); };
        run_as<int32_t>(call, dst, extent, formula, base, exponent);
    } else {
        run_as<float>(call, dst, extent, power, base, exponent);
    }
}

}  // namespace AscendC::emu::formulas

namespace AscendC {

// These two take no scratch.
#define ASCEMU_LOGARITHM(Name, formula)                                                                  \
    template <class T, bool = false>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)                      \
    {                                                                                                    \
        emu::formulas::run_narrow({#Name, {}, true}, dst, count, emu::formulas::formula<PrimT<T>>, src); \
    }                                                                                                    \
    template <class T, bool = false>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src)                                      \
    {                                                                                                    \
        Name<T>(dst, src, src.GetSize());                                                                \
    }
ASCEMU_LOGARITHM(Log, ln)
ASCEMU_LOGARITHM(Log10, decimal_logarithm)
#undef ASCEMU_LOGARITHM

ASCEMU_ELEMENTWISE(Log2, binary_logarithm, .works_in_place = true)
ASCEMU_OF_ONE_TENSOR(Exp, (uint8_t TERMS, bool REUSES = false), taylor_exp<TERMS>,
                     .need = emu::needs::reusing(emu::needs::Exp(bytes), bytes, REUSES), .works_in_place = !TERMS,
                     .spoils_source = REUSES && bytes == 4)

#define ASCEMU_POWER(Base, Exponent)                                                 \
    ASCEMU_CALL(Power, (bool = false), (const Base& base, const Exponent& exponent), \
                emu::formulas::run_power(dst, base, exponent, extent))
ASCEMU_POWER(LocalTensor<T>, LocalTensor<T>)
ASCEMU_POWER(LocalTensor<T>, T)
ASCEMU_POWER(T, LocalTensor<T>)
#undef ASCEMU_POWER

}  // namespace AscendC
