/* The float products of `mad`, as `cube/products.py` defines them. The option is how many threads may work. */

#include <pthread.h>
#include <stdatomic.h>

#include "vectors.h"

/* A fractal has LINES lines. So many ROWS and DEPTH of A are widened at a time, and a TILE of rows is in registers. */
enum { LINES = 16, ROWS = 128, DEPTH = 64, TILE = 4, LONGEST_LINE = 32, MOST_THREADS = 32 };

/* What NumPy passes for the signature `(r,l,s,e),(s,c,j,e),()->(c,m,j)`: A, B, k and C, which holds the start. */
typedef struct {
    intptr_t cores, fractal_rows, lines, steps, line, fractal_columns, columns, rows;
} Counts;

/* In bytes. Elements and columns are taken to be packed, and so are the rows of C. */
typedef struct {
    struct { intptr_t a, b, k, c; } core;
    struct { intptr_t fractal_row, line, step, element; } a;
    struct { intptr_t step, fractal_column, line, element; } b;
    struct { intptr_t fractal_column, row, column; } c;
} Strides;

/* One call. Each thread takes the next core until none is left. */
typedef struct {
    char **arrays;
    const Counts *counts;
    const Strides *strides;
    atomic_intptr_t next_core;
} Job;

/* The part of one core's product that is widened at a time: `rows` from `top` on, and `depth` of k from `low` on. */
typedef struct {
    const char *a, *b;
    char *c;
    intptr_t top, rows, low, depth;
} Block;

/* One step for TILE rows and two vectors of columns: neighbouring products in pairs, the pairs in turn, and then the
 * running sum. Every product is exact in f64, so it does not matter whether the compiler fuses it with an addition. */
INLINE void step(int line, const double *a, const double *b, float *c) {
    Doubles sums[TILE][2] = {0};
    for (int k = 0; k < line; k += 2) {
        const Doubles *first = (const Doubles *)(b + k * LINES), *second = (const Doubles *)(b + (k + 1) * LINES);
        UNROLLED for (int row = 0; row < TILE; row++)
            UNROLLED for (int half = 0; half < 2; half++)
                sums[row][half] += a[row * DEPTH + k] * first[half] + a[row * DEPTH + k + 1] * second[half];
    }
    UNROLLED for (int row = 0; row < TILE; row++)
        UNROLLED for (int half = 0; half < 2; half++) {
            float *running = c + row * LINES + half * WIDE_LANES;
            store_f32(running, sums[row][half] + to_f64(running));
        }
}

/* One line as f64, with zeros from element `used` on. */
INLINE void widen(Type type, int line, const char *in, intptr_t used, double *out) {
    if (type == F64) {
        memcpy(out, in, line * sizeof *out);
    } else {
        float values[LONGEST_LINE];
        UNROLLED for (int i = 0; i < line; i += LANES) *(Floats *)(values + i) = load(type, in + i * size_of(type));
        UNROLLED for (int i = 0; i < line; i += WIDE_LANES) *(Doubles *)(out + i) = to_f64(values + i);
    }
    for (intptr_t i = used; i < line; i++) out[i] = 0;
}

/* A's part of a block as (row, k), in whole tiles. */
INLINE void widen_rows(Type type, int line, Block block, const Strides *by, double *a) {
    for (intptr_t row = 0; row < block.rows; row++) {
        const char *in = block.a + (block.top + row) / LINES * by->a.fractal_row + row % LINES * by->a.line;
        for (intptr_t k = 0; k < block.depth; k += line)
            widen(type, line, in + (block.low + k) / line * by->a.step, block.depth - k, a + row * DEPTH + k);
    }
    for (intptr_t row = block.rows; row % TILE; row++) memset(a + row * DEPTH, 0, DEPTH * sizeof *a);
}

/* One fractal column of B's part as (k, column). */
INLINE void widen_columns(Type type, int line, Block block, intptr_t column, const Strides *by, double *b) {
    intptr_t size = size_of(type);
    for (intptr_t k = 0; k < block.depth; k += line) {
        const char *in = block.b + column * by->b.fractal_column + (block.low + k) / line * by->b.step;
        _Alignas(64) char fractal[LINES * LONGEST_LINE * sizeof(double)], turned[sizeof fractal];
        for (int j = 0; j < LINES; j++) memcpy(fractal + j * line * size, in + j * by->b.line, line * size);
        for (int i = 0; i < line; i++)
            UNROLLED for (int j = 0; j < LINES; j++)
                memcpy(turned + (i * LINES + j) * size, fractal + (j * line + i) * size, size);
        for (int i = 0; i < line; i++)
            widen(type, LINES, turned + i * LINES * size, k + i < block.depth ? LINES : 0, b + (k + i) * LINES);
    }
}

/* All the steps of a block for one fractal column of C. */
INLINE void accumulate(int line, Block block, intptr_t column, const Strides *by, const double *a, const double *b) {
    char *out = block.c + column * by->c.fractal_column + block.top * by->c.row;
    for (intptr_t row = 0; row < block.rows; row += TILE) {
        _Alignas(64) float c[TILE * LINES];
        intptr_t cells = least(TILE, block.rows - row) * LINES;
        UNROLLED for (int i = 0; i < TILE * LINES; i += LANES)
            *(Floats *)(c + i) = i < cells ? load(F32, out + 4 * (row * LINES + i)) : (Floats){0};
        for (intptr_t k = 0; k < block.depth; k += line)
            for (int j = 0; j < LINES; j += 2 * WIDE_LANES) step(line, a + row * DEPTH + k, b + k * LINES + j, c + j);
        for (int i = 0; i < cells; i += LANES) store(F32, out + 4 * (row * LINES + i), *(Floats *)(c + i), false);
    }
}

INLINE void work(Type type, int line, Job *job) {
    const Counts *counts = job->counts;
    const Strides *by = job->strides;
    _Alignas(64) double a[ROWS * DEPTH], b[DEPTH * LINES];
    for (intptr_t core; (core = job->next_core++) < counts->cores;) {
        intptr_t k = *(const int64_t *)(job->arrays[2] + core * by->core.k);
        Block block = {
            .a = job->arrays[0] + core * by->core.a,
            .b = job->arrays[1] + core * by->core.b,
            .c = job->arrays[3] + core * by->core.c,
        };
        for (block.top = 0; block.top < counts->rows; block.top += ROWS)
            for (block.low = 0; block.low < k; block.low += DEPTH) {
                block.rows = least(ROWS, counts->rows - block.top);
                block.depth = least(DEPTH, k - block.low);
                widen_rows(type, line, block, by, a);
                for (intptr_t column = 0; column < counts->fractal_columns; column++) {
                    widen_columns(type, line, block, column, by, b);
                    accumulate(line, block, column, by, a, b);
                }
            }
    }
}

/* No thread outlives the call, so the process stays safe to fork. If one cannot start, the others do its share. */
static void share(void *worker(void *), Job *job, intptr_t threads) {
    pthread_t others[MOST_THREADS];
    intptr_t wanted = least(threads, MOST_THREADS) - 1, started = 0;
    while (started < wanted && !pthread_create(others + started, NULL, worker, job)) started++;
    worker(job);
    while (started) pthread_join(others[--started], NULL);
}

#define PRODUCT(letter, type, line) \
    static void *worker_##letter(void *job) { \
        work(type, line, job); \
        return NULL; \
    } \
    LOOP(product_##letter) { \
        Job job = {arrays, (const Counts *)counts, (const Strides *)strides, 0}; \
        share(worker_##letter, &job, (intptr_t)option); \
    }

PRODUCT(e, F16, 16)
PRODUCT(H, BF16, 16)
PRODUCT(f, F32, 8)
PRODUCT(d, F64, 32)
