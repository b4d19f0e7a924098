// y = FACTOR * x, on 64 floats for each block. With a `fault` of 1, nothing orders the load before the product; 2 prints.
#include "factor.h"
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void triple(GM_ADDR x, GM_ADDR y, uint32_t fault)
{
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x + 64 * GetBlockIdx());
    to.SetGlobalBuffer((__gm__ float*)y + 64 * GetBlockIdx());
    LocalTensor<float> values(TPosition::VECCALC, 0, 64);
    DataCopy(values, from, 64);
    if (fault != 1) PipeBarrier<PIPE_ALL>();
    Muls(values, values, float(FACTOR), 64);
    Adds(values, values, 0.0f, 64);  // only the compiler orders this after the last
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, values, 64);
    if (fault == 2) printf("block %d\n", GetBlockIdx());
}

#ifndef ASCENDC_CPU_DEBUG
extern "C" void launch_triple(uint32_t blocks, void* stream, uint8_t* x, uint8_t* y, uint32_t fault)
{
    triple<<<blocks, nullptr, stream>>>(x, y, fault);
}
#endif
