// The vendor's C API: plain pointers, and no automatic ordering.
#pragma once
#include "c_api/copies.h"
#include "c_api/cube.h"
#include "c_api/system.h"
#include "c_api/vector.h"
#include "utils/debug/asc_dump.h"
#if __NPU_ARCH__ == 3510
#include "c_api/a5/reg.h"
#endif
