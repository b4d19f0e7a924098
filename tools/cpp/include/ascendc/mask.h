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

    ASCEMU_UNWATCHED constexpr UnaryRepeatParams() {}
    ASCEMU_UNWATCHED constexpr UnaryRepeatParams(int64_t dstBlkStride, int64_t srcBlkStride, int64_t dstRepStride,
                                                 int64_t srcRepStride, bool halfBlock = false)
        : ASCEMU_FIELD(dstBlkStride), ASCEMU_FIELD(srcBlkStride), ASCEMU_FIELD(dstRepStride),
          ASCEMU_FIELD(srcRepStride), halfBlock(halfBlock) {}
};

struct BinaryRepeatParams {
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, dstRepStride = 8, src0RepStride = 8,
            src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
    uint32_t blockNumber = 8;

    ASCEMU_UNWATCHED constexpr BinaryRepeatParams() {}
    ASCEMU_UNWATCHED constexpr BinaryRepeatParams(int64_t dstBlkStride, int64_t src0BlkStride, int64_t src1BlkStride,
                                                  int64_t dstRepStride, int64_t src0RepStride, int64_t src1RepStride)
        : ASCEMU_FIELD(dstBlkStride), ASCEMU_FIELD(src0BlkStride), ASCEMU_FIELD(src1BlkStride),
          ASCEMU_FIELD(dstRepStride), ASCEMU_FIELD(src0RepStride), ASCEMU_FIELD(src1RepStride) {}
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
    uint64_t low, high, count = 0;

    template <class N>
    Mask(N count) requires std::is_convertible_v<N, uint64_t>
        : low(ones(count)), high(count > 64 ? ones(count - 64) : 0), count(count)
    {
    }
    Mask(const uint64_t* words) : low(words[0]), high(words[1]) {}
    Mask(uint64_t low, uint64_t high) : low(low), high(high) {}

    static uint64_t ones(uint64_t count) { return count >= 64 ? FULL_MASK : (1ull << count) - 1; }
    bool has(uint32_t lane) const { return (lane < 64 ? low : high) >> lane % 64 & 1; }
    void check(uint32_t lanes) const
    {
        if (count <= lanes || g_coreType == AIC) return;
        ascemu::report({.code = "suspicious-operand", .help = "use more repeats, or the form that takes a count"},
                       "the mask is %lu, but a repeat has %u elements of this type, so each leaves out %lu", count,
                       lanes, count - lanes);
    }
    // It stays set after the call.
    void set(bool wanted = true, uint32_t lanes = 256) const
    {
        if (!wanted) return;
        check(lanes);
        on_vector("set_vector_mask", {high, low});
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

// The instructions of a call that takes a count: one in counter mode. The 910A has no such mode, so there they are
// whole repeats and then a masked one, whose mask stays set.
class Parts {
public:
    uint32_t first = 0, repeat = 0;

    // The two chips whose count is no mask cannot be told to keep the mask that there is.
    ASCEMU_UNWATCHED Parts(uint32_t count, uint32_t lanes, bool sets_mask = true)
        : counted(count, !IS<ON_910A> && (sets_mask || IS<ON_310B>)), count(count), lanes(lanes) {}
    ASCEMU_UNWATCHED bool next()
    {
        if constexpr (!IS<ON_910A>) return !repeat++;
        first += repeat * lanes;
        if (first >= count) return false;
        repeat = max(1u, min(255u, (count - first) / lanes));
        Mask(min(lanes, count - first)).set();
        return true;
    }
    template <class T>
    ASCEMU_UNWATCHED decltype(auto) of(const LocalTensor<T>& tensor) const
    {
        if constexpr (IS<ON_910A>) return tensor[first];
        else return tensor;
    }

private:
    Counted counted;
    uint32_t count, lanes;
};

// For a call that the vendor's API pages give to A2 and the 950, and to these of the coupled chips.
template <Chip... COUPLED>
ASCEMU_UNWATCHED bool offered(const char* call)
{
    return only_on<ON_A2, ON_950, COUPLED...>(call, "the vendor's API does not offer it there");
}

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

// By the buffers of the kernel's TPipe.
inline uint32_t taken_of(Hardware memory);

template <class T>
LocalTensor<T> scratch()
{
    if constexpr (IS_COUPLED) {
        if (uint32_t end = taken_of(Hardware::UB); end > TMP_UB_OFFSET) {
            ascemu::report({.code = "suspicious-operand", .help = "leave the last 8 KiB of UB free"},
                           "this call overwrites UB from byte %u on, but the TPipe's buffers reach byte %u",
                           TMP_UB_OFFSET, end - 1);
        }
    }
    return {TPosition::VECCALC, TMP_UB_OFFSET, TMP_UB_SIZE / sizeof(T)};
}

// A scalar operand converts to the tensor's element type.
template <class T>
using Scalar = std::type_identity_t<PrimT<T>>;

// The vendor's calls deduce one type from the tensor and the scalar, unless they are given template arguments.
// This declares an overload that wins when that would fail. Its leading pack rules out a call that names a type.
#define ASCEMU_REFUSE_OTHER_SCALAR(Name, ...)                                                                        \
    template <int&..., class T, class U = T, class S>                                                                \
    void Name(__VA_ARGS__) requires(!std::is_same_v<S, PrimT<T>> && std::is_convertible_v<S, PrimT<T>>)              \
    {                                                                                                                \
        static_assert(std::is_same_v<S, PrimT<T>>,                                                                   \
                      "the scalar of " #Name " must have the tensor's element type, as in 0.5f or half(2); the "     \
                      "device's compiler does not convert it");                                                      \
    }

}  // namespace emu

template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low)
{
    emu::Mask(low, high).set();
}

template <class T, MaskMode MODE = MaskMode::NORMAL>
void SetVectorMask(int32_t count)
{
    (MODE == MaskMode::COUNTER ? emu::Mask(count, 0) : emu::Mask(count)).set(true, max(emu::LANES<T>, 128u));
}

}  // namespace AscendC
