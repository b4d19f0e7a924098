// Whether a load is a poll: whether its value decides if a loop reads the same bytes afresh.
//
// The emulator cannot see C++ branches, and a poll's first look may well succeed. So when a load has met another core's
// write, we try it out. Copies of this process run on by themselves, each believing that the word holds one value for
// ever, and count how often they fetch it again. It is a poll if one of them spins, or if their counts differ.
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "internal.h"

namespace ascemu {
namespace {

constexpr uint64_t MOST_LOOKS = 20'000, MOST_INSTRUCTIONS = 400'000, ROUND = 16;

struct Outcome {
    uint64_t looks, instructions_to_first;
    bool spins, has_ended;  // neither, if it was cut short or a made-up value crashed it
};

struct {
    Outcome* outcome = nullptr;  // shared with the real process
    uint64_t address, value, site, loop_site, instructions, variables;
    bool is_refreshed;
} trial;

// Where the latest copies read. A word in UB is fetched again only by a copy from the same place.
uint64_t sources[4];

uint64_t hash_of_site(const Stack& stack) { return hash_of(stack.frames, stack.frames + stack.depth); }

// The offset of ld_dev has 16 bits. What follows an atomic's address is wider.
uint64_t address_of(const Arg* args, int count) { return args[0].bits + (count > 1 && args[1].tag == S16 ? args[1].bits : 0); }

void begin_trial(Outcome* outcome, uint64_t address, uint64_t value, uint64_t site)
{
    trial = {outcome, address, value, site, site, 0, 0, false};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int file : {channel, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(file);
    signal(SIGVTALRM, SIG_DFL);  // for a made-up value that leads into a long computation
    itimerval limit = {{}, {1, 0}};
    setitimer(ITIMER_VIRTUAL, &limit, nullptr);
}

bool is_poll(const Outcome* first, const Outcome* end)
{
    return std::any_of(first, end, [&](Outcome other) {
        if (other.spins) return true;
        if (other.has_ended && first->has_ended) return other.looks != first->looks;
        // A loop that gives up after very many tries still comes back sooner than one that has other work to do.
        // The real value may be the one that keeps it waiting.
        bool keeps_looking = std::max(other.looks, first->looks) == MOST_LOOKS;
        if (keeps_looking && other.instructions_to_first != first->instructions_to_first) return true;
        // One that gives up with an assertion never ends, but has looked more often.
        return first->has_ended && other.looks > first->looks;
    });
}

}  // namespace

void end_trial()
{
    trial.outcome->has_ended = true;
    _exit(0);
}

void note_source(uint64_t address)
{
    static unsigned count = 0;
    sources[count++ % std::size(sources)] = address;
}

bool is_on_trial() { return trial.outcome; }

// Returns in the real process with the real value, and before that in each copy with another.
uint64_t try_look(const Arg* args, int count, uint64_t value, const Stack& stack)
{
    const uint64_t values[] = {value, 0, value - 1, value + 1, ~value, 0x7f7f'7f7f'7f7f'7f7f};
    constexpr size_t SIZE = std::size(values) * sizeof(Outcome);
    auto outcomes = static_cast<Outcome*>(mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    for (size_t i = 0; i < std::size(values); ++i) {
        pid_t copy = outcomes == MAP_FAILED ? -1 : fork();
        if (copy < 0) refuse("cannot start a process to see whether a load is a poll");
        if (copy == 0) return begin_trial(outcomes + i, address_of(args, count), values[i], hash_of_site(stack)), values[i];
        waitpid(copy, nullptr, 0);
    }
    send(VERDICT, {is_poll(outcomes, outcomes + std::size(values))});
    munmap(outcomes, SIZE);
    return value;
}

// In place of an instruction, which a copy never sends.
uint64_t on_trial(std::string_view mnemonic, const Arg* args, int count, const Stack& stack)
{
    Outcome& outcome = *trial.outcome;
    if (++trial.instructions > MOST_INSTRUCTIONS) _exit(0);
    // A made-up value that fails a check cuts a loop short, but the loop does not wait for that value.
    if (mnemonic == "trap" || (mnemonic == "assert" && !args[0].bits)) _exit(0);
    bool is_direct = mnemonic == "ld_dev" || mnemonic.starts_with("fetch_");
    if (!is_direct && !mnemonic.starts_with("ld.")) {
        bool is_copy = count > 1 && in_gm(args[1].bits) && std::ranges::count(sources, args[1].bits);
        trial.is_refreshed |= in_gm(trial.address) ? mnemonic == "dcci" : is_copy;
        return 0;
    }
    if (address_of(args, count) != trial.address) return known_bytes(address_of(args, count));
    uint64_t site = hash_of_site(stack);
    if (!outcome.looks && trial.instructions <= ROUND) trial.loop_site = site;  // the load may be the test ahead of a loop
    if (site != trial.site && site != trial.loop_site) return trial.value;
    if (std::exchange(trial.is_refreshed, false) || is_direct) {
        uint64_t variables = site;
        if (stack.variables < kernel_frame) variables ^= hash_of(stack.variables, kernel_frame);
        outcome.spins = std::exchange(trial.variables, variables) == variables;
        if (!outcome.looks++) outcome.instructions_to_first = trial.instructions;
        if (outcome.spins || outcome.looks == MOST_LOOKS) _exit(0);
    }
    return trial.value;
}

}  // namespace ascemu
