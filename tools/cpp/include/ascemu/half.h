// The vendor's compiler promotes a half to float in calls. For g++ it converts as well to any type, which is ambiguous.
#pragma once
#define __fp16 _Float16

namespace ascemu {
template <class T>
concept Half = __is_same(T, _Float16);
}

template <class Stream, ascemu::Half T, class = typename Stream::char_type>
Stream& operator<<(Stream& stream, T value)
{
    return stream << static_cast<float>(value), stream;
}

#define ASCEMU_OF_HALF(result, name, builtin) \
    template <ascemu::Half T>                 \
    constexpr result name(T x) { return __builtin_##builtin(static_cast<float>(x)); }
#define ASCEMU_MATH(name) ASCEMU_OF_HALF(float, name, name##f)
namespace std {
ASCEMU_OF_HALF(float, abs, fabsf) ASCEMU_OF_HALF(bool, isnan, isnan) ASCEMU_OF_HALF(bool, isinf, isinf)
ASCEMU_OF_HALF(bool, isfinite, isfinite) ASCEMU_MATH(fabs) ASCEMU_MATH(sqrt) ASCEMU_MATH(exp) ASCEMU_MATH(log)
ASCEMU_MATH(tanh) ASCEMU_MATH(erf) ASCEMU_MATH(sin) ASCEMU_MATH(cos) ASCEMU_MATH(floor) ASCEMU_MATH(ceil)
ASCEMU_MATH(round) ASCEMU_MATH(rint) ASCEMU_MATH(nearbyint) ASCEMU_MATH(trunc)
}
#undef ASCEMU_MATH
#undef ASCEMU_OF_HALF
