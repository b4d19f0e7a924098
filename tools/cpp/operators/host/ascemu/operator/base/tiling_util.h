#pragma once
#include "../base.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

// Whether vector code works on registers, as on the 950.
inline bool IsRegbaseSocVersion(const gert::ExtendedKernelContext*)
{
    return platform_ascendc::PlatformAscendC().GetCurNpuArch() == NpuArch::DAV_3510;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

}  // namespace Ops::Base
