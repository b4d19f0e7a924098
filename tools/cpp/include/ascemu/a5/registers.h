// The types of the register unit, and the ways into a vector function. prototypes.py makes the intrinsics.
#pragma once
#include "ascemu/choices.h"  // generated from the instructions
#include "register_calls.h"

namespace ascemu::lanes {

template <uint8_t TAG>
struct Handle : Register {
    static constexpr uint8_t REGISTER_TAG = TAG;

    Handle() = default;
    template <uint8_t OTHER>
    explicit Handle(const Handle<OTHER>& other) : Register(other)
    {
    }
};

// C++ has no loop indices to count from, so it holds its sum, in bytes.
struct Address {
    uint32_t offset = 0;
};

// What `vag_b32` and its kin become: dialect/functions.py gives them the indices of the `for` loops around them.
template <uint32_t WIDTH, class... Indices>
auto counted_by(Indices... given)
{
    return [=](auto... strides) {
        constexpr int LOOPS = sizeof...(given), STRIDES = sizeof...(strides);
        if (LOOPS < STRIDES) refuse("an address register needs one `for` loop around it for each of its strides");
        uint32_t indices[] = {uint32_t(given)..., 0}, sum = 0, loop = LOOPS - STRIDES;
        ((sum += indices[loop++] * uint32_t(strides)), ...);
        return Address{sum * WIDTH};
    };
}

template <class T>
concept IsHandle = requires { std::remove_reference_t<T>::REGISTER_TAG; };
template <class T>
concept Wraps = IsHandle<typename std::remove_reference_t<T>::RegType>;
template <class T>
concept IsRegister = IsHandle<T> || Wraps<T>;
template <class T>
concept IsChoice = std::is_enum_v<T> && requires(T member) { ascemu_choice(member); };

template <class Given>
ASCEMU_UNWATCHED inline Operand operand(Given&& given)
{
    using T = std::remove_cvref_t<Given>;
    auto& plain = const_cast<T&>(given);
    if constexpr (IsHandle<T>) {
        return {0, &plain, T::REGISTER_TAG, 0};
    } else if constexpr (Wraps<T>) {
        return operand(static_cast<typename T::RegType&>(plain));
    } else if constexpr (std::is_convertible_v<T&, Address&>) {
        uint32_t& offset = static_cast<Address&>(plain).offset;
        return {offset, &offset, ADDRESS, sizeof offset};
    } else if constexpr (IsChoice<T>) {
        return {uint64_t(ascemu_choice(given)) << 32 | uint32_t(given), nullptr, CHOICE, 0};
    } else if constexpr (requires { requires IsChoice<typename T::value_type>; T::value; }) {
        constexpr uint64_t BITS = uint64_t(ascemu_choice(T::value)) << 32 | uint32_t(T::value);
        return {BITS, nullptr, CHOICE, 0};
    } else if constexpr (requires { typename T::value_type; T::value; }) {
        return operand(typename T::value_type(T::value));
    } else if constexpr (std::is_array_v<T>) {
        return operand(+plain);
    } else {
        Arg arg = is_ub(&given) ? load(&plain) : plain;
        constexpr bool is_variable = std::is_same_v<Given, T&>;
        return {arg.bits, is_variable ? &plain : nullptr, arg.tag, sizeof(T)};
    }
}

struct Scope {
    __attribute__((noinline)) Scope() { open(__builtin_frame_address(0)); }
    explicit Scope(const void* frame) { open(frame); }
    Scope(const Scope&) = delete;
    ~Scope() { close(); }
};

}  // namespace ascemu::lanes

#define ASCEMU_VECTOR(name, TAG) using vector_##name = ascemu::lanes::Handle<ascemu::VECTOR | ascemu::TAG>;
ASCEMU_VECTOR(s8, S8) ASCEMU_VECTOR(s16, S16) ASCEMU_VECTOR(s32, S32) ASCEMU_VECTOR(s64, S64)
ASCEMU_VECTOR(u8, U8) ASCEMU_VECTOR(u16, U16) ASCEMU_VECTOR(u32, U32) ASCEMU_VECTOR(u64, U64)
ASCEMU_VECTOR(f16, F16) ASCEMU_VECTOR(bf16, BF16) ASCEMU_VECTOR(f32, F32) ASCEMU_VECTOR(s4x2, S4)
ASCEMU_VECTOR(f8e4m3, E4M3) ASCEMU_VECTOR(f8e5m2, E5M2) ASCEMU_VECTOR(hif8, HIF8) ASCEMU_VECTOR(f8e8m0, E8M0)
ASCEMU_VECTOR(f4e2m1x2, E2M1) ASCEMU_VECTOR(f4e1m2x2, E1M2)
#undef ASCEMU_VECTOR
using vector_bool = ascemu::lanes::Handle<ascemu::PREDICATE>;
using vector_align = ascemu::lanes::Handle<ascemu::UNALIGNED>;
using vector_address = ascemu::lanes::Address;

// The bytes of a register, and its lanes of each width.
constexpr int CCE_VL = 256, ELE_CNT_B8 = CCE_VL, ELE_CNT_B16 = CCE_VL / 2, ELE_CNT_B32 = CCE_VL / 4;

namespace __cce_simd {
using ::RoundAType, ::RoundCType, ::RoundFType, ::RoundHType, ::RoundOType, ::RoundRType, ::RoundZType;
}

#define __VEC_SCOPE__ if (::ascemu::lanes::Scope ascemu_scope; true)
// It survives preprocessing, and dialect/functions.py gives its body a Scope.
#define __simd_vf__ __simd_vf__
#define __simd_callee__
#define __no_simd_vf_fusion__

// With a first argument that the function does not take, it starts threads; see threads.h.
template <auto FUNCTION, class... T>
    requires std::is_invocable_v<decltype(FUNCTION), T...>
void asc_vf_call(T&&... arguments)
{
    ascemu::lanes::Scope scope;
    FUNCTION(static_cast<T&&>(arguments)...);
}
