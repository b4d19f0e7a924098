// The names that every part of Ascend C uses, and the one way in which its calls reach the emulator.
#pragma once
#include <initializer_list>

#include "chips.h"
#if __NPU_ARCH__ == 3510
#include "a5/types.h"
#endif

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

// Two of these share a byte, so only pointers to them are of use.
struct int4b_t {
    int8_t storage;
};

namespace AscendC {

using ::int4b_t;

// Shared with the C API, whose calls get no automatic ordering.
namespace emu {

using ascemu::Arg;
using Args = std::initializer_list<Arg>;

// The C API also spells a pointer to 4-bit elements as void*.
template <class T>
constexpr bool IS_INT4 = std::is_same_v<std::remove_cv_t<T>, int4b_t> || std::is_void_v<T>;
#if __NPU_ARCH__ == 3510
template <>
inline constexpr bool IS_INT4<fp4x2_e2m1_t> = true;
template <>
inline constexpr bool IS_INT4<fp4x2_e1m2_t> = true;
#endif
template <class T>
constexpr uint32_t BITS = IS_INT4<T> ? 4 : 8 * sizeof(T);

template <class T>
constexpr uint64_t bytes_of(uint64_t count)
{
    return count * BITS<T> / 8;
}

// For instructions that only move bits.
template <class T>
using Raw = std::conditional_t<sizeof(T) == 1, uint8_t,
            std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <class T>
constexpr Raw<T> to_bits(T value)
{
    return __builtin_bit_cast(Raw<T>, value);
}

template <class T>
constexpr T from_bits(uint64_t bits)
{
    return __builtin_bit_cast(T, static_cast<Raw<T>>(bits));
}

// A 32-bit pattern that repeats the value.
template <class T>
constexpr uint32_t word_of(T value)
{
    return to_bits(value) * (sizeof(T) == 1 ? 0x01010101u : sizeof(T) == 2 ? 0x10001u : 1u);
}

template <class T>
constexpr const char* by_width(const char* b8, const char* b16, const char* b32)
{
    return sizeof(T) == 1 ? b8 : sizeof(T) == 2 ? b16 : b32;
}

// Blocks that one repeat of a T operand spans, in an instruction whose other operand is a U.
template <class T, class U>
constexpr uint8_t SPAN = BITS<T> >= BITS<U> ? 8 : 8 * BITS<T> / BITS<U>;

ASCEMU_UNWATCHED inline void issue(const char* mnemonic, Args args = {})
{
    ascemu::issue(mnemonic, args.begin(), args.size());
}

inline uint64_t ask(const char* mnemonic) { return ascemu::ask(mnemonic, nullptr, 0); }

// Both kinds of core of a mix kernel run the same source, and each skips the other's instructions.
ASCEMU_UNWATCHED inline void on_vector(const char* mnemonic, Args args = {})
{
    if ASCEND_IS_NOT_AIC issue(mnemonic, args);
}

ASCEMU_UNWATCHED inline void on_cube(const char* mnemonic, Args args = {})
{
    if ASCEND_IS_NOT_AIV issue(mnemonic, args);
}

inline uint64_t ask_vector(const char* mnemonic) { return g_coreType != AIC ? ask(mnemonic) : 0; }

// For an instruction on tensors, which the vendor's compiler orders by itself.
ASCEMU_UNWATCHED inline void tracked(const char* mnemonic, Args args)
{
    ascemu::AutoSync mark;
    on_vector(mnemonic, args);
}

inline void set_ctrl_bit(int bit, bool value)
{
    issue("set_ctrl", {ask("get_ctrl") & ~(1ull << bit) | uint64_t(value) << bit});
}
constexpr int HF32_BIT = 46, HF32_ROUNDING_BIT = 47, MAD_DIRECTION_BIT = 51;

constexpr uint64_t deq_word(float scale, int16_t offset, bool is_signed)
{
    return uint64_t(is_signed) << 46 | uint64_t(offset & 0x1ff) << 37 | to_bits(scale);
}

// The field of the chip's version register that names the AI Core.
constexpr uint32_t CORE_VERSION = IS_950 ? 0x310 : __CCE_AICORE__ / 100 << 8 | __CCE_AICORE__ / 10 % 10 << 4;

// Stop the launch at a misuse of the API that would hang the chip or corrupt its memory unseen.
template <class... T>
void require(bool holds, const char* rule, const char* format = "", T... values)
{
    if (!holds) ascemu::assertion(rule, format, values...);
}

}  // namespace emu
}  // namespace AscendC
