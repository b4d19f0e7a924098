// Prints the chip and y[127] for x[i] = i. The argument is the kernel's `fault`; 3 skips a wait, and 7 only sets the status.
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#if defined(ASCENDC_CPU_DEBUG)
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void triple(GM_ADDR x, GM_ADDR y, uint32_t fault);
#elif defined(BY_NAME)
#include "aclrtlaunch_triple.h"
#else
extern "C" void launch_triple(uint32_t blocks, void* stream, uint8_t* x, uint8_t* y, uint32_t fault);
#endif

int main(int count, char** arguments)
{
    uint32_t fault = count > 1 ? atoi(arguments[1]) : 0;
    if (fault == 7) return 7;
    float values[128];
    for (int i = 0; i < 128; ++i) values[i] = i;
#ifdef ASCENDC_CPU_DEBUG
    uint8_t *x = (uint8_t*)AscendC::GmAlloc(sizeof values), *y = (uint8_t*)AscendC::GmAlloc(sizeof values);
    memcpy(x, values, sizeof values);
    ICPU_RUN_KF(triple, 2, x, y, fault);
    memcpy(values, y, sizeof values);
#else
    uint8_t *x, *y;
    aclrtMalloc((void**)&x, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&y, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
#ifdef BY_NAME
    ACLRT_LAUNCH_KERNEL(triple)(2, nullptr, x, y, fault);
#else
    launch_triple(2, nullptr, x, y, fault);
#endif
    if (fault != 3) aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(values, sizeof values, y, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
#endif
    printf("%s %g\n", aclrtGetSocName(), values[127]);
}
