// The scratch that each elementwise call asks for. The figures are the vendor's, since programs plan UB by them.
#pragma once
#include <stdint.h>

namespace AscendC::emu {

struct ScratchNeed {
    // The most that a call uses, as a multiple of one operand's bytes.
    uint32_t factor = 0;
    uint32_t least = 256 * factor;
    uint32_t extra = 0;

    constexpr uint32_t most(uint64_t bytes) const
    {
        uint64_t all = factor * (bytes < 256 ? 256 : bytes) + extra;
        return all < least ? least : all > UINT32_MAX ? UINT32_MAX : all;
    }
};

struct ScratchNeeds {
    ScratchNeed of_halves, of_floats;

    constexpr ScratchNeed operator()(uint32_t element_bytes) const { return element_bytes < 4 ? of_halves : of_floats; }
};

namespace needs {

constexpr ScratchNeeds Sin{{8}, {3}}, Cos = Sin, Tan{{10}, {4}}, Asin{{6}, {2}}, Acos = Asin, Atan{{12}, {5}};
constexpr ScratchNeeds Sinh{{4}, {1}}, Cosh{{6}, {2}}, Tanh = Sinh, Asinh{{3}, {3}}, Acosh{{2}, {1}}, Atanh = Sinh;
constexpr ScratchNeeds Exp{{8, 1024}, {3}}, Log{}, Log2{{2, 256}, {}}, Log10{};
constexpr ScratchNeeds Erf{{8}, {3}}, Erfc{{16}, {7}}, Lgamma{{26}, {8}}, Digamma{{16}, {7}};
constexpr ScratchNeeds Floor{{2}, {}}, Ceil{{2}, {1}}, Round = Floor, Trunc = Ceil, Frac{{4}, {}}, Fmod{{8}, {1}};
constexpr ScratchNeeds Sign{{3}, {3}}, Clamp{{1, 128}, {1, 64}}, Xor{{1}, {1}}, Axpy{{4}, {}};
constexpr ScratchNeeds Sigmoid{{1}, {1}}, Gelu{{3}, {3}};
constexpr ScratchNeeds GeGLU{{4}, {}}, SwiGLU{{6}, {}}, ReGlu{{6}, {1}};

constexpr ScratchNeed Power(bool has_scalar, bool is_integer, uint32_t element_bytes)
{
    if (is_integer) return {6u + has_scalar};
    if (element_bytes < 4) return {14, 2048, 256};
    return {4u + has_scalar, 256 * (5u + has_scalar), 256};
}

// For the calls that ask for one operand's worth less if they may overwrite a source of floats.
constexpr ScratchNeed reusing(ScratchNeed need, uint32_t element_bytes, bool may_reuse)
{
    return may_reuse && element_bytes == 4 ? ScratchNeed{need.factor - 1} : need;
}

struct Range {
    uint32_t least = 0, most = 0;
};

constexpr Range Quant(uint32_t count) { return {512, count < 256 ? 512 : 2 * count}; }

constexpr Range Dequant(uint32_t rows, uint32_t columns)
{
    return {4 * (64 + 2 * columns + 8), 4 * (64 + (rows + 1) * columns + 8)};
}

// These three are for results in bfloat16_t, which are computed in float. Halves are computed where they lie.
constexpr Range AntiQuantByScalars(uint32_t count) { return {1024, count < 256 ? 1024 : 4 * count}; }
constexpr Range AntiQuantByColumns(uint32_t rows, uint32_t columns)
{
    return {8 * columns + 256 * rows, 8 * columns + 256 * rows};
}
// This one's figures are our own.
constexpr Range AntiQuantByRows{2048, 20480};

constexpr Range Select(uint32_t count) { return {1024, 512 + 2 * (count < 256 ? 256 : count < 4096 ? count : 4096)}; }
constexpr Range DropOut(uint32_t count) { return {512, count <= 128 ? 512 : Select(count).most}; }

}  // namespace needs
}  // namespace AscendC::emu
