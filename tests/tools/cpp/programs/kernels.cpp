// Kernels with no host program.
#include <string.h>

struct Pair {
    int16_t low;
    int16_t high;
};

struct Shape {
    uint32_t count;
    float offset;
};

using UbWords = __ubuf__ int32_t*;

template <class T>
__global__ __aicore__ void shift(__gm__ T* x, __gm__ T* y, T factor, Shape shape)
{
    __ubuf__ T* data = reinterpret_cast<__ubuf__ T*>(4096);
    copy_gm_to_ubuf(data, x + block_idx * shape.count, 0, 1, shape.count * sizeof(T) / 32, 0, 0);
    pipe_barrier(PIPE_ALL);
    set_mask_count();
    set_vector_mask(0, shape.count);
    vmuls(data, data, factor, 1, 1, 1, 8, 8);
    pipe_barrier(PIPE_V);
    vadds(data, data, shape.offset, 1, 1, 1, 8, 8);
    set_mask_norm();
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y + block_idx * shape.count, data, 0, 1, shape.count * sizeof(T) / 32, 0, 0);
}

__aicore__ bfloat16_t twice(bfloat16_t value) { return value * 2.0f; }

// Every way in which plain C++ reaches device memory.
__global__ __aicore__ void scalars(__gm__ bfloat16_t* narrow, __gm__ int32_t* pairs, __gm__ int32_t* out)
{
    for (int i = 0; i < 3; ++i) narrow[i] = twice(narrow[i]);
    __gm__ Pair* source = (__gm__ Pair*)pairs;
    __ubuf__ Pair copies[4];
    copies[1] = source[1];
    out[0] = copies[1].high;
    UbWords words = (UbWords)1024;
    memcpy(words, pairs, 12);
    words[2] += 5;
    out[1] = words[2];
    memset(out + 2, 0, 4);
    out[3] = (uint32_t)(uint64_t)words;
    out[4] = conv_f322s32a(-2.5f) + 10 * conv_f322s32r(2.5f) + 100 * sff1(8);
    out[5] = get_ctrl() >> 48;
}

// More distinct calls than a core's table holds, and a pointer into GM where a plain value is expected.
__global__ __aicore__ void many_calls(__gm__ int32_t* out, __gm__ uint64_t* pointers)
{
    __ubuf__ int32_t* words = (__ubuf__ int32_t*)0;
    for (int i = 0; i < 5000; ++i) words[i] = -i;
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(out, words, 0, 1, 5000 / 8, 0, 0);
    for (int i = 0; i < 2; ++i) {
        ascemu::Arg args[] = {out + i, pointers + i, 0};
        ascemu::issue("st_dev", args, 3);
    }
    pointers[8] = (uint64_t)out;
}

// The store does not wait for the load.
__global__ __aicore__ void hasty(__gm__ int32_t* x, __gm__ int32_t* y)
{
    copy_gm_to_ubuf((__ubuf__ int32_t*)0, x, 0, 1, 1, 0, 0);
    copy_ubuf_to_gm(y, (__ubuf__ int32_t*)0, 0, 1, 1, 0, 0);
}

constexpr __gm__ int32_t squares[16] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};

__global__ __aicore__ void from_table(__gm__ int32_t* y, int first)
{
    copy_gm_to_ubuf((__ubuf__ int32_t*)0, (__gm__ int32_t*)squares + first + 8 * block_idx, 0, 1, 1, 0, 0);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(y + 8 * block_idx, (__ubuf__ int32_t*)0, 0, 1, 1, 0, 0);
}
