// Choosing by a mask of bytes or bits: the library's Select, and DropOut. Neither changes its mask.
// Provides: SelectWithBytesMask SelectWithBytesMaskShapeInfo DropOut DropOutShapeInfo
#pragma once
#include "library/kernel/patches.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
struct DropOutShapeInfo : SelectWithBytesMaskShapeInfo {};

namespace emu::rows {

// The source stays where the mask compares with 0 as `keeps` says, and the scalar goes elsewhere. The mask is first
// converted to floating point, with no gaps between its rows, and then compared.
template <class T, class U>
bool select_by_bytes(const char* name, const LocalTensor<T>& dst, const LocalTensor<T>& src, T scalar,
                     const LocalTensor<U>& mask, CMPMODE keeps, Scratch scratch, needs::Range range,
                     SelectWithBytesMaskShapeInfo info)
{
    static_assert(SupportType<T, half, float>(), "on A2 this call takes tensors of half or float");
    static_assert(std::is_integral_v<U> && sizeof(U) <= 4, "a mask holds bool, or integers of up to 32 bits");
    using Whole = std::conditional_t<sizeof(U) == 1, uint8_t, std::conditional_t<sizeof(U) == 2, int16_t, int32_t>>;
    using Flag = std::conditional_t<sizeof(U) == 4, float, half>;
    auto [rows, columns, pitch] = info;
    uint32_t count = rows * columns;
    if (pitch == columns) rows = 1, pitch = columns = count;
    require(pitch >= columns && (rows <= 1 || (columns % PER_BLOCK<T> == 0 && pitch % PER_BLOCK<U> == 0)),
            "a mask's rows must be no shorter than the source's, and both must be whole blocks of 32 bytes",
            "srcLastAxis is %u and maskLastAxis is %u", info.srcLastAxis, info.maskLastAxis);
    if (!count || !reserve(name, scratch, range, {{dst, count}, {src, count}, {mask, rows * pitch}})) return false;

    // A comparison reads whole repeats.
    uint32_t room = (scratch.size() - 32) * 8 / (8 * sizeof(Flag) + 1) / 128 * 128;
    LocalTensor<Flag> flags = scratch.take<Flag>(room);
    LocalTensor<uint8_t> bits = scratch.take<uint8_t>(room / 8);
    Call call(name, scratch);
    Tile whole(mask.template ReinterpretCast<Whole>(), rows, columns, pitch);
    Patches patches(rows, columns, room, 1);
    if (columns % PER_BLOCK<Flag>) patches.height = 1;
    while (patches.next()) {
        Tile part = patches.of(whole);
        uint32_t first = patches.first_element(), size = part.rows * part.columns;
        copy(Tile(flags, part.rows, part.columns), part);
        Call::step();
        Compares<Flag>(bits, flags, 0, keeps, round_up(size, LANES<Flag>));
        Call::step();
        Select<T>(dst[first], bits, src[first], scalar, SELMODE::VSEL_TENSOR_SCALAR_MODE, size);
    }
    barrier(PIPE_V);  // the next call may share the end of UB, where Select keeps its scalar
    return true;
}

template <class T>
void select_by_bits(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
                    bool has_gaps, const DropOutShapeInfo& info)
{
    uint32_t rows = has_gaps ? info.firstAxis : 1, columns = info.srcLastAxis * (has_gaps ? 1 : info.firstAxis);
    require(8 * info.maskLastAxis >= info.srcLastAxis, "DropOut's mask must have a bit for each element");
    stage(T(0));
    Counted counted(columns);
    for (uint32_t row = 0; row < rows; ++row) {
        Select(dst[row * columns], mask[row * info.maskLastAxis], src[row * columns], 1, {});
    }
    barrier(PIPE_V);
}

template <uint32_t MODE, class T>
void drop_out(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, Scratch scratch,
              float kept, const DropOutShapeInfo& info)
{
    static_assert(MODE <= 4, "dropOutMode is 0 to 4");
    uint32_t count = info.firstAxis * info.srcLastAxis;
    if (g_coreType == AIC || !count || !offered<ON_310P>("DropOut")) return;
    if (MODE ? MODE > 2 : info.maskLastAxis < info.srcLastAxis) {
        select_by_bits(dst, src, mask, MODE ? MODE == 4 : 8 * info.maskLastAxis != info.srcLastAxis, info);
    } else if (!select_by_bytes("DropOut", dst, src, T(0), mask, CMPMODE::NE, scratch, needs::DropOut(count), info)) {
        return;
    }
    Muls(dst, dst, T(1 / kept), count);
}

}  // namespace emu::rows

// Where the mask is 0, the first source is taken.
#define ASCEMU_SELECT(Name, keeps, ...)                                                                          \
    template <class T, class U, bool = true>                                                                     \
    void Name(const LocalTensor<T>& dst, __VA_ARGS__, const LocalTensor<U>& mask,                                \
              const LocalTensor<uint8_t>& scratch, const SelectWithBytesMaskShapeInfo& info)                     \
    {                                                                                                            \
        emu::needs::Range range = emu::needs::Select(info.firstAxis * info.srcLastAxis);                         \
        emu::rows::select_by_bytes(#Name, dst, src, scalar, mask, CMPMODE::keeps, scratch, range, info);         \
    }
ASCEMU_SELECT(Select, EQ, const LocalTensor<T>& src, T scalar)
ASCEMU_SELECT(Select, NE, T scalar, const LocalTensor<T>& src)
ASCEMU_SELECT(SelectWithBytesMask, EQ, const LocalTensor<T>& src, T scalar)
ASCEMU_SELECT(SelectWithBytesMask, NE, T scalar, const LocalTensor<T>& src)
#undef ASCEMU_SELECT

// The bit mode always sets itself up, whatever the second template argument says.
template <class T, bool = false, uint32_t MODE = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             const LocalTensor<uint8_t>& scratch, float keepProb, const DropOutShapeInfo& info)
{
    emu::rows::drop_out<MODE>(dst, src, mask, scratch, keepProb, info);
}

template <class T, bool = false, uint32_t MODE = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, float keepProb,
             const DropOutShapeInfo& info)
{
    emu::rows::drop_out<MODE>(dst, src, mask, {}, keepProb, info);
}

}  // namespace AscendC
