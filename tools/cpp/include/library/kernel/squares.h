// Transposes of tiles, by squares of a block's width.
#pragma once
#include "library/kernel/tile_steps.h"

namespace AscendC::emu::rows {

// One instruction turns 16 blocks: a square of 16-bit elements, or two of 32-bit ones. So `src` has whole squares, and
// in 32 bits an even number of them along one of its axes.
inline void transpose(const Tile& dst, const Tile& src)
{
    Call::step();
    uint32_t side = src.per_block();
    bool is_tall = src.rows % 16 == 0;  // two squares of 32 bits lie one below the other, or else side by side
    uint32_t height = is_tall ? 16 : side, width = is_tall ? side : 16;
    for (uint32_t row = 0; row < src.rows; row += height) {
        for (uint32_t column = 0; column < src.columns; column += 255 * width) {
            uint64_t to[16], from[16];
            for (uint32_t i = 0; i < 16; ++i) {
                from[i] = src.address(row + i % height, column + i / height * side);
                uint32_t line = src.size == 2 ? i : i / 2, second = src.size == 2 ? 0 : i % 2 * side;
                to[i] = dst.address(column + line + (is_tall ? 0 : second), row + (is_tall ? second : 0));
            }
            uint32_t repeats = min(255u, (src.columns - column) / width), moves = repeats > 1;
            TransDataTo5HDParams params(false, false, repeats, moves * width * dst.blocks_apart(),
                                        moves * width / side);
            if (src.size == 2) TransDataTo5HD<uint16_t>(to, from, params);
            else TransDataTo5HD<uint32_t>(to, from, params);
        }
    }
}

// For 16-bit tiles of any shape. The rows of `dst` are padded to whole blocks with zeros.
inline void transpose_ragged(const Tile& dst, const Tile& src, const Tile& square)
{
    for (uint32_t row = 0; row < src.rows; row += 16) {
        Tile band = src.cut(ROW, row, 16), target = dst.cut(COLUMN, row, 16);
        uint32_t whole = band.rows == 16 ? band.columns / 16 * 16 : 0;
        if (whole) transpose(target, band.cut(COLUMN, 0, whole));
        for (uint32_t column = whole; column < src.columns; column += 16) {
            Tile part = band.cut(COLUMN, column, 16);
            fill(square, 0);
            copy(square.shaped(part.rows, part.columns, 16), part);
            Call::step();
            tracked("vtranspose", {square.start, square.start});
            copy(target.cut(ROW, column).shaped(part.columns, 16, dst.pitch), square);
        }
    }
}

}  // namespace AscendC::emu::rows
