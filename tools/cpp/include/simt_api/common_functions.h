// asc_vf_call, printf and assert are part of the prelude.
#pragma once
#include <time.h>

#include "device_types.h"
