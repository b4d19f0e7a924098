// Matmul's template arguments: the matrices' types, the configuration, constant tiling, callbacks and policies.
// docs/matmul.md says which fields count here.
#pragma once
#include "library/structs/cube_tiling.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_BATCH = 4, ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

// Kernels fill these by position, so the order of the fields is the vendor's.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit = true;
    BatchMode batchMode;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse, enableL1CacheUB, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void put(MatmulConfig& c) const
    {
        c.singleCoreM = singleCoreM, c.singleCoreN = singleCoreN, c.singleCoreK = singleCoreK;
        c.basicM = basicM, c.basicN = basicN, c.basicK = basicK;
    }
};

struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;

    constexpr void put(MatmulConfig& c) const { c.isPerTensor = isPerTensor, c.hasAntiQuantOffset = hasAntiQuantOffset; }
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;

    constexpr void put(MatmulConfig& c) const
    {
        c.isNBatch = isNBatch, c.batchMode = batchMode, c.isBiasBatch = isBiasBatch, c.bmmOutMode = bmmOutMode;
    }
};

struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
    bool enableRelu = false;

    constexpr void put(MatmulConfig& c) const
    {
        c.intrinsicsCheck = intrinsicsCheck, c.enVecND2NZ = enVecND2NZ, c.enableDoubleCache = enableDoubleCache;
        c.enableL1CacheUB = enableL1CacheUB, c.doMTE2Preload = doMTE2Preload, c.iterateOrder = iterateOrder;
        c.scheduleType = scheduleType, c.enableReuse = enableReuse, c.enableUBReuse = enableUBReuse;
        c.isPartialOutput = isPartialOutput, c.isA2B2Shared = isA2B2Shared, c.enableRelu = enableRelu;
        c.isEnableChannelSplit = isEnableChannelSplit, c.enableKdimReorderLoad = enableKdimReorderLoad;
        c.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};

struct MatmulBiasParams {
    bool enableSetBias = true;

    constexpr void put(MatmulConfig& c) const { c.enableSetBias = enableSetBias; }
};

constexpr MatmulConfig GetNormalConfig(bool isLong = false, bool isNBatch = false, bool usesVector = false,
                                       BatchMode batches = BatchMode::BATCH_LESS_THAN_L1, bool reuses = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool hasUnitFlag = true,
                                       bool isDual = false, BatchOutMode output = SINGLE_BATCH)
{
    return {.doNorm = true, .intrinsicsCheck = isLong, .isNBatch = isNBatch, .enVecND2NZ = usesVector,
            .enUnitFlag = hasUnitFlag, .batchMode = batches, .enableReuse = reuses, .iterateOrder = order,
            .scheduleType = schedule, .enableMixDualMaster = isDual, .bmmOutMode = output};
}

constexpr MatmulConfig GetMDLConfig(bool isLong = false, bool isNBatch = false, uint32_t preload = 0,
                                    bool usesVector = false, bool isPerTensor = false, bool hasOffset = false,
                                    bool hasUnitFlag = false, bool reuses = true, bool reusesUb = true,
                                    bool cachesUb = false, bool isDual = false, bool staggersK = false,
                                    bool spreadsBanks = false)
{
    return {.doMultiDataLoad = true, .intrinsicsCheck = isLong, .isNBatch = isNBatch, .enVecND2NZ = usesVector,
            .doMTE2Preload = preload, .enUnitFlag = hasUnitFlag, .isPerTensor = isPerTensor,
            .hasAntiQuantOffset = hasOffset, .enableReuse = reuses, .enableUBReuse = reusesUb,
            .enableL1CacheUB = cachesUb, .enableMixDualMaster = isDual, .enableKdimReorderLoad = staggersK,
            .enableL1BankConflictOptimise = spreadsBanks};
}

constexpr MatmulConfig GetSpecialMDLConfig(bool isLong = false, bool isNBatch = false, uint32_t preload = 0,
                                           bool usesVector = false, bool isPerTensor = false, bool hasOffset = false)
{
    MatmulConfig config = GetMDLConfig(isLong, isNBatch, preload, usesVector, isPerTensor, hasOffset);
    config.doMultiDataLoad = false, config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool isLong = false, bool isNBatch = false,
                                      BatchMode batches = BatchMode::BATCH_LESS_THAN_L1)
{
    return {.doBasicBlock = true, .basicM = m, .basicN = n, .basicK = k, .intrinsicsCheck = isLong,
            .isNBatch = isNBatch, .enUnitFlag = false, .batchMode = batches};
}

constexpr MatmulConfig GetIBShareNormConfig(bool isLong = false, bool isNBatch = false, bool usesVector = false,
                                            BatchMode batches = BatchMode::BATCH_LESS_THAN_L1, bool cachesTwo = false,
                                            bool hasUnitFlag = true)
{
    return {.intrinsicsCheck = isLong, .isNBatch = isNBatch, .enVecND2NZ = usesVector, .enUnitFlag = hasUnitFlag,
            .doIBShareNorm = true, .batchMode = batches, .enableDoubleCache = cachesTwo};
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig(), MM_CFG_BB = GetBasicConfig(128, 128, 128);

template <MatmulConfigMode MODE, class... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params)
{
    MatmulConfig modes[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM}, config = modes[int(MODE)];
    (params.put(config), ...);
    return config;
}

// A field of -1 is left to the tiling that comes at run time.
struct MatmulApiStaticTiling {
#define ASCEMU_OPEN_FIELD(Type, name) Type name = -1;
    ASCEMU_CUBE_FIELDS(ASCEMU_OPEN_FIELD)
#undef ASCEMU_OPEN_FIELD
    MatmulConfig cfg = CFG_NORM;
};

struct MatrixOffset {
    int32_t offset, row, col, height, width;
};

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::BatchMode, ::MatmulConfig, ::MatmulApiStaticTiling, ::CFG_NORM, ::CFG_MDL;

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool IS_TRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IB_SHARE = false, TPosition SOURCE = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION, srcPos = SOURCE;
    static constexpr CubeFormat format = FORMAT;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool isTrans = IS_TRANS, ibShare = IB_SHARE;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool IS_TRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IB_SHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, IS_TRANS, LAYOUT, IB_SHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, class TYPE, bool IS_TRANS = false,
          TPosition SOURCE = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool IS_SCALE_TRANS = IS_TRANS,
          TPosition SCALE_SOURCE = SOURCE>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, IS_TRANS, LayoutMode::NONE, false, SOURCE> {
    static constexpr TPosition scalePosition = SCALE_POSITION, srcScalePos = SCALE_SOURCE;
    static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
    static constexpr bool isScaleTrans = IS_SCALE_TRANS;
};

template <class T>
struct GetMmDstType {
    using Type = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = TOTAL_L1_SIZE)
{
    MatmulApiStaticTiling t{.cfg = config};
    if (!config.basicM || !config.basicN || !config.basicK) return t;
    constexpr int bits = emu::BITS<typename A::T>;
    if (config.singleCoreM && config.singleCoreN && config.singleCoreK) {
        t.singleCoreM = config.singleCoreM, t.singleCoreN = config.singleCoreN, t.singleCoreK = config.singleCoreK;
    }
    t.baseM = config.basicM, t.baseN = config.basicN, t.baseK = config.basicK;
    t.stepM = t.stepN = 1;
    int fitting = l1Size / ((t.baseM + t.baseN) * t.baseK * bits / 8);
    t.stepKa = t.stepKb = max(1, min(fitting / 2, ascemu::cube::steps_along_k(t.baseK, bits)));
    t.depthA1 = t.depthB1 = min(2 * t.stepKa, fitting);
    return t;
}

// What a callback is told of the tile that it stores, in the terms of the older FixpipeParams.
struct DataCopyOutParams {
    uint16_t cBurstNum, burstLen, srcStride;
    uint32_t dstStride;
    uint16_t oriNSize;
    bool enUnitFlag;
    uint64_t quantScalar, cbufWorkspaceAddr;
    int curM, curN;
};

namespace emu::mm {

using CopyOut = void (*)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);
using CopyIn = void (*)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t);

// The tiles of C that are computed.
enum class Part { ALL, UPPER, LOWER };

}  // namespace emu::mm

template <emu::mm::CopyOut OUT = nullptr, emu::mm::CopyIn IN_A = nullptr, emu::mm::CopyIn IN_B = nullptr>
struct MatmulCallBackFunc {
    static constexpr emu::mm::CopyOut DataCopyOut = OUT;
    static constexpr emu::mm::CopyIn CopyA1 = IN_A, CopyB1 = IN_B;
};

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1, L1_SIZE = ascemu::chip::l1_bytes;

namespace Detail {
// `Own` tells these from a kernel's policy that derives from one.
#define ASCEMU_POLICY(Name, PART)                                  \
    template <const auto& CONFIG, class...>                        \
    struct Name {                                                  \
        using Own = Name;                                          \
        static constexpr emu::mm::Part part = emu::mm::Part::PART; \
    };
ASCEMU_POLICY(MatmulPolicy, ALL)
ASCEMU_POLICY(MatmulWithScalePolicy, ALL)
ASCEMU_POLICY(NBuffer33MatmulPolicy, ALL)
ASCEMU_POLICY(TrianUpperMatmulPolicy, UPPER)
ASCEMU_POLICY(TrianLowerMatmulPolicy, LOWER)
#undef ASCEMU_POLICY
}  // namespace Detail
}  // namespace Impl

}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
    template <const auto&, class...> class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT
