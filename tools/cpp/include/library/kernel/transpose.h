// Transposes between the layouts of attention: B batches, N heads, S rows, and D columns for each head.
// Provides: ConfusionTranspose ConfusionTransposeTiling
// Provides: TRANSPOSE_NZ2ND_0213 TRANSPOSE_NZ2NZ_0213 TRANSPOSE_NZ2NZ_012_WITH_N TRANSPOSE_NZ2ND_012_WITH_N
// Provides: TRANSPOSE_NZ2ND_012_WITHOUT_N TRANSPOSE_NZ2NZ_012_WITHOUT_N TRANSPOSE_ND2ND_ONLY
#pragma once
#include "library/kernel/squares.h"
#include "library/structs/rearranging.h"

namespace AscendC {
namespace emu::rows {

// Every layout is made of strips of S rows and 16 columns. These are the elements from one of a kind to the next.
struct HeadLayout {
    uint32_t batch, head, strip, row;
    bool is_merged = false;  // the heads' columns follow each other with no padding, and `head` is unused
};

struct Heads {
    uint32_t batches, heads, rows, columns;

    // One side of a transpose, and a place in it.
    struct Place {
        Tile strip;
        uint32_t lane;
    };
    Place find(const Tile& tensor, const HeadLayout& layout, uint32_t batch, uint32_t head, uint32_t column) const
    {
        if (layout.is_merged) column += head * columns, head = 0;
        Tile strip = tensor.shaped(rows, 16, layout.row);
        strip.start = tensor.at(0, batch * layout.batch + head * layout.head + column / 16 * layout.strip);
        return {strip, column % 16};
    }

    void copy_strips(const Tile& dst, const HeadLayout& to, const Tile& src, const HeadLayout& from,
                     uint32_t batch) const
    {
        for (uint32_t head = 0; head < heads; ++head) {
            for (uint32_t column = 0; column < columns; column += 16) {
                copy(find(dst, to, batch, head, column).strip, find(src, from, batch, head, column).strip);
            }
        }
    }

    // Columns change lanes, so they are moved as rows between two transposes. Padding becomes zeros.
    void shift_strips(const Tile& work, const Tile& dst, const HeadLayout& to, const Tile& src, const HeadLayout& from,
                      uint32_t batch) const
    {
        for (uint32_t row = 0, count = work.columns; row < rows; row += count) {
            Tile both = work.cut(COLUMN, 0, rows - row), read = both.cut(ROW, 0, 16), built = both.cut(ROW, 16);
            for (uint32_t done = 0, length; done < heads * columns; done += length) {
                uint32_t head = done / columns, column = done % columns;
                Place source = find(src, from, batch, head, column), target = find(dst, to, batch, head, column);
                length = min(16 - max(source.lane, target.lane), columns - column);
                transpose(read, source.strip.cut(ROW, row, count));
                copy(built.cut(ROW, target.lane, length), read.cut(ROW, source.lane));
                bool ends_row = column + length == columns && (!to.is_merged || head + 1 == heads);
                if (ends_row) fill(built.cut(ROW, target.lane + length), 0);
                if (ends_row || target.lane + length == 16) transpose(target.strip.cut(ROW, row, count), built);
            }
        }
    }

    void transpose_as(Call& call, TransposeType kind, const Tile& dst, const Tile& src) const
    {
        using enum TransposeType;
        uint32_t n = heads, s = rows, d = round_up(columns, 16), h = round_up(n * columns, 16),
                 padded = round_up(n, 16);
        const HeadLayout split_nz{n * s * d, s * d, s * 16, 16}, merged_nz{s * h, 0, s * 16, 16, true};
        bool splits = kind == TRANSPOSE_NZ2NZ_012_WITH_N || kind == TRANSPOSE_NZ2ND_012_WITH_N;
        HeadLayout from = splits ? merged_nz : split_nz, to = splits ? split_nz : merged_nz;
        if (kind == TRANSPOSE_NZ2ND_0213) to = {s * n * d, d, 16, n * d};
        if (kind == TRANSPOSE_NZ2NZ_0213) to = {s * padded * d, 16, padded * 16, padded * d};
        if (kind == TRANSPOSE_NZ2ND_012_WITH_N) to = {n * s * d, s * d, 16, d};
        if (kind == TRANSPOSE_NZ2ND_012_WITHOUT_N) to = {s * h, 0, 16, h, true};
        bool shifts = columns % 16 && (from.is_merged || to.is_merged);
        if (!rows || !call.holds(shifts ? 2 * square_bytes(src.size) : 0)) return;
        if (kind == TRANSPOSE_NZ2NZ_0213 && padded > n) fill(dst.shaped(1, batches * to.batch), 0);
        Tile work = shifts ? call.take_like(src, 32, min(rows, 16 * call.fit(2 * square_bytes(src.size)))) : Tile();
        for (uint32_t batch = 0; batch < batches; ++batch) {
            if (shifts) shift_strips(work, dst, to, src, from, batch);
            else copy_strips(dst, to, src, from, batch);
        }
    }
};

inline void confusion_transpose(Scratch scratch, const Tile& dst, const Tile& src, TransposeType kind,
                                const tiling::ConfusionTransposeTiling& t)
{
    if (kind == TransposeType::TRANSPOSE_TYPE_NONE || kind > TransposeType::TRANSPOSE_ND2ND_ONLY) {
        ascemu::refuse("on A2, Transpose with a tiling has only the kinds 1 to 7, and this is %d", int(kind));
    }
    bool is_matrix = kind == TransposeType::TRANSPOSE_ND2ND_ONLY;
    uint32_t count = t.param1 * t.param2 * (is_matrix ? 1 : t.param3 * t.param4);
    Call call("Transpose", scratch, {dst.shaped(1, count), src.shaped(1, count)});
    call.keep_apart(dst.shaped(1, count), src.shaped(1, count));
    if (is_matrix) {
        uint32_t height = t.param1, width = t.param2;
        require(height % 16 == 0 && width % 16 == 0, "the sides of a matrix that Transpose turns are multiples of 16",
                "they are %u and %u", height, width);
        return transpose(dst.shaped(width, height), src.shaped(height, width));
    }
    require(t.param0 == uint32_t(kind), "the tiling of Transpose comes from GetTransposeTilingInfo, for the same kind");
    Heads{t.param1, t.param2, round_up(t.param3, 16), t.param4}.transpose_as(call, kind, dst, src);
}

}  // namespace emu::rows

#define ASCEMU_TRANSPOSE(Name)                                                                                        \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scratch scratch, TransposeType kind,         \
              const tiling::ConfusionTransposeTiling& t)                                                              \
    {                                                                                                                 \
        using namespace emu::rows;                                                                                    \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, "on A2, " #Name " takes elements of 16 or 32 bits");          \
        confusion_transpose(scratch, {as_bits(dst), 1, 1}, {as_bits(src), 1, 1}, kind, t);                            \
    }                                                                                                                 \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TransposeType kind,                               \
              const tiling::ConfusionTransposeTiling& t)                                                              \
    {                                                                                                                 \
        Name(dst, src, emu::Scratch(), kind, t);                                                                      \
    }
ASCEMU_TRANSPOSE(Transpose)
ASCEMU_TRANSPOSE(ConfusionTranspose)
#undef ASCEMU_TRANSPOSE

}  // namespace AscendC
