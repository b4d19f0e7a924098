// Logs and checks. Errors are kept, to say why a tiling failed; the other levels are dropped.
#pragma once
#include <inttypes.h>

#include <string>

namespace ascemu {
void log_error(const char* file, int line, const char* format, ...);

inline const char* text_of(const char* text) { return text; }
inline const char* text_of(const std::string& text) { return text.c_str(); }

void log_texts(const char* file, int line, const char* format, const auto&... texts)
{
    log_error(file, line, format, text_of(texts)...);
}
}  // namespace ascemu

#define OP_LOGE(who, ...) ::ascemu::log_error(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OPS_LOG_E OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define OP_LOGD(...) ((void)0)
#define OP_LOGI OP_LOGD
#define OP_LOGW OP_LOGD
#define OP_EVENT OP_LOGD
#define OPS_LOG_D OP_LOGD
#define OPS_LOG_I OP_LOGD
#define OPS_LOG_W OP_LOGD

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (0)
#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_ERR_IF OP_CHECK_IF
#define OP_LOGE_IF(condition, status, who, ...) OP_CHECK_IF(condition, OP_LOGE(who, __VA_ARGS__), return status)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT

// Each names a parameter and what it has, and ends with what it should have or with a reason.
#define ASCEMU_LOG_TEXTS(...) ::ascemu::log_texts(__FILE__, __LINE__, __VA_ARGS__)
#define ASCEMU_EXPECTED(what, who, ...) ASCEMU_LOG_TEXTS("%s has the " what " %s, but needs %s", __VA_ARGS__)
#define ASCEMU_BECAUSE(what, who, ...) ASCEMU_LOG_TEXTS("%s has the " what " %s: %s", __VA_ARGS__)
#define ASCEMU_ALL_BECAUSE(what, who, ...) ASCEMU_LOG_TEXTS("%s have the " what " %s: %s", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCEMU_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCEMU_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCEMU_ALL_BECAUSE("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCEMU_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) ASCEMU_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) ASCEMU_ALL_BECAUSE("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) ASCEMU_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) ASCEMU_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) ASCEMU_ALL_BECAUSE("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCEMU_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) ASCEMU_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) ASCEMU_ALL_BECAUSE("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCEMU_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCEMU_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCEMU_ALL_BECAUSE("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCEMU_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCEMU_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) ASCEMU_ALL_BECAUSE("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) ASCEMU_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) ASCEMU_ALL_BECAUSE("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) ASCEMU_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) ASCEMU_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) ASCEMU_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, ...) ASCEMU_LOG_TEXTS("%s is invalid: %s", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(who, name) ASCEMU_LOG_TEXTS("%s is missing", name)
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(who, index, ...) \
    OP_LOGE_FOR_INVALID_SHAPE(who, "input " + std::to_string(index), __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(who, index, ...) \
    OP_LOGE_FOR_INVALID_SHAPESIZE(who, "input " + std::to_string(index), __VA_ARGS__)
