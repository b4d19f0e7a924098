// The scratch that the calls on rows need, in bytes. Kernels check these figures, and the host's queries give them.
#pragma once
#include <stdint.h>

namespace AscendC::emu::rows {

constexpr uint32_t round_up(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit * unit; }
constexpr uint32_t at_most(uint32_t count, uint32_t limit) { return count < limit ? count : limit; }

// The floats that a call keeps for each row of a piece: copies of the row, spare lanes, and statistics of a block each.
struct RowNeeds {
    uint32_t columns, copies, spare, statistics;

    constexpr uint32_t bytes() const
    {
        return 4 * (copies * round_up(columns, 8) + round_up(spare, 8) + 8 * statistics);
    }
    // Pieces of 8 or 16 rows keep their statistics aligned, and those of 240 fit an instruction's repeats.
    constexpr uint32_t rows_in(uint32_t room, uint32_t rows) const
    {
        uint32_t fit = at_most(room / bytes(), 240);
        return fit >= rows ? rows : fit >= 16 ? fit / 16 * 16 : fit >= 8 ? 8 : fit;
    }
};

// `is_copied` says that the rows must first be converted to float or rearranged.
constexpr RowNeeds softmax_needs(uint32_t columns, bool is_copied, bool is_update)
{
    return {columns, is_copied, at_most(columns, 64), is_update ? 3u : 1u};
}
constexpr RowNeeds softmax_v3_needs(uint32_t columns) { return {columns, 1, 64, 5}; }
constexpr RowNeeds softmax_grad_needs(uint32_t columns, bool is_copied)
{
    return {columns, 2u * is_copied, columns, 1};
}
constexpr RowNeeds norm_needs(uint32_t columns, bool is_copied) { return {columns, is_copied, columns, 1}; }
constexpr RowNeeds norm_grad_needs(uint32_t columns) { return {columns, 2, columns, 2}; }
constexpr RowNeeds wide_mean_needs(uint32_t columns) { return {columns, 0, columns, 1}; }

// For each row: a sum for each of its repeats, unless it has only one.
constexpr uint32_t sum_bytes(uint32_t columns, uint32_t size)
{
    return columns * size <= 256 ? 0 : round_up((columns * size + 255) / 256 * size, 32);
}
// For each row that is folded into a repeat.
constexpr uint32_t fold_bytes(uint32_t columns, uint32_t size) { return columns * size <= 256 ? 0 : 256; }
// A fold has no use for more repeats than this.
constexpr uint32_t half_of_repeats(uint32_t columns, uint32_t size) { return (columns * size + 511) / 512; }
// For each 8 rows: a block of factors for each, and one for a column of those.
constexpr uint32_t product_bytes(bool reuses_source) { return reuses_source ? 32 : 9 * 32; }
// A row of bytes as halves, and a half for each row.
constexpr uint32_t logical_bytes(uint32_t rows, uint32_t columns)
{
    return 2 * (round_up(columns, 16) + round_up(rows, 16));
}
// For each 16 elements.
constexpr uint32_t XOR_SUM_BYTES = 160;

// A block for each of as many rows as make a whole number of blocks of any width.
constexpr uint32_t column_broadcast_bytes(uint32_t size) { return size == 4 ? 8 * 32 : 16 * 32; }
// Bytes are broadcast as halves.
constexpr uint32_t widened_bytes(uint32_t sources, uint32_t results)
{
    return 2 * (round_up(sources, 16) + round_up(results, 16));
}

// Along rows: 8 of them and their transpose. Along columns, for halves: 16 sums and 16 terms.
constexpr uint32_t cumsum_bytes(uint32_t columns, uint32_t size, bool is_last_axis)
{
    return is_last_axis ? 2 * 8 * 4 * round_up(columns, 16) : size == 2 ? 128 : 0;
}

// For each 16 columns of halves or 8 of floats: two tiles, the statistics, and a block for each row's factor.
constexpr uint32_t batch_norm_bytes(uint32_t rows, uint32_t size)
{
    return size == 2 ? 64 * (2 * rows + 1) + 32 * rows : 32 * (2 * rows + 1);
}
// A group's channels, as for `norm_needs`, and two statistics.
constexpr uint32_t group_norm_bytes(uint32_t channels, uint32_t pitch, uint32_t size)
{
    return 4 * ((size == 2 ? 2 : 1) * channels * pitch + 8 * channels + 8);
}
// For each row of a piece, and once more for halves, whose sums are kept as floats.
constexpr uint32_t norm_beta_bytes(uint32_t columns, uint32_t size)
{
    return 4 * round_up(columns, 8) * (size == 2 ? 3 : 1);
}
// For each 16 elements, two floats; for each 8, three floats and a statistic.
constexpr uint32_t WELFORD_UPDATE_BYTES = 128, WELFORD_FINALIZE_BYTES = 128;

// Records of 8 bytes: twice for a long row, once for all short rows with one row's scores. Then a row of indices.
constexpr uint32_t top_k_bytes(uint32_t rows, uint32_t columns, bool is_small, bool has_indices, uint32_t score_size)
{
    return (is_small ? (8 * rows + score_size) * columns : 16 * columns) + (has_indices ? 0 : 4 * columns);
}

// The offsets of one block of 16-bit elements.
constexpr uint32_t PAD_BYTES = 64;
// A square of 16 by 16.
constexpr uint32_t square_bytes(uint32_t size) { return 256 * size; }

}  // namespace AscendC::emu::rows
