// Signed overflow in kernels, which are built with -fsanitize=signed-integer-overflow. The handlers are ours. When one
// returns, the program goes on with the wrapped result.
#include <string.h>

#include "internal.h"

namespace ascemu {

// prelude.h defines it, so a program without device code has none.
extern const char PRELUDE_PATH[] __attribute__((weak));

namespace {

// The compiler lays these two out.
struct IntegerType {
    uint16_t kind, info;

    unsigned bits() const { return 1 << (info >> 1); }
};

struct Operation {
    const char* file;
    uint32_t line, column;
    const IntegerType* type;
};

bool is_our_header(const char* file)
{
    return !strncmp(file, PRELUDE_PATH, strlen(PRELUDE_PATH) - strlen("ascemu/prelude.h"));
}

int64_t extended(uint64_t value, unsigned bits) { return int64_t(value << (64 - bits)) >> (64 - bits); }

void overflowed(const Operation& operation, uint64_t left, char sign, uint64_t right, uint64_t result)
{
    unsigned bits = operation.type->bits();
    // Wider operands come by address, and the device has none.
    if (!on_core || bits > 64 || is_our_header(operation.file)) return;
    const char* help = bits < 64 ? "cast an operand to int64_t first; a wider variable for the result comes too late"
                                 : "if it is meant to wrap, use uint64_t";
    report({.code = "integer-overflow", .help = help}, "%ld %c %ld does not fit int%u_t, and wraps to %ld",
           extended(left, bits), sign, extended(right, bits), bits, extended(result, bits));
}

}  // namespace

extern "C" {
void __ubsan_handle_add_overflow(const Operation* at, uint64_t a, uint64_t b) { overflowed(*at, a, '+', b, a + b); }
void __ubsan_handle_sub_overflow(const Operation* at, uint64_t a, uint64_t b) { overflowed(*at, a, '-', b, a - b); }
void __ubsan_handle_mul_overflow(const Operation* at, uint64_t a, uint64_t b) { overflowed(*at, a, '*', b, a * b); }
void __ubsan_handle_negate_overflow(const Operation* at, uint64_t a) { overflowed(*at, 0, '-', a, -a); }
// The least integer over -1. The host's division then crashes, as it does on 0.
void __ubsan_handle_divrem_overflow(const Operation* at, uint64_t a, uint64_t b) { overflowed(*at, a, '/', b, a); }
}

}  // namespace ascemu
