// A mean and a variance from one pass over data that comes in parts. Each lane keeps its own until the end.
// Provides: WelfordUpdate WelfordUpdateConfig WelfordUpdateParam WFUPDATE_DEFAULT_CFG
// Provides: WelfordFinalize WelfordFinalizeConfig WelfordFinalizePara WFFINALIZE_DEFAULT_CFG
#pragma once
#include "library/kernel/pieces.h"

namespace AscendC {

struct WelfordUpdateConfig {
    bool isInplace;
    constexpr WelfordUpdateConfig(bool keepsRest) : isInplace(keepsRest) {}
};
struct WelfordFinalizeConfig {
    bool isCorrection;
    constexpr WelfordFinalizeConfig(bool corrects) : isCorrection(corrects) {}
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {false};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {false};

struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec, rRecWithCorrection;
};

namespace emu::rows {

// A mean, and a sum of squared distances from it.
struct Moments {
    Tile mean, squares;

    Moments(const LocalTensor<float>& mean, const LocalTensor<float>& squares, uint32_t count)
        : mean(mean, 1, count), squares(squares, 1, count) {}
};

inline void welford_update(Scratch scratch, const Moments& out, const Moments& in, const Matrix& src, float weight,
                           bool keeps_rest)
{
    Call call("WelfordUpdate", scratch, {out.mean, out.squares, in.mean, in.squares, src});
    if (!call.holds(WELFORD_UPDATE_BYTES)) return;
    if (keeps_rest) copy(out.mean, in.mean), copy(out.squares, in.squares);
    uint32_t count = min(src.columns, 16 * call.fit(WELFORD_UPDATE_BYTES));
    Tile first = call.take(1, count), second = call.take(1, count);
    for (uint32_t at = 0; at < src.columns; at += count) {
        auto part = [&](const Tile& whole) { return whole.cut(COLUMN, at, min(count, src.columns - at)); };
        Tile before = first.shaped(1, part(src).columns), after = second.shaped(1, before.columns);
        copy(before, part(src));
        apply("vsub", before, before, part(in.mean));
        apply_scalar("vmuls", after, before, weight);
        apply("vadd", part(out.mean), part(in.mean), after);
        copy(after, part(src));
        apply("vsub", after, after, part(out.mean));
        apply("vmul", after, after, before);
        apply("vadd", part(out.squares), part(in.squares), after);
    }
}

// `counts` has the number of values behind each lane, or else is empty.
inline void welford_finalize(Scratch scratch, const Moments& out, const Moments& in, const Tile& counts,
                             const WelfordFinalizePara& p, bool corrects)
{
    Call call("WelfordFinalize", scratch, {out.mean, out.squares, in.mean, in.squares, counts});
    if (!p.abLength || !call.holds(WELFORD_FINALIZE_BYTES)) return;
    bool is_even = !counts.columns && !p.tailCountLength;
    require(counts.columns || is_even || p.headCountLength + p.tailCountLength == p.abLength,
            "headCountLength and tailCountLength add up to abLength");
    Tile value = call.take(1, 8);
    uint32_t count = min(p.abLength, 8 * call.fit(3 * 32));
    Tile sums = call.take(1, count), all_terms = call.take(1, count), all_weights = call.take(1, count);
    for (bool is_mean : {true, false}) {
        fill(sums, 0.0f);
        for (uint32_t at = 0; at < p.abLength; at += count) {
            Tile terms = all_terms.cut(COLUMN, 0, p.abLength - at), weights = all_weights.shaped(1, terms.columns);
            if (counts.columns) {
                copy(weights, counts.cut(COLUMN, at));
            } else {
                fill(weights, float(int32_t(!is_even ? p.headCount : is_mean ? 1 : p.rnLength)));
                if (!is_even) fill_from(weights, max(p.headCountLength, at) - at, float(int32_t(p.tailCount)));
            }
            if (is_mean) {
                apply("vmul", terms, in.mean.cut(COLUMN, at), weights);
            } else {
                apply("vsub", terms, in.mean.cut(COLUMN, at), value);
                apply("vmul", terms, terms, terms);
                apply("vmadd", terms, weights, in.squares.cut(COLUMN, at));
            }
            apply("vadd", sums.shaped(1, terms.columns), sums, terms);
        }
        reduce_rows(SUM, sums, sums, sums);
        spread(value, sums);
        float factor = is_mean && is_even ? p.abRec : !is_mean && corrects ? p.rRecWithCorrection : p.rRec;
        apply_scalar("vmuls", value, value, factor);
        copy(is_mean ? out.mean : out.squares, value);
    }
}

}  // namespace emu::rows

#define ASCEMU_MOMENTS                                                                                                \
    const LocalTensor<float>&outMean, const LocalTensor<float>&outVariance, const LocalTensor<float>&inMean,          \
        const LocalTensor<float>&inVariance
#define ASCEMU_UPDATE                                                                                                 \
    template <class T, class U = float, bool REUSES_SOURCE = false,                                                   \
              const WelfordUpdateConfig& CONFIG = WFUPDATE_DEFAULT_CFG>
#define ASCEMU_FINALIZE \
    template <bool REUSES_SOURCE = false, const WelfordFinalizeConfig& CONFIG = WFFINALIZE_DEFAULT_CFG>

ASCEMU_UPDATE
void WelfordUpdate(ASCEMU_MOMENTS, const LocalTensor<T>& x, emu::Scratch scratch, const WelfordUpdateParam& p)
{
    emu::require(p.rnLength == 1 && p.abComputeLength <= p.abLength,
                 "rnLength is 1, and abComputeLength at most abLength");
    emu::rows::welford_update(scratch, {outMean, outVariance, p.abLength}, {inMean, inVariance, p.abLength},
                              {x, 1, p.abComputeLength}, p.nRec, CONFIG.isInplace && p.abComputeLength < p.abLength);
}

ASCEMU_UPDATE
void WelfordUpdate(ASCEMU_MOMENTS, const LocalTensor<T>& x, const WelfordUpdateParam& p)
{
    WelfordUpdate<T, U, false, CONFIG>(outMean, outVariance, inMean, inVariance, x, emu::Scratch(), p);
}

ASCEMU_FINALIZE
void WelfordFinalize(ASCEMU_MOMENTS, const LocalTensor<int32_t>& counts, emu::Scratch scratch,
                     const WelfordFinalizePara& p)
{
    emu::rows::welford_finalize(scratch, {outMean, outVariance, 1}, {inMean, inVariance, p.abLength},
                                {counts, 1, p.abLength}, p, CONFIG.isCorrection);
}

ASCEMU_FINALIZE
void WelfordFinalize(ASCEMU_MOMENTS, const LocalTensor<int32_t>& counts, const WelfordFinalizePara& p)
{
    WelfordFinalize<false, CONFIG>(outMean, outVariance, inMean, inVariance, counts, emu::Scratch(), p);
}

ASCEMU_FINALIZE
void WelfordFinalize(ASCEMU_MOMENTS, emu::Scratch scratch, const WelfordFinalizePara& p)
{
    emu::rows::welford_finalize(scratch, {outMean, outVariance, 1}, {inMean, inVariance, p.abLength}, {}, p,
                                CONFIG.isCorrection);
}

ASCEMU_FINALIZE
void WelfordFinalize(ASCEMU_MOMENTS, const WelfordFinalizePara& p)
{
    WelfordFinalize<false, CONFIG>(outMean, outVariance, inMean, inVariance, emu::Scratch(), p);
}
#undef ASCEMU_MOMENTS
#undef ASCEMU_UPDATE
#undef ASCEMU_FINALIZE

}  // namespace AscendC
