// Conversions between the types of registers.
#pragma once
#include "integers.h"

namespace AscendC::emu {

// An e8m0 is the exponent of a bf16, and 255 is its NaN.
template <const Reg::CastTrait& TRAIT, class D, class S>
void cast_register(D& dst, const S& src, const MaskReg& mask)
{
    constexpr int PART = int(TRAIT.layoutMode);
    constexpr int16_t FRACTION_BITS = 7;
    constexpr uint16_t INFINITE = 0x7f80, NOT_A_NUMBER = 0x7fc0;
    if constexpr (std::is_same_v<S, vector_f8e8m0> && std::is_same_v<D, vector_bf16>) {
        convert<RoundMode::CAST_NONE, false, PART>(bits(dst), bits(src), mask);
        vshls(bits(dst), bits(dst), FRACTION_BITS, mask, MODE_ZEROING);
        fill(bits(dst), NOT_A_NUMBER, where<CMPMODE::EQ>(bits(dst), INFINITE, mask), MODE_MERGING);
    } else if constexpr (std::is_same_v<D, vector_f8e8m0> && std::is_same_v<S, vector_bf16>) {
        vector_u16 exponent;
        vshls(exponent, bits(src), int16_t(1), mask, MODE_ZEROING);
        vshrs(exponent, exponent, int16_t(FRACTION_BITS + 1), mask, MODE_ZEROING);
        convert<RoundMode::CAST_NONE, true, PART>(bits(dst), exponent, mask);
    } else {
        convert<TRAIT.roundMode, TRAIT.satMode == Reg::SatMode::SAT, PART>(dst, src, mask);
    }
}

// Between 64 elements in two registers and as many in one. The instruction takes 32 at a time, in even lanes.
template <const Reg::CastTrait& TRAIT, class D, class S>
void cast_two(D& dst, const S& src, const MaskReg& mask)
{
    vector_u32 from[2], to[2], unused;
    MaskReg live[2];
    pintlv_b32(live[0], live[1], mask, mask);
    vintlv(from[0], from[1], units(src), units(src, S::REG_NUM - 1));
    for (int i = 0; i < 2; i++) {
        convert<TRAIT.roundMode, TRAIT.satMode == Reg::SatMode::SAT, 0>(as<typename D::ActualT>(to[i]),
                                                                        as<typename S::ActualT>(from[i]), live[i]);
    }
    vdintlv(units(dst), D::REG_NUM == 2 ? units(dst, 1) : unused, to[0], to[1]);
}

}  // namespace AscendC::emu

namespace AscendC::Reg {

template <class T = DefaultType, class U = DefaultType, const CastTrait& TRAIT = castTrait, emu::Holds<T> S,
          emu::Holds<U> V>
void Cast(S& dst, V& src, MaskReg& mask)
{
    S fresh;
    S& result = TRAIT.mrgMode == MaskMergeMode::MERGING ? fresh : dst;
    if constexpr (S::REG_NUM == 2 || V::REG_NUM == 2) emu::cast_two<TRAIT>(result, src, mask);
    else emu::cast_register<TRAIT>(result.reg[0], src.reg[0], mask);
    if constexpr (TRAIT.mrgMode == MaskMergeMode::MERGING) {
        static_assert(TRAIT.layoutMode <= RegLayout::ZERO, "Cast merges only with RegLayout::ZERO");
        emu::merge(dst, fresh, mask);
    }
}

template <class T = DefaultType, RoundMode ROUNDING = RoundMode::CAST_NONE, ASCEMU_MERGE_MODE, emu::Holds<T> S>
void Truncate(S& dst, S& src, MaskReg& mask)
{
    auto compute = [](auto& to, auto& from, auto& live) {
        vtrc(to, from, emu::rounding<ROUNDING>(), live, MODE_ZEROING);
    };
    emu::apply<MODE>(dst, mask, compute, src);
}

}  // namespace AscendC::Reg
