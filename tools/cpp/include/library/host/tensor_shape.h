// The shapes and element types that the library's host functions take.
// Provides: TensorShape TensorDataType
#pragma once
#include <stddef.h>
#include <stdint.h>

#include <vector>

#include "ascemu/data_types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& sizes) : sizes(sizes) {}

    size_t GetDimNum() const { return sizes.size(); }
    int64_t GetDim(size_t axis) const { return axis < sizes.size() ? sizes[axis] : 0; }
    std::vector<int64_t> GetDims() const { return sizes; }
    // Nonzero if there is no such axis.
    uint32_t SetDim(size_t axis, int64_t size)
    {
        if (axis >= sizes.size()) return ~0u;
        sizes[axis] = size;
        return 0;
    }
    // It is 0 for a shape without axes, and -1 if a size is unknown.
    int64_t GetShapeSize() const
    {
        int64_t count = !sizes.empty();
        for (int64_t size : sizes) {
            if (size < 0) return -1;
            count *= size;
        }
        return count;
    }

private:
    std::vector<int64_t> sizes;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
