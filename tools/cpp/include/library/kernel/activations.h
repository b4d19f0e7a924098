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
#define ASCEMU_GELU(Name, formula)                                                                              \
    template <class T, bool HIGH_PRECISION = false, bool HIGH_PERFORMANCE = false>                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const auto&... extent)                      \
    {                                                                                                           \
        emu::Elementwise call{#Name, emu::needs::Gelu(sizeof(PrimT<T>)), true};                                 \
        emu::formulas::run(call, dst, emu::Extent(extent...), emu::formulas::formula, src);                     \
    }
ASCEMU_GELU(Gelu, gelu)
ASCEMU_GELU(FasterGelu, faster_gelu)
ASCEMU_GELU(FasterGeluV2, faster_gelu_v2)
#undef ASCEMU_GELU

template <class T, bool = false>
void GeGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gate, const auto&... extent)
{
    emu::Elementwise call{"GeGLU", emu::needs::GeGLU(sizeof(PrimT<T>))};
    emu::formulas::run(call, dst, emu::Extent(extent...), emu::formulas::gated_gelu, src, gate);
}

template <class T, bool = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gate, float beta,
            const auto&... extent)
{
    auto formula = [=](auto x, auto gate) { return swish(std::move(gate), beta) * std::move(x); };
    emu::Elementwise call{"SwiGLU", emu::needs::SwiGLU(sizeof(PrimT<T>))};
    emu::formulas::run(call, dst, emu::Extent(extent...), formula, src, gate);
}

template <class T, bool = false>
void ReGlu(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gate, const auto&... extent)
{
    using namespace emu::formulas;
    static_assert(SupportType<PrimT<T>, half, bfloat16_t, float>(), "on A2, ReGlu takes half, bfloat16_t or float");
    run_as<float>({"ReGlu", emu::needs::ReGlu(sizeof(PrimT<T>))}, dst, emu::Extent(extent...), gated_relu,
                  Source<PrimT<T>>(src), Source<PrimT<T>>(gate));
}

}  // namespace AscendC
