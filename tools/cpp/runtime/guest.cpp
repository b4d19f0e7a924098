// Under `ascemu env` the runtime is a shared library in any process, a *guest*, which joins the emulator at its first call.
//
// A *module* is a program or library that is linked to the runtime. The compiler driver leaves each file's device code in
// a note, which is read from memory, since a loaded library may have been deleted.
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <atomic>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "ascemu/guest.h"
#include "internal.h"

namespace ascemu {
namespace {

struct Module {
    uint64_t base, end, number;
};

struct Modules {
    std::vector<Module> loaded;
    uint64_t told = 0, adds = 0, removals = 0;  // the last two are the loader's counts
};

Modules& modules()
{
    static auto& all = *new Modules;
    return all;
}

struct sigaction before_us;
std::atomic<int (*)(char*, size_t)> locator;
thread_local void* current_stream;

// Other crashes are the program's own business.
void on_fault(int number, siginfo_t* info, void* raw)
{
    auto context = static_cast<const ucontext_t*>(raw);
    uint64_t address = (uint64_t)info->si_addr;
    if (lift_guard(address, context)) return;
    if (in_gm(address)) fail(CRASHED, number, address, "", unwind(pc_of(context)));
    sigaction(number, &before_us, nullptr);
    if (info->si_code <= 0) raise(number);  // it was sent, and will not come again by itself
}

void join()
{
    const char* name = getenv("ASCEMU_ENV");
    sockaddr_un address = {AF_UNIX};
    strncpy(address.sun_path + 1, name ?: "", sizeof address.sun_path - 2);  // an abstract name
    channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (!name || connect(channel, (sockaddr*)&address, offsetof(sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1))) {
        fputs("This program was built for the emulator. Run it with `ascemu env -- COMMAND`.\n", stderr);
        _exit(2);
    }
    static bool is_first = true;
    if (!std::exchange(is_first, false)) return;
    handle(SIGSEGV, on_fault, &before_us);
    // A forked child is a guest of its own.
    pthread_atfork(nullptr, nullptr, [] { close(channel), channel = -1, modules() = {}, new (&turn()) std::recursive_mutex; });
}

bool uses_runtime(uint64_t base, const ElfW(Dyn)* entries)
{
    uint64_t names = 0;
    for (auto entry = entries; entry->d_tag; ++entry) {
        if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
    }
    for (auto entry = entries; entry->d_tag; ++entry) {
        if (entry->d_tag == DT_NEEDED && !strcmp((char*)names + entry->d_un.d_val, "libascemu.so")) return true;
    }
    return false;
}

std::string device_code(const char* at, size_t size)
{
    std::string code;
    for (const char* end = at + size; at < end;) {
        auto note = reinterpret_cast<const ElfW(Nhdr)*>(at);
        const char *name = at + sizeof *note, *contents = name + (note->n_namesz + 3) / 4 * 4;
        if (note->n_namesz == sizeof "ascemu" && !strcmp(name, "ascemu")) code.append(contents, note->n_descsz);
        at = contents + (note->n_descsz + 3) / 4 * 4;
    }
    return code;
}

int visit(dl_phdr_info* info, size_t, void*)
{
    Module module = {info->dlpi_addr, 0, modules().told};
    bool is_ours = false;
    std::string code;
    for (auto part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; ++part) {
        uint64_t start = module.base + part->p_vaddr;
        if (part->p_type == PT_LOAD) module.end = start + part->p_memsz;
        if (part->p_type == PT_DYNAMIC) is_ours = uses_runtime(module.base, (const ElfW(Dyn)*)start);
    }
    for (const Module& known : modules().loaded) is_ours &= known.base != module.base;
    if (!is_ours) return 0;
    for (auto part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; ++part) {
        if (part->p_type == PT_NOTE) code += device_code((char*)module.base + part->p_vaddr, part->p_memsz);
    }
    char* path = realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", nullptr);
    describe(MODULE, {}, std::string(path ?: info->dlpi_name) + '\0' + code);
    free(path);
    modules().loaded.push_back(module), ++modules().told;
    return 0;
}

void tell_modules()
{
    if (channel < 0) join();
    dl_phdr_info first;
    dl_iterate_phdr([](dl_phdr_info* info, size_t, void* out) { return *(dl_phdr_info*)out = *info, 1; }, &first);
    // Another library may since lie where one was unloaded.
    if (std::exchange(modules().removals, first.dlpi_subs) != first.dlpi_subs) modules().loaded.clear();
    else if (modules().adds == first.dlpi_adds) return;
    modules().adds = first.dlpi_adds;
    dl_iterate_phdr(visit, nullptr);
}

const Module* holding(uint64_t address)
{
    for (const Module& module : modules().loaded) {
        if (module.base <= address && address < module.end) return &module;
    }
    return nullptr;
}

void move_view(Use use, void* pointer, const int64_t* layout, int rank, std::string_view sent, void* answer, size_t size)
{
    std::string bytes(reinterpret_cast<const char*>(layout), 2 * rank * sizeof *layout);
    uint64_t stream = (uint64_t)ascemu_current_stream();
    tell_caller();
    request(VIEW, {(uint64_t)pointer, stream, use, uint64_t(rank)}, bytes.append(sent), answer, size);
}

}  // namespace

Stack by_module(const Stack& stack)
{
    tell_modules();
    Stack ours;
    for (int i = 0; i < stack.depth; ++i) {
        if (auto module = holding(stack.frames[i])) {
            ours.frames[ours.depth++] = module->number << MODULE_SHIFT | (stack.frames[i] - module->base);
        }
    }
    return ours;
}

uint64_t module_of(const void* code)
{
    if (!IS_GUEST) return 0;
    tell_modules();
    if (auto module = holding((uint64_t)code)) return module->number;
    refuse("a library with kernels must be linked to the runtime: link it with bisheng, or add -lascendcl");
}

// Python takes its own lock for this, so we must not hold ours meanwhile.
void tell_caller()
{
    char file[4096] = "";
    auto locate = locator.load();
    if (uint64_t line = locate ? locate(file, sizeof file - 1) : 0) {
        std::lock_guard lock(turn());
        send(CALLER, {line}, file);
    }
}

void show_printed()
{
    std::string text(request(QUERY, {PRINTED_SIZE}), '\0');
    if (text.empty()) return;
    request(QUERY, {PRINTED}, {}, text.data(), text.size());
    fwrite(text.data(), 1, text.size(), stdout);
    fflush(stdout);
}

}  // namespace ascemu

using namespace ascemu;

extern "C" {

void* ascemu_default_stream()
{
    static void* const made = [](void* stream) { return aclrtCreateStream(&stream), stream; }(nullptr);
    return made;
}

void* ascemu_current_stream() { return current_stream ?: ascemu_default_stream(); }
void ascemu_set_current_stream(void* stream) { current_stream = stream; }
void ascemu_set_locator(int (*locate)(char*, size_t)) { locator = locate; }
void* ascemu_new_tensor(size_t size) { return tell_caller(), (void*)request(NEW_TENSOR, {size}); }
void ascemu_drop_tensor(void* pointer, void* stream) { request(DROP_TENSOR, {(uint64_t)pointer, (uint64_t)stream}); }

void ascemu_read_view(void* pointer, const int64_t* layout, int rank, void* bytes, size_t span, bool is_to_replace)
{
    move_view(is_to_replace ? REPLACES : READS, pointer, layout, rank, {}, bytes, span);
}

void ascemu_write_view(void* pointer, const int64_t* layout, int rank, const void* bytes, size_t span)
{
    move_view(WRITES, pointer, layout, rank, {static_cast<const char*>(bytes), span}, nullptr, 0);
}
}
