// The host's bfloat16. Arithmetic is done in float.
#pragma once
#include <stdint.h>

#include <type_traits>

namespace op {

struct bfloat16 {
    uint16_t value = 0;

    bfloat16() = default;
    template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
    constexpr bfloat16(T number)
    {
        auto word = __builtin_bit_cast(uint32_t, static_cast<float>(number));
        value = (word & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
    constexpr operator float() const { return __builtin_bit_cast(float, uint32_t(value) << 16); }

    bfloat16& operator+=(float other) { return *this = float(*this) + other; }
    bfloat16& operator-=(float other) { return *this = float(*this) - other; }
    bfloat16& operator*=(float other) { return *this = float(*this) * other; }
    bfloat16& operator/=(float other) { return *this = float(*this) / other; }
};

}  // namespace op
