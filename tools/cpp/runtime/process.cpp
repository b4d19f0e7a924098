// One executable has three roles: the host program, a server that forks a process for each core, and that core.
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <string>
#include <vector>

#include "internal.h"

namespace ascemu {

Place place = {0, 1, 0, 1};
bool on_core = false;
void (*called_from_python)() = nullptr;

namespace {

bool serving = false;
constexpr int TICKS_PER_SECOND = 4;
uint64_t patience;  // in ticks

std::map<std::string, Entry>& entries()
{
    static auto& table = *new std::map<std::string, Entry>;
    return table;
}

void on_signal(int number, siginfo_t* info, void* raw)
{
    auto context = static_cast<const ucontext_t*>(raw);
    if (number == SIGSEGV && open_faulting_page((uint64_t)info->si_addr, context)) return;
    if (number == SIGSEGV && lift_guard((uint64_t)info->si_addr, context)) return;
    static bool failing = false;
    if (failing) _exit(1);
    failing = true;
    fail(CRASHED, number, number == SIGSEGV ? (uint64_t)info->si_addr : 0, "", unwind(pc_of(context)));
}

// The timer counts this process's own computing, so a busy machine or a slow emulator does not trip it.
void on_tick(int, siginfo_t*, void* context)
{
    static uint64_t seen = 0, silent = 0;
    silent = seen == records ? silent + 1 : 0;
    seen = records;
    if (silent >= patience) fail(SILENT, 0, 0, "", unwind(pc_of(static_cast<const ucontext_t*>(context))));
}

// Before the program's own static constructors, which may already call the device.
__attribute__((constructor(101))) void start()
{
    if (IS_GUEST) return;
    const char* socket = getenv("ASCEMU_SOCKET");
    if (!socket) {
        fputs("This program runs only under `ascemu exec`.\n", stderr);
        _exit(2);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    channel = atoi(socket);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    serving = getenv("ASCEMU_SERVE");
    unsetenv("ASCEMU_SOCKET");

    static char spare[1 << 18];  // so that a stack overflow can be reported too
    stack_t stack = {spare, 0, sizeof spare};
    sigaltstack(&stack, nullptr);
    unwind();  // loads its library now, and not in a signal handler
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) handle(number, on_signal);
}

[[noreturn]] void run_core()
{
    struct {
        Place place;
        uint64_t seconds, key_size, arguments_size, briefing_size;
    } request;
    receive(&request, sizeof request);
    std::string key(request.key_size, '\0');
    std::vector<max_align_t> arguments(request.arguments_size / sizeof(max_align_t) + 1);
    receive(prices, sizeof prices);
    receive(key.data(), key.size());
    receive(arguments.data(), request.arguments_size);
    receive_briefing(request.briefing_size);
    place = request.place;
    on_core = true;
    start_pages();
    start_tracing();
    if (size_t mark = key.find(twin::KEY_MARK); mark != key.npos) {
        twin::is_launching = true, twin::key = std::stoull(key.substr(mark + 1));
        key.resize(mark);
    }

    patience = request.seconds * TICKS_PER_SECOND;
    start_timer();
    auto entry = entries().find(key);
    if (entry == entries().end()) fail(NO_KERNEL, 0, 0, "", {});
#ifdef ASCEMU_HAS_THREADS
    simt::run_kernel(entry->second, arguments.data(), request.arguments_size);
#else
    entry->second(arguments.data());
#endif
    end_core();
}

// Each byte from the emulator carries a new core's socket and output. The server leads a process group of its own.
int serve()
{
    fflush(stdout);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        char byte;
        alignas(cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
        iovec data = {&byte, 1};
        msghdr message = {nullptr, 0, &data, 1, control, sizeof control, 0};
        ssize_t got = recvmsg(channel, &message, 0);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0 || !CMSG_FIRSTHDR(&message)) break;
        auto [socket, output] = *reinterpret_cast<int(*)[2]>(CMSG_DATA(CMSG_FIRSTHDR(&message)));
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            close(channel);
            channel = socket;
            dup2(output, STDOUT_FILENO);
            run_core();
        }
        close(socket), close(output);
    }
    signal(SIGTERM, SIG_IGN);
    kill(-getpid(), SIGTERM);
    while (wait(nullptr) > 0 || errno == EINTR) {
    }
    _exit(0);
}

}  // namespace

void handle(int number, void (*handler)(int, siginfo_t*, void*), struct sigaction* before)
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
    sigaction(number, &action, before);
}

void start_timer()
{
    if (!patience) return;
    handle(SIGVTALRM, on_tick);
    itimerval period = {{0, 1000000 / TICKS_PER_SECOND}, {0, 1000000 / TICKS_PER_SECOND}};
    setitimer(ITIMER_VIRTUAL, &period, nullptr);
}

void end_core()
{
    if (is_on_trial()) end_trial();
    settle();
    fflush(stdout);
    send_traces();
    send(END, {});
    flush();
    _exit(0);
}

bool is_server() { return serving && !on_core; }

std::string key_of(uint64_t site, const char* type) { return std::to_string(site) + type; }

void enroll(uint64_t site, const char* type, Entry entry) { entries()[key_of(site, type)] = entry; }

void fail(Failure failure, uint64_t first, uint64_t second, std::string_view text, const Stack& stack)
{
    fflush(stdout);
    send(FAIL, {failure, first, second}, text, stack);
    flush();
    _exit(1);
}

void refuse(const char* format, ...)
{
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fail(REFUSED, 0, 0, text, unwind());
}

}  // namespace ascemu

#ifndef ASCEMU_GUEST
extern "C" int __wrap_main(int count, char** arguments, char** environment)
{
    if (ascemu::serving) return ascemu::serve();
    if (ascemu::called_from_python) return ascemu::called_from_python(), 0;
    int status = __real_main(count, arguments, environment);
    ascemu::send_traces();
    ascemu::flush();
    return status;
}
#endif
