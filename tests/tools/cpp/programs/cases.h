// Lets one kernel hold many cases, so that they share a build. A test picks one by the hash of its name.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t hashed(const char* name) { return *name ? *name + 31 * hashed(name + 1) : 0; }
#define CASE(name) break; case hashed(#name):

template <class T>
GlobalTensor<T> global(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <HardEvent EVENT>
void then(int id = EVENT_ID0)
{
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}
