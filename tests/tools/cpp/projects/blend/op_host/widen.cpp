// y = x in the type that `to` names, repeated as often as the values of `times` add up to.
#include "../op_kernel/widen_key.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"

static int64_t Times(const gert::Tensor* times) { return times->GetData<int64_t>()[0] + times->GetData<int64_t>()[1]; }

static ge::graphStatus Tile(gert::TilingContext* context)
{
    context->GetTilingData<WidenTiling>()->length = context->GetInputShape(0)->GetStorageShape().GetDim(0);
    ASCENDC_TPL_SEL_PARAM(context, context->GetOutputDesc(0)->GetDataType(), Times(context->GetInputTensor(1)));
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = {Times(context->GetInputTensor(1)), context->GetInputShape(0)->GetDim(0)};
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferType(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, ge::DataType(*context->GetAttrs()->GetInt(0)));
}

IMPL_OP_OPTILING(Widen).Tiling(Tile);
IMPL_OP_INFERSHAPE(Widen).InferShape(InferShape).InferDataType(InferType);

namespace ops {
struct Widen : OpDef {
    explicit Widen(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Input("times").DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED);
        Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32});
        Attr("to").Int();
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Widen);
}  // namespace ops
