// Provides: Sum SumParams Mean MeanParams ReduceXorSum
#pragma once
#include "library/kernel/pieces.h"

namespace AscendC {

// Rows have `n` elements, and start `inner` apart.
struct SumParams {
    uint32_t outter = 1, inner, n;
};
struct MeanParams {
    uint32_t outter = 1, inner, n;
};

namespace emu::rows {

// The sum of each repeat of each row.
inline Tile sum_repeats(const Tile& sums, const Tile& src)
{
    Call::step();
    Counted counted(src.columns);
    for (uint32_t row = 0; row < src.rows; ++row) tracked("vcadd", {sums.at(row), src.at(row), 1, 1, 1, 8, 0});
    return sums.shaped(src.rows, (src.columns + src.lanes() - 1) / src.lanes(), sums.pitch);
}

// As a tree of neighbours, which is the order that the vendor documents.
inline bool sum_rows(Call& call, const Tile& dst, const Tile& src)
{
    uint32_t least = sum_bytes(src.columns, src.size);
    if (!src.rows || !src.columns || !call.holds(least)) return false;
    call.keep_apart(dst, src, false);
    call.keep_to(least);
    uint32_t count = least ? min(src.rows, call.fit(least)) : src.rows;
    Tile sums = least ? call.take_like(src, count, least / src.size) : Tile();
    for (uint32_t row = 0; row < src.rows; row += count) {
        Tile terms = src.cut(ROW, row, count);
        while (terms.columns > terms.lanes()) terms = sum_repeats(sums, terms);
        reduce_lanes(SUM, dst.cut(COLUMN, row), terms, terms.columns);
    }
    return true;
}

template <class T>
Tile padded_rows(const LocalTensor<T>& src, const auto& p)
{
    require(p.n <= p.inner && (p.inner % PER_BLOCK<T> == 0 || p.outter == 1), "inner is n, rounded up to 32 bytes",
            "inner is %u and n is %u", p.inner, p.n);
    return Matrix(src, p.outter, p.inner).cut(COLUMN, 0, p.n);
}

// In float, which holds sums far beyond those that the result saturates at.
inline void xor_sum(Scratch scratch, const Tile& dst, const Tile& a, const Tile& b)
{
    Call call("ReduceXorSum", scratch, {dst, a, b});
    if (!a.columns || !call.holds(XOR_SUM_BYTES)) return;
    uint32_t count = min(a.columns, 16 * call.fit(XOR_SUM_BYTES));
    Tile sums = call.take(1, count), terms = call.take(1, count), either = call.take<int16_t>(1, count);
    fill(sums, 0.0f);
    for (uint32_t at = 0; at < a.columns; at += count) {
        Tile bits = either.cut(COLUMN, 0, a.columns - at), both = bits.moved_to(terms);
        apply("vor", bits, a.cut(COLUMN, at), b.cut(COLUMN, at));
        apply("vand", both, a.cut(COLUMN, at), b.cut(COLUMN, at));
        apply("vsub", bits, bits, both);
        copy(terms.cut(COLUMN, 0, bits.columns), bits);
        apply("vadd", sums.cut(COLUMN, 0, bits.columns), sums, terms);
    }
    reduce_rows(SUM, terms, sums, sums);
    apply("vconv_f322s16r", dst, terms);
}

}  // namespace emu::rows

template <class T, int32_t AXIS = -1, bool REUSES_SOURCE = false, bool IS_BASIC = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scratch scratch, const SumParams& p)
{
    using namespace emu::rows;
    Tile terms = padded_rows(src, p), sums(dst, 1, p.outter);
    Call call("Sum", scratch, {sums, terms});
    sum_rows(call, sums, terms);
}

template <class T, int32_t AXIS = -1, bool REUSES_SOURCE = false, bool IS_BASIC = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& p)
{
    Sum(dst, src, emu::Scratch(), p);
}

template <class T, class Accumulator = T, bool REUSES_SOURCE = false, bool IS_BASIC = false, int32_t AXIS = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scratch scratch, const MeanParams& p)
{
    using namespace emu::rows;
    static_assert(sizeof(Accumulator) >= sizeof(T), "accType must be at least as precise as the tensors' type");
    Tile terms = padded_rows(src, p), means(dst, 1, p.outter);
    Call call("Mean", scratch, {means, terms});
    if constexpr (sizeof(Accumulator) == sizeof(T)) {
        if (sum_rows(call, means, terms)) apply_scalar("vmuls", means, means, 1.0f / int32_t(p.n));
    } else {
        call.keep_to(wide_mean_needs(p.n).bytes());
        for (Piece piece(call, wide_mean_needs(p.n), p.outter); piece.next();) {
            copy(piece.spare, piece.of(terms));
            piece.average(piece.statistics[0], piece.spare, p.n);
            piece.write(per_row(dst, p.outter), piece.statistics[0]);
        }
    }
}

template <class T, class Accumulator = T, bool REUSES_SOURCE = false, bool IS_BASIC = false, int32_t AXIS = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& p)
{
    Mean<T, Accumulator>(dst, src, emu::Scratch(), p);
}

template <class T, bool REUSES_SOURCE = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, emu::Scratch scratch,
                  uint32_t count)
{
    static_assert(std::is_same_v<T, int16_t>, "ReduceXorSum takes tensors of int16_t");
    emu::rows::xor_sum(scratch, {dst, 1, 1}, {a, 1, count}, {b, 1, count});
}

template <class T, bool REUSES_SOURCE = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, uint32_t count)
{
    ReduceXorSum(dst, a, b, emu::Scratch(), count);
}

}  // namespace AscendC
