// Ascend C, on top of the emulator's instructions. docs/ascendc.md lists what it covers.
#pragma once
#include "ascendc/arguments.h"
#include "ascendc/convert.h"
#include "ascendc/coupled/cube.h"
#include "ascendc/cross_core.h"
#include "ascendc/cube.h"
#include "ascendc/debug.h"
#include "ascendc/fixpipe.h"
#include "ascendc/init_memory.h"
#include "ascendc/internals.h"
#include "ascendc/operators.h"
#include "ascendc/pipe.h"
#include "ascendc/reduce.h"
#include "ascendc/scalar.h"
#include "ascendc/slices.h"
#include "ascendc/sort.h"
#include "ascendc/transpose.h"
#if __NPU_ARCH__ == 3510
#include "ascendc/a5/arithmetic.h"
#include "ascendc/a5/convert.h"
#include "ascendc/a5/cube.h"
#include "ascendc/a5/fixpipe.h"
#include "ascendc/a5/nddma.h"
#include "ascendc/a5/reg.h"
#include "ascendc/a5/shuffle.h"
#include "ascendc/a5/system.h"
#else
#include "ascendc/other_chips.h"
#endif
#if __NPU_ARCH__ == 1001 || __NPU_ARCH__ == 2002
#include "ascendc/coupled/copy.h"
#endif
#if __NPU_ARCH__ == 1001 || __NPU_ARCH__ == 2002 || __NPU_ARCH__ == 3002
#include "ascendc/coupled/vector.h"
#endif
// The parts of the high-level library that the program names; see toolchain/library.py.
#include "kernel_tiling/kernel_tiling.h"
#ifdef ASCEMU_LIBRARY
#include "ascemu/chosen/kernel.h"
#endif
