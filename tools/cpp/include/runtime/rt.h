// The little of the low-level runtime that programs with cross-core flags call.
#pragma once
#include <stdint.h>

typedef int32_t rtError_t;
typedef void* rtStream_t;
static const rtError_t RT_ERROR_NONE = 0;

extern "C" {
rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* size);
rtError_t rtGetAiCoreCount(uint32_t* count);
}
