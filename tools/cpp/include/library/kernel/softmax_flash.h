// Softmax over rows that come in parts. An update takes in the sums and maxima of the earlier parts.
// Provides: SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3 SoftMaxFlashV2TilingFunc
#pragma once
#include "library/kernel/softmax_rows.h"

namespace AscendC {
namespace emu::rows {

template <class T, class S>
Softmax flash_pass(Softmax::Result result, const SoftmaxShape& shape, bool is_update, const LocalTensor<T>& dst,
                   const LocalTensor<S>& sum, const LocalTensor<S>& top, const LocalTensor<T>& src,
                   const LocalTensor<T>& factor, const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_top)
{
    Softmax pass{result, shape.matrix(dst), shape.matrix(src), shape.column(sum), shape.column(top)};
    if (!is_update) return pass;
    pass.factor = shape.column(factor);
    pass.earlier_sum = shape.column(earlier_sum), pass.earlier_top = shape.column(earlier_top);
    return pass;
}

// Each eighth of a row is first shifted by how far a local mean lies from the row's, which is left in `mean`. The
// reference takes local mean j from the j-th 64 of the first 512 elements, and from block j of each later 64.
inline void shift_eighths(const Piece& piece, const Tile& x, const Tile& mean, const Tile& local, float weight)
{
    const Tile& sums = piece.spare;
    auto sum_blocks = [](const Tile& dst, const Tile& src) {
        Call::step();
        ResetMask();
        tracked("vcgadd", {dst.start, src.start, src.rows, dst.blocks_apart(), 1, src.blocks_apart()});
    };
    uint32_t eighth = x.columns / 8;
    for (uint32_t j = 0; j < 8; ++j) sum_blocks(sums.cut(COLUMN, 8 * j), x.cut(COLUMN, 64 * j));
    for (uint32_t at = 512; at < x.columns; at += 64) apply("vadd", sums, sums, x.cut(COLUMN, at));
    sum_blocks(local, sums);
    apply_scalar("vmuls", local, local, 1.0f / int32_t(eighth));
    piece.average(mean, local, 8);
    apply("vsub", local, mean, local);
    apply_scalar("vmuls", local, local, weight);
    spread(sums.shaped(8 * x.rows, 8), local);
    for (uint32_t j = 0; j < 8; ++j) {
        Tile part = x.cut(COLUMN, j * eighth, eighth);
        apply("vsub", part, part, sums.cut(COLUMN, 8 * j, 8));
    }
}

// Maxima are kept relative to a running mean.
inline void shifted_softmax(Scratch scratch, const Softmax& pass, const Matrix& means, const Matrix& earlier_means,
                            const SoftMaxParams& p)
{
    require(p.srcK >= 512 && p.srcK % 64 == 0 && p.oriSrcK == p.srcK && p.splitMeanCnt == 8,
            "SoftmaxFlashV3 takes unpadded rows of 512 or more elements, in steps of 64, and a splitMeanCnt of 8");
    float weight = p.alpha / (1 - p.alpha);
    bool is_update = pass.factor.columns;
    Call call("SoftmaxFlashV3", scratch,
              {pass.dst, pass.src, pass.sum, pass.top, pass.factor, pass.earlier_sum, pass.earlier_top, means,
               earlier_means});
    for (Piece piece(call, softmax_v3_needs(p.srcK), p.srcM); piece.next();) {
        const auto& [shift, mean, top, earlier, other] = piece.statistics;
        Tile x = piece.load(pass.src, piece.copies[0]);
        shift_eighths(piece, x, shift, other, weight);
        piece.reduce(MOST, top, x, p.srcK);
        if (is_update) {
            piece.read(earlier, earlier_means);
            apply_scalar("vmuls", mean, earlier, float(int32_t(p.loopCnt) - 1));
            apply("vadd", mean, mean, shift);
            apply_scalar("vmuls", mean, mean, 1.0f / int32_t(p.loopCnt));
            for (const Tile& part : {shift, earlier}) {
                apply("vsub", part, part, mean);
                apply_scalar("vmuls", part, part, weight);
            }
            piece.read(other, pass.earlier_top);
            apply("vadd", earlier, earlier, other);
            apply("vadd", top, top, shift);
            apply("vmax", top, top, earlier);
            exponentiate(earlier, earlier, top);
            piece.write(pass.factor, earlier);
            piece.read(other, pass.earlier_sum);
            apply("vmul", earlier, earlier, other);
        }
        piece.write(means, is_update ? mean : shift);
        piece.write(pass.top, top);
        if (is_update) apply("vsub", top, top, shift);
        exponentiate(x, x, top);
        piece.reduce(SUM, other, x, p.srcK);
        if (is_update) apply("vadd", other, other, earlier);
        piece.write(pass.sum, other);
        piece.store(pass.dst, x);
    }
}

}  // namespace emu::rows

// As for SoftMax, the first template argument is unused.
#define ASCEMU_FLASH_OUTPUTS \
    const LocalTensor<S>&sum, const LocalTensor<S>&max, const LocalTensor<T>&src, const LocalTensor<T>&expMax
#define ASCEMU_FLASH_TENSORS ASCEMU_FLASH_OUTPUTS, const LocalTensor<S>&inSum, const LocalTensor<S>&inMax
#define ASCEMU_FLASH_OPTIONS                                                                                          \
    bool IS_UPDATE = false, bool REUSES_SOURCE = false, bool IS_BASIC = false, bool IS_NZ = false,                    \
         const SoftmaxConfig &CONFIG = SOFTMAX_DEFAULT_CFG

template <class = void, bool REUSES_SOURCE = false, bool IS_BASIC = false, class T, class S>
void SoftmaxFlash(const LocalTensor<T>& dst, ASCEMU_FLASH_TENSORS, emu::Scratch scratch, const tiling::SoftMaxTiling& t,
                  bool isUpdate = false, const SoftMaxShapeInfo& info = {})
{
    using namespace emu::rows;
    SoftmaxShape shape(info, src, t);
    flash_pass(Softmax::QUOTIENTS, shape, isUpdate, dst, sum, max, src, expMax, inSum, inMax)
        .run("SoftmaxFlash", scratch, shape.oriSrcK);
}

template <class = void, bool REUSES_SOURCE = false, bool IS_BASIC = false, class T, class S>
void SoftmaxFlash(const LocalTensor<T>& dst, ASCEMU_FLASH_TENSORS, const tiling::SoftMaxTiling& t,
                  bool isUpdate = false, const SoftMaxShapeInfo& info = {})
{
    SoftmaxFlash(dst, sum, max, src, expMax, inSum, inMax, emu::Scratch(), t, isUpdate, info);
}

template <class = void, ASCEMU_FLASH_OPTIONS, class T, class S>
void SoftmaxFlashV2(const LocalTensor<T>& dst, ASCEMU_FLASH_TENSORS, emu::Scratch scratch,
                    const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    using namespace emu::rows;
    SoftmaxShape shape(info, src, t, IS_NZ, CONFIG);
    flash_pass(Softmax::EXPONENTIALS, shape, IS_UPDATE, dst, sum, max, src, expMax, inSum, inMax)
        .run("SoftmaxFlashV2", scratch, shape.oriSrcK);
}

template <class = void, ASCEMU_FLASH_OPTIONS, class T, class S>
void SoftmaxFlashV2(const LocalTensor<T>& dst, ASCEMU_FLASH_TENSORS, const tiling::SoftMaxTiling& t,
                    const SoftMaxShapeInfo& info = {})
{
    SoftmaxFlashV2<T, IS_UPDATE, false, false, IS_NZ, CONFIG>(dst, sum, max, src, expMax, inSum, inMax, emu::Scratch(),
                                                              t, info);
}

// An update also gives the maxima of this part alone.
template <class T, ASCEMU_FLASH_OPTIONS, class S = T>
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& ownMax, ASCEMU_FLASH_TENSORS, emu::Scratch scratch,
                    const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    using namespace emu::rows;
    SoftmaxShape shape(info, src, t, IS_NZ, CONFIG);
    if (!shape.is_packed) {
        return ascemu::report({.code = "suspicious-operand", .help = "use SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC"},
                              "with outReduceMax, SoftmaxFlashV2 does nothing in the normal mode");
    }
    Softmax pass = flash_pass(Softmax::EXPONENTIALS, shape, IS_UPDATE, dst, sum, max, src, expMax, inSum, inMax);
    if (IS_UPDATE) pass.own_top = shape.column(ownMax);
    pass.run("SoftmaxFlashV2", scratch, shape.oriSrcK);
}

template <class T, ASCEMU_FLASH_OPTIONS, class S = T>
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& ownMax, ASCEMU_FLASH_TENSORS,
                    const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    SoftmaxFlashV2<T, IS_UPDATE, false, false, IS_NZ, CONFIG>(dst, ownMax, sum, max, src, expMax, inSum, inMax,
                                                              emu::Scratch(), t, info);
}

constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& info, uint32_t size, uint32_t sumSize,
                                                         uint32_t room, bool isUpdate = false, bool = false,
                                                         bool isNz = false, bool = false)
{
    return softmax_tiling(info.srcM, emu::rows::softmax_needs(info.srcK, size == 2 || isNz, isUpdate), sumSize, room);
}

template <class T, class S, ASCEMU_FLASH_OPTIONS>
void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<S>& mean, ASCEMU_FLASH_OUTPUTS,
                    const LocalTensor<S>& inMean, const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,
                    emu::Scratch scratch, const tiling::SoftMaxTiling& t, const SoftMaxParams& p)
{
    using namespace emu::rows;
    static_assert(std::is_same_v<T, half> && std::is_same_v<S, float> && !IS_NZ,
                  "SoftmaxFlashV3 takes rows of half in ND, with statistics of float");
    SoftmaxShape shape({p.srcM, p.srcK, p.oriSrcM, p.oriSrcK}, src, t);
    shifted_softmax(scratch,
                    flash_pass(Softmax::EXPONENTIALS, shape, IS_UPDATE, dst, sum, max, src, expMax, inSum, inMax),
                    shape.column(mean), IS_UPDATE ? shape.column(inMean) : Matrix(), p);
}

template <class T, class S, ASCEMU_FLASH_OPTIONS>
void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<S>& mean, ASCEMU_FLASH_OUTPUTS,
                    const LocalTensor<S>& inMean, const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,
                    const tiling::SoftMaxTiling& t, const SoftMaxParams& p)
{
    SoftmaxFlashV3<T, S, IS_UPDATE, false, false, IS_NZ>(dst, mean, sum, max, src, expMax, inMean, inSum, inMax,
                                                         emu::Scratch(), t, p);
}
#undef ASCEMU_FLASH_OUTPUTS
#undef ASCEMU_FLASH_TENSORS
#undef ASCEMU_FLASH_OPTIONS

}  // namespace AscendC
