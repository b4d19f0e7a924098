// Reading a kernel's arguments out of global memory: tiling data and lists of tensors.
#pragma once
#include "tensor.h"

#define REGISTER_NONE_TILING
#define REGISTER_TILING_DEFAULT(Tiling) using AscemuDefaultTiling = Tiling
#define REGISTER_NONE_TILING
#define __tiling_data_ptr__ __gm__ const
#define REGISTER_TILING_FOR_TILINGKEY(expression, Tiling)
#define GET_TILING_DATA_WITH_STRUCT(Tiling, name, pointer) Tiling name = ascemu::load((Tiling*)(pointer))
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(AscemuDefaultTiling, name, pointer)
#define GET_TILING_DATA_MEMBER(Tiling, member, name, pointer) auto name = ascemu::load(&((Tiling*)(pointer))->member)
#define GET_TILING_DATA_PTR_WITH_STRUCT(Tiling, name, pointer) Tiling* name = (Tiling*)(pointer)
#define COPY_TILING_WITH_STRUCT(Tiling, from, name)                 \
    const Tiling name##_copy = ascemu::load((const Tiling*)(from)); \
    const Tiling* name = &name##_copy
#define COPY_TILING_WITH_ARRAY(Element, count, from, name) \
    Element name##_copy[count];                            \
    ascemu::read(from, name##_copy, sizeof name##_copy);   \
    const Element(*name)[count] = &name##_copy
// The vendor's build compiles a kernel once for each key. Here -D TILING_KEY_VAR=key picks one.
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// For a tiling that is known when the kernel is compiled.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes)
{
    uint8_t copy[sizeof(T)] = {};
    for (size_t i = 0; i < sizeof(T); ++i) copy[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}

namespace AscendC {

template <class T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* sizes) { shape = sizes; }
    uint64_t GetDim() const { return dimensions; }
    uint64_t GetIndex() const { return index; }
    uint64_t GetShape(uint32_t dimension) const { return shape[dimension]; }
    T* GetDataPtr() const { return data; }
    GlobalTensor<T> GetDataObj() const
    {
        uint64_t bytes = sizeof(T);  // the vendor's tensor has this as its size too
        for (uint32_t i = 0; i < dimensions; ++i) bytes *= shape[i];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, bytes);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint32_t dimensions = 0, index = 0;
    uint64_t* shape = nullptr;
    T* data = nullptr;
};

// In 64-bit words: the byte offset of the pointers; for each tensor a header and its sizes; the pointers. A header has
// the number of dimensions in its low half, and in its high half the count of tensors or else the tensor's index.
class ListTensorDesc {
public:
    ListTensorDesc() {}
    ListTensorDesc(void* list, uint32_t = ~0u, uint32_t = ~0u) { Init(list); }
    void Init(void* list, uint32_t = ~0u, uint32_t = ~0u)
    {
        uint64_t* words = static_cast<uint64_t*>(list);
        pointers = words + words[0] / 8;
        headers = words + 1;
        dimensions = uint32_t(headers[0]);
        count = headers[0] >> 32;
        if (!count) count = (*(pointers - 1 - max(dimensions, 1u)) >> 32) + 1;
    }
    uint32_t GetSize() const { return count; }
    template <class T>
    T* GetDataPtr(uint32_t index) const
    {
        return reinterpret_cast<T*>(pointers[index]);
    }
    template <class T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const
    {
        desc.dimensions = dimensions, desc.index = index, desc.data = GetDataPtr<T>(index);
        for (uint32_t i = 0; i < dimensions; ++i) desc.shape[i] = headers[index * (dimensions + 1) + 1 + i];
    }

private:
    uint64_t *headers = nullptr, *pointers = nullptr;
    uint32_t dimensions = 0, count = 0;
};

}  // namespace AscendC
