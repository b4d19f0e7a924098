// Arithmetic on integers of 64 bits, as pairs of registers. No result may be the same object as a source.
#pragma once
#include "pairs.h"

namespace AscendC::emu {

template <class T>
concept Long = std::is_integral_v<T>;

// The high half, with the sign that the whole has.
template <Long T>
auto& top(const Pair<T>& pair)
{
    return as<std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>>(pair.high);
}

template <CMPMODE MODE, class V, class B>
void compare(MaskReg& dst, const V& a, const B& b, const MaskReg& mask)
{
#define ASCEMU_RELATION(RELATION, name)                          \
    if constexpr (MODE == CMPMODE::RELATION) {                   \
        if constexpr (IsVector<B>) vcmp_##name(dst, a, b, mask); \
        else vcmps_##name(dst, a, Element<V>(b), mask);          \
    }
    ASCEMU_RELATION(EQ, eq)
    ASCEMU_RELATION(NE, ne)
    ASCEMU_RELATION(LT, lt)
    ASCEMU_RELATION(LE, le)
    ASCEMU_RELATION(GT, gt)
    ASCEMU_RELATION(GE, ge)
#undef ASCEMU_RELATION
}

template <CMPMODE MODE, class V, class B>
MaskReg where(const V& a, const B& b, const MaskReg& mask)
{
    MaskReg found;
    compare<MODE>(found, a, b, mask);
    return found;
}

template <CMPMODE MODE, Long T>
MaskReg where(const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    MaskReg by_low = where<MODE>(a.low, b.low, mask), by_high = where<MODE>(top(a), top(b), mask), found;
    psel(found, by_low, by_high, where<CMPMODE::EQ>(a.high, b.high, mask));
    return found;
}

template <CMPMODE MODE, class R, class B>
void compare_tensor(MaskReg& dst, const R& a, const B& b, const MaskReg& mask)
{
    using T = typename R::ActualT;
    static_assert(!IS_COMPLEX<T> && !std::is_same_v<T, double>, "Compare does not take this type");
    if constexpr (!IS_PAIRED<T>) {
        compare<MODE>(dst, a.reg[0], operand(b), mask);
    } else {
        using Other = std::conditional_t<IsRegTensor<B>, const B&, T>;
        dst = where<MODE>(split(a), split(Other(b)), pair_mask<R>(mask));
        if constexpr (R::REG_NUM == 1) punpack(dst, dst, LOWER);
    }
}

#define ASCEMU_BITWISE(name)                                                                \
    template <Long T>                                                                       \
    void pair_##name(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask) \
    {                                                                                       \
        v##name(dst.low, a.low, b.low, mask, MODE_ZEROING);                                 \
        v##name(dst.high, a.high, b.high, mask, MODE_ZEROING);                              \
    }
ASCEMU_BITWISE(and)
ASCEMU_BITWISE(or)
ASCEMU_BITWISE(xor)
#undef ASCEMU_BITWISE

template <Long T>
void pair_not(Pair<T>& dst, const Pair<T>& a, const MaskReg& mask)
{
    vnot(dst.low, a.low, mask, MODE_ZEROING);
    vnot(dst.high, a.high, mask, MODE_ZEROING);
}

template <Long T>
void choose(Pair<T>& dst, const MaskReg& is_first, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    Pair<T> chosen;
    vsel(chosen.low, a.low, b.low, is_first);
    vsel(chosen.high, a.high, b.high, is_first);
    pair_or(dst, chosen, chosen, mask);
}

#define ASCEMU_CARRIED(name)                                                                \
    template <Long T>                                                                       \
    void pair_##name(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask) \
    {                                                                                       \
        MaskReg carry, unused;                                                              \
        v##name##c(carry, dst.low, a.low, b.low, mask);                                     \
        v##name##cs(unused, dst.high, a.high, b.high, carry, mask);                         \
    }
ASCEMU_CARRIED(add)
ASCEMU_CARRIED(sub)
#undef ASCEMU_CARRIED

template <Long T>
void pair_mul(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    vmull(dst.low, dst.high, a.low, b.low, mask);
    vmula(dst.high, a.low, b.high, mask, MODE_ZEROING);
    vmula(dst.high, a.high, b.low, mask, MODE_ZEROING);
}

template <Long T>
void pair_mula(Pair<T>& dst, const Pair<T>& sum, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    Pair<T> product;
    pair_mul(product, a, b, mask);
    pair_add(dst, sum, product, mask);
}

template <Long T>
void pair_max(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    choose(dst, where<CMPMODE::GT>(a, b, mask), a, b, mask);
}

template <Long T>
void pair_min(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    choose(dst, where<CMPMODE::LT>(a, b, mask), a, b, mask);
}

template <Long T>
void pair_relu(Pair<T>& dst, const Pair<T>& a, const MaskReg& mask)
{
    pair_or(dst, a, a, where<CMPMODE::GE>(top(a), 0, mask));
}

template <Long T>
void pair_neg(Pair<T>& dst, const Pair<T>& a, const MaskReg& mask)
{
    pair_sub(dst, broadcast(T(0)), a, mask);
}

// `a`, negated where `sign` is negative.
template <Long T>
void signed_by(Pair<T>& dst, const Pair<T>& a, const Pair<T>& sign, const MaskReg& mask)
{
    Pair<T> negated;
    pair_neg(negated, a, mask);
    choose(dst, where<CMPMODE::LT>(top(sign), 0, mask), negated, a, mask);
}

template <Long T>
void pair_abs(Pair<T>& dst, const Pair<T>& a, const MaskReg& mask)
{
    signed_by(dst, a, a, mask);
}

template <Long T>
void pair_absdif(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    Pair<T> difference;
    pair_sub(difference, a, b, mask);
    pair_abs(dst, difference, mask);
}

// Long division without signs. The quotient's bits enter `a` from below as its own leave for the remainder.
template <Long T>
void divide(Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    Pair<T> rest = broadcast(T(0)), less;
    MaskReg carry = pset_b32(PAT_ALLF);
    auto shift_in = [&](vector_u32& word) { vaddcs(carry, word, word, word, carry, mask); };
    for (int bit = 0; bit < 64; bit++) {
        for (vector_u32* word : {&a.low, &a.high, &rest.low, &rest.high}) shift_in(*word);
        // A subtraction leaves its carry set where it did not borrow.
        vsubc(carry, less.low, rest.low, b.low, mask);
        vsubcs(carry, less.high, rest.high, b.high, carry, mask);
        vsel(rest.low, less.low, rest.low, carry);
        vsel(rest.high, less.high, rest.high, carry);
    }
    shift_in(a.low);
    shift_in(a.high);
}

// Rounds towards zero. A division by zero gives all ones.
template <Long T>
void pair_div(Pair<T>& dst, const Pair<T>& a, const Pair<T>& b, const MaskReg& mask)
{
    if constexpr (std::is_unsigned_v<T>) {
        dst = a;
        divide(dst, b, mask);
    } else {
        Pair<T> size, divisor, sign, quotient;
        pair_abs(size, a, mask);
        pair_abs(divisor, b, mask);
        divide(size, divisor, mask);
        pair_xor(sign, a, b, mask);
        signed_by(quotient, size, sign, mask);
        choose(dst, where<CMPMODE::EQ>(b, broadcast(T(0)), mask), size, quotient, mask);
    }
}

// `from` is the half that bits leave, and `to` the one that they enter. A count of 32 or more empties a half.
template <bool IS_LEFT, class From, class Count>
void shift(From& new_from, vector_u32& new_to, const From& from, const vector_u32& to, const Pair<Count>& count,
           const MaskReg& mask)
{
    auto onwards = [](auto& dst, auto&... rest) {
        if constexpr (IS_LEFT) vshl(dst, rest..., MODE_ZEROING);
        else vshr(dst, rest..., MODE_ZEROING);
    };
    vector_s32 by, beyond, lacking;
    vector_u32 stays, enters, far;
    vmins(bits(by), count.low, 64u, mask, MODE_ZEROING);
    fill(by, 64, where<CMPMODE::NE>(count.high, 0, mask), MODE_MERGING);
    MaskReg is_near = where<CMPMODE::LT>(by, 32, mask), is_far = where<CMPMODE::GE>(by, 32, mask);
    vadds(beyond, by, -32, mask, MODE_ZEROING);
    vneg(lacking, beyond, mask, MODE_ZEROING);
    onwards(stays, to, by, is_near);
    if constexpr (IS_LEFT) vshr(enters, bits(from), lacking, is_near, MODE_ZEROING);
    else vshl(enters, bits(from), lacking, is_near, MODE_ZEROING);
    onwards(as<Element<From>>(far), from, beyond, is_far);
    vor(stays, stays, enters, mask, MODE_ZEROING);
    vor(new_to, stays, far, mask, MODE_ZEROING);
    onwards(new_from, from, by, mask);
}

template <Long T, Long Count>
void pair_shl(Pair<T>& dst, const Pair<T>& a, const Pair<Count>& count, const MaskReg& mask)
{
    shift<true>(dst.low, dst.high, a.low, a.high, count, mask);
}

template <Long T, Long Count>
void pair_shr(Pair<T>& dst, const Pair<T>& a, const Pair<Count>& count, const MaskReg& mask)
{
    shift<false>(top(dst), dst.low, top(a), a.low, count, mask);
}

// The low halves are summed in pieces of 16 bits, so that no carry is lost.
template <Long T>
void pair_cadd(Pair<T>& dst, const Pair<T>& a, const MaskReg& mask)
{
    Pair<T> outer, middle;
    vector_u32 piece;
    MaskReg all = pset_b32(PAT_ALL);
    fill(piece, 0xffff);
    vand(piece, a.low, piece, mask, MODE_ZEROING);
    vcadd(outer.low, piece, mask, MODE_ZEROING);
    vcadd(outer.high, a.high, mask, MODE_ZEROING);
    vshrs(piece, a.low, int16_t(16), mask, MODE_ZEROING);
    vcadd(piece, piece, mask, MODE_ZEROING);
    vshls(middle.low, piece, int16_t(16), all, MODE_ZEROING);
    vshrs(middle.high, piece, int16_t(16), all, MODE_ZEROING);
    pair_add(dst, outer, middle, all);
}

// The low halves decide among the lanes with the best high half, and so give the index too.
#define ASCEMU_EXTREME(name)                                                                \
    template <Long T>                                                                       \
    void pair_##name(Pair<T>& dst, const Pair<T>& a, const MaskReg& mask)                   \
    {                                                                                       \
        Pair<T> best;                                                                       \
        v##name(top(best), top(a), mask, MODE_ZEROING);                                     \
        vdup(best.high, best.high, pset_b32(PAT_ALL), POS_LOWEST, MODE_ZEROING);            \
        v##name(dst.low, a.low, where<CMPMODE::EQ>(a.high, best.high, mask), MODE_ZEROING); \
        vor(dst.high, best.high, best.high, pset_b32(PAT_VL1), MODE_ZEROING);               \
    }
ASCEMU_EXTREME(cmax)
ASCEMU_EXTREME(cmin)
#undef ASCEMU_EXTREME

}  // namespace AscendC::emu
