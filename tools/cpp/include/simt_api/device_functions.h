// Conversions, accesses with a hint for the cache, and the kinds of address.
#pragma once
#include "device_atomic_functions.h"
#include "device_sync_functions.h"
#include "device_warp_functions.h"
#include "rounding.h"

ASCEMU_WITH_INTEGERS(float, float)
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }

// A load past the threads' cache may be a poll, as a volatile one may.
template <class T>
ASCEMU_UNWATCHED std::remove_cv_t<T> asc_ldcg(T* address)
{
    using namespace ascemu::simt;
    note(address, sizeof(T), READS | VOLATILE | (sizeof(T) > alignof(T) ? PACKED : 0));
    return *const_cast<std::remove_cv_t<T>*>(address);
}

template <class T>
std::remove_cv_t<T> asc_ldca(T* address)
{
    std::remove_cv_t<T> value = *address;
    return value;
}

// Every store goes through to GM.
template <class T>
void asc_stcg(T* address, const std::type_identity_t<T>& value)
{
    *address = value;
}

template <class T>
void asc_stwt(T* address, const std::type_identity_t<T>& value)
{
    *address = value;
}

// In a thread, dcci acts on the threads' cache. The C API has the first name too, so here it is a template.
void asc_dcci_single(auto* address) { dcci(address, SINGLE_CACHE_LINE); }
inline void asc_dcci_entire(const volatile void* = nullptr) { dcci(nullptr, ENTIRE_DATA_CACHE); }
inline void asc_nop() {}

inline unsigned __isGlobal(const void* pointer) { return ascemu::is_gm(pointer); }
inline unsigned __isUbuf(const void* pointer) { return ascemu::is_ub(pointer); }
inline unsigned __isLocal(const void* pointer) { return pointer && !__isGlobal(pointer) && !__isUbuf(pointer); }
inline size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }
inline size_t __cvta_generic_to_ubuf(const void* pointer) { return (size_t)pointer - ascemu::UB_WINDOW; }
inline size_t __cvta_generic_to_local(const void* pointer) { return (size_t)pointer; }
inline void* __cvta_global_to_generic(size_t address) { return (void*)address; }
inline void* __cvta_ubuf_to_generic(size_t address) { return (void*)(address + ascemu::UB_WINDOW); }
inline void* __cvta_local_to_generic(size_t address) { return (void*)address; }
