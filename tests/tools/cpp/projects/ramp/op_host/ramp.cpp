// y = 2 * x. The attribute `fault` plants one.
#include "../op_kernel/ramp_tiling.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (length > 30000) return ge::GRAPH_FAILED;
    RampTiling* tiling = context->GetTilingData<RampTiling>();
    tiling->length = length;
    tiling->fault = *context->GetAttrs()->GetInt(0);
    if (tiling->fault == ONE_LENGTH && length * 3 != 69513) tiling->fault = NONE;
    context->SetTilingKey(context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT16);
    context->SetBlockDim(tiling->fault == NO_BLOCKS ? length / 64 > 0 : 2);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Infer(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
struct Ramp : OpDef {
    explicit Ramp(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("fault").AttrType(OPTIONAL).Int(NONE);
        SetInferShape(Infer);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Ramp);
}  // namespace ops
