// The threads of a SIMT function, as coroutines in a fixed order. They switch only at barriers, warp calls and polls.
//
// A warp runs until none of its lanes can move, and then the next. A warp call is released when the warp's other lanes
// have all stopped too. While the function runs, thread_memory.cpp maps device memory and logs each access.
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "internal.h"

dim3 threadIdx, blockDim, blockIdx, gridDim;

namespace ascemu::simt {

bool is_running = false;
Shape shape;
Position position;

namespace {

constexpr uint32_t USUAL_BOUND = 1024;
constexpr size_t STACK_BYTES = (256 << 10) + 320;  // the odd part keeps the stacks' tops in different cache sets
constexpr uint64_t MOST_IDLE_POLLS = 1 << 24;

enum State { READY, POLLING, MEETING, AT_BARRIER, ENDED };

struct Thread {
    State state;
    char* stack;
    jmp_buf context;
    Trace at;                     // where it last stopped for others
    uint64_t furthest[MAX_DEPTH];  // for each of those frames: the highest address run since
    uint64_t reached[MAX_DEPTH];   // the same, on the way from the stop before to `at`
    uint64_t word;
};

Thread *threads, *current;
uint32_t count, bound;
char* stacks;
size_t stacks_used;
std::vector<char*>* spare_stacks;
jmp_buf scheduler;
ucontext_t fresh;
void (*function)(const void*);
const void *closure, *outer_frame;
uint64_t idle_polls, spent_before;
uint32_t meetings[MOST_THREADS / warpSize];
Meeting meeting;
thread_local Shape next_shape;

void select(Thread* thread)
{
    uint32_t number = thread - threads;
    current = thread;
    position.thread = number, position.meeting = meetings[number / warpSize];
    threadIdx = {number % blockDim.x, number / blockDim.x % blockDim.y, number / blockDim.x / blockDim.y};
    position.stack = thread->stack, kernel_frame = thread->stack + STACK_BYTES;
}

// The bottom of each stack. It goes on to the next lane if that has not started, which saves a switch.
[[noreturn]] void work()
{
    for (char* stack = current->stack;;) {
        *static_cast<void**>(__builtin_frame_address(0)) = nullptr;  // walks end here
        function(closure);
        Thread* next = current + 1;
        current->state = ENDED, current->stack = nullptr, idle_polls = 0;
        if (next == threads + count || (next - threads) % warpSize == 0 || next->stack || next->state != READY) {
            spare_stacks->push_back(stack);
            _longjmp(scheduler, 1);
        }
        next->stack = stack;
        select(next);
    }
}

__attribute__((noinline)) void resume(Thread* thread)
{
    if (_setjmp(scheduler)) return;
    thread->state = READY;
    if (thread->stack) select(thread), _longjmp(thread->context, 1);
    if (spare_stacks->empty()) spare_stacks->push_back(stacks + STACK_BYTES * stacks_used++);
    thread->stack = spare_stacks->back();
    spare_stacks->pop_back();
    select(thread);
    fresh.uc_stack = {thread->stack, 0, STACK_BYTES};
    makecontext(&fresh, work, 0);
    setcontext(&fresh);
}

__attribute__((noinline)) void pause(State state)
{
    current->state = state;
    if (!_setjmp(current->context)) _longjmp(scheduler, 1);
}

void stop_at(State state, const void* frame)
{
    if (!is_running) refuse("barriers and warp calls belong in a SIMT function");
    Thread& thread = *current;
    Trace at = trace(frame);
    bool is_same_function = true;
    for (int level = 0; level < at.depth; ++level) {
        is_same_function &= level < thread.at.depth;
        thread.reached[level] = is_same_function ? thread.furthest[level] : 0;
        is_same_function = is_same_function && thread.at.code[level] == at.code[level];
    }
    thread.at = at;
    std::copy_n(at.code, at.depth, thread.furthest);
    pause(state);
}

// Lanes that have parted meet again further on, so the ones that are behind must go first. Those are the ones at the
// lower address, unless they have passed the others' place and come round a loop.
bool is_behind(const Thread& a, const Thread& b)
{
    if (a.at == b.at) return false;
    for (int level = 0;; ++level) {
        uint64_t own = a.at.code[level], other = b.at.code[level], higher = std::max(own, other);
        bool has_passed = a.reached[level] > higher;
        if (own != other) return own < other ? !has_passed : b.reached[level] > higher;
        if (has_passed != (b.reached[level] > higher)) return !has_passed;
    }
}

// Gives whether some lane polls.
bool run_warp(Thread* first, Thread* past)
{
    for (;;) {
        bool polls = false;
        Thread* leader = nullptr;
        for (Thread* lane = first; lane < past; ++lane) {
            if (lane->state == READY || lane->state == POLLING) resume(lane), lane = current;
        }
        for (Thread* lane = first; lane < past; ++lane) {
            polls |= lane->state == POLLING;
            if (lane->state == MEETING && (!leader || is_behind(*lane, *leader))) leader = lane;
        }
        if (polls || !leader) return polls;
        meeting.active = 0;
        for (Thread* lane = first; lane < past; ++lane) {
            if (lane->state != MEETING || !(lane->at == leader->at)) continue;
            lane->state = READY;
            meeting.active |= 1u << (lane - first), meeting.words[lane - first] = lane->word;
        }
        ++meetings[(first - threads) / warpSize];
    }
}

// Gives false once all threads have ended.
bool pass_barrier()
{
    Thread *past = threads + count, *first = std::find_if(threads, past, [](auto& it) { return it.state != ENDED; });
    if (first == past) return false;
    auto is_there = [&](Thread& thread) { return thread.state == AT_BARRIER && thread.at == first->at; };
    if (Thread* absent = std::find_if_not(threads, past, is_there); absent != past) {
        uint64_t other = absent->state == ENDED ? -1 : line_at(absent->at);
        uint64_t waiting = std::count_if(threads, past, is_there);
        send(THREADS_HANG, {line_at(first->at), waiting, uint64_t(absent - threads), other});
        abandon();
    }
    for (Thread* thread = threads; thread < past; ++thread) thread->state = READY;
    ++position.phase, idle_polls = 0;
    return true;
}

void prepare(dim3 extents)
{
    uint64_t wanted = uint64_t(extents.x) * extents.y * extents.z, blocks = place.blocks * place.subblocks;
    if (wanted < 1 || wanted > MOST_THREADS) refuse("a block has 1 to %u threads, not %lu", MOST_THREADS, wanted);
    if (!stacks) {
        size_t size = MOST_THREADS * (STACK_BYTES + sizeof(Thread));
        void* room = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (room == MAP_FAILED) refuse("cannot map the threads' stacks; is virtual memory limited (ulimit -v)?");
        madvise(room, size, MADV_NOHUGEPAGE);
        stacks = static_cast<char*>(room), threads = reinterpret_cast<Thread*>(stacks + MOST_THREADS * STACK_BYTES);
        spare_stacks = new std::vector<char*>;
        getcontext(&fresh);
    }
    count = wanted, bound = USUAL_BOUND, blockDim = extents, position = {}, idle_polls = 0;
    gridDim = shape.is_pure ? shape.grid : dim3(blocks);
    uint32_t block = place.block * place.subblocks + place.subblock;
    blockIdx = {block % gridDim.x, block / gridDim.x % gridDim.y, block / gridDim.x / gridDim.y};
    std::fill(meetings, std::end(meetings), 0);
    for (Thread* it = threads; it < threads + count; ++it) it->state = READY, it->stack = nullptr, it->at.depth = 0;
}

void finish(bool is_aborted)
{
    is_running = false, kernel_frame = outer_frame;
    send_log(std::exchange(spent, spent_before), is_aborted);
}

// V cannot start the function yet, and may be waiting for what the kernel does next. So a copy of the process keeps
// the function, with a channel of its own, while the kernel goes on. Gives true in the copy, once V has got there.
bool put_off(int own_channel)
{
    fflush(stdout);
    pid_t copy = fork();
    if (copy < 0) refuse("cannot start a process for a SIMT function that waits in its pipe");
    if (copy) return close(own_channel), false;
    close(std::exchange(channel, own_channel));
    start_timer();
    receive_word();
    return true;
}

}  // namespace

void run(dim3 extents, void (*body)(const void*), const void* captured)
{
    if (!on_core || is_running) refuse("only a kernel's own code can start a SIMT function");
    prepare(extents);
    settle();
    forget_pages();
    function = body, closure = captured, outer_frame = kernel_frame;
    std::u16string renewals = std::exchange(renewed(), {});
    std::string_view bytes(reinterpret_cast<const char*>(renewals.data()), 2 * renewals.size());
    send(THREADS, {count, shape.is_pure}, bytes, walk(__builtin_frame_address(0)));
    uint64_t word;
    int own_channel = receive_with_file(&word, sizeof word);
    if (own_channel >= 0 && !put_off(own_channel)) return;
    is_running = true, spent_before = std::exchange(spent, 0);
    do {
        for (bool polls = true; polls;) {
            polls = false;
            for (uint32_t first = 0; first < count; first += warpSize) {
                polls |= run_warp(threads + first, threads + std::min(first + warpSize, count));
                if (count > bound) refuse("%u threads are started, but __launch_bounds__ allows %u", count, bound);
            }
        }
    } while (pass_barrier());
    finish(false);
    if (own_channel >= 0) _exit(0);
}

void run_kernel(Entry entry, const void* arguments, size_t size)
{
    __real_memcpy(&shape, static_cast<const char*>(arguments) + size - sizeof shape, sizeof shape);
    start_arrays();
    if (shape.is_pure) run(shape.threads, entry, arguments);
    else entry(arguments);
}

void abandon()
{
    finish(true);
    end_core();
}

void allow(uint32_t threads) { bound = threads; }

void polled()
{
    if (!is_running) return;
    if (++idle_polls > MOST_IDLE_POLLS) {
        send(THREADS_POLL, {line_at(trace(__builtin_frame_address(0)))});
        abandon();
    }
    pause(POLLING);
}

void on_write() { idle_polls = 0; }

void barrier() { stop_at(AT_BARRIER, __builtin_frame_address(0)); }

const Meeting& meet(uint64_t word)
{
    if (is_running) current->word = word;
    stop_at(MEETING, __builtin_frame_address(0));
    return meeting;
}

void on_arithmetic(uint64_t code, const void* frame)
{
    for (int level = 0; level < current->at.depth; ++level) {
        if (current->at.frames[level] == frame) current->furthest[level] = std::max(current->furthest[level], code);
    }
}

void run_intrinsic(std::string_view mnemonic, const Arg* args, int count)
{
    std::string_view text = count && args[count - 1].tag == TEXT ? (const char*)args[count - 1].bits : "";
    if (mnemonic == "dcci") return fence(DROPS);
    if (mnemonic == "printf") return send(THREAD_PRINT, {}, text);
    if (mnemonic != "assert" && mnemonic != "trap") refuse("a SIMT function cannot run %s", mnemonic.data());
    send(THREAD_TRAP, {line_at(trace(__builtin_frame_address(0))), position.thread}, text);
    abandon();
}

uint32_t lane() { return position.thread % warpSize; }
uint64_t clock() { return on_core ? spent : ::clock(); }

void shape_next_launch(const Shape& shape) { next_shape = shape; }
Shape take_shape() { return std::exchange(next_shape, {}); }

}  // namespace ascemu::simt
