// Tiles of rows in UB, and the few operations on them from which the calls on rows are built.
//
// Each operation is one *step*: instructions that do not depend on each other. A barrier lies between two steps of a
// call, and none before the first or after the last.
#pragma once
#include "library/kernel/scratch.h"
#include "library/structs/row_scratch.h"

namespace AscendC::emu::rows {

enum Axis { ROW, COLUMN };

// A matrix whose rows start `pitch` elements apart. Its type is a value, so one copy of the code serves every type.
struct Tile {
    Arg start;
    const char* type = "";
    uint32_t size = 0, rows = 0, columns = 0, pitch = 0;

    ASCEMU_UNWATCHED Tile() {}
    template <class T>
    Tile(const LocalTensor<T>& tensor, uint32_t rows, uint32_t columns, uint32_t pitch)
        : start(tensor.pointer()), type(short_name<PrimT<T>>()), size(sizeof(PrimT<T>)), rows(rows), columns(columns),
          pitch(pitch) {}
    template <class T>
    Tile(const LocalTensor<T>& tensor, uint32_t rows, uint32_t columns) : Tile(tensor, rows, columns, columns) {}

    ASCEMU_UNWATCHED uint32_t per_block() const { return 32 / size; }
    ASCEMU_UNWATCHED uint32_t lanes() const { return 256 / size; }
    ASCEMU_UNWATCHED uint32_t blocks_apart() const { return pitch * size / 32; }
    ASCEMU_UNWATCHED uint32_t length(Axis axis) const { return axis == ROW ? rows : columns; }
    // In UB, without the bits that tell the emulator of its buffer.
    ASCEMU_UNWATCHED uint32_t address(uint32_t row = 0, uint32_t column = 0) const
    {
        return uint32_t(at(row, column).bits - ascemu::UB_WINDOW);
    }
    ASCEMU_UNWATCHED Arg at(uint32_t row, uint32_t column = 0) const
    {
        Arg element = start;
        element.bits += (row * pitch + column) * size;
        return element;
    }
    // At most `count` rows or columns, from number `first` on.
    ASCEMU_UNWATCHED Tile cut(Axis axis, uint32_t first, uint32_t count = ~0u) const
    {
        Tile part = *this;
        part.start = axis == ROW ? at(first) : at(0, first);
        (axis == ROW ? part.rows : part.columns) = min(count, length(axis) - first);
        return part;
    }
    // Another shape at the same address.
    ASCEMU_UNWATCHED Tile shaped(uint32_t height, uint32_t width, uint32_t apart) const
    {
        Tile other = *this;
        other.rows = height, other.columns = width, other.pitch = apart;
        return other;
    }
    ASCEMU_UNWATCHED Tile shaped(uint32_t height, uint32_t width) const { return shaped(height, width, width); }
    // A tile of this type in the memory of another.
    ASCEMU_UNWATCHED Tile moved_to(const Tile& place) const
    {
        Tile other = *this;
        other.start.bits = place.start.bits;
        return other;
    }
    // The same bytes as unsigned integers, of which the narrowest that instructions take has 16 bits.
    Tile as_bits() const
    {
        Tile bits = size == 1 ? shaped(rows, (columns + 1) / 2, pitch / 2) : *this;
        bits.size = max(size, 2u);
        bits.start.tag = size == 4 ? ascemu::tag_of<uint32_t*>() : ascemu::tag_of<uint16_t*>();
        return bits;
    }
    // A scalar load, for which the caller sets flags.
    uint32_t bits_at(uint32_t row) const
    {
        uint64_t element = ascemu::UB_WINDOW + address(row);
        return size == 2 ? get(reinterpret_cast<uint16_t*>(element)) : get(reinterpret_cast<uint32_t*>(element));
    }
};

// For calls that only move bits.
template <class T>
LocalTensor<Raw<PrimT<T>>> as_bits(const LocalTensor<T>& tensor)
{
    return tensor.template ReinterpretCast<Raw<PrimT<T>>>();
}

// A call lives in one of these.
class Call {
public:
    Call(const char* name, Scratch scratch) : name(name), scratch(scratch) { is_first_step = true; }
    ~Call() { ResetMask(); }

    static void step()
    {
        if (!is_first_step && g_coreType == AIV) barrier(PIPE_V);
        is_first_step = false;
    }
    bool holds(uint32_t bytes) const { return g_coreType == AIV && scratch.holds(bytes, name); }
    // How many parts of this size the rest of the scratch has room for.
    uint32_t fit(uint32_t bytes) const { return scratch.size() / bytes; }
    template <class T = float>
    Tile take(uint32_t rows, uint32_t columns)
    {
        uint32_t pitch = round_up(columns, PER_BLOCK<T>);
        return Tile(scratch.take<T>(rows * pitch), rows, columns, pitch);
    }
    Tile take_like(const Tile& model, uint32_t rows, uint32_t columns)
    {
        uint32_t pitch = round_up(columns, model.per_block());
        return model.moved_to(take<uint8_t>(rows, pitch * model.size)).shaped(rows, columns, pitch);
    }

private:
    static inline bool is_first_step;
    const char* name;
    Scratch scratch;
};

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
