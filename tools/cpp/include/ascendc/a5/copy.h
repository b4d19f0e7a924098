// The 950's copies: what DataCopy and DataCopyPad issue there, their loops, and the paths between UB and L1.
#pragma once
#include <concepts>

#include "../copy.h"
#include "../events.h"
#include "words.h"

namespace AscendC {

// Compact packs the bursts on the chip's side, and pads only the last.
enum class PaddingMode : uint8_t { Normal, Compact };

struct Dn2NzParams {
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;

    ASCEMU_UNWATCHED constexpr Dn2NzParams() {}
    ASCEMU_UNWATCHED constexpr Dn2NzParams(int64_t dnNum, int64_t nValue, int64_t dValue, int64_t srcDnMatrixStride,
                                           int64_t srcDValue, int64_t dstNzC0Stride, int64_t dstNzNStride,
                                           int64_t dstNzMatrixStride)
        : ASCEMU_FIELD(dnNum), ASCEMU_FIELD(nValue), ASCEMU_FIELD(dValue), srcDnMatrixStride(srcDnMatrixStride),
          srcDValue(srcDValue), ASCEMU_FIELD(dstNzC0Stride), ASCEMU_FIELD(dstNzNStride),
          ASCEMU_FIELD(dstNzMatrixStride, dnNum > 1) {}
};

namespace emu {

// The instructions count from start to start, where the calls count gaps: in bytes in GM, and in blocks on the chip.
struct Runs {
    uint32_t count, bytes;
    int64_t gm_gap, chip_gap;
    PaddingMode mode = PaddingMode::Normal;

    int64_t gm_stride() const { return bytes + gm_gap; }
    int64_t chip_stride(uint32_t padding = 0) const
    {
        if (mode == PaddingMode::Compact) return bytes;
        return whole_blocks(bytes + padding) + (count > 1 ? 32 * chip_gap : 0);
    }
};

// `left` and `right` count elements of `size` bytes, which is the size of what the pointers point to.
inline void load_runs(Hardware to, Arg dst, Arg src, const Runs& runs, int size = 1, int left = 0, int right = 0,
                      bool is_constant = false)
{
    if (runs.mode == PaddingMode::Compact) left = right = 0;
    Args args = {dst, src, 0, runs.count, runs.bytes, left, right, is_constant, 0, runs.gm_stride(),
                 runs.chip_stride(size * (left + right))};
    if (to == Hardware::UB) tracked("copy_gm_to_ubuf_align_v2", args);
    else if (to == Hardware::L1) on_cube("copy_gm_to_cbuf_align_v2", args);
    else no_path("DataCopyPad", Hardware::GM, to);
}

inline void store_runs(Arg dst, Arg src, const Runs& runs)
{
    tracked("copy_ubuf_to_gm_align_v2", {dst, src, 0, runs.count, runs.bytes, 0, runs.gm_stride(), runs.chip_stride()});
}

// An element of 8 bytes is padded as two words.
template <class T>
void load_padded(Hardware to, T* dst, T* src, const Runs& runs, int left, int right, bool is_constant)
{
    constexpr int words = sizeof(T) == 8 ? 2 : 1;
    using Unit = std::conditional_t<words == 2, uint32_t, Raw<T>>;
    load_runs(to, (Unit*)dst, (Unit*)src, runs, sizeof(Unit), left * words, right * words, is_constant);
}

template <class T>
void load_bytes(T* dst, T* src, uint32_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap, int left, int right)
{
    load_padded(Hardware::UB, dst, src, {count, bytes, srcGap, dstGap}, left, right, false);
}

template <class T>
void store_bytes(T* dst, T* src, uint32_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap)
{
    store_runs(dst, src, {count, bytes, dstGap, srcGap});
}

inline void bursts(Hardware to, Arg dst, Hardware from, Arg src, uint32_t count, uint32_t length, uint32_t srcGap,
                   uint32_t dstGap, bool widens)
{
    using H = Hardware;
    Args in_blocks = {dst, src, 0, count, length, srcGap, dstGap};
    if (to == H::L1 && l1_relay && (from == H::GM || from == H::UB)) {
        l1_relay->copy(dst.bits, (void*)src.bits, from == H::UB, {count, length, srcGap, dstGap});
    } else if (from == H::GM && (to == H::UB || to == H::L1)) {
        load_runs(to, dst, src, {count, 32 * length, 32l * srcGap, dstGap});
    } else if (from == H::UB && to == H::GM) store_runs(dst, src, {count, 32 * length, 32l * dstGap, srcGap});
    else if (from == H::UB && to == H::UB) tracked("copy_ubuf_to_ubuf", in_blocks);
    else if (from == H::UB && to == H::L1) tracked("copy_ubuf_to_cbuf", in_blocks);
    else if (from == H::L1 && to == H::BIAS) {
        on_cube("copy_cbuf_to_bt", {dst.bits, src, widens, count, length, srcGap, dstGap});
    } else if (from == H::L1 && to == H::FIXBUF) {
        on_cube("copy_cbuf_to_fbuf", {dst, src, count, 2 * length, srcGap, 2 * dstGap});
    } else if (from == H::L1 && to == H::GM) {
        ascemu::refuse("the 950 has no path from L1 to GM; go through UB, with DataCopyL1ToUB");
    } else no_path("DataCopy", from, to);
}

inline void into_fractals(const char* mnemonic, Arg dst, Arg src, uint64_t size, const Nd2NzParams& p, bool is_small)
{
    uint64_t matrix_stride = narrowed<uint16_t>("dstNzMatrixStride", p.dstNzMatrixStride * size / 32, p.ndNum > 1);
    on_cube("set_mte2_nz_para",
            {p.ndNum | uint64_t(p.dstNzNStride) << 16 | uint64_t(p.dstNzC0Stride) << 32 | matrix_stride << 48});
    dst.tag = src.tag = ascemu::POINTER | (size == 1 ? ascemu::U8 : size == 2 ? ascemu::U16 : ascemu::U32);
    on_cube(mnemonic, {dst, src, 0, p.srcDValue * size, 0, p.nValue, p.dValue,
                       p.ndNum > 1 ? p.srcNdMatrixStride * size : 0, is_small});
}

inline void nd2nz_to_l1(Arg dst, Arg src, uint32_t element_bytes, const Nd2NzParams& p)
{
    into_fractals("copy_gm_to_cbuf_multi_nd2nz", dst, src, element_bytes, p, false);
}

// The vendor's rearranges on the vector unit first, so the source need only be ready for that.
template <class T>
void nd2nz_from_ub(T* dst, T* src, const Nd2NzParams& p)
{
    constexpr uint32_t block = 32 / sizeof(T);
    require(p.ndNum == 1 && p.srcDValue % block == 0, "from UB, ND2NZ takes one matrix whose rows are whole blocks");
    order(HardEvent::V_MTE3);
    for (uint32_t column = 0; column < p.dValue; column += block) {
        tracked("copy_ubuf_to_cbuf", {dst + column * p.dstNzC0Stride, src + column, 0, p.nValue, 1,
                                      p.srcDValue / block - 1, p.dstNzNStride - 1});
    }
}

}  // namespace emu

template <class T, bool IS_SMALL_C0>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p)
{
    if (!IS_SMALL_C0 || dst.memory() != Hardware::L1) return DataCopy<T>(dst, src, p);
    emu::into_fractals("copy_gm_to_cbuf_multi_nd2nz", dst.pointer(), src.pointer(), sizeof(PrimT<T>), p, true);
}

// It deduces its struct, so that a list in braces means Nd2NzParams.
template <class T, bool IS_SMALL_C0 = false, std::same_as<Dn2NzParams> Params>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p)
{
    if (dst.memory() != Hardware::L1) emu::no_path("DataCopy with Dn2NzParams", Hardware::GM, dst.memory());
    Nd2NzParams shape(p.dnNum, p.nValue, p.dValue, p.srcDnMatrixStride, p.srcDValue, p.dstNzC0Stride, p.dstNzNStride,
                      p.dstNzMatrixStride);
    emu::into_fractals("copy_gm_to_cbuf_multi_dn2nz", dst.pointer(), src.pointer(), sizeof(PrimT<T>), shape,
                       IS_SMALL_C0);
}

#define ASCEMU_PADDED_COPY(Params, Padding)                                                                         \
    template <class T, PaddingMode MODE = PaddingMode::Normal>                                                      \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p, const Padding& pad)    \
    {                                                                                                               \
        bool is_l1 = dst.memory() == Hardware::L1;                                                                  \
        if (pad.isPad && is_l1) emu::on_cube("set_pad_val_outtol1", {emu::to_bits(pad.paddingValue)});              \
        else if (pad.isPad) SetPadValue(pad.paddingValue);                                                          \
        emu::load_padded(dst.memory(), dst.pointer(), src.pointer(),                                                \
                         {p.blockCount, p.blockLen, p.srcStride, p.dstStride, MODE}, pad.leftPadding,               \
                         pad.rightPadding, pad.isPad || is_l1);                                                     \
    }                                                                                                               \
    template <class T, PaddingMode MODE = PaddingMode::Normal>                                                      \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& p)                        \
    {                                                                                                               \
        if (src.memory() != Hardware::UB) emu::no_path("DataCopyPad", src.memory(), Hardware::GM);                  \
        emu::store_runs(dst.pointer(), src.pointer(), {p.blockCount, p.blockLen, p.dstStride, p.srcStride, MODE});  \
    }
ASCEMU_PADDED_COPY(DataCopyParams, DataCopyPadParams)
ASCEMU_PADDED_COPY(DataCopyExtParams, DataCopyPadExtParams<PrimT<T>>)
#undef ASCEMU_PADDED_COPY

template <class T, uint8_t SUB_BLOCK = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p)
{
    if (src.memory() != Hardware::L1 || dst.memory() != Hardware::UB) {
        emu::no_path("DataCopyL1ToUB", src.memory(), dst.memory());
    }
    emu::on_cube("copy_cbuf_to_ubuf",
                 {dst.pointer(), src.pointer(), SUB_BLOCK, p.blockCount, p.blockLen, p.srcStride, p.dstStride});
}

template <class T, uint8_t SUB_BLOCK = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    DataCopyL1ToUB<T, SUB_BLOCK>(dst, src, {1, emu::burst_length<PrimT<T>>(count, Hardware::L1, Hardware::L1), 0, 0});
}

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Two loops around every later copy of one direction. The strides count bytes.
struct LoopModeParams {
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;

    constexpr LoopModeParams() {}
    constexpr LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src1, uint64_t dst1, uint64_t src2, uint64_t dst2)
        : loop1Size(size1), loop2Size(size2), loop1SrcStride(src1), loop1DstStride(dst1), loop2SrcStride(src2),
          loop2DstStride(dst2) {}
};

inline void SetLoopModePara(const LoopModeParams& p, DataCopyMVType direction)
{
    uint64_t sizes = emu::loop_sizes(p.loop1Size, p.loop2Size);
    if (direction == DataCopyMVType::OUT_TO_UB) {
        emu::on_vector("set_loop_size_outtoub", {sizes});
        emu::on_vector("set_loop1_stride_outtoub", {emu::loop_strides(p.loop1SrcStride, p.loop1DstStride)});
        emu::on_vector("set_loop2_stride_outtoub", {emu::loop_strides(p.loop2SrcStride, p.loop2DstStride)});
    } else {
        emu::on_vector("set_loop_size_ubtoout", {sizes});
        emu::on_vector("set_loop1_stride_ubtoout", {emu::loop_strides(p.loop1DstStride, p.loop1SrcStride)});
        emu::on_vector("set_loop2_stride_ubtoout", {emu::loop_strides(p.loop2DstStride, p.loop2SrcStride)});
    }
}

inline void ResetLoopModePara(DataCopyMVType direction)
{
    emu::on_vector(direction == DataCopyMVType::OUT_TO_UB ? "set_loop_size_outtoub" : "set_loop_size_ubtoout",
                   {emu::loop_sizes(1, 1)});
}

}  // namespace AscendC
