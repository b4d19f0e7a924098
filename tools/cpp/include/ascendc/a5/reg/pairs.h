// The chip has no lanes of 64 bits and no complex ones. Such elements are split into two registers of halves, worked
// on there, and put together again. `apply` does that for any element-wise call, and also merges.
#pragma once
#include "types.h"

namespace AscendC::emu {

template <class T>
constexpr bool IS_COMPLEX = IS_ANY<T, complex32, complex64>;
template <class T>
constexpr bool IS_PAIRED = sizeof(T) == 8 || IS_COMPLEX<T>;

// Of a complex number, `low` is the real part.
template <class T>
struct Pair {
    using Part = std::conditional_t<std::is_same_v<T, complex32>, half,
                                    std::conditional_t<std::is_same_v<T, complex64>, float, uint32_t>>;
    Vector<Part> low, high;
};

template <class P>
constexpr bool IS_PAIR = false;
template <class T>
constexpr bool IS_PAIR<Pair<T>> = true;

template <class T>
Pair<T> broadcast(T value)
{
    Pair<T> pair;
    if constexpr (IS_COMPLEX<T>) {
        fill(pair.low, value.real);
        fill(pair.high, value.imag);
    } else {
        fill(pair.low, to_bits(value));
        fill(pair.high, to_bits(value) >> 32);
    }
    return pair;
}

// The elements of a single register fill the first half of each.
template <class R>
auto split(const R& source)
{
    if constexpr (!IsRegTensor<R>) {
        return broadcast(source);
    } else {
        Pair<typename R::ActualT> pair;
        using Part = typename decltype(pair)::Part;
        auto &first = as<Raw<Part>>(source.reg[0]), &last = as<Raw<Part>>(source.reg[R::REG_NUM - 1]);
        if constexpr (R::REG_NUM == 1) vdintlv(bits(pair.low), bits(pair.high), first, first);
        else pair = {as<Part>(first), as<Part>(last)};
        return pair;
    }
}

template <class R, class T>
void join(R& dst, const Pair<T>& pair)
{
    using Part = Raw<typename Pair<T>::Part>;
    if constexpr (R::REG_NUM == 1) {
        Vector<Part> unused;
        vintlv(as<Part>(dst.reg[0]), unused, bits(pair.low), bits(pair.high));
    } else {
        as<Part>(dst.reg[0]) = bits(pair.low);
        as<Part>(dst.reg[1]) = bits(pair.high);
    }
}

// A RegTensor's mask as one for the lanes of its pair.
template <class R>
MaskReg pair_mask(const MaskReg& mask)
{
    if constexpr (R::REG_NUM == 2) return mask;
    MaskReg packed;
    ppack(packed, mask, LOWER);
    return packed;
}

// A RegTensor's mask as one for the lanes of its registers, when they are moved as units of 32 bits at most.
template <class R>
MaskReg unit_mask(const MaskReg& mask)
{
    if constexpr (R::REG_NUM == 2 || sizeof(typename R::ActualT) < 8) return mask;
    MaskReg packed = pair_mask<R>(mask), doubled, unused;
    pintlv_b32(doubled, unused, packed, packed);
    return doubled;
}

template <class R>
using UnitOf = std::conditional_t<R::REG_NUM == 2 && sizeof(typename R::ActualT) == 4, uint16_t,
                                  Unit<typename R::ActualT>>;

template <IsRegTensor R>
auto& units(const R& tensor, int index = 0)
{
    return as<UnitOf<R>>(tensor.reg[index]);
}

template <class R>
void merge(R& dst, const R& src, const MaskReg& mask)
{
    MaskReg live = unit_mask<R>(mask);
    for (int i = 0; i < R::REG_NUM; i++) vmov(units(dst, i), units(src, i), live, MODE_MERGING);
}

template <class S>
auto& operand(S& source)
{
    if constexpr (IsRegTensor<S>) return source.reg[0];
    else return source;
}

// `compute(dst, sources..., mask)` gets plain registers and scalars, or pairs. It must zero the lanes that are off.
template <Reg::MaskMergeMode MODE, class R, class Compute, class... Sources>
void apply(R& dst, const MaskReg& mask, Compute compute, const Sources&... sources)
{
    if constexpr (MODE == Reg::MaskMergeMode::MERGING) {
        R fresh;
        emu::apply<Reg::MaskMergeMode::ZEROING>(fresh, mask, compute, sources...);
        emu::merge(dst, fresh, mask);
    } else if constexpr (IS_PAIRED<typename R::ActualT>) {
        static_assert(!std::is_same_v<typename R::ActualT, double>, "the chip cannot compute on double");
        Pair<typename R::ActualT> result;
        compute(result, emu::split(sources)..., pair_mask<R>(mask));
        emu::join(dst, result);
    } else {
        compute(dst.reg[0], operand(sources)..., mask);
    }
}

// A `compute` for `apply`, from a call on plain registers and the name of one on pairs, which need not exist.
#define ASCEMU_COMPUTE(Name, on_pairs, ...)                                                          \
    []<class D>(D& dst, const auto&... rest) {                                                       \
        if constexpr (!emu::IS_PAIR<D>) __VA_ARGS__;                                                 \
        else if constexpr (requires { on_pairs(dst, rest...); }) on_pairs(dst, rest...);             \
        else static_assert(!sizeof(D), #Name " does not take this type of 64 bits or complex type"); \
    }
#define ASCEMU_ZEROING(Name, name) ASCEMU_COMPUTE(Name, pair_##name, v##name(dst, rest..., MODE_ZEROING))
#define ASCEMU_MERGE_MODE MaskMergeMode MODE = MaskMergeMode::ZEROING

}  // namespace AscendC::emu
