// What an operator's inference and tiling functions are handed.
#pragma once
#include <string.h>

#include <new>
#include <source_location>

#include "tiling/platform/platform_ascendc.h"
#include "types.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM };

class PlatFormInfos {
public:
    uint32_t GetCoreNum() const { return platform().GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const
    {
        return !strcmp(type.c_str(), "VectorCore") ? platform().GetCoreNumAiv() : platform().GetCoreNumAic();
    }
    void GetLocalMemSize(LocalMemType memory, uint64_t& bytes) const
    {
        platform().GetCoreMemSize(platform_ascendc::CoreMemType(memory), bytes);
    }

private:
    static platform_ascendc::PlatformAscendC& platform() { return *platform_ascendc::PlatformAscendCManager::GetInstance(); }
};

}  // namespace fe

namespace gert {

// How an attribute is read, in the words of attributes.py.
template <class T>
constexpr const char* ascemu_read_as = std::is_same_v<T, char>                      ? "text"
                                       : std::is_same_v<T, float>                   ? "a float"
                                       : std::is_floating_point_v<T>                ? "a double"
                                       : std::is_integral_v<T> || std::is_enum_v<T> ? "an integer"
                                       : std::is_base_of_v<ContinuousVector, T>     ? "a list"
                                                                                    : "";
template <class T>
constexpr const char* ascemu_read_as<TypedContinuousVector<T>> =
    std::is_same_v<T, float> ? "a list of floats" : std::is_floating_point_v<T> ? "a list of doubles" : "a list of integers";

struct AttributeRead {
    size_t index;
    const char* as;
    std::source_location at;
};

struct RuntimeAttrs {
    using Caller = std::source_location;
    std::vector<std::string> values;
    static void note(const AttributeRead& read);

    size_t GetAttrNum() const { return values.size(); }
    template <class T>
    const T* GetAttrPointer(size_t index, Caller at = Caller::current()) const
    {
        if (index >= values.size()) return nullptr;
        note({index, ascemu_read_as<std::remove_cv_t<T>>, at});
        return reinterpret_cast<const T*>(values[index].data());
    }
#define ASCEMU_GETTER(name, Type) \
    auto name(size_t index, Caller at = Caller::current()) const { return GetAttrPointer<Type>(index, at); }
    ASCEMU_GETTER(GetInt, int64_t)
    ASCEMU_GETTER(GetFloat, float)
    ASCEMU_GETTER(GetBool, bool)
    ASCEMU_GETTER(GetStr, char)
    ASCEMU_GETTER(GetListInt, TypedContinuousVector<int64_t>)
    ASCEMU_GETTER(GetListFloat, TypedContinuousVector<float>)
    ASCEMU_GETTER(GetListListInt, ContinuousVectorVector)
#undef ASCEMU_GETTER
};

struct AnchorInstanceInfo {
    size_t start, count;

    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
};

// The inputs or the outputs. A plain index counts the tensors that are there: none for an absent input, and each
// of a list. The Optional, Required and Dynamic calls count the operator's declared parameters instead.
struct Anchors {
    mutable std::vector<Tensor> tensors;
    std::vector<AnchorInstanceInfo> declared;

    Tensor* at(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }
    const AnchorInstanceInfo* info(size_t parameter) const { return parameter < declared.size() ? &declared[parameter] : nullptr; }
    Tensor* of(size_t parameter, size_t index = 0) const
    {
        return info(parameter) && index < declared[parameter].count ? at(declared[parameter].start + index) : nullptr;
    }
};

struct ComputeNodeInfo {
    std::string name;
    Anchors inputs, outputs;
    RuntimeAttrs attributes;
    mutable fe::PlatFormInfos platform;
    void* compile_info = nullptr;

    const char* GetNodeName() const { return name.c_str(); }
    const char* GetNodeType() const { return name.c_str(); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &platform; }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    size_t GetIrOutputsNum() const { return outputs.declared.size(); }
    size_t GetIrInputsNum() const { return inputs.declared.size(); }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    auto GetInputInstanceInfo(size_t parameter) const { return inputs.info(parameter); }
    auto GetIrInputInstanceInfo(size_t parameter) const { return inputs.info(parameter); }
    auto GetIrOutputInstanceInfo(size_t parameter) const { return outputs.info(parameter); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return outputs.at(index); }

// The four ways to name an input, for one thing about it.
#define ASCEMU_INPUT_GETTERS(Result, What, pick)                                                              \
    Result GetInput##What(size_t index) const { return pick(inputs.at(index)); }                              \
    Result GetRequiredInput##What(size_t parameter) const { return pick(inputs.of(parameter)); }              \
    Result GetOptionalInput##What(size_t parameter) const { return pick(inputs.of(parameter)); }              \
    Result GetDynamicInput##What(size_t parameter, size_t index) const { return pick(inputs.of(parameter, index)); }

    ASCEMU_INPUT_GETTERS(const Tensor*, Tensor, )
    ASCEMU_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
};
using ExtendedKernelContext = ComputeNodeInfo;

struct InferShapeContext : ComputeNodeInfo {
    static Shape* shape_of(Tensor* tensor) { return tensor ? &tensor->shape.MutableOriginShape() : nullptr; }

    ASCEMU_INPUT_GETTERS(const Shape*, Shape, shape_of)
    Shape* GetOutputShape(size_t index) { return shape_of(outputs.at(index)); }
};

struct InferDataTypeContext : ComputeNodeInfo {
    static ge::DataType type_of(const Tensor* tensor) { return tensor ? tensor->type : ge::DT_UNDEFINED; }

    ASCEMU_INPUT_GETTERS(ge::DataType, DataType, type_of)
    ge::DataType GetOutputDataType(size_t index) const { return type_of(outputs.at(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        if (!outputs.at(index)) return ge::GRAPH_FAILED;
        outputs.at(index)->type = type;
        return ge::GRAPH_SUCCESS;
    }
};

// Shapes are always known here, so a function that infers ranges is never called. It only has to compile.
template <class T>
struct Range {
    T *least, *most;

    T* GetMin() const { return least; }
    T* GetMax() const { return most; }
    void SetMin(T* value) { least = value; }
    void SetMax(T* value) { most = value; }
};

struct InferShapeRangeContext : ComputeNodeInfo {
    static const Range<Shape>* none(const Tensor*) { return nullptr; }

    ASCEMU_INPUT_GETTERS(const Range<Shape>*, ShapeRange, none)
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

struct TilingParseContext : ComputeNodeInfo {
    const char* GetCompiledJson() const { return "{}"; }
    template <class T>
    T* GetCompiledInfo()
    {
        return static_cast<T*>(compile_info);
    }
};

class TilingData {
public:
    size_t GetCapacity() const { return sizeof bytes; }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t count) { size = count; }
    void* GetData() { return bytes; }
    template <class T>
    ge::graphStatus Append(const T* values, size_t count)
    {
        if (size + count * sizeof(T) > sizeof bytes) return ge::GRAPH_FAILED;
        memcpy(&bytes[size], values, count * sizeof(T));
        size += count * sizeof(T);
        return ge::GRAPH_SUCCESS;
    }
    template <class T>
    ge::graphStatus Append(const T& value)
    {
        return Append(&value, 1);
    }

private:
    alignas(64) char bytes[1 << 20] = {};
    size_t size = 0;
};

struct TilingContext : ComputeNodeInfo {
    TilingData data;
    uint64_t key = 0;
    uint32_t blocks = 0, schedule_mode = 0;
    size_t workspaces[16] = {}, workspace_count = 0;

    static const StorageShape* shape_of(const Tensor* tensor) { return tensor ? &tensor->shape : nullptr; }

    ASCEMU_INPUT_GETTERS(const StorageShape*, Shape, shape_of)
    const StorageShape* GetOutputShape(size_t index) const { return shape_of(outputs.at(index)); }
    const void* GetCompileInfo() const { return compile_info; }
    template <class T>
    const T* GetCompileInfo() const
    {
        return static_cast<const T*>(compile_info);
    }
    int32_t GetDeterministic() const { return 0; }

    ge::graphStatus SetTilingKey(uint64_t value) { return key = value, ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const { return key; }
    ge::graphStatus SetBlockDim(uint32_t count) { return blocks = count, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
    uint32_t GetBlockDim() const { return blocks; }
    uint32_t GetSimdNumBlocks() const { return blocks; }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return schedule_mode = mode, ge::GRAPH_SUCCESS; }
    uint32_t GetScheduleMode() const { return schedule_mode; }
    // An output's InitValue holds with or without this.
    ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }
    // Only later chips share UB with a cache, and read this.
    ge::graphStatus SetLocalMemorySize(uint32_t) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetDynUBufSize(uint32_t) { return ge::GRAPH_SUCCESS; }
    size_t GetWorkspaceNum() const { return workspace_count; }
    size_t* GetWorkspaceSizes(size_t count) { return count > std::size(workspaces) ? nullptr : (workspace_count = count, workspaces); }
    TilingData* GetRawTilingData() { return &data; }
    template <class T>
    T* GetTilingData()
    {
        data.SetDataSize(sizeof(T));
        return sizeof(T) <= data.GetCapacity() ? static_cast<T*>(data.GetData()) : nullptr;
    }
};

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

// An operator's functions. Its definition and any number of IMPL_OP lines fill in one record.
struct OpImplRegisterV2 {
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);

    TilingKernelFunc tiling = nullptr;
    InferShapeKernelFunc infer_shape = nullptr;
    InferDataTypeKernelFunc infer_type = nullptr;
    TilingParseFunc parse = nullptr;
    void* (*new_compile_info)() = nullptr;
    std::vector<int32_t> depends_on;

    static OpImplRegisterV2& of(const char* name);

    auto& Tiling(TilingKernelFunc function, size_t = 0) { return tiling = function, *this; }
    auto& InferShape(InferShapeKernelFunc function) { return infer_shape = function, *this; }
    auto& InferDataType(InferDataTypeKernelFunc function) { return infer_type = function, *this; }
    auto& InferOutDataTypeSameWithFirstInput()
    {
        return InferDataType([](InferDataTypeContext* it) {
            for (size_t output = 0; it->SetOutputDataType(output, it->GetInputDataType(0)) == ge::GRAPH_SUCCESS;) ++output;
            return ge::GRAPH_SUCCESS;
        });
    }
    auto& InferShapeRange(ge::graphStatus (*)(InferShapeRangeContext*)) { return *this; }
    auto& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
    auto& TilingInputsDataDependency(std::initializer_list<int32_t> inputs, std::initializer_list<TilingPlacement> = {})
    {
        return InputsDataDependency(inputs);
    }
    template <class T>
    auto& TilingParse(TilingParseFunc function)
    {
        new_compile_info = []() -> void* { return new T(); };
        return parse = function, *this;
    }
};
using OpImplKernelRegistry = OpImplRegisterV2;

}  // namespace gert

#define ASCEMU_JOINED(first, second) first##second
#define ASCEMU_NUMBERED(name, number) ASCEMU_JOINED(name, number)
#define IMPL_OP(name) static auto& ASCEMU_NUMBERED(ascemu_functions_, __COUNTER__) = ::gert::OpImplRegisterV2::of(#name)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
