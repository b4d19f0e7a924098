// The values of an input that the operator says that it depends on.
#pragma once
#include "../base.h"

namespace Ops::Base {

using namespace ge;

template <class Element, class T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value)
{
    OP_CHECK_IF(!tensor->GetAddr(), OP_LOGE(, "an input's values are not known to the host"), return false);
    return value = T(*tensor->GetData<Element>()), true;
}

template <class Element>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    shape.SetScalar();
    if (!tensor->GetShapeSize()) return true;
    OP_CHECK_IF(!tensor->GetAddr(), OP_LOGE(, "an input's values are not known to the host"), return false);
    for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(tensor->GetData<Element>()[i]);
    return true;
}

inline bool GetConstIntToShape(const gert::ExtendedKernelContext* context, int64_t input, gert::Shape& shape)
{
    const gert::Tensor* tensor = context->GetInputTensor(input);
    switch (tensor ? tensor->GetDataType() : DT_UNDEFINED) {
    case DT_INT32: return GetValueToShape<int32_t>(tensor, shape);
    case DT_UINT32: return GetValueToShape<uint32_t>(tensor, shape);
    case DT_INT64:
    case DT_UINT64: return GetValueToShape<int64_t>(tensor, shape);
    default: return OP_LOGE(, "input %ld must hold integers of 32 or 64 bits", input), false;
    }
}

template <class T>
bool GetConstInt(const gert::ExtendedKernelContext* context, int64_t input, T& value)
{
    gert::Shape values;
    if (!GetConstIntToShape(context, input, values) || values.IsScalar()) return false;
    return value = T(values[0]), true;
}

}  // namespace Ops::Base
