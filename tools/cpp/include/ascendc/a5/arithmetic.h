// The element-wise calls that only the 950 has, and A2's on the types that only the 950 takes. All take a count.
#pragma once
#include "../compare.h"
#include "../fill.h"
#include "lanewise.h"

namespace AscendC {

// With a condition, these win over the calls of ../arithmetic.h wherever it holds.
#define ASCEMU_UNLESS(...) requires(!SupportType<PrimT<T>, __VA_ARGS__>())
#define ASCEMU_UNLESS_USUAL ASCEMU_UNLESS(half, float, int16_t, int32_t)

#define ASCEMU_UNARY(Name, ...)                                                                \
    template <class T>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) __VA_ARGS__ \
    {                                                                                          \
        emu::lanewise(dst.pointer(), count, ASCEMU_STEP(Name), emu::elements(src));            \
    }
ASCEMU_UNARY(Neg)
ASCEMU_UNARY(Abs, ASCEMU_UNLESS(half, float))
ASCEMU_UNARY(Not, ASCEMU_UNLESS(int16_t, uint16_t))
#undef ASCEMU_UNARY

#define ASCEMU_BINARY(Name, ...)                                                                                \
    template <class T>                                                                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) \
        __VA_ARGS__                                                                                             \
    {                                                                                                           \
        emu::lanewise(dst.pointer(), count, ASCEMU_STEP(Name), emu::elements(src0), emu::elements(src1));       \
    }
ASCEMU_BINARY(Prelu)
ASCEMU_BINARY(AbsSub)
ASCEMU_BINARY(FusedAbsSub)
ASCEMU_BINARY(Add, ASCEMU_UNLESS_USUAL)
ASCEMU_BINARY(Sub, ASCEMU_UNLESS_USUAL)
ASCEMU_BINARY(Mul, ASCEMU_UNLESS_USUAL)
ASCEMU_BINARY(Max, ASCEMU_UNLESS_USUAL)
ASCEMU_BINARY(Min, ASCEMU_UNLESS_USUAL)
ASCEMU_BINARY(Div, ASCEMU_UNLESS(half, float))
// Here they count elements, where A2's count 16 bits.
ASCEMU_BINARY(And, ASCEMU_UNLESS(int16_t, uint16_t))
ASCEMU_BINARY(Or, ASCEMU_UNLESS(int16_t, uint16_t))
#undef ASCEMU_BINARY

#define ASCEMU_SHIFT(Name)                                                                                          \
    template <class T, class U>                                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& distances, int32_t count) \
    {                                                                                                               \
        static_assert(sizeof(PrimT<T>) == sizeof(PrimT<U>), "the distances must be as wide as the elements");       \
        emu::lanewise(dst.pointer(), count, ASCEMU_STEP(Name), emu::elements(src), emu::elements(distances));       \
    }
ASCEMU_SHIFT(ShiftLeft)
ASCEMU_SHIFT(ShiftRight)
#undef ASCEMU_SHIFT

// Either source may be the scalar.
#define ASCEMU_EITHER_SCALAR(Name, Plain, ...)                                                                     \
    template <class = BinaryDefaultType, bool = true, const BinaryConfig& CONFIG = DEFAULT_BINARY_CONFIG, class T, \
              class A, class B>                                                                                    \
    void Name(const LocalTensor<T>& dst, const A& a, const B& b, int32_t count) __VA_ARGS__                        \
    {                                                                                                              \
        emu::lanewise(dst.pointer(), count, ASCEMU_STEP(Plain), emu::source_of<PrimT<T>, CONFIG, 0, B>(a),         \
                      emu::source_of<PrimT<T>, CONFIG, 1, A>(b));                                                  \
    }
#define ASCEMU_WIDER_SCALAR(Name, Plain)                                                                  \
    ASCEMU_EITHER_SCALAR(Name, Plain, requires emu::IsTensor<B>)                                          \
    template <class T, bool SETS_MASK = true>                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, int32_t count) \
        ASCEMU_UNLESS_USUAL                                                                               \
    {                                                                                                     \
        Name(dst, scalar, src, count);                                                                    \
    }
ASCEMU_EITHER_SCALAR(Subs, Sub)
ASCEMU_EITHER_SCALAR(Divs, Div)
ASCEMU_EITHER_SCALAR(Ands, And)
ASCEMU_EITHER_SCALAR(Ors, Or)
ASCEMU_WIDER_SCALAR(Adds, Add)
ASCEMU_WIDER_SCALAR(Muls, Mul)
ASCEMU_WIDER_SCALAR(Maxs, Max)
ASCEMU_WIDER_SCALAR(Mins, Min)
#undef ASCEMU_WIDER_SCALAR
#undef ASCEMU_EITHER_SCALAR
#undef ASCEMU_UNLESS_USUAL
#undef ASCEMU_UNLESS

template <class T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
          uint32_t count)
{
    PrimT<T>* highs = high.pointer();
    auto step = [&](auto& result, auto& live, auto& a, auto& b) {
        Reg::RegTensor<PrimT<T>> upper;
        Reg::Mull(result, upper, a, b, live);
        emu::store_next(upper, highs, live);
    };
    emu::lanewise(low.pointer(), count, step, emu::elements(src0), emu::elements(src1));
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, emu::Scalar<T> value, int32_t count)
    requires(sizeof(PrimT<T>) == 1 || sizeof(PrimT<T>) == 8)
{
    emu::spread(dst.raw(), count, emu::Constant<emu::Raw<PrimT<T>>>{emu::to_bits(value)});
}

// With the first element of `src`.
template <class T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count)
{
    emu::spread(dst.pointer(), count, emu::FirstElement<PrimT<T>>{src.pointer()});
}

template <class T, bool = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    emu::Elements<uint8_t> bytes{(uint8_t*)src.pointer()};
    emu::spread((uint8_t*)dst.pointer(), emu::bytes_of<PrimT<T>>(count), bytes);
}

namespace emu {

// A source of Compares or Select for the instructions that take two tensors. A scalar fills a repeat of the scratch
// area, past what Select keeps there, and has a stride of 0.
template <class T>
struct Repeated {
    LocalTensor<T> tensor;
    uint8_t stride = 8;

    Repeated(const auto& given, auto source)
    {
        if constexpr (std::is_same_v<decltype(source), Elements<T>>) {
            tensor = given;
        } else {
            tensor = scratch<T>()[LANES<T>], stride = 0;
            spread(tensor.pointer(), LANES<T>, source);
        }
    }
};

}  // namespace emu

#define ASCEMU_COMPARE_SCALAR(Name)                                                                                   \
    template <class = BinaryDefaultType, class = BinaryDefaultType, bool = true,                                      \
              const BinaryConfig& CONFIG = DEFAULT_BINARY_CONFIG, class U, class A, emu::IsTensor B>                  \
    void Name(const LocalTensor<U>& dst, const A& a, const B& b, CMPMODE mode, uint32_t count)                        \
    {                                                                                                                 \
        using T = typename B::PrimType;                                                                               \
        emu::Repeated<T> x(a, emu::source_of<T, CONFIG, 0, B>(a)), y(b, emu::source_of<T, CONFIG, 1, A>(b));          \
        emu::in_whole_repeats<T>(count, [&](uint32_t at, uint32_t repeat) {                                           \
            Compare(dst[at / emu::BITS<PrimT<U>>], x.tensor[x.stride ? at : 0], y.tensor[y.stride ? at : 0], mode, 0, \
                    repeat, {1, 1, 1, 8, x.stride, y.stride});                                                        \
        });                                                                                                           \
    }
ASCEMU_COMPARE_SCALAR(Compares)
ASCEMU_COMPARE_SCALAR(CompareScalar)
#undef ASCEMU_COMPARE_SCALAR

template <class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& CONFIG = DEFAULT_BINARY_CONFIG,
          class T, class U, class A, emu::IsTensor B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& a, const B& b, SELMODE mode, uint32_t count)
{
    emu::require(mode == SELMODE::VSEL_TENSOR_SCALAR_MODE, "a Select with a scalar takes VSEL_TENSOR_SCALAR_MODE");
    emu::Repeated<T> x(a, emu::source_of<T, CONFIG, 0, B>(a)), y(b, emu::source_of<T, CONFIG, 1, A>(b));
    emu::on_vector("set_mask_norm");
    emu::prepare_select(bits, y.tensor, SELMODE::VSEL_TENSOR_TENSOR_MODE);
    emu::Counted counted(count);
    emu::binary("vsel", dst.pointer(), x.tensor.pointer(), y.tensor.pointer(), 1, {1, 1, 1, 8, x.stride, y.stride},
                SELMODE::VSEL_TENSOR_TENSOR_MODE);
}

}  // namespace AscendC
