// Calls that fill or copy within UB: Duplicate, Brcb, Copy and CreateVecIndex.
#pragma once
#include "arithmetic.h"

namespace AscendC {

template <class T, bool SETS_MASK = true>
void Duplicate(const LocalTensor<T>& dst, emu::Scalar<T> value, emu::Mask mask, int64_t repeat, uint16_t dstBlkStride,
               uint8_t dstRepStride)
{
    mask.set(SETS_MASK);
    emu::tracked("vector_dup", {dst.pointer(), value, repeat, dstBlkStride, 1, dstRepStride, 0});
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, emu::Scalar<T> value, int32_t count)
{
    emu::Counted counted(count);
    Duplicate<T, false>(dst, value, 0, 1, 1, 8);
}

struct BrcbRepeatParams {
    uint16_t dstBlkStride = 1, dstRepStride = 8;
};

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat, const BrcbRepeatParams& strides)
{
    ResetMask();
    emu::tracked("vbrcb", {dst.pointer(), src.pointer(), strides.dstBlkStride, strides.dstRepStride, repeat});
}

struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};

template <class T, bool SETS_MASK = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Mask mask, int64_t repeat,
          const CopyRepeatParams& p)
{
    mask.set(SETS_MASK);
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
    Adds(piece[pitch], piece, lanes, mask, 1, {blockStride, blockStride, 8, 8});
    barrier(PIPE_V);
}

// Scalar code writes the first block, and the vector unit the rest of the repeat.
template <class T>
void first_repeat(const LocalTensor<T>& dst, PrimT<T> first, uint32_t count, uint32_t blockStride)
{
    constexpr uint32_t block = PER_BLOCK<T>;
    for (uint32_t i = 0; i < min(count, block); ++i) dst.SetValue(i, advanced(first, i));
    order(HardEvent::S_V);
    for (uint32_t done = block; done < count; done += block) {
        extend(dst[(done - block) * blockStride], block * blockStride, block, min(block, count - done));
    }
}

}  // namespace emu

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, emu::Scalar<T> first, uint32_t count)
{
    constexpr uint32_t lanes = emu::LANES<T>;
    emu::first_repeat(dst, first, min(count, lanes), 1);
    for (uint32_t done = lanes; done < count; done += lanes) {
        emu::extend(dst[done - lanes], lanes, lanes, min(lanes, count - done));
    }
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, emu::Scalar<T> first, emu::Mask mask, int64_t repeat,
                    uint16_t dstBlkStride, uint8_t dstRepStride)
{
    constexpr uint32_t lanes = emu::LANES<T>, block = emu::PER_BLOCK<T>;
    uint32_t leading = 0, pitch = dstRepStride * block;
    while (leading < lanes && mask.has(leading)) ++leading;
    emu::first_repeat(dst, first, leading, dstBlkStride);
    if (leading < bcnt1(mask.low) + bcnt1(mask.high)) {
        for (uint32_t i = leading; i < lanes; ++i) {
            if (mask.has(i)) dst.SetValue(i / block * block * dstBlkStride + i % block, emu::advanced(first, i));
        }
        emu::order(HardEvent::S_V);
    }
    for (int64_t done = 1; done < repeat; ++done) {
        emu::extend(dst[(done - 1) * pitch], pitch, lanes, mask, dstBlkStride);
    }
}

}  // namespace AscendC
