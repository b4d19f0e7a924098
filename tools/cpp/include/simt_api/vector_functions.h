// Short vectors. Each is aligned to its size, and one of three elements is as large as one of four.
#pragma once
#include "device_types.h"

#define ASCEMU_VECTORS(name, T)                                                    \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                             \
    struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };                          \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                       \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                     \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }             \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCEMU_VECTORS(char, signed char)
ASCEMU_VECTORS(uchar, unsigned char)
ASCEMU_VECTORS(short, short)
ASCEMU_VECTORS(ushort, unsigned short)
ASCEMU_VECTORS(int, int)
ASCEMU_VECTORS(uint, unsigned)
ASCEMU_VECTORS(long, long)
ASCEMU_VECTORS(ulong, unsigned long)
ASCEMU_VECTORS(longlong, long long)
ASCEMU_VECTORS(ulonglong, unsigned long long)
ASCEMU_VECTORS(float, float)
#undef ASCEMU_VECTORS
