// Logs and checks. Errors are kept, to say why a tiling failed; the other levels are dropped.
#pragma once
#include <string>

namespace ascemu {
void log_error(const char* file, int line, const char* format, ...);
}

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
