// The vector mask, and the strides and operand orders that vector calls share.
#pragma once
#include "events.h"
#include "tensor.h"

namespace AscendC {

struct UnaryRepeatParams {
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    bool halfBlock = false, repeatStrideMode = false, strideSizeMode = false;
    uint32_t blockNumber = 8;
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, dstRepStride = 8, src0RepStride = 8,
            src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
    uint32_t blockNumber = 8;
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { emu::issue("set_mask_count"); }
inline void SetMaskNorm() { emu::issue("set_mask_norm"); }
inline void ResetMask() { emu::on_vector("set_vector_mask", {FULL_MASK, FULL_MASK}); }

namespace emu {

template <class T>
constexpr uint32_t LANES = 256 / sizeof(PrimT<T>);
template <class T>
constexpr uint32_t PER_BLOCK = 32 / sizeof(PrimT<T>);

// Either spelling of a mask: a count of leading lanes, or two words of bits with the low one first.
struct Mask {
    uint64_t low, high;

    template <class N>
    Mask(N count) requires std::is_convertible_v<N, uint64_t>
        : low(ones(count)), high(count > 64 ? ones(count - 64) : 0)
    {
    }
    Mask(const uint64_t* words) : low(words[0]), high(words[1]) {}
    Mask(uint64_t low, uint64_t high) : low(low), high(high) {}

    static uint64_t ones(uint64_t count) { return count >= 64 ? FULL_MASK : (1ull << count) - 1; }
    bool has(uint32_t lane) const { return (lane < 64 ? low : high) >> lane % 64 & 1; }
    // It stays set after the call.
    void set(bool wanted = true) const
    {
        if (wanted) on_vector("set_vector_mask", {high, low});
    }
};

// While one lives, vector instructions work on a count of elements.
class Counted {
public:
    explicit Counted(uint64_t count, bool wanted = true) : wanted(wanted)
    {
        if (!wanted) return;
        on_vector("set_mask_count");
        on_vector("set_vector_mask", {0, count});
    }
    ~Counted()
    {
        if (!wanted) return;
        on_vector("set_mask_norm");
        ResetMask();
    }

private:
    bool wanted;
};

// The strides of contiguous operands, with a T for each result and a U for each source.
template <class T, class U>
constexpr UnaryRepeatParams DENSE_UNARY = {1, 1, SPAN<PrimT<T>, PrimT<U>>, SPAN<PrimT<U>, PrimT<T>>};
template <class T, class U>
constexpr BinaryRepeatParams DENSE_BINARY = {
    1, 1, 1, SPAN<PrimT<T>, PrimT<U>>, SPAN<PrimT<U>, PrimT<T>>, SPAN<PrimT<U>, PrimT<T>>};

// A repeat count is wider here than in the vendor's prototypes, so that one of 256 is reported as it is cut to 0.
inline void unary(const char* mnemonic, Arg dst, Arg src, int64_t repeat, const UnaryRepeatParams& p)
{
    tracked(mnemonic, {dst, src, repeat, p.dstBlkStride, p.srcBlkStride, p.dstRepStride, p.srcRepStride});
}

inline void with_scalar(const char* mnemonic, Arg dst, Arg src, Arg scalar, int64_t repeat, const UnaryRepeatParams& p,
                        Arg last = {})
{
    tracked(mnemonic, {dst, src, scalar, repeat, p.dstBlkStride, p.srcBlkStride, p.dstRepStride, p.srcRepStride, last});
}

inline void binary(const char* mnemonic, Arg dst, Arg src0, Arg src1, int64_t repeat, const BinaryRepeatParams& p,
                   Arg last = {})
{
    tracked(mnemonic, {dst, src0, src1, repeat, p.dstBlkStride, p.src0BlkStride, p.src1BlkStride, p.dstRepStride,
                       p.src0RepStride, p.src1RepStride, last});
}

template <class T>
LocalTensor<T> scratch()
{
    return {TPosition::VECCALC, TMP_UB_OFFSET, TMP_UB_SIZE / sizeof(T)};
}

// A scalar operand converts to the tensor's element type.
template <class T>
using Scalar = std::type_identity_t<PrimT<T>>;

// After scalar code inside a call has stored its results.
inline void hand_over() { order(HardEvent::S_V), order(HardEvent::S_MTE3); }

}  // namespace emu

template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low)
{
    emu::Mask(low, high).set();
}

template <class T, MaskMode MODE = MaskMode::NORMAL>
void SetVectorMask(int32_t count)
{
    (MODE == MaskMode::COUNTER ? emu::Mask(count, 0) : emu::Mask(count)).set();
}

}  // namespace AscendC
