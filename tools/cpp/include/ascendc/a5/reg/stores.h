// From registers into UB. Each call has an older name too, which the macros here give it.
#pragma once
#include "addresses.h"

namespace AscendC::emu {

// `offset` is an address register, or counts elements.
template <Reg::StoreDist DIST, class T, class Offset, class... Tensors>
void store_aligned(T*& to, const Offset& offset, auto post, const MaskReg& mask, const Tensors&... src)
{
    using R = std::common_type_t<Tensors...>;
    using Unit = UnitOf<R>;
    constexpr auto dist = ::DistVST(DIST == Reg::StoreDist::DIST_NORM ? sizeof(Unit) / 2 : int(DIST));
    auto store = [&](Unit*& base, auto update, const MaskReg& live, auto&... registers) {
        if constexpr (std::is_same_v<Offset, vector_address>) vst(registers..., base, offset, dist, live);
        else if constexpr (sizeof...(registers) == 2) vsts(registers..., base, 0, dist, live);
        else vsts(registers..., base, offset * UNITS<Unit, T>, dist, live, update);
    };
    if constexpr (R::REG_NUM == 1) {
        store(pointer_to<Unit>(to), post, unit_mask<R>(mask), units(src)...);
    } else {
        static_assert(sizeof...(src) == 1, "RegTraitNumTwo cannot be stored two at a time");
        Vector<Unit> front, back;
        MaskReg front_live, back_live;
        vintlv(front, back, units(src, 0)..., units(src, 1)...);
        if constexpr (sizeof(Unit) == 2) pintlv_b16(front_live, back_live, mask, mask);
        else pintlv_b32(front_live, back_live, mask, mask);
        Unit* second = (Unit*)to + REGISTER_BYTES / sizeof(Unit);
        store(pointer_to<Unit>(to), post, front_live, front);
        store(second, post, back_live, back);
    }
}

template <class R, class T>
void store_unaligned(T*& to, const R& src, vector_align& stream, uint32_t count, auto post)
{
    using Unit = UnitOf<R>;
    if constexpr (R::REG_NUM == 1) {
        vstus(stream, count * UNITS<Unit, T>, units(src), pointer_to<Unit>(to), post);
    } else {
        uint32_t first = min(count, REGISTER_BYTES / sizeof(T));
        Vector<Unit> front, back;
        vintlv(front, back, units(src, 0), units(src, 1));
        vstus(stream, first * UNITS<Unit, T>, front, pointer_to<Unit>(to), post);
        vstus(stream, (count - first) * UNITS<Unit, T>, back, pointer_to<Unit>(to), post);
    }
}

template <class R, class T, class I>
void store_scattered(T* base, const R& src, const I& indices, const MaskReg& mask)
{
    if constexpr (sizeof(T) == 8) {
        Words at = words_at<R>(indices, mask);
        auto pair = split(src);
        vscatter(bits(pair.low), (uint32_t*)base, at.low, at.live);
        vscatter(bits(pair.high), (uint32_t*)base, at.high, at.live);
    } else {
        vscatter(units(src), (Raw<T>*)base, indices.reg[0], mask);
    }
}

}  // namespace AscendC::emu

namespace AscendC::Reg {

#define ASCEMU_STORE_ALIGNED(Name)                                                                                \
    template <class T = DefaultType, StoreDist DIST = StoreDist::DIST_NORM, emu::IsRegTensor U>                   \
    void Name(T* dst, U& src, MaskReg& mask)                                                                      \
    {                                                                                                             \
        emu::store_aligned<DIST>(dst, 0, NO_POST_UPDATE, mask, src);                                              \
    }                                                                                                             \
    template <class T = DefaultType, PostLiteral POST, StoreDist DIST = StoreDist::DIST_NORM, emu::IsRegTensor U> \
    void Name(T*& dst, U& src, int32_t stride, MaskReg& mask)                                                     \
    {                                                                                                             \
        emu::store_aligned<DIST>(dst, stride, emu::post<POST>(), mask, src);                                      \
    }                                                                                                             \
    template <class T = DefaultType, StoreDist DIST = StoreDist::DIST_NORM, emu::IsRegTensor U>                   \
    void Name(T* dst, U& src, const AddrReg& offset, MaskReg& mask)                                               \
    {                                                                                                             \
        emu::store_aligned<DIST>(dst, offset, NO_POST_UPDATE, mask, src);                                         \
    }                                                                                                             \
    template <class T = DefaultType, StoreDist DIST, emu::IsRegTensor U>                                          \
    void Name(T* dst, U& src0, U& src1, MaskReg& mask)                                                            \
    {                                                                                                             \
        emu::store_aligned<DIST>(dst, 0, NO_POST_UPDATE, mask, src0, src1);                                       \
    }                                                                                                             \
    template <class T = DefaultType, StoreDist DIST, emu::IsRegTensor U>                                          \
    void Name(T* dst, U& src0, U& src1, const AddrReg& offset, MaskReg& mask)                                     \
    {                                                                                                             \
        emu::store_aligned<DIST>(dst, offset, NO_POST_UPDATE, mask, src0, src1);                                  \
    }                                                                                                             \
    template <class T = DefaultType, DataCopyMode, emu::IsRegTensor U>                                            \
    void Name(T* dst, U& src, uint32_t block_stride, MaskReg& mask)                                               \
    {                                                                                                             \
        vsstb(emu::units(src), (emu::UnitOf<U>*)dst, emu::block_strides(block_stride, 0), mask);                  \
    }                                                                                                             \
    template <class T = DefaultType, DataCopyMode MODE, PostLiteral POST, emu::IsRegTensor U>                     \
    void Name(T*& dst, U& src, uint32_t block_stride, uint32_t repeat_stride, MaskReg& mask)                      \
    {                                                                                                             \
        if constexpr (POST == PostLiteral::POST_MODE_NORMAL) {                                                    \
            Name<T, MODE>(dst + repeat_stride * ONE_BLK_SIZE / sizeof(T), src, block_stride, mask);               \
        } else {                                                                                                  \
            uint32_t strides = emu::block_strides(block_stride, repeat_stride);                                   \
            vsstb(emu::units(src), emu::pointer_to<emu::UnitOf<U>>(dst), strides, mask, POST_UPDATE);             \
        }                                                                                                         \
    }                                                                                                             \
    template <class T, MaskDist DIST = MaskDist::DIST_NORM>                                                       \
    void Name(T* dst, MaskReg& src)                                                                               \
    {                                                                                                             \
        psts(src, (uint32_t*)dst, 0, emu::nth<DIST>(NORM, PK));                                                   \
    }                                                                                                             \
    template <class T, PostLiteral POST, MaskDist DIST = MaskDist::DIST_NORM>                                     \
    void Name(T*& dst, MaskReg& src, int32_t offset)                                                              \
    {                                                                                                             \
        psts(src, emu::pointer_to<uint32_t>(dst), offset, emu::nth<DIST>(NORM, PK), emu::post<POST>());           \
    }                                                                                                             \
    template <class T, MaskDist DIST = MaskDist::DIST_NORM>                                                       \
    void Name(T* dst, MaskReg& src, const AddrReg& offset)                                                        \
    {                                                                                                             \
        pst(src, (uint32_t*)dst, offset, emu::nth<DIST>(NORM, PK));                                               \
    }
ASCEMU_STORE_ALIGNED(StoreAlign)
ASCEMU_STORE_ALIGNED(DataCopy)
#undef ASCEMU_STORE_ALIGNED

// The amount is a count, what an address register holds, or what Squeeze has kept.
#define ASCEMU_STORE_UNALIGNED(Name)                                                                       \
    template <class T = DefaultType, PostLiteral POST = PostLiteral::POST_MODE_UPDATE, emu::IsRegTensor U> \
    void Name(T*& dst, U& src, UnalignReg& stream, uint32_t count)                                         \
    {                                                                                                      \
        emu::store_unaligned(dst, src, stream, count, emu::post<POST>());                                  \
    }                                                                                                      \
    template <class T, PostLiteral POST = PostLiteral::POST_MODE_UPDATE>                                   \
    void Name##Post(T*& dst, UnalignReg& stream, int32_t stride)                                           \
    {                                                                                                      \
        using Unit = emu::Unit<T>;                                                                         \
        vstas(stream, emu::pointer_to<Unit>(dst), stride * emu::UNITS<Unit, T>, emu::post<POST>());        \
    }                                                                                                      \
    template <class T = DefaultType, PostLiteral POST = PostLiteral::POST_MODE_UPDATE, emu::IsRegTensor U> \
    void Name(T*& dst, U& src, UnalignReg& stream, AddrReg& offset)                                        \
    {                                                                                                      \
        static_assert(U::REG_NUM == 1, "RegTraitNumTwo needs the form with a count");                      \
        vstu(stream, offset, emu::units(src), emu::pointer_to<emu::Unit<T>>(dst), emu::post<POST>());      \
    }                                                                                                      \
    template <class T>                                                                                     \
    void Name##Post(T*& dst, UnalignReg& stream, AddrReg& offset)                                          \
    {                                                                                                      \
        vsta(stream, (emu::Unit<T>*)dst, offset);                                                          \
    }                                                                                                      \
    template <class T = DefaultType, PostLiteral POST = PostLiteral::POST_MODE_UPDATE, emu::IsRegTensor U> \
    void Name(T* dst, U& src, UnalignReg& stream)                                                          \
    {                                                                                                      \
        static_assert(U::REG_NUM == 1, "RegTraitNumTwo needs the form with a count");                      \
        vstur(stream, emu::units(src), emu::pointer_to<emu::Unit<T>>(dst), emu::post<POST>());             \
    }                                                                                                      \
    template <class T>                                                                                     \
    void Name##Post(T* dst, UnalignReg& stream)                                                            \
    {                                                                                                      \
        vstar(stream, (emu::Unit<T>*)dst);                                                                 \
    }                                                                                                      \
    template <class T>                                                                                     \
    void Name(T*& dst, MaskReg& src, UnalignReg& stream)                                                   \
    {                                                                                                      \
        pstu(stream, src, emu::pointer_to<emu::Raw<T>>(dst));                                              \
    }
ASCEMU_STORE_UNALIGNED(StoreUnAlign)
ASCEMU_STORE_UNALIGNED(DataCopyUnAlign)
#undef ASCEMU_STORE_UNALIGNED

template <class T = DefaultType, emu::IsRegTensor U>
void Store(T* dst, U& src, uint32_t count = U::REG_NUM * VECTOR_REG_WIDTH / sizeof(T))
{
    UnalignReg stream;
    StoreUnAlign(dst, src, stream, count);
    StoreUnAlignPost(dst, stream, 0);
}

#define ASCEMU_SCATTER(Name)                                                                     \
    template <class T = DefaultType, class I = DefaultType, emu::IsRegTensor S, emu::Holds<I> V> \
    void Name(T* base, S& src, V& indices, MaskReg& mask)                                        \
    {                                                                                            \
        emu::store_scattered(base, src, indices, mask);                                          \
    }
ASCEMU_SCATTER(Scatter)
ASCEMU_SCATTER(DataCopyScatter)
#undef ASCEMU_SCATTER

}  // namespace AscendC::Reg
