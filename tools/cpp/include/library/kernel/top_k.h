// Provides: TopK TopKInfo
#pragma once
#include "library/kernel/pieces.h"
#include "library/structs/top_k.h"

namespace AscendC {

// Rows have `n` elements, and start `inner` apart.
struct TopKInfo {
    int32_t outter = 1, inner, n;
};

namespace emu::rows {

// The sort is stable and descending. So the smallest are the greatest of the negated scores, and padding of minus
// infinity comes after every element.
struct Selection {
    Matrix values, scores;
    Tile indices, labels;  // the second is empty if elements are numbered from 0
    uint32_t columns, k;
    bool is_largest;

    // Each row is sorted in runs of 32, which are merged four at a time. Only the first k of a run can matter.
    void from_long_rows(Call& call) const
    {
        uint32_t width = scores.columns;
        if (!call.holds(top_k_bytes(scores.rows, width, false, labels.columns, 0))) return;
        Tile numbers = labels.columns ? labels : numbered(call, 1);
        Tile lists[] = {records(call, 1), records(call, 1)};
        for (uint32_t row = 0; row < scores.rows; ++row) {
            sort_runs(lists[0], scores.cut(ROW, row, 1), numbers, lists[1]);
            uint32_t side = 0;
            for (uint32_t run = 32; run < width; run *= 4, side = !side) {
                Call::step();
                for (uint32_t start = 0; start < width; start += 4 * run) merge(lists[!side], lists[side], start, run);
            }
            extract(values.cut(ROW, row, 1), indices.cut(ROW, row), lists[side]);
        }
        if (!is_largest) apply_scalar("vmuls", values.cut(COLUMN, 0, k), values, -1.0f);
    }

    // Each row is one run, and the results have no gaps between rows.
    void from_short_rows(Call& call) const
    {
        uint32_t staged_size = needs_staging() ? scores.size : 0;
        if (!call.holds(top_k_bytes(scores.rows, 32, true, labels.columns, staged_size))) return;
        Tile lists = records(call, scores.rows);
        uint32_t row_bytes = 32 * (staged_size + (labels.columns ? 0 : 4));
        uint32_t count = min(min(scores.rows, 255u), row_bytes ? call.fit(row_bytes) : 255);
        Tile numbers = labels.columns ? Tile() : numbered(call, count);
        Tile staged = staged_size ? call.take_like(scores, count, 32) : Tile();
        for (uint32_t row = 0; row < scores.rows; row += count) {
            sort_runs(lists.cut(ROW, row), scores.cut(ROW, row, count), labels.columns ? labels.cut(ROW, row) : numbers,
                      staged);
        }
        extract(values, indices, lists);
        Tile all = values.shaped(1, scores.rows * k);
        if (!is_largest) apply_scalar("vmuls", all, all, -1.0f);
    }

private:
    bool needs_staging() const { return !is_largest || columns < scores.columns; }
    // A record of 8 bytes for each score.
    Tile records(Call& call, uint32_t rows) const
    {
        return call.take_like(scores, rows, scores.columns * 8 / scores.size);
    }
    Tile numbered(Call& call, uint32_t rows) const
    {
        Tile numbers = call.take<int32_t>(rows, scores.columns);
        count_up(numbers.cut(ROW, 0, 1), 0, 1);
        copy(numbers.cut(ROW, 1), numbers.cut(ROW, 0, 1));
        return numbers;
    }
    void sort_runs(const Tile& lists, Tile rows, const Tile& numbers, const Tile& spare) const
    {
        if (needs_staging()) {
            Tile staged = rows.moved_to(spare);
            if (is_largest) copy(staged, rows);
            else apply_scalar("vmuls", staged, rows, -1.0f);
            fill_from(staged, columns, -__builtin_inff());
            rows = staged;
        }
        Call::step();
        tracked("vbitsort", {lists.start, rows.start, numbers.as_bits().start, rows.rows * rows.columns / 32});
    }
    void merge(const Tile& dst, const Tile& src, uint32_t start, uint32_t run) const
    {
        uint32_t per_record = 8 / src.size, lengths[4] = {}, used = 0;
        Arg lists[4];
        for (uint32_t i = 0, at = start; i < 4; ++i, at += run) {
            if (at < scores.columns) lengths[i] = min(min(run, k), scores.columns - at), used |= 1 << i;
            lists[i] = src.at(0, (lengths[i] ? at : start) * per_record);
        }
        if (used == 1) {
            Counted counted(lengths[0] * per_record);
            return unary("vcopy", dst.at(0, start * per_record), lists[0], 1, {});
        }
        tracked("vmrgsort4", {dst.at(0, start * per_record), lists[0], lists[1], lists[2], lists[3], 1, lengths[0],
                              lengths[1], lengths[2], lengths[3], 0, used});
    }
    void extract(const Tile& best, const Tile& places, const Tile& lists) const
    {
        pack(best, lists, k * 8 / lists.size, lists.size == 2 ? FOURTH_LANES : EVEN_LANES);
        pack(places, places.moved_to(lists).shaped(lists.rows, 2 * scores.columns), 2 * k, ODD_LANES);
    }
};

// Scalar code reads the flags.
inline void mark_finished(const Tile& indices, const LocalTensor<bool>& is_finished, int32_t mark)
{
    if ASCEND_IS_AIC return;
    order(HardEvent::V_S);
    for (uint32_t row = 0; row < indices.rows; ++row) {
        if (is_finished.GetValue(row)) fill(indices.cut(ROW, row, 1), mark);
    }
    order(HardEvent::S_V);
}

}  // namespace emu::rows

#define ASCEMU_TOP_K                                                                                                  \
    template <class T, bool HAS_LABELS = false, bool HAS_FINISHED = false, bool REUSES_SOURCE = false,                \
              TopKMode MODE = TopKMode::TOPK_NORMAL>
#define ASCEMU_TOP_K_TENSORS                                                                                          \
    const LocalTensor<T>&values, const LocalTensor<int32_t>&indices, const LocalTensor<T>&src,                        \
        const LocalTensor<int32_t>&labels, const LocalTensor<bool>&isFinished

ASCEMU_TOP_K
void TopK(ASCEMU_TOP_K_TENSORS, emu::Scratch scratch, int32_t k, const tiling::TopkTiling&, const TopKInfo& p,
          bool isLargest = true)
{
    using namespace emu::rows;
    constexpr bool is_small = MODE == TopKMode::TOPK_NSMALL;
    emu::require(!is_small || !HAS_FINISHED, "only the normal mode of TopK takes finishLocal");
    emu::require(1 <= k && k <= p.n && p.n <= p.inner && p.inner % 32 == 0 && p.inner <= (is_small ? 32 : 4096),
                 "TopK needs 1 <= k <= n <= inner, a multiple of 32 up to 4096, or 32 in the small mode",
                 "k is %d, n %d and inner %d", k, p.n, p.inner);
    if (p.outter <= 0) return;
    uint32_t rows = p.outter, count = k, width = p.inner;
    Selection selection{{values, rows, round_up(count, emu::PER_BLOCK<T>)},
                        {src, rows, width},
                        {indices, rows, count, round_up(count, 8)},
                        HAS_LABELS ? Tile(labels, is_small ? rows : 1, width) : Tile(),
                        uint32_t(p.n),
                        count,
                        isLargest};
    Call call("TopK", scratch, {selection.values, selection.scores, selection.indices, selection.labels});
    call.keep_apart(selection.values, selection.scores, false);
    if (is_small) selection.from_short_rows(call);
    else selection.from_long_rows(call);
    if (HAS_FINISHED) mark_finished(selection.indices, isFinished, p.n);
}

ASCEMU_TOP_K
void TopK(ASCEMU_TOP_K_TENSORS, int32_t k, const tiling::TopkTiling& t, const TopKInfo& p, bool isLargest = true)
{
    TopK<T, HAS_LABELS, HAS_FINISHED, false, MODE>(values, indices, src, labels, isFinished, emu::Scratch(), k, t, p,
                                                   isLargest);
}
#undef ASCEMU_TOP_K
#undef ASCEMU_TOP_K_TENSORS

}  // namespace AscendC
