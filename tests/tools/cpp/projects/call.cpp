// Calls both operators of blend/ through aclnn, and prints the statuses and some results.
#include <cstdio>
#include <vector>
#include "aclnn_blend.h"
#include "aclnnop/aclnn_widen.h"

template <class T>
aclTensor* tensor(std::vector<int64_t> shape, aclDataType type, T value, void** data)
{
    std::vector<T> host(shape.size() == 1 ? shape[0] : shape[0] * shape[1], value);
    size_t bytes = host.size() * sizeof(T);
    aclrtMalloc(data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(*data, bytes, host.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return aclCreateTensor(shape.data(), shape.size(), type, nullptr, 0, ACL_FORMAT_ND, shape.data(), shape.size(), *data);
}

template <class T>
T last(void* data, size_t count)
{
    T value;
    aclrtMemcpy(&value, sizeof value, (T*)data + count - 1, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST);
    return value;
}

// Calls with one fault each.
void faults(aclrtStream stream)
{
    void *data, *out, *workspace;
    const aclTensor* x = tensor({32}, ACL_FLOAT, 1.0f, &data);
    aclrtMalloc(&out, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&workspace, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    auto call = [&](int64_t length, int64_t storage, aclFormat format, const char* sign = "plus") {
        const float weight = 1;
        uint64_t size;
        aclOpExecutor* executor;
        aclTensor* y = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, format, &storage, 1, out);
        if (aclnnBlendGetWorkspaceSize(aclCreateTensorList(&x, 1), nullptr, aclCreateFloatArray(&weight, 1), sign, nullptr, 1,
                                       false, y, &size, &executor)) return;
        aclnnBlend(workspace, size, executor, stream);
    };
    call(8, 8, ACL_FORMAT_NCHW);
    call(32, 32, ACL_FORMAT_FRACTAL_NZ);
    call(32, 8, ACL_FORMAT_ND);
    call(-1, -1, ACL_FORMAT_ND);
    call(32, 32, ACL_FORMAT_ND, "workspace");
}

int main(int count, char** arguments)
{
    char mode = count > 1 ? arguments[1][0] : 0;
    aclrtStream stream;
    aclrtCreateStream(&stream);
    if (mode == 'f') return faults(stream), 0;
    void* data[5];
    const aclTensor* xs[] = {tensor({32}, ACL_FLOAT, 1.0f, data), tensor({32}, ACL_FLOAT, 10.0f, data + 1)};
    aclTensor* y = tensor({32}, ACL_FLOAT, 0.0f, data + 2);
    const float weights[] = {2, 3};
    const int64_t shifts[] = {100, 200}, times[] = {1, 2};
    uint64_t size;
    aclOpExecutor* executor;
    int status = aclnnBlendGetWorkspaceSize(aclCreateTensorList(xs, 2), nullptr, aclCreateFloatArray(weights, mode == 'w' ? 1 : 2),  // prepares
                                            "plus", aclCreateIntArray(shifts, 2), 3, false, y, &size, &executor);
    if (status) return printf("refused with %d\n", status), 0;
    aclnnBlend(nullptr, size, executor, stream);  // launches
    if (mode != 'e') aclrtSynchronizeStream(stream);
    printf("%g\n", last<float>(data[2], 32));

    aclTensor *x = tensor({16}, ACL_FLOAT16, aclFloatToFloat16(-2.5f), data + 3), *wide = tensor({3, 16}, ACL_INT32, 0, data + 4);
    aclnnWidenGetWorkspaceSize(x, aclCreateIntArray(times, 2), ACL_INT32, wide, &size, &executor);
    aclnnWiden(nullptr, size, executor, stream);
    aclrtSynchronizeStream(stream);
    printf("%d\n", last<int>(data[4], 48));
}
