// To int8_t. As in the reference, the product and the sum are each rounded to half.
// Provides: AscendQuant AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG
#pragma once
#include "library/kernel/factors.h"

namespace AscendC {

struct AscendQuantConfig {
    uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
};
constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

namespace emu::rows {

template <class T>
void quantize(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, Scratch scratch,
              const AscendQuantConfig& config, Factor scale, Factor offset, uint32_t columns, uint32_t count)
{
    static_assert(SupportType<T, half, float>(), "on A2, AscendQuant takes half or float");
    // A full configuration stands in for the arguments.
    if (config.calcCount && config.workLocalSize && (config.scaleCount || !scale.is_tensor())) {
        count = config.calcCount, columns = config.scaleCount;
    }
    if (!scale.is_tensor()) columns = count;
    if (!count || !reserve("AscendQuant", scratch, needs::Quant(count), {{dst, count}, {src, count}})) return;
    require(!scale.is_tensor() || (columns && columns % 32 == 0 && count % columns == 0),
            "AscendQuant's scaleCount must be a multiple of 32 that divides calCount", "they are %u and %u", columns,
            count);
    Call call("AscendQuant", scratch);
    bool narrows = scale.is_tensor() && sizeof(T) == 4;
    Tile from(src, count / columns, columns), to(dst, from.rows, columns);
    Patches patches(from.rows, columns, scratch.size(), 2, 4 * narrows);
    Tile room = call.take<half>(patches.height, patches.width);
    Tile scales = call.take<half>(narrows, patches.width), offsets = call.take<half>(narrows, patches.width);
    while (patches.next()) {
        Tile work = patches.in(room), x = patches.of(from);
        if (sizeof(T) == 4) copy(work, x), x = work;
        scale.in(patches, columns, scales).multiply(work, x);
        offset.in(patches, columns, offsets).add_to(work, work);
        apply("vconv_f162s8r", patches.of(to), work);
    }
}

}  // namespace emu::rows

// The calls are defined twice: with a parameter `given` for their scratch, and without.
#define ASCEMU_QUANT_HEAD(...)                                                                   \
    template <class T, bool = false, const AscendQuantConfig& CONFIG = ASCEND_QUANT_DEFAULT_CFG> \
    void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, __VA_ARGS__)
#define ASCEMU_FORMS(given, ...)                                                                              \
    ASCEMU_QUANT_HEAD(__VA_ARGS__ __VA_OPT__(,) float scale, float offset, uint32_t count)                    \
    {                                                                                                         \
        emu::rows::quantize(dst, src, {given}, CONFIG, scale, offset, 0, count);                              \
    }                                                                                                         \
    ASCEMU_QUANT_HEAD(__VA_ARGS__ __VA_OPT__(,) float scale, float offset)                                    \
    {                                                                                                         \
        emu::rows::quantize(dst, src, {given}, CONFIG, scale, offset, 0, src.GetSize());                      \
    }                                                                                                         \
    ASCEMU_QUANT_HEAD(__VA_ARGS__ __VA_OPT__(,) const LocalTensor<T>& scale, const T offset, uint32_t scales, \
                      uint32_t count)                                                                         \
    {                                                                                                         \
        emu::rows::quantize(dst, src, {given}, CONFIG, scale, float(offset), scales, count);                  \
    }                                                                                                         \
    ASCEMU_QUANT_HEAD(__VA_ARGS__ __VA_OPT__(,) const LocalTensor<T>& scale, const T offset)                  \
    {                                                                                                         \
        emu::rows::quantize(dst, src, {given}, CONFIG, scale, float(offset), scale.GetSize(), src.GetSize()); \
    }                                                                                                         \
    ASCEMU_QUANT_HEAD(__VA_ARGS__ __VA_OPT__(,) const LocalTensor<T>& scale, const LocalTensor<T>& offset,    \
                      uint32_t scales, uint32_t offsets, uint32_t count)                                      \
    {                                                                                                         \
        emu::require(scales == offsets, "AscendQuant's scaleCount and offsetCount must be equal");            \
        emu::rows::quantize(dst, src, {given}, CONFIG, scale, offset, scales, count);                         \
    }                                                                                                         \
    ASCEMU_QUANT_HEAD(__VA_ARGS__ __VA_OPT__(,) const LocalTensor<T>& scale, const LocalTensor<T>& offset)    \
    {                                                                                                         \
        emu::rows::quantize(dst, src, {given}, CONFIG, scale, offset, scale.GetSize(), src.GetSize());        \
    }
ASCEMU_FORMS()
ASCEMU_FORMS(given, const LocalTensor<uint8_t>& given)
#undef ASCEMU_FORMS
#undef ASCEMU_QUANT_HEAD

}  // namespace AscendC
