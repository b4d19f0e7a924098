// An operand's way from GM into L1, and from there into L0A or L0B.
#pragma once
#include "through_ub.h"

namespace AscendC::emu::mm {

// Part of an operand. `first` and `count` are rows of A or columns of B.
struct Piece {
    uint32_t first, count, k, depth;

    bool operator==(const Piece&) const = default;
};

// A piece as it is stored.
struct Rectangle {
    uint32_t row, rows, column, columns;

    Rectangle(const Operand& from, Piece piece)
        : row(from.is_k_inner ? piece.first : piece.k), rows(from.is_k_inner ? piece.count : piece.depth),
          column(from.is_k_inner ? piece.k : piece.first), columns(from.is_k_inner ? piece.depth : piece.count) {}
};

// The rows of A, or columns of B, that a load into L0 writes.
inline uint32_t padded(const Traits& traits, const Operand& from, uint32_t count)
{
    return round_up(count, from.is_k_inner ? 16 : square_side(traits.bits));
}

// The rows that a product has in L0C. On the 950 they set the layout of L0A too, so they must be those of the load.
inline uint32_t padded_rows(const Traits& traits, const Operand& a, uint32_t count)
{
    return IS_950 ? padded(traits, a, count) : round_up(count, 16);
}

// Unlike a copy of blocks, this reads nothing past the last byte.
inline void bytes_to_l1(uint32_t to, uint64_t from, uint32_t bytes)
{
    if constexpr (IS_950) return nd2nz_to_l1(to, from, 1, {1, 1, bytes, 0, bytes, 1, 1, 0});
    issue("copy_gm_to_cbuf_multi_nd2nz_b8", {(uint8_t*)uint64_t(to), (uint8_t*)from, 0, 1, 1, bytes, 0, bytes, 1, 1, 0});
}

// Runs of 32-byte blocks, with each side's distance from start to start.
inline void runs_to_l1(uint64_t to, uint64_t from, uint32_t runs, uint32_t length, uint32_t from_pitch,
                       uint32_t to_pitch)
{
    uint32_t together = from_pitch < length || from_pitch - length > 65535 ? 1 : runs;
    for (uint64_t run = 0; run < runs; run += together) {
        issue("copy_gm_to_cbuf", {(uint8_t*)to + 32 * run * to_pitch, (uint8_t*)from + 32 * run * from_pitch, 0,
                                  together, length, together > 1 ? from_pitch - length : 0, to_pitch - length});
    }
}

inline void rows_to_l1(const Traits& traits, const Operand& to, const Operand& from, Rectangle part)
{
    int size = max(traits.bits / 8, 1);
    const char* mnemonic = size == 1   ? "copy_gm_to_cbuf_multi_nd2nz_b8"
                           : size == 2 ? "copy_gm_to_cbuf_multi_nd2nz_b16"
                                       : "copy_gm_to_cbuf_multi_nd2nz_b32s";
    require(traits.bits > 4 || (from.pitch | part.columns) % 2 == 0, "the rows of an int4b_t matrix must be even");
    uint32_t width = traits.bytes(part.columns) / size, pitch = traits.bytes(from.pitch) / size;
    if constexpr (IS_950) {
        uint64_t start = from.address + traits.bytes(uint64_t(part.row) * from.pitch + part.column);
        return nd2nz_to_l1(to.address, start, size, {1, part.rows, width, 0, pitch, to.pitch, 1, 0});
    }
    uint32_t together = pitch > 65535 ? 1 : part.rows;
    for (uint64_t row = 0; row < part.rows; row += together) {
        uint64_t start = from.address + traits.bytes((part.row + row) * from.pitch + part.column);
        issue(mnemonic, {(uint8_t*)to.address + 32 * row, (uint8_t*)start, 0, 1, together, width, 0,
                         together > 1 ? pitch : width, to.pitch, 1, 0});
    }
}

// Whether it is transposed on its way into L1, because no load out of there can do that.
inline bool is_turned(const Traits& traits, const Operand& from)
{
    return !HAS_FIXPIPE && traits.bits == 8 && !from.is_k_inner;
}

// Without a copy that reorders, it takes one for each strip of 32 bytes, or else one for each row.
inline void strips_to_l1(const Traits& traits, const Operand& to, const Operand& from, Rectangle part)
{
    uint32_t lines = parts(part.columns, traits.line());
    uint64_t down = from.is_nz ? 32 : traits.bytes(from.pitch), across = from.is_nz ? 32 * from.pitch : 32;
    uint64_t start = from.address + part.row * down + part.column / traits.line() * across;
    if (!from.is_nz) start += traits.bytes(part.column % traits.line());
    if (is_turned(traits, from)) {
        for (uint32_t i = 0; i < lines; ++i) {
            transposed_to_l1(to.address + 1024 * i, to.pitch, from.source, start + i * across, part.rows, down);
        }
        return;
    }
    bool is_in_ub = from.source == Source::UB;
    const char* mnemonic = is_in_ub ? "copy_ubuf_to_cbuf" : "copy_gm_to_cbuf";
    if (is_in_ub) order(HardEvent::MTE2_MTE3);
    if (from.is_nz) {
        strided(mnemonic, to.address, start, lines, part.rows, 32 * to.pitch, across);
    } else if (down % 32 == 0) {
        for (uint32_t i = 0; i < lines; ++i) {
            strided(mnemonic, to.address + 32 * i * to.pitch, start + 32 * i, part.rows, 1, 32, down);
        }
    } else {
        for (uint32_t row = 0; row < part.rows; ++row) {
            strided(mnemonic, to.address + 32 * row, start + row * down, lines, 1, 32 * to.pitch, 32);
        }
    }
    if (is_in_ub) order(HardEvent::MTE3_MTE2);
}

// Of a panel that holds a piece, in NZ.
inline Operand panel_at(const Traits& traits, uint32_t address, const Operand& from, Piece piece)
{
    if (is_turned(traits, from)) return {address, uint32_t(round_up(piece.count, 32)), Source::L1, true, true};
    uint32_t unit = from.is_k_inner ? 16 : square_side(traits.bits);
    return {address, uint32_t(round_up(Rectangle(from, piece).rows, unit)), Source::L1, true, from.is_k_inner};
}

inline void load_panel(const Traits& traits, const Operand& to, const Operand& from, Piece piece)
{
    Rectangle part(from, piece);
    if constexpr (!HAS_FIXPIPE) return strips_to_l1(traits, to, from, part);
    uint32_t lines = parts(part.columns, traits.line());
    if (from.source == Source::SCALAR) {
        issue("create_cbuf_matrix", {(uint32_t*)to.address, 1 | uint64_t(lines * to.pitch) << 16, uint32_t(from.address)});
    } else if (from.is_nz) {
        uint64_t start = from.address + 32 * (uint64_t(part.column / traits.line()) * from.pitch + part.row);
        runs_to_l1(to.address, start, lines, part.rows, from.pitch, to.pitch);
    } else {
        rows_to_l1(traits, to, from, part);
    }
}

// A sparse B keeps half of its values. Their indices follow them in the panel, with 8 bytes for each line.
inline uint64_t indices_of(const Operand& panel, uint32_t depth) { return panel.address + depth / 2 * panel.pitch; }

inline void load_sparse_panel(const Traits& traits, const Operand& to, Operand from, Piece piece, const Extras& extras)
{
    require(extras.index && piece.depth % 64 == 0, "a sparse Matmul needs SetSparseIndex, and a K that 64 divides");
    if (!from.is_nz) from.pitch /= 2;
    load_panel(traits, to, from, {piece.first, piece.count, piece.k / 2, piece.depth / 2});
    uint64_t start = extras.index + 8 * (uint64_t(piece.k / 64) * extras.index_pitch + piece.first);
    runs_to_l1(indices_of(to, piece.depth), start, piece.depth / 64, to.pitch / 4, extras.index_pitch / 4, to.pitch / 4);
}

// From an NZ matrix in L1. A2's L0A takes rows of fractals, the others columns of them. A line runs along K.
class Slice {
public:
    Slice(const Traits& traits, const Operand& from, Piece piece)
        : traits(traits), from(from), part(from, piece), lines(parts(part.columns, traits.line())),
          column(from.address + 32 * uint64_t(part.column / traits.line()) * from.pitch) {}

    void to_l0a(uint64_t to) const
    {
        if constexpr (IS_950) return as_window(traits.bits == 4 ? "load_cbuf_to_ca_s4" : "load_cbuf_to_ca", to);
        if constexpr (!HAS_FIXPIPE) {
            return from.is_k_inner ? by_rows("load_cbuf_to_ca", to, false) : as_it_is("load_cbuf_to_ca", to, true);
        }
        if (from.is_k_inner || traits.bits >= 16) {
            return as_image(traits.bits == 4 ? "img2colv2_cbuf_to_ca_s4" : "img2colv2_cbuf_to_ca", to, !from.is_k_inner);
        }
        uint32_t deep = parts(part.rows, traits.line());
        for (uint32_t i = 0; i < lines; ++i) {
            issue("load_cbuf_to_ca_transpose",
                  {traits.input(to + 1024 * i * deep), traits.input(start(i)), 0, deep, 1, 0, 0, deep - 1});
        }
    }
    void to_l0b(uint64_t to) const
    {
        if constexpr (IS_950) return as_window(traits.bits == 4 ? "load_cbuf_to_cb_s4" : "load_cbuf_to_cb", to);
        if (from.is_k_inner) return as_it_is(traits.bits == 4 ? "load_cbuf_to_cb_s4" : "load_cbuf_to_cb", to, false);
        if constexpr (!HAS_FIXPIPE) return by_rows("load_cbuf_to_cb", to, true);
        if (traits.bits >= 16) return as_image("img2colv2_cbuf_to_cb", to, false);
        uint32_t fractals = traits.line() / 16;  // in a square
        for (uint32_t i = 0; i < lines; ++i) {
            issue(traits.bits == 4 ? "load_cbuf_to_cb_transpose_s4" : "load_cbuf_to_cb_transpose",
                  {traits.input(to + 512 * i * fractals), traits.input(start(i)), 0, parts(part.rows, traits.line()), 1,
                   lines * fractals - 1, 0, 0});
        }
    }

private:
    const Traits& traits;
    Operand from;
    Rectangle part;
    uint32_t lines;
    uint64_t column;

    uint64_t start(uint32_t line) const { return column + 32 * (uint64_t(line) * from.pitch + part.row); }

    // To img2col a matrix is an image one pixel high, so with a window of 1 x 1 it reorders all the fractals at once.
    void as_image(const char* mnemonic, uint64_t to, bool transposes) const
    {
        uint32_t columns = lines * traits.line(), rows = min(round_up(part.rows, 16), from.pitch - part.row);
        issue("set_fmatrix", {from.pitch | 1 << 16});
        issue(mnemonic, {traits.input(to), traits.input(column), columns, rows, 0, part.row, 1, 1, 1, 1, 1, 1, 0, 0,
                         transposes, 0, columns});
    }
    // The 950 moves a window of fractals at once. One that it transposes consists of squares.
    void as_window(const char* mnemonic, uint64_t to) const
    {
        uint32_t side = square_side(traits.bits), tall = parts(part.rows, 16), wide = lines, pitch = tall;
        if (!from.is_k_inner) {
            tall = round_up(part.rows, side) / 16, wide = round_up(part.columns, side) / traits.line();
            pitch = round_up(part.columns, side) / 16;
        }
        issue(mnemonic, {traits.input(to), traits.input(start(0)), 0, 0, tall, wide, from.pitch / 16, pitch,
                         !from.is_k_inner});
    }
    void by_rows(const char* mnemonic, uint64_t to, bool transposes) const
    {
        for (uint32_t i = 0; i < parts(part.rows, 16); ++i) {
            issue(mnemonic, {traits.input(to + 512 * i * lines), traits.input(start(0)), i, lines, from.pitch / 16, 0, 0,
                             transposes, 0});
        }
    }
    // The fractals keep their order.
    void as_it_is(const char* mnemonic, uint64_t to, bool transposes) const
    {
        uint32_t tall = parts(part.rows, 16), together = 16 * tall == from.pitch ? lines : 1;
        for (uint32_t i = 0; i < lines; i += together) {
            issue(mnemonic, {traits.input(to + 512 * i * tall), traits.input(start(i)), 0, together * tall, 1, 0, 0,
                             transposes, 0});
        }
    }
};

// The slice that starts `k` into a panel of some depth.
inline void load_sparse_slice(uint64_t to, const Operand& panel, uint32_t panel_depth, uint32_t k, uint32_t depth)
{
    uint64_t values = panel.address + k / 2 * panel.pitch, indices = indices_of(panel, panel_depth) + k / 8 * panel.pitch;
    issue("load_cbuf_to_cb_sp", {(int8_t*)to, values | indices << 32, 0, depth / 64 * panel.pitch / 16});
}

}  // namespace AscendC::emu::mm
