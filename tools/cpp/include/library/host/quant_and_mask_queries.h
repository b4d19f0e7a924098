// How much scratch quantisation, Select and DropOut want.
// Provides: GetAscendQuantMaxMinTmpSize GetAscendQuantTmpBufferFactorSize
// Provides: GetAscendDequantMaxMinTmpSize GetAscendDequantTmpBufferFactorSize
// Provides: GetAscendAntiQuantMaxMinTmpSize GetAscendAntiQuantMaxTmpSize GetAscendAntiQuantMinTmpSize
// Provides: GetAscendAntiQuantTmpBufferFactorSize GetDropOutMaxMinTmpSize GetDropOutMaxTmpSize GetDropOutMinTmpSize
// Provides: GetSelectMaxMinTmpSize GetSelectMaxTmpSize GetSelectMinTmpSize GetSelectWithBytesMaskMaxMinTmpSize
// Provides: GetSelectWithBytesMaskMaxTmpSize GetSelectWithBytesMaskMinTmpSize
// Provides: GetQuantizeMaxMinTmpSize GetQuantizeTmpBufferFactorSize GetDequantizeMaxMinTmpSize
// Provides: GetDequantizeTmpBufferFactorSize GetAntiQuantizeMaxMinTmpSize GetAntiQuantizeTmpBufferFactorSize
#pragma once
#include "library/host/tensor_shape.h"
#include "library/structs/elementwise_scratch.h"

namespace AscendC {

namespace emu {

inline uint32_t last_axis(const TensorShape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }

inline needs::Range dequant_range(const TensorShape& shape)
{
    return needs::Dequant(shape.GetDimNum() == 2 ? shape.GetDim(0) : 1, last_axis(shape));
}

inline needs::Range antiquant_range(const TensorShape& src, const TensorShape& scale, bool is_transposed,
                                    TensorDataType output)
{
    bool is_half = output == ge::DT_FLOAT16;
    if (scale.GetShapeSize() <= 1) return is_half ? needs::Range{} : needs::AntiQuantByScalars(src.GetShapeSize());
    if (is_transposed) return needs::AntiQuantByRows;
    return is_half ? needs::Range{} : needs::AntiQuantByColumns(src.GetDim(0), last_axis(src));
}

inline needs::Range select_range(const TensorShape& src0, const TensorShape& src1)
{
    return needs::Select(src0.GetShapeSize() > 1 ? src0.GetShapeSize() : src1.GetShapeSize());
}

}  // namespace emu

#define ASCEMU_BOTH(Name, range, ...)                                                  \
    inline void Get##Name##MaxMinTmpSize(__VA_ARGS__, uint32_t& most, uint32_t& least) \
    {                                                                                  \
        most = range.most;                                                             \
        least = range.least;                                                           \
    }
#define ASCEMU_EACH_TOO(Name, range, ...)                                     \
    ASCEMU_BOTH(Name, range, __VA_ARGS__)                                     \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return range.most; } \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return range.least; }
#define ASCEMU_SELECT(Name)                                                                                          \
    ASCEMU_EACH_TOO(Name, emu::select_range(src0, src1), const TensorShape& src0, const TensorShape& src1, uint32_t, \
                    const TensorShape&, uint32_t, bool)
ASCEMU_BOTH(AscendQuant, emu::needs::Quant(shape.GetShapeSize()), const TensorShape& shape, uint32_t)
ASCEMU_BOTH(AscendDequant, emu::dequant_range(shape), const TensorShape& shape, uint32_t)
ASCEMU_EACH_TOO(AscendAntiQuant, emu::antiquant_range(src, scale, isTransposed, output), const TensorShape& src,
                const TensorShape& scale, bool isTransposed, TensorDataType, TensorDataType output)
ASCEMU_EACH_TOO(DropOut, emu::needs::DropOut(shape.GetShapeSize()), const TensorShape& shape, uint32_t, bool)
ASCEMU_SELECT(Select)
ASCEMU_SELECT(SelectWithBytesMask)
#undef ASCEMU_SELECT
#undef ASCEMU_EACH_TOO
#undef ASCEMU_BOTH

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& factor, uint32_t& extra) { factor = 2, extra = 0; }

// Like the vendor's, this one counts its extra in floats.
inline void GetAscendDequantTmpBufferFactorSize(const TensorShape& shape, uint32_t& factor, uint32_t& extra)
{
    size_t rank = shape.GetDimNum();
    factor = rank == 1 ? 2 : rank == 2;
    extra = factor ? emu::dequant_range(shape).most / 4 - factor * shape.GetShapeSize() : 0;
}

inline void GetAscendAntiQuantTmpBufferFactorSize(const TensorShape& src, const TensorShape& scale, bool isTransposed,
                                                  TensorDataType, TensorDataType output, uint32_t& factor,
                                                  uint32_t& extra)
{
    uint32_t most = emu::antiquant_range(src, scale, isTransposed, output).most;
    factor = most && scale.GetShapeSize() <= 1;
    extra = factor ? 0 : most;
}

// The calls of these newer names are for other chips, but a portable host asks about them on any.
inline constexpr auto& GetQuantizeMaxMinTmpSize = GetAscendQuantMaxMinTmpSize;
inline constexpr auto& GetQuantizeTmpBufferFactorSize = GetAscendQuantTmpBufferFactorSize;
inline constexpr auto& GetDequantizeMaxMinTmpSize = GetAscendDequantMaxMinTmpSize;
inline constexpr auto& GetDequantizeTmpBufferFactorSize = GetAscendDequantTmpBufferFactorSize;
inline constexpr auto& GetAntiQuantizeMaxMinTmpSize = GetAscendAntiQuantMaxMinTmpSize;

inline void GetAntiQuantizeTmpBufferFactorSize(const TensorShape& src, const TensorShape& scale, TensorDataType input,
                                               TensorDataType output, uint32_t& factor, uint32_t& extra)
{
    GetAscendAntiQuantTmpBufferFactorSize(src, scale, false, input, output, factor, extra);
}

}  // namespace AscendC
