// OpDef: an operator's parameters, attributes and chips. Each call notes a fact under the name that definition.py reads.
// The work is done in definition.cpp, which is compiled once; inline, it would cost each of a project's files a second.
#pragma once
#include <deque>
#include <map>

#include "contexts.h"

namespace ascemu {

struct Facts {
    std::string name;
    std::map<std::string, std::string> values;  // as JSON

    template <class T>
    void note(const char* key, const T& value);
    void note_text(const char* key, const char* text);
};

}  // namespace ascemu

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT, MAX };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    ScalarVar(ScalarType, auto number) : number(number) {}
    long double number;  // it holds every integer of 64 bits
};

// A call that only steers the graph compiler or the documents, and that changes no launch.
#define ASCEMU_NO_EFFECT(Name) \
    auto& Name(auto&&...) { return *this; }
#define ASCEMU_LIST(Name, Item, ...)                                        \
    auto& Name(std::initializer_list<Item> items) { return __VA_ARGS__, *this; } \
    auto& Name(const std::vector<Item>& items) { return __VA_ARGS__, *this; }

struct OpParamDef : ascemu::Facts {
    auto& ParamType(Option value) { return note("option", int64_t(value)), *this; }
    ASCEMU_LIST(DataType, ge::DataType, note("types", items))
    ASCEMU_LIST(DataTypeList, ge::DataType, note("types", items), note("takes_any_type", true))
    ASCEMU_LIST(Format, ge::Format, note("formats", items))
    ASCEMU_LIST(FormatList, ge::Format, note("formats", items))
    ASCEMU_LIST(UnknownShapeFormat, ge::Format, void())
    ASCEMU_LIST(DataTypeForBinQuery, ge::DataType, void())
    ASCEMU_LIST(FormatForBinQuery, ge::Format, void())
    auto& ValueDepend(Option, DependScope = {}) { return note("is_value", true), *this; }
    auto& Scalar() { return note("is_scalar", true), *this; }
    auto& ScalarList() { return note("is_scalar_list", true), *this; }
    auto& OutputShapeDependOnCompute() { return note("has_computed_shape", true), *this; }
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& values);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    ASCEMU_NO_EFFECT(To)
    ASCEMU_NO_EFFECT(AutoContiguous)
    ASCEMU_NO_EFFECT(IgnoreContiguous)
    ASCEMU_NO_EFFECT(Version)
    ASCEMU_NO_EFFECT(Comment)
};

struct OpAttrDef : ascemu::Facts {
    auto& AttrType(Option value) { return note("option", int64_t(value)), *this; }
#define ASCEMU_ATTRIBUTE(Name, ...)                        \
    auto& Name() { return note_text("type", #Name), *this; } \
    auto& Name(__VA_ARGS__ const& value) { return note("preset", value), Name(); }
    ASCEMU_ATTRIBUTE(Bool, bool)
    ASCEMU_ATTRIBUTE(Int, int64_t)
    ASCEMU_ATTRIBUTE(Float, float)
    ASCEMU_ATTRIBUTE(String, const char*)
    ASCEMU_ATTRIBUTE(ListBool, std::vector<bool>)
    ASCEMU_ATTRIBUTE(ListInt, std::vector<int64_t>)
    ASCEMU_ATTRIBUTE(ListFloat, std::vector<float>)
    ASCEMU_ATTRIBUTE(ListListInt, std::vector<std::vector<int64_t>>)
    ASCEMU_NO_EFFECT(Version)
    ASCEMU_NO_EFFECT(Comment)
};

// Its parameters take the place of the definition's on one chip.
struct OpAICoreConfig {
    OpAICoreConfig(const char* chip = nullptr);
    OpAICoreConfig(const OpAICoreConfig&);
    ~OpAICoreConfig();

    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    auto& ExtendCfgInfo(const char* key, const char* value) { return settings.note_text(key, value), *this; }
    ASCEMU_NO_EFFECT(DynamicCompileStaticFlag)
    ASCEMU_NO_EFFECT(DynamicFormatFlag)
    ASCEMU_NO_EFFECT(DynamicRankSupportFlag)
    ASCEMU_NO_EFFECT(DynamicShapeSupportFlag)
    ASCEMU_NO_EFFECT(NeedCheckSupportFlag)
    ASCEMU_NO_EFFECT(PrecisionReduceFlag)

    ascemu::Facts settings;
    std::deque<OpParamDef> inputs, outputs;
};

struct OpAICoreDef {
    gert::OpImplRegisterV2& functions;
    std::map<std::string, OpAICoreConfig> configs;

    auto& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) { return functions.Tiling(function), *this; }
    OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config = {});
    ASCEMU_NO_EFFECT(SetCheckSupport)
    ASCEMU_NO_EFFECT(SetOpSelectFormat)
    ASCEMU_NO_EFFECT(SetOpSupportInfo)
    ASCEMU_NO_EFFECT(SetOpSpecInfo)
    ASCEMU_NO_EFFECT(SetParamGeneralize)
    ASCEMU_NO_EFFECT(LaunchWithZeroEleOutputTensors)
};

class OpDef {
public:
    explicit OpDef(const char* name);
    ~OpDef();

    OpParamDef& Input(const char* name) { return ascemu_common.Input(name); }
    OpParamDef& Output(const char* name) { return ascemu_common.Output(name); }
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return ascemu_core; }
    auto& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function)
    {
        return ascemu_core.functions.InferShape(function), *this;
    }
    auto& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function)
    {
        return ascemu_core.functions.InferDataType(function), *this;
    }
    ASCEMU_NO_EFFECT(SetInferShapeRange)
    ASCEMU_NO_EFFECT(FormatMatchMode)
    ASCEMU_NO_EFFECT(EnableFallBack)
    ASCEMU_NO_EFFECT(Comment)

    OpAICoreConfig ascemu_common;
    std::deque<OpAttrDef> ascemu_attributes;
    OpAICoreDef ascemu_core;
};

}  // namespace ops

namespace ascemu {
bool define(const char* name, ops::OpDef* (*make)());
bool configure(const char* name, const char* chip, ops::OpAICoreConfig (*make)());
}  // namespace ascemu

#define OP_ADD(Name, ...) \
    static const bool ascemu_defined_##Name = ::ascemu::define(#Name, []() -> ::ops::OpDef* { return new Name(#Name); })
#define REGISTER_OP_AICORE_CONFIG(Name, chip, ...) \
    static const bool ascemu_configured_##Name##chip = ::ascemu::configure(#Name, #chip, __VA_ARGS__)
