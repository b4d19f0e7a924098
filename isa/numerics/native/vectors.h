/* Vectors of the host, in the extensions that GCC and Clang share, and what all the loops do with them. */

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A loop is written once, and a call with constant arguments makes a copy of it for one type and operation. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

/* NumPy's inner loop. It is named after its operation and NumPy's letter for the type that it reads. */
#define LOOP(name) void name(char **arrays, const intptr_t *counts, const intptr_t *strides, void *option)

#ifdef __AVX2__
#define LANES 8
#else
#define LANES 4
#endif
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef float Floats VECTOR(4 * LANES);
typedef int32_t Ints VECTOR(4 * LANES);
typedef uint32_t Words VECTOR(4 * LANES);
typedef uint16_t Halves VECTOR(2 * LANES);

/* A vector has room for half as many f64. */
#define WIDE_LANES (LANES / 2)
typedef double Doubles VECTOR(8 * WIDE_LANES);
typedef uint64_t Longs VECTOR(8 * WIDE_LANES);
typedef float FewFloats VECTOR(4 * WIDE_LANES);

typedef enum { F16, BF16, F32, F64 } Type;

INLINE intptr_t size_of(Type type) { return type == F64 ? 8 : type == F32 ? 4 : 2; }
INLINE intptr_t least(intptr_t a, intptr_t b) { return a < b ? a : b; }
INLINE Ints every(int32_t value) { return value + (Ints){0}; }
INLINE Ints choose(Ints mask, Ints yes, Ints no) { return (yes & mask) | (no & ~mask); }

INLINE Doubles to_f64(const float *values) {
    Doubles wide;
    UNROLLED for (int i = 0; i < WIDE_LANES; i++) wide[i] = values[i];
    return wide;
}

INLINE void store_f32(float *out, Doubles values) { *(FewFloats *)out = __builtin_convertvector(values, FewFloats); }

#if defined __AVX2__ && defined __F16C__
/* Compilers do not yet choose these two instructions by themselves. */
#include <immintrin.h>

INLINE Floats from_f16(Halves halves) { return _mm256_cvtph_ps((__m128i)halves); }
INLINE Halves to_f16(Floats values) { return (Halves)_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT); }
#else
INLINE Floats from_f16(Halves halves) {
    Words words = __builtin_convertvector(halves, Words);
    Ints shifted = (Ints)(words & 0x7FFF) << 13, normal = shifted + (112 << 23);
    Ints subnormal = (Ints)((Floats)(normal + (1 << 23)) - 0x1p-14f);
    Ints magnitude = choose(shifted < 1 << 23, subnormal, normal) | ((shifted >= 31 << 23) & 0x7F800000);
    return (Floats)((Words)magnitude | (words & 0x8000) << 16);
}

/* To nearest even, by the method of `half.rounded`. */
INLINE Halves to_f16(Floats values) {
    Ints magnitude = (Ints)values & 0x7FFFFFFF, overflow = every(143 << 23), least_normal = every(113 << 23);
    Ints clamped = choose(magnitude < overflow, magnitude, overflow), exponent = clamped & 0x7F800000;
    Ints addend = choose(exponent > least_normal, exponent, least_normal) + ((13 << 23) + 0x800);
    Ints half = (Ints)((Floats)clamped + (Floats)addend) + (addend >> 13);
    return __builtin_convertvector(half | ((magnitude > 0x7F800000) & 0x7FFF) | ((Ints)values >> 16 & 0x8000), Halves);
}
#endif

INLINE Floats load(Type type, const char *in) {
    if (type == F32) return *(const Floats *)in;
    if (type == F16) return from_f16(*(const Halves *)in);
    return (Floats)(__builtin_convertvector(*(const Halves *)in, Words) << 16);
}

/* As f16 or f32 results leave the unit: see `Arithmetic.finish`. */
INLINE void store(Type type, char *out, Floats values, bool saturate) {
    Ints bits = (Ints)values, is_number = values == values;
    if (saturate) {
        Ints magnitude = bits & 0x7FFFFFFF, greatest = every(0x477FE000); /* 65504 */
        bits = choose(magnitude > greatest, (bits ^ magnitude) | greatest, bits) & is_number;
    } else {
        bits = choose(is_number, bits, every(0x7FFFFFFF));
    }
    if (type == F16) *(Halves *)out = to_f16((Floats)bits);
    else *(Ints *)out = bits;
}

/* The same for up to LANES elements with any stride. */
INLINE Floats gather(Type type, const char *in, intptr_t stride, intptr_t count) {
    if (stride == size_of(type) && count == LANES) return load(type, in);
    char packed[sizeof(Floats)] = {0};
    for (intptr_t i = 0; i < count; i++) memcpy(packed + i * size_of(type), in + i * stride, size_of(type));
    return load(type, packed);
}

INLINE void scatter(Type type, char *out, intptr_t stride, intptr_t count, Floats values, bool saturate) {
    if (stride == size_of(type) && count == LANES) {
        store(type, out, values, saturate);
        return;
    }
    char packed[sizeof(Floats)];
    store(type, packed, values, saturate);
    for (intptr_t i = 0; i < count; i++) memcpy(out + i * stride, packed + i * size_of(type), size_of(type));
}

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, MAXIMUM, MINIMUM } Operation;

/* An f16 sum, product or quotient rounds correctly by way of f32. */
INLINE Floats apply(Operation operation, Floats a, Floats b) {
    Ints x = (Ints)a, y = (Ints)b;
    switch (operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    /* Equal values differ at most in the sign of a zero. */
    case MAXIMUM: return (Floats)choose(a == b, x & y, choose((a > b) | (a != a), x, y));
    default: return (Floats)choose(a == b, x | y, choose((a < b) | (a != a), x, y));
    }
}
