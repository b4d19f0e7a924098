// What the norms share.
#pragma once
#include "library/kernel/pieces.h"
#include "library/structs/norms.h"

namespace AscendC::emu::rows {

// 1 / sqrt(variance + epsilon), in place. `vrsqrt` would give only 8 bits of it.
inline void invert_deviation(const Tile& variance, const Tile& spare, float epsilon)
{
    Tile ones = spare.shaped(1, 8);
    apply_scalar("vadds", variance, variance, epsilon);
    apply("vsqrt", variance, variance);
    fill(ones, 1.0f);
    apply("vdiv", variance, ones, variance);
}

// Combine each row with the caller's one row of weights, if it gave any. Halves are converted in `spare`.
inline void weigh(const char* mnemonic, const Tile& x, const Matrix& weights, const Tile& spare)
{
    if (!weights.columns) return;
    Tile floats = weights.is_direct() ? Tile(weights) : spare.shaped(1, weights.columns);
    copy(floats, weights);
    apply(mnemonic, x.cut(COLUMN, 0, weights.columns), x, floats);
}

// The shape of a call's tensors. Of the `pitch` elements of each row, the first `columns` count.
struct NormShape {
    uint32_t rows, columns, pitch;

    template <class Tiling>
    static NormShape of(const Tiling& t)
    {
        return {t.bLength * t.sLength, t.originalHLength, t.hLength};
    }
    template <class T>
    Matrix matrix(const LocalTensor<T>& tensor) const
    {
        require(pitch % PER_BLOCK<T> == 0 && columns <= pitch, "the rows of a norm are padded to blocks of 32 bytes",
                "they have %u elements and start %u apart", columns, pitch);
        return {tensor, rows, pitch};
    }
    template <class T>
    Matrix column(const LocalTensor<T>& tensor) const
    {
        return per_row(tensor, rows);
    }
    template <class T>
    Matrix weights(const LocalTensor<T>& tensor, bool is_unused = false) const
    {
        return is_unused ? Matrix() : Matrix(tensor, 1, columns);
    }
};

}  // namespace AscendC::emu::rows
