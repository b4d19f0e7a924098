// OpDef: an operator's parameters, attributes and chips.
#pragma once
#include <deque>
#include <map>
#include <sstream>

#include "contexts.h"

namespace ascemu {

inline std::string json(const std::string& text)
{
    std::string quoted = "\"";
    for (char letter : text) quoted += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
    return quoted + '"';
}

inline std::string json(double number)
{
    if (number != number) return "NaN";
    if (number - number != 0) return number < 0 ? "-Infinity" : "Infinity";
    std::ostringstream out;
    out.precision(17);
    out << number;
    return out.str();
}

template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
std::string json(T number)
{
    return std::to_string(number);
}

template <class T>
std::string json(const std::vector<T>& items)
{
    std::string text;
    for (const T& item : items) text += (text.empty() ? "" : ",") + json(item);
    return '[' + text + ']';
}

// The first of that name, made now if there is none.
template <class T>
T& named(std::deque<T>& items, const char* name)
{
    for (T& item : items) {
        if (item.name == name) return item;
    }
    return items.emplace_back(T{name});
}

}  // namespace ascemu

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class InitValueType { INIT_VALUE_UINT64_T };

// A call that only steers the graph compiler or the documents, and that changes no launch.
#define ASCEMU_NO_EFFECT(Name) \
    auto& Name(auto&&...) { return *this; }

struct OpParamDef {
    std::string name;
    Option option = REQUIRED;
    std::vector<ge::DataType> types;
    std::vector<ge::Format> formats;
    bool takes_any_type = false;  // of its list, whatever the other parameters have
    bool is_value = false, is_scalar = false, is_scalar_list = false, has_computed_shape = false;
    std::string type_like, shape_like, initial = "null";

    auto& ParamType(Option value) { return option = value, *this; }
    auto& DataType(std::vector<ge::DataType> values) { return types = values, *this; }
    auto& DataTypeList(std::vector<ge::DataType> values) { return takes_any_type = true, DataType(values); }
    auto& Format(std::vector<ge::Format> values) { return formats = values, *this; }
    auto& FormatList(std::vector<ge::Format> values) { return Format(values); }
    auto& UnknownShapeFormat(std::vector<ge::Format>) { return *this; }
    auto& DataTypeForBinQuery(std::vector<ge::DataType>) { return *this; }
    auto& FormatForBinQuery(std::vector<ge::Format>) { return *this; }
    auto& ValueDepend(Option, DependScope = {}) { return is_value = true, *this; }
    auto& Scalar() { return is_scalar = true, *this; }
    auto& ScalarList() { return is_scalar_list = true, *this; }
    auto& OutputShapeDependOnCompute() { return has_computed_shape = true, *this; }
    auto& InitValue(uint64_t value) { return initial = ascemu::json(value), *this; }
    auto& Follow(const char* input, FollowType what = FollowType::ALL)
    {
        if (what == FollowType::ALL || what == FollowType::DTYPE) type_like = input;
        if (what == FollowType::ALL || what == FollowType::SHAPE) shape_like = input;
        return *this;
    }
    ASCEMU_NO_EFFECT(To)
    ASCEMU_NO_EFFECT(AutoContiguous)
    ASCEMU_NO_EFFECT(IgnoreContiguous)
    ASCEMU_NO_EFFECT(Version)
    ASCEMU_NO_EFFECT(Comment)
};

struct OpAttrDef {
    std::string name;
    Option option = REQUIRED;
    std::string type, preset = "null";

    auto& AttrType(Option value) { return option = value, *this; }
#define ASCEMU_ATTRIBUTE(Name, ...)                \
    auto& Name() { return type = #Name, *this; } \
    auto& Name(const __VA_ARGS__& value) { return preset = ascemu::json(value), Name(); }
    ASCEMU_ATTRIBUTE(Bool, bool)
    ASCEMU_ATTRIBUTE(Int, int64_t)
    ASCEMU_ATTRIBUTE(Float, float)
    ASCEMU_ATTRIBUTE(String, std::string)
    ASCEMU_ATTRIBUTE(ListBool, std::vector<bool>)
    ASCEMU_ATTRIBUTE(ListInt, std::vector<int64_t>)
    ASCEMU_ATTRIBUTE(ListFloat, std::vector<float>)
    ASCEMU_ATTRIBUTE(ListListInt, std::vector<std::vector<int64_t>>)
    ASCEMU_NO_EFFECT(Version)
    ASCEMU_NO_EFFECT(Comment)
};

struct Parameters {
    std::deque<OpParamDef> inputs, outputs;

    OpParamDef& Input(const char* name) { return ascemu::named(inputs, name); }
    OpParamDef& Output(const char* name) { return ascemu::named(outputs, name); }
};

// Its parameters take the place of the definition's on one chip.
struct OpAICoreConfig : Parameters {
    std::map<std::string, std::string> settings;

    OpAICoreConfig(const char* = nullptr) {}
    auto& ExtendCfgInfo(const char* key, const char* value) { return settings[key] = value, *this; }
    ASCEMU_NO_EFFECT(DynamicCompileStaticFlag)
    ASCEMU_NO_EFFECT(DynamicFormatFlag)
    ASCEMU_NO_EFFECT(DynamicRankSupportFlag)
    ASCEMU_NO_EFFECT(DynamicShapeSupportFlag)
    ASCEMU_NO_EFFECT(NeedCheckSupportFlag)
    ASCEMU_NO_EFFECT(PrecisionReduceFlag)
};

struct OpAICoreDef {
    gert::OpImplRegisterV2& functions;
    std::map<std::string, OpAICoreConfig> configs;

    auto& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) { return functions.Tiling(function), *this; }
    auto& AddConfig(const char* chip, const OpAICoreConfig& config = {}) { return configs[chip] = config, *this; }
    ASCEMU_NO_EFFECT(SetCheckSupport)
    ASCEMU_NO_EFFECT(SetOpSelectFormat)
    ASCEMU_NO_EFFECT(SetOpSupportInfo)
    ASCEMU_NO_EFFECT(SetOpSpecInfo)
    ASCEMU_NO_EFFECT(SetParamGeneralize)
    ASCEMU_NO_EFFECT(LaunchWithZeroEleOutputTensors)
};

class OpDef : public Parameters {
public:
    explicit OpDef(const char* name) : ascemu_core{gert::OpImplRegisterV2::of(name)} {}
    OpAttrDef& Attr(const char* name) { return ascemu::named(ascemu_attributes, name); }
    OpAICoreDef& AICore() { return ascemu_core; }
    auto& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc f) { return ascemu_core.functions.InferShape(f), *this; }
    auto& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc f) { return ascemu_core.functions.InferDataType(f), *this; }
    ASCEMU_NO_EFFECT(SetInferShapeRange)
    ASCEMU_NO_EFFECT(FormatMatchMode)
    ASCEMU_NO_EFFECT(EnableFallBack)
    ASCEMU_NO_EFFECT(Comment)

    std::deque<OpAttrDef> ascemu_attributes;
    OpAICoreDef ascemu_core;
};

}  // namespace ops

namespace ascemu {
bool define(const char* name, ops::OpDef* (*make)());
}

#define OP_ADD(Name, ...) \
    static const bool ascemu_defined_##Name = ::ascemu::define(#Name, []() -> ::ops::OpDef* { return new Name(#Name); })
