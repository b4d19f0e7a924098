// The shape that a reduction leaves.
#pragma once
#include "values.h"

namespace ascemu {

template <class T>
ge::graphStatus reduce_shape(gert::Shape shape, const T* axes, int64_t count, bool keeps, gert::Shape* result)
{
    int64_t rank = shape.IsScalar() ? 1 : shape.GetDimNum();
    bool is_reduced[gert::Shape::kMaxDimNum] = {};
    for (int64_t i = 0; i < count; ++i) {
        int64_t axis = axes[i];
        OP_CHECK_IF(axis < -rank || axis >= rank, OP_LOGE(, "there is no axis %ld", axis), return ge::GRAPH_FAILED);
        is_reduced[(axis + rank) % rank] = true;
    }
    result->SetScalar();
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (keeps || !is_reduced[axis]) result->AppendDim(is_reduced[axis] ? 1 : shape[axis]);
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace ascemu

namespace Ops::Base {

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return ascemu::reduce_shape(*shape, axes, count, true, result);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* result)
{
    return ascemu::reduce_shape(*shape, axes, count, false, result);
}

// The second input has the axes, and the first attribute says whether they are kept.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    gert::Shape axes;
    const bool* keeps = context->GetAttrs()->GetBool(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, keeps);
    if (!GetConstIntToShape(context, 1, axes)) return ge::GRAPH_FAILED;
    return ascemu::reduce_shape(*context->GetInputShape(0), &axes[0], axes.GetDimNum(), *keeps, context->GetOutputShape(0));
}

}  // namespace Ops::Base
