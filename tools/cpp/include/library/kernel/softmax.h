// The first template argument is unused: the tensors have types of their own, since halves may have sums of floats.
// Provides: SoftMax SimpleSoftMax LogSoftMax AdjustSoftMaxRes SoftmaxGrad SoftmaxGradFront
#pragma once
#include "library/kernel/softmax_rows.h"

namespace AscendC {
namespace emu::rows {

inline void simple_softmax(Scratch scratch, const Matrix& dst, const Matrix& src, const Matrix& sum, const Matrix& top)
{
    RowNeeds needs = softmax_needs(src.columns, !src.is_direct(), false);
    Call call("SimpleSoftMax", scratch, {dst, src, sum, top});
    for (Piece piece(call, needs, src.rows); piece.next();) {
        Tile y = piece.target(dst), value = piece.statistics[0];
        piece.read(value, top);
        exponentiate(y, piece.load(src, piece.copies[0]), value);
        piece.read(value, sum);
        apply("vdiv", y, y, value);
        piece.store(dst, y);
    }
}

// The front half stops at the sum of each row's products, which `dst` then has a block for.
inline void softmax_grad(const char* name, Scratch scratch, const Matrix& dst, const Matrix& grad, const Matrix& src,
                         uint32_t columns, bool is_front)
{
    Call call(name, scratch, {dst, grad, src});
    for (Piece piece(call, softmax_grad_needs(src.columns, !src.is_direct()), src.rows); piece.next();) {
        Tile dy = piece.load(grad, piece.copies[0]), y = piece.load(src, piece.copies[1]), sum = piece.statistics[0];
        apply("vmul", piece.spare, dy, y);
        piece.reduce(SUM, sum, piece.spare, columns);
        if (is_front) {
            piece.write(dst, sum);
            continue;
        }
        apply("vsub", piece.spare, dy, sum);
        apply("vmul", piece.target(dst), piece.spare, y);
        piece.store(dst, piece.target(dst));
    }
}

// Scalar code looks at each maximum, since the caller gets an answer.
inline bool replace_rows(const Matrix& results, const Tile& tops, uint32_t from, Arg to)
{
    if ASCEND_IS_AIC return false;
    Call call("AdjustSoftMaxRes", {});
    bool found = false;
    order(HardEvent::V_S);
    for (uint32_t row = 0; row < tops.rows; ++row) {
        if (tops.bits_at(row) != from) continue;
        found = true;
        if (results.is_nz) fill(results.strip(0).cut(ROW, row).shaped(results.columns / 16, 16, 16 * results.rows), to);
        else fill(results.cut(ROW, row, 1), to);
    }
    order(HardEvent::S_V);
    return found;
}

}  // namespace emu::rows

#define ASCEMU_SOFTMAX_TEMPLATE                                                                                       \
    template <class = void, bool REUSES_SOURCE = false, bool IS_BASIC = false, bool IS_NZ = false,                    \
              const SoftmaxConfig& CONFIG = SOFTMAX_DEFAULT_CFG, class T, class S>
#define ASCEMU_SOFTMAX_TENSORS \
    const LocalTensor<T>&dst, const LocalTensor<S>&sum, const LocalTensor<S>&max, const LocalTensor<T>&src

ASCEMU_SOFTMAX_TEMPLATE
void SoftMax(ASCEMU_SOFTMAX_TENSORS, emu::Scratch scratch, const tiling::SoftMaxTiling& t,
             const SoftMaxShapeInfo& info = {})
{
    using namespace emu::rows;
    static_assert(CONFIG.mode == SoftmaxMode::SOFTMAX_NORMAL, "only SoftmaxFlashV2 has other modes");
    SoftmaxShape shape(info, src, t, IS_NZ, CONFIG);
    Softmax{Softmax::QUOTIENTS, shape.matrix(dst), shape.matrix(src), shape.column(sum), shape.column(max)}
        .run("SoftMax", scratch, shape.oriSrcK);
}

ASCEMU_SOFTMAX_TEMPLATE
void SoftMax(ASCEMU_SOFTMAX_TENSORS, const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    SoftMax<T, false, false, IS_NZ, CONFIG>(dst, sum, max, src, emu::Scratch(), t, info);
}

template <class T, bool REUSES_SOURCE = false, bool IS_BASIC = false, const SoftmaxConfig& CONFIG = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scratch scratch, const tiling::SoftMaxTiling& t,
             const SoftMaxShapeInfo& info = {})
{
    using namespace emu::rows;
    SoftmaxShape shape(info, src, t, false, CONFIG);
    Softmax{Softmax::QUOTIENTS, shape.matrix(dst), shape.matrix(src)}.run("SoftMax", scratch, shape.oriSrcK);
}

template <class T, bool REUSES_SOURCE = false, bool IS_BASIC = false, const SoftmaxConfig& CONFIG = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const tiling::SoftMaxTiling& t,
             const SoftMaxShapeInfo& info = {})
{
    SoftMax<T, false, false, CONFIG>(dst, src, emu::Scratch(), t, info);
}

ASCEMU_SOFTMAX_TEMPLATE
void SimpleSoftMax(ASCEMU_SOFTMAX_TENSORS, emu::Scratch scratch, const tiling::SoftMaxTiling& t,
                   const SoftMaxShapeInfo& info = {})
{
    static_assert(CONFIG.mode == SoftmaxMode::SOFTMAX_NORMAL, "only SoftmaxFlashV2 has other modes");
    emu::rows::SoftmaxShape shape(info, src, t, IS_NZ, CONFIG);
    simple_softmax(scratch, shape.matrix(dst), shape.matrix(src), shape.column(sum), shape.column(max));
}

ASCEMU_SOFTMAX_TEMPLATE
void SimpleSoftMax(ASCEMU_SOFTMAX_TENSORS, const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    SimpleSoftMax<T, false, false, IS_NZ, CONFIG>(dst, sum, max, src, emu::Scratch(), t, info);
}

template <class T, bool REUSES_SOURCE = false, bool IS_NZ = false, class S>
void LogSoftMax(ASCEMU_SOFTMAX_TENSORS, const LocalTensor<uint8_t>& scratch, const tiling::LogSoftMaxTiling& t,
                const SoftMaxShapeInfo& info = {})
{
    using namespace emu::rows;
    SoftmaxShape shape(info, src, t, IS_NZ);
    Softmax{Softmax::LOGARITHMS, shape.matrix(dst), shape.matrix(src), shape.column(sum), shape.column(max)}
        .run("LogSoftMax", scratch, shape.oriSrcK);
}
#undef ASCEMU_SOFTMAX_TEMPLATE
#undef ASCEMU_SOFTMAX_TENSORS

// Each row whose maximum has the bits `from` is filled with `to`.
template <class T, class S, bool IS_NZ = false, uint8_t IS_PACKED = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& results, const LocalTensor<S>& max, uint32_t from, T to,
                      const SoftMaxShapeInfo& info)
{
    using namespace emu::rows;
    SoftmaxShape shape(info, results, tiling::SoftMaxTiling(), IS_NZ);
    return replace_rows(shape.matrix(results), per_row(max, shape.oriSrcM ?: shape.srcM, IS_PACKED), from, to);
}

template <class T, bool REUSES_SOURCE = false, bool IS_NZ = false>
void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src, emu::Scratch scratch,
                 const tiling::SoftMaxTiling& t, bool isFront = false, const SoftMaxShapeInfo& info = {})
{
    emu::rows::SoftmaxShape shape(info, src, t, IS_NZ);
    softmax_grad(isFront ? "SoftmaxGradFront" : "SoftmaxGrad", scratch, isFront ? shape.column(dst) : shape.matrix(dst),
                 shape.matrix(grad), shape.matrix(src), shape.oriSrcK, isFront);
}

template <class T, bool REUSES_SOURCE = false, bool IS_NZ = false>
void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                 const tiling::SoftMaxTiling& t, bool isFront = false, const SoftMaxShapeInfo& info = {})
{
    SoftmaxGrad<T, false, IS_NZ>(dst, grad, src, emu::Scratch(), t, isFront, info);
}

template <class T, bool IS_BASIC = false, bool IS_NZ = false>
void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                      emu::Scratch scratch, const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    SoftmaxGrad<T, false, IS_NZ>(dst, grad, src, scratch, t, true, info);
}

template <class T, bool IS_BASIC = false, bool IS_NZ = false>
void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                      const tiling::SoftMaxTiling& t, const SoftMaxShapeInfo& info = {})
{
    SoftmaxGrad<T, false, IS_NZ>(dst, grad, src, emu::Scratch(), t, true, info);
}

}  // namespace AscendC
