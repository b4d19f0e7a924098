// Provides: TransDataConfig
#pragma once
#include "ascemu/data_format.h"

namespace AscendC {

struct TransDataConfig {
    DataFormat srcFormat, dstFormat;

    // One side is NCDHW, and the other one of the two formats that keep 16 channels together.
    constexpr bool is_supported() const
    {
        DataFormat other = srcFormat == DataFormat::NCDHW ? dstFormat : srcFormat;
        return (srcFormat == DataFormat::NCDHW || dstFormat == DataFormat::NCDHW) &&
               (other == DataFormat::NDC1HWC0 || other == DataFormat::FRACTAL_Z_3D);
    }
};

}  // namespace AscendC
