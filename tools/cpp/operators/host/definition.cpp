// What a project's static constructors register: operators, their functions and tiling classes. Part of tiler.cpp.
#include "ascemu/operator/all.h"
#include "json.h"

namespace ascemu {
namespace {

// It is made on first use, since those constructors run in any order.
auto& known()
{
    static struct {
        std::map<std::string, ops::OpDef* (*)()> definitions;
        std::map<std::string, std::map<std::string, ops::OpAICoreConfig (*)()>> configs;
        std::map<std::string, gert::OpImplRegisterV2> functions;
        std::map<std::string, std::pair<std::string, void (*)()>> registered;
        std::set<std::string> class_names;
        std::vector<Raw> classes;
    } all;
    return all;
}

// The first of that name, made now if there is none.
template <class T>
T& named(std::deque<T>& items, const char* name)
{
    for (T& item : items) {
        if (item.name == name) return item;
    }
    items.emplace_back().name = name;
    return items.back();
}

Raw describe_facts(const Facts& facts)
{
    std::string text = "{\"name\":" + json(facts.name);
    for (auto& [key, value] : facts.values) text += ',' + json(key) + ':' + value;
    return {text + '}'};
}

Raw describe_config(const std::string& chip, const ops::OpAICoreConfig& it)
{
    return object("chip", chip, "settings", describe_facts(it.settings), "inputs", each(it.inputs, describe_facts),
                  "outputs", each(it.outputs, describe_facts));
}

Raw describe_operator(const std::string& name, ops::OpDef& it)
{
    for (auto& [chip, make] : known().configs[name]) it.AICore().configs.try_emplace(chip, make());
    auto configs = each(it.AICore().configs, [](auto& pair) { return describe_config(pair.first, pair.second); });
    return object("name", name, "common", describe_config("", it.ascemu_common), "configs", configs, "attributes",
                  each(it.ascemu_attributes, describe_facts), "depends_on", it.AICore().functions.depends_on);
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

}  // namespace

template <class T>
void Facts::note(const char* key, const T& value)
{
    values[key] = json(value);
}
template void Facts::note(const char*, const bool&);
template void Facts::note(const char*, const int64_t&);
template void Facts::note(const char*, const float&);
template void Facts::note(const char*, const char* const&);
template void Facts::note(const char*, const std::initializer_list<ge::DataType>&);
template void Facts::note(const char*, const std::initializer_list<ge::Format>&);
template void Facts::note(const char*, const std::vector<ge::DataType>&);
template void Facts::note(const char*, const std::vector<ge::Format>&);
template void Facts::note(const char*, const std::vector<bool>&);
template void Facts::note(const char*, const std::vector<int64_t>&);
template void Facts::note(const char*, const std::vector<float>&);
template void Facts::note(const char*, const std::vector<std::vector<int64_t>>&);

void Facts::note_text(const char* key, const char* text) { note(key, text); }

bool define(const char* name, ops::OpDef* (*make)()) { return known().definitions[name] = make; }

bool configure(const char* name, const char* chip, ops::OpAICoreConfig (*make)())
{
    return known().configs[name][chip] = make;
}

bool register_class(const char* op, const char* name, void (*describe)())
{
    known().registered[op] = {name, describe};
    return true;
}

void describe_class(const char* name, std::initializer_list<Field> fields)
{
    if (!known().class_names.insert(name).second) return;
    auto described = each(fields, [](const Field& it) {
        if (it.describe_type) it.describe_type();
        return object("type", it.type, "name", it.name, "count", it.count);
    });
    known().classes.push_back(object("name", name, "fields", described));
}

}  // namespace ascemu

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::of(const char* name) { return ascemu::known().functions[name]; }

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs)
{
    depends_on.insert(depends_on.end(), inputs);
    return *this;
}

}  // namespace gert

namespace ops {

OpParamDef& OpParamDef::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
OpParamDef& OpParamDef::InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values)
{
    note("initial", ascemu::each(values, [](auto& it) { return ascemu::Raw{ascemu::json(it.number)}; }));
    return *this;
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what)
{
    if (what == FollowType::ALL || what == FollowType::DTYPE) note("type_like", input);
    if (what == FollowType::ALL || what == FollowType::SHAPE) note("shape_like", input);
    return *this;
}

OpAICoreConfig::OpAICoreConfig(const char*) {}
OpAICoreConfig::OpAICoreConfig(const OpAICoreConfig&) = default;
OpAICoreConfig::~OpAICoreConfig() = default;
OpParamDef& OpAICoreConfig::Input(const char* name) { return ascemu::named(inputs, name); }
OpParamDef& OpAICoreConfig::Output(const char* name) { return ascemu::named(outputs, name); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* chip, const OpAICoreConfig& config)
{
    configs[chip] = config;
    return *this;
}

OpDef::OpDef(const char* name) : ascemu_core{gert::OpImplRegisterV2::of(name)} {}
OpDef::~OpDef() = default;
OpAttrDef& OpDef::Attr(const char* name) { return ascemu::named(ascemu_attributes, name); }

}  // namespace ops
