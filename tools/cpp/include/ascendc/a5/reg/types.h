// The registers of AscendC::Reg, and the options of its calls.
#pragma once
#include "../../reduce.h"
#include "vectors.h"

#define __local_mem__ __ubuf__

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = emu::REGISTER_BYTES;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

enum class SpecialPurposeReg { AR };

template <class T>
struct Complex {
    using EleType = T;
    T real = 0, imag = 0;

    Complex() = default;
    constexpr Complex(T real, T imag) : real(real), imag(imag) {}
    template <class U>
    constexpr Complex(U real) requires std::is_constructible_v<T, U> : real(T(real))
    {
    }
    constexpr bool operator==(const Complex&) const = default;
};

// FTZ_FALSE keeps subnormal numbers, which the instructions flush to zero.
enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo {
    INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE,
};
enum class DivAlgo {
    INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE,
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

namespace AscendC::emu {
template <>
struct VectorOf<bool> : VectorOf<int8_t> {};
template <>
struct VectorOf<double> : VectorOf<uint64_t> {};
template <class T>
struct VectorOf<Complex<T>> : VectorOf<Raw<Complex<T>>> {};
}  // namespace AscendC::emu

namespace AscendC::Reg {

using MaskReg = vector_bool;
using AddrReg = vector_address;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

// With two registers, the first holds the low or real half of each element, and the second the other half.
template <class T, const RegTrait& TRAIT = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = emu::Vector<T>;
    static constexpr RegTrait trait = TRAIT;
    static constexpr int REG_NUM = TRAIT.REG_NUM;
    static_assert(REG_NUM == 1 || sizeof(T) == 8 || std::is_same_v<T, complex32>,
                  "RegTraitNumTwo is for types of 64 bits and complex32");

    RegType reg[REG_NUM];

    RegTensor() {}
    operator RegType&() { return reg[0]; }
};

struct DefaultType {};
using ReduceType = AscendC::ReduceType;

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class HighLowPart { LOWEST, HIGHEST };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class PairReduce { SUM };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
// These have the values of the intrinsics' own enumerations.
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16,
    DIST_E2B_B32, DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8,
};
enum class StoreDist {
    DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
    DIST_NORM = 16,
};
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait;

#define ASCEMU_MODE(Name, ...)                          \
    struct Name##SpecificMode {                         \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        __VA_ARGS__;                                    \
        Name##Algo algo = Name##Algo::INTRINSIC;        \
    };
ASCEMU_MODE(Exp)
ASCEMU_MODE(Ln)
ASCEMU_MODE(Log)
ASCEMU_MODE(Log2)
ASCEMU_MODE(Log10)
ASCEMU_MODE(Div, bool precisionMode = false)
ASCEMU_MODE(Sqrt, bool precisionMode = false)
#undef ASCEMU_MODE

}  // namespace AscendC::Reg

namespace AscendC::emu {

using Reg::MaskReg;

template <class R>
concept IsRegTensor = requires { R::REG_NUM; };

// A RegTensor, with the type of element that the call names, if it names one.
template <class R, class T>
concept Holds = IsRegTensor<R> && IS_ANY<T, Reg::DefaultType, typename R::ActualT>;

}  // namespace AscendC::emu
