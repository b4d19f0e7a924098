// From int8_t or int4b_t. The source is first converted to halves in the destination, whatever its type.
// Provides: AscendAntiQuant AntiQuantShapeInfo
#pragma once
#include "library/kernel/factors.h"

namespace AscendC {

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

namespace emu::rows {

// (x + offset) * scale, where `x` holds halves. If `room` has any floats, the result is to be in bfloat16_t.
inline void rescale(const Tile& x, const Tile& room, const Factor& offset, const Factor& scale)
{
    Tile work = room.rows ? room.shaped(x.rows, x.columns, room.pitch) : x, result = x;
    copy(work, x);
    offset.add_to(work, work);
    scale.multiply(work, work);
    result.start.tag = ascemu::tag_of<bfloat16_t*>();
    if (room.rows) apply("vconv_f322bf16r", result, work);
}

// Each group of rows has a factor for each column.
inline void rescale_columns(Call& call, const Tile& x, bool widens, Factor offset, Factor scale, uint32_t groups)
{
    uint32_t height = x.rows / groups, bytes = widens ? call.fit(1) : ~0u;
    Patches plan(height, x.columns, bytes, 4, 8 * scale.is_tensor());
    Tile room = widens ? call.take(plan.height, plan.width) : Tile(), converted[2] = {x, x};
    if (widens && scale.is_tensor()) converted[0] = call.take(1, plan.width), converted[1] = call.take(1, plan.width);
    for (uint32_t group = 0; group < groups; ++group) {
        for (Patches patches = plan; patches.next();) {
            Factor offsets = offset.in(patches, x.columns, converted[0]);
            Factor scales = scale.in(patches, x.columns, converted[1]);
            rescale(patches.of(x.cut(ROW, group * height, height)), room, offsets, scales);
        }
        offset.values.start = offset.values.at(0, x.columns), scale.values.start = scale.values.at(0, x.columns);
    }
}

// Each row has a factor of its own, which is spread over a block. They are prepared for a batch of rows at a time.
inline void rescale_rows(Call& call, const Tile& x, bool widens, Factor offset, Factor scale)
{
    uint32_t batch = max(call.fit(widens ? 320 : 64) / 16, 1u) * 16;
    Tile converted = widens ? call.take(1, batch) : x;
    Tile blocks[] = {call.take_like(converted, batch, converted.per_block()),
                     call.take_like(converted, batch, converted.per_block())};
    Patches plan(batch, x.columns, widens ? call.fit(1) : ~0u, 4);
    Tile room = widens ? call.take(plan.height, plan.width) : Tile();
    for (uint32_t first = 0; first < x.rows; first += batch) {
        Tile part = x.cut(ROW, first, batch);
        Factor factors[] = {offset, scale};
        for (int i = 0; i < 2; ++i) {
            if (!factors[i].is_given) continue;
            Tile values = factors[i].values.shaped(1, x.rows).cut(COLUMN, first, batch);
            values = factors[i].from(values, converted).values;
            Call::step();
            ResetMask();
            tracked("vbrcb", {blocks[i].start, values.start, 1, 8, DivCeil(part.rows, 8)});
        }
        for (Patches patches(part.rows, x.columns, plan.height * plan.width, 1); patches.next();) {
            for (int i = 0; i < 2; ++i) {
                if (factors[i].is_given) factors[i].values = patches.of_rows(blocks[i].cut(ROW, 0, part.rows));
            }
            rescale(patches.of(part), room, factors[0], factors[1]);
        }
    }
}

// How many groups share out the axis of length k: by `info`, or else a tensor's ShapeInfo, or else its size.
template <bool IS_TRANSPOSED>
uint32_t groups_of(const auto& offset, const auto& scale, const AntiQuantShapeInfo& info, uint32_t channels)
{
    uint32_t stated = IS_TRANSPOSED ? max(info.offsetWidth, info.scaleWidth) : max(info.offsetHeight, info.scaleHeight);
    if (stated) return stated;
    for (ShapeInfo shape : {offset.GetShapeInfo(), scale.GetShapeInfo()}) {
        if (shape.shapeDim == 2) return shape.shape[IS_TRANSPOSED];
    }
    return scale.GetSize() / max(channels, 1u);
}

template <class T, class U>
void antiquantize(const LocalTensor<T>& dst, const LocalTensor<U>& src, Factor offset, Factor scale, Scratch scratch,
                  bool is_transposed, uint32_t k, uint32_t groups)
{
    static_assert(SupportType<U, int8_t, int4b_t>() && SupportType<T, half, bfloat16_t>(),
                  "on A2, AscendAntiQuant turns int8_t or int4b_t into half or bfloat16_t");
    constexpr bool widens = std::is_same_v<T, bfloat16_t>;
    uint32_t count = src.GetSize();
    LocalTensor<half> halves = dst.template ReinterpretCast<half>();
    Tile x(halves, 1, count);
    needs::Range range = needs::AntiQuantByScalars(count);
    if (scale.is_tensor()) {
        require(k && groups && count % k == 0 && k % groups == 0,
                "AscendAntiQuant's k must divide the size of src, and the number of groups must divide k",
                "src has %u elements, k is %u, and there are %u groups", count, k, groups);
        x = is_transposed ? x.shaped(count / k * groups, k / groups) : x.shaped(k, count / k);
        require(x.columns % 16 == 0, "AscendAntiQuant's rows and groups must be whole blocks of 32 bytes");
        range = is_transposed ? needs::AntiQuantByRows : needs::AntiQuantByColumns(k, x.columns);
    }
    bool by_rows = is_transposed && scale.is_tensor();
    // The vendor may give a result in half no scratch at all. Then the end of UB serves, as it does for Select.
    bool borrows = !widens && by_rows && scratch.size() < range.least;
    if (borrows) scratch = emu::scratch<uint8_t>();
    if (!widens && !by_rows) range = {};
    Span in(src, count), out(dst, count);
    if (!count || !reserve("AscendAntiQuant", scratch, range, {in, out})) return;
    if (in.meets(out)) report_in_place("AscendAntiQuant", true);
    Call call("AscendAntiQuant", scratch);
    Call::step();
    Cast(halves, src, RoundMode::CAST_NONE, count);
    if (by_rows) rescale_rows(call, x, widens, offset, scale);
    else rescale_columns(call, x, widens, offset, scale, groups);
    if (borrows) Call::step();  // the next call may share those bytes
}

}  // namespace emu::rows

// The calls are defined twice: with a parameter `given` for their scratch, and without.
#define ASCEMU_ANTIQUANT_HEAD(...)                                                                      \
    template <class U, class T, bool IS_TRANSPOSED>                                                     \
    void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__, uint32_t k, \
                         const AntiQuantShapeInfo& info = {})
#define ASCEMU_FORMS(given, ...)                                                                                \
    ASCEMU_ANTIQUANT_HEAD(const LocalTensor<T>& offset, const LocalTensor<T>& scale __VA_OPT__(,) __VA_ARGS__)  \
    {                                                                                                           \
        uint32_t groups = emu::rows::groups_of<IS_TRANSPOSED>(offset, scale, info, src.GetSize() / max(k, 1u)); \
        emu::rows::antiquantize(dst, src, offset, scale, {given}, IS_TRANSPOSED, k, groups);                    \
    }                                                                                                           \
    ASCEMU_ANTIQUANT_HEAD(const T offset, const T scale __VA_OPT__(,) __VA_ARGS__)                              \
    {                                                                                                           \
        emu::rows::antiquantize(dst, src, float(offset), float(scale), {given}, IS_TRANSPOSED, k, 1);           \
    }
ASCEMU_FORMS()
ASCEMU_FORMS(given, const LocalTensor<uint8_t>& given)

// Without an offset.
ASCEMU_ANTIQUANT_HEAD(const LocalTensor<T>& scale, const LocalTensor<uint8_t>& given)
{
    uint32_t groups = emu::rows::groups_of<IS_TRANSPOSED>(scale, scale, info, src.GetSize() / max(k, 1u));
    emu::rows::antiquantize(dst, src, {}, scale, given, IS_TRANSPOSED, k, groups);
}

ASCEMU_ANTIQUANT_HEAD(const T scale, const LocalTensor<uint8_t>& given)
{
    emu::rows::antiquantize(dst, src, {}, float(scale), given, IS_TRANSPOSED, k, 1);
}
#undef ASCEMU_FORMS
#undef ASCEMU_ANTIQUANT_HEAD

}  // namespace AscendC
