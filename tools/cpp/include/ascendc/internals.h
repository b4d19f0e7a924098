// Calls from inside the vendor's headers. They are in no reference, but its own operators use them.
#pragma once
#include "copy.h"

namespace AscendC {

// It only keeps the vendor's compiler from moving code across it.
inline void Barrier() {}

#define ASCEMU_COPY_BY_POINTER(Name, to, from)                                                                    \
    template <class T>                                                                                            \
    void Name(T* dst, T* src, const DataCopyParams& p)                                                            \
    {                                                                                                             \
        emu::bursts(Hardware::to, dst, Hardware::from, src, p.blockCount, p.blockLen, p.srcStride, p.dstStride); \
    }
ASCEMU_COPY_BY_POINTER(DataCopyGM2UBImpl, UB, GM)
ASCEMU_COPY_BY_POINTER(DataCopyUB2GMImpl, GM, UB)
ASCEMU_COPY_BY_POINTER(DataCopyUB2UBImpl, UB, UB)
#undef ASCEMU_COPY_BY_POINTER

}  // namespace AscendC
