// Provides: Broadcast BroadCast
#pragma once
#include "library/kernel/row_reduce.h"

namespace AscendC {
namespace emu::rows {

inline void broadcast_column(Call& call, const Tile& dst, const Tile& src)
{
    uint32_t least = column_broadcast_bytes(dst.size);
    if (!call.holds(least)) return;
    uint32_t count = min(call.fit(least) * least / 32, round_up(dst.rows, 8));
    Tile blocks = call.take_like(dst, count, dst.per_block());
    for (uint32_t row = 0; row < dst.rows; row += count) {
        Tile piece = dst.cut(ROW, row, count);
        Call::step();
        spread_groups(blocks, src.cut(ROW, row), (piece.rows + 7) / 8);
        // The rows have no gaps between them, so they may start inside a block.
        if (dst.columns % dst.per_block()) pack(piece, blocks.cut(ROW, 0, piece.rows), dst.columns);
        else copy(piece, blocks);
    }
}

inline void broadcast(Call& call, const Tile& dst, const Tile& src)
{
    uint32_t sources = src.rows * src.columns, results = dst.rows * dst.columns;
    if (dst.size == 1) {  // no instruction moves bytes, but a half holds each exactly
        if (!call.holds(widened_bytes(sources, results))) return;
        Tile from = call.take<half>(1, sources), to = call.take<half>(1, results);
        copy(from, src.shaped(1, sources));
        broadcast(call, to.shaped(dst.rows, dst.columns), from.shaped(src.rows, src.columns));
        copy(dst.shaped(1, results), to);
    } else if (sources == results) {
        copy(dst.shaped(1, results), src.shaped(1, results));
    } else if (sources == 1) {  // this takes no scratch
        order(HardEvent::V_S);
        uint32_t bits = src.bits_at(0);
        order(HardEvent::S_V);
        fill(dst.shaped(1, results).as_bits(), bits);
    } else if (src.rows == 1) {
        copy(dst, src);
    } else {
        broadcast_column(call, dst, src);
    }
}

inline void broadcast_along(Axis axis, const Tile& dst, const Tile& src, Scratch scratch)
{
    if (!dst.rows || !dst.columns) return;
    Axis kept = axis == ROW ? COLUMN : ROW;
    bool stretches = src.length(axis) == 1 || src.length(axis) == dst.length(axis);
    require(src.rows * src.columns == 1 || stretches && src.length(kept) == dst.length(kept),
            "Broadcast stretches an axis of length 1, and keeps the other",
            "the shapes are [%u, %u] and [%u, %u], and the axis is %d", src.rows, src.columns, dst.rows, dst.columns,
            axis);
    require(axis == COLUMN || src.rows == dst.rows || src.columns == 1 || src.columns % src.per_block() == 0,
            "a row that Broadcast repeats must fill blocks of 32 bytes", "it has %u elements", src.columns);
    Call call("Broadcast", scratch, {dst, src});
    call.keep_apart(dst, src, src.rows * src.columns > 1 && src.length(axis) < dst.length(axis));
    broadcast(call, dst, src);
}

}  // namespace emu::rows

#define ASCEMU_BROADCAST(Name)                                                                                        \
    template <class T, int32_t DIM, int32_t AXIS, bool REUSES_SOURCE = false>                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,                         \
              const uint32_t* srcShape, emu::Scratch scratch = {})                                                    \
    {                                                                                                                 \
        static_assert((DIM == 1 || DIM == 2) && (AXIS == 0 || AXIS == 1), "on A2, dim is 1 or 2, and axis 0 or 1");   \
        using namespace emu::rows;                                                                                    \
        if ASCEND_IS_AIC return;                                                                                      \
        Tile to(as_bits(dst), dstShape[0], DIM == 2 ? dstShape[1] : 1);                                               \
        Tile from(as_bits(src), srcShape[0], DIM == 2 ? srcShape[1] : 1);                                             \
        broadcast_along(DIM == 2 && AXIS == 1 ? COLUMN : ROW, to, from, scratch);                                     \
    }
ASCEMU_BROADCAST(Broadcast)
ASCEMU_BROADCAST(BroadCast)
#undef ASCEMU_BROADCAST

}  // namespace AscendC
