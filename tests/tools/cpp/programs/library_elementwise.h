// A launch makes one call. `which` is the hash of its name, and `room` says what scratch it gets.
#pragma once
#include "cases.h"
#include "tiling/tiling_api.h"

constexpr uint32_t BYTES = 16384;
constexpr int32_t LEAST = -1, MOST = -2;

__aicore__ LocalTensor<uint8_t> Ub(uint32_t bytes)
{
    if (!bytes) return {};
    TBuf<TPosition::VECCALC> buffer;
    GetTPipePtr()->InitBuffer(buffer, bytes);
    return buffer.Get<uint8_t>();
}

template <class T>
__aicore__ LocalTensor<T> Loaded(GM_ADDR address)
{
    LocalTensor<uint8_t> bytes = Ub(BYTES);
    DataCopy(bytes, global<uint8_t>(address), BYTES);
    return bytes.ReinterpretCast<T>();
}

// The host's queries run in the kernel here, so that each call meets its own.
#define CALL(name, query, call)                                                       \
    case hashed(name): {                                                                \
        query;                                                                        \
        auto tmp = Ub(room == LEAST ? least : room == MOST ? most : room);            \
        call;                                                                         \
    } break;
