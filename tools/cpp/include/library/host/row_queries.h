// What the host functions of the calls on rows share.
#pragma once
#include "library/host/tensor_shape.h"
#include "library/structs/row_scratch.h"

namespace AscendC::emu::rows {

inline uint32_t columns_of(const TensorShape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }
inline uint32_t rows_of(const TensorShape& shape)
{
    return columns_of(shape) ? shape.GetShapeSize() / columns_of(shape) : 0;
}

inline uint32_t size_of(TensorDataType type)
{
#define ASCEMU_EACH(name, number, bits) if (type == number) return bits / 8;
    ASCEMU_DATA_TYPES(ASCEMU_EACH)
#undef ASCEMU_EACH
    return 0;
}

// A call needs `bytes`, and gains from up to `pieces` times as much. No answer is 0, which `InitBuffer` does not take.
inline bool answer(uint32_t bytes, uint64_t pieces, uint32_t& most, uint32_t& least)
{
    least = bytes ? round_up(bytes, 32) : 32;
    uint64_t all = (bytes && pieces ? pieces : 1) * least;
    most = all < 1u << 31 ? all : 1u << 31;
    return true;
}

inline bool answer(const RowNeeds& needs, uint32_t rows, uint32_t& most, uint32_t& least)
{
    return answer(needs.bytes(), at_most(rows, 240), most, least);
}

}  // namespace AscendC::emu::rows
