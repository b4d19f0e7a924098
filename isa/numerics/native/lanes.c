/* The operations of `arith.py` that go lane by lane. The option says whether f16 results saturate. */

#include <math.h>

#include "vectors.h"

INLINE void binary(Operation operation, Type type, char **arrays, intptr_t count, const intptr_t *strides,
                   bool saturate) {
    char *a = arrays[0], *b = arrays[1], *out = arrays[2];
    intptr_t size = size_of(type), i = 0;
    if (strides[0] == size && strides[2] == size && (strides[1] == size || !strides[1]) && count >= LANES) {
        Floats scalar = gather(type, b, strides[1], LANES);
        for (bool is_scalar = !strides[1]; i + LANES <= count; i += LANES) {
            Floats x = load(type, a + i * size), y = is_scalar ? scalar : load(type, b + i * size);
            store(type, out + i * size, apply(operation, x, y), saturate);
        }
    }
    for (; i < count; i += LANES) {
        intptr_t some = least(LANES, count - i);
        Floats x = gather(type, a + i * strides[0], strides[0], some);
        Floats y = gather(type, b + i * strides[1], strides[1], some);
        scatter(type, out + i * strides[2], strides[2], some, apply(operation, x, y), saturate);
    }
}

#define BINARY(name, operation) \
    LOOP(name##_e) { binary(operation, F16, arrays, counts[0], strides, option); } \
    LOOP(name##_f) { binary(operation, F32, arrays, counts[0], strides, false); }

BINARY(add, ADD)
BINARY(subtract, SUBTRACT)
BINARY(multiply, MULTIPLY)
BINARY(divide, DIVIDE)
BINARY(maximum, MAXIMUM)
BINARY(minimum, MINIMUM)

/* To f16. */
LOOP(narrow_f) {
    char *in = arrays[0], *out = arrays[1];
    intptr_t count = counts[0], i = 0;
    if (strides[0] == 4 && strides[1] == 2)
        for (; i + LANES <= count; i += LANES) store(F16, out + 2 * i, load(F32, in + 4 * i), option);
    for (; i < count; i += LANES) {
        intptr_t some = least(LANES, count - i);
        Floats values = gather(F32, in + i * strides[0], strides[0], some);
        scatter(F16, out + i * strides[1], strides[1], some, values, option);
    }
}

enum { CHAINS = 4, CHUNK = CHAINS * WIDE_LANES };
#define EACH_CHAIN UNROLLED for (int i = 0; i < CHAINS; i++)

/* Two f32 that e^x rounds to one of, for a CHUNK of x between -128 and 128. The estimate is good to 41 bits. Several
 * vectors go side by side, because each step of a polynomial has to wait for the one before. */
INLINE void bracket_exp(const float *x, float *low, float *high) {
    static const double factorials[] = {1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800};
    const double shifter = 0x1.8p52 + 1023; /* adding it leaves a biased exponent in the low bits */
    Doubles power[CHAINS], rest[CHAINS], sum[CHAINS];
    EACH_CHAIN {
        Doubles wide = to_f64(x + i * WIDE_LANES);
        power[i] = wide * 1.4426950408889634 + shifter;
        rest[i] = wide - (power[i] - shifter) * 0.6931471805599453;
        sum[i] = 1 / factorials[10] + (Doubles){0};
    }
    UNROLLED for (int degree = 9; degree >= 0; degree--) EACH_CHAIN sum[i] = sum[i] * rest[i] + 1 / factorials[degree];
    EACH_CHAIN {
        Doubles estimate = sum[i] * (Doubles)((Longs)power[i] << 52);
        store_f32(low + i * WIDE_LANES, estimate * (1 - 0x1p-40));
        store_f32(high + i * WIDE_LANES, estimate * (1 + 0x1p-40));
    }
}

/* Where the estimate's error could decide the rounding, the C library is asked. */
LOOP(exp_f) {
    enum { BATCH = 16 * CHUNK };
    char *in = arrays[0], *out = arrays[1];
    intptr_t in_stride = strides[0], out_stride = strides[1];
    for (intptr_t first = 0; first < counts[0]; first += BATCH) {
        intptr_t count = least(BATCH, counts[0] - first);
        float x[BATCH + CHUNK], low[BATCH], high[BATCH];
        memset(x + count, 0, CHUNK * sizeof *x);
        for (intptr_t i = 0; i < count; i += LANES) {
            Floats values = gather(F32, in + (first + i) * in_stride, in_stride, least(LANES, count - i));
            Ints magnitude = (Ints)values & 0x7FFFFFFF, limit = every(0x43000000); /* 128 */
            *(Ints *)(x + i) = choose((Floats)magnitude > 128, ((Ints)values ^ magnitude) | limit, (Ints)values);
        }
        for (intptr_t i = 0; i < count; i += CHUNK) bracket_exp(x + i, low + i, high + i);
        if (memcmp(low, high, count * sizeof *low))
            for (intptr_t i = 0; i < count; i++)
                if (low[i] != high[i]) low[i] = (float)exp(x[i]);
        for (intptr_t i = 0; i < count; i += LANES) {
            Floats powers = *(Floats *)(low + i);
            scatter(F32, out + (first + i) * out_stride, out_stride, least(LANES, count - i), powers, false);
        }
    }
}
