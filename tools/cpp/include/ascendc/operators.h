// `dst = a + b` and its like, which work on as many elements as dst has; comparisons, on as many as a has.
#pragma once
#include "arithmetic.h"
#include "compare.h"

namespace AscendC {

namespace emu {

template <class Call>
struct Expression {
    using IsExpression = void;
    Call into;
};

}  // namespace emu

#define ASCEMU_OPERATOR(symbol, call)                                        \
    template <class T>                                                       \
    auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b)   \
    {                                                                        \
        return emu::Expression{[=](const auto& dst) { call; }};              \
    }
ASCEMU_OPERATOR(+, Add(dst, a, b, dst.GetSize()))
ASCEMU_OPERATOR(-, Sub(dst, a, b, dst.GetSize()))
ASCEMU_OPERATOR(*, Mul(dst, a, b, dst.GetSize()))
ASCEMU_OPERATOR(/, Div(dst, a, b, dst.GetSize()))
ASCEMU_OPERATOR(&, And(dst, a, b, dst.GetLength() / 2))
ASCEMU_OPERATOR(|, Or(dst, a, b, dst.GetLength() / 2))
ASCEMU_OPERATOR(<, Compare(dst, a, b, CMPMODE::LT, a.GetSize()))
ASCEMU_OPERATOR(>, Compare(dst, a, b, CMPMODE::GT, a.GetSize()))
ASCEMU_OPERATOR(<=, Compare(dst, a, b, CMPMODE::LE, a.GetSize()))
ASCEMU_OPERATOR(>=, Compare(dst, a, b, CMPMODE::GE, a.GetSize()))
ASCEMU_OPERATOR(==, Compare(dst, a, b, CMPMODE::EQ, a.GetSize()))
ASCEMU_OPERATOR(!=, Compare(dst, a, b, CMPMODE::NE, a.GetSize()))
#undef ASCEMU_OPERATOR

}  // namespace AscendC
