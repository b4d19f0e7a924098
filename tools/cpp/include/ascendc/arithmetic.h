// Element-wise arithmetic. Each call takes a count, or a mask, a number of repeats and strides.
#pragma once
#include "mask.h"

namespace AscendC {

#define ASCEMU_UNARY(Name, mnemonic)                                                                                  \
    template <class T, bool SETS_MASK = true>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Mask mask, int64_t repeat,                   \
              const UnaryRepeatParams& strides)                                                                       \
    {                                                                                                                 \
        mask.set(SETS_MASK, emu::LANES<T>);                                                                           \
        emu::unary(mnemonic, dst.pointer(), src.pointer(), repeat, strides);                                          \
    }                                                                                                                 \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count)                                    \
    {                                                                                                                 \
        for (emu::Parts parts(count, emu::LANES<T>); parts.next();) {                                                 \
            emu::unary(mnemonic, parts.of(dst).pointer(), parts.of(src).pointer(), parts.repeat, {});                 \
        }                                                                                                             \
    }
ASCEMU_UNARY(Abs, "vabs")
ASCEMU_UNARY(Exp, "vexp")
ASCEMU_UNARY(Ln, "vln")
ASCEMU_UNARY(Not, "vnot")
ASCEMU_UNARY(Reciprocal, "vrec")
ASCEMU_UNARY(Relu, "vrelu")
ASCEMU_UNARY(Rsqrt, "vrsqrt")
ASCEMU_UNARY(Sqrt, "vsqrt")
#undef ASCEMU_UNARY

// `As` is the type that the instruction sees.
#define ASCEMU_BINARY_AS(Name, mnemonic, As, is_offered)                                                              \
    template <class T, bool SETS_MASK = true>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, emu::Mask mask,      \
              int64_t repeat, const BinaryRepeatParams& strides)                                                      \
    {                                                                                                                 \
        if (!is_offered) return;                                                                                      \
        mask.set(SETS_MASK, emu::LANES<As>);                                                                          \
        emu::binary(mnemonic, dst.pointer(), src0.pointer(), src1.pointer(), repeat, strides);                        \
    }                                                                                                                 \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count)       \
    {                                                                                                                 \
        if (!is_offered) return;                                                                                      \
        for (emu::Parts parts(count, emu::LANES<As>); parts.next();) {                                                \
            emu::binary(mnemonic, (As*)dst.pointer() + parts.first, (As*)src0.pointer() + parts.first,                \
                        (As*)src1.pointer() + parts.first, parts.repeat, {});                                         \
        }                                                                                                             \
    }
#define ASCEMU_BINARY(Name, mnemonic) ASCEMU_BINARY_AS(Name, mnemonic, PrimT<T>, true)
#define ASCEMU_FUSED(Name, mnemonic) \
    ASCEMU_BINARY_AS(Name, mnemonic, PrimT<T>, (emu::offered<emu::ON_310P, emu::ON_310B>(#Name)))
ASCEMU_BINARY(Add, "vadd")
ASCEMU_BINARY(Sub, "vsub")
ASCEMU_BINARY(Mul, "vmul")
ASCEMU_BINARY(Div, "vdiv")
ASCEMU_BINARY(Max, "vmax")
ASCEMU_BINARY(Min, "vmin")
ASCEMU_BINARY(AddRelu, "vaddrelu")
ASCEMU_BINARY(SubRelu, "vsubrelu")
ASCEMU_FUSED(FusedMulAdd, "vmadd")
ASCEMU_FUSED(MulAddRelu, "vmaddrelu")
ASCEMU_FUSED(FusedMulAddRelu, "vmaddrelu")
// On the chip these count 16-bit lanes, whatever the tensors' type.
ASCEMU_BINARY_AS(And, "vand", int16_t, true)
ASCEMU_BINARY_AS(Or, "vor", int16_t, true)
#undef ASCEMU_FUSED
#undef ASCEMU_BINARY
#undef ASCEMU_BINARY_AS

// The scalar's type may be given as a second template argument.
#define ASCEMU_WITH_SCALAR_FORMS(Name, mnemonic, ...)                                                                 \
    template <__VA_ARGS__, bool SETS_MASK = true>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, emu::Mask mask,            \
              int64_t repeat, const UnaryRepeatParams& strides, bool rounds = false)                                  \
    {                                                                                                                 \
        mask.set(SETS_MASK, emu::LANES<T>);                                                                           \
        emu::with_scalar(mnemonic, dst.pointer(), src.pointer(), scalar, repeat, strides, rounds ? 1 : emu::Arg());   \
    }                                                                                                                 \
    template <__VA_ARGS__, bool SETS_MASK = true>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, int32_t count)             \
    {                                                                                                                 \
        for (emu::Parts parts(count, emu::LANES<T>, SETS_MASK); parts.next();) {                                      \
            emu::with_scalar(mnemonic, parts.of(dst).pointer(), parts.of(src).pointer(), scalar, parts.repeat, {});   \
        }                                                                                                             \
    }
#define ASCEMU_WITH_SCALAR(Name, mnemonic)                                                                            \
    ASCEMU_WITH_SCALAR_FORMS(Name, mnemonic, class T) ASCEMU_WITH_SCALAR_FORMS(Name, mnemonic, class T, class U)      \
    ASCEMU_REFUSE_OTHER_SCALAR(Name, const LocalTensor<T>&, const LocalTensor<T>&, S, emu::Mask, int64_t,             \
                               const UnaryRepeatParams&, bool = false)                                                \
    ASCEMU_REFUSE_OTHER_SCALAR(Name, const LocalTensor<T>&, const LocalTensor<T>&, S, int32_t)
ASCEMU_WITH_SCALAR(Adds, "vadds")
ASCEMU_WITH_SCALAR(Muls, "vmuls")
ASCEMU_WITH_SCALAR(Maxs, "vmaxs")
ASCEMU_WITH_SCALAR(Mins, "vmins")
ASCEMU_WITH_SCALAR(LeakyRelu, "vlrelu")
ASCEMU_WITH_SCALAR(ShiftLeft, "vshl")
ASCEMU_WITH_SCALAR(ShiftRight, "vshr")
#undef ASCEMU_WITH_SCALAR
#undef ASCEMU_WITH_SCALAR_FORMS

template <class T, class U, bool SETS_MASK = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Scalar<U> scalar, emu::Mask mask, int64_t repeat,
          const UnaryRepeatParams& strides)
{
    mask.set(SETS_MASK, min(emu::LANES<T>, emu::LANES<U>));
    emu::with_scalar("vaxpy", dst.pointer(), src.pointer(), scalar, repeat, strides);
}

template <class T, class U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Scalar<U> scalar, int32_t count)
{
    for (emu::Parts parts(count, min(emu::LANES<T>, emu::LANES<U>)); parts.next();) {
        Axpy<T, U, false>(parts.of(dst), parts.of(src), scalar, 0, parts.repeat, emu::DENSE_UNARY<T, U>);
    }
}

ASCEMU_REFUSE_OTHER_SCALAR(Axpy, const LocalTensor<U>&, const LocalTensor<T>&, S, emu::Mask, int64_t,
                           const UnaryRepeatParams&)
ASCEMU_REFUSE_OTHER_SCALAR(Axpy, const LocalTensor<U>&, const LocalTensor<T>&, S, int32_t)

namespace emu {

template <class T, class U>
constexpr const char* narrowing(const char* f32_f16, const char* f16_s8, const char* s16_s8)
{
    constexpr bool to_f16 = std::is_same_v<T, half> && std::is_same_v<U, float>;
    static_assert(to_f16 || std::is_same_v<T, int8_t> && SupportType<U, half, int16_t>(),
                  "this call converts float to half, half to int8_t or int16_t to int8_t");
    return to_f16 ? f32_f16 : std::is_same_v<U, half> ? f16_s8 : s16_s8;
}

template <class T, class U>
constexpr const char* ADD_RELU_CAST =
    narrowing<T, U>("vaddreluconv_f322f16", "vaddreluconv_f162s8", "vaddreluconv_s162s8");
template <class T, class U>
constexpr const char* SUB_RELU_CAST =
    narrowing<T, U>("vsubreluconv_f322f16", "vsubreluconv_f162s8", "vsubreluconv_s162s8");

template <class T, class U>
constexpr const char* mul_cast()
{
    static_assert(SupportType<T, int8_t, uint8_t>() && std::is_same_v<U, half>,
                  "MulCast converts half to int8_t or uint8_t");
    return std::is_signed_v<T> ? "vmulconv_f162s8" : "vmulconv_f162u8";
}

}  // namespace emu

#define ASCEMU_MIXED(Name, ...)                                                                                       \
    template <class T, class U, bool SETS_MASK = true>                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, emu::Mask mask,      \
              int64_t repeat, const BinaryRepeatParams& strides)                                                      \
    {                                                                                                                 \
        if (!emu::offered<emu::ON_310P, emu::ON_310B>(#Name)) return;                                                 \
        mask.set(SETS_MASK, min(emu::LANES<T>, emu::LANES<U>));                                                       \
        emu::binary(__VA_ARGS__, dst.pointer(), src0.pointer(), src1.pointer(), repeat, strides);                     \
    }                                                                                                                 \
    template <class T, class U>                                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count)      \
    {                                                                                                                 \
        if (!emu::offered<emu::ON_310P, emu::ON_310B>(#Name)) return;                                                 \
        emu::Counted counted(count);                                                                                  \
        Name<T, U, false>(dst, src0, src1, 0, 1, emu::DENSE_BINARY<T, U>);                                            \
    }
ASCEMU_MIXED(MulAddDst, "vmla")
ASCEMU_MIXED(AddReluCast, emu::ADD_RELU_CAST<PrimT<T>, PrimT<U>>)
ASCEMU_MIXED(SubReluCast, emu::SUB_RELU_CAST<PrimT<T>, PrimT<U>>)
ASCEMU_MIXED(MulCast, emu::mul_cast<PrimT<T>, PrimT<U>>())
#undef ASCEMU_MIXED

}  // namespace AscendC
