// What loads and stores share. They move every type as unsigned units of its width, or of 32 bits if it is wider.
#pragma once
#include "pairs.h"

namespace AscendC::emu {

// The same variable, so that POST_UPDATE advances it.
template <class Unit, class T>
Unit*& pointer_to(T*& pointer)
{
    return (Unit*&)pointer;
}

template <class Unit, class T>
constexpr int UNITS = sizeof(T) / sizeof(Unit);

template <Reg::PostLiteral MODE>
constexpr auto post()
{
    return nth<MODE>(NO_POST_UPDATE, POST_UPDATE);
}

// For elements of 64 bits: the places of their two halves, counted in words, and the lanes of a pair that are on.
struct Words {
    vector_u32 low, high;
    MaskReg live;
};

template <class R, class I>
Words words_at(const I& indices, const MaskReg& mask)
{
    static_assert(R::REG_NUM == 1 || I::REG_NUM == 2 || sizeof(typename I::ActualT) == 4, "there are too few indices");
    Words words;
    words.live = pair_mask<R>(mask);
    if constexpr (sizeof(typename I::ActualT) == 8) words.low = split(indices).low;
    else words.low = units(indices);
    vadd(words.low, words.low, words.low, words.live, MODE_ZEROING);
    vadds(words.high, words.low, 1u, words.live, MODE_ZEROING);
    return words;
}

}  // namespace AscendC::emu

namespace AscendC::Reg {

// The arguments are up to four loop indices, each with its stride in elements.
template <class T, class... Rest>
AddrReg CreateAddrReg(uint16_t index, uint32_t stride, Rest... rest)
{
    static_assert(sizeof...(Rest) % 2 == 0 && sizeof...(Rest) <= 6, "CreateAddrReg takes one to four loops");
    uint32_t given[] = {index, stride, uint32_t(rest)...}, elements = 0;
    for (size_t i = 0; i < 2 + sizeof...(Rest); i += 2) elements += given[i] * given[i + 1];
    return {uint32_t(elements * sizeof(T))};
}

}  // namespace AscendC::Reg
