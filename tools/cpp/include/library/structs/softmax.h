// Provides: SoftMaxTiling LogSoftMaxTiling
#pragma once
#include "library/structs/row_scratch.h"
#include "library/structs/tiling_struct.h"

#define ASCEMU_SOFTMAX_FIELDS(F)                                                                                      \
    ASCEMU_COUNTS(F, srcM, srcK, srcSize, outMaxM, outMaxK, outMaxSize, splitM, splitK, splitSize, reduceM, reduceK,  \
                  reduceSize, rangeM, tailM, tailSplitSize, tailReduceSize)
ASCEMU_TILING_STRUCT(SoftMaxTiling, ASCEMU_SOFTMAX_FIELDS)
ASCEMU_TILING_STRUCT(LogSoftMaxTiling, ASCEMU_SOFTMAX_FIELDS)

namespace AscendC::emu::rows {

// Kernels take only the shape from it, and fit their pieces to the scratch that they really get.
template <class Tiling = tiling::SoftMaxTiling>
constexpr Tiling softmax_tiling(uint32_t rows, const RowNeeds& needs, uint32_t statistic_size, uint32_t room)
{
    if (!statistic_size || !needs.columns) return {};
    uint32_t columns = needs.columns, block = 32 / statistic_size, piece = needs.rows_in(room, rows);
    if (!piece) piece = 1;
    uint32_t tail = rows % piece;
    return {rows,  columns, rows * columns, rows,          block,        rows * block, piece,          columns,
            piece * columns, piece, block,  piece * block, rows / piece, tail,         tail * columns, tail * block};
}

}  // namespace AscendC::emu::rows
