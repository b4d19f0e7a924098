// Conversions under each of the SIMT API's ways to round. The vendor has no header of this name.
#pragma once
#include "device_types.h"

namespace ascemu::simt {

// By their suffixes: nearest even, toward zero, down, up, nearest away from zero, and odd.
enum class Rounding { rn, rz, rd, ru, rna, ro };

// A long double holds every value of the other types.
inline long double to_integer(long double x, Rounding how)
{
    long double low = __builtin_floorl(x), high = __builtin_ceill(x);
    switch (how) {
        case Rounding::rn: return __builtin_nearbyintl(x);
        case Rounding::rz: return __builtin_truncl(x);
        case Rounding::rd: return low;
        case Rounding::ru: return high;
        case Rounding::rna: return __builtin_roundl(x);
        default: return __builtin_fmodl(low, 2) ? low : high;
    }
}

// An integer is clamped, with NaN as 0. `saturates` does the same for a float.
template <class To, class From>
To converted(const From& from, Rounding how, bool saturates = false)
{
    long double x = static_cast<std::conditional_t<std::is_integral_v<From>, From, float>>(from);
    if constexpr (std::is_integral_v<To>) {
        constexpr To HIGH = std::make_unsigned_t<To>(-1) >> std::is_signed_v<To>;
        constexpr To LOW = std::is_signed_v<To> ? ~HIGH : 0;
        return x != x ? 0 : x >= HIGH ? HIGH : x <= LOW ? LOW : To(to_integer(x, how));
    } else if constexpr (std::is_same_v<To, From>) {
        return To(float(to_integer(x, how)));
    } else {
        constexpr bool IS_HALF = std::is_same_v<To, half>;
        constexpr int FRACTION = IS_HALF ? 10 : sizeof(To) == 2 ? 7 : 23, TOP = IS_HALF ? 15 : 127;
        long double greatest = __builtin_ldexpl(2 - __builtin_ldexpl(1, -FRACTION), TOP);
        if (x != x) return To(saturates ? 0.0f : __builtin_nanf(""));
        if (__builtin_isinf(x) || x == 0) return To(float(saturates && x ? __builtin_copysignl(greatest, x) : x));
        int exponent = max(__builtin_ilogbl(x), 1 - TOP) - FRACTION;
        long double rounded = __builtin_ldexpl(to_integer(__builtin_ldexpl(x, -exponent), how), exponent);
        if (__builtin_fabsl(rounded) <= greatest) return To(float(rounded));
        bool stays = saturates || how == Rounding::rz || how == Rounding::ro;
        stays |= how == (x < 0 ? Rounding::ru : Rounding::rd);
        return To(float(__builtin_copysignl(stays ? greatest : __builtin_infl(), x)));
    }
}

}  // namespace ascemu::simt

// These are templates only so that they cost nothing until they are used.
#define ASCEMU_ROUNDED(name, To, From, how)                                                                \
    template <class = void>                                                                                \
    To name##_##how(const From& x) { return ascemu::simt::converted<To>(x, ascemu::simt::Rounding::how); } \
    template <class = void>                                                                                \
    To name##_##how##_sat(const From& x) { return ascemu::simt::converted<To>(x, ascemu::simt::Rounding::how, true); }
#define ASCEMU_CONVERSION(name, To, From)                                                                    \
    ASCEMU_ROUNDED(name, To, From, rn) ASCEMU_ROUNDED(name, To, From, rz) ASCEMU_ROUNDED(name, To, From, rd) \
    ASCEMU_ROUNDED(name, To, From, ru) ASCEMU_ROUNDED(name, To, From, rna)
#define ASCEMU_BOTH_WAYS(a, A, b, B) ASCEMU_CONVERSION(__##a##2##b, B, A) ASCEMU_CONVERSION(__##b##2##a, A, B)
#define ASCEMU_WITH_INTEGERS(name, T)                                                     \
    ASCEMU_CONVERSION(__##name##2##name, T, T)                                            \
    ASCEMU_BOTH_WAYS(name, T, int, int) ASCEMU_BOTH_WAYS(name, T, uint, unsigned)         \
    ASCEMU_BOTH_WAYS(name, T, ll, long long) ASCEMU_BOTH_WAYS(name, T, ull, unsigned long long)
