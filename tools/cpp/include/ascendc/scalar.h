// Helpers for scalar code.
#pragma once
#include <stdlib.h>

#include "types.h"

// Kernels may call abs and sqrt with no #include. <math.h> is slow to compile.
extern "C" double sqrt(double) noexcept;
// As on the device, a float gives a float. It is a template so that <math.h> may declare its own.
template <class T>
T sqrt(T x) requires std::is_same_v<T, float>
{
    return sqrt(double(x));
}

namespace AscendC {

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }

template <int BIT>
int64_t GetBitCount(uint64_t word)
{
    return BIT ? bcnt1(word) : bcnt0(word);
}

template <int BIT>
int64_t GetSFFValue(uint64_t word)
{
    return BIT ? sff1(word) : sff0(word);
}

inline int64_t CountLeadingZero(uint64_t word) { return clz(word); }
inline int64_t CountBitsCntSameAsSignBit(int64_t word) { return sflbits(word); }

template <class From, class To, RoundMode MODE>
To Cast(std::type_identity_t<From> value)
{
    using enum RoundMode;
    static_assert(
        std::is_same_v<From, float> &&
            (std::is_same_v<To, half> ? MODE == CAST_ODD
                                      : std::is_same_v<To, int32_t> && CAST_RINT <= MODE && MODE <= CAST_ROUND),
        "a scalar Cast takes float to half with CAST_ODD, or to int32_t with CAST_RINT, _FLOOR, _CEIL or _ROUND");
    if constexpr (MODE == CAST_ODD) return conv_f322f16o(value);
    else if constexpr (MODE == CAST_RINT) return conv_f322s32r(value);
    else if constexpr (MODE == CAST_FLOOR) return conv_f322s32f(value);
    else if constexpr (MODE == CAST_CEIL) return conv_f322s32c(value);
    else return conv_f322s32a(value);
}

inline bfloat16_t Cast(float value)
{
    emu::require_scalar_type<bfloat16_t>();
    return value;
}

inline float Cast(bfloat16_t value)
{
    emu::require_scalar_type<bfloat16_t>();
    return value;
}

// The older names.
template <int BIT>
int64_t ScalarGetCountOfValue(uint64_t word)
{
    return GetBitCount<BIT>(word);
}

template <int BIT>
int64_t ScalarGetSFFValue(uint64_t word)
{
    return GetSFFValue<BIT>(word);
}

template <class From, class To, RoundMode MODE>
To ScalarCast(std::type_identity_t<From> value)
{
    return Cast<From, To, MODE>(value);
}

inline int64_t ScalarCountLeadingZero(uint64_t word) { return clz(word); }
inline bfloat16_t ToBfloat16(float value) { return Cast(value); }
inline float ToFloat(bfloat16_t value) { return Cast(value); }

template <class T>
constexpr uint64_t GetScalarBitcodeValue(T value)
{
    return emu::to_bits(value);
}

}  // namespace AscendC
