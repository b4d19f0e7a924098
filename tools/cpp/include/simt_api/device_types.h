#pragma once
#include "ascemu/prelude.h"
#if __NPU_ARCH__ != 3510
#error "the SIMT API is for the 950; choose that chip, as with --chip 950pr"
#endif
