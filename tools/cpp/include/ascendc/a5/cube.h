// The 950's loads of fractals and its products. L0A is in NZ order here, like L1.
#pragma once
#include "../cube.h"
#include "copy.h"

namespace AscendC {

// A window of fractals. The strides count fractals from one column to the next.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;

    ASCEMU_UNWATCHED constexpr LoadData2DParamsV2() {}
    ASCEMU_UNWATCHED constexpr LoadData2DParamsV2(int64_t mStartPosition, int64_t kStartPosition, int64_t mStep,
                                                  int64_t kStep, int64_t srcStride, int64_t dstStride, bool ifTranspose,
                                                  uint8_t sid)
        : ASCEMU_FIELD(mStartPosition), ASCEMU_FIELD(kStartPosition), ASCEMU_FIELD(mStep), ASCEMU_FIELD(kStep),
          ASCEMU_FIELD(srcStride), ASCEMU_FIELD(dstStride), ifTranspose(ifTranspose), sid(sid) {}
};

struct LoadData2DMxParams {
    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;

    ASCEMU_UNWATCHED constexpr LoadData2DMxParams() {}
    ASCEMU_UNWATCHED constexpr LoadData2DMxParams(int64_t xStartPosition, int64_t yStartPosition, int64_t xStep,
                                                  int64_t yStep, int64_t srcStride, int64_t dstStride)
        : ASCEMU_FIELD(xStartPosition), ASCEMU_FIELD(yStartPosition), ASCEMU_FIELD(xStep), ASCEMU_FIELD(yStep),
          ASCEMU_FIELD(srcStride), ASCEMU_FIELD(dstStride) {}
};

// It counts fractals, where LoadData2dTransposeParams counts squares.
struct LoadData2dTransposeParamsV2 {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t addrMode = 0;

    ASCEMU_UNWATCHED constexpr LoadData2dTransposeParamsV2() {}
    ASCEMU_UNWATCHED constexpr LoadData2dTransposeParamsV2(int64_t startIndex, int64_t repeatTimes, int64_t srcStride,
                                                           int64_t dstGap, int64_t dstFracGap, int64_t srcFracGap,
                                                           uint8_t addrMode = 0)
        : ASCEMU_FIELD(startIndex), ASCEMU_FIELD(repeatTimes), ASCEMU_FIELD(srcStride, repeatTimes > 1),
          ASCEMU_FIELD(dstGap, repeatTimes > 1), ASCEMU_FIELD(dstFracGap), ASCEMU_FIELD(srcFracGap),
          addrMode(addrMode) {}
};

struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
    uint16_t dstStride = 0;

    ASCEMU_UNWATCHED constexpr LoadDataRepeatParamWithStride() {}
    ASCEMU_UNWATCHED constexpr LoadDataRepeatParamWithStride(int64_t repeatStride, int64_t repeatTime,
                                                             uint8_t repeatMode, int64_t dstStride)
        : LoadDataRepeatParam(repeatStride, repeatTime, repeatMode), ASCEMU_FIELD(dstStride) {}
};

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& p)
{
    emu::on_cube(
        emu::l0_load(dst, src, "load_cbuf_to_ca", "load_cbuf_to_cb", "load_cbuf_to_ca_s4", "load_cbuf_to_cb_s4"),
        {dst.pointer(), src.pointer(), p.mStartPosition, p.kStartPosition, p.mStep, p.kStep, p.srcStride, p.dstStride,
         p.ifTranspose});
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& p)
{
    if (dst.memory() != Hardware::L1) ascemu::refuse("the 950 loads L0A and L0B only from L1");
    emu::on_cube("set_mte2_src_para", {uint32_t(p.srcStride)});
    emu::on_cube("load_gm_to_cbuf_2dv2", {(uint8_t*)dst.pointer(), (uint8_t*)src.pointer(), p.mStartPosition,
                                          p.kStartPosition, p.dstStride, p.mStep, p.kStep, p.sid, 0, 0});
}

// A matrix and its scales, which go to its own address divided by 16.
template <class T, class U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& p, const LoadData2DMxParams& mx)
{
    LoadData(dst.template ReinterpretCast<T>(), src, p);
    emu::on_cube(dst.memory() == Hardware::L0A ? "load_cbuf_to_ca_mx" : "load_cbuf_to_cb_mx",
                 {dst.GetPhyAddr() / 16, scales.pointer(), mx.xStartPosition, mx.yStartPosition, mx.xStep, mx.yStep,
                  mx.srcStride, mx.dstStride});
}

// A2's forms become windows as in the vendor's library, where startIndex counts in steps of srcStride.
template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& p)
{
    if (!p.ifTranspose || dst.memory() == Hardware::L0A) {
        LoadData2DParamsV2 row(0, p.startIndex, 1, p.repeatTimes, p.srcStride, p.dstGap + 1, p.ifTranspose, 0);
        return LoadData(dst, src, row);
    }
    for (uint32_t i = 0, fractal = 4096 / emu::BITS<PrimT<T>>; i < p.repeatTimes; ++i) {
        LoadData(dst[i * fractal * (p.dstGap + 1)], src, LoadData2DParamsV2(0, i, 1, 1, p.srcStride, 1, true, 0));
    }
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& p)
{
    LoadData2DParamsV2 window(0, p.startIndex, p.srcStride, p.repeatTimes, p.srcStride, p.dstGap + 1, false, p.sid);
    LoadData(dst, src, window);
}

template <class T, std::same_as<LoadData2dTransposeParamsV2> Params>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& p)
{
    emu::on_cube(emu::l0_load(dst, src, "load_cbuf_to_ca_transpose", "load_cbuf_to_cb_transpose", nullptr,
                              "load_cbuf_to_cb_transpose_s4"),
                 {dst.pointer(), src.pointer(), p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, 0, p.dstFracGap,
                  p.srcFracGap});
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParams& p)
{
    constexpr int fractals = SupportType<PrimT<T>, int8_t, uint8_t, int32_t, uint32_t, float>() ? 2 : 1;
    LoadDataWithTranspose(dst, src, LoadData2dTransposeParamsV2(p.startIndex * fractals, p.repeatTimes,
                                                                p.srcStride * fractals, p.dstGap, p.dstFracGap, 0));
}

namespace emu {

// Of SetLoadDataRepeat. The register also holds a stride, which each LoadData works out.
inline LoadDataRepeatParam repeats;

inline void set_repeats(const LoadDataRepeatParam& p, uint64_t dst_stride)
{
    on_cube("set_l3d_rpt",
            {p.repeatStride | uint64_t(p.repeatTime) << 16 | uint64_t(p.repeatMode) << 24 | dst_stride << 32});
}

}  // namespace emu

inline void SetLoadDataRepeat(const LoadDataRepeatParam& p) { emu::repeats = p; }
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& p) { emu::set_repeats(p, p.dstStride); }

template <class T, const IsResetLoad3dConfig& CONFIG = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& p)
{
    emu::load_image<CONFIG>(dst, src, p);
}

inline void emu::pack_image(uint32_t rows) { set_repeats(repeats, (rows + 15) / 16); }

namespace emu {

template <class T>
constexpr bool IS_SCALED = SupportType<PrimT<T>, mx_fp8_e4m3_t, mx_fp8_e5m2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>();
template <class T>
constexpr const char* MAD = IS_SCALED<T> ? "mad_mx" : IS_INT4<PrimT<T>> ? "mad_s4" : "mad";

}  // namespace emu

// The bias counts only if cmatrixInitVal is false. One in L0C is dst itself.
#define ASCEMU_PRODUCT(Name, mnemonic)                                                                                 \
    template <class T, class U, class S>                                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& p)        \
    {                                                                                                                  \
        emu::on_cube(mnemonic, {dst.pointer(), a.pointer(), b.pointer(), p.m, p.k, p.n, p.unitFlag, p.disableGemv,     \
                                p.cmatrixSource, p.cmatrixInitVal && !p.isBias});                                      \
    }                                                                                                                  \
    template <class T, class U, class S, class V>                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias, \
              const MmadParams& p)                                                                                     \
    {                                                                                                                  \
        bool is_table = bias.memory() == Hardware::BIAS;                                                               \
        emu::require(is_table || bias.memory() == Hardware::L0C, #Name " takes its bias from position C2 or CO1");     \
        emu::on_cube(mnemonic, {dst.pointer(), a.pointer(), b.pointer(), is_table ? bias.GetPhyAddr() : 0, p.m, p.k,   \
                                p.n, p.unitFlag, p.disableGemv, is_table, p.cmatrixInitVal && !p.isBias});             \
    }
ASCEMU_PRODUCT(Mmad, emu::MAD<U>)
ASCEMU_PRODUCT(MmadMx, "mad_mx")
#undef ASCEMU_PRODUCT

}  // namespace AscendC
