// The C API's vector calls. Each takes its instruction's operands, or a count for the repeats and strides.
#pragma once
#include "c_api/system.h"

constexpr uint16_t ASC_C_API_ONE_DATABLOCK_SIZE = 32, ASC_C_API_DATABLOCK_NUM = 8;
constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4, ASC_VDEQ_SIZE = 16;

inline void asc_set_mask_count() { asc_emu::on_vector("set_mask_count"); }
inline void asc_set_mask_norm() { asc_emu::on_vector("set_mask_norm"); }
inline void asc_set_vector_mask(uint64_t high, uint64_t low) { asc_emu::on_vector("set_vector_mask", {high, low}); }

namespace AscendC::emu {

// Unlike Ascend C, this leaves the count in the mask register.
inline void for_count(uint32_t count, const char* mnemonic, Args args)
{
    asc_set_mask_count();
    asc_set_vector_mask(0, count);
    on_vector(mnemonic, args);
    asc_set_mask_norm();
}

template <class T, class U>
constexpr const char* with_relu(const char* same, const char* f32_f16, const char* f16_s8, const char* s16_s8)
{
    return std::is_same_v<T, U> ? same : std::is_same_v<U, float> ? f32_f16 : std::is_same_v<U, half> ? f16_s8 : s16_s8;
}

}  // namespace AscendC::emu

// `first` are the leading operands, in parentheses as declared and as passed, and `dense` the rest for a count. A call
// with a count has one argument more than `first`, and any other at least three.
#define ASCEMU_LIST(...) __VA_ARGS__
#define ASCEMU_STRIDED(name, mnemonic, declared, first, ...)                           \
    template <class T, class U = T, class... Rest>                                     \
    void name(ASCEMU_LIST declared, int64_t a, int64_t b, Rest... rest)                \
    {                                                                                  \
        asc_emu::on_vector(mnemonic, {ASCEMU_LIST first, a, b, rest..., __VA_ARGS__}); \
    }
#define ASCEMU_COUNTED(name, mnemonic, declared, first, dense, ...)                               \
    ASCEMU_STRIDED(name, mnemonic, declared, first, __VA_ARGS__)                                  \
    template <class T, class U = T>                                                               \
    void name(ASCEMU_LIST declared, uint32_t count)                                               \
    {                                                                                             \
        constexpr int to = asc_emu::SPAN<T, U>, from = asc_emu::SPAN<U, T>;                       \
        asc_emu::for_count(count, mnemonic, {ASCEMU_LIST first, ASCEMU_LIST dense, __VA_ARGS__}); \
    }                                                                                             \
    ASCEMU_SYNCED(name)
#define ASCEMU_UNARY(name, mnemonic) ASCEMU_COUNTED(name, mnemonic, (T* dst, U* src), (dst, src), (1, 1, 1, to, from))
#define ASCEMU_BINARY(name, mnemonic) \
    ASCEMU_COUNTED(name, mnemonic, (T* dst, U* src0, U* src1), (dst, src0, src1), (1, 1, 1, 1, to, from, from))
#define ASCEMU_WITH_SCALAR(name, mnemonic, scalar, ...)                                                        \
    ASCEMU_COUNTED(name, mnemonic, (T* dst, U* src, std::type_identity_t<U> value), (dst, src, U(scalar)), \
                   (1, 1, 1, to, from), __VA_ARGS__)
#define ASCEMU_REDUCTION(name, mnemonic, ...) \
    ASCEMU_COUNTED(name, mnemonic, (T* dst, U* src), (dst, src), (1, 1, 1, 8), __VA_ARGS__)

ASCEMU_UNARY(asc_abs, "vabs")
ASCEMU_UNARY(asc_copy, "vcopy")
ASCEMU_UNARY(asc_exp, "vexp")
ASCEMU_UNARY(asc_log, "vln")
ASCEMU_UNARY(asc_not, "vnot")
ASCEMU_UNARY(asc_rcp, "vrec")
ASCEMU_UNARY(asc_relu, "vrelu")
ASCEMU_UNARY(asc_rsqrt, "vrsqrt")
ASCEMU_UNARY(asc_sqrt, "vsqrt")

ASCEMU_BINARY(asc_add, "vadd")
ASCEMU_BINARY(asc_sub, "vsub")
ASCEMU_BINARY(asc_mul, "vmul")
ASCEMU_BINARY(asc_div, "vdiv")
ASCEMU_BINARY(asc_max, "vmax")
ASCEMU_BINARY(asc_min, "vmin")
ASCEMU_BINARY(asc_and, "vand")
ASCEMU_BINARY(asc_or, "vor")
ASCEMU_BINARY(asc_fma, "vmla")
ASCEMU_BINARY(asc_mul_add, "vmadd")
ASCEMU_BINARY(asc_mul_add_relu, "vmaddrelu")
ASCEMU_BINARY(asc_select, "vsel")
ASCEMU_BINARY(asc_mul_cast_half2int8, "vmulconv_f162s8")
ASCEMU_BINARY(asc_mul_cast_half2uint8, "vmulconv_f162u8")
ASCEMU_BINARY(asc_add_relu, (asc_emu::with_relu<T, U>("vaddrelu", "vaddreluconv_f322f16", "vaddreluconv_f162s8",
                                                      "vaddreluconv_s162s8")))
ASCEMU_BINARY(asc_sub_relu, (asc_emu::with_relu<T, U>("vsubrelu", "vsubreluconv_f322f16", "vsubreluconv_f162s8",
                                                      "vsubreluconv_s162s8")))

ASCEMU_WITH_SCALAR(asc_add_scalar, "vadds", value)
ASCEMU_WITH_SCALAR(asc_sub_scalar, "vadds", 0 - value)
ASCEMU_WITH_SCALAR(asc_mul_scalar, "vmuls", value)
ASCEMU_WITH_SCALAR(asc_max_scalar, "vmaxs", value)
ASCEMU_WITH_SCALAR(asc_min_scalar, "vmins", value)
ASCEMU_WITH_SCALAR(asc_axpy, "vaxpy", value)
ASCEMU_WITH_SCALAR(asc_leakyrelu, "vlrelu", value)
ASCEMU_WITH_SCALAR(asc_shiftleft, "vshl", value)
ASCEMU_WITH_SCALAR(asc_shiftright, "vshr", value)
ASCEMU_WITH_SCALAR(asc_shiftright_round, "vshr", value, true)

#define ASCEMU_ORDERS(name, mnemonic)                           \
    ASCEMU_REDUCTION(name##_value_index, mnemonic, VALUE_INDEX) \
    ASCEMU_REDUCTION(name##_index_value, mnemonic, INDEX_VALUE) \
    ASCEMU_REDUCTION(name##_only_value, mnemonic, ONLY_VALUE)   \
    ASCEMU_REDUCTION(name##_only_index, mnemonic, ONLY_INDEX)
ASCEMU_ORDERS(asc_repeat_reduce_max, "vcmax")
ASCEMU_ORDERS(asc_repeat_reduce_min, "vcmin")
ASCEMU_REDUCTION(asc_repeat_reduce_sum, "vcadd", 0)
ASCEMU_REDUCTION(asc_datablock_reduce_sum, "vcgadd")
ASCEMU_REDUCTION(asc_datablock_reduce_max, "vcgmax")
ASCEMU_REDUCTION(asc_datablock_reduce_min, "vcgmin")
ASCEMU_REDUCTION(asc_pair_reduce_sum, "vcpadd")

#define ASCEMU_ROUNDINGS(name, mnemonic)                                      \
    ASCEMU_UNARY(name##_rn, mnemonic "r") ASCEMU_UNARY(name##_rna, mnemonic "a") \
    ASCEMU_UNARY(name##_rd, mnemonic "f") ASCEMU_UNARY(name##_ru, mnemonic "c") ASCEMU_UNARY(name##_rz, mnemonic "z")
#define ASCEMU_PLAIN_AND_ROUNDINGS(name, mnemonic) ASCEMU_UNARY(name, mnemonic) ASCEMU_ROUNDINGS(name, mnemonic)
ASCEMU_PLAIN_AND_ROUNDINGS(asc_float2half, "vconv_f322f16")
ASCEMU_PLAIN_AND_ROUNDINGS(asc_half2int4, "vconv_f162s4")
ASCEMU_PLAIN_AND_ROUNDINGS(asc_half2int8, "vconv_f162s8")
ASCEMU_PLAIN_AND_ROUNDINGS(asc_half2uint8, "vconv_f162u8")
ASCEMU_PLAIN_AND_ROUNDINGS(asc_int162half, "vconv_s162f16")
ASCEMU_PLAIN_AND_ROUNDINGS(asc_int322float, "vconv_s322f32")
ASCEMU_ROUNDINGS(asc_bfloat162int32, "vconv_bf162s32")
ASCEMU_ROUNDINGS(asc_float2bfloat16, "vconv_f322bf16")
ASCEMU_ROUNDINGS(asc_float2float, "vconv_f322f32")
ASCEMU_ROUNDINGS(asc_float2int16, "vconv_f322s16")
ASCEMU_ROUNDINGS(asc_float2int32, "vconv_f322s32")
ASCEMU_ROUNDINGS(asc_float2int64, "vconv_f322s64")
ASCEMU_ROUNDINGS(asc_half2int16, "vconv_f162s16")
ASCEMU_ROUNDINGS(asc_half2int32, "vconv_f162s32")
ASCEMU_ROUNDINGS(asc_int642float, "vconv_s642f32")
ASCEMU_UNARY(asc_float2half_ro, "vconv_f322f16o")
ASCEMU_UNARY(asc_bfloat162float, "vconv_bf162f32")
ASCEMU_UNARY(asc_half2float, "vconv_f162f32")
ASCEMU_UNARY(asc_int42half, "vconv_s42f16")
ASCEMU_UNARY(asc_int82half, "vconv_s82f16")
ASCEMU_UNARY(asc_uint82half, "vconv_u82f16")
ASCEMU_UNARY(asc_int162float, "vconv_s162f32")
ASCEMU_UNARY(asc_int322int16, "vconv_s322s16")
ASCEMU_UNARY(asc_int322int64, "vconv_s322s64")
ASCEMU_UNARY(asc_int642int32, "vconv_s642s32")
ASCEMU_UNARY(asc_deq_int322half, "vconv_deq")

// These fill one half of each block.
#define ASCEMU_HALVES(name, mnemonic)                                                       \
    ASCEMU_COUNTED(name##_l, mnemonic "l", (T* dst, U* src), (dst, src), (1, 1, 1, 8, 8)) \
    ASCEMU_COUNTED(name##_h, mnemonic "h", (T* dst, U* src), (dst, src), (1, 1, 1, 8, 8))
ASCEMU_HALVES(asc_deq_int162b8, "vconv_deqs162b8")
ASCEMU_HALVES(asc_vdeq_int162b8, "vconv_vdeqs162b8")

// A third pointer means that the first takes the result, in place of the compare register.
#define ASCEMU_COMPARISON(mode)                                                                                 \
    ASCEMU_STRIDED(asc_##mode, "vcmp_" #mode, (T* src0, T* src1), (src0, src1))                               \
    ASCEMU_STRIDED(asc_##mode, "vcmpv_" #mode, (uint8_t* dst, T* src0, T* src1), (dst, src0, src1))             \
    ASCEMU_STRIDED(asc_##mode##_scalar, "vcmpvs_" #mode, (uint8_t* dst, T* src, std::type_identity_t<T> value), \
                   (dst, src, value))                                                                           \
    ASCEMU_SYNCED(asc_##mode)                                                                                   \
    ASCEMU_SYNCED(asc_##mode##_scalar)
ASCEMU_COMPARISON(lt)
ASCEMU_COMPARISON(le)
ASCEMU_COMPARISON(gt)
ASCEMU_COMPARISON(ge)
ASCEMU_COMPARISON(eq)
ASCEMU_COMPARISON(ne)

ASCEMU_COUNTED(asc_reduce, "vreducev2", (T* dst, T* src0, U* src1), (dst, src0, src1), (1, 1, 0, 8, 8))
ASCEMU_COUNTED(asc_gather, "vgather", (T* dst, T* src, uint32_t* offsets), (dst, offsets, (uint64_t)src), (8, 1))
ASCEMU_STRIDED(asc_gather_datablock, "vgatherb", (T* dst, T* src, uint32_t* offsets), (dst, offsets, (uint64_t)src))
ASCEMU_STRIDED(asc_squeeze, "vreduce", (T* dst, T* src0, U* src1), (dst, src0, src1))
ASCEMU_STRIDED(asc_brcb, "vbrcb", (T* dst, T* src), (dst, src))
ASCEMU_STRIDED(asc_mrgsort4, "vmrgsort4", (T* dst, T** src), (dst, src[0], src[1], src[2], src[3]))

template <class T>
void asc_duplicate(T* dst, std::type_identity_t<T> value, int64_t repeat, int64_t block_stride, int64_t repeat_stride)
{
    asc_emu::on_vector("vector_dup", {dst, value, repeat, block_stride, 1, repeat_stride, 0});
}

template <class T>
void asc_duplicate(T* dst, std::type_identity_t<T> value, uint32_t count)
{
    asc_emu::for_count(count, "vector_dup", {dst, value, 1, 1, 1, 8, 0});
}

#define ASCEMU_AS_IS(name, mnemonic)                  \
    template <class... A>                             \
    void name(A... operands)                          \
    {                                                 \
        asc_emu::on_vector(mnemonic, {operands...});  \
    }                                                 \
    ASCEMU_SYNCED(name)
ASCEMU_AS_IS(asc_bitsort, "vbitsort")
ASCEMU_AS_IS(asc_transpose, "vtranspose")
ASCEMU_AS_IS(asc_transto5hd_b8, "scatter_vnchwconv_b8")
ASCEMU_AS_IS(asc_transto5hd_b16, "scatter_vnchwconv_b16")
ASCEMU_AS_IS(asc_transto5hd_b32, "scatter_vnchwconv_b32")
ASCEMU_AS_IS(asc_get_cmp_mask, "get_cmpmask")
ASCEMU_AS_IS(asc_set_cmp_mask, "set_cmpmask")
ASCEMU_SYNCED(asc_brcb)
ASCEMU_SYNCED(asc_duplicate)
ASCEMU_SYNCED(asc_gather_datablock)
ASCEMU_SYNCED(asc_mrgsort4)
ASCEMU_SYNCED(asc_squeeze)

template <class T>
void asc_set_va_reg(ub_addr8_t va, T* rows)
{
    if ASCEND_IS_NOT_AIC set_va_reg_sb(va, rows);
}

inline void asc_set_deq_scale(half scale) { asc_emu::on_vector("set_deqscale", {scale}); }
inline void asc_set_deq_scale(float scale, int16_t offset, bool is_signed)
{
    asc_emu::on_vector("set_deqscale", {asc_emu::deq_word(scale, offset, is_signed)});
}

inline void asc_set_deq_scale(uint64_t* table, const float scales[], const int16_t offsets[], const bool signs[])
{
    if ASCEND_IS_AIC return;
    uint64_t* words = ascemu::Ub(table);
    for (int i = 0; i < ASC_VDEQ_SIZE; ++i) {
        ascemu::store(words + i, asc_emu::deq_word(scales[i], offsets[i], signs[i]));
    }
    asc_emu::issue("set_deqscale", {uint32_t((uint64_t)table) / 32});
}

inline int64_t asc_get_acc_val() { return asc_emu::ask_vector("get_acc_val"); }
inline int64_t asc_get_rsvd_count() { return asc_emu::ask_vector("get_rsvd_cnt"); }

inline void asc_get_vms4_sr(uint16_t taken[])
{
    uint64_t counts = asc_emu::ask_vector("get_vms4_sr");
    for (int i = 0; i < 4; ++i) taken[i] = counts >> 16 * i;
}

template <class T>
void asc_get_reduce_max_cnt(T& value, uint32_t& index)
{
    uint64_t word = asc_emu::ask_vector("get_max_min_cnt");
    value = asc_emu::from_bits<T>(word);
    index = word >> 32;
}

template <class T>
void asc_get_reduce_min_cnt(T& value, uint32_t& index)
{
    asc_get_reduce_max_cnt(value, index);
}

#undef ASCEMU_UNARY
#undef ASCEMU_BINARY
#undef ASCEMU_WITH_SCALAR
