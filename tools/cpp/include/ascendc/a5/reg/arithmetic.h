// Element-wise arithmetic, comparisons and selection on registers.
#pragma once
#include "floats.h"

namespace AscendC::Reg {

#define ASCEMU_UNARY(Name, name)                                         \
    template <class T = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> U> \
    void Name(U& dst, U& src, MaskReg& mask)                             \
    {                                                                    \
        emu::apply<MODE>(dst, mask, ASCEMU_ZEROING(Name, name), src);    \
    }
ASCEMU_UNARY(Abs, abs)
ASCEMU_UNARY(Neg, neg)
ASCEMU_UNARY(Not, not)
ASCEMU_UNARY(Relu, relu)
#undef ASCEMU_UNARY

// The sizes of complex numbers, in the first lanes of `dst`.
template <class T = DefaultType, class U = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> S, emu::Holds<U> V>
void Abs(S& dst, V& src, MaskReg& mask) requires std::is_same_v<typename V::ActualT, Complex<typename S::ActualT>>
{
    auto parts = emu::split(src);
    auto compute = [&](auto& size, auto& live) { emu::in_floats(size, live, emu::hypotenuse, parts.low, parts.high); };
    emu::apply<MODE>(dst, emu::pair_mask<V>(mask), compute);
}

#define ASCEMU_BINARY(Name, name)                                        \
    template <class T = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> U> \
    void Name(U& dst, U& a, U& b, MaskReg& mask)                         \
    {                                                                    \
        emu::apply<MODE>(dst, mask, ASCEMU_ZEROING(Name, name), a, b);   \
    }
ASCEMU_BINARY(Add, add)
ASCEMU_BINARY(Sub, sub)
ASCEMU_BINARY(Mul, mul)
ASCEMU_BINARY(Max, max)
ASCEMU_BINARY(Min, min)
ASCEMU_BINARY(And, and)
ASCEMU_BINARY(Or, or)
ASCEMU_BINARY(Xor, xor)
ASCEMU_BINARY(Prelu, prelu)
ASCEMU_BINARY(AbsSub, absdif)
ASCEMU_BINARY(FusedAbsSub, absdif)
#undef ASCEMU_BINARY

#define ASCEMU_SHIFT(Name, name)                                                                                 \
    template <class T = DefaultType, class U = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> S, emu::Holds<U> V> \
    void Name(S& dst, S& src, V& counts, MaskReg& mask)                                                          \
    {                                                                                                            \
        emu::apply<MODE>(dst, mask, ASCEMU_ZEROING(Name, name), src, counts);                                    \
    }
ASCEMU_SHIFT(ShiftLeft, shl)
ASCEMU_SHIFT(ShiftRight, shr)
#undef ASCEMU_SHIFT

#define ASCEMU_WITH_SCALAR(Name, intrinsic, on_pairs, Scalar)                                                   \
    template <class T = DefaultType, class U, ASCEMU_MERGE_MODE, emu::Holds<T> S>                               \
    void Name(S& dst, S& src, U scalar, MaskReg& mask)                                                          \
    {                                                                                                           \
        using Lane = typename S::ActualT;                                                                       \
        auto compute = ASCEMU_COMPUTE(Name, on_pairs, intrinsic(dst, rest..., MODE_ZEROING));                   \
        emu::apply<MODE>(dst, mask, compute, src, std::conditional_t<sizeof(Lane) == 8, Lane, Scalar>(scalar)); \
    }
ASCEMU_WITH_SCALAR(Adds, vadds, pair_add, Lane)
ASCEMU_WITH_SCALAR(Muls, vmuls, pair_mul, Lane)
ASCEMU_WITH_SCALAR(Maxs, vmaxs, pair_max, Lane)
ASCEMU_WITH_SCALAR(Mins, vmins, pair_min, Lane)
ASCEMU_WITH_SCALAR(LeakyRelu, vlrelu, pair_lrelu, Lane)
ASCEMU_WITH_SCALAR(ShiftLefts, vshls, pair_shl, int16_t)
ASCEMU_WITH_SCALAR(ShiftRights, vshrs, pair_shr, int16_t)
#undef ASCEMU_WITH_SCALAR

// These also read their destination.
#define ASCEMU_ONTO(Name, intrinsic, on_pairs)                   \
    ASCEMU_COMPUTE(Name, on_pairs, [&](auto& old, auto&... it) { \
        dst = old;                                               \
        intrinsic(dst, it..., MODE_ZEROING);                     \
    }(rest...))
#define ASCEMU_TERNARY(Name, name)                                                       \
    template <class T = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> U>                 \
    void Name(U& dst, U& a, U& b, MaskReg& mask)                                         \
    {                                                                                    \
        emu::apply<MODE>(dst, mask, ASCEMU_ONTO(Name, v##name, pair_##name), dst, a, b); \
    }
ASCEMU_TERNARY(MulAddDst, mula)
ASCEMU_TERNARY(Mula, mula)
ASCEMU_TERNARY(MulDstAdd, madd)
ASCEMU_TERNARY(FusedMulDstAdd, madd)
#undef ASCEMU_TERNARY

template <class T = DefaultType, class U, ASCEMU_MERGE_MODE, emu::Holds<T> S>
void Axpy(S& dst, S& src, U scalar, MaskReg& mask)
{
    emu::apply<MODE>(dst, mask, ASCEMU_ONTO(Axpy, vaxpy, pair_mula), dst, src, typename S::ActualT(scalar));
}
#undef ASCEMU_ONTO

template <class T = DefaultType, emu::Holds<T> U>
void Mull(U& low, U& high, U& a, U& b, MaskReg& mask)
{
    vmull(low, high, a, b, mask);
}

#define ASCEMU_CARRY_OUT(Name, intrinsic)                        \
    template <class T = DefaultType, emu::Holds<T> U>            \
    void Name(MaskReg& carry, U& dst, U& a, U& b, MaskReg& mask) \
    {                                                            \
        intrinsic(carry, dst, a, b, mask);                       \
    }
#define ASCEMU_CARRY_IN(Name, intrinsic)                                            \
    template <class T = DefaultType, emu::Holds<T> U>                               \
    void Name(MaskReg& carry, U& dst, U& a, U& b, MaskReg& carry_in, MaskReg& mask) \
    {                                                                               \
        intrinsic(carry, dst, a, b, carry_in, mask);                                \
    }
ASCEMU_CARRY_OUT(Add, vaddc)
ASCEMU_CARRY_OUT(Sub, vsubc)
ASCEMU_CARRY_OUT(AddCarryOut, vaddc)
ASCEMU_CARRY_OUT(SubCarryOut, vsubc)
ASCEMU_CARRY_IN(AddC, vaddcs)
ASCEMU_CARRY_IN(SubC, vsubcs)
ASCEMU_CARRY_IN(AddCarryOuts, vaddcs)
ASCEMU_CARRY_IN(SubCarryOuts, vsubcs)
#undef ASCEMU_CARRY_OUT
#undef ASCEMU_CARRY_IN

#define ASCEMU_CONVERTING(MulsCast, ExpSub)                                                                        \
    template <class T = DefaultType, class U = DefaultType, class Scalar, RegLayout LAYOUT = RegLayout::ZERO,      \
              emu::Holds<T> S, emu::Holds<U> V>                                                                    \
    void MulsCast(S& dst, V& src, Scalar scalar, MaskReg& mask)                                                    \
    {                                                                                                              \
        vmulscvt(dst, src, typename V::ActualT(scalar), mask, emu::nth<LAYOUT>(PART_EVEN, PART_ODD));              \
    }                                                                                                              \
    template <class T = DefaultType, class U = DefaultType, RegLayout LAYOUT = RegLayout::ZERO, ASCEMU_MERGE_MODE, \
              emu::Holds<T> S, emu::Holds<U> V>                                                                    \
    void ExpSub(S& dst, V& a, V& b, MaskReg& mask)                                                                 \
    {                                                                                                              \
        auto compute = [](auto&... it) { vexpdif(it..., emu::nth<LAYOUT>(PART_EVEN, PART_ODD)); };                 \
        emu::apply<MODE>(dst, mask, compute, a, b);                                                                \
    }
ASCEMU_CONVERTING(MulsCast, ExpSub)
ASCEMU_CONVERTING(FusedMulsCast, FusedExpSub)
#undef ASCEMU_CONVERTING

// `b` is a register or a scalar.
#define ASCEMU_COMPARE(Name, B, ...)                                                                         \
    template <class T = DefaultType, CMPMODE MODE = CMPMODE::EQ, emu::Holds<T> U __VA_OPT__(, ) __VA_ARGS__> \
    void Name(MaskReg& dst, U& a, B b, MaskReg& mask)                                                        \
    {                                                                                                        \
        emu::compare_tensor<MODE>(dst, a, b, mask);                                                          \
    }
ASCEMU_COMPARE(Compare, U&)
ASCEMU_COMPARE(Compares, S, class S)
ASCEMU_COMPARE(CompareScalar, S, class S)
#undef ASCEMU_COMPARE

template <class T = DefaultType, emu::Holds<T> U>
void Select(U& dst, U& a, U& b, MaskReg& is_first)
{
    MaskReg lanes = emu::unit_mask<U>(is_first);
    for (int i = 0; i < U::REG_NUM; i++) vsel(emu::units(dst, i), emu::units(a, i), emu::units(b, i), lanes);
}

}  // namespace AscendC::Reg
