// Operands of a call that share bytes. No single instruction need show that, so the call itself reports it.
#pragma once
#include "library/kernel/scratch.h"

namespace AscendC::emu {

struct Span {
    uint64_t start = 0, bytes = 0;

    Span() {}
    Span(uint64_t start, uint64_t bytes) : start(start), bytes(bytes) {}
    template <class T>
    Span(const LocalTensor<T>& tensor, uint64_t count) : start(tensor.GetPhyAddr()), bytes(bytes_of<PrimT<T>>(count))
    {
    }
    bool meets(Span other) const
    {
        return bytes && other.bytes && start < other.start + other.bytes && other.start < start + bytes;
    }
};

inline void check_apart(const char* call, Span scratch, std::initializer_list<Span> operands)
{
    for (Span operand : operands) {
        if (!scratch.meets(operand)) continue;
        return ascemu::report({.code = "overlap", .is_error = true, .help = "give the scratch a buffer of its own"},
                              "the scratch of %s overlaps one of its operands", call);
    }
}

// Under isReuseSource the vendor's call may leave anything in its source, so those bytes count as undefined.
inline void spoil(Span source) { ascemu::begin_lease(ascemu::enroll(int(Hardware::UB), source.start, source.bytes)); }

inline void report_in_place(const char* call, bool is_error)
{
    ascemu::report({.code = "overlap", .is_error = is_error, .help = "give the result a buffer of its own"},
                   "the destination of %s overlaps a source, which the vendor does not support", call);
}

}  // namespace AscendC::emu
