// AscendC::Simt: the SIMT API under Ascend C's names.
#pragma once
#include "../asc_simt.h"

namespace AscendC::Simt {

using Dim3 = ::dim3;
using ::printf;

template <auto FUNCTION, class... T>
void VF_CALL(Dim3 threads, T&&... arguments)
{
    cce::async_invoke<FUNCTION>(threads, arguments...);
}

template <int32_t AXIS = 0>
uint32_t GetThreadIdx()
{
    return AXIS == 0 ? threadIdx.x : AXIS == 1 ? threadIdx.y : threadIdx.z;
}

template <int32_t AXIS = 0>
uint32_t GetThreadNum()
{
    return AXIS == 0 ? blockDim.x : AXIS == 1 ? blockDim.y : blockDim.z;
}

inline int32_t GetWarpSize() { return warpSize; }
inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }

#define ASCEMU_ALIAS(name, function) \
    auto name(auto... arguments) { return function(arguments...); }
inline void ThreadBarrier() { asc_syncthreads(); }
inline void ThreadFence() { asc_threadfence(); }
ASCEMU_ALIAS(PRINTF, printf)
ASCEMU_ALIAS(AtomicAdd, atomicAdd) ASCEMU_ALIAS(AtomicSub, atomicSub) ASCEMU_ALIAS(AtomicExch, atomicExch)
ASCEMU_ALIAS(AtomicMax, atomicMax) ASCEMU_ALIAS(AtomicMin, atomicMin) ASCEMU_ALIAS(AtomicInc, atomicInc)
ASCEMU_ALIAS(AtomicDec, atomicDec) ASCEMU_ALIAS(AtomicCas, atomicCAS) ASCEMU_ALIAS(AtomicAnd, atomicAnd)
ASCEMU_ALIAS(AtomicOr, atomicOr) ASCEMU_ALIAS(AtomicXor, atomicXor)
ASCEMU_ALIAS(WarpAllSync, asc_all) ASCEMU_ALIAS(WarpAnySync, asc_any) ASCEMU_ALIAS(WarpBallotSync, asc_ballot)
ASCEMU_ALIAS(WarpActiveMask, asc_activemask) ASCEMU_ALIAS(WarpShflSync, asc_shfl)
ASCEMU_ALIAS(WarpShflUpSync, asc_shfl_up) ASCEMU_ALIAS(WarpShflDownSync, asc_shfl_down)
ASCEMU_ALIAS(WarpShflXorSync, asc_shfl_xor) ASCEMU_ALIAS(WarpReduceAddSync, asc_reduce_add)
ASCEMU_ALIAS(WarpReduceMaxSync, asc_reduce_max) ASCEMU_ALIAS(WarpReduceMinSync, asc_reduce_min)
ASCEMU_ALIAS(Brev, __brev) ASCEMU_ALIAS(Clz, __clz) ASCEMU_ALIAS(Popc, __popc) ASCEMU_ALIAS(Ffs, __ffs)
ASCEMU_ALIAS(BytePerm, __byte_perm)
#undef ASCEMU_ALIAS

#define ASCEMU_MATHS(name, function) \
    template <class T>               \
    T name(T x, auto... more) { return T(function(x, more...)); }
ASCEMU_MATHS(Round, roundf) ASCEMU_MATHS(Rint, rintf) ASCEMU_MATHS(Floor, floorf) ASCEMU_MATHS(Ceil, ceilf)
ASCEMU_MATHS(Trunc, truncf) ASCEMU_MATHS(NearbyInt, nearbyintf) ASCEMU_MATHS(Fdim, fdimf) ASCEMU_MATHS(Mod, fmodf)
ASCEMU_MATHS(Remainder, remainderf) ASCEMU_MATHS(CopySign, copysignf) ASCEMU_MATHS(Ldexp, ldexpf)
ASCEMU_MATHS(Sin, sinf) ASCEMU_MATHS(Cos, cosf) ASCEMU_MATHS(Tan, tanf) ASCEMU_MATHS(Sinh, sinhf)
ASCEMU_MATHS(Cosh, coshf) ASCEMU_MATHS(Tanh, tanhf) ASCEMU_MATHS(Asin, asinf) ASCEMU_MATHS(Acos, acosf)
ASCEMU_MATHS(Atan, atanf) ASCEMU_MATHS(Atan2, atan2f) ASCEMU_MATHS(Asinh, asinhf) ASCEMU_MATHS(Acosh, acoshf)
ASCEMU_MATHS(Atanh, atanhf) ASCEMU_MATHS(Sinpi, sinpif) ASCEMU_MATHS(Cospi, cospif) ASCEMU_MATHS(Tanpi, tanpif)
ASCEMU_MATHS(Exp, expf) ASCEMU_MATHS(Exp2, exp2f) ASCEMU_MATHS(Exp10, exp10f) ASCEMU_MATHS(Expm1, expm1f)
ASCEMU_MATHS(Log, logf) ASCEMU_MATHS(Log2, log2f) ASCEMU_MATHS(Log10, log10f) ASCEMU_MATHS(Log1p, log1pf)
ASCEMU_MATHS(Sqrt, sqrtf) ASCEMU_MATHS(Rsqrt, rsqrtf) ASCEMU_MATHS(Cbrt, cbrtf) ASCEMU_MATHS(Rcbrt, rcbrtf)
ASCEMU_MATHS(Pow, powf) ASCEMU_MATHS(Hypot, hypotf) ASCEMU_MATHS(Erf, erff) ASCEMU_MATHS(Erfc, erfcf)
ASCEMU_MATHS(Tgamma, tgammaf) ASCEMU_MATHS(Lgamma, lgammaf) ASCEMU_MATHS(Normcdf, normcdff)
#undef ASCEMU_MATHS

template <class T>
void Sincos(T x, T& sine, T& cosine)
{
    sine = Sin(x), cosine = Cos(x);
}

template <class T>
T Abs(T x)
{
    if constexpr (std::is_integral_v<T>) return x < 0 ? -x : x;
    else return T(fabsf(x));
}

template <class T>
T Max(T x, T y)
{
    return x < y || x != x ? y : x;
}

template <class T>
T Min(T x, T y)
{
    return y < x || x != x ? y : x;
}

template <class T>
T Fma(T x, T y, T z)
{
    return T(fmal(float(x), float(y), float(z)));
}

inline float Fma(float x, float y, float z) { return fmaf(x, y, z); }
bool IsNan(auto x) { return isnan(float(x)); }
bool IsInf(auto x) { return isinf(float(x)); }
bool IsFinite(auto x) { return isfinite(float(x)); }

template <class T>
T MulHi(T x, T y)
{
    return std::conditional_t<std::is_signed_v<T>, __int128, __uint128_t>(x) * y >> 8 * sizeof(T);
}

// A division by a constant, for which the host has worked out the two numbers.
template <class T>
T UintDiv(T dividend, T magic, T shift)
{
    return (MulHi(dividend, magic) + dividend) >> shift;
}

}  // namespace AscendC::Simt
