// Device memory under a SIMT function. The emulator shares each tensor that the threads come to, and UB, as a file.
// They then work on it in place, and the hooks only log what they do. The emulator checks the log afterwards.
#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <unordered_map>
#include <vector>

#include "internal.h"

namespace ascemu::simt {
namespace {

constexpr size_t MOST_ROWS = 1 << 26, MOST_MAPPINGS = 4096, STACK_MARGIN = 32 << 10;

// As emu/threads/log.py has it.
struct Row {
    uint64_t address;
    uint32_t line, thread, phase, meeting;

    bool operator==(const Row&) const = default;
};

struct Span {
    uint64_t start = 0, size = 0;

    bool holds(uint64_t address) const { return address - start < size; }
};

struct Line {
    uint64_t key = 0;
    uint32_t number = 0;
    Span mapped;  // where it last went
    bool is_unheeded = false;
};

// A thread's last volatile load, and how many writes there had been by then.
struct Poll {
    Row row = {~0ull};
    uint64_t writes = 0;

    bool operator==(const Poll&) const = default;
};

struct Memory {
    std::vector<Row> log;
    std::vector<Span> mappings, arrays;
    std::unordered_map<uint64_t, Line> lines;
    Line* recent[256] = {};
    Poll last_polls[MOST_THREADS];
    Line* last_atomics[MOST_THREADS] = {};
    uint64_t writes = 0, used = 0, dynamic = -1;
    uint64_t claimed = 0;  // the end of what allocators have handed out
};

Memory& memory()
{
    static auto& state = *new Memory;
    return state;
}

Line& line_of(uint64_t key, uint64_t size, uint8_t kind, bool is_local, auto stack)
{
    key = (key * 31 + (size << 9 | kind << 1 | is_local)) * 0x9e3779b97f4a7c15;
    Line*& recent = memory().recent[key >> 56];
    if (recent && recent->key == key) return *recent;
    auto [found, is_new] = memory().lines.try_emplace(key, Line{key, uint32_t(memory().lines.size()), {}});
    if (is_new) send(THREAD_LINE, {kind, size, is_local}, {}, stack());
    return *(recent = &found->second);
}

Stack stack_of(const Trace& at)
{
    Stack stack;
    for (int level = at.depth; level--;) stack.frames[stack.depth++] = at.code[level];
    return stack;
}

// Calls `act(return address, frame of the caller)` from the inside out.
void for_frames(const void* frame, auto act)
{
    auto at = static_cast<const uint64_t*>(frame);
    for (int depth = 0; depth < MAX_DEPTH && at[0] > (uint64_t)at && at[0] < (uint64_t)kernel_frame; ++depth) {
        act(at[1], (const void*)at[0]);
        at = reinterpret_cast<const uint64_t*>(at[0]);
    }
}

Span mapping_of(uint64_t address)
{
    for (Span span : memory().mappings) {
        if (span.holds(address)) return span;
    }
    if (memory().mappings.size() == MOST_MAPPINGS) abandon();  // the log has the wild accesses behind this
    send(THREAD_MAP, {address});
    Span span;
    int file = receive_with_file(&span, sizeof span);
    // Outside all tensors there is a page of our own, so that the threads can go on.
    int flags = MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    open_addresses(span.start, span.size);  // which also claims the pieces around it
    if (mmap((void*)span.start, span.size, PROT_READ | PROT_WRITE, flags, file, 0) == MAP_FAILED) {
        refuse("cannot map device memory for the threads");
    }
    if (file >= 0) close(file);
    memory().mappings.push_back(span);
    return span;
}

}  // namespace

int receive_with_file(void* bytes, size_t size)
{
    flush();
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    iovec data = {bytes, size};
    msghdr message = {nullptr, 0, &data, 1, control, sizeof control, 0};
    ssize_t got;
    while ((got = recvmsg(channel, &message, MSG_WAITALL)) < 0 && errno == EINTR) {
    }
    if (got != ssize_t(size)) _exit(1);
    return CMSG_FIRSTHDR(&message) ? *reinterpret_cast<int*>(CMSG_DATA(CMSG_FIRSTHDR(&message))) : -1;
}

Trace trace(const void* frame)
{
    Trace at = {};
    for_frames(frame, [&](uint64_t code, const void* caller) {
        at.code[at.depth] = code, at.frames[at.depth++] = caller;
    });
    std::reverse(at.code, at.code + at.depth), std::reverse(at.frames, at.frames + at.depth);
    return at;
}

uint64_t line_at(const Trace& at)
{
    return line_of(hash_of(at.code, at.code + at.depth), 0, 0, false, [&] { return stack_of(at); }).number;
}

void map_around(uint64_t address) { mapping_of(address); }

void access(uint64_t address, uint64_t size, uint8_t kind, const void* frame)
{
    Memory& state = memory();
    bool is_local = in_ub(address);
    if (kind & ATOMIC && (!size || !(is_local || in_gm(address)))) return;
    if ((uint64_t)frame < (uint64_t)position.stack + STACK_MARGIN) refuse("a thread has overflowed its stack");
    uint64_t key = 0;
    for_frames(frame, [&](uint64_t code, const void*) { key = (key ^ code) * 0x100000001b3 + (key >> 29); });
    Line& line = line_of(key, size, kind, is_local, [&] { return stack_of(trace(frame)); });
    uint64_t window = is_local ? UB_WINDOW : GM_WINDOW;
    Row row = {address - window, line.number, position.thread, position.phase, position.meeting};
    bool is_poll = kind & READS && kind & VOLATILE;
    if (is_poll) {
        polled();
        row.meeting = position.meeting;
        Poll poll = {row, state.writes};
        if (std::exchange(state.last_polls[row.thread], poll) == poll) return;  // a spin is logged once for each write
    } else if ((kind & ATOMIC) == WRITES) {
        on_write();
    } else if ((kind & ATOMIC) == ATOMIC) {
        state.last_atomics[row.thread] = &line;
    }
    state.writes += bool(kind & WRITES);
    if (state.log.size() == MOST_ROWS) refuse("a SIMT function may make %zu accesses in a block here", MOST_ROWS);
    state.log.push_back(row);
    if (!size || (line.mapped.holds(address) && line.mapped.holds(address + size - 1))) return;
    for (uint64_t at = address; at < address + size; at = line.mapped.start + line.mapped.size) {
        line.mapped = mapping_of(at);
    }
}

void note(const volatile void* address, size_t size, uint8_t kind)
{
    if (!is_running) refuse("this call belongs in a SIMT function");
    access((uint64_t)address, size, kind, __builtin_frame_address(0));
}

void copy(volatile void* to, const volatile void* from, size_t size)
{
    note(from, size, READS | PACKED), note(to, size, WRITES | PACKED);
    __real_memcpy((void*)to, (const void*)from, size);
}

void check_reach(const volatile void* base, const volatile void* element, size_t size)
{
    if (!is_running || !in_ub((uint64_t)base)) return;
    uint64_t from = (uint64_t)base - UB_WINDOW, first = (uint64_t)element - UB_WINDOW;
    Span left;
    Where declared = 0;
    bool fits = false, is_in_array = false;
    auto consider = [&](uint64_t address, uint64_t bytes, Where where) {
        Span span = {address, bytes};
        if (!span.holds(from)) return;
        fits |= span.holds(first) && span.holds(first + size - 1);
        left = span, declared = where;
    };
    for (Span array : memory().arrays) consider(array.start, array.size, 0), is_in_array |= array.holds(first + size - 1);
    if (!fits) for_ub_buffers(std::ref(consider));
    if (fits || !left.size || (shape.is_pure && !is_in_array)) return;  // the log shows the last of these
    long long low = first - left.start;
    report({.code = declared ? "suspicious-operand" : "out-of-bounds",
            .is_error = !declared,
            .help = "it touches what lies next in UB; check the index against the size that was allocated",
            .earlier = declared,
            .earlier_note = "the buffer gets its size here"},
           "thread %u reaches bytes %lld to %lld of its pointer's %s, which has %lu bytes", position.thread, low,
           low + size - 1, declared ? "buffer" : "array", left.size);
}

void unheeded()
{
    Line* line = is_running ? std::exchange(memory().last_atomics[position.thread], nullptr) : nullptr;
    if (line && !std::exchange(line->is_unheeded, true)) send(THREAD_UNHEEDED, {line->number});
}

void fence(uint8_t kind) { note(nullptr, 0, kind); }

void send_log(uint64_t work, bool is_aborted)
{
    Memory& state = memory();
    auto bytes = [](auto& all) { return std::string_view((const char*)all.data(), all.size() * sizeof all[0]); };
    send(THREAD_ARRAYS, {}, bytes(state.arrays));
    send(THREAD_LOG, {work, is_aborted}, bytes(state.log));
    flush();
    for (Span span : state.mappings) {
        mmap((void*)span.start, span.size, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    state.log.clear(), state.mappings.clear(), state.lines.clear();
    ++state.writes;  // no poll of the next function repeats one of this
    std::fill(state.last_atomics, std::end(state.last_atomics), nullptr);
    std::fill(state.recent, std::end(state.recent), nullptr);
}

// The chip has the dynamic array after all static ones, whose number is known here only once they have been declared.
// So it goes wherever it is first named. In a pure kernel a gap follows each array, which makes an overrun show.
uint64_t place_array(uint64_t size, uint64_t alignment)
{
    Memory& state = memory();
    if (!size && state.dynamic != ~0ull) return state.dynamic;
    uint64_t address = (std::max(state.used, size ? state.claimed : 0) + alignment - 1) / alignment * alignment;
    if (!size && (shape.dynamic_bytes || !on_core)) state.dynamic = address, size = shape.dynamic_bytes;
    state.arrays.push_back({address, size});
    if (!shape.is_pure && !is_running) declare(UB, address, (size + alignment - 1) / alignment * alignment);
    state.used = address + size + (shape.is_pure ? alignment : 0);
    return address;
}

// An `extern` array outside all functions was placed before the launch gave its size.
void start_arrays()
{
    for (Span& array : memory().arrays) {
        if (array.start != memory().dynamic || array.size) continue;
        if (shape.dynamic_bytes && memory().used > array.start) refuse("declare the dynamic array after the others");
        array.size = shape.dynamic_bytes, memory().used += array.size + (shape.is_pure ? 32 : 0);
    }
}

}  // namespace ascemu::simt

// On the chip the allocators begin past all static arrays. Here those come one by one, so each avoids the other.
uint32_t ascemu::claim_ub(uint32_t address, uint32_t size)
{
    simt::Memory& state = simt::memory();
    for (simt::Span array : state.arrays) {
        uint64_t end = array.start + array.size;
        if (array.start != state.dynamic && array.start < uint64_t(address) + size && address < end) address = (end + 31) / 32 * 32;
    }
    state.claimed = std::max(state.claimed, uint64_t(address) + size);
    return address;
}
