// In kernels, assert also takes a format and values. Like the header that it wraps, this one has no guard.
#include_next <assert.h>

#if defined(__CCE_AICORE__) && !defined(NDEBUG)
#undef assert
#define assert(condition, ...) ((condition) ? (void)0 : ::ascemu::assertion(#condition __VA_OPT__(, ) __VA_ARGS__))
#endif
