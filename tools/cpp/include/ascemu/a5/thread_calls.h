// What SIMT code may ask of the runtime. runtime/threads.cpp runs the threads.
#pragma once
#include "../runtime.h"

struct dim3 {
    uint32_t x, y, z;

    template <class X = int, class Y = int, class Z = int>
        requires(std::is_arithmetic_v<X> || std::is_enum_v<X>)
    constexpr dim3(X x = 1, Y y = 1, Z z = 1) : x(x), y(y), z(z)
    {
    }
};

extern dim3 threadIdx, blockDim, blockIdx, gridDim;
constexpr int32_t warpSize = 32;

namespace ascemu::simt {

// The kinds of access, as emu/threads/log.py has them.
enum Kind { READS = 1, WRITES = 2, ATOMIC = 3, VOLATILE = 4, FENCE = 8, IN_BLOCK = 16, PACKED = 32, DROPS = 64 };

// What a launch has beside its number of blocks.
struct Shape {
    bool is_pure = false;  // whether the kernel itself is a SIMT function
    dim3 grid, threads;
    uint64_t dynamic_bytes = 0;
};
void shape_next_launch(const Shape& shape);

void run(dim3 threads, void (*function)(const void*), const void* closure);
// The first statement of a function that is declared with `__launch_bounds__`.
void allow(uint32_t threads);

// For accesses that the compiler does not announce. `note` comes before one.
// `polled` comes after an atomic that changed nothing.
void note(const volatile void* address, size_t size, uint8_t kind);
void polled();
// It comes after an atomic whose result is dropped.
void unheeded();
void fence(uint8_t kind);
void barrier();
uint32_t lane();
uint64_t clock();

// A warp call: each lane that takes part brings a word, and sees those of the others.
struct Meeting {
    uint32_t active;
    uint64_t words[warpSize];
};
const Meeting& meet(uint64_t word);

// An element that is reached through a pointer must lie in the array or the buffer of UB that the pointer is in.
void check_reach(const volatile void* base, const volatile void* element, size_t size);

// What dialect/ub_pointers.py makes of `base + offset` and of the index in `base[index]`.
template <class Base, class Sum>
ASCEMU_UNWATCHED constexpr Sum through(const Base& base, Sum sum)
{
    if constexpr (std::is_pointer_v<std::decay_t<Base>> && std::is_pointer_v<Sum>) {
        if (!__builtin_is_constant_evaluated()) check_reach(base, sum, sizeof *sum);
    }
    return sum;
}
template <class Base, class Index>
ASCEMU_UNWATCHED constexpr Index index_of(const Base& base, Index index)
{
    if constexpr (std::is_pointer_v<std::decay_t<Base>> && std::is_integral_v<Index>) {
        if (!__builtin_is_constant_evaluated()) check_reach(base, base + index, sizeof *base);
    }
    return index;
}

// The compiler announces no store of a struct that comes straight from a call, so assignments pass through this.
template <class T>
    requires std::is_class_v<std::remove_reference_t<T>>
constexpr T&& held(T&& value)
{
    return static_cast<T&&>(value);
}
template <class T>
    requires(!std::is_class_v<T>)
constexpr T held(T value)
{
    return value;
}

}  // namespace ascemu::simt
