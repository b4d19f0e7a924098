// The host's calls: launches, and the acl functions. Work is complete when a call returns, so streams are mere handles.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mutex>

#include "acl/acl.h"
#include "ascemu/arch.h"
#include "internal.h"
#include "runtime/rt.h"

namespace ascemu {
namespace {

std::mutex turn;
thread_local std::string* probed = nullptr;
aclError pending = ACL_SUCCESS;  // of a launch, for the next synchronisation to return
char token;  // what streams and contexts point at

// Every request is answered with a word, and some with bytes after it.
uint64_t request(Record op, std::initializer_list<uint64_t> words, std::string_view bytes = {}, void* answer = nullptr,
                 size_t size = 0)
{
    if (on_core) refuse("a kernel called a function of the host's runtime");
    if (is_server()) return 0;  // from a static constructor, which has had its effect in the host
    std::lock_guard lock(turn);
    fflush(stdout);  // so that what the emulator prints comes in order
    send(op, words, bytes, unwind());
    uint64_t word = receive_word();
    receive(answer, size);
    return word;
}

aclError synchronize()
{
    aclError status = pending;
    pending = ACL_SUCCESS;
    return status;
}

template <class T, class Value>
aclError give(T* out, Value value)
{
    if (!out) return ACL_ERROR_INVALID_PARAM;
    *out = value;
    return ACL_SUCCESS;
}

// A buffer that is too short then crashes here, with the caller's line, and not in the middle of a message.
void touch(const void* start, size_t size)
{
    auto bytes = static_cast<const volatile char*>(start);
    for (size_t at = 0; at < size; at += 4096) bytes[at];
    if (size) bytes[size - 1];
}

}  // namespace

bool enter(const char* name, const char* kind)
{
    if (on_core) {
        if (!kernel_frame) kernel_frame = *static_cast<void**>(__builtin_frame_address(0));
        return false;
    }
    if (!probed) refuse("the host called the kernel %s like a function; launch it with <<<blocks, nullptr, stream>>>", name);
    *probed = std::string(name) + '\0' + kind + '\0';
    return true;
}

void launch(uint64_t site, const char* type, Entry entry, int64_t blocks, const void* arguments, size_t size)
{
    std::string text;
    probed = &text;
    entry(arguments);
    probed = nullptr;
    if (text.empty()) refuse("only a function that is declared __global__ can be launched");
    text += key_of(site, type) + '\0';
    text.append(static_cast<const char*>(arguments), size);
    if (aclError status = request(LAUNCH, {uint64_t(blocks)}, text)) pending = status;
}

void fetch_argument(uint8_t tag, void* value, size_t size) { request(ARGUMENT, {tag, size}, {}, value, size); }
int64_t fetch_blocks() { return request(QUERY, {BLOCKS}); }

}  // namespace ascemu

using namespace ascemu;

extern "C" {

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return "see the emulator's findings on standard error"; }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return give(mode, ACL_HOST); }

const char* aclrtGetSocName()
{
    static char name[64];
    request(QUERY, {CHIP}, {}, name, sizeof name);
    return name;
}

aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtGetDevice(int32_t* device) { return give(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return give(count, 1); }
aclError aclrtSynchronizeDevice() { return synchronize(); }

aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value)
{
    uint64_t cores = request(QUERY, {CUBE_CORES});
    if (attribute != ACL_DEV_ATTR_VECTOR_CORE_NUM) return give(value, cores);
    return give(value, cores / chip::cube_cores_per_group * chip::vector_cores_per_group);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t) { return give(context, &token); }
aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtGetCurrentContext(aclrtContext* context) { return give(context, &token); }

aclError aclrtCreateStream(aclrtStream* stream) { return give(stream, &token); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return give(stream, &token); }
aclError aclrtDestroyStreamForce(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeStream(aclrtStream) { return synchronize(); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return synchronize(); }
aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }

aclError aclrtCreateEvent(aclrtEvent* event) { return give(event, new uint64_t(0)); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtResetEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
aclError aclrtSynchronizeEvent(aclrtEvent) { return synchronize(); }

aclError aclrtDestroyEvent(aclrtEvent event)
{
    delete static_cast<uint64_t*>(event);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream)
{
    return give(static_cast<uint64_t*>(event), request(QUERY, {NANOSECONDS}));
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end)
{
    if (!start || !end) return ACL_ERROR_INVALID_PARAM;
    return give(milliseconds, (*static_cast<int64_t*>(end) - *static_cast<int64_t*>(start)) / 1e6);
}

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy)
{
    if (!pointer || !size) return ACL_ERROR_INVALID_PARAM;
    *pointer = reinterpret_cast<void*>(request(ALLOCATE, {size}));
    return *pointer ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy)
{
    return aclrtMalloc(pointer, size, policy);
}

aclError aclrtFree(void* pointer) { return pointer ? request(FREE, {(uint64_t)pointer}) : ACL_ERROR_INVALID_PARAM; }

// Like the device's runtime, it hands out whole zeroed pages.
aclError aclrtMallocHost(void** pointer, size_t size)
{
    if (!pointer || !size) return ACL_ERROR_INVALID_PARAM;
    size_t room = (size + 4095) / 4096 * 4096;
    if (room < size || !(*pointer = aligned_alloc(4096, room))) return ACL_ERROR_BAD_ALLOC;
    memset(*pointer, 0, room);
    return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer)
{
    free(pointer);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* pointer, size_t room, int32_t value, size_t count)
{
    if (!pointer || count > room) return ACL_ERROR_INVALID_PARAM;
    if (in_gm((uint64_t)pointer)) return request(FILL, {(uint64_t)pointer, count, uint8_t(value)});
    memset(pointer, value, count);
    return ACL_SUCCESS;
}

// The pointers say which way the bytes go, as they do on the device.
aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind)
{
    if (!count) return ACL_SUCCESS;
    if (!dst || !src || count > room) return ACL_ERROR_INVALID_PARAM;
    uint64_t to = (uint64_t)dst, from = (uint64_t)src;
    if (!in_gm(to)) touch(dst, count);
    if (!in_gm(from)) touch(src, count);
    if (in_gm(to) && in_gm(from)) return request(COPY, {to, from, count});
    if (in_gm(to)) return request(WRITE, {to}, {static_cast<const char*>(src), count});
    if (in_gm(from)) return request(READ, {from, count}, {}, dst, count);
    memmove(dst, src, count);
    return ACL_SUCCESS;
}

aclError aclrtMemsetAsync(void* pointer, size_t room, int32_t value, size_t count, aclrtStream)
{
    return aclrtMemset(pointer, room, value, count);
}

aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind, aclrtStream)
{
    return aclrtMemcpy(dst, room, src, count, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                       aclrtMemcpyKind kind)
{
    if (width > dst_pitch || width > src_pitch) return ACL_ERROR_INVALID_PARAM;
    aclError status = ACL_SUCCESS;
    for (size_t row = 0; row < height && !status; ++row) {
        status = aclrtMemcpy((char*)dst + row * dst_pitch, width, (const char*)src + row * src_pitch, width, kind);
    }
    return status;
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream)
{
    return aclrtMemcpy2d(dst, dst_pitch, src, src_pitch, width, height, kind);
}

float aclFloat16ToFloat(aclFloat16 value) { return __builtin_bit_cast(half, value); }
aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, static_cast<half>(value)); }

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* size) { return give(address, SIGNAL_ADDRESS) | give(size, 32); }
rtError_t rtGetAiCoreCount(uint32_t* count) { return give(count, request(QUERY, {CUBE_CORES})); }
}
