// Transposes of 16 x 16 blocks, and between NCHW and NHWC.
#pragma once
#include "copy.h"
#include "gather.h"

namespace AscendC {

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src)
{
    emu::tracked("vtranspose", {dst.pointer(), src.pointer()});
}

struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

namespace emu {

// From the rows that VA2 and VA3 name to those that VA0 and VA1 name.
template <class T>
void scatter(const TransDataTo5HDParams& p)
{
    if (sizeof(T) == 1) {
        tracked("scatter_vnchwconv_b8",
                {VA0, VA2, p.repeatTimes, p.dstRepStride, p.srcRepStride, p.dstHighHalf, p.srcHighHalf});
    } else {
        tracked(by_width<T>("", "scatter_vnchwconv_b16", "scatter_vnchwconv_b32"),
                {VA0, VA2, p.repeatTimes, p.dstRepStride, p.srcRepStride});
    }
}

}  // namespace emu

template <class T>
void TransDataTo5HD(const uint64_t dst[], const uint64_t src[], const TransDataTo5HDParams& params)
{
    if ASCEND_IS_AIC return;
    set_va_reg_sb(VA0, dst), set_va_reg_sb(VA1, dst + 8), set_va_reg_sb(VA2, src), set_va_reg_sb(VA3, src + 8);
    emu::scatter<PrimT<T>>(params);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                    const TransDataTo5HDParams& params)
{
    uint64_t to[16], from[16];
    for (int i = 0; i < 16; ++i) to[i] = dst[i].GetPhyAddr(), from[i] = src[i].GetPhyAddr();
    TransDataTo5HD<T>(to, from, params);
}

// The two lists of addresses are in UB, and are packed in place into the block numbers that the registers hold.
template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params)
{
    for (const LocalTensor<uint64_t>& list : {dst, src}) {
        for (int word = 0; word < 4; ++word) {
            uint64_t blocks = 0;
            for (int i = 0; i < 4; ++i) blocks |= uint64_t(uint16_t(list.GetValue(4 * word + i) / 32)) << 16 * i;
            list.SetValue(word, blocks);
        }
    }
    emu::order(HardEvent::S_V);
    for (int va = VA0; va <= VA3; ++va) emu::tracked("vld_va_reg", {va, (va < VA2 ? dst : src).pointer(), va % 2});
    emu::scatter<PrimT<T>>(params);
}

// The kinds that only the high-level library reads are left out.
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_ND2ND_B16 = 10,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

namespace emu {

// One block of each channel at a time, since that makes whole blocks of the result.
template <class T>
void interleave(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                uint32_t images, uint32_t channels, uint32_t pixels)
{
    constexpr uint32_t size = sizeof(PrimT<T>), block = PER_BLOCK<T>;
    for (uint32_t i = 0; i < block * channels; ++i) offsets.SetValue(i, (i % channels * pixels + i / channels) * size);
    order(HardEvent::S_V);
    for (uint32_t image = 0; image < images * channels * pixels; image += channels * pixels) {
        for (uint32_t pixel = 0; pixel < pixels; pixel += block) {
            Gather(dst[image + pixel * channels], src, offsets, (image + pixel) * size, block * channels);
        }
    }
}

// One repeat of one channel at a time.
template <class T>
void separate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
              uint32_t images, uint32_t channels, uint32_t pixels)
{
    constexpr uint32_t size = sizeof(PrimT<T>), lanes = LANES<T>;
    for (uint32_t i = 0; i < min(lanes, pixels); ++i) offsets.SetValue(i, i * channels * size);
    order(HardEvent::S_V);
    for (uint32_t plane = 0; plane < images * channels; ++plane) {
        for (uint32_t pixel = 0; pixel < pixels; pixel += lanes) {
            uint32_t first = (plane / channels * pixels + pixel) * channels + plane % channels;
            Gather(dst[plane * pixels + pixel], src, offsets, first * size, min(lanes, pixels - pixel));
        }
    }
}

}  // namespace emu

// The vendor's version uses other instructions, so this one's time says little about the chip.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& work,
               const TransposeParamsExt& p)
{
    if (p.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
    if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src);
    bool to_nhwc = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    uint32_t pixels = p.hSize * p.wSize, image = p.cSize * pixels;
    if (p.cSize == 1) return DataCopy(dst, src, p.nSize * pixels);
    emu::order(HardEvent::V_S);
    if constexpr (sizeof(PrimT<T>) == 1) {  // bytes cannot be gathered
        uint32_t rows = to_nhwc ? p.cSize : pixels, columns = to_nhwc ? pixels : p.cSize;
        for (uint32_t start = 0; start < p.nSize * image; start += image) {
            for (uint32_t i = 0; i < image; ++i) {
                dst.SetValue(start + i, src.GetValue(start + i % rows * columns + i / rows));
            }
        }
        emu::hand_over();
    } else {
        (to_nhwc ? emu::interleave<T> : emu::separate<T>)(dst, src, work.ReinterpretCast<uint32_t>(), p.nSize, p.cSize,
                                                          pixels);
        ResetMask();
    }
}

}  // namespace AscendC
