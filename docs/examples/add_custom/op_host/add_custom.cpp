// The operator's definition, the shape of its output, and its tiling.
#include "../op_kernel/add_custom_tiling.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (length != context->GetInputShape(1)->GetStorageShape().GetShapeSize()) return ge::GRAPH_FAILED;
    context->GetTilingData<AddCustomTiling>()->length = length;
    context->SetBlockDim(8);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Infer(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
struct AddCustom : OpDef {
    explicit AddCustom(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Input("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        SetInferShape(Infer);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(AddCustom);
}  // namespace ops
