// Warnings for counts that a call rounds down or narrows, as the vendor's does in silence.
#pragma once
#include "base.h"

namespace AscendC::emu {

// The whole units in `count`, which is counted in `things`, such as elements or bytes.
ASCEMU_UNWATCHED inline uint64_t whole_units(uint64_t count, uint64_t unit, const char* things, const char* help,
                                             bool runs_here = true)
{
    if (count % unit && runs_here) {
        ascemu::report({.code = "suspicious-operand", .help = help},
                       "this call works on whole units of %lu %s, so it leaves out the last %lu of %lu", unit, things,
                       count % unit, count);
    }
    return count / unit;
}

template <class T>
ASCEMU_UNWATCHED constexpr T narrowed(const char* name, int64_t value, bool matters = true)
{
    if (T(value) != value && matters && !std::is_constant_evaluated()) {
        ascemu::report({.code = "suspicious-operand",
                        .help = "the device's compiler cuts off the rest silently; split the work over several calls"},
                       "%s is %ld, but has only %zu bits and becomes %ld", name, value, 8 * sizeof(T),
                       int64_t(T(value)));
    }
    return T(value);
}

// Constructors take wider arguments than the vendor's, and initialise each field with this. A condition may follow the
// name, for a stride that counts only when there is a second item.
#define ASCEMU_FIELD(name, ...) name(emu::narrowed<decltype(this->name)>(#name, name __VA_OPT__(, ) __VA_ARGS__))

// Two instructions whose operands are fields of one word, in Ascend C and the C API alike.
inline void signal_cores(pipe_t pipe, uint64_t mode, uint64_t id)
{
    if (id > 15) {
        ascemu::report({.code = "suspicious-operand", .help = "a core has the counters 0 to 15"},
                       "the flag id is %lu, but has only 4 bits and becomes %lu", id, id & 15);
    }
    issue("ffts_cross_core_sync", {pipe, 1 | (mode & 3) << 4 | (id & 15) << 8});
}

inline void set_matrices(int64_t count, int64_t src_stride, int64_t dst_stride)
{
    uint64_t src = narrowed<uint16_t>("the source stride", src_stride, count > 1);
    using Stride = std::conditional_t<IS_950, uint32_t, uint16_t>;
    uint64_t dst = narrowed<Stride>("the destination stride", dst_stride, count > 1);
    on_cube(IS_950 ? "set_loop3_para" : "set_nd_para",
            {narrowed<uint16_t>("the number of matrices", count) | src << 16 | dst << 32});
}

}  // namespace AscendC::emu
