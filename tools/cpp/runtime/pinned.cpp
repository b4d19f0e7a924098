// Page-locked host memory, which an asynchronous copy may still use after its call has returned.
//
// The host's own accesses are not instrumented. So until the host has waited for a copy, the pages that the copy covers
// whole are protected: a *guard*. A fault there is reported, and lifts the guard.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <vector>

#include "internal.h"

namespace ascemu {
namespace {

constexpr size_t MAX_GUARDS = 64;  // one bit each in an answer

struct Guard {
    uint64_t start, end;
    bool is_written;  // by the copy, so that the host may not even read
    uint64_t stream, job;
};

struct Pinned {
    std::map<uint64_t, uint64_t> sizes;
    std::vector<Guard> guards;
    uint64_t page = sysconf(_SC_PAGESIZE);

    uint64_t rounded(uint64_t address) const { return (address + page - 1) / page * page; }
    // The end of the allocation in whose pages an address lies, or 0.
    uint64_t end_around(uint64_t address) const
    {
        auto after = sizes.upper_bound(address);
        if (after == sizes.begin()) return 0;
        auto [start, size] = *--after;
        return address < rounded(start + size) ? start + size : 0;
    }
};

Pinned& pinned()
{
    static auto& all = *new Pinned;
    return all;
}

void protect(const Guard& guard, int access) { mprotect((void*)guard.start, guard.end - guard.start, access); }

void forget_finished()
{
    std::vector<uint64_t> jobs;
    for (const Guard& guard : pinned().guards) jobs.insert(jobs.end(), {guard.stream, guard.job});
    if (jobs.empty()) return;
    send(PENDING, {}, {reinterpret_cast<const char*>(jobs.data()), 8 * jobs.size()});
    uint64_t pending = receive_word();
    std::vector<Guard> kept;
    for (size_t i = 0; i < pinned().guards.size(); ++i) {
        if (pending >> i & 1) kept.push_back(pinned().guards[i]);
    }
    pinned().guards = kept;
}

}  // namespace

Unguarded::Unguarded()
{
    for (const Guard& guard : pinned().guards) protect(guard, PROT_READ | PROT_WRITE);
}

Unguarded::~Unguarded()
{
    forget_finished();
    for (bool is_written : {false, true}) {  // where guards overlap, the stricter wins
        for (const Guard& guard : pinned().guards) {
            if (guard.is_written == is_written) protect(guard, is_written ? PROT_NONE : PROT_READ);
        }
    }
}

void Unguarded::guard(const void* pointer, size_t size, bool is_written, uint64_t stream)
{
    Pinned& all = pinned();
    uint64_t from = (uint64_t)pointer, limit = all.end_around(from);
    uint64_t start = all.rounded(from), end = from + size >= limit ? all.rounded(limit) : (from + size) / all.page * all.page;
    if (stream == NO_STREAM || start >= end) return;
    if (all.guards.size() == MAX_GUARDS) all.guards.erase(all.guards.begin());
    all.guards.push_back({start, end, is_written, stream, request(QUERY, {JOB_TO_GUARD})});
}

void* Unguarded::allocate(size_t size)
{
    size_t room = pinned().rounded(size);
    void* pointer = room < size ? nullptr : aligned_alloc(pinned().page, room);
    if (!pointer) return nullptr;
    pinned().sizes[(uint64_t)pointer] = size;
    return __real_memset(pointer, request(PIN, {(uint64_t)pointer, size}), room);
}

bool Unguarded::release(void* pointer)
{
    auto found = pinned().sizes.find((uint64_t)pointer);
    if (found == pinned().sizes.end()) return false;
    request(FREE, {found->first});
    std::erase_if(pinned().guards, [&](const Guard& guard) { return guard.start - found->first < found->second; });
    pinned().sizes.erase(found);
    free(pointer);
    return true;
}

bool lift_guard(uint64_t address, const ucontext_t* context)
{
    if (on_core) return false;
    std::lock_guard lock(turn());
    if (!pinned().end_around(address)) return false;
    auto& guards = pinned().guards;
    auto covers = [&](const Guard& guard) { return guard.start <= address && address < guard.end; };
    if (std::none_of(guards.begin(), guards.end(), covers)) return true;  // another thread has lifted it
    bool may_read = std::any_of(guards.begin(), guards.end(), [&](const Guard& it) { return covers(it) && it.is_written; });
    send(TOUCH, {address, !may_read}, {}, unwind(pc_of(context)));
    receive_word();
    Unguarded open;
    std::erase_if(guards, covers);
    return true;
}

}  // namespace ascemu
