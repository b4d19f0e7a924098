// Division and the elementary functions. Their mode is a MaskMergeMode, or points to a struct that adds an algorithm.
#pragma once
#include "floats.h"

namespace AscendC::emu {

template <auto MODE>
constexpr Reg::MaskMergeMode merge_mode()
{
    if constexpr (std::is_pointer_v<decltype(MODE)>) return MODE->mrgMode;
    else return MODE;
}

// The algorithms that only promise a better rounding need nothing more: here the instructions round correctly.
template <auto MODE>
constexpr bool keeps_subnormals()
{
    if constexpr (std::is_pointer_v<decltype(MODE)>) {
        using Algo = decltype(MODE->algo);
        if constexpr (std::is_same_v<Algo, SqrtAlgo>) {
            if (MODE->precisionMode || MODE->algo == Algo::FAST_INVERSE) return true;
        }
        if constexpr (IS_ANY<Algo, SqrtAlgo, DivAlgo>) {
            if (MODE->algo == Algo::PRECISION_0ULP_FTZ_FALSE) return true;
        }
        return MODE->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
    }
    return false;
}

// No half is subnormal as a float, so for halves the plain instruction on floats will do.
template <auto MODE, class V, class... Sources>
void elementary(auto plain, auto whole, const MaskReg& mask, V& dst, const Sources&... sources)
{
    if constexpr (!keeps_subnormals<MODE>()) plain(dst, sources..., mask);
    else if constexpr (std::is_same_v<V, vector_f32>) whole(dst, sources..., mask);
    else in_floats(dst, mask, plain, sources...);
}

}  // namespace AscendC::emu

namespace AscendC::Reg {

#define ASCEMU_ELEMENTARY(name, ...)                                          \
    emu::elementary<MODE>([](auto&&... it) { v##name(it..., MODE_ZEROING); }, \
                          [](auto&&... it) { emu::whole_##name(it...); }, __VA_ARGS__)
#define ASCEMU_FUNCTION(Name, name)                                                                       \
    template <class T = DefaultType, auto MODE = MaskMergeMode::ZEROING, emu::Holds<T> U>                 \
    void Name(U& dst, U& src, MaskReg& mask)                                                              \
    {                                                                                                     \
        static_assert(emu::IS_ANY<typename U::ActualT, half, float>, #Name " takes half or float");       \
        auto compute = [](auto& to, auto& from, auto& live) { ASCEMU_ELEMENTARY(name, live, to, from); }; \
        emu::apply<emu::merge_mode<MODE>()>(dst, mask, compute, src);                                     \
    }
ASCEMU_FUNCTION(Exp, exp)
ASCEMU_FUNCTION(Ln, ln)
ASCEMU_FUNCTION(Log, ln)
ASCEMU_FUNCTION(Sqrt, sqrt)
#undef ASCEMU_FUNCTION

#define ASCEMU_LOGARITHM(Name, factor)                                                                       \
    template <class T = DefaultType, auto MODE = MaskMergeMode::ZEROING, emu::Holds<T> U>                    \
    void Name(U& dst, U& src, MaskReg& mask)                                                                 \
    {                                                                                                        \
        auto on_floats = [](auto& to, auto&& from, auto& live) {                                             \
            ASCEMU_ELEMENTARY(ln, live, to, from);                                                           \
            vmuls(to, to, factor, live, MODE_ZEROING);                                                       \
        };                                                                                                   \
        auto compute = [&](auto& to, auto& from, auto& live) { emu::in_floats(to, live, on_floats, from); }; \
        emu::apply<emu::merge_mode<MODE>()>(dst, mask, compute, src);                                        \
    }
ASCEMU_LOGARITHM(Log2, 1.4426950408889634f)
ASCEMU_LOGARITHM(Log10, 0.4342944819032518f)
#undef ASCEMU_LOGARITHM

template <class T = DefaultType, auto MODE = MaskMergeMode::ZEROING, emu::Holds<T> U>
void Div(U& dst, U& a, U& b, MaskReg& mask)
{
    auto compute = []<class D>(D& to, const D& x, const D& y, const MaskReg& live) {
        if constexpr (emu::IS_PAIR<D>) emu::pair_div(to, x, y, live);
        else ASCEMU_ELEMENTARY(div, live, to, x, y);
    };
    emu::apply<emu::merge_mode<MODE>()>(dst, mask, compute, a, b);
}
#undef ASCEMU_ELEMENTARY

}  // namespace AscendC::Reg
