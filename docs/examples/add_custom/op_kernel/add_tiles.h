// z = x + y for any n. The blocks take the tiles in turn, and three queues double-buffer them.
#pragma once
#include "kernel_operator.h"

__aicore__ inline void AddTiles(__gm__ half* x, __gm__ half* y, __gm__ half* z, uint32_t n)
{
    using namespace AscendC;
    constexpr uint32_t TILE = 1024;
    GlobalTensor<half> xGm, yGm, zGm;
    xGm.SetGlobalBuffer(x);
    yGm.SetGlobalBuffer(y);
    zGm.SetGlobalBuffer(z);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> xQueue, yQueue;
    TQue<TPosition::VECOUT, 2> zQueue;
    pipe.InitBuffer(xQueue, 2, TILE * sizeof(half));
    pipe.InitBuffer(yQueue, 2, TILE * sizeof(half));
    pipe.InitBuffer(zQueue, 2, TILE * sizeof(half));

    for (uint32_t at = GetBlockIdx() * TILE; at < n; at += GetBlockNum() * TILE) {
        uint32_t count = n - at < TILE ? n - at : TILE;
        DataCopyExtParams bytes{1, count * 2, 0, 0, 0};
        LocalTensor<half> xs = xQueue.AllocTensor<half>(), ys = yQueue.AllocTensor<half>();
        DataCopyPad(xs, xGm[at], bytes, {});
        DataCopyPad(ys, yGm[at], bytes, {});
        xQueue.EnQue(xs);
        yQueue.EnQue(ys);

        xs = xQueue.DeQue<half>();
        ys = yQueue.DeQue<half>();
        LocalTensor<half> zs = zQueue.AllocTensor<half>();
        Add(zs, xs, ys, count);
        zQueue.EnQue(zs);
        xQueue.FreeTensor(xs);
        yQueue.FreeTensor(ys);

        zs = zQueue.DeQue<half>();
        DataCopyPad(zGm[at], zs, bytes);
        zQueue.FreeTensor(zs);
    }
}
