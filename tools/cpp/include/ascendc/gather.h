// Gathers by offset and by pattern, and the interpolation that is built on them.
#pragma once
#include "fill.h"

namespace AscendC {

namespace emu {

// Of bytes, which only the 310B moves, a repeat has four blocks.
template <class T>
constexpr uint32_t GATHERED = min(LANES<T>, 128u);

template <class T>
bool moves_by_offsets(const char* call)
{
    if (IS_950 && sizeof(PrimT<T>) == 1) ascemu::refuse("on the 950, %s is not emulated", call);
    return sizeof(PrimT<T>) > 1 || only_on<ON_310B>(call, "it moves only elements of 16 and 32 bits by offsets");
}

}  // namespace emu

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            emu::Mask mask, int64_t repeat, int64_t dstRepStride)
{
    if (!emu::moves_by_offsets<T>("a Gather of bytes")) return;
    mask.set(true, emu::GATHERED<T>);
    emu::tracked("vgather", {dst.pointer(), offsets.pointer(), src.GetPhyAddr() + base, dstRepStride, repeat});
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            uint32_t count)
{
    constexpr uint32_t lanes = emu::GATHERED<T>;
    uint32_t whole = count / lanes * lanes;
    if (whole) Gather(dst, src, offsets, base, lanes, count / lanes, lanes / emu::PER_BLOCK<T>);
    if (count > whole) Gather(dst[whole], src, offsets[whole], base, count - whole, 1, 8);
}

struct GatherRepeatParams {
    uint8_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;

    ASCEMU_UNWATCHED constexpr GatherRepeatParams() {}
    ASCEMU_UNWATCHED constexpr GatherRepeatParams(int64_t dstBlkStride, int64_t dstRepStride)
        : ASCEMU_FIELD(dstBlkStride), dstRepStride(emu::narrowed<uint8_t>("dstRepStride", dstRepStride)) {}
};

template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, int64_t repeat,
             const GatherRepeatParams& strides)
{
    ResetMask();
    emu::tracked("vgatherb", {dst.pointer(), offsets.pointer(), src.GetPhyAddr(), strides.dstRepStride,
                              strides.dstBlkStride, repeat});
}

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode =
    emu::IS_COUPLED ? GatherMaskMode::VERSION_V1 : GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;

    ASCEMU_UNWATCHED constexpr GatherMaskParams() {}
    ASCEMU_UNWATCHED constexpr GatherMaskParams(int64_t src0BlockStride, int64_t repeatTimes, int64_t src0RepeatStride,
                                                int64_t src1RepeatStride)
        : ASCEMU_FIELD(src0BlockStride), ASCEMU_FIELD(repeatTimes), ASCEMU_FIELD(src0RepeatStride),
          ASCEMU_FIELD(src1RepeatStride) {}
};

namespace emu {

// Like the vendor's, it leaves `count` in the mask register. That counts each repeat's elements, or on the 310P all.
inline uint64_t compact(Arg dst, Arg src, Arg bits, uint8_t pattern, bool is_counted, uint32_t count,
                        const GatherMaskParams& p)
{
    if (!offered<ON_310P, ON_310B>("GatherMask")) return 0;
    on_vector(is_counted ? "set_mask_count" : "set_mask_norm");
    Mask(count, 0).set();
    if (IS<ON_310P>) {
        tracked("vreduce", {dst, src, bits, p.repeatTimes, 1, p.src0BlockStride, pattern, 8, p.src0RepeatStride,
                            p.src1RepeatStride});
    } else {
        tracked("vreducev2",
                {dst, src, bits, p.repeatTimes, p.src0BlockStride, pattern, p.src0RepeatStride, p.src1RepeatStride});
    }
    uint64_t kept = ask_vector("get_rsvd_cnt");
    on_vector("set_mask_norm");
    return kept;
}

}  // namespace emu

template <class T, class U, GatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits, bool isCounted,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept)
{
    kept = emu::compact(dst.pointer(), src.pointer(), bits.pointer(), 0, isCounted, count, params);
}

template <class T, GatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool isCounted, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept)
{
    kept = emu::compact(dst.pointer(), src.pointer(), src.pointer(), pattern, isCounted, count, params);
}

// Each result is a sum over `across` gathered repeats, each times a weight for the repeat or for each of its blocks.
template <class T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           const LocalTensor<T>& weights, emu::Mask mask, int64_t hRepeat, bool weighsBlocks,
                           int64_t dstBlkStride, int64_t vROffset, int64_t vRepeat, const LocalTensor<uint8_t>& work)
{
    if (!emu::offered<emu::ON_310P>("BilinearInterpolation")) return;
    if constexpr (emu::IS<emu::ON_310P>) {
        // The instruction takes addresses, not offsets.
        LocalTensor<int32_t> addresses = work.ReinterpretCast<int32_t>();
        Adds<int32_t>(addresses, offsets.ReinterpretCast<int32_t>(), int32_t(src.GetPhyAddr()), offsets.GetSize());
        emu::barrier(PIPE_V);
        mask.set();
        emu::tracked("vbi", {dst.pointer(), addresses.pointer(), weights.pointer(), hRepeat, weighsBlocks, dstBlkStride,
                             vROffset, vRepeat});
        return ResetMask();
    }
    constexpr uint32_t lanes = emu::LANES<T>;
    uint32_t across = emu::narrowed<uint8_t>("hRepeat", hRepeat), down = emu::narrowed<uint8_t>("vRepeat", vRepeat);
    uint32_t pitch = emu::whole_units(emu::narrowed<uint16_t>("vROffset", vROffset, down > 1), emu::PER_BLOCK<T>,
                                      "elements", "vROffset must be whole blocks of 32 bytes", down > 1);
    uint32_t repeats = across * down;
    LocalTensor<T> terms = work.ReinterpretCast<T>(), spread = terms[repeats * lanes];
    Gatherb(terms, src, offsets, repeats, {});
    Brcb(spread, weights, weighsBlocks ? repeats : (repeats + 7) / 8, {});
    emu::barrier(PIPE_V);
    Mul(terms, terms, spread, mask, repeats, {1, 1, weighsBlocks, 8, 8, uint8_t(weighsBlocks ? 8 : 1)});
    emu::barrier(PIPE_V);
    for (uint32_t row = 0; across > 1 && row < repeats; row += across) {
        Add(terms[row * lanes], terms[(row + 1) * lanes], terms[row * lanes], mask, across - 1, {1, 1, 1, 0, 8, 0});
    }
    emu::barrier(PIPE_V);
    emu::tracked("vadds", {dst.pointer(), terms.pointer(), 0, down, dstBlkStride, 1, pitch, across * 8});
}

}  // namespace AscendC
