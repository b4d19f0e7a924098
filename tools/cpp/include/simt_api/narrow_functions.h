// What asc_fp16.h and asc_bf16.h have in common: functions of a 16-bit float, or of a pair, that go through f32.
// The vendor has no header of this name.
#pragma once
#include "asc_simt.h"

namespace ascemu::simt {

template <class T>
concept Short = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

template <class T>
struct alignas(4) Pair {
    T x, y;

    friend Pair operator+(const Pair& a, const Pair& b) { return {T(a.x + b.x), T(a.y + b.y)}; }
    friend Pair operator-(const Pair& a, const Pair& b) { return {T(a.x - b.x), T(a.y - b.y)}; }
    friend Pair operator*(const Pair& a, const Pair& b) { return {T(a.x * b.x), T(a.y * b.y)}; }
    friend Pair operator/(const Pair& a, const Pair& b) { return {T(a.x / b.x), T(a.y / b.y)}; }
    friend Pair operator-(const Pair& a) { return {T(-a.x), T(-a.y)}; }
    friend bool operator==(const Pair& a, const Pair& b) { return a.x == b.x && a.y == b.y; }
    // For atomics, which take each half by itself.
    friend Pair max(Pair a, Pair b) { return {::max(a.x, b.x), ::max(a.y, b.y)}; }
    friend Pair min(Pair a, Pair b) { return {::min(a.x, b.x), ::min(a.y, b.y)}; }
};

// Rounded once: to odd in f32, and then to its own type.
template <class T>
T fused(float a, float b, float c)
{
    long double exact = (long double)a * b + c;
    float near = exact;
    if (near != exact && isfinite(near) && !(__float_as_uint(near) & 1)) near = nexttowardf(near, exact);
    return T(near);
}

}  // namespace ascemu::simt

#define ASCEMU_SHORT template <ascemu::simt::Short T, class Pair = ascemu::simt::Pair<T>>
#define ASCEMU_PAIR const ascemu::simt::Pair<T>&

#define ASCEMU_UNARY(one, two, formula)                                  \
    ASCEMU_SHORT T one(const T& a) { float x = a; return T(formula); }   \
    ASCEMU_SHORT Pair two(ASCEMU_PAIR a) { return {one(a.x), one(a.y)}; }
#define ASCEMU_NAMED(name) ASCEMU_UNARY(h##name, h2##name, name##f(x))
ASCEMU_NAMED(cos) ASCEMU_NAMED(sin) ASCEMU_NAMED(tanh) ASCEMU_NAMED(exp) ASCEMU_NAMED(exp2) ASCEMU_NAMED(exp10)
ASCEMU_NAMED(log) ASCEMU_NAMED(log2) ASCEMU_NAMED(log10) ASCEMU_NAMED(sqrt) ASCEMU_NAMED(rsqrt) ASCEMU_NAMED(floor)
ASCEMU_NAMED(rint) ASCEMU_NAMED(ceil) ASCEMU_NAMED(trunc)
ASCEMU_UNARY(hrcp, h2rcp, 1 / x) ASCEMU_UNARY(__habs, __habsx2, fabsf(x)) ASCEMU_UNARY(__hneg, __hnegx2, -x)

#define ASCEMU_BINARY(one, two, formula)                                                    \
    ASCEMU_SHORT T one(const T& a, const T& b) { float x = a, y = b; return T(formula); }   \
    ASCEMU_SHORT Pair two(ASCEMU_PAIR a, ASCEMU_PAIR b) { return {one(a.x, b.x), one(a.y, b.y)}; }
ASCEMU_BINARY(__hadd, __haddx2, x + y) ASCEMU_BINARY(__hsub, __hsubx2, x - y)
ASCEMU_BINARY(__hmul, __hmulx2, x * y) ASCEMU_BINARY(__hdiv, __hdivx2, x / y)
ASCEMU_BINARY(__hmax, __hmaxx2, fmaxf(x, y)) ASCEMU_BINARY(__hmin, __hminx2, fminf(x, y))
ASCEMU_BINARY(__hmax_nan, __hmaxx2_nan, isunordered(x, y) ? NAN : fmaxf(x, y))
ASCEMU_BINARY(__hmin_nan, __hminx2_nan, isunordered(x, y) ? NAN : fminf(x, y))

#define ASCEMU_TEST(name, formula)                                                                             \
    ASCEMU_SHORT bool __h##name(const T& a, const T& b) { float x = a, y = b; return formula; }                \
    ASCEMU_SHORT unsigned __h##name##x2_mask(ASCEMU_PAIR a, ASCEMU_PAIR b)                                     \
    {                                                                                                          \
        return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);                              \
    }                                                                                                          \
    ASCEMU_SHORT bool __hb##name##x2(ASCEMU_PAIR a, ASCEMU_PAIR b) { return __h##name##x2_mask(a, b) == ~0u; } \
    ASCEMU_SHORT Pair __h##name##x2(ASCEMU_PAIR a, ASCEMU_PAIR b)                                              \
    {                                                                                                          \
        return {T(__h##name(a.x, b.x)), T(__h##name(a.y, b.y))};                                               \
    }
#define ASCEMU_TESTS(name, sign) \
    ASCEMU_TEST(name, !isunordered(x, y) && x sign y) ASCEMU_TEST(name##u, isunordered(x, y) || x sign y)
ASCEMU_TESTS(eq, ==) ASCEMU_TESTS(ne, !=) ASCEMU_TESTS(lt, <)
ASCEMU_TESTS(le, <=) ASCEMU_TESTS(gt, >) ASCEMU_TESTS(ge, >=)

ASCEMU_SHORT bool __hisnan(const T& a) { return isnan(float(a)); }
ASCEMU_SHORT bool __hisinf(const T& a) { return isinf(float(a)); }
ASCEMU_SHORT T __hfma(const T& a, const T& b, const T& c) { return ascemu::simt::fused<T>(a, b, c); }
ASCEMU_SHORT Pair __hfmax2(ASCEMU_PAIR a, ASCEMU_PAIR b, ASCEMU_PAIR c)
{
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
ASCEMU_SHORT float __low2float(ASCEMU_PAIR a) { return a.x; }
ASCEMU_SHORT float __high2float(ASCEMU_PAIR a) { return a.y; }
ASCEMU_SHORT Pair __lowhigh2highlow(ASCEMU_PAIR a) { return {a.y, a.x}; }

#undef ASCEMU_UNARY
#undef ASCEMU_NAMED
#undef ASCEMU_BINARY
#undef ASCEMU_TEST
#undef ASCEMU_TESTS
#undef ASCEMU_SHORT
#undef ASCEMU_PAIR

// The functions that have a type in their name.
#define ASCEMU_SHORT_FLOAT(name, T, Two)                                                              \
    ASCEMU_WITH_INTEGERS(name, T)                                                                     \
    ASCEMU_CONVERSION(__float2##name, T, float)                                                       \
    inline T __float2##name(float x) { return T(x); }                                                 \
    inline float __##name##2float(const T& x) { return x; }                                           \
    inline T __ushort_as_##name(unsigned short bits) { return __builtin_bit_cast(T, bits); }          \
    inline Two make_##name##2(const T& x, const T& y) { return {x, y}; }                              \
    inline Two __halves2##name##2(const T& x, const T& y) { return {x, y}; }                          \
    inline Two __floats2##name##2_rn(float x, float y) { return {T(x), T(y)}; }                       \
    inline Two __float22##name##2_rn(const float2& a) { return {T(a.x), T(a.y)}; }                    \
    inline float2 __##name##22float2(const Two& a) { return {a.x, a.y}; }                             \
    inline T __low2##name(const Two& a) { return a.x; }                                               \
    inline T __high2##name(const Two& a) { return a.y; }                                              \
    inline Two __low2##name##2(const Two& a) { return {a.x, a.x}; }                                   \
    inline Two __high2##name##2(const Two& a) { return {a.y, a.y}; }                                  \
    inline Two __lows2##name##2(const Two& a, const Two& b) { return {a.x, b.x}; }                    \
    inline Two __highs2##name##2(const Two& a, const Two& b) { return {a.y, b.y}; }
