// The cube's calls that only the 310P and the 910A have. Other chips build them, and refuse them when they run.
#pragma once
#include "../cube.h"

namespace AscendC {

template <class T>
struct LoadData3DParamsV1 {
    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    uint8_t fetchFilterW = 0, fetchFilterH = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
    uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
    T padValue{};

    LoadData3DParamsV1() {}
    LoadData3DParamsV1(const uint8_t (&pads)[4], uint16_t height, uint16_t width, uint16_t plane, uint8_t tapW,
                       uint8_t tapH, int16_t left, int16_t top, uint8_t stepW, uint8_t stepH, uint8_t sizeW,
                       uint8_t sizeH, uint8_t dilationW, uint8_t dilationH, uint8_t jump, uint8_t mode, uint8_t times,
                       uint8_t isNarrow, T pad)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(height), l1W(width), c1Index(plane), fetchFilterW(tapW),
          fetchFilterH(tapH), leftTopW(left), leftTopH(top), strideW(stepW), strideH(stepH), filterW(sizeW),
          filterH(sizeH), dilationFilterW(dilationW), dilationFilterH(dilationH), jumpStride(jump), repeatMode(mode),
          repeatTime(times), cSize(isNarrow), padValue(pad)
    {}
};

template <class T, const IsResetLoad3dConfig& CONFIG = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV1<U>& p)
{
    using namespace emu;
    if (!only_on<ON_310P, ON_910A>("LoadData with LoadData3DParamsV1", "it takes LoadData3DParamsV2")) return;
    if (CONFIG.isSetFMatrix) SetFmatrix(p.l1H, p.l1W, p.padList, FmatrixMode::FMATRIX_LEFT);
    if (CONFIG.isSetPadding) SetLoadDataPaddingValue(p.padValue);
    bool is_to_ub = dst.memory() == Hardware::UB && src.memory() == Hardware::L1;
    issue(is_to_ub ? "img2col_cbuf_to_ub" : l0_load(dst, src, "img2col_cbuf_to_ca", "img2col_cbuf_to_cb", nullptr, nullptr),
          {dst.pointer(), src.pointer(), p.fetchFilterW, p.fetchFilterH, p.leftTopW, p.leftTopH, p.c1Index, p.strideW,
           p.strideH, p.filterW, p.filterH, p.dilationFilterW, p.dilationFilterH, p.jumpStride, p.repeatMode,
           p.repeatTime, p.cSize});
}

template <class T, class U>
void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t blockCount, int32_t blockLen,
                      int32_t srcGap, int32_t dstGap)
{
    using namespace emu;
    static_assert(std::is_same_v<PrimT<T>, PrimT<U>>, "BroadCastVecToMM does not convert");
    if (!only_on<ON_310P, ON_910A>("BroadCastVecToMM", "a bias goes through position C2 and Mmad")) return;
    if (src.memory() != Hardware::UB || dst.memory() != Hardware::L0C) {
        no_path("BroadCastVecToMM", src.memory(), dst.memory());
    }
    tracked("broadcast_ub_to_cc", {dst.pointer(), src.pointer(), blockCount, blockLen, srcGap, dstGap});
}

}  // namespace AscendC
