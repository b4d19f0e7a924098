// Reductions within a register, and histograms.
#pragma once
#include "integers.h"

namespace AscendC::Reg {

#define ASCEMU_SUM(Name, name)                                                                                   \
    template <class T = DefaultType, class U = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> S, emu::Holds<U> V> \
    void Name(S& dst, const V& src, const MaskReg& mask)                                                         \
    {                                                                                                            \
        static_assert(MODE != MaskMergeMode::MERGING, "a reduction cannot merge");                               \
        emu::apply<MODE>(dst, mask, ASCEMU_ZEROING(Name, name), src);                                            \
    }
#define ASCEMU_REDUCTION(Name, name)                                               \
    template <class T = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> U>           \
    void Name(U& dst, const U& src, const MaskReg& mask)                           \
    {                                                                              \
        static_assert(MODE != MaskMergeMode::MERGING, "a reduction cannot merge"); \
        emu::apply<MODE>(dst, mask, ASCEMU_ZEROING(Name, name), src);              \
    }
ASCEMU_SUM(ReduceSum, cadd)
ASCEMU_REDUCTION(ReduceMax, cmax)
ASCEMU_REDUCTION(ReduceMin, cmin)
ASCEMU_REDUCTION(ReduceSumWithDataBlock, cgadd)
ASCEMU_REDUCTION(ReduceMaxWithDataBlock, cgmax)
ASCEMU_REDUCTION(ReduceMinWithDataBlock, cgmin)
ASCEMU_REDUCTION(PairReduceSum, cpadd)
#undef ASCEMU_SUM
#undef ASCEMU_REDUCTION

template <ReduceType KIND = ReduceType::SUM, class T = DefaultType, class U = DefaultType, ASCEMU_MERGE_MODE,
          emu::Holds<T> S, emu::Holds<U> V>
void Reduce(S& dst, const V& src, const MaskReg& mask)
{
    if constexpr (KIND == ReduceType::SUM) ReduceSum<T, U, MODE>(dst, src, mask);
    else if constexpr (KIND == ReduceType::MAX) ReduceMax<T, MODE>(dst, src, mask);
    else ReduceMin<T, MODE>(dst, src, mask);
}

template <ReduceType KIND = ReduceType::SUM, class T = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> U>
void ReduceDataBlock(U& dst, const U& src, const MaskReg& mask)
{
    if constexpr (KIND == ReduceType::SUM) ReduceSumWithDataBlock<T, MODE>(dst, src, mask);
    else if constexpr (KIND == ReduceType::MAX) ReduceMaxWithDataBlock<T, MODE>(dst, src, mask);
    else ReduceMinWithDataBlock<T, MODE>(dst, src, mask);
}

// This form names both types, since a sum of integers of 16 bits has 32.
template <ReduceType KIND = ReduceType::SUM, class T = DefaultType, class U = DefaultType, ASCEMU_MERGE_MODE,
          emu::Holds<T> S, emu::Holds<U> V>
void ReduceDataBlock(S& dst, const V& src, const MaskReg& mask)
{
    static_assert(MODE != MaskMergeMode::MERGING, "a reduction cannot merge");
    if constexpr (KIND == ReduceType::SUM) vcgadd(dst, src.reg[0], mask, MODE_ZEROING);
    else ReduceDataBlock<KIND, T, MODE>(dst, src, mask);
}

template <PairReduce = PairReduce::SUM, class T = DefaultType, ASCEMU_MERGE_MODE, emu::Holds<T> U>
void PairReduceElem(U& dst, const U& src, const MaskReg& mask)
{
    PairReduceSum<T, MODE>(dst, src, mask);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType BIN, HistogramsType KIND, emu::Holds<T> S,
          emu::Holds<U> V>
void Histograms(V& counts, S& src, MaskReg& mask)
{
    if constexpr (KIND == HistogramsType::FREQUENCY) dhistv2(counts, src, mask, emu::nth<BIN>(Bin_N0, Bin_N1));
    else chistv2(counts, src, mask, emu::nth<BIN>(Bin_N0, Bin_N1));
}

}  // namespace AscendC::Reg
