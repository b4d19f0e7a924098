// Provides: LayerNormGrad LayerNormGradBeta LayerNormGradShapeInfo
#pragma once
#include "library/kernel/norm_rows.h"

namespace AscendC {

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

namespace emu::rows {

// With n for the normalised x and g for dy * gamma, dx is (g - mean(g) - (n - mean(n)) * mean(g * n)) / deviation.
struct NormGradient {
    Matrix dx, normalised, dy, x, variance, mean, gamma;
    float epsilon;

    void run(Scratch scratch, uint32_t columns) const
    {
        for (Piece piece("LayerNormGrad", scratch, norm_grad_needs(x.columns), x.rows); piece.next();) {
            const Tile &n = piece.copies[0], &g = piece.copies[1], &spare = piece.spare;
            const Tile &scale = piece.statistics[0], &value = piece.statistics[1];
            copy(g, piece.of(dy));
            weigh("vmul", g, gamma, spare);
            piece.read(value, mean);
            apply("vsub", n, piece.load(x, n), value);
            piece.read(scale, variance);
            invert_deviation(scale, spare, epsilon);
            apply("vmul", n, n, scale);
            piece.store(normalised, n);
            apply("vmul", g, g, scale);
            apply("vmul", spare, g, n);
            piece.average(scale, spare, columns);
            apply("vmul", n, n, scale);
            apply("vsub", g, g, n);
            piece.average(value, g, columns);
            apply("vsub", g, g, value);
            piece.store(dx, g);
        }
    }
};

// The sum of the rows of a, or of a * b if there is a b.
inline void sum_columns(Call call, const Matrix& dst, const Matrix& a, const Matrix& b)
{
    if (!a.rows || !a.columns || !call.holds(norm_beta_bytes(a.columns, a.size))) return;
    Tile sums = dst.is_direct() ? Tile(dst) : call.take(1, a.columns);
    uint32_t count = min(a.rows, call.fit(4 * a.columns * (a.is_direct() ? 1 : 2)));
    Tile work = call.take(count, a.columns), others = a.is_direct() ? Tile() : call.take(count, a.columns);
    for (uint32_t row = 0; row < a.rows; row += count) {
        Tile terms = work.cut(ROW, 0, a.rows - row);
        copy(terms, a.cut(ROW, row));
        if (b.columns) {
            Tile factors = b.is_direct() ? b.cut(ROW, row) : others.cut(ROW, 0, terms.rows);
            copy(factors, b.cut(ROW, row));
            apply("vmul", terms, terms, factors);
        }
        Tile sum = fold("vadd", ROW, terms, terms, 1);
        if (row) apply("vadd", sums, sums, sum);
        else copy(sums, sum);
    }
    copy(dst, sums);
}

}  // namespace emu::rows

#define ASCEMU_GRADIENT_TENSORS                                                                                       \
    const LocalTensor<T>&dx, const LocalTensor<T>&normalised, const LocalTensor<T>&dy, const LocalTensor<T>&x,        \
        const LocalTensor<T>&variance, const LocalTensor<T>&mean, const LocalTensor<T>&gamma

template <class T, bool REUSES_SOURCE = false>
void LayerNormGrad(ASCEMU_GRADIENT_TENSORS, emu::Scratch scratch, emu::Scalar<T> epsilon,
                   const tiling::LayerNormGradTiling& t, const LayerNormGradShapeInfo& info = {})
{
    using namespace emu::rows;
    emu::require(info.dataFormat == DataFormat::ND, "LayerNormGrad takes only the format ND");
    NormShape shape = NormShape::of(t);
    NormGradient{shape.matrix(dx), shape.matrix(normalised), shape.matrix(dy), shape.matrix(x), shape.column(variance),
                 shape.column(mean), shape.weights(gamma), float(epsilon)}
        .run(scratch, shape.columns);
}

template <class T, bool REUSES_SOURCE = false>
void LayerNormGrad(ASCEMU_GRADIENT_TENSORS, emu::Scalar<T> epsilon, const tiling::LayerNormGradTiling& t,
                   const LayerNormGradShapeInfo& info = {})
{
    LayerNormGrad(dx, normalised, dy, x, variance, mean, gamma, emu::Scratch(), epsilon, t, info);
}
#undef ASCEMU_GRADIENT_TENSORS

template <class T, bool REUSES_SOURCE = false>
void LayerNormGradBeta(const LocalTensor<T>& dGamma, const LocalTensor<T>& dBeta, const LocalTensor<T>& normalised,
                       const LocalTensor<T>& dy, emu::Scratch scratch, const tiling::LayerNormGradBetaTiling& t)
{
    using namespace emu::rows;
    NormShape shape = NormShape::of(t);
    Call call("LayerNormGradBeta", scratch);
    sum_columns(call, {dGamma, 1, shape.pitch}, shape.matrix(dy), shape.matrix(normalised));
    sum_columns(call, {dBeta, 1, shape.pitch}, shape.matrix(dy), {});
}

template <class T, bool REUSES_SOURCE = false>
void LayerNormGradBeta(const LocalTensor<T>& dGamma, const LocalTensor<T>& dBeta, const LocalTensor<T>& normalised,
                       const LocalTensor<T>& dy, const tiling::LayerNormGradBetaTiling& t)
{
    LayerNormGradBeta(dGamma, dBeta, normalised, dy, emu::Scratch(), t);
}

}  // namespace AscendC
