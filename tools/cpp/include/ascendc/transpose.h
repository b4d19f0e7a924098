// Transposes of 16 x 16 blocks, and between NCHW and NHWC.
#pragma once
#include "convert.h"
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

    ASCEMU_UNWATCHED constexpr TransDataTo5HDParams() {}
    ASCEMU_UNWATCHED constexpr TransDataTo5HDParams(bool dstHighHalf, bool srcHighHalf, int64_t repeatTimes,
                                                    int64_t dstRepStride, int64_t srcRepStride)
        : dstHighHalf(dstHighHalf), srcHighHalf(srcHighHalf), ASCEMU_FIELD(repeatTimes), ASCEMU_FIELD(dstRepStride),
          ASCEMU_FIELD(srcRepStride) {}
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

// Kinds 1 to 7 are the high-level library's. A2 has neither 8 and 9, nor those from 13 on.
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N, TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND2ND_B16 = 10, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;

    ASCEMU_UNWATCHED constexpr TransposeParamsExt() {}
    ASCEMU_UNWATCHED constexpr TransposeParamsExt(int64_t nSize, int64_t cSize, int64_t hSize, int64_t wSize,
                                                  TransposeType transposeType)
        : ASCEMU_FIELD(nSize), ASCEMU_FIELD(cSize), ASCEMU_FIELD(hSize), ASCEMU_FIELD(wSize),
          transposeType(transposeType) {}
};

namespace emu {

// Transposes one block of each channel at a time, since that makes whole blocks on both sides. Like the vendor's, it
// keeps to the vector pipe: a flag would order more of the caller's code than the chip does.
template <class T>
class TileTransposer {
public:
    TileTransposer(const LocalTensor<uint8_t>& work, uint32_t channels, uint32_t pixels)
        : channels(channels), pixels(pixels), count(channels * BLOCK), offsets(work.ReinterpretCast<uint32_t>()),
          planar(work[4 * count].ReinterpretCast<T>()), wide(planar[count].template ReinterpretCast<half>())
    {
    }
    void run(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t images, bool to_nhwc) const
    {
        DataCopy(planar, src, BLOCK);  // the vendor's reads the source before its first barrier
        if (to_nhwc) fill_offsets(channels, BLOCK);
        else fill_offsets(BLOCK, channels);
        barrier(PIPE_V);
        uint32_t gap = pixels / BLOCK - 1;
        for (uint32_t image = 0; image < images * channels * pixels; image += channels * pixels) {
            for (uint32_t pixel = 0; pixel + BLOCK <= pixels; pixel += BLOCK) {
                if (to_nhwc) {
                    DataCopy(planar, src[image + pixel], DataCopyParams(channels, 1, gap, 0)), barrier(PIPE_V);
                    gather(dst[image + pixel * channels], planar);
                } else {
                    gather(planar, src[image + pixel * channels]);
                    DataCopy(dst[image + pixel], planar, DataCopyParams(channels, 1, 0, gap)), barrier(PIPE_V);
                }
            }
        }
    }

private:
    static constexpr uint32_t BLOCK = PER_BLOCK<T>, GATHERED_BYTES = max(sizeof(T), 2);
    uint32_t channels, pixels, count;
    LocalTensor<uint32_t> offsets;
    LocalTensor<T> planar;
    LocalTensor<half> wide;

    // For the transpose of a matrix, one lane at a time.
    void fill_offsets(uint32_t rows, uint32_t columns) const
    {
        for (uint32_t i = 0; i < count; ++i) {
            uint32_t offset = (i % rows * columns + i / rows) * GATHERED_BYTES;
            Duplicate(offsets[i / 8 * 8], offset, Mask(1 << i % 8, 0), 1, 1, 8);
        }
    }
    void gather(const LocalTensor<T>& dst, const LocalTensor<T>& src) const
    {
        if constexpr (sizeof(T) == 1) {  // bytes cannot be gathered, but a half holds each exactly
            Cast(wide, src, RoundMode::CAST_NONE, count), barrier(PIPE_V);
            Gather(wide[count], wide, offsets, 0, count), barrier(PIPE_V);
            Cast(dst, wide[count], RoundMode::CAST_NONE, count);
        } else {
            Gather(dst, src, offsets, 0, count);
        }
        barrier(PIPE_V);
    }
};

}  // namespace emu

// The vendor's version uses other instructions, so this one's time says little about the chip.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& work,
               const TransposeParamsExt& p)
{
    using Bits = emu::Raw<PrimT<T>>;
    if (p.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
    emu::require(p.transposeType >= TransposeType::TRANSPOSE_ND2ND_B16, "this kind of Transpose takes a tiling");
    if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src);
    if (!emu::offered<emu::ON_310P>("a Transpose between NCHW and NHWC")) return;
    uint32_t pixels = p.hSize * p.wSize;
    if (p.cSize == 1) return DataCopy(dst, src, p.nSize * pixels);
    if (emu::IS<emu::ON_310P>) {
        for (uint32_t at = 0; at < p.nSize * p.cSize * pixels; at += p.cSize * pixels) {
            emu::tracked("v4dtrans", {dst[at].pointer(), src[at].pointer(), pixels, p.cSize,
                                      p.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW});
        }
        return;
    }
    const char* help = "hSize * wSize must fill blocks of 32 bytes";
    emu::whole_units(pixels, emu::PER_BLOCK<T>, "pixels", help, g_coreType != AIC);
    emu::TileTransposer<Bits>(work, p.cSize, pixels)
        .run(dst.template ReinterpretCast<Bits>(), src.template ReinterpretCast<Bits>(), p.nSize,
             p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC);
    ResetMask();
}

}  // namespace AscendC
