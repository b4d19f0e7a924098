// The vendor's C API: plain pointers, and no automatic ordering.
#pragma once
#if __NPU_ARCH__ != 2201 && __NPU_ARCH__ != 3510
#error "the vendor offers the C API only for A2, A3 and the 950; on a coupled core, use kernel_operator.h"
#endif
#include "c_api/copies.h"
#include "c_api/cube.h"
#include "c_api/system.h"
#include "c_api/vector.h"
#include "utils/debug/asc_dump.h"
#if __NPU_ARCH__ == 3510
#include "c_api/a5/reg.h"
#endif
