// Atomics of threads, in UB or GM. Each gives the value that it found.
#pragma once
#include "device_types.h"

#define ASCEMU_ATOMIC(name, builtin)                                        \
    template <class T>                                                      \
    auto name(T* address, std::type_identity_t<std::remove_cv_t<T>> value)  \
    {                                                                       \
        return builtin(address, value);                                     \
    }
ASCEMU_ATOMIC(asc_atomic_add, atomicAdd)
ASCEMU_ATOMIC(asc_atomic_sub, atomicSub)
ASCEMU_ATOMIC(asc_atomic_exch, atomicExch)
ASCEMU_ATOMIC(asc_atomic_max, atomicMax)
ASCEMU_ATOMIC(asc_atomic_min, atomicMin)
ASCEMU_ATOMIC(asc_atomic_and, atomicAnd)
ASCEMU_ATOMIC(asc_atomic_or, atomicOr)
ASCEMU_ATOMIC(asc_atomic_xor, atomicXor)
ASCEMU_ATOMIC(asc_atomic_inc, atomicInc)
ASCEMU_ATOMIC(asc_atomic_dec, atomicDec)
#undef ASCEMU_ATOMIC

template <class T, class Plain = std::remove_cv_t<T>>
Plain asc_atomic_cas(T* address, std::type_identity_t<Plain> compare, std::type_identity_t<Plain> value)
{
    return atomicCAS(address, compare, value);
}
