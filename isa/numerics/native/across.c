/* The reductions of `vector/reduce.py`, with the signature `(n)->()`. The elements of a row must be packed. */

#include "vectors.h"

/* One level of a tree: each pair of neighbours becomes one element. It reads and writes whole vectors. */
INLINE void halve(Operation operation, Type type, char *elements, intptr_t pairs, bool saturate) {
    intptr_t size = size_of(type);
    for (intptr_t first = 0; first < pairs; first += LANES) {
        Floats low = load(type, elements + 2 * first * size), high = load(type, elements + (2 * first + LANES) * size);
#if LANES == 8
        /* Staying within each half of a vector until the end is quicker. */
        Floats even = {low[0], low[2], high[0], high[2], low[4], low[6], high[4], high[6]};
        Floats odd = {low[1], low[3], high[1], high[3], low[5], low[7], high[5], high[7]};
        Longs mixed = (Longs)apply(operation, even, odd);
        Floats nodes = (Floats)(Longs){mixed[0], mixed[2], mixed[1], mixed[3]};
#else
        Floats even = {low[0], low[2], high[0], high[2]}, odd = {low[1], low[3], high[1], high[3]};
        Floats nodes = apply(operation, even, odd);
#endif
        store(type, elements + first * size, nodes, saturate);
    }
}

/* A row has a power of two of elements, at most CHUNK. The trees of many rows are worked through together. */
INLINE void tree(Operation operation, Type type, char **arrays, const intptr_t *counts, const intptr_t *strides,
                 bool saturate) {
    enum { CHUNK = 1024 };
    intptr_t size = size_of(type), length = counts[1], row_bytes = length * size;
    char elements[CHUNK * sizeof(float)] = {0};
    for (intptr_t first = 0; first < counts[0]; first += CHUNK / length) {
        intptr_t rows = least(CHUNK / length, counts[0] - first);
        const char *in = arrays[0] + first * strides[0];
        char *out = arrays[1] + first * strides[1];
        if (strides[0] == row_bytes) memcpy(elements, in, rows * row_bytes);
        else for (intptr_t i = 0; i < rows; i++) memcpy(elements + i * row_bytes, in + i * strides[0], row_bytes);
        for (intptr_t pairs = length / 2; pairs; pairs /= 2) halve(operation, type, elements, rows * pairs, saturate);
        for (intptr_t i = 0; i < rows; i++) memcpy(out + i * strides[1], elements + i * size, size);
    }
}

/* The option says whether f16 nodes saturate. */
#define TREE(name, operation) \
    LOOP(name##_tree_e) { tree(operation, F16, arrays, counts, strides, option); } \
    LOOP(name##_tree_f) { tree(operation, F32, arrays, counts, strides, false); }

TREE(add, ADD)
TREE(maximum, MAXIMUM)
TREE(minimum, MINIMUM)

/* Integers that are greater the better a value is, and greatest for a NaN: see `order_keys`. */
INLINE Ints keys(Floats values, bool greatest) {
    Ints ranks = (Ints)values ^ ((Ints)values >> 31 & INT32_MAX);
    return choose(values == values, greatest ? ranks : ~ranks, every(INT32_MAX));
}

/* Each lane keeps the best key that it has met, and where. Lanes without an element have the worst. */
INLINE intptr_t find_best(Type type, const char *row, intptr_t length, bool greatest) {
    Ints best = every(INT32_MIN), places = {0}, here;
    UNROLLED for (int i = 0; i < LANES; i++) here[i] = i;
    for (intptr_t first = 0; first < length; first += LANES, here += LANES) {
        Floats values = gather(type, row + first * size_of(type), size_of(type), least(LANES, length - first));
        Ints key = keys(values, greatest);
        Ints is_better = (key > best) & (here < (int32_t)length);
        best = choose(is_better, key, best);
        places = choose(is_better, here, places);
    }
    int64_t winner = INT64_MIN; /* a key above an inverted place, so that the earliest of equals is the greatest */
    UNROLLED for (int i = 0; i < LANES; i++) {
        int64_t lane = best[i] * (INT64_C(1) << 32) + (INT32_MAX - places[i]);
        winner = lane > winner ? lane : winner;
    }
    return INT32_MAX - (winner & INT32_MAX);
}

/* The result is two u32: the finished value's bits and its place. The option says whether an f16 saturates. */
INLINE void best(Type type, bool greatest, char **arrays, const intptr_t *counts, const intptr_t *strides,
                 bool saturate) {
    for (intptr_t number = 0; number < counts[0]; number++) {
        const char *row = arrays[0] + number * strides[0];
        uint32_t words[2] = {0, find_best(type, row, counts[1], greatest)};
        scatter(type, (char *)words, 0, 1, gather(type, row + words[1] * size_of(type), 0, 1), saturate);
        memcpy(arrays[1] + number * strides[1], words, sizeof words);
    }
}

LOOP(greatest_e) { best(F16, true, arrays, counts, strides, option); }
LOOP(greatest_f) { best(F32, true, arrays, counts, strides, false); }
LOOP(least_e) { best(F16, false, arrays, counts, strides, option); }
LOOP(least_f) { best(F32, false, arrays, counts, strides, false); }
