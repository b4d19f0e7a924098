// Element-wise steps on tiles, and others that only move or make values.
#pragma once
#include "library/kernel/tile.h"

namespace AscendC::emu::rows {

// An element-wise instruction on the shape of `dst`. As in NumPy, a source of one row serves every row, and a source
// that is one block wide serves every block of its row.
class Sweep {
public:
    ASCEMU_UNWATCHED Sweep(const char* mnemonic, const Tile& dst, const Tile& a, const Tile& b, Arg scalar)
        : mnemonic(mnemonic), tiles{dst, a, b}, scalar(scalar), lanes(256 / max(dst.size, a.size))
    {
        for (int i = 0; i < 3; ++i) {
            if (tiles[i].rows == 1) tiles[i].pitch = 0;
            advances[i] = tiles[i].columns >= dst.columns;
        }
    }
    ASCEMU_UNWATCHED void run() const
    {
        uint32_t rows = tiles[0].rows, columns = tiles[0].columns;
        if (!rows || !columns) return;
        Call::step();
        bool is_dense = true, by_strips = (columns + lanes - 1) / lanes <= rows;
        for (int i = 0; i < 3 && tiles[i].size; ++i) {
            is_dense &= tiles[i].pitch == columns && advances[i];
            by_strips &= tiles[i].blocks_apart() <= 255;
        }
        if (is_dense || !by_strips) {
            Counted counted(is_dense ? rows * columns : columns);
            for (uint32_t row = 0; row < (is_dense ? 1 : rows); ++row) emit(row, 0, 1, COLUMN);
            return;
        }
        for (uint32_t column = 0; column < columns; column += lanes) {
            if (!column || columns - column < lanes) Mask(min(lanes, columns - column)).set();
            for (uint32_t row = 0; row < rows; row += 255) emit(row, column, min(255u, rows - row), ROW);
        }
    }

private:
    const char* mnemonic;
    Tile tiles[3];
    Arg scalar;
    uint32_t lanes;
    uint32_t advances[3];  // 1, or 0 for a source that stays on its one block

    // Repeats go along `axis`.
    ASCEMU_UNWATCHED void emit(uint32_t row, uint32_t column, uint32_t repeats, Axis axis) const
    {
        Arg at[3];
        uint32_t apart[3];
        for (int i = 0; i < 3; ++i) {
            at[i] = tiles[i].at(row, column * advances[i]);
            apart[i] = axis == ROW ? tiles[i].blocks_apart() : advances[i] * lanes * tiles[i].size / 32;
        }
        UnaryRepeatParams strides(1, advances[1], apart[0], apart[1]);
        if (tiles[2].size) {
            binary(mnemonic, at[0], at[1], at[2], repeats, {1, advances[1], advances[2], apart[0], apart[1], apart[2]});
        } else if (!tiles[1].size) {
            unary(mnemonic, at[0], scalar, repeats, strides);
        } else if (scalar.tag != Arg().tag) {
            with_scalar(mnemonic, at[0], at[1], scalar, repeats, strides);
        } else {
            unary(mnemonic, at[0], at[1], repeats, strides);
        }
    }
};

inline void apply(const char* mnemonic, const Tile& dst, const Tile& a, const Tile& b = {})
{
    Sweep(mnemonic, dst, a, b, {}).run();
}

inline void apply_scalar(const char* mnemonic, const Tile& dst, const Tile& src, Arg scalar)
{
    Sweep(mnemonic, dst, src, {}, scalar).run();
}

inline void fill(const Tile& dst, Arg value) { Sweep("vector_dup", dst, {}, {}, value).run(); }

// It converts if the types differ, and does nothing if the two are one.
inline void copy(const Tile& dst, const Tile& src)
{
    char mnemonic[24] = "vcopy";
    if (dst.start.tag != src.start.tag) snprintf(mnemonic, sizeof mnemonic, "vconv_%s2%s", src.type, dst.type);
    else if (dst.address() == src.address()) return;
    apply(mnemonic, dst, src);
}

// Fill the columns from `first` on, which need not start a block.
inline void fill_from(const Tile& dst, uint32_t first, Arg value)
{
    if (first >= dst.columns) return;
    uint32_t skipped = first % dst.per_block();
    Tile edge = dst.cut(COLUMN, first - skipped, skipped ? dst.per_block() : 0);
    if (skipped) {
        Call::step();
        Mask(Mask::ones(edge.columns) & ~Mask::ones(skipped), 0).set();
        uint32_t most = dst.blocks_apart() <= 255 ? 255 : 1;
        for (uint32_t row = 0; row < dst.rows; row += most) {
            uint32_t apart = most > 1 ? dst.blocks_apart() : 0;
            unary("vector_dup", edge.at(row), value, min(most, dst.rows - row), {1, 1, apart, 0});
        }
    }
    fill(dst.cut(COLUMN, first - skipped + edge.columns), value);
}

// A row of integers becomes first, first + step and so on. No scalar store is used, which would need flags.
inline void count_up(const Tile& row, int32_t first, int32_t step)
{
    Call::step();
    for (uint32_t lane = 0; lane < min(8u, row.columns); ++lane) {
        Mask(1ull << lane, 0).set();
        unary("vector_dup", row.start, first + int32_t(lane) * step, 1, {});
    }
    for (uint32_t done = 8; done < row.columns; done *= 2) {
        apply_scalar("vadds", row.cut(COLUMN, done, done), row, int32_t(done) * step);
    }
}

// The lanes of each row that a pattern of `vreducev2` keeps go to `dst`, with no gap between rows. `width` lanes of
// each row are looked at, and a source that is one block wide serves for all of them.
constexpr int EVEN_LANES = 1, ODD_LANES = 2, FOURTH_LANES = 3, ALL_LANES = 7;
inline void pack(const Tile& dst, const Tile& src, uint32_t width, int pattern = ALL_LANES)
{
    if (!src.rows || !width) return;
    Call::step();
    Counted counted(width);
    tracked("vreducev2",
            {dst.start, src.start, src.start, src.rows, src.columns >= width, pattern, src.blocks_apart(), 0});
}

}  // namespace AscendC::emu::rows
