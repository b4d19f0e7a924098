// y = the sum of each of `xs` times its weight, plus `bias`, plus the sum of `shifts`; negated if `sign` is "minus".
// Other words for `sign` choose a fault.
#include "blend_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    auto attributes = context->GetAttrs();
    auto weights = attributes->GetListFloat(0);
    size_t lists = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    OP_CHECK_IF(weights->GetSize() != lists, OP_LOGE(context, "%zu weights for %zu tensors", weights->GetSize(), lists),
                return ge::GRAPH_FAILED);  // refuses
    optiling::BlendTiling tiling;
    tiling.extent.set_lists(lists);
    tiling.extent.set_length(context->GetDynamicInputShape(0, 0)->GetStorageShape().GetShapeSize());
    tiling.set_hasBias(context->GetOptionalInputShape(1) != nullptr);
    for (size_t i = 0; i < lists; ++i) tiling.get_weights()[i] = weights->GetData()[i];
    int64_t offset = 0;
    for (size_t i = 0; i < attributes->GetListInt(2)->GetSize(); ++i) offset += attributes->GetListInt(2)->GetData()[i];
    tiling.set_offset(offset / *attributes->GetAttrPointer<int32_t>(3));  // divides
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(std::string(attributes->GetStr(1)) == "minus" ? 2 : 1);
    context->SetBlockDim(*attributes->GetAttrPointer<int>(4) ? 1 : 2);

    std::string fault = attributes->GetStr(1);
    if (fault == "misread") attributes->GetFloat(3);  // misreads
    if (fault == "sizeless") context->GetRawTilingData()->SetDataSize(0);
    if (fault == "workspace") *context->GetWorkspaceSizes(1) = 64;
    for (volatile bool is_endless = fault == "endless"; is_endless;) {}
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Infer(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetDynamicInputShape(0, 0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
struct Blend : OpDef {
    explicit Blend(const char* name) : OpDef(name)
    {
        Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("weights").AttrType(REQUIRED).ListFloat();
        Attr("sign").AttrType(OPTIONAL).String("plus");
        Attr("shifts").AttrType(OPTIONAL).ListInt({});
        Attr("divisor").AttrType(OPTIONAL).Int(1);
        Attr("halved").AttrType(OPTIONAL).Bool(false);  // launches too few blocks
        SetInferShape(Infer);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Blend);
}  // namespace ops
