// printf, assertions and DumpTensor.
#pragma once
#include "tensor.h"
#include "utils/debug/asc_dump.h"

#define PRINTF printf
#define ascendc_assert assert
// These act only in the vendor's CPU mode.
#define ASSERT(condition)
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)

namespace AscendC {

using ::printf;

template <class T>
void DumpTensor(const LocalTensor<T>& tensor, uint32_t desc, uint32_t count, const ShapeInfo& shape = {})
{
    emu::dump(tensor.memory(), tensor.pointer(), desc, shape.shapeDim ? min(count, GetShapeSize(shape)) : count,
              shape.shapeDim ? shape.shape[shape.shapeDim - 1] : 8);
}

template <class T>
void DumpTensor(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t count, const ShapeInfo& shape = {})
{
    emu::dump(Hardware::GM, tensor.GetPhyAddr(), desc, shape.shapeDim ? min(count, GetShapeSize(shape)) : count,
              shape.shapeDim ? shape.shape[shape.shapeDim - 1] : 8);
}

template <class T>
void DumpAccChkPoint(const LocalTensor<T>& tensor, uint32_t desc, uint32_t offset, uint32_t count)
{
    DumpTensor(tensor[offset], desc, count);
}

template <class T>
void DumpAccChkPoint(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t offset, uint32_t count)
{
    DumpTensor(tensor[offset], desc, count);
}

inline void PrintTimeStamp(uint32_t desc) { asc_time_stamp(desc); }

// The emulator always profiles, and always checks every access.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

struct CheckLocalMemoryIAParam {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0, endAddr = 0;
    bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false;
    bool isMteRead = false, isMteWrite = false, isEnable = false;
    uint32_t reserved = 0;
};

inline void CheckLocalMemoryIA(const CheckLocalMemoryIAParam&) {}

}  // namespace AscendC
