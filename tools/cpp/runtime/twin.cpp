// The CPU twin's memory. The host keeps a copy of each allocation at its device address, so that pointers inside the
// data stay valid, and the two are made equal around each launch.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <vector>

#include "acl/acl.h"
#include "ascemu/twin.h"
#include "internal.h"

namespace ascemu::twin {

uint64_t key = 0;
bool is_launching = false;
const char* kind = nullptr;

static bool by_address = false;
static auto& sizes()
{
    static auto& table = *new std::map<void*, size_t>;
    return table;
}

Key::operator uint64_t() const
{
    if (!is_launching) refuse("the kernel asks for its tiling key; give one with -D TILING_KEY_VAR=key");
    return key;
}

void* allocate(size_t size)
{
    void* pointer = nullptr;
    if (aclrtMalloc(&pointer, size = size ?: 1, ACL_MEM_MALLOC_HUGE_FIRST)) return nullptr;
    uint64_t start = (uint64_t)pointer - (uint64_t)pointer % sysconf(_SC_PAGESIZE);
    open_addresses(start, (uint64_t)pointer + size - start);
    sizes()[pointer] = size;
    return memset(pointer, 0, size);
}

void release(void* pointer)
{
    sizes().erase(pointer);
    if (pointer) aclrtFree(pointer);
}

const char* kind_for(const char* name, const char* built)
{
    bool is_mix = !strncmp(built, "mix", 3);
    const char* chosen = kind ?: built;
    if (!is_mix && strcmp(chosen, built)) {
        refuse("SetKernelMode asks for a %s launch, but %s is built as a %s kernel; if it states no kind, pass --kind %s",
               chosen, name, built, chosen);
    }
    // A function's address holds only in the host's own executable, which vector cores share under `ascemu exec`.
    if (by_address && (IS_GUEST || (is_mix && !chip::is_coupled && strcmp(chosen, "vector")))) {
        refuse("ICPU_RUN_KF needs the name of this kernel, or a lambda that calls it, and not a pointer");
    }
    return chosen;
}

// A pointer into the window means the device, so the bytes go by way of plain memory.
Launching::Launching(bool is_by_address)
{
    for (auto [pointer, size] : sizes()) {
        std::vector<char> bytes((char*)pointer, (char*)pointer + size);
        aclrtMemcpy(pointer, size, bytes.data(), size, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    is_launching = true, by_address = is_by_address;
}

Launching::~Launching()
{
    is_launching = false;
    aclrtSynchronizeDevice();
    for (auto [pointer, size] : sizes()) {
        std::vector<char> bytes(size);
        aclrtMemcpy(bytes.data(), size, pointer, size, ACL_MEMCPY_DEVICE_TO_HOST);
        memcpy(pointer, bytes.data(), size);
    }
}

}  // namespace ascemu::twin
