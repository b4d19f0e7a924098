// How often each block of the user's code has run, and what it has compared. toolchain/hooks.py puts the calls there.
// Both are known by their return addresses.
#include <sys/mman.h>

#include <map>
#include <vector>

#include "internal.h"

// A guest's runtime is a shared library, which has neither. Its cores are other programs.
extern "C" __attribute__((weak)) char __executable_start[], etext[];

namespace ascemu {
namespace {

constexpr uint64_t CALL_BYTES = 4;  // at least
uint64_t* block_counts = nullptr;
std::vector<uint64_t>* blocks_reached = nullptr;

uint64_t& count_of(uint64_t address) { return block_counts[(address - (uint64_t)__executable_start) / CALL_BYTES]; }

struct Pair {
    int64_t a, b;

    uint64_t distance() const { return a < b ? uint64_t(b) - a : uint64_t(a) - b; }
};

// By place, and by the sign of a - b.
auto& closest()
{
    static auto& pairs = *new std::map<std::pair<uint64_t, int>, Pair>;
    return pairs;
}

void compare(const void* place, int64_t a, int64_t b)
{
    std::lock_guard lock{turn()};  // a tiling function may have threads
    Pair pair = {a, b}, &known = closest().try_emplace({(uint64_t)place, (a > b) - (a < b)}, pair).first->second;
    if (pair.distance() < known.distance()) known = pair;
}

void send_words(Record record, const std::vector<uint64_t>& words)
{
    if (!words.empty()) describe(record, {}, {reinterpret_cast<const char*>(words.data()), 8 * words.size()});
}

}  // namespace

void start_tracing()
{
    // Only the pages that are touched take memory.
    size_t size = (etext - __executable_start) / CALL_BYTES * sizeof(uint64_t) + sizeof(uint64_t);
    void* table = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED) refuse("there is no memory to count lines in");
    block_counts = static_cast<uint64_t*>(table);
    blocks_reached = new std::vector<uint64_t>;
    closest().clear();
}

void send_traces()
{
    std::vector<uint64_t> counts, pairs;
    if (blocks_reached) {
        for (uint64_t address : *blocks_reached) counts.insert(counts.end(), {address, count_of(address)});
    }
    for (auto [key, pair] : closest()) pairs.insert(pairs.end(), {key.first, uint64_t(pair.a), uint64_t(pair.b)});
    send_words(COUNTS, counts);
    send_words(COMPARED, pairs);
}

#define ASCEMU_CALLER __builtin_return_address(0)
// Signs are not known here. Taking the operands as signed keeps small differences small either way.
#define ASCEMU_COMPARISONS(bytes, T) \
    void __sanitizer_cov_trace_cmp##bytes(T a, T b) { compare(ASCEMU_CALLER, a, b); } \
    void __sanitizer_cov_trace_const_cmp##bytes(T constant, T a) { compare(ASCEMU_CALLER, a, constant); }

extern "C" {
void ascemu_block()
{
    if (block_counts && !count_of((uint64_t)ASCEMU_CALLER)++) blocks_reached->push_back((uint64_t)ASCEMU_CALLER);
}

ASCEMU_COMPARISONS(1, uint8_t)
ASCEMU_COMPARISONS(2, uint16_t)
ASCEMU_COMPARISONS(4, int32_t)
ASCEMU_COMPARISONS(8, int64_t)
void __sanitizer_cov_trace_cmpf(float, float) {}
void __sanitizer_cov_trace_cmpd(double, double) {}

// The table has its length, the width of the value, and the cases. Each case is a place of its own.
void __sanitizer_cov_trace_switch(uint64_t value, void* table)
{
    auto words = static_cast<const uint64_t*>(table);
    for (uint64_t i = 0; i < words[0]; ++i) compare(words + 2 + i, value, words[2 + i]);
}
}

}  // namespace ascemu
