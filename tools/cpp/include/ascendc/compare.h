// Comparisons and Select.
#pragma once
#include "mask.h"

namespace AscendC {

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

namespace emu {

#define ASCEMU_MODES(stem) {stem "_lt", stem "_gt", stem "_eq", stem "_le", stem "_ge", stem "_ne"}
constexpr const char *TO_REGISTER[] = ASCEMU_MODES("vcmp"), *TO_BITS[] = ASCEMU_MODES("vcmpv");
constexpr const char* SCALAR_TO_BITS[] = ASCEMU_MODES("vcmpvs");
#undef ASCEMU_MODES

// These instructions have no counter mode, so a count is cut to whole repeats, as on the chip. 252 repeats fill
// whole blocks of the result.
template <class T>
void in_whole_repeats(uint32_t count, auto compare)
{
    const char* help = "round the count up to a multiple of 256 bytes, and ignore the extra bits";
    uint32_t repeats = whole_units(count, LANES<T>, "elements", help, g_coreType != AIC);
    if (IS<ON_310B>) SetMaskNorm();
    for (uint32_t done = 0; done < repeats; done += 252) {
        compare(done * LANES<T>, min(252u, repeats - done));
    }
    if (IS<ON_310B>) ResetMask();
}

// Load the compare register with copies of a value, by way of the scratch area. The 310B's Select needs no memory.
template <class T>
void stage(T value)
{
    if (IS<ON_310B>) return tracked("set_cmpmask", {word_of(value)});
    T* block = scratch<T>().pointer();
    Mask(32).set();
    tracked("vector_dup", {block, value, 1, 1, 1, 8, 0});
    barrier(PIPE_V);
    tracked("set_cmpmask", {block});
    barrier(PIPE_V);
}

// The 910A has one mode, and so no operand for it.
inline Arg mode_operand(SELMODE mode) { return IS<ON_910A> ? Arg() : Arg(mode); }

inline bool has_mode(SELMODE mode)
{
    return mode == SELMODE::VSEL_CMPMASK_SPR || offered<ON_310P, ON_310B>("a Select in mode 1 or 2");
}

template <class T, class U>
void prepare_select(const LocalTensor<U>& bits, const LocalTensor<T>&, SELMODE mode)
{
    require(mode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "VSEL_TENSOR_SCALAR_MODE takes a scalar as its second source");
    if (mode == SELMODE::VSEL_TENSOR_TENSOR_MODE) return stage(uint32_t(bits.GetPhyAddr()));
    tracked("set_cmpmask", {bits.pointer()});
    barrier(PIPE_V);
}

}  // namespace emu

// A comparison into a tensor ignores its mask, except on the 310B.
template <class T, class U, bool SETS_MASK = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             emu::Mask mask, int64_t repeat, const BinaryRepeatParams& strides)
{
    mask.set(SETS_MASK && emu::IS<emu::ON_310B>, emu::LANES<T>);
    emu::binary(emu::TO_BITS[int(mode)], (uint8_t*)dst.pointer(), src0.pointer(), src1.pointer(), repeat, strides);
}

template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count)
{
    emu::in_whole_repeats<T>(count, [&](uint32_t at, uint32_t repeat) {
        Compare(dst[at / emu::BITS<PrimT<U>>], src0[at], src1[at], mode, emu::LANES<T>, repeat, {});
    });
}

template <class T, bool SETS_MASK = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, emu::Mask mask,
             const BinaryRepeatParams& p)
{
    if (!emu::offered<emu::ON_310P>("a Compare into the register")) return;
    mask.set(SETS_MASK, emu::LANES<T>);
    emu::tracked(emu::TO_REGISTER[int(mode)], {src0.pointer(), src1.pointer(), 1, p.dstBlkStride, p.src0BlkStride,
                                               p.src1BlkStride, p.dstRepStride, p.src0RepStride, p.src1RepStride});
}

#define ASCEMU_COMPARE_SCALAR(Name)                                                                                   \
    template <class T, class U, bool SETS_MASK = true>                                                                \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, CMPMODE mode,              \
              emu::Mask mask, int64_t repeat, const UnaryRepeatParams& strides)                                       \
    {                                                                                                                 \
        mask.set(SETS_MASK && emu::IS<emu::ON_310B>, emu::LANES<T>);                                                  \
        emu::with_scalar(emu::SCALAR_TO_BITS[int(mode)], (uint8_t*)dst.pointer(), src.pointer(), scalar, repeat,      \
                         strides);                                                                                    \
    }                                                                                                                 \
    template <class T, class U>                                                                                       \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, emu::Scalar<T> scalar, CMPMODE mode,              \
              uint32_t count)                                                                                         \
    {                                                                                                                 \
        emu::in_whole_repeats<T>(count, [&](uint32_t at, uint32_t repeat) {                                           \
            Name(dst[at / emu::BITS<PrimT<U>>], src[at], scalar, mode, emu::LANES<T>, repeat, {});                    \
        });                                                                                                           \
    }                                                                                                                 \
    ASCEMU_REFUSE_OTHER_SCALAR(Name, const LocalTensor<U>&, const LocalTensor<T>&, S, CMPMODE, emu::Mask, int64_t,    \
                               const UnaryRepeatParams&)                                                              \
    ASCEMU_REFUSE_OTHER_SCALAR(Name, const LocalTensor<U>&, const LocalTensor<T>&, S, CMPMODE, uint32_t)
ASCEMU_COMPARE_SCALAR(Compares)
ASCEMU_COMPARE_SCALAR(CompareScalar)
#undef ASCEMU_COMPARE_SCALAR

template <class T>
void GetCmpMask(const LocalTensor<T>& dst)
{
    emu::tracked("get_cmpmask", {dst.pointer()});
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src)
{
    if (emu::offered<emu::ON_310P>("SetCmpMask")) emu::tracked("set_cmpmask", {src.pointer()});
}

// These two use the mask and the compare register as they stand.
template <class T, SELMODE MODE>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int64_t repeat,
            const BinaryRepeatParams& strides)
{
    if (!emu::has_mode(MODE)) return;
    emu::binary("vsel", dst.pointer(), src0.pointer(), src1.pointer(), repeat, strides, emu::mode_operand(MODE));
}

template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, int64_t repeat,
            const BinaryRepeatParams& strides)
{
    if (!emu::has_mode(SELMODE::VSEL_TENSOR_SCALAR_MODE)) return;
    emu::binary("vsel", dst.pointer(), src0.pointer(), bits.pointer(), repeat, strides,
                SELMODE::VSEL_TENSOR_SCALAR_MODE);
}

// The others need the mask for loading that register, so they always set it.
template <class T, class U, bool = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, emu::Mask mask, int64_t repeat, const BinaryRepeatParams& strides)
{
    if (!emu::has_mode(mode)) return;
    emu::prepare_select(bits, src1, mode);
    mask.set(true, emu::LANES<T>);
    emu::binary("vsel", dst.pointer(), src0.pointer(), src1.pointer(), repeat, strides, emu::mode_operand(mode));
}

template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count)
{
    if (!emu::has_mode(mode)) return;
    if (!emu::IS<emu::ON_910A>) emu::on_vector("set_mask_norm");
    emu::prepare_select(bits, src1, mode);
    for (emu::Parts parts(count, emu::LANES<T>); parts.next();) {
        emu::binary("vsel", parts.of(dst).pointer(), parts.of(src0).pointer(), parts.of(src1).pointer(), parts.repeat,
                    {}, emu::mode_operand(mode));
        if (!emu::IS<emu::ON_910A>) emu::barrier(PIPE_V);
    }
}

template <class T, class U, bool = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, emu::Scalar<T> scalar,
            SELMODE mode, emu::Mask mask, int64_t repeat, const BinaryRepeatParams& strides)
{
    if (!emu::has_mode(SELMODE::VSEL_TENSOR_SCALAR_MODE)) return;
    emu::stage(scalar);
    mask.set(true, emu::LANES<T>);
    emu::binary("vsel", dst.pointer(), src0.pointer(), bits.pointer(), repeat, strides, mode);
}

template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0, emu::Scalar<T> scalar,
            SELMODE mode, uint32_t count)
{
    if (!emu::has_mode(SELMODE::VSEL_TENSOR_SCALAR_MODE)) return;
    emu::on_vector("set_mask_norm");
    emu::stage(scalar);
    emu::Counted counted(count);
    emu::binary("vsel", dst.pointer(), src0.pointer(), bits.pointer(), 1, {}, mode);
}

ASCEMU_REFUSE_OTHER_SCALAR(Select, const LocalTensor<T>&, const LocalTensor<U>&, const LocalTensor<T>&, S, SELMODE,
                           emu::Mask, int64_t, const BinaryRepeatParams&)
ASCEMU_REFUSE_OTHER_SCALAR(Select, const LocalTensor<T>&, const LocalTensor<U>&, const LocalTensor<T>&, S, SELMODE,
                           uint32_t)

}  // namespace AscendC
