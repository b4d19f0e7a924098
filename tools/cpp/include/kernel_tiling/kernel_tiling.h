// The tiling structs of the high-level library that the program names, which kernels use without their namespace.
#pragma once
#ifdef ASCEMU_LIBRARY
#include "ascemu/chosen/structs.h"
namespace AscendC::tiling {}
using namespace AscendC::tiling;
#endif
