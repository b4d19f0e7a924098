// The C API's loads and stores of registers. Offsets count elements, and for masks bytes.
#pragma once
#include "ascendc/a5/reg/vectors.h"
#include "c_api/system.h"

namespace AscendC::emu {

// Every type is moved as units of its width, or of 32 bits if it is wider. POST_UPDATE advances the same variable.
template <class T>
Unit<T>*& at(T*& pointer)
{
    return (Unit<T>*&)pointer;
}

template <class T>
int32_t in_units(T*, int32_t count)
{
    return count * int32_t(sizeof(T) / sizeof(Unit<T>));
}

// A distribution, from those for types of 1, 2, 4 and 8 bytes. A width that has none is given as nullptr.
template <class T>
constexpr auto for_width(auto... dists)
{
    auto dist = nth<__builtin_ctz(sizeof(T))>(dists..., nullptr, nullptr, nullptr);
    static_assert(!std::is_null_pointer_v<decltype(dist)>, "this load or store does not take a type of this width");
    return dist;
}

template <class T, class Offset, class... Vectors>
void load_vectors(T* src, const Offset& offset, auto dist, Vectors&... dst)
{
    if constexpr (std::is_same_v<Offset, vector_address>) vld(bits(dst)..., at(src), offset, dist);
    else vlds(bits(dst)..., at(src), in_units(src, offset), dist);
}

template <class T, class Offset, class... Vectors>
void store_vectors(T* dst, const Offset& offset, auto dist, const vector_bool& mask, const Vectors&... src)
{
    if constexpr (std::is_same_v<Offset, vector_address>) vst(bits(src)..., at(dst), offset, dist, mask);
    else vsts(bits(src)..., at(dst), in_units(dst, offset), dist, mask);
}

}  // namespace AscendC::emu

#define ASCEMU_LOAD(name, updating, ...)                                                         \
    template <asc_emu::IsVector V, class T, class Offset = int>                                  \
    void name(V& dst, T* src, const Offset& offset = 0)                                          \
    {                                                                                            \
        asc_emu::load_vectors(src, offset, asc_emu::for_width<T>(__VA_ARGS__), dst);             \
    }                                                                                            \
    template <asc_emu::IsVector V, class T>                                                      \
    void updating(V& dst, T*& src, int32_t stride)                                               \
    {                                                                                            \
        using namespace asc_emu;                                                                 \
        vlds(bits(dst), at(src), in_units(src, stride), for_width<T>(__VA_ARGS__), POST_UPDATE); \
    }
#define ASCEMU_LOADS(name, ...) ASCEMU_LOAD(name, name##_postupdate, __VA_ARGS__)
ASCEMU_LOADS(asc_loadalign, NORM, NORM, NORM, NORM)
ASCEMU_LOADS(asc_loadalign_upsample, US_B8, US_B16)
ASCEMU_LOADS(asc_loadalign_downsample, DS_B8, DS_B16)
ASCEMU_LOADS(asc_loadalign_unpack, UNPK_B8, UNPK_B16, UNPK_B32)
ASCEMU_LOADS(asc_loadalign_unpack4, UNPK4_B8)
ASCEMU_LOADS(asc_loadalign_brc_elem, BRC_B8, BRC_B16, BRC_B32)
ASCEMU_LOADS(asc_loadalign_brc_datablock, BLK, BLK, BLK)
ASCEMU_LOADS(asc_loadalign_brc_elem2datablock, nullptr, E2B_B16, E2B_B32)
// The older names of the last four.
ASCEMU_LOAD(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, UNPK4_B8)
ASCEMU_LOADS(asc_loadalign_brc, BRC_B8, BRC_B16, BRC_B32)
ASCEMU_LOAD(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, BLK, BLK, BLK)
ASCEMU_LOAD(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, nullptr, E2B_B16, E2B_B32)
#undef ASCEMU_LOAD
#undef ASCEMU_LOADS

template <asc_emu::IsVector V, class T, class Offset = int>
void asc_loadalign_deintlv(V& even, V& odd, T* src, const Offset& offset = 0)
{
    asc_emu::load_vectors(src, offset, asc_emu::for_width<T>(DINTLV_B8, DINTLV_B16, DINTLV_B32), even, odd);
}

template <asc_emu::IsVector V, class T>
void asc_loadalign_deintlv_postupdate(V& even, V& odd, T*& src, int32_t stride)
{
    using namespace asc_emu;
    vlds(bits(even), bits(odd), at(src), stride, for_width<T>(DINTLV_B8, DINTLV_B16, DINTLV_B32), POST_UPDATE);
}

#define ASCEMU_STORE(name, updating, ...)                                                              \
    template <class T, asc_emu::IsVector V>                                                            \
    void name(T* dst, const V& src, const vector_bool& mask)                                           \
    {                                                                                                  \
        asc_emu::store_vectors(dst, 0, asc_emu::for_width<T>(__VA_ARGS__), mask, src);                 \
    }                                                                                                  \
    template <class T, asc_emu::IsVector V, class Offset>                                              \
    void name(T* dst, const V& src, const Offset& offset, const vector_bool& mask)                     \
    {                                                                                                  \
        asc_emu::store_vectors(dst, offset, asc_emu::for_width<T>(__VA_ARGS__), mask, src);            \
    }                                                                                                  \
    template <class T, asc_emu::IsVector V>                                                            \
    void updating(T*& dst, const V& src, int32_t stride, const vector_bool& mask)                      \
    {                                                                                                  \
        using namespace asc_emu;                                                                       \
        vsts(bits(src), at(dst), in_units(dst, stride), for_width<T>(__VA_ARGS__), mask, POST_UPDATE); \
    }
ASCEMU_STORE(asc_storealign, asc_storealign_postupdate, NORM_B8, NORM_B16, NORM_B32, NORM_B32)
ASCEMU_STORE(asc_storealign_pack, asc_storealign_pack_postupdate, nullptr, PK_B16, PK_B32, PK_B64)
ASCEMU_STORE(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, nullptr, nullptr, PK4_B32)
ASCEMU_STORE(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, nullptr, nullptr, PK4_B32)
#undef ASCEMU_STORE

// The next three stores ignore their mask.
template <class T, asc_emu::IsVector V, class Offset = int>
void asc_storealign_1st(T* dst, const V& src, const Offset& offset = 0)
{
    asc_emu::store_vectors(dst, offset, asc_emu::for_width<T>(ONEPT_B8, ONEPT_B16, ONEPT_B32), vector_bool(), src);
}

template <class T, asc_emu::IsVector V>
void asc_storealign_1st_postupdate(T*& dst, const V& src, int32_t stride)
{
    using namespace asc_emu;
    vsts(bits(src), at(dst), stride, for_width<T>(ONEPT_B8, ONEPT_B16, ONEPT_B32), vector_bool(), POST_UPDATE);
}

template <class T, asc_emu::IsVector V, class Offset = int>
void asc_storealign_intlv(T* dst, const V& even, const V& odd, const Offset& offset = 0)
{
    using namespace asc_emu;
    store_vectors(dst, offset, for_width<T>(INTLV_B8, INTLV_B16, INTLV_B32), vector_bool(), even, odd);
}

// Block by block. `Pointer` is a reference if the call advances it.
#define ASCEMU_BY_BLOCKS(ending, Pointer, post)                                                                      \
    template <asc_emu::IsVector V, class T>                                                                          \
    void asc_loadalign##ending(V& dst, Pointer src, uint16_t block, uint16_t repeat, const vector_bool& mask)        \
    {                                                                                                                \
        vsldb(asc_emu::bits(dst), asc_emu::at(src), asc_emu::block_strides(block, repeat), mask, post);              \
    }                                                                                                                \
    template <class T, asc_emu::IsVector V>                                                                          \
    void asc_storealign##ending(Pointer dst, const V& src, uint16_t block, uint16_t repeat, const vector_bool& mask) \
    {                                                                                                                \
        vsstb(asc_emu::bits(src), asc_emu::at(dst), asc_emu::block_strides(block, repeat), mask, post);              \
    }
ASCEMU_BY_BLOCKS(, T*, NO_POST_UPDATE)
ASCEMU_BY_BLOCKS(_postupdate, T*&, POST_UPDATE)
#undef ASCEMU_BY_BLOCKS

#define ASCEMU_MASK_MOVE(name, intrinsic, dist, declared, updated)                                          \
    template <class T, class Offset = int>                                                                  \
    void name(ASCEMU_LIST declared, const Offset& offset = 0)                                               \
    {                                                                                                       \
        if constexpr (std::is_same_v<Offset, vector_address>) intrinsic(mask, (uint32_t*)ub, offset, dist); \
        else intrinsic##s(mask, (uint32_t*)ub, offset, dist);                                               \
    }                                                                                                       \
    template <class T>                                                                                      \
    void name##_postupdate(ASCEMU_LIST updated, int32_t stride)                                             \
    {                                                                                                       \
        intrinsic##s(mask, (uint32_t*&)ub, stride, dist, POST_UPDATE);                                      \
    }
#define ASCEMU_LIST(...) __VA_ARGS__
#define ASCEMU_MASK_LOAD(name, dist) \
    ASCEMU_MASK_MOVE(name, pld, dist, (vector_bool& mask, T* ub), (vector_bool& mask, T*& ub))
#define ASCEMU_MASK_STORE(name, dist) \
    ASCEMU_MASK_MOVE(name, pst, dist, (T* ub, const vector_bool& mask), (T*& ub, const vector_bool& mask))
ASCEMU_MASK_LOAD(asc_loadalign, NORM)
ASCEMU_MASK_LOAD(asc_loadalign_upsample, US)
ASCEMU_MASK_LOAD(asc_loadalign_downsample, DS)
ASCEMU_MASK_STORE(asc_storealign, NORM)
ASCEMU_MASK_STORE(asc_storealign_pack, PK)
#undef ASCEMU_MASK_MOVE
#undef ASCEMU_MASK_LOAD
#undef ASCEMU_MASK_STORE

template <class T>
void asc_loadunalign_pre(vector_align& stream, T* src)
{
    vldas(stream, asc_emu::at(src));
}

template <class T>
void asc_loadunalign_pre(vector_align& stream, T* src, const vector_address& offset)
{
    vlda(stream, asc_emu::at(src), offset);
}

template <asc_emu::IsVector V, class T>
void asc_loadunalign(V& dst, vector_align& stream, T* src)
{
    vldus(asc_emu::bits(dst), stream, asc_emu::at(src));
}

template <asc_emu::IsVector V, class T>
void asc_loadunalign_postupdate(V& dst, vector_align& stream, T*& src, uint32_t stride)
{
    vldus(asc_emu::bits(dst), stream, asc_emu::at(src), asc_emu::in_units(src, stride), POST_UPDATE);
}

template <asc_emu::IsVector V, class T>
void asc_loadunalign_postupdate(V& dst, vector_align& stream, T* src, vector_address& offset, uint32_t step)
{
    vldu(asc_emu::bits(dst), stream, offset, asc_emu::at(src), asc_emu::in_units(src, step));
}

template <asc_emu::IsVector V, class T>
void asc_load(V& dst, T* src)
{
    vector_align stream;
    asc_loadunalign_pre(stream, src);
    asc_loadunalign(dst, stream, src);
}

template <class T, asc_emu::IsVector V>
void asc_storeunalign(T* dst, vector_align& stream, const V& src, uint32_t count)
{
    vstus(stream, asc_emu::in_units(dst, count), asc_emu::bits(src), asc_emu::at(dst));
}

template <class T, asc_emu::IsVector V>
void asc_storeunalign_postupdate(T*& dst, vector_align& stream, const V& src, uint32_t count)
{
    vstus(stream, asc_emu::in_units(dst, count), asc_emu::bits(src), asc_emu::at(dst), POST_UPDATE);
}

template <class T, asc_emu::IsVector V>
void asc_storeunalign_postupdate(T* dst, vector_align& stream, const V& src, vector_address& offset)
{
    vstu(stream, offset, asc_emu::bits(src), asc_emu::at(dst), POST_UPDATE);
}

// As much as asc_squeeze_with_status has kept.
template <class T, asc_emu::IsVector V>
void asc_storeunalign_postupdate(T* dst, vector_align& stream, const V& src)
{
    vstur(stream, asc_emu::bits(src), asc_emu::at(dst), POST_UPDATE);
}

template <class T>
void asc_storeunalign_postupdate(T*& dst, vector_align& stream, const vector_bool& src)
{
    pstu(stream, src, asc_emu::at(dst));
}

template <class T, class... Offset>
void asc_storeunalign_post(T* dst, vector_align& stream, const Offset&... offset)
{
    if constexpr (!sizeof...(Offset)) vstar(stream, asc_emu::at(dst));
    else if constexpr (asc_emu::IS_ANY<vector_address, Offset...>) vsta(stream, asc_emu::at(dst), offset...);
    else vstas(stream, asc_emu::at(dst), asc_emu::in_units(dst, offset)...);
}

template <class T>
void asc_storeunalign_post_postupdate(T*& dst, vector_align& stream, int32_t stride)
{
    vstas(stream, asc_emu::at(dst), asc_emu::in_units(dst, stride), POST_UPDATE);
}

template <class T, asc_emu::IsVector V>
void asc_store(T* dst, const V& src, uint32_t count = asc_emu::REGISTER_BYTES / sizeof(T))
{
    vector_align stream;
    asc_storeunalign_postupdate(dst, stream, src, count);
    asc_storeunalign_post(dst, stream, 0);
}

template <asc_emu::IsVector V, class T, asc_emu::IsVector I>
void asc_gather(V& dst, T* base, const I& indices, const vector_bool& mask)
{
    using namespace asc_emu;
    // Bytes are gathered into lanes of 16 bits.
    auto& lanes = as<std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>(dst);
    if constexpr (sizeof(T) == 2 && sizeof(Element<I>) == 4) vgather2_bc(lanes, at(base), indices, mask);
    else vgather2(lanes, at(base), indices, mask);
}

template <asc_emu::IsVector V, asc_emu::IsVector I>
void asc_gather(V& dst, const V& src, const I& indices)
{
    vselr(asc_emu::bits(dst), asc_emu::bits(src), indices);
}

template <asc_emu::IsVector V, class T, class... Mask>
void asc_gather_datablock(V& dst, T* base, const vector_u32& offsets, const Mask&... mask)
{
    vgatherb(asc_emu::bits(dst), asc_emu::at(base), offsets, mask...);
}

template <class T, asc_emu::IsVector V, asc_emu::IsVector I>
void asc_scatter(T* base, const V& src, const I& indices, const vector_bool& mask)
{
    vscatter(asc_emu::bits(src), asc_emu::at(base), indices, mask);
}

// The older order.
template <asc_emu::IsVector V, class T, asc_emu::IsVector I>
void asc_scatter(const V& src, T* base, const I& indices, const vector_bool& mask)
{
    asc_scatter(base, src, indices, mask);
}
