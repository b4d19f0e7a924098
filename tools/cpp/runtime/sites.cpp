// Instructions. A site is a call stack with a mnemonic and argument types, and a call is a site with its arguments.
// Each is described to the emulator once and numbered, so that a loop sends little more than numbers.
#include <execinfo.h>
#include <string.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "internal.h"

namespace ascemu {

uint8_t marks = 0;
const void* kernel_frame = nullptr;

// Fast, but only for code with frame pointers, as kernels are built.
Stack walk(const void* frame, uint64_t pc)
{
    Stack stack;
    int depth = 0;
    if (pc) stack.frames[depth++] = pc + 1;
    auto at = static_cast<const uint64_t*>(frame), top = static_cast<const uint64_t*>(kernel_frame);
    stack.variables = at + 2;
    if (top - at >= 1 << 24) top = at;  // it is on another stack
    while (at < top && depth < MAX_FRAMES) {
        stack.frames[depth++] = at[1];
        auto next = reinterpret_cast<const uint64_t*>(at[0]);
        if (next <= at) break;
        at = next;
    }
    stack.depth = depth;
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

namespace {

constexpr size_t MOST_CALLS = 4096, BATCH_SIZE = 512;

// Plain arrays, since a signal handler may have to send them.
struct {
    uint32_t heads[2 * BATCH_SIZE];
    uint64_t words[2 * BATCH_SIZE + 64];
    size_t calls = 0, varying = 0;
} batch;

uint64_t site_of(const char* mnemonic, const Arg* args, int count, uint8_t marks, const Stack& stack)
{
    static auto& sites = *new std::unordered_map<std::string, uint64_t>;
    std::string described;
    for (int i = 0; i < count; ++i) described += args[i].tag;
    described += mnemonic;
    std::string key = (described + '\0' + char(marks)).append(bytes_of(stack.words()));
    auto [site, is_new] = sites.try_emplace(key, sites.size());
    if (is_new) describe(SITE, {marks, uint64_t(count)}, described, stack);
    return site->second;
}

// What follows a call's words in its record: its texts, and the buffers that were handed out before it.
std::string tail_of(const Arg* args, int count)
{
    std::string tail;
    for (int i = 0; i < count; ++i) {
        if (args[i].tag == TEXT) tail += reinterpret_cast<const char*>(args[i].bits);
    }
    return tail.append(reinterpret_cast<const char*>(renewed().data()), sizeof(char16_t) * renewed().size());
}

}  // namespace

void send_batch()
{
    if (!batch.calls) return;
    size_t heads = 8 * batch.calls, words = 8 * batch.varying;
    uint64_t head[] = {BATCH, 8 + heads + words, std::exchange(batch.calls, 0)};
    put(head, sizeof head);
    put(batch.heads, heads);
    put(batch.words, words);
    batch.varying = 0;
}

uint64_t emit(const char* mnemonic, const Arg* args, int count, uint8_t marks, const Stack& stack, uint64_t varies)
{
    static auto& calls = *new Numbering;
    static auto& tails = *new std::unordered_map<std::string, uint64_t>;
    while (count && args[count - 1].tag == ABSENT) --count;
    if (lanes::takes(mnemonic, args, count, stack)) return marks & ANSWERED ? known_bytes(args[0].bits) : 0;
    if (is_on_trial()) return on_trial(mnemonic, args, count, stack);
    if (calls.size() == MOST_CALLS) send_batch(), calls.clear(), tails.clear();

    // The key has the call's words, then its tags, then four words for all else that tells it from others.
    const size_t tag_words = count / 8 + 1, size = count + tag_words + 4;
    uint64_t key[size], renewals = renewed().size();
    key[count + tag_words - 1] = 0;
    auto tags = reinterpret_cast<uint8_t*>(key + count);
    size_t varying = batch.varying;
    bool has_tail = renewals;
    for (int i = 0; i < count; ++i) {
        auto [word, tag] = args[i];
        bool is_global = tag & POINTER && in_gm(word);
        if (is_global && i == 1) note_source(word);
        if (tag == TEXT) word = strlen(reinterpret_cast<const char*>(word)), has_tail = true;
        if (is_global || varies >> i & 1) {
            uint64_t base = is_global ? GM_WINDOW : 0;
            batch.words[varying++] = std::exchange(word, base) - base;
            varies |= 1ull << i;
        }
        key[i] = word, tags[i] = tag;
    }
    key[size - 4] = (uint64_t)mnemonic, key[size - 3] = marks, key[size - 2] = varies;
    key[size - 1] = has_tail ? 1 + tails.try_emplace(tail_of(args, count), tails.size()).first->second : 0;
    uint32_t number = calls.find({key, size}, stack.words());
    if (number == Numbering::NONE) {
        number = calls.add({key, size}, stack.words());
        std::string described = std::string(bytes_of({key, size_t(count)})) + tail_of(args, count);
        describe(CALL, {number, site_of(mnemonic, args, count, marks, stack), varies, renewals}, described);
    }
    if (renewals) renewed().clear();

    batch.heads[2 * batch.calls] = number;
    batch.heads[2 * batch.calls + 1] = std::min<uint64_t>(std::exchange(spent, 0), UINT32_MAX);
    batch.calls += 1, batch.varying = varying;
    records = records + 1;
    if (batch.calls == BATCH_SIZE || varying >= 2 * BATCH_SIZE) send_batch();
    uint64_t value = marks & ANSWERED ? receive_word() : 0;
    bool is_doubted = marks & ANSWERED && marks & LOOK && receive_word();
    return is_doubted ? try_look(args, count, value, stack) : value;
}

static uint64_t intrinsic(const char* mnemonic, const Arg* args, int count, uint8_t marks, const void* frame)
{
    if (!on_core) refuse("%s runs only on a core, but the host program called it; launch the kernel with <<<>>>", mnemonic);
#ifdef ASCEMU_HAS_THREADS
    if (simt::is_running) return simt::run_intrinsic(mnemonic, args, count), 0;
#endif
    settle();
    forget_pages();
    check_scheduler(mnemonic);
    if (count > 1 && is_constant(args[1].bits) && std::string_view(mnemonic).starts_with("copy_gm_to_")) {
        std::vector<Arg> moved(args, args + count);
        moved[1].bits = table_in_gm(args[1].bits);
        return emit(mnemonic, moved.data(), count, marks, walk(frame));
    }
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
