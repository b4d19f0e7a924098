// What DataCopy becomes on the 310P and the 910A. They have no fixpipe, and their copies move only whole blocks.
#pragma once
#include "../copy.h"
#include "../mask.h"

namespace AscendC::emu {

// Runs of blocks, with each side's distance from start to start in bytes. A gap counts whole blocks, so runs that are
// any other distance apart in GM take an instruction each.
inline void strided(const char* mnemonic, uint64_t to, uint64_t from, uint32_t runs, uint32_t blocks, uint64_t to_pitch,
                    uint64_t from_pitch)
{
    auto gap = [&](uint64_t pitch) { return pitch / 32 - blocks; };
    bool is_regular = (to_pitch | from_pitch) % 32 == 0 && max(gap(to_pitch), gap(from_pitch)) <= UINT16_MAX;
    for (uint32_t done = 0, most = is_regular ? MOST_BURSTS : 1; done < runs; done += most) {
        tracked(mnemonic, {(uint8_t*)to + done * to_pitch, (uint8_t*)from + done * from_pitch, 0, min(most, runs - done),
                           blocks, is_regular ? gap(from_pitch) : 0, is_regular ? gap(to_pitch) : 0});
    }
}

// As with the vendor, the rows pass through the last 8 KiB of UB in whole blocks, and the call ends on MTE2.
inline void nd2nz_through_ub(Arg dst, Arg src, uint32_t element_bytes, const Nd2NzParams& p)
{
    constexpr uint32_t ROWS = 32, WIDTH = TMP_UB_SIZE / ROWS;
    uint32_t length = p.dValue * element_bytes, pitch = p.srcDValue * element_bytes;
    if (length % 2 && !only_on<ON_A2, ON_310B, ON_950>("DataCopy of an odd number of bytes with Nd2NzParams",
                                                       "its vector unit cannot clear single bytes")) return;
    auto via = [](uint32_t block) { return scratch<uint16_t>()[16 * block].pointer(); };
    order(HardEvent::MTE3_MTE2);
    for (uint64_t matrix = 0; matrix < p.ndNum; ++matrix) {
        uint64_t to = dst.bits + matrix * p.dstNzMatrixStride * element_bytes;
        uint64_t from = src.bits + matrix * p.srcNdMatrixStride * element_bytes;
        for (uint32_t row = 0; row < p.nValue; row += ROWS) {
            for (uint32_t start = 0; start < length; start += WIDTH) {
                uint32_t rows = min(ROWS, p.nValue - row), bytes = min(WIDTH, length - start), blocks = (bytes + 31) / 32;
                strided("copy_gm_to_ubuf", uint64_t(via(0)), from + uint64_t(row) * pitch + start, rows, blocks,
                        32 * blocks, pitch);
                order(HardEvent::MTE2_V);
                if (bytes % 32) {
                    Mask(0xffff & 0xffff << bytes % 32 / 2, 0).set();
                    tracked("vector_dup", {via(blocks - 1), uint16_t(0), rows, 1, 1, blocks, 0});
                    ResetMask();
                }
                order(HardEvent::V_MTE3);
                for (uint32_t block = 0; block < blocks; ++block) {
                    uint64_t line = (start / 32 + block) * p.dstNzC0Stride + row * p.dstNzNStride;
                    strided("copy_ubuf_to_cbuf", to + 32 * line, uint64_t(via(block)), rows, 1, 32 * p.dstNzNStride,
                            32 * blocks);
                }
                order(HardEvent::MTE3_MTE2);
            }
        }
    }
}

// A scale that the types cannot take gives a mode that the emulator refuses.
template <class T, class U>
ConvRelu_t mode_of(const DataCopyEnhancedParams& how)
{
    constexpr bool is_s16 = std::is_same_v<T, int16_t>;
    switch (how.deqScale) {
        case DeqScale::DEQ: return std::is_same_v<U, half> ? CRMODE_F16_MUL : CRMODE_S32toF16_NONE;
        case DeqScale::VDEQ: return CRMODE_S32toF16_DEQSCALE_SPR;
        case DeqScale::DEQ8: return CRMODE_DEQSCALE_DEQ8;
        case DeqScale::VDEQ8: return CRMODE_DEQSCALE_VDEQ8;
        case DeqScale::DEQ16: return is_s16 ? CRMODE_DEQSCALE_DEQS16 : CRMODE_DEQSCALE_DEQ16;
        case DeqScale::VDEQ16: return is_s16 ? CRMODE_DEQSCALE_VDEQS16 : CRMODE_DEQSCALE_VDEQ16;
        default: break;
    }
    if (std::is_same_v<T, half> && std::is_same_v<U, float>) {
        return how.isRelu ? CRMODE_F32toF16_RELU : CRMODE_F32toF16_NONE;
    }
    return how.isRelu && !std::is_unsigned_v<T> ? CRMODE_NONE_RELU : CRMODE_NONE;
}

inline uint64_t scale_register(const DataCopyEnhancedParams& how, bool is_s8)
{
    using enum DeqScale;
    if (how.deqScale == DEQ) return how.deqValue;
    if (how.deqScale == DEQ8 || how.deqScale == DEQ16) {
        return how.deqValue | uint64_t(how.isRelu) << 47 | uint64_t(is_s8) << 46;
    }
    return uint32_t(how.deqTensorAddr) / 32 | how.isRelu << 15;
}

template <class T, class U>
void move_sums(Hardware to, T* dst, Hardware from, U* src, const DataCopyParams& p, const DataCopyEnhancedParams& how)
{
    bool is_outward = from == Hardware::L0C, is_matrix = how.blockMode == BlockMode::BLOCK_MODE_MATRIX;
    if ((is_outward ? to : from) != Hardware::UB) no_path("DataCopy", from, to);
    require(is_matrix || how.blockMode == BlockMode::BLOCK_MODE_VECTOR,
            "a DataCopy between L0C and UB needs DataCopyEnhancedParams with BLOCK_MODE_MATRIX or BLOCK_MODE_VECTOR");
    if (is_outward && how.deqScale != DeqScale::DEQ_NONE) {
        issue("set_deqscale", {scale_register(how, std::is_same_v<T, int8_t>)});
        order(HardEvent::S_V);
    }
    const char* mnemonic = is_outward ? (is_matrix ? "copy_matrix_cc_to_ubuf" : "copy_vector_cc_to_ubuf")
                                      : (is_matrix ? "copy_matrix_ubuf_to_cc" : "copy_vector_ubuf_to_cc");
    ConvRelu_t mode = is_outward ? mode_of<T, U>(how) : std::is_same_v<T, U> ? CRMODE_NONE : CRMODE_F16toF32_NONE;
    tracked(mnemonic, {dst, src, how.sidStoreMode, p.blockCount, p.blockLen, p.srcStride, p.dstStride, mode});
}

}  // namespace AscendC::emu
