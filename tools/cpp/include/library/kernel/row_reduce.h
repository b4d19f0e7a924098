// From a tile to a value for each row or column, and from such values back to blocks.
#pragma once
#include "library/kernel/tile_steps.h"

namespace AscendC::emu::rows {

// The two instructions of a reduction: on pairs of lanes, and on all the lanes of a repeat.
struct Reducer {
    const char *pairwise, *whole;
    int mode;
};
constexpr int ONLY_VALUE = int(ReduceOrder::ORDER_ONLY_VALUE);
constexpr Reducer SUM = {"vadd", "vcadd", 0}, MOST = {"vmax", "vcmax", ONLY_VALUE},
                  LEAST = {"vmin", "vcmin", ONLY_VALUE};

// Combine parts of `src` with each other until at most `target` rows or columns are left. The result is in `work`,
// which has at least that many and may be `src` itself. More of them make the tree shallower.
inline Tile fold(const char* mnemonic, Axis axis, const Tile& work, const Tile& src, uint32_t target)
{
    uint32_t all = src.length(axis);
    if (all <= target) return src;
    uint32_t length = min(work.length(axis) / target * target, round_up((all + 1) / 2, target));
    Tile sums = axis == ROW ? work.shaped(length, src.columns, work.pitch) : work.shaped(src.rows, length, work.pitch);
    uint32_t paired = min(length, all - length), single = axis == ROW ? paired : paired - paired % src.per_block();
    copy(sums.cut(axis, single), src.cut(axis, single));
    apply(mnemonic, sums.cut(axis, 0, paired), src, src.cut(axis, length));
    for (uint32_t done = 2 * length; done < all; done += length) {
        apply(mnemonic, sums.cut(axis, 0, all - done), sums, src.cut(axis, done));
    }
    return fold(mnemonic, axis, sums, sums, target);
}

// One value for each row goes to `values`, side by side from any element on. The mask says which lanes count.
inline void reduce_lanes(const Reducer& reducer, const Tile& values, const Tile& src, Mask mask)
{
    Call::step();
    mask.set();
    for (uint32_t row = 0; row < src.rows; row += 255) {
        tracked(reducer.whole,
                {values.at(0, row), src.at(row), min(255u, src.rows - row), 1, 1, src.blocks_apart(), reducer.mode});
    }
}

// The same for rows of any length. `work` is as for `fold`, and is unused if a row fits in a repeat.
inline void reduce_rows(const Reducer& reducer, const Tile& values, const Tile& src, const Tile& work)
{
    Tile folded = fold(reducer.pairwise, COLUMN, work, src, src.lanes());
    reduce_lanes(reducer, values, folded, folded.columns);
}

// The greatest of one lane is that lane, and a reduction is the only instruction that can write at any element.
inline void pick_column(const Tile& values, const Tile& src, uint32_t lane = 0)
{
    reduce_lanes(MOST, values, src, Mask(1ull << lane, 0));
}

// Each of `groups` times 8 values fills a block.
inline void spread_groups(const Tile& blocks, const Tile& values, uint32_t groups)
{
    constexpr uint32_t most = 254;  // even, so that 16-bit values go on at the start of a block
    ResetMask();
    for (uint32_t done = 0; done < groups; done += most) {
        tracked("vbrcb", {blocks.at(8 * done), values.at(0, 8 * done), 1, 8, min(most, groups - done)});
    }
}

// Each row of `blocks` is filled with its floating-point value, from any element on. Nothing past them is written.
inline void spread(const Tile& blocks, const Tile& values)
{
    Call::step();
    uint32_t groups = values.address() % 32 ? 0 : blocks.rows / 8;
    spread_groups(blocks, values, groups);
    for (uint32_t row = 8 * groups; row < blocks.rows; ++row) {
        Arg block = values.at(0, row);
        Mask(1ull << block.bits % 32 / values.size, 0).set();
        block.bits -= block.bits % 32;
        tracked("vcmax", {blocks.at(row), block, blocks.per_block(), 1, 1, 0, ONLY_VALUE});
    }
}

}  // namespace AscendC::emu::rows
