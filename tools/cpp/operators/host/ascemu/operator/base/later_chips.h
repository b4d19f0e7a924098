// The tiling templates of later chips. Headers that all chips share only point to their structs.
#pragma once
#include "../base.h"

namespace Ops::Base {
struct EleBaseTilingData;
struct EleBaseTilingDataV2;
}  // namespace Ops::Base
