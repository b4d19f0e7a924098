// Runs a formula of values.h over whole tensors, in pieces that fit the scratch.
//
// A rehearsal finds how many slots the formula needs, and in which one its result ends. Where it can, the destination
// itself serves as that slot. Halves are widened to floats on the way in, and rounded once on the way out.
#pragma once
#include "library/kernel/offered.h"
#include "library/kernel/overlaps.h"
#include "library/kernel/values.h"
#include "library/structs/elementwise_scratch.h"

namespace AscendC::emu {

// The arguments that end a call, of which either may be left out.
struct Extent {
    static constexpr int64_t ALL = -1;

    Scratch scratch;
    int64_t count = ALL;

    Extent() {}
    Extent(uint32_t count) : count(count) {}
    Extent(const LocalTensor<uint8_t>& given) : scratch(given) {}
    Extent(const LocalTensor<uint8_t>& given, uint32_t count) : scratch(given), count(count) {}
};

struct Elementwise {
    const char* name;
    ScratchNeed need;
    // The vendor forbids nearly every call to work in place. We let it pass where the formula reads its source once.
    bool works_in_place = false;
    bool spoils_source = false;
};

// Whether the destination is one of the sources. It reports what the vendor forbids.
inline bool is_in_place(const Elementwise& call, Span dst, std::initializer_list<Span> sources)
{
    for (Span source : sources) {
        if (!dst.meets(source)) continue;
        bool is_ruined = dst.start != source.start || !call.need.least;
        if (dst.start != source.start || !call.works_in_place) report_in_place(call.name, is_ruined);
        return true;
    }
    return false;
}

namespace formulas {

// A tensor or a scalar that a formula takes.
template <class T>
struct Source {
    Bytes rest;
    bool is_scalar = false;
    T scalar{};

    template <class U>
    Source(const LocalTensor<U>& tensor) : rest(tensor.address_) {}
    Source(T scalar) : is_scalar(true), scalar(scalar) {}

    Span span(uint32_t count) const { return is_scalar ? Span() : Span(rest, count * sizeof(T)); }

    template <class Wide>
    Values<Wide> piece(Slots& slots) const
    {
        if (is_scalar) return filled(slots, Wide(scalar));
        Values<T> values(slots, rest);
        if constexpr (std::is_same_v<T, Wide>) return values;
        else return of_one<float>(std::is_same_v<T, half> ? "vconv_f162f32" : "vconv_bf162f32", values);
    }
};

template <class T, class Wide>
void store(const Bytes& dst, const Values<Wide>& result)
{
    is_due(*result.slots);
    if constexpr (!std::is_same_v<T, Wide>) {
        const char* mnemonic = std::is_same_v<T, half> ? "vconv_f322f16r" : "vconv_f322bf16r";
        unary(mnemonic, (T*)dst.pointer(), result.pointer(), 1, DENSE_UNARY<T, Wide>);
    } else {
        with_scalar("vmuls", (T*)dst.pointer(), result.pointer(), T(1), 1, {});
    }
}

// Gives the slots their memory, but for the one that the destination stands in for. Returns the elements in a piece.
inline uint32_t share_out(Slots& slots, int direct, Scratch& scratch, uint32_t count, uint32_t slot_bytes,
                          uint32_t per_block)
{
    uint32_t shares = slots.peak - (direct != Slots::NONE);
    if (!shares) return count;
    uint32_t piece = scratch.size() / shares / slot_bytes / per_block * per_block;
    require(piece, "a formula's slots must fit the least scratch of its call");
    if (piece > 64 && piece < count) piece -= piece % 64;
    piece = min(piece, count);
    for (int slot = 0; slot < slots.peak; ++slot) {
        if (slot != direct) slots.memory[slot] = scratch.take<uint8_t>(piece * slot_bytes);
    }
    return piece;
}

// The formula takes Values<Wide>, one for each source.
template <class Wide, class T, class... Sources>
void run_as(const Elementwise& call, const LocalTensor<T>& dst, Extent extent, auto formula, Sources... sources)
{
    using Element = PrimT<T>;
    if (g_coreType == AIC) return;
    require_offered(call.name);
    uint32_t count = extent.count;
    if (extent.count == Extent::ALL) {
        ((count = sources.is_scalar ? count : min(count, sources.rest.GetSize() / sizeof(Element))), ...);
    }
    if (!count) return;

    Span spans[] = {sources.span(count)...};
    Slots slots;
    auto evaluate = [&] { return formula(sources.template piece<Wide>(slots)...); };
    int result = evaluate().slot;
    bool in_place = is_in_place(call, {dst, count}, {sources.span(count)...});
    // In place, the result waits in scratch, if the call has any and a later instruction may read the source.
    bool is_direct = !in_place || !call.need.least || (call.works_in_place && slots.peak == 1);
    is_direct = is_direct && std::is_same_v<Element, Wide>;
    int direct = is_direct ? result : Slots::NONE;
    if (slots.peak > is_direct && !extent.scratch.holds(call.need.least, call.name)) return;

    // The vendor promises to leave alone what lies past the most that the query names.
    Scratch& scratch = extent.scratch;
    if (!scratch.is_free_ub()) scratch.keep_to(call.need.most(count * sizeof(Element)));
    uint32_t start = scratch.address();
    uint32_t piece = share_out(slots, direct, scratch, count, sizeof(Wide), PER_BLOCK<T>);
    check_apart(call.name, {start, scratch.address() - start}, {{dst, count}, sources.span(count)...});

    slots.is_rehearsal = false;
    Bytes rest(dst.address_);
    Counted counted(piece);
    for (uint32_t done = 0; done < count; done += piece) {
        if (count - done < piece) on_vector("set_vector_mask", {0, count - done});
        if (is_direct) slots.memory[direct] = rest;
        Values<Wide> values = evaluate();
        if (!is_direct) store<Element>(rest, values);
        rest = rest[piece * sizeof(Element)];
        ((sources.rest = sources.rest[piece * sizeof(Element)]), ...);
    }
    // The caller cannot know that the next call shares the free part of UB with this one.
    if (scratch.is_free_ub() && scratch.address() != start) barrier(PIPE_V);
    if (call.spoils_source && !in_place) spoil(spans[0]);
}

template <class T>
constexpr void require_floats()
{
    static_assert(SupportType<PrimT<T>, half, float>(), "on A2 this call takes tensors of half or float");
}

// For a formula of Floats.
template <class T>
void run(const Elementwise& call, const LocalTensor<T>& dst, const Extent& extent, auto formula, const auto&... sources)
{
    require_floats<T>();
    run_as<float>(call, dst, extent, formula, Source<PrimT<T>>(sources)...);
}

// For a call without scratch, which has no room to widen halves.
template <class T>
void run_narrow(const Elementwise& call, const LocalTensor<T>& dst, const Extent& extent, auto formula,
                const LocalTensor<T>& src)
{
    require_floats<T>();
    run_as<PrimT<T>>(call, dst, extent, formula, Source<PrimT<T>>(src));
}

}  // namespace formulas
}  // namespace AscendC::emu

// Defines a call with and without scratch, and with and without a count. The template's parameters after T, and the
// call's between `dst` and those two, come in brackets. The rest is its body, which sees `extent` and T's size `bytes`.
// The signatures are exactly the vendor's, so that a program's own function of the same name wins where it would there.
#define ASCEMU_CALL(Name, options, parameters, ...)                                                               \
    ASCEMU_FORM(Name, options, parameters, (), (), __VA_ARGS__)                                                   \
    ASCEMU_FORM(Name, options, parameters, (, uint32_t count), (count), __VA_ARGS__)                              \
    ASCEMU_FORM(Name, options, parameters, (, const LocalTensor<uint8_t>& given), (given), __VA_ARGS__)           \
    ASCEMU_FORM(Name, options, parameters, (, const LocalTensor<uint8_t>& given, uint32_t count), (given, count), \
                __VA_ARGS__)
#define ASCEMU_UNPACK(...) __VA_ARGS__
#define ASCEMU_FORM(Name, options, parameters, last, passed, ...)                     \
    template <class T, ASCEMU_UNPACK options>                                         \
    void Name(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters ASCEMU_UNPACK last) \
    {                                                                                 \
        constexpr uint32_t bytes = sizeof(PrimT<T>);                                  \
        emu::Extent extent = emu::Extent passed;                                      \
        __VA_ARGS__;                                                                  \
    }

// The common kinds. REUSES is the vendor's isReuseSource.
#define ASCEMU_OF_ONE_TENSOR(Name, options, formula, ...)   \
    ASCEMU_CALL(Name, options, (const LocalTensor<T>& src), \
                emu::formulas::run({.name = #Name, __VA_ARGS__}, dst, extent, emu::formulas::formula, src))
#define ASCEMU_ELEMENTWISE(Name, formula, ...) \
    ASCEMU_OF_ONE_TENSOR(Name, (bool = false), formula, .need = emu::needs::Name(bytes), __VA_ARGS__)
#define ASCEMU_ELEMENTWISE_REUSING(Name, formula)                                             \
    ASCEMU_OF_ONE_TENSOR(Name, (bool REUSES = false), formula,                                \
                         .need = emu::needs::reusing(emu::needs::Name(bytes), bytes, REUSES), \
                         .spoils_source = REUSES && bytes == 4)
#define ASCEMU_OF_TWO_TENSORS(Name, ...) \
    ASCEMU_CALL(Name, (bool = false), (const LocalTensor<T>& src0, const LocalTensor<T>& src1), __VA_ARGS__)
