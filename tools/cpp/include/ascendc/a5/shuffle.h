// The calls that reorder elements on the 950: Interleave, DeInterleave and Scatter.
#pragma once
#include "lanewise.h"

namespace AscendC {

namespace emu {

// `count` elements of each source, which need not start on a block, make twice as many.
template <class T>
void zip(T* dst, T* a, T* b, uint32_t count)
{
    in_function([&] {
        vector_align from_a, from_b;
        RegTensor<T> x, y, first, second;
        vldas(from_a, a), vldas(from_b, b);
        for (uint32_t left = 2 * count; left;) {
            vldus(x, from_a, a, LANES<T>, POST_UPDATE), vldus(y, from_b, b, LANES<T>, POST_UPDATE);
            vintlv(first, second, x, y);
            vector_bool live = Reg::UpdateMask<T>(left);
            store_next(first, dst, live);
            if (left) live = Reg::UpdateMask<T>(left), store_next(second, dst, live);
        }
    });
}

// The reverse. Here the results need not start on a block.
template <class T>
void unzip(T* evens, T* odds, T* src, uint32_t count)
{
    in_function([&] {
        vector_align to_evens, to_odds;
        RegTensor<T> x, y, even, odd;
        for (uint32_t done = 0; done < count; done += LANES<T>) {
            vlds(x, src, LANES<T>, NORM, POST_UPDATE), vlds(y, src, LANES<T>, NORM, POST_UPDATE);
            vdintlv(even, odd, x, y);
            uint32_t now = min(LANES<T>, count - done);
            vstus(to_evens, now, even, evens, POST_UPDATE), vstus(to_odds, now, odd, odds, POST_UPDATE);
        }
        vstas(to_evens, evens, 0, POST_UPDATE), vstas(to_odds, odds, 0, POST_UPDATE);
    });
}

template <class T>
uint32_t half_of(int32_t count)
{
    static_assert(sizeof(PrimT<T>) <= 4, "Interleave and DeInterleave are not emulated for elements of 8 bytes");
    require(count >= 0 && count % 2 == 0, "Interleave and DeInterleave take an even count", "it is %d", count);
    return count / 2;
}

}  // namespace emu

// The result is twice as long as a source. dst0 takes its first half.
template <class T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count)
{
    if (uint32_t middle = emu::half_of<T>(count)) {
        emu::zip(dst0.raw(), src0.raw(), src1.raw(), middle);
        emu::zip(dst1.raw(), src0.raw() + middle, src1.raw() + middle, middle);
    }
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t count)
{
    if (uint32_t middle = emu::half_of<T>(count)) emu::unzip(dst0.raw(), dst1.raw(), src.raw(), middle);
}

template <class T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count)
{
    DeInterleave(dst0, dst1, src0, count);
    DeInterleave(dst0[count / 2], dst1[count / 2], src1, count);
}

// The offsets and `base` count bytes from the start of dst.
template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             uint32_t count)
{
    using Bits = emu::Raw<PrimT<T>>;
    static_assert(sizeof(Bits) == 2 || sizeof(Bits) == 4, "Scatter is emulated for elements of 2 and 4 bytes");
    Bits* into = dst.raw();
    emu::Elements<Bits> values{src.raw()};
    emu::Elements<uint32_t> places{offsets.pointer()};
    if (count) emu::in_function([&] {
        vector_bool all = pset_b8(PAT_ALL);
        auto next_indices = [&](vector_u32& indices) {
            vadds(indices, places.next(), base, all);
            vshrs(indices, indices, int16_t(sizeof(Bits) / 2), all);
        };
        while (count) {
            vector_bool live = Reg::UpdateMask<Bits>(count);
            vector_u32 indices, more;
            next_indices(indices);
            if constexpr (sizeof(Bits) == 2) {
                next_indices(more);
                vdintlv((vector_u16&)indices, (vector_u16&)more, (vector_u16&)indices, (vector_u16&)more);
            }
            vscatter(values.next(), into, emu::as<Bits>(indices), live);
        }
    });
}

}  // namespace AscendC
