// Vector functions. Their scalar code runs here, and the instructions on registers that it reaches make a trace. Each
// trace is described to the emulator once, and then issued by its number. running/functions.py reads them.
#include <string.h>

#include <algorithm>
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
// Only the first `traced` words count. It grows ahead of them, which saves a check for each word.
auto& trace = *new std::vector<uint64_t>;
size_t traced = 0;

const Plan& plan_of(const char* mnemonic, const Operand* operands, int count, const Stack& stack)
{
    static auto& sites = *new Numbering;
    static auto& plans = *new std::vector<Plan>;
    uint64_t words[MOST_OPERANDS + 1];
    for (int i = 0; i < count; ++i) words[i] = operands[i].tag | (operands[i].tag == CHOICE ? operands[i].bits << 8 : 0);
    words[count] = (uint64_t)mnemonic;
    Words key(words, count + 1);
    if (uint32_t known = sites.find(key, stack.words()); known != Numbering::NONE) return plans[known];
    if (is_on_trial()) end_trial();
    sites.add(key, stack.words());
    Plan& plan = plans.emplace_back();
    consult(LANE_SITE, {uint64_t(count)}, std::string(bytes_of(key.first(count))) + mnemonic, stack, &plan, sizeof plan);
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
    if (trace.size() < traced + 1 + count) trace.resize(traced + 512);
    uint64_t* word = &trace[traced];
    traced += 1 + count;
    *word++ = plan.number;
    for (int i = 0; i < count; ++i) {
        if (!is_register(operands[i].tag)) {
            word[i] = operands[i].bits;
            continue;
        }
        auto& handle = *static_cast<Register*>(operands[i].variable);
        bool is_set = handle.function == function;
        uint32_t variable = uint32_t((uint64_t)&handle) ^ (is_set ? handle.birth : plan.number) << 20;
        word[i] = uint64_t(variable) << 32 | (is_set ? handle.value : 0);
    }
    // A value is named after the instruction and the operand that made it.
    for (uint64_t outputs = plan.outputs; outputs; outputs &= outputs - 1) {
        int i = std::countr_zero(outputs);
        auto& handle = *static_cast<Register*>(operands[i].variable);
        uint32_t birth = handle.function == function ? handle.birth : plan.number;
        handle = {function, uint32_t(instructions * MOST_OPERANDS + i), birth};
    }
    if (plan.advanced) advance(plan, operands);
    if (plan.is_fence) is_fenced = true, forget_pages();
}

uint64_t number_of_trace()
{
    static auto& traces = *new Numbering;
    static auto& numbers = *new std::vector<uint64_t>;
    Words words(trace.data(), traced);
    if (uint32_t known = traces.find(words); known != Numbering::NONE) return numbers[known];
    if (is_on_trial()) return 0;
    if (traces.bytes() > MOST_KEPT_BYTES) traces.clear(), numbers.clear();
    traces.add(words);
    consult(LANE_TRACE, {}, bytes_of(words), {}, &numbers.emplace_back(), sizeof(uint64_t));
    return numbers.back();
}

}  // namespace

void open(const void* frame)
{
    if (!on_core) refuse("a vector function runs only on a core, but the host program called it");
    settle();
    if (depth++) return;
    ++function, instructions = 0, spent_before = spent, opening = walk(frame);
    traced = 0;
    trace.reserve(1 << 16);  // pages cost nothing until they are used, but much in each copy as it grows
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

bool takes(const char* name, const Arg* args, int count, const Stack& stack)
{
    if (!depth) return false;
    std::string_view mnemonic = name;
    if (mnemonic != "ld.ub" && mnemonic != "st.ub") {
        // The vendor's compiler moves such reads out of the function, and the rest are ours.
        for (auto start : {"ld.gm", "get_", "printf", "assert", "trap", "dump."}) {
            if (mnemonic.starts_with(start) && mnemonic != "get_buf") return false;
        }
        refuse("%s cannot stand inside a vector function", name);
    }
    Operand operands[2];
    for (int i = 0; i < count; ++i) operands[i] = {args[i].bits, nullptr, args[i].tag, 0};
    add(name, operands, count, stack);
    return true;
}

std::string_view trace_to_rehearse() { return is_fenced ? bytes_of({trace.data(), traced}) : ""; }

}  // namespace ascemu::lanes
