#pragma once
#include "kernel_operator.h"

template <class T>
__aicore__ inline void double_tile(GM_ADDR x, GM_ADDR y, uint32_t at, uint32_t count, bool is_hasty)
{
    AscendC::GlobalTensor<T> from, to;
    from.SetGlobalBuffer((__gm__ T*)x + at);
    to.SetGlobalBuffer((__gm__ T*)y + at);
    AscendC::LocalTensor<T> tile(AscendC::TPosition::VECCALC, 0, 1024);
    AscendC::DataCopyPad(tile, from, AscendC::DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0}, {});
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::Muls(tile, tile, T(2), count);
    if (!is_hasty)
        AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopyPad(to, tile, AscendC::DataCopyExtParams{1, uint32_t(count * sizeof(T)), 0, 0, 0});  // stores
    AscendC::PipeBarrier<PIPE_ALL>();  // ends
}
