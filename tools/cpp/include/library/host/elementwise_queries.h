// How much scratch each elementwise call wants.
// Provides: GetTanMaxMinTmpSize GetTanTmpBufferFactorSize GetAsinMaxMinTmpSize GetAsinTmpBufferFactorSize
// Provides: GetAcosMaxMinTmpSize GetAcosTmpBufferFactorSize GetAtanMaxMinTmpSize GetAtanTmpBufferFactorSize
// Provides: GetSinhMaxMinTmpSize GetSinhTmpBufferFactorSize GetCoshMaxMinTmpSize GetCoshTmpBufferFactorSize
// Provides: GetTanhMaxMinTmpSize GetTanhTmpBufferFactorSize GetAsinhMaxMinTmpSize GetAsinhTmpBufferFactorSize
// Provides: GetAcoshMaxMinTmpSize GetAcoshTmpBufferFactorSize GetAtanhMaxMinTmpSize GetAtanhTmpBufferFactorSize
// Provides: GetLogMaxMinTmpSize GetLogTmpBufferFactorSize GetLog2MaxMinTmpSize GetLog2TmpBufferFactorSize
// Provides: GetLog10MaxMinTmpSize GetLog10TmpBufferFactorSize GetErfMaxMinTmpSize GetErfTmpBufferFactorSize
// Provides: GetErfcMaxMinTmpSize GetErfcTmpBufferFactorSize GetFloorMaxMinTmpSize GetFloorTmpBufferFactorSize
// Provides: GetCeilMaxMinTmpSize GetCeilTmpBufferFactorSize GetTruncMaxMinTmpSize GetTruncTmpBufferFactorSize
// Provides: GetFracMaxMinTmpSize GetFracTmpBufferFactorSize GetFmodMaxMinTmpSize GetFmodTmpBufferFactorSize
// Provides: GetSignMaxMinTmpSize GetSignTmpBufferFactorSize GetClampMaxMinTmpSize GetClampTmpBufferFactorSize
// Provides: GetXorMaxMinTmpSize GetXorTmpBufferFactorSize GetAxpyMaxMinTmpSize GetAxpyTmpBufferFactorSize
// Provides: GetSigmoidMaxMinTmpSize GetSigmoidTmpBufferFactorSize GetGeGLUMaxMinTmpSize GetGeGLUTmpBufferFactorSize
// Provides: GetReGluMaxMinTmpSize GetReGluTmpBufferFactorSize GetSinMaxMinTmpSize GetSinTmpBufferFactorSize
// Provides: GetCosMaxMinTmpSize GetCosTmpBufferFactorSize GetLgammaMaxMinTmpSize GetLgammaTmpBufferFactorSize
// Provides: GetDigammaMaxMinTmpSize GetDigammaTmpBufferFactorSize GetExpMaxMinTmpSize GetExpTmpBufferFactorSize
// Provides: GetRoundMaxMinTmpSize GetRoundTmpBufferFactorSize GetPowerMaxMinTmpSize GetPowerTmpBufferFactorSize
// Provides: GetSwiGLUMaxMinTmpSize GetSwiGLUTmpBufferFactorSize GetGeluMaxMinTmpSize GetGeluMaxTmpSize
// Provides: GetGeluMinTmpSize GetSiluTmpSize GetSwishTmpSize GetArangeMaxMinTmpSize GetArithProgressionMaxMinTmpSize
#pragma once
#include "library/host/tensor_shape.h"
#include "library/structs/elementwise_scratch.h"
#include "tiling/platform/platform_ascendc.h"

namespace AscendC {

namespace emu {

inline void tell_range(ScratchNeed need, const TensorShape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    most = need.most(shape.GetShapeSize() > 0 ? shape.GetShapeSize() * typeSize : 0);
    least = need.least;
}

inline void tell_factor(ScratchNeed need, uint32_t& factor, uint32_t& extra)
{
    factor = need.factor;
    extra = need.extra;
}

}  // namespace emu

#define ASCEMU_FACTOR(Name)                                                                          \
    inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& factor, uint32_t& extra) \
    {                                                                                                \
        emu::tell_factor(emu::needs::Name(typeSize), factor, extra);                                 \
    }
#define ASCEMU_RANGE(Query, need)                                                                                \
    inline void Query(const TensorShape& shape, uint32_t typeSize, bool reuses, uint32_t& most, uint32_t& least) \
    {                                                                                                            \
        emu::tell_range(need, shape, typeSize, most, least);                                                     \
    }
#define ASCEMU_QUERIES(Name) ASCEMU_FACTOR(Name) ASCEMU_RANGE(Get##Name##MaxMinTmpSize, emu::needs::Name(typeSize))
#define ASCEMU_REUSING(Name) \
    ASCEMU_FACTOR(Name)      \
    ASCEMU_RANGE(Get##Name##MaxMinTmpSize, emu::needs::reusing(emu::needs::Name(typeSize), typeSize, reuses))
ASCEMU_QUERIES(Tan) ASCEMU_QUERIES(Asin) ASCEMU_QUERIES(Acos) ASCEMU_QUERIES(Atan) ASCEMU_QUERIES(Sinh)
ASCEMU_QUERIES(Cosh) ASCEMU_QUERIES(Tanh) ASCEMU_QUERIES(Asinh) ASCEMU_QUERIES(Acosh) ASCEMU_QUERIES(Atanh)
ASCEMU_QUERIES(Log) ASCEMU_QUERIES(Log2) ASCEMU_QUERIES(Log10) ASCEMU_QUERIES(Erf) ASCEMU_QUERIES(Erfc)
ASCEMU_QUERIES(Floor) ASCEMU_QUERIES(Ceil) ASCEMU_QUERIES(Trunc) ASCEMU_QUERIES(Frac) ASCEMU_QUERIES(Fmod)
ASCEMU_QUERIES(Sign) ASCEMU_QUERIES(Clamp) ASCEMU_QUERIES(Xor) ASCEMU_QUERIES(Axpy) ASCEMU_QUERIES(Sigmoid)
ASCEMU_QUERIES(GeGLU) ASCEMU_QUERIES(ReGlu)
ASCEMU_REUSING(Sin) ASCEMU_REUSING(Cos) ASCEMU_REUSING(Lgamma) ASCEMU_REUSING(Digamma)
ASCEMU_RANGE(GetSiluTmpSize, {}) ASCEMU_RANGE(GetSwishTmpSize, {})
ASCEMU_FACTOR(Exp) ASCEMU_FACTOR(SwiGLU)
#undef ASCEMU_REUSING
#undef ASCEMU_QUERIES
#undef ASCEMU_RANGE
#undef ASCEMU_FACTOR

// The rest each have a signature of their own.

inline bool GetExpMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, bool reuses, uint32_t& most,
                                uint32_t& least)
{
    emu::tell_range(emu::needs::reusing(emu::needs::Exp(typeSize), typeSize, reuses), shape, typeSize, most, least);
    return typeSize == 2 || typeSize == 4;
}

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape& shape, uint32_t typeSize,
                                  bool, uint32_t& most, uint32_t& least)
{
    emu::tell_range(emu::needs::Round(typeSize), shape, typeSize, most, least);
}

inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t typeSize, uint32_t& factor,
                                        uint32_t& extra)
{
    emu::tell_factor(emu::needs::Round(typeSize), factor, extra);
}

// A shape of one element stands for a scalar.
inline void GetPowerMaxMinTmpSize(const TensorShape& base, const TensorShape& exponent, bool isInteger,
                                  uint32_t typeSize, bool, uint32_t& most, uint32_t& least)
{
    bool has_scalar = base.GetShapeSize() <= 1 || exponent.GetShapeSize() <= 1;
    const TensorShape& shape = base.GetShapeSize() <= 1 ? exponent : base;
    emu::tell_range(emu::needs::Power(has_scalar, isInteger, typeSize), shape, typeSize, most, least);
}

inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool exponentIsTensor, bool isInteger, uint32_t typeSize,
                                        uint32_t& factor, uint32_t& extra)
{
    emu::tell_factor(emu::needs::Power(!baseIsTensor || !exponentIsTensor, isInteger, typeSize), factor, extra);
}

inline void GetSwiGLUMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least, bool)
{
    emu::tell_range(emu::needs::SwiGLU(typeSize), shape, typeSize, most, least);
}

inline void GetGeluMaxMinTmpSize(const TensorShape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least)
{
    emu::tell_range(emu::needs::Gelu(typeSize), shape, typeSize, most, least);
}

inline uint32_t GetGeluMaxTmpSize(const TensorShape& shape, uint32_t typeSize)
{
    uint32_t most, least;
    GetGeluMaxMinTmpSize(shape, typeSize, most, least);
    return most;
}

inline uint32_t GetGeluMinTmpSize(const TensorShape&, uint32_t typeSize) { return emu::needs::Gelu(typeSize).least; }
inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }

}  // namespace AscendC
