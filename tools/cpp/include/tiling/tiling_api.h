// The host's side of the high-level library: those parts that the program names; see toolchain/library.py.
#pragma once
#include "tiling/platform/platform_ascendc.h"
#ifdef ASCEMU_LIBRARY
#include "ascemu/chosen/host.h"
#include "ascemu/chosen/structs.h"
#endif
// In an operator's host code, the vendor's header also brings the tiling context.
#if __has_include("ascemu/operator/all.h")
#include "ascemu/operator/all.h"
#endif
