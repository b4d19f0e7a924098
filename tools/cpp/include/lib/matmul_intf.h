// Many kernels include this and use none of it. Matmul itself is not emulated, and naming it is refused.
#pragma once
#include "kernel_operator.h"

namespace matmul {}
