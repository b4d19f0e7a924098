// The tiling structs of the calls that rearrange rows. Kernels take only the shape from them.
// Provides: PadTiling UnPadTiling ConfusionTransposeTiling
#pragma once
#include "library/structs/tiling_struct.h"

#define ASCEMU_PAD_WIDTH_FIELDS(F)                                                                      \
    ASCEMU_COUNTS(F, tmpBuffer1BlockNum, tmpBuffer1RowNum, tmpBuffer2Offset, widthTiling, widthFractal, \
                  widthFractalTail)
#define ASCEMU_UNPAD_FIELDS(F) ASCEMU_COUNTS(F, srcHeight, srcWidth) ASCEMU_PAD_WIDTH_FIELDS(F)
ASCEMU_TILING_STRUCT(UnPadTiling, ASCEMU_UNPAD_FIELDS)

#define ASCEMU_PAD_FIELDS(F)                                                                                          \
    ASCEMU_COUNTS(F, srcHeight, srcWidth, srcOriWidth, widthWithoutLastBlock, blocksPerRow, heightTiling,             \
                  heightFractal, heightFractalTail, mainLoopOffset, tailBlockOffset)                                  \
    ASCEMU_PAD_WIDTH_FIELDS(F)                                                                                        \
    ASCEMU_COUNTS(F, widthFractalTailAlingned, brcbTiling, brcbFractal, brcbFractalTail, maxRepeatTimes,              \
                  brcbTilingRepeatTimes, brcbTilingRepeatTimesTail, brcbFractalTailRepeatTimes,                       \
                  brcbFractalTailRepeatTimesTail, reserved)
ASCEMU_TILING_STRUCT(PadTiling, ASCEMU_PAD_FIELDS)

// The vendor does not say what these mean. Here the first is the kind of transpose, and the shape follows.
#define ASCEMU_TRANSPOSE_FIELDS(F)                                                                                    \
    ASCEMU_COUNTS(F, param0, param1, param2, param3, param4, param5, param6, param7, param8, param9, param10,         \
                  param11, param12, param13, param14, param15, param16, param17)
ASCEMU_TILING_STRUCT(ConfusionTransposeTiling, ASCEMU_TRANSPOSE_FIELDS)
