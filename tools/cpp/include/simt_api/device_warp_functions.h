// Votes, shuffles and reductions among the lanes of a warp that make the same call together.
#pragma once
#include "device_types.h"

namespace ascemu::simt {

template <class T>
union Word {
    static_assert(sizeof(T) <= 8, "a warp call takes at most 8 bytes");
    uint64_t bits;
    T value;
};

template <class T>
ASCEMU_UNWATCHED const Meeting& bring(T value)
{
    Word<T> word = {0};
    word.value = value;
    return meet(word.bits);
}

// The chip gives an undefined value from a lane that is not active. Here that is all ones.
template <class T>
ASCEMU_UNWATCHED T shuffle(T value, int32_t width, uint32_t source)
{
    if (width < 1 || width > warpSize || width & (width - 1)) {
        refuse("width is %d, but must be a power of two up to 32", width);
    }
    const Meeting& meeting = bring(value);
    return Word<T>{meeting.active >> source & 1 ? meeting.words[source] : ~0ull}.value;
}

// By a tree of neighbours.
template <class T, class Combine>
ASCEMU_UNWATCHED T reduce(T value, Combine combine)
{
    const Meeting& meeting = bring(value);
    static T result;  // the first lane works it out for all
    uint32_t active = meeting.active;
    if (lane() != uint32_t(__builtin_ctz(active))) return result;
    T values[warpSize];
    for (int at = 0; at < warpSize; ++at) values[at] = Word<T>{meeting.words[at]}.value;
    for (int step = 1; step < warpSize; step *= 2) {
        for (int at = 0; at < warpSize; at += 2 * step) {
            if (!(active >> (at + step) & 1)) continue;
            values[at] = active >> at & 1 ? T(combine(values[at], values[at + step])) : values[at + step];
            active |= 1u << at;
        }
    }
    return result = values[0];
}

}  // namespace ascemu::simt

inline int32_t laneid() { return ascemu::simt::lane(); }
inline uint32_t lanemask_eq() { return 1u << laneid(); }
inline uint32_t lanemask_lt() { return lanemask_eq() - 1; }
inline uint32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline uint32_t lanemask_ge() { return ~lanemask_lt(); }
inline uint32_t lanemask_gt() { return ~lanemask_le(); }

ASCEMU_UNWATCHED inline uint32_t asc_ballot(int32_t predicate)
{
    const auto& meeting = ascemu::simt::meet(predicate != 0);
    uint32_t mask = 0;
    for (int lane = 0; lane < warpSize; ++lane) mask |= uint32_t(meeting.words[lane] & 1) << lane;
    return mask & meeting.active;
}
inline uint32_t asc_activemask() { return asc_ballot(1); }
inline int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0; }
inline int32_t asc_all(int32_t predicate) { return !asc_any(!predicate); }

template <class T>
T asc_shfl(T value, int32_t source, int32_t width = warpSize)
{
    return ascemu::simt::shuffle(value, width, (laneid() & -width) + (source & (width - 1)));
}

template <class T>
T asc_shfl_up(T value, uint32_t delta, int32_t width = warpSize)
{
    uint32_t lane = laneid();
    return ascemu::simt::shuffle(value, width, delta <= (lane & (width - 1)) ? lane - delta : lane);
}

template <class T>
T asc_shfl_down(T value, uint32_t delta, int32_t width = warpSize)
{
    uint32_t lane = laneid();
    return ascemu::simt::shuffle(value, width, delta < width - (lane & (width - 1)) ? lane + delta : lane);
}

template <class T>
T asc_shfl_xor(T value, int32_t mask, int32_t width = warpSize)
{
    int32_t lane = laneid(), other = lane ^ (mask & (warpSize - 1));
    return ascemu::simt::shuffle(value, width, (other & -width) <= (lane & -width) ? other : lane);
}

template <class T>
T asc_reduce_add(T value)
{
    return ascemu::simt::reduce(value, [](T a, T b) { return a + b; });
}

template <class T>
T asc_reduce_max(T value)
{
    return ascemu::simt::reduce(value, [](T a, T b) { return a < b || a != a ? b : a; });
}

template <class T>
T asc_reduce_min(T value)
{
    return ascemu::simt::reduce(value, [](T a, T b) { return b < a || a != a ? b : a; });
}
