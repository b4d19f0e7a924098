// torch's streams, for extensions in C++.
#pragma once
#include <c10/core/Stream.h>

#include "acl/acl.h"
#include "ascemu/guest.h"

namespace c10_npu {

class NPUStream {
public:
    explicit NPUStream(aclrtStream handle) : handle(handle) {}
    // The vendor's first empties a queue of calls that it holds back, unless told not to. Here none is held back.
    aclrtStream stream(bool = true) const { return handle; }
    operator aclrtStream() const { return handle; }
    operator c10::Stream() const { return c10::Stream(c10::Stream::UNSAFE, {c10::kPrivateUse1, 0}, int64_t(handle)); }
    c10::DeviceIndex device_index() const { return 0; }
    void synchronize() const { TORCH_CHECK(!aclrtSynchronizeStream(handle), "a launch failed on the device"); }

private:
    aclrtStream handle;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex = -1) { return NPUStream(ascemu_current_stream()); }
inline NPUStream getDefaultNPUStream(c10::DeviceIndex = -1) { return NPUStream(ascemu_default_stream()); }
inline void setCurrentNPUStream(NPUStream stream) { ascemu_set_current_stream(stream); }
inline aclError GetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline c10::DeviceIndex current_device() { return 0; }

}  // namespace c10_npu
