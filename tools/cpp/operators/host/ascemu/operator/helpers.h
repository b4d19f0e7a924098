// The small functions that operators' host code takes from the vendor's base library and from securec.
#pragma once
#include <string.h>

#include "contexts.h"

using errno_t = int;
constexpr errno_t EOK = 0;

inline errno_t memset_s(void* to, size_t room, int byte, size_t count)
{
    if (!to || count > room) return ERANGE;
    return memset(to, byte, count), EOK;
}

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count)
{
    if (!to || !from || count > room) return ERANGE;
    return memcpy(to, from, count), EOK;
}

namespace Ops::Base {

// With a divisor of 0, the divisions give the value and the alignments 0.
template <class T>
T FloorDiv(T value, T divisor)
{
    return divisor ? value / divisor : value;
}

template <class T>
T CeilDiv(T value, T divisor)
{
    if (!divisor) return value;
    return value / divisor + (value % divisor != 0 && (value < 0) == (divisor < 0));
}

template <class T>
T FloorAlign(T value, T unit)
{
    return FloorDiv(value, unit) * unit;
}

template <class T>
T CeilAlign(T value, T unit)
{
    return CeilDiv(value, unit) * unit;
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) text += (axis ? ", " : "") + std::to_string(shape[axis]);
    return '[' + text + ']';
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape)
{
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape[axis] == ge::UNKNOWN_DIM) return true;
    }
    return false;
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    for (shape.SetScalar(); rank-- > 0;) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

// By NumPy's rule.
inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result)
{
    if (first->GetDimNum() < second->GetDimNum()) std::swap(first, second);
    gert::Shape both = *first;
    for (size_t axis = 0; axis < second->GetDimNum(); ++axis) {
        int64_t &size = both[axis + first->GetDimNum() - second->GetDimNum()], other = (*second)[axis];
        if (size != other && size != 1 && other != 1) return false;
        if (size == 1) size = other;
    }
    return *result = both, true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t count = 2)
{
    gert::Shape& result = *context->GetOutputShape(0) = {};
    for (size_t input = 0; input < count; ++input) {
        if (!BroadcastShape(&result, context->GetInputShape(input), &result)) return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    for (size_t output = 0; output < context->GetOutputsNum(); ++output) {
        *context->GetOutputShape(output) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetAivCoreNum(const void*) { return fe::PlatFormInfos().GetCoreNumByType("VectorCore"); }
inline uint32_t GetAicCoreNum(const void*) { return fe::PlatFormInfos().GetCoreNumByType("AiCore"); }
inline uint32_t GetUbSize(const void*)
{
    uint64_t bytes;
    return fe::PlatFormInfos().GetLocalMemSize(fe::LocalMemType::UB, bytes), bytes;
}

}  // namespace Ops::Base
