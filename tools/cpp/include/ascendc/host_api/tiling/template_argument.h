// Tiling keys that stand for a kernel's template arguments. The host packs them into the key. In a kernel's build the
// declarations become strings, from which operators/templates.py unpacks the key again.
#pragma once
#include <stdint.h>

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#ifdef ASCENDC_TPL_KERNEL

#define ASCEMU_TPL_TEXT(...) #__VA_ARGS__
#define ASCENDC_TPL_ARGS_DECL(op, ...) static_assert(true, ASCEMU_TPL_TEXT(ascemu_declared __VA_ARGS__));
#define ASCENDC_TPL_SEL(...) static_assert(true, ASCEMU_TPL_TEXT(ascemu_selected __VA_ARGS__));
#define ASCENDC_TPL_ARGS_SEL(...) ; __VA_ARGS__
#define ASCENDC_TPL_INPUT(index) any
#define ASCENDC_TPL_OUTPUT(index) any
// Each parameter is `@ sort, name, width, values`.
#define ASCENDC_TPL_UINT_DECL(name, width, ...) @ listed, name, width, __VA_ARGS__
#define ASCENDC_TPL_BOOL_DECL(name, ...) @ plain, name, 1, __VA_ARGS__
#define ASCENDC_TPL_DTYPE_DECL(name, ...) @ plain, name, 8, __VA_ARGS__
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) @ type, name, 8, __VA_ARGS__
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) @ kind, name, 8, __VA_ARGS__
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCENDC_TPL_UINT_DECL(name, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ASCENDC_TPL_KERNEL_TYPE_DECL(, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(name, ...) @ struct, name, 0
#define ASCENDC_TPL_DETERMINISTIC_SEL(...)

#else
#include <algorithm>
#include <vector>

enum {
    C_DT_FLOAT, C_DT_FLOAT16, C_DT_INT8, C_DT_INT32, C_DT_UINT8, C_DT_INT16 = 6, C_DT_UINT16, C_DT_UINT32, C_DT_INT64,
    C_DT_UINT64, C_DT_DOUBLE, C_DT_BOOL, C_DT_COMPLEX64 = 16, C_DT_BF16 = 27,
};
constexpr uint64_t INVALID_TILING_KEY = ~uint64_t(0);

namespace ascemu {

struct TemplateParameter {
    int width;
    std::vector<uint64_t> listed;  // if it has any, the key holds a value's place among them
};

// `how` is followed by the values; or by a count of ranges, their ends, and for a mix more values.
inline std::vector<uint64_t> listed_values(uint64_t how, const std::vector<uint64_t>& given)
{
    if (how == ASCENDC_TPL_UI_LIST) return given;
    std::vector<uint64_t> values;
    for (size_t range = 0; range < given[0]; ++range) {
        for (uint64_t value = given[1 + 2 * range]; value <= given[2 + 2 * range]; ++value) values.push_back(value);
    }
    values.insert(values.end(), given.begin() + 1 + 2 * given[0], given.end());
    return values;
}

std::vector<uint64_t> as_words(auto... values) { return {uint64_t(values)...}; }

inline uint64_t packed_key(const std::vector<TemplateParameter>& parameters, const std::vector<uint64_t>& values)
{
    uint64_t key = 0, shift = 0;
    for (size_t i = 0; i < parameters.size() && i < values.size(); shift += parameters[i++].width) {
        const auto& listed = parameters[i].listed;
        auto found = std::find(listed.begin(), listed.end(), values[i]);
        if (!listed.empty() && found == listed.end()) return INVALID_TILING_KEY;
        key |= (listed.empty() ? values[i] : found - listed.begin()) << shift;
    }
    return key;
}

}  // namespace ascemu

#define ASCENDC_TPL_ARGS_DECL(op, ...) static const std::vector<::ascemu::TemplateParameter> ascemu_declared{__VA_ARGS__};
#define ASCENDC_TPL_UINT_DECL(name, width, how, ...) {width, ::ascemu::listed_values(how, {__VA_ARGS__})}
#define ASCENDC_TPL_BOOL_DECL(...) ::ascemu::TemplateParameter{1}
#define ASCENDC_TPL_DTYPE_DECL(...) ::ascemu::TemplateParameter{8}
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ::ascemu::packed_key(ascemu_declared, ::ascemu::as_words(__VA_ARGS__))
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
