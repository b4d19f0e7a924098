// What a library of tensors tells the runtime about on-chip buffers, so that a finding can follow a tensor's history.
#pragma once
#include "runtime.h"

namespace ascemu {

// What a tensor remembers of where it came from. Its copies, slices and casts keep it.
struct Origin {
    uint32_t buffer = 0;  // 0 if it is not known
    uint32_t lease = 0;   // the spell from one AllocTensor to its FreeTensor, or 0 if no queue gave it
};

// The pipes between which a queue's own flags go. A buffer that is in no queue has the same pipe twice.
struct Route {
    uint8_t producer = 0, consumer = 0;
};

// Number a buffer, in a memory numbered as by AscendC::Hardware. It bounds the addresses that come from it.
uint32_t enroll(int memory, uint32_t address, uint32_t size, Route route = {});

// From here on, the buffer's bytes count as undefined until they are written again.
Origin begin_lease(uint32_t buffer);
void set_stage(Origin origin, Stage stage);
void end_lease(Origin origin);

// These report a lease that has ended. The first gives the bits to add to a pointer that an instruction takes.
uint64_t use_tensor(Origin origin);
void use_element(Origin origin, int64_t address, uint32_t size);

// `call` has been given a tensor by a queue that does not own it.
void report_wrong_queue(Origin origin, const char* call);
void report_leak(Origin origin);

}  // namespace ascemu
