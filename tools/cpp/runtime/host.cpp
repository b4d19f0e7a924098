// The host's calls: launches, and the acl functions. Work is complete when a call returns, but the emulator is told
// each call's stream and what it waits for, and reports what the chip might do in another order.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <atomic>
#include <utility>

#include "acl/acl.h"
#include "ascemu/arch.h"
#include "ascemu/platform.h"
#include "internal.h"
#include "runtime/rt.h"

namespace ascemu {

std::recursive_mutex& turn()
{
    static auto& mutex = *new std::recursive_mutex;
    return mutex;
}

uint64_t request(Record op, std::initializer_list<uint64_t> words, std::string_view bytes, void* answer, size_t size)
{
    if (on_core) refuse("a kernel called a function of the host's runtime");
    if (is_server()) return 0;  // from a static constructor, which has had its effect in the host
    std::lock_guard lock(turn());
    fflush(stdout);  // so that what the emulator prints comes in order
    send(op, words, bytes, unwind());
    uint64_t word = receive_word();
    receive(answer, size);
    return word;
}

namespace {

thread_local std::string* probed = nullptr;
thread_local bool probed_batch_mode = false;
thread_local const void* probed_code;
std::atomic<aclError> pending = ACL_SUCCESS;  // of a launch, for the next synchronisation to return
thread_local aclError last_error = ACL_SUCCESS;

// Streams and contexts are numbers. A context's is also that of its default stream.
constexpr uint64_t DEFAULT_CONTEXT = 1;
std::atomic<uint64_t> handles = DEFAULT_CONTEXT;
thread_local uint64_t current_context = DEFAULT_CONTEXT;
std::atomic<int> device_users = 0;

uint64_t number_of(const void* stream) { return stream ? (uint64_t)stream : current_context; }

aclError noted(aclError status) { return status ? last_error = status : status; }

aclError tell(Order order, aclrtStream stream, aclrtEvent event = nullptr)
{
    Unguarded open;
    request(ORDER, {order, number_of(stream), (uint64_t)event});
    return ACL_SUCCESS;
}

aclError tell_of_event(Order order, aclrtStream stream, aclrtEvent event)
{
    return event ? tell(order, stream, event) : noted(ACL_ERROR_INVALID_PARAM);
}

aclError launch_status() { return noted(pending.exchange(ACL_SUCCESS)); }

template <class T, class Value>
aclError give(T* out, Value value)
{
    if (!out) return noted(ACL_ERROR_INVALID_PARAM);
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

// Both allocators round up to 32 bytes, and kernels rely on that.
aclError allocate(void** pointer, size_t size, size_t spare)
{
    if (!pointer || !size) return noted(ACL_ERROR_INVALID_PARAM);
    *pointer = reinterpret_cast<void*>(request(ALLOCATE, {size, -size % 32 + spare}));
    return noted(*pointer ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION);
}

aclError fill(void* pointer, size_t room, int32_t value, size_t count, uint64_t stream)
{
    if (!pointer || count > room) return noted(ACL_ERROR_INVALID_PARAM);
    Unguarded open;
    request(FILL, {(uint64_t)pointer, count, uint8_t(value), stream});
    if (!in_gm((uint64_t)pointer)) memset(pointer, value, count);
    open.guard(pointer, count, true, stream);
    return ACL_SUCCESS;
}

// The pointers say which way the bytes go, as they do on the device.
aclError copy(void* dst, size_t room, const void* src, size_t count, uint64_t stream)
{
    if (!count) return ACL_SUCCESS;
    if (!dst || !src || count > room) return noted(ACL_ERROR_INVALID_PARAM);
    uint64_t to = (uint64_t)dst, from = (uint64_t)src;
    bool to_host = !in_gm(to), from_host = !in_gm(from);
    if (to_host && from_host && stream != NO_STREAM) return noted(ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
    Unguarded open;
    if (to_host) touch(dst, count);
    if (from_host) touch(src, count);
    std::string_view sent(static_cast<const char*>(src), from_host && !to_host ? count : 0);
    request(COPY, {to, from, count, stream}, sent, dst, to_host && !from_host ? count : 0);
    if (to_host && from_host) memmove(dst, src, count);
    open.guard(to_host ? dst : src, count, to_host, stream);
    return ACL_SUCCESS;
}

// Only a stream copies rows within the device, and nothing does within the host.
aclError copy_rows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                   uint64_t stream)
{
    int on_device = in_gm((uint64_t)dst) + in_gm((uint64_t)src);
    bool is_possible = on_device == 1 || (on_device == 2 && stream != NO_STREAM);
    if (!is_possible || width > dst_pitch || width > src_pitch) return noted(ACL_ERROR_INVALID_PARAM);
    aclError status = ACL_SUCCESS;
    for (size_t row = 0; row < height && !status; ++row) {
        status = copy((char*)dst + row * dst_pitch, width, (const char*)src + row * src_pitch, width, stream);
    }
    return status;
}

}  // namespace

bool enter(const char* name, const char* kind)
{
    if (on_core) {
        if (!kernel_frame) kernel_frame = *static_cast<void**>(__builtin_frame_address(0));
        return false;
    }
    if (!probed) refuse("the host called the kernel %s like a function; launch it with <<<blocks, nullptr, stream>>>", name);
    probed_code = __builtin_return_address(0);
    *probed = std::string(name) + '\0' + (twin::is_launching ? twin::kind_for(name, kind) : kind) + '\0';
    return true;
}

int prepare_operator(int number, const int64_t* words, size_t count, uint64_t* size, void* executor)
{
    uint64_t answer[3] = {};
    request(PREPARE, {uint64_t(number)}, {reinterpret_cast<const char*>(words), count * sizeof *words}, answer, sizeof answer);
    *size = answer[1], *static_cast<uint64_t*>(executor) = answer[2];
    return answer[0];
}

int execute_operator(void* executor, void* workspace, uint64_t size, void* stream)
{
    aclError status = request(EXECUTE, {uint64_t(executor), uint64_t(workspace), size, number_of(stream)});
    if (status != ACL_ERROR_RT_AICORE_EXCEPTION) return status;
    pending = status;
    return ACL_SUCCESS;
}

void schedule(int mode) { probed_batch_mode = mode == 1; }

void launch(uint64_t site, const char* type, Entry entry, Grid grid, const void* arguments, size_t size)
{
    std::string text;
    probed = &text, probed_batch_mode = false;
    entry(arguments);
    probed = nullptr;
    if (text.empty()) refuse("only a function that is declared __global__ can be launched");
    text += key_of(site, type) + (twin::is_launching ? twin::KEY_MARK + std::to_string(twin::key) : "") + '\0';
    text.append(static_cast<const char*>(arguments), size);
#ifdef ASCEMU_HAS_THREADS
    simt::Shape shape = simt::take_shape();
    text.append(reinterpret_cast<const char*>(&shape), sizeof shape);
#endif
    tell_caller();
    std::lock_guard lock(turn());
    uint64_t blocks = grid.blocks, launching = module_of((void*)entry), launched = module_of(probed_code);
    if (aclError status = request(LAUNCH, {blocks, number_of(grid.stream), probed_batch_mode, launching, launched}, text)) {
        pending = status;
    }
    if (IS_GUEST) show_printed();
}

Platform platform()
{
    Platform figures = {};
    request(PLATFORM, {}, {}, &figures, sizeof figures);
    return figures;
}

void fetch_argument(uint8_t tag, void* value, size_t size) { request(ARGUMENT, {tag, size}, {}, value, size); }
int64_t fetch_blocks() { return request(QUERY, {BLOCKS}); }

}  // namespace ascemu

using namespace ascemu;

extern "C" {

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return "see the emulator's findings on standard error"; }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return last_error; }
aclError aclrtGetLastError(aclrtLastErrLevel) { return std::exchange(last_error, ACL_SUCCESS); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return give(mode, ACL_HOST); }

const char* aclrtGetSocName()
{
    static char name[64];
    request(QUERY, {CHIP}, {}, name, sizeof name);
    return name;
}

aclError aclrtSetDevice(int32_t device)
{
    if (device) return noted(ACL_ERROR_RT_INVALID_DEVICEID);
    ++device_users, current_context = DEFAULT_CONTEXT;
    return ACL_SUCCESS;
}

// Only the last user's call releases the device, and waits for it.
aclError aclrtResetDevice(int32_t device)
{
    if (device) return noted(ACL_ERROR_RT_INVALID_DEVICEID);
    if (--device_users > 0) return ACL_SUCCESS;
    device_users = 0;
    return tell(SYNC_DEVICE, nullptr);
}

aclError aclrtResetDeviceForce(int32_t device)
{
    if (!device) device_users = 1;
    return aclrtResetDevice(device);
}

aclError aclrtGetHardwareSyncAddr(void** address) { return give(address, (void*)SIGNAL_ADDRESS); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }
aclError aclrtGetDevice(int32_t* device) { return give(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return give(count, 1); }
aclError aclrtSynchronizeDevice() { return tell(SYNC_DEVICE, nullptr), launch_status(); }

aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value)
{
    if (attribute != ACL_DEV_ATTR_VECTOR_CORE_NUM) return give(value, request(QUERY, {CUBE_CORES}));
    return give(value, platform().vector_cores);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device)
{
    if (device) return noted(ACL_ERROR_RT_INVALID_DEVICEID);
    if (aclError status = give(context, (void*)++handles)) return status;
    return aclrtSetCurrentContext(*context);
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    if (!context) return noted(ACL_ERROR_INVALID_PARAM);
    current_context = (uint64_t)context;
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext context) { return aclrtDestroyStream(context); }
aclError aclrtGetCurrentContext(aclrtContext* context) { return give(context, (void*)current_context); }

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) { return give(stream, (void*)current_context); }
aclError aclrtStreamGetId(aclrtStream stream, int32_t* id) { return give(id, number_of(stream)); }
aclError aclrtCreateStream(aclrtStream* stream) { return give(stream, (void*)++handles); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }
aclError aclrtDestroyStreamForce(aclrtStream stream) { return noted(stream ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM); }
aclError aclrtDestroyStream(aclrtStream stream) { return stream ? tell(SYNC_STREAM, stream) : noted(ACL_ERROR_INVALID_PARAM); }
aclError aclrtSynchronizeStream(aclrtStream stream) { return tell(SYNC_STREAM, stream), launch_status(); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) { return tell_of_event(WAIT_EVENT, stream, event); }

// A query always finds the work complete, and the host may rely on what it has found.
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status)
{
    return give(status, ACL_STREAM_STATUS_COMPLETE) ?: tell(SYNC_STREAM, stream);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status)
{
    return give(status, ACL_EVENT_RECORDED_STATUS_COMPLETE) ?: tell_of_event(SYNC_EVENT, nullptr, event);
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status)
{
    return give(status, ACL_EVENT_STATUS_COMPLETE) ?: tell_of_event(SYNC_EVENT, nullptr, event);
}

aclError aclrtCreateEvent(aclrtEvent* event) { return give(event, new uint64_t(0)); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) { return tell_of_event(RESET_EVENT, stream, event); }
aclError aclrtSynchronizeEvent(aclrtEvent event) { return tell_of_event(SYNC_EVENT, nullptr, event) ?: launch_status(); }
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event)
{
    aclError status = aclrtResetEvent(event, nullptr);  // the next event may get its address
    delete static_cast<uint64_t*>(event);
    return status;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    return give(static_cast<uint64_t*>(event), request(QUERY, {NANOSECONDS})) ?: tell(RECORD_EVENT, stream, event);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end)
{
    if (!start || !end) return noted(ACL_ERROR_INVALID_PARAM);
    return give(milliseconds, (*static_cast<int64_t*>(end) - *static_cast<int64_t*>(start)) / 1e6);
}

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) { return allocate(pointer, size, 32); }
aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy) { return allocate(pointer, size, 0); }

// Its attributes only say whose account the memory is on.
aclError aclrtMallocWithCfg(void** pointer, size_t size, aclrtMemMallocPolicy, aclrtMallocConfig*)
{
    return allocate(pointer, size, 32);
}

aclError aclrtGetMemInfo(aclrtMemAttr kind, size_t* free, size_t* total)
{
    bool is_hbm = kind == ACL_HBM_MEM || kind == ACL_HBM_MEM_HUGE || kind == ACL_HBM_MEM_NORMAL;
    uint64_t size = is_hbm ? platform().hbm : 0;
    return give(total, size) ?: give(free, is_hbm ? size - request(ALLOCATED, {}) : 0);
}

aclError aclrtFree(void* pointer)
{
    // The emulator frees either kind of memory, so a pointer into the host goes as one that is neither.
    uint64_t address = in_gm((uint64_t)pointer) ? (uint64_t)pointer : 0;
    return noted(pointer ? request(FREE, {address}) : ACL_ERROR_INVALID_PARAM);
}

aclError aclrtMallocHost(void** pointer, size_t size)
{
    if (!pointer || !size) return noted(ACL_ERROR_INVALID_PARAM);
    *pointer = Unguarded().allocate(size);
    return noted(*pointer ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC);
}

aclError aclrtFreeHost(void* pointer) { return noted(Unguarded().release(pointer) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM); }
aclError aclrtFreeWithDevSync(void* pointer) { return tell(SYNC_DEVICE, nullptr), aclrtFree(pointer); }
aclError aclrtFreeHostWithDevSync(void* pointer) { return tell(SYNC_DEVICE, nullptr), aclrtFreeHost(pointer); }

aclError aclrtMemset(void* pointer, size_t room, int32_t value, size_t count)
{
    return fill(pointer, room, value, count, NO_STREAM);
}

aclError aclrtMemsetAsync(void* pointer, size_t room, int32_t value, size_t count, aclrtStream stream)
{
    return fill(pointer, room, value, count, number_of(stream));
}

aclError aclrtMemcpy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind)
{
    return copy(dst, room, src, count, NO_STREAM);
}

aclError aclrtMemcpyAsync(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind, aclrtStream stream)
{
    return copy(dst, room, src, count, number_of(stream));
}

aclError aclrtMemcpy2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                       aclrtMemcpyKind)
{
    return copy_rows(dst, dst_pitch, src, src_pitch, width, height, NO_STREAM);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                            aclrtMemcpyKind, aclrtStream stream)
{
    return copy_rows(dst, dst_pitch, src, src_pitch, width, height, number_of(stream));
}

float aclFloat16ToFloat(aclFloat16 value) { return __builtin_bit_cast(half, value); }
aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, static_cast<half>(value)); }

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* size) { return give(address, SIGNAL_ADDRESS) | give(size, 32); }
rtError_t rtGetAiCoreCount(uint32_t* count) { return give(count, request(QUERY, {CUBE_CORES})); }
}
