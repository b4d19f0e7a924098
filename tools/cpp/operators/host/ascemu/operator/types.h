// Element types, formats, shapes and tensors, as an operator's host code sees them.
#pragma once
#include <stdint.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "ascemu/data_types.h"

namespace ge {

using graphStatus = uint32_t;
using Status = uint32_t;
using char_t = char;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xffffffff, GRAPH_PARAM_INVALID = 50331649;
constexpr Status SUCCESS = 0, FAILED = 0xffffffff;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;

#define ASCEMU_FORMATS(EACH)                                                                                          \
    EACH(NCHW, 0) EACH(NHWC, 1) EACH(ND, 2) EACH(NC1HWC0, 3) EACH(FRACTAL_Z, 4) EACH(HWCN, 16) EACH(NDHWC, 27)        \
    EACH(FRACTAL_NZ, 29) EACH(NCDHW, 30) EACH(DHWCN, 31) EACH(NDC1HWC0, 32) EACH(FRACTAL_Z_3D, 33) EACH(RESERVED, 40) \
    EACH(NCL, 47) EACH(MAX, 255)

#define ASCEMU_EACH(name, number) FORMAT_##name = number,
enum Format { ASCEMU_FORMATS(ASCEMU_EACH) };
#undef ASCEMU_EACH

constexpr int kDataTypeSizeBitOffset = 1000;

// In bytes. For a type of less than one, the offset plus its bits.
inline int GetSizeByDataType(DataType type)
{
#define ASCEMU_EACH(name, number, bits) if (type == number && bits) return bits % 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
    ASCEMU_DATA_TYPES(ASCEMU_EACH)
#undef ASCEMU_EACH
    return -1;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type)
{
    int size = GetSizeByDataType(type);
    return size > kDataTypeSizeBitOffset ? (count * (size - kDataTypeSizeBitOffset) + 7) / 8 : count * size;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
const char* GetFormatName(Format format);

struct AscendString : std::string {
    using std::string::string;
    const char* GetString() const { return c_str(); }
};

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& bytes)
    {
        if (GetSizeByDataType(type) < 0) return false;
        bytes = GetSizeByDataType(type);
        return true;
    }
    static std::string DataTypeToSerialString(DataType type);
    static std::string FormatToSerialString(Format format);
    static AscendString DataTypeToAscendString(DataType type);
    static AscendString FormatToAscendString(Format format);
};

// Only the graph compiler calls the functions that take one.
class Operator;

}  // namespace ge

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(std::initializer_list<int64_t> sizes)
    {
        for (int64_t size : sizes) AppendDim(size);
    }
    size_t GetDimNum() const { return rank; }
    void SetDimNum(size_t count) { rank = count, ascemu_is_blank = false; }
    bool IsScalar() const { return !rank; }
    void SetScalar() { SetDimNum(0); }
    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? sizes[axis] : kInvalidDimValue; }
    void SetDim(size_t axis, int64_t size)
    {
        if (axis >= kMaxDimNum) return;
        sizes[axis] = size;
        SetDimNum(rank > axis ? rank : axis + 1);
    }
    Shape& AppendDim(int64_t size) { return SetDim(rank, size), *this; }
    int64_t GetShapeSize() const
    {
        int64_t count = 1;
        for (size_t axis = 0; axis < rank; ++axis) count *= sizes[axis];
        return count;
    }
    int64_t& operator[](size_t axis) { return sizes[axis]; }
    const int64_t& operator[](size_t axis) const { return sizes[axis]; }
    bool operator==(const Shape& other) const
    {
        return rank == other.rank && !__builtin_memcmp(sizes, other.sizes, rank * sizeof *sizes);
    }

    bool ascemu_is_blank = false;  // true of an output's shape until inference sets it

private:
    size_t rank = 0;
    int64_t sizes[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage) : origin(origin), storage(storage) {}
    const Shape& GetOriginShape() const { return origin; }
    const Shape& GetStorageShape() const { return storage; }
    const Shape& GetShape() const { return origin; }
    Shape& MutableOriginShape() { return origin; }
    Shape& MutableStorageShape() { return storage; }
    bool operator==(const StorageShape&) const = default;

private:
    Shape origin, storage;
};

struct StorageFormat {
    ge::Format format = ge::FORMAT_ND;

    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
};

struct CompileTimeTensorDesc : StorageFormat {
    ge::DataType type = ge::DT_UNDEFINED;

    ge::DataType GetDataType() const { return type; }
    const StorageFormat& GetFormat() const { return *this; }
};

struct Tensor : CompileTimeTensorDesc {
    StorageShape shape;
    std::string values;  // only of an input whose values the operator says that it depends on

    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), type); }
    const void* GetAddr() const { return values.empty() ? nullptr : values.data(); }
    template <class T>
    const T* GetData() const
    {
        return static_cast<const T*>(GetAddr());
    }
};

// As in an attribute's bytes: the count, and then the elements.
struct ContinuousVector {
    size_t size;

    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void* GetData() const { return this + 1; }
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

// The count, each list's offset from the count, and then the lists.
struct ContinuousVectorVector {
    size_t size;

    size_t GetSize() const { return size; }
    const ContinuousVector* Get(size_t index) const
    {
        return reinterpret_cast<const ContinuousVector*>(reinterpret_cast<const char*>(this) + (&size)[1 + index]);
    }
};

}  // namespace gert
