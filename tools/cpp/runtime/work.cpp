// Scalar work between two instructions. toolchain/scalar_work.py puts the calls into the user's code.
#include "internal.h"

namespace ascemu {
uint64_t prices[QUEUE_CALL + 1], spent = 0;
}

extern "C" {
void ascemu_integer()
{
    ascemu::spent += ascemu::prices[ascemu::INTEGER];
#ifdef ASCEMU_HAS_THREADS
    if (!ascemu::simt::is_running) return;
    void* callers_frame = *static_cast<void**>(__builtin_frame_address(0));
    ascemu::simt::on_arithmetic((uint64_t)__builtin_return_address(0), callers_frame);
#endif
}
void ascemu_float() { ascemu::spent += ascemu::prices[ascemu::FLOAT]; }
void ascemu_float_divide() { ascemu::spent += ascemu::prices[ascemu::FLOAT_DIVIDE]; }
void ascemu_queue_call() { ascemu::spent += ascemu::prices[ascemu::QUEUE_CALL]; }
}
