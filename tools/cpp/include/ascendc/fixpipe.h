// Out of L0C: Fixpipe, and the DataCopy that leaves the fixpipe's registers to its caller.
#pragma once
#include "copy.h"
#include "events.h"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false, enableFixVal = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ}, CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    bool reluEn = false;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;

    ASCEMU_UNWATCHED constexpr FixpipeParamsV220() {}
    ASCEMU_UNWATCHED constexpr FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride,
                                                 bool reluEn)
        : ASCEMU_FIELD(nSize), ASCEMU_FIELD(mSize), ASCEMU_FIELD(srcStride), ASCEMU_FIELD(dstStride), reluEn(reluEn) {}
    ASCEMU_UNWATCHED constexpr FixpipeParamsV220(int64_t nSize, int64_t mSize, int64_t srcStride, int64_t dstStride,
                                                 bool reluEn, QuantMode_t quantPre, uint64_t deqScalar, int64_t ndNum,
                                                 int64_t srcNdStride, int64_t dstNdStride, uint8_t unitFlag,
                                                 bool isChannelSplit = false)
        : ASCEMU_FIELD(nSize), ASCEMU_FIELD(mSize), ASCEMU_FIELD(srcStride), ASCEMU_FIELD(dstStride), reluEn(reluEn),
          quantPre(quantPre), deqScalar(deqScalar), ASCEMU_FIELD(ndNum), ASCEMU_FIELD(srcNdStride, ndNum > 1),
          ASCEMU_FIELD(dstNdStride, ndNum > 1), unitFlag(unitFlag), isChannelSplit(isChannelSplit) {}
};

using FixpipeParamsM300 = FixpipeParamsV220;

struct QuantParams {
    QuantMode_t quantPre;
    uint64_t deqScalar;

    constexpr QuantParams(QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0)
        : quantPre(quantPre), deqScalar(deqScalar) {}
};

#if __NPU_ARCH__ == 3510
template <class Source>
struct FixpipeParams;
#else
struct Nz2NdParams {
    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
};

// The older form. A burst is 16 columns of L0C, its length is in blocks of 32 bytes, and the strides are gaps.
template <class Source = int32_t>
struct FixpipeParams {
    uint16_t cburstNum, burstLen, srcStride;
    uint32_t dstStride;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;

    FixpipeParams(uint16_t count = 1, uint16_t length = 1, uint16_t srcGap = 0, uint32_t dstGap = 0)
        : cburstNum(count), burstLen(length), srcStride(srcGap), dstStride(dstGap) {}

    FixpipeParamsV220 newer(uint32_t dstBytes) const
    {
        const Nz2NdParams& nd = nz2ndParams;
        uint32_t rows = burstLen / 2;
        return {nd.nz2ndEn ? nd.originalNSize : 16 * cburstNum, rows, 16 * (srcStride + (rows + 15) / 16),
                nd.nz2ndEn ? dstStride : dstStride + burstLen * dstBytes / 4, reluEn, quantParams.quantPre,
                quantParams.deqScalar, nd.ndNum, nd.srcNdStride, nd.dstNdStride, unitFlag};
    }
    CO2Layout layout() const { return nz2ndParams.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ; }
};
#endif

struct DataCopyCO12DstParams {
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
    uint8_t sid = 0, unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;

    ASCEMU_UNWATCHED constexpr DataCopyCO12DstParams() {}
    ASCEMU_UNWATCHED constexpr DataCopyCO12DstParams(int64_t nSize, int64_t mSize, int64_t dstStride, int64_t srcStride,
                                                     QuantMode_t quantPre, uint8_t reluPre, bool channelSplit,
                                                     bool nz2ndEn)
        : ASCEMU_FIELD(nSize), ASCEMU_FIELD(mSize), ASCEMU_FIELD(dstStride), ASCEMU_FIELD(srcStride),
          quantPre(quantPre), reluPre(reluPre), channelSplit(channelSplit), nz2ndEn(nz2ndEn) {}
};

inline void SetFixpipeNz2ndFlag(int64_t count, int64_t srcStride, int64_t dstStride)
{
    emu::set_matrices(count, srcStride, dstStride);
}

inline void SetFixpipePreQuantFlag(uint64_t config) { emu::on_cube("set_quant_pre", {config}); }

template <class T>
void SetFixPipeConfig(const LocalTensor<T>& relu, const LocalTensor<T>& quant, bool clearsUnitFlags = false)
{
    emu::on_cube("set_fpc", {relu.GetPhyAddr() / 64 | quant.GetPhyAddr() / 128 << 8 | uint64_t(clearsUnitFlags) << 63});
}

template <class T, bool IS_RELU = false>
void SetFixPipeConfig(const LocalTensor<T>& table, bool clearsUnitFlags = false)
{
    LocalTensor<T> first(TPosition::C2PIPE2GM, 0, 0);
    SetFixPipeConfig(IS_RELU ? table : first, IS_RELU ? first : table, clearsUnitFlags);
}

namespace emu {

#if __NPU_ARCH__ == 3510
// These are in a5/fixpipe.h.
template <class T, class U>
void drain(Hardware to, T* dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& p);
template <class T, class U>
void fixpipe(Hardware to, T* dst, const LocalTensor<U>& src, const uint64_t* scales, bool has_scales,
             const FixpipeParamsV220& p, CO2Layout layout);
#else
inline bool has_fixpipe(const char* call)
{
    return only_on<ON_A2, ON_310B, ON_950>(call, "it has no fixpipe; DataCopy with BLOCK_MODE_MATRIX moves L0C to UB");
}

template <class T, class U>
void drain(Hardware to, T* dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& p)
{
    if (!has_fixpipe("DataCopy with DataCopyCO12DstParams")) return;
    bool is_to_ub = IS<ON_310B> && to == Hardware::UB && !IS_INT4<T>;
    if (src.memory() != Hardware::L0C || (to != Hardware::GM && to != Hardware::L1 && !is_to_ub)) {
        no_path("Fixpipe", src.memory(), to);
    }
    if (IS<ON_310B> && (p.clipReluPre || p.eltWiseOp)) ascemu::refuse("clipReluPre and eltWiseOp are not emulated");
    on_cube(is_to_ub             ? "copy_matrix_cc_to_ub"
            : to == Hardware::GM ? (IS_INT4<T> ? "copy_matrix_cc_to_gm_b4" : "copy_matrix_cc_to_gm")
                                 : (IS_INT4<T> ? "copy_matrix_cc_to_cbuf_b4" : "copy_matrix_cc_to_cbuf"),
            {dst, src.pointer(), p.sid, p.nSize, p.mSize, p.dstStride, p.srcStride, p.unitFlag, p.quantPre, p.reluPre,
             p.channelSplit, p.nz2ndEn});
}

// `scales` is in L1, with a word for each column. They pass through the start of the fixpipe buffer, which holds 256.
template <class T, class U>
void fixpipe(Hardware to, T* dst, const LocalTensor<U>& src, const uint64_t* scales, bool has_scales,
             const FixpipeParamsV220& p, CO2Layout layout)
{
    if (!has_fixpipe("Fixpipe")) return;
    require(layout != CO2Layout::COLUMN_MAJOR, "Fixpipe writes NZ or ROW_MAJOR on this chip");
    bool is_row_major = layout == CO2Layout::ROW_MAJOR && to != Hardware::L1;
    DataCopyCO12DstParams part(p.nSize, p.mSize, p.dstStride, p.srcStride, p.quantPre, p.reluEn,
                               p.isChannelSplit && to != Hardware::L1, is_row_major);
    part.unitFlag = p.unitFlag;
    if (is_row_major) SetFixpipeNz2ndFlag(p.ndNum, p.srcNdStride, p.dstNdStride);
    if (!has_scales) {
        if (p.quantPre != NoQuant && p.quantPre != F322F16 && p.quantPre != F322BF16) {
            SetFixpipePreQuantFlag(p.deqScalar);
        }
        if (to == Hardware::GM || IS<ON_310B>) barrier(PIPE_FIX);
        return drain(to, dst, src, part);
    }
    for (uint32_t done = 0, most = p.nSize > 256 ? 128 : 256; done < p.nSize; done += most) {
        part.nSize = min(most, p.nSize - done);
        barrier(PIPE_FIX);  // the vendor has none here, but the store before may still be reading its own scales
        on_cube("copy_cbuf_to_fbuf", {0, scales + done, 1, (part.nSize + 15) / 16, 0, 0});
        on_cube("set_fpc", {0});
        barrier(PIPE_FIX);
        // A column of NZ is 32 bytes wide, or 16 elements if that is more.
        uint64_t offset =
            is_row_major ? bytes_of<T>(done) : uint64_t(done) / max(16u, 256 / BITS<T>) * p.dstStride * 32;
        drain(to, (T*)((uint64_t)dst + offset), src[done * p.srcStride], part);
    }
}
#endif

}  // namespace emu

#define ASCEMU_FIXPIPE(Dst, to)                                                                  \
    template <class T, class U>                                                                  \
    void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& p)  \
    {                                                                                            \
        emu::drain(to, dst.pointer(), src, p);                                                   \
    }                                                                                            \
    template <class T, class U, const FixpipeConfig& CONFIG = CFG_ROW_MAJOR>                     \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& p)       \
    {                                                                                            \
        emu::fixpipe(to, dst.pointer(), src, nullptr, false, p, CONFIG.format);                  \
    }                                                                                            \
    template <class T, class U, const FixpipeConfig& CONFIG = CFG_ROW_MAJOR, class S = uint64_t> \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,     \
                 const FixpipeParamsV220& p)                                                     \
    {                                                                                            \
        emu::fixpipe(to, dst.pointer(), src, scales.pointer(), true, p, CONFIG.format);          \
    }                                                                                            \
    template <class T, class U, class S>                                                         \
    void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParams<S>& p)        \
    {                                                                                            \
        emu::fixpipe(to, dst.pointer(), src, nullptr, false, p.newer(sizeof(T)), p.layout());    \
    }
ASCEMU_FIXPIPE(GlobalTensor, Hardware::GM)
ASCEMU_FIXPIPE(LocalTensor, dst.memory())
#undef ASCEMU_FIXPIPE

}  // namespace AscendC
