// Calls that fill or copy within UB: Duplicate, Brcb, Copy and CreateVecIndex.
#pragma once
#include "arithmetic.h"

namespace AscendC {

template <class T, bool SETS_MASK = true>
void Duplicate(const LocalTensor<T>& dst, emu::Scalar<T> value, emu::Mask mask, int64_t repeat, int64_t dstBlkStride,
               int64_t dstRepStride)
{
    dstRepStride = emu::narrowed<uint8_t>("dstRepStride", dstRepStride, repeat > 1);
    mask.set(SETS_MASK, emu::LANES<T>);
    emu::tracked("vector_dup", {dst.pointer(), value, repeat, dstBlkStride, 1, dstRepStride, 0});
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, emu::Scalar<T> value, int32_t count)
{
    for (emu::Parts parts(count, emu::LANES<T>); parts.next();) {
        Duplicate<T, false>(parts.of(dst), value, 0, parts.repeat, 1, 8);
    }
}

ASCEMU_REFUSE_OTHER_SCALAR(Duplicate, const LocalTensor<T>&, S, emu::Mask, int64_t, int64_t, int64_t)
ASCEMU_REFUSE_OTHER_SCALAR(Duplicate, const LocalTensor<T>&, S, int32_t)

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1, dstRepStride = 8;

    ASCEMU_UNWATCHED constexpr BrcbRepeatParams() {}
    ASCEMU_UNWATCHED constexpr BrcbRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : ASCEMU_FIELD(dstBlkStride), ASCEMU_FIELD(dstRepStride) {}
};

namespace emu {

// The 310P has no vbrcb. As in the vendor's call, a block is repeated to a square in the scratch area, and transposed.
// Adding 0 to integers moves the bits.
template <class T>
void spread_by_transposing(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat,
                           const BrcbRepeatParams& p)
{
    using Bits = std::make_signed_t<Raw<PrimT<T>>>;
    constexpr uint32_t side = PER_BLOCK<T>, per_square = side / 8;
    Bits *square = scratch<Bits>().pointer(), *turned = square + side * side;
    on_vector("set_mask_norm");
    for (uint32_t done = 0, all = narrowed<uint8_t>("repeat", repeat); done < all; done += per_square) {
        uint32_t now = min(per_square, all - done);
        uint64_t present = now == per_square ? FULL_MASK : 0x00ff00ff00ff00ff;  // the last block may be half there
        Mask(present, present).set();
        with_scalar("vadds", square, (Bits*)src.pointer() + 8 * done, 0, per_square, {1, 0, 8, 0}), barrier(PIPE_V);
        tracked("v4dtrans", {turned, square, side, side}), barrier(PIPE_V);
        ResetMask();
        for (uint32_t i = 0; i < now; ++i) {
            Bits* to = (Bits*)dst.pointer() + (done + i) * p.dstRepStride * side;
            with_scalar("vadds", to, turned + 8 * i * side, 0, 1, {p.dstBlkStride, 1, 8, 8});
        }
        barrier(PIPE_V);
    }
}

}  // namespace emu

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat, const BrcbRepeatParams& strides)
{
    if (!emu::offered<emu::ON_310P>("Brcb")) return;
    if constexpr (emu::IS<emu::ON_310P>) return emu::spread_by_transposing(dst, src, repeat, strides);
    ResetMask();
    emu::tracked("vbrcb", {dst.pointer(), src.pointer(), strides.dstBlkStride, strides.dstRepStride, repeat});
}

struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;

    ASCEMU_UNWATCHED constexpr CopyRepeatParams() {}
    ASCEMU_UNWATCHED constexpr CopyRepeatParams(int64_t dstStride, int64_t srcStride, int64_t dstRepeatSize,
                                                int64_t srcRepeatSize)
        : ASCEMU_FIELD(dstStride), ASCEMU_FIELD(srcStride), ASCEMU_FIELD(dstRepeatSize), ASCEMU_FIELD(srcRepeatSize) {}
};

template <class T, bool SETS_MASK = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Mask mask, int64_t repeat,
          const CopyRepeatParams& p)
{
    mask.set(SETS_MASK, emu::LANES<T>);
    emu::tracked("vcopy",
                 {dst.pointer(), src.pointer(), repeat, p.dstStride, p.srcStride, p.dstRepeatSize, p.srcRepeatSize});
}

namespace emu {

template <class T>
T advanced(T first, int steps)
{
    if constexpr (std::is_integral_v<T>) return first + steps;
    else return float(first) + steps;
}

// Continue a sequence from one piece of `lanes` elements to the piece `pitch` elements on.
template <class T>
void extend(const LocalTensor<T>& piece, uint32_t pitch, uint32_t lanes, Mask mask, uint16_t blockStride = 1)
{
    Adds<T>(piece[pitch], piece, lanes, mask, 1, {blockStride, blockStride, 8, 8});
    barrier(PIPE_V);
}

template <class T>
void later_repeats(const LocalTensor<T>& dst, Mask mask, int64_t repeat, uint16_t blockStride, int64_t repeatStride)
{
    uint32_t pitch = narrowed<uint8_t>("dstRepStride", repeatStride, repeat > 1) * PER_BLOCK<T>;
    for (int done = 1, all = narrowed<uint8_t>("repeat", repeat); done < all; ++done) {
        extend(dst[(done - 1) * pitch], pitch, LANES<T>, mask, blockStride);
    }
}

// One element of a sequence. On the 310B the vector unit writes it, since the vendor's call there has no scalar stores.
template <class T>
void seed(const LocalTensor<T>& dst, uint32_t index, PrimT<T> value)
{
    if constexpr (!IS<ON_310B>) return dst.SetValue(index, value);
    else Duplicate<T>(dst[index - index % PER_BLOCK<T>], value, Mask(1 << index % PER_BLOCK<T>, 0), 1, 1, 8);
}

inline void end_seeds()
{
    if (!IS<ON_310B>) order(HardEvent::S_V);
}

// The first block is seeded, and the rest of the repeat follows from it.
template <class T>
void first_repeat(const LocalTensor<T>& dst, PrimT<T> first, uint32_t count, uint32_t blockStride)
{
    constexpr uint32_t block = PER_BLOCK<T>;
    for (uint32_t i = 0; i < min(count, block); ++i) seed(dst, i, advanced(first, i));
    end_seeds();
    for (uint32_t done = block; done < count; done += block) {
        extend(dst[(done - block) * blockStride], block * blockStride, block, min(block, count - done));
    }
}

}  // namespace emu

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, emu::Scalar<T> first, uint32_t count)
{
    if (!emu::offered<emu::ON_310P, emu::ON_310B>("CreateVecIndex")) return;
    constexpr uint32_t lanes = emu::LANES<T>;
    emu::first_repeat(dst, first, min(count, lanes), 1);
    uint32_t done = lanes;
    for (; done + lanes <= count; done += lanes) emu::extend(dst[done - lanes], lanes, lanes, lanes);
    // As in the vendor's, no barrier follows a ragged end.
    if (done < count) Adds<T>(dst[done], dst[done - lanes], lanes, count - done, 1, {});
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, emu::Scalar<T> first, emu::Mask mask, int64_t repeat,
                    uint16_t dstBlkStride, int64_t dstRepStride)
{
    if (!emu::offered<emu::ON_310P, emu::ON_310B>("CreateVecIndex")) return;
    constexpr uint32_t lanes = emu::LANES<T>, block = emu::PER_BLOCK<T>;
    mask.check(lanes);
    if (mask.count) {
        emu::first_repeat(dst, first, min(mask.count, lanes), dstBlkStride);
    } else {
        for (uint32_t i = 0; i < lanes; ++i) {
            if (mask.has(i)) emu::seed(dst, i / block * block * dstBlkStride + i % block, emu::advanced(first, i));
        }
        emu::end_seeds();
    }
    emu::later_repeats(dst, mask, repeat, dstBlkStride, dstRepStride);
}

ASCEMU_REFUSE_OTHER_SCALAR(CreateVecIndex, const LocalTensor<T>&, S, uint32_t)
ASCEMU_REFUSE_OTHER_SCALAR(CreateVecIndex, const LocalTensor<T>&, S, emu::Mask, int64_t, uint16_t, int64_t)

}  // namespace AscendC
