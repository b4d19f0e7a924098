// Truncate, and the conversions of Cast that only the 950 has.
#pragma once
#include "../convert.h"
#include "lanewise.h"

namespace AscendC {

namespace emu {

// In the order of RoundMode, after CAST_NONE.
constexpr ROUND ROUNDINGS[] = {ROUND::R, ROUND::F, ROUND::C, ROUND::A, ROUND::Z, ROUND::O, ROUND::H};

template <class T>
constexpr bool IS_NEW_TO_CAST = SupportType<T, fp8_e4m3fn_t, fp8_e5m2_t, hifloat8_t, uint16_t, uint32_t>();

// The conversions of up to 4 bytes that A2 lacks.
template <class To, class From>
constexpr bool IS_NEW_CAST =
    !IS_INT4<To> && !IS_INT4<From> && sizeof(To) <= 4 && sizeof(From) <= 4 &&
    (IS_NEW_TO_CAST<To> || IS_NEW_TO_CAST<From> ||
     (std::is_integral_v<To> && std::is_integral_v<From> && !(sizeof(To) == 2 && sizeof(From) == 4)) ||
     (SupportType<To, half, bfloat16_t>() && SupportType<From, half, bfloat16_t>()));

// The narrower type is at the start of each lane.
template <class To, class From>
void convert_lanes(RegTensor<To>& result, RegTensor<From>& x, vector_bool& live, auto... rounding)
{
    if constexpr (sizeof(To) == 4 * sizeof(From)) vcvt(result, x, live, rounding..., PART_P0);
    else if constexpr (sizeof(To) == 2 * sizeof(From)) vcvt(result, x, live, rounding..., PART_EVEN);
    else if constexpr (4 * sizeof(To) == sizeof(From)) vcvt(result, x, live, rounding..., RS_ENABLE, PART_P0);
    else if constexpr (2 * sizeof(To) == sizeof(From)) vcvt(result, x, live, rounding..., RS_ENABLE, PART_EVEN);
    else if constexpr (std::is_same_v<To, half>) vcvt(result, x, live, rounding..., RS_ENABLE);
    else vcvt(result, x, live, rounding...);
}

}  // namespace emu

template <class T, RoundMode MODE>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    static_assert(MODE != RoundMode::CAST_NONE, "Truncate needs a way to round");
    auto step = [](auto& result, auto& live, auto& x) { vtrc(result, x, emu::ROUNDINGS[int(MODE) - 1], live); };
    emu::lanewise(dst.pointer(), count, step, emu::elements(src));
}

// A lane is as wide as the wider type. The load spreads the narrower one out, or the store packs it.
template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count)
    requires emu::IS_NEW_CAST<PrimT<T>, PrimT<U>>
{
    constexpr int to = sizeof(PrimT<T>), from = sizeof(PrimT<U>);
    using Wide = std::conditional_t<(to > from), PrimT<T>, PrimT<U>>;
    constexpr uint32_t lanes = emu::LANES<Wide>;
    auto into = dst.pointer();
    auto at = src.pointer();
    if (count) emu::in_function([&] {
        Reg::RegTensor<PrimT<T>> result;
        Reg::RegTensor<PrimT<U>> x;
        while (count) {
            vector_bool live = Reg::UpdateMask<Wide>(count);
            if constexpr (to <= from) vlds(x, at, lanes, NORM, POST_UPDATE);
            else if constexpr (to == 4 * from) vlds(x, at, lanes, UNPK4_B8, POST_UPDATE);
            else if constexpr (from == 1) vlds(x, at, lanes, UNPK_B8, POST_UPDATE);
            else vlds(x, at, lanes, UNPK_B16, POST_UPDATE);
            if (mode == RoundMode::CAST_NONE) emu::convert_lanes<PrimT<T>, PrimT<U>>(result, x, live);
            else emu::convert_lanes<PrimT<T>, PrimT<U>>(result, x, live, ROUND(emu::ROUNDINGS[int(mode) - 1]));
            if constexpr (to >= from) emu::store_next(result, into, live);
            else if constexpr (from == 4 * to) vsts(result, into, lanes, PK4_B32, live, POST_UPDATE);
            else if constexpr (to == 1) vsts(result, into, lanes, PK_B16, live, POST_UPDATE);
            else vsts(result, into, lanes, PK_B32, live, POST_UPDATE);
        }
    });
}

}  // namespace AscendC
