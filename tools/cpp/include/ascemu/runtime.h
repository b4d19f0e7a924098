// What kernels, and libraries of kernel code, may ask of the runtime.
#pragma once
#include <initializer_list>

#include "ascemu/wire.h"  // generated from wire.py: the windows, Tag and SiteMark
#include "types.h"

namespace ascemu {

// What rtGetC2cCtrlAddr gives. No allocation lies there.
constexpr uint64_t SIGNAL_ADDRESS = GM_WINDOW;

template <class Qualified>
consteval uint8_t tag_of()
{
    using T = std::remove_cv_t<Qualified>;
    if constexpr (std::is_same_v<T, half>) return F16;
    else if constexpr (std::is_same_v<T, bfloat16_t>) return BF16;
    else if constexpr (requires { T::ASCEMU_TAG; }) return T::ASCEMU_TAG;
    else if constexpr (std::is_same_v<T, float>) return F32;
    else if constexpr (std::is_floating_point_v<T>) return F64;
    else if constexpr (std::is_enum_v<T>) return tag_of<std::underlying_type_t<T>>();
    else if constexpr (std::is_integral_v<T>) return S8 + 2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>;
    else if constexpr (std::is_pointer_v<T>) return POINTER | tag_of<std::remove_pointer_t<T>>();
    else if constexpr (std::is_null_pointer_v<T>) return POINTER | OPAQUE;
    else return OPAQUE;
}

struct Text {
    const char* start;
};

// An argument of an intrinsic. It keeps its C++ type, from which the emulator takes the instruction's suffix,
// and is converted there as the vendor's prototype would convert it.
struct Arg {
    uint64_t bits = 0;
    uint8_t tag = ABSENT;

    Arg() = default;
    ASCEMU_UNWATCHED Arg(Text text) : bits(reinterpret_cast<uint64_t>(text.start)), tag(TEXT) {}
    template <class T>
    ASCEMU_UNWATCHED Arg(T value) : tag(tag_of<T>())
    {
        if constexpr (tag_of<T>() == F16 || tag_of<T>() == BF16) bits = __builtin_bit_cast(uint16_t, value);
        else if constexpr (tag_of<T>() == F32) bits = __builtin_bit_cast(uint32_t, value);
        else if constexpr (tag_of<T>() == F64) bits = __builtin_bit_cast(uint64_t, static_cast<double>(value));
        else if constexpr (requires { T::ASCEMU_TAG; }) bits = value.bits;
        else if constexpr (tag_of<T>() == OPAQUE) bits = static_cast<int64_t>(value), tag = S64;
        else bits = (uint64_t)value;
    }
};

// Hand an instruction to the emulator. `mnemonic` is a string literal. Only `ask` waits, for the result register.
void issue(const char* mnemonic, const Arg* args, int count);
uint64_t ask(const char* mnemonic, const Arg* args, int count);

// Scalar accesses through a pointer of any kind, as `*pointer` makes them but faster.
void read(const volatile void* from, void* to, size_t size);
void write(volatile void* to, const void* from, size_t size);

template <class T>
ASCEMU_UNWATCHED std::remove_cv_t<T> load(T* pointer)
{
    std::remove_cv_t<T> value;
    read(pointer, &value, sizeof value);
    return value;
}

template <class T>
ASCEMU_UNWATCHED void store(T* pointer, std::type_identity_t<T> value)
{
    write(pointer, &value, sizeof value);
}

// End the program with status 2, a message formatted as by C's printf, and the user's line.
[[noreturn]] void refuse(const char* format, ...);

// A call that the chip lacks, with the __NPU_ARCH__ of those that have it. The launch goes on, and is then refused.
void lack(const char* call, const char* reason, std::initializer_list<uint64_t> having);

// Stands in for a function of another chip, whatever its arguments and its result.
struct Refused {
    const char* message;

    struct Result {
        template <class T>
        operator T() const
        {
            __builtin_unreachable();
        }
    };
    Result operator()(const auto&...) const { refuse("%s", message); }
};

// The user's line, with those that called it, for a later finding to name. It is never 0.
using Where = uint32_t;
Where here();

// Something wrong that only a library can see. The run goes on.
struct Finding {
    const char* code;
    bool is_error = false;
    const char* help = "";
    const char* note = "";  // beside the user's line
    Where earlier = 0;
    const char* earlier_note = "";
};
// The message is formatted as by C's printf. A core reports a code once for each pair of places.
void report(const Finding& finding, const char* format, ...);

// Charges a queue's bookkeeping to the next instruction.
extern "C" void ascemu_queue_call();

// While one of these lives, what the core does bears its mark.
extern uint8_t marks;
template <uint8_t MARK>
struct Marked {
    uint8_t before;
    ASCEMU_UNWATCHED Marked() : before(marks) { marks |= MARK; }
    ASCEMU_UNWATCHED ~Marked() { marks = before; }
};
// The vendor's compiler orders these instructions and accesses among themselves.
using AutoSync = Marked<AUTO_SYNC>;
// The value of each load decides whether a loop reads it again.
using Poll = Marked<POLL>;
// Each load may be such a poll, and the runtime finds out if it matters.
using Look = Marked<LOOK>;
// The same for the next load from GM only.
void expect_look();
// Each signal of mode 2 is meant for one of the two vector cores that it reaches.
using ForOne = Marked<FOR_ONE>;
// Accesses through the last few pointers that passed here bear the AutoSync mark, for calls that return a reference.
void lend_address(uint64_t address);
template <class T>
T* lend(T* pointer)
{
    return lend_address((uint64_t)pointer), pointer;
}
template <class T>
T&& lend_reference(T&& returned)
{
    return lend(__builtin_addressof(returned)), static_cast<T&&>(returned);
}
// For a call that must not get that mark from an earlier one at the same address.
void end_loan(uint64_t address);

// Formats as C does, except that each value is read by its own type: %d takes any integer, and %f a half.
int print(const char* format, const Arg* args, int count);
[[noreturn]] void fail_assertion(const char* condition, const char* format, const Arg* args, int count);

template <class T>
ASCEMU_UNWATCHED Arg printable(T value)
{
    if constexpr (std::is_convertible_v<T, const char*>) return Text{value};
    else return value;
}

template <class... T>
[[noreturn]] void assertion(const char* condition, const char* format = "", T... values)
{
    Arg args[] = {printable(values)..., {}};
    fail_assertion(condition, format, args, sizeof...(T));
}

// Print `count` elements in the pointer's type. `memory` is "dump.gm", "dump.ub", "dump.l1", "dump.l0c" and so on.
template <class T>
void dump(const char* memory, T* start, uint64_t count, const char* label = "", unsigned columns = 8)
{
    Arg args[] = {start, count, Text{label}, columns};
    issue(memory, args, 4);
}

// What a cast to `__ubuf__ T*` goes through: an address in UB becomes a pointer into the window.
struct Ub {
    uint64_t address;

    template <class T>
    ASCEMU_UNWATCHED Ub(T value) : address((uint64_t)value)
    {
        // Host pointers stay as they are, since libraries cast arrays on the stack too.
        if (address >> 32 == 0) address += UB_WINDOW;
    }
    template <class T>
    ASCEMU_UNWATCHED operator T*() const
    {
        return reinterpret_cast<T*>(address);
    }
};

template <class Pointer>
ASCEMU_UNWATCHED Pointer ub_cast(Ub from)
{
    return reinterpret_cast<Pointer>(from.address);
}

// Where a pointer points, also for functions that are overloaded on that. The bits of a tensor's origin do not count.
inline bool is_gm(const volatile void* pointer) { return (uint64_t)pointer - GM_WINDOW < 2 * L2_BYPASS; }
inline bool is_ub(const volatile void* pointer) { return (uint64_t)pointer % (1ull << ORIGIN_SHIFT) - UB_WINDOW < 1ull << 32; }

// What a cast to an integer goes through: a pointer into UB becomes its address there.
template <class Integer>
struct Number {
    Integer value;

    template <class T>
    ASCEMU_UNWATCHED constexpr Number(T from) : value((Integer)from)
    {
        if constexpr (std::is_pointer_v<T>) value = is_ub((const volatile void*)from) ? uint32_t(value) : value;
    }
    ASCEMU_UNWATCHED constexpr operator Integer() const { return value; }
    ASCEMU_UNWATCHED static constexpr Integer of(auto from) { return Number(from).value; }
};

// The address of the next array that a kernel declares in an on-chip memory.
uint64_t reserve(const char* qualifier, size_t size, size_t alignment);

// On the 950, allocators leave out the arrays that a kernel declares in UB. Gives the first address with room, from one on.
uint32_t claim_ub(uint32_t address, uint32_t size);

// An allocator has handed out some adjacent buffers, in a memory numbered as by AscendC::Hardware. Findings name them.
void declare(int memory, uint64_t address, uint64_t size, uint64_t slots = 1);

struct Place {
    int64_t block, blocks, subblock, subblocks;
};
extern Place place;
// False in the host program.
extern bool on_core;

}  // namespace ascemu
