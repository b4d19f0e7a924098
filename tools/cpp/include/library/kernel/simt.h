// AscendC::Simt, which only the 950 has.
// Provides: Simt
#pragma once
#if __NPU_ARCH__ == 3510
#include "simt_api/cpp/kernel_simt_intf.h"
#endif
