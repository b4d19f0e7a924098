// Instructions. Each distinct call stack, with its mnemonic and argument types, is a site: described once, then numbered.
#include <execinfo.h>
#include <string.h>

#include <string>
#include <unordered_map>

#include "internal.h"

namespace ascemu {

uint8_t marks = 0;
const void* kernel_frame = nullptr;
static unsigned spent = 0;

void spend(unsigned cycles) { spent += cycles; }

// Fast, but only for code with frame pointers, as kernels are built.
Stack walk(const void* frame, uint64_t pc)
{
    Stack stack;
    if (pc) stack.frames[stack.depth++] = pc + 1;
    auto at = static_cast<const uint64_t*>(frame);
    stack.variables = at + 2;
    auto top = static_cast<const uint64_t*>(kernel_frame);
    while (at < top && top - at < 1 << 24 && stack.depth < MAX_FRAMES) {
        stack.frames[stack.depth++] = at[1];
        auto next = reinterpret_cast<const uint64_t*>(at[0]);
        if (next <= at) break;
        at = next;
    }
    return stack;
}

// Also passes through libraries and signal handlers.
Stack unwind(uint64_t pc)
{
    void* frames[MAX_FRAMES];
    Stack stack;
    stack.depth = backtrace(frames, MAX_FRAMES);
    for (int i = 0; i < stack.depth; ++i) stack.frames[i] = (uint64_t)frames[i] + ((uint64_t)frames[i] == pc);
    return stack;
}

uint64_t emit(const char* mnemonic, const Arg* args, int count, uint8_t marks, const Stack& stack)
{
    static auto& sites = *new std::unordered_map<std::string, uint64_t>;
    static auto& key = *new std::string;
    while (count && args[count - 1].tag == ABSENT) --count;

    key.clear();
    for (int i = 0; i < count; ++i) key += args[i].tag;
    key += mnemonic;
    size_t described = key.size();
    key += '\0';
    key += marks;
    key.append(reinterpret_cast<const char*>(&spent), sizeof spent);
    key.append(reinterpret_cast<const char*>(stack.frames), 8 * stack.depth);
    auto [site, is_new] = sites.try_emplace(key, FIRST_SITE + sites.size());
    if (is_new) send(SITE, {marks, spent, uint64_t(count)}, {key.data(), described}, stack);
    spent = 0;

    // A word for each argument, then the texts, whose words are their lengths.
    uint64_t record[2 + count] = {site->second, 8ull * count};
    for (int i = 0; i < count; ++i) {
        record[2 + i] = args[i].tag == TEXT ? strlen(reinterpret_cast<const char*>(args[i].bits)) : args[i].bits;
        if (args[i].tag == TEXT) record[1] += record[2 + i];
    }
    records = records + 1;
    put(record, sizeof record);
    for (int i = 0; i < count; ++i) {
        if (args[i].tag == TEXT) put(reinterpret_cast<const char*>(args[i].bits), record[2 + i]);
    }
    return marks & ANSWERED ? receive_word() : 0;
}

static uint64_t intrinsic(const char* mnemonic, const Arg* args, int count, uint8_t marks, const void* frame)
{
    if (!on_core) refuse("%s runs only on a core, but the host program called it; launch the kernel with <<<>>>", mnemonic);
    settle();
    forget_pages();
    return emit(mnemonic, args, count, marks, walk(frame));
}

void issue(const char* mnemonic, const Arg* args, int count)
{
    intrinsic(mnemonic, args, count, marks, __builtin_frame_address(0));
}

uint64_t ask(const char* mnemonic, const Arg* args, int count)
{
    return intrinsic(mnemonic, args, count, marks | ANSWERED, __builtin_frame_address(0));
}

}  // namespace ascemu
