// The SIMT API. Its types of 16 bits are in asc_fp16.h and asc_bf16.h.
#pragma once
#include "common_functions.h"
#include "device_functions.h"
#include "math_functions.h"
#include "vector_functions.h"
