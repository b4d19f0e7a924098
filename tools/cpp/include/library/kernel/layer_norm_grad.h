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
        Call call("LayerNormGrad", scratch, {dx, normalised, dy, x, variance, mean, gamma});
        for (Piece piece(call, norm_grad_needs(x.columns), x.rows); piece.next();) {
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

// The sums of the rows of dy * normalised and of dy.
inline void weight_gradients(Scratch scratch, const Matrix& d_gamma, const Matrix& d_beta, const Matrix& normalised,
                             const Matrix& dy)
{
    Call call("LayerNormGradBeta", scratch, {d_gamma, d_beta, normalised, dy});
    if (!dy.rows || !dy.columns || !call.holds(norm_beta_bytes(dy.columns, dy.size))) return;
    bool is_direct = dy.is_direct();
    Tile wide_sums = is_direct ? Tile() : call.take(1, dy.columns);
    uint32_t count = min(dy.rows, call.fit(4 * dy.columns * (is_direct ? 1 : 2)));
    Tile work = call.take(count, dy.columns), others = is_direct ? Tile() : call.take(count, dy.columns);
    for (const Tile* dst : {&d_gamma, &d_beta}) {
        Tile sums = is_direct ? *dst : wide_sums;
        for (uint32_t row = 0; row < dy.rows; row += count) {
            Tile terms = work.cut(ROW, 0, dy.rows - row);
            copy(terms, dy.cut(ROW, row));
            if (dst == &d_gamma) {
                Tile factors = is_direct ? normalised.cut(ROW, row) : others.cut(ROW, 0, terms.rows);
                copy(factors, normalised.cut(ROW, row));
                apply("vmul", terms, terms, factors);
            }
            Tile sum = fold("vadd", ROW, terms, terms, 1);
            if (row) apply("vadd", sums, sums, sum);
            else copy(sums, sum);
        }
        copy(*dst, sums);
    }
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
    weight_gradients(scratch, {dGamma, 1, shape.pitch}, {dBeta, 1, shape.pitch}, shape.matrix(normalised),
                     shape.matrix(dy));
}

template <class T, bool REUSES_SOURCE = false>
void LayerNormGradBeta(const LocalTensor<T>& dGamma, const LocalTensor<T>& dBeta, const LocalTensor<T>& normalised,
                       const LocalTensor<T>& dy, const tiling::LayerNormGradBetaTiling& t)
{
    LayerNormGradBeta(dGamma, dBeta, normalised, dy, emu::Scratch(), t);
}

}  // namespace AscendC
