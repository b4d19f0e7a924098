// Tiles of rows in UB, from which the calls on rows are built.
//
// A call is a series of *steps*, each of instructions that do not depend on each other. A barrier lies between two
// steps, and none before the first.
#pragma once
#include "library/kernel/offered.h"
#include "library/kernel/overlaps.h"
#include "library/structs/row_scratch.h"

namespace AscendC::emu::rows {

enum Axis { ROW, COLUMN };

// A matrix whose rows start `pitch` elements apart. Its type is a value, so one copy of the code serves every type.
struct Tile {
    Arg start;
    const char* type = "";
    uint32_t size = 0, rows = 0, columns = 0, pitch = 0;

    ASCEMU_UNWATCHED Tile() {}
    template <class T>
    Tile(const LocalTensor<T>& tensor, uint32_t rows, uint32_t columns, uint32_t pitch)
        : start(tensor.pointer()), type(short_name<PrimT<T>>()), size(sizeof(PrimT<T>)), rows(rows), columns(columns),
          pitch(pitch) {}
    template <class T>
    Tile(const LocalTensor<T>& tensor, uint32_t rows, uint32_t columns) : Tile(tensor, rows, columns, columns) {}

    ASCEMU_UNWATCHED uint32_t per_block() const { return 32 / size; }
    ASCEMU_UNWATCHED uint32_t lanes() const { return 256 / size; }
    ASCEMU_UNWATCHED uint32_t blocks_apart() const { return pitch * size / 32; }
    ASCEMU_UNWATCHED uint32_t length(Axis axis) const { return axis == ROW ? rows : columns; }
    // In UB, without the bits that tell the emulator of its buffer.
    ASCEMU_UNWATCHED uint32_t address(uint32_t row = 0, uint32_t column = 0) const
    {
        return uint32_t(at(row, column).bits - ascemu::UB_WINDOW);
    }
    ASCEMU_UNWATCHED Arg at(uint32_t row, uint32_t column = 0) const
    {
        Arg element = start;
        element.bits += (row * pitch + column) * size;
        return element;
    }
    Span span() const { return {address(), rows && columns ? ((rows - 1) * pitch + columns) * size : 0}; }
    // At most `count` rows or columns, from number `first` on.
    ASCEMU_UNWATCHED Tile cut(Axis axis, uint32_t first, uint32_t count = ~0u) const
    {
        Tile part = *this;
        part.start = axis == ROW ? at(first) : at(0, first);
        (axis == ROW ? part.rows : part.columns) = min(count, length(axis) - first);
        return part;
    }
    // Another shape at the same address.
    ASCEMU_UNWATCHED Tile shaped(uint32_t height, uint32_t width, uint32_t apart) const
    {
        Tile other = *this;
        other.rows = height, other.columns = width, other.pitch = apart;
        return other;
    }
    ASCEMU_UNWATCHED Tile shaped(uint32_t height, uint32_t width) const { return shaped(height, width, width); }
    // A tile of this type in the memory of another.
    ASCEMU_UNWATCHED Tile moved_to(const Tile& place) const
    {
        Tile other = *this;
        other.start.bits = place.start.bits;
        return other;
    }
    // The same bytes as unsigned integers, of which the narrowest that instructions take has 16 bits.
    Tile as_bits() const
    {
        Tile bits = size == 1 ? shaped(rows, (columns + 1) / 2, pitch / 2) : *this;
        bits.size = max(size, 2u);
        bits.start.tag = size == 4 ? ascemu::tag_of<uint32_t*>() : ascemu::tag_of<uint16_t*>();
        return bits;
    }
    // A scalar load, for which the caller sets flags.
    uint32_t bits_at(uint32_t row) const
    {
        uint64_t element = ascemu::UB_WINDOW + address(row);
        return size == 2 ? get(reinterpret_cast<uint16_t*>(element)) : get(reinterpret_cast<uint32_t*>(element));
    }
};

// For calls that only move bits.
template <class T>
LocalTensor<Raw<PrimT<T>>> as_bits(const LocalTensor<T>& tensor)
{
    return tensor.template ReinterpretCast<Raw<PrimT<T>>>();
}

// A call lives in one of these. It hands out the scratch, and reports a part that overlaps one of the operands.
class Call {
public:
    Call(const char* name, Scratch scratch, std::initializer_list<Tile> operands = {}) : name(name), scratch(scratch)
    {
        require_offered(name);
        for (const Tile& operand : operands) spans[operand_count++] = operand.span();
        is_first_step = true;
        on_vector("set_mask_norm");
    }
    // The caller cannot know that the next call shares the free part of UB with this one.
    ~Call()
    {
        if (has_taken && scratch.is_free_ub()) step();
        ResetMask();
    }

    static void step()
    {
        if (!is_first_step && g_coreType != AIC) barrier(PIPE_V);
        is_first_step = false;
    }
    bool holds(uint32_t bytes) const { return g_coreType != AIC && scratch.holds(bytes, name); }
    // Of a sharedTmpBuffer, what lies past the most that the query names is left alone.
    void keep_to(uint32_t bytes)
    {
        if (!scratch.is_free_ub()) scratch.keep_to(bytes);
    }
    // For a call that the vendor forbids to work in place. It is an error if that can ruin the result here.
    void keep_apart(const Tile& dst, const Tile& src, bool is_error = true) const
    {
        if (g_coreType != AIC && dst.span().meets(src.span())) report_in_place(name, is_error);
    }
    // How many parts of this size the rest of the scratch has room for.
    uint32_t fit(uint32_t bytes) const { return scratch.size() / bytes; }
    template <class T = float>
    Tile take(uint32_t rows, uint32_t columns)
    {
        uint32_t pitch = round_up(columns, PER_BLOCK<T>);
        Tile part(scratch.take<T>(rows * pitch), rows, columns, pitch);
        for (uint32_t i = 0; i < operand_count; ++i) check_apart(name, part.span(), {spans[i]});
        has_taken = true;
        return part;
    }
    Tile take_like(const Tile& model, uint32_t rows, uint32_t columns)
    {
        uint32_t pitch = round_up(columns, model.per_block());
        return model.moved_to(take<uint8_t>(rows, pitch * model.size)).shaped(rows, columns, pitch);
    }

private:
    static inline bool is_first_step;
    const char* name;
    Scratch scratch;
    Span spans[10];
    uint32_t operand_count = 0;
    bool has_taken = false;
};

}  // namespace AscendC::emu::rows
