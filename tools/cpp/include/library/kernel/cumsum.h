// Provides: CumSum CumSumConfig CumSumInfo CumSumAlgorithm defaultCumSumConfig
#pragma once
#include "library/kernel/pieces.h"
#include "library/kernel/squares.h"

namespace AscendC {

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};

namespace emu::rows {

inline void accumulate_rows(const Tile& dst, const Tile& src)
{
    copy(dst.cut(ROW, 0, 1), src);
    for (uint32_t row = 1; row < src.rows; ++row) {
        apply("vadd", dst.cut(ROW, row, 1), dst.cut(ROW, row - 1), src.cut(ROW, row));
    }
}

// The running sums are floats.
inline void accumulate_rows_of_halves(Call& call, const Tile& dst, const Tile& src, uint32_t count)
{
    Tile all_sums = call.take(1, count), all_terms = call.take(1, count);
    for (uint32_t at = 0; at < src.columns; at += count) {
        Tile sums = all_sums.cut(COLUMN, 0, src.columns - at), terms = all_terms.shaped(1, sums.columns);
        for (uint32_t row = 0; row < src.rows; ++row) {
            copy(row ? terms : sums, src.cut(ROW, row).cut(COLUMN, at));
            if (row) apply("vadd", sums, sums, terms);
            copy(dst.cut(ROW, row, 1).cut(COLUMN, at, count), sums);
        }
    }
}

// Columns become rows, `count` rows at a time. Sums never mix those, so what pads them does no harm.
inline void accumulate_columns(Call& call, const Tile& dst, const Tile& src, uint32_t count)
{
    Tile upright = call.take(count, round_up(src.columns, 16)), turned = call.take(upright.columns, count);
    for (uint32_t row = 0; row < src.rows; row += count) {
        Tile floats = upright.cut(ROW, 0, src.rows - row).cut(COLUMN, 0, src.columns);
        copy(floats, src.cut(ROW, row));
        transpose(turned, upright);
        accumulate_rows(turned, turned.cut(ROW, 0, src.columns));
        transpose(upright, turned);
        copy(dst.cut(ROW, row, count), floats);
    }
}

inline void cumsum(Scratch scratch, const Matrix& dst, const Matrix& src, const Tile& last_row, bool is_last_axis)
{
    require(src.columns % src.per_block() == 0, "the rows of CumSum fill blocks of 32 bytes", "inner is %u",
            src.columns);
    Call call("CumSum", scratch, {dst, src, last_row});
    uint32_t least = cumsum_bytes(src.columns, src.size, is_last_axis);
    if (!src.rows || !src.columns || !call.holds(least)) return;
    if (is_last_axis) accumulate_columns(call, dst, src, min(round_up(src.rows, 8), 8 * call.fit(least)));
    else if (least) accumulate_rows_of_halves(call, dst, src, min(src.columns, 16 * call.fit(least)));
    else accumulate_rows(dst, src);
    if (last_row.columns) copy(last_row, dst.cut(ROW, dst.rows - 1));
}

}  // namespace emu::rows

template <class T, const CumSumConfig& CONFIG = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src, emu::Scratch scratch,
            const CumSumInfo& p)
{
    using namespace emu::rows;
    static_assert(CONFIG.algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE, "A2 sums only line by line");
    cumsum(scratch, {dst, p.outter, p.inner}, {src, p.outter, p.inner},
           CONFIG.outputLastRow ? Tile(lastRow, 1, p.inner) : Tile(), CONFIG.isLastAxis);
}

template <class T, const CumSumConfig& CONFIG = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src, const CumSumInfo& p)
{
    CumSum<T, CONFIG>(dst, lastRow, src, emu::Scratch(), p);
}

}  // namespace AscendC
