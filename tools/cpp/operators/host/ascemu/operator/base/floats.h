#pragma once
#include "../base.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"

namespace Ops::Base {
using op::bfloat16;
using op::fp16_t;
}  // namespace Ops::Base
