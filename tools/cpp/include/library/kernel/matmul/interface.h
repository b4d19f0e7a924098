// Matmul and MatmulImpl: the typed calls, and what the template arguments may be.
#pragma once
#include "batches.h"

namespace AscendC {

namespace emu::mm {

template <class T>
Arg typed(uint64_t address)
{
    return (T*)address;
}

template <class T>
void under_atomic(uint8_t atomic, auto store)
{
    if (atomic == 1) SetAtomicAdd<T>();
    if (atomic == 2) SetAtomicMax<T>();
    if (atomic == 3) SetAtomicMin<T>();
    store();
    if (atomic) SetAtomicNone();
}

template <class T, class Sum>
void store_tile(uint64_t to, uint64_t from, const uint64_t* scales, bool has_scales, const FixpipeParamsV220& params,
                CO2Layout layout, uint8_t atomic)
{
    under_atomic<T>(atomic, [&] {
        fixpipe(Hardware::GM, (T*)to, LocalTensor<Sum>(TPosition::CO1, from, 0), scales, has_scales, params, layout);
    });
}

template <class T, class Sum>
void store_through_ub(const Traits& traits, const Product& p, Tile tile, uint64_t from)
{
    if constexpr (!HAS_FIXPIPE) under_atomic<T>(p.atomic, [&] { Outlet<T, Sum>(traits, p, tile, from).store(); });
}

template <class T, class Sum>
constexpr QuantMode_t conversion(bool by_column)
{
    if (std::is_same_v<T, Sum>) return NoQuant;
    if (std::is_same_v<Sum, int32_t>) return sizeof(T) == 1 ? (by_column ? VREQ8 : REQ8) : by_column ? VDEQF16 : DEQF16;
    if (sizeof(T) == 1) return by_column ? VQF322B8_PRE : QF322B8_PRE;
    return std::is_same_v<T, half> ? F322F16 : F322BF16;
}

template <class Type>
constexpr Form FORM = {GetPhyType(Type::pos), Type::format, Type::layout, Type::isTrans};

template <class Type, CubeFormat... ALLOWED>
constexpr bool HAS_FORMAT = ((Type::format == ALLOWED) || ...);

template <class Type>
concept HasScales = requires { Type::scalePosition; };
template <class Type>
concept HasPlainScales = Type::scalePosition == TPosition::GM && Type::scaleFormat == CubeFormat::ND;

}  // namespace emu::mm

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public emu::mm::BatchObject {
    using In = typename A_TYPE::T;
    using InB = typename B_TYPE::T;
    using Sum = typename GetMmDstType<In>::Type;
    using Out = typename C_TYPE::T;
    using Bias = typename BIAS_TYPE::T;
    using Policy = MATMUL_POLICY<MM_CFG, MatmulImpl, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE>;
    using Source = emu::mm::Source;
    using Target = emu::mm::Target;
    static constexpr MatmulConfig CONFIG = ToMatmulConfig(MM_CFG);
    static constexpr bool IS_SPARSE = requires { B_TYPE::indexPosition; };
    static constexpr bool IS_MX = emu::mm::HasScales<A_TYPE> || emu::mm::HasScales<B_TYPE>;

#if __NPU_ARCH__ == 3510
    static constexpr bool ARE_FP8 =
        SupportType<In, fp8_e4m3fn_t, fp8_e5m2_t>() && SupportType<InB, fp8_e4m3fn_t, fp8_e5m2_t>();
    static_assert(IS_MX || ARE_FP8 ||
                      (std::is_same_v<In, InB> && SupportType<In, half, bfloat16_t, float, int8_t, hifloat8_t>()),
                  "on the 950, Matmul's A and B are both half, bfloat16_t, float, int8_t or hifloat8_t, or both fp8");
    static_assert(!IS_MX || ARE_FP8 ||
                      (SupportType<In, fp4x2_e2m1_t, fp4x2_e1m2_t>() && SupportType<InB, fp4x2_e2m1_t, fp4x2_e1m2_t>()),
                  "with scales, Matmul's A and B are both fp8 or both fp4");
    static_assert(!IS_MX || (emu::mm::HasPlainScales<A_TYPE> && emu::mm::HasPlainScales<B_TYPE> && !MM_CB::CopyA1 &&
                             !MM_CB::CopyB1 && !CONFIG.isPartialOutput),
                  "Matmul's scales are emulated only in GM and in ND, and without callbacks for A and B or isPartialOutput");
    static_assert(!IS_SPARSE, "the 950's cube has no sparse product");
#elif __NPU_ARCH__ == 1001 || __NPU_ARCH__ == 2002
    static_assert(std::is_same_v<In, InB> && SupportType<In, half, int8_t>(),
                  "on the 310P and the 910A, Matmul's A and B are both half or both int8_t");
    static_assert(SupportType<Out, Sum, half, In>(), "on the 310P and the 910A, C is float or half for inputs of half");
    static_assert(!MM_CB::CopyA1 && !MM_CB::CopyB1 && !MM_CB::DataCopyOut && !CONFIG.isEnableChannelSplit,
                  "the 310P and the 910A have no MatmulCallBackFunc and no isEnableChannelSplit");
#else
    static_assert(std::is_same_v<In, InB> && SupportType<In, half, bfloat16_t, float, int8_t, int4b_t>(),
                  "on A2, Matmul's A and B are both half, bfloat16_t, float, int8_t or int4b_t");
#endif
    static_assert(SupportType<Out, Sum, half, int8_t>() || (SupportType<Out, bfloat16_t>() && SupportType<Sum, float>()),
                  "on A2, Matmul cannot give this type of C from these inputs");
    static_assert(emu::mm::HAS_FORMAT<A_TYPE, CubeFormat::ND, CubeFormat::NZ, CubeFormat::VECTOR, CubeFormat::SCALAR> &&
                  emu::mm::HAS_FORMAT<B_TYPE, CubeFormat::ND, CubeFormat::NZ, CubeFormat::SCALAR> &&
                  emu::mm::HAS_FORMAT<C_TYPE, CubeFormat::ND, CubeFormat::NZ, CubeFormat::ND_ALIGN>,
                  "on A2, Matmul's matrices are ND or NZ; A may also be a VECTOR, and C ND_ALIGN");
    static_assert(emu::IS_950 || !IS_MX, "only the 950's Matmul takes scales");
    static_assert(!CONFIG.intraBlockPartSum && !CONFIG.enableRelu && !CONFIG.isCO1Shared,
                  "intraBlockPartSum, enableRelu and isCO1Shared are for other chips than A2");
    static_assert(!emu::IS_COUPLED || !(CONFIG.enableMixDualMaster || IS_SPARSE),
                  "a coupled core has no enableMixDualMaster and no sparse product");
    static_assert(!emu::IS<emu::ON_310B> || (emu::BITS<In> > 4 && sizeof(Out) > 1),
                  "on the 310B, Matmul takes no int4b_t, and gives no int8_t");
    static_assert(CONFIG.bmmOutMode == SINGLE_BATCH, "Matmul's bmmOutMode is reserved, and is not emulated");
    static_assert(!CONFIG.isEnableChannelSplit || (C_TYPE::format == CubeFormat::NZ && std::is_same_v<Out, float>),
                  "isEnableChannelSplit needs a C of float in NZ");
    static_assert(!IS_SPARSE || (std::is_same_v<In, int8_t> && B_TYPE::isTrans), "a sparse B is int8_t, and transposed");
    static_assert(std::is_same_v<Policy, typename Policy::Own>, "a MatmulPolicy of the kernel's own is not emulated");

    static constexpr emu::mm::Traits TRAITS = {
        CONFIG, emu::BITS<In>, emu::BITS<Bias>, emu::BITS<Out>, C_TYPE::format, Policy::part, IS_SPARSE, IS_MX,
        A_TYPE::ibShare && B_TYPE::ibShare, emu::mm::conversion<Out, Sum>(false), emu::mm::conversion<Out, Sum>(true),
        MM_CB::CopyA1, MM_CB::CopyB1, MM_CB::DataCopyOut,
        emu::mm::typed<std::conditional_t<std::is_same_v<In, int4b_t>, void, In>>,
        emu::mm::typed<std::conditional_t<std::is_same_v<In, int4b_t>, void, InB>>,
        emu::mm::typed<Bias>, emu::mm::typed<Sum>,
        emu::mm::store_tile<Out, Sum>, emu::mm::store_through_ub<Out, Sum>,
    };

public:
    using AType = A_TYPE;
    using BType = B_TYPE;
    using CType = C_TYPE;
    using BiasType = BIAS_TYPE;
    using CallBack = MM_CB;
    using SrcT = In;
    using SrcAT = In;
    using SrcBT = InB;
    using DstT = Out;
    using BiasT = Bias;

    MatmulImpl() : BatchObject(TRAITS, emu::mm::FORM<A_TYPE>, emu::mm::FORM<B_TYPE>, emu::mm::FORM<C_TYPE>) {}

    void Init(const TCubeTiling* tiling, TPipe* = nullptr)
    {
        t = tiling ? *tiling : TCubeTiling{.isBias = CONFIG.enableSetBias};
        if constexpr (requires { MM_CFG.cfg; }) {
#define ASCEMU_TAKE_CONSTANT(Type, name) if (MM_CFG.name != -1) t.name = MM_CFG.name;
            ASCEMU_CUBE_FIELDS(ASCEMU_TAKE_CONSTANT)
#undef ASCEMU_TAKE_CONSTANT
        }
        if (!tiling && !t.M) t.M = t.singleCoreM, t.N = t.singleCoreN, t.Ka = t.Kb = t.singleCoreK;
        bool agrees = t.baseM == CONFIG.basicM && t.baseN == CONFIG.basicN && t.baseK == CONFIG.basicK;
        emu::require(!tiling || !CONFIG.doBasicBlock || agrees, "GetBasicConfig must be given the tiling's base sizes");
        own_pitch_c = 0;
        restart();
    }

    void SetTensorA(const GlobalTensor<In>& a, bool transposes = false) { set_operand(true, at(a), transposes); }
    void SetTensorB(const GlobalTensor<InB>& b, bool transposes = false) { set_operand(false, at(b), transposes); }
    void SetTensorA(const LocalTensor<In>& a, bool transposes = false) { set_operand(true, at(a, LEFT), transposes); }
    void SetTensorB(const LocalTensor<InB>& b, bool transposes = false) { set_operand(false, at(b, RIGHT), transposes); }
    void SetTensorA(In value) { set_operand(true, {emu::word_of(value), 0, Source::SCALAR}, false); }
    void SetTensorB(InB value) { set_operand(false, {emu::word_of(value), 0, Source::SCALAR}, false); }
#if __NPU_ARCH__ == 3510
    void SetTensorScaleA(const GlobalTensor<fp8_e8m0_t>& scales, bool transposes = false)
    {
        set_mx_scales(true, scales.pointer(), transposes, A_TYPE::isScaleTrans);
    }
    void SetTensorScaleB(const GlobalTensor<fp8_e8m0_t>& scales, bool transposes = true)
    {
        set_mx_scales(false, scales.pointer(), transposes, B_TYPE::isScaleTrans);
    }
#endif
    void SetBias(const GlobalTensor<Bias>& bias) { check_bias(), set_bias(at(bias)); }
    void SetBias(const LocalTensor<Bias>& bias) { check_bias(), set_bias(at(bias, BIAS)); }

    template <bool SYNC = true>
    bool Iterate(bool enPartialSum = false)
    {
        return iterate(SYNC, enPartialSum);
    }
    template <bool SYNC = true, class T>
    bool Iterate(bool enPartialSum, const LocalTensor<T>& sum)
    {
        static_assert(C_TYPE::pos == TPosition::CO1 && std::is_same_v<T, Sum>,
                      "Iterate into a tensor needs a C in CO1, of float or int32_t as the inputs give");
        emu::require(!client && !emu::IS_COUPLED, "only a cube core can have Iterate write to its own tensor");
        if (!walk.is_under_way()) prepare(), emu::mm::engine.begin();
        if (!walk.next(TRAITS, p)) return false;
        if ASCEND_IS_AIC {
            emu::mm::engine.multiply_into(uint64_t(sum.pointer()), {TRAITS, p, extras, this}, walk.tile, enPartialSum);
        }
        return true;
    }

    template <bool SYNC = true>
    void GetTensorC(const GlobalTensor<Out>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false)
    {
        get_tile(into(c, enAtomic, enSequentialWrite), SYNC);
    }
    // The last four go with doPad, which the reference is retiring and does not describe.
    template <bool SYNC = true, bool PADS = false>
    void GetTensorC(const LocalTensor<Out>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false, uint32_t = 0,
                    uint32_t = 0, uint32_t = 0, uint32_t = 0)
    {
        if (PADS) ascemu::refuse("GetTensorC with doPad is not emulated; use CubeFormat::ND_ALIGN");
        get_tile(into(c, enAtomic, enSequentialWrite), SYNC);
    }
    // The tile goes to GM, and from there to the start of the tensor in UB.
    template <bool SYNC = true>
    void GetTensorC(const GlobalTensor<Out>& c, const LocalTensor<Out>& copy, uint8_t enAtomic = 0,
                    bool enSequentialWrite = false)
    {
        if constexpr (emu::IS_COUPLED) ascemu::refuse("GetTensorC to both GM and UB is not emulated on a coupled core");
        emu::require(client, "only a vector core can take Matmul's result in UB, after REGIST_MATMUL_OBJ");
        emu::order(HardEvent::MTE2_MTE3);
        get_tile(into(c, enAtomic, enSequentialWrite), SYNC);
        await_stores();
        emu::mm::Span span = span_of(TRAITS, p, walk.tile);
        uint32_t length = span.length * sizeof(Out), gap = (span.pitch - span.length) * sizeof(Out);
        emu::load_bytes((Out*)into(copy).start, c.pointer() + span.offset, span.runs, length, gap, 0);
        if (SYNC) WaitGetTensorC();
    }
    template <bool SYNC = true>
    GlobalTensor<Out> GetTensorC(uint8_t enAtomic = 0, bool = false)
    {
        emu::require(!enAtomic, "a tile in the workspace cannot be stored with enAtomic");
        auto [start, size] = next_buffered_tile();
        return tensor(start, size);
    }
    void AsyncGetTensorC(const LocalTensor<Out>& c) { GetTensorC<false>(c); }

    template <bool SYNC = true>
    void IterateAll(const GlobalTensor<Out>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                    bool waitIterateAll = false, bool fakeMsg = false)
    {
        iterate_all(into(c, enAtomic, enSequentialWrite), SYNC, waitIterateAll, fakeMsg);
    }
    template <bool SYNC = true>
    void IterateAll(const LocalTensor<Out>& c, uint8_t enAtomic = 0)
    {
        iterate_all(into(c, enAtomic), true, false);
    }

    // A vector core names the counts, and a cube core takes them from SetBatchNum. The two lists of arguments can look
    // alike, so the kind of core tells which is meant.
    template <bool SYNC = true, bool WILL_WAIT = false, class Tensor>
    void IterateBatch(const Tensor& c, uint32_t countOrPartial, uint32_t countOrAtomic, bool enSequentialWrite,
                      uint32_t strideA = 0, uint32_t strideB = 0, uint32_t = 0, bool enPartialSum = false,
                      uint8_t enAtomic = 0)
    {
        if (client) {
            iterate_batch(into(c, enAtomic, enSequentialWrite),
                          {countOrPartial, countOrAtomic, strideA, strideB, enPartialSum}, SYNC, WILL_WAIT);
        } else {
            iterate_batch(into(c, countOrAtomic, enSequentialWrite), usual_batch(strideA, strideB, countOrPartial), SYNC,
                          WILL_WAIT);
        }
    }
    template <bool SYNC = true, bool WILL_WAIT = false>
    void IterateNBatch(uint32_t loops, uint32_t batchA, uint32_t batchB, bool enSequentialWrite, uint32_t strideA = 0,
                       uint32_t strideB = 0, uint32_t = 0)
    {
        iterate_loops({batchA, batchB, strideA, strideB, false, loops}, enSequentialWrite, SYNC, WILL_WAIT);
    }
    template <bool SYNC = true>
    GlobalTensor<Out> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool = false)
    {
        return tensor(next_loop(), max(batchA, batchB) * p.m * p.n);
    }
    template <bool SYNC = true>
    void GetBatchTensorC(const LocalTensor<Out>& c, uint32_t, uint32_t, bool = false)
    {
        get_loop(into(c).start);
    }
    template <bool SYNC = true>
    auto GetBatchC(const auto&... arguments)
    {
        return GetBatchTensorC<SYNC>(arguments...);
    }

private:
    template <class T>
    emu::mm::Operand at(const GlobalTensor<T>& matrix) const
    {
        return {uint64_t(matrix.pointer()), 0, Source::GM};
    }
    template <class T>
    emu::mm::Operand at(const LocalTensor<T>& matrix, Role role)
    {
        return reach(role, matrix, matrix.pointer());
    }

    static Target into(const GlobalTensor<Out>& c, uint8_t atomic = 0, bool is_sequential = false)
    {
        return {c.pointer(), false, atomic, is_sequential};
    }
    static Target into(const LocalTensor<Out>& c, uint8_t atomic = 0, bool is_sequential = false)
    {
        if (c.memory() != Hardware::UB) ascemu::refuse("Matmul's result in another memory than GM or UB is not emulated");
        return {c.pointer(), true, atomic, is_sequential};
    }

    static GlobalTensor<Out> tensor(uint8_t* start, uint64_t size)
    {
        GlobalTensor<Out> result;
        result.SetGlobalBuffer((Out*)start, size);
        return result;
    }

    // Not at build time, since the default type of the bias is C's, and kernels call SetBias under a test of isBias.
    void check_bias() const
    {
        bool is_widened = SupportType<Bias, half>() || (emu::IS_950 && SupportType<Bias, bfloat16_t>());
        bool fits = SupportType<Bias, Sum>() || (is_widened && SupportType<Sum, float>() && emu::HAS_FIXPIPE);
        emu::require(fits || !t.isBias,
                     "Matmul's bias is float, or int32_t for integer inputs; with a fixpipe also half, and on the 950 "
                     "bfloat16_t");
    }
};

// Whether a vector core or the cube core itself makes the calls is settled by REGIST_MATMUL_OBJ.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using Matmul = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using MatmulClient = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;

}  // namespace AscendC
