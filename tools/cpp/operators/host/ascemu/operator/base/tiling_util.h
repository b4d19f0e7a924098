#pragma once
#include "../base.h"

namespace Ops::Base {

// Whether vector code works on registers, as on later chips.
inline bool IsRegbaseSocVersion(const gert::ExtendedKernelContext*) { return false; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

}  // namespace Ops::Base
