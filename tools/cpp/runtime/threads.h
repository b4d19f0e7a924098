// Shared by the two files that run SIMT functions, and by the hooks that lead there. It is part of internal.h.
#pragma once
#include <algorithm>

#include "ascemu/a5/thread_calls.h"

namespace ascemu::simt {

constexpr int MAX_DEPTH = 12;
constexpr uint32_t MOST_THREADS = 2048;

// The innermost calls of a thread, outermost first.
struct Trace {
    int depth;
    uint64_t code[MAX_DEPTH];
    const void* frames[MAX_DEPTH];

    bool operator==(const Trace& other) const
    {
        return std::equal(code, code + depth, other.code, other.code + other.depth);
    }
};

// Of the thread that runs.
struct Position {
    uint32_t thread, phase, meeting;
    const char* stack;
};

// threads.cpp
extern bool is_running;
extern Shape shape;
extern Position position;
Shape take_shape();
// The launch's shape follows its arguments.
void run_kernel(Entry entry, const void* arguments, size_t size);
[[noreturn]] void abandon();
void on_write();
void on_arithmetic(uint64_t code, const void* frame);
void run_intrinsic(std::string_view mnemonic, const Arg* args, int count);

// thread_memory.cpp
// An answer of the emulator. Gives the file that comes with it, or -1.
int receive_with_file(void* bytes, size_t size);
Trace trace(const void* frame);
// The number of a line that is no access.
uint64_t line_at(const Trace& at);
void access(uint64_t address, uint64_t size, uint8_t kind, const void* frame);
void copy(volatile void* to, const volatile void* from, size_t size);
void map_around(uint64_t address);
void send_log(uint64_t work, bool is_aborted);
// Where an array of UB goes. One of no size is the dynamic one.
uint64_t place_array(uint64_t size, uint64_t alignment);
void start_arrays();

}  // namespace ascemu::simt
