// Provides: Pad PadParams UnPad UnPadParams
#pragma once
#include "library/kernel/tile_steps.h"
#include "library/structs/rearranging.h"

namespace AscendC {

struct PadParams {
    uint16_t leftPad, rightPad;
    int32_t padValue;
    constexpr PadParams(uint16_t left = 0, uint16_t right = 0, int32_t value = 0)
        : leftPad(left), rightPad(right), padValue(value) {}
};
struct UnPadParams {
    uint16_t leftPad, rightPad;
    constexpr UnPadParams(uint16_t left = 0, uint16_t right = 0) : leftPad(left), rightPad(right) {}
};

namespace emu::rows {

// The rows of `src` start inside blocks, which only a gather can read. Each lands `left` columns on.
inline void gather_rows(Call& call, const Tile& dst, const Tile& src, uint32_t left)
{
    uint32_t width = min(dst.columns, 16 * call.fit(PAD_BYTES)), count = min(dst.rows, call.fit(4 * width));
    Tile table = call.take<int32_t>(count, width);
    for (uint32_t column = 0; column < dst.columns; column += width) {
        Tile offsets = table.cut(COLUMN, 0, dst.columns - column), first = offsets.cut(ROW, 0, 1);
        count_up(first, int32_t(column - left) * int32_t(src.size), src.size);
        apply_scalar("vmaxs", first, first, 0);  // padding reads its row's nearest element
        apply_scalar("vmins", first, first, (src.columns - 1) * src.size);
        for (uint32_t done = 1; done < count; done *= 2) {
            apply_scalar("vadds", offsets.cut(ROW, done, done), offsets, done * src.pitch * src.size);
        }
        Call::step();
        for (uint32_t row = 0; row < dst.rows; row += count) {
            Counted counted(min(count, dst.rows - row) * offsets.columns);
            tracked("vgather", {dst.at(row, column), (uint32_t*)offsets.start.bits, src.address(row), 8, 1});
        }
    }
}

inline void pad(Scratch scratch, const Tile& dst, const Tile& src, uint32_t used, const PadParams& p, Arg value)
{
    bool is_aligned = src.columns == dst.columns;
    require(is_aligned ? !p.leftPad && p.rightPad <= dst.columns : p.leftPad + src.columns + p.rightPad <= dst.columns,
            "Pad fills rows up to the next 32 bytes, and aligned rows only on the right",
            "the width is %u, leftPad %u and rightPad %u", src.columns, p.leftPad, p.rightPad);
    Call call("Pad", scratch, {dst, src});
    if (!is_aligned) call.keep_apart(dst, src);
    if (!dst.rows || !dst.columns || !call.holds(is_aligned ? 0 : PAD_BYTES)) return;
    if (is_aligned) copy(dst, src);
    else gather_rows(call, dst, src, p.leftPad);
    fill(dst.cut(COLUMN, 0, p.leftPad), value);
    fill_from(dst, is_aligned ? min(used, dst.columns - p.rightPad) : p.leftPad + src.columns, value);
}

}  // namespace emu::rows

template <class T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& p, emu::Scratch scratch,
         const tiling::PadTiling& t)
{
    using namespace emu::rows;
    pad(scratch, {dst, t.srcHeight, round_up(t.srcWidth, emu::PER_BLOCK<T>)}, {src, t.srcHeight, t.srcWidth},
        t.srcOriWidth, p, T(p.padValue));
}

template <class T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& p, const tiling::PadTiling& t)
{
    Pad(dst, src, p, emu::Scratch(), t);
}

// As the vendor documents, leftPad has no effect.
template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& p, const tiling::UnPadTiling& t)
{
    emu::require(t.srcWidth % emu::PER_BLOCK<T> == 0 && p.rightPad <= t.srcWidth, "UnPad shortens rows of whole blocks",
                 "the width is %u and rightPad %u", t.srcWidth, p.rightPad);
    emu::rows::Call call("UnPad", {});
    emu::rows::pack({dst, 1, 1}, {src, t.srcHeight, t.srcWidth}, t.srcWidth - p.rightPad);
}

template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& p, const LocalTensor<uint8_t>&,
           const tiling::UnPadTiling& t)
{
    UnPad(dst, src, p, t);
}

}  // namespace AscendC
