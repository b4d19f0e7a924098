// Shared by the operators beside it. Every step waits for the one before.
#pragma once
#include "kernel_operator.h"

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> global(GM_ADDR address)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <class To, class From>
__aicore__ inline void copy(const To& to, const From& from, uint32_t count)
{
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(to, from, count);
    AscendC::PipeBarrier<PIPE_ALL>();
}
