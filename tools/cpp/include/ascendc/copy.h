// DataCopy and DataCopyPad. Copies out of L0C are in fixpipe.h and coupled/copy.h, and sliced ones in slices.h.
#pragma once
#include "tensor.h"

namespace AscendC {

// These have constructors, so that the length of a braced list selects the overload.
struct DataCopyParams {
    uint16_t blockCount = 1, blockLen = 0;
    union { uint16_t srcStride = 0, srcGap; };
    union { uint16_t dstStride = 0, dstGap; };

    ASCEMU_UNWATCHED constexpr DataCopyParams() {}
    ASCEMU_UNWATCHED constexpr DataCopyParams(int64_t blockCount, int64_t blockLen, int64_t srcStride,
                                              int64_t dstStride)
        : ASCEMU_FIELD(blockCount), ASCEMU_FIELD(blockLen), ASCEMU_FIELD(srcStride, blockCount > 1),
          ASCEMU_FIELD(dstStride, blockCount > 1) {}
};

struct DataCopyExtParams {
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    std::conditional_t<emu::IS_950, int64_t, uint32_t> srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;

    ASCEMU_UNWATCHED constexpr DataCopyExtParams() {}
    ASCEMU_UNWATCHED constexpr DataCopyExtParams(int64_t blockCount, int64_t blockLen, int64_t srcStride,
                                                 int64_t dstStride, uint32_t rsv)
        : ASCEMU_FIELD(blockCount), ASCEMU_FIELD(blockLen), ASCEMU_FIELD(srcStride, blockCount > 1),
          ASCEMU_FIELD(dstStride, blockCount > 1), rsv(rsv) {}
};

struct Nd2NzParams {
    template <class On950>
    using Field = std::conditional_t<emu::IS_950, On950, uint16_t>;

    uint16_t ndNum = 0, nValue = 0;
    Field<uint32_t> dValue = 0;
    Field<uint64_t> srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Field<uint32_t> dstNzMatrixStride = 0;

    ASCEMU_UNWATCHED constexpr Nd2NzParams() {}
    ASCEMU_UNWATCHED constexpr Nd2NzParams(int64_t ndNum, int64_t nValue, int64_t dValue, int64_t srcNdMatrixStride,
                                           int64_t srcDValue, int64_t dstNzC0Stride, int64_t dstNzNStride,
                                           int64_t dstNzMatrixStride)
        : ASCEMU_FIELD(ndNum), ASCEMU_FIELD(nValue), ASCEMU_FIELD(dValue), ASCEMU_FIELD(srcNdMatrixStride, ndNum > 1),
          ASCEMU_FIELD(srcDValue, nValue > 1), ASCEMU_FIELD(dstNzC0Stride), ASCEMU_FIELD(dstNzNStride),
          ASCEMU_FIELD(dstNzMatrixStride, ndNum > 1) {}
};

struct Nz2NdParamsFull {
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;

    ASCEMU_UNWATCHED constexpr Nz2NdParamsFull() {}
    ASCEMU_UNWATCHED constexpr Nz2NdParamsFull(int64_t ndNum, int64_t nValue, int64_t dValue, int64_t srcNdMatrixStride,
                                               int64_t srcNStride, int64_t dstDStride, int64_t dstNdMatrixStride)
        : ASCEMU_FIELD(ndNum), ASCEMU_FIELD(nValue), ASCEMU_FIELD(dValue), ASCEMU_FIELD(srcNdMatrixStride, ndNum > 1),
          ASCEMU_FIELD(srcNStride), ASCEMU_FIELD(dstDStride, nValue > 1), ASCEMU_FIELD(dstNdMatrixStride, ndNum > 1) {}
};

template <class T>
struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue{};

    ASCEMU_UNWATCHED constexpr DataCopyPadExtParams() {}
    ASCEMU_UNWATCHED constexpr DataCopyPadExtParams(bool isPad, int64_t leftPadding, int64_t rightPadding,
                                                    T paddingValue)
        : isPad(isPad), ASCEMU_FIELD(leftPadding), ASCEMU_FIELD(rightPadding), paddingValue(paddingValue) {}
};

// Its value is a pattern of bits.
struct DataCopyPadParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    uint64_t paddingValue = 0;

    ASCEMU_UNWATCHED constexpr DataCopyPadParams() {}
    ASCEMU_UNWATCHED constexpr DataCopyPadParams(bool isPad, int64_t leftPadding, int64_t rightPadding,
                                                 uint64_t paddingValue)
        : isPad(isPad), ASCEMU_FIELD(leftPadding), ASCEMU_FIELD(rightPadding), paddingValue(paddingValue) {}
};

// Only the paths between L0C and UB read these.
enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL, BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

namespace emu {

[[noreturn]] inline void no_path(const char* call, Hardware from, Hardware to)
{
    constexpr const char* names[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the fixpipe buffer"};
    ascemu::refuse("%s from %s to %s is not emulated", call, names[int(from)], names[int(to)]);
}

// A vector core cannot reach L1. After REGIST_MATMUL_OBJ its cube core copies for it, from GM.
struct L1Relay {
    virtual void copy(uint32_t to, const void* from, bool is_in_ub, const DataCopyParams&) = 0;
    virtual void copy(uint32_t to, const void* from, bool is_in_ub, uint32_t element_bytes, const Nd2NzParams&) = 0;
    // A place in GM, which this core may now fill from UB.
    virtual uint8_t* way_out(const void* ub, uint32_t bytes) = 0;
};
inline L1Relay* l1_relay;

// Null if this core skips the copy, as each kind of core of a mix kernel skips the other's.
inline L1Relay* relay_from(Hardware from)
{
    require(l1_relay || from != Hardware::UB || g_coreType == AIC, "a copy from UB to L1 needs REGIST_MATMUL_OBJ",
            "on A2 the cube core makes it, and Matmul's messages ask for that");
    return l1_relay;
}

// These are in coupled/copy.h.
inline void strided(const char* mnemonic, uint64_t to, uint64_t from, uint32_t runs, uint32_t blocks, uint64_t to_pitch,
                    uint64_t from_pitch);
inline void nd2nz_through_ub(Arg dst, Arg src, uint32_t element_bytes, const Nd2NzParams& p);
template <class T, class U>
void move_sums(Hardware to, T* dst, Hardware from, U* src, const DataCopyParams& p, const DataCopyEnhancedParams& how);

inline bool has_byte_exact_copies(const char* call)
{
    return only_on<ON_A2, ON_310B, ON_950>(call, "it has no byte-exact copies; copy whole blocks of 32 bytes");
}

#if __NPU_ARCH__ == 3510
// These are in a5/copy.h.
inline void nd2nz_to_l1(Arg dst, Arg src, uint32_t element_bytes, const Nd2NzParams& p);
inline void bursts(Hardware to, Arg dst, Hardware from, Arg src, uint32_t count, uint32_t length, uint32_t srcGap,
                   uint32_t dstGap, bool widens = false);
template <class T>
void load_bytes(T* dst, T* src, uint32_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap, int = 0, int = 0);
template <class T>
void store_bytes(T* dst, T* src, uint32_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap);
template <class T>
void nd2nz_from_ub(T* dst, T* src, const Nd2NzParams& p);
#else
inline void nd2nz_to_l1(Arg dst, Arg src, uint32_t element_bytes, const Nd2NzParams& p)
{
    if constexpr (!HAS_FIXPIPE) return nd2nz_through_ub(dst, src, element_bytes, p);
    on_cube(element_bytes == 1   ? "copy_gm_to_cbuf_multi_nd2nz_b8"
            : element_bytes == 2 ? "copy_gm_to_cbuf_multi_nd2nz_b16"
                                 : "copy_gm_to_cbuf_multi_nd2nz_b32s",
            {dst, src, 0, p.ndNum, p.nValue, p.dValue, p.srcNdMatrixStride, p.srcDValue, p.dstNzC0Stride,
             p.dstNzNStride, p.dstNzMatrixStride});
}

// The counts are wider than their fields, so that one that does not fit is reported.
inline void bursts(Hardware to, Arg dst, Hardware from, Arg src, uint32_t count, uint32_t length, uint32_t srcGap,
                   uint32_t dstGap, bool widens = false)
{
    using H = Hardware;
    // The third operand is sid, or the bias table's conv_control.
    Args args = {dst, src, widens, count, length, srcGap, dstGap};
    if (from == H::GM && to == H::UB) tracked("copy_gm_to_ubuf", args);
    else if (from == H::UB && to == H::GM) tracked("copy_ubuf_to_gm", args);
    else if (from == H::UB && to == H::UB) tracked("copy_ubuf_to_ubuf", args);
    else if (IS_COUPLED && from == H::UB && to == H::L1) tracked("copy_ubuf_to_cbuf", args);
    else if (IS_COUPLED && from == H::L1 && to == H::UB) tracked("copy_cbuf_to_ubuf", args);
    else if (from == H::GM && to == H::L1 && !l1_relay) on_cube("copy_gm_to_cbuf", args);
    else if ((from == H::GM || from == H::UB) && to == H::L1) {
        if (relay_from(from)) l1_relay->copy(dst.bits, (void*)src.bits, from == H::UB, {count, length, srcGap, dstGap});
    } else if (from == H::L1 && to == H::GM) on_cube("copy_cbuf_to_gm", args);
    else if (from == H::L1 && to == H::BIAS) on_cube("copy_cbuf_to_bt", args);
    else if (from == H::L1 && to == H::FIXBUF) on_cube("copy_cbuf_to_fbuf", {dst, src, count, length, srcGap, dstGap});
    else no_path("DataCopy", from, to);
}

template <class T>
void load_bytes(T* dst, T* src, uint32_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap, int left = 0,
                int right = 0)
{
    if constexpr (!HAS_FIXPIPE) {
        if ((bytes % 32 || left || right) && !has_byte_exact_copies("a copy of part of a block")) return;
        return strided("copy_gm_to_ubuf", uint64_t(dst), uint64_t(src), count, bytes / 32, bytes + 32ull * dstGap,
                       uint64_t(bytes) + srcGap);
    }
    int words = sizeof(T) == 8 ? 2 : 1;
    tracked(by_width<T>("copy_gm_to_ubuf_align_b8", "copy_gm_to_ubuf_align_b16", "copy_gm_to_ubuf_align_b32"),
            {dst, src, 0, count, bytes, left * words, right * words, srcGap, dstGap});
}

template <class T>
void store_bytes(T* dst, T* src, uint32_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap)
{
    if constexpr (!HAS_FIXPIPE) {
        if (bytes % 32 && !has_byte_exact_copies("a copy of part of a block")) return;
        return strided("copy_ubuf_to_gm", uint64_t(dst), uint64_t(src), count, bytes / 32, uint64_t(bytes) + dstGap,
                       bytes + 32ull * srcGap);
    }
    tracked(by_width<T>("copy_ubuf_to_gm_align_b8", "copy_ubuf_to_gm_align_b16", "copy_ubuf_to_gm_align_b32"),
            {dst, src, 0, count, bytes, 0, 0, srcGap, dstGap});
}
#endif

template <class T>
ASCEMU_UNWATCHED uint32_t burst_length(uint32_t count, Hardware to, Hardware from)
{
    uint32_t bytes = to == Hardware::BIAS && !IS_950 ? 64 : to == Hardware::FIXBUF ? 128 : 32;
    bool is_vector = to == Hardware::UB || from == Hardware::UB;
    const char* help = HAS_FIXPIPE && is_vector && to != from
                           ? "DataCopyPad moves any number of bytes; or round the count up"
                           : "round the count up, and leave room for the extra elements";
    return whole_units(count, bytes * 8 / BITS<T>, "elements", help, g_coreType != (is_vector ? AIC : AIV));
}

constexpr uint32_t MOST_BURSTS = 4095;

// There is no instruction for this, so each column of fractals is a copy. Those of float are 16 wide too.
template <class T>
void nd2nz_to_ub(T* dst, T* src, const Nd2NzParams& p)
{
    constexpr uint32_t block = 32 / sizeof(T), width = std::is_same_v<T, float> ? 16 : block;
    if (p.dValue % block && HAS_FIXPIPE) on_vector("set_mov_pad_val", {0});
    for (uint32_t matrix = 0; matrix < p.ndNum; ++matrix) {
        for (uint32_t column = 0; column < p.dValue; column += width) {
            uint32_t length = min(width, p.dValue - column), blocks = (length + block - 1) / block;
            uint32_t pitch = max(p.dstNzNStride, width / block);
            for (uint32_t row = 0; row < p.nValue; row += MOST_BURSTS) {
                load_bytes(
                    dst + matrix * p.dstNzMatrixStride + (column / width * p.dstNzC0Stride + row * pitch) * block,
                    src + matrix * p.srcNdMatrixStride + row * p.srcDValue + column, min(MOST_BURSTS, p.nValue - row),
                    length * sizeof(T), (p.srcDValue - length) * sizeof(T), pitch - blocks, 0, blocks * block - length);
            }
        }
    }
}

template <class T>
void copy(Hardware to, T* dst, Hardware from, T* src, const DataCopyParams& p, const DataCopyEnhancedParams& how)
{
    if constexpr (!HAS_FIXPIPE) {
        if (to == Hardware::L0C || from == Hardware::L0C) return move_sums(to, dst, from, src, p, how);
    } else if (how.blockMode != BlockMode::BLOCK_MODE_NORMAL && (to == Hardware::L0C || from == Hardware::L0C)) {
        only_on<ON_310P, ON_910A>("a DataCopy of L0C with DataCopyEnhancedParams",
                                  "its results leave L0C by Fixpipe, and a bias goes through position C2");
        return;
    }
    bursts(to, dst, from, src, p.blockCount, p.blockLen, p.srcStride, p.dstStride);
}

}  // namespace emu

// A count of elements is rounded down to whole bursts, as on the chip.
#define ASCEMU_COPY(Dst, to, Src, from)                                                                            \
    template <class T>                                                                                             \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& p,                                   \
                  const DataCopyEnhancedParams& how = {})                                                          \
    {                                                                                                              \
        emu::copy(to, dst.pointer(), from, src.pointer(), p, how);                                                 \
    }                                                                                                              \
    template <class T>                                                                                             \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count)                                            \
    {                                                                                                              \
        Hardware target = to, source = from;                                                                       \
        uint32_t length = emu::burst_length<PrimT<T>>(count, target, source);                                      \
        emu::bursts(target, dst.pointer(), source, src.pointer(), 1, length, 0, 0);                                \
    }
ASCEMU_COPY(LocalTensor, dst.memory(), GlobalTensor, Hardware::GM)
ASCEMU_COPY(GlobalTensor, Hardware::GM, LocalTensor, src.memory())
ASCEMU_COPY(LocalTensor, dst.memory(), LocalTensor, src.memory())
#undef ASCEMU_COPY

template <class T, class U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& p,
              const DataCopyEnhancedParams& how) requires(!std::is_same_v<T, U>)
{
    using namespace emu;
    if (!only_on<ON_310P, ON_910A>("a converting DataCopy with DataCopyEnhancedParams", "use Fixpipe")) return;
    if (dst.memory() != Hardware::L0C && src.memory() != Hardware::L0C) {
        no_path("a converting DataCopy", src.memory(), dst.memory());
    }
    if constexpr (!HAS_FIXPIPE) move_sums(dst.memory(), dst.pointer(), src.memory(), src.pointer(), p, how);
}

// A bias of half is widened on its way to the bias table.
template <class T, class U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& p)
    requires(!std::is_same_v<T, U>)
{
    static_assert(std::is_same_v<PrimT<T>, float> &&
                      (std::is_same_v<PrimT<U>, half> || emu::IS_950 && std::is_same_v<PrimT<U>, bfloat16_t>),
                  "DataCopy converts only a bias, from half to float, and on the 950 also from bfloat16_t");
    if (dst.memory() != Hardware::BIAS) emu::no_path("a converting DataCopy", src.memory(), dst.memory());
    emu::bursts(dst.memory(), dst.pointer(), src.memory(), src.pointer(), p.blockCount, p.blockLen, p.srcStride,
                p.dstStride, true);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p)
{
    if (dst.memory() == Hardware::UB) return emu::nd2nz_to_ub(dst.pointer(), src.pointer(), p);
    if (dst.memory() != Hardware::L1) emu::no_path("DataCopy", Hardware::GM, dst.memory());
    if (emu::l1_relay) return emu::l1_relay->copy(dst.GetPhyAddr(), src.pointer(), false, sizeof(PrimT<T>), p);
    emu::nd2nz_to_l1(dst.pointer(), src.pointer(), sizeof(PrimT<T>), p);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& p)
{
    if (src.memory() != Hardware::UB || dst.memory() != Hardware::L1) {
        emu::no_path("DataCopy with Nd2NzParams", src.memory(), dst.memory());
    }
    if (!emu::only_on<emu::ON_A2, emu::ON_950>("DataCopy from UB with Nd2NzParams", "copy each strip of 32 bytes")) return;
#if __NPU_ARCH__ == 3510
    if (!emu::l1_relay) return emu::nd2nz_from_ub(dst.pointer(), src.pointer(), p);
#endif
    if (emu::relay_from(Hardware::UB)) emu::l1_relay->copy(dst.GetPhyAddr(), src.pointer(), true, sizeof(PrimT<T>), p);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& p)
{
    if (src.memory() != Hardware::UB) emu::no_path("DataCopy with Nz2NdParamsFull", src.memory(), Hardware::GM);
    constexpr uint32_t size = sizeof(PrimT<T>);
    for (uint32_t matrix = 0; matrix < p.ndNum; ++matrix) {
        for (uint32_t column = 0; column < p.dValue; column += 16) {
            uint32_t length = min(16u, p.dValue - column);
            for (uint32_t row = 0; row < p.nValue; row += emu::MOST_BURSTS) {
                emu::store_bytes(dst.pointer() + matrix * p.dstNdMatrixStride + row * p.dstDStride + column,
                                 src.pointer() + matrix * p.srcNdMatrixStride * 256 + column * p.srcNStride + row * 16,
                                 min(emu::MOST_BURSTS, p.nValue - row), length * size, (16 - length) * size / 32,
                                 (p.dstDStride - length) * size);
            }
        }
    }
}

template <class T, TPosition = TPosition::MAX>
void SetPadValue(T value)
{
    emu::on_vector("set_mov_pad_val", {emu::to_bits(value)});
}

#if __NPU_ARCH__ != 3510
#define ASCEMU_PADDED_COPY(Params, Padding)                                                                        \
    template <class T>                                                                                             \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p, const Padding& pad)   \
    {                                                                                                              \
        if (!emu::has_byte_exact_copies("DataCopyPad")) return;                                                    \
        if (dst.memory() != Hardware::UB) emu::no_path("DataCopyPad", Hardware::GM, dst.memory());                 \
        if (pad.isPad) SetPadValue(pad.paddingValue);                                                              \
        emu::load_bytes(dst.pointer(), src.pointer(), p.blockCount, p.blockLen, p.srcStride, p.dstStride,          \
                        pad.leftPadding, pad.rightPadding);                                                        \
    }                                                                                                              \
    template <class T>                                                                                             \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& p)                       \
    {                                                                                                              \
        if (!emu::has_byte_exact_copies("DataCopyPad")) return;                                                    \
        if (src.memory() != Hardware::UB) emu::no_path("DataCopyPad", src.memory(), Hardware::GM);                 \
        emu::store_bytes(dst.pointer(), src.pointer(), p.blockCount, p.blockLen, p.srcStride, p.dstStride);        \
    }
ASCEMU_PADDED_COPY(DataCopyParams, DataCopyPadParams)
ASCEMU_PADDED_COPY(DataCopyExtParams, DataCopyPadExtParams<PrimT<T>>)
#undef ASCEMU_PADDED_COPY
#endif

#define ASCEMU_RELAYED_COPY(Params)                                                                                \
    template <class T>                                                                                             \
    void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& p, const Nd2NzParams& nz) \
    {                                                                                                              \
        if (src.memory() != Hardware::UB || dst.memory() != Hardware::L1) {                                        \
            emu::no_path("DataCopyPad", src.memory(), dst.memory());                                               \
        }                                                                                                          \
        if (!emu::only_on<emu::ON_A2, emu::ON_950>("DataCopyPad to L1", "use DataCopy")) return;                   \
        if (!emu::relay_from(Hardware::UB)) return;                                                                \
        auto way = (PrimT<T>*)emu::l1_relay->way_out(src.pointer(), p.blockCount * (p.blockLen + p.dstStride));    \
        emu::store_bytes(way, src.pointer(), p.blockCount, p.blockLen, p.srcStride, p.dstStride);                  \
        emu::l1_relay->copy(dst.GetPhyAddr(), way, false, sizeof(PrimT<T>), nz);                                   \
    }
ASCEMU_RELAYED_COPY(DataCopyParams)
ASCEMU_RELAYED_COPY(DataCopyExtParams)
#undef ASCEMU_RELAYED_COPY

}  // namespace AscendC
