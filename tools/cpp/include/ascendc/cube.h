// The cube's loads and fills, and Mmad. Those that differ on the 950 are in a5/cube.h, and older ones in coupled/cube.h.
#pragma once
#include "copy.h"

namespace AscendC {

struct LoadData2DParams {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;

    ASCEMU_UNWATCHED constexpr LoadData2DParams() {}
    ASCEMU_UNWATCHED constexpr LoadData2DParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride, uint8_t sid,
                                                int64_t dstGap, bool ifTranspose, uint8_t addrMode)
        : ASCEMU_FIELD(startIndex), ASCEMU_FIELD(repeatTimes), ASCEMU_FIELD(srcStride, repeatTimes > 1), sid(sid),
          ASCEMU_FIELD(dstGap, repeatTimes > 1), ifTranspose(ifTranspose), addrMode(addrMode) {}
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;

    ASCEMU_UNWATCHED constexpr LoadData2dTransposeParams() {}
    ASCEMU_UNWATCHED constexpr LoadData2dTransposeParams(int64_t startIndex, int64_t repeatTimes, int64_t srcStride,
                                                         int64_t dstGap, int64_t dstFracGap, uint8_t addrMode = 0)
        : ASCEMU_FIELD(startIndex), ASCEMU_FIELD(repeatTimes), ASCEMU_FIELD(srcStride, repeatTimes > 1),
          ASCEMU_FIELD(dstGap, repeatTimes > 1), ASCEMU_FIELD(dstFracGap), addrMode(addrMode) {}
};

template <class T>
struct LoadData3DParamsV2 {
    uint8_t padList[4] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue{};
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;

    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t (&pads)[4], uint16_t height, uint16_t width, uint16_t channels, uint16_t k,
                       uint16_t m, uint16_t kStart, uint16_t mStart, uint8_t stepW, uint8_t stepH, uint8_t sizeW,
                       uint8_t sizeH, uint8_t dilationW, uint8_t dilationH, bool transposes, bool isSmallK, T pad,
                       bool isWide = false, bool isTall = false, bool usesRight = false)
        : padList{pads[0], pads[1], pads[2], pads[3]}, l1H(height), l1W(width), channelSize(channels), kExtension(k),
          mExtension(m), kStartPt(kStart), mStartPt(mStart), strideW(stepW), strideH(stepH), filterW(sizeW),
          filterH(sizeH), dilationFilterW(dilationW), dilationFilterH(dilationH), enTranspose(transposes),
          enSmallK(isSmallK), padValue(pad), filterSizeW(isWide), filterSizeH(isTall), fMatrixCtrl(usesRight)
    {}
    template <class Pointer, class... Rest>
    LoadData3DParamsV2(Pointer&& pads, Rest... rest) requires std::is_pointer_v<std::remove_reference_t<Pointer>>
        : LoadData3DParamsV2({pads[0], pads[1], pads[2], pads[3]}, rest...) {}
};

// The same with the tile in 16-bit fields of one word, and the filter in bytes of another.
struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;

    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool isSmallK, bool isWide, bool isTall, bool usesRight,
                          uint64_t tile, uint64_t filter)
        : channelSize(channels), enTranspose(transposes), enSmallK(isSmallK), filterSizeW(isWide), filterSizeH(isTall),
          fMatrixCtrl(usesRight), extConfig(tile), filterConfig(filter) {}
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;

    ASCEMU_UNWATCHED constexpr LoadDataRepeatParam() {}
    ASCEMU_UNWATCHED constexpr LoadDataRepeatParam(int64_t repeatStride, int64_t repeatTime, uint8_t repeatMode)
        : ASCEMU_FIELD(repeatStride), ASCEMU_FIELD(repeatTime), repeatMode(repeatMode) {}
};

template <class T>
struct InitConstValueParams {
    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};

    ASCEMU_UNWATCHED constexpr InitConstValueParams() {}
    ASCEMU_UNWATCHED constexpr InitConstValueParams(int64_t repeatTimes, T initValue)
        : ASCEMU_FIELD(repeatTimes), initValue(initValue) {}
    ASCEMU_UNWATCHED constexpr InitConstValueParams(int64_t repeatTimes, int64_t blockNum, int64_t dstGap, T initValue)
        : ASCEMU_FIELD(repeatTimes), ASCEMU_FIELD(blockNum), ASCEMU_FIELD(dstGap, repeatTimes > 1),
          initValue(initValue) {}
};

struct MmadParams {
    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, kDirectionAlign = false;
    // An older way to ask for accumulation, and fields that only other chips read.
    bool isBias = false, enSsparse = false, enWinogradA = false, enWinogradB = false;
    int32_t fmOffset = 0;
#if __NPU_ARCH__ == 3510
    bool disableGemv = false;
#endif

    ASCEMU_UNWATCHED constexpr MmadParams() {}
    ASCEMU_UNWATCHED constexpr MmadParams(int64_t m, int64_t n, int64_t k, uint8_t unitFlag, bool cmatrixSource,
                                          bool cmatrixInitVal)
        : ASCEMU_FIELD(m), ASCEMU_FIELD(n), ASCEMU_FIELD(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource),
          cmatrixInitVal(cmatrixInitVal) {}
    constexpr MmadParams(int64_t m, int64_t n, int64_t k, bool isBias, int32_t, bool, bool, bool)
        : ASCEMU_FIELD(m), ASCEMU_FIELD(n), ASCEMU_FIELD(k), isBias(isBias) {}
};

namespace emu {

// The instruction for a load from L1 into L0A or L0B. Those for 4-bit elements have names of their own.
template <class T>
const char* l0_load(const LocalTensor<T>& dst, const LocalTensor<T>& src, const char* a, const char* b, const char* a4,
                    const char* b4)
{
    bool is_a = dst.memory() == Hardware::L0A;
    const char* mnemonic = IS_INT4<PrimT<T>> ? (is_a ? a4 : b4) : (is_a ? a : b);
    if (src.memory() != Hardware::L1 || !(is_a || dst.memory() == Hardware::L0B) || !mnemonic) {
        no_path("this LoadData", src.memory(), dst.memory());
    }
    return mnemonic;
}

inline bool has_bias_table(const char* call)
{
    return only_on<ON_A2, ON_310B, ON_950>(call, "it has no bias table; put the bias in L0C with BroadCastVecToMM");
}

// The 910A has no gap, so there it may be given only where it cannot count.
inline uint16_t gap_of(const LoadData2DParams& p) { return IS<ON_910A> && p.repeatTimes < 2 ? 0 : p.dstGap; }

}  // namespace emu

#if __NPU_ARCH__ != 3510
// As in the vendor's library, addrMode counts only on the way from GM to L1.
template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& p)
{
    emu::on_cube(
        emu::l0_load(dst, src, "load_cbuf_to_ca", "load_cbuf_to_cb", "load_cbuf_to_ca_s4", "load_cbuf_to_cb_s4"),
        {dst.pointer(), src.pointer(), p.startIndex, p.repeatTimes, p.srcStride, emu::gap_of(p), p.sid,
         p.ifTranspose && !emu::IS_INT4<PrimT<T>>, 0});
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& p)
{
    Hardware to = dst.memory();
    if (to != Hardware::L1 && to != Hardware::L0A && to != Hardware::L0B) emu::no_path("LoadData", Hardware::GM, to);
    emu::on_cube(to == Hardware::L1    ? "load_gm_to_cbuf"
                 : to == Hardware::L0A ? "load_gm_to_ca"
                                       : "load_gm_to_cb",
                 {dst.raw(), (emu::Raw<PrimT<T>>*)src.pointer(), p.startIndex, p.repeatTimes, p.srcStride,
                  emu::gap_of(p), p.sid, to == Hardware::L1 && p.addrMode});
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParams& p)
{
    emu::on_cube(emu::l0_load(dst, src, "load_cbuf_to_ca_transpose", "load_cbuf_to_cb_transpose", nullptr,
                              "load_cbuf_to_cb_transpose_s4"),
                 {dst.pointer(), src.pointer(), p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, 0, p.dstFracGap});
}
#endif

template <class T, class U>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
                        const LoadData2DParams& p)
{
    emu::on_cube("load_cbuf_to_cb_sp",
                 {dst.pointer(), src.GetPhyAddr() | indices.GetPhyAddr() << 32, p.startIndex, p.repeatTimes});
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[], FmatrixMode mode)
{
    uint64_t config = width | uint64_t(height) << 16;
    for (int i = 0; i < 4; ++i) config |= uint64_t(pads[i]) << (32 + 8 * i);
    emu::on_cube(mode == FmatrixMode::FMATRIX_LEFT ? "set_fmatrix" : "set_fmatrix_b", {config});
}

inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[])
{
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}

template <class T>
void SetLoadDataPaddingValue(T value)
{
    emu::on_cube("set_padding", {sizeof(T) == 1 ? uint16_t(emu::word_of(value)) : uint32_t(emu::to_bits(value))});
}

inline void SetLoadDataBoundary(uint32_t bytes) { emu::on_cube("set_l1_3d_size", {bytes}); }

#if __NPU_ARCH__ != 3510
inline void SetLoadDataRepeat(const LoadDataRepeatParam& p)
{
    emu::on_cube("set_l3d_rpt", {p.repeatStride | uint64_t(p.repeatTime) << 16 | uint64_t(p.repeatMode) << 24});
}
#endif

namespace emu {

template <const IsResetLoad3dConfig& CONFIG, class T, class U>
void load_image(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& p)
{
    if (CONFIG.isSetFMatrix) SetFmatrix(p.l1H, p.l1W, p.padList, FmatrixMode::FMATRIX_LEFT);
    if (CONFIG.isSetPadding) SetLoadDataPaddingValue(p.padValue);
    const char* mnemonic =
        !HAS_FIXPIPE && dst.memory() == Hardware::UB && src.memory() == Hardware::L1
            ? "img2colv2_cbuf_to_ub"
            : l0_load(dst, src, "img2colv2_cbuf_to_ca", "img2colv2_cbuf_to_cb", "img2colv2_cbuf_to_ca_s4", nullptr);
    auto load = [&](auto... last) {
        on_cube(mnemonic, {dst.pointer(), src.pointer(), p.kExtension, p.mExtension, p.kStartPt, p.mStartPt, p.strideW,
                           p.strideH, p.filterW, p.filterH, p.dilationFilterW, p.dilationFilterH, last...});
    };
    if constexpr (HAS_FIXPIPE) {
        load(p.filterSizeW, p.filterSizeH, p.enTranspose, p.fMatrixCtrl, p.channelSize);
    } else if (p.filterSizeW || p.filterSizeH || p.fMatrixCtrl) {
        only_on<ON_A2, ON_310B, ON_950>("filterSizeW, filterSizeH or fMatrixCtrl", "its img2col lacks those operands");
    } else {
        load(p.enTranspose, p.channelSize);
    }
}

// Tells the 950 that the result has so many rows, and no room between its columns of fractals.
inline void pack_image(uint32_t rows);

inline constexpr IsResetLoad3dConfig KEEP_REGISTERS = {false, false};

}  // namespace emu

template <class T, const IsResetLoad3dConfig& CONFIG = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& p)
{
    if constexpr (emu::IS_950) emu::pack_image(p.enTranspose ? p.kExtension : p.mExtension);
    emu::load_image<CONFIG>(dst, src, p);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& p)
{
    auto tile = [&](int i) { return uint16_t(p.extConfig >> 16 * i); };
    auto filter = [&](int i) { return uint8_t(p.filterConfig >> 8 * i); };
    LoadData3DParamsV2<PrimT<T>> plain({0, 0, 0, 0}, 0, 0, p.channelSize, tile(0), tile(1), tile(2), tile(3), filter(0),
                                       filter(1), filter(2), filter(3), filter(4), filter(5), p.enTranspose, p.enSmallK,
                                       {}, p.filterSizeW, p.filterSizeH, p.fMatrixCtrl);
    LoadData<T, emu::KEEP_REGISTERS>(dst, src, plain);
}

template <class T, class U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& p)
{
    Hardware to = dst.memory();
    emu::require(to == Hardware::L1 || to == Hardware::L0A || to == Hardware::L0B,
                 "Fill takes a tensor in L1, L0A or L0B");
    const char* mnemonic = to == Hardware::L1    ? "create_cbuf_matrix"
                           : to == Hardware::L0A ? "create_ca_matrix"
                                                 : "create_cb_matrix";
    if constexpr (emu::HAS_FIXPIPE) {
        emu::on_cube(mnemonic, {(uint32_t*)dst.pointer(),
                                p.repeatTimes | uint64_t(p.blockNum) << 16 | uint64_t(p.dstGap) << 32,
                                emu::word_of(p.initValue)});
    } else {
        if (p.dstGap || (p.blockNum && p.blockNum != (to == Hardware::L1 ? 16 : 1))) {
            ascemu::report({.code = "suspicious-operand", .help = "let repeatTimes count the fractals"},
                           "on this chip each repeat fills the next 512 bytes, whatever blockNum and dstGap say");
        }
        emu::on_cube(mnemonic, {dst.pointer(), p.repeatTimes, p.initValue});
    }
}

template <class T, class U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& p)
{
    Fill(dst, p);
}

#if __NPU_ARCH__ != 3510
template <class T, class U, class S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& p)
{
    auto multiply = [&](auto... middle) {
        emu::on_cube(emu::IS_INT4<PrimT<U>> ? "mad_s4" : "mad",
                     {dst.pointer(), a.pointer(), b.pointer(), p.m, p.k, p.n, middle..., p.cmatrixInitVal && !p.isBias});
    };
    if constexpr (emu::HAS_FIXPIPE) multiply(p.unitFlag, p.kDirectionAlign, p.cmatrixSource);
    else if (!p.cmatrixSource || emu::has_bias_table("Mmad with cmatrixSource")) multiply();
}

// The bias counts only if cmatrixInitVal is false. One in L0C is dst itself.
template <class T, class U, class S, class V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias,
          const MmadParams& p)
{
    if (!emu::has_bias_table("Mmad with a bias")) return;
    bool is_table = bias.memory() == Hardware::BIAS;
    emu::require(is_table || bias.memory() == Hardware::L0C, "Mmad takes its bias from position C2 or CO1");
    emu::on_cube(emu::IS_INT4<PrimT<U>> ? "mad_s4" : "mad",
                 {dst.pointer(), a.pointer(), b.pointer(), is_table ? bias.GetPhyAddr() : 0, p.m, p.k, p.n, p.unitFlag,
                  p.kDirectionAlign, is_table, p.cmatrixInitVal});
}
#endif

template <class T, class U>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, const MmadParams& p)
{
    emu::on_cube("mad_sp", {dst.pointer(), a.pointer(), b.pointer(), p.m, p.k, p.n, p.unitFlag, p.cmatrixSource,
                            p.cmatrixInitVal});
}

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

inline void SetHF32Mode(bool isOn) { emu::set_ctrl_bit(emu::HF32_BIT, isOn); }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool isOn) { emu::set_ctrl_bit(emu::HF32_ROUNDING_BIT, isOn); }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
inline void SetMMLayoutTransform(bool isRowMajor) { emu::set_ctrl_bit(emu::MAD_DIRECTION_BIT, isRowMajor); }
inline void SetMMRowMajor() { SetMMLayoutTransform(true); }
inline void SetMMColumnMajor() { SetMMLayoutTransform(false); }

}  // namespace AscendC
