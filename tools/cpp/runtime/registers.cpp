// Vector functions. Their scalar code runs here, and the instructions on registers that it reaches make a trace. Each
// trace is described to the emulator once, and then issued by its number. running/functions.py reads them.
#include <string.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "ascemu/a5/register_calls.h"
#include "internal.h"

namespace ascemu::lanes {
namespace {

constexpr size_t MOST_OPERANDS = 16, MOST_INSTRUCTIONS = 1'000'000, MOST_KEPT_BYTES = 64 << 20;

// What the emulator knows of a site, from the instruction's definition. Operands are counted from 1; 0 is none.
struct Plan {
    uint64_t number, outputs, is_fence, advanced, by;
    int64_t unit, mask, fixed;
};

int depth = 0;
uint32_t function = 0, instructions = 0;
uint64_t spent_before;
bool is_fenced = false;
Stack opening;
auto& trace = *new std::vector<uint64_t>;

std::string_view bytes_of(const uint64_t* words, size_t count) { return {(const char*)words, 8 * count}; }

struct AnyText : std::hash<std::string_view> {
    using is_transparent = void;
};
template <class T>
using ByBytes = std::unordered_map<std::string, T, AnyText, std::equal_to<>>;

const Plan& plan_of(const char* mnemonic, const Operand* operands, int count, const Stack& stack)
{
    static auto& plans = *new ByBytes<Plan>;
    uint64_t key[1 + MOST_OPERANDS + MAX_FRAMES];
    for (int i = 0; i < count; ++i) key[i] = operands[i].tag | (operands[i].tag == CHOICE ? operands[i].bits << 8 : 0);
    key[count] = (uint64_t)mnemonic;
    std::copy_n(stack.frames, stack.depth, key + count + 1);
    std::string_view whole = bytes_of(key, count + 1 + stack.depth);
    if (auto known = plans.find(whole); known != plans.end()) return known->second;
    if (is_on_trial()) end_trial();
    send(LANE_SITE, {uint64_t(count)}, std::string(bytes_of(key, count)) + mnemonic, stack);
    Plan& plan = plans[std::string(whole)];
    receive(&plan, sizeof plan);
    return plan;
}

bool is_register(uint8_t tag) { return !(tag & POINTER) && (tag & VECTOR || tag == PREDICATE || tag == UNALIGNED); }

void advance(const Plan& plan, const Operand* operands)
{
    const Operand& changed = operands[plan.advanced - 1];
    int64_t by = plan.by ? int32_t(operands[plan.by - 1].bits) : 0;
    int64_t value = changed.bits + (by & plan.mask) * plan.unit + plan.fixed;
    if (!(changed.tag & POINTER)) value = std::max<int64_t>(value, 0);
    if (changed.variable) __real_memcpy(changed.variable, &value, changed.size);
}

void add(const char* mnemonic, const Operand* operands, int count, const Stack& stack)
{
    if (count > int(MOST_OPERANDS)) refuse("%s has too many arguments", mnemonic);
    if (++instructions > MOST_INSTRUCTIONS) refuse("a vector function may run %zu instructions", MOST_INSTRUCTIONS);
    const Plan& plan = plan_of(mnemonic, operands, count, stack);
    trace.push_back(plan.number);
    for (int i = 0; i < count; ++i) {
        if (!is_register(operands[i].tag)) {
            trace.push_back(operands[i].bits);
            continue;
        }
        auto& handle = *static_cast<Register*>(operands[i].variable);
        bool is_set = handle.function == function;
        uint32_t variable = uint32_t((uint64_t)&handle) ^ (is_set ? handle.birth : plan.number) << 20;
        trace.push_back(uint64_t(variable) << 32 | (is_set ? handle.value : 0));
    }
    // A value is named after the instruction and the operand that made it.
    for (int i = 0; i < count; ++i) {
        if (!(plan.outputs >> i & 1)) continue;
        auto& handle = *static_cast<Register*>(operands[i].variable);
        uint32_t birth = handle.function == function ? handle.birth : plan.number;
        handle = {function, uint32_t(instructions * MOST_OPERANDS + i), birth};
    }
    if (plan.advanced) advance(plan, operands);
    if (plan.is_fence) is_fenced = true, forget_pages();
}

uint64_t number_of_trace()
{
    static auto& numbers = *new ByBytes<uint64_t>;
    static size_t kept = 0;
    std::string_view words = bytes_of(trace.data(), trace.size());
    if (auto known = numbers.find(words); known != numbers.end()) return known->second;
    if (is_on_trial()) return 0;
    if ((kept += words.size()) > MOST_KEPT_BYTES) numbers.clear(), kept = 0;
    send(LANE_TRACE, {}, words);
    return numbers[std::string(words)] = receive_word();
}

}  // namespace

void open(const void* frame)
{
    if (!on_core) refuse("a vector function runs only on a core, but the host program called it");
    settle();
    if (depth++) return;
    ++function, instructions = 0, spent_before = spent, opening = walk(frame);
    trace.clear();
}

void close()
{
    settle();
    if (--depth) return;
    is_fenced = false, spent = spent_before;
    forget_pages();
    Arg number = number_of_trace();
    emit("vf", &number, 1, marks, opening);
}

void record(const char* mnemonic, const Operand* operands, int count)
{
    if (!depth) refuse("%s works on registers, so it can stand only in __VEC_SCOPE__ or a __simd_vf__ function", mnemonic);
    settle();
    add(mnemonic, operands, count, walk(__builtin_frame_address(0)));
}

bool takes(std::string_view mnemonic, const Arg* args, int count, const Stack& stack)
{
    if (!depth) return false;
    if (mnemonic != "ld.ub" && mnemonic != "st.ub") {
        // The vendor's compiler moves such reads out of the function, and the rest are ours.
        for (auto start : {"ld.gm", "get_", "printf", "assert", "trap", "dump."}) {
            if (mnemonic.starts_with(start) && mnemonic != "get_buf") return false;
        }
        refuse("%s cannot stand inside a vector function", mnemonic.data());
    }
    Operand operands[2];
    for (int i = 0; i < count; ++i) operands[i] = {args[i].bits, nullptr, args[i].tag, 0};
    add(mnemonic.data(), operands, count, stack);
    return true;
}

std::string_view trace_to_rehearse() { return is_fenced ? bytes_of(trace.data(), trace.size()) : ""; }

}  // namespace ascemu::lanes
