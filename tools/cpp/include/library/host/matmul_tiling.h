// The classes that fill a TCubeTiling. They gather what the host says, and matmul/planner.h chooses.
// Provides: matmul_tiling MatmulApiTiling MultiCoreMatmulTiling BatchMatmulTiling MatmulApiTilingBase
#pragma once
#include <stdio.h>

// Hosts count on the vendor's header to bring these.
#include <iostream>
#include <map>
#include <string>

#include "library/host/matmul/planner.h"

namespace matmul_tiling {

class MatmulApiTilingBase {
public:
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform = platform_ascendc::PlatformAscendC())
    {
        using Memory = platform_ascendc::CoreMemType;
        auto size = [&](Memory memory) {
            uint64_t bytes;
            platform.GetCoreMemSize(memory, bytes);
            return bytes;
        };
        plan.l1 = size(Memory::L1), plan.l0c = size(Memory::L0_C), plan.ub = size(Memory::UB);
        plan.l0a = size(Memory::L0_A), plan.l0b = size(Memory::L0_B), plan.bt = size(Memory::BT);
        plan.has_fixpipe = plan.bt > 0;
        has_mx = platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND950;
        whole = plan;
    }
    explicit MatmulApiTilingBase(const PlatformInfo& info) : MatmulApiTilingBase()
    {
        plan.l1 = info.l1Size, plan.l0c = info.l0CSize, plan.ub = info.ubSize;
        plan.l0a = info.l0ASize, plan.l0b = info.l0BSize;
        whole = plan;
    }
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool isTrans = false)
    {
        return describe(plan.a, {position, format, type, isTrans});
    }
    int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool isTrans = false)
    {
        return describe(plan.b, {position, format, type, isTrans});
    }
    int32_t SetCType(TPosition at, CubeFormat format, DataType type) { return describe(plan.c, {at, format, type}); }
    int32_t SetBiasType(TPosition, CubeFormat, DataType type) { return MatTilingType{.dataType = type}.bits() ? 0 : -1; }
    int32_t SetDequantType(DequantType type) { return plan.has_scales = type == DequantType::TENSOR, 0; }
    int32_t EnableBias(bool isOn = false) { return plan.has_bias = isOn, 0; }
    int32_t SetBias(bool isOn = false) { return EnableBias(isOn); }
    int32_t SetSparse(bool isOn = false) { return plan.is_sparse = isOn, 0; }

    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape = {m, n, k}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
    {
        return t.M = m, t.N = n, t.Ka = ka, t.Kb = kb, 0;
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return t.ALayoutInfoB = b, t.ALayoutInfoS = s, t.ALayoutInfoN = n, t.ALayoutInfoG = g, t.ALayoutInfoD = d, 0;
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return t.BLayoutInfoB = b, t.BLayoutInfoS = s, t.BLayoutInfoN = n, t.BLayoutInfoG = g, t.BLayoutInfoD = d, 0;
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return t.CLayoutInfoB = b, t.CLayoutInfoS1 = s, t.CLayoutInfoN = n, t.CLayoutInfoG = g, t.CLayoutInfoS2 = d, 0;
    }
    int32_t SetBatchNum(int32_t batches) { return t.BatchNum = batches, 0; }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
    {
        SetALayout(batchA, m, 1, 1, k), SetBLayout(batchB, n, 1, 1, k);
        SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
        return SetBatchNum(std::max(batchA, batchB));
    }

    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        if (!m || !n || !k) return -1;
        return plan.m.base = m, plan.n.base = n, plan.k.base = k, 0;
    }
    int32_t SetSplitRange(int32_t mostM = -1, int32_t mostN = -1, int32_t mostK = -1, int32_t leastM = -1,
                          int32_t leastN = -1, int32_t leastK = -1)
    {
        plan.m.most_base = mostM, plan.n.most_base = mostN, plan.k.most_base = mostK;
        return plan.m.least_base = leastM, plan.n.least_base = leastN, plan.k.least_base = leastK, 0;
    }
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bt = -1)
    {
        if (std::min({l1, l0c, ub, bt}) < -1) return -1;
        auto part = [](int64_t asked, int64_t all) { return asked == -1 ? all : std::min(asked, all); };
        plan.l1 = part(l1, whole.l1), plan.l0c = part(l0c, whole.l0c);
        return plan.ub = part(ub, whole.ub), plan.bt = part(bt, whole.bt), 0;
    }
    int32_t SetTraverse(MatrixTraverse order) { return t.iterateOrder = order == MatrixTraverse::FIRSTN, 0; }
    // The kernel's types say all this again, and its panels make room for MX scales by themselves.
    int32_t SetMadType(MatrixMadType type) { return type == MatrixMadType::MXMODE && !has_mx ? -1 : 0; }
    int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return 0; }
    int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return 0; }
    // The reference reserves it, and gives it no effect.
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    // All but the order choose among the vendor's schedules.
    void SetMatmulConfigParams(const MatmulConfigParams& params = {})
    {
        if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
    }
    void SetMatmulConfigParams(int32_t type, bool cachesUb = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse order = MatrixTraverse::NOSET, bool usesVector = false)
    {
        SetMatmulConfigParams({type, cachesUb, schedule, order, usesVector});
    }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling)
    {
        if (const char* fault = choose()) return fprintf(stderr, "ascemu: Matmul's GetTiling fails: %s\n", fault), -1;
        tiling = t;
        return 0;
    }
    int32_t GetBaseM() const { return t.baseM; }
    int32_t GetBaseN() const { return t.baseN; }
    int32_t GetBaseK() const { return t.baseK; }
    // Only a later chip can.
    bool EnableL1BankConflictOptimise() const { return false; }

protected:
    ascemu::cube::Planner plan;
    AscendC::tiling::TCubeTiling t;

    int32_t count_cores(int32_t& all, int32_t& down, int32_t& across) const
    {
        if (!t.usedCoreNum) return -1;
        down = ascemu::cube::parts(plan.m.length, t.singleCoreM);
        across = ascemu::cube::parts(plan.n.length, t.singleCoreN);
        return all = t.usedCoreNum, 0;
    }

private:
    ascemu::cube::Planner whole;
    bool has_mx;
    ascemu::cube::Sizes shape{-1, -1, -1};

    static int32_t describe(MatTilingType& matrix, MatTilingType given) { return matrix = given, given.bits() ? 0 : -1; }

    // Null, or why there is no tiling.
    const char* choose()
    {
        using namespace ascemu::cube;
        if (!plan.a.bits() || !plan.c.bits() || plan.a.bits() != plan.b.bits()) return "the cube lacks these types";
        if (!plan.has_fixpipe && plan.a.bits() != 16 && plan.a.bits() != 8) return "the cube lacks these types";
        if (!t.M && !t.N && !t.Ka) SetOrgShape(shape.m, shape.n, shape.k);
        plan.m.length = shape.m == -1 ? t.M : shape.m;
        plan.n.length = shape.n == -1 ? t.N : shape.n;
        plan.k.length = shape.k == -1 ? std::min(t.Ka, t.Kb) : shape.k;
        if (std::min({plan.m.length, plan.n.length, plan.k.length}) < 1) return "M, N and K must be above 0";
        Sizes single = plan.best_share();
        if (!single.m) return "no share meets SetSingleRange and SetAlignSplit";
        Sizes tile = plan.tile_for(single);
        if (const char* fault = plan.fault_of(tile, single)) return fault;

        t.usedCoreNum = std::min(plan.shares(single), plan.cores);
        t.singleCoreM = single.m, t.singleCoreN = single.n, t.singleCoreK = single.k;
        t.baseM = tile.m, t.baseN = tile.n, t.baseK = tile.k;
        t.stepM = t.stepN = t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
        t.isBias = plan.has_bias;
        int64_t fitting = (plan.l1 - plan.column_bytes(tile)) / std::max<int64_t>(plan.step_bytes(tile), 1);
        int64_t wanted = std::min<int64_t>(steps_along_k(tile.k, plan.a.bits()), parts(single.k, tile.k));
        t.stepKa = t.stepKb = std::clamp<int64_t>(fitting / 2, 1, wanted);
        t.depthA1 = t.depthB1 = std::min<int64_t>(2 * t.stepKa, fitting);
        auto buffers = [](int64_t bits, int64_t room) { return bits <= 4 * room ? 2 : 1; };
        t.dbL0A = buffers(tile.m * tile.k * plan.a.bits(), plan.l0a);
        t.dbL0B = buffers(tile.n * tile.k * plan.a.bits(), plan.l0b);
        t.dbL0C = buffers(tile.m * tile.n * 32, plan.l0c);
        t.shareL1Size = t.depthA1 * plan.step_bytes(tile) + plan.column_bytes(tile);
        t.shareUbSize = t.transLength = plan.workspace_bytes(tile);
        t.shareL0CSize = t.dbL0C * tile.m * tile.n * 4;
        return nullptr;
    }
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t cores) { return cores < 1 ? -1 : (plan.cores = cores, 0); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        return plan.m.single = m, plan.n.single = n, plan.k.single = k, 0;
    }
    int32_t SetSingleRange(int32_t mostM = -1, int32_t mostN = -1, int32_t mostK = -1, int32_t leastM = -1,
                           int32_t leastN = -1, int32_t leastK = -1)
    {
        plan.m.most_single = mostM, plan.n.most_single = mostN, plan.k.most_single = mostK;
        return plan.m.least_single = leastM, plan.n.least_single = leastN, plan.k.least_single = leastK, 0;
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k)
    {
        return plan.m.single_unit = m, plan.n.single_unit = n, plan.k.single_unit = k, 0;
    }
    void EnableMultiCoreSplitK(bool isOn) { plan.splits_k = isOn; }
    void SetSplitK(bool isOn) { EnableMultiCoreSplitK(isOn); }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const
    {
        return m = t.singleCoreM, n = t.singleCoreN, k = t.singleCoreK, t.usedCoreNum ? 0 : -1;
    }
    int32_t GetCoreNum(int32_t& all, int32_t& down, int32_t& across) const { return count_cores(all, down, across); }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& all, int32_t& down, int32_t& across, int32_t& batchM, int32_t& batchN) const
    {
        return batchM = batchN = 1, count_cores(all, down, across);
    }
};

}  // namespace matmul_tiling

#define ASCEMU_BUFFER_QUERY(Name)                                                                                \
    inline int32_t Name(const AscendC::tiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) \
    {                                                                                                            \
        return sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize}, 0;                         \
    }
ASCEMU_BUFFER_QUERY(MatmulGetTmpBufSize)
ASCEMU_BUFFER_QUERY(MatmulGetTmpBufSizeV2)
ASCEMU_BUFFER_QUERY(MultiCoreMatmulGetTmpBufSize)
ASCEMU_BUFFER_QUERY(MultiCoreMatmulGetTmpBufSizeV2)
ASCEMU_BUFFER_QUERY(BatchMatmulGetTmpBufSize)
ASCEMU_BUFFER_QUERY(BatchMatmulGetTmpBufSizeV2)
#undef ASCEMU_BUFFER_QUERY
