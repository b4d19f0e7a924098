// From UB into registers. Each call has an older name too, which the macros here give it.
#pragma once
#include "addresses.h"

namespace AscendC::emu {

// `offset` is an address register, or counts elements.
template <Reg::LoadDist DIST, class T, class Offset, class... Tensors>
void load_aligned(T*& from, const Offset& offset, auto post, Tensors&... dst)
{
    using R = std::common_type_t<Tensors...>;
    using Unit = UnitOf<R>;
    auto load = [&](auto dist, auto&... registers) {
        if constexpr (std::is_same_v<Offset, vector_address>) vld(registers..., pointer_to<Unit>(from), offset, dist);
        else vlds(registers..., pointer_to<Unit>(from), offset * UNITS<Unit, T>, dist, post);
    };
    if constexpr (R::REG_NUM == 1) {
        load(::Dist(DIST), units(dst)...);
    } else {
        static_assert(sizeof...(dst) == 1 && DIST == Reg::LoadDist::DIST_NORM, "RegTraitNumTwo takes only DIST_NORM");
        load(nth<sizeof(Unit) == 4>(DINTLV_B16, DINTLV_B32), units(dst, 0)..., units(dst, 1)...);
    }
}

template <class R, class T>
void load_unaligned(R& dst, vector_align& stream, T*& from, uint32_t stride, auto post)
{
    using Unit = UnitOf<R>;
    if constexpr (R::REG_NUM == 1) {
        vldus(units(dst), stream, pointer_to<Unit>(from), stride * UNITS<Unit, T>, post);
    } else {
        uint32_t first = min(stride, REGISTER_BYTES / sizeof(T));
        Vector<Unit> front, back;
        vldus(front, stream, pointer_to<Unit>(from), first * UNITS<Unit, T>, post);
        vldus(back, stream, pointer_to<Unit>(from), (stride - first) * UNITS<Unit, T>, post);
        vdintlv(units(dst, 0), units(dst, 1), front, back);
    }
}

template <class R, class T, class I>
void load_gathered(R& dst, T* base, const I& indices, const MaskReg& mask)
{
    if constexpr (sizeof(T) == 8) {
        Words at = words_at<R>(indices, mask);
        Pair<uint64_t> pair;
        vgather2(pair.low, (uint32_t*)base, at.low, at.live);
        vgather2(pair.high, (uint32_t*)base, at.high, at.live);
        join(dst, pair);
    } else {
        vgather2(units(dst), (Raw<T>*)base, indices.reg[0], mask);
    }
}

}  // namespace AscendC::emu

namespace AscendC::Reg {

#define ASCEMU_LOAD_ALIGNED(Name)                                                                               \
    template <class T = DefaultType, LoadDist DIST = LoadDist::DIST_NORM, emu::IsRegTensor U>                   \
    void Name(U& dst, T* src)                                                                                   \
    {                                                                                                           \
        emu::load_aligned<DIST>(src, 0, NO_POST_UPDATE, dst);                                                   \
    }                                                                                                           \
    template <class T = DefaultType, PostLiteral POST, LoadDist DIST = LoadDist::DIST_NORM, emu::IsRegTensor U> \
    void Name(U& dst, T*& src, int32_t stride)                                                                  \
    {                                                                                                           \
        emu::load_aligned<DIST>(src, stride, emu::post<POST>(), dst);                                           \
    }                                                                                                           \
    template <class T = DefaultType, LoadDist DIST = LoadDist::DIST_NORM, emu::IsRegTensor U>                   \
    void Name(U& dst, T* src, const AddrReg& offset)                                                            \
    {                                                                                                           \
        emu::load_aligned<DIST>(src, offset, NO_POST_UPDATE, dst);                                              \
    }                                                                                                           \
    template <class T = DefaultType, LoadDist DIST, emu::IsRegTensor U>                                         \
    void Name(U& dst0, U& dst1, T* src)                                                                         \
    {                                                                                                           \
        emu::load_aligned<DIST>(src, 0, NO_POST_UPDATE, dst0, dst1);                                            \
    }                                                                                                           \
    template <class T = DefaultType, PostLiteral POST, LoadDist DIST, emu::IsRegTensor U>                       \
    void Name(U& dst0, U& dst1, T*& src, int32_t stride)                                                        \
    {                                                                                                           \
        emu::load_aligned<DIST>(src, stride, emu::post<POST>(), dst0, dst1);                                    \
    }                                                                                                           \
    template <class T = DefaultType, LoadDist DIST, emu::IsRegTensor U>                                         \
    void Name(U& dst0, U& dst1, T* src, const AddrReg& offset)                                                  \
    {                                                                                                           \
        emu::load_aligned<DIST>(src, offset, NO_POST_UPDATE, dst0, dst1);                                       \
    }                                                                                                           \
    template <class T = DefaultType, DataCopyMode, emu::IsRegTensor U>                                          \
    void Name(U& dst, T* src, uint32_t block_stride, MaskReg& mask)                                             \
    {                                                                                                           \
        vsldb(emu::units(dst), (emu::UnitOf<U>*)src, emu::block_strides(block_stride, 0), mask);                \
    }                                                                                                           \
    template <class T = DefaultType, DataCopyMode MODE, PostLiteral POST, emu::IsRegTensor U>                   \
    void Name(U& dst, T*& src, uint32_t block_stride, uint32_t repeat_stride, MaskReg& mask)                    \
    {                                                                                                           \
        if constexpr (POST == PostLiteral::POST_MODE_NORMAL) {                                                  \
            Name<T, MODE>(dst, src + repeat_stride * ONE_BLK_SIZE / sizeof(T), block_stride, mask);             \
        } else {                                                                                                \
            uint32_t strides = emu::block_strides(block_stride, repeat_stride);                                 \
            vsldb(emu::units(dst), emu::pointer_to<emu::UnitOf<U>>(src), strides, mask, POST_UPDATE);           \
        }                                                                                                       \
    }                                                                                                           \
    template <class T, MaskDist DIST = MaskDist::DIST_NORM>                                                     \
    void Name(MaskReg& dst, T* src)                                                                             \
    {                                                                                                           \
        plds(dst, (uint32_t*)src, 0, emu::nth<DIST>(NORM, US, DS));                                             \
    }                                                                                                           \
    template <class T, PostLiteral POST, MaskDist DIST = MaskDist::DIST_NORM>                                   \
    void Name(MaskReg& dst, T*& src, int32_t offset)                                                            \
    {                                                                                                           \
        plds(dst, emu::pointer_to<uint32_t>(src), offset, emu::nth<DIST>(NORM, US, DS), emu::post<POST>());     \
    }                                                                                                           \
    template <class T, MaskDist DIST = MaskDist::DIST_NORM>                                                     \
    void Name(MaskReg& dst, T* src, const AddrReg& offset)                                                      \
    {                                                                                                           \
        pld(dst, (uint32_t*)src, offset, emu::nth<DIST>(NORM, US, DS));                                         \
    }
ASCEMU_LOAD_ALIGNED(LoadAlign)
ASCEMU_LOAD_ALIGNED(DataCopy)
#undef ASCEMU_LOAD_ALIGNED

#define ASCEMU_LOAD_UNALIGNED(Name)                                                                        \
    template <class T>                                                                                     \
    void Name##Pre(UnalignReg& stream, T* src)                                                             \
    {                                                                                                      \
        vldas(stream, (emu::Unit<T>*)src);                                                                 \
    }                                                                                                      \
    template <class T>                                                                                     \
    void Name##Pre(UnalignReg& stream, T* src, AddrReg& offset)                                            \
    {                                                                                                      \
        vlda(stream, (emu::Unit<T>*)src, offset);                                                          \
    }                                                                                                      \
    template <class T = DefaultType, emu::IsRegTensor U>                                                   \
    void Name(U& dst, UnalignReg& stream, T* src)                                                          \
    {                                                                                                      \
        static_assert(U::REG_NUM == 1, "RegTraitNumTwo needs the form with a stride");                     \
        vldus(emu::units(dst), stream, (emu::Unit<T>*)src);                                                \
    }                                                                                                      \
    template <class T = DefaultType, PostLiteral POST = PostLiteral::POST_MODE_UPDATE, emu::IsRegTensor U> \
    void Name(U& dst, UnalignReg& stream, T*& src, uint32_t stride)                                        \
    {                                                                                                      \
        emu::load_unaligned(dst, stream, src, stride, emu::post<POST>());                                  \
    }                                                                                                      \
    template <class T = DefaultType, emu::IsRegTensor U>                                                   \
    void Name(U& dst, UnalignReg& stream, T*& src, AddrReg& offset, uint32_t step)                         \
    {                                                                                                      \
        static_assert(U::REG_NUM == 1, "RegTraitNumTwo needs the form with a stride");                     \
        vldu(emu::units(dst), stream, offset, (emu::Unit<T>*)src, step * emu::UNITS<emu::Unit<T>, T>);     \
    }
ASCEMU_LOAD_UNALIGNED(LoadUnAlign)
ASCEMU_LOAD_UNALIGNED(DataCopyUnAlign)
#undef ASCEMU_LOAD_UNALIGNED

template <class T = DefaultType, emu::IsRegTensor U>
void Load(U& dst, T* src)
{
    UnalignReg stream;
    LoadUnAlignPre(stream, src);
    LoadUnAlign(dst, stream, src);
}

#define ASCEMU_GATHER(Name)                                                                            \
    template <class T = DefaultType, class U, class I = DefaultType, emu::Holds<T> S, emu::Holds<I> V> \
    void Name(S& dst, U* base, V& indices, MaskReg& mask)                                              \
    {                                                                                                  \
        emu::load_gathered(dst, base, indices, mask);                                                  \
    }                                                                                                  \
    template <class T = DefaultType, emu::IsRegTensor U, emu::IsRegTensor S>                           \
    void Name##B(U& dst, T* base, S& offsets, MaskReg& mask)                                           \
    {                                                                                                  \
        vgatherb(emu::units(dst), (emu::Unit<T>*)base, offsets, mask);                                 \
    }
ASCEMU_GATHER(Gather)
ASCEMU_GATHER(DataCopyGather)
#undef ASCEMU_GATHER

}  // namespace AscendC::Reg
