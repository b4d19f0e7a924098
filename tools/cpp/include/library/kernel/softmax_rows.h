// What the softmax family shares: its parameters, and the passes over rows.
// Provides: SoftMaxShapeInfo SoftmaxConfig SoftmaxMode SOFTMAX_DEFAULT_CFG SoftMaxParams
#pragma once
#include "library/kernel/pieces.h"
#include "library/structs/softmax.h"

namespace AscendC {

// Of the srcK elements of each row, the first oriSrcK count.
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375f;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling;
    uint32_t oriSrcM, oriSrcK;
    SoftmaxMode mode;

    constexpr SoftmaxConfig(bool checks, uint32_t rows = 0, uint32_t columns = 0, SoftmaxMode mode = {})
        : isCheckTiling(checks), oriSrcM(rows), oriSrcK(columns), mode(mode) {}
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

namespace emu::rows {

// The shape of a call's tensors: the one that it is given, or else that of its source, or else that of its tiling.
struct SoftmaxShape : SoftMaxShapeInfo {
    bool is_nz, is_packed;

    SoftmaxShape(const SoftMaxShapeInfo& given, const Local& src, const auto& tiling, bool is_nz = false,
                 const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG)
        : SoftMaxShapeInfo(given), is_nz(is_nz), is_packed(config.mode != SoftmaxMode::SOFTMAX_NORMAL)
    {
        if (!srcM || !srcK) {
            ShapeInfo info = src.GetShapeInfo();
            srcM = tiling.srcM, srcK = tiling.srcK, oriSrcK = 0;
            if (info.shapeDim && info.shape[info.shapeDim - 1]) {
                srcK = info.shape[info.shapeDim - 1], srcM = GetShapeSize(info) / srcK;
                if (info.originalShapeDim) oriSrcK = info.originalShape[info.originalShapeDim - 1];
            }
        }
        if (config.oriSrcK) oriSrcK = config.oriSrcK;
        if (!oriSrcK) oriSrcK = srcK;
    }
    template <class T>
    Matrix matrix(const LocalTensor<T>& tensor) const
    {
        require(srcK % (is_nz ? 16 : PER_BLOCK<T>) == 0 && oriSrcK <= srcK,
                "srcK is at least oriSrcK, and fills blocks of 32 bytes, or of 16 elements in NZ",
                "srcK is %u and oriSrcK is %u", srcK, oriSrcK);
        return {tensor, srcM, srcK, is_nz};
    }
    template <class T>
    Matrix column(const LocalTensor<T>& tensor) const
    {
        return per_row(tensor, srcM, is_packed);
    }
};

// exp(x - top), in `target`.
inline void exponentiate(const Tile& target, const Tile& x, const Tile& top)
{
    apply("vsub", target, x, top);
    apply("vexp", target, target);
}

// One pass of a softmax. What is left empty is neither read nor written.
struct Softmax {
    enum Result { EXPONENTIALS, QUOTIENTS, LOGARITHMS } result;
    Matrix dst, src, sum, top;
    // For an update: the factor for earlier results, what earlier passes found, and this pass's own maximum.
    Matrix factor, earlier_sum, earlier_top, own_top;

    void run(const char* name, Scratch scratch, uint32_t columns) const
    {
        bool is_update = factor.columns;
        RowNeeds needs = softmax_needs(src.columns, !src.is_direct(), is_update);
        Call call(name, scratch, {dst, src, sum, top, factor, earlier_sum, earlier_top, own_top});
        if ASCEND_IS_NOT_AIC check_results(name);
        for (Piece piece(call, needs, src.rows); piece.next();) {
            const Tile &value = piece.statistics[0], &scale = piece.statistics[1], &carried = piece.statistics[2];
            Tile x = piece.load(src, piece.copies[0]), y = piece.target(dst);
            piece.reduce(MOST, value, x, columns);
            if (is_update) {
                piece.write(own_top, value);
                piece.read(scale, earlier_top);
                piece.read(carried, earlier_sum);
                apply("vmax", value, value, scale);
                exponentiate(scale, scale, value);
                apply("vmul", carried, carried, scale);
            }
            piece.write(top, value);
            exponentiate(y, x, value);
            piece.reduce(SUM, value, y, columns);
            if (is_update) {
                apply("vadd", value, value, carried);
                if (result == QUOTIENTS) apply("vdiv", scale, carried, value);
                piece.write(factor, scale);
            }
            piece.write(sum, value);
            if (result != EXPONENTIALS) apply("vdiv", y, y, value);
            if (result == LOGARITHMS) apply("vln", y, y), apply_scalar("vmuls", y, y, 0.4342944819f);  // to base 10
            piece.store(dst, y);
        }
    }

    // If only the sum and the maximum meet, `dst` is still right.
    void check_results(const char* name) const
    {
        bool is_ruined = dst.span().meets(sum.span()) || dst.span().meets(top.span());
        if (!is_ruined && !sum.span().meets(top.span())) return;
        ascemu::report({.code = "overlap", .is_error = is_ruined, .help = "give each result a buffer of its own"},
                       "two results of %s share bytes", name);
    }
};

}  // namespace emu::rows
}  // namespace AscendC
