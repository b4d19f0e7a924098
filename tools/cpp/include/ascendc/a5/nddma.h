// DataCopy from GM to UB in up to five dimensions. Dimension 0 is the innermost, and strides count elements.
#pragma once
#include "copy.h"

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;
    bool isNearestValueMode = false;
    // Paddings for every dimension, in the place of those of the call.
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

template <uint8_t DIM>
struct MultiCopyLoopInfo {
    uint64_t loopSrcStride[DIM] = {};
    uint32_t loopDstStride[DIM] = {}, loopSize[DIM] = {};
    uint8_t loopLpSize[DIM] = {}, loopRpSize[DIM] = {};
};

template <class T, uint8_t DIM>
struct MultiCopyParams {
    MultiCopyLoopInfo<DIM> loopInfo;
    T constantValue;
};

template <uint8_t DIM>
using NdDmaLoopInfo = MultiCopyLoopInfo<DIM>;
template <class T, uint8_t DIM>
using NdDmaParams = MultiCopyParams<T, DIM>;

inline void NdDmaDci() { emu::on_vector("nd_dma_dci"); }

template <class T, uint8_t DIM, const NdDmaConfig& CONFIG = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, DIM>& p)
{
    static_assert(DIM >= 1 && DIM <= 5, "NDDMA has 1 to 5 dimensions");
    if (dst.memory() != Hardware::UB) emu::no_path("DataCopy with NdDmaParams", Hardware::GM, dst.memory());
    // An element of 8 bytes is two words: an extra dimension if there is room for it, and otherwise two copies.
    constexpr int words = sizeof(T) == 8 ? 2 : 1, first = words == 2 && DIM < 5;
    uint64_t sizes[5] = {words, 1, 1, 1, 1}, strides[5] = {emu::nddma_strides(1, 1)}, left[5] = {}, right[5] = {};
    for (int i = 0; i < DIM; ++i) {
        sizes[first + i] = p.loopInfo.loopSize[i];
        strides[first + i] =
            emu::nddma_strides(words * p.loopInfo.loopSrcStride[i], words * p.loopInfo.loopDstStride[i]);
        left[first + i] = uint8_t(CONFIG.loopLpSize == CONFIG.unsetPad ? p.loopInfo.loopLpSize[i] : CONFIG.loopLpSize);
        right[first + i] = uint8_t(CONFIG.loopRpSize == CONFIG.unsetPad ? p.loopInfo.loopRpSize[i] : CONFIG.loopRpSize);
    }
    uint64_t paddings = 0;
    for (int i = 1; i < 5; ++i) paddings |= (left[i] | right[i] << 8) << 16 * (i - 1);
    emu::on_vector("set_pad_cnt_nddma", {paddings});
    for (int i = 0; i < 5; ++i) emu::on_vector(emu::NDDMA_STRIDES[i], {strides[i]});
    emu::require(words == 1 || !emu::to_bits(p.constantValue), "NDDMA pads elements of 8 bytes only with 0");
    emu::on_vector("set_pad_val_nddma", {emu::to_bits(p.constantValue)});
    for (int word = 0; word < words - first; ++word) {
        emu::tracked(emu::NDDMA<T>, {(char*)dst.pointer() + 4 * word, (char*)src.pointer() + 4 * word, 0, sizes[0],
                                     sizes[1], sizes[2], sizes[3], sizes[4], left[0], right[0],
                                     !CONFIG.isNearestValueMode, 0});
    }
}

}  // namespace AscendC
