// From int32_t, by a product in float.
// Provides: AscendDequant DequantParams DeQuantMode
#pragma once
#include "library/kernel/factors.h"

namespace AscendC {

struct DequantParams {
    uint32_t m, n, calCount;
};
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

namespace emu::rows {

template <class T, class S>
constexpr bool DEQUANTIZES = SupportType<T, float, bfloat16_t>() && SupportType<S, float, bfloat16_t>();

template <class T>
void dequantize(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Factor scale, Scratch scratch,
                DequantParams params, DeQuantMode mode)
{
    auto [rows, pitch, columns] = params;
    require(pitch % 8 == 0 && 1 <= columns && columns <= pitch,
            "AscendDequant's n must be a multiple of 8, and its calCount from 1 to n", "they are %u and %u", pitch,
            columns);
    if (mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW && rows == 1 && !(columns % PER_BLOCK<T>) && !(pitch % columns)) {
        rows = pitch / columns, pitch = columns;
    }
    Tile from(src, rows, columns, pitch), to(dst, rows, columns, round_up(pitch, PER_BLOCK<T>));
    Span in(src, rows * pitch), out(dst, rows * to.pitch);
    if (!rows || !reserve("AscendDequant", scratch, needs::Dequant(rows, pitch), {in, out})) return;
    if (in.meets(out)) report_in_place("AscendDequant", in.start != out.start);
    Call call("AscendDequant", scratch);
    Patches patches(rows, columns, scratch.size(), 4, 4);
    Tile room = call.take(patches.height, patches.width), scales = call.take(1, patches.width);
    while (patches.next()) {
        Tile work = sizeof(T) == 4 ? patches.of(to) : patches.in(room);
        apply("vconv_s322f32r", work, patches.of(from));
        scale.in(patches, columns, scales).multiply(work, work);
        if (sizeof(T) == 2) apply(std::is_same_v<T, half> ? "vconv_f322f16r" : "vconv_f322bf16r", patches.of(to), work);
    }
}

}  // namespace emu::rows

// The calls are defined twice: with a parameter `given` for their scratch, and without.
#define ASCEMU_DEQUANT_HEAD(...)                                                         \
    template <class T, class S, DeQuantMode MODE = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, __VA_ARGS__)
#define ASCEMU_FORMS(given, ...)                                                                                       \
    ASCEMU_DEQUANT_HEAD(const LocalTensor<S>& scale, __VA_ARGS__ __VA_OPT__(,) DequantParams params)                   \
    {                                                                                                                  \
        static_assert(std::is_same_v<T, half> ? std::is_same_v<S, uint64_t> : emu::rows::DEQUANTIZES<T, S>,            \
                      "on A2, AscendDequant gives half by scales of uint64_t, and else mixes float and bfloat16_t");   \
        emu::rows::dequantize(dst, src, scale, {given}, params, MODE);                                                 \
    }                                                                                                                  \
    ASCEMU_DEQUANT_HEAD(const S scale, __VA_ARGS__ __VA_OPT__(,) DequantParams params)                                 \
    {                                                                                                                  \
        static_assert(emu::rows::DEQUANTIZES<T, S>, "on A2, AscendDequant by a scalar takes float or bfloat16_t");     \
        emu::rows::dequantize(dst, src, float(scale), {given}, params, MODE);                                          \
    }                                                                                                                  \
    ASCEMU_DEQUANT_HEAD(const LocalTensor<S>& scale, __VA_ARGS__ __VA_OPT__(,) uint32_t count = ~0u)                   \
    {                                                                                                                  \
        uint32_t all = min(count, src.GetSize()), columns = scale.GetSize();                                           \
        emu::require(columns && all % columns == 0, "AscendDequant's count must be a multiple of deqScale's size");    \
        AscendDequant<T, S, MODE>(dst, src, scale, __VA_OPT__(given,) DequantParams{all / columns, columns, columns}); \
    }
ASCEMU_FORMS()
ASCEMU_FORMS(given, const LocalTensor<uint8_t>& given)
#undef ASCEMU_FORMS
#undef ASCEMU_DEQUANT_HEAD

}  // namespace AscendC
