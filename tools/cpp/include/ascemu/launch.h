// `kernel<<<blocks, x, stream>>>(args)` becomes `launcher<site>(a probe, a lambda that calls kernel, blocks, x, stream)(args)`.
// The host sends the arguments' bytes and a key, under which each core's process finds the same lambda.
#pragma once
#include <typeinfo>

#include "by_name.h"
#include "ascemu/arch.h"
#include "runtime.h"

namespace ascemu {

using Entry = void (*)(const void* arguments);

// The first statement of each kernel. On the host, it notes the kernel's name and kind and has it return.
bool enter(const char* name, const char* kind);
// What precedes it in a kernel that is declared with `__schedmode__(mode)`.
void schedule(int mode);
// What follows it in a kind of kernel that cannot signal between cores: how that kind is stated, and one that could.
void lack_scheduler(const char* stated, const char* better);
// What follows it in a kernel with a workspace. As in the vendor's wrapper, the system keeps the start of that.
constexpr uint32_t SYSTEM_WORKSPACE_BYTES = chip::system_workspace_bytes;
inline uint8_t* system_workspace;
template <class T>
void take_workspace(const T& parameter)
{
    static_assert(std::is_pointer_v<T>, "the workspace must be a pointer. -D HAVE_WORKSPACE makes it a kernel's last "
                                        "parameter, or with -D HAVE_TILING the last but one");
    system_workspace = (uint8_t*)parameter;
    if (parameter) const_cast<T&>(parameter) = (T)(system_workspace + SYSTEM_WORKSPACE_BYTES);
}

void enroll(uint64_t site, const char* type, Entry entry);
void launch(uint64_t site, const char* type, Entry entry, Grid grid, const void* arguments, size_t size);

template <class... T>
struct Pack {
    template <class Call, class... Done>
    void apply(Done&... done) const
    {
        Call{}(done...);
    }
};

template <class First, class... Rest>
struct Pack<First, Rest...> {
    First first;
    Pack<Rest...> rest;

    Pack() = default;
    Pack(First& first, Rest&... rest) : first(first), rest(rest...) {}
    template <class Call, class... Done>
    void apply(Done&... done) const
    {
        rest.template apply<Call>(done..., const_cast<First&>(first));
    }
};

template <uint64_t SITE, class Call, class... T>
struct Closure {
    static void run(const void* arguments) { static_cast<const Pack<T...>*>(arguments)->template apply<Call>(); }
};

template <uint64_t SITE, class Target>
static void announce()
{
    enroll(SITE, typeid(Target).name(), Target::run);
}

// Has the loader call a function. A priority keeps it apart from the file's static constructors, which a core may have
// to do without. g++ drops the priority from a template's attribute.
#define ASCEMU_AT_LOAD ".pushsection .init_array.00102, \"aw\"\n.balign 8\n.quad %c0\n.popsection"
#ifdef __aarch64__
#define ASCEMU_CALL_AT_LOAD(...) __asm__(ASCEMU_AT_LOAD ::"S"(__VA_ARGS__))
#else
#define ASCEMU_CALL_AT_LOAD(...) __asm__(ASCEMU_AT_LOAD ::"i"(__VA_ARGS__))
#endif

template <uint64_t SITE, class Call>
struct Launcher {
    Grid grid;

    template <class... T>
    void operator()(T... values) const
    {
        using Target = Closure<SITE, Call, T...>;
        Pack<T...> pack{values...};
        ASCEMU_CALL_AT_LOAD(announce<SITE, Target>);
        launch(SITE, typeid(Target).name(), Target::run, grid, &pack, sizeof pack);
    }
};

// If the kernel's name alone gives its parameters, the arguments convert to them in the host, as in any call.
template <uint64_t SITE, class Call, class... Parameter>
struct TypedLauncher {
    Launcher<SITE, Call> untyped;

    void operator()(std::decay_t<Parameter>... values) const { untyped(values...); }
    void operator()(auto... values) const requires(sizeof...(values) != sizeof...(Parameter)) { untyped(values...); }
};

template <uint64_t SITE, class Call>
struct Typing {
    template <class... Parameter>
    TypedLauncher<SITE, Call, Parameter...> operator()(void (*)(Parameter...)) const;
};

// The vendor builds only the device's half of an operator's kernel file, so a `<<<>>>` there need not even compile.
#ifdef ASCEMU_OPERATOR
constexpr bool IGNORES_LAUNCHES = true;
#else
constexpr bool IGNORES_LAUNCHES = false;
#endif

// `Probe` applies a Typing to the kernel's name, which fails for an overload or a template that is still to be deduced.
template <uint64_t SITE, class Probe, class Call, class Ignored = int>
auto launcher(Probe, Call, int64_t blocks, Ignored = {}, const void* stream = nullptr, ...)
{
    if constexpr (SITE && IGNORES_LAUNCHES) {
        return [](auto&&...) {};
    } else {
        Launcher<SITE, Call> untyped{{blocks, stream}};
        using Typer = Typing<SITE, Call>;
        if constexpr (std::is_invocable_v<Probe, Typer>) return std::invoke_result_t<Probe, Typer>{untyped};
        else return untyped;
    }
}

template <auto KERNEL>
void launch_kernel(Grid grid, auto... values)
{
    launcher<0>(nullptr, [](auto&... a) { KERNEL(a...); }, grid.blocks, nullptr, grid.stream)(values...);
}

// A kernel that Python calls: the host asks the emulator for each argument, then launches as usual.
void fetch_argument(uint8_t tag, void* value, size_t size);
int64_t fetch_blocks();
extern void (*called_from_python)();

template <class T>
T argument()
{
    alignas(T) char bytes[sizeof(T)];
    fetch_argument(tag_of<T>(), bytes, sizeof(T));
    return *reinterpret_cast<T*>(bytes);
}

template <auto KERNEL, class... T>
bool expose(void (*)(T...))
{
    called_from_python = [] {
        struct Launch {
            Launch(std::decay_t<T>... values) { launch_kernel<KERNEL>({fetch_blocks()}, values...); }
        };
        Launch{argument<std::decay_t<T>>()...};  // braces keep the order of evaluation
    };
    return true;
}

// A struct is passed by its address.
template <class T>
T received(const Passed& value)
{
    if constexpr (std::is_pointer_v<T>) return (T)value.address;
    else if constexpr (std::is_class_v<T> && !std::is_same_v<T, bfloat16_t>) return *(const T*)value.address;
    else return static_cast<T>(value.number);
}

template <auto KERNEL, class... T>
void launch_passed(void (*)(T...), Grid grid, const Passed* values, size_t count)
{
    if (count != sizeof...(T)) refuse("the kernel takes %zu arguments after the stream, not %zu", sizeof...(T), count);
    struct Launch {
        Launch(Grid grid, T... values) { launch_kernel<KERNEL>(grid, values...); }
    };
    Launch{grid, received<T>(*values++)...};
}

}  // namespace ascemu
