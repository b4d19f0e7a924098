// Shared by the parts of the runtime, which is linked into the user's program and built without the access hooks.
#pragma once
#include <signal.h>

#include <functional>
#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>

#include "ascemu/arch.h"
#include "ascemu/launch.h"
#include "ascemu/records.h"  // generated from wire.py
#include "ascemu/twin.h"
#include "numbering.h"

// One library serves the host programs of all chips, and they link their kernels too.
#if defined(ASCEMU_GUEST) && !defined(ASCEMU_HAS_THREADS)
#define ASCEMU_HAS_THREADS
#endif

// The linker sends the program's calls of these to us; see __wrap_*.
extern "C" {
int __real_main(int, char**, char**);
void* __real_memcpy(void*, const void*, size_t);
void* __real_memmove(void*, const void*, size_t);
void* __real_memset(void*, int, size_t);
}

namespace ascemu {

// A record is two words, a `Record` and the size of what follows. wire.py has the layouts.

constexpr int MAX_FRAMES = 48;
struct Stack {
    int depth = 0;
    uint64_t frames[MAX_FRAMES];  // return addresses, innermost first
    const void* variables;        // where those frames start in memory, if `walk` made it

    Words words() const { return {frames, size_t(depth)}; }
};

// wire.cpp
extern int channel;
extern volatile uint64_t records;
void put(const void* bytes, size_t size);
void send(Record op, std::initializer_list<uint64_t> words, std::string_view bytes = {}, const Stack& stack = {});
// The same for a record that may overtake the calls that are not sent yet.
void describe(Record record, std::initializer_list<uint64_t> words, std::string_view bytes, const Stack& stack = {});
void flush();
void receive(void* bytes, size_t size);
uint64_t receive_word();
// A question whose answer holds for the whole launch. It is not sent if the core's briefing has the answer.
void consult(Record record, std::initializer_list<uint64_t> words, std::string_view bytes, const Stack& stack,
             void* answer, size_t size);
void receive_briefing(size_t size);

// sites.cpp
extern const void* kernel_frame;
Stack walk(const void* frame, uint64_t pc = 0);
Stack unwind(uint64_t pc = 0);
uint64_t emit(const char* mnemonic, const Arg* args, int count, uint8_t marks, const Stack& stack, uint64_t varies = 0);
void send_batch();

// registers.cpp
namespace lanes {
// Whether a vector function is open, and has made the instruction its own.
bool takes(const char* mnemonic, const Arg* args, int count, const Stack& stack);
// Empty unless a scalar load may see what the open function has stored.
std::string_view trace_to_rehearse();
}

// work.cpp
// Cycles: for each `Work`, and since the last instruction.
extern uint64_t prices[QUEUE_CALL + 1], spent;

// buffers.cpp
constexpr int UB = 1;  // as AscendC::Hardware has it
// The buffers that queues have handed out since the last call. They travel with the next.
std::u16string& renewed();
// All that have been enrolled so far.
void for_ub_buffers(const std::function<void(uint64_t address, uint64_t size, Where where)>& act);

// tables.cpp
bool is_constant(uint64_t address);
// The address itself, if it lies in no variable.
uint64_t table_in_gm(uint64_t address);

// tracing.cpp
// For a core. A host program counts no blocks.
void start_tracing();
void send_traces();

// polls.cpp
bool is_on_trial();
[[noreturn]] void end_trial();
uint64_t try_look(const Arg* args, int count, uint64_t value, const Stack& stack);
void note_source(uint64_t address);
uint64_t on_trial(std::string_view mnemonic, const Arg* args, int count, const Stack& stack);

inline std::string_view bytes_of(Words words) { return {(const char*)words.data(), words.size_bytes()}; }

inline uint64_t hash_of(const void* start, const void* end)
{
    return std::hash<std::string_view>()({static_cast<const char*>(start), static_cast<const char*>(end)});
}

// memory.cpp
void start_pages();
// Makes whole pages of a window readable and writable.
void open_addresses(uint64_t start, uint64_t size);
void settle();
void forget_pages();
uint64_t known_bytes(uint64_t address);
bool open_faulting_page(uint64_t address, const ucontext_t* context);

// host.cpp
// The host's threads take turns with the emulator.
std::recursive_mutex& turn();
// Every request is answered with a word, and some with bytes after it.
uint64_t request(Record op, std::initializer_list<uint64_t> words, std::string_view bytes = {}, void* answer = nullptr,
                 size_t size = 0);

// guest.cpp
#ifdef ASCEMU_GUEST
constexpr bool IS_GUEST = true;
#else
constexpr bool IS_GUEST = false;
#endif
// These two first join the emulator, and tell it of any new modules.
Stack by_module(const Stack& stack);
uint64_t module_of(const void* code);
void tell_caller();
void show_printed();

// pinned.cpp
// While one lives, all page-locked memory is open. Then it is closed again where some copy is still pending.
struct Unguarded {
    std::lock_guard<std::recursive_mutex> lock{turn()};

    Unguarded();
    ~Unguarded();
    // For the copy or memset that was requested last.
    void guard(const void* pointer, size_t size, bool is_written, uint64_t stream);
    void* allocate(size_t size);
    bool release(void* pointer);
};
bool lift_guard(uint64_t address, const ucontext_t* context);

// twin.cpp
namespace twin {
const char* kind_for(const char* name, const char* built);
// It ends the key of a launch, after a mark that no type's name has.
constexpr char KEY_MARK = '@';
}

// scheduler.cpp
void check_scheduler(const char* mnemonic);

// process.cpp
bool is_server();
// For a core that computes too long. A copy of the process has to start it anew.
void start_timer();
void handle(int number, void (*handler)(int, siginfo_t*, void*), struct sigaction* before = nullptr);
[[noreturn]] void end_core();
std::string key_of(uint64_t site, const char* type);
[[noreturn]] void fail(Failure failure, uint64_t first, uint64_t second, std::string_view text, const Stack& stack);

inline bool in_ub(uint64_t address) { return address - UB_WINDOW < 1ull << 32; }
inline bool in_gm(uint64_t address) { return address - GM_WINDOW < 2 * L2_BYPASS; }

#if defined(__x86_64__)
inline uint64_t pc_of(const ucontext_t* context) { return context->uc_mcontext.gregs[REG_RIP]; }
inline void* frame_of(const ucontext_t* context) { return (void*)context->uc_mcontext.gregs[REG_RBP]; }
#elif defined(__aarch64__)
inline uint64_t pc_of(const ucontext_t* context) { return context->uc_mcontext.pc; }
inline void* frame_of(const ucontext_t* context) { return (void*)context->uc_mcontext.regs[29]; }
#else
#error "ascemu exec needs an x86-64 or AArch64 host"
#endif

}  // namespace ascemu

#ifdef ASCEMU_HAS_THREADS
#include "threads.h"
#endif
