// The C API's calls on the 950's vector registers. Each is one instruction; lanes that are masked off become zero.
#pragma once
#include <concepts>

#include "ascendc/a5/reg/dump.h"
#include "reg_convert.h"
#include "reg_moves.h"

using vector_int8_t = vector_s8;
using vector_int16_t = vector_s16;
using vector_int32_t = vector_s32;
using vector_int64_t = vector_s64;
using vector_uint8_t = vector_u8;
using vector_uint16_t = vector_u16;
using vector_uint32_t = vector_u32;
using vector_uint64_t = vector_u64;
using vector_half = vector_f16;
using vector_bfloat16_t = vector_bf16;
using vector_float = vector_f32;
using vector_hifloat8_t = vector_hif8;
using vector_fp8_e4m3fn_t = vector_f8e4m3;
using vector_fp8_e5m2_t = vector_f8e5m2;
using vector_fp8_e8m0_t = vector_f8e8m0;
using vector_fp4x2_e2m1_t = vector_f4e2m1x2;
using vector_fp4x2_e1m2_t = vector_f4e1m2x2;
using vector_int4x2_t = vector_s4x2;
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg = vector_address;

#define asc_create_mask_b8 pset_b8
#define asc_create_mask_b16 pset_b16
#define asc_create_mask_b32 pset_b32
#define asc_mem_bar mem_bar

// These two pass their arguments on, with some more. The first, a vector or a mask, tells the overloads apart.
#define ASCEMU_ON_VECTORS(name, intrinsic, ...)             \
    template <asc_emu::IsVector V, class... Rest>           \
    void name(V& dst, Rest&&... rest)                       \
    {                                                       \
        intrinsic(dst, rest... __VA_OPT__(, ) __VA_ARGS__); \
    }
#define ASCEMU_ON_MASKS(name, intrinsic, ...)               \
    template <class... Rest>                                \
    void name(vector_bool& dst, Rest&&... rest)             \
    {                                                       \
        intrinsic(dst, rest... __VA_OPT__(, ) __VA_ARGS__); \
    }
#define ASCEMU_ZEROED(name, intrinsic) ASCEMU_ON_VECTORS(name, intrinsic, MODE_ZEROING)
#define ASCEMU_WITH_VALUE(name, intrinsic, Value, last)                   \
    template <asc_emu::IsVector D, asc_emu::IsVector V>                   \
    void name(D& dst, const V& src, Value value, const vector_bool& mask) \
    {                                                                     \
        intrinsic(dst, src, value, mask, last);                           \
    }

ASCEMU_ZEROED(asc_abs, vabs)
ASCEMU_ZEROED(asc_neg, vneg)
ASCEMU_ZEROED(asc_not, vnot)
ASCEMU_ZEROED(asc_relu, vrelu)
ASCEMU_ZEROED(asc_exp, vexp)
ASCEMU_ZEROED(asc_ln, vln)
ASCEMU_ZEROED(asc_sqrt, vsqrt)
ASCEMU_ZEROED(asc_add, vadd)
ASCEMU_ZEROED(asc_sub, vsub)
ASCEMU_ZEROED(asc_mul, vmul)
ASCEMU_ZEROED(asc_div, vdiv)
ASCEMU_ZEROED(asc_max, vmax)
ASCEMU_ZEROED(asc_min, vmin)
ASCEMU_ZEROED(asc_and, vand)
ASCEMU_ZEROED(asc_or, vor)
ASCEMU_ZEROED(asc_xor, vxor)
ASCEMU_ZEROED(asc_shiftleft, vshl)
ASCEMU_ZEROED(asc_shiftright, vshr)
ASCEMU_ZEROED(asc_prelu, vprelu)
ASCEMU_ZEROED(asc_abs_sub, vabsdif)
ASCEMU_ZEROED(asc_madd, vmadd)
ASCEMU_ZEROED(asc_reduce_sum, vcadd)
ASCEMU_ZEROED(asc_reduce_max, vcmax)
ASCEMU_ZEROED(asc_reduce_min, vcmin)
ASCEMU_ZEROED(asc_reduce_sum_datablock, vcgadd)
ASCEMU_ZEROED(asc_reduce_max_datablock, vcgmax)
ASCEMU_ZEROED(asc_reduce_min_datablock, vcgmin)
ASCEMU_ZEROED(asc_pair_reduce_sum, vcpadd)

ASCEMU_WITH_VALUE(asc_add_scalar, vadds, asc_emu::Element<V>, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_mul_scalar, vmuls, asc_emu::Element<V>, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_max_scalar, vmaxs, asc_emu::Element<V>, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_min_scalar, vmins, asc_emu::Element<V>, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_leakyrelu, vlrelu, asc_emu::Element<V>, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_axpy, vaxpy, asc_emu::Element<V>, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_shiftleft_scalar, vshls, int16_t, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_shiftright_scalar, vshrs, int16_t, MODE_ZEROING)
ASCEMU_WITH_VALUE(asc_muls, vmulscvt, float, PART_EVEN)
ASCEMU_WITH_VALUE(asc_muls_v2, vmulscvt, float, PART_ODD)

ASCEMU_ON_VECTORS(asc_mull, vmull)
ASCEMU_ON_VECTORS(asc_exp_sub, vexpdif, PART_EVEN)
ASCEMU_ON_VECTORS(asc_exp_sub_v2, vexpdif, PART_ODD)
ASCEMU_ON_VECTORS(asc_select, vsel)
ASCEMU_ON_VECTORS(asc_copy, vmov, MODE_MERGING)
ASCEMU_ON_VECTORS(asc_duplicate, vdup, POS_LOWEST, MODE_ZEROING)
ASCEMU_ON_VECTORS(asc_squeeze, vsqz, MODE_NO_STORED)
ASCEMU_ON_VECTORS(asc_squeeze_with_status, vsqz, MODE_STORED)
ASCEMU_ON_VECTORS(asc_squeeze_v2, vsqz, MODE_STORED)
ASCEMU_ON_VECTORS(asc_unsqueeze, vusqz)
ASCEMU_ON_VECTORS(asc_frequency_histogram_bin0, dhistv2, Bin_N0)
ASCEMU_ON_VECTORS(asc_frequency_histogram_bin1, dhistv2, Bin_N1)
ASCEMU_ON_VECTORS(asc_cumulative_histogram_bin0, chistv2, Bin_N0)
ASCEMU_ON_VECTORS(asc_cumulative_histogram_bin1, chistv2, Bin_N1)

ASCEMU_ON_MASKS(asc_add, vaddc)
ASCEMU_ON_MASKS(asc_sub, vsubc)
ASCEMU_ON_MASKS(asc_addc, vaddcs)
ASCEMU_ON_MASKS(asc_subc, vsubcs)
ASCEMU_ON_MASKS(asc_not, pnot)
ASCEMU_ON_MASKS(asc_and, pand)
ASCEMU_ON_MASKS(asc_or, por)
ASCEMU_ON_MASKS(asc_xor, pxor)
ASCEMU_ON_MASKS(asc_select, psel)

template <class Source, class... Rest>
void asc_copy(vector_bool& dst, const Source& src, const Rest&... rest)
{
    if constexpr (asc_emu::IsVector<Source>) movvp(dst, src, rest...);
    else pmov(dst, src, rest...);
}

#define ASCEMU_PACKING(name, operation, half)   \
    ASCEMU_ON_VECTORS(name, v##operation, half) \
    ASCEMU_ON_MASKS(name, p##operation, half)
ASCEMU_PACKING(asc_pack, pack, LOWER)
ASCEMU_PACKING(asc_pack_v2, pack, HIGHER)
ASCEMU_PACKING(asc_pack_to_low, pack, LOWER)
ASCEMU_PACKING(asc_pack_to_high, pack, HIGHER)
ASCEMU_PACKING(asc_unpack_lower, unpack, LOWER)
ASCEMU_PACKING(asc_unpack_upper, unpack, HIGHER)
#undef ASCEMU_PACKING

#define ASCEMU_RELATION(name)                                                                                    \
    ASCEMU_ON_MASKS(asc_##name, vcmp_##name)                                                                     \
    template <asc_emu::IsVector V>                                                                               \
    void asc_##name##_scalar(vector_bool& dst, const V& src, asc_emu::Element<V> value, const vector_bool& mask) \
    {                                                                                                            \
        vcmps_##name(dst, src, value, mask);                                                                     \
    }
ASCEMU_RELATION(eq)
ASCEMU_RELATION(ne)
ASCEMU_RELATION(lt)
ASCEMU_RELATION(le)
ASCEMU_RELATION(gt)
ASCEMU_RELATION(ge)
#undef ASCEMU_RELATION

#define ASCEMU_OF_WIDTH(width)                            \
    ASCEMU_ON_MASKS(asc_intlv_##width, pintlv_##width)    \
    ASCEMU_ON_MASKS(asc_deintlv_##width, pdintlv_##width) \
    template <std::same_as<uint32_t> Count>               \
    vector_bool asc_update_mask_##width(Count& count)     \
    {                                                     \
        return plt_##width(count, POST_UPDATE);           \
    }
ASCEMU_OF_WIDTH(b8)
ASCEMU_OF_WIDTH(b16)
ASCEMU_OF_WIDTH(b32)
#undef ASCEMU_OF_WIDTH

// The chip counts the passes of the loops around each call, so the name must stand for the instruction itself.
#define asc_update_addr_reg_b8 vag_b8
#define asc_update_addr_reg_b16 vag_b16
#define asc_update_addr_reg_b32 vag_b32
#define asc_create_iter_reg_b8 vag_b8
#define asc_create_iter_reg_b16 vag_b16
#define asc_create_iter_reg_b32 vag_b32
#define asc_get_mask_spr_b16 movp_b16
#define asc_get_mask_spr_b32 movp_b32

#define ASCEMU_WEAVE(name, intrinsic)                                                             \
    template <asc_emu::IsVector V>                                                                \
    void name(V& dst0, V& dst1, const V& src0, const V& src1)                                     \
    {                                                                                             \
        using asc_emu::bits;                                                                      \
        static_assert(sizeof(asc_emu::Element<V>) < 8, #name " takes a type of 32 bits at most"); \
        intrinsic(bits(dst0), bits(dst1), bits(src0), bits(src1));                                \
    }
ASCEMU_WEAVE(asc_intlv, vintlv)
ASCEMU_WEAVE(asc_deintlv, vdintlv)
#undef ASCEMU_WEAVE

template <asc_emu::IsVector V>
void asc_duplicate_scalar(V& dst, asc_emu::Element<V> value)
{
    asc_emu::fill(dst, value);
}

template <asc_emu::IsVector V>
void asc_duplicate_scalar(V& dst, asc_emu::Element<V> value, const vector_bool& mask)
{
    asc_emu::fill(dst, value, mask, MODE_ZEROING);
}

template <asc_emu::IsVector V>
void asc_arange(V& dst, asc_emu::Element<V> first)
{
    vci(dst, first, INC_ORDER);
}

template <asc_emu::IsVector V>
void asc_arange_descend(V& dst, asc_emu::Element<V> last)
{
    vci(dst, last, DEC_ORDER);
}

template <class = void>
void asc_clear_ar_spr()
{
    sprclr(SPR_AR);
}

inline int64_t asc_get_squeeze_status() { return asc_emu::ask_vector("get_ar"); }
inline int64_t asc_get_ar_spr() { return asc_get_squeeze_status(); }
constexpr int64_t asc_get_vf_len() { return asc_emu::REGISTER_BYTES; }

#undef ASCEMU_ON_VECTORS
#undef ASCEMU_ON_MASKS
#undef ASCEMU_ZEROED
#undef ASCEMU_WITH_VALUE
