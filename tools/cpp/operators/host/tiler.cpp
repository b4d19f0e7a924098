// The main function of an operator's host code: `tiler STEP REQUEST ANSWER SECONDS`. tiler.py writes the request, in
// 64-bit words and counted strings, and reads the answer, which is JSON.
#include <sys/time.h>

#include <fstream>

#include "definition.cpp"
#include "words.cpp"

namespace ascemu {
namespace {

// The tiling classes that were given a buffer of their own, by their address and size.
std::map<std::pair<const void*, size_t>, void*>& kept_in()
{
    static auto& buffers = *new std::remove_reference_t<decltype(kept_in())>;  // it outlives static classes
    return buffers;
}

// By attribute, way and line, so that a loop adds each once.
std::map<std::tuple<size_t, const char*, uint32_t>, Raw> attribute_reads;

Raw describe_reads()
{
    return {json(each(attribute_reads, [](const auto& read) { return read.second; }))};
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
        // The zeros are for operators that read a Bool as an int.
        for (int64_t count = word(); count--;) it.attributes.values.push_back(text().append(8, 0));
        return it;
    }
};

Raw describe_output(const gert::Tensor& it)
{
    const gert::Shape& shape = it.GetOriginShape();
    std::vector sizes(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
    return object("type", it.type, "shape", shape.ascemu_is_blank ? std::vector{ge::UNKNOWN_DIM_NUM} : sizes);
}

// Null if the operator has no such function.
template <class Context>
Raw infer(ge::graphStatus (*function)(Context*), const gert::ComputeNodeInfo& node)
{
    if (!function) return {"null"};
    Context context{node};
    for (gert::Tensor& output : context.outputs.tensors) output.shape.MutableOriginShape().ascemu_is_blank = true;
    ge::graphStatus status = function(&context);
    return object("status", status, "outputs", each(context.outputs.tensors, describe_output), "errors", errors(),
                  "reads", describe_reads());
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
    for (auto [data, buffer] : std::exchange(kept_in(), {})) memcpy(buffer, data.first, data.second);
    auto bytes = static_cast<const uint8_t*>(context.data.GetData());
    return object("status", status, "key", context.key, "blocks", context.blocks, "schedule_mode", context.schedule_mode,
                  "workspaces", std::vector(context.workspaces, context.workspaces + context.workspace_count),
                  "data", std::vector(bytes, bytes + std::min(context.data.GetDataSize(), context.data.GetCapacity())),
                  "errors", errors(), "reads", describe_reads());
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

void keep_in(const void* data, size_t size, void* buffer) { kept_in()[{data, size}] = buffer; }

void write_back(const void* data, size_t size)
{
    if (auto kept = kept_in().extract({data, size})) memcpy(kept.mapped(), data, size);
}

}  // namespace ascemu

void gert::RuntimeAttrs::note(const AttributeRead& it)
{
    ascemu::attribute_reads[{it.index, it.as, it.at.line()}] =
        ascemu::object("index", it.index, "as", it.as, "file", it.at.file_name(), "line", it.at.line());
}

int main(int, char** arguments)
{
    itimerval limit = {{}, {atoi(arguments[4]), 0}};  // of its own computing, after which SIGPROF ends it
    setitimer(ITIMER_PROF, &limit, nullptr);
    std::string text = ascemu::answer(arguments[1], {std::ifstream(arguments[2], std::ios::binary)}).text;
    return !(std::ofstream(arguments[3]) << text << std::flush);
}
