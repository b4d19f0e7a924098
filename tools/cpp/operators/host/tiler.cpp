// The main function of an operator's host code: `tiler STEP REQUEST ANSWER`. tiler.py writes the request, in 64-bit
// words and counted strings, and reads the answer, which is JSON.
#include <stdarg.h>

#include <algorithm>
#include <fstream>

#include "ascemu/operator/definition.h"
#include "ascemu/operator/log.h"
#include "ascemu/operator/tiling_data.h"

namespace ascemu {
namespace {

// JSON that is already written.
struct Raw {
    std::string text;
};
std::string json(const Raw& raw) { return raw.text; }
using ascemu::json;

Raw object() { return {"{}"}; }
Raw object(const std::string& key, const auto& value, const auto&... rest)
{
    return {'{' + json(key) + ':' + json(value) + (sizeof...(rest) ? "," : "") + object(rest...).text.substr(1)};
}

template <class Items, class Describe>
std::vector<Raw> each(const Items& items, Describe describe)
{
    std::vector<Raw> described;
    for (const auto& item : items) described.push_back(describe(item));
    return described;
}

// Static constructors fill it, so it is made on first use.
auto& known()
{
    static struct {
        std::map<std::string, ops::OpDef* (*)()> definitions;
        std::map<std::string, gert::OpImplRegisterV2> functions;
        std::map<std::string, std::pair<std::string, void (*)()>> registered;
        std::vector<std::string> class_names;
        std::vector<Raw> classes, errors;
    } all;
    return all;
}

Raw describe_parameter(const ops::OpParamDef& it)
{
    return object(
        "name", it.name, "option", it.option, "types", it.types, "formats", it.formats, "takes_any_type", it.takes_any_type,
        "is_value", it.is_value, "is_scalar", it.is_scalar, "is_scalar_list", it.is_scalar_list, "type_like", it.type_like,
        "shape_like", it.shape_like, "has_computed_shape", it.has_computed_shape, "initial", Raw{it.initial});
}

Raw describe_operator(const std::string& name, const ops::OpDef& it)
{
    auto attribute = [](auto& it) { return object("name", it.name, "option", it.option, "type", it.type, "preset", Raw{it.preset}); };
    auto setting = [](auto& pair) { return Raw{json(std::vector{pair.first, pair.second})}; };
    auto config = [&](auto& pair) {
        auto& [chip, it] = pair;
        return object("chip", chip, "settings", each(it.settings, setting), "inputs", each(it.inputs, describe_parameter),
                      "outputs", each(it.outputs, describe_parameter));
    };
    return object("name", name, "inputs", each(it.inputs, describe_parameter), "outputs", each(it.outputs, describe_parameter),
                  "attributes", each(it.ascemu_attributes, attribute), "configs", each(it.ascemu_core.configs, config),
                  "depends_on", it.ascemu_core.functions.depends_on);
}

Raw describe_all()
{
    auto operators = each(known().definitions, [](auto& pair) { return describe_operator(pair.first, *pair.second()); });
    auto registered = each(known().registered, [](auto& pair) {
        pair.second.second();
        return Raw{json(std::vector{pair.first, pair.second.first})};
    });
    return object("operators", operators, "registered", registered, "classes", known().classes);
}

struct Request {
    std::ifstream file;

    int64_t word()
    {
        int64_t value = 0;
        file.read(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }
    std::string text()
    {
        std::string bytes(word(), '\0');
        file.read(bytes.data(), bytes.size());
        return bytes;
    }
    gert::Tensor tensor()
    {
        gert::Tensor it;
        it.type = ge::DataType(word());
        it.format = ge::Format(word());
        for (int64_t rank = word(); rank--;) it.shape.MutableOriginShape().AppendDim(word());
        it.shape.MutableStorageShape() = it.shape.GetOriginShape();
        it.values = text();
        return it;
    }
    void fill(gert::Anchors& anchors)
    {
        for (int64_t parameters = word(); parameters--;) {
            size_t count = word();
            anchors.declared.push_back({anchors.tensors.size(), count});
            while (count--) anchors.tensors.push_back(tensor());
        }
    }
    gert::ComputeNodeInfo node()
    {
        gert::ComputeNodeInfo it{text()};
        fill(it.inputs);
        fill(it.outputs);
        for (int64_t count = word(); count--;) it.attributes.values.push_back(text());
        return it;
    }
};

Raw describe_output(const gert::Tensor& it)
{
    const gert::Shape& shape = it.GetOriginShape();
    return object("type", it.type, "shape", std::vector(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum)));
}

// Null if the operator has no such function.
template <class Context>
Raw infer(ge::graphStatus (*function)(Context*), const gert::ComputeNodeInfo& node)
{
    if (!function) return {"null"};
    Context context{node};
    ge::graphStatus status = function(&context);
    return object("status", status, "outputs", each(context.outputs.tensors, describe_output), "errors", known().errors);
}

Raw tile(const gert::OpImplRegisterV2& functions, gert::ComputeNodeInfo node)
{
    if (!functions.tiling) return {"null"};
    ge::graphStatus status = ge::GRAPH_SUCCESS;
    if (functions.parse) {
        node.compile_info = functions.new_compile_info();
        gert::TilingParseContext context{node};
        status = functions.parse(&context);
    }
    gert::TilingContext context{node};
    if (status == ge::GRAPH_SUCCESS) status = functions.tiling(&context);
    auto bytes = static_cast<const uint8_t*>(context.data.GetData());
    return object("status", status, "key", context.key, "blocks", context.blocks, "schedule_mode", context.schedule_mode,
                  "workspaces", std::vector(context.workspaces, context.workspaces + context.workspace_count),
                  "data", std::vector(bytes, bytes + std::min(context.data.GetDataSize(), context.data.GetCapacity())),
                  "errors", known().errors);
}

Raw answer(const std::string& step, Request request)
{
    if (step == "describe") return describe_all();
    gert::ComputeNodeInfo node = request.node();
    const gert::OpImplRegisterV2& functions = known().definitions[node.name]()->ascemu_core.functions;
    if (step == "types") return infer(functions.infer_type, node);
    if (step == "shapes") return infer(functions.infer_shape, node);
    return tile(functions, node);
}

}  // namespace

bool define(const char* name, ops::OpDef* (*make)()) { return known().definitions[name] = make; }

bool register_class(const char* op, const char* name, void (*describe)())
{
    known().registered[op] = {name, describe};
    return true;
}

void describe_class(const char* name, const std::vector<Field>& fields)
{
    if (std::ranges::count(known().class_names, name)) return;
    known().class_names.push_back(name);
    auto described = each(fields, [](const Field& it) {
        if (it.describe_type) it.describe_type();
        return object("type", std::string(it.type), "name", std::string(it.name), "count", it.count);
    });
    known().classes.push_back(object("name", std::string(name), "fields", described));
}

void log_error(const char* file, int line, const char* format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    known().errors.push_back(object("file", std::string(file), "line", line, "text", std::string(text)));
}

}  // namespace ascemu

gert::OpImplRegisterV2& gert::OpImplRegisterV2::of(const std::string& name) { return ascemu::known().functions[name]; }

int main(int, char** arguments)
{
    std::string text = ascemu::answer(arguments[1], {std::ifstream(arguments[2], std::ios::binary)}).text;
    return !(std::ofstream(arguments[3]) << text << std::flush);
}
