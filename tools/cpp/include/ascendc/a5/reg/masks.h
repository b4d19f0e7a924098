// Making and combining masks.
#pragma once
#include <concepts>

#include "pairs.h"

namespace AscendC::Reg {

// Calls `name_b8`, `name_b16` or `name_b32`, for lanes of so many bytes.
#define ASCEMU_BY_WIDTH(BYTES, name, ...)                              \
    [&] {                                                              \
        if constexpr (BYTES == 1) return name##_b8(__VA_ARGS__);       \
        else if constexpr (BYTES == 2) return name##_b16(__VA_ARGS__); \
        else return name##_b32(__VA_ARGS__);                           \
    }()

// There are no masks for lanes of 64 bits, so those are made for 32 and spread out.
template <class T, MaskPattern PATTERN = MaskPattern::ALL, const RegTrait& TRAIT = RegTraitNumOne>
MaskReg CreateMask()
{
    using enum MaskPattern;
    constexpr int BYTES = sizeof(T) / TRAIT.REG_NUM;
    constexpr MaskPattern pattern = BYTES == 8 && PATTERN == H ? VL16 : BYTES == 8 && PATTERN == Q ? VL8 : PATTERN;
    MaskReg mask = ASCEMU_BY_WIDTH(BYTES, pset, ::Pat(pattern));
    if constexpr (BYTES == 8) punpack(mask, mask, LOWER);
    return mask;
}

template <class T, const RegTrait& TRAIT = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& count)
{
    constexpr int BYTES = sizeof(T) / TRAIT.REG_NUM;
    if constexpr (BYTES < 8) {
        return ASCEMU_BY_WIDTH(BYTES, plt, count, POST_UPDATE);
    } else {
        uint32_t taken = min(count, VECTOR_REG_WIDTH / BYTES);
        count -= taken;
        MaskReg mask = plt_b32(taken, POST_UPDATE);
        punpack(mask, mask, LOWER);
        return mask;
    }
}

// From the mask that SetVectorMask has set.
template <class T>
MaskReg MoveMask()
{
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes a type of 16 or 32 bits");
    if constexpr (sizeof(T) == 2) return movp_b16();
    else return movp_b32();
}

template <class T = DefaultType, int16_t OFFSET, emu::Holds<T> U>
void MaskGenWithRegTensor(MaskReg& dst, U& src)
{
    movvp(dst, emu::units(src), OFFSET);
}

// Those that start with Mask are the older names.
#define ASCEMU_ON_MASKS(Name, intrinsic)       \
    template <std::same_as<MaskReg>... Masks>  \
    void Name(MaskReg& dst, Masks&... sources) \
    {                                          \
        intrinsic(dst, sources...);            \
    }
ASCEMU_ON_MASKS(Not, pnot)
ASCEMU_ON_MASKS(And, pand)
ASCEMU_ON_MASKS(Or, por)
ASCEMU_ON_MASKS(Xor, pxor)
ASCEMU_ON_MASKS(Move, pmov)
ASCEMU_ON_MASKS(Select, psel)
ASCEMU_ON_MASKS(MaskNot, pnot)
ASCEMU_ON_MASKS(MaskAnd, pand)
ASCEMU_ON_MASKS(MaskOr, por)
ASCEMU_ON_MASKS(MaskXor, pxor)
ASCEMU_ON_MASKS(MaskMov, pmov)
ASCEMU_ON_MASKS(MaskSel, psel)
#undef ASCEMU_ON_MASKS

#define ASCEMU_WEAVE(Name, name)                                                 \
    template <class T>                                                           \
    void Name(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1)        \
    {                                                                            \
        static_assert(sizeof(T) <= 4, #Name " takes a type of 32 bits at most"); \
        ASCEMU_BY_WIDTH(sizeof(T), name, dst0, dst1, src0, src1);                \
    }
ASCEMU_WEAVE(Interleave, pintlv)
ASCEMU_WEAVE(DeInterleave, pdintlv)
ASCEMU_WEAVE(MaskInterleave, pintlv)
ASCEMU_WEAVE(MaskDeInterleave, pdintlv)
#undef ASCEMU_WEAVE
#undef ASCEMU_BY_WIDTH

#define ASCEMU_PACKING(Name, intrinsic)                     \
    template <HighLowPart PART = HighLowPart::LOWEST>       \
    void Name(MaskReg& dst, MaskReg& src)                   \
    {                                                       \
        intrinsic(dst, src, emu::nth<PART>(LOWER, HIGHER)); \
    }
ASCEMU_PACKING(Pack, ppack)
ASCEMU_PACKING(UnPack, punpack)
ASCEMU_PACKING(MaskPack, ppack)
ASCEMU_PACKING(MaskUnPack, punpack)
#undef ASCEMU_PACKING

}  // namespace AscendC::Reg
