// Findings that libraries of kernel code report.
#include <stdarg.h>
#include <stdio.h>

#include <set>
#include <string>
#include <tuple>

#include "internal.h"

namespace ascemu {
namespace {

Numbering& stacks()
{
    static auto& all = *new Numbering;
    return all;
}

Where where(const Stack& stack)
{
    uint32_t number = stacks().find(stack.words());
    return 1 + (number == Numbering::NONE ? stacks().add(stack.words()) : number);
}

}  // namespace

Where here() { return where(walk(__builtin_frame_address(0))); }

void lack(const char* call, const char* reason, std::initializer_list<uint64_t> having)
{
    static auto& reported = *new std::set<std::pair<std::string, Where>>;
    if (!on_core) refuse("%s runs only on a core, but the host program called it", call);
    Stack stack = walk(__builtin_frame_address(0));
    if (reported.emplace(call, where(stack)).second) send(LACKING, having, std::string(call) + '\0' + reason, stack);
}

void report(const Finding& finding, const char* format, ...)
{
    static auto& reported = *new std::set<std::tuple<std::string_view, Where, Where>>;
    if (!on_core) return;
    Stack stack = walk(__builtin_frame_address(0));
    if (!reported.emplace(finding.code, where(stack), finding.earlier).second) return;
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    std::string data(finding.earlier ? bytes_of(stacks().key(finding.earlier - 1)) : "");
    uint64_t depth = data.size() / 8;
    const char* texts[] = {finding.code, message, finding.help, finding.note, finding.earlier_note};
    for (const char* text : texts) data.append(text).push_back('\0');
    send(FINDING, {finding.is_error, depth}, data, stack);
}

}  // namespace ascemu
