// What takes several instructions on floats: functions that keep subnormal numbers, and complex arithmetic.
#pragma once
#include "integers.h"

namespace AscendC::emu {

template <int PART, class V>
vector_f32 widened(const V& halves, const MaskReg& mask)
{
    vector_f32 floats;
    convert<RoundMode::CAST_NONE, false, PART>(floats, halves, mask);
    return floats;
}

// Runs `compute(dst, sources..., mask)`, which takes floats, on floats or on halves.
template <class V, class Compute, class... Sources>
void in_floats(V& dst, const MaskReg& mask, Compute compute, const Sources&... sources)
{
    if constexpr (std::is_same_v<V, vector_f32>) {
        compute(dst, sources..., mask);
    } else {
        static_assert(std::is_same_v<V, vector_f16>, "this call takes half or float");
        MaskReg all = pset_b8(PAT_ALL);
        vector_f32 result;
        V even, odd;
        compute(result, widened<0>(sources, all)..., all);
        convert<RoundMode::CAST_RINT, false, 0>(even, result, all);
        compute(result, widened<1>(sources, all)..., all);
        convert<RoundMode::CAST_RINT, false, 1>(odd, result, all);
        vor(bits(dst), bits(even), bits(odd), mask, MODE_ZEROING);
    }
}

// The functions below are templates only so that they are compiled when they are used. F is vector_f32.
template <class F>
F times(const F& a, const auto& b, const MaskReg& mask)
{
    F product;
    if constexpr (std::is_same_v<decltype(b), const float&>) vmuls(product, a, b, mask, MODE_ZEROING);
    else vmul(product, a, b, mask, MODE_ZEROING);
    return product;
}

template <class F>
F magnitude(const F& a, const MaskReg& mask)
{
    F size;
    vabs(size, a, mask, MODE_ZEROING);
    return size;
}

template <class F>
F either(const MaskReg& is_first, float first, float second)
{
    F value;
    fill(value, second);
    fill(value, first, is_first, MODE_MERGING);
    return value;
}

constexpr float LEAST_NORMAL = 0x1p-126f;

// A subnormal result is the square of a normal one, and multiplication does not flush.
template <class F>
void whole_exp(F& dst, const F& a, const MaskReg& mask)
{
    F usual, root;
    vexp(usual, a, mask, MODE_ZEROING);
    vexp(root, times(a, 0.5f, mask), mask, MODE_ZEROING);
    vsel(dst, times(root, root, mask), usual, where<CMPMODE::LT>(usual, LEAST_NORMAL, mask));
}

template <class F>
void whole_ln(F& dst, const F& a, const MaskReg& mask)
{
    constexpr float LN_OF_SCALE = 24 * 0.6931471805599453;
    MaskReg is_small = where<CMPMODE::LT>(a, LEAST_NORMAL, mask);
    vln(dst, times(a, either<F>(is_small, 0x1p24f, 1), mask), mask, MODE_ZEROING);
    vsub(dst, dst, either<F>(is_small, LN_OF_SCALE, 0), mask, MODE_ZEROING);
}

template <class F>
void whole_sqrt(F& dst, const F& a, const MaskReg& mask)
{
    MaskReg is_small = where<CMPMODE::LT>(a, LEAST_NORMAL, mask);
    vsqrt(dst, times(a, either<F>(is_small, 0x1p24f, 1), mask), mask, MODE_ZEROING);
    vmul(dst, dst, either<F>(is_small, 0x1p-12f, 1), mask, MODE_ZEROING);
}

// Scales both operands so that they and their quotient are normal, and scales the quotient back.
template <class F>
void whole_div(F& dst, const F& a, const F& b, const MaskReg& mask)
{
    using enum CMPMODE;
    constexpr float SMALL = 0x1p-62f, LARGE = 0x1p32f, UP = 0x1p64f, DOWN = 0x1p-64f, LEAST = 0x1p-149f;
    F size_a = magnitude(a, mask), size_b = magnitude(b, mask), quotient, scale, lost, rest;
    F scale_a = either<F>(where<LT>(size_a, SMALL, mask), UP, 1), unscale_a, unscale_b;
    F scale_b = either<F>(where<LT>(size_b, SMALL, mask), UP, 1), one;
    fill(scale_b, DOWN, where<GT>(size_b, LARGE, where<LT>(size_a, LARGE, mask)), MODE_MERGING);
    fill(one, 1);
    vdiv(unscale_a, one, scale_a, mask, MODE_ZEROING);
    vdiv(unscale_b, one, scale_b, mask, MODE_ZEROING);
    F dividend = times(a, scale_a, mask), divisor = times(b, scale_b, mask);
    vdiv(quotient, dividend, divisor, mask, MODE_ZEROING);
    scale = times(scale_b, unscale_a, mask);

    // A subnormal result is rounded a second time. If that meets a tie, the remainder says which way it should go.
    auto unscaled = [&](const F& value) { return times(times(value, scale_a, mask), unscale_b, mask); };
    vsub(lost, quotient, unscaled(times(quotient, scale, mask)), mask, MODE_ZEROING);
    MaskReg is_tie = where<EQ>(times(magnitude(lost, mask), 2.0f, mask), unscaled(times(one, LEAST, mask)), mask);
    rest = dividend;
    vmula(rest, times(quotient, -1.0f, mask), divisor, mask, MODE_ZEROING);
    vector_s32 signs;
    vxor(signs, as<int32_t>(rest), as<int32_t>(divisor), mask, MODE_ZEROING);
    vxor(signs, signs, as<int32_t>(lost), mask, MODE_ZEROING);
    MaskReg is_beyond = where<GE>(signs, 0, where<NE>(rest, 0, is_tie));
    vadd(lost, quotient, lost, mask, MODE_ZEROING);
    vsel(quotient, lost, quotient, is_beyond);
    vmul(dst, quotient, scale, mask, MODE_ZEROING);
}

template <class E>
using ComplexPair = Pair<Complex<E>>;

#define ASCEMU_BY_PARTS(name)                                                                  \
    template <class E>                                                                         \
    void pair_##name(ComplexPair<E>& dst, const ComplexPair<E>& a, const ComplexPair<E>& b, const MaskReg& mask) \
    {                                                                                          \
        v##name(dst.low, a.low, b.low, mask, MODE_ZEROING);                                    \
        v##name(dst.high, a.high, b.high, mask, MODE_ZEROING);                                 \
    }
ASCEMU_BY_PARTS(add)
ASCEMU_BY_PARTS(sub)
#undef ASCEMU_BY_PARTS

// a * b + c * d, and a * b - c * d.
inline constexpr auto sum_of_products = [](auto& dst, auto&& a, auto&& b, auto&& c, auto&& d, const MaskReg& mask) {
    vadd(dst, times(a, b, mask), times(c, d, mask), mask, MODE_ZEROING);
};
inline constexpr auto gap_of_products = [](auto& dst, auto&& a, auto&& b, auto&& c, auto&& d, const MaskReg& mask) {
    vsub(dst, times(a, b, mask), times(c, d, mask), mask, MODE_ZEROING);
};

inline constexpr auto hypotenuse = [](auto& dst, auto&& a, auto&& b, const MaskReg& mask) {
    sum_of_products(dst, a, a, b, b, mask);
    vsqrt(dst, dst, mask, MODE_ZEROING);
};

template <class E>
void pair_mul(ComplexPair<E>& dst, const ComplexPair<E>& a, const ComplexPair<E>& b, const MaskReg& mask)
{
    in_floats(dst.low, mask, gap_of_products, a.low, b.low, a.high, b.high);
    in_floats(dst.high, mask, sum_of_products, a.low, b.high, a.high, b.low);
}

template <class E>
void pair_div(ComplexPair<E>& dst, const ComplexPair<E>& a, const ComplexPair<E>& b, const MaskReg& mask)
{
    auto over_norm = [](auto numerator) {
        return [=](auto& part, auto&& p, auto&& q, auto&& real, auto&& imag, const MaskReg& live) {
            vector_f32 norm;
            sum_of_products(norm, real, real, imag, imag, live);
            numerator(part, p, real, q, imag, live);
            vdiv(part, part, norm, live, MODE_ZEROING);
        };
    };
    in_floats(dst.low, mask, over_norm(sum_of_products), a.low, a.high, b.low, b.high);
    in_floats(dst.high, mask, over_norm(gap_of_products), a.high, a.low, b.low, b.high);
}

}  // namespace AscendC::emu
