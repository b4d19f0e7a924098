// Provides: GetReduceSumMaxMinTmpSize GetReduceMaxMaxMinTmpSize GetReduceMinMaxMinTmpSize GetReduceMeanMaxMinTmpSize
// Provides: GetReduceProdMaxMinTmpSize GetReduceAnyMaxMinTmpSize GetReduceAllMaxMinTmpSize GetReduceXorSumMaxMinTmpSize
// Provides: GetSumMaxMinTmpSize GetMeanMaxMinTmpSize GetMeanTmpBufferFactorSize GetCumSumMaxMinTmpSize
#pragma once
#include "library/host/row_queries.h"
#include "library/structs/reduce_pattern.h"

namespace AscendC {
namespace emu::rows {

inline void answer_reduction(const TensorShape& shape, TensorDataType type, ReducePattern pattern, bool reuses_source,
                             bool multiplies, uint32_t& most, uint32_t& least)
{
    uint32_t rows = rows_of(shape), columns = columns_of(shape), size = size_of(type);
    if (pattern == ReducePattern::RA) {
        // It can do with none, but a tree is faster and rounds less. Like the vendor's, the answer has room for one.
        answer(reuses_source ? 0 : (rows + 1) / 2 * round_up(columns * size, 32), 1, most, least);
    } else if (size == 1) {
        answer(logical_bytes(rows, columns), rows, most, least);
    } else if (multiplies) {
        answer(product_bytes(reuses_source), (rows + 7) / 8, most, least);
    } else {
        answer(reuses_source ? 0 : rows * fold_bytes(columns, size), half_of_repeats(columns, size), most, least);
    }
}

}  // namespace emu::rows

#define ASCEMU_REDUCTION_QUERY(Name, multiplies)                                                                      \
    inline void GetReduce##Name##MaxMinTmpSize(const TensorShape& shape, TensorDataType type, ReducePattern pattern,  \
                                               bool, bool reusesSource, uint32_t& most, uint32_t& least)              \
    {                                                                                                                 \
        emu::rows::answer_reduction(shape, type, pattern, reusesSource, multiplies, most, least); \
    }
ASCEMU_REDUCTION_QUERY(Sum, false)
ASCEMU_REDUCTION_QUERY(Max, false)
ASCEMU_REDUCTION_QUERY(Min, false)
ASCEMU_REDUCTION_QUERY(Mean, false)
ASCEMU_REDUCTION_QUERY(Prod, true)
ASCEMU_REDUCTION_QUERY(Any, false)
ASCEMU_REDUCTION_QUERY(All, false)
#undef ASCEMU_REDUCTION_QUERY

inline void GetReduceXorSumMaxMinTmpSize(const TensorShape& shape, uint32_t, bool, uint32_t& most, uint32_t& least)
{
    emu::rows::answer(emu::rows::XOR_SUM_BYTES, (shape.GetShapeSize() + 15) / 16, most, least);
}

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t size, bool, uint32_t& most, uint32_t& least)
{
    emu::rows::answer(emu::rows::sum_bytes(n, size), 1, most, least);
}

inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t size, uint32_t sumSize, bool, uint32_t& most, uint32_t& least)
{
    if (sumSize > size) answer(emu::rows::wide_mean_needs(n), 1, most, least);
    else GetSumMaxMinTmpSize(n, size, false, most, least);
}

// The scratch is at most `factor` times a row's bytes, and `extra` more.
inline void GetMeanTmpBufferFactorSize(uint32_t size, uint32_t& factor, uint32_t& extra)
{
    factor = size == 2 ? 2 : 1, extra = 64;
}

inline void GetCumSumMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool isLastAxis, bool, uint32_t& most,
                                   uint32_t& least)
{
    using namespace emu::rows;
    uint32_t columns = columns_of(shape), pieces = isLastAxis ? (rows_of(shape) + 7) / 8 : (columns + 15) / 16;
    answer(cumsum_bytes(columns, size, isLastAxis), pieces, most, least);
}

}  // namespace AscendC
