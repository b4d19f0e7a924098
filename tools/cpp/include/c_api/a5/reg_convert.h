// The C API's conversions on registers. A name is made of the two types, the rounding, `_sat` if it saturates, and
// `_v2` to `_v4` if the narrower type uses the second to fourth lane of each group: asc_float2half_rn_sat_v2.
#pragma once
#include "ascendc/a5/reg/vectors.h"
#include "c_api/system.h"

#define ASCEMU_PART(name, To, From, ROUNDING, SATURATES, PART)                                  \
    template <class Mask>                                                                       \
    void name(vector_##To& dst, const vector_##From& src, const Mask& mask)                     \
    {                                                                                           \
        asc_emu::convert<AscendC::RoundMode::CAST_##ROUNDING, SATURATES, PART>(dst, src, mask); \
    }
#define ASCEMU_PARTS1(name, ...) ASCEMU_PART(name, __VA_ARGS__, 0)
#define ASCEMU_PARTS2(name, ...) ASCEMU_PARTS1(name, __VA_ARGS__) ASCEMU_PART(name##_v2, __VA_ARGS__, 1)
#define ASCEMU_PARTS4(name, ...) \
    ASCEMU_PARTS2(name, __VA_ARGS__) ASCEMU_PART(name##_v3, __VA_ARGS__, 2) ASCEMU_PART(name##_v4, __VA_ARGS__, 3)
#define ASCEMU_PLAIN(name, parts, ...) ASCEMU_PARTS##parts(name, __VA_ARGS__, false)
#define ASCEMU_SATURATING(name, parts, ...) \
    ASCEMU_PLAIN(name, parts, __VA_ARGS__) ASCEMU_PARTS##parts(name##_sat, __VA_ARGS__, true)
#define ASCEMU_ROUNDING(FORMS, name, ...)                                     \
    FORMS(name##_rn, __VA_ARGS__, RINT) FORMS(name##_rna, __VA_ARGS__, ROUND) \
    FORMS(name##_rd, __VA_ARGS__, FLOOR) FORMS(name##_ru, __VA_ARGS__, CEIL) FORMS(name##_rz, __VA_ARGS__, TRUNC)

ASCEMU_PLAIN(asc_int4x22int16, 4, s16, s4x2, NONE)
ASCEMU_PLAIN(asc_int4x22half, 4, f16, s4x2, NONE)
ASCEMU_PLAIN(asc_int4x22bfloat16, 4, bf16, s4x2, NONE)
ASCEMU_PLAIN(asc_int82int16, 2, s16, s8, NONE)
ASCEMU_PLAIN(asc_int82int32, 4, s32, s8, NONE)
ASCEMU_PLAIN(asc_int82half, 2, f16, s8, NONE)
ASCEMU_PLAIN(asc_uint82uint16, 2, u16, u8, NONE)
ASCEMU_PLAIN(asc_uint82uint32, 4, u32, u8, NONE)
ASCEMU_PLAIN(asc_uint82half, 2, f16, u8, NONE)
ASCEMU_PLAIN(asc_int162int32, 2, s32, s16, NONE)
ASCEMU_PLAIN(asc_int162uint32, 2, u32, s16, NONE)
ASCEMU_PLAIN(asc_int162float, 2, f32, s16, NONE)
ASCEMU_PLAIN(asc_uint162uint32, 2, u32, u16, NONE)
ASCEMU_PLAIN(asc_int322int64, 2, s64, s32, NONE)
ASCEMU_PLAIN(asc_e2m1x22bfloat16, 4, bf16, f4e2m1x2, NONE)
ASCEMU_PLAIN(asc_e1m2x22bfloat16, 4, bf16, f4e1m2x2, NONE)
ASCEMU_PLAIN(asc_e4m32float, 4, f32, f8e4m3, NONE)
ASCEMU_PLAIN(asc_e5m22float, 4, f32, f8e5m2, NONE)
ASCEMU_PLAIN(asc_hif82float, 4, f32, hif8, NONE)
ASCEMU_PLAIN(asc_hif82half, 2, f16, hif8, NONE)
ASCEMU_PLAIN(asc_half2float, 2, f32, f16, NONE)
ASCEMU_PLAIN(asc_bfloat162float, 2, f32, bf16, NONE)

ASCEMU_SATURATING(asc_int162uint8, 2, u8, s16, NONE)
ASCEMU_SATURATING(asc_uint162uint8, 2, u8, u16, NONE)
ASCEMU_SATURATING(asc_int322uint8, 4, u8, s32, NONE)
ASCEMU_SATURATING(asc_int322int16, 2, s16, s32, NONE)
ASCEMU_SATURATING(asc_int322uint16, 2, u16, s32, NONE)
ASCEMU_SATURATING(asc_uint322uint8, 4, u8, u32, NONE)
ASCEMU_SATURATING(asc_uint322int16, 2, s16, u32, NONE)
ASCEMU_SATURATING(asc_uint322uint16, 2, u16, u32, NONE)
ASCEMU_SATURATING(asc_int642int32, 2, s32, s64, NONE)
ASCEMU_SATURATING(asc_float2half_ro, 2, f16, f32, ODD)
ASCEMU_SATURATING(asc_float2e4m3_rn, 4, f8e4m3, f32, RINT)
ASCEMU_SATURATING(asc_float2e5m2_rn, 4, f8e5m2, f32, RINT)
ASCEMU_SATURATING(asc_float2hif8_rna, 4, hif8, f32, ROUND)
ASCEMU_SATURATING(asc_float2hif8_rh, 4, hif8, f32, HYBRID)
ASCEMU_SATURATING(asc_half2hif8_rna, 2, hif8, f16, ROUND)
ASCEMU_SATURATING(asc_half2hif8_rh, 2, hif8, f16, HYBRID)

ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_int162half, 1, f16, s16)
ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_int322float, 1, f32, s32)
ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_int642float, 2, f32, s64)
ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_half2int32, 2, s32, f16)
ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_half2bfloat16, 1, bf16, f16)
ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_bfloat162e2m1x2, 4, f4e2m1x2, bf16)
ASCEMU_ROUNDING(ASCEMU_PLAIN, asc_bfloat162e1m2x2, 4, f4e1m2x2, bf16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_half2int4x2, 4, s4x2, f16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_half2int8, 2, s8, f16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_half2uint8, 2, u8, f16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_half2int16, 1, s16, f16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_bfloat162half, 1, f16, bf16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_bfloat162int32, 2, s32, bf16)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_float2half, 2, f16, f32)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_float2bfloat16, 2, bf16, f32)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_float2int16, 2, s16, f32)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_float2int32, 1, s32, f32)
ASCEMU_ROUNDING(ASCEMU_SATURATING, asc_float2int64, 2, s64, f32)

#undef ASCEMU_PART
#undef ASCEMU_PARTS1
#undef ASCEMU_PARTS2
#undef ASCEMU_PARTS4
#undef ASCEMU_PLAIN
#undef ASCEMU_SATURATING
#undef ASCEMU_ROUNDING

#define ASCEMU_TO_WHOLE(name, rounding)                      \
    template <asc_emu::IsVector V>                           \
    void name(V& dst, const V& src, const vector_bool& mask) \
    {                                                        \
        vtrc(dst, src, rounding, mask, MODE_ZEROING);        \
    }
ASCEMU_TO_WHOLE(asc_rint, ROUND_R)
ASCEMU_TO_WHOLE(asc_round, ROUND_A)
ASCEMU_TO_WHOLE(asc_floor, ROUND_F)
ASCEMU_TO_WHOLE(asc_ceil, ROUND_C)
ASCEMU_TO_WHOLE(asc_trunc, ROUND_Z)
#undef ASCEMU_TO_WHOLE
