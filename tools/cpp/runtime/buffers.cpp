// On-chip buffers and the leases that queues give on them.
#include <map>
#include <tuple>
#include <vector>

#include "ascemu/buffers.h"
#include "internal.h"

namespace ascemu {
namespace {

struct Enrolled {
    uint32_t address, size;
    Where where;
    int memory;
};

// One is kept for each AllocTensor, so that a tensor can name its own free however often its buffer is reused.
struct Lease {
    Where begun = 0, queued = 0, ended = 0;
    Stage stage = UNQUEUED;
};

// The first of each stands for none.
std::vector<Enrolled>& enrolled()
{
    static auto& all = *new std::vector<Enrolled>(1);
    return all;
}

std::vector<Lease>& leases()
{
    static auto& all = *new std::vector<Lease>(1);
    return all;
}

// Only DeQue takes the flag that EnQue has set, so without this the mistake would show as a stray flag or a hang.
void report_if_queued(const Lease& lease, const char* call)
{
    if (lease.stage != QUEUED || lease.ended) return;
    report({.code = "queue-misuse",
            .is_error = true,
            .help = "take it from the queue with DeQue first",
            .note = "and no DeQue comes before this call",
            .earlier = lease.queued,
            .earlier_note = "it is queued here"},
           "%s is given a tensor that is still in its queue", call);
}

}  // namespace

std::u16string& renewed()
{
    static auto& all = *new std::u16string;
    return all;
}

uint32_t enroll(int memory, uint32_t address, uint32_t size, Route route)
{
    static auto& known = *new std::map<std::tuple<Where, int, uint32_t, uint32_t, uint8_t, uint8_t>, uint32_t>;
    if (!on_core || !size) return 0;
    std::tuple key{here(), memory, address, size, route.producer, route.consumer};
    if (auto found = known.find(key); found != known.end()) return found->second;
    uint32_t number = enrolled().size();
    if (number == MOST_ENROLLED) return 0;
    enrolled().push_back({address, size, std::get<0>(key), memory});
    send(ENROLL, {uint64_t(memory), address, size, route.producer, route.consumer}, {}, walk(__builtin_frame_address(0)));
    return known[key] = number;
}

Origin begin_lease(uint32_t buffer)
{
    if (!on_core) return {};
    settle();  // a scalar store that is not sent yet belongs to the lease before
    if (buffer && renewed().find(char16_t(buffer)) == std::u16string::npos) renewed().push_back(buffer);
    leases().push_back({.begun = here()});
    return {buffer, uint32_t(leases().size() - 1)};
}

void set_stage(Origin origin, Stage stage)
{
    if (!origin.lease) return;
    Lease& lease = leases()[origin.lease];
    if (stage == QUEUED) report_if_queued(lease, "EnQue"), lease.queued = here();
    lease.stage = stage;
}

void end_lease(Origin origin)
{
    if (!origin.lease) return;
    Lease& lease = leases()[origin.lease];
    report_if_queued(lease, "FreeTensor");
    if (!lease.ended) return void(lease.ended = here());
    report({.code = "queue-misuse",
            .is_error = true,
            .help = "free each tensor once, after its last use; copies and slices of it are the same tensor",
            .note = "and again here",
            .earlier = lease.ended,
            .earlier_note = "it is freed here"},
           "a tensor is freed twice");
}

uint64_t use_tensor(Origin origin)
{
    const Lease& lease = leases()[origin.lease];
    if (lease.ended) {
        report({.code = "queue-misuse",
                .is_error = true,
                .help = "move FreeTensor after the last use; from that call on, the queue may refill the buffer",
                .note = "and used here",
                .earlier = lease.ended,
                .earlier_note = "it is freed here"},
               "a tensor is used after FreeTensor");
    }
    return origin.buffer ? (origin.buffer + lease.stage * MOST_ENROLLED) << ORIGIN_SHIFT : 0;
}

void use_element(Origin origin, int64_t address, uint32_t size)
{
    use_tensor(origin);
    const Enrolled& buffer = enrolled()[origin.buffer];
    long long low = address - buffer.address;
    if (!origin.buffer || (low >= 0 && low + size <= buffer.size)) return;
    report({.code = "suspicious-operand",
            .help = "it touches what lies next in that memory; check the index against the size that was allocated",
            .note = "the element is used here",
            .earlier = buffer.where,
            .earlier_note = "the buffer gets its size here"},
           "an element reaches bytes %lld to %lld of its tensor's buffer, which has %u bytes", low, low + size - 1,
           buffer.size);
}

void for_ub_buffers(const std::function<void(uint64_t address, uint64_t size, Where where)>& act)
{
    for (const Enrolled& buffer : enrolled()) {
        if (buffer.memory == UB) act(buffer.address, buffer.size, buffer.where);
    }
}

void report_wrong_queue(Origin origin, const char* call)
{
    report({.code = "queue-misuse",
            .is_error = true,
            .help = "a tensor stays with the queue that allocated it; to both load and store one buffer, use a TQueBind",
            .note = "this queue does not own it",
            .earlier = origin.lease ? leases()[origin.lease].begun : enrolled()[origin.buffer].where,
            .earlier_note = "the tensor comes from here"},
           "%s is given a tensor of %s", call, origin.lease ? "another queue" : "a TBuf");
}

void report_leak(Origin origin)
{
    const Lease& lease = leases()[origin.lease];
    bool is_queued = lease.stage == QUEUED;
    report({.code = "queue-misuse",
            .help = is_queued ? "take it with DeQue, and then call FreeTensor" : "call FreeTensor after its last use",
            .note = "the pipe or pool ends here",
            .earlier = lease.begun,
            .earlier_note = "it is allocated here"},
           is_queued ? "a tensor is still in its queue at the end" : "a tensor is never freed");
}

}  // namespace ascemu
