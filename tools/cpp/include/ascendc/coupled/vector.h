// The vector calls that coupled chips have and A2 has not: those on proposals, Scatter and VectorPadding.
#pragma once
#include "ascendc/reduce.h"
#include "ascendc/sort.h"

namespace AscendC {

namespace emu {

inline bool has_proposals(const char* call)
{
    return only_on<ON_910A, ON_310P>(call, "it sorts records of 8 bytes, with Sort32 and MrgSort");
}

}  // namespace emu

template <class T>
void ProposalConcat(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, int32_t field)
{
    if (emu::has_proposals("ProposalConcat")) emu::tracked("vconcat", {dst.pointer(), src.pointer(), repeat, field});
}

template <class T>
void ProposalExtract(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, int32_t field)
{
    if (emu::has_proposals("ProposalExtract")) emu::tracked("vextract", {dst.pointer(), src.pointer(), repeat, field});
}

template <class T>
void RpSort16(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat)
{
    if (emu::has_proposals("RpSort16")) emu::tracked("vbitsort", {dst.pointer(), src.pointer(), repeat});
}

template <class T>
void MrgSort4(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& p)
{
    if (emu::has_proposals("MrgSort4")) emu::merge(dst, src, p);
}

// The offsets and `base` count bytes from the start of dst.
template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             emu::Mask mask, int64_t repeat, int64_t srcRepStride)
{
    if (!emu::moves_by_offsets<T>("a Scatter of bytes")) return;
    mask.set(true, emu::GATHERED<T>);
    emu::tracked("vscatter", {offsets.pointer(), src.pointer(), dst.GetPhyAddr() + base, srcRepStride, repeat});
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             uint32_t count)
{
    constexpr uint32_t lanes = emu::GATHERED<T>;
    uint32_t whole = count / lanes * lanes;
    if (whole) Scatter(dst, src, offsets, base, lanes, count / lanes, lanes / emu::PER_BLOCK<T>);
    if (count > whole) Scatter(dst, src[whole], offsets[whole], base, count - whole, 1, 8);
}

template <class T, bool SETS_MASK = true>
void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t mode, bool isRight, emu::Mask mask,
                   int64_t repeat, const UnaryRepeatParams& p)
{
    mask.set(SETS_MASK, emu::LANES<T>);
    emu::tracked("vpadding", {dst.pointer(), src.pointer(), repeat, p.dstBlkStride, p.srcBlkStride, p.dstRepStride,
                              p.srcRepStride, p.repeatStrideMode, p.strideSizeMode, mode, isRight});
}

template <class T>
void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t mode, bool isRight, uint32_t count)
{
    emu::Counted counted(count, !emu::IS<emu::ON_910A>);
    VectorPadding<T, false>(dst, src, mode, isRight, 0, 1, {});
}

template <class T>
void GetReduceRepeatMaxMinSpr(T& value)
{
    value = emu::from_bits<T>(emu::ask_vector("get_max_min_cnt"));
}

template <class T>
void GetReduceMaxMinCount(T& value)
{
    GetReduceRepeatMaxMinSpr(value);
}

}  // namespace AscendC
