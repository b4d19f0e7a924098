// `ACLRT_LAUNCH_KERNEL(name)(blocks, stream, args)`. The host's file does not know the kernel's prototype, so it passes
// the arguments untyped to a function that by_name.py adds to the kernel's file.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include <type_traits>

namespace ascemu {

// Where a launch goes.
struct Grid {
    int64_t blocks;
    const void* stream = nullptr;
};

struct Passed {
    const void* address = nullptr;
    long double number = 0;  // holds any 64-bit integer
};

// The host's own compiler may read this, so it keeps to C++17.
template <class T>
Passed passed(const T& value)
{
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return {(const void*)value};
    else if constexpr (std::is_enum_v<T> || std::is_constructible_v<long double, T>) return {nullptr, (long double)value};
    else return {&value};
}

}  // namespace ascemu

#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name
#define ASCEMU_BY_NAME(name)                                                           \
    extern "C" void ascemu_launch_##name(ascemu::Grid, const ascemu::Passed*, size_t); \
    template <class... T>                                                              \
    uint32_t aclrtlaunch_##name(uint32_t blocks, void* stream, T... values)            \
    {                                                                                  \
        ascemu::Passed all[] = {ascemu::passed(values)..., {}};                        \
        return ascemu_launch_##name({blocks, stream}, all, sizeof...(T)), 0;           \
    }
