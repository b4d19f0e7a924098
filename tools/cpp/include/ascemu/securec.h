// The C library's calls with a check on their room.
#pragma once
#include <errno.h>
#include <stdio.h>
#include <string.h>

using errno_t = int;
constexpr errno_t EOK = 0;

inline errno_t memset_s(void* to, size_t room, int byte, size_t count)
{
    if (!to || count > room) return ERANGE;
    return memset(to, byte, count), EOK;
}

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count)
{
    if (!to || !from || count > room) return ERANGE;
    return memcpy(to, from, count), EOK;
}

inline errno_t strcpy_s(char* to, size_t room, const char* from) { return memcpy_s(to, room, from, strlen(from) + 1); }

// -1 if the text does not fit.
template <class... Values>
int sprintf_s(char* to, size_t room, const char* format, Values... values)
{
    int length = snprintf(to, room, format, values...);
    return size_t(length) < room ? length : -1;
}

template <class... Values>
int snprintf_s(char* to, size_t room, size_t count, const char* format, Values... values)
{
    return sprintf_s(to, count < room ? count + 1 : room, format, values...);
}
