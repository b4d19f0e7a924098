// Reductions of each repeat, block or pair, and of whole tensors.
#pragma once
#include "mask.h"

namespace AscendC {

enum class ReduceType : uint8_t { NONE, SUM, MIN, MAX };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

namespace emu {

constexpr const char* by_kind(ReduceType kind, const char* sum, const char* least, const char* most)
{
    return kind == ReduceType::SUM ? sum : kind == ReduceType::MIN ? least : most;
}

inline bool has_order(ReduceOrder order)
{
    if (order == ReduceOrder::ORDER_INDEX_VALUE) return offered<ON_310P>("ORDER_INDEX_VALUE");
    if (order == ReduceOrder::ORDER_ONLY_VALUE) return offered<ON_310B>("ORDER_ONLY_VALUE");
    return order == ReduceOrder::ORDER_VALUE_INDEX || offered("ORDER_ONLY_INDEX");
}

}  // namespace emu

template <ReduceType KIND, class T, class U, bool SETS_MASK = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Mask mask, int32_t repeat,
                  int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    using namespace emu;
    constexpr bool is_sum = KIND == ReduceType::SUM;
    if (!is_sum && !has_order(order)) return;
    if (is_sum && sizeof(PrimT<U>) == 4 && !offered<ON_310P, ON_310B>("a sum of floats")) return;
    mask.set(SETS_MASK, LANES<U>);
    // The older chips have no operand after the strides, or else two more before the order.
    Arg last[3];
    if (is_sum ? !IS_COUPLED : !IS<ON_910A, ON_310P>) last[0] = is_sum ? 0 : int(order);
    if (!is_sum && IS<ON_310P>) last[0] = last[1] = 0, last[2] = int(order);
    tracked(by_kind(KIND, "vcadd", "vcmin", "vcmax"), {dst.pointer(), src.pointer(), repeat, dstRepStride,
                                                       srcBlkStride, srcRepStride, last[0], last[1], last[2]});
}

template <ReduceType KIND, class T, class U, bool SETS_MASK = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Mask mask, int32_t repeat,
                     int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    mask.set(SETS_MASK, emu::LANES<U>);
    emu::tracked(emu::by_kind(KIND, "vcgadd", "vcgmin", "vcgmax"),
                 {dst.pointer(), src.pointer(), repeat, dstRepStride, srcBlkStride, srcRepStride});
}

template <ReduceType KIND, class T, class U, bool SETS_MASK = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, emu::Mask mask, int32_t repeat,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    static_assert(KIND == ReduceType::SUM, "pairs can only be summed");
    mask.set(SETS_MASK, emu::LANES<U>);
    emu::tracked("vcpadd", {dst.pointer(), src.pointer(), repeat, dstRepStride, srcBlkStride, srcRepStride});
}

// The older names. Those for blocks and pairs take the repeat count before the mask.
#define ASCEMU_WHOLE(Name, KIND)                                                                                      \
    template <class T, bool SETS_MASK = true>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, emu::Mask mask, int32_t repeat, int32_t dstRep,   \
              int32_t srcBlk, int32_t srcRep, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)                     \
    {                                                                                                                 \
        ReduceRepeat<ReduceType::KIND, T, T, SETS_MASK>(dst, src, mask, repeat, dstRep, srcBlk, srcRep, order);       \
    }
#define ASCEMU_PARTS(Name, Newer, KIND)                                                                               \
    template <class T, bool SETS_MASK = true>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, emu::Mask mask, int32_t dstRep,   \
              int32_t srcBlk, int32_t srcRep)                                                                         \
    {                                                                                                                 \
        Newer<ReduceType::KIND, T, T, SETS_MASK>(dst, src, mask, repeat, dstRep, srcBlk, srcRep);                     \
    }
ASCEMU_WHOLE(WholeReduceSum, SUM)
ASCEMU_WHOLE(WholeReduceMax, MAX)
ASCEMU_WHOLE(WholeReduceMin, MIN)
ASCEMU_PARTS(BlockReduceSum, ReduceDataBlock, SUM)
ASCEMU_PARTS(BlockReduceMax, ReduceDataBlock, MAX)
ASCEMU_PARTS(BlockReduceMin, ReduceDataBlock, MIN)
ASCEMU_PARTS(PairReduceSum, ReducePairElem, SUM)
#undef ASCEMU_WHOLE
#undef ASCEMU_PARTS

template <class T, bool SETS_MASK = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeat, int32_t mask, int32_t,
                     int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride)
{
    WholeReduceSum<T, SETS_MASK>(dst, src, mask, repeat, dstRepStride, srcBlkStride, srcRepStride);
}

template <class T = int64_t>
T GetReduceRepeatSumSpr()
{
    return emu::from_bits<T>(emu::ask_vector("get_acc_val"));
}

template <class T = int64_t>
T GetAccVal()
{
    return GetReduceRepeatSumSpr<T>();
}

// The index comes as the bits of a T.
template <class T>
void GetReduceRepeatMaxMinSpr(T& value, T& index)
{
    if (emu::IS_COUPLED && !emu::only_on<emu::ON_A2>("the index of the best value", "no register keeps it")) return;
    uint64_t word = emu::ask_vector("get_max_min_cnt");
    value = emu::from_bits<T>(word);
    index = emu::from_bits<T>(word >> 32);
}

template <class T>
void GetReduceMaxMinCount(T& value, T& index)
{
    GetReduceRepeatMaxMinSpr(value, index);
}

namespace emu {

// One result for each repeat, side by side, of any number of repeats. A sum takes one element, an extreme two.
template <ReduceType KIND, class T>
void each_repeat(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint32_t repeats, uint32_t stride = 8)
{
    for (uint32_t done = 0; done < repeats; done += 255) {
        ReduceRepeat<KIND>(dst[done * (KIND == ReduceType::SUM ? 1 : 2)], src[done * stride * PER_BLOCK<T>], mask,
                           min(255u, repeats - done), 1, 1, stride);
    }
}

// To the vendor's compiler a reduction is one vector call, so its scalar accesses get no automatic ordering.
template <class T>
PrimT<T>* element(const LocalTensor<T>& tensor, uint32_t index)
{
    return ascemu::ub_cast<PrimT<T>*>(tensor.GetPhyAddr(index));
}

template <class T>
PrimT<T> peek(const LocalTensor<T>& tensor, uint32_t index)
{
    return g_coreType != AIC ? ascemu::load(element(tensor, index)) : PrimT<T>();
}

template <class T>
struct Extreme {
    PrimT<T> value;
    uint32_t index;
};

// Each level of a tree holds a value and a lane for each repeat of the level below. They overwrite each other unless
// the index is wanted, which is read off them from the root down.
template <ReduceType KIND, class T>
Extreme<T> extreme(const LocalTensor<T>& src, const LocalTensor<T>& work, Mask mask, uint32_t repeats, uint32_t stride,
                   bool wants_index)
{
    constexpr uint32_t fan = LANES<T> / 2;
    auto values = [](uint32_t pairs) {
        Mask both(2 * pairs);
        return Mask(both.low & FULL_MASK / 3, both.high & FULL_MASK / 3);
    };
    uint32_t starts[8] = {}, level = 0;
    each_repeat<KIND>(work, src, mask, repeats, stride);
    for (uint32_t pairs = repeats; pairs > 1; pairs = (pairs + fan - 1) / fan) {
        uint32_t from = starts[level], whole = pairs / fan, blocks = (2 * pairs + PER_BLOCK<T> - 1) / PER_BLOCK<T>;
        uint32_t to = starts[++level] = wants_index ? from + blocks * PER_BLOCK<T> : 0;
        barrier(PIPE_V);
        each_repeat<KIND>(work[to], work[from], values(fan), whole);
        if (whole && pairs % fan) barrier(PIPE_V);
        each_repeat<KIND>(work[to + 2 * whole], work[from + whole * LANES<T>], values(pairs % fan), pairs % fan > 0);
    }
    order(HardEvent::V_S);
    Extreme<T> found{peek(work, starts[level]), 0};
    if (!wants_index) return found;
    auto lane = [&] { return to_bits(peek(work, starts[level] + 2 * found.index + 1)); };
    for (; level; --level) found.index = found.index * fan + lane() / 2;
    found.index = found.index * stride * PER_BLOCK<T> + lane();
    return found;
}

// The ragged end is searched apart. A NaN wins, and of equal values the first.
template <ReduceType KIND, class T>
Extreme<T> extreme(const LocalTensor<T>& src, const LocalTensor<T>& work, uint32_t count, bool wants_index)
{
    uint32_t whole = count / LANES<T> * LANES<T>;
    Extreme<T> body = extreme<KIND>(src, work, LANES<T>, count / LANES<T>, 8, wants_index);
    if (whole == count) return body;
    order(HardEvent::S_V);
    Extreme<T> tail = extreme<KIND>(src[whole], work, count - whole, 1, 8, wants_index);
    tail.index += whole;
    bool stays = KIND == ReduceType::MAX ? body.value >= tail.value : body.value <= tail.value;
    return stays || body.value != body.value ? body : tail;
}

template <class T>
void deliver(const LocalTensor<T>& dst, Extreme<T> found, bool wants_index)
{
    if ASCEND_IS_AIC return;
    ascemu::store(element(dst, 0), found.value);
    if (wants_index) ascemu::store(element(dst, 1), from_bits<PrimT<T>>(found.index));
    order(HardEvent::S_V), order(HardEvent::S_MTE3);
}

}  // namespace emu

// With an index, one repeat is one instruction and no flag follows it. All other ways end in scalar code.
#define ASCEMU_EXTREME(Name, KIND)                                                                                    \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t count,        \
              bool wantsIndex = false)                                                                                \
    {                                                                                                                 \
        if (count <= emu::LANES<T>) return Name(dst, src, work, count, 1, 8, wantsIndex);                             \
        emu::deliver(dst, emu::extreme<KIND>(src, work, count, wantsIndex), wantsIndex);                              \
    }                                                                                                                 \
    template <class T>                                                                                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, emu::Mask mask,       \
              int32_t repeat, int32_t srcRepStride, bool wantsIndex = false)                                          \
    {                                                                                                                 \
        if (!repeat || !(mask.low | mask.high)) return;                                                               \
        if (wantsIndex && repeat == 1) return ReduceRepeat<KIND>(dst, src, mask, 1, 1, 1, srcRepStride);              \
        emu::deliver(dst, emu::extreme<KIND>(src, work, mask, repeat, srcRepStride, wantsIndex), wantsIndex);         \
    }
ASCEMU_EXTREME(ReduceMax, ReduceType::MAX)
ASCEMU_EXTREME(ReduceMin, ReduceType::MIN)
#undef ASCEMU_EXTREME

// The two forms of ReduceSum add in different orders, as the vendor documents: this one repeat after repeat.
// A coupled chip cannot, and adds the ragged end to the tree of the whole repeats.
template <class T, bool SETS_MASK = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t count)
{
    if (!count) return;
    if constexpr (emu::IS_COUPLED) {
        uint32_t repeats = max(count / emu::LANES<T>, 1u), whole = repeats * emu::LANES<T>;
        ReduceSum(dst, src, work, min(count, emu::LANES<T>), repeats, 8);
        emu::order(HardEvent::V_S);
        if (count <= whole) return;
        float body = emu::peek(dst, 0);
        emu::order(HardEvent::S_V);
        ReduceSum(dst, src[whole], work, count - whole, 1, 8);
        return emu::deliver(dst, {PrimT<T>(body + float(emu::peek(dst, 0))), 0}, false);
    }
    emu::Counted counted(count, SETS_MASK);
    emu::tracked("vcadd", {dst.pointer(), src.pointer(), 1, 1, 1, 8, 1});
    emu::order(HardEvent::V_S);
    emu::deliver(dst, {GetAccVal<PrimT<T>>(), 0}, false);
}

// And this one as a tree. One of three levels or more ends in a vector instruction, and no flag follows it.
template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, emu::Mask mask,
               int32_t repeat, int32_t srcRepStride)
{
    if (!repeat || !(mask.low | mask.high)) return;
    emu::each_repeat<ReduceType::SUM>(work, src, mask, repeat, srcRepStride);
    for (uint32_t sums = repeat; sums > 1; sums = (sums + emu::LANES<T> - 1) / emu::LANES<T>) {
        emu::barrier(PIPE_V);
        bool is_root = sums < repeat && sums <= emu::LANES<T>;
        for (emu::Parts parts(sums, emu::LANES<T>); parts.next();) {
            if (parts.first) emu::barrier(PIPE_V);
            WholeReduceSum<T, false>(is_root ? dst : work[parts.first / emu::LANES<T>], parts.of(work), 0, parts.repeat,
                                     1, 1, 8);
        }
        if (is_root) return;
    }
    emu::order(HardEvent::V_S);
    emu::deliver(dst, {emu::peek(work, 0), 0}, false);
}

}  // namespace AscendC
