// The scales and offsets of quantisation.
#pragma once
#include "library/kernel/patches.h"

namespace AscendC::emu::rows {

// A tensor, a scalar, or none.
struct Factor {
    Tile values;
    float scalar = 0;
    bool is_given = true;

    Factor() : is_given(false) {}
    Factor(float scalar) : scalar(scalar) {}
    template <class T>
    Factor(const LocalTensor<T>& tensor) : values(tensor, 1, tensor.GetSize())
    {
    }
    bool is_tensor() const { return values.size; }

    // The same with other values, which are converted into `room` if their type is not its.
    Factor from(const Tile& part, const Tile& room, bool is_new = true) const
    {
        if (!is_tensor()) return *this;
        Factor other = *this;
        other.values = part.start.tag == room.start.tag ? part : room.shaped(1, part.columns);
        if (!is_new) return other;
        if (part.size < 8) copy(other.values, part);
        // The low half of each word is a float.
        else pack(room, room.moved_to(part).shaped(1, 2 * part.columns, 64), 2 * part.columns, EVEN_LANES);
        return other;
    }
    // For the columns of the current patch.
    Factor in(const Patches& patches, uint32_t columns, const Tile& room) const
    {
        return from(patches.of_columns(values.shaped(1, columns)), room, patches.has_new_columns());
    }
    void add_to(const Tile& dst, const Tile& src) const { combine("vadd", "vadds", dst, src); }
    void multiply(const Tile& dst, const Tile& src) const { combine("vmul", "vmuls", dst, src); }

private:
    void combine(const char* by_tensor, const char* by_scalar, const Tile& dst, const Tile& src) const
    {
        if (is_tensor()) apply(by_tensor, dst, src, values);
        else if (is_given) apply_scalar(by_scalar, dst, src, dst.size == 2 ? Arg(half(scalar)) : Arg(scalar));
    }
};

}  // namespace AscendC::emu::rows
