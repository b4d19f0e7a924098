// Provides: TopkTiling TopKMode
#pragma once
#include "library/structs/tiling_struct.h"

namespace AscendC {
// The second is for rows of 32 elements.
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
}  // namespace AscendC

// Kernels take nothing from it.
#define ASCEMU_TOP_K_FIELDS(F)                                                                                        \
    ASCEMU_FIELDS(F, int32_t, tmpLocalSize, allDataSize, innerDataSize) F(uint32_t, sortRepeat)                       \
    ASCEMU_FIELDS(F, int32_t, mrgSortRepeat, kAlignFourBytes, kAlignTwoBytes, maskOffset, maskVreducev2FourBytes,     \
                  maskVreducev2TwoBytes, mrgSortSrc1offset, mrgSortSrc2offset, mrgSortSrc3offset,                     \
                  mrgSortTwoQueueSrc1Offset, mrgFourQueueTailPara1, mrgFourQueueTailPara2, srcIndexOffset)            \
    F(uint32_t, copyUbToUbBlockCount) ASCEMU_FIELDS(F, int32_t, topkMrgSrc1MaskSizeOffset, topkNSmallSrcIndexOffset)  \
    ASCEMU_COUNTS(F, vreduceValMask0, vreduceValMask1, vreduceIdxMask0, vreduceIdxMask1)                              \
    ASCEMU_FIELDS(F, uint16_t, vreducehalfValMask0, vreducehalfValMask1, vreducehalfValMask2, vreducehalfValMask3,    \
                  vreducehalfValMask4, vreducehalfValMask5, vreducehalfValMask6, vreducehalfValMask7)
ASCEMU_TILING_STRUCT(TopkTiling, ASCEMU_TOP_K_FIELDS)
