// Vector code as formulas. In `1 / (1 + exp(-x))` each operation issues its instruction on one piece of a tensor.
//
// An intermediate result lives in a slot, a piece-sized part of scratch that is free again once no `Values` names it.
// So pass a value with std::move at its last use, and the result can take its slot. elementwise.h runs the formulas.
#pragma once
#include <utility>

namespace AscendC::emu::formulas {

using Bytes = LocalTensor<uint8_t>;

struct Slots {
    static constexpr int MOST = 12, NONE = -1;

    // A rehearsal issues nothing, and only counts.
    bool is_rehearsal = true;
    int peak = 0;
    bool has_issued = false;
    // Of the piece.
    uint32_t count = 0;
    int users[MOST] = {};
    Bytes memory[MOST];

    int take()
    {
        int slot = 0;
        while (users[slot]) ++slot;
        ++users[slot];
        peak = max(peak, slot + 1);
        return slot;
    }
};

template <class T>
class Values {
public:
    // An operand of the call, which is only read.
    Values(Slots& slots, const Bytes& operand) : slots(&slots), memory(&operand) {}
    // Room for a result.
    explicit Values(Slots& slots) : slots(&slots), slot(slots.take()), memory(&slots.memory[slot]) {}
    Values(const Values& other) : slots(other.slots), slot(other.slot), memory(other.memory)
    {
        if (slot != Slots::NONE) ++slots->users[slot];
    }
    Values(Values&& other) : Values(other) { other.release(); }
    // The same bits as another type.
    template <class U>
    explicit Values(Values<U> other) : slots(other.slots), slot(other.slot), memory(other.memory)
    {
        other.slot = Slots::NONE;
    }
    void operator=(Values other)
    {
        release();
        slot = std::exchange(other.slot, Slots::NONE), memory = other.memory;
    }
    ~Values() { release(); }

    // Its bytes stay as they are until the next result is written.
    void release()
    {
        if (slot != Slots::NONE) --slots->users[std::exchange(slot, Slots::NONE)];
    }
    T* pointer() const { return slots->is_rehearsal ? nullptr : (T*)memory->pointer(); }

    Slots* slots;
    int slot = Slots::NONE;
    const Bytes* memory;
};

using Floats = Values<float>;
using Ints = Values<int32_t>;
// Each is 0 or 1.
using Flags = Ints;

// Whether the instruction that is due must really be issued. Barriers lie only between instructions, since one at
// either end would hide a hazard of the caller's.
inline bool is_due(Slots& slots)
{
    if (slots.is_rehearsal) return false;
    if (std::exchange(slots.has_issued, true)) barrier(PIPE_V);
    return true;
}

template <class To, class T>
Values<To> of_one(const char* mnemonic, Values<T>& a)
{
    if (sizeof(To) == sizeof(T)) a.release();
    Values<To> result(*a.slots);
    if (is_due(*a.slots)) unary(mnemonic, result.pointer(), a.pointer(), 1, DENSE_UNARY<To, T>);
    a.release();
    return result;
}

template <class T>
Values<T> of_two(const char* mnemonic, Values<T>& a, Values<T>& b)
{
    a.release(), b.release();
    Values<T> result(*a.slots);
    if (is_due(*a.slots)) binary(mnemonic, result.pointer(), a.pointer(), b.pointer(), 1, {});
    return result;
}

template <class T>
Values<T> of_two(const char* mnemonic, Values<T>& a, Scalar<T> b)
{
    a.release();
    Values<T> result(*a.slots);
    if (is_due(*a.slots)) with_scalar(mnemonic, result.pointer(), a.pointer(), b, 1, {});
    return result;
}

template <class T>
Values<T> filled(Slots& slots, T value)
{
    Values<T> result(slots);
    if (is_due(slots)) tracked("vector_dup", {result.pointer(), value, 1, 1, 1, 8, 0});
    return result;
}

#define ASCEMU_OF_ONE(name, mnemonic, To) \
    template <class T>                    \
    Values<To> name(Values<T> a) { return of_one<To>(mnemonic, a); }
ASCEMU_OF_ONE(abs, "vabs", T)
ASCEMU_OF_ONE(exp, "vexp", T)
ASCEMU_OF_ONE(ln, "vln", T)
ASCEMU_OF_ONE(sqrt, "vsqrt", T)
ASCEMU_OF_ONE(relu, "vrelu", T)
ASCEMU_OF_ONE(floor, "vconv_f322f32f", float)
ASCEMU_OF_ONE(ceil, "vconv_f322f32c", float)
ASCEMU_OF_ONE(rint, "vconv_f322f32r", float)
ASCEMU_OF_ONE(trunc, "vconv_f322f32z", float)
ASCEMU_OF_ONE(to_int, "vconv_f322s32f", int32_t)
#undef ASCEMU_OF_ONE

#define ASCEMU_OF_TWO(name, mnemonic)                                                \
    template <class T>                                                               \
    Values<T> name(Values<T> a, Values<T> b) { return of_two(mnemonic, a, b); }      \
    template <class T>                                                               \
    Values<T> name(Values<T> a, Scalar<T> b) { return of_two(mnemonic "s", a, b); }  \
    template <class T>                                                               \
    Values<T> name(Scalar<T> a, Values<T> b) { return of_two(mnemonic "s", b, a); }
ASCEMU_OF_TWO(operator+, "vadd")
ASCEMU_OF_TWO(operator*, "vmul")
ASCEMU_OF_TWO(smaller, "vmin")
ASCEMU_OF_TWO(larger, "vmax")
#undef ASCEMU_OF_TWO

template <class T>
Values<T> operator-(Values<T> a, Values<T> b) { return of_two("vsub", a, b); }
template <class T>
Values<T> operator/(Values<T> a, Values<T> b) { return of_two("vdiv", a, b); }
template <class T>
Values<T> operator-(Values<T> a) { return std::move(a) * T(-1); }
template <class T>
Values<T> operator-(Values<T> a, Scalar<T> b) { return std::move(a) + T(-b); }
template <class T>
Values<T> operator-(Scalar<T> a, Values<T> b) { return -std::move(b) + a; }

// vrec is only an estimate, so this divides.
inline Floats operator/(float a, Floats b)
{
    Floats numerator = filled(*b.slots, a);
    return std::move(numerator) / std::move(b);
}

inline Ints operator<<(Ints a, int bits) { return of_two("vshl", a, bits); }

// Zeros come in from the left.
inline Ints operator>>(Ints a, int bits)
{
    Values<uint32_t> word(std::move(a));
    return Ints(of_two("vshr", word, uint32_t(bits)));
}

template <class T>
Values<T> clamp(Values<T> x, Scalar<T> low, Scalar<T> high) { return smaller(larger(std::move(x), low), high); }

// Comparisons work on whole repeats, and would reach past a short piece. So flags come from integer arithmetic on the
// bits of floats, where sums wrap, and where the NaN that an instruction gives is the largest positive number.
inline Flags has_sign(Floats x) { return Ints(std::move(x)) >> 31; }
inline Flags is_below(Floats x, float limit) { return has_sign(std::move(x) - limit); }
inline Flags is_nonzero(Floats x) { return smaller(Ints(abs(std::move(x))), 1); }

inline Floats select(Flags flags, Floats ones, Floats zeros)
{
    Ints other(std::move(zeros));
    Ints change = (Ints(std::move(ones)) - other) * std::move(flags);
    return Floats(std::move(change) + std::move(other));
}

inline Floats zero_unless(Flags flags, Floats x) { return Floats(Ints(std::move(x)) * std::move(flags)); }
inline Floats negated_if_odd(Ints n, Floats x) { return Floats((std::move(n) << 31) + Ints(std::move(x))); }
inline Floats with_sign(const Floats& of, Floats positive) { return negated_if_odd(has_sign(of), std::move(positive)); }

// The coefficients start with the constant one.
inline Floats polynomial(const Floats& x, std::initializer_list<float> coefficients)
{
    const float* next = coefficients.end() - 1;
    Floats sum = x * *next;
    while (--next != coefficients.begin()) sum = (std::move(sum) + *next) * x;
    return std::move(sum) + *next;
}

}  // namespace AscendC::emu::formulas
