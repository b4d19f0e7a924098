// Rows in pieces that fit the scratch. The softmax family and the norms compute in float, a piece at a time.
#pragma once
#include "library/kernel/row_reduce.h"

namespace AscendC::emu::rows {

// One of the caller's matrices.
struct Matrix : Tile {
    bool is_nz = false;  // strips of 16 columns follow each other

    Matrix() {}
    template <class T>
    Matrix(const LocalTensor<T>& tensor, uint32_t rows, uint32_t columns, bool is_nz = false)
        : Tile(tensor, rows, columns), is_nz(is_nz)
    {
        static_assert(SupportType<PrimT<T>, half, float>(), "on A2, this call takes tensors of half or float");
    }
    // Whether instructions can work on it where it is.
    bool is_direct() const { return size == 4 && !is_nz; }
    Tile strip(uint32_t column) const { return shaped(rows * columns / 16, 16).cut(ROW, column / 16 * rows, rows); }
};

// A value for each row: side by side, or else each filling a block.
template <class T>
Matrix per_row(const LocalTensor<T>& tensor, uint32_t rows, bool is_packed = true)
{
    return Matrix(tensor, rows, is_packed ? 1 : PER_BLOCK<T>);
}

// The rows that are worked on now, and their floats in the scratch. A *statistic* has a block for each row.
class Piece {
public:
    Tile copies[2], spare, statistics[5];

    Piece(Call& call, const RowNeeds& needs, uint32_t rows)
    {
        if (!rows || !needs.columns || !call.holds(needs.bytes())) return;
        all = rows, count = needs.rows_in(call.fit(1), rows);
        for (uint32_t i = 0; i < needs.copies; ++i) copies[i] = call.take(count, needs.columns);
        spare = call.take(count, needs.spare);
        for (uint32_t i = 0; i < needs.statistics; ++i) statistics[i] = call.take(count, 8);
    }
    // Move to the first or next piece, if there is one.
    bool next()
    {
        first = end, end = min(all, first + count);
        for (Tile& tile : copies) tile.rows = end - first;
        for (Tile& tile : statistics) tile.rows = end - first;
        spare.rows = end - first;
        return first < end;
    }
    Tile of(const Tile& whole) const { return whole.cut(ROW, first, end - first); }

    // The matrix's rows as floats, in `place` if they have to be converted.
    Tile load(const Matrix& src, const Tile& place) const
    {
        if (src.is_direct()) return of(src);
        if (!src.is_nz) copy(place, of(src));
        for (uint32_t at = 0; src.is_nz && at < src.columns; at += 16) {
            copy(place.cut(COLUMN, at, 16), of(src.strip(at)));
        }
        return place;
    }
    // Where to compute what `store` will put into the matrix.
    Tile target(const Matrix& dst) const { return dst.is_direct() ? of(dst) : copies[0]; }
    void store(const Matrix& dst, const Tile& floats) const
    {
        if (!dst.is_nz) copy(of(dst), floats);
        for (uint32_t at = 0; dst.is_nz && at < dst.columns; at += 16) {
            copy(of(dst.strip(at)), floats.cut(COLUMN, at, 16));
        }
    }

    // These three overwrite `spare`. The first may be given it as `x`.
    void reduce(const Reducer& reducer, const Tile& statistic, const Tile& x, uint32_t columns) const
    {
        reduce_rows(reducer, spare, x.cut(COLUMN, 0, columns), spare);
        spread(statistic, spare);
    }
    void read(const Tile& statistic, const Matrix& values) const
    {
        if (values.columns > 1) return copy(statistic, of(values));
        spread(blocks_for(values, statistic), of(values));
        copy(statistic, blocks_for(values, statistic));
    }
    void write(const Matrix& values, const Tile& statistic) const
    {
        if (values.columns > 1) return copy(of(values), statistic);
        if (!values.columns) return;
        copy(blocks_for(values, statistic), statistic);
        pick_column(of(values), blocks_for(values, statistic));
    }
    void average(const Tile& statistic, const Tile& x, uint32_t columns) const
    {
        reduce(SUM, statistic, x, columns);
        apply_scalar("vmuls", statistic, statistic, 1.0f / int32_t(columns));
    }

private:
    uint32_t all = 0, count = 0, first = 0, end = 0;

    Tile blocks_for(const Tile& values, const Tile& statistic) const
    {
        return values.size == 4 ? statistic : values.moved_to(spare).shaped(statistic.rows, 16);
    }
};

}  // namespace AscendC::emu::rows
