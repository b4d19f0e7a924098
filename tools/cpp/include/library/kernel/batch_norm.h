// Norms over more than a row. In both, gamma and beta have a value for each row.
// Provides: BatchNorm GroupNorm
#pragma once
#include "library/kernel/norm_rows.h"

namespace AscendC {
namespace emu::rows {

struct CrossNorm {
    Matrix dst, mean, variance, src, gamma, beta;
    float epsilon;

    // Over each column, some columns at a time.
    void by_columns(Scratch scratch) const
    {
        Call call("BatchNorm", scratch, {dst, mean, variance, src, gamma, beta});
        uint32_t least = batch_norm_bytes(src.rows, src.size);
        if (!src.rows || !src.columns || !call.holds(least)) return;
        uint32_t count = min(src.columns, call.fit(least) * src.per_block());
        Tile blocks = call.take(src.rows, 8), work = call.take(src.rows, count), values = call.take(1, count);
        Tile floats = src.is_direct() ? Tile() : call.take(src.rows, count);
        for (uint32_t at = 0; at < src.columns; at += count) {
            uint32_t width = min(count, src.columns - at);
            Tile y = src.is_direct() ? dst.cut(COLUMN, at, width) : floats.cut(COLUMN, 0, width);
            Tile spare = work.cut(COLUMN, 0, width), value = values.cut(COLUMN, 0, width);
            auto average = [&](const Tile& x, const Matrix& out) {
                apply_scalar("vmuls", value, fold("vadd", ROW, spare, x, 1), 1.0f / int32_t(x.rows));
                copy(out.cut(COLUMN, at, width), value);
            };
            copy(y, src.cut(COLUMN, at));
            normalise(y, value, spare, average);
            scale(y, 0, blocks, work);
            copy(dst.cut(COLUMN, at, width), y);
        }
    }

    // Over each group of `height` rows. There are weights for `channels` rows, after which they start again.
    void by_groups(Scratch scratch, uint32_t height, uint32_t channels, uint32_t columns) const
    {
        Call call("GroupNorm", scratch, {dst, mean, variance, src, gamma, beta});
        if (!height || !columns || !call.holds(group_norm_bytes(height, src.pitch, src.size))) return;
        Tile spare = call.take(height, src.pitch), value = call.take(1, 8);
        Tile floats = src.is_direct() ? Tile() : call.take(height, src.pitch);
        Tile blocks = src.is_direct() ? spare.shaped(height, 8) : call.take(height, 8);
        for (uint32_t row = 0; row < src.rows; row += height) {
            Tile y = src.is_direct() ? dst.cut(ROW, row, height) : floats;
            auto average = [&](const Tile& x, const Matrix& out) {
                reduce_rows(SUM, spare, fold("vadd", ROW, spare, x.cut(COLUMN, 0, columns), 1), spare);
                spread(value, spare);
                apply_scalar("vmuls", value, value, 1.0f / int32_t(height * columns));
                Tile converted = out.moved_to(spare).shaped(1, 8);
                copy(converted, value);
                pick_column(out.cut(COLUMN, row / height), converted);
            };
            copy(y, src.cut(ROW, row));
            normalise(y, value, spare, average);
            scale(y, row % channels, blocks, spare);
            copy(dst.cut(ROW, row, height), y);
        }
    }

private:
    // `average` leaves the mean of its first argument in `value`, and stores it in its second.
    void normalise(const Tile& y, const Tile& value, const Tile& spare, auto average) const
    {
        average(y, mean);
        apply("vsub", y, y, value);
        apply("vmul", spare, y, y);
        average(spare, variance);
        invert_deviation(value, spare, epsilon);
        apply("vmul", y, y, value);
    }
    void scale(const Tile& y, uint32_t first, const Tile& blocks, const Tile& spare) const
    {
        for (const Matrix* weights : {&gamma, &beta}) {
            Tile staged = weights->is_direct() ? blocks : weights->moved_to(spare).shaped(y.rows, 16);
            spread(staged, weights->cut(COLUMN, first));
            copy(blocks, staged);
            apply(weights == &gamma ? "vmul" : "vadd", y, y, blocks);
        }
    }
};

}  // namespace emu::rows

#define ASCEMU_NORM_TENSORS                                                                                           \
    const LocalTensor<T>&dst, const LocalTensor<T>&mean, const LocalTensor<T>&variance, const LocalTensor<T>&src,     \
        const LocalTensor<T>&gamma, const LocalTensor<T>&beta

template <class T, bool REUSES_SOURCE = false, bool IS_BASIC = false>
void BatchNorm(ASCEMU_NORM_TENSORS, emu::Scratch scratch, emu::Scalar<T> epsilon, const tiling::BatchNormTiling& t)
{
    using namespace emu::rows;
    NormShape shape{t.originalBLength, t.meanVarSize, t.meanVarSize};
    CrossNorm{shape.matrix(dst),      shape.weights(mean),   shape.weights(variance), shape.matrix(src),
              {gamma, 1, shape.rows}, {beta, 1, shape.rows}, float(epsilon)}
        .by_columns(scratch);
}

template <class T, bool REUSES_SOURCE = false, bool IS_BASIC = false>
void BatchNorm(ASCEMU_NORM_TENSORS, emu::Scalar<T> epsilon, const tiling::BatchNormTiling& t)
{
    BatchNorm(dst, mean, variance, src, gamma, beta, emu::Scratch(), epsilon, t);
}

// Each channel is padded to whole blocks.
template <class T, bool REUSES_SOURCE = false>
void GroupNorm(ASCEMU_NORM_TENSORS, emu::Scratch scratch, emu::Scalar<T> epsilon, const tiling::GroupNormTiling& t)
{
    using namespace emu::rows;
    emu::require(t.g * t.d == t.c, "the groups of GroupNorm divide its channels", "there are %u and %u", t.g, t.c);
    NormShape shape{t.n * t.c, t.hw, t.hwAlignSize};
    CrossNorm{shape.matrix(dst), {mean, 1, t.n * t.g}, {variance, 1, t.n * t.g}, shape.matrix(src), {gamma, 1, t.c},
              {beta, 1, t.c}, float(epsilon)}
        .by_groups(scratch, t.d, t.c, t.hw);
}

template <class T, bool REUSES_SOURCE = false>
void GroupNorm(ASCEMU_NORM_TENSORS, emu::Scalar<T> epsilon, const tiling::GroupNormTiling& t)
{
    GroupNorm(dst, mean, variance, src, gamma, beta, emu::Scratch(), epsilon, t);
}
#undef ASCEMU_NORM_TENSORS

}  // namespace AscendC
