// The norms' tiling structs. Kernels take only the shape from them; the other fields are there for their layout.
// Provides: LayerNormTiling LayerNormSeparateTiling LayerNormGradTiling LayerNormGradBetaTiling RmsNormTiling
// Provides: DeepNormTiling BatchNormTiling GroupNormTiling
#pragma once
#include "library/structs/tiling_struct.h"

#define ASCEMU_BSH_FIELDS(F) ASCEMU_COUNTS(F, bLength, sLength, hLength, originalHLength)
#define ASCEMU_NORM_LOOP_FIELDS(F)                                                                                    \
    ASCEMU_COUNTS(F, varianceTmpTensorPos, varianceTmpTensorSize, tmpBufSize, oneTmpSize, firstTmpStartPos,           \
                  secondTmpStartPos, thirdTmpStartPos, loopRound, inputRoundSize, inputTailSize, inputTailPos,        \
                  meanVarRoundSize, meanVarTailSize, meanVarTailPos)
#define ASCEMU_NORM_PLAN_FIELDS(F)                                                                                    \
    ASCEMU_COUNTS(F, inputXSize, meanVarSize, numberOfTmpBuf, meanTmpTensorPos, meanTmpTensorSize)                    \
    ASCEMU_NORM_LOOP_FIELDS(F) ASCEMU_COUNTS(F, bshCurLength, bsCurLength)

#define ASCEMU_LAYER_NORM_FIELDS(F) ASCEMU_BSH_FIELDS(F) ASCEMU_NORM_PLAN_FIELDS(F) F(float, lastDimValueBack)
ASCEMU_TILING_STRUCT(LayerNormTiling, ASCEMU_LAYER_NORM_FIELDS)
ASCEMU_TILING_STRUCT(DeepNormTiling, ASCEMU_LAYER_NORM_FIELDS)

#define ASCEMU_SEPARATE_FIELDS(F)                                                                                     \
    ASCEMU_COUNTS(F, aLength, rLength, halfAddRepeatTimes, rHeadLength) F(float, k2Rec) F(float, k2RRec)              \
    ASCEMU_COUNTS(F, inputXSize, meanVarSize, numberOfTmpBuf) ASCEMU_NORM_LOOP_FIELDS(F)                              \
    ASCEMU_COUNTS(F, arCurLength, aCurLength) F(float, rValueBack)
ASCEMU_TILING_STRUCT(LayerNormSeparateTiling, ASCEMU_SEPARATE_FIELDS)

#define ASCEMU_GRAD_FIELDS(F)                                                                                         \
    F(uint32_t, stackBufferSize) ASCEMU_BSH_FIELDS(F)                                                                 \
    ASCEMU_COUNTS(F, oneCalSize, nohCalSize, loopNum, tailSize, nohTailSize, tmpTensorBSHPos, tmpTensorBSHSize,       \
                  pdVarTensorPos, pdVarTensorSize, pdMeanTensorPos, pdMeanTensorSize, x1TensorPos, x1TensorSize,      \
                  x2TensorPos, x2TensorSize, x3TensorPos, x3TensorSize, tmpTensorPos, tmpTensorSize, tmpTensor1Pos,   \
                  tmpTensor1Size, tmpTensor2Pos, tmpTensor2Size, lastDimValueBack, lastDimValueBackMulTwo)
ASCEMU_TILING_STRUCT(LayerNormGradTiling, ASCEMU_GRAD_FIELDS)

#define ASCEMU_GRAD_BETA_FIELDS(F)                                                                                    \
    F(uint32_t, stackBufferSize) ASCEMU_BSH_FIELDS(F)                                                                 \
    ASCEMU_COUNTS(F, bshLength, bsLength, oneCalSize, numberOfTmpBuf, loopRound, inputTailSize, inputTailPos,         \
                  bsTailSize, bshCurLength, bsCurLength, gammaTempTensorPos, betaTempTensorPos, inputDyTmpTensorPos,  \
                  resForGammaTmpTensorPos, reserved)
ASCEMU_TILING_STRUCT(LayerNormGradBetaTiling, ASCEMU_GRAD_BETA_FIELDS)

#define ASCEMU_RMS_NORM_FIELDS(F)                                                                             \
    ASCEMU_BSH_FIELDS(F) F(float, reciprocalOfHLength)                                                        \
    ASCEMU_COUNTS(F, mainBshLength, mainBsLength, mainBsLengthAlign, loopRound, inputTailPos, tailBshLength,  \
                  tailBsLength)
ASCEMU_TILING_STRUCT(RmsNormTiling, ASCEMU_RMS_NORM_FIELDS)

#define ASCEMU_BATCH_NORM_FIELDS(F)                                                                                   \
    ASCEMU_COUNTS(F, originalBLength, meanVarSize, meanTmpTensorPos, varianceTmpTensorPos, tmpBufSize, oneTmpSize,    \
                  firstTmpStartPos, secondTmpStartPos, thirdTmpStartPos, loopRound, inputTailSize, inputTailPos,      \
                  meanVarTailSize, meanVarTailPos, bshCurLength, shCurLength)                                         \
    F(float, firstDimValueBack) ASCEMU_COUNTS(F, castHalfRepStride, shCurLengthBlockNum, castHalfOutRepStride)
ASCEMU_TILING_STRUCT(BatchNormTiling, ASCEMU_BATCH_NORM_FIELDS)

#define ASCEMU_GROUP_NORM_FIELDS(F)                                                                                   \
    ASCEMU_COUNTS(F, n, c, hw, g, d, hwAlignSize, dhwAlignSize) ASCEMU_NORM_PLAN_FIELDS(F) F(float, factor)           \
    F(bool, smallShape)
ASCEMU_TILING_STRUCT(GroupNormTiling, ASCEMU_GROUP_NORM_FIELDS)
