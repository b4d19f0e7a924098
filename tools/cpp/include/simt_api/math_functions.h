// The maths of threads. C's functions are the host's, and the chip's last bits are not published.
#pragma once
#include <math.h>
#include <stdlib.h>

#include "device_types.h"
#include "math_constants.h"

// As templates, these give way to a C library that has the name too.
#define ASCEMU_MATHS(name, formula) \
    template <class = void>         \
    float name(float x) { return formula; }
ASCEMU_MATHS(rsqrtf, 1 / sqrt(double(x)))
ASCEMU_MATHS(rcbrtf, 1 / cbrt(double(x)))
ASCEMU_MATHS(sinpif, x == truncf(x) && isfinite(x) ? copysignf(0, x) : sin(M_PI * fmod(double(x), 2)))
ASCEMU_MATHS(cospif, fabsf(fmodf(x, 1)) == 0.5f ? 0 : cos(M_PI * fmod(double(x), 2)))
ASCEMU_MATHS(tanpif, double(sinpif(x)) / cospif(x))
ASCEMU_MATHS(normcdff, erfc(-x * M_SQRT1_2) / 2)
#undef ASCEMU_MATHS

inline float fdividef(float x, float y) { return x / y; }
inline float rhypotf(float x, float y) { return 1 / hypot(double(x), double(y)); }
inline float norm4df(float a, float b, float c, float d) { return hypot(hypot(double(a), b), hypot(double(c), d)); }
inline float norm3df(float a, float b, float c) { return norm4df(a, b, c, 0); }
inline float rnorm4df(float a, float b, float c, float d) { return 1 / norm4df(a, b, c, d); }
inline float rnorm3df(float a, float b, float c) { return rnorm4df(a, b, c, 0); }

// A store of the C library's would not be seen, so dialect/threads.py sends these calls here.
namespace ascemu::simt {
inline void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }

inline float modff(float x, float* whole)
{
    float own, rest = ::modff(x, &own);
    return *whole = own, rest;
}

inline float frexpf(float x, int* exponent)
{
    int own;
    float fraction = ::frexpf(x, &own);
    return *exponent = own, fraction;
}

inline float remquof(float x, float y, int* quotient)
{
    int own = 0;
    float rest = ::remquof(x, y, &own);
    return *quotient = own, rest;
}
}  // namespace ascemu::simt

template <class T>
void sincospif(float x, T* sine, T* cosine)
{
    *sine = sinpif(x), *cosine = cospif(x);
}

inline long long llmax(long long x, long long y) { return max(x, y); }
inline long long llmin(long long x, long long y) { return min(x, y); }
inline unsigned long long ullmax(unsigned long long x, unsigned long long y) { return max(x, y); }
inline unsigned long long ullmin(unsigned long long x, unsigned long long y) { return min(x, y); }
inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }
inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }

template <class T>
int __popc(T x)
{
    return __builtin_popcountll(std::make_unsigned_t<T>(x));
}

template <class T>
int __clz(T x)
{
    return clz(std::make_unsigned_t<T>(x)) - (64 - 8 * sizeof x);
}

template <class T>
int __ffs(T x)
{
    return __builtin_ffsll(x);
}

template <class T>
T __brev(T x)
{
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < 8 * sizeof x; ++bit) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

inline int __mulhi(int x, int y) { return int64_t(x) * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return uint64_t(x) * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return __int128(x) * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t(x) * y >> 64; }
inline long long __mul_i32toi64(int x, int y) { return int64_t(x) * y; }
inline int __mul24(int x, int y) { return int64_t(x << 8 >> 8) * (y << 8 >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline unsigned __sad(int x, int y, unsigned z) { return llabs(int64_t(x) - y) + z; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return llabs(int64_t(x) - y) + z; }
inline int __hadd(int x, int y) { return (int64_t(x) + y) >> 1; }
inline int __rhadd(int x, int y) { return (int64_t(x) + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t(x) + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t(x) + y + 1) >> 1; }

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    unsigned result = 0;
    for (int at = 0; at < 4; ++at) result |= ((uint64_t(y) << 32 | x) >> 8 * (selector >> 4 * at & 7) & 0xff) << 8 * at;
    return result;
}
