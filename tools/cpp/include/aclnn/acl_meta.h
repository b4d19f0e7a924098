// The arguments of aclnn calls. `exec --op` generates each operator's own header; see operators/aclnn.py.
#pragma once
#include <string.h>

#include <type_traits>
#include <vector>

#include "acl/acl.h"

typedef int32_t aclnnStatus;
static const aclnnStatus OK = 0, ACLNN_SUCCESS = 0, ACLNN_ERR_PARAM_NULLPTR = 161001, ACLNN_ERR_PARAM_INVALID = 161002;

struct aclOpExecutor;
struct aclTensor {
    int64_t type, format, pointer, offset;
    std::vector<int64_t> shape, strides, storage;
};
struct aclScalar {
    int64_t type, bits;
};
struct aclIntArray : std::vector<int64_t> {};
struct aclFloatArray : std::vector<double> {};
struct aclBoolArray : std::vector<int64_t> {};
struct aclTensorList : std::vector<const aclTensor*> {};
struct aclScalarList : std::vector<const aclScalar*> {};

inline aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type, const int64_t* strides,
                                  int64_t offset, aclFormat format, const int64_t* storage, uint64_t storage_rank,
                                  void* data)
{
    return new aclTensor{type, format, (int64_t)data, offset, {shape, shape + rank}, {strides, strides + (strides ? rank : 0)},
                         {storage, storage + (storage ? storage_rank : 0)}};
}

inline aclScalar* aclCreateScalar(const void* value, aclDataType type)
{
    auto scalar = new aclScalar{type, 0};
    memcpy(&scalar->bits, value, aclDataTypeSize(type) < 8 ? aclDataTypeSize(type) : 8);
    return scalar;
}

inline aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return delete tensor, OK; }
inline aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return delete scalar, OK; }

// A list owns its tensors or scalars.
#define ASCEMU_ACL_LIST(Name, Item, destroy)                                                                            \
    inline acl##Name* aclCreate##Name(Item const* items, uint64_t count) { return new acl##Name{{items, items + count}}; } \
    inline aclnnStatus aclGet##Name##Size(const acl##Name* list, uint64_t* count) { return *count = list->size(), OK; } \
    inline aclnnStatus aclDestroy##Name(const acl##Name* list)                                                          \
    {                                                                                                                   \
        for (size_t i = 0; list && i < list->size(); ++i) destroy((*list)[i]);                                          \
        return delete list, OK;                                                                                         \
    }
ASCEMU_ACL_LIST(IntArray, int64_t, (void))
ASCEMU_ACL_LIST(FloatArray, float, (void))
ASCEMU_ACL_LIST(BoolArray, bool, (void))
ASCEMU_ACL_LIST(TensorList, const aclTensor*, aclDestroyTensor)
ASCEMU_ACL_LIST(ScalarList, const aclScalar*, aclDestroyScalar)

namespace ascemu {

int prepare_operator(int number, const int64_t* words, size_t count, uint64_t* size, void* executor);
int execute_operator(void* executor, void* workspace, uint64_t size, void* stream);

// A list is its count and its items, or -1 for a null pointer. A tensor, a scalar or a string goes as a list too.
struct Words : std::vector<int64_t> {
    void add(int64_t word) { push_back(word); }
    void add(bool flag) { push_back(flag); }
    void add(char letter) { push_back(letter); }
    void add(double number) { memcpy(&emplace_back(), &number, sizeof number); }
    void add(const aclScalar& it) { insert(end(), {it.type, it.bits}); }
    void add(const aclTensor& it)
    {
        insert(end(), {it.type, it.format, it.pointer, it.offset});
        add(&it.shape), add(&it.strides), add(&it.storage);
    }
    void add(const aclScalar* one) { add_items(one, 1); }
    void add(const aclTensor* one) { add_items(one, 1); }
    void add(const char* text) { add_items(text, text ? strlen(text) : 0); }

    template <class T>
    void add(const std::vector<T>* list)
    {
        push_back(list ? list->size() : -1);
        for (size_t i = 0; list && i < list->size(); ++i) {
            if constexpr (std::is_pointer_v<T>) add(*(*list)[i]);
            else add((*list)[i]);
        }
    }
    template <class T>
    void add_items(const T* items, size_t count)
    {
        push_back(items ? count : -1);
        for (size_t i = 0; items && i < count; ++i) add(items[i]);
    }
};

template <class... Arguments>
aclnnStatus prepare(int number, uint64_t* size, aclOpExecutor** executor, Arguments... arguments)
{
    if (!size || !executor) return ACLNN_ERR_PARAM_NULLPTR;
    Words words;
    (words.add(arguments), ...);
    return prepare_operator(number, words.data(), words.size(), size, executor);
}

}  // namespace ascemu
