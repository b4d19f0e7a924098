// What the vendor's compiler knows of SIMT without an #include: launches, atomics and barriers.
#pragma once
#include "../launch.h"
#include "thread_calls.h"

#define __simt_vf__
#define __simt_callee__
// dialect/threads.py acts on this.
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

namespace cce {
using ::dim3;

template <auto FUNCTION, class... T>
void async_invoke(dim3 threads, T... arguments)
{
    auto call = [&]() ASCEMU_UNWATCHED { FUNCTION(arguments...); };
    auto enter = [](const void* closure) ASCEMU_UNWATCHED { (*static_cast<const decltype(call)*>(closure))(); };
    ascemu::simt::run(threads, enter, &call);
}
}  // namespace cce

template <auto FUNCTION, class... T>
void asc_vf_call(dim3 threads, T&&... arguments)
{
    cce::async_invoke<FUNCTION>(threads, arguments...);
}

namespace ascemu {

// `kernel<<<grid, threads, dynamic_bytes, stream>>>`, for a kernel that is SIMT throughout.
template <uint64_t SITE, class Probe, class Call, class Blocks, class Threads, class Bytes, class Stream>
auto launcher(Probe probe, Call call, Blocks blocks, Threads threads, Bytes dynamic_bytes, Stream stream)
{
    dim3 grid = blocks;
    simt::shape_next_launch({true, grid, threads, (uint64_t)dynamic_bytes});
    return launcher<SITE>(probe, call, int64_t(grid.x) * grid.y * grid.z, nullptr, (const void*)(uint64_t)stream);
}

// `kernel<<<blocks, dynamic_bytes, stream>>>`
template <uint64_t SITE, class Probe, class Call, class Blocks, class Bytes, class Stream>
    requires std::is_integral_v<Bytes>
auto launcher(Probe probe, Call call, Blocks blocks, Bytes dynamic_bytes, Stream stream)
{
    simt::shape_next_launch({.dynamic_bytes = (uint64_t)dynamic_bytes});
    return launcher<SITE>(probe, call, int64_t(blocks), nullptr, (const void*)(uint64_t)stream);
}

namespace simt {

extern bool is_running;

// What dialect/threads.py makes of `threadIdx`, so that a kernel which was given no threads is not run as one.
ASCEMU_UNWATCHED inline const dim3& thread_index()
{
    if (!is_running) refuse("threadIdx needs threads: use asc_vf_call, or launch with <<<blocks, threads, 0, stream>>>");
    return threadIdx;
}

// Threads take turns, so a plain read and write is atomic.
template <class T, class Combine>
ASCEMU_UNWATCHED std::remove_cv_t<T> atomic(T* address, Combine combine)
{
    using Plain = std::remove_cv_t<T>;
    note(address, sizeof(T), ATOMIC);
    Plain old = *const_cast<Plain*>(address), now = combine(old);
    *const_cast<Plain*>(address) = now;
    if (!__builtin_memcmp(&old, &now, sizeof old)) polled();
    return old;
}

// The same call outside a SIMT function is an instruction of the scalar unit, if there is one.
template <class T, class... Values>
ASCEMU_UNWATCHED std::remove_cv_t<T> fetch(const char* mnemonic, T* address, Values... values)
{
    if constexpr (sizeof(T) >= 4 && std::is_arithmetic_v<T>) {
        if (mnemonic && is_gm(address)) {
            Look look;
            Arg args[] = {address, values...};
            uint64_t bits = ask(mnemonic, args, 1 + sizeof...(values));
            return *reinterpret_cast<std::remove_cv_t<T>*>(&bits);
        }
    }
    refuse("this atomic belongs in a SIMT function; scalar code has only add, max, min, exch and cas, in global memory");
}

}  // namespace simt
}  // namespace ascemu

#define ASCEMU_ATOMIC(name, mnemonic, formula)                                                          \
    template <class T>                                                                                  \
    ASCEMU_UNWATCHED auto name(T* address, std::type_identity_t<std::remove_cv_t<T>> value)             \
    {                                                                                                   \
        if (!ascemu::simt::is_running) return ascemu::simt::fetch(mnemonic, address, value);            \
        return ascemu::simt::atomic(address, [value](decltype(value) old) ASCEMU_UNWATCHED -> decltype(value) { \
            return formula;                                                                             \
        });                                                                                             \
    }
ASCEMU_ATOMIC(atomicAdd, "fetch_add", old + value)
ASCEMU_ATOMIC(atomicSub, nullptr, old - value)
ASCEMU_ATOMIC(atomicExch, "fetch_exch", value)
ASCEMU_ATOMIC(atomicMax, "fetch_max", max(old, value))
ASCEMU_ATOMIC(atomicMin, "fetch_min", min(old, value))
ASCEMU_ATOMIC(atomicAnd, nullptr, old & value)
ASCEMU_ATOMIC(atomicOr, nullptr, old | value)
ASCEMU_ATOMIC(atomicXor, nullptr, old ^ value)
ASCEMU_ATOMIC(atomicInc, nullptr, old >= value ? 0 : old + 1)
ASCEMU_ATOMIC(atomicDec, nullptr, old == 0 || old > value ? value : old - 1)
#undef ASCEMU_ATOMIC

template <class T, class Plain = std::remove_cv_t<T>>
Plain atomicCAS(T* address, std::type_identity_t<Plain> compare, std::type_identity_t<Plain> value)
{
    if (!ascemu::simt::is_running) return ascemu::simt::fetch("fetch_cas", address, compare, value);
    return ascemu::simt::atomic(address, [=](Plain old) { return old == compare ? value : old; });
}

inline void __sync_workitems() { ascemu::simt::barrier(); }
