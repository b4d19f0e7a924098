// Out of the 950's L0C: to GM, L1 or the UB of the vector cores, in fractals, by rows or by columns.
#pragma once
#include "../fixpipe.h"
#include "copy.h"

namespace AscendC {

inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct Nz2NdParams {
    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;

    ASCEMU_UNWATCHED constexpr Nz2NdParams() {}
    ASCEMU_UNWATCHED constexpr Nz2NdParams(int64_t ndNum, int64_t srcNdStride, int64_t dstNdStride)
        : ASCEMU_FIELD(ndNum), ASCEMU_FIELD(srcNdStride, ndNum > 1), ASCEMU_FIELD(dstNdStride, ndNum > 1) {}
};

struct Nz2DnParams {
    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;

    ASCEMU_UNWATCHED constexpr Nz2DnParams() {}
    ASCEMU_UNWATCHED constexpr Nz2DnParams(int64_t dnNum, int64_t srcNzMatrixStride, int64_t dstDnMatrixStride,
                                           int64_t srcNzC0Stride)
        : ASCEMU_FIELD(dnNum), ASCEMU_FIELD(srcNzMatrixStride, dnNum > 1), ASCEMU_FIELD(dstDnMatrixStride, dnNum > 1),
          ASCEMU_FIELD(srcNzC0Stride) {}
};

namespace emu {

// What all layouts share. dstStride counts elements, also in NZ.
struct Store {
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false, subBlockId = false, isChannelSplit = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
};

}  // namespace emu

template <CO2Layout LAYOUT = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : emu::Store {
    std::conditional_t<LAYOUT == CO2Layout::ROW_MAJOR, Nz2NdParams,
                       std::conditional_t<LAYOUT == CO2Layout::COLUMN_MAJOR, Nz2DnParams, uint8_t>> params{};

    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(int64_t n, int64_t m, int64_t src, int64_t dst)
        : emu::Store{emu::narrowed<uint16_t>("nSize", n), emu::narrowed<uint16_t>("mSize", m),
                     emu::narrowed<uint16_t>("srcStride", src), emu::narrowed<uint32_t>("dstStride", dst)} {}
};
template <CO2Layout LAYOUT = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<LAYOUT>;

namespace emu {

template <class T, class U>
void store_sums(Hardware to, T* dst, const LocalTensor<U>& src, const Store& p, CO2Layout layout, uint8_t relu)
{
    if (src.memory() != Hardware::L0C || to > Hardware::L1) no_path("Fixpipe", src.memory(), to);
#define ASCEMU_STORE(name, ...)                                                                                        \
    on_cube(IS_INT4<T> ? name "_s4" : name,                                                                            \
            {dst, src.pointer(), 0, p.nSize, p.mSize, p.dstStride, p.srcStride, __VA_ARGS__, 0, p.unitFlag,            \
             p.quantPre, relu, p.isChannelSplit, layout == CO2Layout::ROW_MAJOR, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,         \
             layout == CO2Layout::COLUMN_MAJOR})
    if (to == Hardware::GM) ASCEMU_STORE("copy_matrix_cc_to_gm", 0);
    else if (to == Hardware::L1) ASCEMU_STORE("copy_matrix_cc_to_cbuf", 0);
    else ASCEMU_STORE("copy_matrix_cc_to_ub", p.dualDstCtl, p.subBlockId);
#undef ASCEMU_STORE
}

template <class T, class U>
void drain(Hardware to, T* dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& p)
{
    Store store{p.nSize, p.mSize, p.srcStride, p.nz2ndEn ? p.dstStride : p.dstStride * 256 / BITS<T>, p.quantPre};
    store.isChannelSplit = p.channelSplit, store.unitFlag = p.unitFlag;
    store_sums(to, dst, src, store, p.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, p.reluPre);
}

// `scales` is in L1, with a word for each column. They pass through the fixpipe buffer, as many at a time as it holds.
template <class T, class U>
void convert_sums(Hardware to, T* dst, const LocalTensor<U>& src, const uint64_t* scales, bool has_scales, Store p,
                  CO2Layout layout)
{
    p.isChannelSplit &= to == Hardware::GM;
    if (!has_scales) {
        if (p.quantPre != NoQuant && p.quantPre != F322F16 && p.quantPre != F322BF16) {
            SetFixpipePreQuantFlag(p.deqScalar);
        }
        barrier(PIPE_FIX);
        return store_sums(to, dst, src, p, layout, p.reluEn);
    }
    for (uint32_t done = 0, all = p.nSize, most = ascemu::chip::fb_bytes / 8; done < all; done += most) {
        p.nSize = min(most, all - done);
        barrier(PIPE_FIX);  // the store before may still be reading its own scales
        on_cube("copy_cbuf_to_fbuf", {0, scales + done, 1, (p.nSize + 15) / 16 * 2, 0, 0});
        on_cube("set_fpc", {0});
        barrier(PIPE_FIX);
        uint64_t offset = layout == CO2Layout::ROW_MAJOR      ? done
                          : layout == CO2Layout::COLUMN_MAJOR ? uint64_t(done) * p.dstStride
                          : uint64_t(done) / (p.isChannelSplit ? 8 : max(16u, 256 / BITS<T>)) * p.dstStride;
        store_sums(to, (T*)((uint64_t)dst + bytes_of<T>(offset)), src[done * p.srcStride], p, layout, p.reluEn);
    }
}

template <class T, class U>
void fixpipe(Hardware to, T* dst, const LocalTensor<U>& src, const uint64_t* scales, bool has_scales,
             const FixpipeParamsV220& p, CO2Layout layout)
{
    require(layout != CO2Layout::COLUMN_MAJOR, "a Fixpipe by columns takes FixpipeParamsArch3510");
    if (layout == CO2Layout::ROW_MAJOR) set_matrices(p.ndNum, p.srcNdStride, p.dstNdStride);
    Store store{p.nSize, p.mSize, p.srcStride, p.dstStride, p.quantPre, p.deqScalar, p.reluEn};
    store.isChannelSplit = p.isChannelSplit, store.unitFlag = p.unitFlag;
    convert_sums(to, dst, src, scales, has_scales, store, layout);
}

inline void set_layout(uint8_t) {}
inline void set_layout(const Nz2NdParams& p) { set_matrices(p.ndNum, p.srcNdStride, p.dstNdStride); }
inline void set_layout(const Nz2DnParams& p)
{
    set_matrices(p.dnNum, p.srcNzMatrixStride, p.dstDnMatrixStride);
    on_cube("set_channel_para", {uint64_t(p.srcNzC0Stride) << 48});
}

}  // namespace emu

#define ASCEMU_FIXPIPE(Dst, to)                                                                              \
    template <class T, class U, const FixpipeConfig& CONFIG = CFG_ROW_MAJOR>                                 \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<CONFIG.format>& p) \
    {                                                                                                        \
        emu::set_layout(p.params);                                                                           \
        emu::convert_sums(to, dst.pointer(), src, nullptr, false, p, CONFIG.format);                         \
    }                                                                                                        \
    template <class T, class U, const FixpipeConfig& CONFIG = CFG_ROW_MAJOR, class S = uint64_t>             \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,                 \
                 const FixpipeParamsArch3510<CONFIG.format>& p)                                              \
    {                                                                                                        \
        emu::set_layout(p.params);                                                                           \
        emu::convert_sums(to, dst.pointer(), src, scales.pointer(), true, p, CONFIG.format);                 \
    }
ASCEMU_FIXPIPE(GlobalTensor, Hardware::GM)
ASCEMU_FIXPIPE(LocalTensor, dst.memory())
#undef ASCEMU_FIXPIPE

}  // namespace AscendC
