// Sources include this when they are built for the CPU twin, where the vendor needs it for `<<<>>>`.
#pragma once
#include "tikicpulib.h"
