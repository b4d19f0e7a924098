// The vendor's base library: what nearly every header of it brings. The rest is in base/, where a project must ask for
// it, since many have their own functions of those names.
#pragma once
#include "all.h"

#define OPBASE_API
#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))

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

template <class T>
bool IsFloatEqual(T first, T second)
{
    return first == second || std::abs(first - second) <= std::numeric_limits<T>::epsilon();
}

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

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

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    gert::Shape all;
    for (size_t i = 0; i < shapes.size(); ++i) {
        if (!BroadcastShape(&all, shapes[i], &all)) return false;
    }
    return *result = all, true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t count)
{
    gert::Shape& result = *context->GetOutputShape(0) = {};
    for (size_t input = 0; input < count; ++input) {
        const gert::Shape* shape = context->GetInputShape(input);
        if (BroadcastShape(&result, shape, &result)) continue;
        OP_LOGE(context, "the shapes %s and %s do not broadcast", ToString(result).c_str(), ToString(*shape).c_str());
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    for (size_t output = 0; output < context->GetOutputsNum(); ++output) {
        *context->GetOutputShape(output) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

inline uint32_t GetUbBlockSize(const void*) { return 32; }
inline uint32_t GetVRegSize(const void*) { return 256; }
inline uint32_t GetCacheLineSize(const void*) { return 256; }
inline uint32_t GetAivCoreNum(const void*) { return platform_ascendc::PlatformAscendC().GetCoreNumAiv(); }
inline uint32_t GetAicCoreNum(const void*) { return platform_ascendc::PlatformAscendC().GetCoreNumAic(); }
inline uint32_t GetWorkspaceSize(const void*) { return platform_ascendc::PlatformAscendC().GetLibApiWorkSpaceSize(); }
inline uint32_t GetUbSize(const void*)
{
    uint64_t bytes;
    return fe::PlatFormInfos().GetLocalMemSize(fe::LocalMemType::UB, bytes), bytes;
}

}  // namespace Ops::Base
