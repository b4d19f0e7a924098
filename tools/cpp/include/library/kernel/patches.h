// A matrix in patches that fit the scratch, for quantisation and masks. The steps on them are those of tile_steps.h.
#pragma once
#include "library/kernel/overlaps.h"
#include "library/kernel/tile_steps.h"
#include "library/structs/elementwise_scratch.h"

namespace AscendC::emu::rows {

// Whether the call may go on. The scratch is cut to the most that the query names.
inline bool reserve(const char* call, Scratch& scratch, needs::Range range, std::initializer_list<Span> operands)
{
    if (g_coreType == AIC || !scratch.holds(range.least, call)) return false;
    scratch.keep_to(range.most);
    check_apart(call, {scratch.address(), scratch.size()}, operands);
    return true;
}

// Whole rows while one fits, and else parts of one row. They come in the order of their addresses.
class Patches {
public:
    uint32_t height = 1, width;

    // It takes `per_element` bytes for each element of a patch, and `per_column` for each of its columns.
    Patches(uint32_t rows, uint32_t columns, uint32_t bytes, uint32_t per_element, uint32_t per_column = 0)
        : width(round_up(columns, 16)), rows(columns ? rows : 0), columns(columns)
    {
        if (width * (per_element + per_column) > bytes) width = bytes / (per_element + per_column) / 32 * 32;
        else if (this->rows) height = min(rows, (bytes - width * per_column) / (width * per_element));
    }
    // Move to the first or next patch, if there is one.
    bool next()
    {
        if (has_begun && (column += width) >= columns) column = 0, row += height;
        has_begun = true;
        return row < rows;
    }
    // Whether the last patch lay in other columns.
    bool has_new_columns() const { return !row || width < columns; }
    uint32_t first_element() const { return row * columns + column; }

    Tile of(const Tile& whole) const { return of_columns(of_rows(whole)); }
    Tile of_rows(const Tile& whole) const { return whole.cut(ROW, row, height); }
    Tile of_columns(const Tile& whole) const { return whole.cut(COLUMN, column, width); }
    // The part of a tile in the scratch that this patch fills.
    Tile in(const Tile& room) const
    {
        return room.shaped(min(room.rows, rows - row), min(width, columns - column), room.pitch);
    }

private:
    uint32_t rows, columns, row = 0, column = 0;
    bool has_begun = false;
};

}  // namespace AscendC::emu::rows
