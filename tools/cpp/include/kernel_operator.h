// The Ascend C basic API for A2 and A3, on top of the emulator's instructions. docs/ascendc.md lists what it covers.
#pragma once
#include "ascendc/arguments.h"
#include "ascendc/convert.h"
#include "ascendc/cross_core.h"
#include "ascendc/cube.h"
#include "ascendc/debug.h"
#include "ascendc/fixpipe.h"
#include "ascendc/operators.h"
#include "ascendc/pipe.h"
#include "ascendc/reduce.h"
#include "ascendc/scalar.h"
#include "ascendc/sort.h"
#include "ascendc/transpose.h"
