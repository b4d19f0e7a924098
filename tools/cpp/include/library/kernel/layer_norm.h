// Norms over each row.
// Provides: LayerNorm LayerNormConfig LayerNormPara LNCFG_NORM RmsNorm DeepNorm
// Provides: Normalize NormalizeConfig NormalizePara NLCFG_NORM
#pragma once
#include "library/kernel/norm_rows.h"
#include "library/structs/reduce_pattern.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NORM;

struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

namespace emu::rows {

// What is left empty is neither read nor written.
struct Norm {
    Matrix dst, src, gamma, beta;
    float epsilon;
    // The mean is found, or given with the variance, or taken to be 0.
    enum Centre { FOUND, GIVEN, ZERO } centre = FOUND;
    Matrix mean, variance, inverse_deviation;
    // For the norm of alpha * src + residual.
    Matrix residual;
    float alpha = 1;

    void run(const char* name, Scratch scratch, uint32_t columns) const
    {
        Call call(name, scratch, {dst, src, gamma, beta, mean, variance, inverse_deviation, residual});
        call.keep_apart(dst, gamma), call.keep_apart(dst, beta);
        for (Piece piece(call, norm_needs(src.columns, !src.is_direct()), src.rows); piece.next();) {
            const Tile &value = piece.statistics[0], &spare = piece.spare;
            Tile y = piece.target(dst), x = piece.load(src, y);
            if (residual.columns) {
                apply_scalar("vmuls", spare, x, alpha);
                apply("vadd", y, spare, piece.load(residual, y));
                x = y;
            }
            if (centre == FOUND) piece.average(value, x, columns), piece.write(mean, value);
            if (centre == GIVEN) piece.read(value, mean);
            if (centre != ZERO) apply("vsub", y, x, value), x = y;
            if (centre == GIVEN) {
                piece.read(value, variance);
            } else {
                apply("vmul", spare, x, x);
                piece.average(value, spare, columns);
                piece.write(variance, value);
            }
            invert_deviation(value, spare, epsilon);
            piece.write(inverse_deviation, value);
            apply("vmul", y, x, value);
            weigh("vmul", y, gamma, spare);
            weigh("vadd", y, beta, spare);
            piece.store(dst, y);
        }
    }
};

}  // namespace emu::rows

#define ASCEMU_NORM_TENSORS(Statistic, Weight)                                                                        \
    const LocalTensor<T>&dst, const LocalTensor<Statistic>&mean, const LocalTensor<Statistic>&spread,                 \
        const LocalTensor<T>&src, const LocalTensor<Weight>&gamma, const LocalTensor<Weight>&beta

// `spread` gets the variance.
template <class T, bool REUSES_SOURCE = false>
void LayerNorm(ASCEMU_NORM_TENSORS(T, T), emu::Scratch scratch, emu::Scalar<T> epsilon,
               const tiling::LayerNormTiling& t)
{
    using namespace emu::rows;
    NormShape shape = NormShape::of(t);
    Norm{shape.matrix(dst), shape.matrix(src), shape.weights(gamma), shape.weights(beta), float(epsilon), Norm::FOUND,
         shape.column(mean), shape.column(spread)}
        .run("LayerNorm", scratch, shape.columns);
}

template <class T, bool REUSES_SOURCE = false>
void LayerNorm(ASCEMU_NORM_TENSORS(T, T), emu::Scalar<T> epsilon, const tiling::LayerNormTiling& t)
{
    LayerNorm<T>(dst, mean, spread, src, gamma, beta, emu::Scratch(), epsilon, t);
}

// Here it gets the inverse of the deviation, unless the configuration asks for the variance.
template <class U, class T, bool REUSES_SOURCE = false, const LayerNormConfig& CONFIG = LNCFG_NORM>
void LayerNorm(ASCEMU_NORM_TENSORS(float, U), float epsilon, emu::Scratch scratch, const LayerNormPara& p,
               const tiling::LayerNormSeparateTiling&)
{
    using namespace emu::rows;
    static_assert(!CONFIG.isOnlyOutput, "the vendor's library takes only false for isOnlyOutput");
    NormShape shape{p.aLength, p.rLength, p.rLengthWithPadding};
    Norm norm{shape.matrix(dst), shape.matrix(src), shape.weights(gamma, CONFIG.isNoGamma),
              shape.weights(beta, CONFIG.isNoBeta), epsilon, Norm::FOUND, shape.column(mean)};
    (CONFIG.isOutputRstd ? norm.inverse_deviation : norm.variance) = shape.column(spread);
    norm.run("LayerNorm", scratch, shape.columns);
}

template <class U, class T, bool REUSES_SOURCE = false, const LayerNormConfig& CONFIG = LNCFG_NORM>
void LayerNorm(ASCEMU_NORM_TENSORS(float, U), float epsilon, const LayerNormPara& p,
               const tiling::LayerNormSeparateTiling& t)
{
    LayerNorm<U, T, false, CONFIG>(dst, mean, spread, src, gamma, beta, epsilon, emu::Scratch(), p, t);
}
#undef ASCEMU_NORM_TENSORS

template <class U, class T, bool REUSES_SOURCE = false, const NormalizeConfig& CONFIG = NLCFG_NORM>
void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
               const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, emu::Scratch scratch, float epsilon, const NormalizePara& p)
{
    using namespace emu::rows;
    static_assert(!CONFIG.isOnlyOutput && CONFIG.reducePattern == ReducePattern::AR,
                  "the vendor's library takes only false for isOnlyOutput, and only the pattern AR");
    emu::require(CONFIG.aLength == -1 || uint32_t(CONFIG.aLength) == p.aLength, "the two values of aLength must agree");
    NormShape shape{p.aLength, p.rLength, p.rLengthWithPadding};
    Norm{shape.matrix(dst), shape.matrix(src), shape.weights(gamma, CONFIG.isNoGamma),
         shape.weights(beta, CONFIG.isNoBeta), epsilon, Norm::GIVEN, shape.column(mean), shape.column(variance),
         shape.column(rstd)}
        .run("Normalize", scratch, shape.columns);
}

template <class U, class T, bool REUSES_SOURCE = false, const NormalizeConfig& CONFIG = NLCFG_NORM>
void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,
               const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, float epsilon, const NormalizePara& p)
{
    Normalize<U, T, false, CONFIG>(dst, rstd, mean, variance, src, gamma, beta, emu::Scratch(), epsilon, p);
}

template <class T, bool IS_BASIC = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, emu::Scratch scratch,
             emu::Scalar<T> epsilon, const tiling::RmsNormTiling& t)
{
    using namespace emu::rows;
    NormShape shape = NormShape::of(t);
    Norm{shape.matrix(dst), shape.matrix(src), shape.weights(gamma), {}, float(epsilon), Norm::ZERO}
        .run("RmsNorm", scratch, shape.columns);
}

template <class T, bool IS_BASIC = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, emu::Scalar<T> epsilon,
             const tiling::RmsNormTiling& t)
{
    RmsNorm(dst, src, gamma, emu::Scratch(), epsilon, t);
}

// The reference calls the third tensor an inverse deviation, but the vendor's own sample expects the variance there.
template <class T, bool REUSES_SOURCE = false, bool IS_BASIC = false>
void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
              const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,
              const LocalTensor<T>& gamma, emu::Scratch scratch, emu::Scalar<T> alpha, emu::Scalar<T> epsilon,
              const tiling::DeepNormTiling& t)
{
    using namespace emu::rows;
    NormShape shape = NormShape::of(t);
    Norm{shape.matrix(dst), shape.matrix(src), shape.weights(gamma), shape.weights(beta), float(epsilon), Norm::FOUND,
         shape.column(mean), shape.column(variance), {}, shape.matrix(gx), float(alpha)}
        .run("DeepNorm", scratch, shape.columns);
}

template <class T, bool REUSES_SOURCE = false, bool IS_BASIC = false>
void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
              const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,
              const LocalTensor<T>& gamma, emu::Scalar<T> alpha, emu::Scalar<T> epsilon,
              const tiling::DeepNormTiling& t)
{
    DeepNorm(dst, mean, variance, src, gx, beta, gamma, emu::Scratch(), alpha, epsilon, t);
}

}  // namespace AscendC
