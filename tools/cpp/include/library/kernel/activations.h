// Activations, by the formulas of the reference. Those that get no scratch for floats must make do with one slot.
// Provides: Sigmoid Silu Swish Gelu FasterGelu FasterGeluV2 GeGLU SwiGLU ReGlu
#pragma once
#include "library/kernel/elementwise.h"

namespace AscendC::emu::formulas {

inline Floats sigmoid(Floats x) { return 1 / (exp(-std::move(x)) + 1); }

template <class T>
Values<T> swish(Values<T> x, Scalar<T> beta)
{
    return x / (exp(x * T(-beta)) + T(1));
}

// The form with tanh, simplified.
inline Floats gelu(Floats x) { return x / (exp((x * x * -0.0713548163f - 1.59576912f) * x) + 1); }
inline Floats faster_gelu(Floats x) { return swish(std::move(x), 1.702f); }

inline Floats faster_gelu_v2(Floats x)
{
    Floats gap = smaller(abs(x * 0.7071f), 1.769f) - 1.769f;
    gap = gap * gap * -0.1444f + 0.5f;
    return x * (with_sign(x, std::move(gap)) + 0.5f);
}

inline Floats gated_gelu(Floats x, Floats gate) { return gelu(std::move(gate)) * std::move(x); }
inline Floats gated_relu(Floats x, Floats gate) { return relu(std::move(gate)) * std::move(x); }

template <class T>
void run_reglu(const LocalTensor<T>& dst, Source<PrimT<T>> x, Source<PrimT<T>> gate, const Extent& extent)
{
    static_assert(SupportType<PrimT<T>, half, bfloat16_t, float>(), "on A2, ReGlu takes half, bfloat16_t or float");
    run_as<float>({"ReGlu", needs::ReGlu(sizeof(PrimT<T>))}, dst, extent, gated_relu, x, gate);
}

}  // namespace AscendC::emu::formulas

namespace AscendC {

ASCEMU_ELEMENTWISE(Sigmoid, sigmoid, .works_in_place = true)

template <class T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, const T& beta)
{
    emu::formulas::run_narrow({"Swish"}, dst, count, [&](auto x) { return swish(x, beta); }, src);
}

template <class T, bool = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    emu::formulas::run_narrow({"Silu"}, dst, count, [](auto x) { return swish(x, 1); }, src);
}

// The flags allow less accuracy than that of floats. We always give that much.
#define ASCEMU_GELU(Name, formula)                                                                    \
    ASCEMU_OF_ONE_TENSOR(Name, (bool HIGH_PRECISION = false, bool HIGH_PERFORMANCE = false), formula, \
                         .need = emu::needs::Gelu(bytes), .works_in_place = true)
ASCEMU_GELU(Gelu, gelu)
ASCEMU_GELU(FasterGelu, faster_gelu)
ASCEMU_GELU(FasterGeluV2, faster_gelu_v2)
#undef ASCEMU_GELU

// The second source is the gate.
ASCEMU_OF_TWO_TENSORS(GeGLU, emu::formulas::run({"GeGLU", emu::needs::GeGLU(bytes)}, dst, extent,
                                                emu::formulas::gated_gelu, src0, src1))
ASCEMU_OF_TWO_TENSORS(ReGlu, emu::formulas::run_reglu(dst, src0, src1, extent))
ASCEMU_CALL(SwiGLU, (bool = false), (const LocalTensor<T>& src0, const LocalTensor<T>& src1, const float& beta),
            auto formula = [=](auto x, auto gate) { return swish(std::move(gate), beta) * std::move(x); };
            emu::formulas::run({"SwiGLU", emu::needs::SwiGLU(bytes)}, dst, extent, formula, src0, src1))

}  // namespace AscendC
