// Scalar accesses through device pointers. The emulator alone owns memory; the windows here are inaccessible.
//
// Kernels are built with -fsanitize=thread, which makes the compiler announce each access to a hook, and the hooks are
// ours. A load's hook reports it and opens the page, filled as this core would see it. A store's hook only takes note,
// because a struct copy announces its store before its load; the store then faults, which opens the page. The next
// hook or intrinsic sends the stored bytes and closes the pages. Structs that pass to or from a call are never
// announced: they just fault.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "internal.h"

namespace ascemu {
namespace {

struct Range {
    uint64_t address = 0, size = 0;
};

struct Page {
    uint64_t epoch = 0;
    bool is_contested = false;  // another core has written there, and nothing orders that before us
    std::vector<char> bytes;
};

// Between two intrinsics only this core's own stores change what it sees, races apart. So pages are fetched once.
uint64_t page_size, epoch = 1;
std::unordered_map<uint64_t, Page>* pages;

constexpr int MAX_OPEN = 64;
uint64_t open_pages[MAX_OPEN];
int open_count = 0;

Range announced, stored;
Stack opener;  // of the access that opened the pages
uint8_t opener_marks;

bool look_expected = false;
// The latest loads, since the core last stored something.
struct Load {
    uint64_t address, site, variables;
} recent[4];
unsigned recent_count = 0;

uint64_t lent[16];
uint8_t mark_of(Range range) { return std::count(lent, std::end(lent), range.address) ? AUTO_SYNC : 0; }

bool on_device(uint64_t address) { return (in_ub(address) || in_gm(address)) && on_core; }

char* copy_of(uint64_t page)
{
    Page& entry = (*pages)[page];
    entry.bytes.resize(page_size);
    if (entry.epoch != epoch && !is_on_trial()) {
        send(PEEK, {page, page_size}, lanes::trace_to_rehearse());
        receive(entry.bytes.data(), page_size);
        entry.is_contested = receive_word();
        entry.epoch = epoch;
    }
    return entry.bytes.data();
}

// Calls `act(page, offset in it, offset in the range, size)` for each page of a range.
template <class Act>
void by_page(Range range, Act act)
{
    for (uint64_t done = 0; done < range.size;) {
        uint64_t offset = (range.address + done) % page_size, size = std::min(range.size - done, page_size - offset);
        act(range.address + done - offset, offset, done, size);
        done += size;
    }
}

// A struct moves in the widest aligned pieces.
template <class Act>
void by_element(Range range, bool whole, Act act)
{
    for (uint64_t done = 0, size; done < range.size; done += size) {
        size = 8;
        while (size > range.size - done || (!whole && (range.address + done) % size)) size /= 2;
        Arg pointer;
        pointer.bits = range.address + done;
        pointer.tag = POINTER | (U8 + 2 * __builtin_ctz(size));
        act(pointer, done, size);
    }
}

// A loop spins if it loads the same address again and none of its variables has changed; all are on the stack.
bool is_spinning(uint64_t address, const Stack& stack)
{
    uint64_t site = hash_of(stack.frames, stack.frames + stack.depth);
    auto end = recent + std::min<size_t>(recent_count, std::size(recent));
    auto same = std::find_if(recent, end, [&](Load load) { return load.address == address && load.site == site; });
    if (same == end) recent[recent_count++ % std::size(recent)] = {address, site, 0};
    if (same == end || !stack.depth || stack.variables >= kernel_frame) return false;
    uint64_t variables = hash_of(stack.variables, kernel_frame);
    return std::exchange(same->variables, variables) == variables;
}

bool is_contested(uint64_t address)
{
    uint64_t page = address - address % page_size;
    copy_of(page);
    return (*pages)[page].is_contested;
}

void report_load(Range range, bool whole, uint8_t marks, const Stack& stack)
{
    marks |= mark_of(range);
    bool global = in_gm(range.address);
    bool is_expected = global && std::exchange(look_expected, false);
    if (is_expected || is_contested(range.address) || is_spinning(range.address, stack)) marks |= LOOK;
    // What another core writes meanwhile matters to a poll, so a load that may be one waits for its value.
    bool waits = marks & LOOK || (global && marks & POLL);
    by_element(range, whole, [&](Arg pointer, uint64_t, uint64_t size) {
        uint64_t value = emit(global ? "ld.gm" : "ld.ub", &pointer, 1, marks | (waits ? ANSWERED : 0), stack);
        if (!waits) return;
        if (global) ++epoch;
        by_page({pointer.bits, size}, [&](uint64_t page, uint64_t offset, uint64_t done, uint64_t size) {
            __real_memcpy(copy_of(page) + offset, reinterpret_cast<char*>(&value) + done, size);
        });
    });
}

void report_store(Range range, bool whole, const char* bytes, uint8_t marks, const Stack& stack)
{
    recent_count = 0;
    marks |= mark_of(range);
    by_element(range, whole, [&](Arg pointer, uint64_t done, uint64_t size) {
        Arg args[] = {pointer, uint64_t(0)};
        args[1].tag = pointer.tag & ~POINTER;
        __real_memcpy(&args[1].bits, bytes + done, size);
        emit(in_gm(range.address) ? "st.gm" : "st.ub", args, 2, marks & ~(POLL | LOOK), stack, 1 << 1);
    });
    by_page(range, [&](uint64_t page, uint64_t offset, uint64_t done, uint64_t size) {
        auto entry = pages->find(page);
        if (entry != pages->end()) __real_memcpy(entry->second.bytes.data() + offset, bytes + done, size);
    });
}

void open(Range range, uint8_t marks, const Stack& stack)
{
    opener = stack, opener_marks = marks;
    by_page(range, [](uint64_t page, uint64_t, uint64_t, uint64_t) {
        if (std::count(open_pages, open_pages + open_count, page)) return;
        if (open_count == MAX_OPEN) refuse("one scalar access spans more than %d pages of device memory", MAX_OPEN);
        open_addresses(page, page_size);
        __real_memcpy((void*)page, copy_of(page), page_size);
        open_pages[open_count++] = page;
    });
}

bool announced_whole = false, stored_whole = false;

__attribute__((noinline)) void announce(Range range, bool whole, bool writes, uint8_t extra, const void* frame)
{
    settle();
    if (!on_device(range.address)) return;
    if (writes) {
        announced = range, announced_whole = whole;
        return;
    }
    Stack stack = walk(frame);
    report_load(range, whole, marks | extra, stack);
    open(range, marks, stack);
}

__attribute__((always_inline)) inline void hook(void* address, uint64_t size, bool whole, bool writes, uint8_t extra)
{
    if ((uint64_t)address - UB_WINDOW < 3 * UB_WINDOW || open_count) {
#ifdef ASCEMU_HAS_THREADS
        if (simt::is_running) {
            uint8_t kind = (writes ? simt::WRITES : simt::READS) | (extra ? simt::VOLATILE : 0);
            if (!whole) kind |= simt::PACKED;
            return simt::access((uint64_t)address, size, kind, __builtin_frame_address(0));
        }
#endif
        announce({(uint64_t)address, size}, whole, writes, extra, __builtin_frame_address(0));
    }
}

struct Move {
    uint64_t size = 1;
    bool writes = false, known = false;
};

// The plain moves with which the compiler copies small structs. Others are found by what they change.
Move decode([[maybe_unused]] const uint8_t* code)
{
#if defined(__x86_64__)
    uint64_t word = 4;
    if (*code == 0x66) word = 2, ++code;
    if ((*code & 0xf0) == 0x40 && *code++ & 8) word = 8;
    switch (code[0] == 0x0f ? 0x100 | code[1] : code[0]) {
        case 0x88: case 0xc6: return {1, true, true};
        case 0x89: case 0xc7: return {word, true, true};
        case 0x8a: case 0x1b6: case 0x1be: return {1, false, true};
        case 0x1b7: case 0x1bf: return {2, false, true};
        case 0x8b: return {word, false, true};
    }
#endif
    return {};
}

}  // namespace

void start_pages()
{
    page_size = sysconf(_SC_PAGESIZE);
    pages = new std::unordered_map<uint64_t, Page>;
}

// The windows lie far from all that Linux maps unasked, and an address that is not mapped faults like a closed one. So
// they are mapped a piece at a time, when first opened, which suits a limit on virtual memory.
void open_addresses(uint64_t start, uint64_t size)
{
    constexpr uint64_t PIECE = 4 << 20;
    if (!mprotect((void*)start, size, PROT_READ | PROT_WRITE)) return;
    for (uint64_t at = start - start % PIECE; at < start + size; at += PIECE) {
        mmap((void*)at, PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    }
    if (mprotect((void*)start, size, PROT_READ | PROT_WRITE)) {
        refuse("cannot map addresses for device memory; is virtual memory limited (ulimit -v)?");
    }
}

void settle()
{
    if (!open_count) return;
    if (stored.size) report_store(stored, stored_whole, (const char*)stored.address, opener_marks, opener);
    stored = {};
    for (int i = 0; i < open_count; ++i) {
        const char *now = (const char*)open_pages[i], *before = (*pages)[open_pages[i]].bytes.data();
        if (memcmp(now, before, page_size)) {
            for (uint64_t at = 0; at < page_size; ++at) {
                if (now[at] != before[at]) report_store({open_pages[i] + at, 1}, true, now + at, opener_marks, opener);
            }
        }
        mprotect((void*)open_pages[i], page_size, PROT_NONE);
    }
    open_count = 0;
}

void forget_pages()
{
    ++epoch;
}

// The 8 bytes there, as this core last saw them.
uint64_t known_bytes(uint64_t address)
{
    uint64_t value = 0;
    by_page({address, sizeof value}, [&](uint64_t page, uint64_t offset, uint64_t done, uint64_t size) {
        __real_memcpy(reinterpret_cast<char*>(&value) + done, copy_of(page) + offset, size);
    });
    return value;
}

void expect_look() { look_expected = true; }

void lend_address(uint64_t address)
{
    static unsigned count = 0;
    lent[count++ % std::size(lent)] = address;
}

void end_loan(uint64_t address)
{
    settle();  // a store through the reference may not have been sent yet
    std::replace(lent, std::end(lent), address, uint64_t(0));
}

bool open_faulting_page(uint64_t address, const ucontext_t* context)
{
    if (!on_device(address)) return false;
#ifdef ASCEMU_HAS_THREADS
    if (simt::is_running) return simt::map_around(address), true;
#endif
    Stack stack = walk(frame_of(context), pc_of(context));
    Move move = decode(reinterpret_cast<const uint8_t*>(pc_of(context)));
    Range range{address, move.size};
    // An instruction may have a second operand, or straddle pages: only a plain move lets the others close.
    if (move.known && stored.size) settle();
    if (address - announced.address < announced.size && (move.writes || !move.known)) {
        range = stored = announced, stored_whole = announced_whole;
        announced = {};
    } else if (move.writes) {
        stored = range, stored_whole = false;
    } else if (move.known) {
        report_load(range, false, marks, stack);
    }
    open(range, marks, stack);
    return true;
}

void read(const volatile void* from, void* to, size_t size)
{
    Range range{(uint64_t)from, size};
#ifdef ASCEMU_HAS_THREADS
    if (simt::is_running) return simt::copy(to, from, size);
#endif
    if (!on_device(range.address)) return (void)__real_memcpy(to, (const void*)from, size);
    settle();
    report_load(range, false, marks, walk(__builtin_frame_address(0)));
    by_page(range, [&](uint64_t page, uint64_t offset, uint64_t done, uint64_t size) {
        __real_memcpy(static_cast<char*>(to) + done, copy_of(page) + offset, size);
    });
}

void write(volatile void* to, const void* from, size_t size)
{
    Range range{(uint64_t)to, size};
#ifdef ASCEMU_HAS_THREADS
    if (simt::is_running) return simt::copy(to, from, size);
#endif
    if (!on_device(range.address)) return (void)__real_memcpy((void*)to, from, size);
    settle();
    announced = {};
    report_store(range, false, static_cast<const char*>(from), marks, walk(__builtin_frame_address(0)));
}

void declare(int memory, uint64_t address, uint64_t size, uint64_t slots)
{
    if (on_core) send(BUFFER, {uint64_t(memory), address, size, slots}, {}, walk(__builtin_frame_address(0)));
}

uint64_t reserve(const char* qualifier, size_t size, size_t alignment)
{
#ifdef ASCEMU_HAS_THREADS
    if (!strcmp(qualifier, "__ubuf__")) return simt::place_array(size, alignment) + UB_WINDOW;
#endif
    static auto& used = *new std::unordered_map<std::string_view, uint64_t>;
    uint64_t address = (used[qualifier] + alignment - 1) / alignment * alignment;
    used[qualifier] = address + size;
    return address + (strcmp(qualifier, "__ubuf__") ? 0 : UB_WINDOW);
}

}  // namespace ascemu

using namespace ascemu;

extern "C" {

void* __wrap_memmove(void* to, const void* from, size_t size)
{
    if (!on_device((uint64_t)to) && !on_device((uint64_t)from)) return __real_memmove(to, from, size);
    std::vector<char> bytes(size);
    ascemu::read(from, bytes.data(), size);
    ascemu::write(to, bytes.data(), size);
    return to;
}

void* __wrap_memcpy(void* to, const void* from, size_t size) { return __wrap_memmove(to, from, size); }

void* __wrap_memset(void* to, int value, size_t size)
{
    if (!on_device((uint64_t)to)) return __real_memset(to, value, size);
    ascemu::write(to, std::vector<char>(size, value).data(), size);
    return to;
}

#define HOOKS(N)                                                                    \
    void __tsan_read##N(void* at) { hook(at, N, N <= 8, false, 0); }                \
    void __tsan_write##N(void* at) { hook(at, N, N <= 8, true, 0); }                \
    void __tsan_unaligned_read##N(void* at) { hook(at, N, false, false, 0); }       \
    void __tsan_unaligned_write##N(void* at) { hook(at, N, false, true, 0); }       \
    void __tsan_volatile_read##N(void* at) { hook(at, N, N <= 8, false, LOOK); }    \
    void __tsan_volatile_write##N(void* at) { hook(at, N, N <= 8, true, LOOK); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(void* at, size_t size) { hook(at, size, false, false, 0); }
void __tsan_write_range(void* at, size_t size) { hook(at, size, false, true, 0); }
void __tsan_init() {}
void __tsan_vptr_update(void*, void*) {}

// The flag also turns the host's atomic operations into calls.
#define ORDER __ATOMIC_SEQ_CST
#define FETCH(N, OP) \
    uint##N##_t __tsan_atomic##N##_fetch_##OP(uint##N##_t* at, uint##N##_t v, int) { return __atomic_fetch_##OP(at, v, ORDER); }
#define EXCHANGE(N, STRENGTH)                                                                                       \
    bool __tsan_atomic##N##_compare_exchange_##STRENGTH(uint##N##_t* at, uint##N##_t* old, uint##N##_t v, int, int) \
    {                                                                                                               \
        return __atomic_compare_exchange_n(at, old, v, false, ORDER, ORDER);                                        \
    }
#define ATOMICS(N)                                                                                                    \
    uint##N##_t __tsan_atomic##N##_load(uint##N##_t* at, int) { return __atomic_load_n(at, ORDER); }                  \
    void __tsan_atomic##N##_store(uint##N##_t* at, uint##N##_t v, int) { __atomic_store_n(at, v, ORDER); }            \
    uint##N##_t __tsan_atomic##N##_exchange(uint##N##_t* at, uint##N##_t v, int)                                      \
    {                                                                                                                 \
        return __atomic_exchange_n(at, v, ORDER);                                                                     \
    }                                                                                                                 \
    FETCH(N, add) FETCH(N, sub) FETCH(N, and) FETCH(N, or) FETCH(N, xor) FETCH(N, nand) EXCHANGE(N, strong) EXCHANGE(N, weak)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(ORDER); }
void __tsan_atomic_signal_fence(int) {}
}
