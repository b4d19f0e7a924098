// The host's 16-bit float. Arithmetic is done in float.
#pragma once
#include <stdint.h>

#include <type_traits>

namespace op {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    // As in the vendor's class, a uint16_t is the bits and not a value.
    constexpr fp16_t(uint16_t bits) : val(bits) {}
    template <class T, class = std::enable_if_t<std::is_convertible_v<T, double>>>
    constexpr fp16_t(T value) : val(__builtin_bit_cast(uint16_t, static_cast<_Float16>(static_cast<double>(value))))
    {
    }
    constexpr operator float() const { return __builtin_bit_cast(_Float16, val); }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }

    fp16_t& operator+=(float other) { return *this = toFloat() + other; }
    fp16_t& operator-=(float other) { return *this = toFloat() - other; }
    fp16_t& operator*=(float other) { return *this = toFloat() * other; }
    fp16_t& operator/=(float other) { return *this = toFloat() / other; }
};

}  // namespace op
