// What instructions on vector registers ask of the runtime. Their values exist only in the emulator.
#pragma once
#include "../runtime.h"

namespace ascemu::lanes {

// A handle. All kinds have this layout, since vendor code casts between references to them.
struct Register {
    uint32_t function = 0;  // nothing outlives the vector function that wrote it
    uint32_t value = 0;
    uint32_t birth = 0;  // where it was first written, which tells apart variables that share a place on the stack
};

struct Operand {
    uint64_t bits;
    void* variable;  // null unless the instruction may change it
    uint8_t tag, size;
};

// `frame` is that of a function whose caller starts the vector function. One that is opened within another joins it.
void open(const void* frame);
void close();
void record(const char* mnemonic, const Operand* operands, int count);

}  // namespace ascemu::lanes
