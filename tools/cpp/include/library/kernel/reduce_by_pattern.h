// Reductions of a matrix along either axis. Its rows are padded to whole blocks.
// Provides: Pattern::Reduce ReduceMean ReduceProd ReduceAny ReduceAll
#pragma once
#include "library/kernel/row_reduce.h"

namespace AscendC {

namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

namespace emu::rows {

enum class Reduction { SUM, MAX, MIN, MEAN, PROD, ANY, ALL };

// Without scratch, the rows are taken in one after the other.
inline void reduce_columns(Call& call, const char* mnemonic, const Tile& dst, const Tile& src, bool reuses_source)
{
    uint32_t fit = min(call.fit(src.pitch * src.size), (src.rows + 1) / 2);
    Tile work = reuses_source ? src : fit > 1 ? call.take_like(src, fit, src.columns) : dst;
    copy(dst, fold(mnemonic, ROW, work, src, 1));
}

inline void reduce_long_rows(Call& call, const Reducer& reducer, const Tile& dst, const Tile& src, bool reuses_source)
{
    uint32_t least = fold_bytes(src.columns, src.size);
    if (reuses_source || !least) return reduce_rows(reducer, dst, src, src);
    if (!call.holds(least)) return;
    uint32_t count = min(src.rows, call.fit(least));
    uint32_t repeats = min(half_of_repeats(src.columns, src.size), call.fit(least) / count);
    Tile work = call.take_like(src, count, repeats * src.lanes());
    for (uint32_t row = 0; row < src.rows; row += count) {
        reduce_rows(reducer, dst.cut(COLUMN, row), src.cut(ROW, row, count), work);
    }
}

// No instruction multiplies the lanes of a repeat. So each row is folded into a block, whose columns are multiplied.
inline void multiply_rows(Call& call, const Tile& dst, const Tile& src, bool reuses_source)
{
    uint32_t least = product_bytes(reuses_source);
    if (!call.holds(least)) return;
    call.keep_to((src.rows + 7) / 8 * least);
    uint32_t count = min(round_up(src.rows, 8), 8 * call.fit(least));
    Tile column = call.take(1, count);
    Tile work = reuses_source ? Tile() : call.take(count, min(src.pitch, 8 * call.fit(32 * count)));
    for (uint32_t row = 0; row < src.rows; row += count) {
        Tile piece = src.cut(ROW, row, count), products = dst.cut(COLUMN, row, count);
        Tile factors = fold("vmul", COLUMN, reuses_source ? piece : work, piece, 8);
        pick_column(products, factors);
        for (uint32_t lane = 1; lane < factors.columns; ++lane) {
            pick_column(column, factors, lane);
            apply("vmul", products, products, column);
        }
    }
}

inline void reduce_rows_of_bytes(Call& call, const Reducer& reducer, const Tile& dst, const Tile& src)
{
    if (!call.holds(logical_bytes(src.rows, src.columns))) return;
    Tile results = call.take<half>(1, src.rows);
    Tile halves = call.take<half>(min(src.rows, call.fit(2 * round_up(src.columns, 16))), src.columns);
    for (uint32_t row = 0; row < src.rows; row += halves.rows) {
        Tile piece = halves.cut(ROW, 0, src.rows - row);
        copy(piece, src.cut(ROW, row));
        reduce_rows(reducer, results.cut(COLUMN, row), piece, piece);
    }
    copy(dst, results);
}

inline void reduce_matrix(Call& call, Reduction kind, Axis axis, const Tile& dst, const Tile& src, bool reuses_source)
{
    using enum Reduction;
    const Reducer& reducer = kind == MAX || kind == ANY ? MOST : kind == MIN || kind == ALL ? LEAST : rows::SUM;
    if (src.size == 1 && axis == ROW) {
        reduce_columns(call, kind == ANY ? "vor" : "vand", dst.as_bits(), src.as_bits(), reuses_source);
    } else if (src.size == 1) {
        reduce_rows_of_bytes(call, reducer, dst, src);
    } else if (axis == ROW) {
        reduce_columns(call, kind == PROD ? "vmul" : reducer.pairwise, dst, src, reuses_source);
    } else if (kind == PROD) {
        multiply_rows(call, dst, src, reuses_source);
    } else {
        reduce_long_rows(call, reducer, dst, src, reuses_source);
    }
    if (kind == MEAN) apply_scalar("vmuls", dst, dst, 1.0f / int32_t(src.length(axis)));
}

template <Reduction KIND, class P, class T>
void reduce_by_pattern(const char* name, const LocalTensor<T>& dst, const LocalTensor<T>& src, Scratch scratch,
                       const uint32_t* shape, bool is_padded, bool reuses_source)
{
    static_assert(SupportType<P, Pattern::Reduce::AR, Pattern::Reduce::RA>(), "on A2, the pattern is AR or RA");
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, half> && KIND < Reduction::PROD ||
                      std::is_same_v<T, uint8_t> && KIND > Reduction::PROD,
                  "on A2, this reduction does not take tensors of this type");
    if (g_coreType == AIC || !shape[0] || !shape[1]) return;
    uint32_t pitch = round_up(shape[1], PER_BLOCK<T>);
    require(is_padded || pitch == shape[1], "on A2, srcInnerPad must be true, and rows padded to 32 bytes");
    Axis axis = std::is_same_v<P, Pattern::Reduce::RA> ? ROW : COLUMN;
    Tile results(dst, 1, shape[axis == ROW]), terms(src, shape[0], shape[1], pitch);
    Call call(name, scratch, {results, terms});
    call.keep_apart(results, terms, false);
    reduce_matrix(call, KIND, axis, results, terms, reuses_source);
    if (reuses_source && !results.span().meets(terms.span())) spoil(terms.span());
}

}  // namespace emu::rows

#define ASCEMU_BY_PATTERN(Name, KIND)                                                                                 \
    template <class T, class P, bool REUSES_SOURCE = false>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Scratch scratch, const uint32_t* shape,      \
              bool isPadded)                                                                                          \
    {                                                                                                                 \
        using namespace emu::rows;                                                                                    \
        reduce_by_pattern<Reduction::KIND, P>(#Name, dst, src, scratch, shape, isPadded, REUSES_SOURCE);              \
    }                                                                                                                 \
    template <class T, class P, bool REUSES_SOURCE = false>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape, bool isPadded)             \
    {                                                                                                                 \
        Name<T, P, REUSES_SOURCE>(dst, src, emu::Scratch(), shape, isPadded);                                         \
    }
ASCEMU_BY_PATTERN(ReduceSum, SUM)
ASCEMU_BY_PATTERN(ReduceMax, MAX)
ASCEMU_BY_PATTERN(ReduceMin, MIN)
ASCEMU_BY_PATTERN(ReduceMean, MEAN)
ASCEMU_BY_PATTERN(ReduceProd, PROD)
ASCEMU_BY_PATTERN(ReduceAny, ANY)
ASCEMU_BY_PATTERN(ReduceAll, ALL)
#undef ASCEMU_BY_PATTERN

}  // namespace AscendC
