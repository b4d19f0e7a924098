// Many kernels include this and use none of it, so Matmul is read only if the program names some part of it.
#pragma once
#include "kernel_operator.h"
#ifdef ASCEMU_NAMES_MATMUL
#include "library/kernel/matmul/interface.h"
#include "library/kernel/matmul/session.h"
#endif

namespace matmul {
using namespace AscendC;
}
