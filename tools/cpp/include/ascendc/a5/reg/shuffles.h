// Filling registers, and moving elements between their lanes.
#pragma once
#include "integers.h"

namespace AscendC::Reg {

template <class T = DefaultType, class U, emu::Holds<T> S>
void Duplicate(S& dst, U scalar)
{
    using Lane = typename S::ActualT;
    if constexpr (emu::IS_PAIRED<Lane>) emu::join(dst, emu::broadcast(Lane(scalar)));
    else emu::fill(dst.reg[0], emu::lane_value<Lane>(scalar));
}

template <class T = DefaultType, ASCEMU_MERGE_MODE, class U, emu::Holds<T> S>
void Duplicate(S& dst, U scalar, MaskReg& mask) requires(!emu::IsRegTensor<U>)
{
    using Lane = typename S::ActualT;
    constexpr bool MERGES = MODE == MaskMergeMode::MERGING;
    if constexpr (emu::IS_PAIRED<Lane>) {
        S all;
        Duplicate(all, scalar);
        if constexpr (!MERGES) Duplicate(dst, 0);
        emu::merge(dst, all, mask);
    } else {
        emu::fill(dst.reg[0], emu::lane_value<Lane>(scalar), mask, emu::nth<MERGES>(MODE_ZEROING, MODE_MERGING));
    }
}

// Repeats the first or the last element of `src`.
template <class T = DefaultType, HighLowPart END = HighLowPart::LOWEST, ASCEMU_MERGE_MODE, emu::Holds<T> S>
void Duplicate(S& dst, S& src, MaskReg& mask)
{
    constexpr auto end = emu::nth<END>(POS_LOWEST, POS_HIGHEST);
    if constexpr (emu::IS_PAIRED<typename S::ActualT>) {
        auto compute = [=](auto& to, auto&& from, auto&& live) {
            vdup(emu::bits(to.low), emu::bits(from.low), live, end, MODE_ZEROING);
            vdup(emu::bits(to.high), emu::bits(from.high), live, end, MODE_ZEROING);
        };
        emu::apply<MODE>(dst, mask, compute, src);
    } else {
        auto mode = emu::nth<MODE == MaskMergeMode::MERGING>(MODE_ZEROING, MODE_MERGING);
        vdup(emu::units(dst), emu::units(src), mask, end, mode);
    }
}

// A falling sequence ends at `first`.
template <class T = DefaultType, IndexOrder ORDER = IndexOrder::INCREASE_ORDER, class U, emu::Holds<T> S>
void Arange(S& dst, U first)
{
    using Lane = typename S::ActualT;
    constexpr auto order = emu::nth<ORDER>(INC_ORDER, DEC_ORDER);
    if constexpr (sizeof(Lane) < 8) {
        vci(dst, Lane(first), order);
    } else {
        // One register takes only the first half of the 64 steps.
        constexpr int32_t LAST = ORDER == IndexOrder::DECREASE_ORDER && S::REG_NUM == 1 ? -32 : 0;
        emu::Pair<Lane> steps, sum;
        vci(emu::as<int32_t>(steps.low), LAST, order);
        emu::fill(steps.high, 0);
        emu::pair_add(sum, steps, emu::broadcast(Lane(first)), pset_b32(PAT_ALL));
        emu::join(dst, sum);
    }
}

#define ASCEMU_MOVE(Name)                                                                          \
    template <class T = DefaultType, MaskMergeMode MODE = MaskMergeMode::MERGING, emu::Holds<T> U> \
    void Name(U& dst, U& src, const MaskReg& mask)                                                 \
    {                                                                                              \
        static_assert(MODE == MaskMergeMode::MERGING, #Name " can only merge");                    \
        emu::merge(dst, src, mask);                                                                \
    }                                                                                              \
    template <class T = DefaultType, emu::Holds<T> U>                                              \
    void Name(U& dst, U& src)                                                                      \
    {                                                                                              \
        for (int i = 0; i < U::REG_NUM; i++) vmov(emu::units(dst, i), emu::units(src, i));         \
    }
ASCEMU_MOVE(Move)
ASCEMU_MOVE(Copy)
#undef ASCEMU_MOVE

template <class T = DefaultType, emu::Holds<T> U>
void Interleave(U& dst0, U& dst1, U& src0, U& src1)
{
    using emu::units;
    if constexpr (U::REG_NUM == 2 || sizeof(typename U::ActualT) < 8) {
        for (int i = 0; i < U::REG_NUM; i++) vintlv(units(dst0, i), units(dst1, i), units(src0, i), units(src1, i));
    } else {
        auto a = emu::split(src0), b = emu::split(src1);
        vector_u32 low, high, unused;
        vintlv(low, unused, a.low, b.low);
        vintlv(high, unused, a.high, b.high);
        vintlv(units(dst0), units(dst1), low, high);
    }
}

template <class T = DefaultType, emu::Holds<T> U>
void DeInterleave(U& dst0, U& dst1, U& src0, U& src1)
{
    using emu::units;
    if constexpr (U::REG_NUM == 2 || sizeof(typename U::ActualT) < 8) {
        for (int i = 0; i < U::REG_NUM; i++) vdintlv(units(dst0, i), units(dst1, i), units(src0, i), units(src1, i));
    } else {
        emu::Pair<typename U::ActualT> all, even, odd;
        vdintlv(emu::bits(all.low), emu::bits(all.high), units(src0), units(src1));
        vdintlv(even.low, odd.low, all.low, all.low);
        vdintlv(even.high, odd.high, all.high, all.high);
        emu::join(dst0, even);
        emu::join(dst1, odd);
    }
}

// Keeps the low half of each element, in one half of `dst`.
template <class T = DefaultType, class U = DefaultType, HighLowPart PART = HighLowPart::LOWEST, emu::Holds<T> S,
          emu::Holds<U> V>
void Pack(S& dst, V& src)
{
    if constexpr (sizeof(typename V::ActualT) < 8) {
        vpack(dst, src, emu::nth<PART>(LOWER, HIGHER));
    } else if constexpr (V::REG_NUM == 2) {
        vmov(emu::units(dst), emu::units(src));
    } else {
        vector_u32 sources[2], unused;
        sources[int(PART)] = emu::units(src);
        emu::fill(sources[1 - int(PART)], 0);
        vdintlv(emu::units(dst), unused, sources[0], sources[1]);
    }
}

// Widens the elements in one half of `src`.
template <class T = DefaultType, class U = DefaultType, HighLowPart PART = HighLowPart::LOWEST, emu::Holds<T> S,
          emu::Holds<U> V>
void UnPack(S& dst, V& src)
{
    using Lane = typename S::ActualT;
    if constexpr (sizeof(Lane) < 8) {
        vunpack(dst, src, emu::nth<PART>(LOWER, HIGHER));
    } else {
        emu::Pair<Lane> wide;
        wide.low = emu::units(src);
        if constexpr (std::is_unsigned_v<Lane>) emu::fill(wide.high, 0);
        else vshrs(emu::top(wide), src, int16_t(31), pset_b32(PAT_ALL), MODE_ZEROING);
        vector_u32 unused;
        if constexpr (S::REG_NUM == 2 || PART == HighLowPart::LOWEST) emu::join(dst, wide);
        else vintlv(unused, emu::units(dst), wide.low, wide.high);
    }
}

#define ASCEMU_SQUEEZE(Squeeze, Unsqueeze)                                                                \
    template <class T = DefaultType, GatherMaskMode MODE = GatherMaskMode::NO_STORE_REG, emu::Holds<T> U> \
    void Squeeze(U& dst, U& src, MaskReg& mask)                                                           \
    {                                                                                                     \
        vsqz(dst, src, mask, emu::nth<MODE>(MODE_NO_STORED, MODE_STORED));                                \
    }                                                                                                     \
    template <class T = DefaultType, emu::Holds<T> U>                                                     \
    void Unsqueeze(U& dst, MaskReg& mask)                                                                 \
    {                                                                                                     \
        vusqz(dst, mask);                                                                                 \
    }
ASCEMU_SQUEEZE(Squeeze, Unsqueeze)
ASCEMU_SQUEEZE(GatherMask, PrefixSum)
#undef ASCEMU_SQUEEZE

template <class T = DefaultType, class U = DefaultType, emu::Holds<T> S, emu::Holds<U> V>
void Gather(S& dst, S& src, V& indices)
{
    static_assert(sizeof(typename S::ActualT) < 8, "Gather between registers takes a type of 32 bits at most");
    vselr(emu::units(dst), emu::units(src), emu::units(indices));
}

}  // namespace AscendC::Reg
