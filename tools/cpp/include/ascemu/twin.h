// What tikicpulib.h needs of the runtime, and what a kernel sees of a launch that was made through it.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace ascemu::twin {

// Each launch takes these two to its cores.
extern uint64_t key;
extern bool is_launching;
// The cores that the test has asked for, if it has.
extern const char* kind;

// TILING_KEY_VAR in a build for no one key.
struct Key {
    operator uint64_t() const;
};

// Device memory that the host can touch too, at the same address.
void* allocate(size_t size);
void release(void* pointer);

// Around a launch: it copies all such memory to the device, and at its end waits and copies it back.
struct Launching {
    explicit Launching(bool is_by_address);
    ~Launching();
};

}  // namespace ascemu::twin
