// What AscendC::Reg and the register part of the C API share: the register of each type, and conversions.
#pragma once
#include "../../types.h"

struct int4x2_t {
    static constexpr uint8_t ASCEMU_TAG = ascemu::S4;
    uint8_t bits;
};

namespace AscendC {
using ::int4x2_t;
}

namespace AscendC::emu {

constexpr uint32_t REGISTER_BYTES = 256;

template <class T, class... Among>
constexpr bool IS_ANY = (std::is_same_v<T, Among> || ...);

template <class T>
struct VectorOf;
template <class V>
struct ElementOf;
#define ASCEMU_VECTOR(Element, Register) \
    template <>                          \
    struct VectorOf<Element> {           \
        using Type = Register;           \
    };                                   \
    template <>                          \
    struct ElementOf<Register> {         \
        using Type = Element;            \
    };
ASCEMU_VECTOR(int8_t, vector_s8)
ASCEMU_VECTOR(uint8_t, vector_u8)
ASCEMU_VECTOR(int16_t, vector_s16)
ASCEMU_VECTOR(uint16_t, vector_u16)
ASCEMU_VECTOR(int32_t, vector_s32)
ASCEMU_VECTOR(uint32_t, vector_u32)
ASCEMU_VECTOR(int64_t, vector_s64)
ASCEMU_VECTOR(uint64_t, vector_u64)
ASCEMU_VECTOR(half, vector_f16)
ASCEMU_VECTOR(bfloat16_t, vector_bf16)
ASCEMU_VECTOR(float, vector_f32)
ASCEMU_VECTOR(float8_e4m3_t, vector_f8e4m3)
ASCEMU_VECTOR(float8_e5m2_t, vector_f8e5m2)
ASCEMU_VECTOR(float8_e8m0_t, vector_f8e8m0)
ASCEMU_VECTOR(hifloat8_t, vector_hif8)
ASCEMU_VECTOR(float4_e2m1x2_t, vector_f4e2m1x2)
ASCEMU_VECTOR(float4_e1m2x2_t, vector_f4e1m2x2)
ASCEMU_VECTOR(int4x2_t, vector_s4x2)
#undef ASCEMU_VECTOR

template <class T>
using Vector = typename VectorOf<T>::Type;
template <class V>
using Element = typename ElementOf<V>::Type;
template <class V>
concept IsVector = requires { typename ElementOf<V>::Type; };

// The same register, with lanes of another type.
template <class T, class V>
Vector<T>& as(const V& vector)
{
    return (Vector<T>&)vector;
}

// For instructions that only move bits. None of them has lanes of 64 bits.
template <class T>
using Unit = std::conditional_t<sizeof(T) == 8, uint32_t, Raw<T>>;

template <IsVector V>
auto& bits(const V& vector)
{
    return as<Unit<Element<V>>>(vector);
}

// The INDEX-th of an intrinsic's constants, each of which has a type of its own.
template <auto INDEX, class First, class... Rest>
constexpr auto nth(First first, Rest... rest)
{
    static_assert(int(INDEX) >= 0 && int(INDEX) <= sizeof...(Rest), "this call does not take that mode or layout");
    if constexpr (int(INDEX) <= 0) return first;
    else return nth<int(INDEX) - 1>(rest...);
}

// The operand of vsldb and vsstb. Both strides count blocks.
constexpr uint32_t block_strides(uint32_t block, uint32_t repeat) { return block << 16 | (repeat & 0xffff); }

// Scalar code cannot convert to a narrow float, so a value for one is taken as its bits.
template <class T, class U>
auto lane_value(U value)
{
    if constexpr (sizeof(T) > 1 || std::is_integral_v<T>) return T(value);
    else if constexpr (std::is_integral_v<U>) return uint8_t(value);
    else return __builtin_bit_cast(uint8_t, value);
}

template <IsVector V, class U>
void fill(V& dst, U value)
{
    auto lane = lane_value<Element<V>>(value);
    vbr(as<decltype(lane)>(dst), lane);
}

template <IsVector V, class U>
void fill(V& dst, U value, const vector_bool& mask, auto mode)
{
    auto lane = lane_value<Element<V>>(value);
    vdup(as<decltype(lane)>(dst), lane, mask, mode);
}

template <class T>
constexpr bool IS_FP4 = IS_ANY<T, float4_e2m1x2_t, float4_e1m2x2_t>;
template <class T>
constexpr int LANE_BITS = IS_FP4<T> || std::is_same_v<T, int4x2_t> ? 4 : 8 * sizeof(T);
template <class T>
constexpr bool IS_WHOLE = std::is_integral_v<T> || std::is_same_v<T, int4x2_t>;

template <RoundMode MODE>
constexpr auto rounding()
{
    return nth<MODE>(ROUND_R, ROUND_R, ROUND_F, ROUND_C, ROUND_A, ROUND_Z, ROUND_O, ROUND_H);
}

// Which of the options each pair of types takes.
template <class To, class From>
struct Conversion {
    static constexpr int TO = LANE_BITS<To>, FROM = LANE_BITS<From>, PARTS = TO > FROM ? TO / FROM : FROM / TO;
    static constexpr bool IS_TO_WHOLE = IS_WHOLE<To> && !IS_WHOLE<From>;
    static constexpr bool ROUNDS = IS_TO_WHOLE || (!IS_WHOLE<To> && TO <= FROM);
    static constexpr bool SATURATES = IS_TO_WHOLE ? !(std::is_same_v<From, half> && TO == 32)
                                      : IS_WHOLE<To> ? TO < FROM
                                      : IS_WHOLE<From> ? false
                                      : TO == FROM ? std::is_same_v<To, half> : TO < FROM && !IS_FP4<To>;

    static void issue(Vector<To>& dst, const Vector<From>& src, const vector_bool& mask, auto... options)
    {
        constexpr bool from_s4 = std::is_same_v<From, int4x2_t>, to_s4 = std::is_same_v<To, int4x2_t>;
        if constexpr (from_s4 && std::is_same_v<To, half>) vcvt_s42f16(dst, src, mask, options...);
        else if constexpr (from_s4 && std::is_same_v<To, bfloat16_t>) vcvt_s42bf16(dst, src, mask, options...);
        else if constexpr (from_s4) vcvt_s42s16(dst, src, mask, options...);
        else if constexpr (to_s4 && std::is_same_v<From, half>) vcvt_f162s4(dst, src, mask, options...);
        else if constexpr (to_s4) vcvt_s162s4(dst, src, mask, options...);
        else vcvt(dst, src, mask, options...);
    }
};

// PART says which lane of every two or four the narrower type uses.
template <RoundMode ROUNDING, bool SATURATES, int PART, IsVector D, IsVector S>
void convert(D& dst, const S& src, const vector_bool& mask)
{
    using Pair = Conversion<Element<D>, Element<S>>;
    auto with_part = [&](auto... given) {
        if constexpr (Pair::PARTS == 1) Pair::issue(dst, src, mask, given..., MODE_ZEROING);
        else if constexpr (Pair::PARTS == 2) Pair::issue(dst, src, mask, given..., nth<PART>(PART_EVEN, PART_ODD));
        else Pair::issue(dst, src, mask, given..., nth<PART>(PART_P0, PART_P1, PART_P2, PART_P3));
    };
    auto with_saturation = [&](auto... given) {
        if constexpr (Pair::SATURATES) with_part(given..., nth<SATURATES>(RS_DISABLE, RS_ENABLE));
        else with_part(given...);
    };
    if constexpr (Pair::ROUNDS) with_saturation(rounding<ROUNDING>());
    else with_saturation();
}

}  // namespace AscendC::emu
